/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What people call a node. Names are whatever a node's owner wrote: they may
 * hold any byte and need not be unique.
 */
#ifndef IBSTEWARD_NAMES_H
#define IBSTEWARD_NAMES_H

#include "nodes.h"

#define NAME_MAP_PATH		"/etc/rdma/ib-node-name-map"
#define NAME_MAP_MAX_BYTES	(8 << 20)
#define NODE_NAME_LEN		128

/* A description, or an entry of the map, taken apart. */
struct node_name {
	char name[NODE_NAME_LEN + 1];	/* of the host or switch: "gpu042", "leaf3" */
	char part[NODE_NAME_LEN + 1];	/* its adapter or chip: "mlx5_0", "L07/U1" or none */
	bool factory;			/* nobody chose it, so it does not tell nodes apart */
	bool mapped;			/* it comes from the map */
};

/*
 * Replaces the map of names by node GUID. A bad line gets a warning and is passed
 * over. Without a call, the first look-up reads NAME_MAP_PATH if that exists.
 */
int name_map_load(const char *path, struct steward_error *error);
/* The same from @text, which it takes over. Returns the number of bad lines. */
unsigned int name_map_parse(const char *path, char *text);
/* Dies unless the whole map could be read: a name that it lacks would mean other nodes. */
void name_map_check(void);
/* The map's entry for @node as it stands there, or NULL. */
const char *name_map_find(const struct node *node);
/* Whether the map gives some node, present or not, the name that @node describes itself by. */
bool name_map_has_description(const struct node *node);

/* Whether @word begins as the name of an RDMA device does. */
bool is_adapter_name(const char *word);
/* In a name, any run of blanks counts as one space. */
void squeeze_blanks(char *text);

/* A local port with its description or, if that is still the factory's, the host's name. */
struct node node_of_own_port(const struct port *port);
/* From the node's description alone. */
void node_described_name(const struct node *node, struct node_name *name);
/* From the map, or else from the description. */
void node_name(const struct node *node, struct node_name *name);
/* A host also goes by its name without the domain. */
void name_drop_domain(struct node_name *name, bool is_switch);
/* Whether both describe themselves as chips of a managed switch of one name and model. */
bool nodes_share_a_chassis(const struct node *a, const struct node *b);
/* The same for all nodes of one name and part, in whatever letter case. */
u64 node_name_hash(const struct node *node);
/*
 * How a node is shown, and the NAME of NAME/PORT: "gpu042 mlx5_0" or "leaf3", and
 * "spine@0x..." if it shares the name. A node without a name of its own goes by its
 * GUID, or else its LID. Not escaped; the caller frees it.
 */
char *node_label(const struct node *node);
/* The same for a node of which only these two are known. */
char *described_label(const struct steward_record *record, unsigned int description,
		      unsigned int node_guid);
/* NAME/PORT, from a record of steward_peer_schema; NULL if the far end is not known. */
char *peer_label(const struct steward_record *peer);

#endif
