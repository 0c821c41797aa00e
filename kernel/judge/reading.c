// SPDX-License-Identifier: GPL-2.0-only
/* From a reading to evidence: rises, clearings, stuck counters, silence and relapses. */
#include "private.h"

/* Less than this share of a threshold can wait for a later reading. */
#define NEWS_SHARE	10

int steward_counts_perf(unsigned int id)
{
	if (id == STEWARD_DISCARDS)
		return STEWARD_PERF_XMIT_DISCARDS;
	return steward_counter_perf(&steward_counters[id].on[IB_STEWARD_PORT_KIND_INFINIBAND]);
}

void steward_counts_of_perf(struct steward_counts *counts, const struct steward_perf_reading *perf)
{
	unsigned int id;

	counts->partly_stuck = 0;
	for (id = 0; id < STEWARD_CABLE_COUNTERS; id++) {
		int from = steward_counts_perf(id);

		counts->bits[id] = from < 0 ? 0 : perf->bits[from];
		counts->values[id] = counts->bits[id] ? perf->values[from] : 0;
	}
}

/* A narrow counter and its wide twin are cleared apart, so one is no baseline for the other. */
static bool is_comparable(const struct steward_counts *before, const struct steward_counts *after,
			  unsigned int id)
{
	return after->bits[id] && after->bits[id] == before->bits[id];
}

static bool has_fallen(const struct steward_counts *before, const struct steward_counts *after,
		       unsigned int id)
{
	return is_comparable(before, after, id) && after->values[id] < before->values[id];
}

static bool has_any_fallen(const struct steward_counts *before, const struct steward_counts *after)
{
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (has_fallen(before, after, id))
			return true;
	}
	return false;
}

u64 steward_counts_rise(const struct steward_counts *before, const struct steward_counts *after,
			unsigned int id)
{
	if (!is_comparable(before, after, id))
		return 0;
	/* Counters can only be cleared to zero, so what one shows after a fall is new. */
	if (has_fallen(before, after, id))
		return after->values[id];
	/* Errors do not fill so wide a counter: this is hfi1's all-ones after a failed read. */
	if (after->bits[id] >= 32 && steward_counts_full(after, id))
		return 0;
	return after->values[id] - before->values[id];
}

/* Whole fabrics discard for hours on end, so only the beginning of congestion is news. */
static bool begins_congestion(const struct steward_cable *cable, const struct steward_judge *judge,
			      u64 discards)
{
	u64 earlier = steward_cable_tally(cable, EVIDENCE(DISCARDS), STEWARD_FAR,
					  STEWARD_NO_COUNTER, judge->settings->window_s,
					  judge->now_ms).count;

	return earlier < CONGESTION_DISCARDS && discards >= CONGESTION_DISCARDS - earlier;
}

bool steward_cable_is_far_news(const struct steward_cable *cable, const struct steward_judge *judge,
			       const struct steward_counts *before,
			       const struct steward_counts *after)
{
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		u32 threshold = judge->settings->thresholds[id];
		u64 rise = steward_counts_rise(before, after, id);

		if ((after->bits[id] && !is_comparable(before, after, id)) ||
		    has_fallen(before, after, id) ||
		    steward_counts_stuck(after, id) > steward_counts_stuck(before, id) ||
		    (rise && threshold && rise >= threshold / NEWS_SHARE))
			return true;
	}
	return begins_congestion(cable, judge,
				 steward_counts_rise(before, after, STEWARD_DISCARDS));
}

/* To the cable, another port at one end is a restart that has forgotten everything. */
static void identify(struct steward_update *update, enum steward_end end)
{
	const struct steward_end_reading *reading = &update->reading->ends[end];
	struct steward_cable *cable = update->cable;
	struct steward_baseline *baseline = &cable->ends[end];

	update->restarted[end] = reading->restarted;
	if (!reading->guid)
		return;
	if (baseline->guid &&
	    (baseline->guid != reading->guid || baseline->port != reading->port)) {
		steward_cable_forget_end(cable, end);
		update->restarted[end] = true;
	}
	baseline->guid = reading->guid;
	baseline->port = reading->port;
}

