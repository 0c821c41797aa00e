// SPDX-License-Identifier: GPL-2.0-only
/*
 * The physical layer of one node's ports. As with counters, one Get is outstanding,
 * and the first silence ends the node: a wrong VS_Key may start a lease.
 *
 * A switch's registers go by its chip's local ports. Each is asked in turn which
 * InfiniBand port it is, and is read if that is wanted, until all have been found.
 */
#include "mad/phy.h"
#include "perf.h"

#define POWER	(IB_STEWARD_PHY_PART_RX_POWER | IB_STEWARD_PHY_PART_TX_POWER)

struct phy_op {
	struct steward_node_op op;
	struct steward_phy_result *result;
	u8 local_port;
	enum steward_phy_page page;
	/* The port that is being read, or NULL if the local port is not wanted. */
	const struct steward_perf_port *port;
	struct steward_phy phy;
	bool has_microwatts;
};

static struct phy_op *to_phy(struct steward_node_op *op)
{
	return container_of(op, struct phy_op, op);
}

static bool is_switch(const struct phy_op *reader)
{
	return reader->op.node.type == IB_STEWARD_NODE_TYPE_SWITCH;
}

static enum steward_op_status give_up(struct steward_node_op *op)
{
	if (op->xact->result == -ETIMEDOUT)
		steward_error_set(&op->error, "no answer, perhaps for want of the right VS_Key");
	else
		steward_xact_explain(op->xact->result, op->xact->status, &op->error);
	return STEWARD_OP_DONE;
}

static u8 *prepare_get(struct steward_node_op *op, u16 attribute, u32 modifier)
{
	u8 *data = steward_xact_prepare(op->xact, STEWARD_CLASS_NVIDIA, IB_MGMT_METHOD_GET,
					attribute, modifier, 0);

	steward_xact_set_key(op->xact, op->target->key);
	return data;
}

static const struct steward_perf_port *find_wanted(const struct phy_op *reader, u16 num)
{
	const struct steward_perf_target *target = reader->op.target->data;
	unsigned int i;

	for (i = 0; i < target->count; i++) {
		if (target->ports[i].num == num)
			return &target->ports[i];
	}
	return NULL;
}

static void take_answer(struct phy_op *reader, const u8 *data)
{
	if (reader->page == STEWARD_PAGE_PORT_MAP)
		reader->port = find_wanted(reader, steward_phy_mapped_port(data));
	else if (reader->page == STEWARD_PAGE_MODULE_DBM)
		reader->has_microwatts = steward_phy_has_microwatts(data, &reader->phy);
	else
		steward_phy_decode(reader->page, data, &reader->phy);
}

static bool is_worth_asking(const struct phy_op *reader)
{
	switch (reader->page) {
	case STEWARD_PAGE_LABEL:
		return is_switch(reader);
	case STEWARD_PAGE_STATISTICS:
		return reader->port->speed;
	case STEWARD_PAGE_FEC:
		return reader->phy.parts & IB_STEWARD_PHY_PART_STATISTICS;
	case STEWARD_PAGE_MODULE_DBM:
		return (reader->phy.parts & POWER) && !reader->has_microwatts;
	case STEWARD_PAGE_LANE_MAP:
		return (reader->phy.parts & POWER) && reader->has_microwatts;
	default:
		return true;
	}
}

static void end_port(struct phy_op *reader)
{
	struct steward_phy_result *result = reader->result;

	/* Without microwatts and the lane map, the powers mean nothing. */
	if (!reader->phy.lanes) {
		reader->phy.parts &= ~POWER;
		memset(reader->phy.power, 0, sizeof(reader->phy.power));
	}
	reader->phy.port = reader->port->num;
	result->ports[result->count++] = reader->phy;
	reader->phy = (struct steward_phy){};
	reader->port = NULL;
}

/* Returns false when there is nothing left to ask. */
static bool next_page(struct phy_op *reader)
{
	const struct steward_perf_target *target = reader->op.target->data;

	if (reader->port) {
		while (++reader->page < STEWARD_PHY_PAGES) {
			if (is_worth_asking(reader))
				return true;
		}
		end_port(reader);
	}
	reader->page = STEWARD_PAGE_PORT_MAP;
	return is_switch(reader) && reader->result->count < target->count &&
	       ++reader->local_port <= STEWARD_PHY_MAX_LOCAL_PORT;
}

static steward_op_step got_page;

static enum steward_op_status ask_next(struct steward_node_op *op)
{
	struct phy_op *reader = to_phy(op);
	u8 *data;

	if (!next_page(reader))
		return STEWARD_OP_DONE;
	data = prepare_get(op, STEWARD_NVIDIA_ACCESS_REGISTER, steward_phy_register(reader->page));
	steward_phy_select(data, reader->page, reader->local_port);
	return steward_op_send(op, got_page);
}

static enum steward_op_status got_page(struct steward_node_op *op)
{
	if (steward_perf_is_out_of_reach(op->xact))
		return give_up(op);
	if (!op->xact->result)
		take_answer(to_phy(op), op->xact->data);
	return ask_next(op);
}

static enum steward_op_status got_general_info(struct steward_node_op *op)
{
	const struct steward_perf_target *target = op->target->data;
	struct phy_op *reader = to_phy(op);

	if (steward_perf_is_out_of_reach(op->xact))
		return give_up(op);
	if (op->xact->result || !steward_phy_is_offered(op->xact->data))
		return STEWARD_OP_DONE;

	reader->result = steward_result_alloc(struct_size(reader->result, ports, target->count));
	if (!reader->result) {
		steward_xact_explain(-ENOMEM, 0, &op->error);
		return STEWARD_OP_DONE;
	}
	/* At each of an adapter's LIDs, its port is local port 1. */
	if (!is_switch(reader)) {
		reader->port = target->ports;
		reader->local_port = 1;
	}
	return ask_next(op);
}

/* Other vendors may use the class for something else. */
static enum steward_op_status begin_node(struct steward_node_op *op)
{
	if (op->node.vendor_id != STEWARD_PHY_VENDOR_ID)
		return STEWARD_OP_DONE;
	prepare_get(op, STEWARD_NVIDIA_GENERAL_INFO, 0);
	return steward_op_send(op, got_general_info);
}

static struct steward_result *end_node(struct steward_node_op *op)
{
	struct steward_phy_result *result = to_phy(op)->result;

	if (!result)
		result = steward_result_alloc(sizeof(*result));
	if (!result)
		return NULL;

	/* These may be another node's. */
	if (op->failure)
		result->count = 0;
	result->target = op->target - op->fanout->targets;
	result->error = op->error;
	return &result->head;
}

static const struct steward_fanout_ops phy_ops = {
	.op_size = sizeof(struct phy_op),
	.begin = begin_node,
	.end = end_node,
	.free = steward_perf_request_free,
};

void steward_perf_request_phy(struct steward_perf_request *request)
{
	request->fanout.ops = &phy_ops;
	request->fanout.class = STEWARD_CLASS_NVIDIA;
}
