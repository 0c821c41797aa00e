// SPDX-License-Identifier: GPL-2.0-only
/* Where the congestion attributes lie on each wire, and how they split into MADs. */
#include "cc.h"

#define IB_LOG_LEAD		32
/*
 * Newer firmware has fields at places unknown to us, perhaps past the known ones.
 * So each of NVIDIA's attributes is all the data of its MAD, and a Set keeps it all.
 */
#define NV_SIZE			192
#define OPA_LOG_EVENTS		96
#define OPA_BLOCKS_PER_MAD	15
#define OPA_COUNT		GENMASK(31, 24)

static const struct steward_place ib_info_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_INFO_CAPABILITIES, 0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_INFO_TABLE_BLOCKS, 2, 0, 8),
};

static const struct steward_layout ib_info =
	STEWARD_LAYOUT(steward_cc_info_schema, ib_info_at, 3);

static const struct steward_place opa_info_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_INFO_CAPABILITIES, 0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_INFO_TABLE_BLOCKS, 2, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_INFO_LOG_LENGTH, 3, 0, 8),
};

static const struct steward_layout opa_info =
	STEWARD_LAYOUT(steward_cc_info_schema, opa_info_at, 4);

static const struct steward_place ib_key_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_KEY_KEY, 0, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_CC_KEY_PROTECT, 8, 0, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_KEY_LEASE, 10, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_KEY_VIOLATIONS, 12, 0, 16),
};

static const struct steward_layout ib_key =
	STEWARD_LAYOUT(steward_cc_key_schema, ib_key_at, 14);

static const struct steward_place switch_log_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_TYPE, 0, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_FLAGS, 1, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_COUNT, 2, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_TIMESTAMP, 4, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_PORTS, 8, 0, 256),
};

static const struct steward_layout switch_log =
	STEWARD_LAYOUT(steward_cc_log_schema, switch_log_at, 40);

static const struct steward_place ib_switch_event_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SLID, 0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_DLID, 2, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SL, 4, 0, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP, 8, 0, 32),
};

static const struct steward_layout ib_switch_event =
	STEWARD_LAYOUT(steward_cc_log_event_schema, ib_switch_event_at, 12);

static const struct steward_place opa_switch_event_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SLID, 0, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_DLID, 4, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SC, 8, 0, 5),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP, 12, 0, 32),
};

static const struct steward_layout opa_switch_event =
	STEWARD_LAYOUT(steward_cc_log_event_schema, opa_switch_event_at, 16);

/* Sources disagree on an HCA's log; this is libibmad's reading. */
static const struct steward_place ib_hca_log_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_TYPE, 0, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_FLAGS, 1, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_COUNT, 2, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_SLS, 4, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_TIMESTAMP, 8, 0, 32),
};

static const struct steward_layout ib_hca_log =
	STEWARD_LAYOUT(steward_cc_log_schema, ib_hca_log_at, 12);

static const struct steward_place ib_hca_event_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_LOCAL_QP, 0, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SL, 3, 0, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SERVICE, 3, 4, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_REMOTE_QP, 4, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_LOCAL_LID, 8, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_REMOTE_LID, 10, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP, 12, 0, 32),
};

static const struct steward_layout ib_hca_event =
	STEWARD_LAYOUT(steward_cc_log_event_schema, ib_hca_event_at, 16);

static const struct steward_place opa_hca_log_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_TYPE, 0, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_FLAGS, 1, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_COUNT, 2, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_TIMESTAMP, 4, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_SLS, 8, 0, 32),
};

static const struct steward_layout opa_hca_log =
	STEWARD_LAYOUT(steward_cc_log_schema, opa_hca_log_at, 12);

static const struct steward_place opa_hca_event_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_LOCAL_QP, 0, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_REMOTE_QP, 3, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SL, 6, 0, 5),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_SERVICE, 6, 5, 3),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_REMOTE_LID, 8, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP, 12, 0, 32),
};

static const struct steward_layout opa_hca_event =
	STEWARD_LAYOUT(steward_cc_log_event_schema, opa_hca_event_at, 16);

static const struct steward_place switch_setting_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_CONTROL_MAP, 0, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_VICTIM_MASK, 4, 0, 256),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_CREDIT_MASK, 36, 0, 256),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_THRESHOLD, 68, 0, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_PACKET_SIZE, 69, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_STARVATION_THRESHOLD, 70, 0, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY, 72, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_MARKING_RATE, 74, 0, 16),
};

static const struct steward_layout switch_setting =
	STEWARD_LAYOUT(steward_cc_switch_schema, switch_setting_at, 76);

