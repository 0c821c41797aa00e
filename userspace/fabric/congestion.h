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

/**
 * struct load - what one port did towards its peer
 * @port: which
 * @wait: the rise of its transmit wait
 * @discards: and of its transmit discards
 * @waiting: the share of the time that it waited; a lower bound if there is @doubt
 * @sending: the share that it sent, or -1 if that is not known
 * @doubt: see there
 * @role: in the congestion
 * @root: of a victim, the likely one
 * @victims: of a root, how many it has
 * @pressure: of a root, the largest share that it or a port that feeds it waited
 */
struct load {
	const struct sweep_port *port;
	u64 wait;
	u64 discards;
	double waiting;
	double sending;
	enum load_doubt doubt;
	enum load_role role;
	const struct sweep_port *root;
	unsigned int victims;
	double pressure;
};

/**
 * struct congestion - a subnet's loads
 * @loads: those worth a line: roots, then by share of waiting, then by raw rise
 * @count: how many
 * @roots: how many of them are roots
 * @ports: how many ports were to be read
 * @ports_read: how many gave their transmit wait both times
 */
struct congestion {
	struct load *loads;
	size_t count;
	size_t roots;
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
