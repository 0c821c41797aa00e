// SPDX-License-Identifier: GPL-2.0-only
#include "event.h"
#include "hold.h"
#include "inform.h"
#include "trap.h"
#include "watch.h"

#define TEXT_BITS	(STEWARD_EVENT_TEXT_MAX * BITS_PER_BYTE)

static const struct steward_name node_events[] = {
	{ IB_STEWARD_NODE_EVENT_DEVICE_ADDED, "device_added" },
	{ IB_STEWARD_NODE_EVENT_DEVICE_REMOVED, "device_removed" },
	{ IB_STEWARD_NODE_EVENT_DEVICE_FATAL, "device_fatal" },
	{ IB_STEWARD_NODE_EVENT_SM_CHANGE, "sm_change" },
	{ IB_STEWARD_NODE_EVENT_SM_REREGISTER, "sm_reregister" },
	{ IB_STEWARD_NODE_EVENT_SETTINGS_CHANGED, "settings_changed" },
	{}
};

static const struct steward_field node_fields[] = {
	[IB_STEWARD_A_NODE_EVENT_EVENT] = { "event", 8, STEWARD_FORM_NAMED, .names = node_events },
	[IB_STEWARD_A_NODE_EVENT_GUID] = { "guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NODE_EVENT_SM_LID] = { "sm_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NODE_EVENT_PREVIOUS_SM_LID] = { "previous_sm_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NODE_EVENT_SETTING] = { "setting", TEXT_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_NODE_EVENT_VALUE] = { "value", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NODE_EVENT_PREVIOUS] = { "previous", 32, STEWARD_FORM_UINT },
};

const struct steward_schema steward_node_event_schema =
	STEWARD_SCHEMA("node event", node_fields, .pad = IB_STEWARD_A_NODE_EVENT_PAD);

static const struct steward_name health_events[] = {
	{ IB_STEWARD_HEALTH_EVENT_CHANGE, "health_change" },
	{ IB_STEWARD_HEALTH_EVENT_REPORT, "health_report" },
	{}
};

static const struct steward_field health_fields[] = {
	[IB_STEWARD_A_HEALTH_EVENT_EVENT] = {
		"event", 8, STEWARD_FORM_NAMED, .names = health_events
	},
	[IB_STEWARD_A_HEALTH_EVENT_HEALTH] = {
		"health", 8, STEWARD_FORM_NAMED, .names = steward_health_names
	},
	[IB_STEWARD_A_HEALTH_EVENT_PREVIOUS] = {
		"previous", 8, STEWARD_FORM_NAMED, .names = steward_health_names
	},
	[IB_STEWARD_A_HEALTH_EVENT_CAUSE] = {
		"cause", 8, STEWARD_FORM_NAMED, .names = steward_finding_kind_names
	},
	[IB_STEWARD_A_HEALTH_EVENT_COUNTER] = {
		"counter", 8, STEWARD_FORM_NAMED, .names = steward_counter_names
	},
	[IB_STEWARD_A_HEALTH_EVENT_FAR_END] = { "far_end", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_HEALTH_EVENT_COUNT] = { "count", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HEALTH_EVENT_FOUND] = { "found", TEXT_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_HEALTH_EVENT_PEER] = { "peer", TEXT_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_HEALTH_EVENT_PEER_GUID] = { "peer_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_HEALTH_EVENT_PEER_PORT] = { "peer_port", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HEALTH_EVENT_ID] = { "id", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HEALTH_EVENT_FROM_LID] = { "from_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HEALTH_EVENT_SOURCE] = { "source", TEXT_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_HEALTH_EVENT_SOURCE_GUID] = { "source_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_HEALTH_EVENT_SOURCE_PORT] = { "source_port", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HEALTH_EVENT_CHANGED_TIME_MS] = { "changed_time_ms", 64, STEWARD_FORM_UINT },
};

const struct steward_schema steward_health_event_schema =
	STEWARD_SCHEMA("health event", health_fields, .pad = IB_STEWARD_A_HEALTH_EVENT_PAD);

static const struct steward_name fleet_events[] = {
	{ IB_STEWARD_FLEET_EVENT_CHANGE, "fleet_change" },
	{}
};

static const struct steward_field fleet_fields[] = {
	[IB_STEWARD_A_FLEET_EVENT_EVENT] = {
		"event", 8, STEWARD_FORM_NAMED, .names = fleet_events
	},
	[IB_STEWARD_A_FLEET_EVENT_TARGETS] = { "targets", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FLEET_EVENT_WRITTEN] = { "written", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FLEET_EVENT_FAILED] = { "failed", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FLEET_EVENT_CANCELLED] = { "cancelled", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_FLEET_EVENT_UID] = { "uid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FLEET_EVENT_PID] = { "pid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FLEET_EVENT_UNDO] = { "undo", 1, STEWARD_FORM_BOOL },
};

const struct steward_schema steward_fleet_event_schema =
	STEWARD_SCHEMA("fleet event", fleet_fields);

const struct steward_event_topic steward_event_topics[] = {
	{ "notice", IB_STEWARD_A_EVENT_INFORM, &steward_inform_event_schema },
	{ "trap", IB_STEWARD_A_EVENT_TRAP, &steward_trap_event_schema },
	{ "watch", IB_STEWARD_A_EVENT_WATCH, &steward_watch_event_schema },
	{ "hold", IB_STEWARD_A_EVENT_HOLD, &steward_hold_event_schema },
	{ "node", IB_STEWARD_A_EVENT_NODE, &steward_node_event_schema },
	{ "health", IB_STEWARD_A_EVENT_HEALTH, &steward_health_event_schema },
	{ "fleet", IB_STEWARD_A_EVENT_FLEET, &steward_fleet_event_schema },
	{}
};
