// SPDX-License-Identifier: GPL-2.0-only
#include "jsonfile.h"

static void advance(struct jsonfile *file, size_t len)
{
	file->at += len;
	file->at += strspn(file->at, " \t\r\n");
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

static int read_named(struct jsonfile *file, jsonfile_member_fn *each, void *context,
		      struct steward_error *error)
{
	json_t *name;
	int err;

	if (*file->at != '"')
		return fail_expected(file, "a name in double quotes", error);
	err = jsonfile_value(file, &name, error);
	if (!err && !take(file, ':'))
		err = fail_expected(file, "':'", error);
	err = err ?: each(file, json_string_value(name), context, error);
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
