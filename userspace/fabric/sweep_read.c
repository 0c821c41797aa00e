// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sweep's counters. A switch can add up its ports' errors, which saves most
 * Gets: where no sum has changed, no port's count has. So one job reads the
 * sums, and a second the adapters and the ports of the other switches.
 *
 * Once an hour each node has its turn, at which nothing is taken on trust.
 */
#include "userspace/cc/access.h"
#include "userspace/lib/format.h"
#include "userspace/nl/job.h"
#include "sweep.h"

/* With fewer to read, the sums do not pay. */
#define PORTS_FOR_SUMS	3
#define TURN_MS		(3600 * 1000)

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
		memset(port->sample, 0, sizeof(*port->sample));
}

static void take_sample(struct sweep_node *node, struct nlattr *nest)
{
	u32 num = attr_u32(nest, IB_STEWARD_A_PERF_PORT_PORT);
	struct sweep_port *port = sweep_port_of(node, num);
	struct steward_perf_reading *counters;

	if (port) {
		port->sample->time_ns = attr_u64(nest, IB_STEWARD_A_PERF_PORT_TIME_NS);
		counters = &port->sample->counters;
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

size_t sweep_open_target(struct nl_msg *msg, const struct sweep_node *node)
{
	size_t mark = request_nest_start(msg, IB_STEWARD_A_PERF_TARGET);

	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_LID, node->node.lid);
	request_put_u64(msg, IB_STEWARD_A_PERF_TARGET_GUID, node->node.guid);
	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_TYPE, node->node.type);
	return mark;
}

static size_t open_target(struct reading *reading, struct sweep_node *node)
{
	struct nl_msg *msg = reading->msg;
	size_t mark = sweep_open_target(msg, node);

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

void sweep_put_port(struct nl_msg *msg, const struct sweep_port *port)
{
	put_port(msg, port->num, speed_of(port));
}

static bool is_due(const struct sweep_port *port)
{
	return port->selected && port->owner->present && !sweep_port_was_read(port);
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
			sweep_put_port(reading->msg, port);
	}
	request_nest_end(reading->msg, mark);
}

static const struct path_attrs path_attrs = {
	.pkey = IB_STEWARD_A_PERF_PKEY,
	.sl = IB_STEWARD_A_PERF_SL,
	.paths = IB_STEWARD_A_PERF_PATHS,
	.sa_key = IB_STEWARD_A_PERF_SA_KEY,
};

struct nl_msg *sweep_begin_job(const struct sweep *sweep)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_PERF_GET, sweep->local);

	request_put_patience(msg, IB_STEWARD_A_PERF_TIMEOUT_MS, IB_STEWARD_A_PERF_RETRIES);
	cc_access_put_path(msg, &cc_access, &path_attrs);
	/* For Gets it is enough that the SA still answers, with no sign of a new manager. */
	request_put_flag(msg, IB_STEWARD_A_PERF_MORE_JOBS);
	return msg;
}

int sweep_run_job(const struct sweep *sweep, struct nl_msg *msg, size_t targets, reply_fn result,
		  void *context, struct steward_error *error)
{
	const struct job job = {
		.id_attr = IB_STEWARD_A_PERF_JOB_ID,
		.result_attr = IB_STEWARD_A_JOB_PERF_RESULT,
		.result = result,
		.context = context,
	};

	if (!targets) {
		nlmsg_free(msg);
		return 0;
	}
	request_put_u32(msg, IB_STEWARD_A_PERF_ADDRESS_AGE_MS,
			sweep_clock_ms(CLOCK_BOOTTIME) - sweep->boot_ms + 1);
	return job_try(msg, &job, error);
}

static void begin_job(struct reading *reading, u32 counters)
{
	reading->msg = sweep_begin_job(reading->sweep);
	reading->count = 0;
	request_put_u32(reading->msg, IB_STEWARD_A_PERF_COUNTERS, counters);
	if (reading->query->tick)
		request_put_flag(reading->msg, IB_STEWARD_A_PERF_TICK);
}

static int run_job(struct reading *reading, struct steward_error *error)
{
	return sweep_run_job(reading->sweep, reading->msg, reading->count, take_result, reading,
			     error);
}

/* A narrow counter and its wide twin are cleared apart, so one is no baseline for the other. */
struct counter_rise counter_rise(const struct steward_perf_reading *before,
				 const struct steward_perf_reading *after, unsigned int counter)
{
	unsigned int bits = after->bits[counter];
	u64 value = after->values[counter];
	struct counter_rise rise = {
		.count = value,
		.has_baseline = bits && before->bits[counter] == bits,
		.stuck = bits && value == steward_bits_max(bits),
	};

	if (!rise.has_baseline)
		return rise;

	rise.cleared = value < before->values[counter];
	rise.was_stuck = rise.stuck && value == before->values[counter];
	if (!rise.cleared)
		rise.count -= before->values[counter];
	return rise;
}

/* Without a @before, whether they are zero. Traffic that falls tells of a clearing. */
static bool are_unchanged(const struct steward_perf_reading *before,
			  const struct steward_perf_reading *sums, u32 counters)
{
	for (unsigned int id = 0; id < STEWARD_PERF_COUNTERS; id++) {
		if (!(counters & BIT(id)))
			continue;
		if (sums->values[id] != (before ? before->values[id] : 0) ||
		    (sums->bits[id] && sums->values[id] == steward_bits_max(sums->bits[id])))
			return false;
	}
	return !before || !counter_rise(before, sums, STEWARD_PERF_XMIT_DATA).cleared;
}

