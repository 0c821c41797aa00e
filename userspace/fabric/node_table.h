/* SPDX-License-Identifier: GPL-2.0-only */
/* The fabric's ports, ready to be searched. */
#ifndef IBSTEWARD_NODE_TABLE_H
#define IBSTEWARD_NODE_TABLE_H

#include "nodes.h"

struct node_entry {
	u64 guid;
	const struct node *node;
};

/**
 * struct node_table - starts out zeroed
 * @loaded: whether the rest counts
 * @nodes: in order of LID
 * @count: how many
 * @by_guid: the same in order of port GUID, and then an entry of zeros
 * @by_node_guid: likewise by node GUID
 */
struct node_table {
	bool loaded;
	struct node *nodes;
	size_t count;
	struct node_entry *by_guid;
	struct node_entry *by_node_guid;
};

int node_table_load(struct node_table *table, const struct port *port,
		    struct steward_error *error);
void node_table_free(struct node_table *table);
/* The first entry of @index, one of the table's two, that has @guid; or NULL. */
const struct node_entry *node_table_find(const struct node_table *table,
					 const struct node_entry *index, u64 guid);
/* How many nodes have a base LID up to @lid. */
size_t node_table_up_to(const struct node_table *table, u32 lid);

#endif
