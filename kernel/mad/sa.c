// SPDX-License-Identifier: GPL-2.0-only
#include "sa.h"

static const struct steward_place ib_node_places[] = {
	STEWARD_PLACE(IB_STEWARD_A_NODE_LID,		0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_NODE_TYPE,		6, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_PORTS,		7, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_NODE_GUID,	16, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_GUID,		24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_VENDOR_ID,	41, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DESCRIPTION,	44, 0, 512),
};

static const struct steward_place opa_node_places[] = {
	STEWARD_PLACE(IB_STEWARD_A_NODE_LID,		0, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_NODE_TYPE,		10, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_PORTS,		11, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_NODE_GUID,	24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_GUID,		32, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_VENDOR_ID,	49, 0, 24),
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
