// SPDX-License-Identifier: GPL-2.0-only
/* From evidence to findings and advice. */
#include "private.h"

#define OK		IB_STEWARD_HEALTH_OK
#define WARNING		IB_STEWARD_HEALTH_WARNING
#define CRITICAL	IB_STEWARD_HEALTH_CRITICAL
#define FINDING(kind)	IB_STEWARD_FINDING_KIND_##kind

/* One lost reading is no reason to warn. */
#define SILENCE_MS	60000
/* A clearing hides what came since the last reading, which matters beyond this. */
#define HIDDEN_MS	30000
/* Less than this share of a threshold sets no pace. */
#define PACE_SHARE	10

#define RESEAT		"clean and reseat both ends, then swap the transceivers"

struct hearing {
	struct steward_cable *cable;
	const struct steward_judge *judge;
	struct steward_finding *findings;
	unsigned int count;
};

static struct steward_finding *add(struct hearing *hearing, u32 kind, enum ib_steward_health health,
				   enum steward_end end, u32 counter, u64 since_ms)
{
	struct steward_finding *finding = &hearing->findings[hearing->count++];

	*finding = (struct steward_finding) {
		.kind = kind,
		.health = health,
		.counter = counter,
		.far_end = end,
		.since_ms = since_ms,
	};
	return finding;
}

static u64 seconds_since(const struct hearing *hearing, u64 then_ms)
{
	return div64_u64(elapsed_ms(then_ms, hearing->judge->now_ms), 1000);
}

static struct steward_tally tally_of(const struct hearing *hearing, u32 kind, enum steward_end end,
				     u32 counter, u32 window_s)
{
	return steward_cable_tally(hearing->cable, kind, end, counter, window_s,
				   hearing->judge->now_ms);
}

static struct steward_finding *add_count(struct hearing *hearing, u32 kind,
					 enum ib_steward_health health, enum steward_end end,
					 u32 counter, struct steward_tally tally,
					 struct steward_limit limit)
{
	struct steward_finding *finding = add(hearing, kind, health, end, counter, tally.since_ms);

	steward_finding_of_count(finding, tally.count, limit);
	return finding;
}

/* Errors that did not come within a window of the limit's own length. */
static void add_suspicion(struct hearing *hearing, enum steward_end end, u32 counter,
			  struct steward_tally tally, struct steward_limit limit,
			  const char *advice)
{
	struct steward_finding *finding;

	finding = add_count(hearing, FINDING(THRESHOLD), WARNING, end, counter, tally, limit);
	finding->window_s = min_t(u64, seconds_since(hearing, tally.since_ms) ?: 1, U32_MAX);
	steward_say(finding->found, "%llu in %u s", tally.count, finding->window_s);
	steward_say(finding->wanted, "fewer than %u in %u s", limit.threshold, limit.window_s);
	finding->advice = advice;
}

/* All that may be the cable's. While the link is down, that says more than what is held. */
static struct steward_tally tally_unforgiven(const struct hearing *hearing, enum steward_end end,
					     u32 counter, enum steward_window_kind window)
{
	const u32 kinds[] = { errors_kind(window), EVIDENCE(DOUBTFUL), EVIDENCE(HELD) };
	u32 window_s = steward_counter_limit(hearing->judge->settings, counter, window).window_s;
	struct steward_tally sum = { .since_ms = hearing->judge->now_ms }, part;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kinds) - hearing->cable->link.down; i++) {
		part = tally_of(hearing, kinds[i], end, counter, window_s);
		sum.count += part.count;
		sum.since_ms -= elapsed_ms(part.since_ms, sum.since_ms);
	}
	return sum;
}

static bool judge_threshold(struct hearing *hearing, enum steward_end end, u32 counter)
{
	const struct steward_evidence_item *alarm;
	struct steward_tally tally;
	struct steward_limit limit;

	limit = steward_cable_reached(hearing->cable, hearing->judge, end, counter, &tally);
	if (!limit.threshold)
		return false;
	alarm = steward_cable_find(hearing->cable, EVIDENCE(THRESHOLD), end, counter);
	if (alarm)
		tally.since_ms -= elapsed_ms(first_ms(alarm), tally.since_ms);
	add_count(hearing, FINDING(THRESHOLD),
		  steward_counter_severity(place_of(hearing->judge, counter)), end, counter, tally,
		  limit);
	return true;
}

