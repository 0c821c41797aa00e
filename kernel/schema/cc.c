// SPDX-License-Identifier: GPL-2.0-only
/* The congestion attributes: their fields, and a descriptor for each. */
#include "cc.h"

#define TICK	"1.024 us"
#define CREDIT	"64 bytes"

/* All the data of a congestion MAD. */
#define UNKNOWN_BITS	(192 * BITS_PER_BYTE)

static const struct steward_name capabilities[] = {
	{ 0x0001, "credit_starvation" },
	{}
};

static const struct steward_field info_fields[] = {
	[IB_STEWARD_A_CC_INFO_CAPABILITIES] = {
		"capabilities", 16, STEWARD_FORM_FLAGS, .names = capabilities
	},
	[IB_STEWARD_A_CC_INFO_TABLE_BLOCKS] = {
		"table_blocks", 8, STEWARD_FORM_UINT, .unit = "64 entries"
	},
	[IB_STEWARD_A_CC_INFO_LOG_LENGTH] = { "log_length", 8, STEWARD_FORM_UINT },
};

static const struct steward_field key_fields[] = {
	[IB_STEWARD_A_CC_KEY_KEY] = { "key", 64, STEWARD_FORM_HEX, .secret = true },
	[IB_STEWARD_A_CC_KEY_PROTECT] = { "protect", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_KEY_LEASE] = { "lease", 16, STEWARD_FORM_UINT, .unit = "1 s" },
	[IB_STEWARD_A_CC_KEY_VIOLATIONS] = { "violations", 16, STEWARD_FORM_UINT },
};

static const struct steward_name log_types[] = {
	{ STEWARD_CC_LOG_SWITCH, "switch" },
	{ STEWARD_CC_LOG_HCA, "hca" },
	{}
};

static const struct steward_field log_fields[] = {
	[IB_STEWARD_A_CC_LOG_TYPE] = { "type", 8, STEWARD_FORM_NAMED, .names = log_types },
	[IB_STEWARD_A_CC_LOG_FLAGS] = { "flags", 8, STEWARD_FORM_HEX },
	[IB_STEWARD_A_CC_LOG_COUNT] = { "count", 16, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_TIMESTAMP] = { "timestamp", 32, STEWARD_FORM_UINT, .unit = TICK },
	[IB_STEWARD_A_CC_LOG_PORTS] = { "ports", STEWARD_CC_MASK_BITS, STEWARD_FORM_BITMAP },
	[IB_STEWARD_A_CC_LOG_SLS] = { "sls", 32, STEWARD_FORM_BITMAP },
};

static const struct steward_name services[] = {
	{ 0, "rc" }, { 1, "uc" }, { 2, "rd" }, { 3, "ud" }, {}
};

static const struct steward_field log_event_fields[] = {
	[IB_STEWARD_A_CC_LOG_EVENT_SLID] = { "slid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_DLID] = { "dlid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_LOCAL_LID] = { "local_lid", 16, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_LOCAL_QP] = { "local_qp", 24, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_REMOTE_LID] = { "remote_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_REMOTE_QP] = { "remote_qp", 24, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_SL] = { "sl", 5, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_SC] = { "sc", 5, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_LOG_EVENT_SERVICE] = {
		"service", 4, STEWARD_FORM_NAMED, .names = services
	},
	[IB_STEWARD_A_CC_LOG_EVENT_TIMESTAMP] = {
		"timestamp", 32, STEWARD_FORM_UINT, .unit = TICK
	},
};

