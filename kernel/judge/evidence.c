// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cable's items: adding them, counting them within a window, and letting them go.
 *
 * Errors are known to have come within a span, from one reading to the next. Of
 * a span that lies partly outside a window, only that share of them counts.
 */
#include "private.h"

/* Errors close together share an item, and so count for up to two steps too long. */
#define WINDOW_STEPS	20

enum lifetime {
	/* Not the cable's, but its port's. */
	FOREIGN,
	/* Until a reading or a clearing ends it. */
	LASTING,
	SHORT_WINDOW,
	LONG_WINDOW,
	EITHER_WINDOW,
	STABLE_PERIOD,
	FAILURES_WINDOW,
};

/**
 * struct kind - how items of one kind are kept
 * @lifetime: from the item's time
 * @counter: it is about one
 * @series: there may be many for one end and counter
 * @transient: it is not exported, as it means nothing without the baselines
 */
struct kind {
	enum lifetime lifetime;
	bool counter;
	bool series;
	bool transient;
};

static const struct kind kinds[STEWARD_EVIDENCE_KINDS] = {
	[EVIDENCE(ERRORS)]	  = { SHORT_WINDOW, .counter = true, .series = true },
	[EVIDENCE(LONG_ERRORS)]	  = { LONG_WINDOW, .counter = true, .series = true },
	[EVIDENCE(HELD)]	  = { EITHER_WINDOW, .counter = true, .series = true },
	[EVIDENCE(DOUBTFUL)]	  = { SHORT_WINDOW, .counter = true, .series = true },
	[EVIDENCE(FORGIVEN)]	  = { SHORT_WINDOW, .counter = true, .series = true,
				      .transient = true },
	[EVIDENCE(TOTAL)]	  = { SHORT_WINDOW, .counter = true },
	[EVIDENCE(RESET)]	  = { SHORT_WINDOW, .counter = true, .transient = true },
	[EVIDENCE(THRESHOLD)]	  = { STABLE_PERIOD, .counter = true },
	[EVIDENCE(SATURATED)]	  = { LASTING, .counter = true },
	[EVIDENCE(DISCARDS)]	  = { SHORT_WINDOW, .series = true },
	[EVIDENCE(SILENT)]	  = { LASTING },
	[EVIDENCE(DOWN)]	  = { LASTING, .transient = true },
	[EVIDENCE(UNMATCHED)]	  = { LASTING, .transient = true },
	[EVIDENCE(RETURN)]	  = { LASTING, .transient = true },
	[EVIDENCE(RESTART)]	  = { LASTING, .transient = true },
	[EVIDENCE(OUTAGE)]	  = { STABLE_PERIOD },
	[EVIDENCE(FAILURES)]	  = { FAILURES_WINDOW, .series = true },
	[EVIDENCE(FAILING)]	  = { LASTING },
	[EVIDENCE(RELAPSES)]	  = { LASTING },
	[EVIDENCE(SLOW)]	  = { LASTING },
	[EVIDENCE(ACCEPTED_RATE)] = { LASTING },
};

static bool is_of(const struct steward_evidence_item *item, u32 kind, enum steward_end end,
		  u32 counter)
{
	return item->kind == kind && item->far_end == end && item->counter == counter;
}

struct steward_evidence_item *steward_cable_find(struct steward_cable *cable, u32 kind,
						 enum steward_end end, u32 counter)
{
	struct steward_evidence_item *item;

	for_each_item(cable, item) {
		if (is_of(item, kind, end, counter))
			return item;
	}
	return NULL;
}

/* @item may be NULL. */
void steward_cable_drop(struct steward_cable *cable, struct steward_evidence_item *item)
{
	if (item)
		*item = cable->items[--cable->count];
}

/* From the last, so that the loop may drop its item. */
#define for_each_item_to_drop(cable, item) \
	for (item = (cable)->items + (cable)->count; item != (cable)->items && item--;)

/* Only errors of every sort at once fill the items. Then the oldest of them make room. */
static struct steward_evidence_item *append(struct steward_cable *cable,
					    const struct steward_evidence_item *new)
{
	struct steward_evidence_item *item, *room = NULL;

	if (cable->count < STEWARD_CABLE_ITEMS) {
		room = &cable->items[cable->count++];
	} else {
		for_each_item(cable, item) {
			if (kinds[item->kind].series &&
			    (!room || elapsed_ms(item->time_ms, room->time_ms)))
				room = item;
		}
		room = room ?: cable->items;
	}
	*room = *new;
	return room;
}

static void widen(struct steward_evidence_item *item, u64 from_ms, u64 to_ms)
{
	u64 later_ms = elapsed_ms(item->time_ms, to_ms);

	item->span_ms += elapsed_ms(from_ms, first_ms(item)) + later_ms;
	item->time_ms += later_ms;
}

