// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a fan-out's target into an address. The SA is asked for the node's path
 * and then for its NodeRecord, each only if it is needed. A node whose LID is
 * known can mostly do without either, so a silent SA is soon left alone.
 */
#include <rdma/ib_cache.h>

#include "locate.h"

/* After this many requests have gone unanswered, the SA is not asked again. */
#define SA_MAX_TIMEOUTS		3

static bool is_full_member(struct steward_port *port, u16 index)
{
	u16 pkey;

	return !ib_get_cached_pkey(port->device, port->num, index, &pkey) &&
	       pkey > STEWARD_PKEY_FULL_MEMBER;
}

/* Two limited members cannot talk to each other, not even a port to itself. */
static void find_partitions(struct steward_fanout *fanout)
{
	u16 index = fanout->agent.pkey_index;

	fanout->own_pkey_index = index;
	fanout->limited = !fanout->options.pkey && !is_full_member(fanout->port, index);

	/* SMPs stay in the management partition, and hfi1 loops them back unchecked. */
	if (fanout->class == STEWARD_CLASS_SM)
		return;
	for (index = 0; fanout->limited && index < fanout->link.attr.pkey_tbl_len; index++) {
		if (is_full_member(fanout->port, index)) {
			fanout->own_pkey_index = index;
			break;
		}
	}
}

int steward_locate_init(struct steward_fanout *fanout, const struct steward_link *link,
			struct steward_error *error)
{
	struct steward_port *port = fanout->port;
	int err;

	err = steward_addr_node(port, link, fanout->class, link->attr.lid, fanout->options.pkey,
				&fanout->agent, error);
	if (err)
		return err;

	fanout->link = *link;
	if (fanout->options.sm_lid)
		fanout->link.attr.sm_lid = fanout->options.sm_lid;
	fanout->has_sa = !steward_addr_sa(port, &fanout->link, &fanout->sa, NULL);
	fanout->sa_answered = jiffies;
	fanout->sa_timeouts = fanout->options.sa_silent ? SA_MAX_TIMEOUTS : 0;
	find_partitions(fanout);
	return 0;
}

static void target_self(const struct steward_fanout *fanout, struct steward_target *target)
{
	struct ib_device *device = fanout->port->device;

	target->node = (struct steward_node){
		.guid = steward_link_guid(&fanout->link),
		.vendor_id = device->attrs.vendor_id,
		.type = rdma_cap_ib_switch(device) ? IB_STEWARD_NODE_TYPE_SWITCH :
						     IB_STEWARD_NODE_TYPE_HCA,
		.ports = device->phys_port_cnt,
	};
	if (fanout->port->kind == IB_STEWARD_PORT_KIND_ROCE) {
		target->gid = fanout->link.gid;
		target->has_gid = true;
	} else {
		target->node.lid = fanout->link.attr.lid;
	}
}

static bool in_local_subnet(const struct steward_fanout *fanout, const union ib_gid *gid)
{
	return gid->global.subnet_prefix == fanout->link.gid.global.subnet_prefix;
}

int steward_fanout_add(struct steward_fanout *fanout, const struct steward_target *named,
		       struct steward_error *error)
{
	struct steward_target *target = &fanout->targets[fanout->target_count++];
	struct steward_port *port = fanout->port;
	struct steward_node *node = &target->node;
	struct steward_addr trial = fanout->agent;

	*target = *named;
	if (!node->lid && !node->guid && !target->has_gid)
		target_self(fanout, target);
	target->confirmed = fanout->options.resolved;
	if (port->kind == IB_STEWARD_PORT_KIND_ROCE && (node->lid || !target->has_gid))
		return steward_fail(error, -EINVAL,
				    "RoCE has no LIDs and no subnet administrator: give a GID");
	if (node->lid > steward_wire_max_lid(port->wire))
		return steward_fail(error, -ERANGE, "lid is at most %u",
				    steward_wire_max_lid(port->wire));
	if (!target->has_gid)
		return 0;
	if (port->wire != STEWARD_WIRE_OPA)
		return steward_addr_set_gid(port, &trial, &target->gid, error);

	/* An SMP has no GRH: on Omni-Path a GID only names the port. */
	if (!in_local_subnet(fanout, &target->gid) || !target->gid.global.interface_id)
		return steward_fail(error, -EINVAL,
				    "on Omni-Path a GID must be a port's in the local subnet");
	node->guid = be64_to_cpu(target->gid.global.interface_id);
	target->has_gid = false;
	return 0;
}

