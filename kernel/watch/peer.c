// SPDX-License-Identifier: GPL-2.0-only
/*
 * The far end of the cable. Errors are counted by the receiver, so what this
 * port sends badly shows only there. The SA says which port that is, and its
 * performance agent gives the counters. This port's own agent is asked in the
 * same way, since firmware has counters that the driver's call lacks.
 *
 * A round is a chain of steps on one transaction: a look-up, the reading of this
 * port's agent, or that of the far end's.
 *
 * A switch's LID can become another's without any sign at this port. So counts
 * that have changed are believed only once the SA has confirmed the LID. That is
 * asked at once if they matter, and otherwise every ten minutes. Discards blame
 * nobody, and are taken on trust unless they begin a warning.
 */
#include "core/backoff.h"
#include "mad/pma.h"
#include "private.h"

/* Each LID has its turn, so however many ports come up at once, 200 a second ask the SA. */
#define TURN_MS			5
#define SETTLE_MS		1000
#define FIRST_RETRY_MS		(10 * MSEC_PER_SEC)
#define MAX_RETRY_MS		(600 * MSEC_PER_SEC)
/* Whole subnets hide it for good, and a port hears when its partitions change. */
#define MAX_HIDDEN_RETRY_MS	(3600 * MSEC_PER_SEC)
/* 16,000 idle ports ask the SA 32 questions a second for these two, and sm.c has the rest. */
#define LOOKUP_INTERVAL_MS	(6 * 3600 * MSEC_PER_SEC)
#define CONFIRM_INTERVAL_MS	(600 * MSEC_PER_SEC)
/* No subnet manager moves a LID sooner than this after it has confirmed it. */
#define CONFIRMED_MS		2000
#define RATE_RECHECKS		6
/* A clearing that could not be sent by then is no longer expected by anyone. */
#define CLEAR_MS		(60 * MSEC_PER_SEC)

#define WANTED_COUNTERS	(STEWARD_PERF_ERRORS | BIT(STEWARD_PERF_XMIT_WAIT) | \
			 BIT(STEWARD_PERF_FEC_UNCORRECTABLE))

/* After any of these, the far end may be another port or have another LID. */
#define ADDRESS_CHANGES	(STEWARD_LINK_DOWN | STEWARD_LINK_ACTIVE | STEWARD_LINK_LID | \
			 STEWARD_LINK_SM | STEWARD_LINK_REREGISTER | STEWARD_LINK_PKEY)

static u64 after_about(u32 ms)
{
	return steward_now_ms() + steward_jitter_ms(ms - ms / 10, ms + ms / 10);
}

static bool is_hidden(int err)
{
	return err == -ENOENT || err == -ENOKEY;
}

static void plan_errand(const struct steward_watch *watch, struct steward_errand *errand,
			int err, u32 interval_ms)
{
	u32 longest_ms = is_hidden(err) ? MAX_HIDDEN_RETRY_MS : MAX_RETRY_MS;

	if (err)
		interval_ms = max(steward_backoff_ms(FIRST_RETRY_MS, longest_ms, errand->failures),
				  watch->settings.peer_poll_ms);
	errand->failures = err ? errand->failures + 1 : 0;
	errand->due_ms = after_about(interval_ms);
}

/* A virtual function leaves the cable to its physical one, or each would ask the switch. */
static bool is_supported(const struct steward_watch *watch)
{
	return watch->port->kind == IB_STEWARD_PORT_KIND_INFINIBAND && watch->port->num &&
	       watch->near.has_pma;
}

static bool is_wanted(const struct steward_watch *watch)
{
	return watch->settings.peer_poll_ms && steward_watch_in_use(watch);
}

static bool can_ask(const struct steward_watch *watch)
{
	return is_supported(watch) && is_wanted(watch) && watch->sampler.pma_answered &&
	       steward_state_is_active(steward_watch_state(watch));
}

enum ib_steward_peer_state steward_peer_state(const struct steward_watch *watch)
{
	if (!is_supported(watch))
		return IB_STEWARD_PEER_STATE_UNSUPPORTED;
	if (!is_wanted(watch))
		return IB_STEWARD_PEER_STATE_OFF;
	return can_ask(watch) ? watch->peer.state : IB_STEWARD_PEER_STATE_WAITING;
}

void steward_peer_name_in_event(const struct steward_watch *watch, struct steward_record *event)
{
	const struct steward_peer_id *id = steward_peer_id(watch);

	if (!id->guid)
		return;
	steward_record_set_text(event, IB_STEWARD_A_WATCH_EVENT_PEER, id->description);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_PEER_GUID, id->guid);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_PEER_PORT, id->port);
}

static u64 next_round_ms(const struct steward_peer *peer)
{
	return min3(peer->lookup.due_ms, peer->own.due_ms,
		    peer->addressed ? peer->far.due_ms : U64_MAX);
}

static void end_round(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	steward_xact_free(peer->xact);
	peer->xact = NULL;
	if (!steward_port_dead(watch->port))
		steward_work_at(&peer->work, next_round_ms(peer));
}

