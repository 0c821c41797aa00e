// SPDX-License-Identifier: GPL-2.0-only
/* What happens to a cable, and what that does to its two ends. */
#include <assert.h>
#include <stddef.h>
#include <string.h>

#include "life.h"

#define QUIET_START	(20 * MINUTE)
#define OUTAGES		256

const char * const life_counter_names[] = {
	"symbol_errors", "link_recoveries", "link_downed", "rcv_errors", "link_integrity",
	"buffer_overruns",
};

const char * const life_cause_names[] = {
	"host reboot", "switch reboot", "noise", "fabric manager", "silent agent", "new LIDs",
	"clock", "burst", "slow errors", "flaps", "lost lanes", "stuck counter",
};

const u64 life_counter_max[] = { 65535, 255, 255, 65535, 15, 15 };

const struct life_rate life_rates[] = {
	{ "4x HDR", 4, 50 }, { "4x EDR", 4, 25 }, { "2x HDR", 2, 50 }, { "2x EDR", 2, 25 },
	{ "1x HDR", 1, 50 }, { "1x EDR", 1, 25 },
};

static void count(struct life_state *state, enum life_end end, enum life_counter counter,
		  u64 errors)
{
	u64 *value = &state->counts[end][counter];

	*value += errors;
	if (!state->wide[end] && *value > life_counter_max[counter])
		*value = life_counter_max[counter];
}

bool life_is_stuck(const struct life_state *state, enum life_end end, enum life_counter counter)
{
	return !state->wide[end] && state->counts[end][counter] == life_counter_max[counter];
}

void life_unstick(struct life_state *state, enum life_end end)
{
	for (enum life_counter counter = 0; counter < COUNTERS; counter++)
		if (life_is_stuck(state, end, counter))
			state->counts[end][counter] = 0;
}

static bool go_down(struct life_state *state)
{
	if (!state->up)
		return false;
	state->up = false;
	count(state, NEAR, DOWNS, 1);
	count(state, FAR, DOWNS, 1);
	return true;
}

/* Returns false for a step that cannot happen now, such as errors on a link that is down. */
bool life_apply(struct life_state *state, const struct life_step *step)
{
	switch (step->action) {
	case POWER_OFF:
		go_down(state);
		state->off[step->end] = true;
		memset(state->counts[step->end], 0, sizeof(state->counts[0]));
		break;
	case POWER_ON:
		state->off[step->end] = false;
		state->up = true;
		break;
	case LINK_DOWN:
		return go_down(state);
	case LINK_UP:
		state->up = true;
		break;
	case RETRAIN:
		state->mode = step->value;
		break;
	case ERRORS:
		if (!state->up)
			return false;
		count(state, step->end, step->counter, step->value);
		break;
	case CLEAR:
		if (state->silent[step->end] || !state->up)
			return false;
		memset(state->counts[step->end], 0, sizeof(state->counts[0]));
		break;
	case SILENCE:
	case ANSWER:
		state->silent[step->end] = step->action == SILENCE;
		break;
	case MOVE_LIDS:
		state->lids_at = step->at + step->value;
		break;
	case CLOCK_STEP:
		state->clock += step->value;
		break;
	}
	return true;
}

/* @outages are the times in which an episode has the link to itself. */
struct author {
	struct life *life;
	u64 random;
	unsigned int pace, outages;
	enum life_cause cause;
	struct { s32 from, to; } outage[OUTAGES];
};

/* SplitMix64. Both bounds count. */
static s32 between(struct author *author, s32 low, s32 high)
{
	u64 bits = author->random += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return low + (bits ^ bits >> 31) % (high - low + 1);
}

static bool one_in(struct author *author, s32 odds)
{
	return between(author, 1, odds) == 1;
}

/* Small numbers are as likely as large ones. */
static s32 any_size(struct author *author, s32 low, s32 high)
{
	s32 top = low << between(author, 1, 32 - __builtin_clz(high / low));

	return between(author, low, top < high ? top : high);
}

/* Most things come in clusters, as when someone reboots a node until it works. */
static s32 pause_of(struct author *author, s32 mean)
{
	if (one_in(author, 3))
		return between(author, 5 * MINUTE, HOUR);
	return between(author, 10 * MINUTE, 10 * MINUTE + 3 * mean / author->pace);
}

static void begin(struct author *author, enum life_cause cause)
{
	author->cause = cause;
	author->life->episodes++;
}

static struct life_step *add(struct author *author, s32 at, enum life_action action,
			     enum life_end end, s32 value)
{
	struct life *life = author->life;

