/* SPDX-License-Identifier: GPL-2.0-only */
/* The flags, configuration file and ways to fail that infiniband-diags' tools share. */
#ifndef IBSTEWARD_LEGACY_H
#define IBSTEWARD_LEGACY_H

#include "userspace/lib/command.h"

/* The shared flags, but for -C, -P and -t, which go to &options. */
struct legacy_flags {
	bool by_guid;
	u32 sm_lid;
	u64 mkey;	/* -y, IBSTEWARD_M_KEY if the tool is addressed, the file's, or 0 */
	int pkey_index;	/* -1 if not given */
};

extern struct legacy_flags legacy_flags;
/* The second is -L and -G, for the tools that have a destination. */
extern const struct option_table legacy_options, legacy_address_options;

/*
 * Reads ibdiag.conf. From here on die() prints "NAME: iberror: failed: ..." on
 * standard output and exits with 255.
 */
void legacy_prepare(const struct command *command, char **words);
/* Prints the usage on standard error and exits with 2. */
__noreturn void legacy_usage(void);
/* Reads @text as text_c_number() does, and wipes it: anyone can read a command line in /proc. */
bool legacy_take_key(char *text, u64 *key);
/* Dies unless @text is such a number, and in range. */
u64 legacy_number(const char *name, const char *text, u64 lowest, u64 highest);

#endif
