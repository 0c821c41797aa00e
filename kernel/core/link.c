// SPDX-License-Identifier: GPL-2.0-only
/*
 * A port query costs mlx5 five firmware commands, and most RoCE drivers the
 * RTNL. Yet events alone will not do: they can be lost, and few drivers raise
 * one when the subnet manager moves. So each event causes a query, a feature
 * says how old an answer it can bear, and every answer serves them all.
 */
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "event.h"
#include "link.h"

/* The changes that come with a new or restarted subnet manager, or that could hide one. */
#define SM_CHANGES	(STEWARD_LINK_DOWN | STEWARD_LINK_ACTIVE | STEWARD_LINK_LID | \
			 STEWARD_LINK_SM | STEWARD_LINK_REREGISTER)
/* Announced only to cause a query. */
#define QUERY_WANTED	BIT(30)

/* What is known of a port's link. The port's lock guards all from @listeners on. */
struct steward_link_tracker {
	struct steward_port *port;
	/* Queries after an event, and at the listeners' shortest interval. */
	struct delayed_work work;
	atomic_t announced;	/* changes that events have told of since the last query began */
	atomic64_t sm_changed;	/* when one of SM_CHANGES was last told of or found */
	/*
	 * Keeps answers in order. Taken before the port's lock. @queried_ms, @err and
	 * @link are written under both, so either will do to read them.
	 */
	struct mutex query_lock;

	struct list_head listeners;
	ktime_t query_began;	/* when the last query that succeeded began */
	u64 queried_ms;		/* when the last query ended */
	int err;		/* of that query */
	struct steward_link link;	/* from the last query that succeeded */
	/* The last that was not 0, since a port that is down may have none. */
	u32 sm_lid;
};

static unsigned int change_of_event(enum ib_event_type event)
{
	switch (event) {
	case IB_EVENT_PORT_ERR:
		return STEWARD_LINK_DOWN;
	case IB_EVENT_PORT_ACTIVE:
		return STEWARD_LINK_ACTIVE;
	case IB_EVENT_LID_CHANGE:
		return STEWARD_LINK_LID;
	case IB_EVENT_SM_CHANGE:
		return STEWARD_LINK_SM;
	case IB_EVENT_CLIENT_REREGISTER:
		return STEWARD_LINK_REREGISTER;
	case IB_EVENT_PKEY_CHANGE:
		return STEWARD_LINK_PKEY;
	case IB_EVENT_GID_CHANGE:
		return STEWARD_LINK_GID;
	default:
		return STEWARD_LINK_OTHER;
	}
}

static unsigned int changes_between(const struct steward_link *old, const struct steward_link *new)
{
	const struct ib_port_attr *was = &old->attr, *is = &new->attr;
	unsigned int changes = 0;

	if (steward_state_is_active(was->state) != steward_state_is_active(is->state))
		changes |= steward_state_is_active(is->state) ? STEWARD_LINK_ACTIVE :
								STEWARD_LINK_DOWN;
	else if (was->state != is->state ||
		 steward_link_rate_mbps(old) != steward_link_rate_mbps(new))
		changes |= STEWARD_LINK_OTHER;
	if (was->lid != is->lid || was->lmc != is->lmc)
		changes |= STEWARD_LINK_LID;
	if (was->sm_lid != is->sm_lid || was->sm_sl != is->sm_sl)
		changes |= STEWARD_LINK_SM;
	if (memcmp(&old->gid, &new->gid, sizeof(new->gid)))
		changes |= STEWARD_LINK_GID;
	return changes;
}

static u32 shortest_interval_ms(struct steward_link_tracker *tracker)
{
	struct steward_link_listener *listener;
	u32 interval_ms = 0;

	list_for_each_entry(listener, &tracker->listeners, node)
		interval_ms = min_not_zero(interval_ms, listener->interval_ms);
	return interval_ms;
}

static void schedule_query(struct steward_link_tracker *tracker)
{
	u32 interval_ms = shortest_interval_ms(tracker);

	if (!interval_ms)
		return;
	steward_work_at(&tracker->work, tracker->queried_ms + interval_ms);
	/* That may have put off the run that an event had just asked for. */
	if (atomic_fetch_or(0, &tracker->announced))
		mod_delayed_work(steward_wq, &tracker->work, 0);
}

/* Never backwards: an event may have come during a query. */
static void note_sm_change(struct steward_link_tracker *tracker, ktime_t when)
{
	s64 last = atomic64_read(&tracker->sm_changed);

	while (last < when && !atomic64_try_cmpxchg(&tracker->sm_changed, &last, when))
		;
}

static void note_sm(struct steward_link_tracker *tracker, unsigned int changes)
{
	const struct ib_port_attr *attr = &tracker->link.attr;
	struct steward_node_event event = { .value = attr->sm_lid, .previous = tracker->sm_lid };
	bool stayed_active = steward_state_is_active(attr->state) &&
			     !(changes & (STEWARD_LINK_DOWN | STEWARD_LINK_ACTIVE));

	if (!attr->sm_lid)
		return;
	tracker->sm_lid = attr->sm_lid;

	/* An SM asks each port that it brings up to register; only a new SM asks the others. */
	if (event.previous && event.previous != event.value)
		event.kind = IB_STEWARD_NODE_EVENT_SM_CHANGE;
	else if ((changes & STEWARD_LINK_REREGISTER) && stayed_active)
		event.kind = IB_STEWARD_NODE_EVENT_SM_REREGISTER;
	if (event.kind)
		steward_event_record_node(tracker->port, &event);
}

