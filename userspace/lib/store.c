// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format.h"
#include "store.h"
#include "textfile.h"

#define STATE_DIR	"/var/lib/ibsteward"

const char *store_dir(void)
{
	const char *dir = getenv("IBSTEWARD_STATE_DIR");

	return dir && *dir ? dir : STATE_DIR;
}

char *store_path(const char *name)
{
	return format("%s/%s", store_dir(), name);
}

static int fail(struct steward_error *error, int err, const char *verb, const char *path)
{
	if (!err)
		return 0;
	return steward_fail(error, err, "cannot %s %s: %s", verb, path, path_strerror(path, -err));
}

/* A name is safe from a power cut only once its folder has been synced. */
static int sync_name(const char *path)
{
	char *copy = format("%s", path);
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int err = fd < 0 || fsync(fd) ? -errno : 0;

	if (fd >= 0)
		close(fd);
	free(copy);
	/* Some file systems cannot sync a folder, and a drop box cannot be opened. */
	return err == -EINVAL || err == -EACCES ? 0 : err;
}

/* Whatever the umask, since health needs no privilege. */
int store_prepare(struct steward_error *error)
{
	const char *dir = store_dir();
	bool created = !mkdir(dir, 0755);
	struct stat old;

	if ((!created && errno != EEXIST) || stat(dir, &old))
		return fail(error, -errno, "create", dir);
	if (S_ISDIR(old.st_mode) && (old.st_mode & 0011) != 0011)
		chmod(dir, (old.st_mode & 07777) | 0011);
	return created ? fail(error, sync_name(dir), "create", dir) : 0;
}

void store_lock(void)
{
	int folder = open(store_dir(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder >= 0)
		flock(folder, LOCK_EX);
}

/* Closes @fd, which is what open() returned. */
static int write_text(int fd, const char *text, bool sync)
{
	size_t left = strlen(text);
	ssize_t done;
	int err;

	if (fd < 0)
		return -errno;
	for (; left && (done = write(fd, text, left)) > 0; left -= done)
		text += done;
	err = left || (sync && fsync(fd)) ? -errno : 0;
	return close(fd) && !err ? -errno : err;
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static int write_and_rename(const char *path, const char *text, mode_t mode)
{
	char *draft = format("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	int err = write_text(fd, text, true);

	if (!err && (chmod(draft, mode) || rename(draft, path)))
		err = -errno;
	if (err && fd >= 0)
		unlink(draft);
	free(draft);
	if (err)
		return err;
	return sync_name(path);
}

int store_replace(const char *path, const char *text, struct steward_error *error)
{
	struct stat old;
	char *target;
	int err;

	if (stat(path, &old)) {
		err = write_and_rename(path, text, default_mode());
	} else if (S_ISREG(old.st_mode)) {
		target = realpath(path, NULL);
		err = target ? write_and_rename(target, text, old.st_mode & 0777) : -errno;
		free(target);
	} else {
		err = write_text(open(path, O_WRONLY | O_CLOEXEC), text, false);
	}
	return fail(error, err, "write", path);
}

int store_publish(const char *path, const char *text, struct steward_error *error)
{
	return fail(error, write_and_rename(path, text, 0644), "write", path);
}

int store_rename(const char *from, const char *to, struct steward_error *error)
{
	return fail(error, rename(from, to) ? -errno : sync_name(to), "rename", from);
}

int store_remove(const char *path, struct steward_error *error)
{
	if (!unlink(path))
		return fail(error, sync_name(path), "remove", path);
	return fail(error, errno == ENOENT ? 0 : -errno, "remove", path);
}
