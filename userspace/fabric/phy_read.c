// SPDX-License-Identifier: GPL-2.0-only
/* Has the module read the physical layer of a sweep's ports. */
#include "userspace/lib/format.h"
#include "phy.h"

#define QUANTUM_3	0xd2f4

struct reading {
	struct sweep_node **targets;
	size_t count;
};

static bool is_before_hdr(const struct node *node)
{
	switch (node->device_id) {
	case 0xcb20:	/* Switch-IB */
	case 0xcf08:	/* Switch-IB 2 */
	case 0x1013:	/* ConnectX-4 */
	case 0x1017:	/* ConnectX-5 */
	case 0x1019:	/* ConnectX-5 Ex */
		return true;
	default:
		return false;
	}
}

/* An older SA does not show XDR. An adapter's port has several cables only if it has planes. */
static bool has_planes(const struct sweep_node *node)
{
	const struct sweep_port *port;
	unsigned int cables = 0;

	sweep_for_each_port(node, port) {
		if (port->info.supported.speeds >= STEWARD_SPEED_XDR && !port->internal)
			return true;
		cables += !!port->peer;
	}
	return sweep_is_switch(node) ? node->node.device_id == QUANTUM_3 : cables > 1;
}

static const char *why_not_asked(const struct sweep_node *node)
{
	if (node->node.vendor_id != STEWARD_PHY_VENDOR_ID)
		return "the node is not NVIDIA's";
	return has_planes(node) ? "XDR ports and planes are not read" : NULL;
}

static void say_absent(const struct sweep_node *node, const char *why, bool failed)
{
	struct sweep_port *port;

	sweep_for_each_port(node, port) {
		if (!port->phy)
			continue;
		*port->phy = (struct phy_sample){ .failed = failed };
		steward_error_set(&port->phy->absence, "%s", why);
	}
}

/* As the record will give it back. */
static void take_text(char to[PART_TEXT], const char *text)
{
	char *valid = format_utf8(text);

	snprintf(to, PART_TEXT, "%s", valid);
	free(valid);
}

static void take_port(const struct sweep_node *node, struct nlattr *nest)
{
	struct steward_phy phy = {};
	struct sweep_port *port;
	struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, nest, left) {
		const struct steward_phy_member *member;

		if (nla_type(attr) >= STEWARD_PHY_MEMBERS)
			continue;
		member = &steward_phy_members[nla_type(attr)];
		nla_memcpy((char *)&phy + member->offset, attr, member->size - member->is_text);
	}
	port = sweep_port_of(node, phy.port);
	if (!port || !port->phy || !phy.parts)
		return;

	*port->phy = (struct phy_sample){
		.end.phy = phy,
		.end.lanes = port->peer ? steward_rate_of(port->info.active).lanes : 0,
		.end.before_hdr = is_before_hdr(&node->node),
	};
	take_text(port->phy->part.vendor, phy.vendor);
	take_text(port->phy->part.number, phy.part_number);
	take_text(port->phy->part.serial, phy.serial_number);
}

/* A second result takes back the first. */
static void take_result(struct nlattr *result, void *context)
{
	const char *reason = attr_string(result, IB_STEWARD_A_PERF_RESULT_REASON);
	u32 target = attr_u32(result, IB_STEWARD_A_PERF_RESULT_TARGET);
	const struct reading *reading = context;
	struct nlattr *attr;
	int left;

	if (target >= reading->count)
		return;
	say_absent(reading->targets[target], reason ?: "the firmware does not offer it", reason);
	nla_for_each_nested(attr, result, left) {
		if (nla_type(attr) == IB_STEWARD_A_PERF_RESULT_PHY)
			take_port(reading->targets[target], attr);
	}
}

/* Returns whether any port is to be read. */
static bool prepare(struct sweep_node *node, bool named)
{
	struct sweep_port *port;
	bool any = false;

	sweep_for_each_port(node, port) {
		if (!port->selected || !(sweep_far_end(port) || port->cable.gone_ms || named))
			continue;
		port->phy = allocated(malloc(sizeof(*port->phy)));
		any = true;
	}
	return any;
}

static void put_node(struct nl_msg *msg, const struct sweep_node *node,
		     const struct phy_query *query)
{
	const u64 *key = key_table_find(&query->keys, node->node.guid) ?: &query->key;
	size_t mark = sweep_open_target(msg, node);
	const struct sweep_port *port;

	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_VENDOR_ID, node->node.vendor_id);
	if (*key)
		request_put_u64(msg, IB_STEWARD_A_PERF_TARGET_VS_KEY, *key);
	sweep_for_each_port(node, port) {
		if (port->phy)
			sweep_put_port(msg, port);
	}
	request_nest_end(msg, mark);
}

int phy_read(struct sweep *sweep, const struct phy_query *query, struct steward_error *error)
{
	struct reading reading = {
		.targets = allocated(calloc(sweep->node_count + 1, sizeof(*reading.targets))),
	};
	struct nl_msg *msg = sweep_begin_job(sweep);
	struct sweep_node *node;
	int err;

	request_put_flag(msg, IB_STEWARD_A_PERF_PHY);
	/* The switches take longest, so they begin first. */
	for (int switches = 1; switches >= 0; switches--) {
		sweep_for_each_node(sweep, node) {
			const char *why;

			if (sweep_is_switch(node) != switches || !node->present ||
			    !prepare(node, query->named))
				continue;
			why = why_not_asked(node);
			say_absent(node, why ?: "it was not asked", !why);
			if (why)
				continue;
			put_node(msg, node, query);
			reading.targets[reading.count++] = node;
		}
	}
	err = sweep_run_job(sweep, msg, reading.count, take_result, &reading, error);
	free(reading.targets);
	return err;
}
