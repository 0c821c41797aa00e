// SPDX-License-Identifier: GPL-2.0-only
/* Destinations as users and the diagnostic tools write them. */
#include "userspace/lib/array.h"
#include "userspace/lib/command.h"
#include "dest.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#define BLANKS		" \t"
#define DIGITS		"0123456789"
#define HEX_DIGITS	DIGITS "abcdefABCDEF"
#define GUID_DIGITS	16

int dest_add(struct dest_names *names, const struct dest_name *name, struct steward_error *error)
{
	if (names->count == DEST_MAX_NAMES)
		return steward_fail(error, -E2BIG,
				    "more than %u destinations; use ranges or 'all'",
				    DEST_MAX_NAMES);
	names->names = array_grow(names->names, names->count, sizeof(*name));
	names->names[names->count++] = *name;
	return 0;
}

static char *after_prefix(char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* With 0x, or all 16 digits, perhaps in groups as sysfs shows them. */
static int parse_guid(char *text, u64 *guid, struct steward_error *error)
{
	const char *hex = after_prefix(text, "0x");
	const char *next = hex ?: text;
	unsigned int digits = 0;

	for (*guid = 0; isxdigit((u8)*next) || (*next == ':' && !hex); next++) {
		if (*next == ':')
			continue;
		*guid = *guid << 4 | hex_to_bin(*next);
		digits++;
	}
	if (*next || !*guid || digits > GUID_DIGITS || (!hex && digits < GUID_DIGITS))
		return steward_fail(error, -EINVAL,
				    "'%.40s' is not a GUID: write 0x and up to 16 hex digits, not all 0",
				    text);
	return 0;
}

static int parse_lid(const char *text, u32 *lid, struct steward_error *error)
{
	u64 value;
	int err;

	err = steward_text_number("LID", text, steward_wire_max_lid(STEWARD_WIRE_OPA), &value,
				  error);
	if (err)
		return err;
	if (!value)
		return steward_fail(error, -ERANGE, "LID 0 is no port's address");
	*lid = value;
	return 0;
}

static int parse_lids(char *text, struct dest_name *name, struct steward_error *error)
{
	char *first = strsep(&text, "-");
	int err;

	name->form = text ? DEST_RANGE : DEST_LID;
	err = parse_lid(first, &name->first, error) ?: parse_lid(text ?: first, &name->last, error);
	if (!err && name->first > name->last)
		return steward_fail(error, -EINVAL, "the range %u-%u runs backwards", name->first,
				    name->last);
	return err;
}

static bool is_whole_guid(char *word)
{
	const char *hex = after_prefix(word, "0x");

	return hex && strlen(hex) == GUID_DIGITS && strspn(hex, HEX_DIGITS) == GUID_DIGITS;
}

static int parse_name(char *word, struct dest_name *name, struct steward_error *error)
{
	char *guid = is_whole_guid(word) ? word : after_prefix(word, "guid:");
	char *gid = after_prefix(word, "gid:");

	if (guid) {
		name->form = DEST_GUID;
		return parse_guid(guid, &name->guid, error);
	}
	if (gid) {
		name->form = DEST_GID;
		return steward_text_gid("GID", gid, name->gid, error);
	}
	if (isdigit((u8)*word))
		return parse_lids(word, name, error);
	if (!strcasecmp(word, "self"))
		name->form = DEST_SELF;
	else if (!strcasecmp(word, "all"))
		name->form = DEST_ALL;
	else
		return steward_fail(error, -EINVAL,
				    "'%.40s' is not a destination: self, all, a LID, a range, guid:GUID or gid:GID",
				    word);
	return 0;
}

static int add_word(struct dest_names *names, char *word, struct steward_error *error)
{
	struct dest_name name = {};

	return parse_name(text_unwrap(word), &name, error) ?: dest_add(names, &name, error);
}

static int add_guid(struct dest_names *names, enum dest_form form, char *text,
		    struct steward_error *error)
{
	struct dest_name name = { .form = form };

	return parse_guid(text, &name.guid, error) ?: dest_add(names, &name, error);
}

static bool starts_with_any(char *line, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		if (after_prefix(line, *prefixes))
			return true;
	}
	return false;
}

