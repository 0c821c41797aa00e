// SPDX-License-Identifier: GPL-2.0-only
#include "cc.h"

#define TICK	"1.024 us"
#define CREDIT	"64 bytes"

static const struct steward_name capabilities[] = {
	{ 0x0001, "credit_starvation" },
	{}
};

#define A(id) IB_STEWARD_A_CC_##id

static const struct steward_field info_fields[] = {
	[A(INFO_CAPABILITIES)] = STEWARD_FIELD("capabilities", 16, FLAGS, .names = capabilities),
	[A(INFO_TABLE_BLOCKS)] = STEWARD_FIELD("table_blocks", 8, UINT, .unit = "64 entries"),
	[A(INFO_LOG_LENGTH)] = STEWARD_FIELD("log_length", 8, UINT),
};

static const struct steward_field key_fields[] = {
	[A(KEY_KEY)] = STEWARD_FIELD("key", 64, HEX, .secret = true),
	[A(KEY_PROTECT)] = STEWARD_FIELD("protect", 1, BOOL),
	[A(KEY_LEASE)] = STEWARD_FIELD("lease", 16, UINT, .unit = "1 s"),
	[A(KEY_VIOLATIONS)] = STEWARD_FIELD("violations", 16, UINT),
};

static const struct steward_name log_types[] = {
	{ STEWARD_CC_LOG_SWITCH, "switch" },
	{ STEWARD_CC_LOG_HCA, "hca" },
	{}
};

static const struct steward_field log_fields[] = {
	[A(LOG_TYPE)] = STEWARD_FIELD("type", 8, NAMED, .names = log_types),
	[A(LOG_FLAGS)] = STEWARD_FIELD("flags", 8, HEX),
	[A(LOG_COUNT)] = STEWARD_FIELD("count", 16, UINT),
	[A(LOG_TIMESTAMP)] = STEWARD_FIELD("timestamp", 32, UINT, .unit = TICK),
	[A(LOG_PORTS)] = STEWARD_FIELD("ports", STEWARD_CC_MASK_BITS, BITMAP),
	[A(LOG_SLS)] = STEWARD_FIELD("sls", 32, BITMAP),
};

static const struct steward_name services[] = {
	{ 0, "rc" }, { 1, "uc" }, { 2, "rd" }, { 3, "ud" }, {}
};

static const struct steward_field log_event_fields[] = {
	[A(LOG_EVENT_SLID)] = STEWARD_FIELD("slid", 32, UINT),
	[A(LOG_EVENT_DLID)] = STEWARD_FIELD("dlid", 32, UINT),
	[A(LOG_EVENT_LOCAL_LID)] = STEWARD_FIELD("local_lid", 16, UINT),
	[A(LOG_EVENT_LOCAL_QP)] = STEWARD_FIELD("local_qp", 24, UINT),
	[A(LOG_EVENT_REMOTE_LID)] = STEWARD_FIELD("remote_lid", 32, UINT),
	[A(LOG_EVENT_REMOTE_QP)] = STEWARD_FIELD("remote_qp", 24, UINT),
	[A(LOG_EVENT_SL)] = STEWARD_FIELD("sl", 5, UINT),
	[A(LOG_EVENT_SC)] = STEWARD_FIELD("sc", 5, UINT),
	[A(LOG_EVENT_SERVICE)] = STEWARD_FIELD("service", 4, NAMED, .names = services),
	[A(LOG_EVENT_TIMESTAMP)] = STEWARD_FIELD("timestamp", 32, UINT, .unit = TICK),
};

static const struct steward_field switch_fields[] = {
	[A(SWITCH_CONTROL_MAP)] = STEWARD_FIELD("control_map", 32, HEX),
	[A(SWITCH_VICTIM_MASK)] = STEWARD_FIELD("victim_mask", STEWARD_CC_MASK_BITS, BITMAP),
	[A(SWITCH_CREDIT_MASK)] = STEWARD_FIELD("credit_mask", STEWARD_CC_MASK_BITS, BITMAP),
	[A(SWITCH_THRESHOLD)] = STEWARD_FIELD("threshold", 4, UINT),
	[A(SWITCH_PACKET_SIZE)] = STEWARD_FIELD("packet_size", 8, UINT, .unit = CREDIT),
	[A(SWITCH_STARVATION_THRESHOLD)] = STEWARD_FIELD("starvation_threshold", 4, UINT),
	[A(SWITCH_STARVATION_DELAY)] = STEWARD_FIELD("starvation_delay", 16, DELAY),
	[A(SWITCH_MARKING_RATE)] = STEWARD_FIELD("marking_rate", 16, UINT),
};

