/* SPDX-License-Identifier: GPL-2.0-only */
/* A command line, and the options that commands have in common. */
#ifndef IBSTEWARD_LINE_H
#define IBSTEWARD_LINE_H

#include "command.h"

extern const struct argp_option common_options[COMMON_OPTIONS + 1];

/**
 * struct line - the command line, taken apart
 * @values: of the common options; empty for one that takes none
 * @incomplete: the last word, if it is a common option that lacks its value
 * @argc: the number of other words
 * @argv: those words, the command's name first
 */
struct line {
	const char *values[COMMON_OPTIONS];
	const char *incomplete;
	int argc;
	char **argv;
};

/* Overwrites @words. What follows a name that the optional @is_foreign knows is left alone. */
void line_split(char **words, bool (*is_foreign)(const char *name), struct line *line);
/* Which common option &line.incomplete is. */
int line_incomplete_option(const struct line *line);
/* Fills &options, or dies. */
void line_apply_options(const struct line *line);

#endif
