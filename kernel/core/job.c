// SPDX-License-Identifier: GPL-2.0-only
#include <linux/xarray.h>

#include "job.h"
#include "xact.h"

/* Well before the job would pause, so that the client works while the fabric does. */
#define PROMPT_BACKLOG	(STEWARD_JOB_BACKLOG / 8)

enum {
	JOB_NOTIFY_WANTED,
	JOB_CANCEL_WANTED,
	JOB_CANCELLED,		/* its type has been told */
	JOB_PAUSED,		/* its type has been told of a backlog */
	JOB_ENDING,		/* its type has finished */
	JOB_FINISHED,		/* and the port is let go */
};

/* Jobs that a client may still ask for. Its lock keeps them while a reference is being taken. */
static DEFINE_XARRAY_ALLOC1(jobs);
static u32 next_id;

/* Also counts jobs that wind down after their client has gone. */
static atomic_t job_count;

void *steward_result_alloc(size_t size)
{
	struct steward_result *result = kvzalloc(size, GFP_KERNEL);

	if (result)
		result->size = size;
	return result;
}

void steward_result_free(struct steward_result *result)
{
	if (result)
		kvfree_sensitive(result, result->size);
}

static void job_release(struct kref *ref)
{
	struct steward_job *job = container_of(ref, struct steward_job, ref);
	struct steward_result *result, *next;

	list_for_each_entry_safe(result, next, &job->results, node)
		steward_result_free(result);
	job->ops->free(job);
	atomic_dec(&job_count);
}

void steward_job_put(struct steward_job *job)
{
	kref_put(&job->ref, job_release);
}

/* The caller has a reference, so this one is never the last. */
static void job_kick(struct steward_job *job)
{
	kref_get(&job->ref);
	if (!queue_work(steward_wq, &job->work))
		steward_job_put(job);
}

static void job_prompt(struct steward_job *job)
{
	if (test_bit(JOB_NOTIFY_WANTED, &job->flags))
		job->client.prompt(job->client.id, job->id);
}

static void job_step(struct steward_job *job)
{
	if (steward_port_dead(job->port))
		set_bit(JOB_CANCEL_WANTED, &job->flags);

	if (test_bit(JOB_CANCEL_WANTED, &job->flags) && job->ops->cancel) {
		if (!test_and_set_bit(JOB_CANCELLED, &job->flags))
			job->ops->cancel(job);
	} else if (job->ops->run) {
		job->ops->run(job);
	}
}

static void job_advance(struct steward_job *job)
{
	struct steward_port *port = job->port;
	bool ending;

	mutex_lock(&port->lock);
	if (!test_bit(JOB_ENDING, &job->flags))
		job_step(job);
	ending = test_bit(JOB_ENDING, &job->flags);
	mutex_unlock(&port->lock);
	if (!ending)
		return;

	WRITE_ONCE(job->port, NULL);
	steward_port_put(port);

	spin_lock(&job->lock);
	set_bit(JOB_FINISHED, &job->flags);
	spin_unlock(&job->lock);
	job_prompt(job);
	steward_job_put(job);
}

static void job_work(struct work_struct *work)
{
	struct steward_job *job = container_of(work, struct steward_job, work);

	if (job->port)
		job_advance(job);
	steward_job_put(job);
}

/* Takes nothing that needs giving back: until it is started, the job may simply be freed. */
void steward_job_init(struct steward_job *job, const struct steward_job_ops *ops,
		      struct steward_port *port, u32 targets)
{
	job->ops = ops;
	job->port = port;
	job->targets = targets;
	kref_init(&job->ref);
	INIT_WORK(&job->work, job_work);
	spin_lock_init(&job->lock);
	INIT_LIST_HEAD(&job->results);
}

/* Gives a job its id and sets it going. Whatever happens, the caller keeps its reference. */
int steward_job_start(struct steward_job *job, const struct steward_job_client *client,
		      struct steward_error *error)
{
	int err;

	if (atomic_inc_return(&job_count) > IB_STEWARD_MAX_JOBS)
		return steward_fail(error, -EBUSY, "too many jobs at once: the limit is %d",
				    IB_STEWARD_MAX_JOBS);
	if (!steward_port_try_get(job->port))
		return steward_fail(error, -ENODEV, "the local port was removed");

	job->client = *client;
	err = xa_alloc_cyclic(&jobs, &job->id, NULL, xa_limit_31b, &next_id, GFP_KERNEL);
	if (err < 0) {
		steward_port_put(job->port);
		return steward_fail(error, err, "out of memory");
	}

	/* One for the table, one until it has finished. */
	kref_get(&job->ref);
	kref_get(&job->ref);
	xa_store(&jobs, job->id, job, GFP_KERNEL);
	job_kick(job);
	return 0;
}

