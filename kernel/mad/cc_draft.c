// SPDX-License-Identifier: GPL-2.0-only
#include "cc_draft.h"

#define ATTRIBUTE(name)	IB_STEWARD_CC_ATTRIBUTE_##name
#define ENTRY_SIZE	sizeof(__be16)
#define LAST_BLOCK	(IB_STEWARD_MAX_CC_TABLE / STEWARD_CC_BLOCK_ENTRIES - 1)

/**
 * struct image - an attribute that can be written
 * @attribute: which
 * @offset: where the draft has it
 */
struct image {
	enum ib_steward_cc_attribute attribute;
	u16 offset;
};

/* In the order of writing: the key comes last, as it may lock us out. */
static const struct image images[] = {
	{ ATTRIBUTE(CLASS_PORT_INFO), 0 },
	{ ATTRIBUTE(SWITCH), 80 },
	{ ATTRIBUTE(SWITCH_PORT), 384 },
	{ ATTRIBUTE(CA), 160 },
	{ ATTRIBUTE(TABLE), 0 },
	{ ATTRIBUTE(KEY), 368 },
};

static size_t image_offset(enum ib_steward_cc_attribute attribute)
{
	const struct image *image = images;

	while (image->attribute != attribute)
		image++;
	return image->offset;
}

void steward_cc_draft_init(struct steward_cc_draft *draft, enum steward_wire wire,
			   unsigned int ports_per_block)
{
	memset(draft, 0, sizeof(*draft));
	draft->wire = wire;
	draft->ports_per_block = ports_per_block;
	draft->first_port = STEWARD_CC_MAX_PORT;
}

static int attribute_of_nest(unsigned int nest)
{
	switch (nest) {
	case IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO:
		return ATTRIBUTE(CLASS_PORT_INFO);
	case IB_STEWARD_A_CC_STATE_KEY:
		return ATTRIBUTE(KEY);
	case IB_STEWARD_A_CC_STATE_SWITCH:
		return ATTRIBUTE(SWITCH);
	case IB_STEWARD_A_CC_STATE_SWITCH_PORT:
		return ATTRIBUTE(SWITCH_PORT);
	case IB_STEWARD_A_CC_STATE_CA:
	case IB_STEWARD_A_CC_STATE_SL:
		return ATTRIBUTE(CA);
	default:
		return -1;
	}
}

/* Returns the number of the port or SL that @record is about. */
static int take_index(struct steward_cc_draft *draft, const struct steward_cc_format *format,
		      struct steward_record *record, struct steward_error *error)
{
	const struct steward_field *field = steward_schema_field(record->schema, format->index_id);
	unsigned int index = steward_record_get(record, format->index_id);
	unsigned int last = format->unit ? STEWARD_CC_MAX_PORT : format->items - 1;

	if (!steward_record_has(record, format->index_id))
		return steward_fail(error, -EINVAL, "%s needs to know which %s",
				    steward_cc_attribute_name(format->attribute), field->name);
	if (index > last)
		return steward_field_too_large(field, last, error);
	steward_record_unset(record, format->index_id);
	if (format->unit) {
		draft->first_port = min(draft->first_port, index);
		draft->last_port = max(draft->last_port, index);
	}
	return index;
}

static int check_fields(const struct steward_record *record, unsigned int nest,
			struct steward_error *error)
{
	unsigned int id;

	if (!record->present)
		return steward_fail(error, -EINVAL, "no field of %s is given",
				    record->schema->name);
	steward_record_for_each(record, id) {
		if (nest == IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO &&
		    id < IB_STEWARD_A_CLASS_PORT_INFO_TRAP_GID)
			return steward_fail(error, -EINVAL, "%s cannot be written",
					    record->schema->fields[id].name);
	}
	return 0;
}

