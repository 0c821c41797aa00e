// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sweep's counters. A switch can add up its ports' errors, which saves most
 * Gets: where each sum is zero, so is each port's count. So one job reads the
 * sums, and a second the adapters and the ports of the other switches.
 */
#include "userspace/cc/access.h"
#include "userspace/lib/format.h"
#include "userspace/nl/job.h"
#include "sweep.h"

/* With fewer to read, the sums do not pay. */
#define PORTS_FOR_SUMS	3

/* One job. */
struct reading {
	struct sweep *sweep;
	const struct sweep_query *query;
	struct nl_msg *msg;
	struct sweep_node **targets;
	size_t count;
	bool moved;
};

static void forget_answers(struct sweep_node *node)
{
	struct sweep_port *port;

	free(node->failure);
	free(node->sums);
	node->failure = NULL;
	node->sums = NULL;
	node->has_tick = false;
	sweep_for_each_port(node, port)
		port->counters = (struct steward_perf_reading){};
}

static void take_sample(struct sweep_node *node, struct nlattr *nest)
{
	u32 num = attr_u32(nest, IB_STEWARD_A_PERF_PORT_PORT);
	struct sweep_port *port = sweep_port_of(node, num);
	struct steward_perf_reading *counters;

	if (port) {
		port->time_ns = attr_u64(nest, IB_STEWARD_A_PERF_PORT_TIME_NS);
		counters = &port->counters;
	} else if (num == STEWARD_PERF_ALL_PORTS && !node->sums) {
		node->sums = allocated(calloc(1, sizeof(*node->sums)));
		counters = node->sums;
	} else {
		return;
	}
	nla_memcpy(counters->values, attr_find(nest, IB_STEWARD_A_PERF_PORT_VALUES),
		   sizeof(counters->values));
	nla_memcpy(counters->bits, attr_find(nest, IB_STEWARD_A_PERF_PORT_BITS),
		   sizeof(counters->bits));
}

static void take_result(struct nlattr *result, void *context)
{
	u32 target = attr_u32(result, IB_STEWARD_A_PERF_RESULT_TARGET);
	struct reading *reading = context;
	struct sweep_node *node;
	struct nlattr *attr;
	int left;

	if (target >= reading->count)
		return;
	node = reading->targets[target];
	/* This takes back a result whose LID could not be confirmed. */
	if (node->answered)
		forget_answers(node);
	node->answered = true;

	nla_for_each_nested(attr, result, left) {
		switch (nla_type(attr)) {
		case IB_STEWARD_A_PERF_RESULT_REASON:
			node->failure = format("%s", nla_get_string(attr));
			break;
		case IB_STEWARD_A_PERF_RESULT_MOVED:
			reading->moved = true;
			break;
		case IB_STEWARD_A_PERF_RESULT_CAPABILITIES:
			node->has_capabilities = true;
			node->capabilities = nla_get_u32(attr);
			break;
		case IB_STEWARD_A_PERF_RESULT_TICK:
			node->has_tick = true;
			node->tick = nla_get_u32(attr);
			break;
		case IB_STEWARD_A_PERF_RESULT_PORT:
			take_sample(node, attr);
			break;
		}
	}
}

static size_t open_target(struct reading *reading, struct sweep_node *node)
{
	struct nl_msg *msg = reading->msg;
	size_t mark = request_nest_start(msg, IB_STEWARD_A_PERF_TARGET);

	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_LID, node->node.lid);
	request_put_u64(msg, IB_STEWARD_A_PERF_TARGET_GUID, node->node.guid);
	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_TYPE, node->node.type);
	if (node->has_capabilities)
		request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_CAPABILITIES, node->capabilities);
	node->answered = false;
	reading->targets[reading->count++] = node;
	return mark;
}

static void put_port(struct nl_msg *msg, u8 num, u16 speed)
{
	size_t mark = request_nest_start(msg, IB_STEWARD_A_PERF_TARGET_PORT);

	request_put_u32(msg, IB_STEWARD_A_PERF_PORT_PORT, num);
	if (speed)
		request_put_u32(msg, IB_STEWARD_A_PERF_PORT_SPEED, speed);
	request_nest_end(msg, mark);
}

static u16 speed_of(const struct sweep_port *port)
{
	return port->peer ? port->info.active.speeds : 0;
}

static bool is_due(const struct sweep_port *port)
{
	return port->num && sweep_port_selected(port) && !sweep_port_was_read(port);
}

static unsigned int count_due(const struct sweep_node *node)
{
	const struct sweep_port *port;
	unsigned int count = 0;

	sweep_for_each_port(node, port)
		count += is_due(port);
	return count;
}