static const struct steward_field switch_fields[] = {
	[IB_STEWARD_A_CC_SWITCH_CONTROL_MAP] = { "control_map", 32, STEWARD_FORM_HEX },
	[IB_STEWARD_A_CC_SWITCH_VICTIM_MASK] = {
		"victim_mask", STEWARD_CC_MASK_BITS, STEWARD_FORM_BITMAP
	},
	[IB_STEWARD_A_CC_SWITCH_CREDIT_MASK] = {
		"credit_mask", STEWARD_CC_MASK_BITS, STEWARD_FORM_BITMAP
	},
	[IB_STEWARD_A_CC_SWITCH_THRESHOLD] = { "threshold", 4, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SWITCH_PACKET_SIZE] = {
		"packet_size", 8, STEWARD_FORM_UINT, .unit = CREDIT
	},
	[IB_STEWARD_A_CC_SWITCH_STARVATION_THRESHOLD] = {
		"starvation_threshold", 4, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY] = { "starvation_delay", 16, STEWARD_FORM_DELAY },
	[IB_STEWARD_A_CC_SWITCH_MARKING_RATE] = { "marking_rate", 16, STEWARD_FORM_UINT },
};

static const struct steward_field switch_port_fields[] = {
	[IB_STEWARD_A_CC_SWITCH_PORT_PORT] = { "port", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SWITCH_PORT_VALID] = { "valid", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_SWITCH_PORT_CONTROL_TYPE] = { "control_type", 1, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SWITCH_PORT_THRESHOLD] = { "threshold", 4, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SWITCH_PORT_PACKET_SIZE] = {
		"packet_size", 8, STEWARD_FORM_UINT, .unit = CREDIT
	},
	[IB_STEWARD_A_CC_SWITCH_PORT_MARKING_RATE] = { "marking_rate", 16, STEWARD_FORM_UINT },
};

static const struct steward_name port_controls[] = {
	{ 0x0001, "per_sl" },
	{}
};

static const struct steward_field ca_fields[] = {
	[IB_STEWARD_A_CC_CA_PORT_CONTROL] = {
		"port_control", 16, STEWARD_FORM_FLAGS, .names = port_controls
	},
	[IB_STEWARD_A_CC_CA_CONTROL_MAP] = { "control_map", 32, STEWARD_FORM_HEX },
};

static const struct steward_field sl_fields[] = {
	[IB_STEWARD_A_CC_SL_SL] = { "sl", 5, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SL_TIMER] = { "timer", 16, STEWARD_FORM_UINT, .unit = TICK },
	[IB_STEWARD_A_CC_SL_INCREASE] = { "increase", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SL_TRIGGER_THRESHOLD] = { "trigger_threshold", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_SL_MIN] = { "min", 8, STEWARD_FORM_UINT },
};

static const struct steward_field table_fields[] = {
	[IB_STEWARD_A_CC_TABLE_LIMIT] = { "limit", 16, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_TABLE_BLOCK] = { "block", 8, STEWARD_FORM_UINT },
};

static const struct steward_field timestamp_fields[] = {
	[IB_STEWARD_A_CC_TIMESTAMP_TIMESTAMP] = {
		"timestamp", 32, STEWARD_FORM_UINT, .unit = TICK
	},
};

/* NVIDIA's fields have the names that its OpenSM gives them. */
static const struct steward_field nv_info_fields[] = {
	[IB_STEWARD_A_CC_NV_INFO_VER0_SUPPORTED] = {
		"ver0_supported", 1, STEWARD_FORM_BOOL, .read_only = true
	},
	[IB_STEWARD_A_CC_NV_INFO_VER1_SUPPORTED] = {
		"ver1_supported", 1, STEWARD_FORM_BOOL, .read_only = true
	},
	[IB_STEWARD_A_CC_NV_INFO_CAPABILITY_MASK] = {
		"capability_mask", 64, STEWARD_FORM_HEX, .read_only = true
	},
	[IB_STEWARD_A_CC_NV_INFO_UNKNOWN_BITS] = {
		"unknown_bits", UNKNOWN_BITS, STEWARD_FORM_BYTES, .read_only = true
	},
};