static bool has_map(const struct steward_record *record, unsigned int nest)
{
	if (nest == IB_STEWARD_A_CC_STATE_SWITCH)
		return steward_record_has(record, IB_STEWARD_A_CC_SWITCH_CONTROL_MAP);
	return nest == IB_STEWARD_A_CC_STATE_CA &&
	       steward_record_has(record, IB_STEWARD_A_CC_CA_CONTROL_MAP);
}

int steward_cc_draft_add(struct steward_cc_draft *draft, unsigned int nest,
			 struct steward_record *record, struct steward_error *error)
{
	int attribute = attribute_of_nest(nest), index, err;
	const struct steward_cc_format *format;
	const struct steward_layout *layout;
	size_t offset;

	if (attribute < 0)
		return steward_fail(error, -EINVAL, "%s cannot be written", record->schema->name);
	err = steward_cc_check_attributes(draft->wire, BIT(attribute), error);
	if (err)
		return err;

	format = steward_cc_format(draft->wire, attribute);
	layout = format->head;
	offset = image_offset(attribute);
	if (nest == format->item_nest) {
		index = take_index(draft, format, record, error);
		if (index < 0)
			return index;
		layout = format->item;
		offset += steward_cc_item_offset(format, index);
	}

	draft->attributes |= BIT(attribute);
	if (has_map(record, nest))
		draft->mapped |= BIT(attribute);
	return check_fields(record, nest, error) ?:
	       steward_layout_encode(layout, record, draft->value + offset, draft->mask + offset,
				     error);
}

int steward_cc_draft_add_table(struct steward_cc_draft *draft, const struct steward_record *record,
			       const u8 *entries, size_t len, struct steward_error *error)
{
	bool one_block = steward_record_has(record, IB_STEWARD_A_CC_TABLE_BLOCK);
	u32 block = steward_record_get(record, IB_STEWARD_A_CC_TABLE_BLOCK);
	u32 limit = steward_record_get(record, IB_STEWARD_A_CC_TABLE_LIMIT);
	u32 most = one_block ? STEWARD_CC_BLOCK_ENTRIES : IB_STEWARD_MAX_CC_TABLE;
	size_t count = len / ENTRY_SIZE;

	if (len % ENTRY_SIZE || (!count && !one_block))
		return steward_fail(error, -EINVAL, "a table needs entries, of 2 bytes each");
	if (count > most)
		return steward_fail(error, -E2BIG,
				    "table too long: %zu entries, and a %s has at most %u",
				    count, one_block ? "block" : "table", most);
	if (one_block != steward_record_has(record, IB_STEWARD_A_CC_TABLE_LIMIT))
		return steward_fail(error, -EINVAL, "a table's block and limit go together");
	if (block > LAST_BLOCK)
		return steward_field_too_large(&record->schema->fields[IB_STEWARD_A_CC_TABLE_BLOCK],
					       LAST_BLOCK, error);

	draft->attributes |= STEWARD_CC_BIT(TABLE);
	draft->entries = entries;
	draft->first_entry = block * STEWARD_CC_BLOCK_ENTRIES;
	draft->entry_count = count;
	draft->limit = one_block ? limit : count - 1;
	return 0;
}

static void fill_place(u8 *bytes, const struct steward_place *place, bool ones)
{
	if (place->bits > 64)
		memset(bytes + place->offset / BITS_PER_BYTE, ones ? 0xff : 0,
		       place->bits / BITS_PER_BYTE);
	else
		steward_bits_put(bytes, place->offset, place->bits,
				 ones ? steward_bits_max(place->bits) : 0);
}

static void fill_layout(u8 *bytes, const struct steward_layout *layout, bool ones)
{
	unsigned int i;

	for (i = 0; i < layout->count; i++)
		fill_place(bytes, &layout->places[i], ones);
}

static void put_map(u8 *value, u8 *mask, const struct steward_layout *layout, unsigned int id,
		    u32 map)
{
	const struct steward_place *place = steward_layout_find(layout, id);

	steward_bits_put(value, place->offset, place->bits, map);
	fill_place(mask, place, false);
}