void steward_job_add_result(struct steward_job *job, struct steward_result *result)
{
	bool prompt;

	lockdep_assert_held(&job->port->lock);
	spin_lock(&job->lock);
	prompt = job->backlog <= PROMPT_BACKLOG && job->backlog + result->size > PROMPT_BACKLOG;
	list_add_tail(&result->node, &job->results);
	job->backlog += result->size;
	job->result_count++;
	spin_unlock(&job->lock);

	if (prompt)
		job_prompt(job);
}

/* If true, start nothing new: &steward_job_ops.run is called when the client has caught up. */
bool steward_job_backlogged(struct steward_job *job)
{
	bool backlogged;

	spin_lock(&job->lock);
	backlogged = job->backlog > STEWARD_JOB_BACKLOG;
	if (backlogged)
		set_bit(JOB_PAUSED, &job->flags);
	spin_unlock(&job->lock);
	return backlogged;
}

void steward_job_finish(struct steward_job *job, int err, const struct steward_error *error)
{
	lockdep_assert_held(&job->port->lock);
	if (WARN_ON_ONCE(test_and_set_bit(JOB_ENDING, &job->flags)))
		return;

	spin_lock(&job->lock);
	/* A job that left targets out never looks like a success. */
	if (!err && job->result_count < job->targets)
		err = -ECANCELED;
	if (err == -ECANCELED && steward_port_dead(job->port)) {
		err = -ENODEV;
		error = NULL;
	}

	job->err = err;
	if (err && error)
		job->error = *error;
	else if (err)
		steward_xact_explain(err, 0, &job->error);
	spin_unlock(&job->lock);
	job_kick(job);
}

/* Holds the first job in the table whose id is at least *@id. */
static struct steward_job *job_get_next(unsigned long *id, unsigned long last)
{
	struct steward_job *job;

	xa_lock(&jobs);
	job = xa_find(&jobs, id, last, XA_PRESENT);
	if (job)
		kref_get(&job->ref);
	xa_unlock(&jobs);
	return job;
}

/* Returns NULL unless the job exists and is that client's. */
struct steward_job *steward_job_get(u32 id, u32 client)
{
	unsigned long index = id;
	struct steward_job *job = job_get_next(&index, id);

	if (job && job->client.id != client) {
		steward_job_put(job);
		return NULL;
	}
	return job;
}

/* Call it before steward_job_get_state(): then either that or the callback tells of the end. */
void steward_job_notify(struct steward_job *job)
{
	set_bit(JOB_NOTIFY_WANTED, &job->flags);
}

void steward_job_cancel(struct steward_job *job)
{
	if (!test_and_set_bit(JOB_CANCEL_WANTED, &job->flags))
		job_kick(job);
}

/* Reads how far the job is. It is finished only when no result is left to fetch. */
void steward_job_get_state(struct steward_job *job, struct steward_job_state *state)
{
	spin_lock(&job->lock);
	/* A target may have a second, revised result. */
	state->done = min(job->result_count, job->targets ?: U32_MAX);
	state->finished = test_bit(JOB_FINISHED, &job->flags) && list_empty(&job->results);
	spin_unlock(&job->lock);
}

/* The oldest result, which stays until it is consumed. One fetcher at a time. */
struct steward_result *steward_job_peek(struct steward_job *job)
{
	struct steward_result *result;

	spin_lock(&job->lock);
	result = list_first_entry_or_null(&job->results, struct steward_result, node);
	spin_unlock(&job->lock);
	return result;
}

void steward_job_consume(struct steward_job *job, struct steward_result *result)
{
	bool resume;

	spin_lock(&job->lock);
	list_del(&result->node);
	job->backlog -= result->size;
	resume = job->backlog <= STEWARD_JOB_BACKLOG / 2 &&
		 test_and_clear_bit(JOB_PAUSED, &job->flags);
	spin_unlock(&job->lock);

	steward_result_free(result);
	if (resume)
		job_kick(job);
}

/* Nobody will ask for the job again. The caller holds it. */
void steward_job_forget(struct steward_job *job)
{
	if (xa_cmpxchg(&jobs, job->id, job, NULL, 0) != job)
		return;

	if (!test_bit(JOB_FINISHED, &job->flags))
		steward_job_cancel(job);
	steward_job_put(job);
}

void steward_job_forget_client(u32 client)
{
	struct steward_job *job;
	unsigned long id;

	for (id = 0; (job = job_get_next(&id, ULONG_MAX)); id++) {
		if (job->client.id == client)
			steward_job_forget(job);
		steward_job_put(job);
	}
}

/* For jobs that wait for their client, which no failing transaction would wake. */
void steward_job_port_kill(struct steward_port *port)
{
	struct steward_job *job;
	unsigned long id;

	for (id = 0; (job = job_get_next(&id, ULONG_MAX)); id++) {
		if (READ_ONCE(job->port) == port)
			steward_job_cancel(job);
		steward_job_put(job);
	}
}

/* Every port is gone, so every job has finished. */
void steward_job_exit(void)
{
	struct steward_job *job;
	unsigned long id;

	xa_for_each(&jobs, id, job)
		steward_job_put(job);
	xa_destroy(&jobs);
}
