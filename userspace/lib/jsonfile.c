// SPDX-License-Identifier: GPL-2.0-only
#include "format.h"
#include "jsonfile.h"

static void advance(struct jsonfile *file, size_t len)
{
	file->at += len;
	while (*file->at == ' ' || *file->at == '\n' || *file->at == '\t' || *file->at == '\r')
		file->at++;
}

void jsonfile_open(struct jsonfile *file, const char *text)
{
	*file = (struct jsonfile){ .text = text, .at = text, .end = text + strlen(text) };
	advance(file, 0);
}

/* Notes the line that is @offset bytes ahead, and returns @err. */
static int blame(struct jsonfile *file, size_t offset, int err)
{
	const char *at;

	file->line = 1;
	for (at = file->text; at < file->at + offset; at++)
		file->line += *at == '\n';
	return err;
}

static int fail_expected(struct jsonfile *file, const char *what, struct steward_error *error)
{
	return blame(file, 0, steward_fail(error, -EINVAL, "not valid JSON: %s expected%s", what,
					   *file->at ? "" : " near end of file"));
}

static bool take(struct jsonfile *file, char mark)
{
	if (*file->at != mark)
		return false;
	advance(file, 1);
	return true;
}

int jsonfile_value(struct jsonfile *file, json_t **value, struct steward_error *error)
{
	size_t len = min_t(size_t, file->end - file->at, JSONFILE_MAX_VALUE + 1);
	json_error_t syntax;

	*value = json_loadb(file->at, len,
			    JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES,
			    &syntax);
	if (syntax.position > JSONFILE_MAX_VALUE) {
		json_decref(*value);
		*value = NULL;
		steward_error_set(error, "a value is larger than the limit of %u MiB",
				  JSONFILE_MAX_VALUE >> 20);
		return blame(file, 0, -E2BIG);
	}
	/* jansson has no words for a lack of memory. */
	if (!*syntax.text)
		allocated(*value);
	if (!*value)
		return blame(file, syntax.position,
			     steward_fail(error, -EINVAL, "not valid JSON: %s", syntax.text));
	advance(file, syntax.position);
	return 0;
}

int jsonfile_integer(struct jsonfile *file, u64 *value, struct steward_error *error)
{
	bool negative = *file->at == '-';
	const char *digits = file->at + negative, *at;
	bool overflow = false;

	for (*value = 0, at = digits; *at >= '0' && *at <= '9'; at++)
		overflow |= __builtin_mul_overflow(*value, 10, value) ||
			    __builtin_add_overflow(*value, *at - '0', value);
	if (at == digits || overflow)
		return fail_expected(file, "a whole number of 64 bits", error);
	if (negative)
		*value = -*value;
	advance(file, at - file->at);
	return 0;
}

/* Most strings need no decoding, and jansson would take ten times as long over them. */
static bool take_plain(struct jsonfile *file, char *text, size_t size)
{
	const char *from = file->at + 1;
	size_t len;

	for (len = 0; len < size && from[len] != '"'; len++) {
		if (from[len] < ' ' || from[len] > '~' || from[len] == '\\')
			return false;
		text[len] = from[len];
	}
	if (len == size)
		return false;
	text[len] = '\0';
	advance(file, len + 2);
	return true;
}

int jsonfile_string(struct jsonfile *file, char *text, size_t size, struct steward_error *error)
{
	json_t *value;
	int err;

	if (*file->at != '"')
		return fail_expected(file, "text in double quotes", error);
	if (take_plain(file, text, size))
		return 0;
	err = jsonfile_value(file, &value, error);
	if (!err && (size_t)snprintf(text, size, "%s", json_string_value(value)) >= size)
		err = blame(file, 0, steward_fail(error, -E2BIG, "text longer than %zu bytes",
						  size - 1));
	json_decref(value);
	return err;
}

static int read_named(struct jsonfile *file, jsonfile_member_fn *each, void *context,
		      struct steward_error *error)
{
	json_t *name = NULL;
	char plain[32];
	int err = 0;

