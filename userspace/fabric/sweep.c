// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/times.h"
#include "names.h"
#include "sweep.h"

#define BOOT_ID_PATH	"/proc/sys/kernel/random/boot_id"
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

void sweep_stamp(struct sweep *sweep)
{
	FILE *file = fopen(BOOT_ID_PATH, "re");

	if (!file || !fgets(sweep->boot_id, sizeof(sweep->boot_id), file))
		*sweep->boot_id = '\0';
	if (file)
		fclose(file);
	sweep->boot_ms = sweep_clock_ms(CLOCK_BOOTTIME);
	sweep->time_ms = sweep_clock_ms(CLOCK_REALTIME);
}

/* Only across a reboot is there nothing better to go by than the wall clock. */
u64 sweep_clock_after(const struct sweep *before, const struct sweep *sweep)
{
	if (!before->clock_ms)
		return sweep->time_ms;
	if (*sweep->boot_id && !strcmp(sweep->boot_id, before->boot_id))
		return before->clock_ms + sweep->boot_ms - min(before->boot_ms, sweep->boot_ms);
	return before->clock_ms + sweep->time_ms - min(before->time_ms, sweep->time_ms);
}

static int compare_nodes(const void *a, const void *b)
{
	return compare_numbers(((const struct sweep_node *)a)->node.guid,
			       ((const struct sweep_node *)b)->node.guid);
}

void sweep_arrange(struct sweep *sweep)
{
	struct sweep_port *port = sweep->ports;
	struct sweep_node *node;
	bool sorted = true;

	sweep_for_each_node(sweep, node) {
		node->ports = port;
		port += node->port_count;
		sorted &= node == sweep->nodes || node[-1].node.guid <= node->node.guid;
	}
	if (!sorted)
		qsort(sweep->nodes, sweep->node_count, sizeof(*sweep->nodes), compare_nodes);
	sweep_for_each_node(sweep, node) {
		sweep_for_each_port(node, port)
			port->owner = node;
	}
}

static void free_table(struct sweep *sweep)
{
	if (!sweep->owns_table)
		return;
	node_table_free(sweep->table);
	free(sweep->table);
}

void sweep_make_table(struct sweep *sweep)
{
	struct node *nodes = allocated(calloc(sweep->node_count + 1, sizeof(*nodes))), *node;

	for (size_t i = 0; i < sweep->node_count; i++)
		nodes[i] = sweep->nodes[i].node;
	free_table(sweep);
	sweep->table = allocated(malloc(sizeof(*sweep->table)));
	sweep->owns_table = true;
	node_table_init(sweep->table, nodes, sweep->node_count);
	sweep->table->port = sweep->local;
	array_for_each(node, nodes, sweep->node_count)
		sweep_find_node(sweep, node->guid)->node.shares_name = node->shares_name;
}

bool *sweep_cabled_nodes(const struct sweep *sweep)
{
	bool *cabled = allocated(calloc(sweep->node_count + 1, sizeof(*cabled)));
	const struct sweep_port *port;

	sweep_for_each_port(sweep, port) {
		if (!sweep_holds_cable(port))
			continue;
		cabled[port->owner - sweep->nodes] = true;
		cabled[port->last_peer->owner - sweep->nodes] = true;
	}
	return cabled;
}

void sweep_rewind(struct sweep *sweep)
{
	struct sweep_node *node;
	struct sweep_port *port;

	sweep->rewound = true;
	sweep->local = NULL;
	sweep->time_ms = sweep_wall_ms(sweep, sweep->judged_ms);
	sweep->clock_ms = sweep->judged_ms;
	sweep_clear_samples(sweep);
	sweep_for_each_node(sweep, node) {
		node->present = false;
		node->node.lid = 0;
		sweep_for_each_port(node, port) {
			struct sweep_port *far = port->last_peer;
			bool up = far && far->last_peer == port && !port->cable.gone_ms &&
				  !far->cable.gone_ms;

			port->peer = up ? far : NULL;
			port->info = (struct steward_port_info){
				.state = up ? IB_STEWARD_PORT_STATE_ACTIVE :
					      IB_STEWARD_PORT_STATE_DOWN,
			};
			free(port->phy);
			port->phy = NULL;
			node->present |= up;
		}
	}
	sweep_make_table(sweep);
}

void sweep_clear_samples(struct sweep *sweep)
{
	free(sweep->samples);
	sweep->samples = allocated(calloc(sweep->port_count + 1, sizeof(*sweep->samples)));
	for (size_t i = 0; i < sweep->port_count; i++)
		sweep->ports[i].sample = &sweep->samples[i];
}

static void free_history(struct cable_history *history)
{
	if (!history)
		return;
	free(history->moved);
	free(history->note);
	free(history->items);
	free(history->worst);
	free(history);
}

void sweep_free(struct sweep *sweep)
{
	struct sweep_node *node;
	struct sweep_port *port;

	sweep_for_each_node(sweep, node) {
		free(node->label);
		free(node->failure);
		free(node->sums);
		free(node->last_sums);
	}
	sweep_for_each_port(sweep, port) {
		free_history(port->cable.history);
		free(port->rises);
		free(port->phy_memory);
		free(port->phy);
		free(port->name);
	}
	free_table(sweep);
	free(sweep->nodes);
	free(sweep->ports);
	free(sweep->by_lid);
	free(sweep->samples);
	*sweep = (struct sweep){};
}

struct sweep_node *sweep_find_node(const struct sweep *sweep, u64 guid)
{
	size_t low = 0, high = sweep->node_count, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (sweep->nodes[middle].node.guid == guid)
			return &sweep->nodes[middle];
		if (sweep->nodes[middle].node.guid < guid)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

struct sweep_node *sweep_node_of_lid(const struct sweep *sweep, u32 lid)
{
	struct sweep_node *node;
	unsigned int lmc;

	for (lmc = 0; lmc <= MAX_LMC && lid < SWEEP_LIDS; lmc++) {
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

struct cable_history *sweep_history(struct sweep_port *port)
{
	if (!port->cable.history)
		port->cable.history = allocated(calloc(1, sizeof(*port->cable.history)));
	return port->cable.history;
}

void sweep_forget_cable(struct sweep_port *port)
{
	if (sweep_holds_cable(port) && port->last_peer->last_peer == port)
		port->last_peer->last_peer = NULL;
	port->last_peer = NULL;
	free_history(port->cable.history);
	port->cable = (struct cable_memory){};
}

const char *sweep_label(struct sweep_node *node)
{
	if (!node->label)
		node->label = node_label(&node->node);
	return node->label;
}

const char *sweep_port_name(const struct sweep_port *port)
{
	struct sweep_port *own = sweep_port_of(port->owner, port->num);

	if (!own->name)
		own->name = format("%s/%u", sweep_label(port->owner), port->num);
	return own->name;
}

int sweep_compare_ports(const struct sweep_port *a, const struct sweep_port *b)
{
	if (a->owner == b->owner)
		return compare_numbers(a->num, b->num);
	return strverscmp(sweep_label(a->owner), sweep_label(b->owner)) ?:
	       compare_numbers(a->num, b->num) ?:
	       compare_numbers(a->owner->node.guid, b->owner->node.guid);
}

void sweep_port_put_name(const struct sweep_port *port)
{
	print_plug_in_text(port ? sweep_port_name(port) : "?");
}

void sweep_port_print_name(const struct sweep_port *port)
{
	const struct node *node = &port->owner->node;

	print_string("name", sweep_label(port->owner));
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