static const struct steward_place switch_port_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_PORT_VALID, 0, 0, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_PORT_CONTROL_TYPE, 0, 1, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_PORT_THRESHOLD, 0, 4, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_PORT_PACKET_SIZE, 1, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_SWITCH_PORT_MARKING_RATE, 2, 0, 16),
};

static const struct steward_layout switch_port =
	STEWARD_LAYOUT(steward_cc_switch_port_schema, switch_port_at, 4);

static const struct steward_place ib_ca_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_CA_PORT_CONTROL, 0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_CA_CONTROL_MAP, 2, 0, 16),
};

static const struct steward_layout ib_ca =
	STEWARD_LAYOUT(steward_cc_ca_schema, ib_ca_at, 4);

static const struct steward_place ib_sl_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_TIMER, 0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_INCREASE, 2, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_TRIGGER_THRESHOLD, 3, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_MIN, 4, 0, 8),
};

static const struct steward_layout ib_sl =
	STEWARD_LAYOUT(steward_cc_sl_schema, ib_sl_at, 8);

static const struct steward_place opa_ca_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_CA_CONTROL_MAP, 0, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_CA_PORT_CONTROL, 4, 0, 16),
};

static const struct steward_layout opa_ca =
	STEWARD_LAYOUT(steward_cc_ca_schema, opa_ca_at, 6);

static const struct steward_place opa_sl_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_INCREASE, 0, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_TIMER, 2, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_TRIGGER_THRESHOLD, 4, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_SL_MIN, 5, 0, 8),
};

static const struct steward_layout opa_sl =
	STEWARD_LAYOUT(steward_cc_sl_schema, opa_sl_at, 6);

static const struct steward_field entry_fields[] = {
	[1] = { "delay", 16, STEWARD_FORM_DELAY },
};

static const struct steward_schema entry_schema = STEWARD_SCHEMA("entry", entry_fields);

static const struct steward_place ib_table_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_TABLE_LIMIT, 0, 0, 16),
};

static const struct steward_layout ib_table =
	STEWARD_LAYOUT(steward_cc_table_schema, ib_table_at, 4);

static const struct steward_place opa_table_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_TABLE_LIMIT, 0, 0, 16),
};

static const struct steward_layout opa_table =
	STEWARD_LAYOUT(steward_cc_table_schema, opa_table_at, 2);

static const struct steward_place entry_at[] = {
	STEWARD_PLACE(1, 0, 0, 16),
};

static const struct steward_layout entry =
	STEWARD_LAYOUT(entry_schema, entry_at, 2);

static const struct steward_place ib_timestamp_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_TIMESTAMP_TIMESTAMP, 0, 0, 32),
};

static const struct steward_layout ib_timestamp =
	STEWARD_LAYOUT(steward_cc_timestamp_schema, ib_timestamp_at, 4);

static const struct steward_place nv_info_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_INFO_VER0_SUPPORTED, 0, 0, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_INFO_VER1_SUPPORTED, 0, 1, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_INFO_CAPABILITY_MASK, 8, 0, 64),
};

static const struct steward_layout nv_info =
	STEWARD_LAYOUT(steward_cc_nv_info_schema, nv_info_at, NV_SIZE);

static const struct steward_place nv_switch_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_SWITCH_EN, 0, 7, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_SWITCH_AQS_WEIGHT, 2, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_SWITCH_AQS_TIME, 3, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_SWITCH_CAP_TOTAL_BUFFER_SIZE, 4, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_SWITCH_CAP_CC_PROFILE_STEP_SIZE, 11, 0, 8),
};

static const struct steward_layout nv_switch =
	STEWARD_LAYOUT(steward_cc_nv_switch_schema, nv_switch_at, NV_SIZE);

static const struct steward_place nv_hca_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_HCA_EN_NOTIFY, 0, 0, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_HCA_EN_REACT, 0, 1, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_HCA_EN_CC_PER_PLANE, 0, 2, 1),
};

static const struct steward_layout nv_hca =
	STEWARD_LAYOUT(steward_cc_nv_hca_schema, nv_hca_at, NV_SIZE);

static const struct steward_place nv_rp_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_CLAMP_TGT_RATE, 0, 0, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_CLAMP_TGT_RATE_AFTER_TIME_INC, 0, 1, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_TIME_RESET, 5, 7, 17),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_BYTE_RESET, 9, 5, 19),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_THRESHOLD, 15, 3, 5),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_MAX_RATE, 17, 5, 19),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_AI_RATE, 22, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_HAI_RATE, 26, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_GD, 31, 4, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_MIN_DEC_FAC, 35, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RPG_MIN_RATE, 37, 5, 19),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RATE_TO_SET_ON_FIRST_CNP, 40, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_DCE_TCP_G, 46, 6, 10),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_DCE_TCP_RTT, 49, 7, 17),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_RATE_REDUCE_MONITOR_PERIOD, 52, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_RP_INITIAL_ALPHA_VALUE, 58, 6, 10),
};

