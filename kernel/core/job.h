/* SPDX-License-Identifier: GPL-2.0-only */
/* Jobs: requests that wait for the fabric, and their results until fetched. */
#ifndef STEWARD_CORE_JOB_H
#define STEWARD_CORE_JOB_H

#include <linux/kref.h>

#include "port.h"

/* Bytes of results that may wait for a client before its job pauses. */
#define STEWARD_JOB_BACKLOG	SZ_2M

struct steward_job;

/**
 * struct steward_result - head of what a job found out about one target
 * @node: in the job's list
 * @size: of the whole allocation, which is wiped when freed
 */
struct steward_result {
	struct list_head node;
	size_t size;
};

/**
 * struct steward_job_ops - one type of job
 * @run: begin, or carry on after steward_job_backlogged() said to pause; may be
 *	 called when there is nothing to do. Optional.
 * @cancel: wind down, and finish soon. Called at most once, perhaps before @run,
 *	    which is not called after it. Optional, for a job that is always short.
 * @free: free the job; its port is gone
 *
 * @run and @cancel are called from a work item with the port's lock held, and
 * never after steward_job_finish(). When the port dies, a job's transactions
 * fail with -ENODEV and it is cancelled.
 */
struct steward_job_ops {
	void (*run)(struct steward_job *job);
	void (*cancel)(struct steward_job *job);
	void (*free)(struct steward_job *job);
};

/**
 * struct steward_job_client - who waits for a job
 * @id: the front end's name for the client
 * @format: how the front end shows this job's results
 * @prompt: after steward_job_notify(), tells the client that the job has finished
 *	    or has many results waiting
 */
struct steward_job_client {
	u32 id;
	const void *format;
	void (*prompt)(u32 client, u32 job);
};

/**
 * struct steward_job - embedded in each type of job
 * @ops: its type
 * @port: held from start to finish
 * @targets: how many results to expect, or 0 if that is not known
 * @id: its name towards the client
 * @client: who waits for it
 * @ref: held by the table, until it finishes, by queued work and while fetching
 * @work: calls @ops, and wraps up
 * @flags: what has been asked of it and how far it is
 * @lock: guards @results, @backlog, @result_count, @err and @error
 * @results: not yet fetched
 * @backlog: their size
 * @result_count: how many there have been
 * @err: why the job as a whole failed
 * @error: the same in words
 */
struct steward_job {
	const struct steward_job_ops *ops;
	struct steward_port *port;
	u32 targets;

	u32 id;
	struct steward_job_client client;
	struct kref ref;
	struct work_struct work;
	unsigned long flags;
	spinlock_t lock;	/* see above */
	struct list_head results;
	size_t backlog;
	u32 result_count;
	int err;
	struct steward_error error;
};

/**
 * struct steward_job_state - how far a job is
 * @done: results so far
 * @finished: all have been fetched, and &steward_job.err is final
 */
struct steward_job_state {
	u32 done;
	bool finished;
};

/*
 * For features. A job sends nothing before steward_job_start() has taken it.
 * Adding a result and finishing need the port's lock.
 */
void steward_job_init(struct steward_job *job, const struct steward_job_ops *ops,
		      struct steward_port *port, u32 targets);
/* Zeroed, @size bytes, beginning with a struct steward_result. */
void *steward_result_alloc(size_t size);
void steward_result_free(struct steward_result *result);
/* Takes over @result. */
void steward_job_add_result(struct steward_job *job, struct steward_result *result);
bool steward_job_backlogged(struct steward_job *job);
/* Once, when no transaction of the job is left. @error may be NULL. */
void steward_job_finish(struct steward_job *job, int err, const struct steward_error *error);

/* For front ends. */
int steward_job_start(struct steward_job *job, const struct steward_job_client *client,
		      struct steward_error *error);
struct steward_job *steward_job_get(u32 id, u32 client);
void steward_job_put(struct steward_job *job);
void steward_job_notify(struct steward_job *job);
void steward_job_cancel(struct steward_job *job);
void steward_job_get_state(struct steward_job *job, struct steward_job_state *state);
struct steward_result *steward_job_peek(struct steward_job *job);
void steward_job_consume(struct steward_job *job, struct steward_result *result);
void steward_job_forget(struct steward_job *job);
void steward_job_forget_client(u32 client);

void steward_job_port_kill(struct steward_port *port);
void steward_job_exit(void);

#endif
