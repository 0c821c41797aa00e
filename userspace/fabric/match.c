// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "match.h"

#define MAX_CANDIDATES	8

/**
 * struct node_alias - one way to name a node
 * @text: "gpu042", "gpu042 mlx5_0" or "MF0;leaf3:MQM9700/U1"
 * @node: whose it is
 * @name: the name that @text comes from, with any domain
 * @part: the adapter or chip
 * @factory: nobody chose the name
 * @whole: @text is more than a name, so that only a pattern with a blank is held against it
 */
struct node_alias {
	char *text;
	const struct node *node;
	char *name;
	char *part;
	bool factory;
	bool whole;
};

/* A node may be in it more than once. */
struct node_refs {
	const struct node **nodes;
	size_t count;
};

/**
 * struct matches - the result of a search
 * @all: the nodes found
 * @factory: those of them that were found by a factory default
 * @shared: they are not of one host or one chassis, though one name was asked for
 */
struct matches {
	struct node_refs all;
	struct node_refs factory;
	bool shared;
};

/* Takes over @text. */
static void add_alias(struct alias_index *index, const struct node *node,
		      const struct node_name *name, char *text, bool whole)
{
	index->aliases = array_grow(index->aliases, index->count, sizeof(*index->aliases));
	index->aliases[index->count++] = (struct node_alias){
		.text = text,
		.node = node,
		.name = format("%s", name->name),
		.part = format("%s", name->part),
		.factory = name->factory,
		.whole = whole,
	};
}

static bool is_switch(const struct node *node)
{
	return node->type == IB_STEWARD_NODE_TYPE_SWITCH;
}

static void add_name(struct alias_index *index, const struct node *node,
		     const struct node_name *name)
{
	int host_len = strcspn(name->name, ".");

	if (!*name->name)
		return;
	add_alias(index, node, name, format("%s", name->name), false);
	if (name->name[host_len] && host_len && !is_switch(node))
		add_alias(index, node, name, format("%.*s", host_len, name->name), false);
	if (*name->part)
		add_alias(index, node, name, format("%s %s", name->name, name->part), true);
}

static void add_node(struct alias_index *index, const struct node *node)
{
	struct node_name described, chosen;

	node_described_name(node, &described);
	node_name(node, &chosen);
	add_name(index, node, &chosen);
	/* An entry in the map hides what the factory wrote, but not what an owner did. */
	if (described.factory && !chosen.factory)
		return;
	if (strcmp(chosen.name, described.name) || strcmp(chosen.part, described.part))
		add_name(index, node, &described);
	if (is_switch(node) && strcmp(node->description, described.name))
		add_alias(index, node, &described, format("%s", node->description), true);
}

static int compare_aliases(const void *left, const void *right)
{
	const struct node_alias *a = left, *b = right;

	return strcasecmp(a->text, b->text) ?: strcasecmp(a->part, b->part) ?:
	       compare_numbers(a->node->node_guid, b->node->node_guid) ?:
	       compare_numbers(a->node->lid, b->node->lid);
}

void alias_index_build(struct alias_index *index, const struct node *nodes, size_t count)
{
	index->nodes = nodes;
	index->node_count = count;
	for (size_t i = 0; i < count; i++)
		add_node(index, &nodes[i]);
	if (index->count)
		qsort(index->aliases, index->count, sizeof(*index->aliases), compare_aliases);
}

void alias_index_free(struct alias_index *index)
{
	for (size_t i = 0; i < index->count; i++) {
		free(index->aliases[i].text);
		free(index->aliases[i].name);
		free(index->aliases[i].part);
	}
	free(index->aliases);
	*index = (struct alias_index){};
}

