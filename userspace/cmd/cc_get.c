// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/lib/print.h"
#include "userspace/cc/report.h"
#include "userspace/cc/show.h"
#include "userspace/cc/values.h"

/**
 * struct filter - the SLs or ports to show
 * @part: whose records it chooses among
 * @selection: which of them
 * @highest: the last one in @selection
 * @count: how many it has
 */
struct filter {
	int part;
	struct cc_selection selection;
	unsigned int highest;
	unsigned int count;
};

static bool show_key;

static const struct argp_option option_rows[] = {
	{ "show-key", OPTION_FIRST, NULL, 0, "show the node's CC_Key too" },
	{}
};

static void take_option(int key, char *value)
{
	show_key = true;
}

static const struct option_table own_options = { option_rows, take_option };

static void parse_filter(struct filter *filter, const char *word, enum steward_wire wire)
{
	struct steward_error error;
	unsigned int index;

	die_if_refused(cc_parse_selection(filter->part, word, wire, &filter->selection, &error),
		       &error);
	filter->count = 0;
	for (index = 0; index <= STEWARD_CC_MAX_PORT; index++) {
		if (cc_selected(&filter->selection, index)) {
			filter->highest = index;
			filter->count++;
		}
	}
}

static void apply_filter(struct cc_result *result, const void *context)
{
	static struct steward_error missing;
	const struct filter *filter = context;
	struct cc_state *state = &result->state;
	size_t i, kept = 0;

	if (!cc_state_find_at(state, filter->part, filter->highest)) {
		steward_error_set(&missing, "no such port: %u", filter->highest);
		result->failure = IB_STEWARD_CC_FAILURE_NO_PORT;
		result->reason = missing.text;
		return;
	}
	for (i = 0; i < state->count; i++) {
		const struct steward_record *record = &state->records[i];

		if (record->schema != steward_cc_schemas[filter->part] ||
		    cc_selected(&filter->selection, steward_record_get(record, CC_INDEX)))
			state->records[kept++] = *record;
	}
	state->count = kept;
}

static void show_node(const struct cc_result *result)
{
	char *title = cc_format_node(&result->dest);

	print_open_titled(NULL, "%s", title);
	cc_show_node(&result->dest);
	cc_show_state(&result->state);
	print_close();
	free(title);
}

/* Returns the word that selects SLs or ports, if there is one. */
static const char *parse_attribute(char **words, struct cc_request *request, struct filter *filter)
{
	struct steward_error error;
	int attribute = cc_parse_attribute(words[0], &error);

	die_if_refused(min(attribute, 0), &error);
	request->attributes = BIT(attribute);
	filter->part = cc_indexed_part(attribute);
	if (words[1] && (!filter->part || words[2]))
		die_usage("only sl=LIST may follow ca, and only port=LIST may follow switch-port");
	if (words[1])
		parse_filter(filter, words[1], STEWARD_WIRE_OPA);
	return words[1];
}

static int run(int argc, char **argv)
{
	struct filter filter = {};
	struct cc_report report = { .run = cc_get, .show = show_node, .context = &filter };
	struct cc_request request = { .access = &cc_access, .show_key = show_key };
	struct dest_names names = {};
	const char *selection = NULL;
	enum exit_status status;

	if (!argc)
		die_usage("name a destination, such as self or a LID");
	dest_parse_arguments(&names, 1, argv);
	if (argv[1])
		selection = parse_attribute(&argv[1], &request, &filter);
	cc_access_read_keys(&cc_access);

	request.port = port_choose(IB_STEWARD_ABILITY_CC);
	if (selection) {
		parse_filter(&filter, selection, request.port->wire);
		report.review = apply_filter;
		request.one_port = filter.part == CC_PART(SWITCH_PORT) && filter.count == 1;
		request.switch_port = filter.highest;
	}
	status = cc_report(&report, &request, &names);
	cc_access_wipe(&cc_access);
	dest_names_free(&names);
	return status;
}

static void complete(int argc, char **argv)
{
	if (!argc)
		dest_complete(argc, argv);
	else if (argc == 1)
		offer_names(steward_cc_attribute_names);
	else if (cc_indexed_part(cc_parse_attribute(argv[1], NULL)))
		offer("%s=", strcmp(argv[1], "ca") ? "port" : "sl");
}

const struct command cc_get_command = {
	.name = "cc get",
	.arguments = "DEST [ATTR [sl=LIST|port=LIST]]",
	.summary = "show a node's congestion settings",
	.help = DEST_HELP
		"Without ATTR, all that the node has is shown but its log. ATTR is:\n"
		"\n"
		"  table            an HCA's delays, and a plot of them\n"
		"  ca               how an HCA slows down, for each service level\n"
		"  switch           when a switch marks packets\n"
		"  switch-port      the same for single ports\n"
		"  log              the latest congestion events; reading can clear it\n"
		"  info             the node's capabilities and room for a table\n"
		"  key              how the CC_Key protects the node\n"
		"  class-port-info  the agent's versions, and where it sends traps\n"
		"  timestamp        the node's clock\n",
	.tables = { &own_options, &cc_agent_options, &cc_path_options },
	.epilog = "Examples:\n"
		"  ibsteward cc get self\n"
		"  ibsteward cc get 3 table\n"
		"  ibsteward cc get 8 switch-port port=1-4,33\n",
	.run = run,
	.complete = complete,
};
