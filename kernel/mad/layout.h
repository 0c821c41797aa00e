/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a schema's fields lie in the bytes of an attribute. */
#ifndef STEWARD_MAD_LAYOUT_H
#define STEWARD_MAD_LAYOUT_H

#include "schema/field.h"

/**
 * struct steward_place - one field on one wire
 * @id: the field
 * @offset: in bits, from the top bit of the first byte
 * @bits: at most the field's own width; whole bytes if wider than 64
 */
struct steward_place {
	u8 id;
	u16 offset;
	u16 bits;
};

/* @_bit counts down from the top of @_byte, as the specification draws it. */
#define STEWARD_PLACE(_id, _byte, _bit, _bits) \
	{ .id = _id, .offset = (_byte) * BITS_PER_BYTE + (_bit), .bits = _bits }

/* One attribute, or a part of one, on one wire. */
struct steward_layout {
	const struct steward_schema *schema;
	const struct steward_place *places;
	u8 count;	/* of places */
	u16 size;	/* in bytes */
};

#define STEWARD_LAYOUT(_schema, _places, _size) \
	{ .schema = &(_schema), .places = _places, .count = ARRAY_SIZE(_places), .size = _size }

u64 steward_bits_get(const u8 *wire, unsigned int offset, unsigned int bits);
void steward_bits_put(u8 *wire, unsigned int offset, unsigned int bits, u64 value);

const struct steward_place *steward_layout_find(const struct steward_layout *layout,
						unsigned int id);
u64 steward_layout_ids(const struct steward_layout *layout);
u64 steward_layout_get(const struct steward_layout *layout, const u8 *wire, unsigned int id);
int steward_layout_encode(const struct steward_layout *layout, const struct steward_record *record,
			  u8 *wire, u8 *mask, struct steward_error *error);
void steward_layout_decode(const struct steward_layout *layout, const u8 *wire,
			   struct steward_record *record);
void steward_layout_decode_unknown(const struct steward_layout *layout, const u8 *wire,
				   struct steward_record *record, unsigned int id);

#endif