/* Lines of ibnetdiscover and its scripts that name no node. */
static bool is_decoration(char *line)
{
	static const char *const prefixes[] = {
		"vendid=", "devid=", "sysimgguid=", "switchguid=", "caguid=", "rtguid=",
		"Chassis ", "Non-Chassis Nodes", "Hostname:", "ibwarn:", NULL
	};

	return starts_with_any(line, prefixes);
}

static bool is_node_line(char *line)
{
	static const char *const types[] = { "Ca", "Switch", "Sw", "Rt", "Router" };
	size_t i, len = strcspn(line, BLANKS ":");

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		if (strlen(types[i]) == len && after_prefix(line, types[i]))
			return true;
	}
	return false;
}

/*
 * Nodes go by GUID, as the LIDs in such a file may be stale:
 *
 *	Ca	: 0x0002c90300001234 ports 2 "name"		ibhosts, ibswitches
 *	Ca	2 "H-0002c90300001234"				ibnetdiscover
 *	CA	7  1 0x0002c90300001235 4x EDR - SW ...		ibnetdiscover -p
 */
static int add_node_line(struct dest_names *names, char *line, struct steward_error *error)
{
	char guid[GUID_DIGITS + 2];

	line += strcspn(line, BLANKS ":");
	if (sscanf(line, " : 0%*1[xX]%17s", guid) == 1 ||
	    sscanf(line, "%*[0-9 \t]\"%*1[HSRhsr]-%17[^\"]", guid) == 1)
		return add_guid(names, DEST_NODE_GUID, guid, error);
	if (sscanf(line, " %*[0-9] %*[0-9] 0%*1[xX]%17s", guid) == 1)
		return add_guid(names, DEST_GUID, guid, error);
	return steward_fail(error, -EINVAL, "a node without its GUID");
}

/* Under an HCA, "[1](2c90300001235) ..." narrows the node down to the ports listed. */
static int add_port_line(struct dest_names *names, const char *line, struct steward_error *error)
{
	char guid[2 + GUID_DIGITS + 2] = "0x";

	if (sscanf(line, "[%*[0-9]](%17[^)]", guid + 2) != 1)
		return 0;
	if (names->count && names->names[names->count - 1].form == DEST_NODE_GUID)
		names->count--;
	return add_guid(names, DEST_GUID, guid, error);
}

/* As a spreadsheet writes a LID from 1,000 to 49,151. */
static bool has_thousands_comma(const char *cell)
{
	size_t before = strspn(cell, DIGITS);

	return (before == 1 || before == 2) && cell[before] == ',' &&
	       strspn(cell + before + 1, DIGITS) == 3 && !cell[before + 4];
}

static int add_plain_line(struct dest_names *names, char *line, struct steward_error *error)
{
	char *cell, *word;
	int err = 0;

	while (!err && (cell = text_next_word(&line, BLANKS ";\"'"))) {
		if (has_thousands_comma(cell))
			return steward_fail(error, -EINVAL,
					    "%s could be one LID or two; take the comma out or put a space after it",
					    cell);
		while (!err && (word = text_next_word(&cell, ",")))
			err = add_word(names, word, error);
	}
	return err;
}

int dest_parse_list(struct dest_names *names, const char *path, char *text,
		    struct steward_error *error)
{
	struct textfile file = { .path = path, .rest = text };
	size_t before = names->count;
	bool in_node = false;
	char *line;
	int err;

