// SPDX-License-Identifier: GPL-2.0-only
/*
 * A counter is one row of COUNTER_ROWS, and any other setting one of
 * SETTING_ROWS. Netlink fields, sysfs files, defaults, ranges, help and metrics
 * are all made from them.
 */
#include "notice.h"
#include "port.h"
#include "text.h"
#include "watch.h"

/* A week, whose milliseconds fit in 32 bits. */
#define MAX_PERIOD_S	604800
#define MBPS_PER_GBPS	1000
#define DESCRIPTION_BITS	(8 * STEWARD_DESCRIPTION_LEN)

/* ROW(id, member of struct steward_watch_settings, min, max, default, help[, off]) */
#define SETTING_ROWS(ROW)									\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_POLL_MS, poll_ms, 10, 3600000, STEWARD_DEFAULT_POLL_MS,	\
	    "time between readings of the counters")						\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_WINDOW_S, window_s, 1, MAX_PERIOD_S, 300,		\
	    "time within which errors count towards a threshold")				\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_GRACE_S, grace_s, 0, MAX_PERIOD_S, 120,			\
	    "health forgives noise this long after bring-up")					\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_STABLE_S, stable_s, 0, MAX_PERIOD_S, 900,		\
	    "health is ok again this long after a threshold")					\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_AUTO_TRAP, auto_trap, 0, 1, 1,				\
	    "send traps 129 and 130 unasked")							\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_THRESHOLD_TRAP, threshold_trap, 0, 1, 1,		\
	    "send 129 for every link error that makes it critical")				\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_AUTO_CLEAR, auto_clear, 0, 1, 1,			\
	    "clear a counter that has saturated")						\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_IN_USE, in_use, 0, 1, 1,				\
	    "0 keeps an uncabled port out of the node's health")				\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_MIN_RATE_MBPS, min_rate_mbps, 0, U32_MAX, 0,		\
	    "a slower link is critical")							\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_FAILURES_THRESHOLD, failures_threshold, 0, U32_MAX, 3,	\
	    "so many failures keep a port critical until cleared")			\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_FAILURES_WINDOW_S, failures_window_s, 1, MAX_PERIOD_S,	\
	    86400, "time within which those failures count")					\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_ACTIVATION_S, activation_s, 0, MAX_PERIOD_S, 120,	\
	    "time for a live SM to activate it; 0 is for ever")				\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_ASSUME_SM, assume_sm, 0, 1, 0,				\
	    "take the subnet manager as alive without asking")					\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_REHEARSE, rehearse, 0, 1, 0,				\
	    "1 makes the port critical, to try out draining")			\
	ROW(IB_STEWARD_A_WATCH_SETTINGS_PEER_POLL_MS, peer_poll_ms, 100, 3600000,		\
	    STEWARD_DEFAULT_PEER_POLL_MS, "time between readings of the far end, or 0", true) \
	ROW(IB_STEWARD_A_WATCH_SETTINGS_ALLOW_DOWNGRADE, allow_downgrade, 0, 1, 0,		\
	    "1 accepts a link below what both ends enable")

/*
 * ROW(counter, its name, the threshold's id, the default, the window's id, the default)
 *
 * Documentation/health.rst says where the defaults come from.
 */
#define LONG_WINDOW_ROWS(ROW)									\
	ROW(IB_STEWARD_COUNTER_SYMBOL_ERRORS, "symbol_errors",					\
	    IB_STEWARD_A_WATCH_SETTINGS_SYMBOL_ERRORS_LONG_THRESHOLD, 120,			\
	    IB_STEWARD_A_WATCH_SETTINGS_SYMBOL_ERRORS_LONG_WINDOW_S, 3600)			\
	ROW(IB_STEWARD_COUNTER_LINK_RECOVERIES, "link_recoveries",				\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_RECOVERIES_LONG_THRESHOLD, 0,			\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_RECOVERIES_LONG_WINDOW_S, 3600)			\
	ROW(IB_STEWARD_COUNTER_RECEIVE_ERRORS, "receive_errors",				\
	    IB_STEWARD_A_WATCH_SETTINGS_RECEIVE_ERRORS_LONG_THRESHOLD, 120,			\
	    IB_STEWARD_A_WATCH_SETTINGS_RECEIVE_ERRORS_LONG_WINDOW_S, 3600)			\
	ROW(IB_STEWARD_COUNTER_LINK_DOWNS, "link_downs",					\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_DOWNS_LONG_THRESHOLD, 3,				\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_DOWNS_LONG_WINDOW_S, 86400)

