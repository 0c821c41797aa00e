// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "userspace/lib/array.h"
#include "pool.h"

struct pool_entry {
	struct cc_state state;
	u32 index;
};

static int compare_bytes(const void *a, const void *b, size_t len)
{
	return len ? memcmp(a, b, len) : 0;
}

static int compare_entries(const void *left, const void *right)
{
	const struct cc_state *a = &((const struct pool_entry *)left)->state;
	const struct cc_state *b = &((const struct pool_entry *)right)->state;

	return compare_numbers(a->count, b->count) ?:
	       compare_numbers(a->entry_count, b->entry_count) ?:
	       compare_bytes(a->entries, b->entries, a->entry_count * sizeof(*a->entries)) ?:
	       compare_bytes(a->records, b->records, a->count * sizeof(*a->records));
}

u32 pool_add(struct pool *pool, struct cc_state *state)
{
	struct pool_entry *entry = allocated(malloc(sizeof(*entry)));
	struct pool_entry **found;

	*entry = (struct pool_entry){ *state, pool->count };
	found = allocated(tsearch(entry, &pool->tree, compare_entries));
	if (*found != entry) {
		free(entry);
		cc_state_free(state);
		return (*found)->index;
	}
	pool->states = array_grow(pool->states, pool->count, sizeof(*state));
	pool->states[pool->count++] = *state;
	*state = (struct cc_state){};
	return entry->index;
}

void pool_free(struct pool *pool)
{
	size_t i;

	tdestroy(pool->tree, free);
	for (i = 0; i < pool->count; i++)
		cc_state_free(&pool->states[i]);
	free(pool->states);
	*pool = (struct pool){};
}
