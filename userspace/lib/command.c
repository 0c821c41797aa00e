// SPDX-License-Identifier: GPL-2.0-only
#include "command.h"
#include "format.h"

#define for_each_table(command, table)							\
	for (table = (command)->tables; table < (command)->tables + OPTION_TABLES && *table; \
	     table++)

/* One walk of argp over a command's words. */
struct parse {
	const struct command *command;
	bool dry;	/* the options are checked but not taken */
	int next;	/* the first word that has not been accepted whole */
	char **argv;	/* the arguments, gathered over the words read */
	int argc;
};

/* What argp hands to the parser of one table. */
struct table_input {
	struct parse *parse;
	const struct option_table *table;
};

static error_t take_option(int key, char *value, struct argp_state *state)
{
	const struct table_input *input = state->input;
	const struct argp_option *row = input->table->rows;

	while (row->name && row->key != key)
		row++;
	if (!row->name)
		return ARGP_ERR_UNKNOWN;
	input->parse->next = state->next;
	if (input->parse->dry)
		return 0;
	if (input->table->given)
		*input->table->given = true;
	if (input->table->take)
		input->table->take(key, value);
	return 0;
}

static error_t take_argument(int key, char *word, struct argp_state *state)
{
	struct table_input *inputs = state->input;
	struct parse *parse = inputs->parse;

	switch (key) {
	case ARGP_KEY_INIT:
		for (int i = 0; inputs[i].table; i++)
			state->child_inputs[i] = &inputs[i];
		/* Leaves getopt's line, and silences argp's "Try --help". */
		state->err_stream = NULL;
		return 0;
	case ARGP_KEY_ARG:
		parse->argv[parse->argc++] = word;
		parse->next = state->next;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static bool is_verbatim(const struct command *command)
{
	return command->verbatim || (!command->arguments && !command->tables[0]);
}

/* Returns the first word that is no option of the command or lacks its value, or NULL. */
static char *parse_words(struct parse *parse, int argc, char **argv, unsigned int flags)
{
	struct table_input inputs[OPTION_TABLES + 1] = { { parse } };
	struct argp_child children[OPTION_TABLES + 1] = {};
	struct argp root = { .parser = take_argument, .children = children };
	const struct option_table *const *tables = parse->command->tables;
	struct argp argps[OPTION_TABLES];
	error_t err;

	parse->argv = argv + 1;
	if (is_verbatim(parse->command)) {
		parse->argc = argc - 1;
		return NULL;
	}

	for (int i = 0; i < OPTION_TABLES && tables[i]; i++) {
		argps[i] = (struct argp){ tables[i]->rows, take_option };
		children[i].argp = &argps[i];
		inputs[i] = (struct table_input){ parse, tables[i] };
	}
	parse->next = 1;
	parse->argc = 0;
	err = argp_parse(&root, argc, argv, flags | ARGP_IN_ORDER | ARGP_NO_HELP | ARGP_NO_EXIT,
			 NULL, inputs);
	if (err == ENOMEM)
		allocated(NULL);
	if (err)
		return argv[parse->next];
	parse->argv[parse->argc] = NULL;
	return NULL;
}

/* The option that "--NAME[=VALUE]" spells or is the one abbreviation of, or NULL. */
static const struct argp_option *find_option(const struct command *command, const char *word)
{
	size_t len = strcspn(word + 2, "="), matches = 0;
	const struct option_table *const *table;
	const struct argp_option *row, *found = NULL;

	for_each_table(command, table) {
		for (row = (*table)->rows; row->name; row++) {
			if (strncmp(row->name, word + 2, len))
				continue;
			if (!row->name[len])
				return row;
			found = row;
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

int quotable_length(const char *word)
{
	if (word[0] == '-' && isalpha((unsigned char)word[1]) && isdigit((unsigned char)word[2]))
		return 2;
	return strcspn(word, "=");
}

static void suggest_rows(struct steward_hint *hint, const char *word,
			 const struct argp_option *rows)
{
	char *typed = format("%.*s", quotable_length(word), word);

	for (; rows && rows->name; rows++) {
		char *name = format("--%s", rows->name);

		steward_hint_offer(hint, typed, name);
		free(name);
	}
	free(typed);
}

struct steward_hint command_suggest_option(const struct command *command,
					   const struct argp_option *common, const char *word)
{
	const struct option_table *const *table;
	struct steward_hint hint = {};

	if (command) {
		for_each_table(command, table)
			suggest_rows(&hint, word, (*table)->rows);
	}
	suggest_rows(&hint, word, common);
	return hint;
}

/* argp would quote the option's value, which may be a key. */
static __noreturn void refuse_option(const struct command *command,
				     const struct argp_option *common, char *program, char *word)
{
	struct parse parse = { .command = command, .dry = true };
	int len = strcspn(word, "=");

	if (command->foreign) {
		/* Once more without the value, for getopt's own words. */
		if (word[len])
			word[len + 1] = '\0';
		parse_words(&parse, 2, (char *[]){ program, word, NULL }, 0);
		command_die_with_usage(command);
	}
	if (word[1] != '-')
		die_usage("unknown option '-%c'", word[1]);
	if (!find_option(command, word))
		die_usage("unknown option '%.*s'%s", len, word,
			  command_suggest_option(command, common, word).text);
	die_usage("%.*s %s value", len, word, word[len] ? "takes no" : "needs a");
}

int command_run(const struct command *command, const struct argp_option *common, int argc,
		char **argv)
{
	struct parse parse = { .command = command };
	char *word;

	if (command->prepare)
		command->prepare(command, argv + 1);
	word = parse_words(&parse, argc, argv, ARGP_NO_ERRS);
	if (word)
		refuse_option(command, common, argv[0], word);

	word = parse.argv[0];
	if (word && !command->arguments)
		die_usage("unexpected argument '%.*s'",
			  *word == '-' ? quotable_length(word) : INT_MAX, word);
	return command->run(parse.argc, parse.argv);
}

void options_print_help(const struct argp_option *rows, FILE *to)
{
	const struct argp argp = { rows };

	/* argp takes its layout from nowhere else. */
	setenv("ARGP_HELP_FMT", "no-dup-args-note,opt-doc-col=31", true);
	argp_state_help(&(struct argp_state){ .root_argp = &argp }, to, ARGP_HELP_LONG);
}

static void print_details(const struct command *command, FILE *to)
{
	const struct option_table *const *table;

	if (command->help)
		fprintf(to, "\n%s", command->help);
	if (command->explain)
		command->explain();
	if (command->tables[0])
		fputs("\nOptions:\n", to);
	for_each_table(command, table)
		options_print_help((*table)->rows, to);
	if (command->epilog)
		fprintf(to, "\n%s", command->epilog);
}

void command_print_help(const struct command *command)
{
	printf("Usage: ibsteward %s%s", command->name, command->tables[0] ? " [OPTION...]" : "");
	if (command->arguments)
		printf(" %s", command->arguments);
	printf("\n\n%c%s.\n", toupper(command->summary[0]), command->summary + 1);
	print_details(command, stdout);
}

void command_die_with_usage(const struct command *command)
{
	fprintf(stderr, "\nUsage: %s [options] %s\n", command->name, command->arguments);
	print_details(command, stderr);
	fputc('\n', stderr);
	exit(STATUS_USAGE);
}

void offer(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	putchar('\n');
}

void offer_options(const struct argp_option *rows)
{
	for (; rows->name; rows++)
		offer("--%s", rows->name);
}

void offer_names(const struct steward_name *names)
{
	for (; names->name; names++)
		offer("%s", names->name);
}

void offer_fields(const struct steward_schema *schema)
{
	for (unsigned int id = 0; id < schema->ids; id++) {
		if (schema->fields[id].name)
			offer("%s=", schema->fields[id].name);
	}
}

static void offer_values(const struct argp_option *row)
{
	const char *choice = row && row->arg && strchr(row->arg, '|') ? row->arg : "";

	while (*choice) {
		int len = strcspn(choice, "|");

		offer("%.*s", len, choice);
		choice += len + !!choice[len];
	}
}

bool command_complete(const struct command *command, int argc, char **argv, bool dashed)
{
	struct parse parse = { .command = command, .dry = true };
	const char *word = parse_words(&parse, argc, argv, ARGP_NO_ERRS);
	const struct option_table *const *table;

	if (word) {
		if (parse.next == argc - 1 && word[1] == '-')
			offer_values(find_option(command, word));
	} else if (dashed) {
		for_each_table(command, table)
			offer_options((*table)->rows);
	} else if (command->complete) {
		command->complete(parse.argc, parse.argv);
	}
	return !word;
}
