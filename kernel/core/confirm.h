/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds out which port has a LID now, for a fan-out that must not mistake one
 * node for another. Every call needs the port's lock, which callbacks hold.
 */
#ifndef STEWARD_CORE_CONFIRM_H
#define STEWARD_CORE_CONFIRM_H

#include "sa.h"

/* How long a silent SA is waited for. It does not answer during its first sweep. */
#define STEWARD_CONFIRM_WAIT_MS	30000

/* Asks which port has a LID. The members from @err on are the answer. */
struct steward_lid_query {
	u32 lid;
	ktime_t since;	/* an answer to a question older than this will not do */
	bool alone;	/* only this LID is in doubt, so do not fetch the whole table for it */
	/* Called with an answer that was not at hand. */
	void (*done)(struct steward_lid_query *query);

	int err;	/* 0, -ENOENT if no port has the LID, or why the SA could not say */
	u64 guid;	/* of the port that has the LID */
	ktime_t asked;	/* the answer held at this time, or later */
	struct list_head node;
};

/*
 * Answers one fan-out's queries, with one MAD in flight. The owner fills in the
 * members up to @err, and zeroes the rest.
 */
struct steward_confirmer {
	struct steward_port *port;
	u32 sm_lid;			/* where the SA is, or 0 for the port's SM LID */
	u64 key;			/* the SA key */
	unsigned int timeout_ms;	/* for each try of a short question */
	bool many;			/* the whole table is cheaper than single questions */
	struct steward_addr sa;		/* the SA's last known address */
	int err;			/* why the SA is not asked any more, or 0 */

	bool hurried;			/* the SA gets only one more short chance */
	/* When the SA last fell silent, or a LID was found to have moved. */
	ktime_t doubt;
	struct steward_xact *xact;	/* in flight while any query waits */
	ktime_t asked;			/* when @xact was sent */
	ktime_t answered;		/* when the last answered question was sent */
	ktime_t deadline;		/* for the next answer that serves a query */
	struct list_head waiting;
	struct steward_lid_entry *table;	/* the base LID of every port, sorted */
	size_t table_len;
	ktime_t table_asked;
};

void steward_confirm_init(struct steward_confirmer *confirmer);
/* Once no query waits. */
void steward_confirm_release(struct steward_confirmer *confirmer);

/* Whether LIDs may have moved since @confirmed. */
bool steward_confirm_doubts(const struct steward_confirmer *confirmer, ktime_t confirmed);
/* Tells it that a LID which was right at @confirmed has moved, as others then may have. */
void steward_confirm_moved(struct steward_confirmer *confirmer, ktime_t confirmed,
			   const struct steward_lid_query *query);
/* Returns true if @query has its answer. Otherwise its callback follows, from a work item. */
bool steward_confirm_ask(struct steward_confirmer *confirmer, struct steward_lid_query *query);
/* Stops waiting for a silent SA. */
void steward_confirm_hurry(struct steward_confirmer *confirmer);
/* Says why a query has failed. */
void steward_confirm_explain(const struct steward_confirmer *confirmer, struct steward_error *why);

#endif
