// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <time.h>
#include <unistd.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "userspace/lib/times.h"
#include "undo_file.h"

#define PREFIX		"cc-undo-"
#define SUFFIX		".json"
/* Byte N of it is locked while a process has file N in hand. */
#define LOCK_NAME	"cc-undo.lock"

char *undo_file_path(u32 number)
{
	return format("%s/" PREFIX "%u" SUFFIX, store_dir(), number);
}

/* It stays open, so the locks last as long as the process. Others may not lock it. */
static int lock_fd(void)
{
	static int fd = -1;
	char *path;

	if (fd < 0) {
		path = store_path(LOCK_NAME);
		fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		free(path);
	}
	return fd;
}

static struct flock lock_of(u32 number)
{
	return (struct flock){ .l_type = F_WRLCK, .l_start = number, .l_len = 1 };
}

static bool is_locked(u32 number)
{
	struct flock lock = lock_of(number);

	return !fcntl(lock_fd(), F_GETLK, &lock) && lock.l_type != F_UNLCK;
}

static int take_lock(u32 number, struct steward_error *error)
{
	struct flock lock = lock_of(number);
	int fd = lock_fd(), err;

	if (fd >= 0 && !fcntl(fd, F_SETLK, &lock))
		return 0;
	err = fd >= 0 && errno == EACCES ? EAGAIN : errno;
	return steward_fail(error, -err, "cannot lock %s/" LOCK_NAME ": %s", store_dir(),
			    strerror(err));
}

static int latest_first(const void *a, const void *b)
{
	return compare_numbers(*(const u32 *)b, *(const u32 *)a);
}

static size_t list_files(bool locked_too, u32 **numbers)
{
	char *pattern = store_path(PREFIX "[1-9]*" SUFFIX), *end;
	glob_t found = {};
	size_t count = 0;

	glob(pattern, 0, NULL, &found);
	*numbers = allocated(calloc(found.gl_pathc + 1, sizeof(**numbers)));
	for (size_t i = 0; i < found.gl_pathc; i++) {
		u64 number = strtoull(basename(found.gl_pathv[i]) + strlen(PREFIX), &end, 10);

		if (!strcmp(end, SUFFIX) && number < INT_MAX && (locked_too || !is_locked(number)))
			(*numbers)[count++] = number;
	}
	qsort(*numbers, count, sizeof(**numbers), latest_first);
	globfree(&found);
	free(pattern);
	return count;
}

size_t undo_files_waiting(u32 **numbers)
{
	return list_files(false, numbers);
}

int undo_file_claim(struct undo_file *file, u32 number, struct steward_error *error)
{
	int err = take_lock(number, error);

	if (err)
		return err;
	file->path = undo_file_path(number);
	return access(file->path, F_OK) && errno == ENOENT ? -EAGAIN : 0;
}

static int claim_new_number(struct undo_file *file, struct steward_error *error)
{
	u32 *numbers, number;
	int err;

	list_files(true, &numbers);
	number = numbers[0];
	free(numbers);
	for (;;) {
		err = take_lock(++number, error);
		if (err == -EAGAIN)
			continue;
		if (err)
			return err;
		file->path = undo_file_path(number);
		if (access(file->path, F_OK))
			return 0;
		free(file->path);
		file->path = NULL;
	}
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
	int paths;

	version = json_integer_value(json_object_get(head, "version"));
	if (version != UNDO_VERSION)
		return steward_fail(error, -EINVAL,
				    "an undo file of version %lld; this release reads version %u",
				    (long long)version, UNDO_VERSION);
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

	err = textfile_read(file->path, SNAPSHOT_MAX_SIZE, &text, error) ?:
	      undo_file_parse(file, text, error);
	free(text);
	return err;
}

int undo_file_store(struct undo_file *file, struct steward_error *error)
{
	char *text;
	int err;

	if (!file->snapshot.count)
		return file->path ? store_remove(file->path, error) : 0;

	err = file->path ? 0 : store_prepare(error) ?: claim_new_number(file, error);
	if (err)
		return err;
	text = undo_file_format(file);
	if (strlen(text) > SNAPSHOT_MAX_SIZE)
		err = steward_fail(error, -E2BIG, "%s would be above the limit of %u MiB",
				   file->path, SNAPSHOT_MAX_SIZE >> 20);
	else
		err = store_replace(file->path, text, error);
	free(text);
	return err;
}

void undo_file_free(struct undo_file *file)
{
	snapshot_free(&file->snapshot);
	free(file->path);
	free(file->began);
	free(file->device);
	*file = (struct undo_file){};
}
