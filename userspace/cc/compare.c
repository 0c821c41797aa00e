// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "compare.h"
#include "show.h"

/* Of those that differ, as text; JSON has them all. */
#define ENTRIES_SHOWN	4

/* Comparing. */

/* The id of the field of @part that says which SL or port it is, or which fields count; or 0. */
static unsigned int selector_of(int part)
{
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(part);

	return part == attr->head.nest ? attr->map_id : attr->index_id;
}

/* Either record may be NULL. */
static u64 differing_fields(int part, const struct steward_record *a,
			    const struct steward_record *b, bool strict)
{
	u64 in_a = a ? a->present : 0, in_b = b ? b->present : 0;
	u64 ids = strict ? in_a ^ in_b : 0;
	unsigned int id;

	for (id = 1; a && id < a->schema->ids; id++) {
		if ((in_a & in_b & BIT_ULL(id)) && !steward_record_field_equal(a, b, id))
			ids |= BIT_ULL(id);
	}
	return ids & ~BIT_ULL(selector_of(part));
}

static void add_fields(struct cc_state *to, int part, const struct steward_record *from, u64 ids)
{
	struct steward_record *copy;
	unsigned int id;

	if (!from || !(from->present & ids))
		return;
	if (part == steward_cc_attr_of_nest(part)->item.nest)
		ids |= BIT_ULL(CC_INDEX);
	copy = cc_state_add(to, part);
	steward_record_for_each(from, id) {
		if (ids & BIT_ULL(id))
			steward_record_copy_field(copy, from, id);
	}
}

static bool compare_records(int part, const struct steward_record *found,
			    const struct steward_record *wanted, bool strict,
			    struct cc_difference *difference)
{
	u64 ids = differing_fields(part, found, wanted, strict);

	if (difference) {
		add_fields(&difference->found, part, found, ids);
		add_fields(&difference->wanted, part, wanted, ids);
	}
	return ids;
}

static bool compare_tables(const struct cc_state *found, const struct cc_state *wanted, bool strict,
			   struct cc_difference *difference)
{
	size_t count = found->entry_count;

	if (!count || !wanted->entry_count) {
		if (!strict || count == wanted->entry_count)
			return false;
	} else if (count == wanted->entry_count &&
		   !memcmp(found->entries, wanted->entries, count * sizeof(*found->entries))) {
		return false;
	}
	if (difference) {
		cc_state_pick_table(&difference->found, found);
		cc_state_pick_table(&difference->wanted, wanted);
	}
	return true;
}

bool cc_compare(const struct cc_state *found, const struct cc_state *wanted, bool strict,
		struct cc_difference *difference)
{
	bool differs = compare_tables(found, wanted, strict, difference);
	const struct steward_record *record;
	int part;

	cc_for_each_part(part) {
		if (differs && !difference)
			break;
		if (steward_cc_attr_of_nest(part)->items == STEWARD_CC_ENTRIES)
			continue;
		cc_state_for_each(found, part, record)
			differs |= compare_records(part, record,
						   cc_state_counterpart(wanted, part, record),
						   strict, difference);
		cc_state_for_each(wanted, part, record) {
			if (strict && !cc_state_counterpart(found, part, record))
				differs |= compare_records(part, NULL, record, strict, difference);
		}
	}
	return differs;
}

/* What a state leaves uncompared. */

static bool lacks_fields(const struct steward_cc_attr *attr, const struct steward_record *head)
{
	unsigned int id;

	for (id = 1; id < head->schema->ids; id++) {
		const struct steward_field *field = steward_schema_field(head->schema, id);

		if (field && !field->read_only && id != attr->map_id &&
		    !steward_record_has(head, id))
			return true;
	}
	return false;
}

static bool lacks_items(const struct cc_state *state, int part, u32 first, u32 last)
{
	for (; first <= last; first++) {
		if (!cc_state_find_at(state, part, first))
			return true;
	}
	return false;
}

static bool is_partial(const struct cc_state *state, const struct steward_cc_attr *attr,
		       enum steward_wire wire, unsigned int ports)
{
	switch (attr->items) {
	case STEWARD_CC_NO_ITEMS:
		return lacks_fields(attr, cc_state_find(state, attr->head.nest));
	case STEWARD_CC_PORTS:
		return lacks_items(state, attr->item.nest, 1, ports);
	case STEWARD_CC_SLS:
		return lacks_items(state, attr->item.nest, 0, steward_cc_last_index(attr, wire));
	default:
		return false;
	}
}

