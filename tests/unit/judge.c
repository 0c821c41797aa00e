// SPDX-License-Identifier: GPL-2.0-only
/* The judge's arithmetic and limits. The seeded lives test its rules together. */
#include "kernel/judge/judge.h"

#include <kselftest_harness.h>

#define SYMBOLS		IB_STEWARD_COUNTER_SYMBOL_ERRORS
#define DOWNS		IB_STEWARD_COUNTER_LINK_DOWNS
#define OK		IB_STEWARD_HEALTH_OK
#define WARNING		IB_STEWARD_HEALTH_WARNING
#define CRITICAL	IB_STEWARD_HEALTH_CRITICAL
#define HOUR_S		3600

static struct steward_finding findings[STEWARD_CABLE_FINDINGS];
static struct steward_watch_settings settings;
static struct steward_cable_reading reading;
static struct steward_judge judge;
static struct steward_cable cable;
static unsigned int count;

static enum ib_steward_health health(void)
{
	count = steward_cable_judge(&cable, &judge, findings);
	return steward_findings_health(findings, count);
}

static enum ib_steward_health read_after_ms(u64 ms)
{
	judge.now_ms += ms;
	steward_cable_update(&cable, &judge, &reading, NULL);
	return health();
}

static enum ib_steward_health read_after(u64 seconds)
{
	return read_after_ms(seconds * 1000);
}

static u64 *counter(enum steward_end end, unsigned int id)
{
	return &reading.ends[end].counts.values[id];
}

/* A sweep's cable with wide counters, not yet read. */
static void lay_cable(void)
{
	enum steward_end end;

	steward_watch_default_settings(&settings, IB_STEWARD_PORT_KIND_INFINIBAND);
	judge = (struct steward_judge) { &settings, IB_STEWARD_PORT_KIND_INFINIBAND, false, 1 };
	for (end = 0; end < STEWARD_ENDS; end++) {
		reading.ends[end].guid = 1 + end;
		reading.ends[end].port = 1;
		memset(reading.ends[end].counts.bits, 64, STEWARD_CABLE_COUNTERS);
	}
}

static void watch_for_a_day(void)
{
	lay_cable();
	read_after(0);
	read_after(24 * HOUR_S);
}

static u64 in_window(void)
{
	return steward_cable_in_window(&cable, &judge, STEWARD_NEAR, SYMBOLS);
}

TEST(a_sound_cable_has_no_items_and_a_bad_one_loses_them_in_time)
{
	watch_for_a_day();
	EXPECT_EQ(cable.count, 0);
	EXPECT_LT(steward_cable_size(&cable), 400);

	*counter(STEWARD_FAR, SYMBOLS) += 500;
	*counter(STEWARD_FAR, DOWNS) += 1;
	*counter(STEWARD_NEAR, DOWNS) += 1;
	EXPECT_EQ(read_after(300), CRITICAL);
	EXPECT_EQ(read_after(25 * HOUR_S), OK);
	EXPECT_EQ(cable.count, 0);
}

TEST(an_error_counts_for_exactly_the_window)
{
	watch_for_a_day();
	*counter(STEWARD_NEAR, SYMBOLS) += 3;
	read_after(1);
	read_after_ms(300000 - 1);
	EXPECT_EQ(in_window(), 3);
	read_after_ms(1);
	EXPECT_EQ(in_window(), 0);
}

static u64 errors_since(const u64 *times_ms, size_t total, u64 length_ms)
{
	u64 errors = 0;

	while (total && times_ms[--total] + length_ms > judge.now_ms)
		errors++;
	return errors;
}

TEST(the_sum_is_never_short_and_at_most_a_tenth_of_a_window_late)
{
	static const u32 windows_s[] = { 1, 7, 300, 604800 };
	static u64 times_ms[2000];
	size_t which, i;

	srandom(1);
	watch_for_a_day();
	for (which = 0; which < ARRAY_SIZE(windows_s); which++) {
		u64 length_ms = windows_s[which] * 1000ULL;

		read_after(2 * 604800);
		settings.window_s = windows_s[which];
		for (i = 0; i < ARRAY_SIZE(times_ms); i++) {
			read_after_ms(random() % (random() % 200 ? length_ms / 50 : length_ms));
			*counter(STEWARD_NEAR, SYMBOLS) += 1;
			read_after_ms(1);
			times_ms[i] = judge.now_ms;
			ASSERT_GE(in_window(), errors_since(times_ms, i + 1, length_ms));
			ASSERT_LE(in_window(), errors_since(times_ms, i + 1, length_ms * 11 / 10));
		}
	}
}

