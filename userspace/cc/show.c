// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "plot.h"
#include "show.h"

#define ENTRIES_PER_LINE	8
#define ENTRY_SIZE		sizeof("3:16383")

char *cc_format_node(const struct dest *dest)
{
	const char *type = node_type_name(&dest->node);
	char *address = dest_format(dest), *description, *text;

	if (!type)
		return address;
	description = format_escaped(dest->node.description);
	text = format("%s (%s%s%s)", address, type, *description ? ", " : "", description);
	free(description);
	free(address);
	return text;
}

void cc_show_node(const struct dest *dest)
{
	const struct node *node = &dest->node;
	char gid[INET6_ADDRSTRLEN];

	if (!options.json)
		return;
	if (node->lid)
		print_uint("lid", node->lid);
	if (node->guid)
		print_hex("guid", node->guid, 64);
	if (dest->has_gid)
		print_string("gid", inet_ntop(AF_INET6, dest->gid, gid, sizeof(gid)));
	if (node_type_name(node))
		print_string("type", node_type_name(node));
	if (node->ports)
		print_uint("ports", node->ports);
	if (*node->description)
		print_string("description", node->description);
}

void cc_show_failure(enum ib_steward_cc_failure failure, const char *reason)
{
	print_string("failure", steward_name_of(steward_cc_failure_names, failure) ?: "other");
	print_string("reason", reason);
}

static void show_rows(const struct cc_state *state, int part)
{
	const struct steward_record *record;

	cc_state_for_each(state, part, record) {
		print_open_row(NULL);
		print_record(record);
		print_close();
	}
}

static bool alike(const struct steward_record *a, const struct steward_record *b)
{
	unsigned int id;

	steward_record_for_each(a, id) {
		if (id != CC_INDEX && !steward_record_field_equal(a, b, id))
			return false;
	}
	return a->present == b->present;
}

/* The printer leaves units out of rows. "150" of "1.024 us" becomes "(153.6 us)". */
static void show_quantity(const struct steward_record *record, unsigned int id)
{
	const char *unit = record->schema->fields[id].unit;
	char *name;
	double step;

	if (!unit)
		return;
	step = strtod(unit, &name);
	print_text("(%.8g%s)", step * steward_record_get(record, id), name);
}

/* Shows all that are like @first on one line, unless an earlier line had them. */
static void show_group(const struct cc_state *state, int part, const struct steward_record *first)
{
	u8 members[STEWARD_CC_MASK_BITS / BITS_PER_BYTE] = {};
	const struct steward_record *record;
	unsigned int id;
	char *list;

	cc_state_for_each(state, part, record) {
		u8 index = steward_record_get(record, CC_INDEX);

		if (!alike(first, record))
			continue;
		if (record < first)
			return;
		members[sizeof(members) - 1 - index / BITS_PER_BYTE] |= BIT(index % BITS_PER_BYTE);
	}
	list = format_bitmap(members, sizeof(members));
	print_open_row(NULL);
	print_text("%s=%s", first->schema->fields[CC_INDEX].name, list);
	steward_record_for_each(first, id) {
		if (id == CC_INDEX)
			continue;
		print_field(first, id);
		show_quantity(first, id);
	}
	print_close();
	free(list);
}

static void show_indexed(const struct cc_state *state, int part, const char *name)
{
	const struct steward_record *record;

	if (!cc_state_find(state, part))
		return;
	print_open_list(name);
	if (options.json) {
		show_rows(state, part);
	} else {
		cc_state_for_each(state, part, record)
			show_group(state, part, record);
	}
	print_close();
}

static void show_events(const struct cc_state *state)
{
	print_open_list("events");
	show_rows(state, CC_PART(LOG_EVENT));
	print_close();
}

static void show_sls(const struct cc_state *state)
{
	show_indexed(state, CC_PART(SL), "sl");
}

static void show_line_of_entries(const struct cc_state *state, size_t first)
{
	size_t i, end = min(first + ENTRIES_PER_LINE, state->entry_count);
	char line[ENTRIES_PER_LINE * ENTRY_SIZE + 1], *text;
	int len = 0;

	for (i = first; i < end; i++) {
		text = format_delay(state->entries[i]);
		len += snprintf(line + len, sizeof(line) - len, "%*s", (int)ENTRY_SIZE, text);
		free(text);
	}
	print_text("%5zu%s", first, line);
}

static void show_entries(const struct cc_state *state)
{
	char *text;
	size_t i;

	print_open_list("entries");
	for (i = 0; i < state->entry_count; i++) {
		if (options.json) {
			text = format_delay(state->entries[i]);
			print_string(NULL, text);
			free(text);
		} else if (i % ENTRIES_PER_LINE == 0) {
			show_line_of_entries(state, i);
		}
	}
	print_close();
	if (!options.json)
		cc_plot(state->entries, state->entry_count);
}

static void show_object(const struct cc_state *state, int part, const char *name,
			void (*show_rest)(const struct cc_state *state))
{
	const struct steward_record *record = cc_state_find(state, part);

	if (!record && !(part == CC_PART(CA) && cc_state_find(state, CC_PART(SL))))
		return;
	print_open_object(name);
	if (record)
		print_record(record);
	if (show_rest)
		show_rest(state);
	print_close();
}

void cc_show_state(const struct cc_state *state)
{
	show_object(state, CC_PART(CLASS_PORT_INFO), "class_port_info", NULL);
	show_object(state, CC_PART(INFO), "info", NULL);
	show_object(state, CC_PART(KEY), "key", NULL);
	show_object(state, CC_PART(LOG), "log", show_events);
	show_object(state, CC_PART(SWITCH), "switch", NULL);
	show_indexed(state, CC_PART(SWITCH_PORT), "switch_port");
	show_object(state, CC_PART(CA), "ca", show_sls);
	show_object(state, CC_PART(TABLE), "table", show_entries);
	show_object(state, CC_PART(TIMESTAMP), "timestamp", NULL);
}
