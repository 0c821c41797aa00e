// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "congestion.h"

#define NVIDIA_OUI		0x0002c9
#define BULL_OUI		0x00119f
#define BULL_QUANTUM		0x1bf0
#define TICK_SWITCH_IB		31
#define TICK_QUANTUM		7
#define QUANTUM_WAIT_BYTES	8
#define DATA_WORD_BYTES		4

/* Shares of the time. Two of them that add up to more than all of it have a wrong unit. */
#define WORTH_A_LINE		0.01
#define CONGESTED		0.10
#define NEARLY_FULL		0.85
#define IMPOSSIBLE		1.2

/* The rates of SDR to QDR include their 8b/10b code, and that of FDR its 64b/66b. */
static double bytes_per_ns(struct steward_rate rate)
{
	double bytes = steward_rate_mbps(rate) / 8000.0;

	if (rate.speed <= STEWARD_SPEED_QDR)
		return bytes * 8 / 10;
	return rate.speed == STEWARD_SPEED_FDR ? bytes * 13.64 / 14 : bytes;
}

static bool is_nvidias(const struct node *node)
{
	return node->vendor_id == NVIDIA_OUI ||
	       (node->vendor_id == BULL_OUI && node->device_id == BULL_QUANTUM);
}

/*
 * The bytes that a port did not send for each count of its transmit wait, or 0
 * if that is not known, as for any HCA. In the specification a count is Tick + 1
 * bytes on each lane. NVIDIA's switches followed that until Quantum.
 */
static unsigned int wait_bytes(const struct sweep_node *node, unsigned int lanes)
{
	if (!node->has_tick)
		return 0;
	if (!is_nvidias(&node->node) || node->tick == TICK_SWITCH_IB)
		return (node->tick + 1) * lanes;
	return node->tick == TICK_QUANTUM ? QUANTUM_WAIT_BYTES : 0;
}

static bool is_exact(struct counter_rise rise)
{
	return rise.has_baseline && !rise.stuck && !rise.cleared;
}

/* Returns false if the port did not give its transmit wait both times. */
static bool measure(struct load *load, const struct sweep_sample *before,
		    const struct sweep_port *port)
{
	const struct steward_perf_reading *from = &before->counters, *to = &port->sample->counters;
	struct counter_rise discards = counter_rise(from, to, STEWARD_PERF_XMIT_DISCARDS);
	struct counter_rise wait = counter_rise(from, to, STEWARD_PERF_XMIT_WAIT);
	struct counter_rise data = counter_rise(from, to, STEWARD_PERF_XMIT_DATA);
	struct steward_rate rate = steward_rate_of(port->info.active);
	double capacity = bytes_per_ns(rate) * (port->sample->time_ns - before->time_ns);
	unsigned int unit = wait_bytes(port->owner, rate.lanes);

	*load = (struct load){ .port = port, .sending = -1, .doubt = DOUBT_NO_COUNTER };
	if (!discards.has_baseline || capacity <= 0)
		return false;

	load->discards = discards.count;
	if (is_exact(data))
		load->sending = (double)data.count * DATA_WORD_BYTES / capacity;
	if (!wait.has_baseline)
		return false;

	load->wait = wait.count;
	load->waiting = (double)wait.count * unit / capacity;
	if (wait.stuck)
		load->doubt = DOUBT_STUCK;
	else if (load->waiting + max(load->sending, 0) > IMPOSSIBLE)
		load->doubt = DOUBT_WRONG_UNIT;
	else
		load->doubt = unit ? DOUBT_NONE : DOUBT_UNIT;

	/* No device is known to have a smaller unit. */
	if (!unit || load->doubt == DOUBT_WRONG_UNIT)
		load->waiting = min((double)wait.count * QUANTUM_WAIT_BYTES / capacity, 1);
	return !wait.was_stuck;
}

struct search {
	const struct sweep *sweep;
	struct load *loads;
	/* By node: the root that its waiting feeders are put down to. */
	struct load **root_at;
	const struct sweep_node **queue;
	size_t queued;
};

static struct load *load_of(const struct search *search, const struct sweep_port *port)
{
	return &search->loads[port - search->sweep->ports];
}

/* The longest that another cable's far end waited for the switch of @port. */
static double pressure_on(const struct search *search, const struct sweep_port *port)
{
	const struct sweep_port *other;
	double most = 0;

	sweep_for_each_port(port->owner, other) {
		if (other != port && other->peer)
			most = max(most, load_of(search, other->peer)->waiting);
	}
	return most;
}

