/* SPDX-License-Identifier: GPL-2.0-only */
/* Text files, however an editor saved them. */
#ifndef IBSTEWARD_TEXTFILE_H
#define IBSTEWARD_TEXTFILE_H

#include "cli.h"

/* A place in a file. */
struct textfile {
	const char *path;
	char *rest;		/* what has not been read yet */
	unsigned int line;	/* the one read last */
};

/*
 * Whether a file that is optional may be done without. Not if it or its folder
 * is a link that leads nowhere, as onto a share that is not mounted.
 */
bool path_is_absent(const char *path);
/* strerror(), unless such a link is the cause. */
const char *path_strerror(const char *path, int err);

/*
 * Both leave a string in *@text, for the caller to free: UTF-8 without a
 * byte-order mark, its lines ended by '\n'. The path "-" is standard input.
 * -EIO means that the file could not be read, and says nothing of its content.
 */
int textfile_read(const char *path, size_t limit, char **text, struct steward_error *error);
int textfile_decode(const char *path, const u8 *bytes, size_t len, char **text,
		    struct steward_error *error);

/* The next line that has more than blanks and a # comment, without those; or NULL. */
char *textfile_next_line(struct textfile *file);
/* Puts the file and line before the words in @error, and returns @err. */
int textfile_blame(const struct textfile *file, int err, struct steward_error *error);

/* Cuts the next word off *@rest, passing over any run of @separators; or NULL. */
char *text_next_word(char **rest, const char *separators);
/* All of @text, as OpenSM and infiniband-diags read a number: a leading 0 means octal. */
int text_c_number(const char *text, u64 *value);
/* What follows "@name=" in @word, or NULL. */
const char *text_value_of(const char *word, const char *name);
/* Without blanks at either end, nor a pair of quotes around it. */
char *text_unwrap(char *text);

#endif
