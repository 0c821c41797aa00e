/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Large JSON documents, a value at a time. As a tree, a document can take 80
 * times its size, so only values of a bounded size are ever made into one.
 */
#ifndef IBSTEWARD_JSONFILE_H
#define IBSTEWARD_JSONFILE_H

#include <jansson.h>

#include "cli.h"

#define JSONFILE_MAX_VALUE	(1024 * 1024)
#define JSONFILE_MAX_MEMBERS	65536

/* A place in a document. */
struct jsonfile {
	const char *text;
	const char *at;		/* what comes next, which is never white space */
	const char *end;
	unsigned int line;	/* of the error, if the text is not JSON */
};

/* Must read one value from @file. @name is NULL in a list. */
typedef int jsonfile_member_fn(struct jsonfile *file, const char *name, void *context,
			       struct steward_error *error);

void jsonfile_open(struct jsonfile *file, const char *text);
/* Reads the next value. The caller drops *@value, which is NULL on error. */
int jsonfile_value(struct jsonfile *file, json_t **value, struct steward_error *error);
/* The same without a tree. A negative number is taken modulo 2^64. */
int jsonfile_integer(struct jsonfile *file, u64 *value, struct steward_error *error);
int jsonfile_string(struct jsonfile *file, char *text, size_t size, struct steward_error *error);
/* Reads the object or list that begins with @bracket, calling @each for every member. */
int jsonfile_members(struct jsonfile *file, char bracket, jsonfile_member_fn *each, void *context,
		     struct steward_error *error);
/* Fails if anything follows. */
int jsonfile_end(struct jsonfile *file, struct steward_error *error);
/* -EPROTONOSUPPORT for a newer release's file, which is not damaged and must be left alone. */
int jsonfile_check_version(u64 found, unsigned int newest, struct steward_error *error);

/* Small documents that the tool keeps for itself. */

/* Checks "format" and "version". The caller drops *@root. */
int json_parse_document(const char *text, const char *format, int version, json_t **root,
			struct steward_error *error);
/* An object with a member for each field, and back. */
json_t *json_of_record(const struct steward_record *record);
int json_to_record(json_t *object, const struct steward_schema *schema,
		   struct steward_record *record, struct steward_error *error);

#endif