static void query_driver(struct steward_link_tracker *tracker)
{
	unsigned int changes = atomic_xchg(&tracker->announced, 0) & ~QUERY_WANTED;
	struct steward_port *port = tracker->port;
	struct steward_link_listener *listener;
	struct steward_link link = {};
	ktime_t began = ktime_get();
	int err;

	err = ib_query_port(port->device, port->num, &link.attr);
	/* A RoCE port without an address has no GID; it stays zero. */
	if (!err)
		rdma_query_gid(port->device, port->num, 0, &link.gid);

	mutex_lock(&port->lock);
	if (!err != !tracker->err)
		changes |= STEWARD_LINK_OTHER;
	if (!err) {
		changes |= changes_between(&tracker->link, &link);
		tracker->link = link;
		tracker->query_began = began;
		note_sm(tracker, changes);
	}
	if (changes & SM_CHANGES)
		note_sm_change(tracker, began);
	tracker->err = err;
	tracker->queried_ms = steward_now_ms();

	/* The listeners of a dead port may have been freed. */
	if (!steward_port_dead(port)) {
		list_for_each_entry(listener, &tracker->listeners, node) {
			if (changes)
				listener->changed(listener, changes);
		}
		schedule_query(tracker);
	}
	mutex_unlock(&port->lock);
}

static int last_error(const struct steward_link_tracker *tracker, struct steward_error *error)
{
	if (!tracker->err)
		return 0;
	return steward_fail(error, tracker->err,
			    "the driver cannot tell the port's state (error %d)", tracker->err);
}

/*
 * The driver is not asked if its last answer is younger than @max_age_ms and no event
 * has come since. On failure @link, which may be NULL, gets the last state that was
 * known.
 */
int steward_link_get(struct steward_port *port, u32 max_age_ms, struct steward_link *link,
		     struct steward_error *error)
{
	struct steward_link_tracker *tracker = port->tracker;
	int err;

	mutex_lock(&tracker->query_lock);
	if (atomic_read(&tracker->announced) ||
	    steward_now_ms() - tracker->queried_ms >= max_age_ms)
		query_driver(tracker);
	if (link)
		*link = tracker->link;
	err = last_error(tracker, error);
	mutex_unlock(&tracker->query_lock);
	return err;
}

/* From the last query that succeeded; all zeros if none has. */
const struct steward_link *steward_link_last(struct steward_port *port)
{
	lockdep_assert_held(&port->lock);
	return &port->tracker->link;
}

/* Whether the very last query failed. */
int steward_link_error(struct steward_port *port, struct steward_error *error)
{
	lockdep_assert_held(&port->lock);
	return last_error(port->tracker, error);
}

/* When there was last a sign that the LIDs of the subnet may have been given out anew. */
ktime_t steward_link_sm_changed(struct steward_port *port)
{
	return atomic64_read(&port->tracker->sm_changed);
}

/* Whether steward_link_last() is from after that. */
bool steward_link_is_current(struct steward_port *port)
{
	lockdep_assert_held(&port->lock);
	return port->tracker->query_began >= steward_link_sm_changed(port);
}

static void announce_changes(struct steward_link_tracker *tracker, unsigned int changes)
{
	atomic_fetch_or(changes, &tracker->announced);
	mod_delayed_work(steward_wq, &tracker->work, 0);
}

/* Has the port queried soon. */
void steward_link_refresh(struct steward_port *port)
{
	lockdep_assert_held(&port->lock);
	if (!steward_port_dead(port))
		announce_changes(port->tracker, QUERY_WANTED);
}

/* Has the port queried at least so often. With 0, as at first, only events cause a query. */
void steward_link_set_interval(struct steward_port *port, struct steward_link_listener *listener,
			       u32 interval_ms)
{
	lockdep_assert_held(&port->lock);
	if (listener->interval_ms == interval_ms || steward_port_dead(port))
		return;
	listener->interval_ms = interval_ms;
	schedule_query(port->tracker);
}

void steward_link_listen(struct steward_port *port, struct steward_link_listener *listener)
{
	mutex_lock(&port->lock);
	list_add_tail(&listener->node, &port->tracker->listeners);
	mutex_unlock(&port->lock);
}

static void link_work(struct work_struct *work)
{
	struct steward_link_tracker *tracker =
		container_of(work, struct steward_link_tracker, work.work);
	struct steward_port *port = tracker->port;
	u32 interval_ms;

	if (!steward_port_try_get(port))
		return;
	mutex_lock(&port->lock);
	interval_ms = shortest_interval_ms(tracker);
	mutex_unlock(&port->lock);

	/* Another caller may have dealt with the event by now. */
	steward_link_get(port, interval_ms ?: U32_MAX, NULL, NULL);

	mutex_lock(&port->lock);
	schedule_query(tracker);
	mutex_unlock(&port->lock);
	steward_port_put(port);
}

static void link_event(struct steward_port *port, enum ib_event_type event)
{
	unsigned int change = change_of_event(event);

	if (change & SM_CHANGES)
		note_sm_change(port->tracker, ktime_get());
	announce_changes(port->tracker, change);
}

static int link_add(struct steward_port *port)
{
	struct steward_link_tracker *tracker = kzalloc(sizeof(*tracker), GFP_KERNEL);

	if (!tracker)
		return -ENOMEM;
	tracker->port = port;
	INIT_DELAYED_WORK(&tracker->work, link_work);
	mutex_init(&tracker->query_lock);
	INIT_LIST_HEAD(&tracker->listeners);
	port->tracker = tracker;
	steward_link_query(port, NULL, NULL);
	return 0;
}

static void link_remove(struct steward_port *port)
{
	cancel_delayed_work_sync(&port->tracker->work);
	mutex_destroy(&port->tracker->query_lock);
	kfree(port->tracker);
}

const struct steward_feature steward_link_feature = {
	.add = link_add,
	.event = link_event,
	.remove = link_remove,
};
