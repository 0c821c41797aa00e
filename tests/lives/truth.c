// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a verdict may be, worked out from the whole history with its causes known.
 *
 * A sound cable is never critical while it is up, and is OK once it has been left
 * alone. Of a bad one only so much is asked as its observer could have seen: errors
 * that were wiped before any reading, or came with a reboot's own, prove nothing.
 */
#include <assert.h>

#include "life.h"

#define WINDOW		(5 * MINUTE)
#define GRACE		(2 * MINUTE)
#define STABLE		(15 * MINUTE)
#define NOT_OK		(MAY_WARN | MAY_BE_CRITICAL)

const struct life_observer life_health = { "health", true, 15, 90, 11 * MINUTE };
const struct life_observer life_links = { "links", false, 5 * MINUTE + 15, 0, 0 };

/* So many errors in so many seconds are critical. */
static const struct limit {
	enum life_counter counter;
	s32 errors, seconds;
} limits[] = {
	{ SYMBOLS, 100, WINDOW }, { SYMBOLS, 120, HOUR },
	{ RECEIVE, 100, WINDOW }, { RECEIVE, 120, HOUR },
	{ DOWNS, 3, WINDOW }, { DOWNS, 3, DAY },
	{ RECOVERIES, 10, WINDOW }, { INTEGRITY, 1, WINDOW }, { OVERRUNS, 1, WINDOW },
};

struct span {
	s32 from, to;
};

/* A step that did happen, and the state that it left. */
struct moment {
	const struct life_step *step;
	struct life_state state;
	u64 rise;
};

/*
 * Errors of a fault. The readings before and after them lie within @span. They are
 * @doubtful if a reboot could explain them, for all that the observer knows. Link-downs
 * that only a host has counted are @one_sided: to a sweep they may be those of its boot.
 */
struct damage {
	const struct life_step *step;
	enum life_counter counter;
	s64 errors;
	struct span span;
	s32 repaired;
	bool doubtful, one_sided;
};

struct study {
	const struct life *life;
	const struct life_observer *observer;
	struct life_truth *truth;
	unsigned int moments, blinds[ENDS], damages;
	struct moment moment[LIFE_STEPS + 1];
	struct span blind[ENDS][LIFE_STEPS];
	struct damage damage[LIFE_STEPS];
};

static void add_claim(struct study *study, struct life_claim claim)
{
	struct life_truth *truth = study->truth;

	assert(truth->count < LIFE_CLAIMS);
	if (claim.from < claim.to && claim.to <= study->life->length)
		truth->claims[truth->count++] = claim;
}

/* A claim that continues one of the last few becomes part of it. */
static void always(struct study *study, s32 from, s32 to, unsigned int allowed,
		   enum life_cause cause, const char *why)
{
	struct life_truth *truth = study->truth;

	to = min(to, study->life->length);
	for (unsigned int back = 1; back <= min(truth->count, 4U); back++) {
		struct life_claim *old = &truth->claims[truth->count - back];

		if (old->why == why && old->allowed == allowed && old->from <= from &&
		    old->to >= from) {
			old->to = max(old->to, to);
			return;
		}
	}
	add_claim(study, (struct life_claim){ from, to, allowed, false, cause, why });
}

static void once(struct study *study, const struct damage *damage, unsigned int allowed,
		 const char *why)
{
	struct life_claim claim = {
		damage->step->at, damage->span.to + 1, allowed, true, damage->step->cause, why
	};

	add_claim(study, claim);
}

static bool is_own(const struct study *study, enum life_end end)
{
	return study->observer->on_host && end == NEAR;
}

static s32 end_of(const struct study *study, unsigned int moment)
{
	return moment + 1 < study->moments ? study->moment[moment + 1].step->at :
					     study->life->length;
}

