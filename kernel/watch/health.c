// SPDX-License-Identifier: GPL-2.0-only
/* Judging a port by what the watch has seen. */
#include <linux/slab.h>

#include "cc/hold.h"
#include "state.h"
#include "trap/trap.h"
#include "schema/port.h"

#define HOLD(field)	IB_STEWARD_A_HOLD_STATUS_##field

/* A poll this much overdue is stuck in the driver. */
#define STUCK_MS	(30 * MSEC_PER_SEC)

/**
 * struct judgement - a report in the making
 * @watch: locked
 * @report: gets the findings
 * @now_ms: the moment it is about
 */
struct judgement {
	const struct steward_watch *watch;
	struct steward_watch_report *report;
	u64 now_ms;
};

static struct steward_finding *add_finding(struct judgement *judgement,
					   enum ib_steward_finding_kind kind,
					   enum ib_steward_health health, u32 counter)
{
	struct steward_watch_report *report = judgement->report;
	struct steward_finding *finding = &report->findings[report->finding_count++];

	finding->kind = kind;
	finding->health = health;
	finding->counter = counter;
	return finding;
}

static void judge_state(struct judgement *judgement)
{
	const struct steward_watch *watch = judgement->watch;
	struct steward_finding *finding;

	finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_STATE, IB_STEWARD_HEALTH_OK,
			      STEWARD_NO_COUNTER);
	steward_say(finding->wanted, "active");
	if (watch->state == IB_PORT_NOP) {
		steward_say(finding->found, "no answer from the driver");
		finding->health = IB_STEWARD_HEALTH_UNKNOWN;
	} else if (watch->state == IB_PORT_DOWN) {
		steward_say(finding->found, "down");
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
		if (!watch->been_active && steward_watch_grace_left_ms(watch, judgement->now_ms)) {
			finding->health = IB_STEWARD_HEALTH_WARNING;
			finding->advice = "it may still be coming up";
		}
	} else if (steward_state_is_active(watch->state)) {
		steward_say(finding->found, "active");
	} else {
		/* No fault of this node: draining for it would drain the whole cluster. */
		steward_say(finding->found, "%s",
			    steward_name_of(steward_port_state_names, watch->state) ?: "other");
		finding->health = IB_STEWARD_HEALTH_WARNING;
		finding->advice = "no subnet manager has brought it up";
	}
}

static void judge_rate(struct judgement *judgement)
{
	const struct steward_watch *watch = judgement->watch;
	struct steward_watch_report *report = judgement->report;
	u32 wanted = steward_watch_setting(watch, STEWARD_SETTING(MIN_RATE_MBPS));

	/* A link that is down has whatever rate its driver makes up. */
	if (watch->state <= IB_PORT_DOWN)
		return;
	steward_record_set(&report->status, IB_STEWARD_A_WATCH_STATUS_RATE_MBPS, watch->rate_mbps);
	steward_finding_of_rate(&report->findings[report->finding_count++], watch->rate_mbps,
				wanted);
}

/*
 * Key violations are another node's doing. Omni-Path's link integrity errors
 * are replays, which a sound link has too.
 */
static enum ib_steward_health health_at_threshold(const struct steward_port *port,
						  enum ib_steward_counter id)
{
	if (steward_counter_is_key(id) ||
	    (id == IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS && port->wire == STEWARD_WIRE_OPA))
		return IB_STEWARD_HEALTH_WARNING;
	return IB_STEWARD_HEALTH_CRITICAL;
}

static void judge_errors(struct judgement *judgement, enum ib_steward_counter id, u32 threshold)
{
	const struct steward_watch *watch = judgement->watch;
	const struct steward_counter *counter = &watch->counters[id];
	u32 window_s = steward_watch_setting(watch, STEWARD_SETTING(WINDOW_S));
	struct steward_finding *finding;

	if (counter->window.judged >= threshold) {
		finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_THRESHOLD,
				      health_at_threshold(watch->port, id), id);
		steward_say(finding->found, "%llu in %u s", counter->window.judged, window_s);
		if (threshold > 1)
			steward_say(finding->wanted, "fewer than %u", threshold);
		else
			steward_say(finding->wanted, "none");
	} else if (counter->alarm_ms) {
		finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_RECOVERING,
				      IB_STEWARD_HEALTH_WARNING, id);
		steward_say(finding->found, "stable for %llu s",
			    div_u64(judgement->now_ms - counter->alarm_ms, MSEC_PER_SEC));
		steward_say(finding->wanted, "%u s",
			    steward_watch_setting(watch, STEWARD_SETTING(STABLE_S)));
	} else if (id == IB_STEWARD_COUNTER_LINK_DOWNS && counter->window.judged) {
		finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_FLAP,
				      IB_STEWARD_HEALTH_WARNING, id);
		steward_say(finding->found, "%llu in %u s", counter->window.judged, window_s);
		steward_say(finding->wanted, "none");
	}
}

