// SPDX-License-Identifier: GPL-2.0-only
/*
 * One work item per port looks at the link and starts a check: a lane that
 * compares the port with its profile, and writes what differs if it may. Events
 * only bring the next check forward, since drivers lose them.
 */
#include <linux/slab.h>

#include "cc/drift.h"
#include "cc/hold.h"

/* A port whose driver would not tell its GUID may yet be an orphan's. */
#define ADOPTION_RETRY	HZ

#define CAUSE(name)	IB_STEWARD_HOLD_CAUSE_##name

struct check {
	struct steward_cc_plan plan;
	struct steward_cc_target target;
	struct steward_cc_lane lane;
	struct steward_profile *profile;
};

/**
 * struct steward_hold_port - a port's hold; the port's lock guards all but @heard
 * @port: which
 * @work: the next check
 * @heard: causes, as bits, that events have announced
 * @profile: or NULL
 * @check: in progress, perhaps for an earlier profile
 * @again: another was asked for meanwhile
 * @leaving: the port is about to be removed
 * @drift: how the port fares with @profile
 */
struct steward_hold_port {
	struct steward_port *port;
	struct delayed_work work;
	unsigned long heard;
	struct steward_profile *profile;
	struct check *check;
	bool again;
	bool leaving;
	struct steward_drift drift;
};

/* Never puts off a check that an event has asked for. */
static void schedule_check(struct steward_hold_port *hold)
{
	steward_work_queue(&hold->work, msecs_to_jiffies(steward_drift_pause_ms(&hold->drift)));
}

static void check_now(struct steward_hold_port *hold)
{
	mod_delayed_work(steward_wq, &hold->work, 0);
}

static void check_done(struct steward_cc_lane *lane)
{
	struct check *check = container_of(lane, struct check, lane);
	struct steward_hold_port *hold = check->plan.port->hold;

	/* A check that the link or the device went away under says nothing. */
	if (check->profile == hold->profile && !hold->leaving &&
	    !(hold->again && lane->outcome.failure))
		steward_drift_checked(&hold->drift, lane);
	if (hold->again)
		check_now(hold);
	else if (hold->profile)
		schedule_check(hold);

	hold->check = NULL;
	hold->again = false;
	steward_profile_put(check->profile);
	steward_cc_lane_destroy(lane);
	kfree_sensitive(check);
}

static int start_check(struct steward_hold_port *hold, const struct steward_link *link,
		       struct steward_error *error)
{
	const struct steward_hold_wish *wish = &hold->profile->wish;
	struct check *check = kzalloc(sizeof(*check), GFP_KERNEL);
	int err;

	if (!check)
		return steward_fail(error, -ENOMEM, "out of memory");
	check->target.state = wish->state;
	check->plan.options = wish->options;
	check->plan.options.by_type = true;
	check->plan.options.mode = steward_drift_mode(&hold->drift);
	err = steward_cc_plan_init(&check->plan, hold->port, link, error) ?:
	      steward_cc_target_check(&check->plan, &check->target, error) ?:
	      steward_cc_lane_init(&check->lane, &check->plan, check_done, error);
	if (err) {
		kfree_sensitive(check);
		return err;
	}

	check->profile = steward_profile_get(hold->profile);
	hold->check = check;
	if (steward_cc_lane_start(&check->lane, &check->target) == STEWARD_CC_DONE)
		check_done(&check->lane);
	return 0;
}

static void attach(struct steward_hold_port *hold, struct steward_profile *profile,
		   const struct steward_link *link, enum ib_steward_hold_cause cause)
{
	WRITE_ONCE(hold->profile, profile);
	steward_drift_init(&hold->drift, hold->port, profile, link, cause);
	WRITE_ONCE(hold->heard, cause == CAUSE(REQUEST) ? 0 : BIT(cause));
}

static void detach(struct steward_hold_port *hold)
{
	steward_profile_put(hold->profile);
	WRITE_ONCE(hold->profile, NULL);
	if (hold->check)
		steward_cc_lane_cancel(&hold->check->lane);
}

/* A RoCE port has no GUID until it has an address, so this is tried at each event. */
static void adopt(struct steward_hold_port *hold, const struct steward_link *link)
{
	struct steward_port *port = hold->port;
	struct steward_profile *profile;

	if (steward_port_able(port, IB_STEWARD_ABILITY_CC, NULL, NULL))
		return;
	profile = steward_profile_adopt(steward_link_guid(link), port->wire);
	if (profile)
		attach(hold, profile, link, CAUSE(DEVICE_ADDED));
}

static void look(struct steward_hold_port *hold, const struct steward_link *link, int err,
		 struct steward_error *error)
{
	err = err ?: steward_port_able(hold->port, IB_STEWARD_ABILITY_CC, link, error);
	if (!err) {
		steward_drift_up(&hold->drift, link, xchg(&hold->heard, 0));
		err = start_check(hold, link, error);
	}
	if (!err)
		return;

