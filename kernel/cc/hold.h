/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a wanted congestion state on a local port. No call may hold a port's lock. */
#ifndef STEWARD_CC_HOLD_H
#define STEWARD_CC_HOLD_H

#include "cc/plan.h"

#define STEWARD_HOLD_INTERVAL_MS	60000
#define STEWARD_HOLD_SETTLE_MS		30000

/**
 * struct steward_hold_wish - what to hold, and how firmly
 * @state: what the port shall have
 * @options: how to talk to its agent
 * @interval_ms: between checks
 * @settle_ms: how long after a change in the fabric to watch closely, and mend
 * @enforce: mend drift at all times
 */
struct steward_hold_wish {
	struct steward_cc_state *state;
	struct steward_cc_options options;
	u32 interval_ms;
	u32 settle_ms;
	bool enforce;
};

/* Takes over @wish->state if it succeeds. */
int steward_hold_set(struct steward_port *port, const struct steward_hold_wish *wish,
		     struct steward_error *error);
/* Returns how many profiles it ended. */
unsigned int steward_hold_release(struct steward_port *port);
unsigned int steward_hold_release_all(void);
/* Returns false if the port holds nothing. Touches no hardware. */
bool steward_hold_status(struct steward_port *port, struct steward_record *status);

extern const struct steward_feature steward_hold_feature;

#endif
