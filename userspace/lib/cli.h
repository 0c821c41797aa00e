/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line: options, commands and the ways to end. */
#ifndef IBSTEWARD_CLI_H
#define IBSTEWARD_CLI_H

#include "kernel/schema/text.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_DIFFERENT = 3,
};

/**
 * struct options - what applies to every command
 * @program: starts each error message
 * @command: its words, once they are known
 * @device: -C, or NULL
 * @port: -P, or -1
 * @json: -j
 * @timeout_ms: -t, or 0 for the module's default
 * @retries: --retries, or -1 for the module's default
 * @on_error: takes over from die() for commands with their own exit codes or
 *	      their own form of message; must not return
 */
struct options {
	const char *program;
	const char *command;
	const char *device;
	long port;
	bool json;
	u32 timeout_ms;
	int retries;
	void (*on_error)(enum exit_status status, const char *message);
};

extern struct options options;

/**
 * struct command - one line of --help
 * @name: its words: "cc set"
 * @arguments: what follows them, or NULL
 * @summary: one line
 * @help: what its own --help adds, or NULL
 * @run: gets its last word as argv[0], as getopt expects, and none of the
 *	 common options. Returns the exit status.
 * @on_error: becomes &options.on_error before any argument is looked at
 * @foreign: another tool's command line, which @run gets untouched, also
 *	     through a link of that name
 */
struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	const char *help;
	int (*run)(int argc, char **argv);
	void (*on_error)(enum exit_status status, const char *message);
	bool foreign;
};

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

struct option;
/* getopt_long() without short options, which dies on one that is unknown or incomplete. */
int next_option(int argc, char **argv, const struct option *known);
u64 parse_number(const char *name, const char *text, u64 lowest, u64 highest);
u16 parse_pkey(const char *name, const char *text);
void expect_no_options(int argc, char **argv);
void expect_no_arguments(int argc, char **argv);

#endif
