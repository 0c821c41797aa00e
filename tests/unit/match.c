// SPDX-License-Identifier: GPL-2.0-only
/* Which nodes of a table a DEST means, and how they are shown. */
#include <setjmp.h>

#include "userspace/fabric/match.h"
#include "userspace/lib/format.h"

#include "expect.h"

#define MAX_NODES	8

/* Node n has LID n, the node GUID 0xn00 and the port GUID 0xn01. */
#define FABRIC(map, ...) fabric(map, __VA_ARGS__, NULL)
#define read_from(text)	meant(text, DEST_TO_READ)
#define written(text)	meant(text, DEST_TO_WRITE)
#define spared(text)	meant(text, DEST_TO_SPARE)

static struct node_table table;
static char result[512];
static jmp_buf refusal;
static u64 self;

static void fabric(const char *map, ...)
{
	struct node *nodes = calloc(MAX_NODES, sizeof(*nodes));
	const char *description;
	va_list descriptions;
	u32 n;

	name_map_parse("map", strdup(map));
	va_start(descriptions, map);
	for (n = 0; (description = va_arg(descriptions, const char *)); n++) {
		nodes[n] = (struct node){
			.lid = n + 1,
			.node_guid = (n + 1) << 8,
			.guid = (n + 1) << 8 | 1,
			.type = IB_STEWARD_NODE_TYPE_HCA,
			.ports = 1,
		};
		memcpy(nodes[n].description, description, strlen(description));
	}
	va_end(descriptions);
	node_table_free(&table);
	node_table_init(&table, nodes, n);
}

static void mark(const struct node *node, void *lids)
{
	*(u32 *)lids |= BIT(node->lid);
}

static void refused(enum exit_status status, const char *message)
{
	snprintf(result, sizeof(result), "%s", message);
	longjmp(refusal, 1);
}

/* The LIDs, one digit each; or the refusal; or the hint if there are none. */
static const char *meant(const char *text, enum dest_purpose purpose)
{
	static struct dest_names names;
	char *end = result, *hint;
	u32 lids = 0;

	dest_names_free(&names);
	dest_parse(&names, text, NULL);
	options.on_error = refused;
	if (setjmp(refusal))
		return result;

	for (size_t i = 0; i < names.count; i++)
		dest_match(&names.names[i], &table, self, purpose, mark, &lids);
	for (u32 lid = 1; lid <= MAX_NODES; lid++) {
		if (lids & BIT(lid))
			*end++ = '0' + lid;
	}
	hint = lids ? format("%s", "") : dest_suggest(names.names, &table);
	stpcpy(end, hint);
	free(hint);
	return result;
}

static const char *label(unsigned int lid)
{
	char *text = node_label(&table.nodes[lid - 1]);

	stpcpy(result, text);
	free(text);
	return result;
}

TEST(a_name_covers_the_adapters_of_one_host)
{
	FABRIC("", "a mlx5_0", "a  mlx5_1", "b", "b", "c mlx5_0", "c mlx5_0", "d.x ib0", "d.y ib1");
	EXPECT_STREQ("12", written("A"));
	EXPECT_STREQ("2", written("a mlx5_1"));
	EXPECT_HAS("several nodes, so write to one of these by its GUID: guid:0x0000000000000301",
		   written("b"));
	EXPECT_HAS("several nodes", written("c"));
	EXPECT_HAS("several nodes", written("c mlx5_0"));
	EXPECT_HAS("several nodes", written("d"));
	EXPECT_STREQ("8", written("d.y"));
	EXPECT_STREQ("34", written("b*"));
	EXPECT_STREQ("3456", read_from("b,c"));
	EXPECT_HAS("'ib0' is an adapter without its host", written("d.x,ib0"));
}

TEST(the_map_puts_swapped_descriptions_right)
{
	FABRIC("0x100 a\n0x200 b", "b mlx5_0", "a mlx5_1");
	EXPECT_STREQ("1", written("a"));
	EXPECT_STREQ("1", written("a*"));
	EXPECT_STREQ("1", spared("a"));
	EXPECT_STREQ("", written("a* mlx5_1"));
}

TEST(a_name_stays_with_a_node_of_the_map_that_is_off)
{
	FABRIC("0x100 b\n0x200 d\n0x900 A.example.org\n0xa00 \"c mlx5_0\"\n0x300 f", "a mlx5_0",
	       "c.example.org", "e");
	EXPECT_STREQ("3", written("a,a*,a mlx5_0,c,e"));
	EXPECT_STREQ("12", written("b,d"));
}

