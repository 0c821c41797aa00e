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

struct snapshot_port {
	struct node node;		/* from a file, only the GUID is sure to be known */
	u32 state;			/* its index in the pool */
	bool high_ports_unsaved;	/* a switch's ports above 31 could not be read */
	/* Only an undo file has these. A port without a GUID goes by its GID or LID. */
	u32 new_state;
	bool has_gid;
	u8 gid[STEWARD_GID_LEN];
};

/* Starts out zeroed. */
struct snapshot {
	unsigned int version;		/* of the file that it was read from */
	enum steward_wire wire;
	struct snapshot_port *ports;	/* in order of GUID, once parsed, formatted or sorted */
	size_t count;
	size_t unsaved;			/* ports that could not be read, or only in part */
	const char *incomplete;		/* why it may lack something; not read back */
	bool partial;			/* its file says in either way that it lacks something */
	struct cc_pool pool;
};

extern const struct steward_name snapshot_fabric_names[];

/* Those that a snapshot holds. */
u32 snapshot_attributes(void);
void snapshot_add_port(struct snapshot *snapshot, const struct snapshot_port *port);
void snapshot_sort(struct snapshot *snapshot);
const struct snapshot_port *snapshot_find_port(const struct snapshot *snapshot,
					       const struct snapshot_port *key);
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