TEST(a_huge_rise_reaches_the_largest_threshold)
{
	watch_for_a_day();
	settings.thresholds[SYMBOLS] = U32_MAX;
	*counter(STEWARD_NEAR, SYMBOLS) = U64_MAX - 1;
	EXPECT_EQ(read_after(1), CRITICAL);
}

TEST(a_gap_widens_the_span_in_which_errors_came)
{
	watch_for_a_day();
	*counter(STEWARD_NEAR, SYMBOLS) += 110;
	EXPECT_EQ(read_after(10 * HOUR_S), WARNING);
	EXPECT_STREQ(findings[0].found, "110 in 36000 s");
	EXPECT_EQ(read_after(HOUR_S), OK);

	*counter(STEWARD_NEAR, SYMBOLS) += 1200;
	EXPECT_EQ(read_after(10 * HOUR_S), CRITICAL);
	EXPECT_EQ(findings[0].since_ms, judge.now_ms - 10 * HOUR_S * 1000);
}

TEST(errors_below_every_threshold_do_not_add_up_at_any_interval)
{
	static const u32 intervals_s[] = { 36, 288, 324, 1800, 3564 };
	size_t which, i;

	watch_for_a_day();
	for (which = 0; which < ARRAY_SIZE(intervals_s); which++) {
		for (i = 0; i < 300; i++) {
			*counter(STEWARD_NEAR, SYMBOLS) += intervals_s[which] / 36;
			ASSERT_EQ(read_after(intervals_s[which]), OK);
		}
	}
}

TEST(totals_are_at_most_a_warning_and_only_shared_link_downs_count)
{
	lay_cable();
	reading.totals = true;
	*counter(STEWARD_NEAR, IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS) = 1000000;
	*counter(STEWARD_FAR, DOWNS) = 9;
	EXPECT_EQ(read_after(0), WARNING);
	EXPECT_EQ(count, 1);
	EXPECT_EQ(read_after(300), OK);
}

TEST(a_pace_warns_only_while_the_cable_is_new)
{
	lay_cable();
	read_after(0);
	*counter(STEWARD_NEAR, SYMBOLS) += 9;
	EXPECT_EQ(read_after(1), OK);
	*counter(STEWARD_NEAR, SYMBOLS) += 81;
	EXPECT_EQ(read_after(29), WARNING);
	EXPECT_STREQ(findings[0].found, "90 in 30 s");

	read_after(2 * HOUR_S);
	*counter(STEWARD_NEAR, SYMBOLS) += 90;
	EXPECT_EQ(read_after(30), OK);
}

TEST(a_clearing_warns_only_if_it_hides_much)
{
	watch_for_a_day();
	*counter(STEWARD_FAR, SYMBOLS) = 5;
	read_after(10);
	*counter(STEWARD_FAR, SYMBOLS) = 2;
	EXPECT_EQ(read_after(10), OK);
	*counter(STEWARD_FAR, SYMBOLS) = 0;
	EXPECT_EQ(read_after(31), WARNING);
}

TEST(an_ethernet_link_remembers_its_best_rate_and_is_never_downgraded)
{
	lay_cable();
	judge.kind = IB_STEWARD_PORT_KIND_ROCE;
	reading.link = (struct steward_link_reading) { false, 100000, { 4, STEWARD_SPEED_EDR } };
	read_after(0);
	reading.link = (struct steward_link_reading) { false, 25000, { 1, STEWARD_SPEED_EDR } };
	EXPECT_EQ(read_after(1), OK);
	EXPECT_EQ(cable.best_mbps, 100000);
}

static void set_silent(enum steward_end end, bool silent)
{
	reading.ends[end].silent = silent;
	memset(reading.ends[end].counts.bits, silent ? 0 : 64, STEWARD_CABLE_COUNTERS);
}

