// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving readings to the judge, and making events, log lines and traps of what
 * they did. Each line has a rate limit of its own, so that a storm of one kind
 * hides no other.
 */
#include "core/event.h"
#include "private.h"
#include "schema/notice.h"
#include "trap/trap.h"

#define CLEAR_RETRY_MS	(60 * MSEC_PER_SEC)
/* All that a 4-bit counter can count. */
#define EVENT_BURST	15

static const char *name_of(const struct steward_counter *counter)
{
	return steward_counters[counter->id].name;
}

static const char *place_of(const struct steward_counter *counter)
{
	return counter->end == STEWARD_FAR ? " at the far end" : "";
}

static struct steward_receiver *receiver_at(struct steward_watch *watch, enum steward_end end)
{
	return end == STEWARD_FAR ? &watch->far : &watch->near;
}

static const struct steward_counts *counts_of(const struct steward_watch *watch,
					      const struct steward_counter *counter)
{
	return &watch->cable.ends[counter->end].counts;
}

static bool is_known(const struct steward_watch *watch, const struct steward_counter *counter)
{
	return counter->place->source && counts_of(watch, counter)->bits[counter->id];
}

static bool has_value(const struct steward_watch *watch, const struct steward_counter *counter)
{
	return is_known(watch, counter) && !counter->unreadable;
}

static bool is_saturated(const struct steward_watch *watch, const struct steward_counter *counter)
{
	return steward_counts_stuck(counts_of(watch, counter), counter->id);
}

/* Its narrow form has saturated, whether or not a wide twin stands in for it. */
static bool is_stuck(const struct steward_watch *watch, const struct steward_counter *counter)
{
	return is_saturated(watch, counter) ||
	       (counter->end == STEWARD_NEAR &&
		counts_of(watch, counter)->bits[counter->id] > counter->place->bits);
}

enum ib_steward_counter_state steward_counter_state(struct steward_watch *watch,
						    const struct steward_counter *counter)
{
	enum steward_counter_source source = counter->place->source;

	if (!source ||
	    (source == STEWARD_SOURCE_PMA && !receiver_at(watch, counter->end)->has_pma) ||
	    (source == STEWARD_SOURCE_FEC && !is_known(watch, counter)))
		return IB_STEWARD_COUNTER_STATE_UNSUPPORTED;
	if (!has_value(watch, counter))
		return IB_STEWARD_COUNTER_STATE_UNREADABLE;
	if (is_saturated(watch, counter))
		return IB_STEWARD_COUNTER_STATE_SATURATED;
	if (steward_cable_find(&watch->cable, IB_STEWARD_EVIDENCE_KIND_RESET, counter->end,
			       counter->id))
		return IB_STEWARD_COUNTER_STATE_RESET;
	return IB_STEWARD_COUNTER_STATE_OK;
}

/* Those at the near end. Link-downs are counted well enough without their counter. */
unsigned long steward_counters_stuck(const struct steward_watch *watch)
{
	const struct steward_counter *counter;
	unsigned long stuck = 0;

	steward_for_each_counter(&watch->near, counter) {
		if (is_stuck(watch, counter))
			stuck |= BIT(counter->id);
	}
	return stuck & ~BIT(IB_STEWARD_COUNTER_LINK_DOWNS);
}

void steward_watch_get_counter(struct steward_port *port, bool far_end, enum ib_steward_counter id,
			       struct steward_counter_status *status)
{
	struct steward_watch *watch = port->watch;
	const struct steward_counter *counter = &receiver_at(watch, far_end)->counters[id];
	struct steward_judge judge = steward_watch_judge_now(watch);

	mutex_lock(&port->lock);
	steward_cable_age(&watch->cable, &judge);
	*status = (struct steward_counter_status) {
		.state = steward_counter_state(watch, counter),
		.has_value = has_value(watch, counter),
		/* Events count link-downs even if the counter cannot be read. */
		.has_counts = is_known(watch, counter) || counter->total,
		.value = counts_of(watch, counter)->values[id],
		.total = counter->total,
		.in_window = steward_cable_in_window(&watch->cable, &judge, far_end, id),
		.resets = counter->resets,
	};
	mutex_unlock(&port->lock);
}

