// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <linux/genetlink.h>
#include <search.h>

#include "userspace/lib/array.h"
#include "state.h"

static_assert((int)CC_INDEX == (int)IB_STEWARD_A_CC_SWITCH_PORT_PORT, "one id for both indices");

static bool has_entries(int part)
{
	return steward_cc_attr_of_nest(part)->items == STEWARD_CC_ENTRIES;
}

struct steward_record *cc_state_add(struct cc_state *state, int part)
{
	struct steward_record *record;

	state->records = array_grow(state->records, state->count, sizeof(*record));
	record = &state->records[state->count++];
	steward_record_init(record, steward_cc_nest_schema(part));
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
	return find_from(state, 0, steward_cc_nest_schema(part));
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
		cc_state_part(state, IB_STEWARD_A_CC_STATE_TABLE);
	state->entries = array_grow(state->entries, state->entry_count, sizeof(entry));
	state->entries[state->entry_count++] = entry;
}

u32 cc_state_attributes(const struct cc_state *state)
{
	const struct steward_cc_attr *attr;
	u32 attributes = 0;

	steward_cc_for_each_attr(attr) {
		if (find_from(state, 0, attr->head.schema) ||
		    find_from(state, 0, attr->item.schema))
			attributes |= BIT(attr->id);
	}
	return attributes;
}

bool cc_state_lacks_high_ports(const struct cc_state *state, unsigned int ports)
{
	const int part = IB_STEWARD_A_CC_STATE_SWITCH_PORT;

	return ports != STEWARD_CC_LAST_SURE_PORT && cc_state_find_at(state, part, 0) &&
	       cc_state_find_at(state, part, STEWARD_CC_LAST_SURE_PORT) &&
	       !cc_state_find_at(state, part, STEWARD_CC_LAST_SURE_PORT + 1);
}

/* The control map that covers all that @state has of @attr. */
static u32 full_map(const struct cc_state *state, const struct steward_cc_attr *attr,
		    const struct steward_record *head)
{
	const struct steward_record *item;
	unsigned int id;
	u32 map = 0;

	steward_record_for_each(head, id)
		map |= steward_cc_map_bit(attr, STEWARD_CC_HEAD, id);
	cc_state_for_each(state, attr->item.nest, item)
		map |= steward_cc_map_bit(attr, steward_record_get(item, CC_INDEX), 0);
	return map;
}

static void remove_record(struct cc_state *state, struct steward_record *record)
{
	memmove(record, record + 1, (state->records + --state->count - record) * sizeof(*record));
}

void cc_state_keep(struct cc_state *state, u32 attributes)
{
	struct steward_record *record;
	int part;

	cc_for_each_part(part) {
		if (attributes & BIT(steward_cc_attr_of_nest(part)->id))
			continue;
		while ((record = cc_state_find(state, part)))
			remove_record(state, record);
		if (has_entries(part))
			state->entry_count = 0;
	}
}

/*
 * hfi1 reports a port_control of 0 until its first Set, and 1 for ever after. So
 * that 0 is neither restored nor compared. Without a head, only the SLs are.
 */
static void drop_unset_port_control(struct cc_state *state)
{
	struct steward_record *ca = cc_state_find(state, IB_STEWARD_A_CC_STATE_CA);

	if (ca && !steward_record_get(ca, IB_STEWARD_A_CC_CA_PORT_CONTROL) &&
	    cc_state_find(state, IB_STEWARD_A_CC_STATE_SL))
		remove_record(state, ca);
}

void cc_state_make_whole(struct cc_state *state, enum steward_wire wire)
{
	const struct steward_cc_attr *attr;
	struct steward_record *head;

	if (wire == STEWARD_WIRE_OPA)
		drop_unset_port_control(state);
	steward_cc_for_each_attr(attr) {
		cc_state_for_each(state, attr->head.nest, head) {
			if (attr->map_id)
				steward_record_set(head, attr->map_id, full_map(state, attr, head));
			if (attr->unknown_id)
				steward_record_unset(head, attr->unknown_id);
			/* A whole table's limit follows from its entries. */
			if (attr->items == STEWARD_CC_ENTRIES)
				steward_record_init(head, head->schema);
		}
	}
}

struct steward_record *cc_state_counterpart(const struct cc_state *state, int part,
					    const struct steward_record *record)
{
	if (part == steward_cc_attr_of_nest(part)->item.nest)
		return cc_state_find_at(state, part, steward_record_get(record, CC_INDEX));
	return cc_state_find(state, part);
}

void cc_state_pick_table(struct cc_state *to, const struct cc_state *from)
{
	size_t i;

	if (!from->entry_count)
		return;
	for (i = 0; i < from->entry_count; i++)
		cc_state_add_entry(to, from->entries[i]);
	steward_record_set(cc_state_part(to, IB_STEWARD_A_CC_STATE_TABLE),
			   IB_STEWARD_A_CC_TABLE_LIMIT, from->entry_count - 1);
}

