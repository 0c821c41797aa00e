// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/lib/keys.h"
#include "userspace/lib/print.h"
#include "userspace/lib/textfile.h"
#include "userspace/cc/report.h"
#include "userspace/cc/show.h"
#include "userspace/cc/values.h"

static void show_node(const struct cc_result *result)
{
	char *node = cc_format_node(&result->dest);

	if (options.json) {
		print_open_object(NULL);
		cc_show_node(&result->dest);
		print_bool("applied", true);
		print_close();
	} else {
		print_text("%s: applied", node);
	}
	free(node);
}

/* Reads the key that a key= among @words points at, and leaves key=0 in its place. */
static u64 take_new_key(char **words)
{
	u64 key = 0;

	for (; *words; words++) {
		const char *source = text_value_of(*words, "key");

		if (!source || !strcmp(source, "0"))
			continue;
		if (*source != '@' && strcmp(source, "env"))
			die(STATUS_USAGE,
			    "anyone can read a command line: write key=@FILE, key=env or key=0");
		if (!key_read(KEY_NEW_CC, *source == '@' ? source + 1 : NULL, &key))
			die(STATUS_USAGE, "key=env needs IBSTEWARD_NEW_CC_KEY");
		*words = "key=0";
	}
	return key;
}

static void parse_values(int attribute, char **words, enum steward_wire wire,
			 struct cc_state *state)
{
	struct steward_error error;

	cc_state_free(state);
	die_if_refused(cc_parse_values(attribute, words, wire, state, &error), &error);
}

/* Finds the port only after the values have been checked as far as they can be without it. */
static void parse_change(char **words, const struct dest_names *names, struct cc_request *request,
			 struct cc_state *state)
{
	struct steward_error error;
	const struct steward_cc_attr *attr = cc_parse_attribute(*words++, &error);
	u64 key = 0;

	die_if_refused(attr ? 0 : -EINVAL, &error);
	if (attr->key_id)
		key = take_new_key(words);
	parse_values(attr->id, words, STEWARD_WIRE_OPA, state);

	request->attributes = BIT(attr->id);
	request->port = dest_choose_port(names);
	parse_values(attr->id, words, request->port->wire, state);
	if (key)
		steward_record_set(cc_state_find(state, attr->head.nest), attr->key_id, key);
	memzero_explicit(&key, sizeof(key));
}

/* Left to argp, "-1" would be an unknown option and not a bad entry. */
static void refuse_negative_entries(const struct command *command, char **argv)
{
	struct steward_error error;
	bool in_table = false;
	u16 entry;

	for (; *argv; argv++) {
		const char *word = *argv;

		if (in_table && *word == '-' && isdigit(word[1]) && strncmp(argv[-1], "--", 2))
			die_if_refused(steward_text_delay("a table entry", word, &entry, &error),
				       &error);
		in_table |= !strcmp(word, "table");
	}
}

static int run(int argc, char **argv)
{
	static const struct cc_report report = { .run = cc_set, .show = show_node };
	struct dest_names names = {};
	struct cc_state state = {};
	struct cc_request request = {
		.access = &cc_access,
		.states = &state,
		.state_count = 1,
		.interruptible = true,
	};
	enum exit_status status;

	if (argc < 2)
		die_usage("name a destination, an attribute and its values");
	dest_parse_arguments(&names, 1, argv);
	cc_access_read_keys(&cc_access);
	parse_change(&argv[1], &names, &request, &state);

	status = cc_report(&report, &request, &names);
	cc_state_free(&state);
	cc_access_wipe(&cc_access);
	dest_names_free(&names);
	return status;
}

static void complete(int argc, char **argv)
{
	if (!argc)
		dest_complete(argc, argv);
	else
		cc_complete_set(argc - 1, argv + 1);
}

const struct command cc_set_command = {
	.name = "cc set",
	.arguments = "DEST ATTR VALUES...",
	.summary = "change a node's congestion settings, and read them back",
	.help = DEST_HELP
		"Only the fields, SLs and ports that are named change. ATTR and its VALUES:\n"
		"\n",
	.explain = cc_explain_set,
	.tables = { &cc_agent_options, &cc_path_options },
	.epilog = "Examples:\n"
		"  ibsteward cc set 3 table 0:0,0:1,0:2\n"
		"  ibsteward cc set 3 ca sl=0,1 timer=150 increase=1 sl=2 timer=200\n"
		"  ibsteward cc set 8 switch victim_mask=1-32 threshold=15\n"
		"  ibsteward cc set 8 switch-port port=33 valid=1 threshold=15\n",
	.prepare = refuse_negative_entries,
	.run = run,
	.complete = complete,
};