void cc_gaps_find(struct cc_gaps *gaps, const struct cc_state *state, enum steward_wire wire,
		  const struct node *node)
{
	u32 present = cc_state_attributes(state);
	u32 settings = steward_cc_settings(present & steward_cc_settings(true)) &
		       steward_cc_attributes_by_type(node->type, false);
	const struct steward_cc_attr *attr;

	gaps->whole |= settings & ~present;
	steward_cc_for_each_attr(attr) {
		if ((settings & present & ~gaps->partial & BIT(attr->id)) &&
		    is_partial(state, attr, wire, node->ports))
			gaps->partial |= BIT(attr->id);
	}
}

static void show_attribute_names(const char *name, u32 attributes)
{
	const struct steward_cc_attr *attr;

	print_open_list(name);
	steward_cc_for_each_attr(attr) {
		if (attributes & BIT(attr->id))
			print_string(NULL, attr->member);
	}
	print_close();
}

void cc_gaps_show(const struct cc_gaps *gaps)
{
	u32 partial = gaps->partial & ~gaps->whole;
	const struct steward_cc_attr *attr;
	char *list = NULL, *longer;

	if (options.json) {
		show_attribute_names("uncompared", gaps->whole);
		show_attribute_names("partly_compared", partial);
		return;
	}
	steward_cc_for_each_attr(attr) {
		if (!((gaps->whole | partial) & BIT(attr->id)))
			continue;
		longer = format("%s%s%s%s", list ?: "", list ? ", " : "",
				partial & BIT(attr->id) ? "part of " : "", attr->name);
		free(list);
		list = longer;
	}
	if (!list)
		return;
	flush_output();
	complain("not in the file, so not compared: %s", list);
	free(list);
}

/* Grouping. */

static int compare_differences(const void *left, const void *right)
{
	const struct cc_group *a = left, *b = right;

	return compare_numbers(a->found, b->found) ?: compare_numbers(a->wanted, b->wanted);
}

void cc_groups_add(struct cc_groups *groups, size_t target, struct cc_difference *difference)
{
	struct cc_group *group, *fresh = allocated(calloc(1, sizeof(*fresh)));

	fresh->found = cc_pool_add(&groups->pool, &difference->found);
	fresh->wanted = cc_pool_add(&groups->pool, &difference->wanted);
	group = *(struct cc_group **)allocated(tsearch(fresh, &groups->tree, compare_differences));
	if (group == fresh) {
		groups->groups = array_grow(groups->groups, groups->count, sizeof(group));
		groups->groups[groups->count++] = group;
	} else {
		free(fresh);
	}
	group->targets = array_grow(group->targets, group->count, sizeof(target));
	group->targets[group->count++] = target;
	groups->targets++;
}

void cc_groups_drop_failed(struct cc_groups *groups, const struct fleet *fleet)
{
	size_t i, n, kept, count = groups->count;

	groups->count = 0;
	groups->targets = 0;
	for (i = 0; i < count; i++) {
		struct cc_group *group = groups->groups[i];

		for (n = 0, kept = 0; n < group->count; n++) {
			if (!fleet->outcomes[group->targets[n]].failure)
				group->targets[kept++] = group->targets[n];
		}
		group->count = kept;
		groups->targets += kept;
		if (kept)
			groups->groups[groups->count++] = group;
	}
}

static int compare_targets(const void *a, const void *b)
{
	return compare_numbers(*(const size_t *)a, *(const size_t *)b);
}

static int compare_groups(const void *left, const void *right, void *smallest_first)
{
	const struct cc_group *a = *(struct cc_group *const *)left;
	const struct cc_group *b = *(struct cc_group *const *)right;
	int order = compare_numbers(a->count, b->count);

	if (!order)
		return compare_targets(a->targets, b->targets);
	return *(bool *)smallest_first ? order : -order;
}

void cc_groups_sort(struct cc_groups *groups, bool smallest_first)
{
	size_t i;

	for (i = 0; i < groups->count; i++)
		qsort(groups->groups[i]->targets, groups->groups[i]->count, sizeof(size_t),
		      compare_targets);
	if (groups->count)
		qsort_r(groups->groups, groups->count, sizeof(*groups->groups), compare_groups,
			&smallest_first);
}

static void group_free(void *group)
{
	free(((struct cc_group *)group)->targets);
	free(group);
}

void cc_groups_free(struct cc_groups *groups)
{
	tdestroy(groups->tree, group_free);
	free(groups->groups);
	cc_pool_free(&groups->pool);
}

/* Showing. */