static const struct steward_field nv_switch_fields[] = {
	[IB_STEWARD_A_CC_NV_SWITCH_EN] = { "en", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_NV_SWITCH_AQS_WEIGHT] = { "aqs_weight", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_SWITCH_AQS_TIME] = { "aqs_time", 8, STEWARD_FORM_UINT, .max = 24 },
	[IB_STEWARD_A_CC_NV_SWITCH_CAP_TOTAL_BUFFER_SIZE] = {
		"cap_total_buffer_size", 32, STEWARD_FORM_UINT, .unit = "bytes", .read_only = true
	},
	[IB_STEWARD_A_CC_NV_SWITCH_CAP_CC_PROFILE_STEP_SIZE] = {
		"cap_cc_profile_step_size", 8, STEWARD_FORM_UINT, .unit = "KB", .read_only = true
	},
	[IB_STEWARD_A_CC_NV_SWITCH_UNKNOWN_BITS] = {
		"unknown_bits", UNKNOWN_BITS, STEWARD_FORM_BYTES, .read_only = true
	},
};

static const struct steward_field nv_hca_fields[] = {
	[IB_STEWARD_A_CC_NV_HCA_EN_NOTIFY] = { "en_notify", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_NV_HCA_EN_REACT] = { "en_react", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_NV_HCA_EN_CC_PER_PLANE] = { "en_cc_per_plane", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_NV_HCA_UNKNOWN_BITS] = {
		"unknown_bits", UNKNOWN_BITS, STEWARD_FORM_BYTES, .read_only = true
	},
};

static const struct steward_field nv_rp_fields[] = {
	[IB_STEWARD_A_CC_NV_RP_CLAMP_TGT_RATE] = { "clamp_tgt_rate", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_CC_NV_RP_CLAMP_TGT_RATE_AFTER_TIME_INC] = {
		"clamp_tgt_rate_after_time_inc", 1, STEWARD_FORM_BOOL
	},
	[IB_STEWARD_A_CC_NV_RP_RPG_TIME_RESET] = {
		"rpg_time_reset", 17, STEWARD_FORM_UINT, .unit = "us"
	},
	[IB_STEWARD_A_CC_NV_RP_RPG_BYTE_RESET] = { "rpg_byte_reset", 19, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_RP_RPG_THRESHOLD] = { "rpg_threshold", 5, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_RP_RPG_MAX_RATE] = {
		"rpg_max_rate", 19, STEWARD_FORM_UINT, .unit = "Mb/s"
	},
	[IB_STEWARD_A_CC_NV_RP_RPG_AI_RATE] = {
		"rpg_ai_rate", 16, STEWARD_FORM_UINT, .unit = "Mb/s"
	},
	[IB_STEWARD_A_CC_NV_RP_RPG_HAI_RATE] = {
		"rpg_hai_rate", 16, STEWARD_FORM_UINT, .unit = "Mb/s"
	},
	[IB_STEWARD_A_CC_NV_RP_RPG_GD] = { "rpg_gd", 4, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_RP_RPG_MIN_DEC_FAC] = {
		"rpg_min_dec_fac", 8, STEWARD_FORM_UINT, .unit = "percent"
	},
	[IB_STEWARD_A_CC_NV_RP_RPG_MIN_RATE] = {
		"rpg_min_rate", 19, STEWARD_FORM_UINT, .unit = "Mb/s"
	},
	[IB_STEWARD_A_CC_NV_RP_RATE_TO_SET_ON_FIRST_CNP] = {
		"rate_to_set_on_first_cnp", 32, STEWARD_FORM_UINT, .unit = "Mb/s"
	},
	[IB_STEWARD_A_CC_NV_RP_DCE_TCP_G] = {
		"dce_tcp_g", 10, STEWARD_FORM_UINT, .unit = "1/1024"
	},
	[IB_STEWARD_A_CC_NV_RP_DCE_TCP_RTT] = {
		"dce_tcp_rtt", 17, STEWARD_FORM_UINT, .unit = "us"
	},
	[IB_STEWARD_A_CC_NV_RP_RATE_REDUCE_MONITOR_PERIOD] = {
		"rate_reduce_monitor_period", 32, STEWARD_FORM_UINT, .unit = "us"
	},
	[IB_STEWARD_A_CC_NV_RP_INITIAL_ALPHA_VALUE] = {
		"initial_alpha_value", 10, STEWARD_FORM_UINT, .unit = "1/1024"
	},
	[IB_STEWARD_A_CC_NV_RP_UNKNOWN_BITS] = {
		"unknown_bits", UNKNOWN_BITS, STEWARD_FORM_BYTES, .read_only = true
	},
};