/* A map that was given says which fields count; otherwise the fields given make the map. */
static void finish_switch(struct steward_cc_draft *draft)
{
	const struct steward_cc_format *format = steward_cc_format(draft->wire, ATTRIBUTE(SWITCH));
	const struct steward_layout *layout = format->head;
	u8 *value = draft->value + image_offset(ATTRIBUTE(SWITCH));
	u8 *mask = draft->mask + image_offset(ATTRIBUTE(SWITCH));
	u32 map = steward_layout_get(layout, value, IB_STEWARD_A_CC_SWITCH_CONTROL_MAP);
	unsigned int i;

	for (i = 0; i < layout->count; i++) {
		const struct steward_place *place = &layout->places[i];
		u32 bit = steward_cc_switch_map_bit(place->id);

		if (draft->mapped & STEWARD_CC_BIT(SWITCH))
			fill_place(mask, place, map & bit);
		else if (steward_bits_get(mask, place->offset, 1))
			map |= bit;
	}
	put_map(value, mask, layout, IB_STEWARD_A_CC_SWITCH_CONTROL_MAP, map);
}

static void finish_ca(struct steward_cc_draft *draft)
{
	const struct steward_cc_format *format = steward_cc_format(draft->wire, ATTRIBUTE(CA));
	u8 *value = draft->value + image_offset(ATTRIBUTE(CA));
	u8 *mask = draft->mask + image_offset(ATTRIBUTE(CA));
	u32 map = steward_layout_get(format->head, value, IB_STEWARD_A_CC_CA_CONTROL_MAP);
	bool mapped = draft->mapped & STEWARD_CC_BIT(CA);
	unsigned int sl;

	if (mapped)
		fill_layout(mask, format->head, true);
	for (sl = 0; sl < format->items; sl++) {
		size_t offset = steward_cc_item_offset(format, sl);

		if (mapped)
			fill_layout(mask + offset, format->item, map & BIT(sl));
		else if (memchr_inv(mask + offset, 0, format->item->size))
			map |= BIT(sl);

		/* hfi1 takes every SL whatever the map says: send it back the others. */
		if (draft->wire == STEWARD_WIRE_OPA && !(map & BIT(sl))) {
			fill_layout(value + offset, format->item, false);
			draft->mapped &= ~STEWARD_CC_BIT(CA);
		}
	}
	put_map(value, mask, format->head, IB_STEWARD_A_CC_CA_CONTROL_MAP, map);
}

/* Only a zero changes the count of violations, so only a zero can read back. */
static void finish_key(struct steward_cc_draft *draft)
{
	const struct steward_layout *layout = steward_cc_format(draft->wire, ATTRIBUTE(KEY))->head;
	const struct steward_place *place;
	u8 *value = draft->value + image_offset(ATTRIBUTE(KEY));
	u8 *mask = draft->mask + image_offset(ATTRIBUTE(KEY));

	place = steward_layout_find(layout, IB_STEWARD_A_CC_KEY_VIOLATIONS);
	if (!steward_layout_get(layout, mask, place->id))
		fill_place(value, place, true);
	if (steward_layout_get(layout, value, place->id))
		fill_place(mask, place, false);
}

/* Entries past the limit are sent, but a node need not keep them. */
static void fill_table(const struct steward_cc_draft *draft, struct steward_cc_patch *patch,
		       u8 *value, u8 *mask)
{
	const struct steward_cc_span *span = &patch->span;
	unsigned int done = span->first - draft->first_entry;
	unsigned int count = min_t(unsigned int, draft->entry_count - done, span->count);
	size_t offset = steward_cc_item_offset(span->format, 0);

	patch->whole = true;
	patch->sequel = done;
	put_unaligned_be16(draft->limit, value);
	put_unaligned_be16(U16_MAX, mask);
	if (count)
		memcpy(value + offset, draft->entries + done * ENTRY_SIZE, count * ENTRY_SIZE);
	if (draft->limit >= span->first)
		memset(mask + offset, 0xff,
		       min(count, draft->limit + 1 - span->first) * ENTRY_SIZE);

	/* hfi1 refuses a limit beyond the MAD, so a long table grows with each Set. */
	if (span->format->counted && done + count < draft->entry_count)
		patch->interim_limit = span->first + span->count - 1;
}

