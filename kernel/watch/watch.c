// SPDX-License-Identifier: GPL-2.0-only
/*
 * The watch's life on a port: its settings and its poll. A poll takes a sample,
 * gives it to the flap finder and then to the judge, and clears what has
 * saturated. Health is judged after each poll, and when someone asks for it.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "core/event.h"
#include "private.h"
#include "trap/trap.h"

/* How late a link event may be. The network core alone holds one back for a second. */
#define SETTLE_MS		1000
#define ROCE_SETTLE_MS		2000

/* A counter that leaps gives this many events, which is all that InfiniBand's can count. */
#define MAX_FLAP_EVENTS		255

#define CLEAR_TIMEOUT_MS	5000

static unsigned int poll_ms = STEWARD_DEFAULT_POLL_MS;
module_param(poll_ms, uint, 0444);
MODULE_PARM_DESC(poll_ms,
		 "Milliseconds between readings of a port's error counters (10 to 3600000, default 1000)");

static unsigned int peer_poll_ms = STEWARD_DEFAULT_PEER_POLL_MS;
module_param(peer_poll_ms, uint, 0444);
MODULE_PARM_DESC(peer_poll_ms,
		 "Milliseconds between readings of the far end's counters (0 for never, or 100 to 3600000, default 10000)");

static noinline_for_stack void announce_outage(struct steward_port *port,
					       const struct steward_outage *outage, u64 time_ms)
{
	unsigned int events = min_t(u64, outage->count, MAX_FLAP_EVENTS);
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   outage->over ? IB_STEWARD_WATCH_EVENT_KIND_LINK_FLAP :
					  IB_STEWARD_WATCH_EVENT_KIND_LINK_DOWN);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_DOWN_TIME_MS, time_ms);
	if (outage->over)
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_LENGTH_KNOWN, outage->timed);
	if (outage->over && outage->timed)
		steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_LENGTH_MS, outage->length_ms);
	steward_peer_name_in_event(port->watch, &event);
	while (events--)
		steward_event_record(port, &event, NULL);

	if (!outage->over)
		steward_port_log(warn, port, "link down");
	else if (outage->timed)
		steward_port_log(warn, port, "link flap of %llu ms", outage->length_ms);
	else
		steward_port_log(warn, port, "link flaps of unknown length: %llu", outage->count);
}

static void count_outage(struct steward_flaps *flaps, const struct steward_outage *outage)
{
	struct steward_watch *watch = container_of(flaps, struct steward_watch, flaps);
	u64 time_ms = steward_wall_ms(outage->down_ms);
	struct steward_flap_counts *counts = &watch->flap_counts;

	counts->last_down_ms = max(counts->last_down_ms, outage->down_ms);
	if (outage->over) {
		watch->outage_ms = max(watch->outage_ms, outage->length_ms);
		counts->flaps += outage->count;
		if (outage->timed)
			counts->total_ms += outage->length_ms;
		else
			counts->untimed += outage->count;
	}
	announce_outage(watch->port, outage, time_ms);
	if (outage->repeated)
		return;
	watch->near.counters[IB_STEWARD_COUNTER_LINK_DOWNS].total += outage->count;
	watch->outages += outage->count;
}

/* Tells @reading of the outages. Returns when the flap finder wants the next poll. */
static u64 find_flaps(struct steward_watch *watch, const struct steward_sample *sample, u64 downs,
		      struct steward_cable_reading *reading)
{
	const struct steward_outage *outage = &watch->flaps.outage;
	enum ib_port_state state = steward_watch_state(watch);
	struct steward_flap_poll poll = {
		.now_ms = watch->polled_ms,
		.downs = downs,
		.counting = sample->counts.bits[IB_STEWARD_COUNTER_LINK_DOWNS] &&
			    !steward_counts_stuck(&sample->counts, IB_STEWARD_COUNTER_LINK_DOWNS),
	};
	struct steward_link_event event;
	u64 next_ms;

	watch->outages = 0;
	watch->outage_ms = 0;
	while (kfifo_out_spinlocked(&watch->events, &event, 1, &watch->events_lock))
		steward_flaps_event(&watch->flaps, event.time_ms, event.active);
	poll.active = state == IB_PORT_NOP ? watch->flaps.active : steward_state_is_active(state);
	next_ms = steward_flaps_poll(&watch->flaps, &poll);