	assert(life->count < LIFE_STEPS);
	life->steps[life->count] = (struct life_step){
		.at = at, .value = value, .episode = life->episodes, .action = action,
		.cause = author->cause, .end = end,
	};
	return &life->steps[life->count++];
}

static void add_errors(struct author *author, s32 at, enum life_end end,
		       enum life_counter counter, s32 errors)
{
	add(author, at, ERRORS, end, errors)->counter = counter;
}

/* Returns the first time from @at on at which the link is free for so long, and takes it. */
static s32 reserve(struct author *author, s32 at, s32 length)
{
	unsigned int i = 0;

	while (i < author->outages) {
		if (at <= author->outage[i].to && at + length >= author->outage[i].from) {
			at = author->outage[i].to + 1;
			i = 0;
		} else {
			i++;
		}
	}
	assert(author->outages < OUTAGES);
	author->outage[author->outages].from = at;
	author->outage[author->outages++].to = at + length;
	return at;
}

static void add_training_errors(struct author *author, s32 at)
{
	for (enum life_end end = NEAR; end < ENDS; end++) {
		if (one_in(author, 2))
			add_errors(author, at, end, SYMBOLS, any_size(author, 1, 2000));
		if (one_in(author, 4))
			add_errors(author, at, end, RECOVERIES, between(author, 1, 12));
	}
}

/*
 * The link of a host that boots comes up for the firmware and drops again, which only
 * the switch remembers. That of a switch bounces for up to a minute after it is back.
 */
static s32 add_reboot(struct author *author, s32 at, enum life_end end)
{
	bool host = end == NEAR && !author->life->trunk;
	s32 length = between(author, host ? 2 * MINUTE : 40, 10 * MINUTE);
	s32 bounces = one_in(author, 2) ? 0 : between(author, 1, 3);

	begin(author, host ? HOST_REBOOT : SWITCH_REBOOT);
	at = reserve(author, at, length + 2 * MINUTE);
	add(author, at, POWER_OFF, end, 0);
	at += length;
	add(author, at, POWER_ON, end, 0);
	if (host && bounces)
		add_errors(author, at, FAR, DOWNS, bounces);
	for (; !host && bounces; bounces--) {
		at += between(author, 1, 14);
		add(author, at, LINK_DOWN, end, 0);
		at += between(author, 1, 6);
		add(author, at, LINK_UP, end, 0);
	}
	add_training_errors(author, at);
	return at;
}

/* A switch's agent, for a moment or for hours. A sound cable goes on with its few errors. */
static s32 add_silence(struct author *author, s32 at)
{
	enum life_end end = author->life->trunk ? between(author, NEAR, FAR) : FAR;
	s32 length = any_size(author, 30, 16 * HOUR / author->pace);

	begin(author, SILENT_AGENT);
	add(author, at, SILENCE, end, 0);
	if (one_in(author, 2))
		for (s32 hour = HOUR; hour < length; hour += HOUR)
			add_errors(author, at + hour, end, SYMBOLS, between(author, 5, 15));
	add(author, at + length, ANSWER, end, 0);
	return at + length;
}

static s32 add_noise(struct author *author, s32 at)
{
	enum life_end end = between(author, NEAR, FAR);
	enum life_counter counter = one_in(author, 4) ? RECEIVE : SYMBOLS;

	begin(author, NOISE);
	add_errors(author, at, end, counter, between(author, 1, 3));
	return at;
}

static s32 add_host_reboot(struct author *author, s32 at)
{
	return add_reboot(author, at, NEAR);
}

static s32 add_switch_reboot(struct author *author, s32 at)
{
	return add_reboot(author, at, author->life->trunk ? between(author, NEAR, FAR) : FAR);
}

static s32 add_new_lids(struct author *author, s32 at)
{
	begin(author, NEW_LIDS);
	add(author, at, MOVE_LIDS, NEAR, between(author, 5, 2 * MINUTE));
	return at;
}

static s32 add_clock_step(struct author *author, s32 at)
{
	s32 step = any_size(author, MINUTE, 400 * DAY);

	begin(author, CLOCK);
	add(author, at, CLOCK_STEP, NEAR, one_in(author, 2) ? step : -step);
	return at;
}

static void add_stream(struct author *author, s32 mean,
		       s32 (*add_one)(struct author *author, s32 at))
{
	s32 at = between(author, QUIET_START, QUIET_START + 2 * mean / author->pace);

	while (at < author->life->length) {
		at = add_one(author, at);
		at += pause_of(author, mean);
	}
}

