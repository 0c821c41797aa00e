// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading the performance agents at both ends of the cable. Errors are counted by
 * the receiver, so what this port sends badly shows only at the far end. This port's
 * own agent is asked too, since firmware has counters that the driver's call lacks.
 *
 * A switch's LID can become another's without any sign at this port. So counts
 * that have changed are believed only once the SA has confirmed the LID. That is
 * asked at once if they matter, and otherwise every ten minutes. Discards blame
 * nobody, and are taken on trust unless they begin a warning.
 */
#include "mad/pma.h"
#include "private.h"

/* No subnet manager moves a LID sooner than this after it has confirmed it. */
#define CONFIRMED_MS	2000

#define WANTED_COUNTERS	(STEWARD_PERF_ERRORS | BIT(STEWARD_PERF_XMIT_WAIT) | \
			 BIT(STEWARD_PERF_FEC_UNCORRECTABLE))

static void begin_reading(struct steward_watch *watch, struct steward_perf_agent *agent,
			  const struct steward_addr *addr, u8 port)
{
	steward_xact_address(watch->peer.xact, addr);
	steward_perf_begin(&watch->peer.reader, agent, port, watch->cable.link.rate.speed,
			   WANTED_COUNTERS);
}

/* Returns whether the reader has sent another Get, whose answer goes to @again. */
static bool is_reading(struct steward_watch *watch, steward_peer_step *again)
{
	struct steward_perf_reader *reader = &watch->peer.reader;

	if (steward_perf_next(reader, watch->peer.xact)) {
		steward_peer_send(watch, again);
		return true;
	}
	if (reader->err)
		*reader->agent = (struct steward_perf_agent) {};
	return false;
}

/* This port's agent */

static void end_own_reading(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	peer->own_reading = peer->reader.reading;
	peer->widened = peer->stuck;
	steward_peer_own_read(watch, peer->reader.err);
}

static void go_on_reading_own(struct steward_watch *watch)
{
	if (!is_reading(watch, go_on_reading_own))
		end_own_reading(watch);
}

/* The agent of a multi-plane port answers for one plane, which is no twin of the driver's sum. */
void steward_peer_read_own(struct steward_watch *watch)
{
	const struct steward_link *link = steward_link_last(watch->port);
	struct steward_peer *peer = &watch->peer;
	struct steward_addr addr;
	int err;

	peer->stuck = peer->plane_count > 1 ? 0 : steward_counters_stuck(watch);
	err = steward_addr_node(watch->port, link, STEWARD_CLASS_PERF, link->attr.lid, 0, &addr,
				NULL);
	if (err) {
		peer->reader = (struct steward_perf_reader) { .err = err };
		return end_own_reading(watch);
	}
	begin_reading(watch, &peer->own_agent, &addr, watch->port->num);
	go_on_reading_own(watch);
}

/*
 * Adds to the driver's @sample what only this port's firmware has: FEC blocks,
 * discards, and the 64-bit twin of each counter that was stuck when it was asked.
 */
void steward_peer_complete_sample(const struct steward_watch *watch, struct steward_sample *sample)
{
	struct steward_counts *counts = &sample->counts, own;
	unsigned int id;

	steward_counts_of_perf(&own, &watch->peer.own_reading);
	for (id = 0; id < STEWARD_CABLE_COUNTERS; id++) {
		bool twin = (watch->peer.widened & BIT(id)) && own.bits[id] == 64 &&
			    steward_counts_stuck(counts, id);

		if (own.bits[id] && (twin || !(watch->sampler.pma_counters & BIT(id)))) {
			counts->values[id] = own.values[id];
			counts->bits[id] = own.bits[id];
		}
	}
}

/* The far end's agent */

/* Of PortCounters. An agent that has their wide twins gives those instead. */
static unsigned long stuck_counters(const struct steward_counts *counts)
{
	unsigned long stuck = 0;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (counts->bits[id] < 32 && steward_counts_stuck(counts, id))
			stuck |= BIT(id);
	}
	return stuck;
}

unsigned long steward_peer_stuck_counters(const struct steward_peer *peer)
{
	unsigned long stuck = 0;
	unsigned int i;

	for (i = 0; i < peer->plane_count; i++)
		stuck |= stuck_counters(&peer->planes[i].counts);
	return stuck;
}

unsigned long steward_peer_stuck_planes(const struct steward_watch *watch, unsigned int id)
{
	const struct steward_peer *peer = &watch->peer;
	unsigned long numbers = 0;
	unsigned int i;

	for (i = 0; i < peer->plane_count; i++) {
		if (steward_counts_stuck(&peer->planes[i].counts, id))
			numbers |= BIT(peer->planes[i].num);
	}
	return numbers;
}

static void end_far_reading(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	bool failed = hweight_long(peer->missed) == peer->plane_count;
	struct steward_end_reading reading = {
		.steady = peer->steady,
		.cleared = peer->cleared,
		.counts = peer->plane_count > 1 ? peer->sums : peer->planes[0].counts,
	};

	if (peer->plane_count > 1)
		reading.counts.partly_stuck = steward_peer_stuck_counters(peer);
	peer->unread = peer->missed;
	steward_peer_far_read(watch, failed ? NULL : &reading);
}

static void read_plane(struct steward_watch *watch);

static void end_plane(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (++peer->plane < peer->planes + peer->plane_count)
		read_plane(watch);
	else
		end_far_reading(watch);
}

static void miss_plane(struct steward_watch *watch, enum ib_steward_peer_state why)
{
	struct steward_peer *peer = &watch->peer;

	peer->state = why;
	peer->missed |= BIT(peer->plane->num);
	/* The other planes would fail in the same way, each one deeper in the stack. */
	while (peer->unsent && peer->plane + 1 < peer->planes + peer->plane_count)
		peer->missed |= BIT((++peer->plane)->num);
	end_plane(watch);
}

