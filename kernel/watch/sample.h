/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the driver for a port's state and counters. All of it may sleep; hold no lock. */
#ifndef STEWARD_WATCH_SAMPLE_H
#define STEWARD_WATCH_SAMPLE_H

#include <rdma/opa_smi.h>

#include "core/port.h"
#include "schema/watch.h"

/**
 * struct steward_sample - what a port said
 * @link: its attributes alone, if @link_read
 * @link_read: the driver answered
 * @read: bit n is set if counter n has a value
 * @values: by enum ib_steward_counter
 * @ifindex: on RoCE, whose link-downs those are
 * @request: room for asking, so that a poll allocates nothing
 * @response: likewise
 */
struct steward_sample {
	struct steward_link link;
	bool link_read;
	unsigned long read;
	u64 values[STEWARD_COUNTERS];
	int ifindex;
	struct opa_mad request;
	struct opa_mad response;
};

/* Where @counter sticks, or 0 if a port of this kind has none. */
u64 steward_sample_limit(const struct steward_port *port, enum ib_steward_counter counter);
/* The counters that the performance agent has. Only they can be cleared. */
unsigned long steward_sample_agent_counters(const struct steward_port *port);
void steward_sample_take(struct steward_port *port, struct steward_sample *sample, bool ask_agent);
/* After steward_sample_take(). Only the next sample tells whether it worked. */
void steward_sample_clear(struct steward_port *port, struct steward_sample *sample,
			  unsigned long counters);

#endif
