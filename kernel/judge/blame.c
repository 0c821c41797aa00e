// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which link-downs and errors are the cable's fault.
 *
 * Both ends count a flap. A node that restarts forgets its counts, so after a
 * restart its neighbour has counted more link-downs than it has. The outage, a
 * few bounces as it returns and the errors of their training are then forgiven.
 *
 * That can only be told once both ends have been read. Until then:
 *
 *	DOWN		the link is down. Its count is of local link-downs that wait
 *			to see whether the outage is long enough for a restart.
 *	RETURN		it was long enough. What comes until a grace period after the
 *			link's return is HELD, and its count is of the link-downs
 *			that may yet be.
 *	UNMATCHED	the link-downs that each end has counted meanwhile. One that
 *			names the counter says that the link was seen to be down, so
 *			that each end should have counted at least one.
 *
 * If one has counted fewer, RETURN becomes RESTART. Either way, what was held is
 * booked again. Errors whose span lies only partly within a restart are DOUBTFUL,
 * and so is what no second end can settle. Those warn, but are never critical.
 */
#include "private.h"

/* No switch and no host is back sooner. */
#define RESTART_MS	10000
/* Firmware, boot loader and driver may each train the link anew. */
#define MAX_BOUNCES	4
/* Between two readings, a node may have restarted this often. */
#define RESTART_GAP_MS	300000

static bool is_in_grace(const struct steward_update *update,
			const struct steward_evidence_item *outage, u64 time_ms)
{
	return outage &&
	       elapsed_ms(outage->time_ms, time_ms) <= ms_of(update->judge->settings->grace_s);
}

static struct steward_evidence_item *note(struct steward_update *update, u32 kind, u64 from_ms)
{
	return steward_cable_note(update->cable, kind, STEWARD_NEAR, STEWARD_NO_COUNTER, from_ms,
				  update->judge->now_ms);
}

static void put(struct steward_update *update, struct steward_evidence_item errors, u32 kind,
		u32 window_s)
{
	errors.kind = kind;
	if (errors.count && window_s)
		steward_cable_add(update->cable, &errors, window_s);
}

static void tell(struct steward_update *update, const struct steward_evidence_item *errors,
		 struct steward_limit limit, u64 in_window, bool forgiven)
{
	struct steward_counter_news *news;

	if (!update->news)
		return;
	news = &update->news->counters[errors->far_end][errors->counter];
	news->limit = limit;
	news->increase += errors->count;
	news->in_window = in_window;
	news->forgiven = forgiven;
}

static void count_against(struct steward_update *update, const struct steward_evidence_item *errors)
{
	const struct steward_judge *judge = update->judge;
	struct steward_limit limit;
	struct steward_tally tally;

	put(update, *errors, EVIDENCE(ERRORS), judge->settings->window_s);
	put(update, *errors, EVIDENCE(LONG_ERRORS),
	    judge->settings->long_windows_s[errors->counter]);
	limit = steward_cable_reached(update->cable, judge, errors->far_end, errors->counter,
				      &tally);
	if (!limit.threshold)
		return;
	steward_cable_note(update->cable, EVIDENCE(THRESHOLD), errors->far_end, errors->counter,
			   tally.since_ms, judge->now_ms)->count = 1;
	tell(update, errors, limit, tally.count, false);
}

/* A port's own bring-up spares its health, but a threshold is still an event. */
static void forgive_bring_up(struct steward_update *update,
			     const struct steward_evidence_item *errors)
{
	const struct steward_judge *judge = update->judge;
	struct steward_limit limit;
	u64 in_window;

	limit = steward_counter_limit(judge->settings, errors->counter, STEWARD_WINDOW_SHORT);
	put(update, *errors, EVIDENCE(FORGIVEN), limit.window_s);
	in_window = steward_cable_in_window(update->cable, judge, errors->far_end, errors->counter);
	if (steward_limit_is_reached(limit, in_window))
		tell(update, errors, limit, in_window, true);
}

/* Books as @kind those of @errors that @outage explains, and leaves the rest in @errors. */
static void excuse(struct steward_update *update, struct steward_evidence_item *errors,
		   struct steward_evidence_item *outage, u32 kind)
{
	struct steward_evidence_item excused = *errors;