	if (err == -ENETDOWN)
		steward_drift_down(&hold->drift, error);
	else
		steward_drift_failed(&hold->drift, error);
	schedule_check(hold);
}

static void hold_work(struct work_struct *work)
{
	struct steward_hold_port *hold = container_of(work, struct steward_hold_port, work.work);
	struct steward_port *port = hold->port;
	struct steward_error error;
	struct steward_link link;
	int err = steward_port_query(port, &link, &error);

	mutex_lock(&port->lock);
	if (hold->profile && steward_profile_released(hold->profile))
		detach(hold);
	if (!hold->profile && !err)
		adopt(hold, &link);
	if (hold->check)
		hold->again = true;
	else if (hold->profile && !hold->leaving)
		look(hold, &link, err, &error);
	else if (err && !hold->leaving && steward_profile_any_orphan())
		steward_work_queue(&hold->work, ADOPTION_RETRY);
	mutex_unlock(&port->lock);
}

int steward_hold_set(struct steward_port *port, const struct steward_hold_wish *wish,
		     struct steward_error *error)
{
	struct steward_hold_port *hold = port->hold;
	struct steward_profile *profile;
	struct steward_link link;
	int err;

	if (wish->state->attributes & ~(STEWARD_CC_OF_HCA | STEWARD_CC_OF_SWITCH))
		return steward_fail(error, -EINVAL, "key and class-port-info cannot be held");
	err = steward_port_able(port, IB_STEWARD_ABILITY_CC, NULL, error) ?:
	      steward_port_query(port, &link, error);
	if (err)
		return err;
	if (!(wish->state->attributes &
	      (rdma_cap_ib_switch(port->device) ? STEWARD_CC_OF_SWITCH : STEWARD_CC_OF_HCA)))
		return steward_fail(error, -EINVAL,
				    "the profile has no setting for this type of node");
	if (!steward_link_guid(&link))
		return steward_fail(error, -ENETDOWN, "the port has no GUID yet to remember it by");

	profile = steward_profile_create(wish, steward_link_guid(&link), port->wire);
	if (!profile)
		return steward_fail(error, -ENOMEM, "out of memory");

	mutex_lock(&port->lock);
	detach(hold);
	attach(hold, profile, &link, CAUSE(REQUEST));
	check_now(hold);
	mutex_unlock(&port->lock);
	return 0;
}

unsigned int steward_hold_release(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;
	bool held;

	mutex_lock(&port->lock);
	held = hold->profile;
	if (held) {
		steward_drift_released(&hold->drift);
		detach(hold);
		cancel_delayed_work(&hold->work);
	}
	mutex_unlock(&port->lock);
	return held;
}

unsigned int steward_hold_release_all(void)
{
	unsigned int count = steward_profile_release_all();
	struct steward_port *port;
	unsigned long id;

	for (id = 0; (port = steward_port_get_next(&id)); id++) {
		count += steward_hold_release(port);
		steward_port_put(port);
	}
	return count;
}

bool steward_hold_status(struct steward_port *port, struct steward_record *status)
{
	bool held;

	mutex_lock(&port->lock);
	held = port->hold->profile;
	if (held)
		steward_drift_status(&port->hold->drift, status);
	mutex_unlock(&port->lock);
	return held;
}

static int hold_add(struct steward_port *port)
{
	struct steward_hold_port *hold = kzalloc(sizeof(*hold), GFP_KERNEL);

	if (!hold)
		return -ENOMEM;
	hold->port = port;
	INIT_DELAYED_WORK(&hold->work, hold_work);
	port->hold = hold;
	if (steward_profile_any_orphan())
		check_now(hold);
	return 0;
}

static void hold_event(struct steward_port *port, enum ib_event_type event)
{
	struct steward_hold_port *hold = port->hold;

	if (!READ_ONCE(hold->profile) && !steward_profile_any_orphan())
		return;
	if (event == IB_EVENT_PORT_ACTIVE)
		set_bit(CAUSE(PORT_UP), &hold->heard);
	else if (event == IB_EVENT_SM_CHANGE || event == IB_EVENT_CLIENT_REREGISTER ||
		 event == IB_EVENT_LID_CHANGE)
		set_bit(CAUSE(SM_CHANGE), &hold->heard);
	check_now(hold);
}

/* A check that waits for another port's writer has no transaction to end it. */
static void hold_leave(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;

	mutex_lock(&port->lock);
	hold->leaving = true;
	if (hold->check)
		steward_cc_lane_cancel(&hold->check->lane);
	mutex_unlock(&port->lock);
}

static void hold_remove(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;

	cancel_delayed_work_sync(&hold->work);
	if (hold->profile)
		steward_profile_orphan(hold->profile);
	kfree(hold);
}

static void hold_exit(void)
{
	steward_profile_release_all();
}

const struct steward_feature steward_hold_feature = {
	.exit = hold_exit,
	.add = hold_add,
	.event = hold_event,
	.leave = hold_leave,
	.remove = hold_remove,
};
