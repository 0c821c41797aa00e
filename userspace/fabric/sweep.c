// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/times.h"
#include "names.h"
#include "sweep.h"

#define UNICAST_LIDS	0xc000
#define MAX_LMC		7
#define MIN_INTERVAL_MS	100
#define MAX_INTERVAL_MS	(24 * 3600 * 1000)

u64 sweep_parse_interval(const char *text)
{
	u64 ms = parse_duration("--for", text);

	if (ms < MIN_INTERVAL_MS || ms > MAX_INTERVAL_MS)
		die(STATUS_USAGE, "--for takes a time from 100ms to 24h, not '%s'", text);
	return ms;
}

void sweep_wait(u64 ms)
{
	struct timespec left = { ms / 1000, ms % 1000 * NS_PER_MS };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

u64 sweep_clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / NS_PER_MS;
}

const struct port *sweep_choose_port(void)
{
	const struct port *port = port_choose(IB_STEWARD_ABILITY_SA), *ports;
	size_t i, count;

	/* A node may be on both kinds of fabric. */
	ports = ports_selected(&count);
	for (i = 0; i < count && port->wire == STEWARD_WIRE_OPA; i++) {
		if (ports[i].wire == STEWARD_WIRE_IB && port_is_eligible(&ports[i]) &&
		    !ports[i].abilities[IB_STEWARD_ABILITY_SA].error)
			port = &ports[i];
	}
	if (port->wire == STEWARD_WIRE_OPA)
		die(STATUS_FAILED,
		    "%s/%u is on Omni-Path, and only InfiniBand can be swept; opareport reads the counters there",
		    port->device, port->num);
	return port;
}

static int compare_nodes(const void *a, const void *b)
{
	return compare_numbers(((const struct sweep_node *)a)->node.guid,
			       ((const struct sweep_node *)b)->node.guid);
}

struct sweep_node *sweep_find_node(const struct sweep *sweep, u64 guid)
{
	const struct sweep_node wanted = { .node.guid = guid };

	if (!sweep->node_count)
		return NULL;
	return bsearch(&wanted, sweep->nodes, sweep->node_count, sizeof(wanted), compare_nodes);
}

struct sweep_node *sweep_node_of_lid(const struct sweep *sweep, u32 lid)
{
	struct sweep_node *node;
	unsigned int lmc;

	for (lmc = 0; lmc <= MAX_LMC && lid < UNICAST_LIDS; lmc++) {
		node = sweep->by_lid[lid >> lmc << lmc];
		if (node)
			return lmc <= node->lmc ? node : NULL;
	}
	return NULL;
}

struct sweep_port *sweep_port_of(const struct sweep_node *node, u32 num)
{
	u32 index;

	if (!node || !node->port_count)
		return NULL;
	index = num - node->ports[0].num;
	return index < node->port_count ? &node->ports[index] : NULL;
}

struct sweep_port *sweep_find_port(const struct sweep *sweep, u64 guid, u8 num)
{
	return sweep_port_of(sweep_find_node(sweep, guid), num);
}

struct sweep_port *sweep_counterpart(const struct sweep *other, const struct sweep_port *port)
{
	return other && port ? sweep_find_port(other, port->owner->node.guid, port->num) : NULL;
}

void sweep_arrange(struct sweep *sweep)
{
	struct sweep_port *port = sweep->ports;
	struct sweep_node *node;

	sweep_for_each_node(sweep, node) {
		node->ports = port;
		port += node->port_count;
	}
	qsort(sweep->nodes, sweep->node_count, sizeof(*sweep->nodes), compare_nodes);
	sweep_for_each_node(sweep, node) {
		node->label = node_label(&node->node);
		sweep_for_each_port(node, port)
			port->owner = node;
	}
}

