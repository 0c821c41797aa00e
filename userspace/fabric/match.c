// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"
#include "match.h"

#define MAX_CANDIDATES	8
#define MAX_NEAREST	3
/* Each is a search through all descriptions. */
#define MAX_HINTS	4

enum alias_kind {
	ALIAS_NAME,	/* "gpu042" */
	ALIAS_WHOLE,	/* "gpu042 mlx5_0", or a switch's description; a pattern needs a blank */
	ALIAS_ADAPTER,	/* "mlx5_0", which names nothing, and shows that a name was split */
};

/* One way to name a node. */
struct node_alias {
	const struct node *node;
	const char *name;	/* that @text comes from, with any domain */
	const char *part;	/* the adapter or chip */
	enum alias_kind kind;
	bool factory;		/* nobody chose the name */
	bool mapped;		/* the node-name map gave it */
	char text[];		/* followed by what @name and @part point to */
};

struct matches {
	const struct node_alias **aliases;	/* a node may have several */
	size_t count;
	bool adapter;				/* an adapter in the table goes by that name */
};

static bool is_switch(const struct node *node)
{
	return node->type == IB_STEWARD_NODE_TYPE_SWITCH;
}

static void add_alias(struct node_table *table, const struct node *node,
		      const struct node_name *name, enum alias_kind kind, const char *text)
{
	size_t size = strlen(text) + strlen(name->name) + strlen(name->part) + 3;
	struct node_alias *alias = allocated(malloc(sizeof(*alias) + size));
	char *copy = stpcpy(alias->text, text) + 1;

	squeeze_blanks(alias->text);
	alias->node = node;
	alias->name = copy;
	copy = stpcpy(copy, name->name) + 1;
	alias->part = memcpy(copy, name->part, strlen(name->part) + 1);
	alias->kind = kind;
	alias->factory = name->factory;
	alias->mapped = name->mapped;

	table->aliases = array_grow(table->aliases, table->alias_count, sizeof(alias));
	table->aliases[table->alias_count++] = alias;
}

static struct node_name without_domain(const struct node *node, struct node_name name)
{
	name_drop_domain(&name, is_switch(node));
	return name;
}

static bool is_same_host(const struct node *node, const struct node_name *a,
			 const struct node_name *b)
{
	const struct node_name first = without_domain(node, *a), second = without_domain(node, *b);

	return !strcasecmp(first.name, second.name);
}

static void add_name(struct node_table *table, const struct node *node,
		     const struct node_name *name)
{
	const struct node_name host = without_domain(node, *name);
	char whole[sizeof(name->name) + sizeof(name->part)];

	if (!*name->name)
		return;
	add_alias(table, node, name, ALIAS_NAME, name->name);
	if (strcmp(host.name, name->name))
		add_alias(table, node, name, ALIAS_NAME, host.name);
	if (is_switch(node) && !name->mapped && strcmp(node->description, name->name))
		add_alias(table, node, name, ALIAS_WHOLE, node->description);
	if (!*name->part)
		return;

	stpcpy(stpcpy(stpcpy(whole, name->name), " "), name->part);
	add_alias(table, node, name, ALIAS_WHOLE, whole);
	if (!name->factory)
		add_alias(table, node, name, ALIAS_ADAPTER, name->part);
}

/* Where the map only repeats the host's name, the description still says which adapter it is. */
static void add_chosen_name(struct node_table *table, const struct node *node)
{
	struct node_name chosen, described;

	node_name(node, &chosen);
	if (chosen.mapped && !*chosen.part) {
		node_described_name(node, &described);
		if (is_same_host(node, &chosen, &described))
			memcpy(chosen.part, described.part, sizeof(chosen.part));
	}
	add_name(table, node, &chosen);
}

