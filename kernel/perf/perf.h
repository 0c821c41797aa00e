/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sweep of an InfiniBand subnet: its cables from the SA's tables, and its
 * ports' counters from their performance agents. It sends Gets and nothing else.
 */
#ifndef STEWARD_PERF_PERF_H
#define STEWARD_PERF_PERF_H

#include "agent.h"
#include "core/fanout.h"
#include "mad/sa.h"
#include "schema/phy.h"

/*
 * The SA's tables come in batches, as a result for each record would cost more than
 * the MADs. One fits in a page, which is all that a dump gets when memory is short.
 */
#define STEWARD_TABLE_BATCH	32

/* A PortInfoRecord without its M_Key. */
struct steward_port_entry {
	u16 lid;
	u8 port;
	u8 lmc;
	struct steward_port_info info;
};

struct steward_table_batch {
	struct steward_result head;
	unsigned int count;
	union {
		struct steward_link_record links[STEWARD_TABLE_BATCH];
		struct steward_port_entry ports[STEWARD_TABLE_BATCH];
	};
};

/* For &steward_lookup.table. The job's results are batches. */
extern const struct steward_sa_table steward_link_table, steward_port_table;

/* Refuses a port that is not InfiniBand, by name. */
int steward_perf_check_port(const struct steward_port *port, struct steward_error *error);

/* Its link's speed, or 0, tells whether it has FEC counters. */
struct steward_perf_port {
	u8 num;
	u16 speed;
};

/* The data of a fan-out's target. */
struct steward_perf_target {
	struct steward_perf_agent agent;
	const struct steward_perf_port *ports;
	unsigned int count;
};

struct steward_perf_request {
	struct steward_fanout fanout;
	/* The mask of those that are wanted; others may come with them. */
	u32 counters;
	/* Also ask each switch for the unit of its transmit wait. */
	bool tick;
	/* Room for the ports of all targets. */
	struct steward_perf_port *ports;
	struct steward_perf_target targets[];
};

struct steward_perf_sample {
	u64 time_ns;
	struct steward_perf_reading reading;
	u8 port;
};

/* What one node said, with a sample for each port that was read. */
struct steward_perf_result {
	struct steward_result head;
	u32 target;
	/* Empty, or why some or all ports have no sample. */
	struct steward_error error;
	/* Its LID or another's may have changed since the request's were looked up. */
	bool moved;
	struct steward_perf_agent agent;
	bool has_tick;
	u8 tick;
	unsigned int count;
	struct steward_perf_sample samples[];
};

/* It is freed with its fan-out. */
struct steward_perf_request *steward_perf_request_alloc(struct steward_port *port, u32 targets,
							size_t ports);
void steward_perf_request_free(struct steward_fanout *fanout);

/* The physical layer of one node, for each port that has told anything. */
struct steward_phy_result {
	struct steward_result head;
	u32 target;
	/* Empty, or why it was given up. A node that lacks the registers has not failed. */
	struct steward_error error;
	unsigned int count;
	struct steward_phy ports[];
};

/* Has the request read the physical layer in place of counters. */
void steward_perf_request_phy(struct steward_perf_request *request);

#endif