#define ON_IB(...)	.on[IB_STEWARD_PORT_KIND_INFINIBAND] = { __VA_ARGS__ }
#define ON_OPA(...)	.on[IB_STEWARD_PORT_KIND_OMNI_PATH] = { __VA_ARGS__ }
#define ON_ROCE(...)	.on[IB_STEWARD_PORT_KIND_ROCE] = { __VA_ARGS__ }

/*
 * ROW(id, name, its threshold's id, the default threshold, struct steward_counter_info...)
 *
 * Omni-Path's places are in ErrorPortCounters. mad/perf.c has InfiniBand's.
 *
 * On Omni-Path, link integrity errors are link-level replays, and recoveries are
 * as common: opa-fm gives both a weight of 0. For it, one uncorrectable or FM
 * configuration error is enough to reach its integrity threshold.
 *
 * Key violations are another node's doing. hfi1 never raises its Q_Key count,
 * and RoCE drivers leave the P_Key count at 0.
 */
#define COUNTER_ROWS(ROW)									\
	ROW(IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS, "link_integrity_errors",			\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_INTEGRITY_ERRORS_THRESHOLD, 1,			\
	    .trap = STEWARD_TRAP_LINK_INTEGRITY,						\
	    ON_IB(STEWARD_SOURCE_PMA, .bits = 4, .select = STEWARD_PERF_LINK_INTEGRITY_ERRORS),	\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 64, .byte = 88, .select = 11,			\
		   .flags = STEWARD_COUNTER_ROUTINE | STEWARD_COUNTER_WARNS |			\
			    STEWARD_COUNTER_CLEARED_AT_LINK_UP))				\
	ROW(IB_STEWARD_COUNTER_BUFFER_OVERRUNS, "buffer_overruns",				\
	    IB_STEWARD_A_WATCH_SETTINGS_BUFFER_OVERRUNS_THRESHOLD, 1,				\
	    .trap = STEWARD_TRAP_BUFFER_OVERRUN,						\
	    ON_IB(STEWARD_SOURCE_PMA, .bits = 4, .select = STEWARD_PERF_BUFFER_OVERRUNS),	\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 64, .byte = 104, .select = 9,			\
		   .flags = STEWARD_COUNTER_CLEARED_AT_LINK_UP))				\
	ROW(IB_STEWARD_COUNTER_SYMBOL_ERRORS, "symbol_errors",					\
	    IB_STEWARD_A_WATCH_SETTINGS_SYMBOL_ERRORS_THRESHOLD, 100,				\
	    ON_IB(STEWARD_SOURCE_PMA, .bits = 16, .select = STEWARD_PERF_SYMBOL_ERRORS))	\
	ROW(IB_STEWARD_COUNTER_LINK_RECOVERIES, "link_recoveries",				\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_RECOVERIES_THRESHOLD, 10,				\
	    ON_IB(STEWARD_SOURCE_PMA, .bits = 8, .select = STEWARD_PERF_LINK_RECOVERIES),	\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 32, .byte = 120, .select = 7,			\
		   .flags = STEWARD_COUNTER_ROUTINE | STEWARD_COUNTER_CLEARED_AT_LINK_UP))	\
	ROW(IB_STEWARD_COUNTER_RECEIVE_ERRORS, "receive_errors",				\
	    IB_STEWARD_A_WATCH_SETTINGS_RECEIVE_ERRORS_THRESHOLD, 100,				\
	    ON_IB(STEWARD_SOURCE_PMA, .bits = 16, .select = STEWARD_PERF_RECEIVE_ERRORS),	\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 64, .byte = 96, .select = 10,			\
		   .flags = STEWARD_COUNTER_CLEARED_AT_LINK_UP))				\
	ROW(IB_STEWARD_COUNTER_LINK_DOWNS, "link_downs",					\
	    IB_STEWARD_A_WATCH_SETTINGS_LINK_DOWNS_THRESHOLD, 3,				\
	    ON_IB(STEWARD_SOURCE_PMA, .bits = 8, .select = STEWARD_PERF_LINK_DOWNS),		\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 32, .byte = 124, .select = 6),			\
	    ON_ROCE(STEWARD_SOURCE_NETDEV, .bits = 64))						\
	ROW(IB_STEWARD_COUNTER_PKEY_VIOLATIONS, "pkey_violations",				\
	    IB_STEWARD_A_WATCH_SETTINGS_PKEY_VIOLATIONS_THRESHOLD, 100,				\
	    ON_IB(STEWARD_SOURCE_PORT_INFO, .bits = 16, .flags = STEWARD_COUNTER_WARNS),	\
	    ON_OPA(STEWARD_SOURCE_PORT_INFO, .bits = 16, .flags = STEWARD_COUNTER_WARNS))	\
	ROW(IB_STEWARD_COUNTER_QKEY_VIOLATIONS, "qkey_violations",				\
	    IB_STEWARD_A_WATCH_SETTINGS_QKEY_VIOLATIONS_THRESHOLD, 100,				\
	    ON_IB(STEWARD_SOURCE_PORT_INFO, .bits = 16, .flags = STEWARD_COUNTER_WARNS),	\
	    ON_ROCE(STEWARD_SOURCE_PORT_INFO, .bits = 16, .flags = STEWARD_COUNTER_WARNS))	\
	ROW(IB_STEWARD_COUNTER_UNCORRECTABLE_ERRORS, "uncorrectable_errors",			\
	    IB_STEWARD_A_WATCH_SETTINGS_UNCORRECTABLE_ERRORS_THRESHOLD, 1,			\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 8, .byte = 128, .select = 5))			\
	ROW(IB_STEWARD_COUNTER_FM_CONFIG_ERRORS, "fm_config_errors",				\
	    IB_STEWARD_A_WATCH_SETTINGS_FM_CONFIG_ERRORS_THRESHOLD, 1,				\
	    ON_OPA(STEWARD_SOURCE_PMA, .bits = 64, .byte = 112, .select = 8))			\
	ROW(IB_STEWARD_COUNTER_FEC_UNCORRECTABLE, "fec_uncorrectable",				\
	    IB_STEWARD_A_WATCH_SETTINGS_FEC_UNCORRECTABLE_THRESHOLD, 1000,			\
	    ON_IB(STEWARD_SOURCE_FEC, .bits = 32, .flags = STEWARD_COUNTER_WARNS))

