// SPDX-License-Identifier: GPL-2.0-only
/* Destinations: their forms, the files that list them, and a stand-in for the SA. */
#include "userspace/fabric/dest.h"
#include "userspace/fabric/node_table.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define HCA_LIDS	4

static char result[1024];

static void append(char *text)
{
	size_t len = strlen(result);

	snprintf(result + len, sizeof(result) - len, "%s%s", len ? "; " : "", text);
	free(text);
}

static const char *describe(int err, struct dest_names *names, const struct steward_error *error)
{
	size_t i;

	*result = '\0';
	if (err)
		append(format("%s", error->text));
	for (i = 0; !err && i < names->count; i++)
		append(dest_format_name(&names->names[i]));
	dest_names_free(names);
	return result;
}

static const char *argument(const char *text)
{
	struct dest_names names = {};
	struct steward_error error;

	return describe(dest_parse(&names, text, &error), &names, &error);
}

static const char *bytes(const char *data, size_t len)
{
	struct dest_names names = {};
	struct steward_error error;
	char *text;
	int err;

	err = textfile_decode("f", (const u8 *)data, len, &text, &error) ?:
	      dest_parse_list(&names, "f", text, &error);
	free(text);
	return describe(err, &names, &error);
}

#define file(literal)	bytes(literal, sizeof(literal) - 1)

TEST(every_form)
{
	EXPECT_STREQ("self; all", argument("Self,ALL"));
	EXPECT_STREQ("LID 3; LID 16; LIDs 3-2048", argument("3,0x10, 3-2048"));
	EXPECT_STREQ("LID 15728639", argument("0xefffff"));
	EXPECT_STREQ("GUID 0x0002c90300001234", argument("guid:0x2c90300001234"));
	EXPECT_STREQ("GUID 0x0002c90300001234", argument("GUID:0002:C903:0000:1234"));
	EXPECT_STREQ("GUID 0x0002c90300001234", argument("0x0002c90300001234"));
	EXPECT_STREQ("GID fe80::2:c903:0:1234", argument("gid:fe80::2:c903:0:1234"));
}

TEST(bad_forms)
{
	EXPECT_HAS("'' is not a destination", argument(""));
	EXPECT_HAS("'' is not a destination", argument("3,,4"));
	EXPECT_HAS("'-1' is not a destination", argument("-1"));
	EXPECT_HAS("'trap=65' is not a destination", argument("trap=65"));
	EXPECT_HAS("LID 0 is no port's", argument("0-5"));
	EXPECT_HAS("1x", argument("1x"));
	EXPECT_HAS("LID", argument("3-"));
	EXPECT_HAS("4-5", argument("3-4-5"));
	EXPECT_HAS("15728639", argument("0xf00000"));
	EXPECT_HAS("9-3 runs backwards", argument("9-3"));
	EXPECT_HAS("not a GUID", argument("guid:1234"));
	EXPECT_HAS("not a GUID", argument("guid:0x0"));
	EXPECT_HAS("not a GUID", argument("guid:0x10002c90300001234"));
	EXPECT_HAS("GID", argument("gid:fe80:::1"));
	EXPECT_HAS("cannot open /no/such: No such file", argument("@/no/such"));
	EXPECT_HAS("cannot read /: Is a directory", argument("@/"));
	EXPECT_HAS("larger than the limit of 64 MiB", argument("@/dev/zero"));
}

TEST(plain_lists_however_saved)
{
	const char *three = "LID 3; LIDs 5-7; self";

	EXPECT_STREQ(three, file("# rack 1\n3\n\n5-7  # leaves\nself"));
	EXPECT_STREQ(three, file("3,5-7;\t\"self\",\n"));
	EXPECT_STREQ(three, file("\ufeff3\r\n5-7\r\nself\r\n\x1a"));
	EXPECT_STREQ(three, file("3\r5-7\u00a0self\u200b\r"));
	EXPECT_STREQ("LID 3; LID 4", file("\xff\xfe\x33\0\r\0\n\0\x34\0#\0\x3d\xd8\x00\xde"));
	EXPECT_STREQ("LID 3", file("\xfe\xff\0\x33\0\n"));
}

TEST(a_host_and_its_adapter_stay_together)
{
	const char *one = "gpu001 mlx5_1";

	EXPECT_STREQ(one, file("gpu001\tmlx5_1"));
	EXPECT_STREQ(one, file("gpu001  mlx5_1"));
	EXPECT_STREQ(one, file("\"gpu001\" \"mlx5_1\""));
	EXPECT_STREQ(one, file("'gpu001 \t mlx5_1'"));
	EXPECT_STREQ(one, file("\"gpu001\",\"mlx5_1\""));
	EXPECT_STREQ(one, file("gpu001;mlx5_1;"));
	EXPECT_STREQ(one, argument("gpu001\t mlx5_1"));
	EXPECT_STREQ("a1 HCA-2; a3 HCA-2; b* ibp3s0; ibpower",
		     file("a[1,3]\tHCA-2 b* ibp3s0 ibpower"));
	EXPECT_STREQ("a mlx5_0; mlx5_1", file("a mlx5_0,mlx5_1"));
}