static void add_clearing(struct author *author)
{
	s32 period = any_size(author, HOUR, DAY) / author->pace + 5 * MINUTE;

	for (s32 at = between(author, 1, period); at < author->life->length; at += period) {
		begin(author, MANAGER);
		add(author, at, CLEAR, NEAR, 0);
		add(author, at, CLEAR, FAR, 0);
	}
}

static s32 add_burst(struct author *author, s32 at, enum life_end end)
{
	static const struct { u8 counter, least; u16 most; } kinds[] = {
		{ SYMBOLS, 100, 30000 }, { SYMBOLS, 100, 200 }, { RECEIVE, 100, 5000 },
		{ RECOVERIES, 10, 40 }, { INTEGRITY, 1, 4 }, { OVERRUNS, 1, 4 },
	};
	unsigned int kind = between(author, 0, ARRAY_SIZE(kinds) - 1);

	add_errors(author, at, end, kinds[kind].counter,
		   any_size(author, kinds[kind].least, kinds[kind].most));
	return at;
}

/* Too few for the short window: from 130 to 500 an hour. */
static s32 add_slow_errors(struct author *author, s32 at, enum life_end end)
{
	enum life_counter counter = one_in(author, 3) ? RECEIVE : SYMBOLS;
	s32 errors = between(author, 13, 50);

	for (s32 left = between(author, 12, 40); left; left--) {
		at += between(author, 330, 360);
		add_errors(author, at, end, counter, errors);
	}
	return at;
}

static s32 add_flap(struct author *author, s32 at, s32 mode)
{
	s32 length = any_size(author, 1, 40);

	at = reserve(author, at, length + 1);
	add(author, at, LINK_DOWN, NEAR, 0);
	if (mode >= 0)
		add(author, at, RETRAIN, NEAR, mode);
	add(author, at + length, LINK_UP, NEAR, 0);
	return at + length;
}

/* Seconds apart, or hours. */
static s32 add_flaps(struct author *author, s32 at)
{
	s32 apart = any_size(author, 10, 8 * HOUR / author->pace);

	for (s32 left = between(author, 1, 8); left; left--)
		at = add_flap(author, at + between(author, apart / 2, apart), -1);
	return at;
}

static s32 add_lost_lanes(struct author *author, s32 at)
{
	static const u8 worse[][3] = {
		[HDR_4X] = { EDR_4X, HDR_2X, HDR_1X },
		[EDR_4X] = { EDR_2X, EDR_1X, EDR_1X },
	};

	return add_flap(author, at, worse[author->life->birth.mode][between(author, 0, 2)]);
}

static s32 add_stuck_counter(struct author *author, s32 at, enum life_end end)
{
	static const u8 counters[] = { SYMBOLS, RECEIVE, RECOVERIES, INTEGRITY };
	enum life_counter counter = counters[between(author, 0, sizeof(counters) - 1)];

	add_errors(author, at, end, counter, life_counter_max[counter] + between(author, 0, 1000));
	return at;
}

/* Half of all faults begin close to something else, since that is where they get lost. */
static s32 fault_time(struct author *author, s32 from)
{
	struct life *life = author->life;
	s32 at = between(author, from, from + (life->length - from) * 2 / 3), near;

	if (!life->count || one_in(author, 2))
		return at;
	near = life->steps[between(author, 0, life->count - 1)].at;
	near += between(author, -15 * MINUTE, 15 * MINUTE);
	return near >= from && near < life->length ? near : at;
}

/* Returns when the cable has been replaced and cleared, which may be after the life's end. */
static s32 add_fault(struct author *author, s32 from)
{
	enum life_end end = between(author, NEAR, FAR);
	s32 at = fault_time(author, from);

	begin(author, between(author, FIRST_FAULT, CAUSES - 1));
	if (author->cause == BURST)
		at = add_burst(author, at, end);
	else if (author->cause == SLOW_ERRORS)
		at = add_slow_errors(author, at, end);
	else if (author->cause == FLAPS)
		at = add_flaps(author, at);
	else if (author->cause == LOST_LANES)
		at = add_lost_lanes(author, at);
	else
		at = add_stuck_counter(author, at, end);
	at += between(author, HOUR, HOUR + 2 * DAY / author->pace);
	at = add_flap(author, at, author->life->birth.mode);
	at = reserve(author, at + 11 * MINUTE, 1);
	add(author, at, REPAIRED, NEAR, 0);
	return at;
}

