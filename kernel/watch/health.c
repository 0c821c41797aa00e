// SPDX-License-Identifier: GPL-2.0-only
/* Judging a port by what the watch has seen. Each function adds its findings to the verdict. */
#include <linux/slab.h>

#include "cc/cc.h"
#include "core/event.h"
#include "inform/inform.h"
#include "private.h"
#include "schema/hold.h"
#include "schema/port.h"
#include "trap/trap.h"

/* A poll this much overdue is stuck in the driver. */
#define STUCK_MS	(30 * MSEC_PER_SEC)

#define RESEAT		"clean and reseat both ends, then swap the transceivers"

/* @counter may be NULL. The caller fills in what was found and what was wanted. */
static struct steward_finding *steward_verdict_add(struct steward_verdict *verdict,
						   enum ib_steward_finding_kind kind,
						   enum ib_steward_health health,
						   const struct steward_counter *counter)
{
	struct steward_finding *finding = &verdict->findings[verdict->finding_count++];

	*finding = (struct steward_finding) {
		.kind = kind,
		.health = health,
		.counter = counter ? counter->id : STEWARD_NO_COUNTER,
		.far_end = counter && counter->far_end,
	};
	return finding;
}

static u64 seconds_since(u64 then_ms)
{
	return div_u64(steward_now_ms() - then_ms, MSEC_PER_SEC);
}

static void judge_down(const struct steward_watch *watch, const struct steward_verdict *verdict,
		       struct steward_finding *finding)
{
	finding->health = IB_STEWARD_HEALTH_CRITICAL;
	if (!watch->first_active_ms && verdict->grace_left_s) {
		finding->health = IB_STEWARD_HEALTH_WARNING;
		finding->advice = "it may still be coming up";
	} else if (!watch->cabled && steward_watch_in_use(watch)) {
		finding->advice =
			"it has never been up: if it has no cable, run 'ibsteward port leave-out'";
	}
}

/* Without a subnet manager it is no fault of this node, and would drain the whole cluster. */
static void judge_waiting(const struct steward_watch *watch, struct steward_verdict *verdict,
			  struct steward_finding *finding)
{
	if (watch->sm.waiting_ms)
		verdict->sm_wait_s = seconds_since(watch->sm.waiting_ms);
	verdict->sm_absent = !steward_sm_is_alive(watch);
	finding->health = IB_STEWARD_HEALTH_WARNING;
	finding->advice = "no subnet manager has brought it up";
	if (steward_sm_is_overdue(watch)) {
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
		finding->advice =
			"the subnet manager is alive but has not brought it up: see its log";
	}
}

static void judge_state(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	enum ib_port_state state = steward_watch_state(watch);
	struct steward_finding *finding;

	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_STATE,
				      IB_STEWARD_HEALTH_OK, NULL);
	steward_say(finding->wanted, "active");
	if (state == IB_PORT_NOP) {
		steward_say(finding->found, "no answer from the driver");
		finding->health = IB_STEWARD_HEALTH_UNKNOWN;
		return;
	}

	if (steward_state_is_active(state))
		state = IB_PORT_ACTIVE;
	steward_say(finding->found, "%s",
		    steward_name_of(steward_port_state_names, state) ?: "other");
	steward_finding_set_values(finding, state, IB_PORT_ACTIVE);
	if (state == IB_PORT_DOWN)
		judge_down(watch, verdict, finding);
	else if (state != IB_PORT_ACTIVE)
		judge_waiting(watch, verdict, finding);
}

static struct steward_finding *add_recovering(const struct steward_watch *watch,
					      const struct steward_counter *counter, u64 since_ms,
					      struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_RECOVERING,
				      IB_STEWARD_HEALTH_WARNING, counter);
	steward_finding_set_values(finding, seconds_since(since_ms), watch->settings.stable_s);
	steward_say(finding->found, "stable for %llu s", finding->found_value);
	steward_say(finding->wanted, "%u s", finding->wanted_value);
	return finding;
}

