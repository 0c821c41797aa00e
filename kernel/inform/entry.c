// SPDX-License-Identifier: GPL-2.0-only
/*
 * What drives the entries of a port. Each is a small state machine that waits
 * either for one request or for the port's one timer.
 */
#include <linux/slab.h>

#include "core/event.h"
#include "entry.h"

/* A subscription is lost with the link or the SM, and the driver may tell of neither. */
#define SUBSCRIBED_QUERY_MS	2000
/* How old the port's state may be when a step uses it. */
#define STEP_LINK_AGE_MS	500

/* 0 if no entry waits for the timer. */
static u64 next_due_ms(struct steward_inform_port *inform)
{
	struct inform_entry *entry;
	u64 due_ms = 0;

	lockdep_assert_held(&inform->port->lock);
	list_for_each_entry(entry, &inform->entries, node)
		due_ms = min_not_zero(due_ms, entry->due_ms);
	return due_ms;
}

static void set_timer(struct steward_inform_port *inform)
{
	u64 due_ms = next_due_ms(inform);

	if (due_ms)
		steward_work_towards(&inform->timer, due_ms);
}

void steward_inform_timer(struct work_struct *work)
{
	struct steward_inform_port *inform =
		container_of(work, struct steward_inform_port, timer.work);
	struct steward_port *port = inform->port;
	struct inform_entry *entry, *next;
	u64 due_ms, now_ms;

	mutex_lock(&port->lock);
	due_ms = next_due_ms(inform);
	now_ms = steward_now_ms();
	if (due_ms && due_ms <= now_ms) {
		mutex_unlock(&port->lock);
		steward_link_get(port, STEP_LINK_AGE_MS, NULL, NULL);
		mutex_lock(&port->lock);
		now_ms = steward_now_ms();
	}
	list_for_each_entry_safe(entry, next, &inform->entries, node) {
		if (entry->due_ms && entry->due_ms <= now_ms) {
			entry->due_ms = 0;
			entry->kind->step(entry);
		}
	}
	set_timer(inform);
	mutex_unlock(&port->lock);
}

/* Stops waiting for the entry's request, which then frees itself. */
static void abandon(struct inform_entry *entry)
{
	if (!entry->xact)
		return;
	entry->xact->context = NULL;
	steward_xact_cancel(entry->xact);
	entry->xact = NULL;
}

/* Asks for a step, instead of any that was asked for before. */
void steward_inform_schedule(struct inform_entry *entry, u32 delay_ms)
{
	abandon(entry);
	entry->due_ms = steward_now_ms() + delay_ms;
	set_timer(entry->inform);
}

static void on_answer(struct steward_xact *xact)
{
	struct inform_entry *entry = xact->context;

	if (entry) {
		entry->xact = NULL;
		if (!steward_port_dead(xact->port))
			entry->kind->answered(entry, xact);
	}
	steward_xact_free(xact);
}

/* A transaction to prepare and give to steward_inform_submit(), or NULL. */
struct steward_xact *steward_inform_xact(struct inform_entry *entry,
					 const struct steward_addr *to,
					 struct steward_error *error)
{
	struct steward_xact *xact = steward_xact_alloc(entry->inform->port, on_answer, entry);

	if (IS_ERR(xact)) {
		steward_xact_explain(PTR_ERR(xact), 0, error);
		return NULL;
	}
	steward_xact_address(xact, to);
	return xact;
}

/* The same, to the SA of this moment. */
struct steward_xact *steward_inform_sa_xact(struct inform_entry *entry,
					    struct steward_error *error)
{
	struct steward_addr sa;

	if (steward_addr_sa(entry->inform->port, inform_link(entry), &sa, error))
		return NULL;
	return steward_inform_xact(entry, &sa, error);
}

/* Takes over @xact. If this returns 0, the kind's answered() follows. */
int steward_inform_submit(struct inform_entry *entry, struct steward_xact *xact,
			  struct steward_error *error)
{
	int err = steward_xact_submit(xact);

