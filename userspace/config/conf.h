/* SPDX-License-Identifier: GPL-2.0-only */
/* boot.conf: commands, each for some of the local ports. */
#ifndef IBSTEWARD_CONF_H
#define IBSTEWARD_CONF_H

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

/**
 * struct conf_line - one command
 * @origin: "FILE:LINE"
 * @ports: empty for the InfiniBand and Omni-Path ports
 * @prefix: if the line has a -C too, the ports whose presence it depends on
 * @sa_key_file: or NULL
 * @kind: what the command changes
 * @words: the command without -C and -P; ends with NULL
 * @error: why the line cannot be used, or NULL
 */
struct conf_line {
	char *origin;
	struct selector ports;
	struct selector prefix;
	const char *sa_key_file;
	enum conf_kind kind;
	char **words;
	char *error;
};

/**
 * struct conf - a whole file
 * @text: what the words point into
 * @lines: its commands
 * @count: how many
 */
struct conf {
	char *text;
	struct conf_line *lines;
	size_t count;
};

/* Takes over @text. Fails only past the limit: a bad line just gets its &conf_line.error. */
int conf_parse(const char *path, char *text, struct conf *conf, struct steward_error *error);
/*
 * With a @path of NULL, reads CONF_PATH, which need not exist. If there is a
 * CONF_PROFILE_PATH, a last line holds it. After an error @conf is empty,
 * since the file may have named another profile.
 */
int conf_load(const char *path, struct conf *conf, struct steward_error *error);
void conf_free(struct conf *conf);

/* Whether it matches any port that has been fetched. */
bool conf_selector_is_used(const struct selector *selector);
bool conf_line_is_for(const struct conf *conf, const struct conf_line *line,
		      const struct port *port);

#endif
