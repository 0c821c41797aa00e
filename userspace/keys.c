// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "keys.h"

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
	char *line, *word, *found = NULL;

	while ((line = strsep(&text, "\n"))) {
		line[strcspn(line, "#")] = '\0';
		while ((word = strsep(&line, " \t\r"))) {
			if (!*word)
				continue;
			if (found)
				return -EINVAL;
			found = word;
		}
	}
	return found ? steward_text_number("key", found, U64_MAX, key, NULL) : -EINVAL;
}

/* Without stdio, whose buffer could not be wiped. */
static ssize_t read_up_to(const char *path, char *text, size_t size)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	ssize_t len = 0, got;

	if (fd < 0)
		return -errno;
	do {
		got = read(fd, text + len, size - len);
		len = got < 0 ? -errno : len + got;
	} while (got > 0 && (size_t)len < size);
	close(fd);
	return len;
}

static void read_file(enum key_kind kind, const char *path, u64 *key)
{
	char text[KEY_FILE_MAX + 2] = "";
	ssize_t len = read_up_to(path, text, KEY_FILE_MAX + 1);
	bool good = len >= 0 && len <= KEY_FILE_MAX && strlen(text) == (size_t)len &&
		    !key_parse(text, key);

	memzero_explicit(text, sizeof(text));
	if (len < 0 && !steward_text_number("", path, U64_MAX, key, NULL))
		die(STATUS_USAGE, "give the %s in a file, not on the command line",
		    kinds[kind].name);
	if (len < 0)
		die(STATUS_USAGE, "cannot read the %s from %s: %s", kinds[kind].name, path,
		    strerror(-len));
	if (len > KEY_FILE_MAX)
		die(STATUS_USAGE, "%s: a key file holds at most %d bytes", path, KEY_FILE_MAX);
	if (!good)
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