/* Frees the last three. */
static void show_values(const struct cc_groups *groups, char *name, char *found, char *wanted)
{
	print_text("  %s: found %s, %s %s", name, found, groups->wanted, wanted);
	free(name);
	free(found);
	free(wanted);
}

/* "ca", or "ca sl=3". The caller frees the result. */
static char *format_part(int part, const struct steward_record *record)
{
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(part);

	if (part == attr->head.nest)
		return format("%s", attr->name);
	return format("%s %s=%llu", attr->name, record->schema->fields[CC_INDEX].name,
		      steward_record_get(record, CC_INDEX));
}

static void show_fields(const struct cc_groups *groups, int part,
			const struct steward_record *found, const struct steward_record *wanted)
{
	char *name = format_part(part, found);
	unsigned int id;

	steward_record_for_each(found, id) {
		if (id != selector_of(part) && steward_record_has(wanted, id))
			show_values(groups, format("%s %s", name, found->schema->fields[id].name),
				    format_field(found, id), format_field(wanted, id));
	}
	free(name);
}

static void show_entries(const struct cc_groups *groups, const struct cc_state *found,
			 const struct cc_state *wanted)
{
	size_t i, differing = 0;

	for (i = 0; i < min(found->entry_count, wanted->entry_count); i++) {
		if (found->entries[i] == wanted->entries[i] || ++differing > ENTRIES_SHOWN)
			continue;
		show_values(groups, format("table entry %zu", i), format_delay(found->entries[i]),
			    format_delay(wanted->entries[i]));
	}
	if (differing > ENTRIES_SHOWN)
		print_text("  table: %zu entries differ in all", differing);
}

static void show_shared(const struct cc_groups *groups, const struct cc_state *found,
			const struct cc_state *wanted)
{
	const struct steward_record *record, *other;
	int part;

	cc_for_each_part(part) {
		bool table = steward_cc_attr_of_nest(part)->items == STEWARD_CC_ENTRIES;

		cc_state_for_each(found, part, record) {
			other = cc_state_counterpart(wanted, part, record);
			if (other && differing_fields(part, record, other, false))
				show_fields(groups, part, record, other);
			if (other && table)
				show_entries(groups, found, wanted);
		}
	}
}

/* Names what @state has and @others lacks: field by field where a control map selects those. */
static void show_unshared(const struct cc_state *state, const struct cc_state *others,
			  const char *words)
{
	const struct steward_record *record, *other;
	unsigned int id;
	char *name;
	int part;

	cc_for_each_part(part) {
		const struct steward_cc_attr *attr = steward_cc_attr_of_nest(part);
		bool by_field = part == attr->head.nest && attr->map_id;

		cc_state_for_each(state, part, record) {
			other = cc_state_counterpart(others, part, record);
			name = format_part(part, record);
			steward_record_for_each(record, id) {
				if (by_field && !(other && steward_record_has(other, id)))
					print_text("  %s %s: %s", name,
						   record->schema->fields[id].name, words);
			}
			if (!by_field && !other)
				print_text("  %s: %s", name, words);
			free(name);
		}
	}
}

static void show_state(const char *name, const struct cc_state *state)
{
	print_open_object(name);
	cc_show_state(state);
	print_close();
}

void cc_groups_show_difference(const struct cc_groups *groups, const struct cc_group *group)
{
	const struct cc_state *found = &groups->pool.states[group->found];
	const struct cc_state *wanted = &groups->pool.states[group->wanted];

	if (options.json) {
		show_state("found", found);
		show_state(groups->wanted, wanted);
		return;
	}
	show_shared(groups, found, wanted);
	show_unshared(found, wanted, groups->only_found);
	show_unshared(wanted, found, groups->only_wanted);
}

static void show_ports(const struct cc_group *group, const struct fleet *fleet)
{
	char *name;

	if (options.json) {
		fleet_print_nodes(fleet, group->targets, group->count);
		return;
	}
	if (group->count == 1) {
		name = cc_format_node(&fleet->set.dests[group->targets[0]]);
		print_text("%s differs", name);
	} else {
		name = fleet_describe_ports(fleet, group->targets, group->count);
		print_text("%zu ports differ alike: %s", group->count, name);
	}
	free(name);
}

void cc_groups_show(const struct cc_groups *groups, const struct fleet *fleet)
{
	size_t i;

	print_open_items("groups");
	for (i = 0; i < groups->count; i++) {
		print_open_object(NULL);
		show_ports(groups->groups[i], fleet);
		cc_groups_show_difference(groups, groups->groups[i]);
		print_close();
	}
	print_close();
}
