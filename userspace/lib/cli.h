/* SPDX-License-Identifier: GPL-2.0-only */
/* The common options, messages, and the ways to end. */
#ifndef IBSTEWARD_CLI_H
#define IBSTEWARD_CLI_H

#include "kernel/schema/text.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_DIFFERENT = 3,
};

/* What applies to every command. */
struct options {
	const char *program;	/* starts each error message */
	const char *command;	/* its words, once they are known */
	const char *device;
	long port;		/* -1 if not given */
	bool json;
	bool brief;
	bool dry_run;
	bool offline;		/* succeed where the module would first be asked */
	u32 timeout_ms;		/* 0 for the module's default */
	int retries;		/* -1 for the module's default */
	const char *sa_key_file;
	/* Takes over from die(), for a command with exit codes of its own. It must not return. */
	void (*on_error)(enum exit_status status, const char *message);
};

extern struct options options;

/* Control characters in a message are escaped, so it may quote what users wrote. */
__printf(1, 2) void complain(const char *fmt, ...);
__printf(2, 3) __noreturn void die(enum exit_status status, const char *fmt, ...);
/* For a command line of the wrong shape: points to the command's help. */
__printf(1, 2) __noreturn void die_usage(const char *fmt, ...);
/* For the wire layer's refusals of what the user wrote. */
void die_if_refused(int err, const struct steward_error *error);
/* Ends the program if @pointer, the result of an allocation, is NULL. */
void *allocated(void *pointer);
/* Dies if any output was lost: a snapshot that met a full disk must not pass for a whole one. */
void flush_output(void);

u64 parse_number(const char *name, const char *text, u64 lowest, u64 highest);
/* The same for milliseconds, which may also be written with a unit. */
u64 parse_ms(const char *name, const char *text, u64 lowest, u64 highest);
u16 parse_pkey(const char *name, const char *text);

#endif