static void judge_counter_state(struct judgement *judgement, enum ib_steward_counter id)
{
	const struct steward_counter *counter = &judgement->watch->counters[id];
	enum ib_steward_counter_state state = steward_counter_state(counter);
	struct steward_finding *finding;

	if (state == IB_STEWARD_COUNTER_STATE_SATURATED) {
		finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_SATURATED,
				      IB_STEWARD_HEALTH_WARNING, id);
		steward_say(finding->found, "saturated at %llu", counter->value);
		steward_say(finding->wanted, "counting");
		finding->advice = steward_clearing_advice(judgement->watch, id);
	} else if (state == IB_STEWARD_COUNTER_STATE_RESET) {
		/* Performance managers clear counters all day long. */
		finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_RESET,
				      IB_STEWARD_HEALTH_OK, id);
		steward_say(finding->found, "reset %llu s ago",
			    div_u64(judgement->now_ms - counter->reset_ms, MSEC_PER_SEC));
		steward_say(finding->wanted, "counting");
	}
}

static void judge_readability(struct judgement *judgement, unsigned int unreadable)
{
	/* The timer wheel rounds a delay up by as much as a seventh. */
	u64 late_ms = div_u64(steward_watch_setting(judgement->watch, STEWARD_SETTING(POLL_MS)), 7);
	bool stuck = judgement->now_ms > judgement->watch->due_ms + late_ms + STUCK_MS;
	struct steward_finding *finding;

	if (!unreadable && !stuck)
		return;
	finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_UNREADABLE,
			      IB_STEWARD_HEALTH_UNKNOWN, STEWARD_NO_COUNTER);
	if (stuck)
		steward_say(finding->found, "no answer from the driver for %llu s",
			    div_u64(judgement->now_ms - judgement->watch->polled_ms, MSEC_PER_SEC));
	else
		steward_say(finding->found, "%u counters that cannot be read", unreadable);
	steward_say(finding->wanted, stuck ? "an answer" : "none");
}

/* A counter whose threshold is 0 has no say in the port's health. */
static void judge_counters(struct judgement *judgement)
{
	const struct steward_watch *watch = judgement->watch;
	struct steward_finding *finding;
	unsigned int id, unreadable = 0;
	u64 forgiven = 0;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		const struct steward_counter *counter = &watch->counters[id];
		u32 threshold = steward_watch_setting(watch, STEWARD_THRESHOLD_OF(id));

		if (!threshold)
			continue;
		judge_errors(judgement, id, threshold);
		judge_counter_state(judgement, id);
		unreadable += counter->unreadable;
		forgiven += counter->window.errors - counter->window.judged;
	}
	judge_readability(judgement, unreadable);
	if (!forgiven)
		return;
	finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_GRACE, IB_STEWARD_HEALTH_OK,
			      STEWARD_NO_COUNTER);
	steward_say(finding->found, "%llu errors or flaps during bring-up", forgiven);
	steward_say(finding->wanted, "any number");
}

/* Other congestion settings than were asked for slow a node down, but do not stop it. */
static void judge_profile(struct judgement *judgement)
{
	struct steward_watch_report *report = judgement->report;
	const struct steward_record *hold = &report->hold;
	u32 state = steward_record_get(hold, HOLD(STATE));
	struct steward_finding *finding;

	if (!hold->present)
		return;
	finding = add_finding(judgement, IB_STEWARD_FINDING_KIND_PROFILE, IB_STEWARD_HEALTH_OK,
			      STEWARD_NO_COUNTER);
	steward_say(finding->found, "%s",
		    steward_name_of(hold->schema->fields[HOLD(STATE)].names, state));
	steward_say(finding->wanted, "held");
	if (state == IB_STEWARD_HOLD_STATE_HELD || state == IB_STEWARD_HOLD_STATE_WAITING)
		return;

	finding->health = IB_STEWARD_HEALTH_WARNING;
	memcpy(report->hold_detail, steward_record_bytes(hold, HOLD(DETAIL)), STEWARD_RECORD_BYTES);
	if (report->hold_detail[0])
		finding->advice = report->hold_detail;
}

