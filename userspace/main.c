// SPDX-License-Identifier: GPL-2.0-only
/* Reads the common options, finds the command, and prints help or completions. */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "userspace/cmd/commands.h"
#include "userspace/lib/format.h"

static const struct command *const commands[] = {
	&port_show_command, &port_set_command,
	&trap_list_command, &trap_send_command,
	&events_command, &health_command, &metrics_command,
	&cc_get_command, &cc_set_command, &cc_apply_command, &cc_diff_command, &cc_save_command,
	&cc_hold_command, &cc_release_command, &cc_table_command,
	&notice_subscribe_command, &notice_unsubscribe_command, &notice_list_command,
	&notice_forward_command, &notice_collect_command, &notice_listen_cc_command,
	&notice_remove_command, &notice_stats_command,
	&ibsendtrap_command, &ibccconfig_command, &ibccquery_command,
};

enum { DEVICE, PORT, TIMEOUT, RETRIES, JSON, HELP, VERSION, COMMON_OPTIONS };

static const struct argp_option common[COMMON_OPTIONS + 1] = {
	[DEVICE] = { "device", 'C', "DEV", 0, "use this RDMA device", 1 },
	[PORT] = { "port", 'P', "PORT", 0,
		   "use this port. By default the first able one sends, and all are shown" },
	[TIMEOUT] = { "timeout", 't', "MS", 0,
		      "wait this long for each answer from the fabric (1000)", 2 },
	[RETRIES] = { "retries", OPTION_FIRST, "N", 0,
		      "ask a silent or busy node again this often (2, or 5 if there are many)" },
	[JSON] = { "json", 'j', NULL, 0, "print JSON" },
	[HELP] = { "help", 'h', NULL, 0, "explain the command", 3 },
	[VERSION] = { "version", 'V', NULL, 0, "print the version" },
};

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

/* Returns which common option @word is, or -1, and any value that is part of the word. */
static int match_option(const char *word, const char **value)
{
	int i;

	for (i = 0; i < COMMON_OPTIONS && word[0] == '-'; i++) {
		size_t len = strlen(common[i].name);
		const char *rest = NULL;

		if (word[1] == '-' && !strncmp(word + 2, common[i].name, len) &&
		    (!word[2 + len] || word[2 + len] == '='))
			rest = word[2 + len] ? word + 3 + len : "";
		else if (word[1] == common[i].key)
			rest = word + 2;

		if (rest && (!*rest || common[i].arg)) {
			/* After "=", an empty value counts: it must not eat the next word. */
			*value = *rest || strchr(word, '=') ? rest : NULL;
			return i;
		}
	}
	return -1;
}

static const struct command *find_foreign(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i]->foreign && !strcmp(commands[i]->name, name))
			return commands[i];
	}
	return NULL;
}

/*
 * The common options are lifted out before argp sees the rest. They may stand
 * before the command is known, and must not make a command's abbreviations
 * ambiguous: "events --t" is --trap, and "cc apply --r" is not --retries.
 */
static void split_line(char **words, struct line *line)
{
	bool verbatim = false;
	const char *value;
	int option;

	line->argv = words;
	for (; *words; words++) {
		option = verbatim ? -1 : match_option(*words, &value);
		if (option < 0) {
			verbatim |= !strcmp(*words, "--") || (!line->argc && find_foreign(*words));
			line->argv[line->argc++] = *words;
		} else if (!common[option].arg || value) {
			line->values[option] = value ?: "";
		} else if (words[1]) {
			line->values[option] = *++words;
		} else {
			line->incomplete = *words;
		}
	}
	line->argv[line->argc] = NULL;
}

static void apply_options(const struct line *line)
{
	const char *const *values = line->values;

	if (line->incomplete)
		die_usage("%s needs a value", line->incomplete);

	options.device = values[DEVICE];
	options.json = values[JSON];
	if (values[PORT])
		options.port = parse_number("-P", values[PORT], 0, INT_MAX);
	if (values[TIMEOUT])
		options.timeout_ms = parse_number("-t", values[TIMEOUT], 1,
						  IB_STEWARD_MAX_TIMEOUT_MS);
	if (values[RETRIES])
		options.retries = parse_number("--retries", values[RETRIES], 0,
					       IB_STEWARD_MAX_RETRIES);
}

/* What follows @object in the command's name: "", a verb, or NULL if it is another object's. */
static const char *verb_of(const struct command *command, const char *object)
{
	size_t len = strcspn(command->name, " ");

	if (strlen(object) != len || strncmp(command->name, object, len))
		return NULL;
	return command->name + len + !!command->name[len];
}

