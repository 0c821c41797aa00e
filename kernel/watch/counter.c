// SPDX-License-Identifier: GPL-2.0-only
/*
 * From readings to errors, and from errors to events, log lines and traps. Each
 * line has a rate limit of its own, so that a storm of one kind hides no other.
 */
#include "core/event.h"
#include "private.h"
#include "schema/notice.h"
#include "trap/trap.h"

#define CLEAR_RETRY_MS	(60 * MSEC_PER_SEC)

static const char *name_of(const struct steward_counter *counter)
{
	return steward_counters[counter->id].name;
}

static bool is_saturated(const struct steward_counter *counter)
{
	return counter->known && counter->value >= steward_bits_max(counter->bits);
}

static bool is_widened(const struct steward_counter *counter)
{
	return counter->bits > counter->place->bits;
}

static const char *place_of(const struct steward_counter *counter)
{
	return counter->far_end ? " at the far end" : "";
}

static bool has_value(const struct steward_counter *counter)
{
	return counter->known && !counter->unreadable;
}

bool steward_counter_is_counting(const struct steward_counter *counter)
{
	return has_value(counter) && !is_saturated(counter);
}

enum ib_steward_counter_state steward_counter_state(const struct steward_watch *watch,
						    const struct steward_counter *counter)
{
	const struct steward_end *end = counter->far_end ? &watch->far : &watch->near;
	enum steward_counter_source source = counter->place->source;

	if (!source || (source == STEWARD_SOURCE_PMA && !end->has_pma) ||
	    (source == STEWARD_SOURCE_FEC && !counter->known))
		return IB_STEWARD_COUNTER_STATE_UNSUPPORTED;
	if (!has_value(counter))
		return IB_STEWARD_COUNTER_STATE_UNREADABLE;
	if (is_saturated(counter))
		return IB_STEWARD_COUNTER_STATE_SATURATED;
	return counter->reset_ms ? IB_STEWARD_COUNTER_STATE_RESET : IB_STEWARD_COUNTER_STATE_OK;
}

static struct steward_limit limit_of(const struct steward_watch *watch,
				     const struct steward_counter *counter,
				     enum steward_window_kind kind)
{
	return steward_counter_limit(&watch->settings, counter->id, kind);
}

static void age(struct steward_watch *watch, struct steward_counter *counter, u64 now_ms)
{
	enum steward_window_kind kind;

	lockdep_assert_held(&watch->port->lock);
	for (kind = 0; kind < STEWARD_WINDOWS; kind++) {
		if (counter->windows[kind].used)
			steward_window_slide(&counter->windows[kind], now_ms,
					     limit_of(watch, counter, kind).window_s *
					     MSEC_PER_SEC);
	}
	steward_expire(&counter->reset_ms, now_ms, watch->settings.window_s);
	steward_expire(&counter->announced_ms, now_ms, watch->settings.window_s);
	steward_expire(&counter->alarm_ms, now_ms, watch->settings.stable_s);
}

/* Lets go of what has passed by @now_ms. */
void steward_counters_age(struct steward_watch *watch, u64 now_ms)
{
	struct steward_counter *counter;
	struct steward_end *end;

	steward_for_each_end(watch, end) {
		steward_for_each_counter(end, counter)
			age(watch, counter, now_ms);
	}
}

/* Keeps the totals. A counter that has overflowed stays so until it is cleared. */
void steward_counters_forget(struct steward_watch *watch)
{
	struct steward_counter *counter;
	struct steward_end *end;

	steward_for_each_end(watch, end) {
		steward_for_each_counter(end, counter) {
			memset(counter->windows, 0, sizeof(counter->windows));
			counter->alarm_ms = 0;
			counter->announced_ms = 0;
			counter->reset_ms = 0;
		}
	}
}

/* The next reading is a new baseline, as when the counters are another port's. */
void steward_counters_rebase(struct steward_end *end)
{
	struct steward_counter *counter;

	steward_for_each_counter(end, counter) {
		counter->known = false;
		counter->overflowed = false;
	}
}