/* @news is only for a threshold or a reset. */
static noinline_for_stack void announce(struct steward_watch *watch,
					const struct steward_counter *counter,
					enum ib_steward_watch_event_kind kind,
					const struct steward_counter_news *news)
{
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT, kind);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_COUNTER, counter->id);
	if (has_value(watch, counter) && kind != IB_STEWARD_WATCH_EVENT_KIND_COUNTER_READABLE)
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_VALUE,
				   counts_of(watch, counter)->values[counter->id]);
	if (counter->end == STEWARD_FAR)
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_FAR_END, true);
	if (kind == IB_STEWARD_WATCH_EVENT_KIND_COUNTER_RESET)
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_PREVIOUS, news->previous);
	if (kind == IB_STEWARD_WATCH_EVENT_KIND_THRESHOLD) {
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_INCREASE, news->increase);
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_IN_WINDOW, news->in_window);
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_THRESHOLD,
				   news->limit.threshold);
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_WINDOW_S, news->limit.window_s);
	}
	steward_peer_name_in_event(watch, &event);
	steward_event_record(watch->port, &event, NULL);
}

static void raise_trap(struct steward_watch *watch, const struct steward_counter *counter)
{
	enum steward_counter_source source = counter->place->source;
	bool is_link_error = source != STEWARD_SOURCE_PORT_INFO && source != STEWARD_SOURCE_FEC;
	u16 trap = steward_counters[counter->id].trap;

	/* Trap 130 would say that this port's buffer had overrun. */
	if (trap == STEWARD_TRAP_BUFFER_OVERRUN && counter->end == STEWARD_NEAR)
		steward_trap_raise(watch->port, STEWARD_AUTO_BUFFER_OVERRUN);
	else if (trap || (watch->settings.threshold_trap && is_link_error))
		steward_trap_raise(watch->port, STEWARD_AUTO_LINK_INTEGRITY);
}

/*
 * Each event costs a window of time, which *@paid_ms says is paid off then. So a
 * lasting fault gives a burst and then one event in a window, and spares the history.
 */
static bool can_afford_event(const struct steward_watch *watch, u64 *paid_ms)
{
	u64 window_ms = (u64)watch->settings.window_s * MSEC_PER_SEC, now_ms = steward_now_ms();

	*paid_ms = clamp(*paid_ms, now_ms, now_ms + EVENT_BURST * window_ms);
	if (*paid_ms > now_ms + (EVENT_BURST - 1) * window_ms)
		return false;
	*paid_ms += window_ms;
	return true;
}

static void note_threshold(struct steward_watch *watch, struct steward_counter *counter,
			   const struct steward_counter_news *news)
{
	steward_expire(&counter->announced_ms, steward_now_ms(), watch->settings.window_s);
	if (!news->forgiven)
		raise_trap(watch, counter);
	/* With a threshold of 1, each error matters. */
	if (news->limit.threshold == 1 ? can_afford_event(watch, &counter->rises_paid_ms) :
					 !counter->announced_ms)
		announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_THRESHOLD, news);
	if (counter->announced_ms)
		return;
	steward_port_log(warn, watch->port, "%s%s: %llu in %u s, the threshold being %u",
			 name_of(counter), place_of(counter), news->in_window, news->limit.window_s,
			 news->limit.threshold);
	counter->announced_ms = steward_now_ms();
}

