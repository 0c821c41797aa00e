// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "userspace/nl/job.h"
#include "fleet.h"
#include "show.h"

static bool skip_unsupported;

static const struct argp_option option_rows[] = {
	{ "skip-unsupported", OPTION_FIRST, NULL, 0, "pass over ports without congestion control" },
	{}
};

const struct option_table fleet_options = { option_rows, .given = &skip_unsupported };

void fleet_parse(struct fleet *fleet, int argc, char **argv)
{
	dest_parse_arguments(&fleet->names, argc, argv);
	cc_access_read_keys(&cc_access);
}

const struct port *fleet_port(struct fleet *fleet)
{
	if (!fleet->port)
		fleet->port = dest_choose_port(&fleet->names);
	return fleet->port;
}

void fleet_resolve(struct fleet *fleet)
{
	struct dest_set *set = &fleet->set;

	dest_resolve(fleet_port(fleet), &fleet->names, set);
	fleet->outcomes = allocated(calloc(set->count + 1, sizeof(*fleet->outcomes)));
	fleet->state_of = allocated(calloc(set->count + 1, sizeof(*fleet->state_of)));
}

void fleet_open(struct fleet *fleet, int argc, char **argv)
{
	fleet_parse(fleet, argc, argv);
	fleet_resolve(fleet);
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
	if (!argc)
		die_usage("name a profile or a snapshot");
	cc_file_load(file, argv[0], &cc_access);
	dest_parse_arguments(&fleet->names, argc - 1, argv + 1);
	cc_file_check(file, fleet_port(fleet));
	if (!fleet->names.count)
		add_default_names(&fleet->names, file, fleet->port);
	fleet_resolve(fleet);
	cc_file_bind_to_fabric(file, fleet->port, &fleet->set, fleet->names.to_write);
	keep_ports_of(fleet, file);
	fleet->file = file;
	fleet->known = &file->snapshot;
}

void fleet_complete_file(int argc, char **argv)
{
	if (argc)
		dest_complete(argc, argv);
}

void fleet_copy_ports(struct fleet *to, const struct fleet *from)
{
	size_t count = from->set.count;

	to->port = from->port;
	to->set.count = count;
	to->set.sa_silent = from->set.sa_silent;
	to->set.dests = allocated(calloc(count + 1, sizeof(*to->set.dests)));
	to->outcomes = allocated(calloc(count + 1, sizeof(*to->outcomes)));
	to->state_of = allocated(calloc(count + 1, sizeof(*to->state_of)));
	for (size_t i = 0; i < count; i++)
		to->set.dests[i] = from->set.dests[i];
}

void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->set.count; i++)
		free(fleet->outcomes[i].reason);
	free(fleet->outcomes);
	free(fleet->state_of);
	dest_set_free(&fleet->set);
	dest_names_free(&fleet->names);
}

void fleet_close(struct fleet *fleet)
{
	fleet_free(fleet);
	cc_access_wipe(&cc_access);
}

/* One job under way. The arrays have the @count ports that take part. */
struct run {
	struct fleet *fleet;
	const struct fleet_job *job;
	struct dest *dests;
	u32 *state_of;
	struct cc_checked *checked;	/* what the job before found that they can take */
	size_t *index_of;		/* their places in the fleet */
	size_t count;
	size_t results;
	u32 failed;			/* in this job or before */
};

static void choose_ports(struct run *run)
{
	const struct fleet *fleet = run->fleet;
	size_t size = fleet->set.count + 1;

	run->dests = allocated(calloc(size, sizeof(*run->dests)));
	run->state_of = allocated(calloc(size, sizeof(*run->state_of)));
	run->checked = allocated(calloc(size, sizeof(*run->checked)));
	run->index_of = allocated(calloc(size, sizeof(*run->index_of)));
	for (size_t i = 0; i < fleet->set.count; i++) {
		if (fleet->outcomes[i].final)
			continue;
		run->checked[run->count] = fleet->outcomes[i].checked;
		free(fleet->outcomes[i].reason);
		fleet->outcomes[i] = (struct outcome){};
		run->dests[run->count] = fleet->set.dests[i];
		run->state_of[run->count] = fleet->state_of[i];
		run->index_of[run->count++] = i;
	}
}