/* Where the patches go; with no @state they are only counted. */
struct cursor {
	struct steward_cc_state *state;
	unsigned int count;
	size_t bytes;
};

/* @offset is where the draft has the span's data, unless it is a table's. */
static void add_patch(const struct steward_cc_draft *draft, const struct steward_cc_span *span,
		      size_t offset, struct cursor *to)
{
	enum ib_steward_cc_attribute attribute = span->format->attribute;
	struct steward_cc_patch *patch;
	u8 *value, *mask;

	if (to->state) {
		patch = &to->state->patches[to->count];
		value = (u8 *)&to->state->patches[draft->patch_count] + to->bytes;
		mask = value + span->len;
		*patch = (struct steward_cc_patch){ .span = *span, .value = value, .mask = mask };
		if (attribute == ATTRIBUTE(TABLE)) {
			fill_table(draft, patch, value, mask);
		} else {
			patch->whole = draft->mapped & BIT(attribute);
			memcpy(value, draft->value + offset, span->len);
			memcpy(mask, draft->mask + offset, span->len);
		}
	}
	to->count++;
	to->bytes += 2 * span->len;
}

static void add_patches(const struct steward_cc_draft *draft, const struct image *image,
			struct cursor *to)
{
	const struct steward_cc_format *format = steward_cc_format(draft->wire, image->attribute);
	struct steward_cc_span span;
	unsigned int next, last;
	size_t offset;

	switch (image->attribute) {
	case ATTRIBUTE(TABLE):
		last = draft->first_entry + max(draft->entry_count, 1U) - 1;
		for (next = draft->first_entry; next <= last; next += span.count) {
			steward_cc_span_init(&span, format, next, last, 0);
			add_patch(draft, &span, 0, to);
		}
		break;
	case ATTRIBUTE(SWITCH_PORT):
		last = draft->last_port;
		for (next = draft->first_port; next <= last; next = span.first + span.count) {
			steward_cc_span_init(&span, format, next, last, draft->ports_per_block);
			offset = image->offset + steward_cc_item_offset(format, span.first);
			if (memchr_inv(draft->mask + offset, 0, span.len))
				add_patch(draft, &span, offset, to);
		}
		break;
	default:
		steward_cc_span_init(&span, format, 0, 0, 0);
		add_patch(draft, &span, image->offset, to);
	}
}

static void add_all(const struct steward_cc_draft *draft, struct cursor *to)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(images); i++) {
		if (draft->attributes & BIT(images[i].attribute))
			add_patches(draft, &images[i], to);
	}
}

static size_t state_size(const struct cursor *end)
{
	return sizeof(struct steward_cc_state) + end->count * sizeof(struct steward_cc_patch) +
	       end->bytes;
}

size_t steward_cc_draft_finish(struct steward_cc_draft *draft)
{
	struct cursor counter = {};

	if (draft->attributes & STEWARD_CC_BIT(SWITCH))
		finish_switch(draft);
	if (draft->attributes & STEWARD_CC_BIT(CA))
		finish_ca(draft);
	if (draft->attributes & STEWARD_CC_BIT(KEY))
		finish_key(draft);

	add_all(draft, &counter);
	draft->patch_count = counter.count;
	return state_size(&counter);
}

void steward_cc_draft_write(const struct steward_cc_draft *draft, struct steward_cc_state *state)
{
	struct cursor cursor = { .state = state };

	add_all(draft, &cursor);
	state->size = state_size(&cursor);
	state->count = cursor.count;
	state->attributes = draft->attributes;
	state->table_entries = max(draft->limit + 1,
				   draft->first_entry + max(draft->entry_count, 1U));
	state->last_port = draft->last_port;
}
