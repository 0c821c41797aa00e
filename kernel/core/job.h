/* SPDX-License-Identifier: GPL-2.0-only */
/* Jobs: requests that wait for the fabric, and their results until fetched. */
#ifndef STEWARD_CORE_JOB_H
#define STEWARD_CORE_JOB_H

#include <linux/kref.h>

#include "port.h"

/* Bytes of results that may wait for a client before its job pauses. */
#define STEWARD_JOB_BACKLOG	SZ_2M

struct steward_job;

/* The head of what a job found out about one target. */
struct steward_result {
	struct list_head node;
	size_t size;	/* of the whole allocation, which is wiped when freed */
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

/* Who waits for a job. */
struct steward_job_client {
	u32 id;			/* the front end's name for the client */
	const void *format;	/* how the front end shows this job's results */
	/*
	 * After steward_job_notify(), tells the client that the job has finished or
	 * has many results waiting.
	 */
	void (*prompt)(u32 client, u32 job);
};

/* Embedded in each type of job. */
struct steward_job {
	const struct steward_job_ops *ops;
	struct steward_port *port;	/* held from start to finish */
	u32 targets;			/* how many results to expect, or 0 if that is not known */

	u32 id;
	struct steward_job_client client;
	/* Held by the table, until it finishes, by queued work and while fetching. */
	struct kref ref;
	struct work_struct work;	/* calls @ops, and wraps up */
	unsigned long flags;
	spinlock_t lock;		/* guards the members below */
	struct list_head results;	/* not yet fetched */
	size_t backlog;			/* the size of @results */
	u32 result_count;		/* fetched or not */
	int err;			/* why the job as a whole failed */
	struct steward_error error;
};

struct steward_job_state {
	u32 done;	/* results so far */
	bool finished;	/* all have been fetched, and the job's err is final */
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