static void put_sums(struct reading *reading, struct sweep_node *node)
{
	size_t mark = open_target(reading, node);
	const struct sweep_port *port;
	u16 speed = 0;

	sweep_for_each_port(node, port)
		speed = max(speed, speed_of(port));
	put_port(reading->msg, STEWARD_PERF_ALL_PORTS, speed);
	request_nest_end(reading->msg, mark);
}

static void put_ports(struct reading *reading, struct sweep_node *node)
{
	const struct sweep_port *port;
	size_t mark;

	if (node->failure || !count_due(node))
		return;
	mark = open_target(reading, node);
	sweep_for_each_port(node, port) {
		if (is_due(port))
			put_port(reading->msg, port->num, speed_of(port));
	}
	request_nest_end(reading->msg, mark);
}

static const struct path_attrs path_attrs = {
	.pkey = IB_STEWARD_A_PERF_PKEY,
	.sl = IB_STEWARD_A_PERF_SL,
	.paths = IB_STEWARD_A_PERF_PATHS,
	.sa_key = IB_STEWARD_A_PERF_SA_KEY,
};

static void begin_job(struct reading *reading, const struct port *local)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_PERF_GET, local);

	request_put_patience(msg, IB_STEWARD_A_PERF_TIMEOUT_MS, IB_STEWARD_A_PERF_RETRIES);
	request_put_u32(msg, IB_STEWARD_A_PERF_COUNTERS, reading->query->counters);
	if (reading->query->tick)
		request_put_flag(msg, IB_STEWARD_A_PERF_TICK);
	cc_access_put_path(msg, &cc_access, &path_attrs);
	/* For Gets it is enough that the SA still answers, with no sign of a new manager. */
	request_put_flag(msg, IB_STEWARD_A_PERF_MORE_JOBS);
	reading->msg = msg;
	reading->count = 0;
}

static void run_job(struct reading *reading)
{
	const struct job job = {
		.id_attr = IB_STEWARD_A_PERF_JOB_ID,
		.result_attr = IB_STEWARD_A_JOB_PERF_RESULT,
		.result = take_result,
		.context = reading,
	};

	request_put_u32(reading->msg, IB_STEWARD_A_PERF_ADDRESS_AGE_MS,
			sweep_clock_ms(CLOCK_MONOTONIC) - reading->sweep->discovered_ms + 1);
	if (reading->count)
		job_run(reading->msg, &job);
	else
		nlmsg_free(reading->msg);
}

static void take_zero_sums(struct sweep_node *node, u32 counters)
{
	struct steward_perf_reading zero = {};
	struct sweep_port *port;
	unsigned int id;

	for (id = 0; id < STEWARD_PERF_COUNTERS; id++) {
		if (!(counters & BIT(id)))
			continue;
		if (node->sums->values[id])
			return;
		zero.bits[id] = node->sums->bits[id];
	}
	sweep_for_each_port(node, port) {
		if (is_due(port))
			port->counters = zero;
	}
}

static void read_sums(struct reading *reading, const struct port *local)
{
	struct sweep_node *node;

	begin_job(reading, local);
	sweep_for_each_node(reading->sweep, node) {
		if (sweep_is_switch(node) && count_due(node) >= PORTS_FOR_SUMS)
			put_sums(reading, node);
	}
	run_job(reading);

	sweep_for_each_node(reading->sweep, node) {
		if (node->sums)
			take_zero_sums(node, reading->query->counters);
	}
}

bool sweep_read(struct sweep *sweep, const struct port *local, const struct sweep_query *query)
{
	struct reading reading = {
		.sweep = sweep,
		.query = query,
		.targets = allocated(calloc(sweep->node_count + 1, sizeof(*reading.targets))),
	};
	struct sweep_node *node;

	sweep_for_each_node(sweep, node)
		forget_answers(node);
	sweep->time_ms = sweep_clock_ms(CLOCK_REALTIME);
	if (!(query->counters & BIT(STEWARD_PERF_XMIT_DATA)))
		read_sums(&reading, local);

	/* A switch takes one Get after another, so the adapters are best read meanwhile. */
	begin_job(&reading, local);
	sweep_for_each_node(sweep, node) {
		if (sweep_is_switch(node))
			put_ports(&reading, node);
	}
	sweep_for_each_node(sweep, node) {
		if (!sweep_is_switch(node))
			put_ports(&reading, node);
	}
	run_job(&reading);

	free(reading.targets);
	return !reading.moved;
}