static void describe_count(struct steward_finding *finding, u64 count, struct steward_limit limit)
{
	steward_finding_set_values(finding, count, limit.threshold);
	finding->window_s = limit.window_s;
	steward_say(finding->found, "%llu in %u s", count, limit.window_s);
	if (limit.threshold == 1)
		steward_say(finding->wanted, "none");
	else
		steward_say(finding->wanted, "fewer than %u", limit.threshold);
}

static void judge_adapter(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (!watch->fatal_ms)
		return;
	if (seconds_since(watch->fatal_ms) >= watch->settings.window_s) {
		finding = add_recovering(watch, NULL, watch->fatal_ms, verdict);
		finding->advice = "its adapter had a fatal error";
		return;
	}
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_FATAL,
				      IB_STEWARD_HEALTH_CRITICAL, NULL);
	steward_say(finding->found, "a fatal error of the adapter");
	steward_say(finding->wanted, "none");
	finding->advice = "see the driver's lines in the kernel log";
}

static void judge_relapses(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_limit limit = {
		watch->settings.failures_threshold, watch->settings.failures_window_s
	};
	struct steward_finding *finding;

	if (!steward_limit_is_reached(limit, watch->failures.relapses))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_RELAPSE,
				      IB_STEWARD_HEALTH_CRITICAL, NULL);
	describe_count(finding, watch->failures.relapses, limit);
	steward_say(finding->found, "%llu failures in %u s", finding->found_value, limit.window_s);
	finding->advice = "repair the link, then run 'ibsteward port clear'";
}

static void judge_rehearsal(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (!watch->settings.rehearse)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_REHEARSAL,
				      IB_STEWARD_HEALTH_CRITICAL, NULL);
	steward_say(finding->found, "rehearse=1");
	steward_say(finding->wanted, "rehearse=0");
}

/* A slower cable looks just like a bad one, hence the setting. */
static void judge_downgrade(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_rate rate = steward_link_rate(steward_link_last(watch->port));
	struct steward_finding *finding;

	if (!steward_rate_is_below(rate, watch->peer.enabled))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_DOWNGRADED,
				      IB_STEWARD_HEALTH_OK, NULL);
	steward_rate_text(rate, finding->found);
	steward_rate_text(watch->peer.enabled, finding->wanted);
	steward_finding_set_values(finding, steward_rate_mbps(rate),
				   steward_rate_mbps(watch->peer.enabled));
	if (watch->settings.allow_downgrade)
		return;
	finding->health = IB_STEWARD_HEALTH_CRITICAL;
	finding->advice = "both ends enable that: reseat the cable, and check its rating";
}

static void judge_rate(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	const struct steward_link *link = steward_link_last(watch->port);
	int width = ib_width_enum_to_int(link->attr.active_width);
	int lanes = width - (int)watch->sampler.lost_lanes;
	struct steward_finding *finding;

	/* A link that is down has whatever rate its driver makes up. */
	if (steward_watch_state(watch) <= IB_PORT_DOWN)
		return;
	verdict->link_up = true;
	verdict->rate_mbps = steward_link_rate_mbps(link);
	if (lanes > 0 && lanes < width) {
		verdict->rate_mbps = verdict->rate_mbps / width * lanes;
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_WIDTH,
					      IB_STEWARD_HEALTH_WARNING, NULL);
		steward_say(finding->found, "%d lane%s", lanes, lanes == 1 ? "" : "s");
		steward_say(finding->wanted, "%d", width);
		steward_finding_set_values(finding, lanes, width);
		finding->advice = "check the cable, then bounce the link";
	}
	judge_downgrade(watch, verdict);
	steward_finding_of_rate(&verdict->findings[verdict->finding_count++], verdict->rate_mbps,
				watch->settings.min_rate_mbps);
}

static bool judge_limits(const struct steward_watch *watch, const struct steward_counter *counter,
			 struct steward_verdict *verdict)
{
	enum steward_window_kind kind;
	struct steward_finding *finding;

