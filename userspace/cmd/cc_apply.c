// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/cc/undo.h"
#include "userspace/cc/values.h"
#include "userspace/lib/print.h"
#include "commands.h"

enum { OPTION_CHANGED_ONLY = OPTION_FIRST, OPTION_ROLLBACK, OPTION_MAX_FAILURES };

static const struct argp_option option_rows[] = {
	{ "changed-only", OPTION_CHANGED_ONLY, NULL, 0, "look first, and write only what differs" },
	{ "rollback-on-failure", OPTION_ROLLBACK, NULL, 0,
	  "put every port back if one fails, or on Ctrl-C" },
	{ "max-failures", OPTION_MAX_FAILURES, "N", 0,
	  "with that, leave out up to N ports that fail, and keep the rest" },
	{}
};

static enum ib_steward_cc_mode mode = IB_STEWARD_CC_MODE_WRITE;
static bool roll_back, max_failures_given;
static size_t max_failures;

static void take_option(int key, char *value)
{
	if (key == OPTION_CHANGED_ONLY) {
		mode = IB_STEWARD_CC_MODE_CHANGED_ONLY;
	} else if (key == OPTION_ROLLBACK) {
		roll_back = true;
	} else {
		max_failures = parse_number("--max-failures", value, 0, IB_STEWARD_MAX_CC_TARGETS);
		max_failures_given = true;
	}
}

static const struct option_table own_options = { option_rows, take_option };

/* Whether the last job reached every port, and no more of them failed than may. */
static bool went_well(const struct fleet *fleet)
{
	const struct tally tally = fleet_tally(fleet);

	return !fleet->interrupted && !tally.not_reached && tally.failed <= max_failures &&
	       tally.written + tally.untouched;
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

/*
 * A port that cannot be read would fail to be written too, and everything would
 * be undone, so it is better not to begin. Returns whether the change stands.
 */
static bool write_or_roll_back(struct fleet *fleet, struct undo *undo)
{
	bool stands;

	undo_read(undo, fleet);
	if (went_well(fleet)) {
		undo_store(undo);
		write_file(fleet);
	} else {
		fleet_forget_done(fleet);
	}

	stands = went_well(fleet);
	undo_roll_back(undo, fleet, stands);
	return stands;
}

static void report(const struct fleet *fleet, const struct undo *undo, bool stands)
{
	const struct tally tally = fleet_tally(fleet);
	const struct summary_item items[] = {
		{ "applied", "applied", tally.written },
		{ "unchanged", "unchanged", tally.untouched },
	};

	print_open_object(NULL);
	fleet_print_summary(fleet, "", items, ARRAY_SIZE(items));
	if (roll_back && (!stands || fleet_tally(&undo->fleet).ports)) {
		if (options.json)
			print_open_object("rollback");
		undo_print(undo, "rollback: ");
		if (options.json)
			print_close();
	}
	if (options.json)
		fleet_print_endings(fleet, undo->endings);
	print_close();

	fleet_complain(fleet, stands && roll_back ? "left out: " : "");
	if (roll_back)
		undo_complain(undo);
	if (!options.json && tally.ports > 1 && tally.changed &&
	    (tally.failed || tally.not_reached || fleet->interrupted))
		fleet_print_endings(fleet, undo->endings);
}

static int cc_apply(int argc, char **argv)
{
	struct fleet fleet = { .names.to_write = true };
	enum exit_status status;
	struct cc_file file = {};
	struct undo undo = {};
	bool stands;

	if (!roll_back && (max_failures_given || undo_options_given()))
		die_usage("--max-failures and --wait-for-port go with --rollback-on-failure");
	if (options.dry_run)
		return cc_apply_dry_run(argc, argv);

	fleet_open_file(&fleet, &file, argc, argv);
	for (size_t i = 0; i < fleet.set.count; i++)
		cc_check_experimental(&file.states[fleet.state_of[i]]);
	cc_file_warn_of_writers(&file, &fleet.set);
	undo_warn_of_waiting();
	fleet.misfits_of_bad_input = fleet.set.count;

	if (roll_back) {
		stands = write_or_roll_back(&fleet, &undo);
	} else {
		write_file(&fleet);
		stands = !fleet_status(&fleet) && !fleet.interrupted;
	}
	report(&fleet, &undo, stands);
	status = stands ? fleet_status(&undo.fleet) : fleet_status(&fleet) ?: STATUS_FAILED;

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
		"DEST, a profile goes to the local port and a snapshot to every port in it.\n\n"
		DEST_HELP,
	.tables = { &own_options, &undo_options, &cc_experimental_options, &dest_options,
		    &fleet_options, &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc apply /etc/opensm/opensm.conf all\n",
	.run = cc_apply,
	.complete = fleet_complete_file,
	.dry_run = true,
};