	if (errors->counter == LINK_DOWNS) {
		excused.count = min(errors->count, outage->count);
		outage->count -= excused.count;
	}
	errors->count -= excused.count;
	put(update, excused, kind, update->judge->settings->window_s);
}

/* A sweep does not see when in its span the restart was, so that span must be short. */
static bool is_within(const struct steward_update *update,
		      const struct steward_evidence_item *restart,
		      const struct steward_evidence_item *errors)
{
	return is_in_grace(update, restart, errors->time_ms) &&
	       (update->judge->local || errors->counter == LINK_DOWNS ||
		errors->span_ms <= 2 * RESTART_GAP_MS);
}

static void book(struct steward_update *update, struct steward_evidence_item errors)
{
	struct steward_cable *cable = update->cable;
	struct steward_evidence_item *outage;

	/* Errors that have a trap of their own are no part of a link's training. */
	if (steward_counters[errors.counter].trap)
		return count_against(update, &errors);
	if (steward_cable_grace_left_ms(cable, update->judge))
		return forgive_bring_up(update, &errors);

	outage = find_kind(cable, EVIDENCE(RETURN));
	if (is_in_grace(update, outage, first_ms(&errors)))
		excuse(update, &errors, outage, EVIDENCE(HELD));
	outage = find_restart(cable);
	if (is_in_grace(update, outage, first_ms(&errors)))
		excuse(update, &errors, outage,
		       is_within(update, outage, &errors) ? EVIDENCE(FORGIVEN) :
							    EVIDENCE(DOUBTFUL));
	if (errors.count)
		count_against(update, &errors);
}

static struct steward_evidence_item errors_of(const struct steward_update *update,
					      enum steward_end end, u32 counter, u64 count,
					      u64 from_ms)
{
	return (struct steward_evidence_item) {
		.counter = counter,
		.far_end = end,
		.count = min_t(u64, count, U32_MAX),
		.time_ms = update->judge->now_ms,
		.span_ms = elapsed_ms(from_ms, update->judge->now_ms),
	};
}

void steward_blame_errors(struct steward_update *update, enum steward_end end, u32 counter,
			  u64 count, u64 from_ms)
{
	struct steward_evidence_item errors = errors_of(update, end, counter, count, from_ms);
	const struct steward_judge *judge = update->judge;

	/* A local outage that has only just begun may yet turn out to be a restart. */
	if (judge->local && update->reading->link.down && !steward_counters[counter].trap &&
	    place_of(judge, counter)->source != STEWARD_SOURCE_PORT_INFO &&
	    !steward_cable_grace_left_ms(update->cable, judge))
		put(update, errors, EVIDENCE(HELD), judge->settings->window_s);
	else
		book(update, errors);
}

/* Takes out an item of those held since @from_ms. Returns false if there is none. */
static bool take_held(struct steward_cable *cable, u64 from_ms, struct steward_evidence_item *held)
{
	struct steward_evidence_item *item;

	for_each_item(cable, item) {
		if (item->kind == EVIDENCE(HELD) && !elapsed_ms(item->time_ms, from_ms)) {
			*held = *item;
			steward_cable_drop(cable, item);
			return true;
		}
	}
	return false;
}

/* What an earlier, unsettled outage would hold again stays in doubt. */
static void book_held(struct steward_update *update, u64 from_ms)
{
	struct steward_cable *cable = update->cable;
	struct steward_evidence_item held;

	while (take_held(cable, from_ms, &held)) {
		if (is_in_grace(update, find_kind(cable, EVIDENCE(RETURN)), first_ms(&held)))
			put(update, held, EVIDENCE(DOUBTFUL), update->judge->settings->window_s);
		else
			book(update, held);
	}
}

static bool is_counting(const struct steward_counts *counts)
{
	return was_read(counts) && !steward_counts_stuck(counts, LINK_DOWNS);
}

static u64 unmatched(struct steward_cable *cable, enum steward_end end)
{
	const struct steward_evidence_item *item;

	item = steward_cable_find(cable, EVIDENCE(UNMATCHED), end, STEWARD_NO_COUNTER);
	return item ? item->count : 0;
}

/* As of this reading, if that has it. */
static const struct steward_counts *counts_at(const struct steward_update *update,
					      enum steward_end end)
{
	const struct steward_counts *counts = &update->reading->ends[end].counts;

	return was_read(counts) ? counts : &update->cable->ends[end].counts;
}

