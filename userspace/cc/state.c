// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>

#include "userspace/lib/array.h"
#include "state.h"

static_assert((int)CC_INDEX == (int)IB_STEWARD_A_CC_SWITCH_PORT_PORT, "one id for both indices");

struct steward_record *cc_state_add(struct cc_state *state, int part)
{
	struct steward_record *record;

	state->records = array_grow(state->records, state->count, sizeof(*record));
	record = &state->records[state->count++];
	steward_record_init(record, steward_cc_schemas[part]);
	return record;
}

static struct steward_record *find_from(const struct cc_state *state, size_t i,
					const struct steward_schema *schema)
{
	for (; i < state->count; i++) {
		if (state->records[i].schema == schema)
			return &state->records[i];
	}
	return NULL;
}

struct steward_record *cc_state_find(const struct cc_state *state, int part)
{
	return find_from(state, 0, steward_cc_schemas[part]);
}

struct steward_record *cc_state_next(const struct cc_state *state,
				     const struct steward_record *record)
{
	return find_from(state, record - state->records + 1, record->schema);
}

struct steward_record *cc_state_find_at(const struct cc_state *state, int part, u32 index)
{
	struct steward_record *record;

	cc_state_for_each(state, part, record) {
		if (steward_record_get(record, CC_INDEX) == index)
			return record;
	}
	return NULL;
}

struct steward_record *cc_state_part(struct cc_state *state, int part)
{
	return cc_state_find(state, part) ?: cc_state_add(state, part);
}

struct steward_record *cc_state_part_at(struct cc_state *state, int part, u32 index)
{
	struct steward_record *record;

	record = cc_state_find_at(state, part, index) ?: cc_state_add(state, part);
	steward_record_set(record, CC_INDEX, index);
	return record;
}

void cc_state_add_entry(struct cc_state *state, u16 entry)
{
	if (!state->entry_count)
		cc_state_part(state, CC_PART(TABLE));
	state->entries = array_grow(state->entries, state->entry_count, sizeof(entry));
	state->entries[state->entry_count++] = entry;
}

void cc_state_free(struct cc_state *state)
{
	struct steward_record *key;

	cc_state_for_each(state, CC_PART(KEY), key)
		memzero_explicit(key->numbers, sizeof(key->numbers));
	free(state->records);
	free(state->entries);
	*state = (struct cc_state){};
}

static void put_entries(struct nl_msg *msg, const struct cc_state *state)
{
	__be16 *wire = allocated(calloc(state->entry_count, sizeof(*wire)));
	size_t i;

	for (i = 0; i < state->entry_count; i++)
		put_unaligned_be16(state->entries[i], &wire[i]);
	request_put(msg, IB_STEWARD_A_CC_TABLE_ENTRIES, wire, state->entry_count * sizeof(*wire));
	free(wire);
}

void cc_state_put(struct nl_msg *msg, int attr, const struct cc_state *state)
{
	size_t whole = request_nest_start(msg, attr);
	const struct steward_record *record;
	int part;

	for (part = 1; part <= CC_PART(MAX); part++) {
		cc_state_for_each(state, part, record) {
			size_t nest = request_nest_start(msg, part);

			request_put_fields(msg, record);
			if (part == CC_PART(TABLE) && state->entry_count)
				put_entries(msg, state);
			request_nest_end(msg, nest);
		}
	}
	request_nest_end(msg, whole);
}

static void read_entries(struct nlattr *entries, struct cc_state *state)
{
	const __be16 *wire;
	size_t i;

	if (!entries)
		return;
	wire = nla_data(entries);
	for (i = 0; i < nla_len(entries) / sizeof(*wire); i++)
		cc_state_add_entry(state, get_unaligned_be16(&wire[i]));
}

void cc_state_read(struct nlattr *nest, struct cc_state *state)
{
	struct nlattr *attr;
	int left;

	if (!nest)
		return;
	nla_for_each_nested(attr, nest, left) {
		int part = nla_type(attr);

		if (part > CC_PART(MAX) || !steward_cc_schemas[part])
			continue;
		attr_record(attr, steward_cc_schemas[part], cc_state_add(state, part));
		if (part == CC_PART(TABLE))
			read_entries(attr_find(attr, IB_STEWARD_A_CC_TABLE_ENTRIES), state);
	}
}
