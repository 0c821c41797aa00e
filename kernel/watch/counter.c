// SPDX-License-Identifier: GPL-2.0-only
/* From readings to errors, and from errors to thresholds and traps. */
#include "state.h"
#include "trap/trap.h"

#define CLEAR_RETRY_MS	(60 * MSEC_PER_SEC)

enum ib_steward_counter_state steward_counter_state(const struct steward_counter *counter)
{
	if (!counter->limit)
		return IB_STEWARD_COUNTER_STATE_UNSUPPORTED;
	if (counter->unreadable)
		return IB_STEWARD_COUNTER_STATE_UNREADABLE;
	if (steward_counter_saturated(counter))
		return IB_STEWARD_COUNTER_STATE_SATURATED;
	return counter->reset_ms ? IB_STEWARD_COUNTER_STATE_RESET : IB_STEWARD_COUNTER_STATE_OK;
}

static void expire(u64 *since_ms, u64 now_ms, u32 length_ms)
{
	if (now_ms >= *since_ms + length_ms)
		*since_ms = 0;
}

void steward_counters_age(struct steward_watch *watch, u64 now_ms)
{
	u32 window_ms = steward_watch_period_ms(watch, STEWARD_SETTING(WINDOW_S));
	u32 stable_ms = steward_watch_period_ms(watch, STEWARD_SETTING(STABLE_S));
	unsigned int id;

	lockdep_assert_held(&watch->port->lock);
	for (id = 0; id < STEWARD_COUNTERS; id++) {
		struct steward_counter *counter = &watch->counters[id];

		steward_window_slide(&counter->window, now_ms, window_ms);
		expire(&counter->reset_ms, now_ms, window_ms);
		expire(&counter->announced_ms, now_ms, window_ms);
		expire(&counter->alarm_ms, now_ms, stable_ms);
	}
}

/* These two have traps of their own, and are no part of a link's training. */
static bool has_own_trap(enum ib_steward_counter id)
{
	return id == IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS ||
	       id == IB_STEWARD_COUNTER_BUFFER_OVERRUNS;
}

static void raise_trap(struct steward_watch *watch, enum ib_steward_counter id)
{
	bool asked = steward_watch_setting(watch, STEWARD_SETTING(THRESHOLD_TRAP));

	if (id == IB_STEWARD_COUNTER_BUFFER_OVERRUNS)
		steward_trap_raise(watch->port, STEWARD_AUTO_BUFFER_OVERRUN);
	else if (has_own_trap(id) || (asked && !steward_counter_is_key(id)))
		steward_trap_raise(watch->port, STEWARD_AUTO_LINK_INTEGRITY);
}

void steward_counter_add(struct steward_watch *watch, enum ib_steward_counter id, u64 errors)
{
	u32 window_ms = steward_watch_period_ms(watch, STEWARD_SETTING(WINDOW_S));
	u32 threshold = steward_watch_setting(watch, STEWARD_THRESHOLD_OF(id));
	struct steward_counter *counter = &watch->counters[id];
	u64 now_ms = watch->polled_ms;
	bool judged = has_own_trap(id) || !steward_watch_grace_left_ms(watch, now_ms);
	bool news = !counter->announced_ms;

	lockdep_assert_held(&watch->port->lock);
	counter->total += errors;
	steward_window_add(&counter->window, now_ms, window_ms, errors, judged);
	if (!threshold || counter->window.errors < threshold)
		return;

	if (counter->window.judged >= threshold)
		counter->alarm_ms = now_ms;
	/* Once in a window, lest a lasting fault flush the history, unless each error matters. */
	if (news || threshold == 1)
		steward_announce_threshold(watch, id, errors, news);
	if (news)
		counter->announced_ms = now_ms;
	raise_trap(watch, id);
}

static void note_clearing(struct steward_watch *watch, enum ib_steward_counter id, bool done)
{
	struct steward_counter *counter = &watch->counters[id];

	if (done || !counter->clear_failed_ms)
		steward_announce_clearing(watch, id, done);
	if (!done)
		counter->clear_failed_ms = watch->polled_ms;
}

/* Counters can only be cleared to zero, so what one shows after a drop is new. */
static u64 take_reading(struct steward_watch *watch, enum ib_steward_counter id, bool cleared)
{
	struct steward_counter *counter = &watch->counters[id];
	u64 previous = counter->value;
	bool known = counter->known;

	counter->value = watch->sample.values[id];
	counter->known = true;
	if (!steward_counter_saturated(counter))
		counter->clear_failed_ms = 0;
	if (!known)
		return 0;
	if (counter->value >= previous)
		return counter->value - previous;
	if (!cleared) {
		counter->resets++;
		counter->reset_ms = watch->polled_ms;
		steward_announce_reset(watch, id, previous);
	}
	return counter->value;
}

/* Link-downs are returned, not added: they count once it is known which flaps they were. */
static u64 update(struct steward_watch *watch, enum ib_steward_counter id, bool cleared)
{
	struct steward_counter *counter = &watch->counters[id];
	bool was_saturated = steward_counter_saturated(counter);
	u64 errors = take_reading(watch, id, cleared);
	bool saturated = steward_counter_saturated(counter);

	if (cleared)
		note_clearing(watch, id, !saturated);
	if (errors && id != IB_STEWARD_COUNTER_LINK_DOWNS)
		steward_counter_add(watch, id, errors);
	if (saturated && !was_saturated)
		steward_announce_saturated(watch, id);
	return id == IB_STEWARD_COUNTER_LINK_DOWNS ? errors : 0;
}

static void update_readability(struct steward_watch *watch)
{
	unsigned long changed = 0, read = watch->sample.read;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		struct steward_counter *counter = &watch->counters[id];
		bool unreadable = counter->limit && !(read & BIT(id));

		if (unreadable != counter->unreadable)
			changed |= BIT(id);
		counter->unreadable = unreadable;
	}
	if (changed & read)
		steward_announce_readable(watch, changed & read, true);
	if (changed & ~read)
		steward_announce_readable(watch, changed & ~read, false);
}

u64 steward_counters_update(struct steward_watch *watch, unsigned long cleared)
{
	unsigned int id;
	u64 downs = 0;

	steward_counters_age(watch, watch->polled_ms);
	update_readability(watch);
	/* Another network device, as when a bond forms, has a count of its own. */
	if (watch->ifindex != watch->sample.ifindex) {
		watch->ifindex = watch->sample.ifindex;
		watch->counters[IB_STEWARD_COUNTER_LINK_DOWNS].known = false;
	}
	for_each_set_bit(id, &watch->sample.read, STEWARD_COUNTERS) {
		if (watch->counters[id].limit)
			downs += update(watch, id, cleared & BIT(id));
	}
	return downs;
}

unsigned long steward_counters_to_clear(const struct steward_watch *watch)
{
	unsigned long clearable = steward_sample_agent_counters(watch->port), due = 0;
	unsigned int id;

	lockdep_assert_held(&watch->port->lock);
	if (!steward_watch_setting(watch, STEWARD_SETTING(AUTO_CLEAR)))
		return 0;
	for_each_set_bit(id, &clearable, STEWARD_COUNTERS) {
		const struct steward_counter *counter = &watch->counters[id];
		u64 failed_ms = counter->clear_failed_ms;

		if (steward_counter_state(counter) == IB_STEWARD_COUNTER_STATE_SATURATED &&
		    (!failed_ms || watch->polled_ms >= failed_ms + CLEAR_RETRY_MS))
			due |= BIT(id);
	}
	return due;
}