/*
 * With its neighbour's counter stuck, a node's few link-downs may all be of its
 * last start. A silent neighbour may yet show that it has restarted itself.
 */
static bool is_alone(const struct steward_update *update, enum steward_end end)
{
	return !update->reading->ends[!end].silent &&
	       steward_counts_stuck(counts_at(update, !end), LINK_DOWNS) &&
	       counts_at(update, end)->values[LINK_DOWNS] <= MAX_BOUNCES &&
	       unmatched(update->cable, end) >= unmatched(update->cable, !end) &&
	       !update->reading->ends[end].steady;
}

/* Whether the ends' link-downs can show a restart. A local port does not restart unnoticed. */
static bool has_witness(const struct steward_update *update)
{
	const struct steward_baseline *ends = update->cable->ends;

	if (!was_read(&ends[STEWARD_FAR].counts))
		return false;
	return update->judge->local ||
	       (was_read(&ends[STEWARD_NEAR].counts) && !is_alone(update, STEWARD_NEAR) &&
		!is_alone(update, STEWARD_FAR));
}

static bool both_were_read(const struct steward_update *update)
{
	const struct steward_cable_reading *reading = update->reading;

	if (!was_read(&reading->ends[STEWARD_FAR].counts))
		return false;
	return update->judge->local ? !reading->link.down :
				      was_read(&reading->ends[STEWARD_NEAR].counts);
}

static u64 most_unmatched(struct steward_cable *cable)
{
	return max(unmatched(cable, STEWARD_NEAR), unmatched(cable, STEWARD_FAR));
}

static struct steward_evidence_item *find_seen_down(struct steward_cable *cable)
{
	return steward_cable_find(cable, EVIDENCE(UNMATCHED), STEWARD_NEAR, LINK_DOWNS);
}

static void drop_unmatched(struct steward_cable *cable)
{
	enum steward_end end;

	steward_cable_drop(cable, find_seen_down(cable));
	for (end = 0; end < STEWARD_ENDS; end++)
		steward_cable_drop(cable, steward_cable_find(cable, EVIDENCE(UNMATCHED), end,
							     STEWARD_NO_COUNTER));
}

/* Returns the link-downs that neither end had told of before. */
static u64 add_unmatched(struct steward_update *update)
{
	u64 now_ms = update->judge->now_ms, before = most_unmatched(update->cable);
	struct steward_evidence_item *item;
	enum steward_end end;

	for (end = 0; end < STEWARD_ENDS; end++) {
		u64 downs = update->downs[end];

		if (update->judge->local && end == STEWARD_NEAR &&
		    !is_counting(&update->cable->ends[end].counts))
			downs = update->reading->outages;
		if (!downs)
			continue;
		item = steward_cable_note(update->cable, EVIDENCE(UNMATCHED), end,
					  STEWARD_NO_COUNTER, now_ms, now_ms);
		item->count = min_t(u64, item->count + downs, U32_MAX);
	}
	return most_unmatched(update->cable) - before;
}

/* The link-downs that restarts within so long a time can explain. */
static u32 allowance(const struct steward_update *update, u64 span_ms)
{
	u64 restarts = 1 + (update->judge->local ? 0 : div64_u64(span_ms, RESTART_GAP_MS));

	return min_t(u64, restarts * (1 + MAX_BOUNCES), U16_MAX);
}

/* Bounces do not renew the allowance, or a link that keeps flapping would never use it up. */
static void open_return(struct steward_update *update, u64 from_ms, u64 back_ms)
{
	bool bounce = is_in_grace(update, find_kind(update->cable, EVIDENCE(RETURN)), from_ms);
	struct steward_evidence_item *item;

	item = steward_cable_note(update->cable, EVIDENCE(RETURN), STEWARD_NEAR, STEWARD_NO_COUNTER,
				  from_ms, back_ms);
	if (!bounce)
		item->count = allowance(update, elapsed_ms(from_ms, update->judge->now_ms));
}

/* Whether an end has yet to be read since the restart's grace period. */
static bool is_untold(const struct steward_update *update,
		      const struct steward_evidence_item *restart)
{
	const struct steward_baseline *ends = update->cable->ends;
	enum steward_end end;

	for (end = 0; end < STEWARD_ENDS; end++) {
		if (was_read(&ends[end].counts) && is_in_grace(update, restart, ends[end].read_ms))
			return true;
	}
	return false;
}