static void replay(struct study *study)
{
	static const struct life_step birth = { .action = LINK_UP, .cause = NOISE };
	struct life_state state = study->life->birth;

	study->moment[0] = (struct moment){ &birth, state };
	study->moments = 1;
	for (unsigned int i = 0; i < study->life->count; i++) {
		const struct life_step *step = &study->life->steps[i];
		u64 rise = state.counts[step->end][step->counter];

		if (!life_apply(&state, step))
			continue;
		rise = state.counts[step->end][step->counter] - rise;
		if (study->observer->on_host)
			life_unstick(&state, NEAR);
		study->moment[study->moments++] = (struct moment){ step, state, rise };
	}
}

/* The times in which nobody can count on a reading of @end, in order and apart. */
static void find_blind_spans(struct study *study, enum life_end end)
{
	const struct life_observer *observer = study->observer;
	struct span *spans = study->blind[end];
	unsigned int count = 0;

	for (unsigned int i = 0; i < study->moments; i++) {
		const struct life_state *state = &study->moment[i].state;
		s32 from = study->moment[i].step->at, next = end_of(study, i), to = from;

		if (is_own(study, end))
			to = state->off[end] ? next : from;
		else if (state->silent[end])
			to = next + observer->retry;
		else if (!state->up)
			to = next + observer->relink;
		if (!is_own(study, end) && state->lids_at > from)
			to = max(to, state->lids_at + observer->retry);
		if (count && from <= spans[count - 1].to)
			spans[count - 1].to = max(spans[count - 1].to, to);
		else if (to > from)
			spans[count++] = (struct span){ from, to };
	}
	study->blinds[end] = count;
}

/* One reading of @end surely lies between the span's start and @at, and one after @at. */
static struct span readings_around(const struct study *study, enum life_end end, s32 at)
{
	const struct span *blind = study->blind[end];
	s32 delay = study->observer->delay;
	struct span span = { at - delay, at + delay };

	for (unsigned int i = 0; i < study->blinds[end]; i++)
		if (blind[i].from <= span.to && blind[i].to > span.to - delay)
			span.to = blind[i].to + delay;
	for (unsigned int i = study->blinds[end]; i--;)
		if (blind[i].from <= span.from + delay && blind[i].to > span.from)
			span.from = blind[i].from - delay;
	return span;
}

static struct span readings_of_both(const struct study *study, s32 at)
{
	struct span near = readings_around(study, NEAR, at), far = readings_around(study, FAR, at);

	return (struct span){ min(near.from, far.from), max(near.to, far.to) };
}

static s32 next_repair(const struct study *study, unsigned int moment)
{
	while (++moment < study->moments)
		if (study->moment[moment].step->action == REPAIRED)
			return study->moment[moment].step->at;
	return study->life->length;
}

/* What a clearing leaves of them: a counter that passes its old value seems not to have fallen. */
static s64 after_clearing(const struct study *study, const struct damage *damage,
			  unsigned int clearing)
{
	enum life_end end = damage->step->end;
	u64 old = study->moment[clearing - 1].state.counts[end][damage->counter];

	if (study->moment[clearing].step > damage->step || damage->counter == DOWNS)
		return 0;
	return damage->errors - old;
}

static bool is_reboot(const struct life_step *step)
{
	return step->cause == HOST_REBOOT || step->cause == SWITCH_REBOOT;
}

/* Returns a moment of that time in which the link flapped, or 0. */
static unsigned int find_flap(const struct study *study, s32 from, s32 to)
{
	for (unsigned int i = study->moments; --i && study->moment[i].step->at >= from;) {
		const struct life_step *step = study->moment[i].step;

		if (step->at <= to && (step->action == LINK_DOWN || step->action == LINK_UP))
			return i;
	}
	return 0;
}

/* It is between the same two readings as an outage, or a sweep cannot ask the other end. */
static bool is_clearing_like_a_reboot(const struct study *study, unsigned int moment)
{
	const struct life_observer *observer = study->observer;
	const struct life_step *step = study->moment[moment].step;

	if (step->action != CLEAR)
		return false;
	return (!observer->on_host && study->moment[moment].state.silent[!step->end]) ||
	       find_flap(study, step->at - observer->delay - observer->relink,
			 step->at + observer->delay);
}