void cc_state_pick(struct cc_state *to, const struct cc_state *from,
		   const struct cc_state *pattern)
{
	const struct steward_record *record, *source;
	struct steward_record *copy;
	unsigned int id;
	int part;

	cc_for_each_part(part) {
		cc_state_for_each(pattern, part, record) {
			source = cc_state_counterpart(from, part, record);
			if (!source)
				continue;
			if (has_entries(part)) {
				cc_state_pick_table(to, from);
				continue;
			}
			copy = cc_state_add(to, part);
			steward_record_for_each(record, id)
				steward_record_copy_field(copy, source, id);
		}
	}
}

void cc_state_fill(struct cc_state *to, const struct cc_state *from)
{
	const struct steward_record *record;
	int part;

	cc_for_each_part(part) {
		cc_state_for_each(from, part, record) {
			if (cc_state_counterpart(to, part, record))
				continue;
			*cc_state_add(to, part) = *record;
			for (size_t i = 0; has_entries(part) && i < from->entry_count; i++)
				cc_state_add_entry(to, from->entries[i]);
		}
	}
}

void cc_state_overlay(struct cc_state *to, const struct cc_state *from)
{
	const struct steward_record *record;
	struct steward_record *own;
	unsigned int id;
	int part;

	if (from->entry_count)
		cc_state_keep(to, ~(u32)BIT(IB_STEWARD_CC_ATTRIBUTE_TABLE));
	cc_state_fill(to, from);
	cc_for_each_part(part) {
		cc_state_for_each(from, part, record) {
			own = cc_state_counterpart(to, part, record);
			steward_record_for_each(record, id)
				steward_record_copy_field(own, record, id);
		}
	}
}

void cc_state_free(struct cc_state *state)
{
	if (state->count)
		memzero_explicit(state->records, state->count * sizeof(*state->records));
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

	cc_for_each_part(part) {
		cc_state_for_each(state, part, record) {
			size_t nest = request_nest_start(msg, part);

			request_put_fields(msg, record);
			if (has_entries(part) && state->entry_count)
				put_entries(msg, state);
			request_nest_end(msg, nest);
		}
	}
	request_nest_end(msg, whole);
}

struct nlattr *cc_state_pack(const struct cc_state *state)
{
	struct nl_msg *msg = request_new(IB_STEWARD_CMD_CC_SET);
	struct nlattr *nest, *copy;

	cc_state_put(msg, IB_STEWARD_A_CC_STATE, state);
	nest = nlmsg_find_attr(nlmsg_hdr(msg), GENL_HDRLEN, IB_STEWARD_A_CC_STATE);
	copy = memcpy(allocated(malloc(nest->nla_len)), nest, nest->nla_len);
	nlmsg_free(msg);
	return copy;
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

		if (!steward_cc_attr_of_nest(part))
			continue;
		attr_record(attr, steward_cc_nest_schema(part), cc_state_add(state, part));
		if (has_entries(part))
			read_entries(attr_find(attr, IB_STEWARD_A_CC_TABLE_ENTRIES), state);
	}
}

struct pool_entry {
	struct cc_state state;
	u32 index;
};

static int compare_bytes(const void *a, const void *b, size_t len)
{
	return len ? memcmp(a, b, len) : 0;
}

static int compare_entries(const void *left, const void *right)
{
	const struct cc_state *a = &((const struct pool_entry *)left)->state;
	const struct cc_state *b = &((const struct pool_entry *)right)->state;

	return compare_numbers(a->count, b->count) ?:
	       compare_numbers(a->entry_count, b->entry_count) ?:
	       compare_bytes(a->entries, b->entries, a->entry_count * sizeof(*a->entries)) ?:
	       compare_bytes(a->records, b->records, a->count * sizeof(*a->records));
}

u32 cc_pool_add(struct cc_pool *pool, struct cc_state *state)
{
	struct pool_entry *entry = allocated(malloc(sizeof(*entry)));
	struct pool_entry **found;
	size_t size;

	*entry = (struct pool_entry){ *state, pool->count };
	found = allocated(tsearch(entry, &pool->tree, compare_entries));
	if (*found != entry) {
		free(entry);
		cc_state_free(state);
		return (*found)->index;
	}
	/* It grows no more, and the spare room of thousands of states adds up. */
	size = state->count * sizeof(*state->records);
	if (size)
		state->records = move_and_wipe(state->records, size, size);
	entry->state = *state;
	pool->states = array_grow(pool->states, pool->count, sizeof(*state));
	pool->states[pool->count++] = *state;
	*state = (struct cc_state){};
	return entry->index;
}

void cc_pool_free(struct cc_pool *pool)
{
	size_t i;

	tdestroy(pool->tree, free);
	for (i = 0; i < pool->count; i++)
		cc_state_free(&pool->states[i]);
	free(pool->states);
	*pool = (struct cc_pool){};
}
