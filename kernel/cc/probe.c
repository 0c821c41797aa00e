// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out whether a node can take what is wanted, before anything is written.
 * Only its congestion agent is asked: a NodeInfo SMP would need the M_Key.
 */
#include "cc/step.h"

#define QIB_CLASS_VERSION	1

static enum steward_cc_progress ask(struct steward_cc_lane *lane,
				    enum ib_steward_cc_attribute attribute, steward_cc_step *then)
{
	steward_cc_select(lane, steward_cc_format(lane->plan->port->wire, attribute), 0, 0);
	return steward_cc_get(lane, then);
}

static u64 answer(struct steward_cc_lane *lane, unsigned int id)
{
	lane->answered = true;
	return steward_layout_get(lane->patch.span.format->head, lane->xact->data, id);
}

static enum steward_cc_progress check_capacity(struct steward_cc_lane *lane);

static enum steward_cc_progress got_info(struct steward_cc_lane *lane)
{
	if (lane->xact->result)
		return steward_cc_fail_xact(lane);
	lane->table_blocks = answer(lane, IB_STEWARD_A_CC_INFO_TABLE_BLOCKS);
	return lane->outcome.node.type ? check_capacity(lane) : steward_cc_probe(lane);
}

/* A switch with a table has an enhanced port 0, which has an HCA's attributes. */
static enum steward_cc_progress check_capacity(struct steward_cc_lane *lane)
{
	const struct steward_cc_state *state = lane->target->state;
	bool port0 = steward_cc_is_switch(lane) && (lane->attributes & STEWARD_CC_OF_HCA);
	bool table = state && (lane->attributes & STEWARD_CC_BIT(TABLE));
	u32 capacity = lane->table_blocks * STEWARD_CC_BLOCK_ENTRIES;

	if ((port0 || table) && lane->table_blocks < 0)
		return ask(lane, IB_STEWARD_CC_ATTRIBUTE_INFO, got_info);
	if (port0 && !capacity) {
		if (!lane->plan->options.by_type)
			return steward_cc_fail(lane, NOT_HCA, "not an HCA, but a switch");
		lane->attributes &= ~STEWARD_CC_OF_HCA;
	} else if (table && state->table_entries > capacity) {
		return steward_cc_fail(lane, TOO_LONG,
				       "table too long: %u entries, and the node holds at most %u",
				       state->table_entries, capacity);
	}
	return state ? steward_cc_write(lane) : steward_cc_read(lane);
}

static enum steward_cc_progress got_version(struct steward_cc_lane *lane)
{
	if (lane->xact->result)
		return steward_cc_fail_xact(lane);
	if (answer(lane, IB_STEWARD_A_CLASS_PORT_INFO_CLASS_VERSION) == QIB_CLASS_VERSION)
		return steward_cc_fail(lane, QIB,
				       "congestion ClassVersion 1 is qib's, whose layout differs");
	return check_capacity(lane);
}

/* As OpenSM does, a profile leaves routers and the port 0 of switches alone. */
static u32 attributes_to_pass_over(const struct steward_cc_lane *lane)
{
	if (steward_cc_is_switch(lane))
		return lane->target->state ? STEWARD_CC_OF_HCA : 0;
	if (lane->outcome.node.type == IB_STEWARD_NODE_TYPE_HCA)
		return STEWARD_CC_OF_SWITCH;
	return STEWARD_CC_OF_SWITCH | STEWARD_CC_OF_HCA;
}

static enum steward_cc_progress check_type(struct steward_cc_lane *lane)
{
	const struct steward_cc_options *options = &lane->plan->options;
	const struct steward_cc_state *state = lane->target->state;
	u32 port = state ? state->last_port : options->switch_port;
	u32 ports = lane->outcome.node.ports;

	if (options->by_type)
		lane->attributes &= ~attributes_to_pass_over(lane);
	if ((lane->attributes & STEWARD_CC_OF_SWITCH) && !steward_cc_is_switch(lane))
		return steward_cc_fail(lane, NOT_SWITCH, "not a switch");
	if ((lane->attributes & STEWARD_CC_BIT(SWITCH_PORT)) && ports && port > ports &&
	    port != STEWARD_CC_ANY && !(state && options->by_type))
		return steward_cc_fail(lane, NO_PORT, "no such port: %u, and the switch has %u",
				       port, ports);

	if ((lane->attributes & STEWARD_CC_OF_HCA) && !steward_cc_is_switch(lane) &&
	    lane->plan->class == STEWARD_CLASS_CC)
		return ask(lane, IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO, got_version);
	return check_capacity(lane);
}

static enum steward_cc_progress got_type(struct steward_cc_lane *lane)
{
	if (lane->xact->result && lane->xact->result != -EREMOTEIO)
		return steward_cc_fail_xact(lane);
	lane->outcome.node.type = lane->xact->result ? IB_STEWARD_NODE_TYPE_HCA :
						       IB_STEWARD_NODE_TYPE_SWITCH;
	return check_type(lane);
}

/* Info comes first, or a node with no agent at all would pass for an HCA. */
enum steward_cc_progress steward_cc_probe(struct steward_cc_lane *lane)
{
	if (lane->outcome.node.type)
		return check_type(lane);
	if (lane->table_blocks < 0)
		return ask(lane, IB_STEWARD_CC_ATTRIBUTE_INFO, got_info);
	return ask(lane, IB_STEWARD_CC_ATTRIBUTE_SWITCH, got_type);
}
