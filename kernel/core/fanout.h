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

/* How to send, the same for every target. */
struct steward_fanout_options {
	u32 timeout_ms;		/* for each try */
	u32 retries;
	u32 pkey;		/* 0 for the path's, or else the default partition */
	u32 sl;			/* STEWARD_SL_OF_PATH for the path's, or else the SM's */
	u32 sm_lid;		/* where the SA is, or 0 for the port's SM LID */
	bool paths;		/* ask the SA for every path, and send nothing without one */
	u64 sa_key;
	bool sa_silent;		/* do not ask the SA, which has just been silent */
	bool confirm;		/* that each LID stays with its GUID */
	ktime_t resolved;	/* when the LIDs were last known to be right, or 0 */
	/*
	 * Another fan-out will confirm these LIDs, so at the end spare the SA unless
	 * there has been a sign of a new subnet manager.
	 */
	bool more_follow;
};

/* For LIDs that were right @age_ms ago; with U32_MAX, each is confirmed before it is used. */
static inline void steward_fanout_confirm(struct steward_fanout_options *options, u32 age_ms)
{
	options->confirm = true;
	options->resolved = age_ms == U32_MAX ? 0 : ktime_sub_ms(ktime_get(), age_ms);
}

/* One node. The members from @used on are the fan-out's own. */
struct steward_target {
	struct steward_node node;	/* what is known of it; the rest is zero */
	union ib_gid gid;		/* for a GRH */
	bool has_gid;
	u64 key;			/* the node's own, for the class to present */
	bool has_key;
	const void *data;		/* the class's */

	bool used;			/* its result rests on its LID being right */
	bool changed;			/* a Set has gone to its LID */
	ktime_t confirmed;		/* when its LID was last known to be right */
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

/*
 * The work on one node, with one MAD in flight. It is the first member of the class's
 * own structure, and is reused for one node after another. The members from @step on
 * are the fan-out's alone.
 */
struct steward_node_op {
	struct steward_fanout *fanout;
	const struct steward_target *target;	/* the node, as it was named */
	struct steward_node node;		/* the node, with what has been found out */
	struct steward_xact *xact;		/* addressed to the node's agent */
	enum steward_op_failure failure;	/* why the fan-out ended it, if it did */
	struct steward_error error;		/* any failure in words, the class's too */
	u64 other_guid;				/* that has the LID now, if the node has moved */
	bool revised;				/* this result replaces an earlier one */
	/*
	 * A Set has left the port. If the fan-out is then cancelled, the steps go on,
	 * with short time-outs.
	 */
	bool changed;

	steward_op_step *step;			/* handles the MAD in flight, if there is one */
	struct steward_addr addr;		/* of the node's agent */
	bool asking_sa;				/* the MAD in flight is for the SA */
	struct steward_lid_query query;		/* for its LID */
	bool lost;				/* its LID could not be confirmed */
	unsigned int restarts;			/* how often it has begun again at another LID */
	bool stopping;				/* it has been cancelled */
	bool busy;
	struct list_head idle;			/* in the fan-out's list, while not busy */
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

/* Embedded in a class's request. */
struct steward_fanout {
	const struct steward_fanout_ops *ops;
	struct steward_fanout_owner *owner;	/* set before it runs */
	struct steward_port *port;
	enum steward_class class;
	struct steward_fanout_options options;

	struct steward_link link;	/* the port's state at the start */
	struct steward_addr agent;	/* the address of any node's agent, but for the LID */
	struct steward_addr sa;
	u16 own_pkey_index;		/* a partition in which the port can talk to itself */
	/*
	 * The port is a limited member of @agent's partition, so most nodes will not
	 * hear it there.
	 */
	bool limited;
	bool has_sa;
	unsigned long sa_answered;	/* when the SA last answered, in jiffies */
	unsigned int sa_timeouts;	/* requests left unanswered since */

	struct steward_target *targets;
	u32 max_targets;
	u32 target_count;
	u32 next;			/* the first target not begun */
	void *node_ops;			/* room for enough of them to keep the port's window full */
	u32 op_count;			/* ops that have been set up */
	struct list_head idle;		/* ops with no node */
	u32 busy;			/* ops with a node, and @query while it waits */
	int err;			/* why no more are begun */

	bool surveyed;			/* @survey has begun, or is not needed */
	struct steward_survey survey;
	struct steward_confirmer confirmer;
	ktime_t ended;			/* when the last node ended, or 0 */
	u32 next_to_confirm;		/* the first target not confirmed since */
	struct steward_lid_query query;	/* for that target */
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
