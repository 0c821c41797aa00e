// SPDX-License-Identifier: GPL-2.0-only
#include "cursor.h"
#include "userspace/lib/format.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"

#define LOAD_DIGITS	16
#define FILE_HEAD	"ibsteward-cursor 1 "
#define MAX_FILE_BYTES	4096

bool cursor_parse(const char *text, struct cursor *cursor)
{
	struct cursor read;

	if (strspn(text, "0123456789abcdef") != LOAD_DIGITS || text[LOAD_DIGITS] != ':')
		return false;
	read.load = strtoull(text, NULL, 16);
	if (!read.load || steward_text_number("cursor", text + LOAD_DIGITS + 1, U64_MAX - 1,
					      &read.sequence, NULL))
		return false;
	*cursor = read;
	return true;
}

char *cursor_format(const struct cursor *cursor)
{
	return format("%0*llx:%llu", LOAD_DIGITS, cursor->load, cursor->sequence);
}

int cursor_load(const char *path, struct cursor *cursor, struct steward_error *error)
{
	struct textfile file = { .path = path };
	char *text, *line;
	int err;

	if (path_is_absent(path))
		return 0;
	err = textfile_read(path, MAX_FILE_BYTES, &text, error);
	if (err)
		return err;

	file.rest = text;
	line = textfile_next_line(&file);
	if (line && (strncmp(line, FILE_HEAD, strlen(FILE_HEAD)) ||
		     !cursor_parse(line + strlen(FILE_HEAD), cursor)))
		err = steward_fail(error, -EINVAL, "%s is not a cursor file of version 1", path);
	free(text);
	return err;
}

int cursor_save(const char *path, const struct cursor *cursor, struct steward_error *error)
{
	char *words = cursor_format(cursor), *line = format(FILE_HEAD "%s\n", words);
	int err = store_replace(path, line, error);

	free(line);
	free(words);
	return err;
}
