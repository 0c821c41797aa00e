/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A change of one port is an old and a new state, with whole attributes. It owns
 * only the fields in which the two differ, and a table is one such field.
 */
#ifndef IBSTEWARD_CC_UNDO_STATE_H
#define IBSTEWARD_CC_UNDO_STATE_H

#include "state.h"

/**
 * struct undo_finding - what a port has in the fields of a change; starts out zeroed
 * @not_old: some differ from the old state
 * @not_new: some differ from the new one
 * @foreign: names the first that differs from both, or is empty
 * @restore: the old values of those that the change has written. The caller frees it.
 */
struct undo_finding {
	bool not_old;
	bool not_new;
	char foreign[64];
	struct cc_state restore;
};

void undo_state_examine(struct undo_finding *finding, const struct cc_state *found,
			const struct cc_state *old, const struct cc_state *new,
			enum steward_wire wire);
/* Adds to @pool its state @index with the values of @values, in the fields that it has. */
u32 undo_state_overlay(struct cc_pool *pool, u32 index, const struct cc_state *values,
		       enum steward_wire wire);

#endif
