// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <unistd.h>

#include "kernel/schema/watch.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"
#include "names.h"

#define BLANKS		" \t"
#define MAX_WARNINGS	3
#define FNV_BASIS	0xcbf29ce484222325ULL
#define FNV_PRIME	0x100000001b3ULL

/* A managed NVIDIA switch calls itself MF0;NAME:MODEL/U1, or MODEL/L07/U1 in a chassis. */
#define MANAGED_SWITCH	"MF0;"
#define ONLY_CHIP	"U1"

/* What firmware says until somebody names the node, and hosts before they know their name. */
static const char * const factory_descriptions[] = {
	"*Mellanox Technologies*",
	"* Infiniband HCA",
	"OmniPath[0-9a-f][0-9a-f]*",
	"localhost",
	"localhost[ .]*",
	"(none)*",
	"HCA-[0-9]*",
};

/* As drivers and udev name devices, and as rdma-ndd and OFED put them in descriptions. */
static const char * const adapter_names[] = {
	"mlx[45]_*", "hfi1_*", "qib[0-9*?[]*", "HCA-*", "ib[ps][0-9*?[]*",
};

struct map_entry {
	u64 guid;
	const char *name;
};

static struct {
	bool loaded;
	char *text;
	struct map_entry *entries;
	size_t count;
	u64 *name_keys;
	struct steward_error flaw;
} map;

static int by_guid(const void *a, const void *b)
{
	const struct map_entry *first = a, *second = b;

	return compare_numbers(first->guid, second->guid);
}

/* Names point into the text, so their addresses give the order of the lines. */
static int by_guid_and_line(const void *a, const void *b)
{
	const struct map_entry *first = a, *second = b;

	return by_guid(a, b) ?: compare_numbers(first->name - map.text, second->name - map.text);
}

/* Two lines run together, a column too many, or a word processor's quotes would misname a node. */
static bool has_stray_quotes(const char *text)
{
	return !fnmatch("[!\"]*\"*", text, 0) || !fnmatch("\"*\"*\"*", text, 0) ||
	       strstr(text, "\u201c") || strstr(text, "\u2018");
}

static int parse_entry(char *line, struct map_entry *entry, struct steward_error *error)
{
	char *guid = strsep(&line, BLANKS), *name;

	/* infiniband-diags would read 0002c9... as octal, and so name another node or none. */
	if ((guid[0] == '0' && isdigit((u8)guid[1])) ||
	    steward_text_number("", guid, U64_MAX, &entry->guid, NULL) || !entry->guid)
		return steward_fail(error, -EINVAL,
				    "'%.40s' is not a GUID such as 0x0002c90300a1b2c0", guid);

	line = line ? line + strspn(line, BLANKS) : NULL;
	if (line && has_stray_quotes(line))
		return steward_fail(error, -EINVAL,
				    "the GUID must be followed by one name in plain double quotes");
	name = text_next_word(&line, "\"");
	entry->name = name ? text_unwrap(name) : "";
	if (!*entry->name)
		return steward_fail(error, -EINVAL, "no name follows the GUID");
	if (strlen(entry->name) > NODE_NAME_LEN)
		return steward_fail(error, -E2BIG, "the name is longer than the limit of %u bytes",
				    NODE_NAME_LEN);
	return 0;
}

/* The first entry for a GUID counts, as in infiniband-diags. */
static void sort_entries(void)
{
	size_t i, kept = 0;

	if (map.count)
		qsort(map.entries, map.count, sizeof(*map.entries), by_guid_and_line);
	for (i = 0; i < map.count; i++) {
		if (!kept || map.entries[i].guid != map.entries[kept - 1].guid)
			map.entries[kept++] = map.entries[i];
	}
	map.count = kept;
}

