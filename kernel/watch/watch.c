// SPDX-License-Identifier: GPL-2.0-only
/* The watch's life on a port: its settings and its poll. */
#include <linux/module.h>
#include <linux/slab.h>

#include "state.h"
#include "trap/trap.h"

/* How late a link event may be. The network core alone holds one back for a second. */
#define SETTLE_MS		1000
#define ROCE_SETTLE_MS		2000

/* An agent that has failed this often in a row is asked once in as many polls. */
#define AGENT_BACK_OFF		10

static unsigned int poll_ms = 1000;
module_param(poll_ms, uint, 0444);
MODULE_PARM_DESC(poll_ms,
		 "Milliseconds between readings of a port's error counters (10 to 3600000, default 1000)");

static const u32 defaults[IB_STEWARD_A_WATCH_SETTINGS_MAX + 1] = {
	[STEWARD_SETTING(WINDOW_S)] = 300,
	[STEWARD_SETTING(GRACE_S)] = 120,
	[STEWARD_SETTING(STABLE_S)] = 900,
	[STEWARD_SETTING(IN_USE)] = 1,
	[STEWARD_SETTING(LINK_INTEGRITY_ERRORS_THRESHOLD)] = 1,
	[STEWARD_SETTING(BUFFER_OVERRUNS_THRESHOLD)] = 1,
	[STEWARD_SETTING(SYMBOL_ERRORS_THRESHOLD)] = 100,
	[STEWARD_SETTING(LINK_RECOVERIES_THRESHOLD)] = 10,
	[STEWARD_SETTING(RECEIVE_ERRORS_THRESHOLD)] = 100,
	[STEWARD_SETTING(LINK_DOWNS_THRESHOLD)] = 3,
	[STEWARD_SETTING(PKEY_VIOLATIONS_THRESHOLD)] = 100,
	[STEWARD_SETTING(QKEY_VIOLATIONS_THRESHOLD)] = 100,
};

static void report_outage(struct steward_flaps *flaps, const struct steward_outage *outage)
{
	struct steward_watch *watch = container_of(flaps, struct steward_watch, flaps);

	if (outage->over) {
		watch->flap_count += outage->count;
		if (outage->timed)
			watch->flap_total_ms += outage->length_ms;
		else
			watch->untimed_flaps += outage->count;
	}
	steward_announce_outage(watch, outage);
	if (!outage->repeated)
		steward_counter_add(watch, IB_STEWARD_COUNTER_LINK_DOWNS, outage->count);
}

/* Returns when the flap finder wants the next poll. */
static u64 find_flaps(struct steward_watch *watch, u64 downs)
{
	const struct steward_counter *counter = &watch->counters[IB_STEWARD_COUNTER_LINK_DOWNS];
	struct steward_flap_poll poll = {
		.now_ms = watch->polled_ms,
		.downs = downs,
		.counting = counter->known && !counter->unreadable &&
			    !steward_counter_saturated(counter),
	};
	struct steward_link_event event;

	while (kfifo_out_spinlocked(&watch->events, &event, 1, &watch->events_lock))
		steward_flaps_event(&watch->flaps, event.time_ms, event.active);
	poll.active = watch->state == IB_PORT_NOP ? watch->flaps.active :
						    steward_state_is_active(watch->state);
	return steward_flaps_poll(&watch->flaps, &poll);
}

static void update_link(struct steward_watch *watch)
{
	const struct steward_sample *sample = &watch->sample;

	watch->state = sample->link_read ? sample->link.attr.state : IB_PORT_NOP;
	watch->rate_mbps = sample->link_read ? steward_link_rate_mbps(&sample->link) : 0;
	/* Only the first time, or a link that keeps flapping would never leave its grace. */
	if (!watch->been_active && steward_state_is_active(watch->state)) {
		watch->been_active = true;
		watch->bring_up_ms = watch->polled_ms;
	}
}

