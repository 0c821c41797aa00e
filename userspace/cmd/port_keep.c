// SPDX-License-Identifier: GPL-2.0-only
/* `port keep`: carries the ports' evidence from one load of the module to the next. */
#include <time.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "userspace/nl/evidence.h"
#include "commands.h"

#define BOOT_ID_PATH	"/proc/sys/kernel/random/boot_id"
/* A boot that lasted this long has seen all of the node's adapters. */
#define WHOLE_BOOT_MS	(3600 * 1000)

static u64 clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

static struct moment moment_now(void)
{
	struct moment now = { clock_ms(CLOCK_REALTIME), clock_ms(CLOCK_BOOTTIME) };
	struct steward_error error;
	char *text;

	if (textfile_read(BOOT_ID_PATH, BOOT_ID_LEN + 1, &text, &error))
		die(STATUS_FAILED, "%s", error.text);
	snprintf(now.boot_id, sizeof(now.boot_id), "%s", text);
	free(text);
	return now;
}

static void shift_times(struct evidence_list *list, s64 shift_ms)
{
	struct steward_record *item;
	struct evidence *port;

	array_for_each(port, list->ports, list->count) {
		array_for_each(item, port->items, port->count) {
			s64 time_ms = steward_record_get(item, IB_STEWARD_A_EVIDENCE_ITEM_TIME_MS);

			if (time_ms)
				steward_record_set(item, IB_STEWARD_A_EVIDENCE_ITEM_TIME_MS,
						   max_t(s64, time_ms + (u64)shift_ms, 1));
		}
	}
}

/*
 * The wall clock may be hours off until NTP has set it, so evidence ages by
 * uptime alone. A link proves nothing while its node is switched off.
 */
static void bring_up_to_date(struct evidence_file *file, const struct moment *now)
{
	const struct moment *saved = &file->saved;
	bool same_boot = !strcmp(saved->boot_id, now->boot_id);
	u64 passed_ms = now->uptime_ms - (same_boot ? saved->uptime_ms : 0);

	if (!saved->boot_id[0])
		return;
	if (!same_boot && saved->uptime_ms >= WHOLE_BOOT_MS)
		evidence_free(&file->unclaimed);
	shift_times(&file->ports, now->time_ms - passed_ms - saved->time_ms);
	shift_times(&file->unclaimed, now->time_ms - passed_ms - saved->time_ms);
}

static bool have_same(const struct evidence *a, const struct evidence *b, unsigned int id)
{
	return evidence_get(a, id) && evidence_get(a, id) == evidence_get(b, id);
}

static bool is_known(const struct evidence *saved, const struct evidence_list *known)
{
	const struct evidence *port;

	array_for_each(port, known->ports, known->count) {
		if (have_same(saved, port, IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID))
			return true;
	}
	return false;
}

/* If not, the file has come with a copied disk image, or the adapters are yet to be probed. */
static bool is_of_this_node(const struct evidence_list *saved, const struct evidence_list *known)
{
	const struct evidence *old, *port;

	array_for_each(old, saved->ports, saved->count) {
		if (is_known(old, known))
			return true;
		array_for_each(port, known->ports, known->count) {
			if (have_same(old, port, IB_STEWARD_A_EVIDENCE_OWNER_PEER_GUID) &&
			    have_same(old, port, IB_STEWARD_A_EVIDENCE_OWNER_PEER_PORT))
				return true;
		}
	}
	return false;
}

/* Empties @saved, if it is this node's. */
static int claim(struct evidence_list *saved, const struct evidence_list *known,
		 struct steward_error *error)
{
	const struct evidence *port;
	int err;

	if (!is_of_this_node(saved, known))
		return 0;
	/* Those that are here come first, or they would pass for new in a missing one's place. */
	for (int missing = 0; missing < 2; missing++) {
		array_for_each(port, saved->ports, saved->count) {
			err = is_known(port, known) == missing ? 0 : evidence_restore(port, error);
			if (err)
				return err;
		}
	}
	evidence_free(saved);
	return 0;
}

/* Leaves in @file only what is unclaimed. */
static int restore(const char *path, const struct evidence_list *known, struct evidence_file *file,
		   struct steward_error *error)
{
	struct moment now = moment_now();
	char *text;
	int err;

	if (path_is_absent(path))
		return 0;
	err = textfile_read(path, EVIDENCE_MAX_FILE_SIZE, &text, error);
	if (err)
		return err;
	err = evidence_parse(file, text, error);
	free(text);
	if (err)
		return err;

	bring_up_to_date(file, &now);
	err = claim(&file->ports, known, error);
	if (!err)
		err = claim(&file->unclaimed, known, error);
	evidence_move(&file->unclaimed, &file->ports);
	return err;
}

/* Left in place, a damaged file would keep anything from being saved again. */
static void set_aside(const char *path, int err, const struct steward_error *error)
{
	char *aside = format("%s.damaged", path);

	if (err == -EIO)
		die(STATUS_FAILED, "%s", error->text);
	if ((err != -EINVAL && err != -ERANGE && err != -E2BIG) || rename(path, aside))
		die(STATUS_FAILED, "%s: %s", path, error->text);
	complain("%s: %s; it is now %s", path, error->text, aside);
	free(aside);
}

static void fetch(struct evidence_list *list)
{
	struct steward_error error;

	if (evidence_fetch(list, &error))
		die(STATUS_FAILED, "%s", error.text);
}

/* udev drops the status, so the module makes a finding of it. */
static void end_unsaved(enum exit_status status, const char *message)
{
	options.on_error = NULL;
	complain("%s", message);
	evidence_tell_outcome(message);
	exit(status);
}

static int run_port_keep(int argc, char **argv)
{
	struct evidence_list known = {};
	struct evidence_file file = {};
	struct steward_error error;
	char *path, *text;
	int err;

	store_lock();
	fetch(&known);
	/* The adapters' drivers may be yet to come. */
	if (!known.count)
		return STATUS_DONE;
	options.on_error = end_unsaved;
	if (store_prepare(&error))
		die(STATUS_FAILED, "%s", error.text);

	path = store_path("ports.json");
	err = restore(path, &known, &file, &error);
	if (err) {
		set_aside(path, err, &error);
		evidence_file_free(&file);
	}

	/* What is saved now must not come back as an earlier load's. */
	for (size_t i = 0; i < known.count; i++) {
		known.ports[i].count = 0;
		if (evidence_restore(&known.ports[i], &error))
			die(STATUS_FAILED, "%s", error.text);
	}
	fetch(&file.ports);
	file.saved = moment_now();
	text = evidence_format(&file);
	if (store_replace(path, text, &error))
		die(STATUS_FAILED, "%s", error.text);
	evidence_tell_outcome("");

	free(text);
	free(path);
	evidence_file_free(&file);
	evidence_free(&known);
	return err ? STATUS_FAILED : STATUS_DONE;
}

const struct command port_keep_command = {
	.name = "port keep",
	.summary = "keep what was found through a reload or a reboot",
	.help =
"Gives the module what an earlier load of it found on each port, and then saves\n"
"what it now knows in /var/lib/ibsteward/ports.json. The installed udev rule and\n"
"units run this whenever it is needed.\n",
	.run = run_port_keep,
};