static void note_restart(struct steward_update *update, enum steward_end end, u64 surplus)
{
	struct steward_cable *cable = update->cable;
	struct steward_evidence_item *item = find_restart(cable);
	u64 earlier = is_untold(update, item) ? item->count : 0;

	update->restarted[end] = true;
	steward_cable_drop(cable, item);
	item = find_kind(cable, EVIDENCE(RETURN));
	item->kind = EVIDENCE(RESTART);
	item->far_end = end;
	if (!update->judge->local)
		surplus = min_t(u64, surplus, allowance(update, item->span_ms));
	item->count = min_t(u64, earlier + surplus + MAX_BOUNCES, U32_MAX);
}

/* A restart would have emptied a full counter. What the caller knows is of one interval only. */
static bool is_steady(const struct steward_update *update, enum steward_end end, u64 from_ms)
{
	if (update->judge->local && end == STEWARD_NEAR)
		return true;
	return steward_counts_stuck(counts_at(update, end), LINK_DOWNS) ||
	       (update->reading->ends[end].steady &&
		!elapsed_ms(from_ms, update->cable->ends[end].read_ms));
}

/* Decides whether an outage was a restart, if this reading can tell. */
static void settle(struct steward_update *update)
{
	struct steward_cable *cable = update->cable;
	u64 counted[] = { unmatched(cable, STEWARD_NEAR), unmatched(cable, STEWARD_FAR) };
	bool known = update->restarted[STEWARD_NEAR] || update->restarted[STEWARD_FAR];
	u64 downs = max_t(u64, most_unmatched(cable), !!find_seen_down(cable)), from_ms;
	const struct steward_evidence_item *outage;
	enum steward_end end;

	if (!known && !(has_witness(update) && both_were_read(update)))
		return;
	drop_unmatched(cable);
	outage = find_kind(cable, EVIDENCE(RETURN));
	if (!outage)
		return;

	from_ms = first_ms(outage);
	for (end = 0; end < STEWARD_ENDS; end++) {
		if (known ? update->restarted[end] :
			    counted[end] < downs && !is_steady(update, end, from_ms))
			break;
	}
	if (end < STEWARD_ENDS)
		note_restart(update, end, known ? max(downs, 1ULL) : downs - counted[end]);
	else
		steward_cable_drop(cable, find_kind(cable, EVIDENCE(RETURN)));
	book_held(update, from_ms);
}

static void book_downs(struct steward_update *update, u64 downs, u64 from_ms)
{
	if (downs)
		book(update, errors_of(update, STEWARD_NEAR, LINK_DOWNS, downs, from_ms));
}

/* The stable period begins when the link is back. */
static void note_outage(struct steward_update *update)
{
	if (!steward_cable_grace_left_ms(update->cable, update->judge))
		note(update, EVIDENCE(OUTAGE), update->judge->now_ms)->count = 1;
}

/* Events tell how long each outage is, and a short one is a flap whatever the far end says. */
static void follow_events(struct steward_update *update)
{
	const struct steward_cable_reading *reading = update->reading;
	u64 now_ms = update->judge->now_ms, from_ms = now_ms - reading->outage_ms, downs;
	const struct steward_evidence_item *outage;
	bool lasting = reading->outage_ms >= RESTART_MS;
	struct steward_evidence_item *down;

	if (!reading->link.down && !reading->outages && !find_kind(update->cable, EVIDENCE(DOWN)))
		return;
	down = note(update, EVIDENCE(DOWN), from_ms);
	downs = down->count + reading->outages;
	from_ms = first_ms(down);
	down->count = reading->link.down && down->span_ms < RESTART_MS ?
		      min_t(u64, downs, U32_MAX) : 0;
	if (down->count)
		return;

	/* Where no far end has ever been read, only what follows the outage is spared. */
	if (lasting && (has_witness(update) || find_silence(update->cable, STEWARD_FAR)))
		open_return(update, from_ms, now_ms);
	book_downs(update, downs, now_ms);
	if (lasting)
		open_return(update, from_ms, now_ms);
	if (reading->link.down)
		return;

	steward_cable_drop(update->cable, find_kind(update->cable, EVIDENCE(DOWN)));
	outage = find_kind(update->cable, EVIDENCE(RETURN));
	lasting = is_in_grace(update, outage, from_ms);
	if (!lasting)
		book_held(update, from_ms);
	if (downs || lasting)
		note_outage(update);
}

