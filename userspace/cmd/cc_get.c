// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/lib/print.h"
#include "userspace/cc/fleet.h"
#include "userspace/cc/show.h"
#include "userspace/cc/values.h"

static bool show_key;

static const struct argp_option option_rows[] = {
	{ "show-key", OPTION_FIRST, NULL, 0, "show the node's CC_Key too" },
	{}
};

static const struct option_table own_options = { option_rows, .given = &show_key };

struct get {
	struct fleet fleet;
	struct cc_selection selection;
};

static void apply_selection(struct cc_result *result, void *context)
{
	static struct steward_error missing;
	struct get *get = context;
	struct dest_set *set = &get->fleet.set;
	const struct cc_selection *selection = &get->selection;
	bool wants_high_ports = !selection->count || selection->highest > STEWARD_CC_LAST_SURE_PORT;

	if (wants_high_ports && cc_note_unread_ports(&result->dest, &result->state, set) &&
	    selection->count) {
		result->failure = IB_STEWARD_CC_FAILURE_UNKNOWN_BLOCKS;
		result->reason = CC_PORTS_UNREAD;
		return;
	}
	if (!selection->count || cc_selection_apply(selection, &result->state))
		return;
	steward_error_set(&missing, "no such port: %u", selection->highest);
	result->failure = IB_STEWARD_CC_FAILURE_NO_PORT;
	result->reason = missing.text;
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

/* ATTR and the word after it, which may select SLs or ports. */
static void parse_attribute(char **words, enum steward_wire wire, struct cc_work *work,
			    struct cc_selection *selection)
{
	struct steward_error error;
	const struct steward_cc_attr *attr = cc_parse_attribute(words[0], &error);

	die_if_refused(attr ? 0 : -EINVAL, &error);
	work->attributes = BIT(attr->id);
	if (!words[1])
		return;
	if (!attr->index_id || words[2])
		die_usage("only sl=LIST may follow ca, and only port=LIST may follow switch-port");
	die_if_refused(cc_parse_selection(attr, words[1], wire, selection, &error), &error);
	work->one_port = attr->items == STEWARD_CC_PORTS && selection->count == 1;
	work->switch_port = selection->highest;
}

static int cc_get(int argc, char **argv)
{
	struct get get = {};
	struct fleet_job job = {
		.work.show_key = show_key,
		.result = apply_selection,
		.context = &get,
		.show = show_node,
	};

	if (!argc)
		die_usage("name a destination, such as self or a LID");
	fleet_parse(&get.fleet, 1, argv);
	if (argv[1])
		parse_attribute(&argv[1], STEWARD_WIRE_OPA, &job.work, &get.selection);
	if (get.selection.count)
		parse_attribute(&argv[1], fleet_port(&get.fleet)->wire, &job.work, &get.selection);
	return fleet_list(&get.fleet, &job);
}

static void complete(int argc, char **argv)
{
	if (!argc)
		dest_complete(argc, argv);
	else
		cc_complete_get(argc - 1, argv + 1);
}

const struct command cc_get_command = {
	.name = "cc get",
	.arguments = "DEST [ATTR [sl=LIST|port=LIST]]",
	.summary = "show a node's congestion settings",
	.help = DEST_HELP
		"Without ATTR, all that the node has is shown but its log. ATTR is:\n"
		"\n",
	.explain = cc_explain_get,
	.tables = { &own_options, &dest_options, &cc_agent_options, &cc_path_options },
	.epilog = "Examples:\n"
		"  ibsteward cc get self\n"
		"  ibsteward cc get 3 table\n"
		"  ibsteward cc get 8 switch-port port=1-4,33\n",
	.takes = TAKES_FABRIC | TAKES_JSON,
	.run = cc_get,
	.complete = complete,
};
