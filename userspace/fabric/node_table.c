// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "names.h"
#include "node_table.h"

/* What the SA of a local port's subnet has answered. */
struct fetched {
	struct fetched *next;
	struct port port;
	struct node_table table;
	int err;
	struct steward_error error;
};

static struct fetched *fetched_tables;

static int compare_lids(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return compare_numbers(a->lid, b->lid) ?: compare_numbers(a->guid, b->guid);
}

static int compare_entries(const void *left, const void *right)
{
	const struct node_entry *a = left, *b = right;

	return compare_numbers(a->key, b->key) ?: compare_lids(a->node, b->node);
}

static struct node_entry *make_index(const struct node_table *table,
				     u64 (*key_of)(const struct node *node))
{
	struct node_entry *index = allocated(calloc(table->count + 1, sizeof(*index)));

	for (size_t i = 0; i < table->count; i++)
		index[i] = (struct node_entry){ key_of(&table->nodes[i]), &table->nodes[i] };
	qsort(index, table->count, sizeof(*index), compare_entries);
	return index;
}

static u64 port_guid_of(const struct node *node)
{
	return node->guid;
}

static u64 node_guid_of(const struct node *node)
{
	return node->node_guid;
}

/* The ports of one node have its name, and are no namesakes. */
static void mark_namesakes(struct node_table *table)
{
	struct node_entry *index = make_index(table, node_name_hash);
	size_t first, end;

	for (first = 0; first < table->count; first = end) {
		bool shared = false;

		for (end = first; end < table->count && index[end].key == index[first].key; end++)
			shared |= index[end].node->node_guid != index[first].node->node_guid;
		for (size_t i = first; i < end; i++)
			index[i].node->shares_name = shared;
	}
	free(index);
}

void node_table_init(struct node_table *table, struct node *nodes, size_t count)
{
	*table = (struct node_table){ nodes, count };
	if (count)
		qsort(nodes, count, sizeof(*nodes), compare_lids);
	mark_namesakes(table);
}

void node_table_free(struct node_table *table)
{
	for (size_t i = 0; i < table->alias_count; i++)
		free(table->aliases[i]);
	free(table->aliases);
	for (enum node_key key = 0; key < NODE_KEYS; key++)
		free(table->indexes[key]);
	free(table->nodes);
	*table = (struct node_table){};
}

static struct fetched **find_fetched(const struct port *port)
{
	struct fetched **link = &fetched_tables;

	while (*link && ((*link)->port.dev_index != port->dev_index ||
			 (*link)->port.num != port->num))
		link = &(*link)->next;
	return link;
}

static struct fetched *fetch_table(const struct port *port)
{
	struct fetched *fetched = allocated(calloc(1, sizeof(*fetched)));
	struct node *nodes;
	size_t count;

	fetched->port = *port;
	fetched->err = nodes_discover(port, &nodes, &count, &fetched->error);
	if (!fetched->err) {
		node_table_init(&fetched->table, nodes, count);
		fetched->table.port = &fetched->port;
	}
	return fetched;
}

int node_table_of(const struct port *port, struct node_table **table, struct steward_error *error)
{
	struct fetched **link = find_fetched(port);

	if (!*link)
		*link = fetch_table(port);
	if ((*link)->err)
		return steward_fail(error, (*link)->err, "%s", (*link)->error.text);
	*table = &(*link)->table;
	return 0;
}

void node_table_forget(const struct port *port)
{
	struct fetched **link = find_fetched(port), *fetched = *link;

	if (!fetched)
		return;
	*link = fetched->next;
	node_table_free(&fetched->table);
	free(fetched);
}

size_t node_table_find(struct node_table *table, enum node_key key, u64 guid,
		       const struct node_entry **first)
{
	size_t low = 0, high = table->count, middle;
	const struct node_entry *index;

	if (!table->indexes[key])
		table->indexes[key] =
			make_index(table, key == BY_NODE_GUID ? node_guid_of : port_guid_of);
	index = table->indexes[key];

	while (low < high) {
		middle = (low + high) / 2;
		if (index[middle].key < guid)
			low = middle + 1;
		else
			high = middle;
	}
	while (guid && high < table->count && index[high].key == guid)
		high++;
	*first = &index[low];
	return high - low;
}

/* A NodeRecord has no LMC, so only the SA can tell. One that fails is not waited for again. */
static bool has_further_lid(struct node_table *table, const struct node *node, u32 lid)
{
	struct steward_error error;
	struct node owner;
	int err;

	if (!table->port || lid - node->lid >= node_most_lids(node))
		return false;
	err = node_look_up(table->port, lid, 0, &owner, &error);
	if (err && err != -ENOENT)
		table->port = NULL;
	return !err && owner.guid == node->guid;
}

size_t node_table_from_lid(struct node_table *table, u32 lid)
{
	size_t low = 0, high = table->count, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (table->nodes[middle].lid < lid)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < table->count && table->nodes[low].lid == lid)
		return low;
	return low && has_further_lid(table, &table->nodes[low - 1], lid) ? low - 1 : low;
}
