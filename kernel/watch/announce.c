// SPDX-License-Identifier: GPL-2.0-only
/*
 * The watch's events and log lines. Each line has a rate limit of its own, so
 * that a storm of flaps does not hide a saturated counter.
 */
#include "core/event.h"
#include "state.h"

/* A counter that leaps gives this many events, which is all that InfiniBand's can count. */
#define MAX_FLAP_EVENTS	255

#define put_detail(watch, id, value) \
	steward_record_set(&(watch)->event, IB_STEWARD_A_WATCH_EVENT_##id, value)

static void begin(struct steward_watch *watch, enum ib_steward_watch_event_kind kind)
{
	lockdep_assert_held(&watch->port->lock);
	steward_record_init(&watch->event, &steward_watch_event_schema);
	put_detail(watch, EVENT, kind);
}

static void begin_about(struct steward_watch *watch, enum ib_steward_watch_event_kind kind,
			enum ib_steward_counter id)
{
	begin(watch, kind);
	put_detail(watch, COUNTER, id);
	if (steward_counter_state(&watch->counters[id]) != IB_STEWARD_COUNTER_STATE_UNREADABLE &&
	    watch->counters[id].known)
		put_detail(watch, VALUE, watch->counters[id].value);
}

static void record(struct steward_watch *watch)
{
	steward_event_record(watch->port, &watch->event, NULL);
}

static const char *name_of(enum ib_steward_counter id)
{
	return steward_name_of(steward_counter_names, id);
}

void steward_announce_outage(struct steward_watch *watch, const struct steward_outage *outage)
{
	u64 time_ms = ktime_to_ms(ktime_mono_to_real(ms_to_ktime(outage->down_ms)));
	unsigned int events = min_t(u64, outage->count, MAX_FLAP_EVENTS);

	watch->last_down_time_ms = max(watch->last_down_time_ms, time_ms);
	begin(watch, outage->over ? IB_STEWARD_WATCH_EVENT_KIND_LINK_FLAP :
				    IB_STEWARD_WATCH_EVENT_KIND_LINK_DOWN);
	put_detail(watch, DOWN_TIME_MS, time_ms);
	if (outage->over)
		put_detail(watch, LENGTH_KNOWN, outage->timed);
	if (outage->over && outage->timed)
		put_detail(watch, LENGTH_MS, outage->length_ms);
	while (events--)
		record(watch);

	if (!outage->over)
		steward_port_log(warn, watch->port, "link down");
	else if (outage->timed)
		steward_port_log(warn, watch->port, "link flap of %llu ms", outage->length_ms);
	else
		steward_port_log(warn, watch->port, "link flaps of unknown length: %llu",
				 outage->count);
}

void steward_announce_threshold(struct steward_watch *watch, enum ib_steward_counter id,
				u64 increase, bool log)
{
	u32 window_s = steward_watch_setting(watch, STEWARD_SETTING(WINDOW_S));
	u32 threshold = steward_watch_setting(watch, STEWARD_THRESHOLD_OF(id));
	u64 errors = watch->counters[id].window.errors;

	begin_about(watch, IB_STEWARD_WATCH_EVENT_KIND_THRESHOLD, id);
	put_detail(watch, INCREASE, increase);
	put_detail(watch, IN_WINDOW, errors);
	put_detail(watch, THRESHOLD, threshold);
	put_detail(watch, WINDOW_S, window_s);
	record(watch);
	if (log)
		steward_port_log(warn, watch->port, "%s: %llu in %u s, the threshold being %u",
				 name_of(id), errors, window_s, threshold);
}

const char *steward_clearing_advice(const struct steward_watch *watch, enum ib_steward_counter id)
{
	if (steward_counter_is_key(id))
		return "the subnet manager clears it, or reloading the driver";
	if (watch->counters[id].clear_failed_ms)
		return "clearing it failed: try perfquery -R, or reload the driver";
	return "clear it with 'ibsteward port set auto_clear=1' or 'perfquery -R'";
}

void steward_announce_saturated(struct steward_watch *watch, enum ib_steward_counter id)
{
	begin_about(watch, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_SATURATED, id);
	record(watch);
	if (!(steward_counters_to_clear(watch) & BIT(id)))
		steward_port_log(warn, watch->port, "%s is saturated at %llu; %s", name_of(id),
				 watch->counters[id].value, steward_clearing_advice(watch, id));
}

void steward_announce_reset(struct steward_watch *watch, enum ib_steward_counter id, u64 previous)
{
	begin_about(watch, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_RESET, id);
	put_detail(watch, PREVIOUS, previous);
	record(watch);
}

void steward_announce_clearing(struct steward_watch *watch, enum ib_steward_counter id, bool done)
{
	begin_about(watch, done ? IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEARED :
				  IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEAR_FAILED, id);
	record(watch);
	if (done)
		steward_port_log(info, watch->port, "%s was saturated and has been cleared",
				 name_of(id));
	else
		steward_port_log(warn, watch->port, "%s is still saturated after clearing it",
				 name_of(id));
}

/* Counters that come from one source fail together: one event for each, but one line for all. */
void steward_announce_readable(struct steward_watch *watch, unsigned long counters, bool readable)
{
	unsigned int id;

	for_each_set_bit(id, &counters, STEWARD_COUNTERS) {
		begin(watch, readable ? IB_STEWARD_WATCH_EVENT_KIND_COUNTER_READABLE :
					IB_STEWARD_WATCH_EVENT_KIND_COUNTER_UNREADABLE);
		put_detail(watch, COUNTER, id);
		record(watch);
	}
	if (readable)
		steward_port_log(info, watch->port, "error counters can be read again");
	else
		steward_port_log(warn, watch->port, "error counters cannot be read");
}