/* Enough errors for a limit, in a span so long that they may never have reached it. */
static bool judge_gap(struct hearing *hearing, enum steward_end end, u32 counter,
		      enum steward_window_kind window, struct steward_limit limit)
{
	u32 kind = errors_kind(window);
	const struct steward_evidence_item *item;

	for_each_item(hearing->cable, item) {
		struct steward_tally tally = { item->count, first_ms(item) };

		if (item->far_end != end || item->counter != counter ||
		    (item->kind != kind && item->kind != EVIDENCE(DOUBTFUL)) ||
		    item->span_ms <= ms_of(limit.window_s) ||
		    !steward_limit_is_reached(limit, item->count))
			continue;
		add_suspicion(hearing, end, counter, tally, limit, "they may have come at once");
		return true;
	}
	return false;
}

static bool judge_doubt(struct hearing *hearing, enum steward_end end, u32 counter,
			enum steward_window_kind window, struct steward_limit limit)
{
	struct steward_tally tally = tally_unforgiven(hearing, end, counter, window);

	if (!steward_limit_is_reached(limit, tally.count))
		return false;
	add_count(hearing, FINDING(THRESHOLD), WARNING, end, counter, tally, limit)->advice =
		"a restart of the other end may explain them";
	return true;
}

/* For a cable that has been watched for less than the window, while its errors go on. */
static bool judge_pace(struct hearing *hearing, enum steward_end end, u32 counter,
		       enum steward_window_kind window, struct steward_limit limit)
{
	struct steward_tally tally;
	u64 watched_s;

	tally = tally_of(hearing, errors_kind(window), end, counter, limit.window_s);
	tally.since_ms -= elapsed_ms(hearing->cable->watched_ms, tally.since_ms);
	watched_s = seconds_since(hearing, tally.since_ms);
	if (counter == LINK_DOWNS || watched_s >= limit.window_s ||
	    !steward_cable_find(hearing->cable, EVIDENCE(ERRORS), end, counter) ||
	    tally.count < max(limit.threshold / PACE_SHARE, 2U) ||
	    tally.count * limit.window_s < limit.threshold * watched_s)
		return false;
	add_suspicion(hearing, end, counter, tally, limit, "that pace would reach the threshold");
	return true;
}

static bool judge_suspicions(struct hearing *hearing, enum steward_end end, u32 counter)
{
	enum steward_window_kind window;

	for (window = 0; window < STEWARD_WINDOWS; window++) {
		struct steward_limit limit;

		limit = steward_counter_limit(hearing->judge->settings, counter, window);
		if (limit.threshold && (judge_doubt(hearing, end, counter, window, limit) ||
					judge_gap(hearing, end, counter, window, limit) ||
					judge_pace(hearing, end, counter, window, limit)))
			return true;
	}
	return false;
}

static void add_recovering(struct hearing *hearing, const struct steward_evidence_item *item,
			   u32 counter)
{
	struct steward_finding *finding;

	finding = add(hearing, FINDING(RECOVERING), WARNING, item->far_end, counter,
		      first_ms(item));
	steward_finding_of_recovery(finding, seconds_since(hearing, item->time_ms),
				    hearing->judge->settings->stable_s);
}

/* After its switch's restart a node waits out the stable period, but the cable is sound. */
static bool judge_outages(struct hearing *hearing)
{
	const struct steward_evidence_item *outage = find_kind(hearing->cable, EVIDENCE(OUTAGE));
	const struct steward_evidence_item *restart = find_restart(hearing->cable);
	struct steward_limit none = { 1, hearing->judge->settings->window_s };
	struct steward_tally flaps;

	flaps = tally_unforgiven(hearing, STEWARD_NEAR, LINK_DOWNS, STEWARD_WINDOW_SHORT);
	if (flaps.count) {
		add_count(hearing, FINDING(FLAP), WARNING, STEWARD_NEAR, LINK_DOWNS, flaps, none);
		return true;
	}
	if (!outage || hearing->cable->link.down ||
	    (!hearing->judge->local && restart && !elapsed_ms(restart->time_ms, outage->time_ms)))
		return false;
	add_recovering(hearing, outage, LINK_DOWNS);
	return true;
}

