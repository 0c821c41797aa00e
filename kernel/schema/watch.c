// SPDX-License-Identifier: GPL-2.0-only
#include "watch.h"

#define MIN_POLL_MS	10
#define MAX_POLL_MS	3600000
/* A week, whose milliseconds fit in 32 bits. */
#define MAX_PERIOD_S	604800
#define MBPS_PER_GBPS	1000

const struct steward_name steward_counter_names[] = {
	{ IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS, "link_integrity_errors" },
	{ IB_STEWARD_COUNTER_BUFFER_OVERRUNS, "buffer_overruns" },
	{ IB_STEWARD_COUNTER_SYMBOL_ERRORS, "symbol_errors" },
	{ IB_STEWARD_COUNTER_LINK_RECOVERIES, "link_recoveries" },
	{ IB_STEWARD_COUNTER_RECEIVE_ERRORS, "receive_errors" },
	{ IB_STEWARD_COUNTER_LINK_DOWNS, "link_downs" },
	{ IB_STEWARD_COUNTER_PKEY_VIOLATIONS, "pkey_violations" },
	{ IB_STEWARD_COUNTER_QKEY_VIOLATIONS, "qkey_violations" },
	{}
};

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
	{ STEWARD_FINDING_MISSING, "missing" },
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
	{}
};

#define THRESHOLD(counter)	STEWARD_THRESHOLD_OF(IB_STEWARD_COUNTER_##counter)

static const struct steward_field settings_fields[] = {
	[STEWARD_SETTING(POLL_MS)] = STEWARD_FIELD("poll_ms", 32, UINT),
	[STEWARD_SETTING(WINDOW_S)] = STEWARD_FIELD("window_s", 32, UINT),
	[STEWARD_SETTING(GRACE_S)] = STEWARD_FIELD("grace_s", 32, UINT),
	[STEWARD_SETTING(STABLE_S)] = STEWARD_FIELD("stable_s", 32, UINT),
	[STEWARD_SETTING(AUTO_TRAP)] = STEWARD_FIELD("auto_trap", 1, BOOL),
	[STEWARD_SETTING(THRESHOLD_TRAP)] = STEWARD_FIELD("threshold_trap", 1, BOOL),
	[STEWARD_SETTING(AUTO_CLEAR)] = STEWARD_FIELD("auto_clear", 1, BOOL),
	[STEWARD_SETTING(IN_USE)] = STEWARD_FIELD("in_use", 1, BOOL),
	[STEWARD_SETTING(MIN_RATE_MBPS)] = STEWARD_FIELD("min_rate_mbps", 32, UINT),
	[THRESHOLD(LINK_INTEGRITY_ERRORS)] =
		STEWARD_FIELD("link_integrity_errors_threshold", 32, UINT),
	[THRESHOLD(BUFFER_OVERRUNS)] = STEWARD_FIELD("buffer_overruns_threshold", 32, UINT),
	[THRESHOLD(SYMBOL_ERRORS)] = STEWARD_FIELD("symbol_errors_threshold", 32, UINT),
	[THRESHOLD(LINK_RECOVERIES)] = STEWARD_FIELD("link_recoveries_threshold", 32, UINT),
	[THRESHOLD(RECEIVE_ERRORS)] = STEWARD_FIELD("receive_errors_threshold", 32, UINT),
	[THRESHOLD(LINK_DOWNS)] = STEWARD_FIELD("link_downs_threshold", 32, UINT),
	[THRESHOLD(PKEY_VIOLATIONS)] = STEWARD_FIELD("pkey_violations_threshold", 32, UINT),
	[THRESHOLD(QKEY_VIOLATIONS)] = STEWARD_FIELD("qkey_violations_threshold", 32, UINT),
};

const struct steward_schema steward_watch_settings_schema =
	STEWARD_SCHEMA("port set", settings_fields);

static const struct steward_field status_fields[] = {
	[IB_STEWARD_A_WATCH_STATUS_HEALTH] =
		STEWARD_FIELD("health", 32, NAMED, .names = steward_health_names),
	[IB_STEWARD_A_WATCH_STATUS_RATE_MBPS] = STEWARD_FIELD("rate_mbps", 32, UINT),
	[IB_STEWARD_A_WATCH_STATUS_GRACE_LEFT_S] = STEWARD_FIELD("grace_left_s", 32, UINT),
	[IB_STEWARD_A_WATCH_STATUS_FLAPS] = STEWARD_FIELD("flaps", 64, UINT),
	[IB_STEWARD_A_WATCH_STATUS_FLAPS_OF_UNKNOWN_LENGTH] =
		STEWARD_FIELD("flaps_of_unknown_length", 64, UINT),
	[IB_STEWARD_A_WATCH_STATUS_FLAP_TOTAL_MS] = STEWARD_FIELD("flap_total_ms", 64, UINT),
	[IB_STEWARD_A_WATCH_STATUS_LAST_DOWN_TIME_MS] =
		STEWARD_FIELD("last_down_time_ms", 64, UINT),
};

const struct steward_schema steward_watch_status_schema =
	STEWARD_SCHEMA("watch status", status_fields, .pad = IB_STEWARD_A_WATCH_STATUS_PAD);

