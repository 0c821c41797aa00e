// SPDX-License-Identifier: GPL-2.0-only
/* Finds the command, and prints help or completions. */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "userspace/cmd/commands.h"
#include "userspace/lib/format.h"
#include "userspace/lib/keys.h"
#include "userspace/lib/line.h"

static const struct command *const commands[] = {
	&port_show_command, &port_set_command, &port_clear_command, &port_leave_out_command,
	&port_keep_command,
	&trap_list_command, &trap_send_command,
	&events_command, &health_command, &metrics_command, &links_command,
	&cc_get_command, &cc_set_command, &cc_apply_command, &cc_diff_command, &cc_audit_command,
	&cc_save_command, &cc_undo_command, &cc_hold_command, &cc_release_command,
	&cc_table_command, &cc_top_command,
	&notice_subscribe_command, &notice_unsubscribe_command, &notice_list_command,
	&notice_forward_command, &notice_collect_command, &notice_listen_cc_command,
	&notice_remove_command, &notice_stats_command,
	&config_check_command, &config_diff_command, &config_apply_command,
	&ibsendtrap_command, &ibccconfig_command, &ibccquery_command,
};

static const struct command *find_foreign(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i]->foreign && !strcmp(commands[i]->name, name))
			return commands[i];
	}
	return NULL;
}

static bool is_foreign(const char *name)
{
	return find_foreign(name);
}

/* What follows @object in the command's name: "", a verb, or NULL if it is another object's. */
static const char *verb_of(const struct command *command, const char *object)
{
	size_t len = strcspn(command->name, " ");

	if (strlen(object) != len || strncmp(command->name, object, len))
		return NULL;
	return command->name + len + !!command->name[len];
}

static bool is_showing(const char *verb)
{
	return !strcmp(verb, "show") || !strcmp(verb, "list");
}

static bool means(const char *word, const char *verb)
{
	return !strcmp(word, verb) || (is_showing(word) && is_showing(verb));
}

static const struct command *find_command(const struct line *line)
{
	const char *verb;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands) && line->argc; i++) {
		verb = verb_of(commands[i], line->argv[0]);
		if (verb && (!*verb || (line->argc > 1 && means(line->argv[1], verb))))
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

static bool takes(const struct command *command, enum common_option option)
{
	return !command || option >= COMMON_HELP || (command->takes & BIT(option));
}

/* All of them if @command is NULL. The rows last until the next call. */
static const struct argp_option *common_options_of(const struct command *command)
{
	static struct argp_option rows[COMMON_OPTIONS + 1];
	size_t count = 0;

	for (int i = 0; i <= COMMON_OPTIONS; i++) {
		if (takes(command, i))
			rows[count++] = common_options[i];
	}
	return rows;
}

static void print_common_options(FILE *to, const struct command *command)
{
	fputs("\nCommon options, before or after the command:\n", to);
	options_print_help(common_options_of(command), to);
}

static void print_overview(FILE *to, const char *object)
{
	size_t i;

	fputs("Usage: ibsteward [-C DEV[/PORT]] [-P PORT] [-j] [--brief] COMMAND\n\n", to);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!object || verb_of(commands[i], object))
			fprintf(to, "  %-18s %s\n", commands[i]->name, commands[i]->summary);
	}
	print_common_options(to, NULL);
	fputs("\n'ibsteward COMMAND --help' explains a command; see also 'man ibsteward'.\n", to);
}

/* Among the objects, or the verbs of @object. */
static struct steward_hint suggest(const char *object, const char *word)
{
	struct steward_hint hint = {};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *name = object ? verb_of(commands[i], object) : commands[i]->name;
		char *first = format("%.*s", (int)strcspn(name ?: "", " "), name ?: "");

		steward_hint_offer(&hint, word, first);
		free(first);
	}
	return word[0] == '-' ? command_suggest_option(NULL, common_options, word) : hint;
}

static int without_command(const struct line *line)
{
	const char *object = line->argv[0];

	if (object && !is_object(object))
		die_usage("unknown %s '%.*s'%s", object[0] == '-' ? "option" : "command",
			  quotable_length(object), object, suggest(NULL, object).text);
	options.command = object;
	if (line->argc > 1)
		die_usage("unknown command '%s %.*s'%s", object, quotable_length(line->argv[1]),
			  line->argv[1], suggest(object, line->argv[1]).text);

	print_overview(line->values[COMMON_HELP] ? stdout : stderr, object);
	return line->values[COMMON_HELP] ? STATUS_DONE : STATUS_USAGE;
}

/* What people type because other tools take it. */
static void spell_out(struct line *line)
{
	static char *port_show[3] = { "port", "show" };
	static char *notice_list[3] = { "notice", "list" };

	if (line->argc && !strcmp(line->argv[0], "help")) {
		line->values[COMMON_HELP] = "";
		line->argv++;
		line->argc--;
	}
	if (line->argc != 1 || line->values[COMMON_HELP])
		return;
	if (!strcmp(line->argv[0], "version")) {
		line->values[COMMON_VERSION] = "";
	} else if (!strcmp(line->argv[0], "port")) {
		line->values[COMMON_BRIEF] = "";
		line->argv = port_show;
		line->argc++;
	} else if (!strcmp(line->argv[0], "notice")) {
		line->argv = notice_list;
		line->argc++;
	}
}

static int run_line(char **words)
{
	const struct command *command;
	struct line line = {};
	int skip;

	line_split(words, is_foreign, &line);
	spell_out(&line);
	command = find_command(&line);
	if (command) {
		options.command = command->name;
		options.on_error = command->on_error;
	}
	line_apply_options(&line);

	if (line.values[COMMON_VERSION]) {
		puts("ibsteward " IBSTEWARD_VERSION);
		return STATUS_DONE;
	}
	if (!command)
		return without_command(&line);
	if (line.values[COMMON_HELP]) {
		command_print_help(command);
		if (!command->foreign)
			print_common_options(stdout, command);
		return STATUS_DONE;
	}

	for (int i = 0; i < COMMON_OPTIONS; i++) {
		if (line.values[i] && !takes(command, i))
			die_usage("this command has no --%s", common_options[i].name);
	}

	/* Now, so that a dry run refuses a bad one too, and no command does half-way. */
	if (options.sa_key_file)
		key_of_sa();

	skip = words_to_skip(command);
	return command_run(command, common_options_of(command), line.argc - skip, line.argv + skip);
}

static void offer_devices_or_ports(const struct line *line)
{
	int option = line_incomplete_option(line);
	glob_t found;
	char *pattern;

	if (option == COMMON_DEVICE)
		pattern = format("/sys/class/infiniband/*");
	else if (option == COMMON_PORT)
		pattern = format("/sys/class/infiniband/%s/ports/*",
				 line->values[COMMON_DEVICE] ?: "*");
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
	line_split(words, is_foreign, &line);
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
		offer_options(common_options_of(command));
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
	options.offline = !foreign && argc > 1 && !strcmp(argv[1], CHECK_WORD);
	if (foreign)
		status = command_run(foreign, NULL, argc, argv);
	else if (argc > 2 && !strcmp(argv[1], "__complete"))
		status = complete_line(argc - 2, argv + 2);
	else
		status = run_line(argv + !!argc + options.offline);

	flush_output();
	return status;
}
