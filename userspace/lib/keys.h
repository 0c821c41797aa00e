/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keys come from a file or the environment, because anyone can read a command
 * line. No message quotes one, not even a mistyped one.
 */
#ifndef IBSTEWARD_KEYS_H
#define IBSTEWARD_KEYS_H

#include "cli.h"

enum key_kind {
	KEY_CC,
	KEY_M,
	KEY_VS,
	KEY_SA,
	KEY_NEW_CC,	/* the one to install */
};

struct port_key {
	u64 guid;
	u64 key;
};

/* OpenSM's guid2cckey, guid2mkey or guid2vskey. Starts out zeroed. */
struct key_table {
	bool given;		/* there is such a file, though it may be empty */
	struct port_key *ports;	/* in order of GUID */
	size_t count;
};

/*
 * Reads a key from the file @path ("-" is standard input) or, if that is NULL,
 * from the environment. Returns false and leaves *@key alone if neither gives
 * one, and dies on one that is unreadable or malformed.
 */
bool key_read(enum key_kind kind, const char *path, u64 *key);
/* The same, but a file may instead have a key for each port. That goes to @table. */
bool keys_read(enum key_kind kind, const char *path, u64 *key, struct key_table *table);
/* From --sa-key-file or the environment, read once; 0 if there is none. */
u64 key_of_sa(void);

/* A file's text, which it changes: one number, or if @table is not NULL, perhaps a table. */
int key_parse(const char *path, char *text, u64 *key, struct key_table *table,
	      struct steward_error *error);
/* NULL if the table has none for the port. */
const u64 *key_table_find(const struct key_table *table, u64 guid);
void key_table_wipe(struct key_table *table);

#endif