/* An observer dates a reboot by its readings. */
static bool may_follow_reboot(const struct study *study, unsigned int moment, s32 since)
{
	for (; moment && study->moment[moment].step->at >= since; moment--) {
		const struct life_step *step = study->moment[moment].step;

		if (is_reboot(step) || is_clearing_like_a_reboot(study, moment))
			return true;
	}
	return false;
}

static s64 visible_errors(const struct study *study, struct damage damage)
{
	for (unsigned int i = 1; i < study->moments && damage.errors > 0; i++) {
		const struct life_step *step = study->moment[i].step;

		if (step->at < damage.span.from - GRACE || step->at > damage.span.to)
			continue;
		if (is_reboot(step) || step->action == REPAIRED)
			return 0;
		if (step->action == CLEAR && step->at >= damage.span.from &&
		    (step->end == damage.step->end || damage.counter == DOWNS))
			damage.errors = after_clearing(study, &damage, i);
	}
	return damage.errors;
}

/* Whether a sweep has only the host's word for the flap of that moment. */
static bool is_one_sided(const struct study *study, unsigned int moment, s32 until)
{
	if (study->observer->on_host || study->life->trunk || !moment)
		return false;
	for (; moment < study->moments && study->moment[moment].step->at <= until; moment++)
		if (life_is_stuck(&study->moment[moment].state, FAR, DOWNS))
			return true;
	return false;
}

static void find_damage(struct study *study)
{
	study->damages = 0;
	for (unsigned int i = 1; i < study->moments; i++) {
		const struct life_step *step = study->moment[i].step;
		struct damage damage = { step, step->counter, study->moment[i].rise };
		s32 since;

		if (step->cause < FIRST_FAULT)
			continue;
		if (step->action == ERRORS)
			damage.span = readings_around(study, step->end, step->at);
		else if (step->action == LINK_DOWN)
			damage = (struct damage){ step, DOWNS, 1,
						  readings_of_both(study, step->at) };
		else
			continue;
		damage.errors = visible_errors(study, damage);
		since = readings_of_both(study, damage.span.from - GRACE).from;
		damage.doubtful = may_follow_reboot(study, i, since);
		if (damage.counter == DOWNS)
			damage.one_sided = is_one_sided(study, i, damage.span.to);
		else if (is_one_sided(study, find_flap(study, since, damage.span.to),
				      damage.span.to))
			damage.doubtful = true;
		damage.repaired = next_repair(study, i);
		if (damage.errors > 0)
			study->damage[study->damages++] = damage;
	}
}

/* Of errors that came at any time in a long span, some window had at least its share. */
static void claim_single(struct study *study, const struct damage *damage,
			 const struct limit *limit)
{
	s32 span = damage->span.to - damage->span.from;
	s32 windows = 1 + (span > 2 * study->observer->delay ? span / limit->seconds : 0);

	if (damage->errors < limit->errors)
		return;
	if (damage->doubtful || (damage->errors + windows - 1) / windows < limit->errors) {
		once(study, damage, NOT_OK, "errors count once they are read");
		return;
	}
	once(study, damage, MAY_BE_CRITICAL, "a burst is critical");
	always(study, damage->span.to, min(damage->step->at + STABLE, damage->repaired), NOT_OK,
	       damage->step->cause, "a burst is followed by the stable period");
}