#define COUNTER_INFO(id, name, threshold_id, threshold, ...) \
	[id] = { name, threshold_id, __VA_ARGS__ },

const struct steward_counter_info steward_counters[STEWARD_COUNTERS] = {
	COUNTER_ROWS(COUNTER_INFO)
};

#define COUNTER_NAME(id, name, ...)	{ id, name },

const struct steward_name steward_counter_names[] = {
	COUNTER_ROWS(COUNTER_NAME)
	{}
};

#define SETTING_INFO(id, member, ...) \
	[id] = { #member, offsetof(struct steward_watch_settings, member), __VA_ARGS__ },
#define THRESHOLD_INFO(id, name, threshold_id, threshold, ...)					\
	[threshold_id] = { name "_threshold",							\
			   offsetof(struct steward_watch_settings, thresholds[id]),		\
			   0, U32_MAX, threshold },
#define LONG_WINDOW_INFO(id, name, threshold_id, threshold, window_id, window_s)		\
	[threshold_id] = { name "_long_threshold",						\
			   offsetof(struct steward_watch_settings, long_thresholds[id]),	\
			   0, U32_MAX, threshold },						\
	[window_id] = { name "_long_window_s",							\
			offsetof(struct steward_watch_settings, long_windows_s[id]),		\
			1, MAX_PERIOD_S, window_s },

const struct steward_setting_info steward_settings[STEWARD_SETTING_IDS] = {
	SETTING_ROWS(SETTING_INFO)
	COUNTER_ROWS(THRESHOLD_INFO)
	LONG_WINDOW_ROWS(LONG_WINDOW_INFO)
};

#define SETTING_FIELD(id, member, min, max, ...) \
	[id] = { #member, (max) == 1 ? 1 : 32, (max) == 1 ? STEWARD_FORM_BOOL : STEWARD_FORM_UINT },
#define THRESHOLD_FIELD(id, name, threshold_id, ...) \
	[threshold_id] = { name "_threshold", 32, STEWARD_FORM_UINT },
#define LONG_WINDOW_FIELDS(id, name, threshold_id, threshold, window_id, ...)			\
	[threshold_id] = { name "_long_threshold", 32, STEWARD_FORM_UINT },			\
	[window_id] = { name "_long_window_s", 32, STEWARD_FORM_UINT },

static const struct steward_field settings_fields[] = {
	SETTING_ROWS(SETTING_FIELD)
	COUNTER_ROWS(THRESHOLD_FIELD)
	LONG_WINDOW_ROWS(LONG_WINDOW_FIELDS)
};

const struct steward_schema steward_watch_settings_schema =
	STEWARD_SCHEMA("port set", settings_fields);

const struct steward_name steward_counter_state_names[] = {
	{ IB_STEWARD_COUNTER_STATE_OK, "ok" },
	{ IB_STEWARD_COUNTER_STATE_UNSUPPORTED, "unsupported" },
	{ IB_STEWARD_COUNTER_STATE_UNREADABLE, "unreadable" },
	{ IB_STEWARD_COUNTER_STATE_SATURATED, "saturated" },
	{ IB_STEWARD_COUNTER_STATE_RESET, "reset" },
	{}
};

const struct steward_name steward_health_names[] = {
	{ IB_STEWARD_HEALTH_OK, "ok" },
	{ IB_STEWARD_HEALTH_WARNING, "warning" },
	{ IB_STEWARD_HEALTH_CRITICAL, "critical" },
	{ IB_STEWARD_HEALTH_UNKNOWN, "unknown" },
	{}
};

const struct steward_name steward_finding_kind_names[] = {
	{ IB_STEWARD_FINDING_KIND_STATE, "state" },
	{ IB_STEWARD_FINDING_KIND_RATE, "rate" },
	{ IB_STEWARD_FINDING_KIND_THRESHOLD, "threshold" },
	{ IB_STEWARD_FINDING_KIND_RECOVERING, "recovering" },
	{ IB_STEWARD_FINDING_KIND_FLAP, "flap" },
	{ IB_STEWARD_FINDING_KIND_SATURATED, "saturated" },
	{ IB_STEWARD_FINDING_KIND_RESET, "reset" },
	{ IB_STEWARD_FINDING_KIND_UNREADABLE, "unreadable" },
	{ IB_STEWARD_FINDING_KIND_GRACE, "grace" },
	{ IB_STEWARD_FINDING_KIND_PROFILE, "profile" },
	{ IB_STEWARD_FINDING_KIND_WIDTH, "width" },
	{ IB_STEWARD_FINDING_KIND_RELAPSE, "relapse" },
	{ IB_STEWARD_FINDING_KIND_FATAL, "fatal" },
	{ IB_STEWARD_FINDING_KIND_REHEARSAL, "rehearsal" },
	{ IB_STEWARD_FINDING_KIND_DOWNGRADED, "downgraded" },
	{ IB_STEWARD_FINDING_KIND_PEER, "peer" },
	{ IB_STEWARD_FINDING_KIND_UNCABLED, "uncabled" },
	{ IB_STEWARD_FINDING_KIND_SUBNET, "subnet" },
	{ IB_STEWARD_FINDING_KIND_REPLACED, "replaced" },
	{ IB_STEWARD_FINDING_KIND_UNSAVED, "unsaved" },
	{ IB_STEWARD_FINDING_KIND_TRAPS, "traps" },
	{ IB_STEWARD_FINDING_KIND_RESTARTED, "restarted" },
	{ IB_STEWARD_FINDING_KIND_CONGESTION, "congestion" },
	{ STEWARD_FINDING_MISSING, "missing" },
	{ STEWARD_FINDING_UNPROVEN, "unproven" },
	{ STEWARD_FINDING_CONFIG, "config" },
	{}
};

static const struct steward_name event_names[] = {
	{ IB_STEWARD_WATCH_EVENT_KIND_LINK_DOWN, "link_down" },
	{ IB_STEWARD_WATCH_EVENT_KIND_LINK_FLAP, "link_flap" },
	{ IB_STEWARD_WATCH_EVENT_KIND_THRESHOLD, "threshold" },
	{ IB_STEWARD_WATCH_EVENT_KIND_COUNTER_SATURATED, "counter_saturated" },
	{ IB_STEWARD_WATCH_EVENT_KIND_COUNTER_RESET, "counter_reset" },
	{ IB_STEWARD_WATCH_EVENT_KIND_COUNTER_UNREADABLE, "counter_unreadable" },
	{ IB_STEWARD_WATCH_EVENT_KIND_COUNTER_READABLE, "counter_readable" },
	{ IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEARED, "counter_cleared" },
	{ IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEAR_FAILED, "counter_clear_failed" },
	{ IB_STEWARD_WATCH_EVENT_KIND_PORT_CLEARED, "port_cleared" },
	{ IB_STEWARD_WATCH_EVENT_KIND_RATE_CHANGE, "rate_change" },
	{ IB_STEWARD_WATCH_EVENT_KIND_PEER_CHANGE, "peer_change" },
	{ IB_STEWARD_WATCH_EVENT_KIND_REPLACED, "replaced" },
	{}
};

static const struct steward_field status_fields[] = {
	[IB_STEWARD_A_WATCH_STATUS_HEALTH] = {
		"health", 32, STEWARD_FORM_NAMED, .names = steward_health_names
	},
	[IB_STEWARD_A_WATCH_STATUS_RATE_MBPS] = { "rate_mbps", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_GRACE_LEFT_S] = { "grace_left_s", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_FLAPS] = { "flaps", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_FLAPS_OF_UNKNOWN_LENGTH] = {
		"flaps_of_unknown_length", 64, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_WATCH_STATUS_FLAP_TOTAL_MS] = { "flap_total_ms", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_LAST_DOWN_TIME_MS] = {
		"last_down_time_ms", 64, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_WATCH_STATUS_WATCHED_S] = { "watched_s", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_SM_WAIT_S] = { "sm_wait_s", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_SM_ABSENT] = { "sm_absent", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_WATCH_STATUS_XMIT_DISCARDS] = { "xmit_discards", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_XMIT_WAIT] = { "xmit_wait", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_STATUS_VIRTUAL_FUNCTION] = { "virtual_function", 1, STEWARD_FORM_BOOL },
};

const struct steward_schema steward_watch_status_schema =
	STEWARD_SCHEMA("watch status", status_fields, .pad = IB_STEWARD_A_WATCH_STATUS_PAD);

static const struct steward_field counter_fields[] = {
	[IB_STEWARD_A_WATCH_COUNTER_COUNTER] = {
		"counter", 32, STEWARD_FORM_NAMED, .names = steward_counter_names
	},
	[IB_STEWARD_A_WATCH_COUNTER_STATE] = {
		"state", 32, STEWARD_FORM_NAMED, .names = steward_counter_state_names
	},
	[IB_STEWARD_A_WATCH_COUNTER_VALUE] = { "value", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_COUNTER_TOTAL] = { "total", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_COUNTER_IN_WINDOW] = { "in_window", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_COUNTER_RESETS] = { "resets", 64, STEWARD_FORM_UINT },
};

const struct steward_schema steward_watch_counter_schema =
	STEWARD_SCHEMA("counter", counter_fields, .pad = IB_STEWARD_A_WATCH_COUNTER_PAD);

static const struct steward_field event_fields[] = {
	[IB_STEWARD_A_WATCH_EVENT_EVENT] = {
		"event", 32, STEWARD_FORM_NAMED, .names = event_names
	},
	[IB_STEWARD_A_WATCH_EVENT_COUNTER] = {
		"counter", 32, STEWARD_FORM_NAMED, .names = steward_counter_names
	},
	[IB_STEWARD_A_WATCH_EVENT_VALUE] = { "value", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_PREVIOUS] = { "previous", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_INCREASE] = { "increase", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_IN_WINDOW] = { "in_window", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_THRESHOLD] = { "threshold", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_WINDOW_S] = { "window_s", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_DOWN_TIME_MS] = { "down_time_ms", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_LENGTH_KNOWN] = { "length_known", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_WATCH_EVENT_LENGTH_MS] = { "length_ms", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_NOTE] = { "note", 8 * STEWARD_NOTE_LEN, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_WATCH_EVENT_FAR_END] = { "far_end", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_WATCH_EVENT_PEER] = { "peer", DESCRIPTION_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_WATCH_EVENT_PEER_GUID] = { "peer_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_WATCH_EVENT_PEER_PORT] = { "peer_port", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_RATE_MBPS] = { "rate_mbps", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_WATCH_EVENT_PREVIOUS_RATE_MBPS] = {
		"previous_rate_mbps", 32, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_WATCH_EVENT_NODE_GUID] = { "node_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_WATCH_EVENT_PREVIOUS_NODE_GUID] = {
		"previous_node_guid", 64, STEWARD_FORM_HEX
	},
};

const struct steward_schema steward_watch_event_schema =
	STEWARD_SCHEMA("watch event", event_fields, .pad = IB_STEWARD_A_WATCH_EVENT_PAD);

const struct steward_name steward_peer_state_names[] = {
	{ IB_STEWARD_PEER_STATE_WAITING, "waiting" },
	{ IB_STEWARD_PEER_STATE_OK, "ok" },
	{ IB_STEWARD_PEER_STATE_OFF, "off" },
	{ IB_STEWARD_PEER_STATE_UNSUPPORTED, "unsupported" },
	{ IB_STEWARD_PEER_STATE_NO_SA, "no_sa" },
	{ IB_STEWARD_PEER_STATE_HIDDEN, "hidden" },
	{ IB_STEWARD_PEER_STATE_SILENT, "silent" },
	{}
};

static const struct steward_field peer_fields[] = {
	[IB_STEWARD_A_PEER_STATE] = {
		"state", 32, STEWARD_FORM_NAMED, .names = steward_peer_state_names
	},
	[IB_STEWARD_A_PEER_DESCRIPTION] = { "description", DESCRIPTION_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_PEER_NODE_GUID] = { "node_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_PEER_PORT] = { "port", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_PEER_LID] = { "lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_PEER_XMIT_DISCARDS] = { "xmit_discards", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_PEER_XMIT_WAIT] = { "xmit_wait", 64, STEWARD_FORM_UINT },
};

const struct steward_schema steward_peer_schema =
	STEWARD_SCHEMA("peer", peer_fields, .pad = IB_STEWARD_A_PEER_PAD);

/* The tool stores the next two by name, so their names are a file format. */
static const struct steward_field evidence_owner_fields[] = {
	[IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID] = { "node_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_EVIDENCE_OWNER_DEVICE] = {
		"device", 8 * STEWARD_DEVICE_NAME_LEN, STEWARD_FORM_TEXT
	},
	[IB_STEWARD_A_EVIDENCE_OWNER_PORT] = { "port", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_EVIDENCE_OWNER_KIND] = {
		"kind", 8, STEWARD_FORM_NAMED, .names = steward_port_kind_names
	},
	[IB_STEWARD_A_EVIDENCE_OWNER_IN_USE] = { "in_use", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_EVIDENCE_OWNER_PEER] = { "peer", DESCRIPTION_BITS, STEWARD_FORM_TEXT },
	[IB_STEWARD_A_EVIDENCE_OWNER_PEER_GUID] = { "peer_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_EVIDENCE_OWNER_PEER_PORT] = { "peer_port", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_EVIDENCE_OWNER_SM_GUID] = { "sm_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_EVIDENCE_OWNER_SLOT] = { "slot", 8 * STEWARD_SLOT_LEN, STEWARD_FORM_TEXT },
};

const struct steward_schema steward_evidence_owner_schema =
	STEWARD_SCHEMA("port", evidence_owner_fields, .pad = IB_STEWARD_A_EVIDENCE_OWNER_PAD);

const struct steward_name steward_evidence_kind_names[] = {
	{ IB_STEWARD_EVIDENCE_KIND_ERRORS, "errors" },
	{ IB_STEWARD_EVIDENCE_KIND_LONG_ERRORS, "long_errors" },
	{ IB_STEWARD_EVIDENCE_KIND_THRESHOLD, "threshold" },
	{ IB_STEWARD_EVIDENCE_KIND_SATURATED, "saturated" },
	{ IB_STEWARD_EVIDENCE_KIND_FAILURES, "failures" },
	{ IB_STEWARD_EVIDENCE_KIND_FAILING, "failing" },
	{ IB_STEWARD_EVIDENCE_KIND_RELAPSES, "relapses" },
	{ IB_STEWARD_EVIDENCE_KIND_OUTAGE, "outage" },
	{ IB_STEWARD_EVIDENCE_KIND_FATAL, "fatal" },
	{ IB_STEWARD_EVIDENCE_KIND_CABLED, "cabled" },
	{ IB_STEWARD_EVIDENCE_KIND_LEFT_OUT, "left_out" },
	{ IB_STEWARD_EVIDENCE_KIND_REPLACED, "replaced" },
	{ IB_STEWARD_EVIDENCE_KIND_COUNTING, "counting" },
	{ IB_STEWARD_EVIDENCE_KIND_HELD, "held" },
	{ IB_STEWARD_EVIDENCE_KIND_DOUBTFUL, "doubtful" },
	{ IB_STEWARD_EVIDENCE_KIND_FORGIVEN, "forgiven" },
	{ IB_STEWARD_EVIDENCE_KIND_TOTAL, "total" },
	{ IB_STEWARD_EVIDENCE_KIND_RESET, "reset" },
	{ IB_STEWARD_EVIDENCE_KIND_DISCARDS, "discards" },
	{ IB_STEWARD_EVIDENCE_KIND_SILENT, "silent" },
	{ IB_STEWARD_EVIDENCE_KIND_DOWN, "down" },
	{ IB_STEWARD_EVIDENCE_KIND_UNMATCHED, "unmatched" },
	{ IB_STEWARD_EVIDENCE_KIND_RETURN, "return" },
	{ IB_STEWARD_EVIDENCE_KIND_RESTART, "restart" },
	{ IB_STEWARD_EVIDENCE_KIND_SLOW, "slow" },
	{ IB_STEWARD_EVIDENCE_KIND_ACCEPTED_RATE, "accepted_rate" },
	{ IB_STEWARD_EVIDENCE_KIND_BEST_RATE, "best_rate" },
	{ IB_STEWARD_EVIDENCE_KIND_ENABLED_RATE, "enabled_rate" },
	{}
};

static const struct steward_field evidence_item_fields[] = {
	[IB_STEWARD_A_EVIDENCE_ITEM_KIND] = {
		"kind", 8, STEWARD_FORM_NAMED, .names = steward_evidence_kind_names
	},
	[IB_STEWARD_A_EVIDENCE_ITEM_COUNTER] = {
		"counter", 8, STEWARD_FORM_NAMED, .names = steward_counter_names
	},
	[IB_STEWARD_A_EVIDENCE_ITEM_FAR_END] = { "far_end", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_EVIDENCE_ITEM_COUNT] = { "count", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_EVIDENCE_ITEM_TIME_MS] = { "time_ms", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_EVIDENCE_ITEM_SPAN_MS] = { "span_ms", 64, STEWARD_FORM_UINT },
};

const struct steward_schema steward_evidence_item_schema =
	STEWARD_SCHEMA("evidence", evidence_item_fields, .pad = IB_STEWARD_A_EVIDENCE_ITEM_PAD);

int steward_watch_check_setting(unsigned int id, u64 value, struct steward_error *error)
{
	const struct steward_setting_info *info = &steward_settings[id];

	if ((value >= info->min && value <= info->max) || (!value && info->may_be_off))
		return 0;
	return steward_fail(error, -ERANGE, "%s must be %sfrom %u to %u, not %llu", info->name,
			    info->may_be_off ? "0 or " : "", info->min, info->max, value);
}

/* The milliseconds in a setting's unit, or 0 if it is no time. */
static u32 unit_of(const struct steward_setting_info *info)
{
	const char *suffix = strrchr(info->name, '_') ?: "";

	return !strcmp(suffix, "_ms") ? 1 : !strcmp(suffix, "_s") ? 1000 : 0;
}

int steward_watch_parse_setting(struct steward_record *settings, unsigned int id, const char *text,
				struct steward_error *error)
{
	const struct steward_setting_info *info = &steward_settings[id];
	u32 unit = unit_of(info);
	u64 ms;
	int err;

	if (!unit || !steward_text_has_unit(text)) {
		err = steward_text_value(settings, id, text, error);
	} else {
		err = steward_text_duration(info->name, text, &ms, NULL);
		if (!err && (ms > U32_MAX || (u32)ms % unit))
			err = -ERANGE;
		if (!err)
			steward_record_set(settings, id, (u32)ms / unit);
	}
	if (!err || !unit)
		return err;
	return steward_fail(error, err,
			    "%s takes %sa whole number from %u to %u, or a time such as 10m, not '%.40s'",
			    info->name, info->may_be_off ? "0 or " : "", info->min, info->max,
			    text);
}

int steward_watch_check_settings(const struct steward_record *settings,
				 struct steward_error *error)
{
	unsigned int id;
	int err;

	steward_record_for_each(settings, id) {
		err = steward_watch_check_setting(id, steward_record_get(settings, id), error);
		if (err)
			return err;
	}
	return 0;
}

void steward_watch_default_settings(struct steward_watch_settings *settings,
				    enum ib_steward_port_kind kind)
{
	unsigned int id;

	for (id = 1; id < STEWARD_SETTING_IDS; id++)
		*steward_setting(settings, id) = steward_settings[id].initial;
	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (steward_counters[id].on[kind].flags & STEWARD_COUNTER_ROUTINE)
			settings->thresholds[id] = 0;
	}
}

struct steward_limit steward_counter_limit(const struct steward_watch_settings *settings,
					   enum ib_steward_counter id,
					   enum steward_window_kind window)
{
	u32 threshold = settings->thresholds[id];

	if (window == STEWARD_WINDOW_SHORT)
		return (struct steward_limit){ threshold, settings->window_s };
	if (!threshold || !settings->long_thresholds[id])
		return (struct steward_limit){ 0, settings->long_windows_s[id] };
	/* Whoever has raised the short threshold puts up with a burst below it. */
	return (struct steward_limit){ max(threshold, settings->long_thresholds[id]),
				       settings->long_windows_s[id] };
}

/* What it means for a link that the counter has reached a limit. */
enum ib_steward_health steward_counter_severity(const struct steward_counter_place *place)
{
	return place->flags & STEWARD_COUNTER_WARNS ? IB_STEWARD_HEALTH_WARNING :
						      IB_STEWARD_HEALTH_CRITICAL;
}

/* A fault that is known counts for more than one that may be. */
enum ib_steward_health steward_health_worse(enum ib_steward_health a, enum ib_steward_health b)
{
	if (a == IB_STEWARD_HEALTH_CRITICAL || b == IB_STEWARD_HEALTH_CRITICAL)
		return IB_STEWARD_HEALTH_CRITICAL;
	if (a == IB_STEWARD_HEALTH_WARNING || b == IB_STEWARD_HEALTH_WARNING)
		return IB_STEWARD_HEALTH_WARNING;
	return a == IB_STEWARD_HEALTH_OK ? b : a;
}

static void describe_rate(char *text, size_t size, const char *prefix, u32 mbps)
{
	if (!(mbps % MBPS_PER_GBPS))
		snprintf(text, size, "%s%u Gb/s", prefix, mbps / MBPS_PER_GBPS);
	else
		snprintf(text, size, "%s%u Mb/s", prefix, mbps);
}

/* For a link that is up. With a @min_rate_mbps of 0, any rate will do. */
void steward_finding_of_rate(struct steward_finding *finding, u32 rate_mbps, u32 min_rate_mbps)
{
	*finding = (struct steward_finding) {
		.kind = IB_STEWARD_FINDING_KIND_RATE,
		.counter = STEWARD_NO_COUNTER,
		.wanted = "any",
	};
	steward_finding_set_values(finding, rate_mbps, min_rate_mbps);
	describe_rate(finding->found, sizeof(finding->found), "", rate_mbps);
	if (min_rate_mbps)
		describe_rate(finding->wanted, sizeof(finding->wanted), "at least ", min_rate_mbps);
	if (rate_mbps < min_rate_mbps)
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
}

void steward_finding_of_count(struct steward_finding *finding, u64 count,
			      struct steward_limit limit)
{
	steward_finding_set_values(finding, count, limit.threshold);
	finding->window_s = limit.window_s;
	steward_say(finding->found, "%llu in %u s", count, limit.window_s);
	if (limit.threshold == 1)
		steward_say(finding->wanted, "none");
	else
		steward_say(finding->wanted, "fewer than %u", limit.threshold);
}

void steward_finding_of_recovery(struct steward_finding *finding, u64 stable_s, u32 wanted_s)
{
	steward_finding_set_values(finding, stable_s, wanted_s);
	steward_say(finding->found, "stable for %llu s", stable_s);
	steward_say(finding->wanted, "%u s", wanted_s);
}

/* The first of @findings that explains @health, or NULL if that is ok. */
const struct steward_finding *steward_finding_cause(const struct steward_finding *findings,
						    size_t count, enum ib_steward_health health)
{
	size_t i;

	for (i = 0; health != IB_STEWARD_HEALTH_OK && i < count; i++) {
		if (findings[i].health == health)
			return &findings[i];
	}
	return NULL;
}

/* Its counter, or else its kind. The finding may be a newer module's. */
const char *steward_finding_subject(const struct steward_finding *finding)
{
	return steward_name_of(steward_counter_names, finding->counter) ?:
	       steward_name_of(steward_finding_kind_names, finding->kind) ?: "other";
}

/* Writes one clause, as snprintf() does. @peer names the far end, or is NULL. */
int steward_finding_describe(const struct steward_finding *finding, const char *peer, char *text,
			     size_t size)
{
	const char *advice = finding->advice;

	return snprintf(text, size, "%s%s%s: found %s, wanted %s%s%s%s",
			steward_finding_subject(finding), finding->far_end ? " at " : "",
			finding->far_end ? peer ?: "the far end" : "", finding->found,
			finding->wanted, advice ? " (" : "", advice ?: "", advice ? ")" : "");
}
