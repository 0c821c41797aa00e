// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>

#include "format.h"
#include "print.h"

#define MAX_DEPTH	16
#define INDENT		2
#define NAME_WIDTH	24
#define JSON_FORM	(JSON_COMPACT | JSON_REAL_PRECISION(15))

/**
 * struct level - an object or list that is open
 * @json: its value so far
 * @indent: of the lines inside it
 * @in_row: it is a row or inside one, so its text shares a line
 * @stream: its name, if it is a list whose members are written out as they close
 */
struct level {
	json_t *json;
	int indent;
	bool in_row;
	const char *stream;
};

/* Level 0 is outside every document. */
static struct level levels[MAX_DEPTH], *top = levels;
static bool json_only, row_has_words;
/* The start of the document has been written out, up to a member of its stream. */
static bool stream_begun;

static bool as_text(void)
{
	return !options.json && !json_only;
}

/* Takes over @value. */
static void json_add(const char *name, json_t *value)
{
	int err;

	if (json_is_array(top->json))
		err = json_array_append_new(top->json, allocated(value));
	else
		err = json_object_set_new(top->json, name, allocated(value));
	if (err)
		allocated(NULL);
}

/* Starts a line of a block, or a word of a row. */
static void text_begin(void)
{
	if (top->in_row && row_has_words)
		putchar(' ');
	else
		printf("%*s", top->indent, "");
	row_has_words = top->in_row;
}

static void text_end(void)
{
	if (!top->in_row)
		putchar('\n');
}

static __printf(1, 0) void text_vput(const char *fmt, va_list args)
{
	char *escaped = format_vescaped(fmt, args);

	text_begin();
	fputs(escaped, stdout);
	text_end();
	free(escaped);
}

void print_text(const char *fmt, ...)
{
	va_list args;

	if (options.json)
		return;

	va_start(args, fmt);
	text_vput(fmt, args);
	va_end(args);
}

void print_plug_in_text(const char *text)
{
	char *escaped = format_escaped(text), *rest = escaped;

	while (rest) {
		fputs(strsep(&rest, "|"), stdout);
		if (rest)
			fputs("\\x7c", stdout);
	}
	free(escaped);
}

/* @note, such as a unit, is for blocks: a row stays a list of NAME=VALUE. */
static void text_value(const char *name, const char *value, const char *note)
{
	char *escaped;

	if (!as_text())
		return;

	escaped = top->in_row ? format_word(value) : format_escaped(value);
	text_begin();
	if (name && top->in_row)
		printf("%s=", name);
	else if (name)
		printf("%-*s ", NAME_WIDTH, name);
	fputs(escaped, stdout);
	free(escaped);
	if (note && *note && !top->in_row)
		printf(" (%s)", note);
	text_end();
}

static void open_level(const char *name, json_t *(*make)(void), bool headed, bool row)
{
	struct level level = {
		.indent = top->indent + (headed && !top->in_row ? INDENT : 0),
		.in_row = top->in_row || row,
	};

	if (options.json) {
		level.json = allocated(make());
		if (top != levels)
			json_add(name, level.json);
	}
	if (top == levels + MAX_DEPTH - 1)
		abort();
	*++top = level;
}

static void open_named(const char *name, json_t *(*make)(void))
{
	bool headed = name && as_text() && !top->in_row;

	if (headed)
		print_text("%s", name);
	open_level(name, make, headed, false);
}

void print_open_object(const char *name)
{
	open_named(name, json_object);
}

void print_open_list(const char *name)
{
	open_named(name, json_array);
}

void print_open_items(const char *name)
{
	open_level(name, json_array, false, false);
}

void print_open_stream(const char *name)
{
	print_open_items(name);
	top->stream = name;
}

void print_open_titled(const char *name, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (as_text())
		text_vput(fmt, args);
	va_end(args);
	open_level(name, json_object, true, false);
}

void print_open_row(const char *name)
{
	bool headed = name && as_text() && !top->in_row;

	open_level(name, json_object, false, true);
	if (headed)
		print_text("%-*s", NAME_WIDTH, name);
}

static void write_stream_member(json_t *member)
{
	if (stream_begun)
		putchar(',');
	else
		printf("{\"%s\":[", top->stream);
	stream_begun = true;
	json_dumpf(member, stdout, JSON_FORM);
	json_array_clear(top->json);
}

static void write_document(json_t *document)
{
	if (stream_begun) {
		json_object_del(document, json_object_iter_key(json_object_iter(document)));
		fputs(json_object_size(document) ? "]," : "]", stdout);
	}
	json_dumpf(document, stdout, JSON_FORM | (stream_begun ? JSON_EMBED : 0));
	puts(stream_begun ? "}" : "");
	stream_begun = false;
	json_decref(document);
}

