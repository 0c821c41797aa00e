// SPDX-License-Identifier: GPL-2.0-only
#include "sa.h"

const struct steward_name steward_node_type_names[] = {
	{ IB_STEWARD_NODE_TYPE_UNKNOWN, "unknown" },
	{ IB_STEWARD_NODE_TYPE_HCA, "hca" },
	{ IB_STEWARD_NODE_TYPE_SWITCH, "switch" },
	{ IB_STEWARD_NODE_TYPE_ROUTER, "router" },
	{}
};

static const struct steward_field node_fields[] = {
	[IB_STEWARD_A_NODE_LID]		= { "lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NODE_GUID]	= { "guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NODE_NODE_GUID]	= { "node_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NODE_TYPE]	= { "type", 8, STEWARD_FORM_NAMED,
					    .names = steward_node_type_names },
	[IB_STEWARD_A_NODE_PORTS]	= { "ports", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NODE_DESCRIPTION]	= { "description", 512, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_NODE_VENDOR_ID]	= { "vendor_id", 24, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NODE_DEVICE_ID]	= { "device_id", 16, STEWARD_FORM_HEX },
};

const struct steward_schema steward_node_schema =
	STEWARD_SCHEMA("node", node_fields, .pad = IB_STEWARD_A_NODE_PAD);

/* Where OpenSM and opa-fm both define a bit, they agree on it. */
const struct steward_name steward_sa_capability_names[] = {
	{ BIT(0), "traps" },
	{ BIT(1), "get_set_notice" },
	{ BIT(2), "capability_mask2" },
	{ BIT(8), "optional_records" },
	{ BIT(9), "multicast" },
	{ BIT(10), "multipath" },
	{ BIT(11), "reinit" },
	{ BIT(13), "port_capability_match" },
	{ BIT(15), "performance_administration" },
	{}
};

const struct steward_name steward_sa_capability2_names[] = {
	{ BIT(1), "qos" },
	{ BIT(2), "reverse_path_pkey" },
	{ BIT(3), "multicast_top" },
	{ BIT(4), "hierarchy" },
	{ BIT(5), "alias_guids" },
	{ BIT(6), "full_port_info" },
	{ BIT(7), "extended_speeds" },
	{ BIT(8), "multicast_service_records" },
	{ BIT(10), "port_capability2_match" },
	{ BIT(12), "send_only_full_member" },
	{ BIT(13), "link_width_2x" },
	{ BIT(15), "link_speed_hdr" },
	{ BIT(17), "link_speed_ndr" },
	{ BIT(24), "device_group_records" },
	{ BIT(25), "switch_cost_records" },
	{}
};
