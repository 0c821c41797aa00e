/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting ports back as they were before a change: at once, or from its file later. */
#ifndef IBSTEWARD_CC_UNDO_H
#define IBSTEWARD_CC_UNDO_H

#include "fleet.h"
#include "undo_file.h"

/**
 * struct undo - one change that may have to be taken back; starts out zeroed
 * @file: what is on disk: the ports that may not have their old state
 * @stored: the last attempt to write @file worked
 * @fleet: the ports, with their old states, and how their rollback fared
 * @new_of: for each, the index of the state that the change gives it
 * @forced: for each, whether to restore it whatever it is found to have
 * @endings: for each, what it is known to have
 */
struct undo {
	struct undo_file file;
	bool stored;
	struct fleet fleet;
	u32 *new_of;
	bool *forced;
	enum ending *endings;
};

/* --wait-for-port */
extern const struct option_table undo_options;
bool undo_options_given(void);

/* Tells of any file that waits for "cc undo". */
void undo_warn_of_waiting(void);

/* Reads the old state of the ports of @change. Those that fail are left out of its later jobs. */
void undo_read(struct undo *undo, struct fleet *change);
/* Writes the file, or warns that it cannot. */
void undo_store(struct undo *undo);
/* Once @change has been written: takes back all of it, or with @failed_only its failed ports. */
void undo_roll_back(struct undo *undo, const struct fleet *change, bool failed_only);

/* The same for a file that has been loaded. With @force, others' changes are overwritten. */
void undo_finish(struct undo *undo, bool force);

/* Into an open object: how the rollback fared. */
void undo_print(const struct undo *undo, const char *prefix);
/* On standard error: which ports were not restored, and how to go on. */
void undo_complain(const struct undo *undo);
void undo_free(struct undo *undo);

#endif
