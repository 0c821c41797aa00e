// SPDX-License-Identifier: GPL-2.0-only
/* ClassPortInfo, which every management class has. */
#include "wire.h"

/* The upper byte belongs to each class. */
static const struct steward_name class_capabilities[] = {
	{ 0x0001, "traps" },
	{ 0x0002, "get_set_notice" },
	{ 0x0004, "capability_mask2" },
	{}
};

static const struct steward_field class_port_info_fields[] = {
	[IB_STEWARD_A_CLASS_PORT_INFO_BASE_VERSION] = {
		"base_version", 8, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_CLASS_VERSION] = {
		"class_version", 8, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK] = {
		"capability_mask", 16, STEWARD_FORM_FLAGS, .names = class_capabilities,
		.read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK2] = {
		"capability_mask2", 27, STEWARD_FORM_HEX, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_RESPONSE_TIME] = {
		"response_time", 5, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_GID] = {
		"redirect_gid", 128, STEWARD_FORM_GID, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_TRAFFIC_CLASS] = {
		"redirect_traffic_class", 8, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_SL] = {
		"redirect_sl", 5, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_FLOW_LABEL] = {
		"redirect_flow_label", 20, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_LID] = {
		"redirect_lid", 32, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_PKEY] = {
		"redirect_pkey", 16, STEWARD_FORM_HEX, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_QP] = {
		"redirect_qp", 24, STEWARD_FORM_UINT, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_QKEY] = {
		"redirect_qkey", 32, STEWARD_FORM_HEX, .read_only = true
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_GID] = { "trap_gid", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_TRAFFIC_CLASS] = {
		"trap_traffic_class", 8, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_SL] = { "trap_sl", 5, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_FLOW_LABEL] = {
		"trap_flow_label", 20, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_LID] = { "trap_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_PKEY] = { "trap_pkey", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_HOP_LIMIT] = { "trap_hop_limit", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_QP] = { "trap_qp", 24, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CLASS_PORT_INFO_TRAP_QKEY] = { "trap_qkey", 32, STEWARD_FORM_HEX },
};

const struct steward_schema steward_class_port_info_schema =
	STEWARD_SCHEMA("class_port_info", class_port_info_fields);
