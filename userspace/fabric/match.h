/* SPDX-License-Identifier: GPL-2.0-only */
/* Which nodes of a table a DEST means. In names, case does not count. */
#ifndef IBSTEWARD_MATCH_H
#define IBSTEWARD_MATCH_H

#include "dest.h"
#include "names.h"
#include "node_table.h"

/* As the local port's GUID: every node is a local port. */
#define DEST_ANY_SELF	U64_MAX

/**
 * enum dest_purpose - what to make of a name that could mean several hosts
 * @DEST_TO_READ: those that the node-name map gives it to, or else all
 * @DEST_TO_WRITE: the same, but die unless that leaves one host
 * @DEST_TO_SPARE: all
 */
enum dest_purpose { DEST_TO_READ, DEST_TO_WRITE, DEST_TO_SPARE };

/*
 * Calls @each at least once for every node of @table that @name stands for, and
 * returns whether there was one. @self is the GUID of the local port.
 */
bool dest_match(const struct dest_name *name, struct node_table *table, u64 self,
		enum dest_purpose purpose, void (*each)(const struct node *node, void *context),
		void *context);
/*
 * What to say after "no such port": "; the nearest are ...", how to name a node
 * that has the GUID, or nothing. Only the first few names of a command get the
 * nearest. The caller frees the result.
 */
char *dest_suggest(const struct dest_name *name, struct node_table *table);

#endif
