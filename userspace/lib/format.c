// SPDX-License-Identifier: GPL-2.0-only
#include "format.h"

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	return allocated(len < 0 ? NULL : text);
}

static FILE *text_open(char **text, size_t *len)
{
	return allocated(open_memstream(text, len));
}

static char *text_close(FILE *stream, char **text)
{
	return allocated(fclose(stream) ? NULL : *text);
}

static char *escape(const char *text, enum steward_escape how)
{
	char *escaped = allocated(malloc(STEWARD_ESCAPED_SIZE(strlen(text))));

	return steward_text_escape(escaped, text, how);
}

char *format_escaped(const char *text)
{
	return escape(text, STEWARD_ESCAPE_CONTROLS);
}

char *format_vescaped(const char *fmt, va_list args)
{
	char *text, *escaped;

	if (vasprintf(&text, fmt, args) < 0)
		allocated(NULL);
	escaped = format_escaped(text);
	free(text);
	return escaped;
}

char *format_word(const char *text)
{
	return escape(text, STEWARD_ESCAPE_WORD);
}

char *format_utf8(const char *text)
{
	return escape(text, STEWARD_ESCAPE_INVALID);
}

char *format_bitmap(const u8 *bitmap, size_t len)
{
	unsigned int bits = len * BITS_PER_BYTE, first, last;
	const char *separator = "";
	FILE *stream;
	size_t size;
	char *text;

	stream = text_open(&text, &size);
	for (first = 0; first < bits; first = last + 1) {
		last = first;
		if (!steward_bitmap_test(bitmap, len, first))
			continue;
		while (last + 1 < bits && steward_bitmap_test(bitmap, len, last + 1))
			last++;

		fprintf(stream, "%s%u", separator, first);
		if (last > first)
			fprintf(stream, "-%u", last);
		separator = ",";
	}
	if (!*separator)
		fputs("none", stream);
	return text_close(stream, &text);
}

char *format_hex(u64 value, unsigned int bits)
{
	return format("0x%0*llx", (int)DIV_ROUND_UP(bits, 4), value);
}

char *format_delay(u16 delay)
{
	return format("%lu:%lu", FIELD_GET(STEWARD_DELAY_SHIFT, delay),
		      FIELD_GET(STEWARD_DELAY_MULTIPLIER, delay));
}

static char *format_bytes(const u8 *bytes, size_t len)
{
	char *text = allocated(calloc(2 * len + 1, 1));
	size_t i;

	for (i = 0; i < len; i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
	return text;
}

size_t format_field_bitmap(const struct steward_record *record, unsigned int id,
			   u8 bitmap[STEWARD_RECORD_BYTES])
{
	const struct steward_field *field = &record->schema->fields[id];

	if (steward_field_is_wide(field)) {
		memcpy(bitmap, steward_record_bytes(record, id), field->bits / BITS_PER_BYTE);
		return field->bits / BITS_PER_BYTE;
	}
	put_unaligned_be64(steward_record_get(record, id), bitmap);
	return sizeof(u64);
}

char *format_field(const struct steward_record *record, unsigned int id)
{
	const struct steward_field *field = &record->schema->fields[id];
	const u8 *bytes = steward_record_bytes(record, id);
	u64 value = steward_record_get(record, id);
	char address[INET6_ADDRSTRLEN];
	u8 bitmap[STEWARD_RECORD_BYTES];
	const char *name;

	switch (field->form) {
	case STEWARD_FORM_HEX:
	case STEWARD_FORM_FLAGS:
		return format_hex(value, field->bits);
	case STEWARD_FORM_BITMAP:
		return format_bitmap(bitmap, format_field_bitmap(record, id, bitmap));
	case STEWARD_FORM_DELAY:
		return format_delay(value);
	case STEWARD_FORM_GID:
		return format("%s", inet_ntop(AF_INET6, bytes, address, sizeof(address)));
	case STEWARD_FORM_BYTES:
		return format_bytes(bytes, value);
	case STEWARD_FORM_TEXT:
		return format("%.*s", (int)value, (const char *)bytes);
	case STEWARD_FORM_NAMED:
		name = steward_name_of(field->names, value);
		if (name)
			return format("%s", name);
		fallthrough;
	default:
		return format("%llu", value);
	}
}