static void add_nodes(struct sweep *sweep, const struct node *nodes, size_t count)
{
	struct sweep_port *port;
	struct sweep_node *node;
	size_t i;

	sweep->nodes = allocated(calloc(count + 1, sizeof(*sweep->nodes)));
	for (i = 0; i < count; i++) {
		if (!nodes[i].lid || nodes[i].lid >= UNICAST_LIDS)
			continue;
		node = &sweep->nodes[sweep->node_count++];
		node->node = nodes[i];
		node->port_count = sweep_is_switch(node) ? min(nodes[i].ports, SWEEP_MAX_PORT) : 1;
		sweep->port_count += node->port_count;
	}
	if (sweep->port_count > SWEEP_MAX_PORTS)
		die(STATUS_FAILED, "the subnet has more ports than the limit of %u",
		    SWEEP_MAX_PORTS);
	sweep->ports = allocated(calloc(sweep->port_count + 1, sizeof(*sweep->ports)));
	sweep_arrange(sweep);

	sweep->by_lid = allocated(calloc(UNICAST_LIDS, sizeof(*sweep->by_lid)));
	sweep_for_each_node(sweep, node) {
		sweep->by_lid[node->node.lid] = node;
		sweep_for_each_port(node, port)
			port->num = sweep_is_switch(node) ? 1 + port - node->ports : 0;
	}
}

/* An HCA's port gets its number from the first record that names it. */
static struct sweep_port *port_at(struct sweep *sweep, u32 lid, u32 num)
{
	struct sweep_node *node = lid < UNICAST_LIDS ? sweep->by_lid[lid] : NULL;

	if (node && node->port_count && !node->ports->num && num <= SWEEP_MAX_PORT)
		node->ports->num = num;
	return num ? sweep_port_of(node, num) : NULL;
}

/* Thousands of records are too many for attr_u32(), which searches. Absent ones stay 0. */
static void read_numbers(struct nlattr *nest, u32 *values, unsigned int count)
{
	struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, nest, left) {
		if ((unsigned int)nla_type(attr) < count && nla_len(attr) == sizeof(u32))
			values[nla_type(attr)] = nla_get_u32(attr);
	}
}

static void take_link_record(struct sweep *sweep, struct nlattr *nest)
{
	u32 values[IB_STEWARD_A_LINK_RECORD_MAX + 1] = {};
	struct sweep_port *from, *to;

	read_numbers(nest, values, ARRAY_SIZE(values));
	from = port_at(sweep, values[IB_STEWARD_A_LINK_RECORD_FROM_LID],
		       values[IB_STEWARD_A_LINK_RECORD_FROM_PORT]);
	to = port_at(sweep, values[IB_STEWARD_A_LINK_RECORD_TO_LID],
		     values[IB_STEWARD_A_LINK_RECORD_TO_PORT]);
	if (from && to && from != to && !from->peer && !to->peer) {
		from->peer = to;
		to->peer = from;
	}
}

static void take_port_record(struct sweep *sweep, struct nlattr *nest)
{
	u32 values[IB_STEWARD_A_PORT_RECORD_MAX + 1] = {};
	struct sweep_port *port;

	read_numbers(nest, values, ARRAY_SIZE(values));
	port = port_at(sweep, values[IB_STEWARD_A_PORT_RECORD_LID],
		       values[IB_STEWARD_A_PORT_RECORD_PORT]);
	if (!port)
		return;

	if (!sweep_is_switch(port->owner))
		port->owner->lmc = values[IB_STEWARD_A_PORT_RECORD_LMC];
	port->info = (struct steward_port_info){
		.state = values[IB_STEWARD_A_PORT_RECORD_STATE],
		.phys_state = values[IB_STEWARD_A_PORT_RECORD_PHYSICAL_STATE],
		.active.widths = values[IB_STEWARD_A_PORT_RECORD_WIDTH_ACTIVE],
		.enabled.widths = values[IB_STEWARD_A_PORT_RECORD_WIDTH_ENABLED],
		.supported.widths = values[IB_STEWARD_A_PORT_RECORD_WIDTH_SUPPORTED],
		.active.speeds = values[IB_STEWARD_A_PORT_RECORD_SPEED_ACTIVE],
		.enabled.speeds = values[IB_STEWARD_A_PORT_RECORD_SPEED_ENABLED],
		.supported.speeds = values[IB_STEWARD_A_PORT_RECORD_SPEED_SUPPORTED],
	};
}

