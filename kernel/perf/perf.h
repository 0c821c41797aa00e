/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sweep of an InfiniBand subnet: its cables from the SA's tables, and its
 * ports' counters from their performance agents. It sends Gets and nothing else.
 */
#ifndef STEWARD_PERF_PERF_H
#define STEWARD_PERF_PERF_H

#include "core/fanout.h"
#include "mad/perf.h"
#include "mad/sa.h"

/* The SA's tables come in batches, as a result for each record would cost more than the MADs. */
#define STEWARD_TABLE_BATCH	128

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

/**
 * struct steward_perf_port - a port to read; a target's data is a list of these
 * @num: 0 ends the list
 * @speed: of its link, or 0. It tells whether the link has FEC counters.
 */
struct steward_perf_port {
	u8 num;
	u16 speed;
};

/**
 * struct steward_perf_request - a fan-out that reads counters
 * @fanout: its targets are nodes
 * @counters: the mask of those that are wanted; others may come with them
 * @wide: in their widest form, even where the narrow one is not stuck
 * @tick: also ask each switch for the unit of its transmit wait
 * @ports: room for the targets' lists
 */
struct steward_perf_request {
	struct steward_fanout fanout;
	u32 counters;
	bool wide;
	bool tick;
	struct steward_perf_port ports[];
};

struct steward_perf_sample {
	u64 time_ns;
	struct steward_perf_reading reading;
	u8 port;
};

/**
 * struct steward_perf_result - what one node said
 * @head: for the job
 * @target: its place in the request
 * @error: empty, or why some or all ports have no sample
 * @has_tick: whether @tick counts
 * @tick: from PortSamplesControl
 * @count: of @samples
 * @samples: one for each port that was read
 */
struct steward_perf_result {
	struct steward_result head;
	u32 target;
	struct steward_error error;
	bool has_tick;
	u8 tick;
	unsigned int count;
	struct steward_perf_sample samples[];
};

/* With room for @entries in all the lists. It is freed with its fan-out. */
struct steward_perf_request *steward_perf_request_alloc(struct steward_port *port, size_t entries);

#endif
