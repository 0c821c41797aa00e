// SPDX-License-Identifier: GPL-2.0-only
/*
 * What drives the records of a port. Each is a small state machine that waits
 * either for one request or for the port's one timer.
 */
#include <linux/slab.h>

#include "record.h"

/* Events can be lost, and most drivers raise none when the subnet manager moves. */
#define LINK_POLL		(2 * HZ)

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

/* Stops waiting for the record's request, which then frees itself. */
static void abandon(struct inform_record *record)
{
	if (!record->xact)
		return;
	record->xact->context = NULL;
	steward_xact_cancel(record->xact);
	record->xact = NULL;
}

/* Asks for a step after @delay jiffies, instead of any that was asked for before. */
void steward_inform_schedule(struct inform_record *record, unsigned long delay)
{
	abandon(record);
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
	abandon(record);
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
		steward_record_set_text(details, IB_STEWARD_A_INFORM_EVENT_REASON, reason->text);
	return details;
}

void steward_inform_upset(struct steward_inform_port *inform, const char *reason)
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

/* The work function of &steward_inform_port.timer. */
void steward_inform_timer(struct work_struct *work)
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
			steward_inform_upset(inform, change);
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
