// SPDX-License-Identifier: GPL-2.0-only
#include "undo_state.h"

static void note(struct undo_finding *finding, bool is_old, bool is_new,
		 const struct steward_cc_attr *attr, const char *field)
{
	finding->not_old |= !is_old;
	finding->not_new |= !is_new;
	if (!is_old && !is_new && !*finding->foreign)
		snprintf(finding->foreign, sizeof(finding->foreign), "%s %s", attr->name, field);
}

static void examine_record(struct undo_finding *finding, int part, const struct cc_state *found,
			   const struct steward_record *old, const struct cc_state *new)
{
	const struct steward_record *has = cc_state_counterpart(found, part, old);
	const struct steward_record *wanted = cc_state_counterpart(new, part, old) ?: old;
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(part);
	struct steward_record *restore;
	unsigned int id;
	bool is_new;

	steward_record_for_each(old, id) {
		const struct steward_field *field = &old->schema->fields[id];

		/* A control map says what a Set meant, and not what is in effect. */
		if (field->read_only || (part == attr->head.nest && id == attr->map_id) ||
		    steward_record_field_equal(old, wanted, id))
			continue;

		is_new = has && steward_record_field_equal(has, wanted, id);
		note(finding, has && steward_record_field_equal(has, old, id), is_new, attr,
		     field->name);
		if (!is_new)
			continue;

		if (part == attr->head.nest)
			restore = cc_state_part(&finding->restore, part);
		else
			restore = cc_state_part_at(&finding->restore, part,
						   steward_record_get(old, CC_INDEX));
		steward_record_copy_field(restore, old, id);
	}
}

static bool has_entry(const struct cc_state *state, size_t i, u16 entry)
{
	return i < state->entry_count && state->entries[i] == entry;
}

/*
 * A table takes several Sets. Between them it is part old and part new. On
 * InfiniBand the first sets the limit, which may uncover entries of neither. On
 * Omni-Path the table grows a block at a time, even if it is to stay as it was.
 */
static void examine_table(struct undo_finding *finding, const struct cc_state *found,
			  const struct cc_state *old, const struct cc_state *new,
			  enum steward_wire wire)
{
	const struct steward_cc_attr *attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_TABLE];
	size_t count = found->entry_count, common = min(old->entry_count, new->entry_count);
	struct undo_finding table = {};

	if (wire == STEWARD_WIRE_OPA && count && count % STEWARD_CC_BLOCK_ENTRIES == 0) {
		table.not_old = count != old->entry_count;
		table.not_new = count != new->entry_count;
	} else {
		note(&table, count == old->entry_count, count == new->entry_count, attr, "limit");
	}

	for (size_t i = 0; i < count; i++) {
		bool is_old = has_entry(old, i, found->entries[i]);
		bool is_new = has_entry(new, i, found->entries[i]);

		if (i < common || is_old || is_new) {
			note(&table, is_old, is_new, attr, "entries");
		} else {
			table.not_old = true;
			table.not_new = true;
		}
	}

	if (!*table.foreign) {
		finding->not_old |= table.not_old;
		finding->not_new |= table.not_new;
		for (size_t i = 0; table.not_old && i < old->entry_count; i++)
			cc_state_add_entry(&finding->restore, old->entries[i]);
	} else if (old->entry_count != new->entry_count ||
		   memcmp(old->entries, new->entries, common * sizeof(*old->entries))) {
		note(finding, false, false, attr, "entries");
	}
}

void undo_state_examine(struct undo_finding *finding, const struct cc_state *found,
			const struct cc_state *old, const struct cc_state *new,
			enum steward_wire wire)
{
	const struct steward_record *record;
	int part;

	cc_for_each_part(part) {
		cc_state_for_each(old, part, record)
			examine_record(finding, part, found, record, new);
	}
	if (old->entry_count && new->entry_count)
		examine_table(finding, found, old, new, wire);
}

u32 undo_state_overlay(struct cc_pool *pool, u32 index, const struct cc_state *values,
		       enum steward_wire wire)
{
	struct cc_state state = {}, picked = {};

	cc_state_fill(&state, &pool->states[index]);
	cc_state_pick(&picked, values, &state);
	cc_state_overlay(&state, &picked);
	cc_state_free(&picked);
	cc_state_make_whole(&state, wire);
	return cc_pool_add(pool, &state);
}