static const struct command *find_command(const struct line *line)
{
	const char *verb;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands) && line->argc; i++) {
		verb = verb_of(commands[i], line->argv[0]);
		if (verb && (!*verb || (line->argc > 1 && !strcmp(verb, line->argv[1]))))
			return commands[i];
	}
	return NULL;
}

static bool is_object(const char *word)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (verb_of(commands[i], word))
			return true;
	}
	return false;
}

/* The words of @command's name, but for the last, which takes the place of argv[0]. */
static int words_to_skip(const struct command *command)
{
	return !!strchr(command->name, ' ');
}

static void print_common_options(FILE *to)
{
	fputs("\nOptions of every command, before or after it:\n", to);
	options_print_help(common, to);
}

static void print_overview(FILE *to, const char *object)
{
	size_t i;

	fputs("Usage: ibsteward [-C DEV] [-P PORT] [-j] COMMAND\n\n", to);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!object || verb_of(commands[i], object))
			fprintf(to, "  %-18s %s\n", commands[i]->name, commands[i]->summary);
	}
	print_common_options(to);
	fputs("\n'ibsteward COMMAND --help' explains a command; see also 'man ibsteward'.\n", to);
}

static int without_command(const struct line *line)
{
	const char *object = line->argv[0];

	if (object && !is_object(object))
		die_usage("unknown %s '%.*s'", object[0] == '-' ? "option" : "command",
			  quotable_length(object), object);
	options.command = object;
	if (line->argc > 1)
		die_usage("unknown command '%s %.*s'", object, quotable_length(line->argv[1]),
			  line->argv[1]);

	print_overview(line->values[HELP] ? stdout : stderr, object);
	return line->values[HELP] ? STATUS_DONE : STATUS_USAGE;
}

static int run_line(char **words)
{
	const struct command *command;
	struct line line = {};
	int skip;

	split_line(words, &line);
	command = find_command(&line);
	if (command) {
		options.command = command->name;
		options.on_error = command->on_error;
	}
	apply_options(&line);

	if (line.values[VERSION]) {
		puts("ibsteward " IBSTEWARD_VERSION);
		return STATUS_DONE;
	}
	if (!command)
		return without_command(&line);
	if (line.values[HELP]) {
		command_print_help(command);
		if (!command->foreign)
			print_common_options(stdout);
		return STATUS_DONE;
	}

	skip = words_to_skip(command);
	return command_run(command, line.argc - skip, line.argv + skip);
}

static void offer_devices_or_ports(const struct line *line)
{
	const char *value;
	int option = match_option(line->incomplete, &value);
	glob_t found;
	char *pattern;

	if (option == DEVICE)
		pattern = format("/sys/class/infiniband/*");
	else if (option == PORT)
		pattern = format("/sys/class/infiniband/%s/ports/*", line->values[DEVICE] ?: "*");
	else
		return;
	if (!glob(pattern, 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++)
			offer("%s", basename(found.gl_pathv[i]));
		globfree(&found);
	}
	free(pattern);
}

static void offer_commands(const struct line *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands) && line->argc < 2; i++) {
		const char *word = line->argc ? verb_of(commands[i], line->argv[0]) :
						commands[i]->name;

		if (word)
			offer("%.*s", (int)strcspn(word, " "), word);
	}
}

/* For completion.bash: prints the candidates for the last of @words. */
static int complete_line(int count, char **words)
{
	bool dashed = words[count - 1][0] == '-';
	const struct command *command;
	struct line line = {};
	int skip;

	/* Bash makes three words of NAME=VALUE. */
	if (count > 1 && !strcmp(words[count - 2], "="))
		return STATUS_DONE;
	words[count - 1] = NULL;
	split_line(words, &line);
	command = find_command(&line);
	if (line.incomplete) {
		offer_devices_or_ports(&line);
		return STATUS_DONE;
	}

	if (command) {
		skip = words_to_skip(command);
		if (!command_complete(command, line.argc - skip, line.argv + skip, dashed) ||
		    command->foreign)
			return STATUS_DONE;
	} else {
		offer_commands(&line);
	}
	if (dashed)
		offer_options(common);
	return STATUS_DONE;
}

/*
 * Otherwise the netlink socket could become standard output. Each is opened the
 * wrong way round, so that using it still fails.
 */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 &&
		    open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
			exit(STATUS_FAILED);
	}
}

int main(int argc, char **argv)
{
	const struct command *foreign = argc ? find_foreign(basename(argv[0])) : NULL;
	int status;

	occupy_closed_streams();
	if (foreign)
		status = command_run(foreign, argc, argv);
	else if (argc > 2 && !strcmp(argv[1], "__complete"))
		status = complete_line(argc - 2, argv + 2);
	else
		status = run_line(argv + !!argc);

	flush_output();
	return status;
}
