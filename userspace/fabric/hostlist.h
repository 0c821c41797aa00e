/* SPDX-License-Identifier: GPL-2.0-only */
/* Host lists as Slurm and ClusterShell write them: "gpu[001-064,070]". */
#ifndef IBSTEWARD_HOSTLIST_H
#define IBSTEWARD_HOSTLIST_H

#include "userspace/lib/cli.h"

#define HOSTLIST_MAX_NAMES	262144
#define HOSTLIST_MAX_LEN	255

/* Like strsep() at commas, but not at those in brackets. */
char *hostlist_next(char **rest);
/*
 * Calls @each for every name of one item, until it fails. Brackets that do not
 * begin with a digit are left as they are. A bad item leads to no call at all.
 */
int hostlist_expand(const char *item,
		    int (*each)(const char *name, void *context, struct steward_error *error),
		    void *context, struct steward_error *error);
/* A list of @names, each once. The caller frees it. */
char *hostlist_fold(char *const *names, size_t count);

#endif