static void take_silence(struct steward_update *update, enum steward_end end)
{
	const struct steward_end_reading *reading = &update->reading->ends[end];
	struct steward_cable *cable = update->cable;
	const struct steward_baseline *baseline = &cable->ends[end];
	/* Its link-downs may have no baseline yet. */
	bool has_answered = was_read(&baseline->counts) ||
			    baseline->counts.bits[IB_STEWARD_COUNTER_SYMBOL_ERRORS];

	if (was_read(&reading->counts))
		steward_cable_drop(cable, find_silence(cable, end));
	else if (reading->silent && has_answered && !update->reading->link.down)
		steward_cable_note(cable, EVIDENCE(SILENT), end, STEWARD_NO_COUNTER,
				   baseline->read_ms, update->judge->now_ms)->count = 1;
}

/* A link that goes down discards what was on its way, and the watch may learn that late. */
static void take_discards(struct steward_update *update, enum steward_end end, u64 rise,
			  u64 from_ms)
{
	const struct steward_evidence_item *outage = find_kind(update->cable, EVIDENCE(OUTAGE));
	u64 grace_ms = update->judge->local ? ms_of(update->judge->settings->grace_s) : 0;
	const struct steward_evidence_item discards = {
		EVIDENCE(DISCARDS), STEWARD_NO_COUNTER, end, min_t(u64, rise, U32_MAX),
		update->judge->now_ms, elapsed_ms(from_ms, update->judge->now_ms)
	};

	if (update->reading->link.down || update->downs[end] ||
	    (outage && elapsed_ms(outage->time_ms, from_ms) <= grace_ms) ||
	    steward_cable_grace_left_ms(update->cable, update->judge))
		return;
	steward_cable_add(update->cable, &discards, update->judge->settings->window_s);
}

/* Only the last clearing is kept, unless an earlier one in the window hid more. */
static void take_reset(struct steward_update *update, enum steward_end end, u32 id, u64 from_ms)
{
	u64 now_ms = update->judge->now_ms, span_ms = elapsed_ms(from_ms, now_ms);
	struct steward_evidence_item *item;

	item = steward_cable_find(update->cable, EVIDENCE(RESET), end, id);
	if (item && item->span_ms > 2 * span_ms)
		return;
	steward_cable_drop(update->cable, item);
	steward_cable_note(update->cable, EVIDENCE(RESET), end, id, from_ms, now_ms)->count = 1;
}

/* A counter that was all but full can be stuck by a few errors, which blinds but proves nothing. */
static void take_saturation(struct steward_update *update, enum steward_end end, u32 id, u64 rise)
{
	const struct steward_end_reading *reading = &update->reading->ends[end];
	struct steward_cable *cable = update->cable;
	u64 now_ms = update->judge->now_ms;
	struct steward_evidence_item *item;
	struct steward_tally tally;
	bool blind;

	item = steward_cable_find(cable, EVIDENCE(SATURATED), end, id);
	blind = item && item->count && !(reading->cleared & BIT(id));
	if (!steward_counts_stuck(&reading->counts, id)) {
		steward_cable_drop(cable, item);
	} else if (!item) {
		item = steward_cable_note(cable, EVIDENCE(SATURATED), end, id, now_ms, now_ms);
		if (rise && steward_cable_reached(cable, update->judge, end, id, &tally).threshold)
			item->count = 1;
		blind = rise;
	}

	/* Errors have filled it and more may have followed, so that time was not stable. */
	if (blind)
		steward_cable_note(cable, EVIDENCE(THRESHOLD), end, id, now_ms, now_ms)->count = 1;
}

