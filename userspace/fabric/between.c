// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trunks on the shortest paths between some nodes. The forwarding tables are not
 * read, so these are the trunks that a minimal routing could choose.
 *
 * It is a breadth-first search from each switch that has such a node, and then a walk
 * back from the others. Each bit of a word stands for one search, so 64 run at once.
 */
#include "sweep.h"

#define BATCH	64

struct search {
	struct sweep *sweep;
	/* Whether a trunk that is down still counts as a way. */
	bool with_dead;
	struct sweep_node **switches;
	size_t count;
	/* By node: its index in @switches. */
	u32 *index_of;
	/* By switch: whether paths end there. */
	bool *ends;
};

static size_t index_of(const struct search *search, const struct sweep_node *node)
{
	return search->index_of[node - search->sweep->nodes];
}

/* The other end, if @port has a trunk that counts. */
static struct sweep_port *across(const struct search *search, const struct sweep_port *port)
{
	struct sweep_port *far = search->with_dead ? sweep_far_end(port) : port->peer;

	return far && sweep_is_switch(far->owner) ? far : NULL;
}

static u64 *new_masks(const struct search *search)
{
	return allocated(calloc(search->count + 1, sizeof(u64)));
}

/* For each switch, the searches that first reach it one hop after @level; or NULL if none do. */
static u64 *step_forward(const struct search *search, const u64 *level, u64 *seen)
{
	const struct sweep_port *port, *far;
	u64 *next = new_masks(search), any = 0;

	for (size_t i = 0; i < search->count; i++) {
		if (!level[i])
			continue;
		sweep_for_each_port(search->switches[i], port) {
			far = across(search, port);
			if (far)
				next[index_of(search, far->owner)] |= level[i];
		}
	}
	for (size_t i = 0; i < search->count; i++) {
		next[i] &= ~seen[i];
		seen[i] |= next[i];
		any |= next[i];
	}
	if (any)
		return next;
	free(next);
	return NULL;
}

/* Selects the trunks by which the searches that lead on to an end came from @before to @level. */
static void step_back(const struct search *search, const u64 *level, const u64 *before,
		      u64 *leads_on)
{
	struct sweep_port *port, *far;
	u64 useful, came;

	for (size_t i = 0; i < search->count; i++) {
		useful = search->ends[i] ? level[i] : level[i] & leads_on[i];
		if (!useful)
			continue;
		sweep_for_each_port(search->switches[i], port) {
			far = across(search, port);
			came = far ? useful & before[index_of(search, far->owner)] : 0;
			if (!came)
				continue;
			leads_on[index_of(search, far->owner)] |= came;
			if (!port->owner->excluded && !far->owner->excluded) {
				port->selected = true;
				far->selected = true;
			}
		}
	}
}

/* Searches from the next ends, beginning at the switch @next. Returns where to go on. */
static size_t search_batch(const struct search *search, size_t next)
{
	u64 *seen = new_masks(search), *leads_on = new_masks(search);
	u64 **levels = NULL, *level = new_masks(search);
	size_t depth = 0;

	for (unsigned int bit = 0; next < search->count && bit < BATCH; next++) {
		if (search->ends[next])
			level[next] = BIT_ULL(bit++);
		seen[next] = level[next];
	}
	for (; level; level = step_forward(search, level, seen)) {
		levels = array_grow(levels, depth, sizeof(*levels));
		levels[depth++] = level;
	}
	while (--depth) {
		step_back(search, levels[depth], levels[depth - 1], leads_on);
		free(levels[depth]);
	}
	free(levels[0]);
	free(levels);
	free(leads_on);
	free(seen);
	return next;
}

static void search_all(const struct search *search)
{
	for (size_t next = 0; next < search->count;)
		next = search_batch(search, next);
}

static bool is_end(const struct sweep_node *node)
{
	return node->named && !node->excluded;
}

/* Returns whether any trunk is down. */
static bool find_switches(struct search *search)
{
	const struct sweep_port *port, *far;
	struct sweep_node *node;
	bool dead = false;

	sweep_for_each_node(search->sweep, node) {
		if (!sweep_is_switch(node))
			continue;
		search->ends[search->count] = is_end(node);
		sweep_for_each_port(node, port) {
			far = sweep_far_end(port);
			if (far && sweep_is_switch(far->owner))
				dead |= !port->peer;
			else if (far && is_end(far->owner))
				search->ends[search->count] = true;
		}
		search->index_of[node - search->sweep->nodes] = search->count;
		search->switches[search->count++] = node;
	}
	return dead;
}

void sweep_select_between(struct sweep *sweep)
{
	size_t room = sweep->node_count + 1;
	struct search search = {
		.sweep = sweep,
		.switches = allocated(calloc(room, sizeof(*search.switches))),
		.index_of = allocated(calloc(room, sizeof(*search.index_of))),
		.ends = allocated(calloc(room, sizeof(*search.ends))),
	};
	bool dead = find_switches(&search);

	/* Both the way that a dead trunk used to be, and the detour around it. */
	search_all(&search);
	search.with_dead = dead;
	if (dead)
		search_all(&search);
	free(search.switches);
	free(search.index_of);
	free(search.ends);
}
