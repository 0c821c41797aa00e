// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "cc/job.h"

/* With this many, the window stays full however many of them wait for dead nodes. */
#define MAX_LANES	(STEWARD_XACT_WINDOW + STEWARD_XACT_OVERDUE)

/**
 * struct steward_cc_job_lane - a lane of a job
 * @lane: itself
 * @idle: in the job's list, unless it has a node
 */
struct steward_cc_job_lane {
	struct steward_cc_lane lane;
	struct list_head idle;
};

static struct steward_cc_job *to_cc_job(struct steward_job *job)
{
	return container_of(job, struct steward_cc_job, job);
}

static u32 lanes_needed(u32 targets)
{
	return min_t(u32, targets, MAX_LANES);
}

/* A write that went well has nothing to show, and a read that failed nothing to trust. */
static size_t readings_to_report(const struct steward_cc_lane *lane)
{
	if (lane->target->state ? lane->outcome.differences : !lane->outcome.failure)
		return lane->readings_size;
	return 0;
}

static void report(struct steward_cc_job *job, struct steward_cc_job_lane *own)
{
	const struct steward_cc_lane *lane = &own->lane;
	size_t reason_size = lane->outcome.failure ? strlen(lane->words.text) + 1 : 0;
	size_t size = readings_to_report(lane);
	struct steward_cc_result *result;

	list_add(&own->idle, &job->idle);
	job->busy--;

	result = steward_result_alloc(struct_size(result, readings, size + reason_size));
	if (!result) {
		job->err = -ENOMEM;
		return;
	}
	result->target = lane->target - job->targets;
	result->outcome = lane->outcome;
	result->readings_size = size;
	if (size)
		memcpy(result->readings, lane->readings, size);
	if (reason_size)
		result->reason = memcpy(result->readings + size, lane->words.text, reason_size);
	steward_job_report(&job->job, &result->head);
}

static void lane_done(struct steward_cc_lane *lane);

static struct steward_cc_job_lane *take_lane(struct steward_cc_job *job)
{
	struct steward_cc_job_lane *own;
	int err;

	own = list_first_entry_or_null(&job->idle, struct steward_cc_job_lane, idle);
	if (own) {
		list_del_init(&own->idle);
		return own;
	}
	if (job->lane_count == lanes_needed(job->job.targets))
		return NULL;

	own = &job->lanes[job->lane_count];
	err = steward_cc_lane_init(&own->lane, &job->plan, lane_done, NULL);
	if (err) {
		/* Fewer lanes are only slower. */
		if (!job->busy)
			job->err = err;
		return NULL;
	}
	INIT_LIST_HEAD(&own->idle);
	job->lane_count++;
	return own;
}

static void finish(struct steward_cc_job *job)
{
	while (job->lane_count)
		steward_cc_lane_destroy(&job->lanes[--job->lane_count].lane);
	steward_job_finish(&job->job, job->err, NULL);
}

static void cc_job_run(struct steward_job *common)
{
	struct steward_cc_job *job = to_cc_job(common);
	const struct steward_cc_target *target;
	struct steward_cc_job_lane *own;

	lockdep_assert_held(&common->port->lock);

	if (!job->err && steward_port_dead(common->port))
		job->err = -ENODEV;
	while (!job->err && job->next < common->targets && !steward_job_backlogged(common)) {
		own = take_lane(job);
		if (!own)
			break;
		job->busy++;
		target = &job->targets[job->next++];
		if (steward_cc_lane_start(&own->lane, target) == STEWARD_CC_DONE)
			report(job, own);
	}
	if (!job->busy && (job->err || job->next == common->targets))
		finish(job);
}

static void lane_done(struct steward_cc_lane *lane)
{
	struct steward_cc_job *job = container_of(lane->plan, struct steward_cc_job, plan);

	report(job, container_of(lane, struct steward_cc_job_lane, lane));
	cc_job_run(&job->job);
}

static void cc_job_cancel(struct steward_job *common)
{
	struct steward_cc_job *job = to_cc_job(common);
	u32 i;

	if (!job->err)
		job->err = steward_port_dead(common->port) ? -ENODEV : -ECANCELED;

	/* A lane may be done at once, and the last one would finish the job under us. */
	job->busy++;
	for (i = 0; i < job->lane_count; i++) {
		if (list_empty(&job->lanes[i].idle))
			steward_cc_lane_cancel(&job->lanes[i].lane);
	}
	job->busy--;
	cc_job_run(common);
}

void steward_cc_job_free(struct steward_cc_job *job)
{
	while (job->state_count)
		steward_cc_state_free(job->states[--job->state_count]);
	kvfree(job->states);
	kvfree(job->targets);
	kvfree(job->lanes);
	kfree_sensitive(job);
}

static void cc_job_free(struct steward_job *common)
{
	steward_cc_job_free(to_cc_job(common));
}

static const struct steward_job_ops cc_job_ops = {
	.run = cc_job_run,
	.cancel = cc_job_cancel,
	.free = cc_job_free,
};

struct steward_cc_job *steward_cc_job_alloc(struct steward_port *port, u32 targets, u32 states)
{
	struct steward_cc_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);

	if (!job)
		return NULL;
	job->targets = kvcalloc(targets, sizeof(*job->targets), GFP_KERNEL_ACCOUNT);
	job->states = kvcalloc(states, sizeof(*job->states), GFP_KERNEL_ACCOUNT);
	job->lanes = kvcalloc(lanes_needed(targets), sizeof(*job->lanes), GFP_KERNEL_ACCOUNT);
	if (!job->targets || !job->states || !job->lanes) {
		steward_cc_job_free(job);
		return NULL;
	}
	INIT_LIST_HEAD(&job->idle);
	steward_job_init(&job->job, &cc_job_ops, port, targets);
	return job;
}