static void take_counter(struct steward_update *update, enum steward_end end, u32 id, u64 from_ms)
{
	const struct steward_end_reading *reading = &update->reading->ends[end];
	const struct steward_counts *before = &update->cable->ends[end].counts;
	const struct steward_counts *after = &reading->counts;
	bool reset = has_fallen(before, after, id) && !(reading->cleared & BIT(id)) &&
		     !update->restarted[end];
	u64 rise = steward_counts_rise(before, after, id);

	if (update->news) {
		struct steward_counter_news *news = &update->news->counters[end][id];

		news->rise = rise;
		news->previous = before->values[id];
		news->reset = reset;
		news->stuck = steward_counts_stuck(after, id) &&
			      ((rise && steward_counts_full(after, id)) ||
			       !is_comparable(before, after, id) ||
			       !steward_counts_stuck(before, id));
	}
	if (id == STEWARD_DISCARDS) {
		if (rise)
			take_discards(update, end, rise, from_ms);
		return;
	}
	if (reset)
		take_reset(update, end, id, from_ms);
	if (id == LINK_DOWNS)
		return;
	if (rise)
		steward_blame_errors(update, end, id, rise, from_ms);
	take_saturation(update, end, id, rise);
}

/*
 * Hosts reboot, so only the link-downs that both ends have counted mean anything.
 * With retransmission, a sound link has some uncorrectable blocks over the months.
 */
static void take_totals(struct steward_update *update, enum steward_end end)
{
	const struct steward_end_reading *ends = update->reading->ends;
	u64 now_ms = update->judge->now_ms;
	u32 id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		u32 threshold = update->judge->settings->thresholds[id];
		u64 total = ends[end].counts.values[id];

		if (id == LINK_DOWNS)
			total = end == STEWARD_FAR ? 0 :
				min(total, ends[STEWARD_FAR].counts.values[id]);
		if (threshold && total >= threshold && id != IB_STEWARD_COUNTER_FEC_UNCORRECTABLE)
			steward_cable_note(update->cable, EVIDENCE(TOTAL), end, id, now_ms,
					   now_ms)->count = min_t(u64, total, U32_MAX);
	}
}

static void take_end(struct steward_update *update, enum steward_end end)
{
	const struct steward_counts *counts = &update->reading->ends[end].counts;
	const struct steward_baseline *baseline = &update->cable->ends[end];
	u64 from_ms = update->judge->now_ms;
	u32 id;

	if (was_read(counts) && was_read(&baseline->counts))
		from_ms = baseline->read_ms;
	else if (was_read(counts) && update->reading->totals)
		take_totals(update, end);
	take_silence(update, end);
	for (id = 0; id < STEWARD_CABLE_COUNTERS; id++) {
		if (counts->bits[id] &&
		    (update->cable->count || counts->values[id] != baseline->counts.values[id] ||
		     counts->bits[id] != baseline->counts.bits[id] || counts->partly_stuck))
			take_counter(update, end, id, from_ms);
	}
}

/* A counter that was not read keeps its baseline, so its errors count once it is. */
static void take_baseline(struct steward_baseline *baseline, const struct steward_counts *counts,
			  u64 now_ms)
{
	u32 id;

	if (was_read(counts)) {
		baseline->read_ms = now_ms;
		baseline->counts.partly_stuck = counts->partly_stuck;
	}
	for (id = 0; id < STEWARD_CABLE_COUNTERS; id++) {
		if (!counts->bits[id])
			continue;
		baseline->counts.values[id] = counts->values[id];
		baseline->counts.bits[id] = counts->bits[id];
	}
}

