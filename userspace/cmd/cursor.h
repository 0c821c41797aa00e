/* SPDX-License-Identifier: GPL-2.0-only */
/* A place in the history that knows which load of the module it belongs to. */
#ifndef IBSTEWARD_CURSOR_H
#define IBSTEWARD_CURSOR_H

#include "userspace/lib/cli.h"

/* Written as "LOAD:SEQUENCE", with 16 hex digits and a decimal number. */
struct cursor {
	u64 load;
	u64 sequence;
};

/* Leaves @cursor alone unless it returns true. */
bool cursor_parse(const char *text, struct cursor *cursor);
char *cursor_format(const struct cursor *cursor);

/* A file that is missing or empty leaves @cursor alone. */
int cursor_load(const char *path, struct cursor *cursor, struct steward_error *error);
int cursor_save(const char *path, const struct cursor *cursor, struct steward_error *error);

#endif