TEST(a_shared_name_as_it_is_shown)
{
	EXPECT_STREQ("node GUID 0x0002c90300001234", argument("spine@0x0002c90300001234"));
	EXPECT_STREQ("node GUID 0x0002c90300001234", file("gpu1 mlx5_0@0x0002c90300001234"));
}

TEST(bad_lists_name_the_line)
{
	EXPECT_HAS("f, line 3: 'five!' is not", file("3\r\n4\r\nfive!\r\n"));
	EXPECT_HAS("f is not valid UTF-16", file("\xff\xfe\x33\0\x3d\xd8\x34\0"));
	EXPECT_HAS("f, line 1: '\u00e9' is not", file("\xff\xfe\xe9\0"));
	EXPECT_HAS("f, line 1: a node without its GUID", file("Ca 2\n"));
	EXPECT_HAS("f, line 1: 'iberror:'", file("iberror: failed: discover\n"));
	EXPECT_HAS("f, line 2: 1,200 could be one LID or two", file("1, 200\n\"1,200\"\n"));
	EXPECT_STREQ("LID 100; LID 101; LID 1; LID 200; LID 3", file("100,101\n1,200,3\n"));
	EXPECT_STREQ("f: it names no destination", file("# nothing\n"));
	EXPECT_STREQ("f is not a text file: it has NUL bytes", file("3\n\0\n4\n"));
}

TEST(ibhosts_and_ibswitches)
{
	EXPECT_STREQ("node GUID 0x0000000000000a00; node GUID 0x0000000000000b00",
		     file("ibwarn: [1] a port did not answer\n"
			  "Ca\t: 0x0000000000000a00 ports 2 \"lid 9 # 4\"\n"
			  "Switch\t: 0x0000000000000b00 ports 36 \"s\" base port 0 lid 2 lmc 0\n"));
}

TEST(ibnetdiscover_gives_nodes_and_not_their_peers)
{
	EXPECT_STREQ("node GUID 0x0000000000000b00; "
		     "GUID 0x0000000000000a01; GUID 0x0000000000000a02",
		     file("#\n# Topology file\nNon-Chassis Nodes\n\n"
			  "vendid=0x2c9\ndevid=0x1\nsysimgguid=0xb00\nswitchguid=0xb00(b00)\n"
			  "Switch\t36 \"S-0000000000000b00\"\t\t# \"s\" base port 0 lid 2 lmc 0\n"
			  "[1]\t\"H-0000000000000c00\"[1](c01) \t\t# \"h\" lid 5 4xEDR\n\n"
			  "caguid=0xa00\nCa\t2 \"H-0000000000000a00\"\t\t# \"h\"\n"
			  "[1](a01) \t\"S-0000000000000b00\"[2]\t\t# lid 3 lmc 0 \"s\" lid 2\n"
			  "[2](a02) \t\"S-0000000000000b00\"[3]\t\t# lid 4 lmc 0 \"s\" lid 2\n"));
	EXPECT_STREQ("GUID 0x0000000000000a01",
		     file("CA     3  1 0x0000000000000a01 4x EDR - SW 2 2 0x0000000000000b00\n"));
}

TEST(limit_on_names)
{
	size_t i, len = 2 * (DEST_MAX_NAMES + 1);
	char *text = malloc(len);

	for (i = 0; i < len; i++)
		text[i] = i % 2 ? '\n' : '7';
	EXPECT_HAS("line 262145: more than 262144 destinations", bytes(text, len));
	free(text);
}

/* A switch with one LID, and HCA ports with four each; the last two are of one node. */
static const struct node fabric[] = {
	{ .lid = 1, .guid = 0xb00, .node_guid = 0xb00, .type = IB_STEWARD_NODE_TYPE_SWITCH },
	{ .lid = 4, .guid = 0xc01, .node_guid = 0xc00, .type = IB_STEWARD_NODE_TYPE_HCA },
	{ .lid = 16, .guid = 0xa01, .node_guid = 0xa00, .type = IB_STEWARD_NODE_TYPE_HCA },
	{ .lid = 32, .guid = 0xa02, .node_guid = 0xa00, .type = IB_STEWARD_NODE_TYPE_HCA },
};

static bool sa_down;
static unsigned int questions;

int nodes_discover(const struct port *port, struct node **nodes, size_t *count,
		   struct steward_error *error)
{
	questions++;
	if (sa_down)
		return steward_fail(error, -ETIMEDOUT, "no answer");
	*nodes = memcpy(malloc(sizeof(fabric)), fabric, sizeof(fabric));
	*count = ARRAY_SIZE(fabric);
	return 0;
}

