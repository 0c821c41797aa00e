/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keys come from a file or the environment, because anyone can read a command
 * line. No message quotes one, not even a mistyped one.
 */
#ifndef IBSTEWARD_KEYS_H
#define IBSTEWARD_KEYS_H

#include "cli.h"

/**
 * enum key_kind - which key, with its option and its variable
 * @KEY_CC: --cc-key-file, IBSTEWARD_CC_KEY
 * @KEY_M: --m-key-file, IBSTEWARD_M_KEY
 * @KEY_SA: --sa-key-file, IBSTEWARD_SA_KEY
 * @KEY_NEW_CC: key=@FILE, IBSTEWARD_NEW_CC_KEY: the CC_Key to install
 */
enum key_kind {
	KEY_CC,
	KEY_M,
	KEY_SA,
	KEY_NEW_CC,
};

/*
 * Reads a key from the file @path ("-" is standard input) or, if that is NULL,
 * from the environment. Returns false and leaves *@key alone if neither gives
 * one, and dies on one that is unreadable or malformed.
 */
bool key_read(enum key_kind kind, const char *path, u64 *key);

/* One number, with any white space and #-comments around it. Changes @text. */
int key_parse(char *text, u64 *key);

#endif
