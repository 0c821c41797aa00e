// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/print.h"
#include "report.h"
#include "show.h"

/**
 * struct progress - a report under way
 * @report: how to show it
 * @waiting: by target, the results that came before their turn
 * @next: whose turn it is
 * @count: number of targets
 * @status: the exit status so far
 * @written: a Set has been sent
 */
struct progress {
	const struct cc_report *report;
	struct cc_result **waiting;
	size_t next;
	size_t count;
	enum exit_status status;
	bool written;
};

/* If none suits they all stay, and each says why it fails. */
static size_t pass_over_other_types(struct dest_set *set, u32 attributes)
{
	size_t i, kept = 0, before = set->count;

	for (i = 0; i < set->count; i++) {
		if (!(attributes & ~steward_cc_attributes_of(set->dests[i].node.type, false)))
			set->dests[kept++] = set->dests[i];
	}
	set->count = kept ?: before;
	return before - set->count;
}

static void show_failure(const struct cc_result *result)
{
	char *node = cc_format_node(&result->dest);

	complain("%s: %s", node, result->reason);
	free(node);
	if (!options.json)
		return;
	print_open_object(NULL);
	cc_show_node(&result->dest);
	cc_show_failure(result->failure, result->reason);
	if (result->status)
		print_hex("status", result->status, 16);
	print_close();
}

static void show_result(struct progress *progress, struct cc_result *result)
{
	const struct cc_report *report = progress->report;

	progress->written |= !!result->sets;
	if (!result->failure && report->review)
		report->review(result, report->context);
	if (!result->failure) {
		report->show(result);
		return;
	}
	show_failure(result);
	if (result->failure != IB_STEWARD_CC_FAILURE_TOO_LONG &&
	    result->failure != IB_STEWARD_CC_FAILURE_NO_PORT)
		progress->status = STATUS_FAILED;
	else if (progress->status == STATUS_DONE)
		progress->status = STATUS_USAGE;
}

static void show_waiting(struct progress *progress, bool to_the_end)
{
	for (; progress->next < progress->count; progress->next++) {
		struct cc_result *result = progress->waiting[progress->next];

		if (!result && !to_the_end)
			return;
		if (!result)
			continue;
		show_result(progress, result);
		cc_state_free(&result->state);
		free(result);
	}
}

static void take_result(struct cc_result *result, void *context)
{
	struct cc_result *kept = allocated(malloc(sizeof(*kept) + strlen(result->reason) + 1));
	struct progress *progress = context;

	*kept = *result;
	kept->reason = memcpy(kept + 1, result->reason, strlen(result->reason) + 1);
	result->state = (struct cc_state){};
	progress->waiting[result->target] = kept;
	show_waiting(progress, false);
}

static enum exit_status run_job(const struct cc_report *report, struct cc_request *request)
{
	struct progress progress = {
		.report = report,
		.waiting = allocated(calloc(request->count, sizeof(*progress.waiting))),
		.count = request->count,
	};
	struct steward_error error = { "interrupted; nodes that are not listed were left alone" };

	request->result = take_result;
	request->context = &progress;
	request->error = &error;
	/* It does not matter how a job ended once every node has its result. */
	if (!report->run(request) && progress.next < progress.count) {
		show_waiting(&progress, true);
		complain("%s", error.text);
		progress.status = STATUS_FAILED;
	}
	free(progress.waiting);
	/* STATUS_USAGE promises that nothing was written. */
	return progress.status && progress.written ? STATUS_FAILED : progress.status;
}

enum exit_status cc_report(const struct cc_report *report, struct cc_request *request,
			   const struct dest_names *names)
{
	enum exit_status status;
	struct dest_set set;
	size_t passed_over;

	dest_resolve_all(request->port, names, &set);
	passed_over = pass_over_other_types(&set, request->attributes);
	request->dests = set.dests;
	request->count = set.count;

	print_open_object(NULL);
	print_open_items("nodes");
	status = run_job(report, request);
	print_close();
	if (options.json || passed_over)
		print_uint("passed_over", passed_over);
	print_close();
	dest_set_free(&set);
	return status;
}
