// SPDX-License-Identifier: GPL-2.0-only
#include "field.h"

/* Returns NULL if @id is not a field. */
const struct steward_field *steward_schema_field(const struct steward_schema *schema,
						 unsigned int id)
{
	return id < schema->ids && schema->fields[id].name ? &schema->fields[id] : NULL;
}

/* Names are whole, but users' fingers mix up letter case, '-' and '_'. */
static bool same_name(const char *name, const char *written)
{
	for (; *name; name++, written++) {
		if (tolower(*name) != tolower(*written) && !(*name == '_' && *written == '-'))
			return false;
	}
	return !*written;
}

/* Returns the field's id, or -ENOENT. */
int steward_schema_find(const struct steward_schema *schema, const char *name)
{
	unsigned int id;

	for (id = 1; id < schema->ids; id++) {
		if (schema->fields[id].name && same_name(schema->fields[id].name, name))
			return id;
	}
	return -ENOENT;
}

/* Returns NULL if @value has no name. */
const char *steward_name_of(const struct steward_name *names, u64 value)
{
	while (names->name && names->value != value)
		names++;
	return names->name;
}

const struct steward_name *steward_name_find(const struct steward_name *names, const char *name)
{
	for (; names->name; names++) {
		if (same_name(names->name, name))
			return names;
	}
	return NULL;
}

int steward_field_too_large(const struct steward_field *field, u64 limit,
			    struct steward_error *error)
{
	if (field->form == STEWARD_FORM_BITMAP)
		return steward_fail(error, -ERANGE, "%s is out of range: the limit is %d (0x%llx)",
				    field->name, fls64(limit) - 1, limit);
	if (field->form == STEWARD_FORM_HEX || field->form == STEWARD_FORM_FLAGS)
		return steward_fail(error, -ERANGE, "%s is too large: the limit is 0x%llx",
				    field->name, limit);
	return steward_fail(error, -ERANGE, "%s is too large: the limit is %llu", field->name,
			    limit);
}

void steward_record_init(struct steward_record *record, const struct steward_schema *schema)
{
	memset(record, 0, sizeof(*record));
	record->schema = schema;
}

static size_t bytes_offset(const struct steward_schema *schema, unsigned int id)
{
	size_t offset = 0;

	while (--id) {
		if (steward_field_is_wide(&schema->fields[id]))
			offset += schema->fields[id].bits / BITS_PER_BYTE;
	}
	return offset;
}

/* A wide field's bytes, zero past its length. steward_record_get() gives that length. */
const u8 *steward_record_bytes(const struct steward_record *record, unsigned int id)
{
	return record->bytes + bytes_offset(record->schema, id);
}

/* @len must not exceed the field's width. */
void steward_record_set_bytes(struct steward_record *record, unsigned int id, const void *bytes,
			      size_t len)
{
	size_t room = record->schema->fields[id].bits / BITS_PER_BYTE;
	size_t offset = bytes_offset(record->schema, id);

	if (WARN_ON_ONCE(len > room || offset + room > sizeof(record->bytes)))
		return;

	memmove(record->bytes + offset, bytes, len);
	memset(record->bytes + offset + len, 0, room - len);
	steward_record_set(record, id, len);
}

/* For the module's own words, which every text field has room for. */
void steward_record_set_text(struct steward_record *record, unsigned int id, const char *text)
{
	steward_record_set_bytes(record, id, text,
				 strnlen(text, record->schema->fields[id].bits / BITS_PER_BYTE));
}

void steward_record_unset(struct steward_record *record, unsigned int id)
{
	if (steward_field_is_wide(&record->schema->fields[id]))
		steward_record_set_bytes(record, id, "", 0);
	record->numbers[id] = 0;
	record->present &= ~BIT_ULL(id);
}

/* Both records have the same schema. */
void steward_record_copy_field(struct steward_record *to, const struct steward_record *from,
			       unsigned int id)
{
	if (!steward_record_has(from, id))
		steward_record_unset(to, id);
	else if (steward_field_is_wide(&from->schema->fields[id]))
		steward_record_set_bytes(to, id, steward_record_bytes(from, id), from->numbers[id]);
	else
		steward_record_set(to, id, from->numbers[id]);
}

/* An absent field equals zero. */
bool steward_record_field_equal(const struct steward_record *a, const struct steward_record *b,
				unsigned int id)
{
	const struct steward_field *field = &a->schema->fields[id];

	if (!steward_field_is_wide(field))
		return a->numbers[id] == b->numbers[id];
	return !memcmp(steward_record_bytes(a, id), steward_record_bytes(b, id),
		       field->bits / BITS_PER_BYTE);
}

void steward_record_drop_secrets(struct steward_record *record)
{
	unsigned int id;

	steward_record_for_each(record, id) {
		if (record->schema->fields[id].secret)
			steward_record_unset(record, id);
	}
}

static int load_wide(struct steward_record *record, unsigned int id, const void *payload,
		     size_t len, struct steward_error *error)
{
	const struct steward_field *field = &record->schema->fields[id];
	size_t room = field->bits / BITS_PER_BYTE;
	bool may_be_short = field->form == STEWARD_FORM_TEXT || field->form == STEWARD_FORM_BYTES;

	if (field->form == STEWARD_FORM_TEXT)
		len = strnlen(payload, len);
	if (len > room || (len < room && !may_be_short))
		return steward_fail(error, -EINVAL, "%s has %zu bytes, but takes %s%zu",
				    field->name, len, may_be_short ? "at most " : "", room);

	steward_record_set_bytes(record, id, payload, len);
	return 0;
}

/**
 * steward_record_load - take in the payload of a netlink attribute
 * @record: gets the value
 * @id: the attribute's type
 * @payload: in host order, perhaps unaligned
 * @len: its length
 * @error: names what is wrong with it
 *
 * Return: 0, -EINVAL or -ERANGE.
 */
int steward_record_load(struct steward_record *record, unsigned int id, const void *payload,
			size_t len, struct steward_error *error)
{
	const struct steward_field *field = steward_schema_field(record->schema, id);
	size_t wanted;
	u64 value;
	u32 word;

	if (!field)
		return steward_fail(error, -EINVAL, "%s has no attribute %u in this module",
				    record->schema->name, id);
	if (steward_field_is_wide(field))
		return load_wide(record, id, payload, len, error);

	wanted = field->bits > 32 ? sizeof(value) : sizeof(word);
	if (len != wanted)
		return steward_fail(error, -EINVAL, "%s has %zu bytes, but takes %zu", field->name,
				    len, wanted);

	if (len == sizeof(value)) {
		memcpy(&value, payload, sizeof(value));
	} else {
		memcpy(&word, payload, sizeof(word));
		value = word;
	}
	if (value > steward_bits_max(field->bits))
		return steward_field_too_large(field, steward_bits_max(field->bits), error);

	steward_record_set(record, id, value);
	return 0;
}