	if (err) {
		steward_xact_free(xact);
		return steward_xact_explain(err, 0, error);
	}
	entry->xact = xact;
	entry->due_ms = 0;
	return 0;
}

void steward_inform_link_changed(struct steward_link_listener *listener, unsigned int changes)
{
	struct steward_inform_port *inform =
		container_of(listener, struct steward_inform_port, listener);
	struct inform_entry *entry;

	changes &= ~(STEWARD_LINK_GID | STEWARD_LINK_OTHER);
	if (!changes || inform->closing)
		return;
	list_for_each_entry(entry, &inform->entries, node) {
		if (entry->kind->link_changed)
			entry->kind->link_changed(entry, changes);
	}
}

static void set_query_interval(struct steward_inform_port *inform)
{
	bool subscribed = !list_empty(&inform->of_kind[IB_STEWARD_INFORM_KIND_SUBSCRIBE]);

	steward_link_set_interval(inform->port, &inform->listener,
				  subscribed ? SUBSCRIBED_QUERY_MS : 0);
}

/* Puts a new entry into its port's table, and starts it. */
void steward_inform_insert(struct inform_entry *entry)
{
	struct steward_inform_port *inform = entry->inform;

	list_add_tail(&entry->node, &inform->entries);
	list_add_tail(&entry->sibling, &inform->of_kind[entry->spec.kind]);
	WRITE_ONCE(inform->entry_count, inform->entry_count + 1);
	set_query_interval(inform);
	if (entry->kind->start)
		entry->kind->start(entry);
}

void steward_inform_stop(struct inform_entry *entry)
{
	if (entry->kind->stop)
		entry->kind->stop(entry);
	else
		steward_inform_free(entry);
}

void steward_inform_free(struct inform_entry *entry)
{
	struct steward_inform_port *inform = entry->inform;

	lockdep_assert_held(&inform->port->lock);
	abandon(entry);
	if (entry->kind->release)
		entry->kind->release(entry);
	list_del(&entry->node);
	list_del(&entry->sibling);
	kvfree(entry->spec.sources);
	kfree_sensitive(entry);
	set_query_interval(inform);
	WRITE_ONCE(inform->entry_count, inform->entry_count - 1);
	if (!inform->entry_count)
		wake_up(&inform->emptied);
}

void steward_inform_event(struct inform_entry *entry, const struct inform_event *event)
{
	struct steward_record details;

	steward_record_init(&details, &steward_inform_event_schema);
	steward_record_set(&details, IB_STEWARD_A_INFORM_EVENT_EVENT, event->kind);
	steward_record_set(&details, IB_STEWARD_A_INFORM_EVENT_ID, entry->id);
	if (event->reason)
		steward_record_set_text(&details, IB_STEWARD_A_INFORM_EVENT_REASON, event->reason);

	switch (event->kind) {
	case IB_STEWARD_INFORM_EVENT_REPORT:
	case IB_STEWARD_INFORM_EVENT_CC_TRAP:
		steward_record_set(&details, IB_STEWARD_A_INFORM_EVENT_FROM_LID, event->from_lid);
		break;
	case IB_STEWARD_INFORM_EVENT_FORWARDED:
	case IB_STEWARD_INFORM_EVENT_FORWARD_FAILED:
		steward_record_set(&details, IB_STEWARD_A_INFORM_EVENT_TO_GUID, entry->spec.guid);
		steward_record_set(&details, IB_STEWARD_A_INFORM_EVENT_TRIES, event->tries);
		break;
	case IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_GAP:
		steward_record_set(&details, IB_STEWARD_A_INFORM_EVENT_GAP_MS, event->gap_ms);
		break;
	default:
		break;
	}
	steward_event_record_from(entry->inform->port, event->from_lid, &details, event->notice);
}
