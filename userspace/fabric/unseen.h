/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The subnets that could not be swept. A fault does not end when it goes out of sight,
 * so what is remembered is judged again, as of its own time, and marked as not seen.
 */
#ifndef IBSTEWARD_UNSEEN_H
#define IBSTEWARD_UNSEEN_H

#include "survey.h"

/* Starts out zeroed. */
struct unseen {
	/* Each is rewound. */
	struct sweep *sweeps;
	size_t count;
};

/* Takes over @sweep, and leaves it zeroed. */
void unseen_add(struct unseen *unseen, struct sweep *sweep);
/* Adds that record, if it can be read and -C does not mean another. */
void unseen_load(struct unseen *unseen, const char *path);
/* Marks the verdicts on these subnets' nodes, or @all. @recalled is as in struct verdict. */
void unseen_mark(const struct unseen *unseen, struct survey *survey, bool all, bool recalled);
void unseen_free(struct unseen *unseen);

#endif
