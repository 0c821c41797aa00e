// SPDX-License-Identifier: GPL-2.0-only
/* Merges a patch with what a node has, and says where the two differ. */
#include "cc.h"

/* "0x", the digits of the widest field, and a NUL. */
#define VALUE_LEN	(2 + STEWARD_CC_MASK_BITS / 4 + 1)

void steward_cc_patch_apply(const struct steward_cc_patch *patch, const u8 *found, u8 *data)
{
	unsigned int i;

	memcpy(data, patch->value, patch->span.len);
	if (patch->interim_limit)
		put_unaligned_be16(patch->interim_limit, data);
	if (patch->whole)
		return;
	for (i = 0; i < patch->span.len; i++)
		data[i] |= found[i] & ~patch->mask[i];
}

bool steward_cc_patch_clip(struct steward_cc_patch *patch, unsigned int ports)
{
	struct steward_cc_span *span = &patch->span;

	if (span->format->attr->items != STEWARD_CC_PORTS)
		return true;
	if (span->first > ports)
		return false;
	steward_cc_span_clip(span, ports + 1 - span->first);
	return memchr_inv(patch->mask, 0, span->len);
}

void steward_cc_patch_key(const struct steward_cc_patch *patch, u64 *key)
{
	const struct steward_cc_format *format = patch->span.format;
	unsigned int id = format->attr->key_id;

	if (id && steward_layout_get(format->head, patch->mask, id))
		*key = steward_layout_get(format->head, patch->value, id);
}

static bool bytes_match(const struct steward_cc_patch *patch, const u8 *found, size_t offset,
			size_t len)
{
	for (; len; len--, offset++) {
		if ((found[offset] ^ patch->value[offset]) & patch->mask[offset])
			return false;
	}
	return true;
}

bool steward_cc_patch_matches(const struct steward_cc_patch *patch, const u8 *found)
{
	return !memcmp(patch->value, found, patch->span.len) ||
	       bytes_match(patch, found, 0, patch->span.len);
}

/* Whether the two want other values in some bit of the head, or of item @item. */
static bool item_conflicts(const struct steward_cc_patch *a, const struct steward_cc_patch *b,
			   int item)
{
	const struct steward_cc_format *format = a->span.format;
	size_t len = steward_cc_item_layout(format, item)->size, at_a = 0, at_b = 0;

	if (item != STEWARD_CC_HEAD) {
		int in_b = a->span.first + item - b->span.first;

		if (in_b < 0 || in_b >= b->span.count)
			return false;
		at_a = steward_cc_item_offset(format, item);
		at_b = steward_cc_item_offset(format, in_b);
	}
	for (; len; len--, at_a++, at_b++) {
		if ((a->value[at_a] ^ b->value[at_b]) & a->mask[at_a] & b->mask[at_b])
			return true;
	}
	return false;
}

bool steward_cc_patch_conflicts(const struct steward_cc_patch *patch,
				const struct steward_cc_state *state)
{
	const struct steward_cc_patch *other;
	int item;

	for (other = state->patches; other < state->patches + state->count; other++) {
		if (other->span.format != patch->span.format)
			continue;
		steward_cc_for_each_item(patch->span.format, patch->span.count, item) {
			if (item_conflicts(patch, other, item))
				return true;
		}
	}
	return false;
}

static bool place_matches(const struct steward_cc_patch *patch, const u8 *found,
			  const struct steward_place *place, size_t offset)
{
	unsigned int at = offset * BITS_PER_BYTE + place->offset;

	if (place->bits > 64)
		return bytes_match(patch, found, at / BITS_PER_BYTE, place->bits / BITS_PER_BYTE);
	return !steward_bits_get(patch->mask, at, place->bits) ||
	       steward_bits_get(found, at, place->bits) ==
	       steward_bits_get(patch->value, at, place->bits);
}

