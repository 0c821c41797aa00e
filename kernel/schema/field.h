/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Named values. A schema says which fields exist, and a record holds some of
 * them. A field's id is its attribute number in the schema's netlink set.
 */
#ifndef STEWARD_SCHEMA_FIELD_H
#define STEWARD_SCHEMA_FIELD_H

#include "error.h"

#define STEWARD_FIELD_IDS	64
#define STEWARD_RECORD_BYTES	192
#define STEWARD_GID_LEN		16

/**
 * enum steward_form - how a value is written and shown
 * @STEWARD_FORM_UINT: decimal
 * @STEWARD_FORM_HEX: hexadecimal; in JSON a string if wider than 32 bits
 * @STEWARD_FORM_BOOL: 0 or 1, also written as on/off, true/false or yes/no
 * @STEWARD_FORM_NAMED: one of &steward_field.names, or a number
 * @STEWARD_FORM_FLAGS: a mask whose bits &steward_field.names lists by value
 * @STEWARD_FORM_BITMAP: bit n stands for port or SL n: "0x1e", or the list "1-4"
 * @STEWARD_FORM_DELAY: "shift:multiplier", of 2 and 14 bits
 * @STEWARD_FORM_GID: an IPv6 address
 * @STEWARD_FORM_BYTES: pairs of hex digits, perhaps fewer than the field holds
 * @STEWARD_FORM_TEXT: a string, kept without its NUL
 */
enum steward_form {
	STEWARD_FORM_UINT,
	STEWARD_FORM_HEX,
	STEWARD_FORM_BOOL,
	STEWARD_FORM_NAMED,
	STEWARD_FORM_FLAGS,
	STEWARD_FORM_BITMAP,
	STEWARD_FORM_DELAY,
	STEWARD_FORM_GID,
	STEWARD_FORM_BYTES,
	STEWARD_FORM_TEXT,
};

#define STEWARD_DELAY_SHIFT		GENMASK(15, 14)
#define STEWARD_DELAY_MULTIPLIER	GENMASK(13, 0)

/* Lists of these end with an entry that has no name. */
struct steward_name {
	u32 value;
	const char *name;
};

/**
 * struct steward_field - one named value
 * @name: the same on the command line, in JSON and in sysfs
 * @bits: the widest it is on any wire. On netlink it is a u32 up to 32 bits, a
 *	  u64 up to 64, and beyond that a string (text) or big-endian bytes.
 * @form: how it is written and shown
 * @secret: a key, which no message may quote
 * @read_only: a Set cannot change it, though it can change others of its attribute
 * @max: the largest value that a user may set, if it has bits for more; or 0
 * @names: for %STEWARD_FORM_NAMED and %STEWARD_FORM_FLAGS
 * @unit: what one step is, for people: "1.024 us"
 */
struct steward_field {
	const char *name;
	u16 bits;
	enum steward_form form;
	bool secret;
	bool read_only;
	u16 max;
	const struct steward_name *names;
	const char *unit;
};

#define STEWARD_FIELD(_name, _bits, _form, ...) \
	{ .name = _name, .bits = _bits, .form = STEWARD_FORM_##_form, __VA_ARGS__ }

/**
 * struct steward_schema - the fields of one netlink attribute set
 * @name: what messages call it
 * @fields: indexed by id; an id that is not a field has no name
 * @ids: number of entries in @fields
 * @pad: the set's pad attribute, if a field is a u64
 */
struct steward_schema {
	const char *name;
	const struct steward_field *fields;
	u8 ids;
	u8 pad;
};

#define STEWARD_SCHEMA(_name, _fields, ...) \
	{ .name = _name, .fields = _fields, .ids = ARRAY_SIZE(_fields), __VA_ARGS__ }

/**
 * struct steward_record - values for some fields of a schema
 * @schema: which fields there are
 * @present: bit n is set if field n has a value
 * @numbers: the values, or for fields wider than 64 bits their lengths
 * @bytes: the fields wider than 64 bits, in order of id
 *
 * A record owns no memory and may be copied. It is large: one to a stack frame.
 */
struct steward_record {
	const struct steward_schema *schema;
	u64 present;
	u64 numbers[STEWARD_FIELD_IDS];
	u8 bytes[STEWARD_RECORD_BYTES];
};

static inline bool steward_field_is_wide(const struct steward_field *field)
{
	return field->bits > 64;
}

static inline u64 steward_bits_max(unsigned int bits)
{
	return bits < 64 ? BIT_ULL(bits) - 1 : U64_MAX;
}

static inline bool steward_record_has(const struct steward_record *record, unsigned int id)
{
	return record->present & BIT_ULL(id);
}

/* An absent field reads as 0. */
static inline u64 steward_record_get(const struct steward_record *record, unsigned int id)
{
	return record->numbers[id];
}

static inline void steward_record_set(struct steward_record *record, unsigned int id, u64 value)
{
	record->present |= BIT_ULL(id);
	record->numbers[id] = value;
}

static inline void steward_record_default(struct steward_record *record, unsigned int id,
					  u64 value)
{
	if (!steward_record_has(record, id))
		steward_record_set(record, id, value);
}

/* The next field after @id that has a value, or 0. */
static inline unsigned int steward_record_next(const struct steward_record *record,
					       unsigned int id)
{
	while (++id < record->schema->ids) {
		if (steward_record_has(record, id))
			return id;
	}
	return 0;
}

#define steward_record_for_each(record, id) \
	for (id = steward_record_next(record, 0); id; id = steward_record_next(record, id))

const struct steward_field *steward_schema_field(const struct steward_schema *schema,
						 unsigned int id);
int steward_schema_find(const struct steward_schema *schema, const char *name);
const char *steward_name_of(const struct steward_name *names, u64 value);
const struct steward_name *steward_name_find(const struct steward_name *names, const char *name);
int steward_field_too_large(const struct steward_field *field, u64 limit,
			    struct steward_error *error);

void steward_record_init(struct steward_record *record, const struct steward_schema *schema);
const u8 *steward_record_bytes(const struct steward_record *record, unsigned int id);
void steward_record_set_bytes(struct steward_record *record, unsigned int id, const void *bytes,
			      size_t len);
void steward_record_set_text(struct steward_record *record, unsigned int id, const char *text);
void steward_record_unset(struct steward_record *record, unsigned int id);
void steward_record_copy_field(struct steward_record *to, const struct steward_record *from,
			       unsigned int id);
bool steward_record_field_equal(const struct steward_record *a, const struct steward_record *b,
				unsigned int id);
void steward_record_drop_secrets(struct steward_record *record);
int steward_record_load(struct steward_record *record, unsigned int id, const void *payload,
			size_t len, struct steward_error *error);

#endif
