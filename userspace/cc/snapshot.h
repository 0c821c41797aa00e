/* SPDX-License-Identifier: GPL-2.0-only */
/* Snapshots: the congestion state of each of some ports, as JSON. */
#ifndef IBSTEWARD_CC_SNAPSHOT_H
#define IBSTEWARD_CC_SNAPSHOT_H

#include <jansson.h>

#include "userspace/fabric/nodes.h"
#include "state.h"

#define SNAPSHOT_FORMAT		"ibsteward-cc-snapshot"
#define SNAPSHOT_VERSION	2
#define SNAPSHOT_MAX_SIZE	(64 << 20)

#define SNAPSHOT_NEEDS_GUID \
	"a snapshot goes by GUID, and without a subnet administrator that is unknown"

/**
 * struct snapshot_port - one port's entry. Only an undo file has the last three.
 * @node: if it was read back from a file, only the GUID is sure to be known
 * @state: its index in the pool
 * @high_ports_unsaved: it is a switch, and its ports above 31 could not be read
 * @new_state: that of the state which a change was to give it
 * @has_gid: MADs to it need a GRH
 * @gid: for that. Without a GUID, the port goes by this or by its LID.
 */
struct snapshot_port {
	struct node node;
	u32 state;
	bool high_ports_unsaved;
	u32 new_state;
	bool has_gid;
	u8 gid[STEWARD_GID_LEN];
};

/**
 * struct snapshot - starts out zeroed
 * @version: of the file that it was read from
 * @wire: the kind of fabric; set it before snapshot_add()
 * @ports: in order of GUID, once snapshot_parse() or snapshot_format() has been at them
 * @count: how many
 * @unsaved: how many were asked for and could not be read, or only in part
 * @incomplete: why it may lack something, or NULL. It is written, and not read back.
 * @partial: the file that it was read from says in either way that it lacks something
 * @pool: their states, ready to be written
 */
struct snapshot {
	unsigned int version;
	enum steward_wire wire;
	struct snapshot_port *ports;
	size_t count;
	size_t unsaved;
	const char *incomplete;
	bool partial;
	struct cc_pool pool;
};

extern const struct steward_name snapshot_fabric_names[];

/* Those that a snapshot holds. */
u32 snapshot_attributes(void);
/* Takes over @state, as it was read from @node, and returns its index in the pool. */
u32 snapshot_add(struct snapshot *snapshot, const struct node *node, struct cc_state *state);
void snapshot_add_port(struct snapshot *snapshot, const struct snapshot_port *port);
void snapshot_sort(struct snapshot *snapshot);
const struct snapshot_port *snapshot_find_port(const struct snapshot *snapshot,
					       const struct snapshot_port *key);
void snapshot_drop(struct snapshot *snapshot, u64 guid);
const struct snapshot_port *snapshot_find(const struct snapshot *snapshot, u64 guid);
/* The caller frees the result. */
char *snapshot_format(struct snapshot *snapshot);
/* Leaves nothing to free if it fails. */
int snapshot_parse(const char *path, const char *text, struct snapshot *snapshot,
		   struct steward_error *error);
/* The same for an undo file, whose member "undo" is @head. The caller drops *@head. */
char *snapshot_format_undo(struct snapshot *snapshot, json_t *head);
int snapshot_parse_undo(const char *path, const char *text, struct snapshot *snapshot,
			json_t **head, struct steward_error *error);
void snapshot_free(struct snapshot *snapshot);

#endif
