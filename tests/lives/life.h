/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Seeded histories of one cable, and what a verdict on it may be at each moment.
 * Nothing here knows the judge: the rules are those of the manual.
 */
#ifndef TESTS_LIVES_LIFE_H
#define TESTS_LIVES_LIFE_H

#include <stdio.h>

#include "schema/base.h"

#define MINUTE		60
#define HOUR		(60 * MINUTE)
#define DAY		(24 * HOUR)
#define LIFE_STEPS	2048
#define LIFE_CLAIMS	1024

/* The near end of a host's cable is its adapter. Every other end is a switch. */
enum life_end { NEAR, FAR, ENDS };
enum life_counter { SYMBOLS, RECOVERIES, DOWNS, RECEIVE, INTEGRITY, OVERRUNS, COUNTERS };

/* Both ends enable 4x HDR. */
enum life_mode { HDR_4X, EDR_4X, HDR_2X, EDR_2X, HDR_1X, EDR_1X, MODES };

enum life_action {
	POWER_OFF,	/* of @end, which takes the link down and forgets its counts */
	POWER_ON,
	LINK_DOWN,
	LINK_UP,
	RETRAIN,	/* the link will come up in mode @value */
	ERRORS,		/* @value more of @counter at @end */
	CLEAR,		/* a fabric manager zeroes the counters that it can reach */
	SILENCE,	/* of @end's performance agent */
	ANSWER,
	MOVE_LIDS,	/* a new subnet manager takes @value seconds to give new ones */
	CLOCK_STEP,	/* by @value seconds */
	REPAIRED,	/* the operator says so, with "port clear" or "links --clear" */
};

enum life_cause {
	HOST_REBOOT, SWITCH_REBOOT, NOISE, MANAGER, SILENT_AGENT, NEW_LIDS, CLOCK,
	FIRST_FAULT,
	BURST = FIRST_FAULT, SLOW_ERRORS, FLAPS, LOST_LANES, STUCK_COUNTER,
	CAUSES
};

/* The steps of an @episode make sense only together. */
struct life_step {
	s32 at, value;
	u16 episode;
	u8 action, cause, end, counter;
};

/* What the two ends hold. A counter without a 64-bit twin sticks at its maximum. */
struct life_state {
	u64 counts[ENDS][COUNTERS];
	bool wide[ENDS], off[ENDS], silent[ENDS], up;
	enum life_mode mode;
	s32 lids_at, clock;
};

struct life {
	u64 seed;
	s32 length;
	bool trunk, rate_stated;
	struct life_state birth;
	unsigned int episodes, count;
	struct life_step steps[LIFE_STEPS];
};

/*
 * Lives of one @site share its host's reboots, its clock and its subnet manager.
 * @pace multiplies how often things happen. An odd @seed has faults.
 */
struct life_plan {
	u64 seed, site;
	s32 length;
	unsigned int pace;
	bool trunk;
};

void life_make(struct life *life, const struct life_plan *plan);
void life_drop_episode(struct life *life, unsigned int episode);
void life_print(FILE *out, const struct life *life, s32 until);

extern const char * const life_counter_names[COUNTERS], * const life_cause_names[CAUSES];
extern const u64 life_counter_max[COUNTERS];
extern const struct life_rate {
	const char *name;
	unsigned int lanes, lane_gbps;
} life_rates[MODES];

bool life_apply(struct life_state *state, const struct life_step *step);
bool life_is_stuck(const struct life_state *state, enum life_end end, enum life_counter counter);
void life_unstick(struct life_state *state, enum life_end end);

/* Who looks at the cable. The seconds are the manual's. */
struct life_observer {
	const char *name;
	bool on_host;		/* the near end, which hears of flaps and clears what sticks */
	s32 delay;		/* from an error to the verdict */
	s32 relink;		/* from a link's return to its next reading */
	s32 retry;		/* from a silent agent's return to that */
};

extern const struct life_observer life_health, life_links;

enum { MAY_BE_OK = 1, MAY_WARN = 2, MAY_BE_CRITICAL = 4, MAY_BE_UNKNOWN = 8 };

/* With a verdict: it may meet a claim, but breaks none. */
#define LINK_IS_DOWN	16

/* From @from until before @to, the verdict is one of @allowed: always, or at least @once. */
struct life_claim {
	s32 from, to;
	unsigned int allowed;
	bool once;
	enum life_cause cause;	/* if OK is not allowed */
	const char *why;
	bool met;
};

struct life_truth {
	unsigned int count;
	struct life_claim claims[LIFE_CLAIMS];
};

void life_truth(struct life_truth *truth, const struct life *life,
		const struct life_observer *observer);
/* Returns a claim that @verdict breaks, if any. A @verdict of 0 is none. */
const struct life_claim *life_check(struct life_truth *truth, s32 now, unsigned int verdict);
void life_print_failure(const struct life *life, const struct life_claim *claim, s32 now);

#endif
