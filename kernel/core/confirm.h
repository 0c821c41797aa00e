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

/**
 * struct steward_lid_query - whose is this LID?
 * @lid: which
 * @since: an answer to a question older than this will not do
 * @alone: only this LID is in doubt, so do not fetch the whole table for it
 * @done: called with an answer that was not at hand
 * @err: 0, -ENOENT if no port has the LID, or why the SA could not say
 * @guid: of the port that has it
 * @asked: the answer held at this time, or later
 * @node: among those that wait
 */
struct steward_lid_query {
	u32 lid;
	ktime_t since;
	bool alone;
	void (*done)(struct steward_lid_query *query);

	int err;
	u64 guid;
	ktime_t asked;
	struct list_head node;
};

/**
 * struct steward_confirmer - answers one fan-out's queries, with one MAD in flight
 * @port: which asks
 * @sm_lid: where the SA is, or 0 for the port's SM LID
 * @key: the SA key
 * @timeout_ms: for each try of a short question
 * @many: there are so many targets that the whole table is cheaper
 * @sa: its last known address
 * @err: why the SA is not asked any more, or 0
 * @hurried: the SA gets only one more short chance
 * @doubt: when the SA last fell silent, or a LID was found to have moved
 * @xact: in flight while any query waits
 * @asked: when it was sent
 * @answered: the same, of the last question that was answered
 * @deadline: for the next answer that serves a query
 * @waiting: queries
 * @table: the base LID of every port, sorted
 * @table_len: how many
 * @table_asked: when it was asked for
 *
 * The owner fills in the members up to @err, and zeroes the rest.
 */
struct steward_confirmer {
	struct steward_port *port;
	u32 sm_lid;
	u64 key;
	unsigned int timeout_ms;
	bool many;
	struct steward_addr sa;
	int err;

	bool hurried;
	ktime_t doubt;
	struct steward_xact *xact;
	ktime_t asked;
	ktime_t answered;
	ktime_t deadline;
	struct list_head waiting;
	struct steward_lid_entry *table;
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
