// SPDX-License-Identifier: GPL-2.0-only
/* The tool's side of congestion control: key files, values, messages and the plot. */
#include "userspace/cc/show.h"
#include "userspace/cc/values.h"
#include "userspace/lib/keys.h"

#include <kselftest_harness.h>

static int parse_key_file(const char *text, u64 *key)
{
	char *copy = strdup(text);
	int err = key_parse("key", copy, key, NULL, &(struct steward_error){});

	free(copy);
	return err;
}

TEST(key_files)
{
	static const char *const bad[] = {
		"", "# 1\n", "1 2", "1\n2\n", "-1", "0x", "beef", "0x10000000000000000",
	};
	size_t i;
	u64 key;

	ASSERT_EQ(0, parse_key_file("# site\r\n\t0xffffffffffffffff # all ones\r\n\r\n", &key));
	EXPECT_EQ(U64_MAX, key);
	ASSERT_EQ(0, parse_key_file("12", &key));
	EXPECT_EQ(12, key);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_NE(0, parse_key_file(bad[i], &key)) TH_LOG("accepted '%s'", bad[i]);
}

static u64 sl_field(const struct cc_state *state, u32 sl, unsigned int id)
{
	const struct steward_record *record = cc_state_find_at(state, IB_STEWARD_A_CC_STATE_SL, sl);

	return record && steward_record_has(record, id) ? steward_record_get(record, id) : U64_MAX;
}

TEST(later_groups_add_to_earlier_ones)
{
	char *const words[] = { "timer=1", "sl=all", "min=2", "sl=3", "timer=4", NULL };
	struct cc_state state = {};

	ASSERT_EQ(0, cc_parse_values(IB_STEWARD_CC_ATTRIBUTE_CA, words, STEWARD_WIRE_IB, &state,
				     NULL));
	EXPECT_EQ(16, state.count);
	EXPECT_EQ(1, sl_field(&state, 15, IB_STEWARD_A_CC_SL_TIMER));
	EXPECT_EQ(4, sl_field(&state, 3, IB_STEWARD_A_CC_SL_TIMER));
	EXPECT_EQ(2, sl_field(&state, 3, IB_STEWARD_A_CC_SL_MIN));
	EXPECT_EQ(U64_MAX, sl_field(&state, 3, IB_STEWARD_A_CC_SL_INCREASE));
	cc_state_free(&state);
}

TEST(largest_table_and_one_more)
{
	static char text[IB_STEWARD_MAX_CC_TABLE * sizeof("3:16383")];
	static u16 entries[IB_STEWARD_MAX_CC_TABLE];
	char *const words[] = { text, NULL }, *const one_more[] = { "0:0", NULL };
	char *end = text;
	struct cc_state state = {};
	unsigned int seed = 1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(entries); i++) {
		entries[i] = rand_r(&seed);
		end += sprintf(end, "%s%u:%u", i ? "," : "", entries[i] >> 14, entries[i] & 16383);
	}
	ASSERT_EQ(0, cc_parse_values(IB_STEWARD_CC_ATTRIBUTE_TABLE, words, STEWARD_WIRE_IB, &state,
				     NULL));
	ASSERT_EQ(ARRAY_SIZE(entries), state.entry_count);
	EXPECT_EQ(0, memcmp(entries, state.entries, sizeof(entries)));
	EXPECT_EQ(-E2BIG, cc_parse_values(IB_STEWARD_CC_ATTRIBUTE_TABLE, one_more, STEWARD_WIRE_IB,
					  &state, NULL));
	cc_state_free(&state);
}

/* The caller frees the result. */
static char *plot(const char *locale, const u16 *entries, size_t count)
{
	FILE *terminal = stdout;
	size_t size;
	char *text;

	setenv("LC_ALL", locale, 1);
	stdout = open_memstream(&text, &size);
	cc_plot(entries, count);
	fclose(stdout);
	stdout = terminal;
	return text;
}

TEST(plot_divides_by_the_shift)
{
	static const u16 entries[] = { 0, 3 << 14 | 4, 1 << 14 | 8, 6, 8 };
	char *text = plot("C.UTF-8", entries, ARRAY_SIZE(entries));

	EXPECT_STREQ("delay (multiplier / 2^shift)\n"
		     "       8 │    █\n"
		     "         │    █\n"
		     "         │   ██\n"
		     "         │   ██\n"
		     "         │  ███\n"
		     "         │  ███\n"
		     "         │  ███\n"
		     "         │ ▄███\n"
		     "       0 └─────\n"
		     "   index  0   4\n", text);
	free(text);
}

TEST(plot_hides_no_spike_in_a_long_table)
{
	static u16 entries[IB_STEWARD_MAX_CC_TABLE] = { [300] = 16383 };
	char *text = plot("C", entries, ARRAY_SIZE(entries));

	EXPECT_NE(NULL, strstr(text, "\n   16383 | #\n"));
	EXPECT_NE(NULL, strstr(text, " 16319\n"));
	free(text);
}

TEST(no_plot_without_a_curve)
{
	static const u16 entries[] = { 5, 0, 0 };
	char *one = plot("C", entries, 1), *flat = plot("C", entries + 1, 2);

	EXPECT_STREQ("", one);
	EXPECT_STREQ("", flat);
	free(one);
	free(flat);
}

TEST_HARNESS_MAIN