static void claim_sum(struct study *study, const struct damage *last, const struct limit *limit)
{
	s32 seen = 0, expires = study->life->length;
	unsigned int allowed = MAY_BE_CRITICAL;
	s64 errors = 0;

	for (const struct damage *one = last; one >= study->damage; one--) {
		if (one->repaired != last->repaired)
			return;
		if (one->doubtful || one->counter != last->counter ||
		    (one->step->end != last->step->end && one->counter != DOWNS))
			continue;
		errors += one->errors;
		allowed |= one->one_sided ? MAY_WARN : 0;
		seen = max(seen, one->span.to);
		expires = min(expires, one->span.from + limit->seconds);
		if (seen >= expires)
			return;
		if (errors >= limit->errors)
			break;
	}
	if (errors < limit->errors)
		return;
	always(study, seen, min(expires, last->repaired), allowed, last->step->cause,
	       "the errors of a window are at its threshold");
	always(study, seen, min(last->step->at + STABLE, last->repaired), NOT_OK, last->step->cause,
	       "a threshold is followed by the stable period");
}

static void claim_errors(struct study *study)
{
	const struct damage *one;

	for (one = study->damage; one < study->damage + study->damages; one++) {
		if (one->counter == DOWNS)
			once(study, one, NOT_OK, "any flap is at least a warning");
		for (unsigned int i = 0; i < ARRAY_SIZE(limits); i++) {
			if (limits[i].counter != one->counter)
				continue;
			claim_single(study, one, &limits[i]);
			if (!one->doubtful)
				claim_sum(study, one, &limits[i]);
		}
	}
}

/* The near end counts link-downs too. */
static bool is_blind(const struct study *study, unsigned int moment, enum life_end end)
{
	for (enum life_counter counter = 0; counter < COUNTERS; counter++)
		if (counter != DOWNS && life_is_stuck(&study->moment[moment].state, end, counter))
			return true;
	return false;
}

/* An operator's clearing ends the claim, and may leave a counter stuck. */
static void claim_stuck_counters(struct study *study, enum life_end end)
{
	for (unsigned int i = 0, last; i < study->moments; i = last + 1) {
		last = i;
		if (!is_blind(study, i, end))
			continue;
		while (last + 1 < study->moments && is_blind(study, last + 1, end))
			last++;
		always(study, readings_around(study, end, study->moment[i].step->at).to,
		       min(end_of(study, last), next_repair(study, i)), NOT_OK, STUCK_COUNTER,
		       "a stuck counter hides errors");
	}
}

static void claim_rates(struct study *study)
{
	const struct life *life = study->life;
	s32 accepted = next_repair(study, 0), since = 0;

	for (unsigned int i = 0; i < study->moments; i++) {
		const struct life_state *state = &study->moment[i].state;
		s32 at = study->moment[i].step->at, to = end_of(study, i);
		s32 read = max(at, readings_of_both(study, since).to);

		if (!state->up) {
			since = to;
		} else if (state->mode != life->birth.mode) {
			always(study, read, to, MAY_BE_CRITICAL, LOST_LANES,
			       "the link is slower than it has been");
			always(study, max(at, since + study->observer->delay), to, NOT_OK,
			       LOST_LANES, "a link that has slowed is never OK");
		} else if (state->mode != HDR_4X && !life->rate_stated && to <= accepted) {
			always(study, read, to, NOT_OK, LOST_LANES,
			       "a slower cable warns until its rate is stated");
		}
	}
}

/*
 * A host can reboot between two sweeps, and its own counts may have been zero before. If
 * the switch's count is cleared, stuck or not read, its training looks like any errors.
 */
static bool is_unseen_reboot(const struct study *study, unsigned int moment)
{
	const struct life_step *on = study->moment[moment].step;
	const struct life_state *state = &study->moment[moment].state;
	bool was_off = false, no_witness = state->silent[FAR] || life_is_stuck(state, FAR, DOWNS);

	if (study->observer->on_host || on->cause != HOST_REBOOT || on->action != POWER_ON)
		return false;
	while (--moment && study->moment[moment].step->at > on->at - study->observer->delay) {
		was_off |= study->moment[moment].step->action == POWER_OFF;
		no_witness |= study->moment[moment].step->action == CLEAR;
	}
	return was_off && no_witness;
}

