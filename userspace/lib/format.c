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

/* The length of the valid character at @text, or 0. mbrtowc() would depend on the locale. */
static size_t utf8_decode(const u8 *text, u32 *code)
{
	static const u32 lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t len = __builtin_clz(~((u32)*text << 24)), i;

	*code = *text & (0x7f >> len);
	if (!len)
		return 1;
	if (len == 1 || len >= ARRAY_SIZE(lowest))
		return 0;

	for (i = 1; i < len; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < lowest[len] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return len;
}

static char *escape(const char *text, bool controls_too)
{
	const u8 *at = (const u8 *)text;
	size_t size, len;
	char *escaped;
	FILE *stream;
	u32 code;

	/* A stream costs far more than nearly any text that needs none. */
	for (len = 0; at[len] >= ' ' && at[len] <= '~'; len++)
		;
	if (!at[len])
		return allocated(strndup(text, len));

	stream = text_open(&escaped, &size);
	while (*at) {
		len = utf8_decode(at, &code);
		if (!len || (controls_too && (code < 0x20 || (code >= 0x7f && code < 0xa0))))
			fprintf(stream, "\\x%02x", *at++);
		else
			at += fwrite(at, 1, len, stream);
	}
	return text_close(stream, &escaped);
}

char *format_escaped(const char *text)
{
	return escape(text, true);
}

char *format_utf8(const char *text)
{
	return escape(text, false);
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
