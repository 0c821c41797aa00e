// SPDX-License-Identifier: GPL-2.0-only
/* Durations and dates. The expected seconds are those of date(1). */
#include <kselftest_harness.h>

#include "userspace/lib/times.h"

#define NOW_S	1772373909ULL

static struct steward_error error;

static s64 duration(const char *text)
{
	u64 ms;

	return steward_text_duration("--for", text, &ms, &error) ?: (s64)ms;
}

static s64 moment_ms(const char *text)
{
	u64 ns;

	return moment_read("--since", text, NOW_S * NS_PER_S, &ns, &error) ?: (s64)(ns / NS_PER_MS);
}

TEST(durations)
{
	EXPECT_EQ(250, duration("250ms"));
	EXPECT_EQ(30000, duration("30s"));
	EXPECT_EQ(300000, duration("5m"));
	EXPECT_EQ(300000, duration("05min"));
	EXPECT_EQ(5400000, duration("1h30m"));
	EXPECT_EQ(315360000000, duration("3650d"));
}

TEST(bad_durations)
{
	static const char *const bad[] = { "", "30", "h", "-1s", " 1s", "1.5h", "1h30", "2w" };

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, duration(bad[i]));
	EXPECT_EQ(-ERANGE, duration("3650d1ms"));
	EXPECT_EQ(-ERANGE, duration("99999999999999999999999s"));
	EXPECT_STREQ("--for is too long: the limit is 3650d", error.text);
}

TEST(moments)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	EXPECT_EQ((s64)(NOW_S - 7200) * 1000, moment_ms("2h"));
	EXPECT_EQ(1772319600000, moment_ms("2026-03-01"));
	EXPECT_EQ(1772370300000, moment_ms("2026-03-01 14:05"));
	EXPECT_EQ(1782907500000, moment_ms("2026-07-01 14:05"));
	EXPECT_EQ(1772373909123, moment_ms("2026-03-01T14:05:09.123456Z"));
	EXPECT_EQ(1772391900000, moment_ms("2026-03-01T14:05-05:00"));
}

TEST(bad_moments)
{
	static const char *const bad[] = { "", "today", "2026-13-01", "2026-03-01 25:00",
					   "2026-03-01 14", "2026-03-01T14:05x" };

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, moment_ms(bad[i]));
	EXPECT_EQ(-ERANGE, moment_ms("26-03-01"));
	EXPECT_EQ(-ERANGE, moment_ms("2026-02-30"));
	EXPECT_STREQ("--since: that month has no day 30", error.text);
}

TEST_HARNESS_MAIN