/* Those whose narrow form has saturated. Link-downs are counted well enough without it. */
unsigned long steward_counters_stuck(const struct steward_end *end)
{
	const struct steward_counter *counter;
	unsigned long stuck = 0;

	steward_for_each_counter(end, counter) {
		if (is_saturated(counter) || is_widened(counter))
			stuck |= BIT(counter->id);
	}
	return stuck & ~BIT(IB_STEWARD_COUNTER_LINK_DOWNS);
}

void steward_watch_get_counter(struct steward_port *port, bool far_end, enum ib_steward_counter id,
			       struct steward_counter_status *status)
{
	struct steward_end *end = far_end ? &port->watch->far : &port->watch->near;
	struct steward_counter *counter = &end->counters[id];

	mutex_lock(&port->lock);
	age(port->watch, counter, steward_now_ms());
	*status = (struct steward_counter_status) {
		.state = steward_counter_state(port->watch, counter),
		.has_value = has_value(counter),
		/* Events count link-downs even if the counter cannot be read. */
		.has_counts = counter->known || counter->total,
		.value = counter->value,
		.total = counter->total,
		.in_window = counter->windows[STEWARD_WINDOW_SHORT].errors,
		.resets = counter->resets,
	};
	mutex_unlock(&port->lock);
}

static void begin_event(const struct steward_watch *watch, struct steward_record *event,
			const struct steward_counter *counter,
			enum ib_steward_watch_event_kind kind)
{
	steward_record_init(event, &steward_watch_event_schema);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_EVENT, kind);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_COUNTER, counter->id);
	if (has_value(counter) && kind != IB_STEWARD_WATCH_EVENT_KIND_COUNTER_READABLE)
		steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_VALUE, counter->value);
	if (counter->far_end)
		steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_FAR_END, true);
	steward_peer_name_in_event(watch, event);
}

static noinline_for_stack void announce(struct steward_watch *watch,
					const struct steward_counter *counter,
					enum ib_steward_watch_event_kind kind)
{
	struct steward_record event;

	begin_event(watch, &event, counter, kind);
	steward_event_record(watch->port, &event, NULL);
}

static noinline_for_stack void announce_reset(struct steward_watch *watch,
					      const struct steward_counter *counter, u64 previous)
{
	struct steward_record event;

	begin_event(watch, &event, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_RESET);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_PREVIOUS, previous);
	steward_event_record(watch->port, &event, NULL);
}

static noinline_for_stack void announce_threshold(struct steward_watch *watch,
						  const struct steward_counter *counter,
						  enum steward_window_kind kind, u64 increase)
{
	struct steward_limit limit = limit_of(watch, counter, kind);
	struct steward_record event;

	begin_event(watch, &event, counter, IB_STEWARD_WATCH_EVENT_KIND_THRESHOLD);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_INCREASE, increase);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_IN_WINDOW,
			   counter->windows[kind].errors);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_THRESHOLD, limit.threshold);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_WINDOW_S, limit.window_s);
	steward_event_record(watch->port, &event, NULL);
}

static void raise_trap(struct steward_watch *watch, const struct steward_counter *counter)
{
	enum steward_counter_source source = counter->place->source;
	bool is_link_error = source != STEWARD_SOURCE_PORT_INFO && source != STEWARD_SOURCE_FEC;
	u16 trap = steward_counters[counter->id].trap;

	/* Trap 130 would say that this port's buffer had overrun. */
	if (trap == STEWARD_TRAP_BUFFER_OVERRUN && !counter->far_end)
		steward_trap_raise(watch->port, STEWARD_AUTO_BUFFER_OVERRUN);
	else if (trap || (watch->settings.threshold_trap && is_link_error))
		steward_trap_raise(watch->port, STEWARD_AUTO_LINK_INTEGRITY);
}

static void reach_limit(struct steward_watch *watch, struct steward_counter *counter,
			enum steward_window_kind kind, u64 errors)
{
	struct steward_limit limit = limit_of(watch, counter, kind);

