// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/cc/undo.h"
#include "userspace/cc/values.h"
#include "userspace/lib/print.h"
#include "commands.h"

enum { OPTION_CHANGED_ONLY = OPTION_FIRST, OPTION_NO_UNDO, OPTION_ROLLBACK, OPTION_MAX_FAILURES };

static const struct argp_option option_rows[] = {
	{ "changed-only", OPTION_CHANGED_ONLY, NULL, 0, "look first, and write only what differs" },
	{ "no-undo", OPTION_NO_UNDO, NULL, 0, "do not store the old state for 'cc undo'" },
	{ "rollback-on-failure", OPTION_ROLLBACK, NULL, 0,
	  "put every port back if one fails, or on Ctrl-C" },
	{ "max-failures", OPTION_MAX_FAILURES, "N", 0,
	  "with that, leave out up to N ports that fail, and keep the rest" },
	{}
};

static enum ib_steward_cc_mode mode = IB_STEWARD_CC_MODE_WRITE;
static bool no_undo, roll_back, max_failures_given;
static size_t max_failures;

static void take_option(int key, char *value)
{
	if (key == OPTION_CHANGED_ONLY) {
		mode = IB_STEWARD_CC_MODE_CHANGED_ONLY;
	} else if (key == OPTION_NO_UNDO) {
		no_undo = true;
	} else if (key == OPTION_ROLLBACK) {
		roll_back = true;
	} else {
		max_failures = parse_number("--max-failures", value, 0, IB_STEWARD_MAX_CC_TARGETS);
		max_failures_given = true;
	}
}

static const struct option_table own_options = { option_rows, take_option };

/* Whether the last job has come to an end that the change may go on from, or stand on. */
static bool went_through(const struct fleet *fleet)
{
	const struct tally tally = fleet_tally(fleet);

	if (fleet->interrupted || tally.not_reached)
		return false;
	return !roll_back || (tally.failed <= max_failures && tally.written + tally.untouched);
}

static void write_file(struct fleet *fleet)
{
	const struct fleet_job job = {
		.activity = "applying",
		.work.mode = mode,
		.work.states = fleet->file->states,
		.work.state_count = fleet->file->state_count,
	};

	fleet_run(fleet, &job);
}

/* Returns whether the change has finished, as opposed to being cut short or rolled back. */
static bool make_change(struct fleet *fleet, struct undo *undo)
{
	bool reads = !no_undo || roll_back, finished;

	undo_begin(undo, fleet, !no_undo);
	if (reads)
		undo_read(undo, fleet);
	if (reads && !went_through(fleet)) {
		fleet_forget_done(fleet);
	} else {
		if (!no_undo)
			undo_store(undo);
		write_file(fleet);
	}

	finished = went_through(fleet);
	if (finished)
		undo_commit(undo, fleet, !roll_back);
	if (roll_back || !finished)
		undo_keep_written(undo, fleet, finished);
	if (roll_back)
		undo_roll_back(undo);
	return finished;
}

static void report(const struct fleet *fleet, const struct undo *undo, bool finished)
{
	const enum ending *endings = roll_back ? undo->endings : NULL;
	const struct tally tally = fleet_tally(fleet);
	const struct summary_item items[] = {
		{ "applied", "applied", tally.written },
		{ "unchanged", "unchanged", tally.untouched },
	};

	print_open_object(NULL);
	fleet_print_summary(fleet, "", items, ARRAY_SIZE(items));
	if (roll_back && (!finished || fleet_tally(&undo->fleet).ports)) {
		if (options.json)
			print_open_object("rollback");
		undo_print(undo, "rollback: ");
		if (options.json)
			print_close();
	}
	if (options.json && undo_left(undo))
		print_string("waiting", undo_left(undo));
	if (options.json)
		fleet_print_endings(fleet, endings);
	print_close();

	fleet_complain(fleet, finished && roll_back ? "left out: " : "");
	undo_complain(undo);
	if (!options.json && tally.ports > 1 && tally.changed &&
	    (tally.failed || tally.not_reached || fleet->interrupted))
		fleet_print_endings(fleet, endings);
	if (!options.json && undo->kept && tally.failed && !roll_back)
		complain("'ibsteward cc undo --last' takes back what was written");
	undo_warn_of_waiting(undo);
}

/* What the command refuses or warns of before it sends anything, in a dry run too. */
static void vet(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->set.count; i++)
		cc_check_experimental(&fleet->file->states[fleet->state_of[i]]);
	cc_file_warn_of_writers(fleet->file, &fleet->set);
	fleet->misfits_of_bad_input = fleet->set.count;
	if (options.dry_run && !no_undo)
		undo_check_room();
}

static int cc_apply(int argc, char **argv)
{
	struct fleet fleet = { .names.to_write = true };
	enum exit_status status;
	struct cc_file file = {};
	struct undo undo = {};
	bool finished;

	if (!roll_back && (max_failures_given || undo_options_given))
		die_usage("--max-failures and --wait-for-port go with --rollback-on-failure");
	if (options.dry_run)
		return cc_apply_dry_run(argc, argv, vet);

	fleet_open_file(&fleet, &file, argc, argv);
	vet(&fleet);
	finished = make_change(&fleet, &undo);
	report(&fleet, &undo, finished);
	status = fleet_status(finished && roll_back ? &undo.fleet : &fleet);
	if (!status && (!finished || undo.store_failed))
		status = STATUS_FAILED;

	undo_free(&undo);
	fleet_close(&fleet);
	cc_file_free(&file);
	return status;
}

const struct command cc_apply_command = {
	.name = "cc apply",
	.arguments = "FILE [DEST...]",
	.summary = "write a profile or a snapshot to many ports",
	.help = "FILE is a profile in opensm.conf's syntax or a snapshot from 'cc save'.\n"
		"Switches get its switch settings and HCAs theirs, and all is read back. Without\n"
		"DEST, a profile goes to the local port and a snapshot to every port in it.\n"
		"The old state is stored first, so that 'cc undo' can take the change back.\n\n"
		DEST_HELP,
	.tables = { &own_options, &undo_options, &cc_experimental_options, &dest_options,
		    &fleet_options, &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc apply /etc/opensm/opensm.conf all\n",
	.takes = TAKES_FABRIC | TAKES_JSON | TAKES_DRY_RUN,
	.run = cc_apply,
	.complete = fleet_complete_file,
};
