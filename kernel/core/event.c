// SPDX-License-Identifier: GPL-2.0-only
/*
 * The history holds packed entries in order of sequence. Readers keep nothing
 * but a sequence number, so none can hold memory, and a gap in the numbers is all
 * that is needed to tell them what they missed.
 *
 * Each entry is also in the queue of the port that it is about. A full history
 * drops the oldest entry of the longest queue, so a port that flaps overwrites
 * only its own past. Remote ports share queues by their LIDs.
 */
#include <linux/moduleparam.h>
#include <linux/random.h>
#include <linux/rbtree.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "event.h"
#include "log.h"
#include "pack.h"

#define FEWEST_EVENTS	16
#define MOST_EVENTS	1048576
#define LOCAL_QUEUES	128
#define REMOTE_QUEUES	127
/* For ports that are gone. */
#define ABSENT_QUEUE	(LOCAL_QUEUES + REMOTE_QUEUES)

static unsigned int max_events = 16384;
module_param(max_events, uint, 0444);
MODULE_PARM_DESC(max_events, "Events that the history keeps, 16 to 1048576 (default 16384)");

struct entry {
	struct rb_node by_sequence;
	struct entry *newer;	/* in its queue */
	u64 sequence;
	u64 time_ns;
	const struct steward_schema *details;
	const struct steward_schema *notice;
	u32 dev_index;
	u32 port;
	u8 packed[];	/* the device's name, the details, then any notice */
};

struct queue {
	struct entry *oldest;
	struct entry *newest;
	unsigned int length;
};

struct origin {
	char device[IB_DEVICE_NAME_MAX];
	u32 dev_index;
	u32 port;
	unsigned int queue;
};

/* Guards the four below it, and the entries. Taken inside a port's lock. */
static DEFINE_MUTEX(history_lock);
static struct rb_root entries = RB_ROOT;
static struct queue queues[ABSENT_QUEUE + 1];
static unsigned int entry_count;
static u64 last_sequence;

static u64 load __ro_after_init;
static BLOCKING_NOTIFIER_HEAD(listeners);

