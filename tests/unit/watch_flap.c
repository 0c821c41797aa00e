// SPDX-License-Identifier: GPL-2.0-only
/* The flap finder, against the orders of events that a guest cannot be made to produce. */
#include "kernel/watch/flap.c"

#include <kselftest_harness.h>

#define SETTLE_MS	1000

FIXTURE(link) {
	struct steward_flaps flaps;
	struct steward_flap_poll port;
	struct steward_outage last;
	u64 wake_ms;
	u64 downs;
	u64 timed;
	u64 untimed;
};

typedef FIXTURE_DATA(link) link_t;

static void record(struct steward_flaps *flaps, const struct steward_outage *outage)
{
	link_t *link = (link_t *)flaps;

	link->last = *outage;
	if (!outage->repeated)
		link->downs += outage->count;
	if (outage->over)
		*(outage->timed ? &link->timed : &link->untimed) += outage->count;
}

FIXTURE_SETUP(link)
{
	self->flaps.report = record;
	self->flaps.settle_ms = SETTLE_MS;
	self->flaps.active = true;
	self->port = (struct steward_flap_poll) { .now_ms = 1, .counting = true, .active = true };
	self->wake_ms = U64_MAX;
}

FIXTURE_TEARDOWN(link)
{
}

static void poll_now(link_t *link)
{
	link->wake_ms = steward_flaps_poll(&link->flaps, &link->port);
	link->port.downs = 0;
}

/* Only the polls that the finder asks for happen. */
static void pass(link_t *link, u64 ms)
{
	u64 end_ms = link->port.now_ms + ms;

	while (link->wake_ms <= end_ms) {
		link->port.now_ms = link->wake_ms;
		poll_now(link);
	}
	link->port.now_ms = end_ms;
}

static void event(link_t *link, bool active)
{
	steward_flaps_event(&link->flaps, link->port.now_ms, active);
	poll_now(link);
}

static void drop(link_t *link)
{
	link->port.active = false;
	link->port.downs += link->port.counting;
}

static void settle(link_t *link)
{
	poll_now(link);
	pass(link, 10 * SETTLE_MS);
}

#define EXPECT_FLAPS(want_timed, want_untimed)				\
	do {								\
		settle(self);						\
		EXPECT_EQ(self->timed, want_timed);			\
		EXPECT_EQ(self->untimed, want_untimed);			\
		EXPECT_EQ(self->downs, (want_timed) + (want_untimed));	\
		EXPECT_EQ(self->wake_ms, U64_MAX);			\
	} while (0)

TEST_F(link, a_second_error_event_does_not_shorten_the_flap)
{
	drop(self);
	event(self, false);
	pass(self, 30);
	event(self, false);
	pass(self, 20);
	self->port.active = true;
	event(self, true);
	EXPECT_EQ(self->last.down_ms, 1);
	EXPECT_EQ(self->last.length_ms, 50);
	EXPECT_FLAPS(1, 0);
}

TEST_F(link, a_counter_ahead_of_the_events_adds_nothing)
{
	self->port.downs = 1;
	poll_now(self);
	pass(self, SETTLE_MS - 1);
	event(self, false);
	event(self, true);
	EXPECT_FLAPS(1, 0);
}

TEST_F(link, a_counter_behind_the_events_adds_nothing)
{
	event(self, false);
	event(self, true);
	pass(self, SETTLE_MS - 1);
	self->port.downs = 1;
	EXPECT_FLAPS(1, 0);
}

TEST_F(link, swapped_events_give_one_flap)
{
	self->port.downs = 1;
	event(self, true);
	event(self, false);
	EXPECT_FLAPS(0, 1);
}

TEST_F(link, an_overtaken_error_event_is_no_second_flap)
{
	self->port.downs = 1;
	event(self, false);
	event(self, true);
	event(self, false);
	EXPECT_FLAPS(1, 0);
}

TEST_F(link, a_lost_error_event_is_made_up_for_by_the_state)
{
	drop(self);
	settle(self);
	EXPECT_EQ(self->downs, 1);
	EXPECT_FALSE(self->last.over);
	EXPECT_EQ(self->last.down_ms, 1);
	self->port.active = true;
	event(self, true);
	EXPECT_FLAPS(0, 1);
}

TEST_F(link, an_outage_that_is_never_counted_hides_no_later_one)
{
	event(self, false);
	event(self, true);
	settle(self);
	self->port.downs = 1;
	EXPECT_FLAPS(1, 1);
}

TEST_F(link, a_counter_that_becomes_readable_again_repeats_nothing)
{
	self->port.counting = false;
	event(self, false);
	event(self, true);
	settle(self);
	self->port.counting = true;
	self->port.downs = 1;
	EXPECT_FLAPS(1, 0);
}

TEST_F(link, coming_up_for_the_first_time_is_no_flap)
{
	self->flaps.active = false;
	event(self, false);
	event(self, true);
	EXPECT_FLAPS(0, 0);
}

static void maybe_event(link_t *link, bool active, long lost_percent)
{
	if (random() % 100 >= lost_percent)
		event(link, active);
	else if (random() % 2)
		poll_now(link);
}

TEST_F(link, each_flap_is_found_once_whichever_events_are_lost)
{
	u64 flaps = 0;
	long round;

	srandom(1);
	for (round = 0; round < 2000; round++) {
		long lost_percent = round % 5 * 25, burst = 1 + random() % 20;

		for (; burst; burst--, flaps++) {
			drop(self);
			maybe_event(self, false, lost_percent);
			pass(self, random() % (random() % 10 ? 100 : 3000));
			self->port.active = true;
			maybe_event(self, true, lost_percent);
			pass(self, random() % (random() % 10 ? 100 : 3000));
		}
		settle(self);
		ASSERT_EQ(self->timed + self->untimed, flaps);
		ASSERT_EQ(self->downs, flaps);
	}
}

TEST_HARNESS_MAIN
