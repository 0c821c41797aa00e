/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting ports back as they were before a change: at once, or from its file later. */
#ifndef IBSTEWARD_CC_UNDO_H
#define IBSTEWARD_CC_UNDO_H

#include "fleet.h"
#include "undo_file.h"

struct undo_port {
	u32 old;	/* indexes in the pool of the file */
	u32 new;
	bool forced;	/* give it the whole old state, whatever it is found to have */
};

/* One change that may have to be taken back. Starts out zeroed. */
struct undo {
	struct undo_file file;		/* the ports that may not have their old state */
	bool locked;			/* this process may change the files */
	bool stored;			/* @file is on disk as it stands */
	bool kept;			/* it has finished, and "cc undo --last" can take it back */
	bool store_failed;		/* some file is wrong, and the user has been told */
	struct fleet fleet;		/* the ports, and how their rollback fared */
	struct undo_port *ports;
	enum ending *endings;		/* what each is known to have */
	const struct undo_file *later;	/* the waiting files of later changes, the latest first */
	size_t later_count;
	struct cc_pool found;		/* what the rollback has read */
	struct cc_pool restores;	/* what the rollback writes */
};

/* Recording a change, in undo_record.c, in the order of the calls. */

/* Dies as undo_begin() would, and touches nothing. */
void undo_check_room(void);
/* Takes the lock. If the old state is to be @kept, dies unless there is room for it. */
void undo_begin(struct undo *undo, const struct fleet *change, bool kept);
/* Reads the old state of the ports of @change. Those that fail are left out of its later jobs. */
void undo_read(struct undo *undo, struct fleet *change);
/* Dies if it cannot. */
void undo_store(struct undo *undo);
/*
 * For a change that has finished: ends the wait of earlier ones wherever it has
 * written over them, and keeps it for "cc undo --last", @with_failed ports or without.
 */
void undo_commit(struct undo *undo, const struct fleet *change, bool with_failed);
/* Tells of any other file that waits for "cc undo". */
void undo_warn_of_waiting(const struct undo *undo);

/* Taking it back, in undo.c. */

/* --wait-for-port */
extern const struct option_table undo_options;
extern bool undo_options_given;

/* Makes room for the ports of &undo.fleet. */
void undo_allocate(struct undo *undo);
struct snapshot_port undo_entry_of(const struct undo *undo, size_t i);
/* Leaves waiting only the ports that @change has written, or with @failed_only failed to. */
void undo_keep_written(struct undo *undo, const struct fleet *change, bool failed_only);
/* Restores those. */
void undo_roll_back(struct undo *undo);
/*
 * The same for a file that has been loaded. With @force, others' changes are
 * overwritten. A port that a later file still has is left waiting. A dry run only
 * reads. Fails only if no port can be tried.
 */
int undo_finish(struct undo *undo, bool force, struct steward_error *error);

/* Into an open object: how the rollback fared. */
void undo_print(const struct undo *undo, const char *prefix);
/* The file that still holds an old state to be restored, or NULL. */
const char *undo_left(const struct undo *undo);
/* On standard error: which ports were not restored, and how to go on. */
void undo_complain(const struct undo *undo);
void undo_free(struct undo *undo);

#endif