unsigned int name_map_parse(const char *path, char *text)
{
	struct textfile file = { .path = path, .rest = text };
	struct steward_error error;
	struct map_entry entry;
	unsigned int bad = 0;
	char *line;

	free(map.name_keys);
	free(map.entries);
	free(map.text);
	map = (typeof(map)){ .loaded = true, .text = text };

	while ((line = textfile_next_line(&file))) {
		if (!parse_entry(line, &entry, &error)) {
			map.entries = array_grow(map.entries, map.count, sizeof(entry));
			map.entries[map.count++] = entry;
		} else if (++bad <= MAX_WARNINGS) {
			textfile_blame(&file, 0, &error);
			complain("warning: %s; the line is passed over", error.text);
			if (bad == 1)
				map.flaw = error;
		}
	}
	if (bad > MAX_WARNINGS)
		complain("warning: %u lines of %s are passed over in all", bad, path);
	sort_entries();
	return bad;
}

int name_map_load(const char *path, struct steward_error *error)
{
	char *text;
	int err = textfile_read(path, NAME_MAP_MAX_BYTES, &text, error);

	if (!err)
		name_map_parse(path, text);
	return err;
}

static void load_default_map(void)
{
	if (!map.loaded && !path_is_absent(NAME_MAP_PATH) &&
	    name_map_load(NAME_MAP_PATH, &map.flaw))
		complain("warning: %s; nodes go by their descriptions", map.flaw.text);
	map.loaded = true;
}

void name_map_check(void)
{
	load_default_map();
	if (*map.flaw.text)
		die(STATUS_USAGE, "%s; mend the node-name map, or write by GUID", map.flaw.text);
}

static const char *find_guid(u64 guid)
{
	const struct map_entry wanted = { .guid = guid }, *entry;

	entry = bsearch(&wanted, map.entries, map.count, sizeof(wanted), by_guid);
	return entry ? entry->name : NULL;
}

/* The map is meant to have node GUIDs, but ibstat shows those of ports beside them. */
const char *name_map_find(const struct node *node)
{
	load_default_map();
	if (!map.count)
		return NULL;
	return find_guid(node->node_guid) ?: find_guid(node->guid);
}

bool is_adapter_name(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(adapter_names); i++) {
		if (!fnmatch(adapter_names[i], word, FNM_CASEFOLD))
			return true;
	}
	return false;
}

void squeeze_blanks(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (!isblank((u8)*from))
			*to++ = *from;
		else if (to > text && from[1] && !isblank((u8)from[1]))
			*to++ = ' ';
	}
	*to = '\0';
}

static void copy_trimmed(char to[NODE_NAME_LEN + 1], const char *from, size_t len)
{
	while (len && strchr(BLANKS, from[len - 1]))
		len--;
	*(char *)mempcpy(to, from, min_t(size_t, len, NODE_NAME_LEN)) = '\0';
}

/* Only a host's name is known to be one word. */
static void take_apart(const char *text, bool is_switch, struct node_name *name)
{
	const char *part = "";
	size_t len;

	text += strspn(text, BLANKS);
	if (!strncmp(text, MANAGED_SWITCH, strlen(MANAGED_SWITCH))) {
		text += strlen(MANAGED_SWITCH);
		len = strcspn(text, ":");
		part = strchrnul(text + len, '/');
		part += *part == '/';
		if (!strcmp(part, ONLY_CHIP))
			part = "";
	} else if (is_switch) {
		len = strlen(text);
	} else {
		len = strcspn(text, BLANKS);
		part = text + len + strspn(text + len, BLANKS);
	}
	copy_trimmed(name->name, text, len);
	copy_trimmed(name->part, part, strlen(part));
	name->factory = !*name->name;
	name->mapped = false;
}

void node_described_name(const struct node *node, struct node_name *name)
{
	const char *text = node->description + strspn(node->description, BLANKS);
	size_t i;

	take_apart(text, node->type == IB_STEWARD_NODE_TYPE_SWITCH, name);
	for (i = 0; i < ARRAY_SIZE(factory_descriptions) && !name->factory; i++)
		name->factory = !fnmatch(factory_descriptions[i], text, 0);
}

void node_name(const struct node *node, struct node_name *name)
{
	const char *mapped = name_map_find(node);

	if (mapped)
		take_apart(mapped, node->type == IB_STEWARD_NODE_TYPE_SWITCH, name);
	else
		node_described_name(node, name);
	name->mapped = mapped;
}