	reading->link.down = !poll.active;
	reading->outages = watch->outages;
	reading->outage_ms = watch->outage_ms;
	if (outage->count && poll.now_ms > outage->down_ms)
		reading->outage_ms = max(reading->outage_ms, poll.now_ms - outage->down_ms);
	return next_ms;
}

/* Regular polls keep their rhythm, whatever events and timer slack put between them. */
static void schedule_poll(struct steward_watch *watch, u64 latest_ms)
{
	u32 interval_ms = watch->settings.poll_ms;
	u64 now_ms = watch->polled_ms;
	unsigned long delay;

	if (watch->due_ms <= now_ms)
		watch->due_ms += interval_ms;
	if (watch->due_ms <= now_ms)
		watch->due_ms = now_ms + interval_ms;
	/* One more jiffy, since a timer counts the one that has already begun. */
	delay = msecs_to_jiffies(min(watch->due_ms, latest_ms) - now_ms) + 1;
	steward_work_queue(&watch->work, delay);
}

/* hfi1 clears only after it has shown the link as up, so the first reading may be too early. */
static void expect_link_up(struct steward_watch *watch)
{
	watch->link_up_reads = 2;
}

/* Returns when the flap finder wants the next poll. */
static u64 take_sample(struct steward_watch *watch, const struct steward_sample *sample)
{
	struct steward_counts *last = &watch->cable.ends[STEWARD_NEAR].counts;
	enum ib_steward_counter id = IB_STEWARD_COUNTER_LINK_DOWNS;
	bool downs_read = sample->counts.bits[id];
	struct steward_cable_reading reading = {};
	u64 downs, next_ms;

	/* Another network device, as when a bond forms, has a count of its own. */
	if (downs_read && watch->ifindex != sample->ifindex) {
		watch->ifindex = sample->ifindex;
		last->bits[id] = 0;
	}
	downs = steward_counts_rise(last, &sample->counts, id);
	if (downs)
		expect_link_up(watch);
	next_ms = find_flaps(watch, sample, downs, &reading);
	steward_counters_take_near(watch, sample, &reading);
	if (downs_read && watch->link_up_reads)
		watch->link_up_reads--;
	return next_ms;
}

static void note_active(struct steward_watch *watch)
{
	watch->cabled = true;
	/* Only the first time, or a link that keeps flapping would never leave its grace. */
	if (watch->first_active_ms)
		return;
	watch->first_active_ms = watch->polled_ms;
	if (watch->cable.bring_up_ms)
		watch->cable.bring_up_ms = watch->polled_ms;
}

/* Follows an attempt to clear the counters in @cleared. Returns those to clear now. */
static unsigned long poll_once(struct steward_watch *watch, unsigned long cleared)
{
	struct steward_sample sample = { .cleared = cleared };
	unsigned long to_clear;

	steward_sample_take(watch, &sample);

	mutex_lock(&watch->port->lock);
	watch->polled_ms = steward_now_ms();
	if (steward_state_is_active(steward_watch_state(watch)))
		note_active(watch);
	steward_standing_poll(watch);
	steward_sm_probe_poll(watch);
	steward_peer_poll(watch);
	schedule_poll(watch, take_sample(watch, &sample));
	to_clear = steward_counters_to_clear(watch, &sample);
	mutex_unlock(&watch->port->lock);
	return to_clear;
}

static void describe_clearing(struct steward_record *event, const char *note)
{
	steward_record_init(event, &steward_watch_event_schema);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   IB_STEWARD_WATCH_EVENT_KIND_PORT_CLEARED);
	if (note)
		steward_record_set_text(event, IB_STEWARD_A_WATCH_EVENT_NOTE, note);
}

static noinline_for_stack void announce_clearing(struct steward_port *port, const char *note)
{
	struct steward_record event;

	describe_clearing(&event, note);
	steward_event_record(port, &event, NULL);
}

