// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "node_table.h"

static int compare_entries(const void *a, const void *b)
{
	return compare_numbers(((const struct node_entry *)a)->guid,
			       ((const struct node_entry *)b)->guid);
}

static struct node_entry *make_index(const struct node_table *table, bool by_node)
{
	struct node_entry *index = allocated(calloc(table->count + 1, sizeof(*index)));
	size_t i;

	for (i = 0; i < table->count; i++) {
		index[i].node = &table->nodes[i];
		index[i].guid = by_node ? index[i].node->node_guid : index[i].node->guid;
	}
	qsort(index, table->count, sizeof(*index), compare_entries);
	return index;
}

int node_table_load(struct node_table *table, const struct port *port,
		    struct steward_error *error)
{
	int err = nodes_discover(port, &table->nodes, &table->count, error);

	if (err)
		return err;
	table->by_guid = make_index(table, false);
	table->by_node_guid = make_index(table, true);
	table->loaded = true;
	return 0;
}

void node_table_free(struct node_table *table)
{
	free(table->by_node_guid);
	free(table->by_guid);
	free(table->nodes);
	*table = (struct node_table){};
}

const struct node_entry *node_table_find(const struct node_table *table,
					 const struct node_entry *index, u64 guid)
{
	const struct node_entry wanted = { .guid = guid }, *entry;

	entry = bsearch(&wanted, index, table->count, sizeof(*index), compare_entries);
	while (entry && entry > index && entry[-1].guid == guid)
		entry--;
	return entry;
}

size_t node_table_up_to(const struct node_table *table, u32 lid)
{
	size_t low = 0, high = table->count, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (table->nodes[middle].lid <= lid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
