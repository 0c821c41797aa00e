/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of an InfiniBand performance agent. */
#ifndef STEWARD_SCHEMA_PERF_H
#define STEWARD_SCHEMA_PERF_H

#include "field.h"

/* The first twelve are numbered as their bits in CounterSelect. */
enum steward_perf_counter {
	STEWARD_PERF_SYMBOL_ERRORS,
	STEWARD_PERF_LINK_RECOVERIES,
	STEWARD_PERF_LINK_DOWNS,
	STEWARD_PERF_RECEIVE_ERRORS,
	STEWARD_PERF_REMOTE_PHYSICAL_ERRORS,
	STEWARD_PERF_RELAY_ERRORS,
	STEWARD_PERF_XMIT_DISCARDS,
	STEWARD_PERF_XMIT_CONSTRAINT_ERRORS,
	STEWARD_PERF_RECEIVE_CONSTRAINT_ERRORS,
	STEWARD_PERF_LINK_INTEGRITY_ERRORS,
	STEWARD_PERF_BUFFER_OVERRUNS,
	STEWARD_PERF_VL15_DROPPED,
	STEWARD_PERF_XMIT_WAIT,
	/* In units of 4 bytes. */
	STEWARD_PERF_XMIT_DATA,
	STEWARD_PERF_RECEIVE_DATA,
	STEWARD_PERF_FEC_UNCORRECTABLE,
	STEWARD_PERF_COUNTERS
};

/* The mask of those twelve, which every agent has. */
#define STEWARD_PERF_ERRORS	GENMASK(STEWARD_PERF_VL15_DROPPED, 0)
/* As a port's number: the sums over a switch's ports. */
#define STEWARD_PERF_ALL_PORTS	0xff

/**
 * struct steward_perf_reading - what the answers about one port said; zero it first
 * @values: by enum steward_perf_counter
 * @bits: the width of each, at whose maximum it sticks; 0 if it has not been read
 */
struct steward_perf_reading {
	u64 values[STEWARD_PERF_COUNTERS];
	u8 bits[STEWARD_PERF_COUNTERS];
};

/* A counter that the link watch follows has the same name there. */
extern const struct steward_name steward_perf_counter_names[];

#endif