	/* Once in a window, lest a lasting fault flush the history, unless each error matters. */
	if (!counter->announced_ms || limit.threshold == 1)
		announce_threshold(watch, counter, kind, errors);
	if (!counter->announced_ms) {
		steward_port_log(warn, watch->port, "%s%s: %llu in %u s, the threshold being %u",
				 name_of(counter), place_of(counter), counter->windows[kind].errors,
				 limit.window_s, limit.threshold);
		counter->announced_ms = steward_now_ms();
	}
}

void steward_counter_add(struct steward_watch *watch, struct steward_counter *counter, u64 errors)
{
	u64 now_ms = steward_now_ms();
	bool judged = steward_counters[counter->id].trap ||
		      !steward_watch_grace_left_ms(watch, now_ms);
	enum steward_window_kind kind;
	bool reached = false;

	lockdep_assert_held(&watch->port->lock);
	counter->total += errors;
	for (kind = 0; kind < STEWARD_WINDOWS; kind++) {
		struct steward_limit limit = limit_of(watch, counter, kind);
		struct steward_window *window = &counter->windows[kind];

		if (kind == STEWARD_WINDOW_LONG && (!judged || !limit.window_s))
			continue;
		steward_window_add(window, now_ms, limit.window_s * MSEC_PER_SEC, errors, judged);
		if (steward_limit_is_reached(limit, window->judged)) {
			counter->alarm_ms = now_ms;
			raise_trap(watch, counter);
		}
		if (!reached && steward_limit_is_reached(limit, window->errors)) {
			reach_limit(watch, counter, kind, errors);
			reached = true;
		}
	}
}

static bool is_due_for_clearing(const struct steward_watch *watch,
				const struct steward_counter *counter)
{
	u64 failed_ms = counter->clear_failed_ms;

	if (counter->far_end || counter->place->source != STEWARD_SOURCE_PMA ||
	    !has_value(counter) || !(is_saturated(counter) || is_widened(counter)))
		return false;
	if (watch->clearing)
		return true;
	return watch->settings.auto_clear &&
	       (!failed_ms || steward_now_ms() >= failed_ms + CLEAR_RETRY_MS);
}

unsigned long steward_counters_to_clear(const struct steward_watch *watch)
{
	const struct steward_counter *counter;
	unsigned long due = 0;

	lockdep_assert_held(&watch->port->lock);
	steward_for_each_counter(&watch->near, counter) {
		if (is_due_for_clearing(watch, counter))
			due |= BIT(counter->id);
	}
	return due;
}

#define OVERFLOW_ADVICE \
	"errors go unseen: repair the link, clear it with 'perfquery -R', then run 'ibsteward port clear'"

const char *steward_counter_clearing_advice(const struct steward_counter *counter)
{
	if (counter->place->source == STEWARD_SOURCE_PORT_INFO)
		return "the subnet manager clears it, or reloading the driver";
	if (counter->far_end && counter->overflowed)
		return OVERFLOW_ADVICE;
	if (counter->far_end || counter->place->source == STEWARD_SOURCE_FEC)
		return "clear it with perfquery";
	if (counter->clear_failed_ms)
		return "clearing it failed: try perfquery -R, or reload the driver";
	if (counter->overflowed)
		return "errors go unseen: repair the link, then run 'ibsteward port clear'";
	return "clear it with 'ibsteward port set auto_clear=1' or 'perfquery -R'";
}

static void note_clearing(struct steward_watch *watch, struct steward_counter *counter)
{
	if (!is_saturated(counter) && !is_widened(counter)) {
		announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEARED);
		steward_port_log(info, watch->port, "%s was saturated and has been cleared",
				 name_of(counter));
		return;
	}
	if (!counter->clear_failed_ms) {
		announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_CLEAR_FAILED);
		steward_port_log(warn, watch->port, "%s is still saturated after clearing it",
				 name_of(counter));
	}
	counter->clear_failed_ms = steward_now_ms();
}

static void note_saturation(struct steward_watch *watch, struct steward_counter *counter)
{
	announce(watch, counter, IB_STEWARD_WATCH_EVENT_KIND_COUNTER_SATURATED);
	if (!is_due_for_clearing(watch, counter))
		steward_port_log(warn, watch->port, "%s%s is saturated at %llu; %s",
				 name_of(counter), place_of(counter), counter->value,
				 steward_counter_clearing_advice(counter));
}

