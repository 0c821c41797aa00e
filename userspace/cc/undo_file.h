/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that hold the old state of changes. Each change has a number higher
 * than any other's, so their order does not depend on the clock. Its file waits
 * from before the first Set, and is renamed when the change has finished. One
 * process at a time changes or undoes anything, so whatever the holder of the
 * lock finds waiting was cut short.
 */
#ifndef IBSTEWARD_CC_UNDO_FILE_H
#define IBSTEWARD_CC_UNDO_FILE_H

#include "access.h"
#include "snapshot.h"

#define UNDO_VERSION		1
#define UNDO_MAX_WAITING	100
#define UNDO_MAX_FINISHED	10

enum undo_kind {
	UNDO_WAITING,
	UNDO_FINISHED,
};

/* Starts out zeroed. */
struct undo_file {
	char *path;			/* NULL while it has no number */
	enum undo_kind kind;
	u32 number;
	struct snapshot snapshot;	/* the old and the new state of each port */
	char *began;
	char *device;			/* of the local port, as it was called then */
	u32 port;
	u64 guid;			/* that port's, or 0 */
	struct cc_access access;	/* how the ports were reached; never any key */
};

/* Waits for any other holder. The lock lasts as long as the process. */
int undo_files_lock(struct steward_error *error);
/* Whether another file can be stored, as far as that shows without writing. */
int undo_files_check_room(struct steward_error *error);
/* Their numbers, the latest first and then a 0, for the caller to free even after an error. */
int undo_files_list(enum undo_kind kind, u32 **numbers, struct steward_error *error);
u32 undo_files_next_number(void);
/* Removes the oldest finished ones that are too many. */
void undo_files_trim(void);

/* Notes the time, @port and @access, for a change that begins now. */
void undo_file_init(struct undo_file *file, const struct port *port,
		    const struct cc_access *access);
/* Sets its path, and leaves the disk alone. */
void undo_file_name(struct undo_file *file, enum undo_kind kind, u32 number);
/* -ENODATA for an empty file, which stands for a change whose old state was not stored. */
int undo_file_load(struct undo_file *file, struct steward_error *error);
int undo_file_parse(struct undo_file *file, const char *text, struct steward_error *error);
/* The caller frees the result. */
char *undo_file_format(struct undo_file *file);
/* Writes it in one step, or removes it if it has no ports. */
int undo_file_store(struct undo_file *file, struct steward_error *error);
/* The entry for @port, which was reached through the local port that wrote @via; or NULL. */
struct snapshot_port *undo_file_find(const struct undo_file *file, const struct undo_file *via,
				     const struct snapshot_port *port);
/* Whether the change leaves @port other than it was. */
bool undo_file_changes(const struct undo_file *file, const struct snapshot_port *port);
/* Takes out the entries that are true in @dropped. Returns whether there were any. */
bool undo_file_drop(struct undo_file *file, const bool *dropped);
void undo_file_free(struct undo_file *file);

#endif