	if (*file->at != '"')
		return fail_expected(file, "a name in double quotes", error);
	if (!take_plain(file, plain, sizeof(plain)))
		err = jsonfile_value(file, &name, error);
	if (!err && !take(file, ':'))
		err = fail_expected(file, "':'", error);
	if (!err)
		err = each(file, name ? json_string_value(name) : plain, context, error);
	json_decref(name);
	return err;
}

int jsonfile_members(struct jsonfile *file, char bracket, jsonfile_member_fn *each, void *context,
		     struct steward_error *error)
{
	bool named = bracket == '{';
	char closing = named ? '}' : ']';
	size_t count = 0;
	int err;

	if (!take(file, bracket))
		return fail_expected(file, named ? "'{'" : "'['", error);
	while (!take(file, closing)) {
		if (count && !take(file, ','))
			return fail_expected(file, named ? "',' or '}'" : "',' or ']'", error);
		if (count++ == JSONFILE_MAX_MEMBERS) {
			steward_error_set(error, "more entries than the limit of %u",
					  JSONFILE_MAX_MEMBERS);
			return blame(file, 0, -E2BIG);
		}
		err = named ? read_named(file, each, context, error) :
			      each(file, NULL, context, error);
		if (err)
			return err;
	}
	return 0;
}

int jsonfile_end(struct jsonfile *file, struct steward_error *error)
{
	return *file->at ? fail_expected(file, "end of file", error) : 0;
}

int jsonfile_check_version(u64 found, unsigned int newest, struct steward_error *error)
{
	if (!found)
		return steward_fail(error, -EINVAL, "it has no version");
	if (found > newest)
		return steward_fail(error, -EPROTONOSUPPORT,
				    "its version %llu is a newer release's", found);
	return 0;
}

static int check_document(json_t *root, const char *format, int version,
			  struct steward_error *error)
{
	const char *found_format;
	int found;

	if (json_unpack(root, "{ss si}", "format", &found_format, "version", &found) ||
	    strcmp(found_format, format) || found < 0)
		return steward_fail(error, -EINVAL, "it is not in the format %s", format);
	return jsonfile_check_version(found, version, error);
}

int json_parse_document(const char *text, const char *format, int version, json_t **root,
			struct steward_error *error)
{
	struct jsonfile file;
	int err;

	jsonfile_open(&file, text);
	err = jsonfile_value(&file, root, error);
	if (!err)
		err = jsonfile_end(&file, error);
	if (!err)
		err = check_document(*root, format, version, error);
	if (err)
		json_decref(*root);
	return err;
}

json_t *json_of_record(const struct steward_record *record)
{
	json_t *object = allocated(json_object()), *value;
	unsigned int id;

	steward_record_for_each(record, id) {
		const struct steward_field *field = &record->schema->fields[id];
		char *text = format_field(record, id);

		if (field->form == STEWARD_FORM_UINT || field->form == STEWARD_FORM_BOOL)
			value = json_integer(steward_record_get(record, id));
		else
			/* Escaped, text that is not UTF-8 might no longer fit its field. */
			value = json_string(text) ?: json_string("?");
		json_object_set_new(object, field->name, allocated(value));
		free(text);
	}
	return object;
}

int json_to_record(json_t *object, const struct steward_schema *schema,
		   struct steward_record *record, struct steward_error *error)
{
	const char *name;
	json_t *value;
	char *text;
	int id, err;

	steward_record_init(record, schema);
	if (!json_is_object(object))
		return steward_fail(error, -EINVAL, "%s must be an object", schema->name);
	json_object_foreach(object, name, value) {
		id = steward_schema_find(schema, name);
		if (id < 0)
			return steward_fail(error, -EINVAL, "%s has no member '%s'", schema->name,
					    name);
		if (!json_is_string(value) && !json_is_integer(value))
			return steward_fail(error, -EINVAL, "%s must be text or a whole number",
					    name);
		text = json_is_string(value) ? format("%s", json_string_value(value)) :
					       format("%lld", json_integer_value(value));
		err = steward_text_value(record, id, text, error);
		free(text);
		if (err)
			return err;
	}
	return 0;
}
