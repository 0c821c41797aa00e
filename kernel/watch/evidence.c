// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a port's verdict rests on must outlive its watch, or a reset or a reboot
 * would put a bad link back into service. When a device goes, its ports'
 * evidence waits here for their GUID. User space keeps a copy on disk, and
 * gives it to the next load of the module.
 */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "private.h"

/* Errors within an eighth of a window share an item, and so count that much too long. */
#define ITEMS_PER_WINDOW	8
#define MAX_ABSENT		256
/* A driver that is being unloaded may take the link down first, which is no flap. */
#define SHUTDOWN_MS		(5 * MSEC_PER_SEC)
/* At boot, the adapters' drivers may come one after another. */
#define ARRIVAL_MS		(120 * MSEC_PER_SEC)
#define ANNOUNCE_DELAY		HZ

/* Guards both lists, and is taken before any port's lock. */
static DEFINE_MUTEX(ports_lock);
static LIST_HEAD(present_ports);
static LIST_HEAD(absent_ports);

static void announce(struct work_struct *work)
{
	kobject_uevent(&THIS_MODULE->mkobj.kobj, KOBJ_CHANGE);
}

static DECLARE_DELAYED_WORK(announce_work, announce);

/* Has udev save the evidence, once for a burst of changes. */
void steward_evidence_changed(void)
{
	steward_work_queue(&announce_work, ANNOUNCE_DELAY);
}

struct steward_evidence *steward_evidence_alloc(unsigned int items)
{
	struct steward_evidence *evidence;

	return kvzalloc(struct_size(evidence, items, items), GFP_KERNEL);
}

/* From a watch */

static struct steward_evidence_item *
add_item(struct steward_evidence *evidence, enum ib_steward_evidence_kind kind,
	 const struct steward_counter *counter, u64 time_ms, u32 count)
{
	if (!count || WARN_ON_ONCE(evidence->count == STEWARD_EVIDENCE_ITEMS))
		return NULL;
	evidence->items[evidence->count] = (struct steward_evidence_item) {
		.kind = kind,
		.counter = counter ? counter->id : STEWARD_NO_COUNTER,
		.far_end = counter && counter->far_end,
		.count = count,
		.time_ms = time_ms,
	};
	return &evidence->items[evidence->count++];
}

/* Newest first. Leaves out what is younger than @young_ms. */
static void add_window(struct steward_evidence *evidence, enum ib_steward_evidence_kind kind,
		       const struct steward_counter *counter, struct steward_window *window,
		       u32 window_s, u32 young_ms)
{
	u32 step_ms = DIV_ROUND_UP(window_s * MSEC_PER_SEC, ITEMS_PER_WINDOW);
	struct steward_evidence_item *item = NULL;
	u64 now_ms = steward_now_ms();
	unsigned int i = window->used;

	while (i--) {
		const struct steward_window_slot *slot = steward_window_slot(window, i);
		u32 count = slot->judged;

		if (count && now_ms - slot->last_ms < young_ms && i == window->used - 1)
			count--;
		if (item && item->time_ms - slot->last_ms < step_ms)
			item->count = min_t(u64, (u64)item->count + count, U32_MAX);
		else
			item = add_item(evidence, kind, counter, slot->last_ms, count) ?: item;
	}
}

static void add_counter(struct steward_evidence *evidence, struct steward_watch *watch,
			struct steward_counter *counter, u32 young_ms)
{
	static const u8 kinds[STEWARD_WINDOWS] = {
		[STEWARD_WINDOW_SHORT] = IB_STEWARD_EVIDENCE_KIND_ERRORS,
		[STEWARD_WINDOW_LONG] = IB_STEWARD_EVIDENCE_KIND_LONG_ERRORS,
	};
	enum steward_window_kind kind;

	for (kind = 0; kind < STEWARD_WINDOWS; kind++)
		add_window(evidence, kinds[kind], counter, &counter->windows[kind],
			   steward_counter_limit(&watch->settings, counter->id, kind).window_s,
			   young_ms);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_THRESHOLD, counter, counter->alarm_ms,
		 !!counter->alarm_ms);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_SATURATED, counter, 0, counter->overflowed);
}

static struct steward_evidence *collect(struct steward_watch *watch, bool leaving)
{
	struct steward_evidence *evidence = steward_evidence_alloc(STEWARD_EVIDENCE_ITEMS);
	struct steward_failures *failures = &watch->failures;
	struct steward_port *port = watch->port;
	struct steward_counter *counter;
	struct steward_end *end;

	if (!evidence)
		return NULL;
	evidence->guid = be64_to_cpu(port->device->node_guid);
	evidence->num = port->num;
	evidence->kind = port->kind;
	steward_port_name(port, evidence->device);

