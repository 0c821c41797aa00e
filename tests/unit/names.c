// SPDX-License-Identifier: GPL-2.0-only
/* Names of nodes, from their descriptions and from the node-name map. */
#include "userspace/fabric/names.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define HCA	IB_STEWARD_NODE_TYPE_HCA
#define SWITCH	IB_STEWARD_NODE_TYPE_SWITCH
#define GUID	0x0002c90300a1b2c0

static const char *label_of(enum ib_steward_node_type type, u64 guid, const char *description)
{
	struct node node = { .type = type, .node_guid = guid, .lid = 7 };
	static char *label;

	snprintf(node.description, sizeof(node.description), "%s", description);
	free(label);
	label = node_label(&node);
	return label;
}

static int use_bytes(const char *bytes, size_t len)
{
	struct steward_error error;
	char *text;

	return textfile_decode("map", (const u8 *)bytes, len, &text, &error) ?:
	       (int)name_map_parse("map", text);
}

static int use_map(const char *text)
{
	return use_bytes(text, strlen(text));
}

TEST(descriptions)
{
	static const struct {
		enum ib_steward_node_type type;
		const char *description, *name, *label;
	} rows[] = {
		{ HCA, "gpu042 mlx5_0", "gpu042", "gpu042 mlx5_0" },
		{ HCA, " gpu042   HCA-1 ", "gpu042", "gpu042 HCA-1" },
		{ HCA, "oss1", "oss1", "oss1" },
		{ HCA, "localhost2 hfi1_0", "localhost2", "localhost2 hfi1_0" },
		{ SWITCH, "MF0;leaf3:MQM9700/U1", "leaf3", "leaf3" },
		{ SWITCH, "MF0;core1:CS8500/L07/U1", "core1", "core1 L07/U1" },
		{ SWITCH, "MF0;r10:Q3400_RA/U2", "r10", "r10 U2" },
		{ SWITCH, "MF0;leaf4", "leaf4", "leaf4" },
		{ SWITCH, "rack 7 top ", "rack 7 top", "rack 7 top" },
	};
	struct node_name name;
	size_t i;

	use_map("");
	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		struct node node = { .type = rows[i].type };

		snprintf(node.description, sizeof(node.description), "%s", rows[i].description);
		node_name(&node, &name);
		EXPECT_STREQ(rows[i].name, name.name);
		EXPECT_STREQ(rows[i].label, label_of(rows[i].type, GUID, rows[i].description));
	}
}

TEST(a_node_that_nobody_named_goes_by_its_guid)
{
	static const char * const descriptions[] = {
		"", "  ", "MT4123 ConnectX6   Mellanox Technologies", " HCA-1", "MF0;:MQM9700/U1",
		"Quantum Mellanox Technologies", "Mellanox Technologies Aggregation Node",
		"localhost mlx5_0", "localhost.localdomain HCA-1", "QLogic Infiniband HCA",
	};
	size_t i;

	use_map("");
	for (i = 0; i < ARRAY_SIZE(descriptions); i++)
		EXPECT_STREQ("0x0002c90300a1b2c0", label_of(HCA, GUID, descriptions[i]));
	EXPECT_STREQ("lid 7", label_of(SWITCH, 0, ""));
}

TEST(the_map_comes_first_and_its_first_entry_counts)
{
	struct node node = { .type = SWITCH, .node_guid = 2, .description = "MF0;old:SB7700/U1" };
	struct node_name name;

	EXPECT_EQ(0, use_map("# racks\n\n  0x3 unquoted name # spare\n0x2\t\"leaf 9\" junk\n"
			     "0x2 \"second\"\n16 \"a#b\"\n"));
	EXPECT_STREQ("unquoted name", label_of(SWITCH, 3, "x"));
	EXPECT_STREQ("leaf 9", label_of(SWITCH, 2, "x"));
	EXPECT_STREQ("a", label_of(SWITCH, 16, "x"));
	EXPECT_STREQ("x", label_of(SWITCH, 4, "x"));
	node_described_name(&node, &name);
	EXPECT_STREQ("old", name.name);
}

TEST(however_the_map_was_saved)
{
	static const char * const maps[] = {
		"\ufeff0x2 \"leaf\"\r\n", "0X02\u00a0\"leaf\"", "0x2 'leaf'\r", "2 \" leaf \"",
	};
	static const char utf16[] = "\377\3762\0 \0l\0e\0a\0f\0";
	size_t i;

	for (i = 0; i < ARRAY_SIZE(maps); i++) {
		EXPECT_EQ(0, use_map(maps[i]));
		EXPECT_STREQ("leaf", label_of(SWITCH, 2, "x"));
	}
	EXPECT_EQ(0, use_bytes(utf16, sizeof(utf16) - 1));
	EXPECT_STREQ("leaf", label_of(SWITCH, 2, "x"));
}

TEST(a_bad_line_names_nobody_and_spares_the_rest)
{
	char *map = format("0010 octal\nleaf 0x5\n0x6\n0x7 \"\"\n0x9 %0129d\n0xb %0128d\n", 0, 0);
	u64 guid;

	EXPECT_EQ(5, use_map(map));
	for (guid = 5; guid <= 10; guid++)
		EXPECT_STREQ("x", label_of(SWITCH, guid, "x"));
	EXPECT_EQ(NODE_NAME_LEN, strlen(label_of(SWITCH, 11, "x")));
	free(map);
}

TEST(stray_quotes_make_a_bad_line)
{
	EXPECT_EQ(4, use_map("0x1 \"a\" 0x2 \"b\"\n0x3 = \"c\"\n"
			     "0x4 \u201cd\u201d\n0x5 rack1 \"e\"\n"));
}

TEST_HARNESS_MAIN
