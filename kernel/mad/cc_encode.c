// SPDX-License-Identifier: GPL-2.0-only
/* Checks the records of a state, and encodes them as patches. */
#include "cc.h"

#define PER_SL		1
#define ENTRY_SIZE	sizeof(__be16)
#define LAST_BLOCK	(IB_STEWARD_MAX_CC_TABLE / STEWARD_CC_BLOCK_ENTRIES - 1)

/**
 * struct image - an attribute in one piece, as if a MAD had room for all its items
 * @value: the fields that were given
 * @mask: their bits
 * @whole: it was given a control map, so a Set needs no Get before it
 */
struct image {
	u8 *value;
	u8 *mask;
	bool whole;
};

/* A state while it is being put together. */
struct steward_cc_encoder {
	enum steward_wire wire;
	unsigned int ports_per_block;
	u32 attributes;			/* those named so far */
	unsigned int first_port;	/* the lowest switch port named */
	unsigned int last_port;
	const u8 *entries;		/* the table's */
	unsigned int first_entry;	/* the index of the first of them */
	unsigned int entry_count;
	unsigned int limit;
	unsigned int patch_count;	/* known once finished */
	/* Of the attributes that can be written or compared, but for the table. */
	struct image images[STEWARD_CC_ATTRIBUTES];
	u8 bytes[];			/* what the images point into */
};

/* A setting can be compared even if it cannot be written. A table has its own encoder. */
static bool has_image(const struct steward_cc_attr *attr)
{
	return (attr->flags & (STEWARD_CC_WRITABLE | STEWARD_CC_SETTING)) &&
	       attr->items != STEWARD_CC_ENTRIES;
}

/* An image ends where the attribute's last MAD does. */
static size_t image_size(const struct steward_cc_attr *attr, enum steward_wire wire,
			 unsigned int ports_per_block)
{
	const struct steward_cc_format *format = steward_cc_format(wire, attr->id);
	unsigned int last = steward_cc_last_index(attr, wire);
	struct steward_cc_span span;

	if (!format || !has_image(attr))
		return 0;
	steward_cc_span_init(&span, format, last, last, ports_per_block);
	return steward_cc_item_offset(format, span.first + span.count);
}

size_t steward_cc_encoder_size(enum steward_wire wire, unsigned int ports_per_block)
{
	size_t size = sizeof(struct steward_cc_encoder);
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr)
		size += 2 * image_size(attr, wire, ports_per_block);
	return size;
}

void steward_cc_encoder_init(struct steward_cc_encoder *encoder, enum steward_wire wire,
			     unsigned int ports_per_block)
{
	const struct steward_cc_attr *attr;
	u8 *next = encoder->bytes;

	encoder->wire = wire;
	encoder->ports_per_block = ports_per_block;
	encoder->first_port = STEWARD_CC_MAX_PORT;
	steward_cc_for_each_attr(attr) {
		size_t size = image_size(attr, wire, ports_per_block);

		encoder->images[attr->id] = (struct image){ .value = next, .mask = next + size };
		next += 2 * size;
	}
}

/* Takes the number of its port or SL out of @record. */
static int take_index(const struct steward_cc_attr *attr, enum steward_wire wire,
		      struct steward_record *record, int *item, struct steward_error *error)
{
	const struct steward_field *field = steward_schema_field(record->schema, attr->index_id);
	unsigned int last = steward_cc_last_index(attr, wire);

	if (!steward_record_has(record, attr->index_id))
		return steward_fail(error, -EINVAL, "%s needs to know which %s", attr->name,
				    field->name);
	if (steward_record_get(record, attr->index_id) > last)
		return steward_field_too_large(field, last, error);
	*item = steward_record_get(record, attr->index_id);
	steward_record_unset(record, attr->index_id);
	return 0;
}

static int check_fields(const struct steward_cc_attr *attr, const struct steward_record *record,
			struct steward_error *error)
{
	unsigned int id;

	if (!record->present)
		return steward_fail(error, -EINVAL, "no field of %s is given",
				    record->schema->name);
	steward_record_for_each(record, id) {
		if (record->schema->fields[id].read_only && !(attr->flags & STEWARD_CC_SETTING))
			return steward_fail(error, -EINVAL, "%s cannot be written",
					    record->schema->fields[id].name);
	}
	return 0;
}

/* A state with a control map is whole, and there a 0 stands for a field that was left out. */
static int check_per_sl(const struct steward_record *head, struct steward_error *error)
{
	u64 control = steward_record_get(head, IB_STEWARD_A_CC_CA_PORT_CONTROL);

	if (!steward_record_has(head, IB_STEWARD_A_CC_CA_PORT_CONTROL) || control == PER_SL ||
	    (!control && steward_record_has(head, IB_STEWARD_A_CC_CA_CONTROL_MAP)))
		return 0;
	return steward_fail(error, -EINVAL,
			    "port_control is always 1 on Omni-Path, which controls congestion by SL");
}

