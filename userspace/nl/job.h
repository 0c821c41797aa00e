/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests that the module answers with a job. */
#ifndef IBSTEWARD_JOB_H
#define IBSTEWARD_JOB_H

#include "netlink.h"

/**
 * struct job - how to follow one
 * @id_attr: where the reply has the job's id
 * @result_attr: the nest, in the job attribute set, that holds each result
 * @result: gets that nest
 * @progress: called about ten times a second; optional
 * @context: for both
 * @interruptible: SIGINT and SIGTERM cancel the job, whose results still come
 */
struct job {
	int id_attr;
	int result_attr;
	reply_fn result;
	void (*progress)(u32 done, u32 targets, void *context);
	void *context;
	bool interruptible;
};

/*
 * Sends and frees @msg, and returns when the job has ended: 0, -ECANCELED if
 * interrupted, or why it was refused or failed as a whole.
 */
int job_try(struct nl_msg *msg, const struct job *job, struct steward_error *error);
/* The same, but any of those is fatal. */
void job_run(struct nl_msg *msg, const struct job *job);
/* Before a job that should be finished: the next SIGINT or SIGTERM does nothing. */
void job_outlast_a_signal(void);

#endif