static void finish_clearing(struct steward_watch *watch)
{
	mutex_lock(&watch->port->lock);
	if (watch->clearing) {
		steward_health_forget(watch);
		steward_peer_clear(watch);
		watch->settings.rehearse = 0;
		announce_clearing(watch->port, watch->clear_note);
		/* The waiter must see what steward_peer_clear() has set. */
		smp_store_release(&watch->clearing, false);
		wake_up(&watch->cleared);
	}
	mutex_unlock(&watch->port->lock);
}

static void watch_work(struct work_struct *work)
{
	struct steward_watch *watch = container_of(work, struct steward_watch, work.work);
	/* A request that comes during this poll gets the next, which reads all that went before. */
	bool clearing = READ_ONCE(watch->clearing);
	unsigned long to_clear;

	if (steward_port_dead(watch->port)) {
		wake_up(&watch->cleared);
		return;
	}
	to_clear = poll_once(watch, 0);
	if (to_clear) {
		steward_sample_clear(watch, to_clear);
		poll_once(watch, to_clear);
	}
	if (clearing)
		finish_clearing(watch);
	steward_health_review(watch);
}

static void watch_link_changed(struct steward_link_listener *listener, unsigned int changes)
{
	struct steward_watch *watch = container_of(listener, struct steward_watch, listener);

	steward_sampler_unsettle(watch);
	steward_peer_link_changed(watch, changes);
	if (changes & STEWARD_LINK_DOWN)
		expect_link_up(watch);
	if (changes & STEWARD_LINK_ACTIVE)
		steward_sampler_retry(watch);
}

/* The tracker merges events, and a flap's length needs each with its time. */
static void watch_event(struct steward_port *port, enum ib_event_type type)
{
	struct steward_link_event event = {
		.time_ms = steward_now_ms(),
		.active = type == IB_EVENT_PORT_ACTIVE,
	};
	struct steward_watch *watch = port->watch;

	if (!watch)
		return;
	if (type == IB_EVENT_PORT_ACTIVE || type == IB_EVENT_PORT_ERR)
		kfifo_in_spinlocked(&watch->events, &event, 1, &watch->events_lock);
	else if (type == IB_EVENT_DEVICE_FATAL)
		WRITE_ONCE(watch->fatal, true);
	else
		return;
	mod_delayed_work(steward_wq, &watch->work, 0);
}

static void note_setting(struct steward_watch *watch, unsigned int id, u32 value)
{
	struct steward_node_event event = {
		.kind = IB_STEWARD_NODE_EVENT_SETTINGS_CHANGED,
		.setting = steward_settings[id].name,
		.previous = *steward_setting(&watch->settings, id),
		.value = value,
	};

	if (id == IB_STEWARD_A_WATCH_SETTINGS_AUTO_TRAP)
		event.previous = steward_trap_get_auto(watch->port);
	if (value != event.previous)
		steward_event_record_node(watch->port, &event);
}

static void change_setting(struct steward_watch *watch, unsigned int id, u32 value)
{
	u32 *setting = steward_setting(&watch->settings, id);
	enum ib_steward_counter counter;

	note_setting(watch, id, value);
	if (id == IB_STEWARD_A_WATCH_SETTINGS_AUTO_TRAP)
		steward_trap_set_auto(watch->port, value);
	if (id == IB_STEWARD_A_WATCH_SETTINGS_IN_USE)
		watch->in_use_chosen = true;
	/* What an old threshold made of the errors no longer holds. */
	for (counter = 0; counter < STEWARD_COUNTERS; counter++) {
		if (steward_counters[counter].threshold_id == id && *setting != value)
			steward_counter_rearm(watch, counter);
	}
	if (id == IB_STEWARD_A_WATCH_SETTINGS_PEER_POLL_MS && *setting != value)
		steward_peer_ask_now(watch);
	*setting = value;
}

static void poll_now(struct steward_watch *watch)
{
	steward_sampler_unsettle(watch);
	steward_sampler_retry(watch);
	watch->due_ms = steward_now_ms();
	mod_delayed_work(steward_wq, &watch->work, 0);
}

int steward_watch_set(struct steward_port *port, const struct steward_record *settings,
		      struct steward_error *error)
{
	struct steward_watch *watch = port->watch;
	unsigned int id;
	int err;

