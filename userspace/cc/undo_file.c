// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/jsonfile.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "userspace/lib/times.h"
#include "compare.h"
#include "undo_file.h"

#define SUFFIX		".json"
#define LOCK_NAME	"cc-undo.lock"

static const char *const prefixes[] = {
	[UNDO_WAITING] = "cc-undo-",
	[UNDO_FINISHED] = "cc-done-",
};

/* Returns the number in a file's name, and in *@rest what follows the suffix; or 0. */
static u32 number_in(const char *name, enum undo_kind kind, const char **rest)
{
	size_t len = strlen(prefixes[kind]);
	char *end;
	u64 number;

	if (strncmp(name, prefixes[kind], len) || name[len] < '1' || name[len] > '9')
		return 0;
	number = strtoull(name + len, &end, 10);
	if (number >= INT_MAX || strncmp(end, SUFFIX, strlen(SUFFIX)))
		return 0;
	*rest = end + strlen(SUFFIX);
	return number;
}

/* A tool that is killed inside store_replace() leaves one. */
static void remove_drafts(void)
{
	DIR *dir = opendir(store_dir());
	const struct dirent *entry;
	const char *rest;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		for (enum undo_kind kind = 0; kind < ARRAY_SIZE(prefixes); kind++) {
			if (number_in(entry->d_name, kind, &rest) && *rest == '.' &&
			    strlen(rest) == strlen(".XXXXXX"))
				unlinkat(dirfd(dir), entry->d_name, 0);
		}
	}
	closedir(dir);
}

int undo_files_lock(struct steward_error *error)
{
	struct flock lock = { .l_type = F_WRLCK }, holder = lock;
	char *path;
	int fd, err;

	err = store_prepare(error);
	if (err)
		return err;

	/* Others may not open it, or they could lock it. */
	path = store_path(LOCK_NAME);
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd >= 0 && !fcntl(fd, F_GETLK, &holder) && holder.l_type != F_UNLCK)
		complain("waiting for process %d, which is applying or undoing a change",
			 holder.l_pid);
	if (fd < 0 || fcntl(fd, F_SETLKW, &lock))
		err = steward_fail(error, -errno, "cannot lock %s: %s", path, strerror(errno));
	else
		remove_drafts();
	free(path);
	return err;
}

static int latest_first(const void *a, const void *b)
{
	return compare_numbers(*(const u32 *)b, *(const u32 *)a);
}

int undo_files_list(enum undo_kind kind, u32 **numbers, struct steward_error *error)
{
	DIR *dir = opendir(store_dir());
	int err = dir ? 0 : -errno;
	const struct dirent *entry;
	const char *rest;
	size_t count = 0;

	if (err && path_is_absent(store_dir()))
		err = 0;
	if (err)
		steward_error_set(error, "cannot read %s: %s", store_dir(),
				  path_strerror(store_dir(), -err));
	*numbers = array_grow(NULL, 0, sizeof(**numbers));
	while (dir && (entry = readdir(dir))) {
		(*numbers)[count] = number_in(entry->d_name, kind, &rest);
		if ((*numbers)[count] && !*rest)
			*numbers = array_grow(*numbers, ++count, sizeof(**numbers));
	}
	(*numbers)[count] = 0;
	qsort(*numbers, count, sizeof(**numbers), latest_first);
	if (dir)
		closedir(dir);
	return err;
}

static int check_folder(const char *dir)
{
	struct statvfs disk;

	if (eaccess(dir, W_OK) || statvfs(dir, &disk))
		return -errno;
	return disk.f_blocks && !disk.f_bfree ? -ENOSPC : 0;
}