static struct entry *entry_new(const struct origin *origin, const struct steward_record *details,
			       const struct steward_record *notice)
{
	size_t at = strlen(origin->device) + 1;
	size_t size = at + steward_record_pack(details, NULL);
	struct entry *entry;

	if (notice)
		size += steward_record_pack(notice, NULL);
	entry = kmalloc(struct_size(entry, packed, size), GFP_KERNEL);
	if (!entry)
		return NULL;

	entry->newer = NULL;
	entry->details = details->schema;
	entry->notice = notice ? notice->schema : NULL;
	entry->dev_index = origin->dev_index;
	entry->port = origin->port;
	memcpy(entry->packed, origin->device, at);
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

/* Among equals, the queue that is about to grow. */
static void drop_from_longest(struct queue *growing)
{
	struct queue *queue, *longest = growing;
	struct entry *entry;

	for (queue = queues; queue < queues + ARRAY_SIZE(queues); queue++) {
		if (queue->length > longest->length)
			longest = queue;
	}
	entry = longest->oldest;
	longest->oldest = entry->newer;
	longest->length--;
	rb_erase(&entry->by_sequence, &entries);
	entry_count--;
	kfree(entry);
}

static void append(struct entry *entry, struct queue *queue)
{
	struct rb_node *last;

	if (entry_count == max_events)
		drop_from_longest(queue);

	if (queue->length++)
		queue->newest->newer = entry;
	else
		queue->oldest = entry;
	queue->newest = entry;

	last = rb_last(&entries);
	rb_link_node(&entry->by_sequence, last, last ? &last->rb_right : &entries.rb_node);
	rb_insert_color(&entry->by_sequence, &entries);
	entry_count++;
}

static void record(const struct origin *origin, const struct steward_record *details,
		   const struct steward_record *notice)
{
	struct entry *entry = entry_new(origin, details, notice);

	mutex_lock(&history_lock);
	last_sequence++;
	if (entry) {
		entry->sequence = last_sequence;
		entry->time_ns = ktime_get_real_ns();
		append(entry, &queues[origin->queue]);
	}
	mutex_unlock(&history_lock);
	blocking_notifier_call_chain(&listeners, 0, NULL);
}

void steward_event_record_from(struct steward_port *port, u32 lid,
			       const struct steward_record *details,
			       const struct steward_record *notice)
{
	struct origin origin = {
		.dev_index = port->device->index,
		.port = port->num,
		.queue = lid ? LOCAL_QUEUES + lid % REMOTE_QUEUES : port->id % LOCAL_QUEUES,
	};

	steward_port_name(port, origin.device);
	steward_log_event(origin.device, port->num, details);
	/* Events are read in the initial namespace only. */
	if (rdma_dev_access_netns(port->device, &init_net))
		record(&origin, details, notice);
}

void steward_event_record_absent(const char *device, u32 num, const struct steward_record *details)
{
	struct origin origin = { .dev_index = U32_MAX, .port = num, .queue = ABSENT_QUEUE };

	strscpy(origin.device, device, sizeof(origin.device));
	steward_log_event(origin.device, num, details);
	record(&origin, details, NULL);
}

void steward_event_record_node(struct steward_port *port, const struct steward_node_event *event)
{
	struct steward_record details;

	steward_record_init(&details, &steward_node_event_schema);
	steward_record_set(&details, IB_STEWARD_A_NODE_EVENT_EVENT, event->kind);
	switch (event->kind) {
	case IB_STEWARD_NODE_EVENT_SM_CHANGE:
		steward_record_set(&details, IB_STEWARD_A_NODE_EVENT_PREVIOUS_SM_LID,
				   event->previous);
		fallthrough;
	case IB_STEWARD_NODE_EVENT_SM_REREGISTER:
		steward_record_set(&details, IB_STEWARD_A_NODE_EVENT_SM_LID, event->value);
		break;
	case IB_STEWARD_NODE_EVENT_SETTINGS_CHANGED:
		steward_record_set_text(&details, IB_STEWARD_A_NODE_EVENT_SETTING, event->setting);
		steward_record_set(&details, IB_STEWARD_A_NODE_EVENT_VALUE, event->value);
		steward_record_set(&details, IB_STEWARD_A_NODE_EVENT_PREVIOUS, event->previous);
		break;
	default:
		if (event->guid)
			steward_record_set(&details, IB_STEWARD_A_NODE_EVENT_GUID, event->guid);
	}
	steward_event_record(port, &details, NULL);
}

u64 steward_event_load(void)
{
	return load;
}

u64 steward_event_last(void)
{
	u64 last;

	mutex_lock(&history_lock);
	last = last_sequence;
	mutex_unlock(&history_lock);
	return last;
}

static const struct entry *entry_from(u64 sequence)
{
	const struct rb_node *node = entries.rb_node;
	const struct entry *entry, *found = NULL;

	while (node) {
		entry = rb_entry(node, struct entry, by_sequence);
		if (entry->sequence >= sequence)
			found = entry;
		node = entry->sequence >= sequence ? node->rb_left : node->rb_right;
	}
	return found;
}

bool steward_event_read(u64 first, u64 last, struct steward_event *event)
{
	const struct entry *entry;
	bool found;

	mutex_lock(&history_lock);
	entry = entry_from(first);
	found = entry && entry->sequence <= last;
	if (found)
		entry_unpack(entry, event);
	mutex_unlock(&history_lock);
	return found;
}

void steward_event_listen(struct notifier_block *listener)
{
	blocking_notifier_chain_register(&listeners, listener);
}

void steward_event_unlisten(struct notifier_block *listener)
{
	blocking_notifier_chain_unregister(&listeners, listener);
}

int __init steward_event_init(void)
{
	load = get_random_u64() ?: 1;
	if (max_events >= FEWEST_EVENTS && max_events <= MOST_EVENTS)
		return 0;

	pr_err(KBUILD_MODNAME ": max_events must be %u to %u\n", FEWEST_EVENTS, MOST_EVENTS);
	return -EINVAL;
}

void steward_event_exit(void)
{
	struct entry *entry, *next;

	steward_log_exit();
	rbtree_postorder_for_each_entry_safe(entry, next, &entries, by_sequence)
		kfree(entry);
}
