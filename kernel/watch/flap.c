// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding each flap once, from three witnesses. Events give the times, but may
 * be late, out of order, merged or lost. The port's state and its link-down
 * counter make up for that, once the events have had time to arrive.
 */
#include "private.h"

static void begin_outage(struct steward_flaps *flaps, u64 time_ms, bool timed)
{
	flaps->active = false;
	flaps->outage = (struct steward_outage) { .down_ms = time_ms, .count = 1, .timed = timed };
	flaps->seen++;
}

static void end_outage(struct steward_flaps *flaps, u64 time_ms, bool timed)
{
	struct steward_outage *outage = &flaps->outage;

	flaps->active = true;
	/* A port that comes up for the first time has had none. */
	if (!outage->count)
		return;
	outage->over = true;
	outage->timed &= timed;
	outage->length_ms = time_ms - outage->down_ms;
	flaps->notify(flaps, outage);
	outage->count = 0;
}

/* Drivers repeat themselves: mlx5 raises an error again on reaching INIT. */
void steward_flaps_event(struct steward_flaps *flaps, u64 time_ms, bool active)
{
	if (active == flaps->active)
		return;
	flaps->doubt_until_ms = 0;
	if (active)
		end_outage(flaps, time_ms, true);
	else
		begin_outage(flaps, time_ms, true);
}

/* An error event that was overtaken by the one that ended its flap: nothing else confirms it. */
static bool outage_is_echo(const struct steward_flaps *flaps, const struct steward_flap_poll *poll)
{
	return flaps->outage.count && !flaps->outage.repeated && poll->counting &&
	       flaps->counted < flaps->seen;
}

static void give_in_to_state(struct steward_flaps *flaps, const struct steward_flap_poll *poll)
{
	if (!poll->active) {
		begin_outage(flaps, flaps->doubt_until_ms - flaps->settle_ms, false);
		return;
	}
	if (outage_is_echo(flaps, poll)) {
		flaps->outage.count = 0;
		flaps->seen--;
	}
	end_outage(flaps, poll->now_ms, false);
}

static void check_state(struct steward_flaps *flaps, const struct steward_flap_poll *poll)
{
	if (poll->active == flaps->active) {
		flaps->doubt_until_ms = 0;
	} else if (!flaps->doubt_until_ms) {
		flaps->doubt_until_ms = poll->now_ms + flaps->settle_ms;
	} else if (poll->now_ms >= flaps->doubt_until_ms) {
		give_in_to_state(flaps, poll);
		flaps->doubt_until_ms = 0;
	}

	if (flaps->outage.count && !flaps->outage.repeated && !poll->active) {
		flaps->notify(flaps, &flaps->outage);
		flaps->outage.repeated = true;
	}
}

/*
 * Each total is held against what the other was a while ago, so that neither a
 * late event nor a late counter looks like a loss.
 */
static void compare_totals(struct steward_flaps *flaps, const struct steward_flap_poll *poll)
{
	/* A link that seems to be down right now is left to check_state(). */
	u64 explained = flaps->seen + (flaps->active && !poll->active);

	if (flaps->counted_before > explained) {
		struct steward_outage missed = {
			.down_ms = flaps->compare_ms - flaps->settle_ms,
			.count = flaps->counted_before - explained,
			.over = true,
		};

		flaps->seen += missed.count;
		flaps->notify(flaps, &missed);
	}
	/* Some outages are never counted, and must not hide a later one. */
	if (poll->counting)
		flaps->counted = max(flaps->counted, min(flaps->seen_before, flaps->seen));
}

static void check_counter(struct steward_flaps *flaps, const struct steward_flap_poll *poll)
{
	if (flaps->compare_ms) {
		if (poll->now_ms < flaps->compare_ms)
			return;
		compare_totals(flaps, poll);
		flaps->compare_ms = 0;
	}
	if (flaps->counted > flaps->seen || (flaps->counted < flaps->seen && poll->counting)) {
		flaps->compare_ms = poll->now_ms + flaps->settle_ms;
		flaps->seen_before = flaps->seen;
		flaps->counted_before = flaps->counted;
	}
}

u64 steward_flaps_poll(struct steward_flaps *flaps, const struct steward_flap_poll *poll)
{
	flaps->counted += poll->downs;
	check_state(flaps, poll);
	check_counter(flaps, poll);
	return min(flaps->doubt_until_ms ?: U64_MAX, flaps->compare_ms ?: U64_MAX);
}