/* A bad link fills a counter as often as it is cleared, which would flush the history. */
static void note_saturation(struct steward_watch *watch, struct steward_counter *counter)
{
	steward_expire(&counter->saturated_ms, steward_now_ms(), watch->settings.window_s);
	counter->refilled = counter->saturated_ms && counter->end == STEWARD_NEAR &&
			    watch->settings.auto_clear;
	if (counter->refilled)
		return;
	counter->saturated_ms = steward_now_ms();
	announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_SATURATED, NULL);
	steward_port_log(warn, watch->port, "%s%s is saturated at %llu", name_of(counter),
			 place_of(counter), counts_of(watch, counter)->values[counter->id]);
}

static void take_news(struct steward_watch *watch, struct steward_counter *counter)
{
	const struct steward_counter_news *news = &watch->news.counters[counter->end][counter->id];

	/* The flap finder counts those. */
	if (counter->id != IB_STEWARD_COUNTER_LINK_DOWNS)
		counter->total += news->rise;
	if (!is_stuck(watch, counter))
		counter->clear_failed_ms = 0;
	counter->resets += news->reset;
	if (news->reset && can_afford_event(watch, &counter->resets_paid_ms))
		announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_RESET, news);
	if (news->limit.threshold)
		note_threshold(watch, counter, news);
	if (news->stuck)
		note_saturation(watch, counter);
}

/* A downgrade is believed only if driver and SA both show it. Some drivers call NDR QDR. */
static void read_rate(const struct steward_watch *watch, struct steward_link_reading *link)
{
	const struct steward_recorded_rate *recorded = &watch->peer.rate;

	link->mbps = steward_watch_rate_mbps(watch);
	if (!link->mbps)
		return;
	link->rate = steward_link_rate(steward_link_last(watch->port));
	if (recorded->rechecks || !steward_rate_equal(link->rate, recorded->driver))
		return;
	link->enabled = recorded->enabled;
	if (steward_rate_mbps(recorded->active) > link->mbps) {
		link->rate = recorded->active;
		link->mbps = steward_rate_mbps(recorded->active);
	}
}

static void update_cable(struct steward_watch *watch, struct steward_cable_reading *reading)
{
	struct steward_judge judge = steward_watch_judge_now(watch);
	struct steward_counter *counter;
	enum steward_end end;

	lockdep_assert_held(&watch->port->lock);
	read_rate(watch, &reading->link);
	reading->adapter = steward_health_of_adapter(watch);
	steward_cable_update(&watch->cable, &judge, reading, &watch->news);
	for (end = 0; end < STEWARD_ENDS; end++) {
		steward_for_each_counter(receiver_at(watch, end), counter) {
			if (counter->place->source)
				take_news(watch, counter);
		}
	}
}

/* Counters that come from one source fail together: one event for each, but one line for all. */
static void update_readability(struct steward_watch *watch, const struct steward_sample *sample)
{
	bool lost = false, regained = false;
	struct steward_counter *counter;

	steward_for_each_counter(&watch->near, counter) {
		bool unreadable = !sample->counts.bits[counter->id];

		if (!counter->place->source || !(sample->asked & BIT(counter->id)) ||
		    unreadable == counter->unreadable)
			continue;
		counter->unreadable = unreadable;
		announce(watch, counter,
			 unreadable ? IB_STEWARD_WATCH_EVENT_KIND_COUNTER_UNREADABLE :
				      IB_STEWARD_WATCH_EVENT_KIND_COUNTER_READABLE, NULL);
		lost |= unreadable;
		regained |= !unreadable;
	}
	if (regained)
		steward_port_log(info, watch->port, "error counters can be read again");
	if (lost)
		steward_port_log(warn, watch->port, "error counters cannot be read");
}

/* @reading has what the flap finder knows, and gets the rest here. */
void steward_counters_take_near(struct steward_watch *watch, const struct steward_sample *sample,
				struct steward_cable_reading *reading)
{
	struct steward_end_reading *near = &reading->ends[STEWARD_NEAR];
	const struct steward_counter *counter;