/* The first of @count aliases that does not sort before the first @len bytes of @text. */
static size_t find_first(const struct node_table *table, size_t count, const char *text, size_t len)
{
	size_t low = 0, high = count, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (strncasecmp(table->aliases[middle]->text, text, len) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * A node that the map renames keeps what its owner described it as, unless that is
 * another node's name, even one that is off. The first @chosen_count aliases are
 * the names of those in the table, in order.
 */
static void add_former_name(struct node_table *table, size_t chosen_count, const struct node *node)
{
	struct node_name chosen, described, host;
	bool taken;
	size_t i;

	if (!name_map_find(node))
		return;
	node_name(node, &chosen);
	node_described_name(node, &described);
	if (described.factory)
		return;

	host = without_domain(node, described);
	i = find_first(table, chosen_count, host.name, strlen(host.name) + 1);
	taken = (i < chosen_count && !strcasecmp(table->aliases[i]->text, host.name)) ||
		name_map_has_description(node);
	if (!taken || is_same_host(node, &chosen, &described))
		add_name(table, node, &described);
}

static int compare_aliases(const void *left, const void *right)
{
	const struct node_alias *a = *(struct node_alias *const *)left;
	const struct node_alias *b = *(struct node_alias *const *)right;

	return strcasecmp(a->text, b->text) ?: strcasecmp(a->part, b->part) ?:
	       compare_numbers(a->node->node_guid, b->node->node_guid) ?:
	       compare_numbers(a->node->lid, b->node->lid);
}

static void make_aliases(struct node_table *table)
{
	const struct node *node;
	size_t chosen_count;

	array_for_each(node, table->nodes, table->count)
		add_chosen_name(table, node);
	chosen_count = table->alias_count;
	if (!chosen_count)
		return;
	qsort(table->aliases, chosen_count, sizeof(*table->aliases), compare_aliases);

	array_for_each(node, table->nodes, table->count)
		add_former_name(table, chosen_count, node);
	if (table->alias_count > chosen_count)
		qsort(table->aliases, table->alias_count, sizeof(*table->aliases), compare_aliases);
}

static struct matches find_name(struct node_table *table, const char *text, bool is_pattern)
{
	size_t fixed = is_pattern ? strcspn(text, "*?[\\") : strlen(text) + 1;
	struct matches found = {};
	bool has_blank = strchr(text, ' ');
	const struct node_alias *alias;
	size_t i;

	if (!table->aliases)
		make_aliases(table);
	for (i = find_first(table, table->alias_count, text, fixed); i < table->alias_count; i++) {
		alias = table->aliases[i];
		if (strncasecmp(alias->text, text, fixed))
			break;
		if (is_pattern && ((alias->kind == ALIAS_WHOLE && !has_blank) ||
				   fnmatch(text, alias->text, FNM_CASEFOLD)))
			continue;
		if (alias->kind == ALIAS_ADAPTER) {
			found.adapter = true;
			continue;
		}
		found.aliases = array_grow(found.aliases, found.count, sizeof(alias));
		found.aliases[found.count++] = alias;
	}
	return found;
}

/*
 * One name rightly covers the adapters of a host and the chips of a chassis, each
 * with a part of its own. Only a chassis's first chip may go without.
 */
static bool are_rivals(const struct node_alias *a, const struct node_alias *b)
{
	if (a->node->node_guid == b->node->node_guid)
		return false;
	if (strcasecmp(a->name, b->name) || !strcasecmp(a->part, b->part))
		return true;
	if (nodes_share_a_chassis(a->node, b->node))
		return false;
	return is_switch(a->node) != is_switch(b->node) || !*a->part || !*b->part;
}

/* Rivals for a name sort side by side. */
static bool has_rivals(const struct matches *found)
{
	for (size_t i = 1; i < found->count; i++) {
		if (are_rivals(found->aliases[i - 1], found->aliases[i]))
			return true;
	}
	return false;
}

static bool is_mapped(const struct node_alias *alias)
{
	return alias->mapped;
}

static bool is_factory(const struct node_alias *alias)
{
	return alias->factory;
}

/* Changes nothing, and returns false, if none is @wanted. */
static bool keep_only(struct matches *found, bool (*wanted)(const struct node_alias *alias))
{
	size_t kept = 0;

	for (size_t i = 0; i < found->count; i++) {
		if (wanted(found->aliases[i]))
			found->aliases[kept++] = found->aliases[i];
	}
	found->count = kept ?: found->count;
	return kept;
}

static void prefer_the_map(const char *text, struct matches *found)
{
	const struct node *unmapped = NULL;

	for (size_t i = 0; i < found->count; i++) {
		if (!name_map_find(found->aliases[i]->node))
			unmapped = found->aliases[i]->node;
	}
	if (keep_only(found, is_mapped) && unmapped)
		complain("warning: guid:0x%016llx (LID %u) calls itself %s, but %s", unmapped->guid,
			 unmapped->lid, text, "the node-name map gives that name to another node");
}

static __noreturn void refuse(const char *text, const char *why, const struct matches *found)
{
	char *list = format("%s", ""), *longer;

	for (size_t i = 0; i < min_t(size_t, found->count, MAX_CANDIDATES); i++) {
		const struct node *node = found->aliases[i]->node;

		if (i && node == found->aliases[i - 1]->node)
			continue;
		longer = format("%s%s guid:0x%016llx (LID %u)", list, i ? "," : "", node->guid,
				node->lid);
		free(list);
		list = longer;
	}
	die(STATUS_USAGE, "'%s' %s, so write to one of these by its GUID:%s%s", text, why, list,
	    found->count > MAX_CANDIDATES ? " and more" : "");
}

/*
 * A host alone cannot tell 'ib*' or ibs01 from the names of nodes elsewhere, and
 * must take a profile that is right for the fabric.
 */
static bool means_adapter(const struct dest_name *name, const struct matches *found, bool one_host)
{
	if (!one_host)
		return found->adapter || is_adapter_name(name->text);
	return found->adapter && (name->form == DEST_NAME || is_adapter_name(name->text));
}

static struct matches match_name(const struct dest_name *name, struct node_table *table,
				 bool one_host, enum dest_purpose purpose)
{
	struct matches found = find_name(table, name->text, name->form == DEST_PATTERN);
	/* A pattern is meant to cover several. */
	bool for_one = name->form == DEST_NAME && !one_host;

	if (purpose != DEST_TO_SPARE && for_one && has_rivals(&found))
		prefer_the_map(name->text, &found);
	if (purpose != DEST_TO_WRITE)
		return found;

	/* What stands before it would be written whole. */
	if (!found.count && means_adapter(name, &found, one_host))
		die(STATUS_USAGE,
		    "'%s' is an adapter without its host; give both as one DEST, as in 'gpu042 mlx5_0'",
		    name->text);
	if (!one_host && keep_only(&found, is_factory))
		refuse(name->text, "matches a description that nobody has set", &found);
	if (for_one && has_rivals(&found))
		refuse(name->text, "is the name of several nodes", &found);
	return found;
}

/* Whom dest_match() tells. */
struct matcher {
	struct node_table *table;
	void (*each)(const struct node *node, void *context);
	void *context;
};

static bool match_guid(const struct matcher *matcher, enum node_key key, u64 guid)
{
	const struct node_entry *first;
	size_t count = node_table_find(matcher->table, key, guid, &first);

	for (size_t i = 0; i < count; i++)
		matcher->each(first[i].node, matcher->context);
	return count;
}

/*
 * ibhosts prints node GUIDs. Some adapters give their first port the node's GUID,
 * so while a port of the node is absent, that port may be the one that is meant.
 * The others are then not chosen, but they are spared.
 */
static bool match_any_guid(const struct matcher *matcher, u64 guid, enum dest_purpose purpose)
{
	const struct node_entry *first;
	size_t count;

	if (match_guid(matcher, BY_PORT_GUID, guid))
		return true;
	count = node_table_find(matcher->table, BY_NODE_GUID, guid, &first);
	if (!count || (count < first->node->ports && purpose != DEST_TO_SPARE))
		return false;
	return match_guid(matcher, BY_NODE_GUID, guid);
}

static bool match_lids(const struct matcher *matcher, u32 first, u32 last)
{
	struct node_table *table = matcher->table;
	size_t start = node_table_from_lid(table, first), i;

	for (i = start; i < table->count && table->nodes[i].lid <= last; i++)
		matcher->each(&table->nodes[i], matcher->context);
	return i > start;
}

static bool is_of_class(const struct node *node, enum dest_form class)
{
	if (class == DEST_SWITCHES)
		return is_switch(node);
	return !node_is_aggregation(node) &&
	       (class == DEST_ALL || node->type == IB_STEWARD_NODE_TYPE_HCA);
}

static bool match_class(const struct matcher *matcher, enum dest_form class)
{
	const struct node *node;
	bool any = false;

	array_for_each(node, matcher->table->nodes, matcher->table->count) {
		if (!is_of_class(node, class))
			continue;
		matcher->each(node, matcher->context);
		any = true;
	}
	return any;
}

bool dest_match(const struct dest_name *name, struct node_table *table, u64 self,
		enum dest_purpose purpose, void (*each)(const struct node *node, void *context),
		void *context)
{
	const struct matcher matcher = { table, each, context };
	struct matches found;

	switch (name->form) {
	case DEST_SELF:
		if (self == DEST_ANY_SELF)
			return match_class(&matcher, DEST_ALL);
		return match_guid(&matcher, BY_PORT_GUID, self);
	case DEST_LID:
	case DEST_RANGE:
		return match_lids(&matcher, name->first, name->last);
	case DEST_GUID:
		return match_any_guid(&matcher, name->guid, purpose);
	case DEST_NODE_GUID:
		return match_guid(&matcher, BY_NODE_GUID, name->guid);
	case DEST_GID:
		return match_guid(&matcher, BY_PORT_GUID, dest_gid_guid(name));
	case DEST_ALL:
	case DEST_HCAS:
	case DEST_SWITCHES:
		return match_class(&matcher, name->form);
	default:
		found = match_name(name, table, self == DEST_ANY_SELF, purpose);
		for (size_t i = 0; i < found.count; i++)
			each(found.aliases[i]->node, context);
		free(found.aliases);
		return found.count;
	}
}

/* 0 if @description has @text in it, the slips that make one of its words of it, or UINT_MAX. */
static unsigned int distance_to(const char *text, const char *description)
{
	char copy[NODE_NAME_LEN + 1], *rest = copy, *word;
	struct steward_hint hint = {};

	if (strcasestr(description, text))
		return 0;
	snprintf(copy, sizeof(copy), "%s", description);
	steward_hint_offer(&hint, text, copy);
	while ((word = text_next_word(&rest, " \t;:/.")))
		steward_hint_offer(&hint, text, word);
	return *hint.text ? hint.distance : UINT_MAX;
}

char *dest_suggest(const struct dest_name *name, struct node_table *table)
{
	const char *nearest[MAX_NEAREST], *description;
	char *text = format("%s", ""), *longer;
	unsigned int least = UINT_MAX, distance;
	const struct node *node;
	const struct node_entry *first;
	size_t count = 0;

	if (name->form == DEST_GUID && node_table_find(table, BY_NODE_GUID, name->guid, &first)) {
		free(text);
		return format("; if the node is meant, not its absent port, write node@0x%016llx",
			      name->guid);
	}
	if (!dest_is_plain_name(name) || table->hints++ >= MAX_HINTS)
		return text;
	array_for_each(node, table->nodes, table->count) {
		description = name_map_find(node) ?: node->description;
		distance = distance_to(name->text, description);
		if (distance == UINT_MAX || distance > least)
			continue;
		if (distance < least)
			count = 0;
		least = distance;
		if (count < MAX_NEAREST && (!count || strcmp(nearest[count - 1], description)))
			nearest[count++] = description;
	}
	for (size_t i = 0; i < count; i++) {
		longer = format("%s%s '%s'", text,
				i ? "," : count > 1 ? "; the nearest are" : "; the nearest is",
				nearest[i]);
		free(text);
		text = longer;
	}
	return text;
}