void print_close(void)
{
	json_t *json = top->json;

	top--;
	if (row_has_words && !top->in_row) {
		putchar('\n');
		row_has_words = false;
	}
	if (json && top->stream)
		write_stream_member(json);
	else if (json && top == levels)
		write_document(json);
}

void print_open_document(const char *name)
{
	print_open_object(NULL);
	print_open_items(name);
}

void print_close_document(void)
{
	print_close();
	print_close();
}

void print_json_only(bool on)
{
	json_only = on;
}

/* Frees @text. */
static void put(const char *name, json_t *json, char *text, const char *note)
{
	if (options.json)
		json_add(name, json);
	else
		json_decref(json);
	text_value(name, text, note);
	free(text);
}

/* jansson's integers are signed, so the few values beyond them go as strings. */
static json_t *json_of_number(u64 value, const char *text, bool as_string)
{
	return as_string || value > LLONG_MAX ? json_string(text) : json_integer(value);
}

static void put_uint(const char *name, u64 value, const char *note)
{
	char *text = options.json && value <= LLONG_MAX ? NULL : format("%llu", value);

	put(name, json_of_number(value, text, false), text, note);
}

void print_uint(const char *name, u64 value)
{
	put_uint(name, value, NULL);
}

void print_real(const char *name, double value)
{
	put(name, json_real(value), format("%g", value), NULL);
}

void print_hex(const char *name, u64 value, unsigned int bits)
{
	char *text = format_hex(value, bits);

	put(name, json_of_number(value, text, bits > 32), text, NULL);
}

void print_flags(const char *name, u32 value, unsigned int bits, const struct steward_name *names)
{
	char *note = format("%s", ""), *longer;
	json_t *set = allocated(json_array());

	for (; names->name; names++) {
		if (!(value & names->value))
			continue;
		json_array_append_new(set, allocated(json_string(names->name)));
		longer = format("%s%s%s", note, *note ? ", " : "", names->name);
		free(note);
		note = longer;
	}

	put(name, json_integer(value), format_hex(value, bits), note);
	free(note);
	if (options.json && name) {
		longer = format("%s_flags", name);
		json_add(longer, json_incref(set));
		free(longer);
	}
	json_decref(set);
}

void print_bool(const char *name, bool value)
{
	put(name, json_boolean(value), format("%d", value), NULL);
}

void print_string(const char *name, const char *value)
{
	char *valid = format_utf8(value);

	put(name, json_string(valid), format("%s", value), NULL);
	free(valid);
}

void print_unknown(const char *name, const char *text)
{
	put(name, json_null(), format("%s", text), NULL);
}

static void put_bitmap(const struct steward_record *record, unsigned int id)
{
	json_t *set = allocated(json_array());
	u8 bitmap[STEWARD_RECORD_BYTES];
	size_t len = format_field_bitmap(record, id, bitmap);
	unsigned int n;

	for (n = 0; n < len * BITS_PER_BYTE; n++) {
		if (steward_bitmap_test(bitmap, len, n))
			json_array_append_new(set, allocated(json_integer(n)));
	}
	put(record->schema->fields[id].name, set, format_bitmap(bitmap, len), NULL);
}

static void put_with_unit(const struct steward_field *field, u64 value)
{
	char *note = NULL;

	if (field->unit)
		note = format(isdigit(*field->unit) ? "x %s" : "%s", field->unit);
	put_uint(field->name, value, note);
	free(note);
}

void print_field(const struct steward_record *record, unsigned int id)
{
	const struct steward_field *field = &record->schema->fields[id];
	u64 value = steward_record_get(record, id);
	char *text;

	if (field->form == STEWARD_FORM_UINT ||
	    (field->form == STEWARD_FORM_NAMED && !steward_name_of(field->names, value))) {
		put_with_unit(field, value);
	} else if (field->form == STEWARD_FORM_HEX) {
		print_hex(field->name, value, field->bits);
	} else if (field->form == STEWARD_FORM_BOOL) {
		print_bool(field->name, value);
	} else if (field->form == STEWARD_FORM_FLAGS) {
		print_flags(field->name, value, field->bits, field->names);
	} else if (field->form == STEWARD_FORM_BITMAP) {
		put_bitmap(record, id);
	} else {
		text = format_field(record, id);
		print_string(field->name, text);
		free(text);
	}
}

void print_record(const struct steward_record *record)
{
	unsigned int id;

	steward_record_for_each(record, id)
		print_field(record, id);
}
