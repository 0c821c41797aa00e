/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests that the module answers with a job. */
#ifndef IBSTEWARD_JOB_H
#define IBSTEWARD_JOB_H

#include "netlink.h"

/* What a long job needs. All of it is optional. */
struct job_control {
	const char *activity;	/* beside a progress bar, if standard error is a terminal */
	const u32 *failed;	/* a count for that bar */
	/* A signal, or an output that nobody reads, cancels the job. Its results still come. */
	bool interruptible;
	/* Becomes true if the module may have worked on a target whose result never came. */
	bool *results_lost;
};

struct job {
	int id_attr;		/* where the reply has the job's id */
	int result_attr;	/* the nest that holds each result */
	reply_fn result;
	void *context;
	struct job_control control;
};

/*
 * Sends and frees @msg, and returns when the job has ended: 0, -ECANCELED if
 * interrupted, or why it was refused or failed as a whole.
 */
int job_try(struct nl_msg *msg, const struct job *job, struct steward_error *error);
/* The same in two halves, so that several jobs can run at once. No signal cancels these. */
int job_start(struct nl_msg *msg, const struct job *job, u32 *id, struct steward_error *error);
int job_collect(u32 id, const struct job *job, struct steward_error *error);
/* As job_try(), but any failure is fatal. */
void job_run(struct nl_msg *msg, const struct job *job);
/*
 * From now on, even between jobs, the tool outlasts one SIGINT or SIGTERM and
 * any number of hang-ups. A signal that came before is forgotten.
 */
void job_hold_signals(void);

#endif