/* The first alias that does not sort before the first @len bytes of @text. */
static size_t find_first(const struct alias_index *index, const char *text, size_t len)
{
	size_t low = 0, high = index->count, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (strncasecmp(index->aliases[middle].text, text, len) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * One name rightly covers the adapters of a host and the chips of a chassis, each
 * with a part of its own. Some hosts give all their adapters the bare name.
 */
static bool are_rivals(const struct node_alias *a, const struct node_alias *b)
{
	if (a->node->node_guid == b->node->node_guid)
		return false;
	if (is_switch(a->node) != is_switch(b->node) || strcasecmp(a->name, b->name))
		return true;
	if (!*a->part || !*b->part)
		return is_switch(a->node);
	return !strcasecmp(a->part, b->part);
}

static void add_match(struct node_refs *refs, const struct node *node)
{
	refs->nodes = array_grow(refs->nodes, refs->count, sizeof(*refs->nodes));
	refs->nodes[refs->count++] = node;
}

static struct matches find_name(const struct alias_index *index, const char *text, bool is_pattern)
{
	size_t fixed = is_pattern ? strcspn(text, "*?[\\") : strlen(text) + 1;
	bool has_blank = strchr(text, ' ');
	const struct node_alias *alias;
	struct matches found = {};

	for (size_t i = find_first(index, text, fixed); i < index->count; i++) {
		alias = &index->aliases[i];
		if (strncasecmp(alias->text, text, fixed))
			break;
		if (is_pattern &&
		    ((alias->whole && !has_blank) || fnmatch(text, alias->text, FNM_CASEFOLD)))
			continue;
		/* A pattern is meant to cover several. Rivals for a name sort side by side. */
		found.shared |= !is_pattern && found.all.count && are_rivals(alias - 1, alias);
		add_match(&found.all, alias->node);
		if (alias->factory)
			add_match(&found.factory, alias->node);
	}
	return found;
}

static __noreturn void refuse(const char *text, const char *why, const struct node_refs *refs)
{
	char *list = format("%s", ""), *longer;

	for (size_t i = 0; i < min_t(size_t, refs->count, MAX_CANDIDATES); i++) {
		longer = format("%s%s guid:0x%016llx (LID %u)", list, i ? "," : "",
				refs->nodes[i]->guid, refs->nodes[i]->lid);
		free(list);
		list = longer;
	}
	die(STATUS_USAGE, "'%s' %s, so write to one of these by its GUID:%s%s", text, why, list,
	    refs->count > MAX_CANDIDATES ? " and more" : "");
}

static bool has_address(const struct node *node, const struct dest_name *name, u64 self)
{
	switch (name->form) {
	case DEST_SELF:
		return self == DEST_ANY_SELF || (self && node->guid == self);
	case DEST_LID:
	case DEST_RANGE:
		return node->lid >= name->first && node->lid <= name->last;
	case DEST_GUID:
		return node->guid == name->guid ||
		       (node->ports == 1 && node->node_guid == name->guid);
	case DEST_NODE_GUID:
		return node->node_guid == name->guid;
	case DEST_GID:
		return node->guid == get_unaligned_be64(name->gid + 8);
	case DEST_HCAS:
		return node->type == IB_STEWARD_NODE_TYPE_HCA;
	case DEST_SWITCHES:
		return is_switch(node);
	default:
		return true;
	}
}

bool dest_match(const struct dest_name *name, const struct alias_index *index, u64 self,
		bool to_write, void (*each)(const struct node *node, void *context), void *context)
{
	struct matches found = {};

	if (name->text)
		found = find_name(index, name->text, name->form == DEST_PATTERN);
	for (size_t i = 0; !name->text && i < index->node_count; i++) {
		if (has_address(&index->nodes[i], name, self))
			add_match(&found.all, &index->nodes[i]);
	}

	if (to_write && found.factory.count)
		refuse(name->text, "matches a description that nobody has set", &found.factory);
	if (to_write && found.shared)
		refuse(name->text, "is the name of several nodes", &found.all);
	for (size_t i = 0; i < found.all.count; i++)
		each(found.all.nodes[i], context);
	free(found.all.nodes);
	free(found.factory.nodes);
	return found.all.count;
}
