// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "job.h"

#define FETCH_INTERVAL_MS 100

#define BAR		"##############################"
/* The terminal's echo of a Ctrl-C. */
#define ECHO_WIDTH	2

/* A job that is being followed. */
struct progress {
	const struct job *job;
	u32 id;
	u32 done;
	u32 targets;
	bool prompted;	/* the module has said that there is more to fetch */
	bool finished;	/* it has no more results */
	int err;	/* how it ended */
	struct steward_error *error;
	int bar_width;	/* of what is on the screen */
};

static atomic_bool interrupted;
static bool signals_held;

static void on_signal(int signal __maybe_unused)
{
	interrupted = true;
}

/*
 * A second SIGINT or SIGTERM ends the tool, and closing its socket cancels the
 * job. One lost session brings several SIGHUPs and SIGPIPEs, so those never do.
 */
static void catch_signals(bool on)
{
	struct sigaction action = {
		.sa_handler = on ? on_signal : SIG_DFL,
		.sa_flags = SA_RESTART,
	};
	static const int hang_ups[] = { SIGHUP, SIGPIPE };
	struct sigaction before;

	for (size_t i = 0; i < ARRAY_SIZE(hang_ups); i++) {
		/* As under nohup. */
		if (!sigaction(hang_ups[i], NULL, &before) && before.sa_handler != SIG_IGN)
			sigaction(hang_ups[i], &action, NULL);
	}
	action.sa_flags |= SA_RESETHAND;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

void job_hold_signals(void)
{
	interrupted = false;
	signals_held = true;
	catch_signals(true);
}

/* When an ssh session without a terminal drops, no signal comes until something is written. */
static bool output_is_gone(void)
{
	struct pollfd outputs[] = { { STDOUT_FILENO }, { STDERR_FILENO } };

	return poll(outputs, ARRAY_SIZE(outputs), 0) > 0 &&
	       ((outputs[0].revents | outputs[1].revents) & (POLLERR | POLLHUP));
}

static bool is_interrupted(const struct progress *progress)
{
	return progress->job->control.interruptible && (interrupted || output_is_gone());
}

static void draw_bar(struct progress *progress)
{
	const struct job_control *control = &progress->job->control;
	const int length = strlen(BAR);
	struct winsize window;
	char line[100];
	int width;

	if (!control->activity || ioctl(STDERR_FILENO, TIOCGWINSZ, &window))
		return;
	width = snprintf(line, sizeof(line), "%s [%-*.*s] %u/%u", control->activity, length,
			 (int)((u64)length * progress->done / max(progress->targets, 1)), BAR,
			 progress->done, progress->targets);
	if (control->failed && *control->failed)
		width += snprintf(line + width, sizeof(line) - width, ", %u failed",
				  *control->failed);
	/* A line that wrapped could not be overwritten. */
	if (window.ws_col > ECHO_WIDTH)
		width = min(width, window.ws_col - ECHO_WIDTH - 1);
	fprintf(stderr, "\r%.*s", width, line);
	progress->bar_width = width;
}

static void clear_bar(const struct progress *progress)
{
	if (progress->bar_width)
		fprintf(stderr, "\r%*s\r", progress->bar_width + ECHO_WIDTH, "");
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

static int send_for_job(struct nl_msg *msg, struct progress *progress)
{
	request_put_u32(msg, IB_STEWARD_A_JOB_ID, progress->id);
	return request_try(msg, read_message, progress, progress->error);
}

static int fetch_results(struct progress *progress)
{
	struct nl_msg *msg = request_new_dump(IB_STEWARD_CMD_JOB_GET);
	int err;

	progress->prompted = false;
	request_put_flag(msg, IB_STEWARD_A_JOB_NOTIFY);
	err = send_for_job(msg, progress);
	draw_bar(progress);
	return err;
}

static int follow(struct progress *progress)
{
	bool *results_lost = progress->job->control.results_lost;
	bool cancelled = false;
	int err;

	err = fetch_results(progress);
	while (!err && !progress->finished) {
		if (!progress->prompted)
			netlink_wait(FETCH_INTERVAL_MS);
		if (is_interrupted(progress) && !cancelled) {
			cancelled = true;
			err = send_for_job(request_new(IB_STEWARD_CMD_JOB_CANCEL), progress);
			if (err)
				break;
		}
		err = fetch_results(progress);
	}

	clear_bar(progress);
	if (results_lost)
		*results_lost = err || progress->err == -ENOMEM;
	if (!err)
		err = progress->err;
	if (!err && is_interrupted(progress))
		return steward_fail(progress->error, -ECANCELED, "interrupted");
	/* Bad input means that nothing was sent, and the job may have sent something. */
	return status_of_errno(err) == STATUS_USAGE ? -EIO : err;
}

int job_start(struct nl_msg *msg, const struct job *job, u32 *id, struct steward_error *error)
{
	struct progress progress = { .job = job };
	int err = request_try(msg, read_id, &progress, error);

	*id = progress.id;
	return err;
}

int job_collect(u32 id, const struct job *job, struct steward_error *error)
{
	struct progress progress = { .job = job, .id = id, .error = error };
	int err;

	netlink_on_notification(IB_STEWARD_CMD_JOB_NTF, on_prompt, &progress);
	err = follow(&progress);
	netlink_on_notification(IB_STEWARD_CMD_JOB_NTF, NULL, NULL);
	return err;
}

int job_try(struct nl_msg *msg, const struct job *job, struct steward_error *error)
{
	bool borrows_signals = job->control.interruptible && !signals_held;
	int err;
	u32 id;

	if (borrows_signals)
		catch_signals(true);
	err = job_start(msg, job, &id, error);
	if (!err)
		err = job_collect(id, job, error);
	if (borrows_signals) {
		catch_signals(false);
		interrupted = false;
	}
	return err;
}

void job_run(struct nl_msg *msg, const struct job *job)
{
	struct steward_error error;
	int err = job_try(msg, job, &error);

	if (err)
		die(status_of_errno(err), "%s", error.text);
}