/* Returns the new errors. */
static u64 take_reading(struct steward_watch *watch, struct steward_counter *counter, u64 value,
			bool cleared)
{
	u64 previous = counter->value;
	bool known = counter->known;

	counter->value = value;
	counter->known = true;
	if (!is_saturated(counter) && !is_widened(counter))
		counter->clear_failed_ms = 0;
	if (!known)
		return 0;
	/* Errors do not fill so wide a counter: this is hfi1's all-ones after a failed read. */
	if (is_saturated(counter) && counter->bits >= 32)
		return 0;
	if (value >= previous)
		return value - previous;

	if (watch->link_up_reads && (counter->place->flags & STEWARD_COUNTER_CLEARED_AT_LINK_UP))
		cleared = true;
	if (!cleared) {
		counter->resets++;
		counter->reset_ms = steward_now_ms();
		announce_reset(watch, counter, previous);
	}
	/* Counters can only be cleared to zero, so what one shows after a drop is new. */
	return value;
}

/* Link-downs are returned, not added: they count once it is known which flaps they were. */
static u64 update(struct steward_watch *watch, struct steward_counter *counter,
		  const struct steward_sample *sample)
{
	bool link_downs = counter->id == IB_STEWARD_COUNTER_LINK_DOWNS;
	bool cleared = sample->cleared & BIT(counter->id);
	u8 bits = sample->wide & BIT(counter->id) ? 64 : counter->place->bits;
	bool was_saturated;
	u64 errors;

	if (bits != counter->bits)
		counter->known = false;
	counter->bits = bits;
	was_saturated = is_saturated(counter);
	errors = take_reading(watch, counter, sample->values[counter->id], cleared);

	/* Nothing is known of the time for which it was stuck, so that was not stable. */
	if (counter->overflowed && !cleared)
		counter->alarm_ms = steward_now_ms();
	counter->overflowed =
		is_saturated(counter) && !link_downs && (errors || counter->overflowed);

	if (cleared)
		note_clearing(watch, counter);
	if (errors && !link_downs)
		steward_counter_add(watch, counter, errors);
	if (is_saturated(counter) && !was_saturated)
		note_saturation(watch, counter);
	/* That is critical too, however few errors it took. */
	if (counter->overflowed && errors && watch->settings.thresholds[counter->id])
		raise_trap(watch, counter);
	return link_downs ? errors : 0;
}

/* Counters that come from one source fail together: one event for each, but one line for all. */
static void update_readability(struct steward_watch *watch, struct steward_end *end,
			       const struct steward_sample *sample)
{
	bool lost = false, regained = false;
	struct steward_counter *counter;

	steward_for_each_counter(end, counter) {
		bool unreadable = !(sample->read & BIT(counter->id));

		if (!counter->place->source || !(sample->asked & BIT(counter->id)) ||
		    unreadable == counter->unreadable)
			continue;
		counter->unreadable = unreadable;
		announce(watch, counter,
			 unreadable ? IB_STEWARD_WATCH_EVENT_KIND_COUNTER_UNREADABLE :
				      IB_STEWARD_WATCH_EVENT_KIND_COUNTER_READABLE);
		lost |= unreadable;
		regained |= !unreadable;
	}
	if (regained)
		steward_port_log(info, watch->port, "error counters can be read again");
	if (lost)
		steward_port_log(warn, watch->port, "error counters cannot be read");
}

/* Returns the new link-downs. Both ends count the same ones, so only the near end's are used. */
u64 steward_counters_update(struct steward_watch *watch, struct steward_end *end,
			    const struct steward_sample *sample)
{
	struct steward_counter *counter;
	u64 downs = 0;

	steward_counters_age(watch, steward_now_ms());
	update_readability(watch, end, sample);
	steward_for_each_counter(end, counter) {
		if (counter->place->source && (sample->read & BIT(counter->id)))
			downs += update(watch, counter, sample);
	}
	return downs;
}
