// SPDX-License-Identifier: GPL-2.0-only
/* The flap finder, against the orders of events that a guest cannot be made to produce. */
#include "kernel/watch/flap.c"

#include <kselftest_harness.h>

#define SETTLE_MS	1000

static void record(struct steward_flaps *flaps, const struct steward_outage *outage);

/* Each test runs in a process of its own, and so begins with these. */
static struct steward_flaps flaps = { .notify = record, .settle_ms = SETTLE_MS, .active = true };
static struct steward_flap_poll port = { .now_ms = 1, .counting = true, .active = true };
static struct steward_outage last;
static u64 wake_ms = U64_MAX;
static u64 downs, timed, untimed;

static void record(struct steward_flaps *flaps, const struct steward_outage *outage)
{
	last = *outage;
	if (!outage->repeated)
		downs += outage->count;
	if (outage->over)
		*(outage->timed ? &timed : &untimed) += outage->count;
}

static void poll_now(void)
{
	wake_ms = steward_flaps_poll(&flaps, &port);
	port.downs = 0;
}

/* Only the polls that the finder asks for happen. */
static void pass(u64 ms)
{
	u64 end_ms = port.now_ms + ms;

	while (wake_ms <= end_ms) {
		port.now_ms = wake_ms;
		poll_now();
	}
	port.now_ms = end_ms;
}

static void event(bool active)
{
	steward_flaps_event(&flaps, port.now_ms, active);
	poll_now();
}

static void drop(void)
{
	port.active = false;
	port.downs += port.counting;
}

static void settle(void)
{
	poll_now();
	pass(10 * SETTLE_MS);
}

#define EXPECT_FLAPS(want_timed, want_untimed)			\
	do {							\
		settle();					\
		EXPECT_EQ(timed, want_timed);			\
		EXPECT_EQ(untimed, want_untimed);		\
		EXPECT_EQ(downs, timed + untimed);		\
		EXPECT_EQ(wake_ms, U64_MAX);			\
	} while (0)

TEST(a_second_error_event_does_not_shorten_the_flap)
{
	drop();
	event(false);
	pass(30);
	event(false);
	pass(20);
	port.active = true;
	event(true);
	EXPECT_EQ(last.down_ms, 1);
	EXPECT_EQ(last.length_ms, 50);
	EXPECT_FLAPS(1, 0);
}

TEST(a_counter_ahead_of_the_events_adds_nothing)
{
	port.downs = 1;
	poll_now();
	pass(SETTLE_MS - 1);
	event(false);
	event(true);
	EXPECT_FLAPS(1, 0);
}

TEST(a_counter_behind_the_events_adds_nothing)
{
	event(false);
	event(true);
	pass(SETTLE_MS - 1);
	port.downs = 1;
	EXPECT_FLAPS(1, 0);
}

TEST(swapped_events_give_one_flap)
{
	port.downs = 1;
	event(true);
	event(false);
	EXPECT_FLAPS(0, 1);
}

TEST(an_overtaken_error_event_is_no_second_flap)
{
	port.downs = 1;
	event(false);
	event(true);
	event(false);
	EXPECT_FLAPS(1, 0);
}

TEST(a_lost_error_event_is_made_up_for_by_the_state)
{
	drop();
	settle();
	EXPECT_EQ(downs, 1);
	EXPECT_FALSE(last.over);
	EXPECT_EQ(last.down_ms, 1);
	port.active = true;
	event(true);
	EXPECT_FLAPS(0, 1);
}

TEST(an_outage_that_is_never_counted_hides_no_later_one)
{
	event(false);
	event(true);
	settle();
	port.downs = 1;
	EXPECT_FLAPS(1, 1);
}

TEST(a_counter_that_becomes_readable_again_repeats_nothing)
{
	port.counting = false;
	event(false);
	event(true);
	settle();
	port.counting = true;
	port.downs = 1;
	EXPECT_FLAPS(1, 0);
}

TEST(coming_up_for_the_first_time_is_no_flap)
{
	flaps.active = false;
	event(false);
	event(true);
	EXPECT_FLAPS(0, 0);
}

static void maybe_event(bool active, long lost_percent)
{
	if (random() % 100 >= lost_percent)
		event(active);
	else if (random() % 2)
		poll_now();
}

TEST(each_flap_is_found_once_whichever_events_are_lost)
{
	u64 made = 0;
	long round;

	srandom(1);
	for (round = 0; round < 2000; round++) {
		long lost_percent = round % 5 * 25, burst = 1 + random() % 20;

		for (; burst; burst--, made++) {
			drop();
			maybe_event(false, lost_percent);
			pass(random() % (random() % 10 ? 100 : 3000));
			port.active = true;
			maybe_event(true, lost_percent);
			pass(random() % (random() % 10 ? 100 : 3000));
		}
		settle();
		ASSERT_EQ(timed + untimed, made);
		ASSERT_EQ(downs, made);
	}
}

TEST_HARNESS_MAIN
