/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests that the module answers with a job. */
#ifndef IBSTEWARD_JOB_H
#define IBSTEWARD_JOB_H

#include "netlink.h"

/**
 * struct job_control - what a long job needs; all of it is optional
 * @activity: the word beside a progress bar, which is drawn if standard error is a terminal
 * @failed: a count for that bar
 * @interruptible: a signal, or an output that nobody reads any more, cancels the job.
 *		   Its results still come.
 * @results_lost: becomes true if the module may have worked on a target whose result never came
 */
struct job_control {
	const char *activity;
	const u32 *failed;
	bool interruptible;
	bool *results_lost;
};

/**
 * struct job - how to follow one
 * @id_attr: where the reply has the job's id
 * @result_attr: the nest, in the job attribute set, that holds each result
 * @result: gets that nest
 * @context: for @result
 * @control: of signals and progress
 */
struct job {
	int id_attr;
	int result_attr;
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
