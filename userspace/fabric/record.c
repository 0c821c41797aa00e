// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/lib/format.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "record.h"

#define FOLDER		"links"
#define LOCK_WAIT_MS	60000
#define LOCK_POLL_MS	50

static int fail(struct steward_error *error, const char *verb, const char *path)
{
	int err = errno;

	return steward_fail(error, -err, "cannot %s %s: %s", verb, path, path_strerror(path, err));
}

/* The state folder's name may have a pattern's characters in it. */
static char *const *find_files(const char *pattern)
{
	static glob_t found;
	static char *const none[1];
	char *folder = store_path(FOLDER), *whole;
	size_t size;
	FILE *to = allocated(open_memstream(&whole, &size));
	int err;

	for (const char *at = folder; *at; at++)
		fprintf(to, *at == '/' ? "%c" : "\\%c", *at);
	fprintf(to, "/%s", pattern);
	allocated(fclose(to) ? NULL : whole);
	globfree(&found);
	err = glob(whole, 0, NULL, &found);
	free(whole);
	free(folder);
	return err ? none : found.gl_pathv;
}

char *const *records_list(void)
{
	return find_files("0x*.json");
}

/* The descriptor stays open. Some file systems have no locks, and do without. */
static int lock_folder(const char *folder, struct steward_error *error)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	unsigned int waited_ms = 0;

	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		if (waited_ms >= LOCK_WAIT_MS)
			return steward_fail(error, -EBUSY, "another run has held %s for %u s",
					    folder, waited_ms / 1000);
		sweep_wait(LOCK_POLL_MS);
		waited_ms += LOCK_POLL_MS;
	}
	return 0;
}

int records_lock(const char *path, struct steward_error *error)
{
	char *folder = path ? format("%s", path) : store_path(FOLDER);
	int err = path ? 0 : store_prepare(error);

	if (!err && !path && mkdir(folder, 0755) && (errno != EEXIST || access(folder, F_OK)))
		err = fail(error, "create", folder);
	if (!err)
		err = lock_folder(path ? dirname(folder) : folder, error);
	free(folder);
	if (err || path)
		return err;

	/* What a run was writing when it was killed. */
	for (char *const *draft = find_files("0x*.json.new*"); *draft; draft++)
		unlink(*draft);
	return 0;
}

int record_load(struct sweep *sweep, const char *path, struct steward_error *error)
{
	char *text;
	int err;

	err = textfile_read(path, SWEEP_MAX_FILE_SIZE, &text, error);
	if (err)
		return err;
	err = sweep_parse(sweep, path, text, error);
	if (err)
		sweep_free(sweep);
	free(text);
	return err;
}

static bool is_rolling(const struct record *record)
{
	return record->save && !strcmp(record->save, record->since);
}

/* A file that cannot be read, or is not ours to replace, stays where it is. */
static int load_or_set_aside(struct record *record, struct sweep *sweep, const char *path,
			     struct steward_error *error)
{
	int err = record_load(sweep, path, error);
	char *aside;

	if (!err || err == -EIO || err == -EPROTONOSUPPORT)
		return err;
	if (record->named && (err == -ENOEXEC || !is_rolling(record)))
		return err;

	aside = format("%s.damaged", path);
	err = rename(path, aside) ? fail(error, "set aside", path) : 0;
	free(record->damage);
	record->damage = format("%s; it is now %s, and what it remembered is lost", error->text,
				aside);
	free(aside);
	return err;
}

/* Most switches, or most adapters, of the smaller of the two must be in the other. */
static bool is_of_subnet(const struct sweep *sweep, const struct node_table *present)
{
	size_t now[2] = {}, then[2] = {}, shared[2] = {};
	const struct sweep_node *old;
	const struct node *node;

	sweep_for_each_node(sweep, old)
		then[sweep_is_switch(old)]++;
	array_for_each(node, present->nodes, present->count) {
		bool is_switch = node->type == IB_STEWARD_NODE_TYPE_SWITCH;

		now[is_switch]++;
		shared[is_switch] += !!sweep_find_node(sweep, node->guid);
	}
	return 2 * shared[true] > min(now[true], then[true]) ||
	       2 * shared[false] > min(now[false], then[false]);
}

static bool is_named_after(const char *path, struct node_table *present)
{
	const struct node_entry *entry;

	return node_table_find(present, BY_PORT_GUID, strtoull(strrchr(path, '/') + 1, NULL, 16),
			       &entry);
}

/* A switch is the likeliest to stay. Its name may be taken if it has come from another subnet. */
static char *name_new_record(const struct node_table *present)
{
	const struct node *node;
	char *path;

	for (int switches = 1; switches >= 0; switches--) {
		array_for_each(node, present->nodes, present->count) {
			if (switches && node->type != IB_STEWARD_NODE_TYPE_SWITCH)
				continue;
			path = format("%s/" FOLDER "/0x%016llx.json", store_dir(), node->guid);
			if (access(path, F_OK))
				return path;
			free(path);
		}
	}
	return NULL;
}

/* A record's name is only a hint, since that switch may be the one that has died. */
static int find_record(struct record *record, struct sweep *sweep, struct node_table *present,
		       struct steward_error *error)
{
	char *const *paths = records_list();
	int err;

	for (int hinted = 1; hinted >= 0; hinted--) {
		for (char *const *path = paths; *path; path++) {
			if (is_named_after(*path, present) != hinted)
				continue;
			err = load_or_set_aside(record, sweep, *path, error);
			if (err)
				return err;
			if (sweep->node_count && is_of_subnet(sweep, present)) {
				record->found = format("%s", *path);
				record->loaded = record->found;
				return 0;
			}
			sweep_free(sweep);
		}
	}
	record->found = name_new_record(present);
	return 0;
}

int record_recall(struct sweep *sweep, struct node_table *present, void *context,
		  struct steward_error *error)
{
	struct record *record = context;
	int err;

	if (!record->named) {
		err = find_record(record, sweep, present, error);
		record->save = record->found;
		return err;
	}
	/* A timer's first run has nothing to compare with. */
	if (!record->since || (is_rolling(record) && path_is_absent(record->since)))
		return 0;
	record->loaded = record->since;
	err = load_or_set_aside(record, sweep, record->since, error);
	if (err || !sweep->node_count || is_of_subnet(sweep, present))
		return err;
	sweep_free(sweep);
	return steward_fail(error, -EXDEV, "%s is of another subnet", record->since);
}

/* A file keeps its mode and a link is followed. A device or a pipe is written at once. */
int record_draft(struct record *record, const struct sweep *sweep, struct steward_error *error)
{
	char *text = sweep_format(sweep);
	struct stat old;
	bool exists = !stat(record->save, &old);
	int err;

	if (!exists || S_ISREG(old.st_mode)) {
		record->target = realpath(record->save, NULL) ?: format("%s", record->save);
		record->draft = format("%s.new", record->target);
	}
	err = store_replace(record->draft ?: record->save, text, error);
	if (!err && exists && record->draft && chmod(record->draft, old.st_mode & 0777))
		err = fail(error, "write", record->draft);
	if (err) {
		free(record->target);
		record->target = NULL;
	}
	free(text);
	return err;
}

int record_commit(struct record *record, struct steward_error *error)
{
	if (record->target && rename(record->draft, record->target))
		return fail(error, "write", record->target);
	return 0;
}

void record_free(struct record *record)
{
	free(record->damage);
	free(record->found);
	free(record->target);
	free(record->draft);
}