	for (kind = 0; kind < STEWARD_WINDOWS; kind++) {
		struct steward_limit limit = steward_counter_limit(&watch->settings, counter->id,
								   kind);

		if (!steward_limit_is_reached(limit, counter->windows[kind].judged))
			continue;
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_THRESHOLD,
					      steward_counter_severity(counter->place), counter);
		describe_count(finding, counter->windows[kind].judged, limit);
		return true;
	}
	return false;
}

static void judge_errors(const struct steward_watch *watch, const struct steward_counter *counter,
			 struct steward_verdict *verdict)
{
	bool link_downs = counter == &watch->near.counters[IB_STEWARD_COUNTER_LINK_DOWNS];
	u64 errors = counter->windows[STEWARD_WINDOW_SHORT].judged;
	struct steward_limit none = { 1, watch->settings.window_s };
	struct steward_finding *finding;

	/* A link is not stable while its errors go unseen. */
	if (judge_limits(watch, counter, verdict) || counter->overflowed)
		return;

	if (counter->alarm_ms) {
		add_recovering(watch, counter, counter->alarm_ms, verdict);
	} else if (link_downs && errors) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_FLAP,
					      IB_STEWARD_HEALTH_WARNING, counter);
		describe_count(finding, errors, none);
	} else if (link_downs && watch->outage_ended_ms && watch->flaps.active) {
		add_recovering(watch, counter, watch->outage_ended_ms, verdict);
	}
}

static void judge_counter_state(const struct steward_counter *counter,
				enum ib_steward_counter_state state,
				struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (state == IB_STEWARD_COUNTER_STATE_SATURATED) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_SATURATED,
					      IB_STEWARD_HEALTH_WARNING, counter);
		steward_say(finding->found, "saturated at %llu", counter->value);
		steward_say(finding->wanted, "counting");
		steward_finding_set_values(finding, counter->value, 0);
		finding->advice = steward_counter_clearing_advice(counter);
		if (counter->overflowed)
			finding->health = steward_counter_severity(counter->place);
		/* Events and the port's state count link-downs without it. */
		if (counter->id == IB_STEWARD_COUNTER_LINK_DOWNS)
			finding->health = IB_STEWARD_HEALTH_OK;
	} else if (state == IB_STEWARD_COUNTER_STATE_RESET) {
		/* Performance managers clear counters all day long. */
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_RESET,
					      IB_STEWARD_HEALTH_OK, counter);
		steward_finding_set_values(finding, seconds_since(counter->reset_ms), 0);
		steward_say(finding->found, "reset %llu s ago", finding->found_value);
		steward_say(finding->wanted, "counting");
	}
}

static void judge_readability(const struct steward_watch *watch, unsigned int unreadable,
			      struct steward_verdict *verdict)
{
	/* The timer wheel rounds a delay up by as much as a seventh. */
	bool stuck = steward_now_ms() > watch->due_ms + watch->settings.poll_ms / 7 + STUCK_MS;
	struct steward_finding *finding;

	if (!stuck && !unreadable && watch->near.has_pma)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_UNREADABLE,
				      IB_STEWARD_HEALTH_UNKNOWN, NULL);
	if (stuck) {
		steward_say(finding->found, "no answer from the driver for %llu s",
			    seconds_since(watch->polled_ms));
		steward_say(finding->wanted, "an answer");
	} else if (unreadable) {
		steward_say(finding->found, "%u counters that cannot be read", unreadable);
		steward_finding_set_values(finding, unreadable, 0);
		steward_say(finding->wanted, "none");
	} else {
		/* No fault, but whoever reads "ok" must know how little it rests on. */
		steward_say(finding->found, "a function without error counters");
		steward_say(finding->wanted, "any");
		finding->health = IB_STEWARD_HEALTH_OK;
	}
}