int steward_cc_encode(struct steward_cc_encoder *encoder, unsigned int nest,
		      struct steward_record *record, struct steward_error *error)
{
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(nest);
	struct image *image = &encoder->images[attr->id];
	const struct steward_cc_format *format;
	int item = STEWARD_CC_HEAD, err;
	size_t offset;

	if (!has_image(attr))
		return steward_fail(error, -EINVAL, "%s cannot be written", record->schema->name);
	err = steward_cc_check_attributes(encoder->wire, BIT(attr->id), error);
	if (!err && nest == attr->item.nest)
		err = take_index(attr, encoder->wire, record, &item, error);
	if (err)
		return err;

	format = steward_cc_format(encoder->wire, attr->id);
	offset = steward_cc_item_offset(format, item);
	err = check_fields(attr, record, error);
	if (!err && format->always_per_sl && item == STEWARD_CC_HEAD)
		err = check_per_sl(record, error);
	if (err)
		return err;
	err = steward_layout_encode(steward_cc_item_layout(format, item), record,
				    image->value + offset, image->mask + offset, error);
	if (err)
		return err;

	encoder->attributes |= BIT(attr->id);
	if (item == STEWARD_CC_HEAD) {
		image->whole |= attr->map_id && steward_record_has(record, attr->map_id);
	} else if (attr->items == STEWARD_CC_PORTS) {
		encoder->first_port = min_t(unsigned int, encoder->first_port, item);
		encoder->last_port = max_t(unsigned int, encoder->last_port, item);
	}
	return 0;
}

int steward_cc_encode_table(struct steward_cc_encoder *encoder,
			    const struct steward_record *record, const u8 *entries, size_t len,
			    struct steward_error *error)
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

	encoder->attributes |= BIT(IB_STEWARD_CC_ATTRIBUTE_TABLE);
	encoder->entries = entries;
	encoder->first_entry = block * STEWARD_CC_BLOCK_ENTRIES;
	encoder->entry_count = count;
	encoder->limit = one_block ? limit : count - 1;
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

/*
 * A control map that was given says which fields count; otherwise the fields
 * given make the map. The map itself is sent, but need not read back.
 */
static void finish_map(const struct steward_cc_format *format, struct image *image)
{
	const struct steward_cc_attr *attr = format->attr;
	const struct steward_place *place, *map_place;
	u32 map = steward_layout_get(format->head, image->value, attr->map_id);
	int item;

	steward_cc_for_each_item(format, format->items, item) {
		const struct steward_layout *layout = steward_cc_item_layout(format, item);
		u8 *mask = image->mask + steward_cc_item_offset(format, item);

		for (place = layout->places; place < layout->places + layout->count; place++) {
			if (image->whole)
				fill_place(mask, place,
					   steward_cc_map_covers(attr, map, item, place->id));
			else if (steward_bits_get(mask, place->offset, 1))
				map |= steward_cc_map_bit(attr, item, place->id);
		}
	}
	map_place = steward_layout_find(format->head, attr->map_id);
	steward_bits_put(image->value, map_place->offset, map_place->bits, map);
	fill_place(image->mask, map_place, false);
}

/* hfi1 takes every SL whatever the map says: send it back the others as they are. */
static void keep_unmapped_items(const struct steward_cc_format *format, struct image *image)
{
	int item;

	for (item = 0; item < format->items; item++) {
		size_t offset = steward_cc_item_offset(format, item);

		if (memchr_inv(image->mask + offset, 0, format->item->size))
			continue;
		memset(image->value + offset, 0, format->item->size);
		image->whole = false;
	}
}

/* The 0 of a whole state could never read back, so it is not asked to. */
static void finish_per_sl(const struct steward_cc_format *format, struct image *image)
{
	const struct steward_place *place;

	place = steward_layout_find(format->head, IB_STEWARD_A_CC_CA_PORT_CONTROL);
	if (!steward_bits_get(image->value, place->offset, place->bits))
		fill_place(image->mask, place, false);
}

/* Only a zero changes the counter, so only a zero can read back. */
static void finish_counter(const struct steward_cc_format *format, struct image *image)
{
	const struct steward_place *place;

	place = steward_layout_find(format->head, format->attr->counter_id);
	if (!steward_bits_get(image->mask, place->offset, place->bits))
		fill_place(image->value, place, true);
	if (steward_bits_get(image->value, place->offset, place->bits))
		fill_place(image->mask, place, false);
}

/* Where the patches go; with no @state they are only counted. */
struct cursor {
	struct steward_cc_state *state;
	unsigned int count;
	size_t bytes;
};

