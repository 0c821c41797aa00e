// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the far end of the cable is asked, and how often while that fails. A round
 * is a chain of steps on one transaction. It either looks the far end up at the
 * SA (lookup.c), or reads its performance agent or this port's (agents.c).
 */
#include "core/backoff.h"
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
#define RATE_RECHECKS		6
/* A clearing that could not be sent by then is no longer expected by anyone. */
#define CLEAR_MS		(60 * MSEC_PER_SEC)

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

static void report_silence(struct steward_watch *watch, enum ib_steward_peer_state state)
{
	watch->peer.state = state;
	watch->peer.far_reading = (struct steward_perf_reading) {};
	steward_counters_take_far(watch, &(struct steward_end_reading) { .silent = true });
}

void steward_peer_own_read(struct steward_watch *watch, int err)
{
	plan_errand(watch, &watch->peer.own, err, watch->settings.peer_poll_ms);
	end_round(watch);
}

void steward_peer_far_read(struct steward_watch *watch, const struct steward_end_reading *reading)
{
	struct steward_peer *peer = &watch->peer;

	/* However many planes it has, a port sends less than a MAD a second. */
	plan_errand(watch, &peer->far, reading ? 0 : -EIO,
		    watch->settings.peer_poll_ms * DIV_ROUND_UP(peer->plane_count, 2));
	if (reading) {
		peer->state = IB_STEWARD_PEER_STATE_OK;
		steward_counters_take_far(watch, reading);
		steward_counters_note_clearing(watch, STEWARD_FAR, reading->cleared);
		peer->clear_until_ms = 0;
		WRITE_ONCE(peer->unsticking, false);
		wake_up(&watch->cleared);
	} else {
		report_silence(watch, peer->state);
	}
	end_round(watch);
}

void steward_peer_lid_moved(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	peer->addressed = false;
	peer->far_reading = (struct steward_perf_reading) {};
	peer->lookup.due_ms = steward_now_ms();
	end_round(watch);
}

/* The planes take turns. */
bool steward_peer_confirm_is_due(struct steward_peer *peer)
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
		steward_peer_read_far(watch);
	else
		steward_peer_read_own(watch);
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

	WRITE_ONCE(peer->unsticking, peer->running && steward_peer_stuck_counters(peer));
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
