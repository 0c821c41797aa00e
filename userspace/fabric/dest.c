// SPDX-License-Identifier: GPL-2.0-only
/* Destinations as users and the diagnostic tools write them. */
#include <fnmatch.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"
#include "dest.h"
#include "hostlist.h"
#include "names.h"

#define BLANKS		" \t"
#define SEPARATORS	BLANKS ";\"'"
/* Stands for the blank between a host and its adapter while a line is split. */
#define JOINT		'\1'
#define DIGITS		"0123456789"
#define HEX_DIGITS	DIGITS "abcdefABCDEF"
#define GUID_DIGITS	16
#define LISTS_READ	"a list holds DESTs, or what ibnetdiscover, ibhosts or ibswitches print"

static const struct steward_name keywords[] = {
	{ DEST_SELF, "self" }, { DEST_ALL, "all" }, { DEST_HCAS, "hcas" },
	{ DEST_SWITCHES, "switches" }, {}
};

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
	err = parse_lid(first, &name->first, error);
	if (!err)
		err = parse_lid(text ?: first, &name->last, error);
	if (!err && name->first > name->last)
		return steward_fail(error, -EINVAL, "the range %u-%u runs backwards", name->first,
				    name->last);
	return err;
}

/* Without leading zeros, as ibqueryerrors prints it, a GUID is still too large for a LID. */
static bool is_guid(char *word)
{
	const char *hex = after_prefix(word, "0x");

	if (!hex)
		return !fnmatch("????:????:????:????", word, 0) &&
		       !word[strspn(word, HEX_DIGITS ":")];
	return !hex[strspn(hex, HEX_DIGITS)] &&
	       (strlen(hex) == GUID_DIGITS || strtoull(hex, NULL, 16) > U32_MAX);
}

/* Events have them as the value of a field such as issuer_gid. */
static char *after_label(char *word, const char *kind)
{
	char *value = word + strcspn(word, "=:");

	if (*value == ':')
		return value == after_prefix(word, kind) ? value + 1 : NULL;
	return *value && value >= word + strlen(kind) && after_prefix(value - strlen(kind), kind) ?
	       value + 1 : NULL;
}

/* "1x" and "12k" are mistakes in a LID, but "3par" is a name. */
static bool is_lids(char *word)
{
	unsigned int letters = 0;

	for (const char *at = word; *at; at++)
		letters += !!isalpha((u8)*at);
	return isdigit((u8)*word) &&
	       (letters < 2 || after_prefix(word, "0x") || strcasestr(word, "-0x"));
}

/* Returns 1 if @word is no address and no keyword. */
static int parse_address(char *word, struct dest_name *name, struct steward_error *error)
{
	char *guid = is_guid(word) ? word : after_label(word, "guid");
	char *gid = after_label(word, "gid");

	if (strchr(word, '@') && dest_of_label(word).guid) {
		*name = dest_of_label(word);
		return 0;
	}
	if (guid) {
		name->form = DEST_GUID;
		return parse_guid(guid, &name->guid, error);
	}
	if (gid || inet_pton(AF_INET6, word, name->gid) == 1) {
		name->form = DEST_GID;
		return steward_text_gid("GID", gid ?: word, name->gid, error);
	}
	if (is_lids(word))
		return parse_lids(word, name, error);
	for (const struct steward_name *keyword = keywords; keyword->name; keyword++) {
		name->form = keyword->value;
		if (!strcasecmp(word, keyword->name))
			return 0;
	}
	return 1;
}

struct host_item {
	struct dest_names *names;
	const char *text;
};

static int add_host(const char *text, void *context, struct steward_error *error)
{
	const struct host_item *item = context;
	struct dest_name name = {
		.form = strpbrk(text, "*?[") ? DEST_PATTERN : DEST_NAME,
		.text = allocated(strdup(text)),
		.listed = strcmp(text, item->text),
	};
	int err = dest_add(item->names, &name, error);

	if (err)
		free(name.text);
	return err;
}

/* Stricter in a file, or the columns of any program's output would pass for names. */
static bool is_name(const char *word, bool in_file)
{
	if (!isalnum((u8)*word) && !(*word && strchr("*?[", *word)) && (in_file || isascii(*word)))
		return false;
	if (strchr(word, '='))
		return false;
	for (; in_file && *word; word++) {
		if (!isalnum((u8)*word) && !strchr("-._*?[], ", *word))
			return false;
	}
	return true;
}

static int add_word(struct dest_names *names, char *word, bool in_file, struct steward_error *error)
{
	struct dest_name name = {};
	int err;

	word = text_unwrap(word);
	squeeze_blanks(word);
	err = parse_address(word, &name, error);
	if (!err)
		return dest_add(names, &name, error);
	/* With a bracket, it is a piece of some other tool's output, and no bad number. */
	if (err < 0 && !(in_file && strchr(word, '[')))
		return err;
	if (err > 0 && is_name(word, in_file))
		return hostlist_expand(word, add_host, &(struct host_item){ names, word }, error);
	return steward_fail(error, -EINVAL, "'%.40s' is not a destination: %s", word,
			    in_file ? LISTS_READ :
			    "self, all, a name, a LID, a range, guid:GUID or gid:GID");
}

static int add_guid(struct dest_names *names, enum dest_form form, char *text,
		    struct steward_error *error)
{
	struct dest_name name = { .form = form };
	int err = parse_guid(text, &name.guid, error);

