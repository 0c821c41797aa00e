// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/lib/keys.h"
#include "userspace/lib/print.h"
#include "userspace/lib/textfile.h"
#include "userspace/cc/fleet.h"
#include "userspace/cc/show.h"
#include "userspace/cc/values.h"

static void show_node(const struct cc_result *result)
{
	char *node = cc_format_node(&result->dest);

	if (options.json) {
		print_open_object(NULL);
		cc_show_node(&result->dest);
		print_bool("applied", !options.dry_run);
		if (options.dry_run)
			print_bool("changed", result->differences);
		print_close();
	} else {
		print_text("%s: %s", node, !options.dry_run ? "applied" :
				     result->differences ? "would change" : "unchanged");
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

/*
 * Finds the port only after the values have been checked as far as they can be
 * without it. Returns the attribute, as a mask.
 */
static u32 parse_change(char **words, struct fleet *fleet, struct cc_state *state)
{
	struct steward_error error;
	const struct steward_cc_attr *attr = cc_parse_attribute(*words++, &error);
	u64 key = 0;

	die_if_refused(attr ? 0 : -EINVAL, &error);
	if (attr->key_id)
		key = take_new_key(words);
	parse_values(attr->id, words, STEWARD_WIRE_OPA, state);
	cc_check_experimental(state);

	parse_values(attr->id, words, fleet_port(fleet)->wire, state);
	if (key)
		steward_record_set(cc_state_find(state, attr->head.nest), attr->key_id, key);
	memzero_explicit(&key, sizeof(key));
	return BIT(attr->id);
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

static int cc_set(int argc, char **argv)
{
	struct cc_state state = {};
	struct fleet_job job = {
		.work = { .states = &state, .state_count = 1 },
		.show = show_node,
	};
	enum exit_status status;
	struct fleet fleet = { .names.to_write = true };

	if (argc < 2)
		die_usage("name a destination, an attribute and its values");
	if (options.dry_run)
		job.work.mode = IB_STEWARD_CC_MODE_COMPARE;
	fleet_parse(&fleet, 1, argv);
	job.work.attributes = parse_change(&argv[1], &fleet, &state);
	status = fleet_list(&fleet, &job);
	cc_state_free(&state);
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
	.tables = { &cc_experimental_options, &dest_options, &cc_agent_options, &cc_path_options },
	.epilog = "Examples:\n"
		"  ibsteward cc set 3 table 0:0,0:1,0:2\n"
		"  ibsteward cc set 3 ca sl=0,1 timer=150 increase=1 sl=2 timer=200\n"
		"  ibsteward cc set 8 switch victim_mask=1-32 threshold=15\n"
		"  ibsteward cc set 8 switch-port port=33 valid=1 threshold=15\n",
	.prepare = refuse_negative_entries,
	.takes = TAKES_FABRIC | TAKES_JSON | TAKES_DRY_RUN,
	.run = cc_set,
	.complete = complete,
};
