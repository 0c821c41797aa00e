/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a subnet is congested, from two readings of its counters. Without the
 * forwarding tables, a root is only likely.
 */
#ifndef IBSTEWARD_CONGESTION_H
#define IBSTEWARD_CONGESTION_H

#include "sweep.h"

#define CONGESTION_COUNTERS	(BIT(STEWARD_PERF_XMIT_WAIT) | BIT(STEWARD_PERF_XMIT_DATA) | \
				 BIT(STEWARD_PERF_XMIT_DISCARDS))

enum load_role {
	ROLE_NONE,
	ROLE_VICTIM,
	/* The roots */
	ROLE_SLOW_RECEIVER,
	ROLE_INCAST,
	ROLE_FULL_TRUNK,
	ROLE_DEGRADED_LINK,
};

/* Why a port's share of time waiting is not known. */
enum load_doubt {
	DOUBT_NONE,
	DOUBT_UNIT,
	DOUBT_WRONG_UNIT,
	DOUBT_STUCK,
	DOUBT_NO_COUNTER,
};

/* What one port did towards its peer. */
struct load {
	const struct sweep_port *port;
	/* The rises of its transmit wait and transmit discards. */
	u64 wait;
	u64 discards;
	/* Shares of the time. With @doubt the first is a lower bound; -1 is not known. */
	double waiting;
	double sending;
	enum load_doubt doubt;
	enum load_role role;
	/* Of a victim, the likely one. */
	const struct sweep_port *root;
	/* Of a root: how many, and the largest share that it or a port that feeds it waited. */
	unsigned int victims;
	double pressure;
};

struct congestion {
	/* Those worth a line: the roots, then by share of waiting, then by raw rise. */
	struct load *loads;
	size_t count;
	size_t roots;
	/* Ports that were to be read, and that gave their transmit wait both times. */
	size_t ports;
	size_t ports_read;
};

static inline bool load_is_root(const struct load *load)
{
	return load->role > ROLE_VICTIM;
}

/* @before has the sweep's samples of the first reading. The caller frees the loads. */
void congestion_find(struct congestion *congestion, const struct sweep *sweep,
		     const struct sweep_sample *before);

#endif
