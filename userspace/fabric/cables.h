/* SPDX-License-Identifier: GPL-2.0-only */
/* What a sweep, or the change between two, says about each cable and each switch. */
#ifndef IBSTEWARD_CABLES_H
#define IBSTEWARD_CABLES_H

#include "kernel/schema/watch.h"
#include "sweep.h"

enum fault_kind {
	FAULT_THRESHOLD,
	FAULT_SATURATED,
	FAULT_RESET,
	FAULT_RATE,
	FAULT_CONFIGURED,
	FAULT_STATE,
	FAULT_DOWN,
	FAULT_GONE,
	FAULT_MOVED,
	FAULT_NEW,
	FAULT_RESTARTED,
	FAULT_SWITCH,
	FAULT_UNREADABLE,
	FAULT_HIDDEN,
	FAULT_MISSING,
	FAULT_UNSAVED,
};

extern const struct steward_name fault_kind_names[];

/**
 * struct fault - one thing to say of a cable or a switch
 * @kind: what was looked at
 * @health: what it means; ok for a remark
 * @at: the end that it is about, or NULL
 * @end: which of the cable's that is
 * @counter: the name of the counter that it is about, or NULL
 * @count: that counter's rise, or its total
 * @text: in words, not escaped
 */
struct fault {
	enum fault_kind kind;
	enum ib_steward_health health;
	const struct sweep_port *at;
	unsigned int end;
	const char *counter;
	u64 count;
	char *text;
};

/**
 * struct verdict - on a cable, a switch, or with neither on the sweep itself
 * @ends: of a cable, a host's first. The second is NULL if it is not known.
 * @node: the switch
 * @health: the worst of its faults'
 * @weight: orders verdicts of the same health
 * @folded: its switch's verdict says all that is wrong with it
 * @advice: the next step, or NULL
 * @faults: worst first
 * @fault_count: how many
 */
struct verdict {
	const struct sweep_port *ends[2];
	const struct sweep_node *node;
	enum ib_steward_health health;
	double weight;
	bool folded;
	const char *advice;
	struct fault *faults;
	size_t fault_count;
};

/**
 * struct survey - the judging of one sweep. The caller fills in the first six members.
 * @now: the sweep
 * @before: an earlier one, or NULL to judge totals
 * @interval_ms: between the two
 * @accepts_down: a port that was down in @before is meant to be
 * @settings: the link watch's, for their thresholds
 * @ignored: the mask of kinds that are shown, but do not count
 * @verdicts: after cables_sort(), worst first
 * @count: how many
 * @health: the worst of theirs
 * @cables: how many have each health
 * @ports: how many were to be read
 * @ports_read: how many were
 * @ports_cleared: how many had counters that someone cleared in between
 */
struct survey {
	const struct sweep *now;
	const struct sweep *before;
	u64 interval_ms;
	bool accepts_down;
	struct steward_watch_settings settings;
	u32 ignored;

	struct verdict *verdicts;
	size_t count;
	enum ib_steward_health health;
	size_t cables[IB_STEWARD_HEALTH_UNKNOWN + 1];
	size_t ports;
	size_t ports_read;
	size_t ports_cleared;
};

/* The mask of counters that cables_judge() looks at, in totals or in rises. */
u32 cables_counters(bool rises);
void cables_judge(struct survey *survey);
/* Adds that the sweep itself falls short, which makes it unknown. */
__printf(3, 4) void cables_add_doubt(struct survey *survey, enum fault_kind kind,
				     const char *fmt, ...);
void cables_sort(struct survey *survey);
void cables_free(struct survey *survey);

#endif
