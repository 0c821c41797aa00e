// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "array.h"
#include "keys.h"
#include "textfile.h"

#define KEY_FILE_MAX	4096
#define KEY_FORM	"one number of at most 64 bits, in decimal or with 0x"

static const struct {
	const char *name;
	const char *variable;
} kinds[] = {
	[KEY_CC] = { "CC_Key", "IBSTEWARD_CC_KEY" },
	[KEY_M] = { "M_Key", "IBSTEWARD_M_KEY" },
	[KEY_SA] = { "SA key", "IBSTEWARD_SA_KEY" },
	[KEY_NEW_CC] = { "new CC_Key", "IBSTEWARD_NEW_CC_KEY" },
};

int key_parse(char *text, u64 *key)
{
	struct textfile file = { .rest = text };
	char *line = textfile_next_line(&file);

	if (!line || textfile_next_line(&file))
		return -EINVAL;
	return steward_text_number("key", text_unwrap(line), U64_MAX, key, NULL);
}

static void read_file(enum key_kind kind, const char *path, u64 *key)
{
	struct steward_error error;
	char *text;
	size_t len;
	int err;

	if (!steward_text_number("", path, U64_MAX, key, NULL) && access(path, R_OK))
		die(STATUS_USAGE, "give the %s in a file, not on the command line",
		    kinds[kind].name);
	if (textfile_read(path, KEY_FILE_MAX, &text, &error))
		die(STATUS_USAGE, "the %s: %s", kinds[kind].name, error.text);
	len = strlen(text);
	err = key_parse(text, key);
	wipe_and_free(text, len);
	if (err)
		die(STATUS_USAGE, "%s: the %s must be " KEY_FORM, path, kinds[kind].name);
}

static bool read_environment(enum key_kind kind, u64 *key)
{
	const char *text = getenv(kinds[kind].variable);

	if (!text)
		return false;
	if (steward_text_number("key", text, U64_MAX, key, NULL))
		die(STATUS_USAGE, "%s must be " KEY_FORM, kinds[kind].variable);
	return true;
}

bool key_read(enum key_kind kind, const char *path, u64 *key)
{
	if (!path)
		return read_environment(kind, key);
	read_file(kind, path, key);
	return true;
}
