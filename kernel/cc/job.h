/* SPDX-License-Identifier: GPL-2.0-only */
/* A job that takes any number of nodes through one plan. */
#ifndef STEWARD_CC_JOB_H
#define STEWARD_CC_JOB_H

#include "cc/lane.h"
#include "core/job.h"

/*
 * The default for a job of several targets. With 2% of MADs lost, three tries
 * fail one request in 16,000, and so some node in most jobs of 2,000; six tries
 * fail one job in 14,000.
 */
#define STEWARD_CC_FLEET_RETRIES	5

/**
 * struct steward_cc_result - what a job found out about one target
 * @head: for the job's list
 * @target: its index
 * @outcome: how it went
 * @reason: the failure in words, or NULL
 * @readings_size: in bytes
 * @readings: as a lane has them; they point into the job's states
 */
struct steward_cc_result {
	struct steward_result head;
	u32 target;
	struct steward_cc_outcome outcome;
	const char *reason;
	size_t readings_size;
	u8 readings[] __aligned(__alignof__(struct steward_cc_reading));
};

/* The first if @reading is NULL, and NULL after the last. */
static inline const struct steward_cc_reading *
steward_cc_next_reading(const struct steward_cc_result *result,
			const struct steward_cc_reading *reading)
{
	const void *next = result->readings, *end = next + result->readings_size;

	if (reading)
		next = (const void *)reading + steward_cc_reading_size(&reading->patch.span);
	return next < end ? next : NULL;
}

struct steward_cc_job_lane;

/**
 * struct steward_cc_job - a congestion job; the port's lock guards it once started
 * @job: its common part, which has the number of targets
 * @plan: for the caller to fill in
 * @targets: likewise
 * @states: likewise; the job frees them
 * @state_count: number of @states
 * @lanes: enough to keep the port's window full
 * @lane_count: how many of them have been set up
 * @idle: those with no node
 * @busy: the number of the others
 * @next: the first target not begun
 * @err: why no more are begun
 */
struct steward_cc_job {
	struct steward_job job;
	struct steward_cc_plan plan;
	struct steward_cc_target *targets;
	struct steward_cc_state **states;
	u32 state_count;

	struct steward_cc_job_lane *lanes;
	u32 lane_count;
	struct list_head idle;
	u32 busy;
	u32 next;
	int err;
};

struct steward_cc_job *steward_cc_job_alloc(struct steward_port *port, u32 targets, u32 states);
/* Of one that was never started. */
void steward_cc_job_free(struct steward_cc_job *job);

#endif