static void judge_total(struct hearing *hearing, enum steward_end end, u32 counter)
{
	const struct steward_evidence_item *total;
	struct steward_finding *finding;

	total = steward_cable_find(hearing->cable, EVIDENCE(TOTAL), end, counter);
	if (!total)
		return;
	finding = add(hearing, FINDING(THRESHOLD), WARNING, end, counter, 0);
	steward_finding_of_count(finding, total->count,
				 steward_counter_limit(hearing->judge->settings, counter,
						       STEWARD_WINDOW_SHORT));
	finding->window_s = 0;
	steward_say(finding->found, "%u in total", total->count);
	finding->advice = "their age is unknown: see whether more come";
}

/* At most one finding, the gravest. */
static void judge_errors(struct hearing *hearing, enum steward_end end, u32 counter)
{
	const struct steward_evidence_item *alarm, *stuck;

	/* A link is not stable while its errors go unseen. */
	stuck = steward_cable_find(hearing->cable, EVIDENCE(SATURATED), end, counter);
	if (judge_threshold(hearing, end, counter) || (stuck && stuck->count))
		return;
	alarm = steward_cable_find(hearing->cable, EVIDENCE(THRESHOLD), end, counter);
	if (alarm)
		return add_recovering(hearing, alarm, counter);
	if (judge_suspicions(hearing, end, counter))
		return;
	if (counter != LINK_DOWNS || end == STEWARD_FAR || !judge_outages(hearing))
		judge_total(hearing, end, counter);
}

static const char *unsticking_advice(const struct steward_judge *judge, u32 counter, bool proven)
{
	enum steward_counter_source source = place_of(judge, counter)->source;

	if (source == STEWARD_SOURCE_PORT_INFO)
		return "the subnet manager clears it, or reloading the driver";
	if (!judge->local || source == STEWARD_SOURCE_FEC)
		return proven ? "errors go unseen: repair the link, then clear it with perfquery" :
				"errors go unseen: clear it with perfquery";
	return proven ? "errors go unseen: repair the link, then run 'ibsteward port clear'" :
			"errors go unseen: run 'ibsteward port clear'";
}

/* After a reboot the item is there before the end has been read. */
static bool judge_saturation(struct hearing *hearing, enum steward_end end, u32 counter)
{
	const struct steward_counter_place *place = place_of(hearing->judge, counter);
	const struct steward_counts *counts = &hearing->cable->ends[end].counts;
	u64 value = steward_counts_full(counts, counter) ? counts->values[counter] :
							   steward_bits_max(place->bits);
	const struct steward_evidence_item *item;
	struct steward_finding *finding;
	bool proven;

	item = steward_cable_find(hearing->cable, EVIDENCE(SATURATED), end, counter);
	if (!item && !steward_counts_stuck(counts, counter))
		return false;

	proven = item && item->count;
	finding = add(hearing, FINDING(SATURATED), WARNING, end, counter, item ? item->time_ms : 0);
	if (proven)
		finding->health = steward_counter_severity(place);
	steward_say(finding->found, "saturated at %llu", value);
	steward_say(finding->wanted, "counting");
	steward_finding_set_values(finding, value, 0);
	finding->advice = unsticking_advice(hearing->judge, counter, proven);
	/* Events, or else the other end, count link-downs without it. */
	if (counter == LINK_DOWNS &&
	    (hearing->judge->local ||
	     !steward_counts_stuck(&hearing->cable->ends[!end].counts, counter))) {
		finding->health = OK;
		finding->advice = NULL;
	}
	return true;
}