	mutex_lock(&port->lock);
	steward_health_age(watch);
	evidence->in_use = steward_watch_in_use(watch) && watch->near.has_pma;
	evidence->restored = watch->restored;
	evidence->peer = watch->peer.id;
	evidence->sm_guid = watch->sm.guid;
	steward_for_each_end(watch, end) {
		steward_for_each_counter(end, counter) {
			bool shutdown = leaving && !watch->flaps.active &&
					counter->id == IB_STEWARD_COUNTER_LINK_DOWNS;

			add_counter(evidence, watch, counter, shutdown ? SHUTDOWN_MS : 0);
		}
	}
	add_window(evidence, IB_STEWARD_EVIDENCE_KIND_FAILURES, NULL, &failures->window,
		   watch->settings.failures_window_s, 0);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_FAILING, NULL, 0, failures->failing);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_RELAPSES, NULL, 0, failures->relapses);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_OUTAGE, NULL, watch->outage_ended_ms,
		 !!watch->outage_ended_ms);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_FATAL, NULL, watch->fatal_ms,
		 !!watch->fatal_ms);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_CABLED, NULL, 0, watch->cabled);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_LEFT_OUT, NULL, 0,
		 watch->left_out && !watch->cabled);
	mutex_unlock(&port->lock);
	return evidence;
}

/* Virtual functions come and go by design, and those without a GUID cannot be told apart. */
static bool is_followed(const struct steward_port *port)
{
	struct device *parent = port->device->dev.parent;

	return port->watch && port->device->node_guid &&
	       !(parent && dev_is_pci(parent) && to_pci_dev(parent)->is_virtfn);
}

struct steward_evidence *steward_evidence_of_port(struct steward_port *port)
{
	if (!is_followed(port))
		return ERR_PTR(-ENODATA);
	return collect(port->watch, false) ?: ERR_PTR(-ENOMEM);
}

/* To a watch, whose own evidence is newer */

static void apply_item(struct steward_watch *watch, const struct steward_evidence_item *item)
{
	struct steward_end *end = item->far_end ? &watch->far : &watch->near;
	struct steward_counter *counter = NULL;

	if (item->counter < STEWARD_COUNTERS)
		counter = &end->counters[item->counter];

	switch (item->kind) {
	case IB_STEWARD_EVIDENCE_KIND_ERRORS:
		steward_window_prepend(&counter->windows[STEWARD_WINDOW_SHORT], item->time_ms,
				       item->count);
		break;
	case IB_STEWARD_EVIDENCE_KIND_LONG_ERRORS:
		steward_window_prepend(&counter->windows[STEWARD_WINDOW_LONG], item->time_ms,
				       item->count);
		break;
	case IB_STEWARD_EVIDENCE_KIND_THRESHOLD:
		counter->alarm_ms = counter->alarm_ms ?: item->time_ms;
		break;
	case IB_STEWARD_EVIDENCE_KIND_SATURATED:
		/* The next reading says whether it still is. */
		counter->overflowed = true;
		break;
	case IB_STEWARD_EVIDENCE_KIND_FAILURES:
		steward_window_prepend(&watch->failures.window, item->time_ms, item->count);
		break;
	case IB_STEWARD_EVIDENCE_KIND_FAILING:
		watch->failures.failing = true;
		break;
	case IB_STEWARD_EVIDENCE_KIND_RELAPSES:
		watch->failures.relapses = max(watch->failures.relapses, item->count);
		break;
	case IB_STEWARD_EVIDENCE_KIND_OUTAGE:
		watch->outage_ended_ms = watch->outage_ended_ms ?: item->time_ms;
		break;
	case IB_STEWARD_EVIDENCE_KIND_FATAL:
		watch->fatal_ms = watch->fatal_ms ?: item->time_ms;
		break;
	case IB_STEWARD_EVIDENCE_KIND_CABLED:
		watch->cabled |= !watch->left_out;
		break;
	case IB_STEWARD_EVIDENCE_KIND_LEFT_OUT:
		watch->left_out = true;
		break;
	}
}

static void apply(struct steward_watch *watch, const struct steward_evidence *evidence)
{
	unsigned int i;

	mutex_lock(&watch->port->lock);
	if (!watch->restored) {
		watch->restored = evidence->restored;
		if (!watch->peer.id.guid)
			watch->peer.id = evidence->peer;
		if (!watch->sm.guid && !watch->left_out)
			watch->sm.guid = evidence->sm_guid;
		for (i = 0; i < evidence->count; i++)
			apply_item(watch, &evidence->items[i]);
	}
	mutex_unlock(&watch->port->lock);
}

/* Ports whose device is gone */

static struct steward_evidence *find_absent(u64 guid, u32 num)
{
	struct steward_evidence *evidence;

	list_for_each_entry(evidence, &absent_ports, node) {
		if (evidence->guid == guid && evidence->num == num)
			return evidence;
	}
	return NULL;
}