/*
 * A switch port is a root if the waiting ends there: its host does not take what
 * it has, or it sends all that its link can carry while others wait for the switch.
 */
static void look_for_root(const struct search *search, struct load *load)
{
	const struct sweep_port *port = load->port;
	bool to_host = !sweep_is_switch(port->peer->owner);
	struct steward_rate best;

	if (to_host && load->waiting >= CONGESTED && load->sending < NEARLY_FULL) {
		load->role = ROLE_SLOW_RECEIVER;
		load->pressure = load->waiting;
		return;
	}
	if (load->sending < NEARLY_FULL)
		return;

	load->pressure = pressure_on(search, port);
	if (load->pressure < CONGESTED)
		return;
	if (sweep_port_is_slow(port, &best))
		load->role = ROLE_DEGRADED_LINK;
	else
		load->role = to_host ? ROLE_INCAST : ROLE_FULL_TRUNK;
}

static void blame(struct search *search, const struct sweep_node *node, struct load *root)
{
	struct load **known = &search->root_at[node - search->sweep->nodes];

	if (!*known)
		search->queue[search->queued++] = node;
	if (!*known || (root->port->owner == node && root->pressure > (*known)->pressure))
		*known = root;
}

/* Waiting spreads against the traffic, from the roots' switches outwards. */
static void find_victims(struct search *search)
{
	const struct sweep_node *node;
	const struct sweep_port *port;
	struct load *feeder, *root;
	size_t next;

	for (next = 0; next < search->queued; next++) {
		node = search->queue[next];
		root = search->root_at[node - search->sweep->nodes];
		sweep_for_each_port(node, port) {
			feeder = port->peer ? load_of(search, port->peer) : NULL;
			if (!feeder || feeder->role || feeder->waiting < WORTH_A_LINE ||
			    port == root->port)
				continue;
			feeder->role = ROLE_VICTIM;
			feeder->root = root->port;
			root->victims++;
			if (sweep_is_switch(port->peer->owner))
				blame(search, port->peer->owner, root);
		}
	}
}

static int larger_first(double a, double b)
{
	return (a < b) - (a > b);
}

static int compare_loads(const void *left, const void *right)
{
	const struct load *a = left, *b = right;
	int order = larger_first(load_is_root(a), load_is_root(b));

	if (!order && load_is_root(a))
		order = larger_first(a->pressure, b->pressure);
	order = order ?: larger_first(!a->doubt, !b->doubt);
	if (!order)
		order = a->doubt ? compare_numbers(b->wait, a->wait) :
				   larger_first(a->waiting, b->waiting);
	return order ?: sweep_compare_ports(a->port, b->port);
}

static bool is_worth_a_line(const struct load *load)
{
	if (load->role || load->discards || load->doubt == DOUBT_STUCK)
		return true;
	return load->doubt ? load->wait : load->waiting >= WORTH_A_LINE;
}

void congestion_find(struct congestion *congestion, const struct sweep *sweep,
		     const struct sweep_sample *before)
{
	struct search search = {
		.sweep = sweep,
		.loads = allocated(calloc(sweep->port_count + 1, sizeof(*search.loads))),
		.root_at = allocated(calloc(sweep->node_count + 1, sizeof(*search.root_at))),
		.queue = allocated(calloc(sweep->node_count + 1, sizeof(*search.queue))),
	};
	struct load *load, *end = search.loads + sweep->port_count;
	const struct sweep_port *port;

	*congestion = (struct congestion){ .loads = search.loads };
	sweep_for_each_port(sweep, port) {
		if (!port->peer || !port->selected)
			continue;
		congestion->ports++;
		congestion->ports_read += measure(load_of(&search, port),
						  &before[port - sweep->ports], port);
	}
	for (load = search.loads; load < end; load++) {
		if (load->port && sweep_is_switch(load->port->owner))
			look_for_root(&search, load);
		if (!load_is_root(load))
			continue;
		congestion->roots++;
		blame(&search, load->port->owner, load);
	}
	find_victims(&search);

	for (load = search.loads; load < end; load++) {
		if (is_worth_a_line(load))
			congestion->loads[congestion->count++] = *load;
	}
	qsort(congestion->loads, congestion->count, sizeof(*load), compare_loads);
	free(search.root_at);
	free(search.queue);
}