static enum ib_steward_health judge(struct judgement *judgement)
{
	const struct steward_watch_report *report = judgement->report;
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	unsigned int i;

	judge_state(judgement);
	judge_rate(judgement);
	judge_counters(judgement);
	judge_profile(judgement);
	if (!steward_watch_setting(judgement->watch, STEWARD_SETTING(IN_USE)))
		return IB_STEWARD_HEALTH_OK;
	for (i = 0; i < report->finding_count; i++)
		health = steward_health_worse(health, report->findings[i].health);
	return health;
}

static void report_status(struct judgement *judgement)
{
	struct steward_record *status = &judgement->report->status;
	const struct steward_watch *watch = judgement->watch;
	u32 grace_ms = steward_watch_grace_left_ms(watch, judgement->now_ms);

	steward_record_init(status, &steward_watch_status_schema);
	steward_record_set(status, IB_STEWARD_A_WATCH_STATUS_HEALTH, judge(judgement));
	steward_record_set(status, IB_STEWARD_A_WATCH_STATUS_GRACE_LEFT_S,
			   DIV_ROUND_UP(grace_ms, MSEC_PER_SEC));
	steward_record_set(status, IB_STEWARD_A_WATCH_STATUS_FLAPS, watch->flap_count);
	steward_record_set(status, IB_STEWARD_A_WATCH_STATUS_FLAPS_OF_UNKNOWN_LENGTH,
			   watch->untimed_flaps);
	steward_record_set(status, IB_STEWARD_A_WATCH_STATUS_FLAP_TOTAL_MS, watch->flap_total_ms);
	if (watch->last_down_time_ms)
		steward_record_set(status, IB_STEWARD_A_WATCH_STATUS_LAST_DOWN_TIME_MS,
				   watch->last_down_time_ms);
}

/* What is not known is left out: it is not zero. */
static void report_counter(const struct steward_counter *counter, enum ib_steward_counter id,
			   struct steward_record *record)
{
	steward_record_init(record, &steward_watch_counter_schema);
	steward_record_set(record, IB_STEWARD_A_WATCH_COUNTER_COUNTER, id);
	steward_record_set(record, IB_STEWARD_A_WATCH_COUNTER_STATE,
			   steward_counter_state(counter));
	if (counter->known && !counter->unreadable)
		steward_record_set(record, IB_STEWARD_A_WATCH_COUNTER_VALUE, counter->value);
	if (!counter->known && !counter->total)
		return;
	steward_record_set(record, IB_STEWARD_A_WATCH_COUNTER_TOTAL, counter->total);
	steward_record_set(record, IB_STEWARD_A_WATCH_COUNTER_IN_WINDOW, counter->window.errors);
	steward_record_set(record, IB_STEWARD_A_WATCH_COUNTER_RESETS, counter->resets);
}

struct steward_watch_report *steward_watch_report(struct steward_port *port)
{
	struct judgement judgement = { .watch = port->watch };
	struct steward_watch_report *report;
	unsigned int id;

	if (!port->watch)
		return ERR_PTR(-EOPNOTSUPP);
	report = kvzalloc(sizeof(*report), GFP_KERNEL);
	if (!report)
		return ERR_PTR(-ENOMEM);
	judgement.report = report;
	steward_hold_status(port, &report->hold);

	mutex_lock(&port->lock);
	judgement.now_ms = steward_watch_now_ms();
	steward_counters_age(port->watch, judgement.now_ms);
	report->settings = port->watch->settings;
	steward_record_set(&report->settings, STEWARD_SETTING(AUTO_TRAP),
			   steward_trap_get_auto(port));
	report_status(&judgement);
	for (id = 0; id < STEWARD_COUNTERS; id++)
		report_counter(&port->watch->counters[id], id, &report->counters[id]);
	mutex_unlock(&port->lock);
	return report;
}