TEST(a_name_covers_the_chips_of_one_chassis)
{
	FABRIC("", "MF0;a:Q3400_RA/U2", "MF0;a:Q3400_RA/U1", "MF0;a:Q3400_RA/U1/RT",
	       "MF0;b:MQM9700/U1", "MF0;b:MQM9700/U1", "MF0;c:MQM9700/U1", "MF0;c:Q3400_RA/U2");
	for (size_t i = 0; i < table.count; i++)
		table.nodes[i].type = IB_STEWARD_NODE_TYPE_SWITCH;
	table.nodes[2].type = IB_STEWARD_NODE_TYPE_ROUTER;
	EXPECT_STREQ("123", written("a"));
	EXPECT_STREQ("1", written("a U2"));
	EXPECT_HAS("several nodes", written("b"));
	EXPECT_HAS("several nodes", written("c"));
}

TEST(a_host_alone_refuses_only_what_names_its_own_adapter)
{
	FABRIC("", "a ibp12s0", "a HCA-2");
	self = DEST_ANY_SELF;
	EXPECT_STREQ("", written("ib*,h*,*-2,ibs[01-08],ibs*"));
	EXPECT_HAS("an adapter without its host", written("HCA-2"));
	EXPECT_HAS("an adapter without its host", written("ibp*"));
	self = 0;
	EXPECT_HAS("an adapter without its host", written("ib*"));
}

TEST(the_map_puts_a_cloned_description_right)
{
	FABRIC("0x200 b", "a mlx5_0", "a mlx5_0");
	EXPECT_STREQ("1", written("a"));
	FABRIC("0x100 a", "a mlx5_0", "a mlx5_0");
	EXPECT_STREQ("1", written("a"));
	EXPECT_STREQ("1", read_from("a mlx5_0"));
	EXPECT_STREQ("12", spared("a"));
}

TEST(the_map_may_name_a_host_s_adapters_alike_or_only_some)
{
	FABRIC("0x100 a\n0x201 a\n0x400 b\n0x500 b\n0x600 new", "a mlx5_0", "a mlx5_1", "a mlx5_2",
	       "x", "y", "old mlx5_0");
	EXPECT_STREQ("123", written("a"));
	EXPECT_STREQ("2", written("a mlx5_1"));
	EXPECT_HAS("several nodes", written("b"));
	EXPECT_STREQ("6", written("old"));
	EXPECT_STREQ("6", written("new"));
}

TEST(a_node_s_guid_means_all_its_ports_if_all_are_there)
{
	FABRIC("", "a", "a", "b");
	table.nodes[1].node_guid = 0x100;
	for (size_t i = 0; i < table.count; i++)
		table.nodes[i].ports = 2;
	EXPECT_STREQ("12", written("guid:0x100"));
	EXPECT_STREQ("2", written("guid:0x201"));
	EXPECT_HAS("write node@0x0000000000000300", written("guid:0x300"));
	EXPECT_STREQ("", written("guid:0x400"));
	EXPECT_STREQ("3", spared("guid:0x300"));
	EXPECT_STREQ("3", written("b@0x0000000000000300"));
	EXPECT_STREQ("23", written("2-7"));
}

TEST(an_aggregation_node_has_to_be_named)
{
	FABRIC("", "a", "Mellanox Technologies Aggregation Node");
	table.nodes[1].device_id = 0xcf09;
	EXPECT_STREQ("1", written("all"));
	EXPECT_STREQ("1", written("hcas"));
	EXPECT_STREQ("2", written("guid:0x201"));
	EXPECT_STREQ("12", written("hcas,2"));
}

TEST(namesakes_are_shown_with_their_guids)
{
	FABRIC("0x400 c", "a mlx5_0", "A mlx5_0", "a mlx5_1", "b", "b", "localhost", "localhost");
	EXPECT_STREQ("a mlx5_0@0x0000000000000100", label(1));
	EXPECT_STREQ("A mlx5_0@0x0000000000000200", label(2));
	EXPECT_STREQ("a mlx5_1", label(3));
	EXPECT_STREQ("b", label(5));
	EXPECT_STREQ("0x0000000000000700", label(7));
}

TEST(the_nearest_descriptions)
{
	FABRIC("0x400 mds2", "SUN DCS 36P QDR rack1sw-iba0 192.0.2.66", "gpu041 mlx5_0",
	       "gpu042 mlx5_0", "x");
	EXPECT_STREQ("; the nearest is 'SUN DCS 36P QDR rack1sw-iba0 192.0.2.66'",
		     read_from("rack1sw-iba0"));
	EXPECT_STREQ("; the nearest are 'gpu041 mlx5_0', 'gpu042 mlx5_0'", read_from("gpu043"));
	EXPECT_STREQ("; the nearest is 'mds2'", read_from("msd2"));
	EXPECT_STREQ("", read_from("gpu[043-044]"));
	EXPECT_STREQ("", read_from("login"));
}

TEST_HARNESS_MAIN