/* A counter whose threshold is 0 has no say in the port's health. */
static void judge_counters(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	const struct steward_counter *counter;
	const struct steward_end *end;
	unsigned int unreadable = 0;

	steward_for_each_end(watch, end) {
		steward_for_each_counter(end, counter) {
			enum ib_steward_counter_state state = steward_counter_state(watch, counter);

			if (!watch->settings.thresholds[counter->id])
				continue;
			judge_errors(watch, counter, verdict);
			judge_counter_state(counter, state, verdict);
			/* A far end that does not answer leaves the near end to be judged alone. */
			unreadable += !counter->far_end && counter->unreadable &&
				      state == IB_STEWARD_COUNTER_STATE_UNREADABLE;
		}
	}
	judge_readability(watch, unreadable, verdict);
}

static bool is_damage(const struct steward_finding *finding)
{
	return finding->kind == IB_STEWARD_FINDING_KIND_THRESHOLD &&
	       finding->health == IB_STEWARD_HEALTH_CRITICAL &&
	       finding->counter != IB_STEWARD_COUNTER_LINK_DOWNS;
}

/* Only with the far end in sight does it mean anything which end has counted the errors. */
static void advise(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding, *end = verdict->findings + verdict->finding_count;
	struct steward_finding *damage = NULL;
	bool near = false, far = false;

	for (finding = verdict->findings; finding < end; finding++) {
		near |= is_damage(finding) && !finding->far_end;
		far |= is_damage(finding) && finding->far_end;
	}
	for (finding = verdict->findings; watch->peer.id.guid && finding < end; finding++) {
		if (finding->kind != IB_STEWARD_FINDING_KIND_THRESHOLD)
			continue;
		if (finding->counter == IB_STEWARD_COUNTER_FEC_UNCORRECTABLE)
			finding->advice = "the link is wearing out: repair it when convenient";
		else if (finding->counter == IB_STEWARD_COUNTER_LINK_DOWNS)
			finding->advice = "the link keeps dropping: replace the cable";
		else if (is_damage(finding) && !damage)
			damage = finding;
	}
	if (damage && near && far)
		damage->advice = "both directions are bad: replace the cable";
	else if (damage && far)
		damage->advice = "what this port sends arrives damaged: " RESEAT;
	else if (damage)
		damage->advice = "what this port receives is damaged: " RESEAT;
}

/* No fault of this node, but whoever reads "ok" must know that it is about one direction. */
static void judge_peer(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	static const char *const obstacles[] = {
		[IB_STEWARD_PEER_STATE_NO_SA] = "an SA that does not answer",
		[IB_STEWARD_PEER_STATE_HIDDEN] = "an SA that hides the far end",
		[IB_STEWARD_PEER_STATE_SILENT] = "a far end that does not answer",
	};
	const char *obstacle = obstacles[steward_peer_state(watch)];
	struct steward_finding *finding;

	if (!obstacle)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_PEER, IB_STEWARD_HEALTH_OK,
				      NULL);
	steward_say(finding->found, "%s", obstacle);
	steward_say(finding->wanted, "any");
	finding->advice = "only this end is judged";
}

/* Errors during bring-up are not held against a link, but do not show it to be well either. */
static void judge_grace(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	const struct steward_counter *counter;
	struct steward_finding *finding;
	const struct steward_end *end;
	bool too_many = false;
	u64 forgiven = 0;

	steward_for_each_end(watch, end) {
		steward_for_each_counter(end, counter) {
			const struct steward_window *window =
				&counter->windows[STEWARD_WINDOW_SHORT];
			u32 threshold = watch->settings.thresholds[counter->id];

			if (!threshold || window->errors == window->judged)
				continue;
			forgiven += window->errors - window->judged;
			too_many |= window->errors >= threshold;
		}
	}
	if (!forgiven)
		return;

	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_GRACE,
				      IB_STEWARD_HEALTH_OK, NULL);
	steward_finding_set_values(finding, forgiven, 0);
	steward_say(finding->found, "%llu errors or flaps during bring-up", forgiven);
	steward_say(finding->wanted, "any number");
	if (too_many && verdict->grace_left_s) {
		finding->health = IB_STEWARD_HEALTH_WARNING;
		steward_say(finding->wanted, "no more after it");
	}
}

