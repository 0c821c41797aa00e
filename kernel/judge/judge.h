/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The judge of a cable, for the link watch and for sweeps alike.
 *
 *	steward_cable_update():	evidence + a reading + the time  ->  evidence
 *	steward_cable_judge():	evidence + settings + the time   ->  findings
 *
 * It has no locks, MADs or clock, and allocates nothing. Readings may come at
 * any interval, and may lack either end. Times are in milliseconds, on a clock
 * of the caller's that does not step and is never 0. Only their differences
 * matter, so one from before that clock began may have wrapped.
 *
 * Whether a link that is down should be up is for the caller to say.
 */
#ifndef STEWARD_JUDGE_JUDGE_H
#define STEWARD_JUDGE_JUDGE_H

#include "schema/rate.h"
#include "schema/watch.h"

/* The near end is the local port, or in a sweep the host's. */
enum steward_end {
	STEWARD_NEAR,
	STEWARD_FAR,
	STEWARD_ENDS
};

/* After those of enum ib_steward_counter comes one that tells of congestion, not of damage. */
#define STEWARD_DISCARDS	STEWARD_COUNTERS
#define STEWARD_CABLE_COUNTERS	(STEWARD_COUNTERS + 1)

/* The rest of a port's items are about the port itself. */
#define STEWARD_CABLE_ITEMS	(STEWARD_EVIDENCE_ITEMS - 16)
#define STEWARD_CABLE_FINDINGS	(STEWARD_ENDS * 2 * STEWARD_CABLE_COUNTERS + 5)

/* By what, and when, a cable is judged. A local caller follows its link's events. */
struct steward_judge {
	const struct steward_watch_settings *settings;
	enum ib_steward_port_kind kind;
	bool local;	/* the near end is this node's own port */
	u64 now_ms;
};

/*
 * A counter sticks at the maximum of its @bits, which are 0 if it was not read.
 * Those in the mask @partly_stuck are sums over planes, of which one has stuck.
 */
struct steward_counts {
	u64 values[STEWARD_CABLE_COUNTERS];
	u8 bits[STEWARD_CABLE_COUNTERS];
	u16 partly_stuck;
};

/**
 * struct steward_end_reading - one end; all zeros if nothing was learnt of it
 * @guid: of its node, or 0 for the same as before
 * @port: its number there
 * @silent: it should have been read, and could not be
 * @restarted: its node is known to have restarted since it was last read
 * @steady: its node is known not to have, say because another of its links stayed up
 * @cleared: mask of the counters whose fall is the caller's doing
 * @counts: what it said
 */
struct steward_end_reading {
	u64 guid;
	u8 port;
	bool silent;
	bool restarted;
	bool steady;
	unsigned long cleared;
	struct steward_counts counts;
};

/**
 * struct steward_link_reading - the link between the ends
 * @down: it is not active
 * @mbps: what it carries, or 0 if that is not known
 * @rate: its lanes and speed
 * @enabled: the best that both ends enable; zeros without a present record from the SA
 */
struct steward_link_reading {
	bool down;
	u32 mbps;
	struct steward_rate rate;
	struct steward_rate enabled;
};

/**
 * struct steward_cable_reading - a cable at one time
 * @ends: by enum steward_end
 * @link: always given
 * @totals: what an end shows at its first reading may warn, though its age is unknown
 * @outages: for a local port, how many have begun since the last reading
 * @outage_ms: for a local port, the length of the longest since then, over or not
 * @adapter: for a local port, its adapter's health, whose failures count towards a relapse
 */
struct steward_cable_reading {
	struct steward_end_reading ends[STEWARD_ENDS];
	struct steward_link_reading link;
	bool totals;
	u64 outages;
	u64 outage_ms;
	enum ib_steward_health adapter;
};

/**
 * struct steward_evidence_item - one thing that has happened, as it is kept and stored
 * @kind: an enum ib_steward_evidence_kind, whose documentation explains the rest
 * @counter: an enum ib_steward_counter, or %STEWARD_NO_COUNTER
 * @far_end: where
 * @count: how many
 * @time_ms: when, at the latest
 * @span_ms: and at most this much earlier
 */
struct steward_evidence_item {
	u32 kind;
	u32 counter;
	bool far_end;
	u32 count;
	u64 time_ms;
	u64 span_ms;
};

/* Who an end is, and what it said when it was last read. */
struct steward_baseline {
	u64 guid;
	u8 port;
	u64 read_ms;
	struct steward_counts counts;
};

/**
 * struct steward_cable - all that is known of a cable; zeros at first
 * @ends: by enum steward_end
 * @link: at the last reading
 * @enabled: the last that was known
 * @best_mbps: the most that it has carried between these ends, with @enabled
 * @watched_ms: when it was first read
 * @bring_up_ms: set by the watch: when its port's grace period began, or 0
 * @count: of @items, which is 0 for a sound cable
 * @items: in no order
 *
 * Whoever keeps many works in one whole struct, and keeps steward_cable_size() bytes of each.
 */
struct steward_cable {
	struct steward_baseline ends[STEWARD_ENDS];
	struct steward_link_reading link;
	struct steward_rate enabled;
	u32 best_mbps;
	u64 watched_ms;
	u64 bring_up_ms;
	unsigned int count;
	struct steward_evidence_item items[STEWARD_CABLE_ITEMS];
};

