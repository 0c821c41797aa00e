// SPDX-License-Identifier: GPL-2.0-only
/* The tool before a module that is older, newer, or refuses more than today's. */
#include "userspace/lib/format.h"
#include "stand_in.h"

#include "expect.h"

#define FUTURE	200
#define RELOAD	"older than this tool; reload it with: modprobe -r ib_steward && systemctl start"

static int refusal;

static int refuse_all(u8 cmd)
{
	return refusal;
}

TEST(an_older_module_is_named_as_the_cause)
{
	stand_in = refuse_all;
	refusal = -EOPNOTSUPP;
	EXPECT_EQ(1, run_command(cc_release_command));
	EXPECT_HAS(RELOAD, said);

	refusal = -EINVAL;
	stand_in_words = "in the words of any kernel";
	EXPECT_EQ(1, run_command(events_command));
	EXPECT_HAS(RELOAD, said);
	EXPECT_EQ(2, run_command(cc_get_command, "self"));
	EXPECT_HAS(stand_in_words, said);

	/* After dev-index and port. */
	stand_in_offset = NLMSG_HDRLEN + GENL_HDRLEN + 2 * nla_total_size(sizeof(u32));
	EXPECT_EQ(1, run_command(cc_get_command, "self", "--paths"));
	EXPECT_HAS(RELOAD, said);
	refusal = -ERANGE;
	EXPECT_EQ(2, run_command(cc_get_command, "self", "--paths"));
}

TEST(a_module_that_left_is_named_as_the_cause)
{
	stand_in = refuse_all;
	refusal = -ENOENT;
	EXPECT_EQ(1, run_command(notice_list_command));
	EXPECT_HAS("module was unloaded", said);
}

/* Answers for the link watch, and refuses the rest. */
static int watch_only(u8 cmd)
{
	struct nl_msg *msg;
	size_t nest;

	if (cmd != IB_STEWARD_CMD_WATCH_GET)
		return refusal;
	msg = reply_new();
	nla_put_string(msg, IB_STEWARD_A_WATCH_DEVICE, "hca0");
	request_put_u32(msg, IB_STEWARD_A_WATCH_PORT, 1);
	nest = request_nest_start(msg, IB_STEWARD_A_WATCH_SETTINGS);
	request_put_u32(msg, IB_STEWARD_A_WATCH_SETTINGS_IN_USE, 1);
	request_put_u32(msg, FUTURE, 1);
	request_nest_end(msg, nest);
	reply_send(msg);
	return 0;
}

TEST(a_part_that_fails_spoils_the_metrics)
{
	stand_in = watch_only;
	refusal = -ENOMEM;
	EXPECT_EQ(1, run_command(metrics_command));
	EXPECT_HAS("\nibsteward_up 0\n", said);
	EXPECT_HAS("\nibsteward_port_in_use{device=\"hca0\",port=\"1\"} 1\n", said);
	EXPECT_HAS("Cannot allocate memory", said);
}

TEST(health_passes_over_attributes_that_it_does_not_know)
{
	stand_in = watch_only;
	refusal = 0;
	EXPECT_EQ(IB_STEWARD_HEALTH_OK, run_command(health_command));
	EXPECT_HAS("hca0/1", said);
}

static int newer(u8 cmd)
{
	struct nl_msg *msg;

	if (cmd == IB_STEWARD_CMD_CC_GET)
		return reply_job_id();
	if (cmd == IB_STEWARD_CMD_JOB_GET) {
		reply_cc_result(FUTURE, 0, NULL);
		return reply_job_end(0);
	}
	msg = reply_new();
	request_put_u64(msg, IB_STEWARD_A_EVENT_SEQUENCE, 1);
	nla_put_string(msg, IB_STEWARD_A_EVENT_DEVICE, "hca0");
	request_put_flag(msg, FUTURE);
	request_put_u64(msg, IB_STEWARD_A_EVENT_NEXT, 2);
	reply_send(msg);
	return 0;
}

TEST(what_a_newer_module_adds_is_called_other)
{
	stand_in = newer;
	options.json = true;
	EXPECT_EQ(1, run_command(cc_get_command, "self"));
	EXPECT_HAS("\"failure\":\"other\",\"reason\":\"its own words\"", said);
	EXPECT_EQ(0, run_command(events_command));
	EXPECT_HAS("\"event\":\"other\"", said);
}

TEST(output_that_cannot_be_written_ends_a_follower)
{
	stand_in = newer;
	output_is_full = true;
	EXPECT_EQ(1, run_command(events_command, "--follow"));
	EXPECT_HAS("No space left on device", said);
}

/* The read works, the write fails after a Set, and the rollback is refused as bad input. */
static int refuse_rollback(u8 cmd)
{
	static unsigned int jobs;
	struct cc_state state = {};
	bool setting = jobs == 2;

	if (cmd == IB_STEWARD_CMD_CC_SET && ++jobs > 2)
		return -EINVAL;
	if (cmd != IB_STEWARD_CMD_JOB_GET)
		return reply_job_id();
	cc_state_add_entry(&state, 0);
	reply_cc_result(setting ? IB_STEWARD_CC_FAILURE_MISMATCH : 0, setting, &state);
	cc_state_free(&state);
	return reply_job_end(0);
}

/* Takes the job, and then ends it with the errno of bad input. */
static int fail_late(u8 cmd)
{
	return cmd == IB_STEWARD_CMD_JOB_GET ? reply_job_end(EINVAL) : reply_job_id();
}

TEST(exit_status_2_only_if_nothing_can_have_been_sent)
{
	char *profile = format("%s/tests/fixtures/fleet/whole.conf", getenv("SRC"));

	stand_in = refuse_rollback;
	stand_in_words = "no such state";
	EXPECT_EQ(1, run_command(cc_apply_command, "--rollback-on-failure", profile));
	EXPECT_HAS("1 port: 0 applied, 1 failed\n", said);
	EXPECT_HAS("1 port: 0 restored, 1 not reached\n", said);
	EXPECT_HAS("not restored: no such state\n", said);

	stand_in = fail_late;
	EXPECT_EQ(1, run_command(cc_apply_command, profile));
	EXPECT_EQ(1, run_command(cc_set_command, "self", "table", "0:0"));
	EXPECT_HAS("Invalid argument", said);

	stand_in = refuse_all;
	refusal = -EINVAL;
	EXPECT_EQ(2, run_command(cc_apply_command, profile));
	free(profile);
}

TEST_HARNESS_MAIN
