/* SPDX-License-Identifier: GPL-2.0-only */
/* States, each kept once however many nodes have it. */
#ifndef IBSTEWARD_FLEET_POOL_H
#define IBSTEWARD_FLEET_POOL_H

#include "state.h"

/**
 * struct pool - distinct states; starts out zeroed
 * @states: in the order they came
 * @count: how many
 * @tree: finds one by its content
 */
struct pool {
	struct cc_state *states;
	size_t count;
	void *tree;
};

/* Takes over what @state holds, leaving it empty. Returns the index of that state. */
u32 pool_add(struct pool *pool, struct cc_state *state);
void pool_free(struct pool *pool);

#endif