/* A port whose type was known has been held against the file already. */
static enum outcome_kind kind_of(const struct fleet *fleet, const struct cc_result *result,
				 bool type_was_known)
{
	if (result->failure == IB_STEWARD_CC_FAILURE_UNSUPPORTED && !result->sets &&
	    skip_unsupported)
		return OUTCOME_UNSUPPORTED;
	if (result->failure)
		return OUTCOME_FAILED;
	if (fleet->file && !type_was_known && cc_file_state_of(fleet->file, &result->dest.node) < 0)
		return OUTCOME_PASSED_OVER;
	return OUTCOME_DONE;
}

static void keep_found(struct run *run, struct cc_result *result, struct outcome *outcome)
{
	const struct outcome *same = &run->fleet->outcomes[run->index_of[result->state_of]];

	outcome->checked.attributes = result->checked;
	if (same != outcome) {
		outcome->found = same->found;
	} else {
		cc_state_make_whole(&result->state, run->fleet->port->wire);
		outcome->found = cc_pool_add(run->job->found, &result->state);
	}
}

static void take_result(struct cc_result *result, void *context)
{
	struct run *run = context;
	const struct fleet_job *job = run->job;
	size_t index = run->index_of[result->target];
	struct outcome *outcome = &run->fleet->outcomes[index];
	bool type_was_known = run->dests[result->target].node.type;

	run->results++;
	outcome->lost = false;
	/* A list has it as a failure, and a summary as not reached. */
	if (result->failure == IB_STEWARD_CC_FAILURE_CANCELLED && !result->sets && !job->show)
		return;
	/* A port that has failed anyway keeps the reason that says more. */
	if (result->failure == IB_STEWARD_CC_FAILURE_UNCONFIRMED && outcome->kind == OUTCOME_FAILED)
		return;

	run->failed -= outcome->kind == OUTCOME_FAILED;
	free(outcome->reason);
	result->target = index;
	run->fleet->set.dests[index].node = result->dest.node;
	if (!result->failure && job->found)
		keep_found(run, result, outcome);
	if (!result->failure && job->result)
		job->result(result, job->context);
	outcome->kind = kind_of(run->fleet, result, type_was_known);
	outcome->final = outcome->kind != OUTCOME_DONE;
	outcome->written = result->sets;
	outcome->failure = result->failure;
	outcome->other_guid = result->other_guid;
	if (result->failure)
		outcome->reason = allocated(strdup(result->reason));
	run->failed += outcome->kind == OUTCOME_FAILED;
	if (job->show)
		(result->failure ? job->show_failure : job->show)(result);
}

/* Until its result comes, each port of a job that writes counts as lost. */
static void mark_lost(struct run *run)
{
	for (size_t i = 0; i < run->count; i++)
		run->fleet->outcomes[run->index_of[i]].lost = true;
}

static void settle_lost(struct run *run, bool results_lost)
{
	for (size_t i = 0; i < run->count; i++) {
		struct outcome *outcome = &run->fleet->outcomes[run->index_of[i]];

		outcome->lost &= results_lost;
		if (!outcome->lost)
			continue;
		outcome->kind = OUTCOME_FAILED;
		outcome->final = true;
		outcome->written = true;
		outcome->failure = IB_STEWARD_CC_FAILURE_LOCAL;
		outcome->reason = allocated(strdup("no result came, so it may have been written"));
	}
}

/* A port that may have been written in another's place is to be rolled back too. */
static void mark_stray_sets(struct run *run)
{
	u64 *guids = allocated(calloc(run->count + 1, sizeof(*guids)));
	struct outcome *outcomes = run->fleet->outcomes;
	size_t count = 0;

	for (size_t i = 0; i < run->count; i++) {
		const struct outcome *outcome = &outcomes[run->index_of[i]];

		if (outcome->written && outcome->other_guid)
			guids[count++] = outcome->other_guid;
	}
	qsort(guids, count, sizeof(*guids), compare_u64s);
	for (size_t i = 0; i < run->count; i++) {
		if (bsearch(&run->dests[i].node.guid, guids, count, sizeof(*guids), compare_u64s))
			outcomes[run->index_of[i]].written = true;
	}
	free(guids);
}