static const struct steward_field nv_np_fields[] = {
	[IB_STEWARD_A_CC_NV_NP_MIN_TIME_BETWEEN_CNPS] = {
		"min_time_between_cnps", 16, STEWARD_FORM_UINT, .unit = "us"
	},
	[IB_STEWARD_A_CC_NV_NP_RTT_SL_MODE] = { "rtt_sl_mode", 1, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_NP_CNP_SL_MODE] = { "cnp_sl_mode", 1, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_NP_RTT_RESP_SL] = { "rtt_resp_sl", 4, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_NP_CNP_SL] = { "cnp_sl", 4, STEWARD_FORM_UINT },
	[IB_STEWARD_A_CC_NV_NP_UNKNOWN_BITS] = {
		"unknown_bits", UNKNOWN_BITS, STEWARD_FORM_BYTES, .read_only = true
	},
};

const struct steward_schema steward_cc_info_schema = STEWARD_SCHEMA("info", info_fields);
const struct steward_schema steward_cc_key_schema =
	STEWARD_SCHEMA("key", key_fields, .pad = IB_STEWARD_A_CC_KEY_PAD);
const struct steward_schema steward_cc_log_schema = STEWARD_SCHEMA("log", log_fields);
const struct steward_schema steward_cc_log_event_schema =
	STEWARD_SCHEMA("log-event", log_event_fields);
const struct steward_schema steward_cc_switch_schema = STEWARD_SCHEMA("switch", switch_fields);
const struct steward_schema steward_cc_switch_port_schema =
	STEWARD_SCHEMA("switch-port", switch_port_fields);
const struct steward_schema steward_cc_ca_schema = STEWARD_SCHEMA("ca", ca_fields);
const struct steward_schema steward_cc_sl_schema = STEWARD_SCHEMA("sl", sl_fields);
const struct steward_schema steward_cc_table_schema = STEWARD_SCHEMA("table", table_fields);
const struct steward_schema steward_cc_timestamp_schema =
	STEWARD_SCHEMA("timestamp", timestamp_fields);
const struct steward_schema steward_cc_nv_info_schema =
	STEWARD_SCHEMA("nv-info", nv_info_fields, .pad = IB_STEWARD_A_CC_NV_INFO_PAD);
const struct steward_schema steward_cc_nv_switch_schema =
	STEWARD_SCHEMA("nv-switch", nv_switch_fields);
const struct steward_schema steward_cc_nv_hca_schema = STEWARD_SCHEMA("nv-hca", nv_hca_fields);
const struct steward_schema steward_cc_nv_rp_schema = STEWARD_SCHEMA("nv-rp", nv_rp_fields);
const struct steward_schema steward_cc_nv_np_schema = STEWARD_SCHEMA("nv-np", nv_np_fields);

static const u8 switch_map_bits[IB_STEWARD_A_CC_SWITCH_MAX + 1] = {
	[IB_STEWARD_A_CC_SWITCH_VICTIM_MASK] = BIT(0),
	[IB_STEWARD_A_CC_SWITCH_CREDIT_MASK] = BIT(1),
	[IB_STEWARD_A_CC_SWITCH_THRESHOLD] = BIT(2),
	[IB_STEWARD_A_CC_SWITCH_PACKET_SIZE] = BIT(2),
	[IB_STEWARD_A_CC_SWITCH_STARVATION_THRESHOLD] = BIT(3),
	[IB_STEWARD_A_CC_SWITCH_STARVATION_DELAY] = BIT(3),
	[IB_STEWARD_A_CC_SWITCH_MARKING_RATE] = BIT(4),
};

