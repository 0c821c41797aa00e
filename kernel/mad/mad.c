// SPDX-License-Identifier: GPL-2.0-only
#include "mad.h"

const struct steward_framing steward_framings[STEWARD_WIRES][STEWARD_CLASSES] = {
	[STEWARD_WIRE_IB] = {
		[STEWARD_CLASS_SM] = { 0x01, 0x01, 0x01, 24, 64, 256 },
		[STEWARD_CLASS_SA] = { 0x01, 0x03, 0x02, 36, 56, 256 },
		[STEWARD_CLASS_CC] = { 0x01, 0x21, 0x02, 24, 64, 256 },
	},
	/* Omni-Path keeps its congestion attributes in the SM class. */
	[STEWARD_WIRE_OPA] = {
		[STEWARD_CLASS_SM] = { 0x80, 0x01, 0x80, 24, 32, 2048 },
		[STEWARD_CLASS_SA] = { 0x80, 0x03, 0x80, 36, 56, 2048 },
	},
};

#define CPI(id)	IB_STEWARD_A_CLASS_PORT_INFO_##id

/* The upper byte belongs to each class. */
static const struct steward_name capability_names[] = {
	{ 0x0001, "traps" },
	{ 0x0002, "get_set_notice" },
	{ 0x0004, "capability_mask2" },
	{}
};

static const struct steward_field class_port_info_fields[] = {
	[CPI(BASE_VERSION)]		= STEWARD_FIELD("base_version", 8, UINT),
	[CPI(CLASS_VERSION)]		= STEWARD_FIELD("class_version", 8, UINT),
	[CPI(CAPABILITY_MASK)]		= STEWARD_FIELD("capability_mask", 16, FLAGS,
							.names = capability_names),
	[CPI(CAPABILITY_MASK2)]		= STEWARD_FIELD("capability_mask2", 27, HEX),
	[CPI(RESPONSE_TIME)]		= STEWARD_FIELD("response_time", 5, UINT),
	[CPI(REDIRECT_GID)]		= STEWARD_FIELD("redirect_gid", 128, GID),
	[CPI(REDIRECT_TRAFFIC_CLASS)]	= STEWARD_FIELD("redirect_traffic_class", 8, UINT),
	[CPI(REDIRECT_SL)]		= STEWARD_FIELD("redirect_sl", 5, UINT),
	[CPI(REDIRECT_FLOW_LABEL)]	= STEWARD_FIELD("redirect_flow_label", 20, UINT),
	[CPI(REDIRECT_LID)]		= STEWARD_FIELD("redirect_lid", 32, UINT),
	[CPI(REDIRECT_PKEY)]		= STEWARD_FIELD("redirect_pkey", 16, HEX),
	[CPI(REDIRECT_QP)]		= STEWARD_FIELD("redirect_qp", 24, UINT),
	[CPI(REDIRECT_QKEY)]		= STEWARD_FIELD("redirect_qkey", 32, HEX),
	[CPI(TRAP_GID)]			= STEWARD_FIELD("trap_gid", 128, GID),
	[CPI(TRAP_TRAFFIC_CLASS)]	= STEWARD_FIELD("trap_traffic_class", 8, UINT),
	[CPI(TRAP_SL)]			= STEWARD_FIELD("trap_sl", 5, UINT),
	[CPI(TRAP_FLOW_LABEL)]		= STEWARD_FIELD("trap_flow_label", 20, UINT),
	[CPI(TRAP_LID)]			= STEWARD_FIELD("trap_lid", 32, UINT),
	[CPI(TRAP_PKEY)]		= STEWARD_FIELD("trap_pkey", 16, HEX),
	[CPI(TRAP_HOP_LIMIT)]		= STEWARD_FIELD("trap_hop_limit", 8, UINT),
	[CPI(TRAP_QP)]			= STEWARD_FIELD("trap_qp", 24, UINT),
	[CPI(TRAP_QKEY)]		= STEWARD_FIELD("trap_qkey", 32, HEX),
};

const struct steward_schema steward_class_port_info_schema =
	STEWARD_SCHEMA("class_port_info", class_port_info_fields);