static void take_records(struct nlattr *records, void *sweep)
{
	struct nlattr *nest;
	int left;

	nla_for_each_nested(nest, records, left) {
		if (nla_type(nest) == IB_STEWARD_A_RECORDS_LINK)
			take_link_record(sweep, nest);
		else if (nla_type(nest) == IB_STEWARD_A_RECORDS_PORT)
			take_port_record(sweep, nest);
	}
}

static int ask_for_table(struct sweep *sweep, const struct port *port, u8 cmd,
			 struct steward_error *error)
{
	return sa_ask(port_request(cmd, port), IB_STEWARD_A_JOB_RECORDS, take_records, sweep,
		      error);
}

void sweep_discover(struct sweep *sweep, const struct port *port, const struct dest_set *set)
{
	struct steward_error error;
	struct sweep_node *node;
	struct node *nodes;
	size_t i, count;

	sweep->discovered_ms = sweep_clock_ms(CLOCK_MONOTONIC);
	if (nodes_discover(port, &nodes, &count, &error))
		die(STATUS_FAILED, "%s", error.text);
	add_nodes(sweep, nodes, count);
	free(nodes);
	if (ask_for_table(sweep, port, IB_STEWARD_CMD_LINK_RECORD_GET, &error) ||
	    ask_for_table(sweep, port, IB_STEWARD_CMD_PORT_RECORD_GET, &error))
		die(STATUS_FAILED, "%s", error.text);

	sweep_for_each_node(sweep, node)
		node->selected = !set;
	for (i = 0; set && i < set->count; i++) {
		node = sweep_find_node(sweep, set->dests[i].node.guid);
		if (node)
			node->selected = true;
	}
}

bool sweep_node_has_selected_port(const struct sweep_node *node)
{
	const struct sweep_port *port;

	sweep_for_each_port(node, port) {
		if (port->num && sweep_port_selected(port))
			return true;
	}
	return false;
}

void sweep_free(struct sweep *sweep)
{
	size_t i;

	for (i = 0; i < sweep->node_count; i++) {
		free(sweep->nodes[i].label);
		free(sweep->nodes[i].failure);
		free(sweep->nodes[i].sums);
	}
	free(sweep->nodes);
	free(sweep->ports);
	free(sweep->by_lid);
	*sweep = (struct sweep){};
}

int sweep_compare_ports(const struct sweep_port *a, const struct sweep_port *b)
{
	return strverscmp(a->owner->label, b->owner->label) ?: compare_numbers(a->num, b->num) ?:
	       compare_numbers(a->owner->node.guid, b->owner->node.guid);
}

void sweep_port_put_name(const struct sweep_port *port)
{
	char *label = format_escaped(port ? port->owner->label : "?");

	fputs(label, stdout);
	if (port)
		printf("/%u", port->num);
	free(label);
}

void sweep_port_print_name(const struct sweep_port *port)
{
	const struct node *node = &port->owner->node;

	print_string("name", port->owner->label);
	print_uint("port", port->num);
	print_hex("guid", node->guid, 64);
	if (node->lid)
		print_uint("lid", node->lid);
	print_string("type", node_type_name(node) ?: "unknown");
}

bool sweep_port_is_slow(const struct sweep_port *port, struct steward_rate *best)
{
	if (!port->peer)
		return false;
	*best = steward_rate_best(port->info.supported, port->peer->info.supported);
	return steward_rate_is_below(steward_rate_of(port->info.active), *best);
}

/* A narrow counter and its wide twin are cleared apart, so one is no baseline for the other. */
struct counter_rise counter_rise(const struct sweep_port *before, const struct sweep_port *after,
				 unsigned int counter)
{
	unsigned int bits = after->counters.bits[counter];
	u64 value = after->counters.values[counter], baseline;
	struct counter_rise rise = {
		.count = value,
		.known = bits,
		.has_baseline = bits && before && before->counters.bits[counter] == bits,
		.stuck = bits && value == steward_bits_max(bits),
	};

	if (!rise.has_baseline)
		return rise;

	baseline = before->counters.values[counter];
	rise.cleared = value < baseline;
	rise.was_stuck = rise.stuck && value == baseline;
	if (!rise.cleared)
		rise.count -= baseline;
	return rise;
}
