/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion jobs: their requests and their results. */
#ifndef IBSTEWARD_CC_REQUEST_H
#define IBSTEWARD_CC_REQUEST_H

#include "userspace/fabric/dest.h"
#include "userspace/nl/job.h"
#include "access.h"
#include "state.h"

/* How one target fared. It is gone when the callback returns. */
struct cc_result {
	size_t target;		/* its index in &cc_request.dests */
	struct dest dest;	/* with what the module has found out about it */
	enum ib_steward_cc_failure failure;
	const char *reason;
	u32 status;		/* the MAD status of a refusal */
	u32 sets;		/* how many were sent */
	u64 other_guid;		/* the port that has taken its LID, or 0 */
	u32 checked;		/* in a check, the attributes that a write would set */
	u32 differences;	/* fields and entries, if the job looked first */
	/* In a check, this may be an earlier target with the same state; @state is then empty. */
	size_t state_of;
	/* What was read, or the values found where they differed. Zero it if you keep a copy. */
	struct cc_state state;
};

/* What a check has found that spares the write some MADs. */
struct cc_checked {
	u32 attributes;	/* those that the node can take; if 0, it is probed */
	u32 right;	/* those of them that need no Set */
};

/* What to do on each node: set if there are states, and else get. */
struct cc_work {
	u32 attributes;	/* as a mask; 0 for all but the log */
	bool one_port;	/* get only the setting of @switch_port */
	u32 switch_port;
	bool show_key;

	enum ib_steward_cc_mode mode;
	const struct cc_state *states;
	size_t state_count;
};

struct cc_request {
	const struct port *port;		/* to send from */
	const struct cc_access *access;
	const struct dest *dests;
	size_t count;
	bool by_type;				/* pass over what a node does not have */
	bool sa_silent;				/* the SA has just been waited for in vain */
	/* Each LID is confirmed before it is used, and no refusal is fatal. */
	bool undoes;
	bool more_jobs;				/* another job follows, and will confirm the LIDs */
	struct cc_work work;
	const u32 *state_of;			/* for each target, or NULL if all get the first */
	const struct cc_checked *checked;	/* for each target; optional */
	/* These three are for the history, whose event counts all ports of the command. */
	bool skip_unsupported;
	u32 failed_before;
	u32 done_before;

	/* Called for each target, and again with a failure if its LID cannot be confirmed. */
	void (*result)(struct cc_result *result, void *context);
	void *context;
	bool in_order;				/* of the targets, and not as the results come */
	struct job_control control;
	struct steward_error *error;		/* gets a failure of the whole job; optional */
};

/* Returns false if the job did not finish. Bad input is fatal, and without @error any failure. */
bool cc_request_run(const struct cc_request *request);

#endif
