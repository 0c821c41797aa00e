/* SPDX-License-Identifier: GPL-2.0-only */
/* Nodes, ready to be searched: those of a subnet, of a stored file, or of this host. */
#ifndef IBSTEWARD_NODE_TABLE_H
#define IBSTEWARD_NODE_TABLE_H

#include "nodes.h"

#define MAX_LIDS_PER_PORT	128

enum node_key { BY_PORT_GUID, BY_NODE_GUID, NODE_KEYS };

struct node_entry {
	u64 key;
	struct node *node;
};

/* The indexes and aliases are made when they are first needed. */
struct node_table {
	struct node *nodes;		/* in order of LID */
	size_t count;
	const struct port *port;	/* whose SA can be asked about them, or NULL */
	struct node_entry *indexes[NODE_KEYS];
	struct node_alias **aliases;	/* all that the nodes go by, in order of text */
	size_t alias_count;
	unsigned int hints;		/* searches for the nearest descriptions so far */
};

/* Takes over @nodes, sorts them, and marks those that share a name. */
void node_table_init(struct node_table *table, struct node *nodes, size_t count);
void node_table_free(struct node_table *table);

/*
 * The table of @port's subnet, which is not the caller's to free. The SA is asked
 * once: later calls get the same table, or the same failure.
 */
int node_table_of(const struct port *port, struct node_table **table, struct steward_error *error);
/* Frees that table, so that the SA is asked again. */
void node_table_forget(const struct port *port);

/* Returns how many nodes have @guid, and leaves the first of their entries in *@first. */
size_t node_table_find(struct node_table *table, enum node_key key, u64 guid,
		       const struct node_entry **first);
/* The index of the node that has @lid, as its base LID or as another; or else of the next. */
size_t node_table_from_lid(struct node_table *table, u32 lid);

/* A port's LIDs are a power of two in number and begin at a multiple of that. */
static inline u32 node_most_lids(const struct node *node)
{
	return BIT(__builtin_ctz(node->lid | MAX_LIDS_PER_PORT));
}

#endif