	while ((line = textfile_next_line(&file))) {
		if (is_decoration(line)) {
			in_node = false;
			continue;
		}
		if (in_node && *line == '[') {
			err = add_port_line(names, line, error);
		} else {
			in_node = is_node_line(line);
			err = in_node ? add_node_line(names, line, error) :
					add_plain_line(names, line, error);
		}
		if (err)
			return textfile_blame(&file, err, error);
	}
	if (names->count > before)
		return 0;
	file.line = 0;
	steward_error_set(error, "it names no destination");
	return textfile_blame(&file, -EINVAL, error);
}

int dest_parse(struct dest_names *names, const char *argument, struct steward_error *error)
{
	char *text = NULL, *rest;
	int err = 0;

	if (*argument == '@') {
		err = textfile_read(argument + 1, DEST_MAX_FILE_SIZE, &text, error) ?:
		      dest_parse_list(names, argument + 1, text, error);
	} else {
		text = allocated(strdup(argument));
		for (rest = text; rest && !err;)
			err = add_word(names, strsep(&rest, ","), error);
	}
	free(text);
	return err;
}

void dest_parse_arguments(struct dest_names *names, int argc, char **argv)
{
	struct steward_error error;
	int i;

	for (i = 0; i < argc; i++)
		die_if_refused(dest_parse(names, argv[i], &error), &error);
}

static int compare_names(const void *left, const void *right)
{
	const struct dest_name *a = left, *b = right;

	return compare_numbers(a->form, b->form) ?: compare_numbers(a->first, b->first) ?:
	       compare_numbers(a->guid, b->guid) ?: memcmp(a->gid, b->gid, sizeof(a->gid));
}

struct dest_names dest_names_distinct(const struct dest_names *names)
{
	struct dest_name *copy = allocated(calloc(names->count + 1, sizeof(*copy)));
	struct dest_name *kept = NULL;
	size_t i, count = 0;

	for (i = 0; i < names->count; i++)
		copy[i] = names->names[i];
	qsort(copy, names->count, sizeof(*copy), compare_names);
	for (i = 0; i < names->count; i++) {
		if (kept && kept->form == DEST_RANGE && copy[i].form == DEST_RANGE &&
		    copy[i].first <= kept->last) {
			kept->last = max(kept->last, copy[i].last);
		} else if (!kept || compare_names(kept, &copy[i])) {
			kept = &copy[count++];
			*kept = copy[i];
		}
	}
	return (struct dest_names){ copy, count };
}

bool dest_names_have(const struct dest_names *names, enum dest_form form)
{
	size_t i;

	for (i = 0; i < names->count; i++) {
		if (names->names[i].form == form)
			return true;
	}
	return false;
}

void dest_complete(int argc, char **argv)
{
	offer("self\nall\nguid:\ngid:");
}

bool dest_is_single(const struct dest_names *names)
{
	enum dest_form form;

	if (names->count != 1)
		return false;
	form = names->names[0].form;
	return form != DEST_RANGE && form != DEST_NODE_GUID && form != DEST_ALL;
}

void dest_names_free(struct dest_names *names)
{
	free(names->names);
	*names = (struct dest_names){};
}

char *dest_format_name(const struct dest_name *name)
{
	char gid[INET6_ADDRSTRLEN];

	switch (name->form) {
	case DEST_LID:
		return format("LID %u", name->first);
	case DEST_RANGE:
		return format("LIDs %u-%u", name->first, name->last);
	case DEST_GUID:
		return format("GUID 0x%016llx", name->guid);
	case DEST_NODE_GUID:
		return format("node GUID 0x%016llx", name->guid);
	case DEST_GID:
		return format("GID %s", inet_ntop(AF_INET6, name->gid, gid, sizeof(gid)));
	default:
		return format("%s", name->form == DEST_SELF ? "self" : "all");
	}
}

char *dest_format(const struct dest *dest)
{
	struct dest_name name = { .form = DEST_SELF, .first = dest->node.lid };

	if (dest->node.lid)
		name.form = DEST_LID;
	else if (dest->has_gid)
		name.form = DEST_GID;
	memcpy(name.gid, dest->gid, sizeof(name.gid));
	return dest_format_name(&name);
}