static void step_done(struct steward_xact *xact)
{
	struct steward_watch *watch = xact->context;

	if (watch->peer.then && !steward_port_dead(watch->port))
		watch->peer.then(watch);
	else
		end_round(watch);
}

void steward_peer_send(struct steward_watch *watch, steward_peer_step *then)
{
	struct steward_xact *xact = watch->peer.xact;
	int err;

	watch->peer.then = then;
	err = steward_xact_submit(xact);
	watch->peer.unsent = err;
	if (err) {
		xact->result = err;
		then(watch);
	}
}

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
	plan_errand(watch, &peer->own, peer->reader.err, watch->settings.peer_poll_ms);
	end_round(watch);
}

static void go_on_reading_own(struct steward_watch *watch)
{
	if (!is_reading(watch, go_on_reading_own))
		end_own_reading(watch);
}

/* The agent of a multi-plane port answers for one plane, which is no twin of the driver's sum. */
static void read_own_agent(struct steward_watch *watch)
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

static void report_silence(struct steward_watch *watch, enum ib_steward_peer_state state)
{
	watch->peer.state = state;
	watch->peer.far_reading = (struct steward_perf_reading) {};
	steward_counters_take_far(watch, &(struct steward_end_reading) { .silent = true });
}

static void end_clearing(struct steward_watch *watch)
{
	watch->peer.clear_until_ms = 0;
	WRITE_ONCE(watch->peer.unsticking, false);
	wake_up(&watch->cleared);
}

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

static unsigned long stuck_on_any_plane(const struct steward_peer *peer)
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
		reading.counts.partly_stuck = stuck_on_any_plane(peer);
	peer->unread = peer->missed;
	/* However many planes it has, a port sends less than a MAD a second. */
	plan_errand(watch, &peer->far, failed ? -EIO : 0,
		    watch->settings.peer_poll_ms * DIV_ROUND_UP(peer->plane_count, 2));
	if (failed) {
		report_silence(watch, peer->state);
	} else {
		peer->state = IB_STEWARD_PEER_STATE_OK;
		steward_counters_take_far(watch, &reading);
		steward_counters_note_clearing(watch, STEWARD_FAR, peer->cleared);
		end_clearing(watch);
	}
	end_round(watch);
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

	if (err == -ESTALE) {
		peer->addressed = false;
		peer->far_reading = (struct steward_perf_reading) {};
		peer->lookup.due_ms = steward_now_ms();
		end_round(watch);
	} else if (peer->reader.err) {
		miss_plane(watch, IB_STEWARD_PEER_STATE_SILENT);
	} else if (err && is_news(watch)) {
		miss_plane(watch, IB_STEWARD_PEER_STATE_NO_SA);
	} else if (err) {
		believe_discards(watch);
	} else if (stuck) {
		clear_plane(watch, stuck);
	} else {
		believe_plane(watch);
	}
}