static void judge_traps(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (!steward_trap_check_auto(watch->port, &verdict->trap_obstacle))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_TRAPS,
				      IB_STEWARD_HEALTH_WARNING, NULL);
	steward_say(finding->found, "no way to send them");
	steward_say(finding->wanted, "one, or auto_trap=0");
	finding->advice = verdict->trap_obstacle.text;
}

/* Other congestion settings than were asked for slow a node down, but do not stop it. */
static void judge_profile(struct steward_port *port, struct steward_verdict *verdict)
{
	const struct steward_field *fields = steward_hold_status_schema.fields;
	struct steward_hold_status hold;
	struct steward_finding *finding;

	if (!steward_hold_get_status(port, &hold))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_PROFILE,
				      IB_STEWARD_HEALTH_OK, NULL);
	steward_say(finding->found, "%s",
		    steward_name_of(fields[IB_STEWARD_A_HOLD_STATUS_STATE].names, hold.state));
	steward_say(finding->wanted, "held");
	if (hold.state == IB_STEWARD_HOLD_STATE_HELD || hold.state == IB_STEWARD_HOLD_STATE_WAITING)
		return;

	finding->health = IB_STEWARD_HEALTH_WARNING;
	verdict->hold_detail = hold.detail;
	if (verdict->hold_detail.text[0])
		finding->advice = verdict->hold_detail.text;
}

/* Lets go of what has passed. */
void steward_health_age(struct steward_watch *watch)
{
	const struct steward_watch_settings *settings = &watch->settings;
	u64 now_ms = steward_now_ms();

	steward_counters_age(watch, now_ms);
	steward_expire(&watch->outage_ended_ms, now_ms, settings->stable_s);
	if (READ_ONCE(watch->fatal))
		watch->fatal_ms = now_ms;
	steward_expire(&watch->fatal_ms, now_ms, max(settings->window_s, settings->stable_s));
}

void steward_health_forget(struct steward_watch *watch)
{
	lockdep_assert_held(&watch->port->lock);
	steward_counters_forget(watch);
	watch->outage_ended_ms = 0;
	WRITE_ONCE(watch->fatal, false);
	watch->fatal_ms = 0;
	memset(&watch->failures, 0, sizeof(watch->failures));
	watch->restored = true;
	steward_evidence_changed();
}

static void judge(struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_port *port = watch->port;
	unsigned int i;
	bool in_use;

	memset(verdict, 0, offsetof(struct steward_verdict, findings));
	mutex_lock(&port->lock);
	steward_health_age(watch);
	if (watch->first_active_ms)
		verdict->watched_s = seconds_since(watch->first_active_ms);
	verdict->been_active = watch->first_active_ms;
	verdict->grace_left_s = DIV_ROUND_UP(steward_watch_grace_left_ms(watch, steward_now_ms()),
					     MSEC_PER_SEC);
	judge_rehearsal(watch, verdict);
	judge_adapter(watch, verdict);
	judge_state(watch, verdict);
	judge_rate(watch, verdict);
	judge_counters(watch, verdict);
	advise(watch, verdict);
	judge_peer(watch, verdict);
	judge_grace(watch, verdict);
	judge_relapses(watch, verdict);
	judge_traps(watch, verdict);
	in_use = steward_watch_in_use(watch);
	mutex_unlock(&port->lock);
	judge_profile(port, verdict);

	for (i = 0; in_use && i < verdict->finding_count; i++)
		verdict->health = steward_health_worse(verdict->health,
						       verdict->findings[i].health);
}

struct steward_verdict *steward_watch_judge(struct steward_port *port)
{
	struct steward_verdict *verdict = kmalloc(sizeof(*verdict), GFP_KERNEL);

