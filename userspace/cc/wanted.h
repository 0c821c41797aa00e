/* SPDX-License-Identifier: GPL-2.0-only */
/* The FILE of apply, diff and hold: a profile or a snapshot. */
#ifndef IBSTEWARD_FLEET_WANTED_H
#define IBSTEWARD_FLEET_WANTED_H

#include "request.h"
#include "profile.h"
#include "snapshot.h"

/**
 * struct wanted - what ports shall have
 * @is_snapshot: whether @snapshot counts, or @profile
 * @profile: one state for all
 * @snapshot: one for each
 * @states: those of either
 * @state_count: how many
 */
struct wanted {
	bool is_snapshot;
	struct profile profile;
	struct snapshot snapshot;
	const struct cc_state *states;
	size_t state_count;
};

/* Reads the file, and the keys that go with it into @access. Dies if either is bad. */
void wanted_load(struct wanted *wanted, const char *path, struct cc_access *access);
/* Dies if the file is not for @port's kind of fabric. */
void wanted_check(const struct wanted *wanted, const struct port *port);
/* The index in &wanted.states for @node, or -1 if the file has nothing for it. */
long wanted_state_of(const struct wanted *wanted, const struct node *node);
/* The attributes that the file sets, as STEWARD_CC_BIT()s. */
u32 wanted_attributes(const struct wanted *wanted);
void wanted_free(struct wanted *wanted);

#endif
