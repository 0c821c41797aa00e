/* SPDX-License-Identifier: GPL-2.0-only */
/* boot.conf: commands, each for some of the local ports. */
#ifndef IBSTEWARD_CONF_H
#define IBSTEWARD_CONF_H

#include "userspace/lib/command.h"
#include "userspace/nl/watch.h"

#define CONF_PATH		"/etc/ibsteward/boot.conf"
#define CONF_PROFILE_PATH	"/etc/ibsteward/profile.conf"
#define CONF_MAX_SIZE		(1024 * 1024)
#define CONF_MAX_LINES		1024

enum conf_kind {
	CONF_INVALID,
	CONF_SETTINGS,
	CONF_HOLD,
	CONF_INFORM,
};

/* A command that a line may have. A list of them ends with an empty one. */
struct conf_command {
	const struct command *command;
	enum conf_kind kind;
};

struct conf_line {
	char *origin;		/* "FILE:LINE" */
	struct selector ports;	/* empty for the InfiniBand and Omni-Path ports */
	struct selector prefix;	/* beside a -C, the ports whose presence the line depends on */
	const char *sa_key_file;
	enum conf_kind kind;
	char **words;		/* the command without -C and -P; ends with NULL */
	char *error;		/* why the line cannot be used, or NULL */
};

struct conf {
	char *text;		/* what the words point into */
	struct conf_line *lines;
	size_t count;
};

/* Takes over @text. Fails only past the limit: a bad line just gets its &conf_line.error. */
int conf_parse(const struct conf_command *allowed, const char *path, char *text, struct conf *conf,
	       struct steward_error *error);
/*
 * With a @path of NULL, reads CONF_PATH, which need not exist. If there is a
 * CONF_PROFILE_PATH, a last line holds it. After an error @conf is empty,
 * since the file may have named another profile.
 */
int conf_load(const struct conf_command *allowed, const char *path, struct conf *conf,
	      struct steward_error *error);
void conf_free(struct conf *conf);

/* Whether it matches any port that has been fetched. */
bool conf_selector_is_used(const struct selector *selector);
bool conf_line_is_for(const struct conf *conf, const struct conf_line *line,
		      const struct port *port);

#endif
