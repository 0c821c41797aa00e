// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading one node's counters. A node has one Get outstanding, as nobody knows
 * how many a switch's agent can take, and is given up at its first silence.
 *
 * Two things save most Gets. Every agent has the error counters of PortCounters,
 * so an HCA is asked what else it has only if those will not do. And a switch
 * can add up its ports: where each sum is zero, so is each port's count.
 */
#include <linux/slab.h>

#include "perf.h"

#define ALWAYS_THERE	GENMASK(STEWARD_PERF_VL15_DROPPED, 0)
#define TRAFFIC		(BIT(STEWARD_PERF_XMIT_DATA) | BIT(STEWARD_PERF_RECEIVE_DATA))
#define FEC		BIT(STEWARD_PERF_FEC_UNCORRECTABLE)

/* What may be asked about a port, in this order. */
enum question { ASK_EXTENDED, ASK_COUNTERS, ASK_FEC, QUESTIONS };

static const u16 attributes[QUESTIONS] = {
	[ASK_EXTENDED] = STEWARD_PERF_PORT_COUNTERS_EXT,
	[ASK_COUNTERS] = STEWARD_PERF_PORT_COUNTERS,
	[ASK_FEC] = STEWARD_PERF_EXTENDED_SPEEDS,
};

/**
 * struct perf_op - the work on one node
 * @op: the fan-out's part
 * @result: so far
 * @port: the one being read, in the target's list
 * @sample: what its answers have said
 * @asked: the mask of questions about it that have been put
 * @question: the last of those
 * @has_capabilities: ClassPortInfo has been asked for
 * @capabilities: from that; none if it was refused
 */
struct perf_op {
	struct steward_node_op op;
	struct steward_perf_result *result;
	const struct steward_perf_port *port;
	struct steward_perf_sample sample;
	unsigned long asked;
	enum question question;
	bool has_capabilities;
	u32 capabilities;
};

static struct perf_op *to_perf(struct steward_node_op *op)
{
	return container_of(op, struct perf_op, op);
}

static const struct steward_perf_request *request_of(const struct perf_op *perf)
{
	return container_of(perf->op.fanout, struct steward_perf_request, fanout);
}

static enum steward_op_status get(struct perf_op *perf, u16 attribute, u8 port,
				  steward_op_step *then)
{
	steward_perf_select(steward_xact_prepare(perf->op.xact, STEWARD_CLASS_PERF,
						 IB_MGMT_METHOD_GET, attribute, 0, 0), port);
	return steward_op_send(&perf->op, then);
}

/* An agent that refuses one Get may still answer the next. */
static bool is_out_of_reach(struct steward_node_op *op)
{
	const struct steward_xact *xact = op->xact;

	if (!xact->result || xact->result == -EREMOTEIO)
		return false;
	steward_xact_explain(xact->result, xact->status, &op->error);
	return true;
}

static bool is_stuck(const struct steward_perf_reading *reading, unsigned long counters)
{
	unsigned int id;

	for_each_set_bit(id, &counters, STEWARD_PERF_COUNTERS) {
		if (reading->bits[id] && reading->values[id] == steward_bits_max(reading->bits[id]))
			return true;
	}
	return false;
}

static bool wants_extended(const struct perf_op *perf)
{
	const struct steward_perf_request *request = request_of(perf);

	return request->wide || (request->counters & ~ALWAYS_THERE) ||
	       is_stuck(&perf->sample.reading, request->counters);
}

static bool is_worth_asking(const struct perf_op *perf, enum question question)
{
	u32 counters = request_of(perf)->counters, capabilities = perf->capabilities;
	bool has_wide_errors =
		steward_perf_error_attribute(capabilities) == attributes[ASK_EXTENDED];

	switch (question) {
	case ASK_EXTENDED:
		return wants_extended(perf) &&
		       (has_wide_errors ||
			((counters & TRAFFIC) && (capabilities & STEWARD_PERF_CAP_EXT_TRAFFIC)));
	case ASK_COUNTERS:
		return !perf->sample.reading.bits[STEWARD_PERF_SYMBOL_ERRORS];
	default:
		return (counters & FEC) && steward_perf_has_fec(capabilities, perf->port->speed);
	}
}

static void keep_sample(struct perf_op *perf)
{
	struct steward_perf_result *result = perf->result;

	perf->sample.port = perf->port->num;
	if (perf->sample.reading.bits[STEWARD_PERF_SYMBOL_ERRORS])
		result->samples[result->count++] = perf->sample;
}

static steward_op_step got_capabilities, got_counters;

static enum steward_op_status read_ports(struct perf_op *perf)
{
	for (; perf->port->num; perf->port++) {
		if (!perf->has_capabilities && wants_extended(perf))
			return get(perf, STEWARD_PERF_CLASS_PORT_INFO, 0, got_capabilities);

		for_each_clear_bit(perf->question, &perf->asked, QUESTIONS) {
			if (!is_worth_asking(perf, perf->question))
				continue;
			perf->asked |= BIT(perf->question);
			return get(perf, attributes[perf->question], perf->port->num, got_counters);
		}
		keep_sample(perf);
		perf->sample = (struct steward_perf_sample){};
		perf->asked = 0;
	}
	return STEWARD_OP_DONE;
}

