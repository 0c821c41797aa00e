// SPDX-License-Identifier: GPL-2.0-only
/* Which cables of a sweep the command line means. Nodes that are off can be named too. */
#include "userspace/lib/format.h"
#include "match.h"
#include "sweep.h"

static bool between;

static const struct argp_option option_rows[] = {
	{ "between", OPTION_FIRST, NULL, 0, "add the cables on the shortest paths between DESTs" },
	{}
};

const struct option_table selection_options = { option_rows, .given = &between };

bool selection_is_between(void)
{
	return between;
}

static size_t count_names(const struct selection *selection)
{
	return selection->names.count + dest_exclusions()->count;
}

static const struct dest_name *name_at(const struct selection *selection, size_t index)
{
	if (index < selection->names.count)
		return &selection->names.names[index];
	return &dest_exclusions()->names[index - selection->names.count];
}

void selection_parse(struct selection *selection, int argc, char **argv)
{
	*selection = (struct selection){};
	if (between && !argc)
		die_usage("--between needs the nodes, such as a job's host list");
	dest_parse_arguments(&selection->names, argc, argv);
	selection->hints = allocated(calloc(count_names(selection) + 1, sizeof(*selection->hints)));
	selection->found = allocated(calloc(count_names(selection) + 1, sizeof(*selection->found)));
}

static void mark_named(const struct node *node, void *sweep)
{
	struct sweep_node *found = sweep_find_node(sweep, node->guid);

	if (found)
		found->named = true;
}

static void mark_excluded(const struct node *node, void *sweep)
{
	struct sweep_node *found = sweep_find_node(sweep, node->guid);

	if (found)
		found->excluded = true;
}

void selection_match(struct selection *selection, struct node_table *table, u64 self,
		     void (*named)(const struct node *node, void *context),
		     void (*excluded)(const struct node *node, void *context), void *context)
{
	for (size_t i = 0; i < count_names(selection); i++) {
		const struct dest_name *name = name_at(selection, i);
		bool is_dest = i < selection->names.count;

		selection->found[i] |= dest_match(name, table, self,
						  is_dest ? DEST_TO_READ : DEST_TO_SPARE,
						  is_dest ? named : excluded, context);
		if (selection->found[i] || (selection->hints[i] && *selection->hints[i]))
			continue;
		free(selection->hints[i]);
		selection->hints[i] = dest_suggest(name, table);
	}
}

void sweep_select(struct sweep *sweep, struct selection *selection)
{
	u64 self = sweep->local ? node_of_port(sweep->local).guid : sweep->view.guid;
	struct sweep_node *node;
	struct sweep_port *port;

	sweep_for_each_node(sweep, node) {
		node->named = !selection->names.count;
		node->excluded = false;
	}
	selection_match(selection, sweep->table, self, mark_named, mark_excluded, sweep);
	sweep_for_each_port(sweep, port) {
		const struct sweep_node *near = port->owner;
		const struct sweep_node *far = (sweep_far_end(port) ?: port)->owner;

		port->selected = (near->named || far->named) && !near->excluded && !far->excluded &&
				 !port->internal;
	}
	if (between)
		sweep_select_between(sweep);
}

void selection_report(const struct selection *selection,
		      void (*missing)(const char *text, void *context), void *context)
{
	for (size_t i = 0; i < count_names(selection); i++) {
		char *name, *text;

		if (selection->found[i])
			continue;
		name = dest_format_name(name_at(selection, i));
		text = format("%s is not on the subnet%s", name, selection->hints[i] ?: "");
		if (i < selection->names.count)
			missing(text, context);
		else if (!name_at(selection, i)->listed)
			complain("warning: --exclude: %s", text);
		free(text);
		free(name);
	}
}

static void die_missing(const char *text, void *context)
{
	die(STATUS_FAILED, "%s", text);
}

void selection_require(const struct selection *selection)
{
	selection_report(selection, die_missing, NULL);
}

const char *selection_no_trunk(const struct selection *selection)
{
	if (!selection->names.count)
		return NULL;
	return between ? "no trunk lies between these nodes" :
			 "no trunk was looked at (--between adds them)";
}

void selection_free(struct selection *selection)
{
	for (size_t i = 0; i < count_names(selection); i++)
		free(selection->hints[i]);
	free(selection->hints);
	free(selection->found);
	dest_names_free(&selection->names);
}

bool sweep_node_has_selected_port(const struct sweep_node *node)
{
	const struct sweep_port *port;

	sweep_for_each_port(node, port) {
		if (port->selected)
			return true;
	}
	return false;
}
