// SPDX-License-Identifier: GPL-2.0-only
/* An SA that has one GUID at two LIDs, which OpenSM never does. */
#include "userspace/fabric/sweep.h"

#include "expect.h"
#include "stand_in.h"

#define TWIN	0x0002c90300000100

static void reply_switch(u32 lid)
{
	struct nl_msg *msg = reply_new();
	size_t nest = request_nest_start(msg, IB_STEWARD_A_JOB_NODE);

	request_put_u32(msg, IB_STEWARD_A_NODE_LID, lid);
	request_put_u64(msg, IB_STEWARD_A_NODE_GUID, TWIN);
	request_put_u64(msg, IB_STEWARD_A_NODE_NODE_GUID, TWIN);
	request_put_u32(msg, IB_STEWARD_A_NODE_TYPE, IB_STEWARD_NODE_TYPE_SWITCH);
	request_put_u32(msg, IB_STEWARD_A_NODE_PORTS, 2);
	request_nest_end(msg, nest);
	reply_send(msg);
}

static int answer(u8 cmd)
{
	static u8 last;

	if (cmd != IB_STEWARD_CMD_JOB_GET) {
		last = cmd;
		return reply_job_id();
	}
	if (last == IB_STEWARD_CMD_NODE_GET) {
		reply_switch(3);
		reply_switch(4);
	}
	last = cmd;
	return reply_job_end(0);
}

TEST(it_is_noticed_and_what_is_saved_opens_again)
{
	struct sweep sweep = {}, again = {};
	struct selection selection;
	const struct sweep_request request = { &(struct port){ .num = 1 }, &selection };
	struct steward_error error;
	char *text;

	stand_in = answer;
	selection_parse(&selection, 0, NULL);
	ASSERT_EQ(0, sweep_take(&sweep, &request, &error));
	EXPECT_EQ(TWIN, sweep.twin_guid);

	text = sweep_format(&sweep);
	EXPECT_EQ(0, sweep_parse(&again, "file", text, &error));
	EXPECT_EQ(1, again.node_count);
	free(text);
	sweep_free(&again);
	sweep_free(&sweep);
	selection_free(&selection);
}

TEST_HARNESS_MAIN
