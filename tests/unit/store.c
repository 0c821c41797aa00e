// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "userspace/lib/format.h"
#include "userspace/lib/store.h"

#include "expect.h"

static struct steward_error error;
static char *scratch;

static void enter_scratch(void)
{
	scratch = format("/tmp/ibsteward-store.XXXXXX");
	if (!mkdtemp(scratch) || chdir(scratch))
		abort();
}

/* Returns how many files were in it. */
static size_t remove_scratch(void)
{
	glob_t found = {};
	size_t count;

	glob("*", 0, NULL, &found);
	for (count = 0; count < found.gl_pathc; count++)
		remove(found.gl_pathv[count]);
	globfree(&found);
	rmdir(scratch);
	return count;
}

static const char *text_in(int fd)
{
	static char text[64];

	memset(text, 0, sizeof(text));
	if (read(fd, text, sizeof(text) - 1) < 0)
		abort();
	close(fd);
	return text;
}

TEST(a_reader_has_the_old_file_or_the_new_one)
{
	struct stat status;
	int reader;

	enter_scratch();
	EXPECT_EQ(0, store_replace("file", "old and long", &error));
	reader = open("file", O_RDONLY);
	chmod("file", 0640);
	EXPECT_EQ(0, symlink("file", "link"));
	EXPECT_EQ(0, store_replace("link", "new", &error));
	EXPECT_STREQ("old and long", text_in(reader));
	EXPECT_STREQ("new", text_in(open("file", O_RDONLY)));
	stat("file", &status);
	EXPECT_EQ(0640, status.st_mode & 0777);
	EXPECT_EQ(2, remove_scratch());
}

TEST(a_write_that_fails_leaves_the_old_file_alone)
{
	struct rlimit before, small;
	int err;

	enter_scratch();
	EXPECT_EQ(0, store_replace("file", "old", &error));
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	small = (struct rlimit){ 4, before.rlim_max };
	setrlimit(RLIMIT_FSIZE, &small);
	err = store_replace("file", "more than fits", &error);
	setrlimit(RLIMIT_FSIZE, &before);
	EXPECT_EQ(-EFBIG, err);
	EXPECT_HAS("cannot write file: File too large", error.text);
	EXPECT_STREQ("old", text_in(open("file", O_RDONLY)));
	EXPECT_EQ(-ENOENT, store_replace("no/file", "", &error));
	EXPECT_EQ(1, remove_scratch());
}

TEST(a_pipe_is_not_replaced)
{
	int reader;

	enter_scratch();
	mkfifo("pipe", 0600);
	reader = open("pipe", O_RDONLY | O_NONBLOCK);
	EXPECT_EQ(0, store_replace("pipe", "text", &error));
	EXPECT_STREQ("text", text_in(reader));
	EXPECT_EQ(1, remove_scratch());
}

TEST(the_state_folder)
{
	char *path;

	unsetenv("IBSTEWARD_STATE_DIR");
	EXPECT_STREQ("/var/lib/ibsteward", store_dir());

	enter_scratch();
	setenv("IBSTEWARD_STATE_DIR", "state", true);
	path = store_path("file");
	EXPECT_EQ(0, store_prepare(&error) ?: store_prepare(&error));
	EXPECT_EQ(0, store_replace(path, "text", &error));
	EXPECT_STREQ("text", text_in(open("state/file", O_RDONLY)));
	EXPECT_EQ(0, store_remove(path, &error) ?: store_remove(path, &error));
	EXPECT_EQ(-1, access(path, F_OK));
	free(path);
	EXPECT_EQ(1, remove_scratch());
}

TEST_HARNESS_MAIN
