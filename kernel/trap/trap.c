// SPDX-License-Identifier: GPL-2.0-only
/* Traps that were asked for, with or without waiting for their outcome. */
#include <linux/slab.h>

#include "core/budget.h"
#include "core/stash.h"
#include "inform/inform.h"
#include "send.h"

/* A trap whose outcome someone waits for. */
struct trap_job {
	struct steward_job job;
	struct steward_trap *unsent;		/* the trap, until it is posted */
	struct steward_xact *xact;		/* its transaction, from then on */
	struct steward_trap_result *result;	/* until it is reported */
};

static int post_request(struct steward_port *port, struct steward_trap *trap,
			struct steward_error *error)
{
	int err = steward_trap_post(port, trap, error);

	if (!err)
		steward_inform_raise(port, &trap->request.notice);
	return err;
}

int steward_trap_send(struct steward_port *port, const struct steward_trap_request *request,
		      struct steward_error *error)
{
	struct steward_trap *trap = steward_trap_prepare(port, request, error);
	int err;

	if (IS_ERR(trap))
		return PTR_ERR(trap);

	mutex_lock(&port->lock);
	err = post_request(port, trap, error);
	mutex_unlock(&port->lock);
	if (err)
		steward_trap_free(trap);
	return err;
}

static void job_report(struct trap_job *job, const struct steward_trap *trap)
{
	job->result->notice = trap->request.notice;
	steward_job_add_result(&job->job, &job->result->head);
	job->result = NULL;
	steward_job_finish(&job->job, 0, NULL);
}

static void job_trap_done(struct steward_trap *trap)
{
	struct trap_job *job = trap->context;

	steward_trap_describe(trap, &job->result->details);
	job_report(job, trap);
}

static void job_dry_run(struct trap_job *job)
{
	struct steward_error error;
	int err;

	err = steward_trap_admit(job->job.port, job->unsent, &error);
	if (err) {
		steward_job_finish(&job->job, err, &error);
		return;
	}
	steward_record_init(&job->result->details, &steward_trap_event_schema);
	job_report(job, job->unsent);
}

static void job_run(struct steward_job *base)
{
	struct trap_job *job = container_of(base, struct trap_job, job);
	struct steward_error error;
	int err;

	if (!job->unsent)
		return;
	if (job->unsent->request.dry_run) {
		job_dry_run(job);
		return;
	}
	err = post_request(base->port, job->unsent, &error);
	if (err) {
		steward_job_finish(base, err, &error);
		return;
	}
	job->xact = job->unsent->xact;
	job->unsent = NULL;
}

static void job_cancel(struct steward_job *base)
{
	struct trap_job *job = container_of(base, struct trap_job, job);

	if (job->unsent)
		steward_job_finish(base, -ECANCELED, NULL);
	else
		steward_xact_cancel(job->xact);
}

static void job_free(struct steward_job *base)
{
	struct trap_job *job = container_of(base, struct trap_job, job);

	if (job->result)
		steward_result_free(&job->result->head);
	steward_trap_free(job->unsent);
	kfree(job);
}

static const struct steward_job_ops job_ops = {
	.run = job_run,
	.cancel = job_cancel,
	.free = job_free,
};

struct steward_job *steward_trap_job_alloc(struct steward_port *port,
					   const struct steward_trap_request *request,
					   struct steward_error *error)
{
	struct steward_trap *trap = steward_trap_prepare(port, request, error);
	struct trap_job *job;

	if (IS_ERR(trap))
		return ERR_CAST(trap);

	job = kzalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		goto free_trap;
	job->result = steward_result_alloc(sizeof(*job->result));
	if (!job->result)
		goto free_job;

	trap->done = job_trap_done;
	trap->context = job;
	job->unsent = trap;
	steward_job_init(&job->job, &job_ops, port, 1);
	return &job->job;

free_job:
	kfree(job);
free_trap:
	steward_trap_free(trap);
	return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));
}

void steward_trap_get_stats(struct steward_port *port, struct steward_record *stats)
{
	const struct steward_trap_port *state = port->trap;
	const u64 *outcomes = state->outcomes;

	steward_record_init(stats, &steward_trap_stats_schema);
	mutex_lock(&port->lock);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAP_BUDGET, steward_budget_left(port));
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_PENDING,
			   steward_schedule_pending(port));
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_SENT, state->sent);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_AUTOMATIC, state->automatic);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_FORCED, state->forced);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_REPRESSED,
			   outcomes[IB_STEWARD_TRAP_OUTCOME_REPRESSED]);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_UNCONFIRMED,
			   outcomes[IB_STEWARD_TRAP_OUTCOME_UNCONFIRMED]);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_FAILED,
			   outcomes[IB_STEWARD_TRAP_OUTCOME_FAILED]);
	steward_record_set(stats, IB_STEWARD_A_TRAP_STATS_TRAPS_REFUSED, state->refused);
	mutex_unlock(&port->lock);
}

static int trap_add(struct steward_port *port)
{
	int err;

	port->trap = kzalloc(sizeof(*port->trap), GFP_KERNEL);
	if (!port->trap)
		return -ENOMEM;
	steward_stash_take(port, "repeats", &port->trap->repeats, sizeof(port->trap->repeats));
	err = steward_schedule_add(port);
	if (err)
		kfree(port->trap);
	return err;
}

static void trap_remove(struct steward_port *port)
{
	struct steward_trap_port *state = port->trap;

	steward_schedule_remove(port);
	/* The subnet manager goes on counting through a reset of the adapter. */
	if (steward_repeat_any(&state->repeats.link) || steward_repeat_any(&state->repeats.other))
		steward_stash_put(port, "repeats", &state->repeats, sizeof(state->repeats));
	kfree(state);
}

const struct steward_feature steward_trap_feature = {
	.add = trap_add,
	.remove = trap_remove,
};