int undo_files_check_room(struct steward_error *error)
{
	char *parent = format("%s", store_dir());
	int err = check_folder(store_dir());
	size_t count = 0;
	u32 *numbers;

	if (path_is_absent(store_dir()))
		err = check_folder(dirname(parent));
	free(parent);
	if (err)
		return steward_fail(error, err, "cannot write in %s: %s", store_dir(),
				    path_strerror(store_dir(), -err));

	err = undo_files_list(UNDO_WAITING, &numbers, error);
	while (numbers[count])
		count++;
	free(numbers);
	if (count >= UNDO_MAX_WAITING)
		return steward_fail(error, -EMLINK,
				    "%zu changes wait for 'cc undo', and the limit is %u", count,
				    UNDO_MAX_WAITING);
	return err;
}

u32 undo_files_next_number(void)
{
	struct steward_error error;
	u32 *numbers, highest = 0;

	for (enum undo_kind kind = 0; kind < ARRAY_SIZE(prefixes); kind++) {
		undo_files_list(kind, &numbers, &error);
		highest = max(highest, *numbers);
		free(numbers);
	}
	return highest + 1;
}

void undo_files_trim(void)
{
	struct undo_file file = {};
	struct steward_error error;
	u32 *numbers;

	undo_files_list(UNDO_FINISHED, &numbers, &error);
	for (size_t i = 0; numbers[i]; i++) {
		undo_file_name(&file, UNDO_FINISHED, numbers[i]);
		if (i >= UNDO_MAX_FINISHED && store_remove(file.path, &error))
			complain("warning: %s", error.text);
	}
	undo_file_free(&file);
	free(numbers);
}

void undo_file_name(struct undo_file *file, enum undo_kind kind, u32 number)
{
	free(file->path);
	file->path = format("%s/%s%u" SUFFIX, store_dir(), prefixes[kind], number);
	file->kind = kind;
	file->number = number;
}

void undo_file_init(struct undo_file *file, const struct port *port,
		    const struct cc_access *access)
{
	*file = (struct undo_file){
		.snapshot.wire = port->wire,
		.began = format_moment(time(NULL) * NS_PER_S),
		.device = format_utf8(port->device),
		.port = port->num,
		.guid = node_of_port(port).guid,
		.access = {
			.ports_per_block = access->ports_per_block,
			.paths = access->paths,
			.has_pkey = access->has_pkey,
			.pkey = access->pkey,
			.has_sl = access->has_sl,
			.sl = access->sl,
		},
	};
}

char *undo_file_format(struct undo_file *file)
{
	const struct cc_access *access = &file->access;
	char *guid = format_hex(file->guid, 64), *text;
	json_t *head;

	head = json_pack("{s:i,s:s,s:s,s:i,s:s,s:i,s:b,s:o*,s:o*}", "version", UNDO_VERSION,
			 "began", file->began, "device", file->device, "port", file->port,
			 "guid", guid, "ports_per_block", access->ports_per_block,
			 "paths", access->paths,
			 "pkey", access->has_pkey ? json_integer(access->pkey) : NULL,
			 "sl", access->has_sl ? json_integer(access->sl) : NULL);
	text = snapshot_format_undo(&file->snapshot, allocated(head));
	json_decref(head);
	free(guid);
	return text;
}

static int parse_head(struct undo_file *file, json_t *head, struct steward_error *error)
{
	json_int_t version, port, ports_per_block, pkey = -1, sl = -1;
	const char *began, *device, *guid;
	json_error_t why;
	int paths, err;

	version = json_integer_value(json_object_get(head, "version"));
	err = jsonfile_check_version(max(version, 0), UNDO_VERSION, error);
	if (err)
		return err;
	if (json_unpack_ex(head, &why, 0, "{ss ss sI ss sI sb s?I s?I}", "began", &began,
			   "device", &device, "port", &port, "guid", &guid,
			   "ports_per_block", &ports_per_block, "paths", &paths,
			   "pkey", &pkey, "sl", &sl))
		return steward_fail(error, -EINVAL, "undo: %s", why.text);
	if (port < 0 || port > INT_MAX || ports_per_block < 0 || ports_per_block > U8_MAX ||
	    pkey < -1 || pkey > U16_MAX || sl < -1 || sl > U8_MAX)
		return steward_fail(error, -ERANGE, "undo: a number is out of range");

	file->began = format("%s", began);
	file->device = format("%s", device);
	file->port = port;
	file->access = (struct cc_access){
		.ports_per_block = ports_per_block,
		.paths = paths,
		.has_pkey = pkey >= 0,
		.pkey = pkey,
		.has_sl = sl >= 0,
		.sl = sl,
	};
	return steward_text_number("undo: guid", guid, U64_MAX, &file->guid, error);
}