struct steward_evidence_item *steward_cable_note(struct steward_cable *cable, u32 kind,
						 enum steward_end end, u32 counter, u64 from_ms,
						 u64 now_ms)
{
	struct steward_evidence_item *item = steward_cable_find(cable, kind, end, counter);
	const struct steward_evidence_item new = { kind, counter, end, .time_ms = now_ms };

	if (!item)
		item = append(cable, &new);
	widen(item, from_ms, now_ms);
	return item;
}

static u64 step_of(u32 window_s)
{
	return window_s * (1000ULL / WINDOW_STEPS);
}

void steward_cable_add(struct steward_cable *cable, const struct steward_evidence_item *errors,
		       u32 window_s)
{
	u64 step_ms = step_of(window_s);
	struct steward_evidence_item *item;

	for_each_item(cable, item) {
		if (!is_of(item, errors->kind, errors->far_end, errors->counter) ||
		    errors->span_ms > step_ms || first_ms(errors) - first_ms(item) > step_ms)
			continue;
		item->count = min_t(u64, (u64)item->count + errors->count, U32_MAX);
		widen(item, first_ms(errors), errors->time_ms);
		return;
	}
	append(cable, errors);
}

struct steward_tally steward_cable_tally(const struct steward_cable *cable, u32 kind,
					 enum steward_end end, u32 counter, u32 window_s,
					 u64 now_ms)
{
	struct steward_tally tally = { .since_ms = now_ms };
	const struct steward_evidence_item *item;
	u64 age_ms, inside_ms;

	for_each_item(cable, item) {
		if (!is_of(item, kind, end, counter))
			continue;
		age_ms = elapsed_ms(item->time_ms, now_ms);
		if (age_ms >= ms_of(window_s))
			continue;
		inside_ms = ms_of(window_s) - age_ms + step_of(window_s);
		if (item->span_ms <= inside_ms)
			tally.count += item->count;
		else
			tally.count += div64_u64(item->count * inside_ms - 1, item->span_ms) + 1;
		tally.since_ms -= elapsed_ms(first_ms(item), tally.since_ms);
	}
	return tally;
}

struct steward_limit steward_cable_reached(const struct steward_cable *cable,
					   const struct steward_judge *judge, enum steward_end end,
					   u32 counter, struct steward_tally *tally)
{
	enum steward_window_kind window;
	struct steward_limit limit;

	for (window = 0; window < STEWARD_WINDOWS; window++) {
		limit = steward_counter_limit(judge->settings, counter, window);
		*tally = steward_cable_tally(cable, errors_kind(window), end, counter,
					     limit.window_s, judge->now_ms);
		if (steward_limit_is_reached(limit, tally->count))
			return limit;
	}
	return (struct steward_limit) {};
}

u64 steward_cable_in_window(const struct steward_cable *cable, const struct steward_judge *judge,
			    enum steward_end end, u32 counter)
{
	static const u8 standings[] = {
		EVIDENCE(ERRORS), EVIDENCE(HELD), EVIDENCE(DOUBTFUL), EVIDENCE(FORGIVEN)
	};
	unsigned int i;
	u64 errors = 0;

	for (i = 0; i < ARRAY_SIZE(standings); i++)
		errors += steward_cable_tally(cable, standings[i], end, counter,
					      judge->settings->window_s, judge->now_ms).count;
	return errors;
}

static u64 lifetime_ms(const struct steward_evidence_item *item,
		       const struct steward_watch_settings *settings)
{
	/* No reading would ever end it. */
	if (item->kind == EVIDENCE(SATURATED) && item->far_end && !settings->peer_poll_ms)
		return 0;

	switch (kinds[item->kind].lifetime) {
	case SHORT_WINDOW:
		return ms_of(settings->window_s);
	case LONG_WINDOW:
		return ms_of(settings->long_windows_s[item->counter]);
	case EITHER_WINDOW:
		return ms_of(max(settings->window_s, settings->long_windows_s[item->counter]));
	case STABLE_PERIOD:
		return ms_of(settings->stable_s);
	case FAILURES_WINDOW:
		return ms_of(settings->failures_window_s);
	default:
		return U64_MAX;
	}
}

/* A period that then grows does not bring anything back. */
void steward_cable_age(struct steward_cable *cable, const struct steward_judge *judge)
{
	struct steward_evidence_item *item;

	for_each_item_to_drop(cable, item) {
		if (elapsed_ms(item->time_ms, judge->now_ms) >= lifetime_ms(item, judge->settings))
			steward_cable_drop(cable, item);
	}
}

