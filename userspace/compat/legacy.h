/* SPDX-License-Identifier: GPL-2.0-only */
/* The flags, configuration file and ways to fail that infiniband-diags' tools share. */
#ifndef IBSTEWARD_LEGACY_H
#define IBSTEWARD_LEGACY_H

#include "userspace/lib/cli.h"

#define LEGACY_STATUS_USAGE	2
#define LEGACY_STATUS_FAILED	255

/**
 * struct legacy_option - one flag
 * @name: its long form
 * @letter: its short form, or a number below 32 if it has none
 * @argument: what the usage calls its value, or NULL if it takes none
 * @help: a few words
 */
struct legacy_option {
	const char *name;
	int letter;
	const char *argument;
	const char *help;
};

/**
 * struct legacy_tool - one of the old command lines
 * @name: starts its error messages
 * @usage: what follows "[options]" in its usage; may have several lines
 * @examples: shown after the options, or NULL
 * @addressed: it has a destination, and so takes -L and -G
 * @options: its own flags, ending with one that has no name; or NULL
 * @option: gets each of those, with its value or NULL
 */
struct legacy_tool {
	const char *name;
	const char *usage;
	const char *examples;
	bool addressed;
	const struct legacy_option *options;
	void (*option)(int letter, const char *value);
};

/**
 * struct legacy_flags - the shared flags, but for -C, -P and -t, which go to &options
 * @by_guid: -G
 * @sm_lid: -s, or 0
 * @mkey: -y, IBSTEWARD_M_KEY if the tool is addressed, the file's, or 0
 * @pkey_index: -Y, or -1
 */
struct legacy_flags {
	bool by_guid;
	u32 sm_lid;
	u64 mkey;
	int pkey_index;
};

/*
 * Reads ibdiag.conf and the flags, and returns the index in @argv, which it
 * reorders, of the first other argument. From here on die() prints
 * "NAME: iberror: failed: ..." on standard output and exits with 255.
 */
int legacy_parse(const struct legacy_tool *tool, int argc, char **argv, struct legacy_flags *flags);
/* Prints the usage on standard error and exits with 2. */
__noreturn void legacy_usage(const struct legacy_tool *tool);
/* A number as these tools write it, where a leading 0 means octal; all of @text, never cut. */
bool legacy_read_number(const char *text, u64 *value);
/* The same, but dies unless it is one, and in range. */
u64 legacy_number(const char *name, const char *text, u64 lowest, u64 highest);

#endif