#define ON_ANY_NODE	(STEWARD_CC_ON_HCA | STEWARD_CC_ON_SWITCH | STEWARD_CC_ON_ROUTER)
#define ON_END_PORT	(STEWARD_CC_ON_HCA | STEWARD_CC_ON_PORT0 | STEWARD_CC_ON_ROUTER)

const struct steward_cc_attr steward_cc_attrs[STEWARD_CC_ATTRIBUTES] = {
	{
		.id = IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO,
		.name = "class-port-info",
		.member = "class_port_info",
		.summary = "the agent's versions, and where it sends traps",
		.head = { IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO, &steward_class_port_info_schema },
		.nodes = ON_ANY_NODE,
		.flags = STEWARD_CC_WRITABLE,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_INFO,
		.name = "info",
		.member = "info",
		.summary = "the node's capabilities and room for a table",
		.head = { IB_STEWARD_A_CC_STATE_INFO, &steward_cc_info_schema },
		.nodes = ON_ANY_NODE,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_KEY,
		.name = "key",
		.member = "key",
		.summary = "how the CC_Key protects the node",
		.head = { IB_STEWARD_A_CC_STATE_KEY, &steward_cc_key_schema },
		.key_id = IB_STEWARD_A_CC_KEY_KEY,
		.counter_id = IB_STEWARD_A_CC_KEY_VIOLATIONS,
		.nodes = ON_ANY_NODE,
		.flags = STEWARD_CC_WRITABLE,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_LOG,
		.name = "log",
		.member = "log",
		.summary = "the latest congestion events; reading can clear it",
		.head = { IB_STEWARD_A_CC_STATE_LOG, &steward_cc_log_schema },
		.items = STEWARD_CC_EVENTS,
		.list = "events",
		.item = { IB_STEWARD_A_CC_STATE_LOG_EVENT, &steward_cc_log_event_schema },
		.nodes = ON_ANY_NODE,
		.flags = STEWARD_CC_ON_REQUEST,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_SWITCH,
		.name = "switch",
		.member = "switch",
		.summary = "when a switch marks packets",
		.head = { IB_STEWARD_A_CC_STATE_SWITCH, &steward_cc_switch_schema },
		.map_id = IB_STEWARD_A_CC_SWITCH_CONTROL_MAP,
		.map_bits = switch_map_bits,
		.nodes = STEWARD_CC_ON_SWITCH,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT,
		.name = "switch-port",
		.member = "switch_port",
		.summary = "the same for single ports",
		.items = STEWARD_CC_PORTS,
		.list = "switch_port",
		.item = { IB_STEWARD_A_CC_STATE_SWITCH_PORT, &steward_cc_switch_port_schema },
		.index_id = IB_STEWARD_A_CC_SWITCH_PORT_PORT,
		.nodes = STEWARD_CC_ON_SWITCH,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_CA,
		.name = "ca",
		.member = "ca",
		.summary = "how an HCA slows down, for each service level",
		.head = { IB_STEWARD_A_CC_STATE_CA, &steward_cc_ca_schema },
		.map_id = IB_STEWARD_A_CC_CA_CONTROL_MAP,
		.items = STEWARD_CC_SLS,
		.list = "sl",
		.item = { IB_STEWARD_A_CC_STATE_SL, &steward_cc_sl_schema },
		.index_id = IB_STEWARD_A_CC_SL_SL,
		.nodes = ON_END_PORT,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING | STEWARD_CC_NOT_ON_QIB,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_TABLE,
		.name = "table",
		.member = "table",
		.summary = "an HCA's delays, and a plot of them",
		.head = { IB_STEWARD_A_CC_STATE_TABLE, &steward_cc_table_schema },
		.items = STEWARD_CC_ENTRIES,
		.list = "entries",
		.nodes = ON_END_PORT,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING | STEWARD_CC_NOT_ON_QIB,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_TIMESTAMP,
		.name = "timestamp",
		.member = "timestamp",
		.summary = "the node's clock",
		.head = { IB_STEWARD_A_CC_STATE_TIMESTAMP, &steward_cc_timestamp_schema },
		.nodes = ON_ANY_NODE,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_NV_INFO,
		.name = "nv-info",
		.member = "nv_info",
		.summary = "which of NVIDIA's congestion attributes it has",
		.head = { IB_STEWARD_A_CC_STATE_NV_INFO, &steward_cc_nv_info_schema },
		.unknown_id = IB_STEWARD_A_CC_NV_INFO_UNKNOWN_BITS,
		.nodes = ON_ANY_NODE,
		.flags = STEWARD_CC_SETTING | STEWARD_CC_NVIDIA,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_NV_SWITCH,
		.name = "nv-switch",
		.member = "nv_switch",
		.summary = "whether and how NVIDIA's switch averages its queues",
		.head = { IB_STEWARD_A_CC_STATE_NV_SWITCH, &steward_cc_nv_switch_schema },
		.unknown_id = IB_STEWARD_A_CC_NV_SWITCH_UNKNOWN_BITS,
		.nodes = STEWARD_CC_ON_SWITCH,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING | STEWARD_CC_NVIDIA,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_NV_HCA,
		.name = "nv-hca",
		.member = "nv_hca",
		.summary = "whether NVIDIA's HCA notifies and reacts",
		.head = { IB_STEWARD_A_CC_STATE_NV_HCA, &steward_cc_nv_hca_schema },
		.unknown_id = IB_STEWARD_A_CC_NV_HCA_UNKNOWN_BITS,
		.nodes = STEWARD_CC_ON_HCA,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING | STEWARD_CC_NVIDIA,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_NV_RP,
		.name = "nv-rp",
		.member = "nv_rp",
		.summary = "how it slows down, as a reaction point",
		.head = { IB_STEWARD_A_CC_STATE_NV_RP, &steward_cc_nv_rp_schema },
		.unknown_id = IB_STEWARD_A_CC_NV_RP_UNKNOWN_BITS,
		.nodes = STEWARD_CC_ON_HCA,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING | STEWARD_CC_NVIDIA,
	}, {
		.id = IB_STEWARD_CC_ATTRIBUTE_NV_NP,
		.name = "nv-np",
		.member = "nv_np",
		.summary = "how it answers marks, as a notification point",
		.head = { IB_STEWARD_A_CC_STATE_NV_NP, &steward_cc_nv_np_schema },
		.unknown_id = IB_STEWARD_A_CC_NV_NP_UNKNOWN_BITS,
		.nodes = STEWARD_CC_ON_HCA,
		.flags = STEWARD_CC_WRITABLE | STEWARD_CC_SETTING | STEWARD_CC_NVIDIA,
	},
};

