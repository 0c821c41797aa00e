/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A subnet: its nodes, the cables between their ports, the ports' counters, and
 * what is remembered of them all. A record is a sweep in which nothing is present.
 * Discovery lays the SA's tables over it, so that one structure has both what is
 * there and what was.
 */
#ifndef IBSTEWARD_SWEEP_H
#define IBSTEWARD_SWEEP_H

#include <time.h>

#include "kernel/judge/judge.h"
#include "userspace/lib/array.h"
#include "dest.h"
#include "node_table.h"

#define SWEEP_MAX_PORT		254
#define SWEEP_MAX_PORTS		524288
#define SWEEP_MAX_FILE_SIZE	(128 << 20)
#define SWEEP_LIDS		0xc000
#define BOOT_ID_LEN		36

/* A switch, or one port of an adapter or router, which has a port here for each plane. */
struct sweep_node {
	struct node node;
	/* In order of number, without gaps. */
	struct sweep_port *ports;
	unsigned int port_count;
	char *label;

	/* From the SA */
	bool present;
	u8 lmc;

	/* From the command line */
	bool named;
	bool excluded;
	/* A row of the plan names it. */
	bool planned;

	/* From its performance agent. @failure says why some ports have no counters. */
	char *failure;
	struct steward_perf_reading *sums;
	bool answered;
	bool has_tick;
	u8 tick;

	/* Remembered. A port that was read at @sums_ms or later agrees with @last_sums. */
	bool has_capabilities;
	u32 capabilities;
	struct steward_perf_reading *last_sums;
	u64 sums_ms;
};

/* The part of a cable's memory that a sound one lacks. */
struct cable_history {
	u64 moved_ms;
	char *moved;
	u64 cleared_ms;
	char *note;
	/* When a trunk was found to have dropped, if it has sent nothing since. */
	u64 stalled_ms;
	/* And packets that were routed to it have been discarded. */
	bool discards;
	struct steward_evidence_item *items;
	unsigned int item_count;
	/* The gravest findings of this run's readings. They are not stored. */
	struct steward_finding *worst;
	unsigned int worst_count;
};

/* Kept at a cable's first end, or at a port that has had a link to an unknown one. */
struct cable_memory {
	u64 gone_ms;
	/* It has gone because an end was disabled. */
	bool disabled;
	u64 watched_ms;
	struct steward_rate rate;
	struct steward_rate enabled;
	u32 best_mbps;
	struct cable_history *history;
};

struct sweep_sample {
	/* On the monotonic clock. */
	u64 time_ns;
	struct steward_perf_reading counters;
};

/* One end of a cable, or a switch port without one. */
struct sweep_port {
	struct sweep_node *owner;
	char *name;
	u8 num;

	/* From the SA: zeros if it has no record. An aggregation node's link is internal. */
	struct sweep_port *peer;
	struct steward_port_info info;
	bool internal;

	/* It is to be read and judged. So is the other end of its cable. */
	bool selected;
	/* At a cable's first end: the rate that it must have, or 0. */
	u32 stated_mbps;
	/* Likewise: the plan has this cable. */
	bool as_planned;
	/* A row of the plan whose end @unmet_end this is, and whose cable is not there. */
	u8 unmet_end;
	const struct plan_row *unmet;
	/* After sweep_read(): zeros if the counters did not come. */
	struct sweep_sample *sample;

	/* Remembered. @last_peer leads back here, unless another cable has taken that port. */
	struct sweep_port *last_peer;
	struct steward_perf_reading baseline;
	u64 read_ms;
	struct cable_memory cable;
	/* Over this run's readings, if they are asked for; not stored. */
	struct steward_perf_reading *rises;
	/* The physical layer, as remembered and as read now; either may be NULL. */
	struct phy_memory *phy_memory;
	struct phy_sample *phy;
};

/* What the port that sweeps brings to the judging of a subnet. */
struct sweep_view {
	u64 guid;
	struct steward_watch_settings settings;
	/* The SA hides part of the subnet, so a node that it lacks need not be gone. */
	bool partial;
};

/* Starts out zeroed. */
struct sweep {
	/* In order of port GUID. */
	struct sweep_node *nodes;
	size_t node_count;
	struct sweep_port *ports;
	size_t port_count;

	/*
	 * When it was taken. All that is remembered goes by @clock_ms, which began as the
	 * time since 1970 and never steps. The other three tell a later run how far it has got.
	 */
	u64 clock_ms;
	u64 time_ms;
	u64 boot_ms;
	char boot_id[BOOT_ID_LEN + 1];
	/* When its cables were first judged, and when last; 0 if they never were. */
	u64 begun_ms;
	u64 judged_ms;
	struct sweep_view view;
	/* Nothing was seen now: all stands as it did when it was last judged. */
	bool rewound;

