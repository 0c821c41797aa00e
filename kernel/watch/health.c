// SPDX-License-Identifier: GPL-2.0-only
/* Judging a port by what the watch has seen. Each function adds its findings to the verdict. */
#include <linux/slab.h>

#include "cc/cc.h"
#include "private.h"
#include "schema/hold.h"
#include "schema/port.h"

/* A poll this much overdue is stuck in the driver. */
#define STUCK_MS	(30 * MSEC_PER_SEC)

/* @counter may be NULL. The caller fills in what was found and what was wanted. */
struct steward_finding *steward_verdict_add(struct steward_verdict *verdict,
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
	} else if (state == IB_PORT_DOWN) {
		steward_say(finding->found, "down");
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
		if (!watch->been_active && verdict->grace_left_s) {
			finding->health = IB_STEWARD_HEALTH_WARNING;
			finding->advice = "it may still be coming up";
		}
	} else if (steward_state_is_active(state)) {
		steward_say(finding->found, "active");
	} else {
		/* No fault of this node: draining for it would drain the whole cluster. */
		steward_say(finding->found, "%s",
			    steward_name_of(steward_port_state_names, state) ?: "other");
		finding->health = IB_STEWARD_HEALTH_WARNING;
		finding->advice = "no subnet manager has brought it up";
	}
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
		finding->advice = "check the cable, then bounce the link";
	}
	steward_finding_of_rate(&verdict->findings[verdict->finding_count++], verdict->rate_mbps,
				watch->settings.min_rate_mbps);
}

static void judge_errors(const struct steward_watch *watch, const struct steward_counter *counter,
			 struct steward_verdict *verdict)
{
	const struct steward_watch_settings *settings = &watch->settings;
	bool warns = counter->place->flags & STEWARD_COUNTER_WARNS;
	u32 threshold = settings->thresholds[counter->id];
	u64 errors = counter->window.judged;
	struct steward_finding *finding;

	if (errors >= threshold) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_THRESHOLD,
					      warns ? IB_STEWARD_HEALTH_WARNING :
						      IB_STEWARD_HEALTH_CRITICAL, counter);
		steward_say(finding->found, "%llu in %u s", errors, settings->window_s);
		finding->found_value = errors;
		if (threshold == 1)
			steward_say(finding->wanted, "none");
		else
			steward_say(finding->wanted, "fewer than %u", threshold);
	} else if (counter->alarm_ms) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_RECOVERING,
					      IB_STEWARD_HEALTH_WARNING, counter);
		steward_say(finding->found, "stable for %llu s", seconds_since(counter->alarm_ms));
		steward_say(finding->wanted, "%u s", settings->stable_s);
	} else if (counter->id == IB_STEWARD_COUNTER_LINK_DOWNS && errors) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_FLAP,
					      IB_STEWARD_HEALTH_WARNING, counter);
		steward_say(finding->found, "%llu in %u s", errors, settings->window_s);
		steward_say(finding->wanted, "none");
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
		finding->advice = steward_counter_clearing_advice(counter);
	} else if (state == IB_STEWARD_COUNTER_STATE_RESET) {
		/* Performance managers clear counters all day long. */
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_RESET,
					      IB_STEWARD_HEALTH_OK, counter);
		steward_say(finding->found, "reset %llu s ago", seconds_since(counter->reset_ms));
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
	struct steward_finding *finding;
	const struct steward_end *end;
	unsigned int unreadable = 0;
	u64 forgiven = 0;

	steward_for_each_end(watch, end) {
		steward_for_each_counter(end, counter) {
			enum ib_steward_counter_state state = steward_counter_state(watch, counter);

			if (!watch->settings.thresholds[counter->id])
				continue;
			judge_errors(watch, counter, verdict);
			judge_counter_state(counter, state, verdict);
			forgiven += counter->window.errors - counter->window.judged;
			/* A far end that does not answer leaves the near end to be judged alone. */
			unreadable += !counter->far_end && counter->unreadable &&
				      state == IB_STEWARD_COUNTER_STATE_UNREADABLE;
		}
	}
	judge_readability(watch, unreadable, verdict);
	if (!forgiven)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_GRACE,
				      IB_STEWARD_HEALTH_OK, NULL);
	steward_say(finding->found, "%llu errors or flaps during bring-up", forgiven);
	steward_say(finding->wanted, "any number");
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

static void judge(struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_port *port = watch->port;
	unsigned int i;
	bool in_use;

	memset(verdict, 0, offsetof(struct steward_verdict, findings));
	mutex_lock(&port->lock);
	steward_counters_age(watch, steward_now_ms());
	verdict->grace_left_s = DIV_ROUND_UP(steward_watch_grace_left_ms(watch, steward_now_ms()),
					     MSEC_PER_SEC);
	judge_state(watch, verdict);
	judge_rate(watch, verdict);
	judge_counters(watch, verdict);
	in_use = watch->settings.in_use;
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
	lockdep_assert_held(&watch->port->lock);
	steward_port_log(info, watch->port, "health was %s and is %s%s%s",
			 steward_name_of(steward_health_names, previous),
			 steward_name_of(steward_health_names, watch->health),
			 cause ? ": " : "", cause ? steward_finding_subject(cause) : "");
}

/* For the poll alone, without the port's lock. */
void steward_health_review(struct steward_watch *watch)
{
	struct steward_verdict *verdict = &watch->verdict;
	enum ib_steward_health previous = watch->health;

	judge(watch, verdict);
	mutex_lock(&watch->port->lock);
	watch->health = verdict->health;
	if (watch->health != previous)
		health_changed(watch, previous,
			       steward_finding_cause(verdict->findings, verdict->finding_count,
						     verdict->health));
	mutex_unlock(&watch->port->lock);
}