void fleet_run(struct fleet *fleet, const struct fleet_job *job)
{
	bool sets = job->work.state_count;
	bool writes = sets && job->work.mode != IB_STEWARD_CC_MODE_COMPARE &&
		      job->work.mode != IB_STEWARD_CC_MODE_CHECK;
	struct tally before;
	struct run run = { .fleet = fleet, .job = job };
	bool results_lost = false;
	struct cc_request request = {
		.port = fleet->port,
		.access = &cc_access,
		.by_type = !job->show && !(sets && fleet->sets_port0),
		.sa_silent = fleet->set.sa_silent,
		.undoes = job->undoes,
		.skip_unsupported = skip_unsupported,
		.more_jobs = job->more_jobs,
		.work = job->work,
		.result = take_result,
		.context = &run,
		.in_order = job->show,
		.control = {
			.activity = job->activity,
			.failed = &run.failed,
			/* A list that is only read has no report to be finished. */
			.interruptible = !job->undoes && (sets || !job->show),
			.results_lost = &results_lost,
		},
		.error = &fleet->error,
	};

	choose_ports(&run);
	request.dests = run.dests;
	request.count = run.count;
	request.state_of = job->work.state_count > 1 ? run.state_of : NULL;
	request.checked = run.checked;
	before = fleet_tally(fleet);
	run.failed = before.failed;
	request.failed_before = before.failed;
	request.done_before = before.written + before.untouched;
	if (writes)
		mark_lost(&run);
	/* What was written must be reported, whenever the signal comes. */
	if (writes && !job->undoes)
		job_hold_signals();

	*fleet->error.text = '\0';
	fleet->interrupted = run.count && !cc_request_run(&request);
	settle_lost(&run, results_lost);
	mark_stray_sets(&run);
	free(run.dests);
	free(run.state_of);
	free(run.checked);
	free(run.index_of);
	if (*fleet->error.text && !run.results && !(writes && results_lost) && !job->undoes &&
	    !job->show)
		die(STATUS_FAILED, "%s", fleet->error.text);
}

void fleet_forget_done(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->set.count; i++) {
		if (fleet->outcomes[i].kind == OUTCOME_DONE && !fleet->outcomes[i].final)
			fleet->outcomes[i].kind = OUTCOME_NOT_REACHED;
	}
}

enum ending fleet_ending(const struct outcome *outcome)
{
	if (outcome->kind == OUTCOME_DONE)
		return ENDING_NEW;
	if (!outcome->written)
		return ENDING_OLD;
	/* Only a port that was read back is known. */
	return outcome->failure == IB_STEWARD_CC_FAILURE_MISMATCH ? ENDING_NEITHER : ENDING_UNKNOWN;
}

struct tally fleet_tally(const struct fleet *fleet)
{
	struct tally tally = {
		.failed = fleet->set.missing_count,
		.passed_over = fleet->passed_over,
	};
	const struct outcome *outcome;

	array_for_each(outcome, fleet->outcomes, fleet->set.count) {
		tally.written += outcome->kind == OUTCOME_DONE && outcome->written;
		tally.untouched += outcome->kind == OUTCOME_DONE && !outcome->written;
		tally.failed += outcome->kind == OUTCOME_FAILED;
		tally.not_reached += outcome->kind == OUTCOME_NOT_REACHED;
		tally.passed_over += outcome->kind == OUTCOME_PASSED_OVER;
		tally.unsupported += outcome->kind == OUTCOME_UNSUPPORTED;
		tally.misfits += outcome->failure == IB_STEWARD_CC_FAILURE_TOO_LONG ||
				 outcome->failure == IB_STEWARD_CC_FAILURE_NO_PORT;
		tally.changed += outcome->written;
	}
	tally.ports = tally.written + tally.untouched + tally.failed + tally.not_reached;
	return tally;
}

enum exit_status fleet_status(const struct fleet *fleet)
{
	const struct tally tally = fleet_tally(fleet);

	if (fleet->set.partial)
		return STATUS_FAILED;
	if (!tally.failed && !tally.not_reached)
		return tally.unsupported && !tally.ports ? STATUS_FAILED : STATUS_DONE;
	/* STATUS_USAGE promises that nothing was written. */
	if (fleet->misfits_of_bad_input && tally.misfits >= fleet->misfits_of_bad_input &&
	    tally.misfits == tally.failed && !tally.not_reached && !tally.changed)
		return STATUS_USAGE;
	return STATUS_FAILED;
}