static bool tells_of_outage(const struct steward_update *update, enum steward_end end)
{
	return update->downs[end] || update->restarted[end];
}

/* The last reading of either end; with @told, of one that now tells of an outage. */
static u64 last_read_ms(const struct steward_update *update, bool told)
{
	const struct steward_baseline *ends = update->cable->ends;
	u64 now_ms = update->judge->now_ms, gap_ms = U64_MAX;
	enum steward_end end;

	for (end = 0; end < STEWARD_ENDS; end++) {
		if (ends[end].read_ms && (!told || tells_of_outage(update, end)))
			gap_ms = min(gap_ms, elapsed_ms(ends[end].read_ms, now_ms));
	}
	return gap_ms == U64_MAX ? now_ms : now_ms - gap_ms;
}

/* Counters tell only how many outages there were, somewhere between two readings. */
static void follow_counters(struct steward_update *update, u64 downs)
{
	bool restarted = update->restarted[STEWARD_NEAR] || update->restarted[STEWARD_FAR];
	u64 latest_ms = last_read_ms(update, false), now_ms = update->judge->now_ms;
	struct steward_evidence_item *down = find_kind(update->cable, EVIDENCE(DOWN));
	u64 from_ms = downs || restarted ? last_read_ms(update, true) : latest_ms;
	bool is_down = update->reading->link.down, was_down = down;

	if (is_down)
		note(update, EVIDENCE(DOWN), now_ms);
	else
		steward_cable_drop(update->cable, down);

	if (is_down || was_down || (update->fallen && !both_were_read(update))) {
		open_return(update, from_ms, now_ms);
	} else if (from_ms != latest_ms) {
		/* An end that was silent tells of it late. The other may have dated one already. */
		if ((downs > 1 || !find_kind(update->cable, EVIDENCE(RETURN))) &&
		    (restarted || !is_in_grace(update, find_restart(update->cable), from_ms)))
			open_return(update, from_ms, latest_ms);
	} else if (restarted || (downs && elapsed_ms(from_ms, now_ms) >= RESTART_MS)) {
		open_return(update, from_ms, now_ms);
	}
	if (was_down && !is_down)
		steward_cable_note(update->cable, EVIDENCE(UNMATCHED), STEWARD_NEAR, LINK_DOWNS,
				   now_ms, now_ms)->count = 1;
	settle(update);
	book_downs(update, downs, from_ms);
	if (!is_down && (was_down || downs))
		note_outage(update);
}

void steward_blame_outages(struct steward_update *update)
{
	u64 downs = add_unmatched(update);

	if (!update->judge->local)
		return follow_counters(update, downs);
	follow_events(update);
	settle(update);
}

/* For when the errors have been booked, and before the reading becomes the baseline. */
void steward_blame_finish(struct steward_update *update)
{
	struct steward_cable *cable = update->cable;
	struct steward_evidence_item *item = find_restart(cable);
	bool returning, stuck;

	if (item && !is_untold(update, item) &&
	    elapsed_ms(item->time_ms, update->judge->now_ms) >=
	    ms_of(update->judge->settings->stable_s))
		steward_cable_drop(cable, item);
	if (has_witness(update))
		return;

	drop_unmatched(cable);
	returning = is_in_grace(update, find_kind(cable, EVIDENCE(RETURN)), update->judge->now_ms);
	/* A far end that is first read now knows nothing of the outage, and bounces may follow. */
	update->no_witness_yet = returning && update->judge->local;
	if (update->reading->link.down || update->no_witness_yet ||
	    (returning && !both_were_read(update)))
		return;
	steward_cable_drop(cable, find_kind(cable, EVIDENCE(RETURN)));
	/* Beside a stuck counter link-downs stay held, so that too many in a day still warn. */
	stuck = was_read(&cable->ends[STEWARD_NEAR].counts) &&
		was_read(&cable->ends[STEWARD_FAR].counts);
	for_each_item(cable, item) {
		if (item->kind == EVIDENCE(HELD) && !(stuck && item->counter == LINK_DOWNS))
			item->kind = EVIDENCE(DOUBTFUL);
	}
}
