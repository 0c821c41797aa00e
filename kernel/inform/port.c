// SPDX-License-Identifier: GPL-2.0-only
/* The inform state of a port as the port comes, changes and goes. */
#include <linux/slab.h>

#include "record.h"

/*
 * Ports leave one after the other. Each waits a little for the SA, but all that
 * leave within LEAVE_PERIOD share LEAVE_WAIT_ALL.
 */
#define LEAVE_WAIT_ONE		msecs_to_jiffies(400)
#define LEAVE_WAIT_ALL		msecs_to_jiffies(600)
#define LEAVE_PERIOD		(5 * HZ)

static void on_upset(struct work_struct *work)
{
	struct steward_inform_port *inform =
		container_of(work, struct steward_inform_port, upset_work);

	mutex_lock(&inform->port->lock);
	steward_inform_upset(inform, READ_ONCE(inform->upset_reason));
	mutex_unlock(&inform->port->lock);
}

static const char *describe_event(enum ib_event_type event)
{
	switch (event) {
	case IB_EVENT_PORT_ERR:
	case IB_EVENT_PORT_ACTIVE:
		return "the link went down";
	case IB_EVENT_LID_CHANGE:
		return "the port's LID changed";
	case IB_EVENT_SM_CHANGE:
		return "the subnet manager changed";
	case IB_EVENT_CLIENT_REREGISTER:
		return "the subnet manager asked its clients to register again";
	case IB_EVENT_PKEY_CHANGE:
		return "the port's partitions changed";
	default:
		return NULL;
	}
}

static void inform_event(struct steward_port *port, enum ib_event_type event)
{
	const char *reason = describe_event(event);

	if (!port->inform || !reason)
		return;
	WRITE_ONCE(port->inform->upset_reason, reason);
	queue_work(steward_wq, &port->inform->upset_work);
}

static int inform_add(struct steward_port *port)
{
	struct steward_inform_port *inform;
	unsigned int kind;

	if (!port->agents[STEWARD_CLASS_SA] && !port->agents[STEWARD_CLASS_CC])
		return 0;

	inform = kzalloc(sizeof(*inform), GFP_KERNEL);
	if (!inform)
		return -ENOMEM;
	inform->port = port;
	mutex_init(&inform->claim_lock);
	INIT_LIST_HEAD(&inform->records);
	for (kind = 0; kind < ARRAY_SIZE(inform->of_kind); kind++)
		INIT_LIST_HEAD(&inform->of_kind[kind]);
	init_waitqueue_head(&inform->emptied);
	INIT_DELAYED_WORK(&inform->timer, steward_inform_timer);
	INIT_WORK(&inform->upset_work, on_upset);
	port->inform = inform;
	return 0;
}

/* How many jiffies a leaving port may wait for the SA. */
static unsigned long leave_patience(void)
{
	static DEFINE_SPINLOCK(lock);	/* guards began */
	static unsigned long began = INITIAL_JIFFIES - LEAVE_PERIOD;
	unsigned long spent;

	spin_lock(&lock);
	if (jiffies - began >= LEAVE_PERIOD)
		began = jiffies;
	spent = jiffies - began;
	spin_unlock(&lock);
	return spent < LEAVE_WAIT_ALL ? min(LEAVE_WAIT_ALL - spent, LEAVE_WAIT_ONE) : 0;
}

static void inform_leave(struct steward_port *port)
{
	struct steward_inform_port *inform = port->inform;
	struct inform_record *record, *next;

	if (!inform)
		return;

	mutex_lock(&inform->claim_lock);
	mutex_lock(&port->lock);
	inform->closing = true;
	list_for_each_entry_safe(record, next, &inform->records, node)
		steward_inform_stop(record);
	mutex_unlock(&port->lock);

	/* Whatever patience is left, each unsubscription is posted. */
	flush_delayed_work(&inform->timer);
	if (READ_ONCE(inform->record_count)) {
		unsigned long patience = leave_patience();

		wait_event_timeout(inform->emptied, !READ_ONCE(inform->record_count), patience);
	}

	mutex_lock(&port->lock);
	list_for_each_entry_safe(record, next, &inform->records, node)
		steward_inform_free(record);
	mutex_unlock(&port->lock);
	steward_inform_release_claims(inform);
	mutex_unlock(&inform->claim_lock);
}

/* No record is left: inform_leave() freed them, or the port never became reachable. */
static void inform_remove(struct steward_port *port)
{
	struct steward_inform_port *inform = port->inform;

	if (!inform)
		return;
	cancel_work_sync(&inform->upset_work);
	cancel_delayed_work_sync(&inform->timer);
	mutex_destroy(&inform->claim_lock);
	kfree_sensitive(inform);
	port->inform = NULL;
}

const struct steward_feature steward_inform_feature = {
	.exit = steward_inform_raise_exit,
	.add = inform_add,
	.event = inform_event,
	.leave = inform_leave,
	.remove = inform_remove,
};