TEST(a_reboot_that_was_seen_stays_one_though_the_switch_is_cleared_before_it_answers)
{
	watch_for_a_day();
	set_silent(STEWARD_FAR, true);
	reading.link.down = true;
	read_after(300);
	reading.link.down = false;
	*counter(STEWARD_NEAR, SYMBOLS) += 875;
	EXPECT_EQ(read_after(300), WARNING);
	set_silent(STEWARD_FAR, false);
	EXPECT_NE(read_after(300), CRITICAL);
	EXPECT_EQ(read_after(900), OK);
}

TEST(a_silent_switch_may_show_a_restart_though_its_link_downs_were_stuck)
{
	lay_cable();
	reading.ends[STEWARD_FAR].counts.bits[DOWNS] = 8;
	*counter(STEWARD_FAR, DOWNS) = 255;
	read_after(0);
	set_silent(STEWARD_FAR, true);
	*counter(STEWARD_NEAR, DOWNS) = 3;
	read_after(300);
	read_after(HOUR_S);
	set_silent(STEWARD_FAR, false);
	reading.ends[STEWARD_FAR].counts.bits[DOWNS] = 8;
	reading.ends[STEWARD_FAR].restarted = true;
	*counter(STEWARD_FAR, DOWNS) = 2;
	read_after(300);
	reading.ends[STEWARD_FAR].restarted = false;
	EXPECT_EQ(read_after(900), OK);
}

TEST(a_far_end_that_is_first_read_as_it_returns_may_still_bounce_or_fall_silent)
{
	lay_cable();
	judge.local = true;
	set_silent(STEWARD_FAR, true);
	read_after(0);
	reading.outages = 1;
	reading.outage_ms = 200000;
	read_after(HOUR_S);
	set_silent(STEWARD_FAR, false);
	reading.outage_ms = 4000;
	read_after(10);
	read_after(10);
	EXPECT_EQ(read_after(10), WARNING);

	reading.outages = 0;
	reading.outage_ms = 0;
	set_silent(STEWARD_FAR, true);
	read_after(10);
	ASSERT_EQ(read_after(HOUR_S), WARNING);
	EXPECT_EQ(findings[0].kind, IB_STEWARD_FINDING_KIND_PEER);
}

TEST(errors_of_every_sort_for_a_day_stay_within_the_limits)
{
	static struct steward_evidence_item items[STEWARD_CABLE_ITEMS + 2];
	unsigned int id, step, most = 0;

	watch_for_a_day();
	for (step = 0; step < 3000; step++) {
		/* Outages that nothing settles, so that items pile up. */
		reading.link.down = step > 1500;
		reading.ends[STEWARD_NEAR].counts.bits[DOWNS] = reading.link.down ? 0 : 64;
		for (id = 0; id < STEWARD_ENDS * STEWARD_CABLE_COUNTERS; id++)
			*counter(id % STEWARD_ENDS, id / STEWARD_ENDS) += 50;
		ASSERT_EQ(read_after(16), CRITICAL);
		most = max(most, cable.count);
	}
	EXPECT_EQ(most, STEWARD_CABLE_ITEMS);
	EXPECT_LE(steward_cable_export(&cable, items), ARRAY_SIZE(items));
}

TEST(a_verdict_outlasts_its_baselines_and_the_start_of_the_clock)
{
	static struct steward_evidence_item items[STEWARD_CABLE_ITEMS + 2];
	unsigned int exported, i;

	watch_for_a_day();
	*counter(STEWARD_FAR, SYMBOLS) += 130;
	EXPECT_EQ(read_after(10), CRITICAL);
	exported = steward_cable_export(&cable, items);

	memset(&cable, 0, sizeof(cable));
	for (i = 0; i < exported; i++) {
		items[i].time_ms -= judge.now_ms + 60000;
		ASSERT_TRUE(steward_evidence_item_is_valid(&items[i]));
		ASSERT_TRUE(steward_cable_import(&cable, &items[i]));
	}
	judge.now_ms = 1;
	EXPECT_EQ(read_after(0), CRITICAL);
	EXPECT_EQ(read_after(HOUR_S - 61), CRITICAL);
	EXPECT_EQ(read_after(1), OK);
}

TEST_HARNESS_MAIN
