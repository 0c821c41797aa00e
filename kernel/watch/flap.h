/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding each flap once, from three witnesses. Events give the times, but may
 * be late, out of order, merged or lost. The port's state and its link-down
 * counter make up for that, once the events have had time to arrive. Also
 * compiles on the host.
 */
#ifndef STEWARD_WATCH_FLAP_H
#define STEWARD_WATCH_FLAP_H

#include "schema/base.h"

/**
 * struct steward_outage - a link has gone down
 * @down_ms: when, or when that was noticed
 * @length_ms: if @over and @timed
 * @count: more than 1 if all that is known is how far the counter rose
 * @over: it has come back, which makes this a flap
 * @timed: events told when it began and, if it is over, when it ended
 * @repeated: it was reported before, when it was not yet over
 */
struct steward_outage {
	u64 down_ms;
	u64 length_ms;
	u64 count;
	bool over;
	bool timed;
	bool repeated;
};

/**
 * struct steward_flaps - what is believed of one link
 * @report: called when an outage is certain, and when it is over
 * @settle_ms: how late an event may be
 * @active: the belief
 * @outage: the present one, if its count is not 0
 * @doubt_until_ms: when to give in to a state that contradicts @active, or 0
 * @seen: outages accounted for
 * @counted: outages according to the counter
 * @compare_ms: when to compare the two, or 0
 * @seen_before: @seen, @settle_ms before that
 * @counted_before: likewise
 *
 * Set the first three and zero the rest.
 */
struct steward_flaps {
	void (*report)(struct steward_flaps *flaps, const struct steward_outage *outage);
	u32 settle_ms;
	bool active;

	struct steward_outage outage;
	u64 doubt_until_ms;
	u64 seen;
	u64 counted;
	u64 compare_ms;
	u64 seen_before;
	u64 counted_before;
};

/**
 * struct steward_flap_poll - what the port said when asked
 * @now_ms: when
 * @downs: how far its link-down counter has risen since the last poll
 * @counting: that counter is readable and not saturated
 * @active: its state
 */
struct steward_flap_poll {
	u64 now_ms;
	u64 downs;
	bool counting;
	bool active;
};

void steward_flaps_event(struct steward_flaps *flaps, u64 time_ms, bool active);
/* Returns when to poll again at the latest, or U64_MAX. */
u64 steward_flaps_poll(struct steward_flaps *flaps, const struct steward_flap_poll *poll);

#endif