/* Only a far end that it has read since its own boot can show a host that the switch restarted. */
static bool is_unexplained_outage(const struct study *study, unsigned int moment)
{
	const struct life_step *off = study->moment[moment].step;

	if (!study->observer->on_host || off->cause != SWITCH_REBOOT || off->action != POWER_OFF)
		return false;
	while (--moment) {
		const struct life_step *step = study->moment[moment].step;

		if (step->cause == HOST_REBOOT)
			return readings_around(study, FAR, step->at).to > off->at;
	}
	return false;
}

/* A clearing ends the blame only if all that the fault did had been read by then. */
static void claim_soundness(struct study *study)
{
	const struct life *life = study->life;
	bool faulty = false, slow = life->birth.mode != HDR_4X && !life->rate_stated;
	s32 fault_seen = 0, calm = 0, excused = 0, unexplained = -DAY;

	for (unsigned int i = 0; i < study->moments; i++) {
		const struct life_step *step = study->moment[i].step;
		const struct life_state *state = &study->moment[i].state;
		struct span read = readings_of_both(study, step->at);
		bool watched = read.to - read.from == 2 * study->observer->delay;
		s32 to = end_of(study, i);

		if (step->action == REPAIRED) {
			faulty = fault_seen > step->at || !state->up;
			slow &= faulty || !watched;
		} else if (step->cause >= FIRST_FAULT) {
			faulty = true;
			fault_seen = read.to;
		}
		if (step->action != CLOCK_STEP &&
		    !(step->action == CLEAR && study->observer->on_host && watched &&
		      !is_blind(study, i - 1, step->end)))
			calm = max(calm, read.to + GRACE + STABLE);
		if (step->action == ERRORS &&
		    read.to > step->at + study->observer->relink + study->observer->delay)
			calm = max(calm, read.to + GRACE + HOUR);
		if (is_unseen_reboot(study, i))
			excused = step->at + study->observer->delay + GRACE + HOUR;
		if (is_unexplained_outage(study, i)) {
			if (step->at < unexplained + DAY)
				excused = step->at + DAY + 2 * HOUR;
			unexplained = step->at;
		}
		calm = max(calm, excused);
		if (faulty || !state->up)
			continue;
		always(study, max(excused, step->at), to, MAY_BE_OK | MAY_WARN, CAUSES,
		       "a sound cable is not critical while it is up");
		if (!slow && !is_blind(study, i, NEAR) && !is_blind(study, i, FAR))
			always(study, max(calm, step->at), to, MAY_BE_OK, CAUSES,
			       "a sound cable that was left alone is OK");
	}
}

void life_truth(struct life_truth *truth, const struct life *life,
		const struct life_observer *observer)
{
	static struct study study;

	study.life = life;
	study.observer = observer;
	study.truth = truth;
	truth->count = 0;
	replay(&study);
	for (enum life_end end = NEAR; end < ENDS; end++) {
		find_blind_spans(&study, end);
		claim_stuck_counters(&study, end);
	}
	find_damage(&study);
	claim_errors(&study);
	claim_rates(&study);
	claim_soundness(&study);
}

const struct life_claim *life_check(struct life_truth *truth, s32 now, unsigned int verdict)
{
	for (struct life_claim *one = truth->claims; one < truth->claims + truth->count; one++) {
		if (now >= one->to && one->once && !one->met)
			return one;
		if (!verdict || now < one->from || now >= one->to)
			continue;
		if (verdict & one->allowed)
			one->met = true;
		else if (!one->once && !(verdict & LINK_IS_DOWN))
			return one;
	}
	return NULL;
}

void life_print_failure(const struct life *life, const struct life_claim *broken, s32 now)
{
	printf("# WRONG at %d s: %s (%s from %d s until %d s)\n", now, broken->why,
	       broken->once ? "once" : "always", broken->from, broken->to);
	life_print(stdout, life, now);
}
