// SPDX-License-Identifier: GPL-2.0-only
/* No memory that the tool releases holds a key. ASan shows us each block as it goes. */
#include <dlfcn.h>
#include <sys/mman.h>

#include "userspace/lib/format.h"
#include "userspace/lib/keys.h"
#include "stand_in.h"

#include "expect.h"

#define KEY		0x5ec2e75ec2e75ec2ULL
#define KEY_TEXT	"0x5ec2e75ec2e75ec2"
#define STATUS_LEAKED	99

static size_t (*size_of)(const void *block);
static bool key_is_printed;
static char *key_file;

static void on_malloc(const void *block, size_t size)
{
}

static void on_free(const void *block)
{
	static const wchar_t wide[] = L"" KEY_TEXT;
	static const u64 key = KEY;
	size_t size = size_of(block);

	if (memmem(block, size, &key, sizeof(key)) ||
	    memmem(block, size, wide, sizeof(wide) - sizeof(*wide)) ||
	    (!key_is_printed && memmem(block, size, KEY_TEXT, strlen(KEY_TEXT))))
		_exit(STATUS_LEAKED);
}

static int answer(u8 cmd)
{
	struct cc_state state = {};

	if (cmd != IB_STEWARD_CMD_JOB_GET)
		return reply_job_id();
	steward_record_set(cc_state_add(&state, IB_STEWARD_A_CC_STATE_KEY), IB_STEWARD_A_CC_KEY_KEY,
			   KEY);
	cc_state_add_entry(&state, 0);
	reply_cc_result(0, 0, &state);
	cc_state_free(&state);
	return reply_job_end(0);
}

/* Returns the path of a file that holds @bytes. */
static char *file_of_bytes(const void *bytes, size_t len)
{
	int fd = memfd_create("file", 0);

	if (write(fd, bytes, len) < 0)
		abort();
	return format("/dev/fd/%d", fd);
}

static char *file_of(const char *text)
{
	return file_of_bytes(text, strlen(text));
}

static bool watch_free(void)
{
	int (*install)(void *malloc_hook, void *free_hook);

	install = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
	size_of = dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size");
	stand_in = answer;
	key_file = file_of("# A comment\n" KEY_TEXT "\n");
	return install && install(on_malloc, on_free);
}

#define KEY_TEST(name)							\
	static void name##_watched(struct __test_metadata *_metadata);	\
	TEST(name)							\
	{								\
		if (watch_free())					\
			name##_watched(_metadata);			\
		else							\
			SKIP(, "it needs AddressSanitizer");		\
	}								\
	static void name##_watched(struct __test_metadata *_metadata)

static int leak(int argc, char **argv)
{
	free(strdup(argv[0]));
	return 0;
}

KEY_TEST(one_that_is_left_is_found)
{
	const struct command careless = { .arguments = "KEY", .run = leak };

	EXPECT_EQ(STATUS_LEAKED, run_command(careless, KEY_TEXT));
}

KEY_TEST(presented_in_a_request_that_grows)
{
	static char table[4000 * sizeof("0:0")];
	size_t i;

	for (i = 0; i < sizeof(table) - 1; i++)
		table[i] = "0:0,"[i % 4];
	EXPECT_EQ(0, run_command(cc_set_command, "--cc-key-file", key_file, "--m-key-file",
				 key_file, "self", "table", table));
}

KEY_TEST(in_a_table_that_grows)
{
	static char text[100 * sizeof("0x0002c90300000000 " KEY_TEXT "\n\n")];
	char *end = text, *file;
	int i;

	for (i = 100; i; i--)
		end += sprintf(end, "0x0002c903%08x " KEY_TEXT "\n\n", i);
	file = file_of(text);
	EXPECT_EQ(0, run_command(cc_set_command, "--m-key-file", file, "self", "table", "0:0"));
	free(file);
}

TEST(a_table_is_read_as_opensm_reads_it)
{
	char text[] = "0x0002c90300000002 0x0000000000000022\n\n"
		      "0x2c90300000001\t017  # octal\n"
		      "0x0002c90300000002 0x0000000000000099\n"
		      "783964675506179 0\n";
	struct key_table table = {};
	u64 key = 5;

	ASSERT_EQ(0, key_parse("file", text, &key, &table, NULL));
	EXPECT_EQ(5, key);
	ASSERT_EQ(3, table.count);
	EXPECT_EQ(15, *key_table_find(&table, 0x0002c90300000001));
	EXPECT_EQ(0x22, *key_table_find(&table, 0x0002c90300000002));
	EXPECT_EQ(0, *key_table_find(&table, 783964675506179));
	EXPECT_EQ(NULL, key_table_find(&table, 0x0002c90300000077));
	key_table_wipe(&table);
}

TEST(a_bad_line_is_named_and_not_quoted)
{
	static const char *const lines[] = {
		"0x0002c90300000002", "0x0002c90300000002 0xfeedz", "0x0002c90300000002 -1",
		"0x0002c90300000002 0x1feedfeedfeedfeed", "0x0002c90300000002 0xfeed 1", "7 0xfeed",
	};
	struct key_table table = {};
	struct steward_error error;
	char *text;
	u64 key;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		text = format("0x0002c90300000001 1\n\n%s\n", lines[i]);
		EXPECT_EQ(-EINVAL, key_parse("file", text, &key, &table, &error));
		EXPECT_HAS("file, line 3: ", error.text);
		EXPECT_EQ(NULL, strstr(error.text, "feed"));
		EXPECT_FALSE(table.given);
		free(text);
	}
}

KEY_TEST(installed)
{
	char *word = format("key=@%s", key_file);

	EXPECT_EQ(0, run_command(cc_set_command, "self", "key", word));
	EXPECT_EQ(0, run_command(ibccconfig_command, "-c", (char[]){ KEY_TEXT }, "CK", "7",
				 (char[]){ KEY_TEXT }, "0", "0", "0"));
	free(word);
}

KEY_TEST(in_a_profile)
{
	char *profile = file_of("cc_cct 0:0,0:1\ncc_key " KEY_TEXT "\n");

	EXPECT_EQ(0, run_command(cc_apply_command, profile));
	EXPECT_EQ(0, run_command(cc_hold_command, profile));
	free(profile);
}

KEY_TEST(in_utf16)
{
	static const u16 text[] = u"\ufeff" KEY_TEXT;
	char *file = file_of_bytes(text, sizeof(text) - sizeof(*text));

	EXPECT_EQ(0, run_command(cc_set_command, "--cc-key-file", file, "self", "table", "0:0"));
	free(file);
}

KEY_TEST(shown)
{
	key_is_printed = true;
	EXPECT_EQ(0, run_command(cc_get_command, "--show-key", "self"));
	EXPECT_HAS(KEY_TEXT, said);
}

TEST_HARNESS_MAIN
