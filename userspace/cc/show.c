// SPDX-License-Identifier: GPL-2.0-only
#include <langinfo.h>
#include <locale.h>

#include "userspace/fabric/names.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "show.h"

#define ENTRIES_PER_LINE	8
#define ENTRY_SIZE		sizeof("3:16383")

/* The plot of a table. */
#define COLUMNS		64
#define ROWS		8
#define STEPS		8	/* of height, within one character */
#define GLYPH_MAX	3
#define LABEL_WIDTH	8

/* A node that the SA was not asked about has no description, and is no unnamed one for that. */
static bool has_label(const struct node *node)
{
	return *node->description || name_map_find(node);
}

char *cc_format_node(const struct dest *dest)
{
	const char *type = node_type_name(&dest->node);
	char *address = dest_format(dest), *label, *name, *text;

	if (!type)
		return address;
	label = has_label(&dest->node) ? node_label(&dest->node) : NULL;
	name = format_escaped(label ?: "");
	text = format("%s (%s%s%s)", address, type, *name ? ", " : "", name);
	free(name);
	free(label);
	free(address);
	return text;
}

bool cc_note_unread_ports(const struct dest *dest, const struct cc_state *state,
			  struct dest_set *set)
{
	char *name;

	if (cc_access.ports_per_block || !cc_state_lacks_high_ports(state, dest->node.ports))
		return false;
	if (!set->partial) {
		name = cc_format_node(dest);
		set->partial = format("%s, and any switch like it: " CC_PORTS_UNREAD, name);
		free(name);
	}
	return true;
}

void cc_show_node(const struct dest *dest)
{
	const struct node *node = &dest->node;
	char gid[INET6_ADDRSTRLEN], *label;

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
	if (node->vendor_id == STEWARD_NVIDIA_VENDOR_ID) {
		print_hex("vendor_id", node->vendor_id, 24);
		print_hex("device_id", node->device_id, 16);
	}
	if (node->ports)
		print_uint("ports", node->ports);
	if (*node->description)
		print_string("description", node->description);
	if (has_label(node)) {
		label = node_label(node);
		print_string("name", label);
		free(label);
	}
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

static void show_indexed(const struct cc_state *state, const struct steward_cc_attr *attr)
{
	const struct steward_record *record;
	int part = attr->item.nest;

	if (!cc_state_find(state, part))
		return;
	print_open_list(attr->list);
	if (options.json) {
		show_rows(state, part);
	} else {
		cc_state_for_each(state, part, record)
			show_group(state, part, record);
	}
	print_close();
}

struct glyphs {
	const char *steps[STEPS + 1];
	const char *upright, *corner, *level;
};

static const struct glyphs blocks = {
	{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }, "│", "└", "─"
};

static const struct glyphs ascii = {
	{ " ", "_", ".", ".", ":", ":", ":", "#", "#" }, "|", "+", "-"
};

static const struct glyphs *glyphs_for_locale(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
	bool utf8;

	if (!locale)
		return &ascii;
	utf8 = !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");
	freelocale(locale);
	return utf8 ? &blocks : &ascii;
}

/* multiplier / 2^shift, in eighths so that it stays whole. */
static u32 delay_of(u16 entry)
{
	return FIELD_GET(STEWARD_DELAY_MULTIPLIER, entry) * 8 >>
	       FIELD_GET(STEWARD_DELAY_SHIFT, entry);
}

/* A column shows the longest of its entries, so that no spike is hidden. */
static u32 fill_columns(const u16 *entries, size_t count, u32 *delays, size_t columns)
{
	u32 peak = 0;
	size_t i;

	for (i = 0; i < count; i++) {
		u32 *column = &delays[i * columns / count];

		*column = max(*column, delay_of(entries[i]));
		peak = max(peak, *column);
	}
	return peak;
}

static void draw_row(const struct glyphs *glyphs, const u32 *delays, size_t columns, u32 peak,
		     u32 row)
{
	char line[COLUMNS * GLYPH_MAX + 1], label[16] = "";
	char *end = line, *inked = line;
	size_t i;

	for (i = 0; i < columns; i++) {
		u32 height = DIV_ROUND_UP(delays[i] * ROWS * STEPS, peak);
		u32 step = height > row * STEPS ? min_t(u32, height - row * STEPS, STEPS) : 0;

		end = stpcpy(end, glyphs->steps[step]);
		if (step)
			inked = end;
	}
	*inked = '\0';
	if (row == ROWS - 1)
		snprintf(label, sizeof(label), "%.7g", peak / 8.0);
	print_text("%*s %s%s", LABEL_WIDTH, label, glyphs->upright, line);
}

static void draw_axis(const struct glyphs *glyphs, size_t columns, size_t count)
{
	char line[COLUMNS * GLYPH_MAX + 1] = "";
	char *end = line;
	size_t i;

	for (i = 0; i < columns; i++)
		end = stpcpy(end, glyphs->level);
	print_text("%*d %s%s", LABEL_WIDTH, 0, glyphs->corner, line);
	print_text("%*s  0%*zu", LABEL_WIDTH, "index", (int)columns - 1, count - 1);
}

void cc_plot(const u16 *entries, size_t count)
{
	size_t columns = min_t(size_t, count, COLUMNS);
	const struct glyphs *glyphs;
	u32 delays[COLUMNS] = {};
	u32 peak, row;

	peak = fill_columns(entries, count, delays, columns);
	if (!peak || count < 2)
		return;
	glyphs = glyphs_for_locale();
	print_text("delay (multiplier / 2^shift)");
	for (row = ROWS; row--;)
		draw_row(glyphs, delays, columns, peak, row);
	draw_axis(glyphs, columns, count);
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

static void show_entries(const struct cc_state *state, const char *name)
{
	char *text;
	size_t i;

	print_open_list(name);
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

static void show_items(const struct cc_state *state, const struct steward_cc_attr *attr)
{
	switch (attr->items) {
	case STEWARD_CC_NO_ITEMS:
		break;
	case STEWARD_CC_PORTS:
	case STEWARD_CC_SLS:
		show_indexed(state, attr);
		break;
	case STEWARD_CC_ENTRIES:
		show_entries(state, attr->list);
		break;
	case STEWARD_CC_EVENTS:
		print_open_list(attr->list);
		show_rows(state, attr->item.nest);
		print_close();
		break;
	}
}

void cc_show_state(const struct cc_state *state)
{
	u32 attributes = cc_state_attributes(state);
	const struct steward_cc_attr *attr;
	const struct steward_record *head;

	steward_cc_for_each_attr(attr) {
		if (!(attributes & BIT(attr->id)))
			continue;
		if (attr->head.nest)
			print_open_object(attr->member);
		cc_state_for_each(state, attr->head.nest, head)
			print_record(head);
		show_items(state, attr);
		if (attr->head.nest)
			print_close();
	}
}