const struct steward_name steward_cc_failure_names[] = {
	{ IB_STEWARD_CC_FAILURE_LOCAL, "local" },
	{ IB_STEWARD_CC_FAILURE_CANCELLED, "cancelled" },
	{ IB_STEWARD_CC_FAILURE_NO_NODE, "no_node" },
	{ IB_STEWARD_CC_FAILURE_NO_SA, "no_sa" },
	{ IB_STEWARD_CC_FAILURE_NO_ANSWER, "no_answer" },
	{ IB_STEWARD_CC_FAILURE_BUSY, "busy" },
	{ IB_STEWARD_CC_FAILURE_BAD_RESPONSE, "bad_response" },
	{ IB_STEWARD_CC_FAILURE_BAD_STATUS, "bad_status" },
	{ IB_STEWARD_CC_FAILURE_UNSUPPORTED, "unsupported" },
	{ IB_STEWARD_CC_FAILURE_QIB, "qib" },
	{ IB_STEWARD_CC_FAILURE_NOT_SWITCH, "not_switch" },
	{ IB_STEWARD_CC_FAILURE_NOT_HCA, "not_hca" },
	{ IB_STEWARD_CC_FAILURE_NO_PORT, "no_port" },
	{ IB_STEWARD_CC_FAILURE_TOO_LONG, "too_long" },
	{ IB_STEWARD_CC_FAILURE_UNKNOWN_BLOCKS, "unknown_blocks" },
	{ IB_STEWARD_CC_FAILURE_MISMATCH, "mismatch" },
	{ IB_STEWARD_CC_FAILURE_OTHER_SCHEME, "other_scheme" },
	{ IB_STEWARD_CC_FAILURE_MOVED, "moved" },
	{ IB_STEWARD_CC_FAILURE_UNCONFIRMED, "unconfirmed" },
	{ IB_STEWARD_CC_FAILURE_HELD, "held" },
	{}
};

