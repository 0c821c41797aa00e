// SPDX-License-Identifier: GPL-2.0-only
/* Plans, however a spreadsheet saved them. */
#include "userspace/fabric/plan.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define HEADER	"node,port,peer,peer_port,rate\n"
#define TWO	"gpu1 mlx5_0/1 leaf1/17 200000; leaf1/33 spine1/2 0; "

static const char *parsed(const char *file)
{
	static char result[512];
	struct steward_error error;
	const struct plan_row *row;
	struct plan plan;
	size_t len = 0;
	char *text;

	textfile_decode("f", (const u8 *)file, strlen(file), &text, &error);
	if (plan_parse(&plan, "f", text, &error)) {
		snprintf(result, sizeof(result), "%s", error.text);
		plan.count = 0;
	}
	array_for_each(row, plan.rows, plan.count)
		len += snprintf(result + len, sizeof(result) - len, "%s/%u %s/%u %u; ",
				row->ends[0].name, row->ends[0].port, row->ends[1].name,
				row->ends[1].port, row->mbps);
	plan_free(&plan);
	return result;
}

TEST(the_first_release_s_plan_opens_whole)
{
	char *text, *path = format("%s/tests/fixtures/links/plan-v1.csv", getenv("SRC"));

	ASSERT_EQ(0, textfile_read(path, PLAN_MAX_SIZE, &text, NULL));
	EXPECT_STREQ("gpu001 mlx5_0/1 leaf1/1 200000; "
		     "rack 1, top/33 spine@0x0002c90300a1b2c0/7 200000; "
		     "0x0002c90300a1b2d0/2 leaf1/2 0; ", parsed(text));
	free(text);
	free(path);
}

TEST(however_it_was_saved)
{
	static const char *const files[] = {
		HEADER "gpu1 mlx5_0,1,leaf1,17,HDR\nleaf1,33,spine1,2,\n",
		"\ufeffNode;Port;Peer;Peer Port;Rate\r\ngpu1 mlx5_0;1;leaf1;17;200\r\n"
		"leaf1;33;spine1;2",
		"node\tport\tpeer\tpeer_port\trate\ngpu1  mlx5_0\t1.0\tleaf1\t017\t4x HDR\n"
		"leaf1\t33,00\tspine1\t2\t\t\n",
		"Pod 7, 19\" racks\n,,\n\n" HEADER ",,,,\n gpu1 mlx5_0 , 1 ,leaf1,17, 200 Gb/s\n\n"
		"# leaf1,34,spine2,2\n" HEADER "leaf1,33,spine1,2\n\n",
		"\"Rate\",\"PEER_PORT\",\"a, b; c\",\"peer\",\"port\",\"node\"\n"
		"\"200G\",\"17\",\"3 m, \"\"AOC\"\"\nblue\",\"leaf1\",\"1\", \"gpu1 mlx5_0\" ,\n"
		",,a remark,,,\n,2,,spine1,33,leaf1\n",
		"node,port,peer,peer_port,rate,remark\ngpu1 mlx5_0,1,leaf1,17,hdr,new, tested\n"
		"leaf1,33,spine1,2\n",
		"Cable,node,port,peer,peer_port,\"Length\n(m)\",rate\n"
		"#1,gpu1 mlx5_0,1,leaf1,17,3,HDR\n# 2,a,1,b,1\n#3,leaf1,33,spine1,2\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_STREQ(TWO, parsed(files[i]));
}

TEST(rates_are_those_of_health)
{
	EXPECT_STREQ("a/1 b/1 100000; a/2 b/2 2500; a/3 b/3 40000; a/4 b/4 100000; ",
		     parsed(HEADER "a,1,b,1,HDR100\na,2,b,2,\"2,5\"\n"
			    "a,3,b,3,FDR10\na,4,b,4,2xHDR\n"));
}

TEST(a_bad_row_is_refused_by_its_number)
{
	EXPECT_STREQ("f, line 5: peer_port must be a number from 1 to 254, not '255'",
		     parsed("title\nnode,port,peer,peer_port,x\na,1,b,1,\"2\nlines\"\n"
			    "a,2,b,255\n"));
	EXPECT_HAS("line 2: port must be a number from 1 to 254, not '0'",
		   parsed(HEADER "a,0,b,1"));
	EXPECT_HAS("line 3: node is '#N/A', the error", parsed(HEADER "a,1,b,1\n#N/A,1,b,2\n"));
	EXPECT_HAS("line 2: node is '#REF!'", parsed(HEADER "#REF!,1,b,2\n"));
	EXPECT_HAS("line 2: peer is '#NAME?'", parsed(HEADER "a,1,#NAME?,2\n"));
	EXPECT_HAS("line 3: port must", parsed("\"two\nlines\"," HEADER ",a,0,b,1"));
	EXPECT_HAS("not '1/2'", parsed(HEADER "a,1/2,b,1"));
	EXPECT_HAS("not '1.5'", parsed(HEADER "a,1.5,b,1"));
	EXPECT_HAS("not '1.000'", parsed(HEADER "a,1.000,b,1"));
	EXPECT_HAS("line 3: peer is empty", parsed(HEADER "a,1,b,1\nTotal,24\n"));
	EXPECT_HAS("line 2: rate takes a number", parsed(HEADER "a,1,b,1,fast"));
	EXPECT_HAS("line 2: it has more cells", parsed(HEADER "a,1,b,1,2,5"));
	EXPECT_HAS("line 2: a quote is not closed", parsed(HEADER "\"a,1,b,1\nc,1,b,2\n"));
	EXPECT_HAS("line 2: text follows", parsed(HEADER "\"a\"b,1,b,1\n"));
	EXPECT_HAS("line 2: node must be one line", parsed(HEADER "\"a\nb\",1,b,1\n"));
	EXPECT_HAS("line 2: both ends are the same port", parsed(HEADER "a,1,A,1\n"));
	EXPECT_HAS("line 1: two columns are called port",
		   parsed("node,port,peer,port,peer_port\n"));
	EXPECT_HAS("f: it needs a header row", parsed("node,port,peer\na,1,b\n"));
	EXPECT_HAS("f: it needs a header row", parsed(""));
	EXPECT_STREQ("f: it has no cables", parsed(HEADER));
}

TEST(limit_on_rows)
{
	char *file = malloc(sizeof(HEADER) + 8 * (PLAN_MAX_ROWS + 1)), *end = stpcpy(file, HEADER);

	for (size_t i = 0; i <= PLAN_MAX_ROWS; i++)
		end = stpcpy(end, "a,1,b,1\n");
	EXPECT_STREQ("f, line 262146: more cables than the limit of 262144", parsed(file));
	free(file);
}

TEST_HARNESS_MAIN
