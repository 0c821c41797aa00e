// SPDX-License-Identifier: GPL-2.0-only
/* Saved readings: each version opens whole, and a damaged one is refused with its cause. */
#include "userspace/fabric/sweep.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define HOST	0x0002c90300000011
#define LEAF	0x0002c90300000100

static struct steward_error error;

static char *fixture(int version)
{
	char *path = format("%s/tests/fixtures/links/reading-v%d.json", getenv("SRC"), version);
	char *text;

	die_if_refused(textfile_read(path, SWEEP_MAX_FILE_SIZE, &text, &error), &error);
	free(path);
	return text;
}

/* Returns why the fixture is refused with its first @from replaced. */
static const char *refusal(int version, const char *from, const char *to)
{
	char *text = fixture(version), *at = strstr(text, from);
	char *changed = format("%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
	struct sweep sweep = {};
	int err = sweep_parse(&sweep, "file", changed, &error);

	sweep_free(&sweep);
	free(changed);
	free(text);
	return err ? error.text : "taken";
}

static void expect_version_1(const char *text, struct __test_metadata *_metadata)
{
	const struct sweep_port *port;
	struct sweep sweep = {};

	ASSERT_EQ(0, sweep_parse(&sweep, "file", text, &error));
	EXPECT_EQ(1767225600000, sweep.time_ms);
	port = sweep_find_port(&sweep, HOST, 2);
	ASSERT_NE(NULL, port);
	EXPECT_STREQ("gpu042 mlx5_0", sweep_label(port->owner));
	EXPECT_EQ(1767225600000, port->read_ms);
	EXPECT_EQ(15, port->baseline.values[STEWARD_PERF_LINK_INTEGRITY_ERRORS]);
	EXPECT_EQ(4, port->baseline.bits[STEWARD_PERF_LINK_INTEGRITY_ERRORS]);
	ASSERT_EQ(sweep_find_port(&sweep, LEAF, 1), port->last_peer);
	EXPECT_EQ(port, port->last_peer->last_peer);
	EXPECT_EQ(70000, port->last_peer->baseline.values[STEWARD_PERF_SYMBOL_ERRORS]);
	EXPECT_EQ(U64_MAX, port->last_peer->baseline.values[STEWARD_PERF_XMIT_WAIT]);
	EXPECT_FALSE(reading_is_whole(&sweep_find_port(&sweep, LEAF, 2)->baseline));
	sweep_free(&sweep);
}

TEST(version_1_opens_whole_and_stays_so_when_saved)
{
	char *text = fixture(1), *again;
	struct sweep sweep = {};

	expect_version_1(text, _metadata);
	ASSERT_EQ(0, sweep_parse(&sweep, "file", text, &error));
	again = sweep_format(&sweep);
	expect_version_1(again, _metadata);
	free(again);
	sweep_free(&sweep);
	free(text);
}

TEST(version_2_opens_whole_and_is_saved_as_it_was)
{
	char *text = fixture(2), *again;
	const struct sweep_port *port;
	struct sweep sweep = {};

	ASSERT_EQ(0, sweep_parse(&sweep, "file", text, &error));
	port = sweep_find_port(&sweep, HOST, 1);
	ASSERT_NE(NULL, port);
	EXPECT_EQ(200000, port->cable.best_mbps);
	EXPECT_EQ(STEWARD_SPEED_EDR, port->cable.rate.speed);
	EXPECT_STREQ("new \u201ccable\u201d", port->cable.history->note);
	ASSERT_EQ(2, port->cable.history->item_count);
	EXPECT_EQ(500, port->cable.history->items[0].count);
	EXPECT_EQ(STEWARD_NO_COUNTER, port->cable.history->items[1].counter);
	EXPECT_EQ(1767225500000, port->cable.history->stalled_ms);
	EXPECT_EQ(600, sweep.view.settings.window_s);
	port = sweep_find_port(&sweep, LEAF, 2);
	EXPECT_TRUE(port->last_peer->cable.disabled);
	EXPECT_EQ(64, port->baseline.bits[STEWARD_PERF_LINK_DOWNS]);
	EXPECT_EQ(1767225300000, port->last_peer->cable.gone_ms);

	again = sweep_format(&sweep);
	EXPECT_STREQ(text, again);
	free(again);
	sweep_free(&sweep);
	free(text);
}

TEST(damage_is_named)
{
	EXPECT_HAS("not a reading saved by", refusal(1, "ibsteward-links", "ibsteward-cc"));
	EXPECT_HAS("not a reading saved by", refusal(1, "{", "OK summary"));
	EXPECT_HAS("version 3 is a newer release's", refusal(1, ":1,", ":3,"));
	EXPECT_HAS("whole number", refusal(1, "1767225600000", "\"noon\""));
	EXPECT_HAS("whole number", refusal(1, "1767225600000", "18446744073709551616"));
	EXPECT_HAS("makes no sense", refusal(2, "\"evidence\":[[", "\"evidence\":[[999,"));
	EXPECT_HAS("line 5: not valid JSON", refusal(1, "\n}}", "\n"));
	EXPECT_HAS("comes twice",
		   refusal(1, "0x0002c90300000100\":", "0x0002c90300000011\":"));
	EXPECT_HAS("does not lead back", refusal(1, "\"peer_port\":1", "\"peer_port\":2"));
	EXPECT_HAS("in order", refusal(1, "{\"port\":2}", "{\"port\":3}"));
	EXPECT_HAS("at most 254", refusal(1, "\"port\":2", "\"port\":258"));
	EXPECT_HAS("link_integrity_errors does not fit", refusal(1, ",15,", ",16,"));
	EXPECT_HAS("differ in length", refusal(1, "\"bits\":[16,", "\"bits\":["));
	EXPECT_STREQ("taken", refusal(1, "\"nodes\"", "\"later\":[{}],\"nodes\""));
}

TEST_HARNESS_MAIN
