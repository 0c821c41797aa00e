// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/watch/window.c"

#include <kselftest_harness.h>

#define MINUTE_MS	60000

TEST(an_error_counts_for_exactly_the_window)
{
	struct steward_window window = {};

	steward_window_add(&window, 5000, MINUTE_MS, 3, true);
	steward_window_slide(&window, 5000 + MINUTE_MS - 1, MINUTE_MS);
	EXPECT_EQ(window.errors, 3);
	steward_window_slide(&window, 5000 + MINUTE_MS, MINUTE_MS);
	EXPECT_EQ(window.errors, 0);
	EXPECT_EQ(window.judged, 0);
}

TEST(forgiven_errors_are_counted_but_not_judged)
{
	struct steward_window window = {};

	steward_window_add(&window, 1000, MINUTE_MS, 7, false);
	steward_window_add(&window, 1001, MINUTE_MS, 2, true);
	EXPECT_EQ(window.errors, 9);
	EXPECT_EQ(window.judged, 2);
}

TEST(a_huge_rise_stops_at_the_largest_threshold)
{
	struct steward_window window = {};

	steward_window_add(&window, 1000, MINUTE_MS, U64_MAX, true);
	steward_window_add(&window, 1001, MINUTE_MS, 5, true);
	EXPECT_EQ(window.errors, U32_MAX);
	steward_window_slide(&window, 2 * MINUTE_MS, MINUTE_MS);
	EXPECT_EQ(window.errors, 0);
}

TEST(a_window_that_grows_loses_nothing)
{
	struct steward_window window = {};
	u64 now_ms, added = 0;

	for (now_ms = 1000; now_ms < 1999; now_ms++, added++)
		steward_window_add(&window, now_ms, 1000, 1, true);
	for (; now_ms < MINUTE_MS; now_ms += 100, added++)
		steward_window_add(&window, now_ms, MINUTE_MS, 1, true);
	EXPECT_EQ(window.errors, added);
	EXPECT_EQ(window.used, STEWARD_WINDOW_SLOTS);
}

static u64 errors_since(const u64 *times_ms, size_t count, u64 now_ms, u64 length_ms)
{
	u64 errors = 0;

	while (count && times_ms[--count] + length_ms > now_ms)
		errors++;
	return errors;
}

TEST(the_sum_is_never_short_and_at_most_a_step_late)
{
	static const u32 lengths_ms[] = { 1000, 7000, 300000, 604800000 };
	static u64 times_ms[3000];
	size_t which, i;

	srandom(1);
	for (which = 0; which < ARRAY_SIZE(lengths_ms); which++) {
		u32 length_ms = lengths_ms[which];
		u32 step_ms = DIV_ROUND_UP(length_ms, STEWARD_WINDOW_STEPS);
		struct steward_window window = {};
		u64 now_ms = 1;

		for (i = 0; i < ARRAY_SIZE(times_ms); i++) {
			now_ms += random() % (random() % 200 ? step_ms / 2 : length_ms);
			times_ms[i] = now_ms;
			steward_window_add(&window, now_ms, length_ms, 1, true);
			ASSERT_GE(window.errors, errors_since(times_ms, i + 1, now_ms, length_ms));
			ASSERT_LE(window.errors,
				  errors_since(times_ms, i + 1, now_ms, length_ms + step_ms));
		}
	}
}

TEST_HARNESS_MAIN
