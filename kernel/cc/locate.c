// SPDX-License-Identifier: GPL-2.0-only
/* Asks the subnet administrator how to reach a node and what it is, unless that is known. */
#include "cc/step.h"

/* A node with a LID can do without the administrator. */
static enum steward_cc_progress sa_failed(struct steward_cc_lane *lane, int err)
{
	struct steward_error why;

	if (err == -ETIMEDOUT)
		lane->plan->sa_silent = true;
	if (lane->outcome.node.lid)
		return steward_cc_located(lane);
	steward_xact_explain(err, lane->xact->status, &why);
	return steward_cc_fail(lane, NO_SA, "the subnet administrator cannot say which LID: %.140s",
			       why.text);
}

static enum steward_cc_progress got_node(struct steward_cc_lane *lane)
{
	struct steward_node *node = &lane->outcome.node;
	struct steward_node found;
	int err = steward_sa_read_node(lane->xact, &found);

	if (err == -ENOENT)
		return steward_cc_fail(lane, NO_NODE,
				       "the subnet administrator knows no such port");
	if (err)
		return sa_failed(lane, err);

	/* Of the LIDs of an LMC, keep the one that was asked for. */
	found.lid = node->lid ?: found.lid;
	found.ports = min_t(u8, found.ports, STEWARD_CC_MAX_PORT);
	*node = found;
	return steward_cc_located(lane);
}

static enum steward_cc_progress ask_node(struct steward_cc_lane *lane)
{
	const struct steward_cc_target *target = lane->target;
	const struct steward_node *node = &lane->outcome.node;

	/* Beyond a router, the LID is the router's. */
	if (target->has_gid &&
	    target->gid.global.subnet_prefix != lane->plan->link.gid.global.subnet_prefix)
		return steward_cc_located(lane);

	steward_sa_prepare_node(lane->xact, node->lid, node->lid ? 0 : node->guid);
	return steward_cc_send(lane, got_node);
}

static enum steward_cc_progress got_path(struct steward_cc_lane *lane)
{
	struct steward_node *node = &lane->outcome.node;
	int err = steward_sa_read_path(lane->xact, &lane->addr);

	if (!err)
		node->lid = node->lid ?: lane->addr.lid;
	else if (err != -ENOENT)
		return sa_failed(lane, err);
	else if (!node->lid)
		return steward_cc_fail(lane, NO_NODE,
				       "the subnet administrator knows no such port, or no path to it");
	return node->type ? steward_cc_located(lane) : ask_node(lane);
}

static enum steward_cc_progress ask_path(struct steward_cc_lane *lane)
{
	const struct steward_cc_target *target = lane->target;
	const struct steward_cc_plan *plan = lane->plan;
	union ib_gid gid = target->gid;

	if (!target->has_gid)
		gid = steward_link_gid_of(&plan->link, target->node.guid);
	steward_sa_prepare_path(lane->xact, &plan->link, target->node.lid ? NULL : &gid,
				target->node.lid, plan->options.pkey);
	return steward_cc_send(lane, got_path);
}

enum steward_cc_progress steward_cc_locate(struct steward_cc_lane *lane)
{
	const struct steward_node *node = &lane->outcome.node;
	const struct steward_cc_plan *plan = lane->plan;
	bool own = node->lid == plan->link.attr.lid;
	bool known = node->type && (own || !plan->limited);

	if (plan->class == STEWARD_CLASS_SM && plan->limited && !own)
		return steward_cc_fail(lane, LOCAL,
				       "only a full member of the management partition reaches other nodes");
	if (own)
		lane->addr.pkey_index = plan->own_pkey_index;
	if (plan->port->kind == IB_STEWARD_PORT_KIND_ROCE ||
	    (node->lid && (known || !plan->has_sa || plan->sa_silent)))
		return steward_cc_located(lane);
	if (!plan->has_sa)
		return steward_cc_fail(lane, NO_SA,
				       "there is no subnet administrator to say which LID");

	steward_xact_address(lane->xact, &plan->sa);
	/* SMPs have a lane and a partition of their own, and need no path. */
	return plan->class == STEWARD_CLASS_SM ? ask_node(lane) : ask_path(lane);
}