static const struct steward_layout nv_rp =
	STEWARD_LAYOUT(steward_cc_nv_rp_schema, nv_rp_at, NV_SIZE);

static const struct steward_place nv_np_at[] = {
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_NP_MIN_TIME_BETWEEN_CNPS, 2, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_NP_RTT_SL_MODE, 5, 6, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_NP_CNP_SL_MODE, 5, 7, 1),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_NP_RTT_RESP_SL, 6, 4, 4),
	STEWARD_PLACE(IB_STEWARD_A_CC_NV_NP_CNP_SL, 7, 4, 4),
};

static const struct steward_layout nv_np =
	STEWARD_LAYOUT(steward_cc_nv_np_schema, nv_np_at, NV_SIZE);

static void reverse_field(const struct steward_layout *layout, u8 *data, unsigned int id)
{
	const struct steward_place *place = steward_layout_find(layout, id);
	u8 *low = data + place->offset / BITS_PER_BYTE;
	u8 *high = low + place->bits / BITS_PER_BYTE - 1;

	for (; low < high; low++, high--) {
		u8 byte = *low;

		*low = *high;
		*high = byte;
	}
}

/* hfi1 writes, and opa-fm reads, the SL map and the QP numbers low byte first. */
static void normalize_hfi_log(u8 *data, unsigned int count)
{
	reverse_field(&opa_hca_log, data, IB_STEWARD_A_CC_LOG_SLS);
	for (data += opa_hca_log.size; count; count--, data += opa_hca_event.size) {
		reverse_field(&opa_hca_event, data, IB_STEWARD_A_CC_LOG_EVENT_LOCAL_QP);
		reverse_field(&opa_hca_event, data, IB_STEWARD_A_CC_LOG_EVENT_REMOTE_QP);
	}
}

static const struct steward_cc_format ib_formats[STEWARD_CC_ATTRIBUTES] = {
	[IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO],
		.id = 0x01,
		.head = &steward_class_port_info_layouts[STEWARD_WIRE_IB],
	},
	[IB_STEWARD_CC_ATTRIBUTE_INFO] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_INFO],
		.id = 0x11,
		.head = &ib_info,
	},
	[IB_STEWARD_CC_ATTRIBUTE_KEY] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_KEY],
		.id = 0x12,
		.head = &ib_key,
	},
	[IB_STEWARD_CC_ATTRIBUTE_LOG] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_LOG],
		.id = 0x13,
		.head = &ib_hca_log,
		.item = &ib_hca_event,
		.items = 13,
		.lead = IB_LOG_LEAD,
	},
	[IB_STEWARD_CC_ATTRIBUTE_SWITCH] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_SWITCH],
		.id = 0x14,
		.head = &switch_setting,
	},
	[IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT],
		.id = 0x15,
		.item = &switch_port,
		.items = STEWARD_CC_PORTS_PER_BLOCK,
		.unit = 1,
	},
	[IB_STEWARD_CC_ATTRIBUTE_CA] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_CA],
		.id = 0x16,
		.head = &ib_ca,
		.item = &ib_sl,
		.items = 16,
	},
	[IB_STEWARD_CC_ATTRIBUTE_TABLE] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_TABLE],
		.id = 0x17,
		.head = &ib_table,
		.item = &entry,
		.items = STEWARD_CC_BLOCK_ENTRIES,
		.unit = STEWARD_CC_BLOCK_ENTRIES,
	},
	[IB_STEWARD_CC_ATTRIBUTE_TIMESTAMP] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_TIMESTAMP],
		.id = 0x18,
		.head = &ib_timestamp,
	},
	[IB_STEWARD_CC_ATTRIBUTE_NV_INFO] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_NV_INFO],
		.id = 0xff00,
		.head = &nv_info,
	},
	[IB_STEWARD_CC_ATTRIBUTE_NV_SWITCH] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_NV_SWITCH],
		.id = 0xff08,
		.head = &nv_switch,
	},
	[IB_STEWARD_CC_ATTRIBUTE_NV_HCA] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_NV_HCA],
		.id = 0xff20,
		.head = &nv_hca,
	},
	[IB_STEWARD_CC_ATTRIBUTE_NV_RP] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_NV_RP],
		.id = 0xff21,
		.head = &nv_rp,
	},
	[IB_STEWARD_CC_ATTRIBUTE_NV_NP] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_NV_NP],
		.id = 0xff22,
		.head = &nv_np,
	},
};