/* What tells how things stand, rather than what was found. */
static bool outlasts_clearing(const struct steward_cable *cable,
			      const struct steward_evidence_item *item)
{
	const struct steward_counts *counts = &cable->ends[item->far_end].counts;

	switch (item->kind) {
	case EVIDENCE(SATURATED):
		return !was_read(counts) || steward_counts_stuck(counts, item->counter);
	case EVIDENCE(DOWN):
	case EVIDENCE(UNMATCHED):
	case EVIDENCE(RETURN):
	case EVIDENCE(RESTART):
	case EVIDENCE(SLOW):
		return true;
	default:
		return false;
	}
}

void steward_cable_clear(struct steward_cable *cable)
{
	struct steward_evidence_item *item;

	for_each_item_to_drop(cable, item) {
		if (!outlasts_clearing(cable, item))
			steward_cable_drop(cable, item);
		else if (item->kind == EVIDENCE(SATURATED) || item->kind == EVIDENCE(DOWN))
			item->count = 0;
	}
	steward_rate_accept(cable);
}

void steward_cable_rebase(struct steward_cable *cable, enum steward_end end)
{
	memset(&cable->ends[end].counts, 0, sizeof(cable->ends[end].counts));
	steward_cable_drop(cable, find_silence(cable, end));
}

/* Link-downs and failures are the cable's, and a rate is that of two ends together. */
static bool needs_end(const struct steward_evidence_item *item, enum steward_end end)
{
	switch (item->kind) {
	case EVIDENCE(SLOW):
	case EVIDENCE(ACCEPTED_RATE):
	case EVIDENCE(BEST_RATE):
	case EVIDENCE(ENABLED_RATE):
		return true;
	case EVIDENCE(DISCARDS):
	case EVIDENCE(SILENT):
		return item->far_end == end;
	default:
		return item->far_end == end && kinds[item->kind].counter &&
		       item->counter != LINK_DOWNS;
	}
}

bool steward_evidence_item_needs_far_end(const struct steward_evidence_item *item)
{
	return needs_end(item, STEWARD_FAR);
}

/* Another port has taken its place, and did not count those errors. */
void steward_cable_forget_end(struct steward_cable *cable, enum steward_end end)
{
	struct steward_evidence_item *item;

	steward_cable_rebase(cable, end);
	cable->enabled = (struct steward_rate) {};
	cable->best_mbps = 0;
	for_each_item_to_drop(cable, item) {
		if (needs_end(item, end))
			steward_cable_drop(cable, item);
	}
}

void steward_cable_forget_alarm(struct steward_cable *cable, u32 counter)
{
	struct steward_evidence_item *item;

	for_each_item_to_drop(cable, item) {
		if (item->kind == EVIDENCE(THRESHOLD) && item->counter == counter)
			steward_cable_drop(cable, item);
	}
}

unsigned int steward_cable_export(const struct steward_cable *cable,
				  struct steward_evidence_item *items)
{
	const struct steward_evidence_item *item;
	unsigned int count = 0;

	for_each_item(cable, item) {
		if (!kinds[item->kind].transient)
			items[count++] = *item;
	}
	if (!cable->best_mbps)
		return count;
	items[count++] = (struct steward_evidence_item) {
		EVIDENCE(BEST_RATE), STEWARD_NO_COUNTER, .count = cable->best_mbps
	};
	items[count++] = (struct steward_evidence_item) {
		EVIDENCE(ENABLED_RATE), STEWARD_NO_COUNTER,
		.count = (u32)cable->enabled.lanes << 16 | cable->enabled.speed
	};
	return count;
}

bool steward_evidence_item_is_valid(const struct steward_evidence_item *item)
{
	if (item->kind >= STEWARD_EVIDENCE_KINDS)
		return false;
	return !kinds[item->kind].counter || item->counter < STEWARD_COUNTERS;
}

/* The best rate comes first, and is taken back if the ends have since enabled another. */
static void import_enabled(struct steward_cable *cable, u32 packed)
{
	struct steward_rate enabled = { packed >> 16, packed & U16_MAX };

	if (!cable->enabled.lanes)
		cable->enabled = enabled;
	else if (!steward_rate_equal(cable->enabled, enabled))
		cable->best_mbps = cable->link.mbps;
}

bool steward_cable_import(struct steward_cable *cable, const struct steward_evidence_item *item)
{
	const struct kind *kind = &kinds[item->kind];

	if (item->kind == EVIDENCE(BEST_RATE))
		cable->best_mbps = max(cable->best_mbps, item->count);
	else if (item->kind == EVIDENCE(ENABLED_RATE))
		import_enabled(cable, item->count);
	else if (kind->lifetime == FOREIGN)
		return false;
	else if (kind->series ? item->count :
		 !steward_cable_find(cable, item->kind, item->far_end, item->counter))
		append(cable, item);
	return true;
}
