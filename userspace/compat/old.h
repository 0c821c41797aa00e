/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command lines of ibccconfig and ibccquery share. */
#ifndef IBSTEWARD_CC_OLD_H
#define IBSTEWARD_CC_OLD_H

#include "legacy.h"
#include "userspace/cc/request.h"

/* An attribute, as the old tools know it. */
struct old_operation {
	const char *name;	/* also heads ibccquery's output */
	const char *alias;
	const char *words;	/* for the line that reports a failure */
};

extern const struct old_operation old_operations[STEWARD_CC_ATTRIBUTES];

/* One command line. */
struct old_call {
	const char *operation;		/* as it was typed */
	enum ib_steward_cc_attribute attribute;
	const char *destination;	/* as it was typed */
	char **arguments;
	int count;
	struct dest dest;		/* after old_run(), with its LID */
	struct cc_access access;
	int pkey_index;			/* -1 if not given */
};

extern const struct option_table old_options;

void old_prepare(const struct command *command, char **words);
/* @attributes are those that the tool has operations for. */
void old_parse(u32 attributes, int argc, char **argv, struct old_call *call);
/* Like legacy_number(), but a refusal does not quote @text. */
u64 old_key(char *text);
/* Does @work on the destination and wipes the keys. A failure's reason goes to stderr. */
enum ib_steward_cc_failure old_run(struct old_call *call, const struct cc_work *work,
				   struct cc_state *state);
/* Ends with the line that scripts know. @verb is "query" or "config". */
__noreturn void old_fail(const struct old_call *call, enum ib_steward_cc_failure failure,
			 const char *verb);

#endif
