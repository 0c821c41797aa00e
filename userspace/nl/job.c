// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdatomic.h>

#include "job.h"

#define FETCH_INTERVAL_MS 100

struct progress {
	const struct job *job;
	u32 id;
	u32 done;
	u32 targets;
	bool prompted;
	bool finished;
	int err;
	struct steward_error *error;
};

static atomic_bool interrupted;

static void on_signal(int signal __maybe_unused)
{
	interrupted = true;
}

/* A second signal ends the tool, and closing its socket cancels the job. */
static void catch_signals(bool on)
{
	struct sigaction action = {
		.sa_handler = on ? on_signal : SIG_DFL,
		.sa_flags = SA_RESETHAND | SA_RESTART,
	};

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

void job_outlast_a_signal(void)
{
	catch_signals(true);
}

static void read_id(struct nlattr *attrs, void *context)
{
	struct progress *progress = context;

	progress->id = attr_u32(attrs, progress->job->id_attr);
}

static void on_prompt(struct nlattr *attrs __maybe_unused, void *context)
{
	struct progress *progress = context;

	progress->prompted = true;
}

static void read_message(struct nlattr *attrs, void *context)
{
	struct progress *progress = context;
	struct nlattr *result = attr_find(attrs, progress->job->result_attr);

	if (result) {
		progress->job->result(result, progress->job->context);
		return;
	}

	progress->done = attr_u32(attrs, IB_STEWARD_A_JOB_DONE);
	progress->targets = attr_u32(attrs, IB_STEWARD_A_JOB_TARGETS);
	progress->finished = attr_find(attrs, IB_STEWARD_A_JOB_FINISHED);
	progress->err = -(int)attr_u32(attrs, IB_STEWARD_A_JOB_ERROR);
	if (progress->err)
		steward_error_set(progress->error, "%s",
				  attr_string(attrs, IB_STEWARD_A_JOB_REASON) ?:
				  strerror(-progress->err));
}

static int ask(struct nl_msg *msg, struct progress *progress)
{
	request_put_u32(msg, IB_STEWARD_A_JOB_ID, progress->id);
	return request_try(msg, read_message, progress, progress->error);
}

static int fetch(struct progress *progress)
{
	struct nl_msg *msg = request_new_dump(IB_STEWARD_CMD_JOB_GET);
	const struct job *job = progress->job;
	int err;

	progress->prompted = false;
	request_put_flag(msg, IB_STEWARD_A_JOB_NOTIFY);
	err = ask(msg, progress);
	if (job->progress)
		job->progress(progress->done, progress->targets, job->context);
	return err;
}

static bool is_interrupted(const struct progress *progress)
{
	return interrupted && progress->job->interruptible;
}

static int follow(struct progress *progress)
{
	bool cancelled = false;
	int err;

	err = fetch(progress);
	while (!err && !progress->finished) {
		if (!progress->prompted)
			netlink_wait(FETCH_INTERVAL_MS);
		if (is_interrupted(progress) && !cancelled) {
			cancelled = true;
			err = ask(request_new(IB_STEWARD_CMD_JOB_CANCEL), progress);
		}
		err = err ?: fetch(progress);
	}

	if (!err && !progress->err && is_interrupted(progress))
		return steward_fail(progress->error, -ECANCELED, "interrupted");
	err = err ?: progress->err;
	/* Bad input means that nothing was sent, and the job may have sent something. */
	return status_of_errno(err) == STATUS_USAGE ? -EIO : err;
}

int job_try(struct nl_msg *msg, const struct job *job, struct steward_error *error)
{
	struct progress progress = { .job = job, .error = error };
	int err;

	if (job->interruptible)
		catch_signals(true);
	netlink_on_notification(IB_STEWARD_CMD_JOB_NTF, on_prompt, &progress);

	err = request_try(msg, read_id, &progress, error) ?: follow(&progress);

	netlink_on_notification(IB_STEWARD_CMD_JOB_NTF, NULL, NULL);
	if (job->interruptible)
		catch_signals(false);
	interrupted = false;
	return err;
}

void job_run(struct nl_msg *msg, const struct job *job)
{
	struct steward_error error;
	int err = job_try(msg, job, &error);

	if (err)
		die(status_of_errno(err), "%s", error.text);
}
