// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each field is its id and a number in base 128, low digit first. For a wide
 * field that is the length, and its bytes follow. Id 0 ends the record.
 */
#include "pack.h"

#define DIGIT_BITS	7
#define MORE_DIGITS	BIT(DIGIT_BITS)

static size_t put_byte(u8 *packed, size_t at, u8 byte)
{
	if (packed)
		packed[at] = byte;
	return at + 1;
}

static size_t put_number(u8 *packed, size_t at, u64 number)
{
	for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
		at = put_byte(packed, at, (number & (MORE_DIGITS - 1)) | MORE_DIGITS);
	return put_byte(packed, at, number);
}

static const u8 *get_number(const u8 *packed, u64 *number)
{
	unsigned int shift = 0;

	*number = 0;
	do {
		*number |= (u64)(*packed & (MORE_DIGITS - 1)) << shift;
		shift += DIGIT_BITS;
	} while (*packed++ & MORE_DIGITS);
	return packed;
}

/* Stores a record without its secret fields, and returns the size. @packed may be NULL. */
size_t steward_record_pack(const struct steward_record *record, u8 *packed)
{
	unsigned int id;
	size_t at = 0;

	steward_record_for_each(record, id) {
		const struct steward_field *field = &record->schema->fields[id];
		u64 number = steward_record_get(record, id);

		if (field->secret)
			continue;
		at = put_byte(packed, at, id);
		at = put_number(packed, at, number);
		if (!steward_field_is_wide(field))
			continue;
		if (packed)
			memcpy(packed + at, steward_record_bytes(record, id), number);
		at += number;
	}
	return put_byte(packed, at, 0);
}

/* @packed is trusted to be of @schema. Returns the first byte after the record. */
const u8 *steward_record_unpack(struct steward_record *record, const struct steward_schema *schema,
				const u8 *packed)
{
	unsigned int id;
	u64 number;

	steward_record_init(record, schema);
	while ((id = *packed++)) {
		packed = get_number(packed, &number);
		if (steward_field_is_wide(&schema->fields[id])) {
			steward_record_set_bytes(record, id, packed, number);
			packed += number;
		} else {
			steward_record_set(record, id, number);
		}
	}
	return packed;
}