static bool has_evidence(const struct sweep_port *port)
{
	return port && port->cable.history && port->cable.history->item_count;
}

/* Ports with anything to tell are asked in any case, as all their counters may be shown. */
static bool agrees_with_sums(const struct sweep_port *port)
{
	return reading_is_whole(&port->baseline) && port->read_ms >= port->owner->sums_ms &&
	       port->peer == port->last_peer && !has_evidence(port) && !has_evidence(port->peer) &&
	       !sweep_is_stalled(port);
}

/* The baseline's traffic is a lower bound, which is all that it takes to see a clearing. */
static void infer_counters(struct sweep_port *port, const struct steward_perf_reading *from,
			   u32 counters)
{
	struct steward_perf_reading *to = &port->sample->counters;

	for (unsigned int id = 0; id < STEWARD_PERF_COUNTERS; id++) {
		if (!((counters | BIT(STEWARD_PERF_XMIT_DATA)) & BIT(id)))
			continue;
		to->bits[id] = from->bits[id];
		to->values[id] = from == &port->baseline ? from->values[id] : 0;
	}
}

static void take_sums(struct sweep_node *node, u32 counters)
{
	bool unchanged = node->last_sums && are_unchanged(node->last_sums, node->sums, counters);
	bool zero = are_unchanged(NULL, node->sums, counters);
	struct sweep_port *port;

	sweep_for_each_port(node, port) {
		if (!is_due(port))
			continue;
		if (unchanged && agrees_with_sums(port))
			infer_counters(port, &port->baseline, counters);
		else if (zero && !reading_is_whole(&port->baseline))
			infer_counters(port, node->sums, counters);
	}
}

static int read_sums(struct reading *reading, struct steward_error *error)
{
	struct sweep_node *node;
	int err;

	begin_job(reading, reading->query->counters);
	sweep_for_each_node(reading->sweep, node) {
		if (sweep_is_switch(node) && count_due(node) >= PORTS_FOR_SUMS)
			put_sums(reading, node);
	}
	err = run_job(reading, error);

	sweep_for_each_node(reading->sweep, node) {
		if (node->sums)
			take_sums(node, reading->query->counters);
	}
	return err;
}

/* The traffic counters that come with an older switch's errors are full within seconds. */
static int read_stalled(struct reading *reading, struct steward_error *error)
{
	const struct sweep_port *port;
	struct sweep_node *node;

	begin_job(reading, reading->query->counters | BIT(STEWARD_PERF_XMIT_DATA));
	sweep_for_each_node(reading->sweep, node) {
		bool stalled = false;

		sweep_for_each_port(node, port)
			stalled |= sweep_is_stalled(port);
		if (stalled)
			put_ports(reading, node);
	}
	return run_job(reading, error);
}

/* A switch takes one Get after another, so the adapters are best read meanwhile. */
static int read_ports(struct reading *reading, struct steward_error *error)
{
	struct sweep_node *node;

	begin_job(reading, reading->query->counters);
	sweep_for_each_node(reading->sweep, node) {
		if (sweep_is_switch(node))
			put_ports(reading, node);
	}
	sweep_for_each_node(reading->sweep, node) {
		if (!sweep_is_switch(node))
			put_ports(reading, node);
	}
	return run_job(reading, error);
}

/* The GUID spreads the turns over the hour. */
static bool has_its_turn(const struct sweep *sweep, const struct sweep_node *node)
{
	u64 offset_ms = (node->node.guid * 0x9e3779b97f4a7c15ULL >> 32) % TURN_MS;
	const struct sweep_port *port;
	u64 read_ms = 0;

	sweep_for_each_port(node, port)
		read_ms = max(read_ms, port->read_ms);
	return read_ms &&
	       (read_ms + offset_ms) / TURN_MS != (sweep->clock_ms + offset_ms) / TURN_MS;
}

static void prepare(struct sweep *sweep)
{
	struct sweep_node *node;

	sweep_clear_samples(sweep);
	sweep_for_each_node(sweep, node) {
		forget_answers(node);
		if (!sweep_node_has_selected_port(node) || !has_its_turn(sweep, node))
			continue;
		node->has_capabilities = false;
		/* Its last sums vouch for no port now, but can still show a restart. */
		node->sums_ms = sweep->clock_ms;
	}
}

int sweep_read(struct sweep *sweep, const struct sweep_query *query, struct steward_error *error)
{
	struct reading reading = {
		.sweep = sweep,
		.query = query,
		.targets = allocated(calloc(sweep->node_count + 1, sizeof(*reading.targets))),
	};
	int err = 0;

	prepare(sweep);
	if (!(query->counters & BIT(STEWARD_PERF_XMIT_DATA)))
		err = read_sums(&reading, error);
	if (!err)
		err = read_stalled(&reading, error);
	if (!err)
		err = read_ports(&reading, error);
	free(reading.targets);
	if (!err && reading.moved)
		return steward_fail(error, -ESTALE, "the subnet manager is moving LIDs");
	return err;
}