static enum steward_op_status got_counters(struct steward_node_op *op)
{
	struct perf_op *perf = to_perf(op);
	struct steward_perf_sample *sample = &perf->sample;
	const struct steward_xact *xact = op->xact;

	if (is_out_of_reach(op))
		return STEWARD_OP_DONE;

	if (xact->result) {
		/* The other two only add to what this one gives. */
		if (perf->question == ASK_COUNTERS)
			steward_xact_explain(xact->result, xact->status, &op->error);
	} else if (perf->question == ASK_FEC) {
		steward_perf_decode_fec(perf->port->speed, xact->data, &sample->reading);
	} else {
		steward_perf_decode(attributes[perf->question], perf->capabilities, xact->data,
				    &sample->reading);
		sample->time_ns = ktime_get_ns();
	}
	return read_ports(perf);
}

static enum steward_op_status got_sums(struct steward_node_op *op)
{
	struct perf_op *perf = to_perf(op);
	struct steward_perf_reading *sums = &perf->sample.reading;
	u32 counters = request_of(perf)->counters;
	bool clean = !op->xact->result;
	unsigned int id;

	if (is_out_of_reach(op))
		return STEWARD_OP_DONE;

	if (clean)
		steward_perf_decode(STEWARD_PERF_PORT_COUNTERS, 0, op->xact->data, sums);
	for (id = 0; id < STEWARD_PERF_COUNTERS; id++) {
		if (!sums->values[id])
			continue;
		clean &= !(counters & BIT(id));
		sums->values[id] = 0;
		sums->bits[id] = 0;
	}

	perf->sample.time_ns = ktime_get_ns();
	for (; clean && perf->port->num; perf->port++)
		keep_sample(perf);
	perf->sample = (struct steward_perf_sample){};
	return read_ports(perf);
}

static enum steward_op_status got_tick(struct steward_node_op *op)
{
	struct perf_op *perf = to_perf(op);

	if (is_out_of_reach(op))
		return STEWARD_OP_DONE;

	perf->result->has_tick = !op->xact->result;
	if (perf->result->has_tick)
		perf->result->tick = steward_perf_tick(op->xact->data);
	return read_ports(perf);
}

static bool is_switch(const struct perf_op *perf)
{
	return perf->op.node.type == IB_STEWARD_NODE_TYPE_SWITCH;
}

/* The sums take two Gets, so they need more ports than that to pay. */
static bool wants_sums(const struct perf_op *perf)
{
	return is_switch(perf) && !perf->asked && !wants_extended(perf) &&
	       perf->port[1].num && perf->port[2].num;
}

static enum steward_op_status got_capabilities(struct steward_node_op *op)
{
	struct perf_op *perf = to_perf(op);

	if (is_out_of_reach(op))
		return STEWARD_OP_DONE;

	perf->has_capabilities = true;
	if (!op->xact->result)
		perf->capabilities = steward_perf_capabilities(op->xact->data);

	if (request_of(perf)->tick && is_switch(perf))
		return get(perf, STEWARD_PERF_SAMPLES_CONTROL, perf->port->num, got_tick);
	if (wants_sums(perf) && (perf->capabilities & STEWARD_PERF_CAP_ALL_PORTS))
		return get(perf, STEWARD_PERF_PORT_COUNTERS, STEWARD_PERF_ALL_PORTS, got_sums);
	return read_ports(perf);
}

static enum steward_op_status begin(struct steward_node_op *op)
{
	struct perf_op *perf = to_perf(op);
	unsigned int ports = 0;

	perf->port = op->target->data;
	while (perf->port[ports].num)
		ports++;
	perf->result = steward_result_alloc(struct_size(perf->result, samples, ports));
	if (!perf->result) {
		steward_xact_explain(-ENOMEM, 0, &op->error);
		return STEWARD_OP_DONE;
	}

	if (wants_sums(perf) || (request_of(perf)->tick && is_switch(perf)))
		return get(perf, STEWARD_PERF_CLASS_PORT_INFO, 0, got_capabilities);
	return read_ports(perf);
}

static struct steward_result *end(struct steward_node_op *op)
{
	struct steward_perf_result *result = to_perf(op)->result;

	if (!result)
		result = steward_result_alloc(sizeof(*result));
	if (!result)
		return NULL;
	result->target = op->target - op->fanout->targets;
	result->error = op->error;
	return &result->head;
}

static void free_request(struct steward_fanout *fanout)
{
	kvfree(container_of(fanout, struct steward_perf_request, fanout));
}

static const struct steward_fanout_ops perf_ops = {
	.op_size = sizeof(struct perf_op),
	.begin = begin,
	.end = end,
	.free = free_request,
};

struct steward_perf_request *steward_perf_request_alloc(struct steward_port *port, size_t entries)
{
	struct steward_perf_request *request;

	request = kvzalloc(struct_size(request, ports, entries), GFP_KERNEL_ACCOUNT);
	if (!request)
		return NULL;
	request->fanout.ops = &perf_ops;
	request->fanout.port = port;
	request->fanout.class = STEWARD_CLASS_PERF;
	return request;
}
