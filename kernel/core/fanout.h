/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A fan-out takes any number of nodes through the steps of one management
 * class. It finds each node's address, keeps the port's window full, cancels,
 * and hands over one result for each node. The class only says what to ask.
 *
 * A subnet manager may give a node's LID to another at any time. With the option
 * confirm, a LID in doubt is confirmed before it is used again, and all are once
 * more at the end. A node that then fails gets a second, revised result.
 *
 * Once a fan-out runs, every call needs the port's lock, which callbacks hold.
 */
#ifndef STEWARD_CORE_FANOUT_H
#define STEWARD_CORE_FANOUT_H

#include "confirm.h"
#include "survey.h"

/*
 * The default for several targets. With 2% of MADs lost, three tries fail one
 * request in 16,000, and so some node in most jobs of 2,000; six tries fail one
 * job in 14,000.
 */
#define STEWARD_FANOUT_RETRIES	5

#define STEWARD_SL_OF_PATH	U32_MAX

/**
 * struct steward_fanout_options - how to send, the same for every target
 * @timeout_ms: for each try
 * @retries: further tries
 * @pkey: 0 for the path's, or else the default partition
 * @sl: %STEWARD_SL_OF_PATH for the path's, or else the SM's
 * @sm_lid: where the SA is, or 0 for the port's SM LID
 * @paths: ask the SA for every path, and send nothing without one
 * @sa_key: for every question to it
 * @sa_silent: do not ask it; the caller has just waited for it in vain, say
 * @confirm: that each LID stays with its GUID
 * @resolved: with @confirm, when the targets' LIDs were last known to be right, or 0
 * @more_follow: another fan-out will confirm these LIDs, so at the end spare the SA
 *		 unless there has been a sign of a new subnet manager
 */
struct steward_fanout_options {
	u32 timeout_ms;
	u32 retries;
	u32 pkey;
	u32 sl;
	u32 sm_lid;
	bool paths;
	u64 sa_key;
	bool sa_silent;
	bool confirm;
	ktime_t resolved;
	bool more_follow;
};

/* For LIDs that were right @age_ms ago; with U32_MAX, each is confirmed before it is used. */
static inline void steward_fanout_confirm(struct steward_fanout_options *options, u32 age_ms)
{
	options->confirm = true;
	options->resolved = age_ms == U32_MAX ? 0 : ktime_sub_ms(ktime_get(), age_ms);
}

/**
 * struct steward_target - one node
 * @node: what is known of it; the rest is zero
 * @gid: for a GRH
 * @has_gid: whether to send one
 * @key: the node's own, for the class to present
 * @has_key: whether it has one
 * @data: the class's
 * @used: the fan-out's, as are the next two: a MAD has gone to its LID, and its
 *	  result rests on that LID being right
 * @changed: one of them was a Set
 * @confirmed: when its LID was last known to be right
 */
struct steward_target {
	struct steward_node node;
	union ib_gid gid;
	bool has_gid;
	u64 key;
	bool has_key;
	const void *data;

	bool used;
	bool changed;
	ktime_t confirmed;
};

/* Why the fan-out ended a node. A class keeps the failures of its own steps. */
enum steward_op_failure {
	STEWARD_OP_NO_FAILURE,
	STEWARD_OP_CANCELLED,
	STEWARD_OP_LOCAL,
	STEWARD_OP_NO_SA,
	STEWARD_OP_NO_NODE,
	STEWARD_OP_MOVED,
	STEWARD_OP_UNCONFIRMED,
};

enum steward_op_status {
	STEWARD_OP_WAITING,
	STEWARD_OP_DONE,
};

struct steward_node_op;

/*
 * A step ends the node, or returns what steward_op_send() does, or waits for
 * something else and calls steward_op_resume() when that has come.
 */
typedef enum steward_op_status steward_op_step(struct steward_node_op *op);

/**
 * struct steward_node_op - the work on one node, with one MAD in flight
 * @fanout: which it is part of
 * @target: the node, as it was named
 * @node: the same, with what has been found out
 * @xact: addressed to the node's agent
 * @failure: why the fan-out ended it, if it did
 * @error: any failure in words, the class's too
 * @other_guid: with %STEWARD_OP_MOVED, the port that has the LID now
 * @revised: the node has had a result before, which this one replaces
 * @changed: a Set has left the port. If the fan-out is then cancelled, the steps
 *	     go on, with short time-outs.
 * @step: handles the response to the MAD in flight; NULL if there is none
 * @addr: of the node's agent
 * @asking_sa: the MAD in flight is for the SA
 * @query: for its LID
 * @lost: which has not been confirmed
 * @restarts: how often it has begun again at another LID
 * @stopping: it has been cancelled
 * @busy: it has a node
 * @idle: in the fan-out's list, if not
 *
 * It is the first member of the class's own structure, and is reused for one
 * node after another. The members from @step on are the fan-out's alone.
 */
struct steward_node_op {
	struct steward_fanout *fanout;
	const struct steward_target *target;
	struct steward_node node;
	struct steward_xact *xact;
	enum steward_op_failure failure;
	struct steward_error error;
	u64 other_guid;
	bool revised;
	bool changed;

