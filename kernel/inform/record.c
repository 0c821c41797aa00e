// SPDX-License-Identifier: GPL-2.0-only
/*
 * What drives the records of a port. Each is a small state machine that waits
 * either for one request or for the port's one timer.
 */
#include <linux/slab.h>

#include "record.h"

/* Events can be lost, and most drivers raise none when the subnet manager moves. */
#define LINK_POLL		(2 * HZ)

/*
 * Ports leave one after the other. Each waits a little for the SA, but all that
 * leave within LEAVE_PERIOD share LEAVE_WAIT_ALL.
 */
#define LEAVE_WAIT_ONE		msecs_to_jiffies(400)
#define LEAVE_WAIT_ALL		msecs_to_jiffies(600)
#define LEAVE_PERIOD		(5 * HZ)

static void set_timer(struct steward_inform_port *inform)
{
	unsigned long delay = MAX_JIFFY_OFFSET, now = jiffies;
	struct inform_record *record;

	lockdep_assert_held(&inform->port->lock);
	list_for_each_entry(record, &inform->records, node) {
		if (record->kind->watches_link)
			delay = min_t(unsigned long, delay, LINK_POLL);
		if (record->scheduled)
			delay = min(delay, time_after(record->due, now) ? record->due - now : 0);
	}
	if (delay != MAX_JIFFY_OFFSET)
		steward_work_mod(&inform->timer, delay);
}

/* Asks for a step after @delay jiffies, instead of any that was asked for before. */
void steward_inform_schedule(struct inform_record *record, unsigned long delay)
{
	steward_inform_abandon(record);
	record->due = jiffies + delay;
	record->scheduled = true;
	set_timer(record->inform);
}

static void on_answer(struct steward_xact *xact)
{
	struct inform_record *record = xact->context;

	if (record) {
		record->xact = NULL;
		if (!steward_port_dead(xact->port))
			record->kind->answered(record, xact);
	}
	steward_xact_free(xact);
}

/* A transaction to prepare and give to steward_inform_submit(), or NULL. */
struct steward_xact *steward_inform_xact(struct inform_record *record,
					 const struct steward_addr *to,
					 struct steward_error *error)
{
	struct steward_xact *xact = steward_xact_alloc(record->inform->port, on_answer, record);

	if (IS_ERR(xact)) {
		steward_xact_explain(PTR_ERR(xact), 0, error);
		return NULL;
	}
	steward_xact_address(xact, to);
	return xact;
}

/* The same, to the SA of this moment. */
struct steward_xact *steward_inform_sa_xact(struct inform_record *record,
					    struct steward_error *error)
{
	struct steward_inform_port *inform = record->inform;
	struct steward_addr sa;

	if (steward_port_able(inform->port, IB_STEWARD_ABILITY_SA, &inform->link, error) ||
	    steward_addr_sa(inform->port, &inform->link, &sa, error))
		return NULL;
	return steward_inform_xact(record, &sa, error);
}

/* Takes over @xact. If this returns 0, the kind's answered() follows. */
int steward_inform_submit(struct inform_record *record, struct steward_xact *xact,
			  struct steward_error *error)
{
	int err = steward_xact_submit(xact);

	if (err) {
		steward_xact_free(xact);
		return steward_xact_explain(err, 0, error);
	}
	record->xact = xact;
	record->scheduled = false;
	return 0;
}

/* Stops waiting for the record's request, which then frees itself. */
void steward_inform_abandon(struct inform_record *record)
{
	if (!record->xact)
		return;
	record->xact->context = NULL;
	steward_xact_cancel(record->xact);
	record->xact = NULL;
}

void steward_inform_stop(struct inform_record *record)
{
	if (record->kind->stop)
		record->kind->stop(record);
	else
		steward_inform_free(record);
}

void steward_inform_free(struct inform_record *record)
{
	struct steward_inform_port *inform = record->inform;

	lockdep_assert_held(&inform->port->lock);
	steward_inform_abandon(record);
	if (record->kind->release)
		record->kind->release(record);
	list_del(&record->node);
	list_del(&record->sibling);
	kvfree(record->spec.sources);
	kfree_sensitive(record);
	WRITE_ONCE(inform->record_count, inform->record_count - 1);
	if (!inform->record_count)
		wake_up(&inform->emptied);
}

/* Begins the details of an event, in the port's one place for them. @reason may be NULL. */
struct steward_record *steward_inform_event(struct inform_record *record,
					    enum ib_steward_inform_event event,
					    const struct steward_error *reason)
{
	struct steward_record *details = &record->inform->details;

	steward_record_init(details, &steward_inform_event_schema);
	steward_record_set(details, IB_STEWARD_A_INFORM_EVENT_EVENT, event);
	steward_record_set(details, IB_STEWARD_A_INFORM_EVENT_ID, record->id);
	if (reason)
		steward_record_set_bytes(details, IB_STEWARD_A_INFORM_EVENT_REASON, reason->text,
					 strnlen(reason->text, STEWARD_RECORD_BYTES));
	return details;
}

static void upset_all(struct steward_inform_port *inform, const char *reason)
{
	struct inform_record *record;

	if (inform->closing)
		return;
	list_for_each_entry(record, &inform->records, node) {
		if (record->kind->upset)
			record->kind->upset(record, reason);
	}
}

static const char *what_changed(const struct ib_port_attr *old, const struct ib_port_attr *new)
{
	if (old->state != new->state &&
	    (old->state == IB_PORT_ACTIVE || new->state == IB_PORT_ACTIVE))
		return "the link went down";
	if (old->lid != new->lid)
		return "the port's LID changed";
	if (old->sm_lid != new->sm_lid)
		return "the subnet manager changed";
	return NULL;
}

static void on_timer(struct work_struct *work)
{
	struct steward_inform_port *inform =
		container_of(work, struct steward_inform_port, timer.work);
	struct inform_record *record, *next;
	struct steward_link link;
	const char *change;
	bool known;

	known = !steward_port_query(inform->port, &link, NULL);

	mutex_lock(&inform->port->lock);
	if (known) {
		change = what_changed(&inform->link.attr, &link.attr);
		inform->link = link;
		if (change)
			upset_all(inform, change);
	}
	list_for_each_entry_safe(record, next, &inform->records, node) {
		if (record->scheduled && time_after_eq(jiffies, record->due)) {
			record->scheduled = false;
			record->kind->step(record);
		}
	}
	set_timer(inform);
	mutex_unlock(&inform->port->lock);
}

static void on_upset(struct work_struct *work)
{
	struct steward_inform_port *inform =
		container_of(work, struct steward_inform_port, upset_work);

	mutex_lock(&inform->port->lock);
	upset_all(inform, READ_ONCE(inform->upset_reason));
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
	INIT_DELAYED_WORK(&inform->timer, on_timer);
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
