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
	[IB_STEWARD_A_NODE_LID]		= STEWARD_FIELD("lid", 32, UINT),
	[IB_STEWARD_A_NODE_GUID]	= STEWARD_FIELD("guid", 64, HEX),
	[IB_STEWARD_A_NODE_NODE_GUID]	= STEWARD_FIELD("node_guid", 64, HEX),
	[IB_STEWARD_A_NODE_TYPE]	= STEWARD_FIELD("type", 8, NAMED,
							.names = steward_node_type_names),
	[IB_STEWARD_A_NODE_PORTS]	= STEWARD_FIELD("ports", 8, UINT),
	[IB_STEWARD_A_NODE_DESCRIPTION]	= STEWARD_FIELD("description", 512, TEXT),
};

const struct steward_schema steward_node_schema =
	STEWARD_SCHEMA("node", node_fields, .pad = IB_STEWARD_A_NODE_PAD);

static const struct steward_place ib_node_places[] = {
	STEWARD_PLACE(IB_STEWARD_A_NODE_LID,		0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_NODE_TYPE,		6, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_PORTS,		7, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_NODE_GUID,	16, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_GUID,		24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DESCRIPTION,	44, 0, 512),
};

static const struct steward_place opa_node_places[] = {
	STEWARD_PLACE(IB_STEWARD_A_NODE_LID,		0, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_NODE_TYPE,		10, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_PORTS,		11, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_NODE_GUID,	24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_GUID,		32, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DESCRIPTION,	52, 0, 512),
};

const struct steward_node_record steward_node_records[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = {
		.layout = STEWARD_LAYOUT(steward_node_schema, ib_node_places, 108),
		.by_lid = BIT(0),
		.by_guid = BIT(8),
	},
	[STEWARD_WIRE_OPA] = {
		.layout = STEWARD_LAYOUT(steward_node_schema, opa_node_places, 116),
		.by_lid = BIT(0),
		.by_guid = BIT(9),
	},
};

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