	if (!watch)
		return steward_port_able(port, IB_STEWARD_ABILITY_COUNTERS, NULL, error);
	err = steward_watch_check_settings(settings, error);
	if (err)
		return err;

	mutex_lock(&port->lock);
	/* Periods that have run out stay so, even if they now grow. */
	steward_health_age(watch);
	steward_record_for_each(settings, id)
		change_setting(watch, id, steward_record_get(settings, id));
	poll_now(watch);
	mutex_unlock(&port->lock);
	return 0;
}

bool steward_watch_in_use_is_auto(struct steward_port *port)
{
	bool chosen;

	mutex_lock(&port->lock);
	chosen = port->watch->in_use_chosen;
	mutex_unlock(&port->lock);
	return !chosen;
}

void steward_watch_reset_in_use(struct steward_port *port)
{
	mutex_lock(&port->lock);
	change_setting(port->watch, IB_STEWARD_A_WATCH_SETTINGS_IN_USE, true);
	port->watch->in_use_chosen = false;
	poll_now(port->watch);
	mutex_unlock(&port->lock);
}

void steward_watch_set_sa_key(struct steward_port *port, u64 key)
{
	mutex_lock(&port->lock);
	if (port->watch->peer.sa_key != key)
		steward_peer_ask_now(port->watch);
	port->watch->peer.sa_key = key;
	mutex_unlock(&port->lock);
}

bool steward_watch_clear_absent(const char *device, u32 num, const char *note)
{
	struct steward_record event;

	if (!steward_evidence_forget_absent(device, num))
		return false;
	describe_clearing(&event, note);
	steward_event_record_absent(device, num, &event);
	return true;
}

/* The health that follows should not show a far counter whose clearing is on its way. */
static bool is_cleared(const struct steward_watch *watch)
{
	/* Pairs with finish_clearing(). */
	return !smp_load_acquire(&watch->clearing) && !READ_ONCE(watch->peer.unsticking);
}

/* The poll does the work, since only it may speak to the driver's agent. @note may be NULL. */
int steward_watch_clear(struct steward_port *port, const char *note, struct steward_error *error)
{
	struct steward_watch *watch = port->watch;
	bool done;

	if (!watch)
		return steward_port_able(port, IB_STEWARD_ABILITY_COUNTERS, NULL, error);

	if (mutex_lock_killable(&watch->clear_lock))
		return -EINTR;
	mutex_lock(&port->lock);
	watch->clear_note = note;
	WRITE_ONCE(watch->clearing, true);
	poll_now(watch);
	mutex_unlock(&port->lock);

	wait_event_timeout(watch->cleared, is_cleared(watch) || steward_port_dead(port),
			   msecs_to_jiffies(CLEAR_TIMEOUT_MS));

	mutex_lock(&port->lock);
	done = !watch->clearing;
	WRITE_ONCE(watch->clearing, false);
	mutex_unlock(&port->lock);
	mutex_unlock(&watch->clear_lock);
	if (!done && steward_port_dead(port))
		return steward_fail(error, -ENODEV, "the device has gone");
	if (!done)
		return steward_fail(error, -ETIMEDOUT, "the driver does not answer");
	return 0;
}

int steward_watch_leave_out(struct steward_port *port, struct steward_error *error)
{
	struct steward_watch *watch = port->watch;
	int err;

	if (!watch)
		return steward_port_able(port, IB_STEWARD_ABILITY_COUNTERS, NULL, error);
	err = steward_link_query(port, NULL, error);
	if (err)
		return err;

	mutex_lock(&port->lock);
	if (steward_watch_state(watch) == IB_PORT_DOWN) {
		watch->left_out = true;
		watch->cabled = false;
		watch->sm.guid = 0;
		watch->in_use_chosen &= !watch->settings.in_use;
		steward_evidence_changed();
		poll_now(watch);
	} else {
		err = steward_fail(error, -EISCONN, "its link is up");
	}
	mutex_unlock(&port->lock);
	return err;
}

