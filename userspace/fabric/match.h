/* SPDX-License-Identifier: GPL-2.0-only */
/* Which nodes of a table a DEST means. In names, case does not count. */
#ifndef IBSTEWARD_MATCH_H
#define IBSTEWARD_MATCH_H

#include "dest.h"
#include "names.h"

/* As the local port's GUID: every node is a local port. */
#define DEST_ANY_SELF	U64_MAX

struct node_alias;

/* All that some nodes go by. Starts out zeroed, and points to the nodes. */
struct alias_index {
	struct node_alias *aliases;
	size_t count;
	const struct node *nodes;
	size_t node_count;
};

void alias_index_build(struct alias_index *index, const struct node *nodes, size_t count);
void alias_index_free(struct alias_index *index);

/*
 * Calls @each for those nodes of @index that @name stands for, and returns whether there
 * was one. @self is the GUID of the local port. With
 * @to_write, dies if the name may mean the wrong node.
 */
bool dest_match(const struct dest_name *name, const struct alias_index *index, u64 self,
		bool to_write, void (*each)(const struct node *node, void *context), void *context);

#endif
