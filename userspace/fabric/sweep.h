/* SPDX-License-Identifier: GPL-2.0-only */
/* A subnet at one time: its nodes, the cables between their ports, and the ports' counters. */
#ifndef IBSTEWARD_SWEEP_H
#define IBSTEWARD_SWEEP_H

#include <time.h>

#include "kernel/schema/perf.h"
#include "kernel/schema/rate.h"
#include "userspace/lib/array.h"
#include "userspace/lib/command.h"
#include "dest.h"

#define SWEEP_MAX_PORT		254
#define SWEEP_TRIES		3
#define SWEEP_MAX_PORTS		524288
#define SWEEP_MAX_FILE_SIZE	(128 << 20)

/**
 * struct sweep_node - a switch, or one port of an HCA or router
 * @node: as the SA has it
 * @label: its name, not escaped
 * @ports: in order of number
 * @port_count: how many
 * @failure: why some of them have no counters, or NULL
 * @lmc: it has 2^@lmc LIDs
 * @selected: the user asked about it
 * @has_tick: whether @tick counts
 * @tick: from its PortSamplesControl
 * @answered: the present job has given a result for it
 * @has_capabilities: whether @capabilities counts
 * @capabilities: of its performance agent
 * @sums: over a switch's ports, or NULL
 */
struct sweep_node {
	struct node node;
	char *label;
	struct sweep_port *ports;
	unsigned int port_count;
	char *failure;
	u8 lmc;
	bool selected;
	bool has_tick;
	u8 tick;
	bool answered;
	bool has_capabilities;
	u32 capabilities;
	struct steward_perf_reading *sums;
};

/**
 * struct sweep_port - one end of a cable, or a switch port without one
 * @owner: its node
 * @peer: the other end, or NULL if the SA shows none
 * @num: its number
 * @info: all zero if the SA has no PortInfoRecord of it
 * @time_ns: when its counters came, on the monotonic clock
 * @counters: all zero if they did not
 */
struct sweep_port {
	struct sweep_node *owner;
	struct sweep_port *peer;
	u8 num;
	struct steward_port_info info;
	u64 time_ns;
	struct steward_perf_reading counters;
};

/**
 * struct sweep - starts out zeroed
 * @time_ms: when the counters were read, since 1970
 * @discovered_ms: when the SA was first asked, on the monotonic clock
 * @nodes: in order of port GUID
 * @node_count: how many
 * @ports: of all nodes
 * @port_count: how many
 * @by_lid: nodes by their base LIDs; NULL if it is from a file
 */
struct sweep {
	u64 time_ms;
	u64 discovered_ms;
	struct sweep_node *nodes;
	size_t node_count;
	struct sweep_port *ports;
	size_t port_count;
	struct sweep_node **by_lid;
};

/**
 * struct sweep_query - which counters to read
 * @counters: a mask of their numbers
 * @tick: with each switch's unit of transmit wait
 */
struct sweep_query {
	u32 counters;
	bool tick;
};

/**
 * struct counter_rise - what a counter did between two readings
 * @count: by how much it rose at least; its total if there is no baseline
 * @known: it was read the second time
 * @has_baseline: and the first
 * @cleared: it fell, so @count is since it was cleared
 * @stuck: it is at its maximum
 * @was_stuck: it was there already
 */
struct counter_rise {
	u64 count;
	bool known;
	bool has_baseline;
	bool cleared;
	bool stuck;
	bool was_stuck;
};

#define sweep_for_each_node(sweep, node) array_for_each(node, (sweep)->nodes, (sweep)->node_count)
/* Of a sweep, or of one of its nodes. */
#define sweep_for_each_port(holder, port) \
	array_for_each(port, (holder)->ports, (holder)->port_count)

static inline bool sweep_is_switch(const struct sweep_node *node)
{
	return node->node.type == IB_STEWARD_NODE_TYPE_SWITCH;
}

/* Both ends of a selected node's cables are. */
static inline bool sweep_port_selected(const struct sweep_port *port)
{
	return port->owner->selected || (port->peer && port->peer->owner->selected);
}

static inline bool sweep_port_was_read(const struct sweep_port *port)
{
	return port->counters.bits[STEWARD_PERF_SYMBOL_ERRORS];
}

/* The value of --for, in milliseconds; a bad one is fatal. */
u64 sweep_parse_interval(const char *text);
void sweep_wait(u64 ms);
u64 sweep_clock_ms(clockid_t clock);

/* The local port to sweep from. Dies if there is none, and on Omni-Path. */
const struct port *sweep_choose_port(void);
/* Asks the SA for nodes and cables, or dies. Selects the nodes of @set, or all if it is NULL. */
void sweep_discover(struct sweep *sweep, const struct port *port, const struct dest_set *set);
/*
 * Reads the selected ports, in place of any counters that they had. Returns false if LIDs
 * have moved since the discovery, whose tables then may not agree with each other.
 */
bool sweep_read(struct sweep *sweep, const struct port *port, const struct sweep_query *query);
void sweep_free(struct sweep *sweep);
/* Once it has all its nodes, and the ports of each in turn: joins, names and sorts them. */
void sweep_arrange(struct sweep *sweep);

/* Each returns NULL if there is none. */
struct sweep_node *sweep_find_node(const struct sweep *sweep, u64 guid);
struct sweep_node *sweep_node_of_lid(const struct sweep *sweep, u32 lid);
struct sweep_port *sweep_port_of(const struct sweep_node *node, u32 num);
struct sweep_port *sweep_find_port(const struct sweep *sweep, u64 guid, u8 num);
/* The same port in another sweep, which may be NULL as @port may. */
struct sweep_port *sweep_counterpart(const struct sweep *other, const struct sweep_port *port);

bool sweep_node_has_selected_port(const struct sweep_node *node);
/* By name, as people would order them. */
int sweep_compare_ports(const struct sweep_port *a, const struct sweep_port *b);
/* Writes "leaf3/17", escaped, or "?" for NULL. */
void sweep_port_put_name(const struct sweep_port *port);
/* Puts what names it into the open JSON object. */
void sweep_port_print_name(const struct sweep_port *port);
/* Whether its link runs below the best that both ends support, which is left in @best. */
bool sweep_port_is_slow(const struct sweep_port *port, struct steward_rate *best);
/* @before may be NULL. */
struct counter_rise counter_rise(const struct sweep_port *before, const struct sweep_port *after,
				 unsigned int counter);

/* Saved readings, in sweep_file.c. The caller frees the text, and the sweep even on failure. */
char *sweep_format(const struct sweep *sweep);
int sweep_parse(struct sweep *sweep, const char *path, const char *text,
		struct steward_error *error);

#endif
