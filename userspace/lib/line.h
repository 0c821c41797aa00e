/* SPDX-License-Identifier: GPL-2.0-only */
/* A command line, and the options that commands have in common. */
#ifndef IBSTEWARD_LINE_H
#define IBSTEWARD_LINE_H

#include "command.h"

extern const struct argp_option common_options[COMMON_OPTIONS + 1];

struct line {
	const char *values[COMMON_OPTIONS];	/* empty for an option that takes none */
	const char *incomplete;			/* a last option that lacks its value */
	int argc;
	char **argv;				/* the other words, the command's name first */
};

/* Overwrites @words. What follows a name that the optional @is_foreign knows is left alone. */
void line_split(char **words, bool (*is_foreign)(const char *name), struct line *line);
/* Which common option &line.incomplete is. */
int line_incomplete_option(const struct line *line);
/* Fills &options, or dies. */
void line_apply_options(const struct line *line);

#endif
