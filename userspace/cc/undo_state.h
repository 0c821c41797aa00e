/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A change of one port is an old and a new state, with whole attributes. It owns
 * only the fields in which the two differ, and a table is one such field.
 */
#ifndef IBSTEWARD_CC_UNDO_STATE_H
#define IBSTEWARD_CC_UNDO_STATE_H

#include "state.h"

/* What a port has in the fields of a change. Starts out zeroed. */
struct undo_finding {
	bool not_old;			/* some differ from the old state */
	bool not_new;			/* some differ from the new one */
	char foreign[64];		/* names the first that differs from both, or is empty */
	struct cc_state restore;	/* the old values of those written; the caller frees it */
};

void undo_state_examine(struct undo_finding *finding, const struct cc_state *found,
			const struct cc_state *old, const struct cc_state *new,
			enum steward_wire wire);
/* Adds to @pool its state @index with the values of @values, in the fields that it has. */
u32 undo_state_overlay(struct cc_pool *pool, u32 index, const struct cc_state *values,
		       enum steward_wire wire);

#endif