/* Performance managers clear counters all day long, which matters only if readings are rare. */
static void judge_reset(struct hearing *hearing, enum steward_end end, u32 counter)
{
	const struct steward_watch_settings *settings = hearing->judge->settings;
	u64 interval_ms = end == STEWARD_FAR ? settings->peer_poll_ms : settings->poll_ms;
	const struct steward_evidence_item *reset;
	struct steward_finding *finding;

	reset = steward_cable_find(hearing->cable, EVIDENCE(RESET), end, counter);
	if (!reset)
		return;
	finding = add(hearing, FINDING(RESET), OK, end, counter, first_ms(reset));
	steward_finding_set_values(finding, seconds_since(hearing, reset->time_ms), 0);
	steward_say(finding->found, "reset %llu s ago", finding->found_value);
	steward_say(finding->wanted, "counting");
	if (reset->span_ms <= max_t(u64, HIDDEN_MS, 2 * interval_ms))
		return;
	finding->health = WARNING;
	steward_say(finding->found, "reset within %llu s between readings",
		    div64_u64(reset->span_ms, 1000));
	finding->advice = "errors from before that went unseen";
}

static void judge_congestion(struct hearing *hearing, enum steward_end end)
{
	struct steward_limit limit = { CONGESTION_DISCARDS, hearing->judge->settings->window_s };
	struct steward_finding *finding;
	struct steward_tally tally;

	tally = tally_of(hearing, EVIDENCE(DISCARDS), end, STEWARD_NO_COUNTER, limit.window_s);
	if (!steward_limit_is_reached(limit, tally.count))
		return;
	finding = add_count(hearing, FINDING(CONGESTION), WARNING, end, STEWARD_NO_COUNTER, tally,
			    limit);
	steward_say(finding->found, "%llu discards in %u s", tally.count, limit.window_s);
	finding->advice = "no fault of the cable: see 'ibsteward cc top'";
}

static void judge_silence(struct hearing *hearing, enum steward_end end)
{
	const struct steward_evidence_item *silent;
	struct steward_finding *finding;

	silent = find_silence(hearing->cable, end);
	if (!silent || elapsed_ms(first_ms(silent), hearing->judge->now_ms) < SILENCE_MS)
		return;
	finding = add(hearing, FINDING(PEER), WARNING, end, STEWARD_NO_COUNTER, first_ms(silent));
	steward_finding_set_values(finding, seconds_since(hearing, first_ms(silent)), 0);
	steward_say(finding->found, "no counters for %llu s", finding->found_value);
	steward_say(finding->wanted, "an answer");
	finding->advice = "its errors will count once it answers";
}

/* A counter whose threshold is 0 has no say. */
static void judge_end(struct hearing *hearing, enum steward_end end)
{
	const struct steward_cable *cable = hearing->cable;
	const struct steward_evidence_item *item;
	unsigned long mentioned = 0;
	u32 counter;

	for_each_item(cable, item) {
		if (item->far_end == end && item->counter < STEWARD_COUNTERS)
			mentioned |= BIT(item->counter);
		else if (item->kind == EVIDENCE(OUTAGE) && end == STEWARD_NEAR)
			mentioned |= BIT(LINK_DOWNS);
	}
	for (counter = 0; counter < STEWARD_COUNTERS; counter++) {
		if (!hearing->judge->settings->thresholds[counter])
			continue;
		if (mentioned & BIT(counter))
			judge_errors(hearing, end, counter);
		if (!judge_saturation(hearing, end, counter) && (mentioned & BIT(counter)))
			judge_reset(hearing, end, counter);
	}
	judge_congestion(hearing, end);
	judge_silence(hearing, end);
}

static bool is_damage(const struct steward_finding *finding)
{
	return finding->kind == FINDING(THRESHOLD) && finding->health == CRITICAL &&
	       finding->counter != LINK_DOWNS;
}

/* Only with the far end in sight does it mean anything which end has counted the errors. */
static void advise(struct hearing *hearing)
{
	struct steward_finding *finding, *first = NULL;
	bool damaged[STEWARD_ENDS] = {};

	if (!hearing->cable->ends[STEWARD_FAR].guid)
		return;
	for (finding = hearing->findings; finding < hearing->findings + hearing->count; finding++) {
		if (finding->kind != FINDING(THRESHOLD) || finding->advice)
			continue;
		if (finding->counter == IB_STEWARD_COUNTER_FEC_UNCORRECTABLE)
			finding->advice = "the link is wearing out: repair it when convenient";
		if (finding->counter == LINK_DOWNS)
			finding->advice = "the link keeps dropping: replace the cable";
		if (is_damage(finding)) {
			damaged[finding->far_end] = true;
			first = first ?: finding;
		}
	}
	if (damaged[STEWARD_NEAR] && damaged[STEWARD_FAR])
		first->advice = "both directions are bad: replace the cable";
	else if (first)
		first->advice = "the port that counts them receives damaged data: " RESEAT;
}