	/* Through which it was discovered; NULL for a record. */
	const struct port *local;
	/* For dest_match(): all the nodes, present or not. */
	struct node_table *table;
	bool owns_table;
	/* A port GUID that the SA has at two LIDs, or 0. */
	u64 twin_guid;
	struct sweep_node **by_lid;
	struct sweep_sample *samples;
};

#define sweep_for_each_node(sweep, node) array_for_each(node, (sweep)->nodes, (sweep)->node_count)
/* Of a sweep, or of one of its nodes. */
#define sweep_for_each_port(holder, port) \
	array_for_each(port, (holder)->ports, (holder)->port_count)

static inline bool sweep_is_switch(const struct sweep_node *node)
{
	return node->node.type == IB_STEWARD_NODE_TYPE_SWITCH;
}

/* Where its cable leads, or led before it went down; or NULL. */
static inline struct sweep_port *sweep_far_end(const struct sweep_port *port)
{
	return port->peer ?: port->last_peer;
}

/* Of a host's cable, the host's end is the first. */
static inline bool sweep_is_first_end(const struct sweep_port *port, const struct sweep_port *far)
{
	if (sweep_is_switch(port->owner) != sweep_is_switch(far->owner))
		return !sweep_is_switch(port->owner);
	return port->owner != far->owner ? port->owner < far->owner : port->num < far->num;
}

/* Whether it is the first end of a cable that is remembered. */
static inline bool sweep_holds_cable(const struct sweep_port *port)
{
	return port->last_peer && sweep_is_first_end(port, port->last_peer);
}

/* Whether it is an end of a trunk that has sent nothing since it dropped. */
static inline bool sweep_is_stalled(const struct sweep_port *port)
{
	const struct sweep_port *first = sweep_holds_cable(port) ? port : port->last_peer;

	return first && first->cable.history && first->cable.history->stalled_ms;
}

static inline bool reading_is_whole(const struct steward_perf_reading *reading)
{
	return reading->bits[STEWARD_PERF_SYMBOL_ERRORS];
}

static inline bool sweep_port_was_read(const struct sweep_port *port)
{
	return port->sample && reading_is_whole(&port->sample->counters);
}

/* A time that is remembered, in milliseconds since 1970. */
static inline u64 sweep_wall_ms(const struct sweep *sweep, u64 clock_ms)
{
	return clock_ms + sweep->time_ms - sweep->clock_ms;
}

/* sweep.c */

/* The value of --for, in milliseconds; a bad one is fatal. */
u64 sweep_parse_interval(const char *text);
void sweep_wait(u64 ms);
u64 sweep_clock_ms(clockid_t clock);
/* Sets the three clocks that the system has. */
void sweep_stamp(struct sweep *sweep);
/* The time on @before's clock at which @sweep was stamped. */
u64 sweep_clock_after(const struct sweep *before, const struct sweep *sweep);

/* Once it has all its nodes, and the ports of each in turn: joins and sorts them. */
void sweep_arrange(struct sweep *sweep);
/* Gives it a table of its own, which also tells its namesakes apart. */
void sweep_make_table(struct sweep *sweep);
/* By node: whether a cable that is remembered has an end there. The caller frees the array. */
bool *sweep_cabled_nodes(const struct sweep *sweep);
/* For a subnet that cannot be swept: what is remembered takes the place of the SA's tables. */
void sweep_rewind(struct sweep *sweep);
/* Gives each port an empty sample. */
void sweep_clear_samples(struct sweep *sweep);
void sweep_free(struct sweep *sweep);

/* Each returns NULL if there is none. */
struct sweep_node *sweep_find_node(const struct sweep *sweep, u64 guid);
struct sweep_node *sweep_node_of_lid(const struct sweep *sweep, u32 lid);
struct sweep_port *sweep_port_of(const struct sweep_node *node, u32 num);
struct sweep_port *sweep_find_port(const struct sweep *sweep, u64 guid, u8 num);

/* Makes one if the port has none. */
struct cable_history *sweep_history(struct sweep_port *port);
/* Forgets the cable whose memory @port has. */
void sweep_forget_cable(struct sweep_port *port);