	if (verdict)
		judge(port->watch, verdict);
	return verdict;
}

/* The one place where a port's health changes. @cause is NULL if it is now ok. */
static void health_changed(struct steward_watch *watch, enum ib_steward_health previous,
			   const struct steward_finding *cause)
{
	const struct steward_health_change change = {
		.health = watch->health,
		.previous = previous,
		.cause = cause,
		.peer_guid = watch->peer.id.guid,
		.peer_port = watch->peer.id.port,
		.peer_description = watch->peer.id.description,
	};

	lockdep_assert_held(&watch->port->lock);
	steward_inform_health(watch->port, &change);
	steward_evidence_changed();
	steward_port_log(info, watch->port, "health was %s and is %s%s%s",
			 steward_name_of(steward_health_names, previous),
			 steward_name_of(steward_health_names, watch->health),
			 cause ? ": " : "", cause ? steward_finding_subject(cause) : "");
}

static bool has_finding(const struct steward_verdict *verdict, enum ib_steward_finding_kind kind,
			enum ib_steward_health health)
{
	unsigned int i;

	for (i = 0; i < verdict->finding_count; i++) {
		if (verdict->findings[i].kind == kind && verdict->findings[i].health == health)
			return true;
	}
	return false;
}

/*
 * A drained node sends nothing, so its link looks well until it is back at
 * work. Relapses therefore do not expire. Outages have the long window instead.
 */
static void count_failure(struct steward_watch *watch, const struct steward_verdict *verdict)
{
	struct steward_limit limit = {
		watch->settings.failures_threshold, watch->settings.failures_window_s
	};
	struct steward_failures *failures = &watch->failures;

	if (!has_finding(verdict, IB_STEWARD_FINDING_KIND_THRESHOLD, IB_STEWARD_HEALTH_CRITICAL) &&
	    !has_finding(verdict, IB_STEWARD_FINDING_KIND_SATURATED, IB_STEWARD_HEALTH_CRITICAL) &&
	    !has_finding(verdict, IB_STEWARD_FINDING_KIND_FATAL, IB_STEWARD_HEALTH_CRITICAL)) {
		failures->failing &= has_finding(verdict, IB_STEWARD_FINDING_KIND_RECOVERING,
						 IB_STEWARD_HEALTH_WARNING);
		return;
	}
	if (failures->failing)
		return;
	failures->failing = true;
	steward_window_add(&failures->window, steward_now_ms(), limit.window_s * MSEC_PER_SEC, 1,
			   true);
	if (steward_limit_is_reached(limit, failures->window.errors))
		failures->relapses = failures->window.errors;
}

static noinline_for_stack void announce_rate(struct steward_watch *watch, u32 rate_mbps)
{
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   IB_STEWARD_WATCH_EVENT_KIND_RATE_CHANGE);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_RATE_MBPS, rate_mbps);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_PREVIOUS_RATE_MBPS, watch->rate_mbps);
	steward_peer_name_in_event(watch, &event);
	steward_event_record(watch->port, &event, NULL);
}

/* For the poll alone, without the port's lock. */
void steward_health_review(struct steward_watch *watch)
{
	struct steward_verdict *verdict = &watch->verdict;
	enum ib_steward_health previous = watch->health;

	judge(watch, verdict);
	mutex_lock(&watch->port->lock);
	if (verdict->rate_mbps && steward_state_is_active(steward_watch_state(watch))) {
		if (watch->rate_mbps && watch->rate_mbps != verdict->rate_mbps)
			announce_rate(watch, verdict->rate_mbps);
		watch->rate_mbps = verdict->rate_mbps;
	}
	count_failure(watch, verdict);
	watch->health = verdict->health;
	if (watch->health != previous)
		health_changed(watch, previous,
			       steward_finding_cause(verdict->findings, verdict->finding_count,
						     verdict->health));
	mutex_unlock(&watch->port->lock);
}