/* Entries past the limit are sent, but a node need not keep them. */
static void fill_table(const struct steward_cc_encoder *encoder, struct steward_cc_patch *patch,
		       u8 *value, u8 *mask)
{
	const struct steward_cc_span *span = &patch->span;
	unsigned int done = span->first - encoder->first_entry;
	unsigned int count = min_t(unsigned int, encoder->entry_count - done, span->count);
	size_t offset = steward_cc_item_offset(span->format, 0);

	patch->whole = true;
	patch->sequel = done;
	put_unaligned_be16(encoder->limit, value);
	put_unaligned_be16(U16_MAX, mask);
	if (count)
		memcpy(value + offset, encoder->entries + done * ENTRY_SIZE, count * ENTRY_SIZE);
	if (encoder->limit >= span->first)
		memset(mask + offset, 0xff,
		       min(count, encoder->limit + 1 - span->first) * ENTRY_SIZE);

	/* hfi1 refuses a limit beyond the MAD, so a long table grows with each Set. */
	if (span->format->counted && done + count < encoder->entry_count)
		patch->interim_limit = span->first + span->count - 1;
}

static void add_patch(const struct steward_cc_encoder *encoder, const struct steward_cc_span *span,
		      struct cursor *to)
{
	const struct steward_cc_format *format = span->format;
	const struct image *image = &encoder->images[format->attr->id];
	size_t offset = span->first ? steward_cc_item_offset(format, span->first) : 0;
	struct steward_cc_patch *patch;
	u8 *value, *mask;

	/* A block with none of the ports named is left alone. */
	if (format->attr->items == STEWARD_CC_PORTS &&
	    !memchr_inv(image->mask + offset, 0, span->len))
		return;

	if (to->state) {
		patch = &to->state->patches[to->count];
		value = (u8 *)&to->state->patches[encoder->patch_count] + to->bytes;
		mask = value + span->len;
		*patch = (struct steward_cc_patch){ .span = *span, .value = value, .mask = mask };
		if (format->attr->items == STEWARD_CC_ENTRIES) {
			fill_table(encoder, patch, value, mask);
		} else {
			patch->whole = image->whole;
			memcpy(value, image->value + offset, span->len);
			memcpy(mask, image->mask + offset, span->len);
		}
	}
	to->count++;
	to->bytes += 2 * span->len;
}

static void add_patches(const struct steward_cc_encoder *encoder,
			const struct steward_cc_attr *attr, struct cursor *to)
{
	const struct steward_cc_format *format = steward_cc_format(encoder->wire, attr->id);
	unsigned int next = 0, last = 0;
	struct steward_cc_span span;

	if (attr->items == STEWARD_CC_ENTRIES) {
		next = encoder->first_entry;
		last = next + max(encoder->entry_count, 1U) - 1;
	} else if (attr->items == STEWARD_CC_PORTS) {
		next = encoder->first_port;
		last = encoder->last_port;
	}
	do {
		steward_cc_span_init(&span, format, next, last, encoder->ports_per_block);
		add_patch(encoder, &span, to);
		next = span.first + span.count;
	} while (format->unit && next <= last);
}

/* Returns the size of the state. A key goes last, as it may lock us out. */
static size_t add_all(const struct steward_cc_encoder *encoder, struct cursor *to)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		if ((encoder->attributes & BIT(attr->id)) && !attr->key_id)
			add_patches(encoder, attr, to);
	}
	steward_cc_for_each_attr(attr) {
		if ((encoder->attributes & BIT(attr->id)) && attr->key_id)
			add_patches(encoder, attr, to);
	}
	return sizeof(*to->state) + to->count * sizeof(*to->state->patches) + to->bytes;
}

size_t steward_cc_encoder_finish(struct steward_cc_encoder *encoder)
{
	const struct steward_cc_attr *attr;
	struct cursor counter = {};
	size_t size;

	steward_cc_for_each_attr(attr) {
		const struct steward_cc_format *format = steward_cc_format(encoder->wire, attr->id);
		struct image *image = &encoder->images[attr->id];

		if (!(encoder->attributes & BIT(attr->id)))
			continue;
		if (attr->map_id)
			finish_map(format, image);
		if (format->ignores_map)
			keep_unmapped_items(format, image);
		if (format->always_per_sl)
			finish_per_sl(format, image);
		if (attr->counter_id)
			finish_counter(format, image);
	}
	size = add_all(encoder, &counter);
	encoder->patch_count = counter.count;
	return size;
}

void steward_cc_encoder_write(const struct steward_cc_encoder *encoder,
			      struct steward_cc_state *state)
{
	struct cursor cursor = { .state = state };

	state->size = add_all(encoder, &cursor);
	state->count = cursor.count;
	state->attributes = encoder->attributes;
	state->table_entries = max(encoder->limit + 1,
				   encoder->first_entry + max(encoder->entry_count, 1U));
	state->last_port = encoder->last_port;
}
