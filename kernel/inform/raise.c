// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bringing this node's notices to the forward records that want them. Those of
 * other ports get them from a work item, since no one holds two ports' locks.
 */
#include <linux/slab.h>
#include <net/net_namespace.h>
#include <rdma/ib_cache.h>

#include "record.h"

#define MOST_RELAYED	1024

/**
 * struct relayed - a notice on its way to the other ports
 * @node: in relay_queue
 * @origin: the id of the port where it arose
 * @wire: that port's
 * @notice: without keys
 */
struct relayed {
	struct list_head node;
	u32 origin;
	enum steward_wire wire;
	struct steward_record notice;
};

atomic_t steward_inform_all_ports_records;

/* Guards relay_queue and relay_count. */
static DEFINE_SPINLOCK(relay_lock);
static LIST_HEAD(relay_queue);
static unsigned int relay_count;

static bool wants(const struct inform_record *record, const struct steward_record *notice, bool own)
{
	return (own || record->spec.all_ports) &&
	       steward_filter_match(&record->spec.filter, notice);
}

/* A remote port gets a notice once, through the first of its records that wants it. */
static bool is_first_to_want(struct inform_record *record, const struct steward_record *notice,
			     bool own)
{
	struct inform_record *other;

	inform_for_each(other, record->inform, INFORM_KIND(FORWARD)) {
		if (other->spec.guid == record->spec.guid && wants(other, notice, own))
			return other == record;
	}
	return false;
}

static void offer(struct steward_inform_port *inform, const struct steward_record *notice,
		  enum steward_wire from, bool own)
{
	struct inform_record *record;

	lockdep_assert_held(&inform->port->lock);
	inform_for_each(record, inform, INFORM_KIND(FORWARD)) {
		if (!is_first_to_want(record, notice, own))
			continue;
		inform->notice = *notice;
		steward_inform_send(record, from);
	}
}

static void offer_to_others(const struct relayed *relayed)
{
	struct steward_port *port;
	unsigned long id;

	for (id = 0; (port = steward_port_get_next(&id)); id++) {
		if (port->inform && port->id != relayed->origin) {
			mutex_lock(&port->lock);
			offer(port->inform, &relayed->notice, relayed->wire, false);
			mutex_unlock(&port->lock);
		}
		steward_port_put(port);
	}
}

static void relay_all(struct work_struct *work)
{
	struct relayed *relayed, *next;
	LIST_HEAD(taken);

	spin_lock(&relay_lock);
	list_splice_init(&relay_queue, &taken);
	relay_count = 0;
	spin_unlock(&relay_lock);

	list_for_each_entry_safe(relayed, next, &taken, node) {
		offer_to_others(relayed);
		kfree(relayed);
	}
}

static DECLARE_WORK(relay_work, relay_all);

static bool relay(struct steward_port *port, const struct steward_record *notice)
{
	struct relayed *relayed = kmalloc(sizeof(*relayed), GFP_KERNEL);
	bool room;

	if (!relayed)
		return false;
	relayed->origin = port->id;
	relayed->wire = port->wire;
	relayed->notice = *notice;

	spin_lock(&relay_lock);
	room = relay_count < MOST_RELAYED;
	if (room) {
		list_add_tail(&relayed->node, &relay_queue);
		relay_count++;
	}
	spin_unlock(&relay_lock);

	if (room)
		queue_work(steward_wq, &relay_work);
	else
		kfree(relayed);
	return room;
}

void steward_inform_raise(struct steward_port *port, const struct steward_record *notice)
{
	struct steward_inform_port *inform = port->inform;
	struct steward_record *copy;
	union ib_gid gid;
	bool relays;

	if (!inform)
		return;
	relays = atomic_read(&steward_inform_all_ports_records) &&
		 rdma_dev_access_netns(port->device, &init_net);
	if (!relays && !inform->record_count)
		return;

	copy = &inform->raised;
	*copy = *notice;
	steward_record_drop_secrets(copy);
	/* As the SA does, name the true issuer. */
	if (rdma_query_gid(port->device, port->num, 0, &gid))
		gid = inform->link.gid;
	steward_record_set_bytes(copy, IB_STEWARD_A_NOTICE_ISSUER_GID, gid.raw, sizeof(gid.raw));

	offer(inform, copy, port->wire, true);
	if (relays && !relay(port, copy))
		inform->counts[INFORM_COUNT(FORWARD_FAILURES)]++;
}

void steward_inform_raise_exit(void)
{
	flush_work(&relay_work);
}