static const struct steward_field switch_port_fields[] = {
	[A(SWITCH_PORT_PORT)] = STEWARD_FIELD("port", 8, UINT),
	[A(SWITCH_PORT_VALID)] = STEWARD_FIELD("valid", 1, BOOL),
	[A(SWITCH_PORT_CONTROL_TYPE)] = STEWARD_FIELD("control_type", 1, UINT),
	[A(SWITCH_PORT_THRESHOLD)] = STEWARD_FIELD("threshold", 4, UINT),
	[A(SWITCH_PORT_PACKET_SIZE)] = STEWARD_FIELD("packet_size", 8, UINT, .unit = CREDIT),
	[A(SWITCH_PORT_MARKING_RATE)] = STEWARD_FIELD("marking_rate", 16, UINT),
};

static const struct steward_name port_controls[] = {
	{ 0x0001, "per_sl" },
	{}
};

static const struct steward_field ca_fields[] = {
	[A(CA_PORT_CONTROL)] = STEWARD_FIELD("port_control", 16, FLAGS, .names = port_controls),
	[A(CA_CONTROL_MAP)] = STEWARD_FIELD("control_map", 32, HEX),
};

static const struct steward_field sl_fields[] = {
	[A(SL_SL)] = STEWARD_FIELD("sl", 5, UINT),
	[A(SL_TIMER)] = STEWARD_FIELD("timer", 16, UINT, .unit = TICK),
	[A(SL_INCREASE)] = STEWARD_FIELD("increase", 8, UINT),
	[A(SL_TRIGGER_THRESHOLD)] = STEWARD_FIELD("trigger_threshold", 8, UINT),
	[A(SL_MIN)] = STEWARD_FIELD("min", 8, UINT),
};

static const struct steward_field table_fields[] = {
	[A(TABLE_LIMIT)] = STEWARD_FIELD("limit", 16, UINT),
	[A(TABLE_BLOCK)] = STEWARD_FIELD("block", 8, UINT),
};

static const struct steward_field timestamp_fields[] = {
	[A(TIMESTAMP_TIMESTAMP)] = STEWARD_FIELD("timestamp", 32, UINT, .unit = TICK),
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

const struct steward_schema *const steward_cc_schemas[IB_STEWARD_A_CC_STATE_MAX + 1] = {
	[A(STATE_CLASS_PORT_INFO)] = &steward_class_port_info_schema,
	[A(STATE_INFO)] = &steward_cc_info_schema,
	[A(STATE_KEY)] = &steward_cc_key_schema,
	[A(STATE_LOG)] = &steward_cc_log_schema,
	[A(STATE_LOG_EVENT)] = &steward_cc_log_event_schema,
	[A(STATE_SWITCH)] = &steward_cc_switch_schema,
	[A(STATE_SWITCH_PORT)] = &steward_cc_switch_port_schema,
	[A(STATE_CA)] = &steward_cc_ca_schema,
	[A(STATE_SL)] = &steward_cc_sl_schema,
	[A(STATE_TABLE)] = &steward_cc_table_schema,
	[A(STATE_TIMESTAMP)] = &steward_cc_timestamp_schema,
};

const struct steward_name steward_cc_attribute_names[] = {
	{ IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO, "class-port-info" },
	{ IB_STEWARD_CC_ATTRIBUTE_INFO, "info" },
	{ IB_STEWARD_CC_ATTRIBUTE_KEY, "key" },
	{ IB_STEWARD_CC_ATTRIBUTE_LOG, "log" },
	{ IB_STEWARD_CC_ATTRIBUTE_SWITCH, "switch" },
	{ IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT, "switch-port" },
	{ IB_STEWARD_CC_ATTRIBUTE_CA, "ca" },
	{ IB_STEWARD_CC_ATTRIBUTE_TABLE, "table" },
	{ IB_STEWARD_CC_ATTRIBUTE_TIMESTAMP, "timestamp" },
	{}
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
	{ IB_STEWARD_CC_FAILURE_MISMATCH, "mismatch" },
	{}
};

u32 steward_cc_switch_map_bit(unsigned int id)
{
	static const u8 bits[] = {
		[A(SWITCH_VICTIM_MASK)] = STEWARD_CC_MAP_VICTIM,
		[A(SWITCH_CREDIT_MASK)] = STEWARD_CC_MAP_CREDIT,
		[A(SWITCH_THRESHOLD)] = STEWARD_CC_MAP_THRESHOLD,
		[A(SWITCH_PACKET_SIZE)] = STEWARD_CC_MAP_THRESHOLD,
		[A(SWITCH_STARVATION_THRESHOLD)] = STEWARD_CC_MAP_STARVATION,
		[A(SWITCH_STARVATION_DELAY)] = STEWARD_CC_MAP_STARVATION,
		[A(SWITCH_MARKING_RATE)] = STEWARD_CC_MAP_MARKING_RATE,
	};

	return id < ARRAY_SIZE(bits) ? bits[id] : 0;
}
