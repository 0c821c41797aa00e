/* SPDX-License-Identifier: GPL-2.0-only */
/* The fabric's ports, as the subnet administrator knows them. */
#ifndef IBSTEWARD_NODES_H
#define IBSTEWARD_NODES_H

#include "kernel/schema/sa.h"
#include "userspace/nl/ports.h"

#define NODE_DESCRIPTION_LEN	64
#define AGGREGATION_DEVICE_ID	0xcf09

/* One port of an HCA, or a switch. */
struct node {
	u64 guid;		/* of the port */
	u64 node_guid;
	u32 lid;		/* the base LID */
	u32 vendor_id;		/* 0 if it is not known */
	u32 device_id;
	enum ib_steward_node_type type;
	u8 ports;		/* how many its node has */
	bool shares_name;	/* another node of its table has the same label */
	char description[NODE_DESCRIPTION_LEN + 1];
};

/* What a local port knows of itself. */
static inline struct node node_of_port(const struct port *port)
{
	return (struct node){
		.lid = steward_record_get(&port->link, IB_STEWARD_A_LINK_LID),
		.guid = steward_record_get(&port->link, IB_STEWARD_A_LINK_GUID),
		/* Only a switch's own port is numbered 0. */
		.type = port->num ? IB_STEWARD_NODE_TYPE_HCA : IB_STEWARD_NODE_TYPE_SWITCH,
	};
}

/* SHARP's part of a Quantum switch. It calls itself an adapter, but has no host and no cable. */
static inline bool node_is_aggregation(const struct node *node)
{
	return node->type == IB_STEWARD_NODE_TYPE_HCA && node->device_id == AGGREGATION_DEVICE_ID;
}

/* NULL if it is not known. */
static inline const char *node_type_name(const struct node *node)
{
	return node->type ? steward_name_of(steward_node_type_names, node->type) : NULL;
}

/* Adds the user's patience and, if @key, the SA key. Returns @msg. */
struct nl_msg *sa_put_options(struct nl_msg *msg, bool key);
/* Runs a job of the SA's with those. @result_attr is as in struct job. */
int sa_ask(struct nl_msg *msg, int result_attr, reply_fn result, void *context,
	   struct steward_error *error);
/* For node_table_of(). The caller frees *@nodes. */
int nodes_discover(const struct port *port, struct node **nodes, size_t *count,
		   struct steward_error *error);
/* By @guid if that is not 0, else by any of its LIDs. -ENOENT if there is none. */
int node_look_up(const struct port *port, u32 lid, u64 guid, struct node *node,
		 struct steward_error *error);

#endif
