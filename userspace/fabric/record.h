/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where sweeps are remembered: a file for each subnet in the state folder, or the
 * files of --since and --save. A new record is first written beside the old one,
 * and takes its place only once the report is out. So a run that is killed, or
 * whose output is lost, leaves the next one to find the same.
 */
#ifndef IBSTEWARD_RECORD_H
#define IBSTEWARD_RECORD_H

#include "sweep.h"

/* Starts out zeroed, but for the first three members if the user has named files. */
struct record {
	/* To read and to write; either may be NULL. They differ only if they were named. */
	const char *since;
	const char *save;
	bool named;
	/* Why the old one was set aside, or NULL. */
	char *damage;
	/* The file that was read for this subnet, or NULL. */
	const char *loaded;
	char *found;
	char *target;
	char *draft;
};

/*
 * Keeps other runs from the folder of @path, or from the state folder's records if that
 * is NULL, until this one ends. One that holds it for too long is an error.
 */
int records_lock(const char *path, struct steward_error *error);
/* The paths of the state folder's records, ending with NULL. They last until the next call. */
char *const *records_list(void);

/* A sweep_recall_fn. -EXDEV if the file of --since is of another subnet. */
int record_recall(struct sweep *sweep, struct node_table *present, void *record,
		  struct steward_error *error);
int record_load(struct sweep *sweep, const char *path, struct steward_error *error);
int record_draft(struct record *record, const struct sweep *sweep, struct steward_error *error);
int record_commit(struct record *record, struct steward_error *error);
void record_free(struct record *record);

#endif