static void drop_absent(struct steward_evidence *evidence)
{
	list_del(&evidence->node);
	kvfree(evidence);
}

static void add_absent(struct steward_evidence *evidence)
{
	struct steward_evidence *other, *next;
	unsigned int count = 0;

	evidence->absent = true;
	list_add(&evidence->node, &absent_ports);
	list_for_each_entry_safe(other, next, &absent_ports, node) {
		if (++count > MAX_ABSENT || (other != evidence && other->guid == evidence->guid &&
					     other->num == evidence->num))
			drop_absent(other);
	}
}

/* For a watch that nothing else uses yet. */
void steward_evidence_adopt(struct steward_watch *watch)
{
	struct steward_evidence *evidence;

	mutex_lock(&ports_lock);
	evidence = find_absent(be64_to_cpu(watch->port->device->node_guid), watch->port->num);
	if (evidence) {
		apply(watch, evidence);
		drop_absent(evidence);
	}
	list_add(&watch->node, &present_ports);
	mutex_unlock(&ports_lock);
	steward_evidence_changed();
}

/* For a watch whose work has ended. */
void steward_evidence_leave(struct steward_watch *watch)
{
	struct steward_evidence *evidence;

	mutex_lock(&ports_lock);
	list_del(&watch->node);
	evidence = is_followed(watch->port) ? collect(watch, true) : NULL;
	if (evidence)
		add_absent(evidence);
	mutex_unlock(&ports_lock);
	steward_evidence_changed();
}

struct steward_evidence *steward_evidence_of_absent(unsigned int index)
{
	struct steward_evidence *evidence, *copy = ERR_PTR(-ENODATA);

	mutex_lock(&ports_lock);
	list_for_each_entry(evidence, &absent_ports, node) {
		if (index--)
			continue;
		copy = steward_evidence_alloc(evidence->count) ?: ERR_PTR(-ENOMEM);
		if (!IS_ERR(copy))
			memcpy(copy, evidence, struct_size(evidence, items, evidence->count));
		break;
	}
	mutex_unlock(&ports_lock);
	return copy;
}

enum ib_steward_health steward_evidence_health(const struct steward_evidence *absent)
{
	if (!absent->in_use)
		return IB_STEWARD_HEALTH_OK;
	return absent->awaited_ms && steward_now_ms() - absent->awaited_ms < ARRIVAL_MS ?
	       IB_STEWARD_HEALTH_WARNING : IB_STEWARD_HEALTH_CRITICAL;
}

/* The entry stays, so that the copy on disk cannot bring the port back. */
bool steward_evidence_forget_absent(const char *device, u32 num)
{
	struct steward_evidence *evidence;
	bool found = false;

	mutex_lock(&ports_lock);
	list_for_each_entry(evidence, &absent_ports, node) {
		if (evidence->num != num || strcmp(evidence->device, device))
			continue;
		found = true;
		evidence->count = 0;
		evidence->in_use = false;
		evidence->restored = true;
		evidence->peer = (struct steward_peer_id) {};
		evidence->sm_guid = 0;
	}
	mutex_unlock(&ports_lock);
	if (found)
		steward_evidence_changed();
	return found;
}

static int restore_absent(const struct steward_evidence *saved)
{
	const struct steward_evidence *newer = find_absent(saved->guid, saved->num);
	unsigned int count = newer ? newer->count : 0;
	struct steward_evidence *merged;

	if (newer && newer->restored)
		return 0;
	merged = steward_evidence_alloc(count + saved->count);
	if (!merged)
		return -ENOMEM;

	memcpy(merged, newer ?: saved, struct_size(merged, items, count));
	merged->count = min_t(unsigned int, count + saved->count, STEWARD_EVIDENCE_ITEMS);
	memcpy(merged->items + count, saved->items, flex_array_size(saved, items, saved->count));
	merged->restored = true;
	merged->sm_guid = merged->sm_guid ?: saved->sm_guid;
	if (!newer)
		merged->awaited_ms = steward_now_ms();
	add_absent(merged);
	return 0;
}

int steward_evidence_restore(struct steward_evidence *saved)
{
	struct steward_watch *watch;
	int err = 0;

	saved->restored = true;
	mutex_lock(&ports_lock);
	list_for_each_entry(watch, &present_ports, node) {
		if (be64_to_cpu(watch->port->device->node_guid) == saved->guid &&
		    watch->port->num == saved->num) {
			apply(watch, saved);
			goto out;
		}
	}
	err = restore_absent(saved);
out:
	mutex_unlock(&ports_lock);
	return err;
}

void steward_evidence_exit(void)
{
	cancel_delayed_work_sync(&announce_work);
	while (!list_empty(&absent_ports))
		drop_absent(list_first_entry(&absent_ports, struct steward_evidence, node));
}