/* The planes take turns. */
static bool is_due_for_confirming(struct steward_peer *peer)
{
	const struct steward_plane *other;

	if (steward_now_ms() < peer->confirm_ms)
		return false;
	for (other = peer->planes; other < peer->planes + peer->plane_count; other++) {
		if (other->confirmed_ms < peer->plane->confirmed_ms)
			return false;
	}
	peer->confirm_ms = after_about(CONFIRM_INTERVAL_MS);
	return true;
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
	return is_due_for_confirming(peer) || is_news(watch);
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

static void read_far_end(struct steward_watch *watch)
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

/* Choosing the next round */

/* If both show a downgrade, it matters little that the driver's is the worse. */
static bool is_rate_in_dispute(const struct steward_recorded_rate *rate)
{
	u32 recorded_mbps = steward_rate_mbps(rate->active);

	if (recorded_mbps > steward_rate_mbps(rate->driver))
		return rate->rechecks && !steward_rate_is_below(rate->active, rate->enabled);
	return rate->rechecks && recorded_mbps < steward_rate_mbps(rate->driver);
}

void steward_peer_looked_up(struct steward_watch *watch, int err)
{
	struct steward_peer *peer = &watch->peer;
	u32 interval_ms = LOOKUP_INTERVAL_MS * peer->link_count;

	if (!err) {
		peer->addressed = true;
		if (peer->plane_count && peer->plane_count != peer->link_count)
			steward_cable_rebase(&watch->cable, STEWARD_FAR);
		peer->plane_count = peer->link_count;
		peer->confirm_ms = after_about(CONFIRM_INTERVAL_MS);
		if (peer->unlinked)
			interval_ms = CONFIRM_INTERVAL_MS;
		if (is_rate_in_dispute(&peer->rate))
			interval_ms = FIRST_RETRY_MS << (RATE_RECHECKS - peer->rate.rechecks--);
		else
			peer->rate.rechecks = 0;
	} else if (is_hidden(err)) {
		peer->addressed = false;
		report_silence(watch, IB_STEWARD_PEER_STATE_HIDDEN);
	} else if (!peer->addressed) {
		/* A silent SA takes nothing from an address that nothing has put in doubt. */
		report_silence(watch, IB_STEWARD_PEER_STATE_NO_SA);
	}
	plan_errand(watch, &peer->lookup, err, interval_ms);
	end_round(watch);
}

static void begin_round(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	u64 now_ms = steward_now_ms();
	struct steward_xact *xact;

	if (now_ms < next_round_ms(peer))
		return steward_work_at(&peer->work, next_round_ms(peer));

	xact = steward_xact_alloc(watch->port, step_done, watch);
	if (IS_ERR(xact))
		return steward_work_at(&peer->work, now_ms + FIRST_RETRY_MS);

	peer->xact = xact;
	if (now_ms >= peer->lookup.due_ms)
		steward_peer_look_up(watch);
	else if (peer->addressed && now_ms >= peer->far.due_ms)
		read_far_end(watch);
	else
		read_own_agent(watch);
}

void steward_peer_work(struct work_struct *work)
{
	struct steward_watch *watch = container_of(work, struct steward_watch, peer.work.work);

	mutex_lock(&watch->port->lock);
	if (!watch->peer.xact && !steward_port_dead(watch->port) && can_ask(watch))
		begin_round(watch);
	mutex_unlock(&watch->port->lock);
}

static void restart_at(struct steward_watch *watch, u64 when_ms)
{
	struct steward_peer *peer = &watch->peer;

	peer->lookup.due_ms = when_ms;
	peer->own.due_ms = when_ms;
	peer->far.due_ms = when_ms;
	/* An answer that is on its way may be the old port's. */
	peer->then = NULL;
	if (peer->xact)
		steward_xact_cancel(peer->xact);
	else
		steward_work_at(&peer->work, when_ms);
}

/* Begins anew when this port has its turn. */
static void restart(struct steward_watch *watch)
{
	const struct ib_port_attr *attr = &steward_link_last(watch->port)->attr;

	watch->peer.addressed = false;
	watch->peer.state = IB_STEWARD_PEER_STATE_WAITING;
	restart_at(watch, steward_now_ms() + (attr->lid >> attr->lmc) * TURN_MS +
			  steward_jitter_ms(SETTLE_MS, 2 * SETTLE_MS));
}

/* The far end's next reading is its first. */
static void rebase(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	unsigned int i;

	for (i = 0; i < peer->plane_count; i++)
		peer->planes[i].counts = (struct steward_counts) {};
	steward_cable_rebase(&watch->cable, STEWARD_FAR);
}

/* The SA learns of another rate only at its next sweep. */
static void follow_rate(struct steward_watch *watch)
{
	struct steward_rate driver = steward_link_rate(steward_link_last(watch->port));
	struct steward_recorded_rate *rate = &watch->peer.rate;

	if (!rate->driver.lanes || steward_rate_equal(rate->driver, driver))
		return;
	*rate = (struct steward_recorded_rate) { .rechecks = RATE_RECHECKS };
	restart(watch);
}

/* For the poll, which is the first to know that the port can be asked. */
void steward_peer_poll(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (peer->running != can_ask(watch)) {
		peer->running = !peer->running;
		restart(watch);
	}
	if (peer->running)
		follow_rate(watch);
	/* Only the link-down counter tells that one plane of several has gone. */
	if (peer->running && peer->numbers && watch->outages)
		restart(watch);
	if (!is_wanted(watch)) {
		peer->own_reading = (struct steward_perf_reading) {};
		peer->far_reading = (struct steward_perf_reading) {};
		peer->rate = (struct steward_recorded_rate) {};
		rebase(watch);
	}
}

void steward_peer_link_changed(struct steward_watch *watch, unsigned int changes)
{
	/* A link that trains anew may have other ends, or other settings. */
	if (changes & STEWARD_LINK_DOWN)
		watch->peer.rate.enabled = (struct steward_rate) {};
	if (watch->peer.running && (changes & ADDRESS_CHANGES))
		restart(watch);
}

/* Someone has asked for it, so neither the back-off nor this port's turn is waited for. */
void steward_peer_ask_now(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	peer->lookup.failures = 0;
	peer->own.failures = 0;
	peer->far.failures = 0;
	if (peer->running)
		restart_at(watch, steward_now_ms());
}

/* The one cause of a Set to the far end. */
void steward_peer_clear(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	WRITE_ONCE(peer->unsticking, peer->running && stuck_on_any_plane(peer));
	peer->clear_until_ms = steward_now_ms() + CLEAR_MS;
	rebase(watch);
	steward_peer_ask_now(watch);
}

/* Gives the judge its older evidence, without what another far end than today's has counted. */
void steward_peer_restore(struct steward_watch *watch, const struct steward_evidence *evidence)
{
	struct steward_peer_id *id = &watch->peer.planes[0].id;
	struct steward_baseline *far = &watch->cable.ends[STEWARD_FAR];
	bool moved;
	unsigned int i;

	if (!id->guid) {
		*id = evidence->peer;
		far->guid = id->guid;
		far->port = id->port;
	}
	moved = id->guid != evidence->peer.guid || id->port != evidence->peer.port;
	for (i = 0; i < evidence->count; i++) {
		if (!moved || !steward_evidence_item_needs_far_end(&evidence->items[i]))
			steward_cable_import(&watch->cable, &evidence->items[i]);
	}
}
