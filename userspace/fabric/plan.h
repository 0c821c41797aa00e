/* SPDX-License-Identifier: GPL-2.0-only */
/* How the fabric should be cabled. */
#ifndef IBSTEWARD_PLAN_H
#define IBSTEWARD_PLAN_H

#include "survey.h"

#define PLAN_PATH	"/etc/ibsteward/plan.csv"
#define PLAN_MAX_SIZE	(32 << 20)
#define PLAN_MAX_ROWS	(SWEEP_MAX_PORTS / 2)
#define PLAN_MAX_NAME	160

struct plan_end {
	char *name;
	/* Of @name in &plan.names. */
	u32 index;
	u8 port;
};

struct plan_row {
	struct plan_end ends[STEWARD_ENDS];
	/* Or 0. */
	u32 mbps;
	unsigned int line;
};

/* Starts out zeroed, which is no plan. */
struct plan {
	struct plan_row *rows;
	size_t count;
	/* Each once, in the order of strcasecmp(). They point into @text. */
	char **names;
	size_t name_count;
	char *text;
};

/* plan_file.c */

/* Takes over @text. The caller frees the plan even on failure. */
int plan_parse(struct plan *plan, const char *path, char *text, struct steward_error *error);
/* The index of @name in &plan.names, or -1. */
long plan_find_name(const struct plan *plan, const char *name);
void plan_free(struct plan *plan);
/* Prints the selected cables that are up. */
void plan_print(struct sweep *const *sweeps, size_t count);

/* plan.c */

/* Before cables_judge(): marks the cables that are as planned, and states their rates. */
void plan_mark(const struct plan *plan, struct sweep *sweep);

/* What the sweeps have seen of all that a plan may be about. */
enum plan_sight {
	PLAN_SEES_ALL,
	/* A subnet of the host's was not swept. */
	PLAN_SEES_SOME_SUBNETS,
	/* An SA hides nodes, so that nothing is known to be absent. */
	PLAN_SEES_PART,
};

/* After all subnets have been judged: adds where they differ. False if no node is there. */
bool plan_judge(const struct plan *plan, struct sweep *const *sweeps, size_t count,
		enum plan_sight sight, struct selection *selection, struct survey *survey);

#endif