/* "leaf3" and "leaf3/17", not escaped. */
const char *sweep_label(struct sweep_node *node);
const char *sweep_port_name(const struct sweep_port *port);
/* By name, as people would order them. */
int sweep_compare_ports(const struct sweep_port *a, const struct sweep_port *b);
/* Writes that name, escaped, or "?" for NULL. */
void sweep_port_put_name(const struct sweep_port *port);
/* Puts what names it into the open JSON object. */
void sweep_port_print_name(const struct sweep_port *port);
/* Whether its link runs below the best that both ends support, which is left in @best. */
bool sweep_port_is_slow(const struct sweep_port *port, struct steward_rate *best);

/* sweep_discover.c */

/* One local port for each InfiniBand subnet; the caller frees the array. Dies if there is none. */
const struct port **sweep_choose_ports(size_t *count);

/* May load a record into @sweep, once it is known which nodes are @present. */
typedef int sweep_recall_fn(struct sweep *sweep, struct node_table *present, void *context,
			    struct steward_error *error);

/* Which counters to read. With the traffic counters among them, every port is asked. */
struct sweep_query {
	u32 counters;
	/* Also each switch's unit of transmit wait. */
	bool tick;
};

struct sweep_request {
	const struct port *local;
	struct selection *selection;
	struct sweep_query query;
	/* Optional */
	sweep_recall_fn *recall;
	void *context;
};

/*
 * Asks the SA for nodes and cables, lays them over what @sweep remembers, and reads the
 * selected ports. If LIDs move meanwhile, it begins again.
 */
int sweep_take(struct sweep *sweep, const struct sweep_request *request,
	       struct steward_error *error);

/* sweep_select.c */

/* The DESTs of a command line. Over several subnets, it keeps which have been found. */
struct selection {
	struct dest_names names;
	/* For each name and then each exclusion: words to add if it is on no subnet, or NULL. */
	char **hints;
	bool *found;
};

/* --between */
extern const struct option_table selection_options;
bool selection_is_between(void);

/* A bad argument is fatal. */
void selection_parse(struct selection *selection, int argc, char **argv);
/* Calls @named or @excluded for each node of @table that the command line means so. */
void selection_match(struct selection *selection, struct node_table *table, u64 self,
		     void (*named)(const struct node *node, void *context),
		     void (*excluded)(const struct node *node, void *context), void *context);
/* Selects the cables of the nodes that are named, or of all, but none of an excluded node. */
void sweep_select(struct sweep *sweep, struct selection *selection);
/* Calls @missing with a sentence for each name that was not found, and warns of exclusions. */
void selection_report(const struct selection *selection,
		      void (*missing)(const char *text, void *context), void *context);
/* The same, but a name that was not found is fatal. */
void selection_require(const struct selection *selection);
/* What to say if no trunk was selected; NULL if nothing was named. */
const char *selection_no_trunk(const struct selection *selection);
void selection_free(struct selection *selection);
bool sweep_node_has_selected_port(const struct sweep_node *node);

/* between.c: also selects the trunks on the shortest paths between the nodes that are named. */
void sweep_select_between(struct sweep *sweep);

/* sweep_read.c */

/* What a counter did between two readings. */
struct counter_rise {
	/* At least; its total if there is no baseline. */
	u64 count;
	bool has_baseline;
	/* It fell, so @count is since it was cleared. */
	bool cleared;
	/* It is at its maximum, and was there already. */
	bool stuck;
	bool was_stuck;
};

/* A job that asks a sweep's nodes. The caller closes a target's nest. */
struct nl_msg *sweep_begin_job(const struct sweep *sweep);
size_t sweep_open_target(struct nl_msg *msg, const struct sweep_node *node);
void sweep_put_port(struct nl_msg *msg, const struct sweep_port *port);
/* Frees @msg, and sends nothing if it has no @targets. */
int sweep_run_job(const struct sweep *sweep, struct nl_msg *msg, size_t targets, reply_fn result,
		  void *context, struct steward_error *error);

/*
 * Reads the selected ports, in place of any counters that they had. Returns -ESTALE if
 * LIDs have moved since the discovery, whose tables then may not agree with each other.
 */
int sweep_read(struct sweep *sweep, const struct sweep_query *query, struct steward_error *error);
struct counter_rise counter_rise(const struct steward_perf_reading *before,
				 const struct steward_perf_reading *after, unsigned int counter);

/* Since the port's baseline. */
static inline struct counter_rise sweep_rise(const struct sweep_port *port, unsigned int counter)
{
	return counter_rise(&port->baseline, &port->sample->counters, counter);
}

/* sweep_file.c: what is remembered. The caller frees the text, and the sweep even on failure. */

char *sweep_format(const struct sweep *sweep);
/* -EPROTONOSUPPORT if it is a later release's, and -ENOEXEC if it is some other file. */
int sweep_parse(struct sweep *sweep, const char *path, const char *text,
		struct steward_error *error);

#endif