static const struct steward_cc_format opa_formats[STEWARD_CC_ATTRIBUTES] = {
	[IB_STEWARD_CC_ATTRIBUTE_INFO] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_INFO],
		.id = 0x8b,
		.head = &opa_info,
	},
	[IB_STEWARD_CC_ATTRIBUTE_LOG] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_LOG],
		.id = 0x8f,
		.head = &opa_hca_log,
		.item = &opa_hca_event,
		.items = OPA_LOG_EVENTS,
		.open_ended = true,
		.normalize = normalize_hfi_log,
	},
	[IB_STEWARD_CC_ATTRIBUTE_SWITCH] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_SWITCH],
		.id = 0x8d,
		.head = &switch_setting,
	},
	[IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT],
		.id = 0x8e,
		.item = &switch_port,
		.items = STEWARD_CC_MAX_PORT + 1,
		.unit = 1,
		.counted = true,
	},
	[IB_STEWARD_CC_ATTRIBUTE_CA] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_CA],
		.id = 0x90,
		.head = &opa_ca,
		.item = &opa_sl,
		.items = 32,
		.ignores_map = true,
		.always_per_sl = true,
	},
	[IB_STEWARD_CC_ATTRIBUTE_TABLE] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_TABLE],
		.id = 0x91,
		.head = &opa_table,
		.item = &entry,
		.items = OPA_BLOCKS_PER_MAD * STEWARD_CC_BLOCK_ENTRIES,
		.unit = STEWARD_CC_BLOCK_ENTRIES,
		.counted = true,
	},
};

static const struct steward_cc_format switch_logs[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_LOG],
		.id = 0x13,
		.head = &switch_log,
		.item = &ib_switch_event,
		.items = 15,
		.lead = IB_LOG_LEAD,
	},
	[STEWARD_WIRE_OPA] = {
		.attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_LOG],
		.id = 0x8c,
		.head = &switch_log,
		.item = &opa_switch_event,
		.items = OPA_LOG_EVENTS,
		.open_ended = true,
	},
};

const struct steward_cc_format *steward_cc_format(enum steward_wire wire,
						  enum ib_steward_cc_attribute attribute)
{
	const struct steward_cc_format *formats;

	formats = wire == STEWARD_WIRE_OPA ? opa_formats : ib_formats;
	return formats[attribute].attr ? &formats[attribute] : NULL;
}

const struct steward_cc_format *steward_cc_log_format(enum steward_wire wire, unsigned int type)
{
	if (type == STEWARD_CC_LOG_SWITCH)
		return &switch_logs[wire];
	if (type == STEWARD_CC_LOG_HCA)
		return steward_cc_format(wire, IB_STEWARD_CC_ATTRIBUTE_LOG);
	return NULL;
}

u32 steward_cc_attributes(enum steward_wire wire)
{
	const struct steward_cc_attr *attr;
	u32 attributes = 0;

	steward_cc_for_each_attr(attr) {
		if (steward_cc_format(wire, attr->id))
			attributes |= BIT(attr->id);
	}
	return attributes;
}

int steward_cc_check_attributes(enum steward_wire wire, u32 attributes,
				struct steward_error *error)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		if ((attributes & BIT(attr->id)) && !steward_cc_format(wire, attr->id))
			return steward_fail(error, -EINVAL, "Omni-Path has no attribute %s",
					    attr->name);
	}
	return 0;
}

/*
 * Chooses the MAD that holds item @first, and those up to @last if it can. With
 * @ports_per_block 0, an InfiniBand switch's blocks have the specification's size.
 */
void steward_cc_span_init(struct steward_cc_span *span, const struct steward_cc_format *format,
			  unsigned int first, unsigned int last, unsigned int ports_per_block)
{
	unsigned int unit = format->unit, steps;

	*span = (struct steward_cc_span){ .format = format, .count = format->items };
	if (format->counted) {
		steps = min(last / unit - first / unit + 1, format->items / unit);
		span->modifier = FIELD_PREP(OPA_COUNT, steps) | first / unit;
		span->first = first / unit * unit;
		span->count = steps * unit;
	} else if (unit) {
		if (format->attr->items == STEWARD_CC_PORTS && ports_per_block)
			span->count = ports_per_block;
		span->modifier = first / span->count;
		span->first = span->modifier * span->count;
	}
	span->len = steward_cc_item_offset(format, span->count);
}

/* Drops all but the first @count items. */
void steward_cc_span_clip(struct steward_cc_span *span, unsigned int count)
{
	const struct steward_cc_format *format = span->format;

	if (count >= span->count)
		return;
	span->count = count;
	span->len = steward_cc_item_offset(format, count);
	if (format->counted)
		span->modifier = FIELD_PREP(OPA_COUNT, DIV_ROUND_UP(count, format->unit)) |
				 span->first / format->unit;
}
