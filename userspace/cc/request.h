/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion jobs: their requests and their results. */
#ifndef IBSTEWARD_CC_REQUEST_H
#define IBSTEWARD_CC_REQUEST_H

#include "userspace/fabric/dest.h"
#include "userspace/nl/job.h"
#include "access.h"
#include "state.h"

/**
 * struct cc_result - how one target fared; gone when the callback returns
 * @target: its index in &cc_request.dests
 * @dest: that destination, with what the module has found out about it
 * @failure: 0, or what went wrong
 * @reason: the same in words
 * @status: the MAD status of a refusal
 * @sets: how many were sent
 * @other_guid: the port that has taken its LID, or 0; with @sets, it may have been written
 * @checked: in a check, the attributes that a write would set
 * @differences: fields and entries that differed, if the job looked first
 * @state_of: @target, or in a check an earlier one whose state it has; @state is then empty
 * @state: what was read, or the values found where they differed. To keep it,
 *	   copy the structure and zero this one.
 */
struct cc_result {
	size_t target;
	struct dest dest;
	enum ib_steward_cc_failure failure;
	const char *reason;
	u32 status;
	u32 sets;
	u64 other_guid;
	u32 checked;
	u32 differences;
	size_t state_of;
	struct cc_state state;
};

/**
 * struct cc_checked - what a check has found that spares the write some MADs
 * @attributes: those that the node can take; if 0, it is probed
 * @right: those of them that need no Set
 */
struct cc_checked {
	u32 attributes;
	u32 right;
};

/**
 * struct cc_work - what to do on each node: set if there are states, and else get
 * @attributes: to get, as a mask; 0 for all but the log
 * @one_port: get only the setting of @switch_port
 * @switch_port: see @one_port
 * @show_key: get the CC_Key itself too
 * @mode: how to set
 * @states: what to set
 * @state_count: how many
 */
struct cc_work {
	u32 attributes;
	bool one_port;
	u32 switch_port;
	bool show_key;

	enum ib_steward_cc_mode mode;
	const struct cc_state *states;
	size_t state_count;
};

/**
 * struct cc_request - one job
 * @port: to send from
 * @access: keys and path
 * @dests: the targets
 * @count: how many
 * @by_type: pass over what a node does not have
 * @sa_silent: the SA has just been waited for in vain
 * @undoes: it takes an earlier job back. So each LID is confirmed before it is used,
 *	    and not even a refusal as bad input is fatal.
 * @more_jobs: another job on these targets follows, and will confirm their LIDs
 * @work: what to do
 * @state_of: for each target the index of its state, or NULL if all get the first
 * @checked: for each target, what a check has just found; optional
 * @skip_unsupported: for the history, as are the next two: such nodes do not count
 * @failed_before: ports of the command that are no targets, having failed
 * @done_before: and those that need nothing more
 * @result: called for each target, and once more with a failure if its LID cannot be
 *	    confirmed at the end
 * @context: for @result
 * @in_order: of the targets, and not as the results come
 * @control: of signals and progress
 * @error: if not NULL, a failure of the whole job is left here and is not fatal
 */
struct cc_request {
	const struct port *port;
	const struct cc_access *access;
	const struct dest *dests;
	size_t count;
	bool by_type;
	bool sa_silent;
	bool undoes;
	bool more_jobs;
	struct cc_work work;
	const u32 *state_of;
	const struct cc_checked *checked;
	bool skip_unsupported;
	u32 failed_before;
	u32 done_before;

	void (*result)(struct cc_result *result, void *context);
	void *context;
	bool in_order;
	struct job_control control;
	struct steward_error *error;
};

/* Returns false if the job did not finish, and dies if it is refused; see @error. */
bool cc_request_run(const struct cc_request *request);

#endif
