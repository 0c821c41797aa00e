// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/lib/print.h"
#include "userspace/cc/fleet.h"
#include "userspace/cc/values.h"

/**
 * struct apply - one run of the command
 * @fleet: the ports
 * @file: the file
 * @before: for a rollback, the states that the ports had
 * @before_of: and which each had
 */
struct apply {
	struct fleet fleet;
	struct cc_file file;
	struct cc_pool before;
	u32 *before_of;
};

enum { OPTION_CHANGED_ONLY = OPTION_FIRST, OPTION_ROLLBACK };

static const struct argp_option option_rows[] = {
	{ "changed-only", OPTION_CHANGED_ONLY, NULL, 0, "look first, and write only what differs" },
	{ "rollback-on-failure", OPTION_ROLLBACK, NULL, 0,
	  "put every port back if one fails, or on Ctrl-C" },
	{}
};

static enum ib_steward_cc_mode mode = IB_STEWARD_CC_MODE_WRITE;
static bool roll_back;

static void take_option(int key, char *value)
{
	if (key == OPTION_CHANGED_ONLY)
		mode = IB_STEWARD_CC_MODE_CHANGED_ONLY;
	else
		roll_back = true;
}

static const struct option_table own_options = { option_rows, take_option };

static bool all_done(const struct fleet *fleet)
{
	return !fleet_status(fleet) && !fleet->interrupted;
}

static void keep_before(struct cc_result *result, void *context)
{
	struct apply *apply = context;

	if (result->state.count) {
		cc_state_make_whole(&result->state, apply->fleet.port->wire);
		apply->before_of[result->target] = cc_pool_add(&apply->before, &result->state);
	} else if (cc_file_state_of(&apply->file, &result->dest.node) >= 0) {
		result->failure = IB_STEWARD_CC_FAILURE_UNSUPPORTED;
		result->reason = "it has none of the attributes that the file sets";
	}
}

/*
 * A port that cannot be read would fail to be written too, and everything
 * would be undone. It is better not to begin.
 */
static bool read_before(struct apply *apply)
{
	struct fleet *fleet = &apply->fleet;
	const struct fleet_job job = {
		.activity = "saving",
		.work.attributes = cc_file_attributes(&apply->file),
		.more_jobs = true,
		.result = keep_before,
		.context = apply,
	};
	size_t i;

	apply->before_of = allocated(calloc(fleet->set.count + 1, sizeof(*apply->before_of)));
	fleet_run(fleet, &job);
	if (all_done(fleet))
		return true;
	for (i = 0; i < fleet->set.count; i++) {
		if (fleet->outcomes[i].kind == OUTCOME_DONE)
			fleet->outcomes[i].kind = OUTCOME_NOT_REACHED;
	}
	return false;
}

static void write_file(struct apply *apply)
{
	const struct fleet_job job = {
		.activity = "applying",
		.work.mode = mode,
		.work.states = apply->file.states,
		.work.state_count = apply->file.state_count,
	};

	fleet_run(&apply->fleet, &job);
}

/* On every port that was sent a Set: one that failed may be half written. */
static void restore(const struct apply *apply, struct fleet *undo)
{
	const struct fleet *fleet = &apply->fleet;
	const struct fleet_job job = {
		.activity = "rolling back",
		.work.mode = IB_STEWARD_CC_MODE_CHANGED_ONLY,
		.work.states = apply->before.states,
		.work.state_count = apply->before.count,
		.undoes = true,
	};
	size_t i, size = fleet->set.count + 1;

	undo->port = fleet->port;
	undo->sets_port0 = fleet->sets_port0;
	undo->set.dests = allocated(calloc(size, sizeof(*undo->set.dests)));
	undo->state_of = allocated(calloc(size, sizeof(*undo->state_of)));
	undo->outcomes = allocated(calloc(size, sizeof(*undo->outcomes)));
	for (i = 0; i < fleet->set.count; i++) {
		if (!fleet->outcomes[i].written)
			continue;
		undo->state_of[undo->set.count] = apply->before_of[i];
		undo->set.dests[undo->set.count++] = fleet->set.dests[i];
	}
	job_hold_signals();
	fleet_run(undo, &job);
}

static void print_rollback(const struct fleet *undo)
{
	const struct tally tally = fleet_tally(undo);
	const struct summary_item restored = {
		"restored", "restored", tally.written + tally.untouched
	};

	if (options.json)
		print_open_object("rollback");
	if (tally.ports || options.json)
		fleet_print_summary(undo, "rollback: ", &restored, 1);
	else
		print_text("rollback: nothing had been written");
	if (options.json)
		print_close();
}

static void report(const struct fleet *fleet, const struct fleet *undo)
{
	const struct tally tally = fleet_tally(fleet);
	const struct summary_item items[] = {
		{ "applied", "applied", tally.written },
		{ "unchanged", "unchanged", tally.untouched },
	};

	print_open_object(NULL);
	fleet_print_summary(fleet, "", items, ARRAY_SIZE(items));
	if (undo->port)
		print_rollback(undo);
	print_close();
	fleet_complain(fleet, "");
	fleet_complain(undo, "not restored: ");
}

static int cc_apply(int argc, char **argv)
{
	enum exit_status status = STATUS_DONE;
	struct apply apply = {};
	struct fleet undo = {};
	size_t i;

	fleet_open_file(&apply.fleet, &apply.file, argc, argv);
	for (i = 0; i < apply.fleet.set.count; i++)
		cc_check_experimental(&apply.file.states[apply.fleet.state_of[i]]);
	cc_file_warn_of_writers(&apply.file, &apply.fleet.set);
	apply.fleet.misfits_of_bad_input = apply.fleet.set.count;
	if (!roll_back || read_before(&apply))
		write_file(&apply);
	if (!all_done(&apply.fleet)) {
		status = fleet_status(&apply.fleet) ?: STATUS_FAILED;
		if (roll_back)
			restore(&apply, &undo);
	}
	report(&apply.fleet, &undo);

	fleet_close(&undo);
	fleet_close(&apply.fleet);
	cc_file_free(&apply.file);
	cc_pool_free(&apply.before);
	free(apply.before_of);
	return status;
}

const struct command cc_apply_command = {
	.name = "cc apply",
	.arguments = "FILE [DEST...]",
	.summary = "write a profile or a snapshot to many ports",
	.help = "FILE is a profile in opensm.conf's syntax or a snapshot from 'cc save'.\n"
		"Switches get its switch settings and HCAs theirs, and all is read back. Without\n"
		"DEST, a profile goes to the local port and a snapshot to every port in it.\n\n"
		DEST_HELP,
	.tables = { &own_options, &cc_experimental_options, &fleet_options, &cc_agent_options,
		    &cc_path_options },
	.epilog = "Example: ibsteward cc apply /etc/opensm/opensm.conf all\n",
	.run = cc_apply,
	.complete = fleet_complete_file,
};
