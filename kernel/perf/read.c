// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sweep's work on one node. It has one Get outstanding, as nobody knows how
 * many a switch's agent can take, and is given up at its first silence.
 */
#include <linux/slab.h>

#include "perf.h"

struct perf_op {
	struct steward_node_op op;
	struct steward_perf_result *result;
	/* Which of the target's ports is being read. */
	unsigned int index;
	struct steward_perf_reader reader;
};

static struct perf_op *to_perf(struct steward_node_op *op)
{
	return container_of(op, struct perf_op, op);
}

static struct steward_perf_request *to_request(struct steward_fanout *fanout)
{
	return container_of(fanout, struct steward_perf_request, fanout);
}

static enum steward_op_status explain(struct steward_node_op *op)
{
	steward_xact_explain(op->xact->result, op->xact->status, &op->error);
	return STEWARD_OP_DONE;
}

static enum steward_op_status got_tick(struct steward_node_op *op)
{
	struct steward_perf_result *result = to_perf(op)->result;

	if (steward_perf_is_out_of_reach(op->xact))
		return explain(op);

	result->has_tick = !op->xact->result;
	if (result->has_tick)
		result->tick = steward_perf_tick(op->xact->data);
	return STEWARD_OP_DONE;
}

static void begin_port(struct perf_op *perf)
{
	const struct steward_perf_target *target = perf->op.target->data;
	const struct steward_perf_port *port = &target->ports[perf->index];

	steward_perf_begin(&perf->reader, &perf->result->agent, port->num, port->speed,
			   to_request(perf->op.fanout)->counters);
}

static void end_port(struct perf_op *perf)
{
	const struct steward_perf_reader *reader = &perf->reader;
	struct steward_perf_result *result = perf->result;

	if (!reader->err)
		result->samples[result->count++] = (struct steward_perf_sample){
			.time_ns = reader->time_ns,
			.reading = reader->reading,
			.port = reader->port,
		};
	else if (reader->port != STEWARD_PERF_ALL_PORTS)
		explain(&perf->op);
}

static enum steward_op_status read_ports(struct steward_node_op *op)
{
	const struct steward_perf_target *target = op->target->data;
	struct perf_op *perf = to_perf(op);
	bool lost = perf->reader.asked && steward_perf_is_out_of_reach(op->xact);

	while (!steward_perf_next(&perf->reader, op->xact)) {
		end_port(perf);
		if (lost)
			return explain(op);
		if (++perf->index == target->count)
			goto last;
		begin_port(perf);
	}
	return steward_op_send(op, read_ports);

last:
	if (!to_request(op->fanout)->tick || op->node.type != IB_STEWARD_NODE_TYPE_SWITCH)
		return STEWARD_OP_DONE;
	steward_perf_prepare(op->xact, IB_MGMT_METHOD_GET, STEWARD_PERF_SAMPLES_CONTROL,
			     target->ports[0].num);
	return steward_op_send(op, got_tick);
}

static enum steward_op_status begin_node(struct steward_node_op *op)
{
	const struct steward_perf_target *target = op->target->data;
	struct perf_op *perf = to_perf(op);

	perf->result = steward_result_alloc(struct_size(perf->result, samples, target->count));
	if (!perf->result) {
		steward_xact_explain(-ENOMEM, 0, &op->error);
		return STEWARD_OP_DONE;
	}
	perf->result->agent = target->agent;
	begin_port(perf);
	return read_ports(op);
}

/* Whoever gave the LIDs may have other tables of the SA, which a new manager makes stale. */
static bool may_have_moved(const struct steward_node_op *op)
{
	const struct steward_fanout *fanout = op->fanout;
	ktime_t resolved = fanout->options.resolved;

	return op->failure == STEWARD_OP_MOVED || op->node.lid != op->target->node.lid ||
	       (resolved && steward_confirm_doubts(&fanout->confirmer, resolved));
}

static struct steward_result *end_node(struct steward_node_op *op)
{
	struct steward_perf_result *result = to_perf(op)->result;

	if (!result)
		result = steward_result_alloc(sizeof(*result));
	if (!result)
		return NULL;

	/* These may be another node's counts. */
	if (op->failure) {
		result->count = 0;
		result->has_tick = false;
		result->agent.known = false;
	}
	result->target = op->target - op->fanout->targets;
	result->moved = may_have_moved(op);
	result->error = op->error;
	return &result->head;
}

void steward_perf_request_free(struct steward_fanout *fanout)
{
	kvfree(to_request(fanout)->ports);
	kvfree(to_request(fanout));
}

static const struct steward_fanout_ops perf_ops = {
	.op_size = sizeof(struct perf_op),
	.begin = begin_node,
	.end = end_node,
	.free = steward_perf_request_free,
};

struct steward_perf_request *steward_perf_request_alloc(struct steward_port *port, u32 targets,
							size_t ports)
{
	struct steward_perf_request *request;

	request = kvzalloc(struct_size(request, targets, targets), GFP_KERNEL_ACCOUNT);
	if (!request)
		return NULL;
	request->ports = kvcalloc(ports, sizeof(*request->ports), GFP_KERNEL_ACCOUNT);
	if (!request->ports) {
		kvfree(request);
		return NULL;
	}
	request->fanout.ops = &perf_ops;
	request->fanout.port = port;
	request->fanout.class = STEWARD_CLASS_PERF;
	return request;
}