/* Regular polls keep their rhythm, whatever events and timer slack put between them. */
static void schedule_poll(struct steward_watch *watch, u64 latest_ms)
{
	u32 interval_ms = steward_watch_setting(watch, STEWARD_SETTING(POLL_MS));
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

/* Returns the counters that should now be cleared. */
static unsigned long digest_sample(struct steward_watch *watch, unsigned long cleared)
{
	unsigned long to_clear;
	u64 downs;

	mutex_lock(&watch->port->lock);
	watch->polled_ms = steward_watch_now_ms();
	update_link(watch);
	downs = steward_counters_update(watch, cleared);
	schedule_poll(watch, find_flaps(watch, downs));
	to_clear = steward_counters_to_clear(watch);
	mutex_unlock(&watch->port->lock);
	return to_clear;
}

/* A virtual function's agent never answers, and its driver may log each attempt. */
static void take_sample(struct steward_watch *watch)
{
	unsigned int failures = watch->agent_failures;

	steward_sample_take(watch->port, &watch->sample,
			    failures < AGENT_BACK_OFF || !(failures % AGENT_BACK_OFF));
	if (watch->sample.read & steward_sample_agent_counters(watch->port))
		watch->agent_failures = 0;
	else
		watch->agent_failures++;
}

static void poll_port(struct work_struct *work)
{
	struct steward_watch *watch = container_of(work, struct steward_watch, work.work);
	unsigned long to_clear;

	if (steward_port_dead(watch->port))
		return;
	take_sample(watch);
	to_clear = digest_sample(watch, 0);
	if (!to_clear)
		return;
	steward_sample_clear(watch->port, &watch->sample, to_clear);
	take_sample(watch);
	digest_sample(watch, to_clear);
}

static void change_setting(struct steward_watch *watch, unsigned int id, u32 value)
{
	if (id == STEWARD_SETTING(AUTO_TRAP)) {
		steward_trap_set_auto(watch->port, value);
		return;
	}
	/* What an old threshold made of the errors no longer holds. */
	if (id >= STEWARD_THRESHOLD_OF(0) && value != steward_watch_setting(watch, id)) {
		watch->counters[id - STEWARD_THRESHOLD_OF(0)].alarm_ms = 0;
		watch->counters[id - STEWARD_THRESHOLD_OF(0)].announced_ms = 0;
	}
	steward_record_set(&watch->settings, id, value);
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
	steward_counters_age(watch, steward_watch_now_ms());
	steward_record_for_each(settings, id)
		change_setting(watch, id, steward_record_get(settings, id));
	watch->due_ms = steward_watch_now_ms();
	mod_delayed_work(steward_wq, &watch->work, 0);
	mutex_unlock(&port->lock);
	return 0;
}

static void watch_event(struct steward_port *port, enum ib_event_type type)
{
	struct steward_link_event event = {
		.time_ms = steward_watch_now_ms(),
		.active = type == IB_EVENT_PORT_ACTIVE,
	};
	struct steward_watch *watch = port->watch;

	if (!watch)
		return;
	if (type == IB_EVENT_PORT_ACTIVE || type == IB_EVENT_PORT_ERR)
		kfifo_in_spinlocked(&watch->events, &event, 1, &watch->events_lock);
	else if (type != IB_EVENT_DEVICE_FATAL)
		return;
	mod_delayed_work(steward_wq, &watch->work, 0);
}

static void set_defaults(struct steward_watch *watch)
{
	unsigned int id;

	steward_record_init(&watch->settings, &steward_watch_settings_schema);
	for (id = 1; id < ARRAY_SIZE(defaults); id++)
		steward_record_set(&watch->settings, id, defaults[id]);
	steward_record_set(&watch->settings, STEWARD_SETTING(POLL_MS), poll_ms);
	for (id = 0; id < STEWARD_COUNTERS; id++)
		watch->counters[id].limit = steward_sample_limit(watch->port, id);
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
	INIT_DELAYED_WORK(&watch->work, poll_port);
	spin_lock_init(&watch->events_lock);
	INIT_KFIFO(watch->events);
	set_defaults(watch);
	watch->bring_up_ms = steward_watch_now_ms();
	watch->flaps.report = report_outage;
	watch->flaps.settle_ms = rdma_protocol_ib(port->device, port->num) ? SETTLE_MS :
									     ROCE_SETTLE_MS;
	port->watch = watch;

	/* Here and now, so that every error after the load counts, and none before it. */
	take_sample(watch);
	watch->flaps.active = watch->sample.link_read &&
			      steward_state_is_active(watch->sample.link.attr.state);
	digest_sample(watch, 0);
	return 0;
}

/* No event and no user is left to start the poll, and cancelling stops it restarting itself. */
static void watch_remove(struct steward_port *port)
{
	if (!port->watch)
		return;
	cancel_delayed_work_sync(&port->watch->work);
	kvfree(port->watch);
	port->watch = NULL;
}

static int watch_init(void)
{
	struct steward_error error;

	if (!steward_watch_check_setting(STEWARD_SETTING(POLL_MS), poll_ms, &error))
		return 0;
	pr_err(KBUILD_MODNAME ": %s\n", error.text);
	return -EINVAL;
}

const struct steward_feature steward_watch_feature = {
	.init = watch_init,
	.add = watch_add,
	.event = watch_event,
	.remove = watch_remove,
};
