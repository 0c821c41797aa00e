// SPDX-License-Identifier: GPL-2.0-only
/* links --clear: works on the records alone, so it needs neither the module nor the fabric. */
#include "userspace/fabric/cables.h"
#include "userspace/fabric/match.h"
#include "userspace/fabric/record.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "links.h"

#define ANY_PORT	0

struct order {
	const char *argument;
	struct dest_names names;
	unsigned int num;
	/* By name: whether a record has it. */
	bool *found;
	char *hint;
};

struct marker {
	struct sweep *sweep;
	unsigned int num;
	bool found;
	bool is_switch;
};

static void parse_order(struct order *order, const char *argument)
{
	char *name = format("%s", argument), *slash = strrchr(name, '/');
	struct steward_error error;

	*order = (struct order){ argument };
	if (*name != '@' && slash && slash[1] && !slash[1 + strspn(slash + 1, "0123456789")]) {
		order->num = parse_number("a port's number", slash + 1, 1, SWEEP_MAX_PORT);
		*slash = '\0';
	}
	die_if_refused(dest_parse(&order->names, name, &error), &error);
	if (dest_names_have_text(&order->names))
		name_map_check();
	order->found = allocated(calloc(order->names.count + 1, sizeof(*order->found)));
	free(name);
}

static void mark(const struct node *node, void *context)
{
	struct marker *marker = context;
	struct sweep_port *port;

	sweep_for_each_port(sweep_find_node(marker->sweep, node->guid), port) {
		if (marker->num != ANY_PORT && port->num != marker->num)
			continue;
		port->selected = true;
		marker->found = true;
		marker->is_switch |= sweep_is_switch(port->owner);
	}
}

static void follow_order(struct sweep *sweep, struct order *order)
{
	for (size_t i = 0; i < order->names.count; i++) {
		const struct dest_name *name = &order->names.names[i];
		struct marker marker = { sweep, order->num };

		if (!dest_match(name, sweep->table, 0, DEST_TO_WRITE, mark, &marker) &&
		    !order->hint)
			order->hint = dest_suggest(name, sweep->table);
		/* A host may be on two subnets, but a switch is on one. */
		if (order->found[i] && marker.is_switch && name->form == DEST_NAME)
			die(STATUS_FAILED, "two subnets have a switch %s; name it by its GUID",
			    name->text);
		order->found[i] |= marker.found;
	}
}

/* A slip must not pass for a repair, so nothing is cleared unless every name is known. */
static void check_order(struct order *order)
{
	for (size_t i = 0; i < order->names.count; i++) {
		if (order->found[i])
			continue;
		die(STATUS_FAILED, "the record has no %s%s",
		    order->names.count == 1 ? order->argument :
					      dest_format_name(&order->names.names[i]),
		    order->hint ?: "");
	}
	dest_names_free(&order->names);
	free(order->found);
	free(order->hint);
}

struct tally {
	size_t cleared;
	size_t forgotten;
};

static void clear_marked(struct sweep *sweep, const char *note, struct tally *tally)
{
	struct sweep now = {};
	struct sweep_port *port;

	sweep_stamp(&now);
	sweep_for_each_port(sweep, port) {
		if (sweep_holds_cable(port) ? !port->selected && !port->last_peer->selected :
					      !port->selected || !port->cable.gone_ms)
			continue;
		*(port->cable.gone_ms ? &tally->forgotten : &tally->cleared) += 1;
		cables_clear(port, sweep_clock_after(sweep, &now) + 1, note);
	}
}

static void save(const struct sweep *sweep, const char *path)
{
	struct record record = { .save = path };
	struct steward_error error;

	if (record_draft(&record, sweep, &error) || record_commit(&record, &error))
		die(STATUS_FAILED, "%s", error.text);
	record_free(&record);
}

void links_clear(const char *file, const char *note, int argc, char **argv)
{
	struct order *orders = allocated(calloc(argc, sizeof(*orders)));
	const char *const named[] = { file, NULL }, *const *paths;
	struct steward_error error;
	struct tally tally = {};
	struct sweep *sweeps;
	size_t count = 0;

	for (int i = 0; i < argc; i++)
		parse_order(&orders[i], argv[i]);
	if (records_lock(file, &error))
		die(STATUS_FAILED, "%s", error.text);
	paths = file ? named : (const char *const *)records_list();
	while (paths[count])
		count++;
	if (!count)
		die(STATUS_FAILED, "there is no record yet, and so nothing to clear");

	sweeps = allocated(calloc(count, sizeof(*sweeps)));
	for (size_t i = 0; i < count; i++) {
		if (record_load(&sweeps[i], paths[i], &error))
			die(STATUS_FAILED, "%s", error.text);
		sweep_make_table(&sweeps[i]);
		for (int order = 0; order < argc; order++)
			follow_order(&sweeps[i], &orders[order]);
	}
	for (int i = 0; i < argc; i++)
		check_order(&orders[i]);
	for (size_t i = 0; i < count; i++) {
		size_t before = tally.cleared + tally.forgotten;

		clear_marked(&sweeps[i], note, &tally);
		if (tally.cleared + tally.forgotten > before)
			save(&sweeps[i], paths[i]);
		sweep_free(&sweeps[i]);
	}

	print_open_object(NULL);
	print_text("cleared %zu cable%s, and forgot %zu that had gone", tally.cleared,
		   tally.cleared == 1 ? "" : "s", tally.forgotten);
	print_json_only(true);
	print_uint("cleared", tally.cleared);
	print_uint("forgotten", tally.forgotten);
	print_json_only(false);
	print_close();
	free(sweeps);
	free(orders);
}
