/* SPDX-License-Identifier: GPL-2.0-only */
/* What the judge's files share. */
#ifndef STEWARD_JUDGE_PRIVATE_H
#define STEWARD_JUDGE_PRIVATE_H

#include "judge.h"

#define EVIDENCE(kind)	IB_STEWARD_EVIDENCE_KIND_##kind
#define LINK_DOWNS	IB_STEWARD_COUNTER_LINK_DOWNS

/* So many discards within the short window are congestion. */
#define CONGESTION_DISCARDS	100

#define for_each_item(cable, item) \
	for (item = (cable)->items; item < (cable)->items + (cable)->count; item++)

/* One reading on its way into the evidence. */
struct steward_update {
	struct steward_cable *cable;
	const struct steward_judge *judge;
	const struct steward_cable_reading *reading;
	struct steward_cable_news *news;	/* or NULL */
	u64 downs[STEWARD_ENDS];		/* the rise of each link-down counter */
	bool fallen;				/* a counter has, at either end */
	bool restarted[STEWARD_ENDS];		/* as this reading shows */
	bool no_witness_yet;			/* the far end's link-downs are no baseline */
};

static inline u64 ms_of(u32 seconds)
{
	return seconds * 1000ULL;
}

/* 0 if @then_ms is the later. */
static inline u64 elapsed_ms(u64 then_ms, u64 now_ms)
{
	return (s64)(now_ms - then_ms) > 0 ? now_ms - then_ms : 0;
}

static inline u64 first_ms(const struct steward_evidence_item *item)
{
	return item->time_ms - item->span_ms;
}

static inline const struct steward_counter_place *place_of(const struct steward_judge *judge,
							   u32 counter)
{
	return &steward_counters[counter].on[judge->kind];
}

static inline u32 errors_kind(enum steward_window_kind window)
{
	return window == STEWARD_WINDOW_LONG ? EVIDENCE(LONG_ERRORS) : EVIDENCE(ERRORS);
}

/* Every agent has the link-down counter. */
static inline bool was_read(const struct steward_counts *counts)
{
	return counts->bits[LINK_DOWNS];
}

static inline struct steward_evidence_item *find_kind(struct steward_cable *cable, u32 kind)
{
	return steward_cable_find(cable, kind, STEWARD_NEAR, STEWARD_NO_COUNTER);
}

static inline struct steward_evidence_item *find_restart(struct steward_cable *cable)
{
	return find_kind(cable, EVIDENCE(RESTART)) ?:
	       steward_cable_find(cable, EVIDENCE(RESTART), STEWARD_FAR, STEWARD_NO_COUNTER);
}

static inline struct steward_evidence_item *find_silence(struct steward_cable *cable,
							 enum steward_end end)
{
	return steward_cable_find(cable, EVIDENCE(SILENT), end, STEWARD_NO_COUNTER);
}

/* Errors of one kind within a window: how many, and when the first came at the earliest. */
struct steward_tally {
	u64 count;
	u64 since_ms;
};

/* evidence.c. Dropping an item moves another into its place. */
void steward_cable_drop(struct steward_cable *cable, struct steward_evidence_item *item);
void steward_cable_forget_end(struct steward_cable *cable, enum steward_end end);
/* Makes the one item of its kind, end and counter, or widens it to take in @from_ms to @now_ms. */
struct steward_evidence_item *steward_cable_note(struct steward_cable *cable, u32 kind,
						 enum steward_end end, u32 counter, u64 from_ms,
						 u64 now_ms);
void steward_cable_add(struct steward_cable *cable, const struct steward_evidence_item *errors,
		       u32 window_s);
struct steward_tally steward_cable_tally(const struct steward_cable *cable, u32 kind,
					 enum steward_end end, u32 counter, u32 window_s,
					 u64 now_ms);
/* Returns the first of the counter's limits that its errors reach, or zeros. */
struct steward_limit steward_cable_reached(const struct steward_cable *cable,
					   const struct steward_judge *judge, enum steward_end end,
					   u32 counter, struct steward_tally *tally);

/* blame.c, in the order in which a reading needs them. */
void steward_blame_outages(struct steward_update *update);
void steward_blame_errors(struct steward_update *update, enum steward_end end, u32 counter,
			  u64 errors, u64 from_ms);
void steward_blame_finish(struct steward_update *update);

/* rate.c. The last returns how many findings it wrote, at most two. */
void steward_rate_accept(struct steward_cable *cable);
void steward_rate_update(struct steward_cable *cable, const struct steward_judge *judge,
			 const struct steward_link_reading *link);
unsigned int steward_rate_judge(struct steward_cable *cable, const struct steward_judge *judge,
				struct steward_finding *findings);

#endif