static u64 hash_text(u64 hash, const char *text)
{
	do {
		hash = (hash ^ tolower((u8)*text)) * FNV_PRIME;
	} while (*text++);
	return hash;
}

u64 node_name_hash(const struct node *node)
{
	struct node_name name;

	take_apart(name_map_find(node) ?: node->description,
		   node->type == IB_STEWARD_NODE_TYPE_SWITCH, &name);
	return hash_text(hash_text(FNV_BASIS, name.name), name.part);
}

void name_drop_domain(struct node_name *name, bool is_switch)
{
	if (!is_switch && *name->name != '.')
		*strchrnul(name->name, '.') = '\0';
}

static u64 name_key(const char *text, bool is_switch)
{
	struct node_name name;

	take_apart(text, is_switch, &name);
	name_drop_domain(&name, is_switch);
	return hash_text(hash_text(FNV_BASIS, is_switch ? "switch" : "host"), name.name);
}

/* The map does not say what type a node is, so each entry is read in both ways. */
bool name_map_has_description(const struct node *node)
{
	u64 key = name_key(node->description, node->type == IB_STEWARD_NODE_TYPE_SWITCH);
	size_t count;

	load_default_map();
	count = 2 * map.count;
	if (!map.name_keys) {
		map.name_keys = allocated(calloc(count + 1, sizeof(key)));
		for (size_t i = 0; i < count; i++)
			map.name_keys[i] = name_key(map.entries[i / 2].name, i % 2);
		qsort(map.name_keys, count, sizeof(key), compare_u64s);
	}
	return bsearch(&key, map.name_keys, count, sizeof(key), compare_u64s);
}

bool nodes_share_a_chassis(const struct node *a, const struct node *b)
{
	return !strncmp(a->description, MANAGED_SWITCH, strlen(MANAGED_SWITCH)) &&
	       !strncmp(a->description, b->description, strcspn(a->description, "/") + 1);
}

char *node_label(const struct node *node)
{
	struct node_name name;

	node_name(node, &name);
	if (!name.factory && node->shares_name)
		return format("%s%s%s@0x%016llx", name.name, *name.part ? " " : "", name.part,
			      node->node_guid);
	if (!name.factory)
		return format("%s%s%s", name.name, *name.part ? " " : "", name.part);
	if (node->node_guid || node->guid)
		return format("0x%016llx", node->node_guid ?: node->guid);
	return format("lid %u", node->lid);
}

char *described_label(const struct steward_record *record, unsigned int description,
		      unsigned int node_guid)
{
	struct node node = { .node_guid = steward_record_get(record, node_guid) };

	node.guid = node.node_guid;
	memcpy(node.description, steward_record_bytes(record, description),
	       min_t(u64, steward_record_get(record, description), NODE_DESCRIPTION_LEN));
	return node_label(&node);
}

char *peer_label(const struct steward_record *peer)
{
	char *name, *label;

	if (!steward_record_has(peer, IB_STEWARD_A_PEER_NODE_GUID))
		return NULL;
	name = described_label(peer, IB_STEWARD_A_PEER_DESCRIPTION, IB_STEWARD_A_PEER_NODE_GUID);
	label = format("%s/%llu", name, steward_record_get(peer, IB_STEWARD_A_PEER_PORT));
	free(name);
	return label;
}

/* At boot, rdma-ndd may not have set the description yet. */
struct node node_of_own_port(const struct port *port)
{
	struct node node = node_of_port(port);
	char host[HOST_NAME_MAX + 1] = "";
	struct node_name name;

	node.node_guid = port_read_identity(port, node.description, sizeof(node.description));
	/* It has at least so many. */
	node.ports = port->num;
	node_described_name(&node, &name);
	if (name.factory && !gethostname(host, sizeof(host) - 1)) {
		char *text = format("%.*s %s", (int)strcspn(host, "."), host, port->device);

		if (strlen(text) < sizeof(node.description))
			memcpy(node.description, text, strlen(text) + 1);
		free(text);
	}
	return node;
}