u32 steward_cable_grace_left_ms(const struct steward_cable *cable,
				const struct steward_judge *judge)
{
	if (!cable->bring_up_ms)
		return 0;
	return elapsed_ms(judge->now_ms, cable->bring_up_ms + ms_of(judge->settings->grace_s));
}

/* Errors during bring-up are not held against a link, but do not show it to be well either. */
static void judge_grace(struct hearing *hearing)
{
	const struct steward_judge *judge = hearing->judge;
	const struct steward_evidence_item *item;
	struct steward_finding *finding;
	bool too_many = false;
	u64 forgiven = 0;

	for_each_item(hearing->cable, item) {
		if (item->kind != EVIDENCE(FORGIVEN) || !judge->settings->thresholds[item->counter])
			continue;
		forgiven += item->count;
		too_many |= steward_cable_in_window(hearing->cable, judge, item->far_end,
						    item->counter) >=
			    judge->settings->thresholds[item->counter];
	}
	if (!forgiven)
		return;

	finding = add(hearing, FINDING(GRACE), OK, STEWARD_NEAR, STEWARD_NO_COUNTER, 0);
	steward_finding_set_values(finding, forgiven, 0);
	steward_say(finding->found, "%llu errors or flaps during bring-up", forgiven);
	steward_say(finding->wanted, "any number");
	if (too_many && steward_cable_grace_left_ms(hearing->cable, judge)) {
		finding->health = WARNING;
		steward_say(finding->wanted, "no more after it");
	}
}

static void judge_restart(struct hearing *hearing)
{
	const struct steward_evidence_item *restart = find_restart(hearing->cable);
	struct steward_finding *finding;

	if (!restart ||
	    seconds_since(hearing, restart->time_ms) >= hearing->judge->settings->stable_s)
		return;
	finding = add(hearing, FINDING(RESTARTED), OK, restart->far_end, STEWARD_NO_COUNTER,
		      first_ms(restart));
	steward_finding_set_values(finding, seconds_since(hearing, restart->time_ms), 0);
	steward_say(finding->found, "a new start %llu s ago", finding->found_value);
	steward_say(finding->wanted, "any");
	finding->advice = "the outage is not held against the cable";
}

static void judge_relapses(struct hearing *hearing)
{
	const struct steward_evidence_item *relapses;
	const struct steward_watch_settings *settings = hearing->judge->settings;
	struct steward_limit limit = { settings->failures_threshold, settings->failures_window_s };
	struct steward_finding *finding;

	relapses = find_kind(hearing->cable, EVIDENCE(RELAPSES));
	if (!relapses || !steward_limit_is_reached(limit, relapses->count))
		return;
	finding = add(hearing, FINDING(RELAPSE), CRITICAL, STEWARD_NEAR, STEWARD_NO_COUNTER,
		      first_ms(relapses));
	steward_finding_of_count(finding, relapses->count, limit);
	steward_say(finding->found, "%u failures in %u s", relapses->count, limit.window_s);
	finding->advice = hearing->judge->local ?
			  "repair the link, then run 'ibsteward port clear'" :
			  "repair the link, then run 'ibsteward links --clear'";
}

unsigned int steward_cable_judge(struct steward_cable *cable, const struct steward_judge *judge,
				 struct steward_finding *findings)
{
	struct hearing hearing = { cable, judge, findings };
	enum steward_end end;

	steward_cable_age(cable, judge);
	hearing.count = steward_rate_judge(cable, judge, findings);
	for (end = 0; end < STEWARD_ENDS; end++)
		judge_end(&hearing, end);
	if (!cable->count)
		return hearing.count;
	advise(&hearing);
	judge_restart(&hearing);
	judge_grace(&hearing);
	judge_relapses(&hearing);
	return hearing.count;
}

enum ib_steward_health steward_findings_health(const struct steward_finding *findings,
					       unsigned int count)
{
	enum ib_steward_health health = OK;

	while (count--)
		health = steward_health_worse(health, findings[count].health);
	return health;
}
