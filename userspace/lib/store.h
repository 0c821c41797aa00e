/* SPDX-License-Identifier: GPL-2.0-only */
/* Files that the tool writes, and what it keeps between runs. */
#ifndef IBSTEWARD_STORE_H
#define IBSTEWARD_STORE_H

#include "cli.h"

/* $IBSTEWARD_STATE_DIR, or else /var/lib/ibsteward. */
const char *store_dir(void);
/* The path of @name in that folder. The caller frees the result. */
char *store_path(const char *name);
/* Creates the folder if it is missing, and lets every user reach the files in it. */
int store_prepare(struct steward_error *error);
/* Until the program ends. Each device has its own unit, and they run at the same time. */
void store_lock(void);

/*
 * Makes @text the content of @path in one step: a reader, even after a power
 * cut, finds the old file or the new one whole. A file keeps its mode, a link
 * is followed, and a device or a pipe is just written to.
 */
int store_replace(const char *path, const char *text, struct steward_error *error);
/* The same for a file that every user must be able to read. */
int store_publish(const char *path, const char *text, struct steward_error *error);
/* Both last likewise. A file that is not there to be removed is no error. */
int store_rename(const char *from, const char *to, struct steward_error *error);
int store_remove(const char *path, struct steward_error *error);

#endif
