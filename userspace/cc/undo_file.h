/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that let a rollback outlive the tool. Each change has its own, with
 * a number higher than any before, and its process holds a lock on that number.
 * So a file without a lock waits for "cc undo".
 */
#ifndef IBSTEWARD_CC_UNDO_FILE_H
#define IBSTEWARD_CC_UNDO_FILE_H

#include "access.h"
#include "snapshot.h"

#define UNDO_VERSION	1

/**
 * struct undo_file - starts out zeroed
 * @path: NULL while it has no number
 * @snapshot: the old and the new state of each port
 * @began: when the change did, as text
 * @device: the name that the local port's device had
 * @port: that port's number
 * @guid: and its GUID, or 0
 * @access: how the ports were reached; never any key
 */
struct undo_file {
	char *path;
	struct snapshot snapshot;
	char *began;
	char *device;
	u32 port;
	u64 guid;
	struct cc_access access;
};

/* The numbers of the files that wait, the latest first. The caller frees *@numbers. */
size_t undo_files_waiting(u32 **numbers);
char *undo_file_path(u32 number);

/* Notes the time, @port and @access, for a change that begins now. */
void undo_file_init(struct undo_file *file, const struct port *port,
		    const struct cc_access *access);
/* Takes the lock of a file that waits. -EAGAIN if another process was quicker. */
int undo_file_claim(struct undo_file *file, u32 number, struct steward_error *error);
int undo_file_load(struct undo_file *file, struct steward_error *error);
int undo_file_parse(struct undo_file *file, const char *text, struct steward_error *error);
/* The caller frees the result. */
char *undo_file_format(struct undo_file *file);
/* Writes it in one step, or removes it if it has no ports. */
int undo_file_store(struct undo_file *file, struct steward_error *error);
void undo_file_free(struct undo_file *file);

#endif
