// SPDX-License-Identifier: GPL-2.0-only
/* Which cables of a sweep the command line means. Nodes that are off can be named too. */
#include "userspace/lib/format.h"
#include "match.h"
#include "sweep.h"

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

static void mark_nodes(struct sweep *sweep, struct selection *selection)
{
	u64 self = sweep->local ? node_of_port(sweep->local).guid : 0;

	for (size_t i = 0; i < count_names(selection); i++) {
		const struct dest_name *name = name_at(selection, i);
		bool named = i < selection->names.count;

		selection->found[i] |= dest_match(name, sweep->table, self,
						  named ? DEST_TO_READ : DEST_TO_SPARE,
						  named ? mark_named : mark_excluded, sweep);
		if (selection->found[i] || (selection->hints[i] && *selection->hints[i]))
			continue;
		free(selection->hints[i]);
		selection->hints[i] = dest_suggest(name, sweep->table);
	}
}

void sweep_select(struct sweep *sweep, struct selection *selection)
{
	struct sweep_node *node;
	struct sweep_port *port;

	sweep_for_each_node(sweep, node) {
		node->named = !selection->names.count;
		node->excluded = false;
	}
	mark_nodes(sweep, selection);
	sweep_for_each_port(sweep, port) {
		const struct sweep_node *near = port->owner;
		const struct sweep_node *far = (sweep_far_end(port) ?: port)->owner;

		port->selected = (near->named || far->named) && !near->excluded && !far->excluded &&
				 !port->internal;
	}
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
