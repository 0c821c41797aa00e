// SPDX-License-Identifier: GPL-2.0-only
/*
 * The history is a ring of packed entries. Readers keep nothing but a sequence
 * number, so none can hold memory, and a gap in the numbers is all that is
 * needed to tell them what they missed.
 */
#include <linux/math64.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/xarray.h>
#include <net/net_namespace.h>

#include "event.h"
#include "pack.h"

#define FEWEST_EVENTS	16
#define MOST_EVENTS	1048576

static unsigned int max_events = 16384;
module_param(max_events, uint, 0444);
MODULE_PARM_DESC(max_events, "Events that the history keeps, 16 to 1048576 (default 16384)");

struct entry {
	u64 sequence;
	u64 time_ns;
	const struct steward_schema *details;
	const struct steward_schema *notice;
	u32 dev_index;
	u32 port;
	u8 packed[];	/* the device's name, the details, then any notice */
};

/* Guards ring, its entries and last_sequence. Taken inside a port's lock. */
static DEFINE_MUTEX(history_lock);
static DEFINE_XARRAY(ring);
static u64 last_sequence;

static BLOCKING_NOTIFIER_HEAD(listeners);

static u32 slot_of(u64 sequence)
{
	u32 slot;

	div_u64_rem(sequence, max_events, &slot);
	return slot;
}

static struct entry *entry_new(struct steward_port *port, const struct steward_record *details,
			       const struct steward_record *notice)
{
	char name[IB_DEVICE_NAME_MAX];
	struct entry *entry;
	size_t size, at;

	steward_port_name(port, name);
	at = strlen(name) + 1;
	size = at + steward_record_pack(details, NULL);
	if (notice)
		size += steward_record_pack(notice, NULL);

	entry = kmalloc(struct_size(entry, packed, size), GFP_KERNEL);
	if (!entry)
		return NULL;

	entry->details = details->schema;
	entry->notice = notice ? notice->schema : NULL;
	entry->dev_index = port->device->index;
	entry->port = port->num;
	memcpy(entry->packed, name, at);
	at += steward_record_pack(details, entry->packed + at);
	if (notice)
		steward_record_pack(notice, entry->packed + at);
	return entry;
}

static void entry_unpack(const struct entry *entry, struct steward_event *event)
{
	const u8 *packed = entry->packed;

	event->sequence = entry->sequence;
	event->time_ns = entry->time_ns;
	event->dev_index = entry->dev_index;
	event->port = entry->port;
	packed += strscpy(event->device, packed, sizeof(event->device)) + 1;
	packed = steward_record_unpack(&event->details, entry->details, packed);
	event->notice.schema = NULL;
	if (entry->notice)
		steward_record_unpack(&event->notice, entry->notice, packed);
}

void steward_event_record(struct steward_port *port, const struct steward_record *details,
			  const struct steward_record *notice)
{
	struct entry *entry, *replaced;

	/* Events are read in the initial namespace only. */
	if (!rdma_dev_access_netns(port->device, &init_net))
		return;

	entry = entry_new(port, details, notice);

	mutex_lock(&history_lock);
	last_sequence++;
	if (entry) {
		entry->sequence = last_sequence;
		entry->time_ns = ktime_get_real_ns();
	}
	replaced = xa_store(&ring, slot_of(last_sequence), entry, GFP_KERNEL);
	mutex_unlock(&history_lock);

	kfree(xa_is_err(replaced) ? entry : replaced);
	blocking_notifier_call_chain(&listeners, 0, NULL);
}

/**
 * steward_event_last - the newest sequence number
 *
 * Return: 0 before the first event.
 */
u64 steward_event_last(void)
{
	u64 last;

	mutex_lock(&history_lock);
	last = last_sequence;
	mutex_unlock(&history_lock);
	return last;
}

/**
 * steward_event_read - read the oldest event that is left of a range
 * @first: the lowest sequence number wanted, at least 1
 * @last: the highest, at most steward_event_last()
 * @event: the result
 *
 * Return: false if none is left.
 */
bool steward_event_read(u64 first, u64 last, struct steward_event *event)
{
	const struct entry *entry = NULL;

	mutex_lock(&history_lock);
	if (last_sequence > max_events)
		first = max(first, last_sequence - max_events + 1);
	for (; first <= last && !entry; first++)
		entry = xa_load(&ring, slot_of(first));
	if (entry)
		entry_unpack(entry, event);
	mutex_unlock(&history_lock);
	return entry;
}

void steward_event_listen(struct notifier_block *listener)
{
	blocking_notifier_chain_register(&listeners, listener);
}

void steward_event_unlisten(struct notifier_block *listener)
{
	blocking_notifier_chain_unregister(&listeners, listener);
}

int steward_event_init(void)
{
	if (max_events >= FEWEST_EVENTS && max_events <= MOST_EVENTS)
		return 0;

	pr_err(KBUILD_MODNAME ": max_events must be %u to %u\n", FEWEST_EVENTS, MOST_EVENTS);
	return -EINVAL;
}

void steward_event_exit(void)
{
	struct entry *entry;
	unsigned long slot;

	xa_for_each(&ring, slot, entry)
		kfree(entry);
	xa_destroy(&ring);
}
