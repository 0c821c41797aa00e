// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "userspace/cc/undo.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/store.h"
#include "commands.h"

enum { OPTION_LAST = OPTION_FIRST, OPTION_FORCE, OPTION_DISCARD };

static const struct argp_option option_rows[] = {
	{ "last", OPTION_LAST, NULL, 0, "take back the last finished apply" },
	{ "force", OPTION_FORCE, NULL, 0, "also restore ports that others have changed since" },
	{ "discard", OPTION_DISCARD, NULL, 0, "restore nothing, and forget the old state" },
	{}
};

static bool last, force, discard;

static void take_option(int key, char *value)
{
	last |= key == OPTION_LAST;
	force |= key == OPTION_FORCE;
	discard |= key == OPTION_DISCARD;
}

static const struct option_table own_options = { option_rows, take_option };

static enum exit_status discard_file(struct undo *undo)
{
	struct steward_error error;

	if (options.dry_run) {
		print_text("%s: would be discarded", undo->file.path);
		return STATUS_DONE;
	}
	if (undo_file_store(&undo->file, &error))
		die(STATUS_FAILED, "%s", error.text);
	print_text("%s: discarded", undo->file.path);
	if (options.json)
		print_bool("discarded", true);
	return STATUS_DONE;
}

/* Waiting files that are later than the one in hand, and still have ports. */
struct later {
	struct undo_file *files;
	size_t count;
};

/* Takes over @file. */
static void add_later(struct later *later, struct undo_file *file)
{
	later->files = array_grow(later->files, later->count, sizeof(*file));
	later->files[later->count++] = *file;
	*file = (struct undo_file){};
}

static void load_later(struct later *later, u32 than)
{
	struct steward_error error;
	u32 *numbers;

	undo_files_list(UNDO_WAITING, &numbers, &error);
	for (u32 *number = numbers; *number > than; number++) {
		struct undo_file file = {};

		undo_file_name(&file, UNDO_WAITING, *number);
		if (!undo_file_load(&file, &error))
			add_later(later, &file);
		undo_file_free(&file);
	}
	free(numbers);
}

static enum exit_status fail_file(const char *text)
{
	complain("%s", text);
	if (options.json)
		print_string("error", text);
	return STATUS_FAILED;
}

static enum exit_status finish_file(struct undo *undo, const struct later *later)
{
	struct steward_error error;
	char *began, *text;

	if (undo_file_load(&undo->file, &error))
		return fail_file(error.text);
	undo->later = later->files;
	undo->later_count = later->count;
	if (undo_finish(undo, force, &error)) {
		text = format("%s still waits: %s", undo->file.path, error.text);
		fail_file(text);
		free(text);
		return STATUS_FAILED;
	}

	if (options.json)
		print_string("began", undo->file.began);
	began = format_escaped(undo->file.began);
	text = format("rollback of %s: ", began);
	undo_print(undo, text);
	undo_complain(undo);
	if (!options.dry_run && (options.json || fleet_status(&undo->fleet)))
		fleet_print_endings(&undo->fleet, undo->endings);
	free(text);
	free(began);
	return fleet_status(&undo->fleet) || undo->store_failed ? STATUS_FAILED : STATUS_DONE;
}

/* An apply that is running may yet finish or be cut short, so the list is made under the lock. */
static u32 *list_files(enum undo_kind kind)
{
	struct steward_error error, why_not_locked;
	u32 *numbers;
	int err = 0;

	/* A dry run is not to create the folder. */
	if (!options.dry_run || !access(store_dir(), F_OK))
		err = undo_files_lock(&why_not_locked);
	if (undo_files_list(kind, &numbers, &error))
		die(STATUS_FAILED, "%s", error.text);
	if (err && *numbers)
		die(STATUS_FAILED, "%s", why_not_locked.text);
	return numbers;
}

static int cc_undo(int argc, char **argv)
{
	enum undo_kind kind = last ? UNDO_FINISHED : UNDO_WAITING;
	enum exit_status status = STATUS_DONE;
	struct later later = {};
	u32 *numbers;

	if (force && discard)
		die_usage("give --force or --discard, not both");
	cc_access_read_keys(&cc_access);
	numbers = list_files(kind);
	if (last && !*numbers)
		die(STATUS_FAILED, "no finished apply is stored in %s", store_dir());
	if (last) {
		numbers[1] = 0;
		load_later(&later, *numbers);
	}

	print_open_document("rollbacks");
	for (u32 *number = numbers; *number; number++) {
		struct undo undo = {};

		undo_file_name(&undo.file, kind, *number);
		print_open_object(NULL);
		if (options.json)
			print_string("file", undo.file.path);
		status |= discard ? discard_file(&undo) : finish_file(&undo, &later);
		print_close();
		if (undo.file.snapshot.count)
			add_later(&later, &undo.file);
		undo_free(&undo);
	}
	if (!*numbers)
		print_text("no rollback is waiting");
	print_close_document();

	while (later.count)
		undo_file_free(&later.files[--later.count]);
	free(later.files);
	free(numbers);
	cc_access_wipe(&cc_access);
	return status;
}

const struct command cc_undo_command = {
	.name = "cc undo",
	.summary = "take back an apply that was cut short, or the last one",
	.help = "'cc apply' stores the old state before it writes. Without --last, this restores\n"
		"what applies that were cut short have written, and leaves finished ones alone.\n"
		"It needs the same keys as the apply did.\n",
	.tables = { &own_options, &undo_options, &cc_agent_options, &cc_path_options },
	.takes = TAKES_FABRIC | TAKES_JSON | TAKES_DRY_RUN,
	.run = cc_undo,
};
