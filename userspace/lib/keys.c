// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "array.h"
#include "keys.h"
#include "textfile.h"

#define KEY_FILE_MAX	4096
#define KEY_TABLE_MAX	(16 << 20)
#define BLANKS		" \t"
#define KEY_FORM	"one number of at most 64 bits, in decimal or with 0x"

static const struct {
	const char *name;
	const char *variable;
	const char *table;
} kinds[] = {
	[KEY_CC] = { "CC_Key", "IBSTEWARD_CC_KEY", "guid2cckey" },
	[KEY_M] = { "M_Key", "IBSTEWARD_M_KEY", "guid2mkey" },
	[KEY_VS] = { "VS_Key", "IBSTEWARD_VS_KEY", "guid2vskey" },
	[KEY_SA] = { "SA key", "IBSTEWARD_SA_KEY" },
	[KEY_NEW_CC] = { "new CC_Key", "IBSTEWARD_NEW_CC_KEY" },
};

/* A GUID begins with its vendor's OUI, so two small numbers are only a mistyped key. */
static bool scan_port_key(char *line, struct port_key *port)
{
	return !text_c_number(text_next_word(&line, BLANKS), &port->guid) && port->guid > U32_MAX &&
	       !text_c_number(text_next_word(&line, BLANKS), &port->key) &&
	       !text_next_word(&line, BLANKS);
}

static int compare_guids(const void *a, const void *b)
{
	return compare_numbers(((const struct port_key *)a)->guid,
			       ((const struct port_key *)b)->guid);
}

static int compare_lines(const void *left, const void *right)
{
	const struct port_key *const *a = left, *const *b = right;

	return compare_guids(*a, *b) ?: compare_numbers((uintptr_t)*a, (uintptr_t)*b);
}

/* Of two lines for one port the first counts. Sorting pointers leaves no keys in qsort()'s copy. */
static void sort_table(struct key_table *table)
{
	const struct port_key **lines = allocated(calloc(table->count, sizeof(*lines)));
	struct port_key *sorted = allocated(calloc(table->count, sizeof(*sorted)));
	size_t i, count = 0;

	for (i = 0; i < table->count; i++)
		lines[i] = &table->ports[i];
	qsort(lines, table->count, sizeof(*lines), compare_lines);
	for (i = 0; i < table->count; i++) {
		if (!count || sorted[count - 1].guid != lines[i]->guid)
			sorted[count++] = *lines[i];
	}
	free(lines);
	key_table_wipe(table);
	*table = (struct key_table){ .given = true, .ports = sorted, .count = count };
}

static int parse_table(struct textfile *file, char *line, struct key_table *table,
		       struct steward_error *error)
{
	for (; line; line = textfile_next_line(file)) {
		table->ports = array_grow(table->ports, table->count, sizeof(*table->ports));
		if (scan_port_key(line, &table->ports[table->count++]))
			continue;
		key_table_wipe(table);
		steward_error_set(error, "a key file holds " KEY_FORM
				  ", or lines of a port GUID and its key");
		return textfile_blame(file, -EINVAL, error);
	}
	sort_table(table);
	return 0;
}

int key_parse(const char *path, char *text, u64 *key, struct key_table *table,
	      struct steward_error *error)
{
	struct textfile file = { .path = path, .rest = text };
	bool too_long = strlen(text) > KEY_FILE_MAX;
	char *line = textfile_next_line(&file);

	if (line)
		line = text_unwrap(line);
	if (line && table && strpbrk(line, BLANKS))
		return parse_table(&file, line, table, error);
	if (line && !too_long && !textfile_next_line(&file) &&
	    !steward_text_number("key", line, U64_MAX, key, NULL))
		return 0;

	file.line = 0;
	if (too_long)
		steward_error_set(error, "a file of one key has at most %d bytes", KEY_FILE_MAX);
	else
		steward_error_set(error, "a key must be " KEY_FORM);
	return textfile_blame(&file, -EINVAL, error);
}

const u64 *key_table_find(const struct key_table *table, u64 guid)
{
	const struct port_key wanted = { .guid = guid }, *port = NULL;

	if (table->count)
		port = bsearch(&wanted, table->ports, table->count, sizeof(wanted), compare_guids);
	return port ? &port->key : NULL;
}

void key_table_wipe(struct key_table *table)
{
	wipe_and_free(table->ports, table->count * sizeof(*table->ports));
	*table = (struct key_table){};
}

/* OpenSM's file is empty while no port has a key. Any other empty file is a mistake. */
static bool is_empty_table(enum key_kind kind, const char *path, const char *text)
{
	return !text[strspn(text, BLANKS "\n")] && !strcmp(basename(path), kinds[kind].table);
}

static void read_file(enum key_kind kind, const char *path, u64 *key, struct key_table *table)
{
	const char *name = kinds[kind].name;
	struct steward_error error;
	char *text;
	size_t len;
	u64 number;
	int err;

	if (!steward_text_number("", path, U64_MAX, &number, NULL) && access(path, R_OK))
		die(STATUS_USAGE, "give the %s in a file, not on the command line", name);
	err = textfile_read(path, table ? KEY_TABLE_MAX : KEY_FILE_MAX, &text, &error);
	if (err == -E2BIG && table)
		die(STATUS_USAGE, "the %s: %s, or of %d bytes for one key", name, error.text,
		    KEY_FILE_MAX);
	if (err)
		die(STATUS_USAGE, "the %s: %s", name, error.text);

	len = strlen(text);
	if (table && is_empty_table(kind, path, text))
		table->given = true;
	else
		err = key_parse(path, text, key, table, &error);
	wipe_and_free(text, len);
	if (err)
		die(STATUS_USAGE, "the %s: %s", name, error.text);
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

bool keys_read(enum key_kind kind, const char *path, u64 *key, struct key_table *table)
{
	if (!path)
		return read_environment(kind, key);
	read_file(kind, path, key, table);
	return true;
}

bool key_read(enum key_kind kind, const char *path, u64 *key)
{
	return keys_read(kind, path, key, NULL);
}

u64 key_of_sa(void)
{
	static bool read;
	static u64 key;

	if (!read)
		key_read(KEY_SA, options.sa_key_file, &key);
	read = true;
	return key;
}
