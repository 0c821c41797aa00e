// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "userspace/lib/keys.h"
#include "userspace/nl/job.h"
#include "nodes.h"

struct node_list {
	struct node *nodes;
	size_t count;
};

static void read_node(struct nlattr *attrs, void *context)
{
	struct node *node = context;

	*node = (struct node){
		.guid = attr_u64(attrs, IB_STEWARD_A_NODE_GUID),
		.node_guid = attr_u64(attrs, IB_STEWARD_A_NODE_NODE_GUID),
		.lid = attr_u32(attrs, IB_STEWARD_A_NODE_LID),
		.vendor_id = attr_u32(attrs, IB_STEWARD_A_NODE_VENDOR_ID),
		.device_id = attr_u32(attrs, IB_STEWARD_A_NODE_DEVICE_ID),
		.type = attr_u32(attrs, IB_STEWARD_A_NODE_TYPE),
		.ports = attr_u32(attrs, IB_STEWARD_A_NODE_PORTS),
	};
	snprintf(node->description, sizeof(node->description), "%s",
		 attr_string(attrs, IB_STEWARD_A_NODE_DESCRIPTION) ?: "");
}

static void append_node(struct nlattr *attrs, void *context)
{
	struct node_list *list = context;

	list->nodes = array_grow(list->nodes, list->count, sizeof(*list->nodes));
	read_node(attrs, &list->nodes[list->count++]);
}

struct nl_msg *sa_put_options(struct nl_msg *msg, bool key)
{
	request_put_patience(msg, IB_STEWARD_A_SA_TIMEOUT_MS, IB_STEWARD_A_SA_RETRIES);
	if (key && key_of_sa())
		request_put_u64(msg, IB_STEWARD_A_SA_KEY, key_of_sa());
	return msg;
}

int sa_ask(struct nl_msg *msg, int result_attr, reply_fn result, void *context,
	   struct steward_error *error)
{
	const struct job job = {
		.id_attr = IB_STEWARD_A_SA_JOB_ID,
		.result_attr = result_attr,
		.result = result,
		.context = context,
	};

	sa_put_options(msg, result_attr != IB_STEWARD_A_JOB_CLASS_PORT_INFO);
	return job_try(msg, &job, error);
}

int nodes_discover(const struct port *port, struct node **nodes, size_t *count,
		   struct steward_error *error)
{
	struct node_list list = {};
	int err;

	err = sa_ask(port_request(IB_STEWARD_CMD_NODE_GET, port), IB_STEWARD_A_JOB_NODE,
		     append_node, &list, error);
	if (err) {
		free(list.nodes);
		return err;
	}

	*nodes = list.nodes;
	*count = list.count;
	return 0;
}

int node_look_up(const struct port *port, u32 lid, u64 guid, struct node *node,
		 struct steward_error *error)
{
	struct nl_msg *msg = port_request(IB_STEWARD_CMD_NODE_GET, port);

	if (guid)
		request_put_u64(msg, IB_STEWARD_A_SA_GUID, guid);
	else
		request_put_u32(msg, IB_STEWARD_A_SA_LID, lid);
	return sa_ask(msg, IB_STEWARD_A_JOB_NODE, read_node, node, error);
}