static const struct steward_place ib_class_port_info_places[] = {
	STEWARD_PLACE(CPI(BASE_VERSION), 0, 0, 8),
	STEWARD_PLACE(CPI(CLASS_VERSION), 1, 0, 8),
	STEWARD_PLACE(CPI(CAPABILITY_MASK), 2, 0, 16),
	STEWARD_PLACE(CPI(CAPABILITY_MASK2), 4, 0, 27),
	STEWARD_PLACE(CPI(RESPONSE_TIME), 7, 3, 5),
	STEWARD_PLACE(CPI(REDIRECT_GID), 8, 0, 128),
	STEWARD_PLACE(CPI(REDIRECT_TRAFFIC_CLASS), 24, 0, 8),
	STEWARD_PLACE(CPI(REDIRECT_SL), 25, 0, 4),
	STEWARD_PLACE(CPI(REDIRECT_FLOW_LABEL), 25, 4, 20),
	STEWARD_PLACE(CPI(REDIRECT_LID), 28, 0, 16),
	STEWARD_PLACE(CPI(REDIRECT_PKEY), 30, 0, 16),
	STEWARD_PLACE(CPI(REDIRECT_QP), 33, 0, 24),
	STEWARD_PLACE(CPI(REDIRECT_QKEY), 36, 0, 32),
	STEWARD_PLACE(CPI(TRAP_GID), 40, 0, 128),
	STEWARD_PLACE(CPI(TRAP_TRAFFIC_CLASS), 56, 0, 8),
	STEWARD_PLACE(CPI(TRAP_SL), 57, 0, 4),
	STEWARD_PLACE(CPI(TRAP_FLOW_LABEL), 57, 4, 20),
	STEWARD_PLACE(CPI(TRAP_LID), 60, 0, 16),
	STEWARD_PLACE(CPI(TRAP_PKEY), 62, 0, 16),
	STEWARD_PLACE(CPI(TRAP_HOP_LIMIT), 64, 0, 8),
	STEWARD_PLACE(CPI(TRAP_QP), 65, 0, 24),
	STEWARD_PLACE(CPI(TRAP_QKEY), 68, 0, 32),
};

static const struct steward_place opa_class_port_info_places[] = {
	STEWARD_PLACE(CPI(BASE_VERSION), 0, 0, 8),
	STEWARD_PLACE(CPI(CLASS_VERSION), 1, 0, 8),
	STEWARD_PLACE(CPI(CAPABILITY_MASK), 2, 0, 16),
	STEWARD_PLACE(CPI(CAPABILITY_MASK2), 4, 0, 27),
	STEWARD_PLACE(CPI(RESPONSE_TIME), 7, 3, 5),
	STEWARD_PLACE(CPI(REDIRECT_GID), 8, 0, 128),
	STEWARD_PLACE(CPI(REDIRECT_TRAFFIC_CLASS), 24, 0, 8),
	STEWARD_PLACE(CPI(REDIRECT_FLOW_LABEL), 25, 4, 20),
	STEWARD_PLACE(CPI(REDIRECT_LID), 28, 0, 32),
	STEWARD_PLACE(CPI(REDIRECT_SL), 32, 0, 5),
	STEWARD_PLACE(CPI(REDIRECT_QP), 33, 0, 24),
	STEWARD_PLACE(CPI(REDIRECT_QKEY), 36, 0, 32),
	STEWARD_PLACE(CPI(TRAP_GID), 40, 0, 128),
	STEWARD_PLACE(CPI(TRAP_TRAFFIC_CLASS), 56, 0, 8),
	STEWARD_PLACE(CPI(TRAP_FLOW_LABEL), 57, 4, 20),
	STEWARD_PLACE(CPI(TRAP_LID), 60, 0, 32),
	STEWARD_PLACE(CPI(TRAP_HOP_LIMIT), 64, 0, 8),
	STEWARD_PLACE(CPI(TRAP_QP), 65, 0, 24),
	STEWARD_PLACE(CPI(TRAP_QKEY), 68, 0, 32),
	STEWARD_PLACE(CPI(TRAP_PKEY), 72, 0, 16),
	STEWARD_PLACE(CPI(REDIRECT_PKEY), 74, 0, 16),
	STEWARD_PLACE(CPI(TRAP_SL), 76, 0, 5),
};

const struct steward_layout steward_class_port_info_layouts[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = STEWARD_LAYOUT(steward_class_port_info_schema,
					   ib_class_port_info_places, 72),
	[STEWARD_WIRE_OPA] = STEWARD_LAYOUT(steward_class_port_info_schema,
					    opa_class_port_info_places, 80),
};

const char *steward_mad_status_text(u16 status)
{
	switch (FIELD_GET(STEWARD_STATUS_CODE, status)) {
	case 0:
		return "refused by the class";
	case 1:
		return "class version not supported";
	case 2:
		return "method not supported";
	case 3:
		return "attribute not supported";
	case 7:
		return "invalid value in the attribute or its modifier";
	default:
		return "reserved code";
	}
}