	if (err)
		return err;
	return dest_add(names, &name, error);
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
		"Chassis ", "Non-Chassis Nodes", "Hostname:", NULL
	};

	return starts_with_any(line, prefixes);
}

/* What those tools and their library write to standard error. */
static bool is_complaint(char *line)
{
	return after_prefix(line, "ibwarn:") || !fnmatch("*.c:[0-9]*; *", line, 0);
}

static bool is_node_line(char *line)
{
	static const char *const types[] = { "Ca", "Switch", "Sw", "Rt", "Router" };
	size_t i, len = strcspn(line, BLANKS ":");

	for (i = 0; i < ARRAY_SIZE(types) && line[len]; i++) {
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
	return steward_fail(error, -EINVAL, "a node without its GUID: " LISTS_READ);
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

/*
 * "gpu042 mlx5_0" is one adapter, and must not be taken for the whole host and a
 * stray word, whatever an editor or a spreadsheet has put between the two.
 */
static void join_adapters(char *line)
{
	bool after_host = false;
	char *to = line;
	size_t len;

	while (*line) {
		len = strspn(line, SEPARATORS ",");
		if (after_host && is_adapter_name(line + len)) {
			*to++ = JOINT;
			line += len;
			len = 0;
		}
		after_host = !is_adapter_name(line + len);
		len += strcspn(line + len, SEPARATORS ",");
		to = (char *)memmove(to, line, len) + len;
		line += len;
	}
	*to = '\0';
}

int dest_parse_line(struct dest_names *names, char *line, struct steward_error *error)
{
	char *cell, *word, *joint;
	int err = 0;

	join_adapters(line);
	while (!err && (cell = text_next_word(&line, SEPARATORS))) {
		if (has_thousands_comma(cell))
			return steward_fail(error, -EINVAL,
					    "%s could be one LID or two; take the comma out or put a space after it",
					    cell);
		while ((joint = strchr(cell, JOINT)))
			*joint = ' ';
		while (!err && (word = hostlist_next(&cell)))
			err = *word ? add_word(names, word, true, error) : 0;
	}
	return err;
}

static int add_plain_line(struct dest_names *names, char *line, struct steward_error *error)
{
	size_t first = names->count, named = 0, lids = 0;
	int err = dest_parse_line(names, line, error);

	for (size_t i = first; i < names->count; i++) {
		named += !!names->names[i].text;
		lids += !!names->names[i].first;
	}
	/* In a table, the number beside a name could be anything. */
	if (!err && named && lids)
		return steward_fail(error, -EINVAL, "names and numbers share a line: " LISTS_READ);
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
		if (is_complaint(line))
			continue;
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
		err = textfile_read(argument + 1, DEST_MAX_FILE_SIZE, &text, error);
		if (!err)
			err = dest_parse_list(names, argument + 1, text, error);
	} else {
		text = allocated(strdup(argument));
		for (rest = text; rest && !err;)
			err = add_word(names, hostlist_next(&rest), false, error);
	}
	free(text);
	return err;
}

struct dest_name dest_of_label(const char *label)
{
	char *text = (char *)label, *at = strrchr(text, '@'), *guid = at ? at + 1 : text;
	struct dest_name name = { .form = DEST_NODE_GUID };

	if (is_guid(guid) && !parse_guid(guid, &name.guid, NULL))
		return name;
	return (struct dest_name){ .form = DEST_NAME, .text = text };
}

void dest_parse_arguments(struct dest_names *names, int argc, char **argv)
{
	struct steward_error error;
	int i;

	for (i = 0; i < argc; i++)
		die_if_refused(dest_parse(names, argv[i], &error), &error);
}

int dest_compare_names(const void *left, const void *right)
{
	const struct dest_name *a = left, *b = right;

	return compare_numbers(a->form, b->form) ?: compare_numbers(a->first, b->first) ?:
	       compare_numbers(a->guid, b->guid) ?: memcmp(a->gid, b->gid, sizeof(a->gid)) ?:
	       strverscmp(a->text ?: "", b->text ?: "");
}

struct dest_names dest_names_distinct(const struct dest_names *names)
{
	struct dest_name *copy = allocated(calloc(names->count + 1, sizeof(*copy)));
	struct dest_name *kept = NULL;
	size_t i, count = 0;

	for (i = 0; i < names->count; i++)
		copy[i] = names->names[i];
	qsort(copy, names->count, sizeof(*copy), dest_compare_names);
	for (i = 0; i < names->count; i++) {
		if (kept && kept->form == DEST_RANGE && copy[i].form == DEST_RANGE &&
		    copy[i].first <= kept->last) {
			kept->last = max(kept->last, copy[i].last);
		} else if (!kept || dest_compare_names(kept, &copy[i])) {
			kept = &copy[count++];
			*kept = copy[i];
		}
	}
	return (struct dest_names){ copy, count, names->to_write };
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

bool dest_names_have_text(const struct dest_names *names)
{
	return dest_names_have(names, DEST_NAME) || dest_names_have(names, DEST_PATTERN);
}

void dest_complete(int argc, char **argv)
{
	offer_names(keywords);
	offer("guid:\ngid:");
}

bool dest_is_single(const struct dest_names *names)
{
	enum dest_form form;

	if (names->count != 1)
		return false;
	form = names->names[0].form;
	return form != DEST_RANGE && form != DEST_NODE_GUID &&
	       (form < DEST_ALL || form == DEST_NAME);
}

void dest_names_free(struct dest_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->names[i].text);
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
		return format("%s", name->text ?: steward_name_of(keywords, name->form));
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