static const struct steward_field counter_fields[] = {
	[IB_STEWARD_A_WATCH_COUNTER_COUNTER] =
		STEWARD_FIELD("counter", 32, NAMED, .names = steward_counter_names),
	[IB_STEWARD_A_WATCH_COUNTER_STATE] =
		STEWARD_FIELD("state", 32, NAMED, .names = steward_counter_state_names),
	[IB_STEWARD_A_WATCH_COUNTER_VALUE] = STEWARD_FIELD("value", 64, UINT),
	[IB_STEWARD_A_WATCH_COUNTER_TOTAL] = STEWARD_FIELD("total", 64, UINT),
	[IB_STEWARD_A_WATCH_COUNTER_IN_WINDOW] = STEWARD_FIELD("in_window", 64, UINT),
	[IB_STEWARD_A_WATCH_COUNTER_RESETS] = STEWARD_FIELD("resets", 64, UINT),
};

const struct steward_schema steward_watch_counter_schema =
	STEWARD_SCHEMA("counter", counter_fields, .pad = IB_STEWARD_A_WATCH_COUNTER_PAD);

static const struct steward_field event_fields[] = {
	[IB_STEWARD_A_WATCH_EVENT_EVENT] = STEWARD_FIELD("event", 32, NAMED, .names = event_names),
	[IB_STEWARD_A_WATCH_EVENT_COUNTER] =
		STEWARD_FIELD("counter", 32, NAMED, .names = steward_counter_names),
	[IB_STEWARD_A_WATCH_EVENT_VALUE] = STEWARD_FIELD("value", 64, UINT),
	[IB_STEWARD_A_WATCH_EVENT_PREVIOUS] = STEWARD_FIELD("previous", 64, UINT),
	[IB_STEWARD_A_WATCH_EVENT_INCREASE] = STEWARD_FIELD("increase", 64, UINT),
	[IB_STEWARD_A_WATCH_EVENT_IN_WINDOW] = STEWARD_FIELD("in_window", 64, UINT),
	[IB_STEWARD_A_WATCH_EVENT_THRESHOLD] = STEWARD_FIELD("threshold", 32, UINT),
	[IB_STEWARD_A_WATCH_EVENT_WINDOW_S] = STEWARD_FIELD("window_s", 32, UINT),
	[IB_STEWARD_A_WATCH_EVENT_DOWN_TIME_MS] = STEWARD_FIELD("down_time_ms", 64, UINT),
	[IB_STEWARD_A_WATCH_EVENT_LENGTH_KNOWN] = STEWARD_FIELD("length_known", 1, BOOL),
	[IB_STEWARD_A_WATCH_EVENT_LENGTH_MS] = STEWARD_FIELD("length_ms", 64, UINT),
};

const struct steward_schema steward_watch_event_schema =
	STEWARD_SCHEMA("watch event", event_fields, .pad = IB_STEWARD_A_WATCH_EVENT_PAD);

/* The settings that allow less than their width does. */
static const struct {
	u32 lowest;
	u32 highest;
} ranges[] = {
	[STEWARD_SETTING(POLL_MS)] = { MIN_POLL_MS, MAX_POLL_MS },
	[STEWARD_SETTING(WINDOW_S)] = { 1, MAX_PERIOD_S },
	[STEWARD_SETTING(GRACE_S)] = { 0, MAX_PERIOD_S },
	[STEWARD_SETTING(STABLE_S)] = { 0, MAX_PERIOD_S },
};

/**
 * steward_watch_check_setting - refuse a value that fits its field but not the watch
 * @id: a field of the settings schema
 * @value: what it would become
 * @error: why not
 *
 * Return: 0 or -ERANGE.
 */
int steward_watch_check_setting(unsigned int id, u64 value, struct steward_error *error)
{
	if (id >= ARRAY_SIZE(ranges) || (value >= ranges[id].lowest && value <= ranges[id].highest))
		return 0;
	return steward_fail(error, -ERANGE, "%s must be from %u to %u, not %llu",
			    settings_fields[id].name, ranges[id].lowest, ranges[id].highest, value);
}

/**
 * steward_watch_check_settings - steward_watch_check_setting() on all that are present
 * @settings: of the settings schema
 * @error: why not
 *
 * Return: 0 or -ERANGE.
 */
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

/**
 * steward_health_worse - combine two verdicts
 * @a: one
 * @b: the other
 *
 * Return: the worse. A fault that is known counts for more than one that may be.
 */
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

/**
 * steward_finding_of_rate - judge the rate of a link that is up
 * @finding: filled in
 * @rate_mbps: what it runs at
 * @min_rate_mbps: what it should, or 0 for any
 */
void steward_finding_of_rate(struct steward_finding *finding, u32 rate_mbps, u32 min_rate_mbps)
{
	*finding = (struct steward_finding) {
		.kind = IB_STEWARD_FINDING_KIND_RATE,
		.counter = STEWARD_NO_COUNTER,
		.wanted = "any",
	};
	describe_rate(finding->found, sizeof(finding->found), "", rate_mbps);
	if (min_rate_mbps)
		describe_rate(finding->wanted, sizeof(finding->wanted), "at least ", min_rate_mbps);
	if (rate_mbps < min_rate_mbps)
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
}

/**
 * steward_finding_describe - put a finding into one clause
 * @finding: perhaps from a newer module
 * @text: where it goes
 * @size: of @text
 *
 * Return: what snprintf() does.
 */
int steward_finding_describe(const struct steward_finding *finding, char *text, size_t size)
{
	const char *subject = steward_name_of(steward_counter_names, finding->counter);
	const char *advice = finding->advice;

	if (!subject)
		subject = steward_name_of(steward_finding_kind_names, finding->kind);
	return snprintf(text, size, "%s: found %s, wanted %s%s%s%s", subject ?: "other",
			finding->found, finding->wanted, advice ? " (" : "", advice ?: "",
			advice ? ")" : "");
}
