// SPDX-License-Identifier: GPL-2.0-only
/* Reads the common options, finds the command, and prints help. */
#include "userspace/cmd/commands.h"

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

static const char options_help[] =
	"Options of every command, before or after it:\n"
	"  -C, --device DEV   use this RDMA device\n"
	"  -P, --port PORT    use this port. Without -C and -P, a command that sends uses\n"
	"                     the first active port able to, and the others cover all\n"
	"  -j, --json         print JSON\n"
	"  -t, --timeout MS   wait this long for each answer from the fabric (1000)\n"
	"      --retries N    ask again this often after silence or a busy answer\n"
	"                     (2; 5 for a congestion command on several nodes)\n"
	"  -h, --help         explain the command\n"
	"  -V, --version      print the version\n";

enum { DEVICE, PORT, TIMEOUT, RETRIES, JSON, HELP, VERSION, COMMON_OPTIONS };

static const struct {
	char letter;
	const char *name;
	bool has_value;
} common[COMMON_OPTIONS] = {
	[DEVICE] = { 'C', "device", true },
	[PORT] = { 'P', "port", true },
	[TIMEOUT] = { 't', "timeout", true },
	[RETRIES] = { 0, "retries", true },
	[JSON] = { 'j', "json", false },
	[HELP] = { 'h', "help", false },
	[VERSION] = { 'V', "version", false },
};

/**
 * struct line - the command line, taken apart
 * @values: of the common options; empty for one that takes none
 * @incomplete: an option whose value is missing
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
		else if (common[i].letter && word[1] == common[i].letter)
			rest = word + 2;

		if (rest && (!*rest || common[i].has_value)) {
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
 * Not getopt, which would take a command's own options and a value such as -1
 * for mistakes of ours.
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
		} else if (!common[option].has_value || value) {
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

static void print_overview(FILE *to, const char *object)
{
	size_t i;

	fputs("Usage: ibsteward [-C DEV] [-P PORT] [-j] COMMAND\n\n", to);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!object || verb_of(commands[i], object))
			fprintf(to, "  %-18s %s\n", commands[i]->name, commands[i]->summary);
	}
	fprintf(to,
		"\n%s\n'ibsteward COMMAND --help' explains a command; see also 'man ibsteward'.\n",
		options_help);
}

static void print_help(const struct command *command)
{
	printf("Usage: ibsteward %s%s%s\n\n", command->name, command->arguments ? " " : "",
	       command->arguments ?: "");
	printf("%c%s.\n", toupper(command->summary[0]), command->summary + 1);
	if (command->help)
		printf("\n%s", command->help);
	printf("\n%s", options_help);
}

static int without_command(const struct line *line)
{
	const char *object = line->argv[0];

	if (object && !is_object(object))
		die_usage("unknown %s '%.*s'", object[0] == '-' ? "option" : "command",
			  (int)strcspn(object, "="), object);
	options.command = object;
	if (line->argc > 1)
		die_usage("unknown command '%s %.*s'", object, (int)strcspn(line->argv[1], "="),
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
		print_help(command);
		return STATUS_DONE;
	}

	skip = !!strchr(command->name, ' ');
	return command->run(line.argc - skip, line.argv + skip);
}

int main(int argc, char **argv)
{
	const struct command *foreign = argc ? find_foreign(basename(argv[0])) : NULL;
	int status;

	status = foreign ? foreign->run(argc, argv) : run_line(argv + !!argc);

	flush_output();
	return status;
}