/* Critical while errors say so, and a warning until the link has been stable. */
static enum ib_steward_health health_by_errors(const struct steward_cable *cable,
					       const struct steward_judge *judge)
{
	enum ib_steward_health health = IB_STEWARD_HEALTH_OK;
	const struct steward_evidence_item *item;
	unsigned long asked[STEWARD_ENDS] = {};
	struct steward_tally tally;

	for_each_item(cable, item) {
		if (item->kind == EVIDENCE(THRESHOLD) || item->kind == EVIDENCE(OUTAGE))
			health = IB_STEWARD_HEALTH_WARNING;
		if (item->counter >= STEWARD_COUNTERS ||
		    !judge->settings->thresholds[item->counter] ||
		    (place_of(judge, item->counter)->flags & STEWARD_COUNTER_WARNS))
			continue;
		if (item->kind == EVIDENCE(SATURATED) && item->count)
			return IB_STEWARD_HEALTH_CRITICAL;
		if (asked[item->far_end] & BIT(item->counter))
			continue;
		asked[item->far_end] |= BIT(item->counter);
		if (steward_cable_reached(cable, judge, item->far_end, item->counter,
					  &tally).threshold)
			return IB_STEWARD_HEALTH_CRITICAL;
	}
	return health;
}

/*
 * A drained node sends nothing, so its link looks well until it is back at
 * work. Relapses therefore do not expire. Outages have the long window instead.
 */
static void count_failure(struct steward_cable *cable, const struct steward_judge *judge,
			  enum ib_steward_health adapter)
{
	struct steward_limit limit = {
		judge->settings->failures_threshold, judge->settings->failures_window_s
	};
	const struct steward_evidence_item failure = {
		EVIDENCE(FAILURES), STEWARD_NO_COUNTER, .count = 1, .time_ms = judge->now_ms
	};
	struct steward_evidence_item *failing = find_kind(cable, EVIDENCE(FAILING));
	enum ib_steward_health health;
	struct steward_tally tally;

	health = steward_health_worse(health_by_errors(cable, judge), adapter);
	if (health == IB_STEWARD_HEALTH_OK)
		steward_cable_drop(cable, failing);
	if (health != IB_STEWARD_HEALTH_CRITICAL || failing)
		return;

	steward_cable_note(cable, EVIDENCE(FAILING), STEWARD_NEAR, STEWARD_NO_COUNTER,
			   judge->now_ms, judge->now_ms)->count = 1;
	steward_cable_add(cable, &failure, limit.window_s);
	tally = steward_cable_tally(cable, EVIDENCE(FAILURES), STEWARD_NEAR, STEWARD_NO_COUNTER,
				    limit.window_s, judge->now_ms);
	if (steward_limit_is_reached(limit, tally.count))
		steward_cable_note(cable, EVIDENCE(RELAPSES), STEWARD_NEAR, STEWARD_NO_COUNTER,
				   tally.since_ms, judge->now_ms)->count = tally.count;
}

void steward_cable_update(struct steward_cable *cable, const struct steward_judge *judge,
			  const struct steward_cable_reading *reading,
			  struct steward_cable_news *news)
{
	struct steward_update update = { cable, judge, reading, news };
	enum steward_end end;

	if (news)
		memset(news, 0, sizeof(*news));
	if (!cable->watched_ms)
		cable->watched_ms = judge->now_ms;
	steward_cable_age(cable, judge);

	for (end = 0; end < STEWARD_ENDS; end++) {
		identify(&update, end);
		update.downs[end] = steward_counts_rise(&cable->ends[end].counts,
							&reading->ends[end].counts, LINK_DOWNS);
		update.fallen |= has_any_fallen(&cable->ends[end].counts,
						&reading->ends[end].counts);
	}
	steward_rate_update(cable, judge, &reading->link);
	steward_blame_outages(&update);
	for (end = 0; end < STEWARD_ENDS; end++)
		take_end(&update, end);
	steward_blame_finish(&update);
	for (end = 0; end < STEWARD_ENDS; end++)
		take_baseline(&cable->ends[end], &reading->ends[end].counts, judge->now_ms);
	if (update.no_witness_yet)
		cable->ends[STEWARD_FAR].counts.bits[LINK_DOWNS] = 0;
	count_failure(cable, judge, reading->adapter);
}