/* Years of service have left counts of unknown age, and now and then a stuck one. */
static void be_born(struct author *author)
{
	struct life *life = author->life;
	struct life_state *birth = &life->birth;

	birth->up = true;
	birth->mode = one_in(author, 4) ? EDR_4X : HDR_4X;
	life->rate_stated = one_in(author, 3);
	for (enum life_end end = NEAR; end < ENDS; end++) {
		bool is_switch = end == FAR || life->trunk;

		birth->wide[end] = !one_in(author, is_switch ? 4 : 2);
		if (is_switch)
			count(birth, end, DOWNS, between(author, 0, 9));
		if (one_in(author, 3))
			count(birth, end, SYMBOLS, any_size(author, 1, 40000));
		if (is_switch && one_in(author, 30))
			count(birth, end, SYMBOLS, 65535);
	}
	if (one_in(author, 15))
		count(birth, FAR, DOWNS, between(author, 240, 255));
}

/* Steps of one second keep the order in which they were written. */
static void sort_steps(struct life *life)
{
	for (unsigned int i = 1, to; i < life->count; i++) {
		struct life_step step = life->steps[i];

		for (to = i; to && life->steps[to - 1].at > step.at; to--)
			;
		memmove(&life->steps[to + 1], &life->steps[to], (i - to) * sizeof(step));
		life->steps[to] = step;
	}
	while (life->count && life->steps[life->count - 1].at >= life->length)
		life->count--;
}

void life_make(struct life *life, const struct life_plan *plan)
{
	struct author author = { .life = life, .random = ~plan->site, .pace = plan->pace };

	memset(life, 0, offsetof(struct life, steps));
	life->seed = plan->seed;
	life->length = plan->length;
	life->trunk = plan->trunk;
	add_stream(&author, 5 * DAY, add_new_lids);
	add_stream(&author, 5 * DAY, add_clock_step);
	if (!life->trunk)
		add_stream(&author, 2 * DAY, add_host_reboot);

	author.random = plan->seed;
	be_born(&author);
	add_stream(&author, 3 * DAY, add_switch_reboot);
	add_stream(&author, 3 * DAY, add_silence);
	add_stream(&author, 2 * DAY, add_noise);
	if (one_in(&author, 3))
		add_clearing(&author);
	for (s32 at = QUIET_START; plan->seed % 2 && at < life->length - HOUR;)
		at = add_fault(&author, at) + HOUR;
	sort_steps(life);
}

void life_drop_episode(struct life *life, unsigned int episode)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < life->count; i++)
		if (life->steps[i].episode != episode)
			life->steps[kept++] = life->steps[i];
	life->count = kept;
}

static void print_step(FILE *out, const struct life_step *step)
{
	static const char * const ends[] = { "near", "far" };
	const char *end = ends[step->end];

	fprintf(out, "#   %7d s  %-15s ", step->at, life_cause_names[step->cause]);
	switch (step->action) {
	case POWER_OFF:
	case POWER_ON:
		fprintf(out, "%s end %s\n", end, step->action == POWER_ON ? "on, link up" : "off");
		break;
	case LINK_DOWN:
	case LINK_UP:
		fprintf(out, "link %s\n", step->action == LINK_UP ? "up" : "down");
		break;
	case RETRAIN:
		fprintf(out, "trains to %s\n", life_rates[step->value].name);
		break;
	case ERRORS:
		fprintf(out, "%s %s +%d\n", end, life_counter_names[step->counter], step->value);
		break;
	case CLEAR:
		fprintf(out, "%s counters cleared\n", end);
		break;
	case SILENCE:
	case ANSWER:
		fprintf(out, "%s agent %s\n", end, step->action == ANSWER ? "answers" : "stops");
		break;
	case MOVE_LIDS:
		fprintf(out, "no addresses for %d s\n", step->value);
		break;
	case CLOCK_STEP:
		fprintf(out, "steps by %d s\n", step->value);
		break;
	case REPAIRED:
		fprintf(out, "the operator clears it\n");
		break;
	}
}

void life_print(FILE *out, const struct life *life, s32 until)
{
	const struct life_state *birth = &life->birth;

	fprintf(out, "# seed %llu: %s at %s%s\n", life->seed,
		life->trunk ? "a trunk" : "a host's cable", life_rates[birth->mode].name,
		life->rate_stated ? ", as stated" : "");
	for (enum life_end end = NEAR; end < ENDS; end++)
		fprintf(out, "#   %s end: %s, %llu symbol errors, %llu link-downs\n",
			end == NEAR ? "near" : "far", birth->wide[end] ? "64 bits" : "narrow",
			birth->counts[end][SYMBOLS], birth->counts[end][DOWNS]);
	for (unsigned int i = 0; i < life->count && life->steps[i].at <= until; i++)
		print_step(out, &life->steps[i]);
}