	steward_op_step *step;
	struct steward_addr addr;
	bool asking_sa;
	struct steward_lid_query query;
	bool lost;
	unsigned int restarts;
	bool stopping;
	bool busy;
	struct list_head idle;
};

/**
 * struct steward_fanout_ops - what a management class does on each node
 * @op_size: of the class's structure for one node, whose own part is zero
 *	     when a node begins
 * @begin: the first step, once the node's address is known
 * @end: makes the result, or returns NULL for want of memory, and lets go of
 *	 what the steps took. Called for every node, even if @begin was not.
 *	 If the node turns out to have a new LID and has not been written to, the
 *	 result is dropped and it begins again.
 * @deliver: sees each result that a client's job gets; optional
 * @finish: sees such a job end; optional
 * @free: frees the structure that the fan-out is embedded in
 */
struct steward_fanout_ops {
	size_t op_size;
	steward_op_step *begin;
	struct steward_result *(*end)(struct steward_node_op *op);
	void (*deliver)(struct steward_fanout *fanout, const struct steward_result *result);
	void (*finish)(struct steward_fanout *fanout, int err);
	void (*free)(struct steward_fanout *fanout);
};

/**
 * struct steward_fanout_owner - who takes the results
 * @backlogged: if true, no more nodes begin until steward_fanout_run() is
 *		called again. Optional.
 * @result: takes over one node's
 * @finished: nothing is in flight any more, so it may free the fan-out. @err
 *	      says why some targets have no result, or is 0.
 */
struct steward_fanout_owner {
	bool (*backlogged)(struct steward_fanout_owner *owner);
	void (*result)(struct steward_fanout_owner *owner, struct steward_result *result);
	void (*finished)(struct steward_fanout_owner *owner, int err);
};

/**
 * struct steward_fanout - embedded in a class's request
 * @ops: the class's steps
 * @owner: set before it runs
 * @port: which sends
 * @class: of its MADs
 * @options: how to send
 * @link: the port's state at the start
 * @agent: the address of any node's agent, but for the LID
 * @sa: the SA's
 * @own_pkey_index: a partition in which the port can talk to itself
 * @limited: the port is a limited member of @agent's partition, so most nodes
 *	     will not hear it there
 * @has_sa: whether there is an SA
 * @sa_answered: when it last did, in jiffies
 * @sa_timeouts: requests that it has left unanswered since
 * @targets: those added so far
 * @max_targets: the room for them
 * @target_count: how many
 * @next: the first target not begun
 * @node_ops: room for enough of them to keep the port's window full
 * @op_count: how many have been set up
 * @idle: those with no node
 * @busy: the number of the others
 * @err: why no more are begun
 * @surveyed: whether @survey has begun, or is not needed
 * @survey: of the paths, before any node begins
 * @confirmer: of LIDs
 * @ended: when the last node did, or 0
 * @next_to_confirm: the first target that has not been confirmed since
 * @query: for that target; it counts as @busy while it waits
 */
struct steward_fanout {
	const struct steward_fanout_ops *ops;
	struct steward_fanout_owner *owner;
	struct steward_port *port;
	enum steward_class class;
	struct steward_fanout_options options;

	struct steward_link link;
	struct steward_addr agent;
	struct steward_addr sa;
	u16 own_pkey_index;
	bool limited;
	bool has_sa;
	unsigned long sa_answered;
	unsigned int sa_timeouts;

	struct steward_target *targets;
	u32 max_targets;
	u32 target_count;
	u32 next;
	void *node_ops;
	u32 op_count;
	struct list_head idle;
	u32 busy;
	int err;

	bool surveyed;
	struct steward_survey survey;
	struct steward_confirmer confirmer;
	ktime_t ended;
	u32 next_to_confirm;
	struct steward_lid_query query;
};

/*
 * Setting up, which needs no lock. The caller has filled in the first five
 * members but the owner, and frees the fan-out even if this fails.
 */
int steward_fanout_init(struct steward_fanout *fanout, const struct steward_link *link,
			u32 max_targets, struct steward_error *error);
/* Refuses a target that the port can never reach. One with no address is the port itself. */
int steward_fanout_add(struct steward_fanout *fanout, const struct steward_target *target,
		       struct steward_error *error);
/* Before it runs, or once it has finished. */
void steward_fanout_free(struct steward_fanout *fanout);

/* Makes a job the owner. It has not been started, and frees the fan-out. NULL if out of memory. */
struct steward_job *steward_fanout_job(struct steward_fanout *fanout);
struct steward_fanout *steward_fanout_of_job(const struct steward_job *job);

/* For other owners. Both may call the owner before they return. */
void steward_fanout_run(struct steward_fanout *fanout);
void steward_fanout_cancel(struct steward_fanout *fanout);

/*
 * Sends what a step has prepared on the op's transaction. A Set that is redirected
 * to another port is not sent there, and its result is -EXDEV.
 */
enum steward_op_status steward_op_send(struct steward_node_op *op, steward_op_step *then);
void steward_op_resume(struct steward_node_op *op, steward_op_step *step);

#endif