/**
 * struct steward_counter_news - what a reading did to one counter, for events and traps
 * @rise: new errors, whether or not they are held against the cable
 * @previous: its value before, if @reset
 * @reset: someone else has cleared it
 * @stuck: it has come to its maximum
 * @limit: one that errors have reached, or zeros
 * @increase: those errors
 * @in_window: with the earlier ones in that limit's window
 * @forgiven: they came during the port's bring-up
 */
struct steward_counter_news {
	u64 rise;
	u64 previous;
	bool reset;
	bool stuck;
	struct steward_limit limit;
	u64 increase;
	u64 in_window;
	bool forgiven;
};

struct steward_cable_news {
	struct steward_counter_news counters[STEWARD_ENDS][STEWARD_CABLE_COUNTERS];
};

static inline size_t steward_cable_size(const struct steward_cable *cable)
{
	return offsetof(struct steward_cable, items) + cable->count * sizeof(cable->items[0]);
}

static inline bool steward_counts_full(const struct steward_counts *counts, unsigned int id)
{
	return counts->bits[id] && counts->values[id] >= steward_bits_max(counts->bits[id]);
}

static inline bool steward_counts_stuck(const struct steward_counts *counts, unsigned int id)
{
	return steward_counts_full(counts, id) || (counts->partly_stuck & BIT(id));
}

/* reading.c. @news may be NULL. */
void steward_cable_update(struct steward_cable *cable, const struct steward_judge *judge,
			  const struct steward_cable_reading *reading,
			  struct steward_cable_news *news);
/* A counter's enum steward_perf_counter, or -1 if no InfiniBand performance agent has it. */
int steward_counts_perf(unsigned int id);
void steward_counts_of_perf(struct steward_counts *counts, const struct steward_perf_reading *perf);
/* The errors that a counter has had between two readings, at least. */
u64 steward_counts_rise(const struct steward_counts *before, const struct steward_counts *after,
			unsigned int id);
/* Whether two readings of the far end differ so much that the judge needs the second soon. */
bool steward_cable_is_far_news(const struct steward_cable *cable, const struct steward_judge *judge,
			       const struct steward_counts *before,
			       const struct steward_counts *after);

/* verdict.c. Writes at most %STEWARD_CABLE_FINDINGS, and returns how many. */
unsigned int steward_cable_judge(struct steward_cable *cable, const struct steward_judge *judge,
				 struct steward_finding *findings);
enum ib_steward_health steward_findings_health(const struct steward_finding *findings,
					       unsigned int count);
u32 steward_cable_grace_left_ms(const struct steward_cable *cable,
				const struct steward_judge *judge);

/* rate.c. Revises a port's findings for a rate that was stated after they were made. */
void steward_findings_state_rate(struct steward_finding *findings, unsigned int count,
				 u32 stated_mbps);
/* For a port whose SA is about to be asked: until then its driver's rate drains nobody. */
void steward_finding_await_sa(struct steward_finding *finding);
/* For an Ethernet port below a stated rate that may have been meant for the other ports. */
void steward_finding_doubt_stated_rate(struct steward_finding *finding);
/* Whether it warns of a slow link that nothing shows to be faulty. That keeps no node drained. */
bool steward_finding_may_be_by_design(const struct steward_finding *finding,
				      enum ib_steward_port_kind kind);

/* evidence.c. Updating and judging age the evidence by themselves. */
void steward_cable_age(struct steward_cable *cable, const struct steward_judge *judge);
/* Returns NULL if there is none. What is about the whole cable is at the near end. */
struct steward_evidence_item *steward_cable_find(struct steward_cable *cable, u32 kind,
						 enum steward_end end, u32 counter);
/* A counter's errors within the short window, whether or not they are held against the cable. */
u64 steward_cable_in_window(const struct steward_cable *cable, const struct steward_judge *judge,
			    enum steward_end end, u32 counter);
/* After a repair: forgets what was found, and accepts the present rate. */
void steward_cable_clear(struct steward_cable *cable);
/* That end's next reading is its first. */
void steward_cable_rebase(struct steward_cable *cable, enum steward_end end);
/* Forgets that a counter was at its threshold, which has been changed. */
void steward_cable_forget_alarm(struct steward_cable *cable, u32 counter);

/*
 * For evidence that is kept without its baselines, as a local port's is through
 * a reboot. The first writes at most %STEWARD_CABLE_ITEMS + 2 items, and returns
 * how many. The second adds one that is older than all that the cable has, and
 * returns false if it is not about a cable.
 */
unsigned int steward_cable_export(const struct steward_cable *cable,
				  struct steward_evidence_item *items);
bool steward_cable_import(struct steward_cable *cable, const struct steward_evidence_item *item);
/* Whether it means nothing once the cable leads to another port. */
bool steward_evidence_item_needs_far_end(const struct steward_evidence_item *item);
/* Whether an item from outside is of a known kind, with a counter if it needs one. */
bool steward_evidence_item_is_valid(const struct steward_evidence_item *item);

#endif