void steward_watch_get_settings(struct steward_port *port, struct steward_watch_settings *settings)
{
	mutex_lock(&port->lock);
	*settings = port->watch->settings;
	settings->auto_trap = steward_trap_get_auto(port);
	settings->in_use = steward_watch_in_use(port->watch);
	mutex_unlock(&port->lock);
}

void steward_watch_get_flaps(struct steward_port *port, struct steward_flap_counts *counts)
{
	mutex_lock(&port->lock);
	*counts = port->watch->flap_counts;
	mutex_unlock(&port->lock);
}

void steward_watch_get_cable(struct steward_port *port, struct steward_cable_status *cable)
{
	const struct steward_peer *peer = &port->watch->peer;

	mutex_lock(&port->lock);
	cable->state = steward_peer_state(port->watch);
	cable->peer = *steward_peer_id(port->watch);
	cable->near = peer->own_reading;
	cable->far = peer->far_reading;
	mutex_unlock(&port->lock);
}

/* Needs no lock. */
void steward_watch_get_defaults(struct steward_port *port, struct steward_watch_settings *settings)
{
	steward_watch_default_settings(settings, port->kind);
	settings->poll_ms = poll_ms;
	settings->peer_poll_ms = peer_poll_ms;
	settings->auto_trap = steward_trap_default_auto();
}

static int watch_add(struct steward_port *port)
{
	struct steward_watch *watch;

	/* An mlx5 in switchdev mode has hundreds of other ports, nearly all unused. */
	if (steward_port_is_plane(port) || port->kind == IB_STEWARD_PORT_KIND_OTHER)
		return 0;
	watch = kvzalloc(sizeof(*watch), GFP_KERNEL);
	if (!watch)
		return -ENOMEM;
	watch->port = port;
	INIT_DELAYED_WORK(&watch->work, watch_work);
	INIT_DELAYED_WORK(&watch->peer.work, steward_peer_work);
	mutex_init(&watch->clear_lock);
	init_waitqueue_head(&watch->cleared);
	watch->listener.changed = watch_link_changed;
	spin_lock_init(&watch->events_lock);
	INIT_KFIFO(watch->events);
	steward_watch_get_defaults(port, &watch->settings);
	steward_counters_init(watch);
	watch->flaps.notify = count_outage;
	watch->flaps.settle_ms = rdma_protocol_ib(port->device, port->num) ? SETTLE_MS :
									     ROCE_SETTLE_MS;
	port->watch = watch;
	steward_evidence_adopt(watch);
	steward_link_listen(port, &watch->listener);
	steward_sm_probe_init(watch);

	mutex_lock(&port->lock);
	watch->flaps.active = steward_state_is_active(steward_watch_state(watch));
	/* A port that is already active is not being brought up. */
	if (!watch->flaps.active)
		watch->cable.bring_up_ms = steward_now_ms();
	steward_sampler_unsettle(watch);
	mutex_unlock(&port->lock);
	/* Here and now, so that every error after the load counts, and none before it. */
	poll_once(watch, 0);
	return 0;
}

/* No event and no user is left to start the poll, and cancelling stops it restarting itself. */
static void watch_remove(struct steward_port *port)
{
	if (!port->watch)
		return;
	cancel_delayed_work_sync(&port->watch->work);
	cancel_work_sync(&port->watch->sm.work);
	cancel_delayed_work_sync(&port->watch->peer.work);
	steward_evidence_leave(port->watch);
	steward_standing_leave(port->watch);
	kvfree_sensitive(port->watch, sizeof(*port->watch));
	port->watch = NULL;
}

static int watch_init(void)
{
	struct steward_error error;

	if (!steward_watch_check_setting(IB_STEWARD_A_WATCH_SETTINGS_POLL_MS, poll_ms, &error) &&
	    !steward_watch_check_setting(IB_STEWARD_A_WATCH_SETTINGS_PEER_POLL_MS, peer_poll_ms,
					 &error))
		return 0;
	pr_err(KBUILD_MODNAME ": %s\n", error.text);
	return -EINVAL;
}

const struct steward_feature steward_watch_feature = {
	.init = watch_init,
	.exit = steward_evidence_exit,
	.add = watch_add,
	.event = watch_event,
	.remove = watch_remove,
};