int undo_file_parse(struct undo_file *file, const char *text, struct steward_error *error)
{
	json_t *head = NULL;
	int err;

	err = snapshot_parse_undo(file->path, text, &file->snapshot, &head, error);
	if (!err && parse_head(file, head, error))
		err = textfile_blame(&(struct textfile){ .path = file->path }, -EINVAL, error);
	json_decref(head);
	return err;
}

int undo_file_load(struct undo_file *file, struct steward_error *error)
{
	char *text = NULL;
	int err;

	err = textfile_read(file->path, SNAPSHOT_MAX_SIZE, &text, error);
	if (!err && !*text && file->kind == UNDO_FINISHED)
		err = steward_fail(error, -ENODATA,
				   "the last apply had --no-undo, so it cannot be taken back; 'cc undo --last --discard' goes on to the one before");
	if (!err)
		err = undo_file_parse(file, text, error);
	free(text);
	return err;
}

int undo_file_store(struct undo_file *file, struct steward_error *error)
{
	char *text;
	int err;

	if (!file->snapshot.count)
		return store_remove(file->path, error);

	text = undo_file_format(file);
	if (strlen(text) > SNAPSHOT_MAX_SIZE)
		err = steward_fail(error, -E2BIG, "%s would be above the limit of %u MiB",
				   file->path, SNAPSHOT_MAX_SIZE >> 20);
	else
		err = store_replace(file->path, text, error);
	free(text);
	return err;
}

/* A port that had no GUID goes by its address, which means something on one subnet only. */
struct snapshot_port *undo_file_find(const struct undo_file *file, const struct undo_file *via,
				     const struct snapshot_port *port)
{
	const struct snapshot *snapshot = &file->snapshot;
	struct snapshot_port address = *port, *entry;
	const struct snapshot_port *found = NULL;

	if (snapshot->wire != via->snapshot.wire)
		return NULL;
	if (port->node.guid)
		found = snapshot_find_port(snapshot, port);
	if (!found && file->guid == via->guid) {
		address.node.guid = 0;
		found = snapshot_find_port(snapshot, &address);
	}
	if (found)
		return &snapshot->ports[found - snapshot->ports];

	if (file == via || file->guid != via->guid || port->node.guid || !port->node.lid)
		return NULL;
	array_for_each(entry, snapshot->ports, snapshot->count) {
		if (entry->node.lid == port->node.lid)
			return entry;
	}
	return NULL;
}

bool undo_file_changes(const struct undo_file *file, const struct snapshot_port *port)
{
	const struct cc_state *states = file->snapshot.pool.states;

	return port->state != port->new_state &&
	       cc_compare(&states[port->state], &states[port->new_state], false, NULL);
}

bool undo_file_drop(struct undo_file *file, const bool *dropped)
{
	struct snapshot *snapshot = &file->snapshot;
	size_t before = snapshot->count;

	snapshot->count = 0;
	for (size_t i = 0; i < before; i++) {
		if (!dropped[i])
			snapshot->ports[snapshot->count++] = snapshot->ports[i];
	}
	return snapshot->count != before;
}

void undo_file_free(struct undo_file *file)
{
	snapshot_free(&file->snapshot);
	free(file->path);
	free(file->began);
	free(file->device);
	*file = (struct undo_file){};
}
