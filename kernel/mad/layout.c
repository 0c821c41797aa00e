// SPDX-License-Identifier: GPL-2.0-only
#include "layout.h"

/* Up to 64 bits, big-endian, from any bit offset. */
u64 steward_bits_get(const u8 *wire, unsigned int offset, unsigned int bits)
{
	u64 value = 0;

	while (bits) {
		unsigned int room = BITS_PER_BYTE - offset % BITS_PER_BYTE;
		unsigned int take = min(room, bits);
		u8 byte = wire[offset / BITS_PER_BYTE];

		value = value << take | ((byte >> (room - take)) & steward_bits_max(take));
		offset += take;
		bits -= take;
	}
	return value;
}

void steward_bits_put(u8 *wire, unsigned int offset, unsigned int bits, u64 value)
{
	while (bits) {
		unsigned int room = BITS_PER_BYTE - offset % BITS_PER_BYTE;
		unsigned int take = min(room, bits);
		u8 mask = steward_bits_max(take) << (room - take);
		u8 *byte = &wire[offset / BITS_PER_BYTE];

		bits -= take;
		*byte = (*byte & ~mask) | (((value >> bits) << (room - take)) & mask);
		offset += take;
	}
}

/* Returns NULL if the layout lacks the field. */
const struct steward_place *steward_layout_find(const struct steward_layout *layout,
						unsigned int id)
{
	unsigned int i;

	for (i = 0; i < layout->count; i++) {
		if (layout->places[i].id == id)
			return &layout->places[i];
	}
	return NULL;
}

/* The fields that the layout has, in the form of &steward_record.present. */
u64 steward_layout_ids(const struct steward_layout *layout)
{
	unsigned int i;
	u64 ids = 0;

	for (i = 0; i < layout->count; i++)
		ids |= BIT_ULL(layout->places[i].id);
	return ids;
}

/* One field of up to 64 bits, without a record; 0 if the layout lacks it. */
u64 steward_layout_get(const struct steward_layout *layout, const u8 *wire, unsigned int id)
{
	const struct steward_place *place = steward_layout_find(layout, id);

	return place ? steward_bits_get(wire, place->offset, place->bits) : 0;
}

/* A narrower place lacks the first bytes of a bitmap, which is an integer; else the last. */
static size_t wide_start(const struct steward_field *field, const struct steward_place *place)
{
	return field->form == STEWARD_FORM_BITMAP ? (field->bits - place->bits) / BITS_PER_BYTE : 0;
}

static int check_place(const struct steward_place *place, const struct steward_record *record,
		       struct steward_error *error)
{
	const struct steward_field *field = &record->schema->fields[place->id];
	u64 value = steward_record_get(record, place->id);

	if (!steward_field_is_wide(field)) {
		if (value > steward_bits_max(place->bits))
			return steward_field_too_large(field, steward_bits_max(place->bits), error);
	} else if (field->form == STEWARD_FORM_BITMAP) {
		if (memchr_inv(steward_record_bytes(record, place->id), 0,
			       wide_start(field, place)))
			return steward_fail(error, -ERANGE, "%s is out of range: the limit is %u",
					    field->name, place->bits - 1);
	} else if (value > place->bits / BITS_PER_BYTE) {
		return steward_fail(error, -ERANGE, "%s is too long: the limit is %u bytes",
				    field->name, place->bits / BITS_PER_BYTE);
	}
	return 0;
}

static int check_places(const struct steward_layout *layout, const struct steward_record *record,
			struct steward_error *error)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < layout->count && !err; i++)
		err = check_place(&layout->places[i], record, error);
	return err;
}

static void encode_place(const struct steward_place *place, const struct steward_record *record,
			 u8 *wire, u8 *mask)
{
	const struct steward_field *field = &record->schema->fields[place->id];
	size_t start = place->offset / BITS_PER_BYTE, len = place->bits / BITS_PER_BYTE;

	if (steward_field_is_wide(field)) {
		memcpy(wire + start,
		       steward_record_bytes(record, place->id) + wide_start(field, place), len);
		if (mask)
			memset(mask + start, 0xff, len);
		return;
	}

	steward_bits_put(wire, place->offset, place->bits, steward_record_get(record, place->id));
	if (mask)
		steward_bits_put(mask, place->offset, place->bits, U64_MAX);
}

/**
 * steward_layout_encode - write a record's fields
 * @layout: where; fields that it lacks are passed over, for another layout to take
 * @record: the values
 * @wire: changed only where a field is present, and not at all on error
 * @mask: gets a one for each bit written; may be NULL
 * @error: names a field that does not fit
 *
 * Return: 0 or -ERANGE.
 */
int steward_layout_encode(const struct steward_layout *layout, const struct steward_record *record,
			  u8 *wire, u8 *mask, struct steward_error *error)
{
	unsigned int i;
	int err;

	err = check_places(layout, record, error);
	if (err)
		return err;

	for (i = 0; i < layout->count; i++) {
		if (steward_record_has(record, layout->places[i].id))
			encode_place(&layout->places[i], record, wire, mask);
	}
	return 0;
}

static void decode_wide(const struct steward_place *place, const u8 *wire,
			struct steward_record *record)
{
	const struct steward_field *field = &record->schema->fields[place->id];
	size_t start = wide_start(field, place), len = place->bits / BITS_PER_BYTE;
	u8 bytes[STEWARD_RECORD_BYTES] = {};

	memcpy(bytes + start, wire + place->offset / BITS_PER_BYTE, len);
	if (field->form == STEWARD_FORM_TEXT)
		len = strnlen((const char *)bytes, len);
	steward_record_set_bytes(record, place->id, bytes, start + len);
}

/* Adds every field of the layout to @record, which is already initialised. */
void steward_layout_decode(const struct steward_layout *layout, const u8 *wire,
			   struct steward_record *record)
{
	const struct steward_place *place;

	for (place = layout->places; place < layout->places + layout->count; place++) {
		if (steward_field_is_wide(&layout->schema->fields[place->id]))
			decode_wide(place, wire, record);
		else
			steward_record_set(record, place->id,
					   steward_bits_get(wire, place->offset, place->bits));
	}
}

/*
 * Sets the field @id to the bytes of @wire with every place zeroed, less the zeros
 * at their end, unless that leaves nothing. No place may be wider than 64 bits.
 */
void steward_layout_decode_unknown(const struct steward_layout *layout, const u8 *wire,
				   struct steward_record *record, unsigned int id)
{
	size_t len = min_t(size_t, layout->size, STEWARD_RECORD_BYTES);
	const struct steward_place *place;
	u8 bytes[STEWARD_RECORD_BYTES];

	memcpy(bytes, wire, len);
	for (place = layout->places; place < layout->places + layout->count; place++)
		steward_bits_put(bytes, place->offset, place->bits, 0);
	while (len && !bytes[len - 1])
		len--;
	if (len)
		steward_record_set_bytes(record, id, bytes, len);
}