/* Where every address needs a GRH, as on a virtual function, a GUID makes one. */
static int add_grh(struct steward_node_op *op)
{
	struct steward_port *port = op->fanout->port;
	union ib_gid gid = op->target->gid;

	if (!op->target->has_gid) {
		if (port->wire != STEWARD_WIRE_IB || !rdma_is_grh_required(port->device, port->num))
			return 0;
		if (!op->node.guid)
			return steward_fail(&op->error, -EINVAL,
					    "the local port needs a GRH, and so the node's GID");
		gid = steward_link_gid_of(&op->fanout->link, op->node.guid);
	}
	return steward_addr_set_gid(port, &op->addr, &gid, &op->error);
}

static enum steward_op_status begin_class(struct steward_node_op *op)
{
	const struct steward_fanout *fanout = op->fanout;

	op->addr.lid = op->node.lid;
	if (fanout->options.sl != STEWARD_SL_OF_PATH)
		op->addr.sl = fanout->options.sl;
	if (add_grh(op)) {
		op->failure = STEWARD_OP_LOCAL;
		return STEWARD_OP_DONE;
	}
	steward_xact_address(op->xact, &op->addr);
	return fanout->ops->begin(op);
}

static bool is_own(const struct steward_node_op *op)
{
	return op->node.lid && op->node.lid == op->fanout->link.attr.lid;
}

/* SMPs have a virtual lane and a partition of their own, and a port finds itself. */
static bool has_path(const struct steward_node_op *op)
{
	return op->fanout->class != STEWARD_CLASS_SM && !(is_own(op) && op->node.type);
}

static bool needs_path(const struct steward_node_op *op)
{
	return op->fanout->options.paths && has_path(op);
}

/* Asking for each of thousands loads the SA, so that is done only where it matters. */
static bool wants_path(const struct steward_node_op *op)
{
	const struct steward_fanout *fanout = op->fanout;

	if (!has_path(op))
		return false;
	if (fanout->options.paths || fanout->limited || !op->node.lid || !op->node.type)
		return true;
	return fanout->options.sl == STEWARD_SL_OF_PATH &&
	       (fanout->target_count <= STEWARD_SURVEY_PATHS || fanout->survey.needs_paths);
}

/* A node with a LID can do without the SA, unless it @lacks_path. */
static enum steward_op_status without_sa(struct steward_node_op *op, int err, bool lacks_path)
{
	const char *what = op->node.lid ? "path" : "LID";
	struct steward_error why;

	if (op->node.lid && !lacks_path)
		return begin_class(op);

	op->failure = STEWARD_OP_NO_SA;
	if (op->fanout->has_sa) {
		/* A request that was called back had waited for a silent SA. */
		steward_xact_explain(err == -ECANCELED ? -ETIMEDOUT : err, op->xact->status, &why);
		steward_error_set(&op->error,
				  "the subnet administrator cannot say which %s: %.140s", what,
				  why.text);
	} else {
		steward_error_set(&op->error, "there is no subnet administrator to say which %s",
				  what);
	}
	return STEWARD_OP_DONE;
}

static bool can_ask_sa(const struct steward_fanout *fanout)
{
	return fanout->has_sa && fanout->sa_timeouts < SA_MAX_TIMEOUTS;
}

static enum steward_op_status ask_sa(struct steward_node_op *op, steward_op_step *then)
{
	enum steward_op_status status;

	steward_xact_address(op->xact, &op->fanout->sa);
	steward_xact_set_key(op->xact, op->fanout->options.sa_key);
	op->asking_sa = true;
	status = steward_op_send(op, then);
	op->asking_sa = status == STEWARD_OP_WAITING;
	return status;
}

/*
 * A time-out counts only if the SA answered nobody else meanwhile. Once it is
 * silent, those who wait for its window need not each find that out.
 */
void steward_locate_sa_answered(struct steward_node_op *op)
{
	struct steward_fanout *fanout = op->fanout;
	unsigned long timeout = msecs_to_jiffies(fanout->options.timeout_ms);
	u32 i;

	op->asking_sa = false;
	op->xact->timed_out = false;
	if (!can_ask_sa(fanout))
		return;
	if (op->xact->result != -ETIMEDOUT) {
		fanout->sa_answered = jiffies;
		fanout->sa_timeouts = 0;
		return;
	}
	if (time_before(jiffies, fanout->sa_answered + timeout) ||
	    ++fanout->sa_timeouts < SA_MAX_TIMEOUTS)
		return;

	for (i = 0; i < fanout->op_count; i++) {
		if (steward_op_at(fanout, i)->asking_sa)
			steward_xact_cancel(steward_op_at(fanout, i)->xact);
	}
}

