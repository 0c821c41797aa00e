/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Differences between states, and ports grouped by them. A live port is compared
 * by the module, which returns what cc_compare() does for two states at hand.
 */
#ifndef IBSTEWARD_CC_COMPARE_H
#define IBSTEWARD_CC_COMPARE_H

#include "fleet.h"

/* Each side's values where two states differ; a table is there whole. Starts out zeroed. */
struct cc_difference {
	struct cc_state found;
	struct cc_state wanted;
};

/*
 * Returns whether the states differ in a field that both have or, if @strict, in
 * which fields they have. Adds all such fields to @difference, unless that is NULL.
 */
bool cc_compare(const struct cc_state *found, const struct cc_state *wanted, bool strict,
		struct cc_difference *difference);

/* Settings that some ports have and a state leaves out, as masks: wholly, and in part. */
struct cc_gaps {
	u32 whole;
	u32 partial;
};

/* Adds to @gaps those of @node, whose number of ports may be unknown. */
void cc_gaps_find(struct cc_gaps *gaps, const struct cc_state *state, enum steward_wire wire,
		  const struct node *node);
/* In JSON, or else on standard error. */
void cc_gaps_show(const struct cc_gaps *gaps);

/* Targets that differ alike. */
struct cc_group {
	u32 found;	/* in the pool, their values in the fields that differ */
	u32 wanted;	/* in the pool, the other side's */
	size_t *targets;
	size_t count;
};

/* Starts out zeroed, but for the words. */
struct cc_groups {
	const char *wanted;		/* what the output calls the side that is compared with */
	const char *only_found;		/* the words for a setting that this side lacks */
	const char *only_wanted;	/* and for one that this side alone has */
	struct cc_pool pool;
	struct cc_group **groups;
	size_t count;
	size_t targets;			/* in all groups */
	void *tree;			/* owns the groups, and finds one by its difference */
};

/* Takes over @difference, leaving it empty. */
void cc_groups_add(struct cc_groups *groups, size_t target, struct cc_difference *difference);
/* What was read at a LID that then turned out to have moved may be another port's. */
void cc_groups_drop_failed(struct cc_groups *groups, const struct fleet *fleet);
/* By size, and then by first target. */
void cc_groups_sort(struct cc_groups *groups, bool smallest_first);
/* As lines of text, or as two members of the open object. */
void cc_groups_show_difference(const struct cc_groups *groups, const struct cc_group *group);
/* The list "groups", where each target is a port of @fleet. */
void cc_groups_show(const struct cc_groups *groups, const struct fleet *fleet);
void cc_groups_free(struct cc_groups *groups);

#endif