const struct steward_cc_attr *steward_cc_attr_of_nest(unsigned int nest)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		if (nest && (nest == attr->head.nest || nest == attr->item.nest))
			return attr;
	}
	return NULL;
}

const struct steward_schema *steward_cc_nest_schema(unsigned int nest)
{
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(nest);

	if (!attr)
		return NULL;
	return nest == attr->head.nest ? attr->head.schema : attr->item.schema;
}

u32 steward_cc_attributes_with(unsigned int flags)
{
	const struct steward_cc_attr *attr;
	u32 attributes = 0;

	steward_cc_for_each_attr(attr) {
		if (attr->flags & flags)
			attributes |= BIT(attr->id);
	}
	return attributes;
}

u32 steward_cc_settings(bool nvidia)
{
	u32 of_nvidia = steward_cc_attributes_with(STEWARD_CC_NVIDIA);

	return steward_cc_attributes_with(STEWARD_CC_SETTING) & (nvidia ? of_nvidia : ~of_nvidia);
}

u32 steward_cc_attributes_of(enum ib_steward_node_type type, bool port0)
{
	const struct steward_cc_attr *attr;
	unsigned int nodes = ON_ANY_NODE;
	u32 attributes = 0;

	if (type == IB_STEWARD_NODE_TYPE_SWITCH)
		nodes = STEWARD_CC_ON_SWITCH | (port0 ? STEWARD_CC_ON_PORT0 : 0);
	else if (type == IB_STEWARD_NODE_TYPE_HCA)
		nodes = STEWARD_CC_ON_HCA;
	else if (type != IB_STEWARD_NODE_TYPE_UNKNOWN)
		nodes = STEWARD_CC_ON_ROUTER;

	steward_cc_for_each_attr(attr) {
		if (attr->nodes & nodes)
			attributes |= BIT(attr->id);
	}
	return attributes;
}

u32 steward_cc_attributes_by_type(enum ib_steward_node_type type, bool port0)
{
	u32 attributes = steward_cc_attributes_of(type, port0);

	if (type >= IB_STEWARD_NODE_TYPE_ROUTER)
		attributes &= ~steward_cc_attributes_with(STEWARD_CC_SETTING);
	return attributes;
}

/**
 * steward_cc_map_bit - the bit of a control map that makes a Set change a field
 * @attr: the attribute
 * @item: the number of the SL that has the field, or %STEWARD_CC_HEAD
 * @id: the field
 *
 * Return: the bit as a mask, or 0 if every Set changes the field.
 */
u32 steward_cc_map_bit(const struct steward_cc_attr *attr, int item, unsigned int id)
{
	if (item != STEWARD_CC_HEAD)
		return attr->map_id ? BIT(item) : 0;
	return attr->map_bits ? attr->map_bits[id] : 0;
}