static enum steward_op_status got_node_record(struct steward_node_op *op)
{
	struct steward_node found;
	int err = steward_sa_read_node(op->xact, &found);

	if (err == -ENOENT)
		return steward_op_fail(op, STEWARD_OP_NO_NODE,
				       "the subnet administrator knows no such port");
	if (err)
		return without_sa(op, err, false);

	/* Of the LIDs of an LMC, keep the one that was asked for. */
	found.lid = op->node.lid ?: found.lid;
	op->node = found;
	return begin_class(op);
}

static enum steward_op_status identify(struct steward_node_op *op)
{
	const struct steward_target *target = op->target;
	const struct steward_node *node = &op->node;

	/* Beyond a router, the LID is the router's. */
	if ((node->lid && node->type) ||
	    (target->has_gid && !in_local_subnet(op->fanout, &target->gid)))
		return begin_class(op);
	if (!can_ask_sa(op->fanout))
		return without_sa(op, -ETIMEDOUT, false);

	steward_sa_prepare_node(op->xact, node->lid,
				node->lid && !op->fanout->options.confirm ? 0 : node->guid);
	return ask_sa(op, got_node_record);
}

static enum steward_op_status got_path_record(struct steward_node_op *op)
{
	int err = steward_sa_read_path(op->xact, &op->addr);

	if (err && err != -ENOENT)
		return without_sa(op, err, needs_path(op));
	if (err && (!op->node.lid || needs_path(op)))
		return steward_op_fail(op, STEWARD_OP_NO_NODE,
				       "the subnet administrator knows no such port, or no path to it");

	op->node.lid = op->node.lid ?: op->addr.lid;
	return identify(op);
}

enum steward_op_status steward_locate(struct steward_node_op *op)
{
	const struct steward_fanout *fanout = op->fanout;
	const struct steward_target *target = op->target;
	union ib_gid gid = target->gid;

	if (fanout->port->kind == IB_STEWARD_PORT_KIND_ROCE)
		return begin_class(op);
	if (is_own(op))
		op->addr.pkey_index = fanout->own_pkey_index;
	else if (fanout->class == STEWARD_CLASS_SM && fanout->limited)
		return steward_op_fail(op, STEWARD_OP_LOCAL,
				       "only a full member of the management partition reaches other nodes");
	if (!wants_path(op))
		return identify(op);
	if (!can_ask_sa(fanout))
		return without_sa(op, -ETIMEDOUT, needs_path(op));

	if (!target->has_gid)
		gid = steward_link_gid_of(&fanout->link, op->node.guid);
	steward_sa_prepare_path(op->xact, &fanout->link, op->node.lid ? NULL : &gid, op->node.lid,
				fanout->options.pkey);
	return ask_sa(op, got_path_record);
}

static void survey_done(struct steward_survey *survey)
{
	steward_fanout_run(container_of(survey, struct steward_fanout, survey));
}

/* Omni-Path has no PathRecords for us, and the other cases have their answer already. */
static bool needs_survey(const struct steward_fanout *fanout)
{
	return fanout->port->wire == STEWARD_WIRE_IB && can_ask_sa(fanout) &&
	       fanout->options.sl == STEWARD_SL_OF_PATH && !fanout->options.paths &&
	       !fanout->limited && fanout->target_count > STEWARD_SURVEY_PATHS;
}

void steward_locate_survey(struct steward_fanout *fanout)
{
	struct steward_survey *survey = &fanout->survey;
	u32 step = (fanout->target_count - 1) / (STEWARD_SURVEY_PATHS - 1), lid, i;

	if (!needs_survey(fanout))
		return;

	*survey = (struct steward_survey){
		.link = &fanout->link,
		.key = fanout->options.sa_key,
		.pkey = fanout->options.pkey,
		.done = survey_done,
	};
	for (i = 0; i < STEWARD_SURVEY_PATHS; i++) {
		lid = fanout->targets[i * step].node.lid;
		if (lid && lid != fanout->link.attr.lid)
			survey->lids[survey->lid_count++] = lid;
	}
	steward_survey_start(survey, fanout->port, &fanout->sa, fanout->options.timeout_ms);
}
