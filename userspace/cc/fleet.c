// SPDX-License-Identifier: GPL-2.0-only
#include "show.h"
#include "userspace/nl/job.h"
#include "fleet.h"
#include "progress.h"

struct run {
	struct fleet *fleet;
	const struct fleet_job *job;
	struct progress progress;
};

static void resolve(struct fleet *fleet, struct dest_names *names)
{
	struct dest_set *set = &fleet->set;

	dest_resolve(fleet->port, names, set);
	fleet->outcomes = allocated(calloc(set->count + 1, sizeof(*fleet->outcomes)));
	fleet->state_of = allocated(calloc(set->count + 1, sizeof(*fleet->state_of)));
}

void fleet_open(struct fleet *fleet, int argc, char **argv)
{
	struct dest_names names = {};

	dest_parse_arguments(&names, argc, argv);
	cc_access_read_keys(&cc_access);
	fleet->port = dest_choose_port(&names);
	resolve(fleet, &names);
	dest_names_free(&names);
}

static void add_default_names(struct dest_names *names, const struct cc_file *file,
			      const struct port *port)
{
	u64 own_guid = steward_record_get(&port->link, IB_STEWARD_A_LINK_GUID);
	const struct dest_name self = { .form = DEST_SELF };
	struct dest_name other = { .form = DEST_GUID };
	struct steward_error error;
	size_t i;

	if (!file->is_snapshot)
		die_if_refused(dest_add(names, &self, &error), &error);
	for (i = 0; i < file->snapshot.count; i++) {
		other.guid = file->snapshot.ports[i].node.guid;
		die_if_refused(dest_add(names, other.guid == own_guid ? &self : &other, &error),
			       &error);
	}
}

static void keep_ports_of(struct fleet *fleet, const struct cc_file *file)
{
	struct dest_set *set = &fleet->set;
	size_t i, count = 0;
	long state;

	for (i = 0; i < set->count; i++) {
		if (file->is_snapshot && !set->dests[i].node.guid)
			die(STATUS_FAILED, "%s: " SNAPSHOT_NEEDS_GUID, dest_format(&set->dests[i]));
		state = cc_file_state_of(file, &set->dests[i].node);
		if (state < 0)
			continue;
		fleet->sets_port0 |= cc_file_sets_port0(file, &set->dests[i].node);
		fleet->state_of[count] = state;
		set->dests[count++] = set->dests[i];
	}
	fleet->passed_over = set->count - count;
	set->count = count;
	if (!count && !set->missing_count)
		die(STATUS_USAGE, "the file has no settings for %s",
		    fleet->passed_over > 1 ? "any of these ports" : cc_format_node(set->dests));
}

void fleet_open_file(struct fleet *fleet, struct cc_file *file, int argc, char **argv)
{
	struct dest_names names = {};

	if (!argc)
		die_usage("name a profile or a snapshot");
	cc_file_load(file, argv[0], &cc_access);
	dest_parse_arguments(&names, argc - 1, argv + 1);
	fleet->port = dest_choose_port(&names);
	cc_file_check(file, fleet->port);
	if (!names.count)
		add_default_names(&names, file, fleet->port);
	resolve(fleet, &names);
	keep_ports_of(fleet, file);
	fleet->file = file;
	dest_names_free(&names);
}

void fleet_complete_file(int argc, char **argv)
{
	if (argc)
		dest_complete(argc, argv);
}

static void take_result(struct cc_result *result, void *context)
{
	struct run *run = context;
	struct outcome *outcome = &run->fleet->outcomes[result->target];

	if (result->failure == IB_STEWARD_CC_FAILURE_CANCELLED && !result->sets)
		return;
	run->fleet->set.dests[result->target].node = result->dest.node;
	if (!result->failure && run->job->result)
		run->job->result(result, run->job->context);
	outcome->reached = true;
	outcome->passed_over = !result->failure && run->fleet->file &&
			       cc_file_state_of(run->fleet->file, &result->dest.node) < 0;
	outcome->written = result->sets;
	outcome->failure = result->failure;
	if (result->failure) {
		outcome->reason = allocated(strdup(result->reason));
		run->progress.failed++;
	}
}

static void take_progress(u32 done, u32 targets, void *context)
{
	progress_show(&((struct run *)context)->progress, done, targets);
}

static void forget_outcomes(struct fleet *fleet)
{
	size_t i;

	for (i = 0; i < fleet->set.count; i++) {
		free(fleet->outcomes[i].reason);
		fleet->outcomes[i] = (struct outcome){};
	}
}

void fleet_run(struct fleet *fleet, const struct fleet_job *job)
{
	struct run run = { .fleet = fleet, .job = job, .progress.activity = job->activity };
	const struct cc_request request = {
		.port = fleet->port,
		.access = &cc_access,
		.dests = fleet->set.dests,
		.count = fleet->set.count,
		.by_type = job->attributes || !fleet->sets_port0,
		.attributes = job->attributes,
		.mode = job->mode,
		.states = job->states,
		.state_count = job->state_count,
		.state_of = job->state_count > 1 ? fleet->state_of : NULL,
		.result = take_result,
		.progress = progress_wanted() ? take_progress : NULL,
		.context = &run,
		.interruptible = !job->undoes,
		.error = &fleet->error,
		.follows_sets = job->undoes,
	};

	if (job->undoes)
		job_outlast_a_signal();
	forget_outcomes(fleet);
	if (request.count)
		fleet->interrupted = !(job->attributes ? cc_get(&request) : cc_set(&request));
	progress_clear(&run.progress);
	if (*fleet->error.text && !job->undoes && fleet_tally(fleet).not_reached == request.count)
		die(STATUS_FAILED, "%s", fleet->error.text);
}

struct tally fleet_tally(const struct fleet *fleet)
{
	struct tally tally = {
		.failed = fleet->set.missing_count,
		.passed_over = fleet->passed_over,
	};
	const struct outcome *outcome;

	for (outcome = fleet->outcomes; outcome < fleet->outcomes + fleet->set.count; outcome++) {
		if (!outcome->reached)
			tally.not_reached++;
		else if (outcome->passed_over)
			tally.passed_over++;
		else if (outcome->failure)
			tally.failed++;
		else if (outcome->written)
			tally.written++;
		else
			tally.untouched++;
	}
	tally.ports = tally.written + tally.untouched + tally.failed + tally.not_reached;
	return tally;
}

void fleet_close(struct fleet *fleet)
{
	forget_outcomes(fleet);
	free(fleet->outcomes);
	free(fleet->state_of);
	dest_set_free(&fleet->set);
	cc_access_wipe(&cc_access);
}
