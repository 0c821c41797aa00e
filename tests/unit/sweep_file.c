// SPDX-License-Identifier: GPL-2.0-only
/* Saved readings: version 1 opens whole, and a damaged one is refused with its cause. */
#include "userspace/fabric/sweep.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define HOST	0x0002c90300000011
#define LEAF	0x0002c90300000100

static struct steward_error error;

static char *fixture(void)
{
	char *path = format("%s/tests/fixtures/links/reading-v1.json", getenv("SRC")), *text;

	die_if_refused(textfile_read(path, SWEEP_MAX_FILE_SIZE, &text, &error), &error);
	free(path);
	return text;
}

/* Returns why the fixture is refused with its first @from replaced. */
static const char *refusal(const char *from, const char *to)
{
	char *text = fixture(), *at = strstr(text, from);
	char *changed = format("%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
	struct sweep sweep = {};
	int err = sweep_parse(&sweep, "file", changed, &error);

	sweep_free(&sweep);
	free(changed);
	free(text);
	return err ? error.text : "taken";
}

TEST(version_1_opens_whole_and_is_saved_as_it_was)
{
	char *text = fixture(), *again;
	const struct sweep_port *port;
	struct sweep sweep = {};

	ASSERT_EQ(0, sweep_parse(&sweep, "file", text, &error));
	EXPECT_EQ(1767225600000, sweep.time_ms);
	port = sweep_find_port(&sweep, HOST, 2);
	ASSERT_NE(NULL, port);
	EXPECT_STREQ("gpu042 mlx5_0", port->owner->label);
	EXPECT_EQ(15, port->counters.values[STEWARD_PERF_LINK_INTEGRITY_ERRORS]);
	EXPECT_EQ(4, port->counters.bits[STEWARD_PERF_LINK_INTEGRITY_ERRORS]);
	ASSERT_EQ(sweep_find_port(&sweep, LEAF, 1), port->peer);
	EXPECT_EQ(70000, port->peer->counters.values[STEWARD_PERF_SYMBOL_ERRORS]);
	EXPECT_EQ(U64_MAX, port->peer->counters.values[STEWARD_PERF_XMIT_WAIT]);
	EXPECT_FALSE(sweep_port_was_read(sweep_find_port(&sweep, LEAF, 2)));

	again = sweep_format(&sweep);
	EXPECT_STREQ(text, again);
	free(again);
	sweep_free(&sweep);
	free(text);
}

TEST(damage_is_named)
{
	EXPECT_HAS("not a reading saved by", refusal("ibsteward-links", "ibsteward-cc"));
	EXPECT_HAS("not a reading saved by", refusal("{", "OK summary"));
	EXPECT_HAS("version 2, and this release reads version 1", refusal(":1,", ":2,"));
	EXPECT_HAS("time_ms", refusal("1767225600000", "\"noon\""));
	EXPECT_HAS("line 5: not valid JSON", refusal("\n}}", "\n"));
	EXPECT_HAS("comes twice", refusal("0x0002c90300000100\":", "0x0002c90300000011\":"));
	EXPECT_HAS("does not lead back", refusal("\"peer_port\":1", "\"peer_port\":2"));
	EXPECT_HAS("in order", refusal("{\"port\":2}", "{\"port\":3}"));
	EXPECT_HAS("at most 254", refusal("\"port\":2", "\"port\":258"));
	EXPECT_HAS("link_integrity_errors is no whole number", refusal(",15,", ",16,"));
	EXPECT_HAS("differ in length", refusal("\"bits\":[16,", "\"bits\":["));
	EXPECT_STREQ("taken", refusal("\"nodes\"", "\"later\":[{}],\"nodes\""));
}

TEST_HARNESS_MAIN
