/* SPDX-License-Identifier: GPL-2.0-only */
/* Commands, and the option tables from which their parsing, help and completion come. */
#ifndef IBSTEWARD_COMMAND_H
#define IBSTEWARD_COMMAND_H

#include <argp.h>

#include "cli.h"

/* The key of a table's first option that has no letter. */
#define OPTION_FIRST	0x100
#define OPTION_TABLES	8

enum common_option {
	COMMON_DEVICE,
	COMMON_PORT,
	COMMON_TIMEOUT,
	COMMON_RETRIES,
	COMMON_SA_KEY_FILE,
	COMMON_JSON,
	COMMON_BRIEF,
	COMMON_DRY_RUN,
	COMMON_HELP,
	COMMON_VERSION,
	COMMON_OPTIONS
};

/* Which of those mean something to a command. It refuses the others. */
#define TAKES_PORTS	(BIT(COMMON_DEVICE) | BIT(COMMON_PORT))
#define TAKES_TIMEOUT	BIT(COMMON_TIMEOUT)
#define TAKES_PATIENCE	(TAKES_TIMEOUT | BIT(COMMON_RETRIES))
#define TAKES_SA_KEY	BIT(COMMON_SA_KEY_FILE)
#define TAKES_FABRIC	(TAKES_PORTS | TAKES_PATIENCE | TAKES_SA_KEY)
#define TAKES_JSON	BIT(COMMON_JSON)
#define TAKES_BRIEF	BIT(COMMON_BRIEF)
#define TAKES_DRY_RUN	BIT(COMMON_DRY_RUN)

/* Some options, which several commands may share. Only the rows are required. */
struct option_table {
	/* End with an empty one. A value named "32|48" is completed as one of those. */
	const struct argp_option *rows;
	void (*take)(int key, char *value);
	bool *given;	/* becomes true if any of them is given */
};

/**
 * struct command - one line of --help
 * @name: its words: "cc set"
 * @arguments: what it takes beside options; with NULL, any argument is refused
 * @summary: one line
 * @help: what its own --help says above the options, or NULL
 * @explain: prints more of that, for help that comes from a table; optional
 * @tables: its own options
 * @epilog: what its own --help says below them, or NULL
 * @prepare: sees the words before they are parsed; optional
 * @takes: its common options
 * @run: gets the arguments, which end with NULL, and returns the exit status
 * @complete: calls offer() for what may follow @argc arguments; optional
 * @on_error: becomes &options.on_error before any word is looked at
 * @verbatim: every word is an argument, even one that begins with a dash
 * @foreign: another tool's command line. Common options go before its name,
 *	     and it also runs through a link of its name.
 */
struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	const char *help;
	void (*explain)(void);
	const struct option_table *tables[OPTION_TABLES];
	const char *epilog;
	void (*prepare)(const struct command *command, char **words);
	unsigned int takes;
	int (*run)(int argc, char **argv);
	void (*complete)(int argc, char **argv);
	void (*on_error)(enum exit_status status, const char *message);
	bool verbatim;
	bool foreign;
};

/* In both, @argv[0] is the command's last word, and @argv is overwritten. @common is for hints. */
int command_run(const struct command *command, const struct argp_option *common, int argc,
		char **argv);
/* Offers what may follow @argv: options if @dashed, else arguments. False if a value is due. */
bool command_complete(const struct command *command, int argc, char **argv, bool dashed);

/* For an unknown --option. Either of the first two may be NULL. */
struct steward_hint command_suggest_option(const struct command *command,
					   const struct argp_option *common, const char *word);
/* How much of a stray word a message may quote: not a value, which may be a key. */
int quotable_length(const char *word);

void command_print_help(const struct command *command);
/* A foreign command's answer to bad usage: its help on standard error, and status 2. */
__noreturn void command_die_with_usage(const struct command *command);
void options_print_help(const struct argp_option *rows, FILE *to);

/* Candidates for completion. The shell keeps those that match what has been typed. */
__printf(1, 2) void offer(const char *fmt, ...);
void offer_options(const struct argp_option *rows);
void offer_names(const struct steward_name *names);
/* "NAME=" for each field. */
void offer_fields(const struct steward_schema *schema);

#endif
