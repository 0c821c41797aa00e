// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/cc/undo.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "commands.h"

enum { OPTION_FORCE = OPTION_FIRST, OPTION_DISCARD };

static const struct argp_option option_rows[] = {
	{ "force", OPTION_FORCE, NULL, 0, "also restore ports that others have changed since" },
	{ "discard", OPTION_DISCARD, NULL, 0, "restore nothing, and forget the old state" },
	{}
};

static bool force, discard;

static void take_option(int key, char *value)
{
	force |= key == OPTION_FORCE;
	discard |= key == OPTION_DISCARD;
}

static const struct option_table own_options = { option_rows, take_option };

static enum exit_status discard_file(struct undo *undo)
{
	struct steward_error error;

	if (undo_file_store(&undo->file, &error))
		die(STATUS_FAILED, "%s", error.text);
	print_text("%s: discarded", undo->file.path);
	if (options.json)
		print_bool("discarded", true);
	return STATUS_DONE;
}

static enum exit_status finish_file(struct undo *undo)
{
	struct steward_error error;
	char *began, *prefix;

	if (undo_file_load(&undo->file, &error)) {
		complain("%s", error.text);
		if (options.json)
			print_string("error", error.text);
		return STATUS_FAILED;
	}
	undo_finish(undo, force);

	if (options.json)
		print_string("began", undo->file.began);
	began = format_escaped(undo->file.began);
	prefix = format("rollback of %s: ", began);
	undo_print(undo, prefix);
	undo_complain(undo);
	if (options.json || fleet_status(&undo->fleet))
		fleet_print_endings(&undo->fleet, undo->endings);
	free(prefix);
	free(began);
	return fleet_status(&undo->fleet) || !undo->stored ? STATUS_FAILED : STATUS_DONE;
}

static int cc_undo(int argc, char **argv)
{
	enum exit_status status = STATUS_DONE;
	struct steward_error error;
	size_t count, found = 0;
	u32 *numbers;
	int err;

	if (force && discard)
		die_usage("give --force or --discard, not both");
	cc_access_read_keys(&cc_access);
	count = undo_files_waiting(&numbers);

	print_open_document("rollbacks");
	for (size_t i = 0; i < count; i++) {
		struct undo undo = {};

		err = undo_file_claim(&undo.file, numbers[i], &error);
		if (err && err != -EAGAIN)
			die(STATUS_FAILED, "%s", error.text);
		if (!err) {
			found++;
			print_open_object(NULL);
			if (options.json)
				print_string("file", undo.file.path);
			if (options.dry_run)
				print_text("%s: would be %s", undo.file.path,
					   discard ? "discarded" : "restored");
			else
				status |= discard ? discard_file(&undo) : finish_file(&undo);
			print_close();
		}
		undo_free(&undo);
	}
	if (!found)
		print_text("no rollback is waiting");
	print_close_document();

	cc_access_wipe(&cc_access);
	free(numbers);
	return status;
}

const struct command cc_undo_command = {
	.name = "cc undo",
	.summary = "finish a rollback that was cut short",
	.help = "'cc apply --rollback-on-failure' keeps the old state on disk until it has either\n"
		"applied the file or put every port back. This restores what it left behind.\n"
		"It needs the same keys as that command did.\n",
	.tables = { &own_options, &undo_options, &cc_agent_options, &cc_path_options },
	.run = cc_undo,
	.dry_run = true,
};
