/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a lane's steps share. A step either sends a MAD and names the step that
 * handles its response, or ends the node.
 */
#ifndef STEWARD_CC_STEP_H
#define STEWARD_CC_STEP_H

#include "cc/lane.h"

/* The stages, in order. Each goes on to the next by itself. */
steward_cc_step steward_cc_locate;
steward_cc_step steward_cc_probe;
steward_cc_step steward_cc_read;
steward_cc_step steward_cc_write;

/* Takes the claim if the lane will write, and goes on to probe. */
enum steward_cc_progress steward_cc_located(struct steward_cc_lane *lane);

/* Sends what was prepared on the lane's transaction. */
enum steward_cc_progress steward_cc_send(struct steward_cc_lane *lane, steward_cc_step *then);
/* Both are about the span of the lane's patch. */
u8 *steward_cc_prepare(struct steward_cc_lane *lane, u8 method);
enum steward_cc_progress steward_cc_get(struct steward_cc_lane *lane, steward_cc_step *then);
void steward_cc_select(struct steward_cc_lane *lane, const struct steward_cc_format *format,
		       unsigned int first, unsigned int last);
/* Adds a reading of the lane's patch. Returns its copy of @data, or NULL having failed. */
u8 *steward_cc_keep(struct steward_cc_lane *lane, const u8 *data);

__printf(3, 4)
enum steward_cc_progress steward_cc_end(struct steward_cc_lane *lane,
					enum ib_steward_cc_failure failure, const char *fmt, ...);
#define steward_cc_fail(lane, cause, ...) \
	steward_cc_end(lane, IB_STEWARD_CC_FAILURE_##cause, __VA_ARGS__)

/* Whether the agent refused the request as one that it does not know. */
bool steward_cc_unsupported(const struct steward_cc_lane *lane);
/* Ends the node with the failure of its transaction. */
enum steward_cc_progress steward_cc_fail_xact(struct steward_cc_lane *lane);

static inline bool steward_cc_is_switch(const struct steward_cc_lane *lane)
{
	return lane->outcome.node.type == IB_STEWARD_NODE_TYPE_SWITCH;
}

#endif