u64 steward_cc_patch_differing(const struct steward_cc_patch *patch, const u8 *found, int item)
{
	const struct steward_layout *layout = steward_cc_item_layout(patch->span.format, item);
	size_t offset = steward_cc_item_offset(patch->span.format, item);
	unsigned int i;
	u64 ids = 0;

	if (bytes_match(patch, found, offset, layout->size))
		return 0;
	for (i = 0; i < layout->count; i++) {
		if (!place_matches(patch, found, &layout->places[i], offset))
			ids |= BIT_ULL(layout->places[i].id);
	}
	return ids;
}

static void show_wide(const u8 *data, const struct steward_place *place, char *text)
{
	unsigned int at = place->offset, end = at + place->bits;

	while (at + 4 < end && !steward_bits_get(data, at, 4))
		at += 4;
	*text++ = '0';
	*text++ = 'x';
	for (; at < end; at += 4)
		*text++ = "0123456789abcdef"[steward_bits_get(data, at, 4)];
	*text = '\0';
}

static void show_field(const struct steward_layout *layout, const u8 *data, unsigned int id,
		       char *text)
{
	const struct steward_field *field = steward_schema_field(layout->schema, id);
	u64 value;

	if (steward_field_is_wide(field)) {
		show_wide(data, steward_layout_find(layout, id), text);
		return;
	}
	value = steward_layout_get(layout, data, id);
	if (field->form == STEWARD_FORM_DELAY)
		snprintf(text, VALUE_LEN, "%u:%u", (u32)FIELD_GET(STEWARD_DELAY_SHIFT, value),
			 (u32)FIELD_GET(STEWARD_DELAY_MULTIPLIER, value));
	else if (field->form == STEWARD_FORM_HEX || field->form == STEWARD_FORM_FLAGS)
		snprintf(text, VALUE_LEN, "0x%llx", value);
	else
		snprintf(text, VALUE_LEN, "%llu", value);
}

static void name_field(const struct steward_cc_span *span, int item, const char *field,
		       char *name, size_t size)
{
	const struct steward_cc_attr *attr = span->format->attr;

	if (item == STEWARD_CC_HEAD)
		snprintf(name, size, "%s %s", attr->name, field);
	else if (attr->items == STEWARD_CC_ENTRIES)
		snprintf(name, size, "%s entry %d", attr->name, span->first + item);
	else
		snprintf(name, size, "%s of %s %d", field,
			 attr->item.schema->fields[attr->index_id].name, span->first + item);
}

static void describe_item(const struct steward_cc_patch *patch, const u8 *found, int item,
			  unsigned int id, const char *verb, struct steward_error *words)
{
	const struct steward_cc_format *format = patch->span.format;
	const struct steward_layout *layout = steward_cc_item_layout(format, item);
	const struct steward_field *field = steward_schema_field(layout->schema, id);
	size_t offset = steward_cc_item_offset(format, item);
	char name[48], has[VALUE_LEN], expected[VALUE_LEN];

	if (field->secret) {
		steward_error_set(words, "%s %s another one", field->name, verb);
		return;
	}
	name_field(&patch->span, item, field->name, name, sizeof(name));
	show_field(layout, found + offset, id, has);
	show_field(layout, patch->value + offset, id, expected);
	steward_error_set(words, "%s %s %s, not %s", name, verb, has, expected);
}

/**
 * steward_cc_patch_compare - count the fields and entries that differ
 * @patch: what the node shall have
 * @found: what a Get returned
 * @verb: for the words: "is" gives "timer of sl 1 is 3, not 150"
 * @first: gets the first difference in words, unless NULL
 *
 * Return: their number. A table's limit is in each of its patches, and counts
 * only in the first.
 */
unsigned int steward_cc_patch_compare(const struct steward_cc_patch *patch, const u8 *found,
				      const char *verb, struct steward_error *first)
{
	const struct steward_cc_format *format = patch->span.format;
	unsigned int count = 0, id;
	int item;
	u64 ids;

	steward_cc_for_each_item(format, patch->span.count, item) {
		ids = steward_cc_patch_differing(patch, found, item);
		for (id = 0; ids; id++, ids >>= 1) {
			if (!(ids & 1))
				continue;
			if (first)
				describe_item(patch, found, item, id, verb, first);
			first = NULL;
			count += item != STEWARD_CC_HEAD || !patch->sequel;
		}
	}
	return count;
}