	near->counts = sample->counts;
	near->cleared = sample->cleared;
	steward_for_each_counter(&watch->near, counter) {
		if (watch->link_up_reads &&
		    (counter->place->flags & STEWARD_COUNTER_CLEARED_AT_LINK_UP))
			near->cleared |= BIT(counter->id);
	}
	update_readability(watch, sample);
	update_cable(watch, reading);
	steward_counters_note_clearing(watch, STEWARD_NEAR, sample->cleared);
}

void steward_counters_take_far(struct steward_watch *watch, const struct steward_end_reading *far)
{
	struct steward_cable_reading reading = {
		.ends[STEWARD_FAR] = *far,
		.link.down = watch->cable.link.down,
	};

	reading.ends[STEWARD_FAR].guid = steward_peer_id(watch)->guid;
	reading.ends[STEWARD_FAR].port = steward_peer_id(watch)->port;
	update_cable(watch, &reading);
}

/* Those at the near end. An agent that was not to be asked is not to be written to either. */
unsigned long steward_counters_to_clear(const struct steward_watch *watch,
					const struct steward_sample *sample)
{
	const struct steward_counter *counter;
	unsigned long due = 0;

	lockdep_assert_held(&watch->port->lock);
	steward_for_each_counter(&watch->near, counter) {
		u64 failed_ms = counter->clear_failed_ms;

		if (counter->place->source != STEWARD_SOURCE_PMA ||
		    !sample->counts.bits[counter->id] || !is_stuck(watch, counter))
			continue;
		if (watch->clearing ||
		    (watch->settings.auto_clear &&
		     (!failed_ms || steward_now_ms() >= failed_ms + CLEAR_RETRY_MS)))
			due |= BIT(counter->id);
	}
	return due;
}

/* For the first reading after an attempt to clear the counters in @cleared. */
void steward_counters_note_clearing(struct steward_watch *watch, enum steward_end end,
				    unsigned long cleared)
{
	struct steward_counter *counter;

	steward_for_each_counter(receiver_at(watch, end), counter) {
		if (!(cleared & BIT(counter->id)) || counter->unreadable)
			continue;
		if (!is_stuck(watch, counter)) {
			if (counter->refilled)
				continue;
			announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEARED, NULL);
			steward_port_log(info, watch->port,
					 "%s%s was saturated and has been cleared",
					 name_of(counter), place_of(counter));
			continue;
		}
		if (!counter->clear_failed_ms) {
			announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEAR_FAILED,
				 NULL);
			steward_port_log(warn, watch->port,
					 "%s%s is still saturated after clearing it",
					 name_of(counter), place_of(counter));
		}
		counter->clear_failed_ms = steward_now_ms();
		counter->refilled = false;
	}
}

/* Its next threshold and saturation are announced, however recent the last. */
void steward_counter_rearm(struct steward_watch *watch, enum ib_steward_counter id)
{
	enum steward_end end;

	steward_cable_forget_alarm(&watch->cable, id);
	for (end = 0; end < STEWARD_ENDS; end++) {
		struct steward_counter *counter = &receiver_at(watch, end)->counters[id];

		counter->announced_ms = 0;
		counter->rises_paid_ms = 0;
		counter->saturated_ms = 0;
	}
}

void steward_counters_init(struct steward_watch *watch)
{
	static const struct steward_counter_place nowhere;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		const struct steward_counter_place *place =
			&steward_counters[id].on[watch->port->kind];

		watch->near.counters[id] = (struct steward_counter) { id, place, STEWARD_NEAR };
		if (place->source == STEWARD_SOURCE_PMA)
			watch->sampler.pma_counters |= BIT(id);

		/* The far end's link-downs are this end's, and each restart of this node too. */
		if (steward_counter_perf(place) < 0 || id == IB_STEWARD_COUNTER_LINK_DOWNS)
			place = &nowhere;
		watch->far.counters[id] = (struct steward_counter) { id, place, STEWARD_FAR };
	}
	watch->near.has_pma = true;
	watch->far.has_pma = true;
}