int node_look_up(const struct port *port, u32 lid, u64 guid, struct node *node,
		 struct steward_error *error)
{
	size_t i;

	questions++;
	if (sa_down)
		return steward_fail(error, -ETIMEDOUT, "no answer");
	for (i = 0; i < ARRAY_SIZE(fabric); i++) {
		*node = fabric[i];
		if (guid ? guid == node->guid : lid - node->lid < (i ? HCA_LIDS : 1))
			return 0;
	}
	return -ENOENT;
}

static const char *resolved(const char *text)
{
	struct port port = { .num = 1, .kind = IB_STEWARD_PORT_KIND_INFINIBAND };
	struct dest_names names = {};
	struct dest_set set;
	size_t i;

	steward_record_set(&port.link, IB_STEWARD_A_LINK_LID, 4);
	steward_record_set(&port.link, IB_STEWARD_A_LINK_LMC, 2);
	steward_record_set(&port.link, IB_STEWARD_A_LINK_GUID, 0xc01);
	if (*text == 'C') {
		char *list = strdup(text);

		dest_parse_list(&names, "f", list, NULL);
		free(list);
	} else {
		dest_parse(&names, text, NULL);
	}
	questions = 0;
	node_table_forget(&port);
	dest_resolve(&port, &names, &set);

	*result = '\0';
	for (i = 0; i < set.count; i++)
		append(format("%u%s%s", set.dests[i].node.lid, set.dests[i].self ? " self" : "",
			      set.dests[i].has_gid ? " grh" : ""));
	for (i = 0; i < set.missing_count; i++)
		append(dest_format_name(&set.missing[i]));
	if (set.unassigned)
		append(format("%zu unassigned", set.unassigned));
	dest_set_free(&set);
	dest_names_free(&names);
	return result;
}

TEST(a_port_named_twice_comes_once)
{
	EXPECT_STREQ("16", resolved("16,17,19,guid:0xa01,16"));
	EXPECT_STREQ("4 self", resolved("self,6"));
	EXPECT_STREQ("16 grh", resolved("16,gid:fe80::a01"));
	EXPECT_STREQ("1; 4 self; 16; 32", resolved("all,33,self,guid:0xb00"));
	EXPECT_STREQ("16; 32", resolved("Ca : 0x0000000000000a00 ports 2"));
}

TEST(ranges_count_unassigned_lids_and_not_aliases)
{
	EXPECT_STREQ("1; 4 self; 16; 32; 87 unassigned", resolved("1-100"));
	EXPECT_STREQ("1; 4 self; 16; 32; 87 unassigned", resolved("1-40,2-3,30-100"));
	EXPECT_STREQ("16; 2 unassigned", resolved("18-21"));
	EXPECT_STREQ("16; 1 unassigned", resolved("15-17"));
	EXPECT_STREQ("32; 12 unassigned", resolved("20-32"));
	EXPECT_STREQ("1; 4 self; 16; 32; 49138 unassigned", resolved("1-49151"));
	EXPECT_GE(4, questions);
}

TEST(what_is_named_singly_is_missed)
{
	EXPECT_STREQ("16; LID 20; GUID 0x0000000000000f00", resolved("16,20,guid:0xf00"));
	EXPECT_STREQ("16; 32", resolved("guid:0xa00"));
	EXPECT_STREQ("1; LID 2; LID 20; GID fe80::1", resolved("1-1,2,20,gid:fe80::1"));
	EXPECT_STREQ("node GUID 0x0000000000000a01", resolved("Ca : 0x0000000000000a01 ports 2"));
}

TEST(the_table_is_fetched_once_for_each_port)
{
	struct port first = { .num = 1 }, second = { .num = 2 };
	struct node_table *table, *again;

	ASSERT_EQ(0, node_table_of(&first, &table, NULL));
	sa_down = true;
	EXPECT_EQ(-ETIMEDOUT, node_table_of(&second, &again, NULL));
	EXPECT_EQ(-ETIMEDOUT, node_table_of(&second, &again, NULL));
	ASSERT_EQ(0, node_table_of(&first, &again, NULL));
	EXPECT_EQ(table, again);
	EXPECT_EQ(2, questions);
}

TEST(lids_need_no_sa)
{
	EXPECT_STREQ("4 self", resolved("self"));
	EXPECT_EQ(0, questions);
	sa_down = true;
	EXPECT_STREQ("4 self; 9; 20", resolved("9,20,5,guid:0xc01"));
	EXPECT_EQ(1, questions);
	EXPECT_STREQ("3; 4 self; 8", resolved("3-8"));
}

TEST_HARNESS_MAIN