/* The judge sees the planes as one port, as the driver shows this end. */
static void believe_counters(struct steward_peer *peer, unsigned long ids)
{
	struct steward_plane *plane = peer->plane;
	struct steward_counts counts;
	unsigned int id;
	u64 rise;

	steward_counts_of_perf(&counts, &peer->reader.reading);
	for_each_set_bit(id, &ids, STEWARD_CABLE_COUNTERS) {
		rise = steward_counts_rise(&plane->counts, &counts, id);
		plane->counts.values[id] = counts.values[id];
		plane->counts.bits[id] = counts.bits[id];
		if (counts.bits[id])
			peer->sums.bits[id] = 64;
		peer->sums.values[id] += rise;
		if (rise)
			peer->faulty[id] |= BIT(plane->num);
	}
}

/* Managers that clear a port's errors mostly leave its 64-bit traffic counts alone. */
static u64 xmit_data_of(const struct steward_perf_reading *reading)
{
	if (reading->bits[STEWARD_PERF_XMIT_DATA] != 64)
		return 0;
	return reading->values[STEWARD_PERF_XMIT_DATA];
}

static void believe_plane(struct steward_watch *watch)
{
	watch->peer.plane->xmit_data = xmit_data_of(&watch->peer.reader.reading);
	believe_counters(&watch->peer, ULONG_MAX);
	end_plane(watch);
}

static void believe_discards(struct steward_watch *watch)
{
	believe_counters(&watch->peer, BIT(STEWARD_DISCARDS));
	end_plane(watch);
}

static unsigned long counters_to_clear(const struct steward_peer *peer)
{
	struct steward_counts counts;

	if (steward_now_ms() >= peer->clear_until_ms || peer->cleared_plane == peer->plane)
		return 0;
	steward_counts_of_perf(&counts, &peer->reader.reading);
	return stuck_counters(&counts);
}

/* Only the next reading tells whether it worked. */
static void clear_plane(struct steward_watch *watch, unsigned long counters)
{
	struct steward_peer *peer = &watch->peer;

	peer->cleared |= counters;
	peer->cleared_plane = peer->plane;
	steward_xact_address(peer->xact, &peer->plane->addr);
	steward_perf_prepare_clear(peer->xact, peer->plane->id.port,
				   steward_pma_select(&steward_pmas[STEWARD_WIRE_IB], counters));
	steward_peer_send(watch, read_plane);
}

static bool is_news(const struct steward_watch *watch)
{
	struct steward_judge judge = steward_watch_judge_now(watch);
	struct steward_counts counts;

	steward_counts_of_perf(&counts, &watch->peer.reader.reading);
	return steward_cable_is_far_news(&watch->cable, &judge, &watch->peer.plane->counts,
					 &counts);
}

static void got_owner(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	int err = steward_peer_check_owner(watch);
	unsigned long stuck = counters_to_clear(peer);

	if (err == -ESTALE)
		steward_peer_lid_moved(watch);
	else if (peer->reader.err)
		miss_plane(watch, IB_STEWARD_PEER_STATE_SILENT);
	else if (err && is_news(watch))
		miss_plane(watch, IB_STEWARD_PEER_STATE_NO_SA);
	else if (err)
		believe_discards(watch);
	else if (stuck)
		clear_plane(watch, stuck);
	else
		believe_plane(watch);
}

static bool is_just_confirmed(const struct steward_plane *plane)
{
	return steward_now_ms() - plane->confirmed_ms < CONFIRMED_MS;
}

static bool needs_confirming(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (counters_to_clear(peer))
		return true;
	if (is_just_confirmed(peer->plane))
		return false;
	/* An agent that falls silent may have another LID by now. */
	if (peer->reader.err && (peer->far.failures || !(peer->unread & BIT(peer->plane->num))))
		return true;
	return steward_peer_confirm_is_due(peer) || is_news(watch);
}

static void go_on_reading_plane(struct steward_watch *watch)
{
	const struct steward_perf_reading *reading = &watch->peer.reader.reading;
	struct steward_peer *peer = &watch->peer;
	struct steward_plane *plane = peer->plane;

	if (is_reading(watch, go_on_reading_plane))
		return;
	if (plane == peer->planes)
		peer->far_reading = *reading;
	peer->steady &= plane->xmit_data && xmit_data_of(reading) >= plane->xmit_data;

	if (needs_confirming(watch))
		steward_peer_ask_owner(watch, got_owner);
	else if (peer->reader.err)
		miss_plane(watch, IB_STEWARD_PEER_STATE_SILENT);
	else if (is_just_confirmed(plane))
		believe_plane(watch);
	else
		believe_discards(watch);
}

static void read_plane(struct steward_watch *watch)
{
	struct steward_plane *plane = watch->peer.plane;

	begin_reading(watch, &plane->agent, &plane->addr, plane->id.port);
	go_on_reading_plane(watch);
}

static void forget_old_faults(struct steward_watch *watch)
{
	struct steward_cable *cable = &watch->cable;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (!steward_cable_find(cable, IB_STEWARD_EVIDENCE_KIND_ERRORS, STEWARD_FAR, id) &&
		    !steward_cable_find(cable, IB_STEWARD_EVIDENCE_KIND_LONG_ERRORS, STEWARD_FAR,
					id))
			watch->peer.faulty[id] = 0;
	}
}

void steward_peer_read_far(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	peer->plane = peer->planes;
	peer->missed = 0;
	peer->cleared = 0;
	peer->cleared_plane = NULL;
	peer->steady = true;
	forget_old_faults(watch);
	read_plane(watch);
}
