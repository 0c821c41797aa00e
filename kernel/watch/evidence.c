// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a port's verdict rests on must outlive its watch, or a reset or a reboot
 * would put a bad link back into service. When a device goes, its ports'
 * evidence waits here for their GUID. User space keeps a copy on disk, and
 * gives it to the next load of the module.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "core/stash.h"
#include "inform/inform.h"
#include "private.h"
#include "trap/trap.h"

#define MAX_ABSENT		256
/* At boot, the adapters' drivers may come one after another. */
#define ARRIVAL_MS		(120 * MSEC_PER_SEC)
#define ANNOUNCE_DELAY		HZ
#define RETRY_DELAY		(600 * HZ)
/* The copy on disk does not age, and after a crash it is all there is. */
#define REFRESH_DELAY		(3600 * HZ)

/* Guards both lists, and is taken before any port's lock. */
static DEFINE_MUTEX(ports_lock);
static LIST_HEAD(present_ports);
static LIST_HEAD(absent_ports);

static DEFINE_SPINLOCK(saving_lock);
static char save_error[STEWARD_SAVE_ERROR_LEN + 1];

static void find_successors(void);

static void report_absent(const struct steward_evidence *absent, enum steward_absence how)
{
	steward_inform_absent(absent->guid, absent->num, absent->device, how);
}

static void announce(struct work_struct *work)
{
	struct steward_evidence *absent;

	mutex_lock(&ports_lock);
	find_successors();
	list_for_each_entry(absent, &absent_ports, node) {
		if (steward_evidence_health(absent) == IB_STEWARD_HEALTH_CRITICAL)
			report_absent(absent, STEWARD_ABSENCE_MISSING);
		else
			report_absent(absent, STEWARD_ABSENCE_EXCUSED);
	}
	mutex_unlock(&ports_lock);
	kobject_uevent(&THIS_MODULE->mkobj.kobj, KOBJ_CHANGE);
}

static DECLARE_DELAYED_WORK(announce_work, announce);
static DECLARE_DELAYED_WORK(remind_work, announce);
static DECLARE_DELAYED_WORK(overdue_work, announce);

/* Has udev save the evidence, once for a burst of changes. */
void steward_evidence_changed(void)
{
	steward_work_queue(&announce_work, ANNOUNCE_DELAY);
}

static bool anything_ages(void)
{
	struct steward_watch *watch;
	bool found = false;

	mutex_lock(&ports_lock);
	list_for_each_entry(watch, &present_ports, node) {
		mutex_lock(&watch->port->lock);
		found |= watch->cable.count || watch->fatal_ms;
		mutex_unlock(&watch->port->lock);
	}
	mutex_unlock(&ports_lock);
	return found;
}

void steward_evidence_note_saving(const char *failure)
{
	spin_lock(&saving_lock);
	strscpy(save_error, failure, sizeof(save_error));
	spin_unlock(&saving_lock);
	if (failure[0])
		steward_work_mod(&remind_work, RETRY_DELAY);
	else if (anything_ages())
		steward_work_mod(&remind_work, REFRESH_DELAY);
}

void steward_evidence_judge_saving(struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	spin_lock(&saving_lock);
	strscpy(verdict->save_error, save_error, sizeof(verdict->save_error));
	spin_unlock(&saving_lock);
	if (!verdict->save_error[0])
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_UNSAVED,
				      IB_STEWARD_HEALTH_WARNING);
	steward_say(finding->found, "evidence that a reboot would lose");
	steward_say(finding->wanted, "none");
	finding->advice = verdict->save_error;
}

struct steward_evidence *steward_evidence_alloc(unsigned int items)
{
	struct steward_evidence *evidence;

	return kvzalloc(struct_size(evidence, items, items), GFP_KERNEL);
}

/* From a watch */

static void add_item(struct steward_evidence *evidence, enum ib_steward_evidence_kind kind,
		     u64 time_ms, u32 count)
{
	if (!count || WARN_ON_ONCE(evidence->count == STEWARD_EVIDENCE_ITEMS))
		return;
	evidence->items[evidence->count++] = (struct steward_evidence_item) {
		.kind = kind,
		.counter = STEWARD_NO_COUNTER,
		.count = count,
		.time_ms = time_ms,
	};
}

/* Nobody misses a spare port, or a function that has no error counters. */
static bool is_expected_back(const struct steward_watch *watch)
{
	return steward_watch_in_use(watch) &&
	       (watch->cabled || watch->standing.serving || watch->in_use_chosen) &&
	       (watch->near.has_pma || watch->standing.had_counters);
}

static struct steward_evidence *collect(struct steward_watch *watch)
{
	struct steward_evidence *evidence = steward_evidence_alloc(STEWARD_EVIDENCE_ITEMS);
	const struct steward_standing *standing = &watch->standing;
	struct steward_port *port = watch->port;

	if (!evidence)
		return NULL;
	evidence->guid = be64_to_cpu(port->device->node_guid);
	evidence->num = port->num;
	evidence->kind = port->kind;
	steward_port_name(port, evidence->device);
	strscpy(evidence->slot, steward_port_slot(port), sizeof(evidence->slot));

	mutex_lock(&port->lock);
	steward_health_age(watch);
	evidence->in_use = is_expected_back(watch);
	evidence->restored = watch->restored;
	evidence->sm_guid = watch->sm.guid;
	evidence->peer = *steward_peer_id(watch);
	evidence->count = steward_cable_export(&watch->cable, evidence->items);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_FATAL, watch->fatal_ms, !!watch->fatal_ms);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_CABLED, 0, watch->cabled);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_LEFT_OUT, 0, watch->left_out && !watch->cabled);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_REPLACED, standing->replaced_ms,
		 standing->replacing);
	add_item(evidence, IB_STEWARD_EVIDENCE_KIND_COUNTING, 0,
		 watch->sampler.pma_answered || standing->had_counters);
	mutex_unlock(&port->lock);
	return evidence;
}

/* Virtual functions come and go by design, and those without a GUID cannot be told apart. */
static bool is_followed(const struct steward_port *port)
{
	return port->watch && port->device->node_guid && !steward_port_is_virtfn(port);
}

struct steward_evidence *steward_evidence_of_port(struct steward_port *port)
{
	struct steward_evidence *evidence;

	if (!is_followed(port))
		return ERR_PTR(-ENODATA);
	evidence = collect(port->watch);
	if (!evidence)
		return ERR_PTR(-ENOMEM);
	return evidence;
}

/* To a watch, whose own evidence is newer */

static void apply_item(struct steward_watch *watch, const struct steward_evidence_item *item)
{
	switch (item->kind) {
	case IB_STEWARD_EVIDENCE_KIND_FATAL:
		watch->fatal_ms = watch->fatal_ms ?: item->time_ms;
		break;
	case IB_STEWARD_EVIDENCE_KIND_CABLED:
		watch->cabled |= !watch->left_out;
		watch->standing.had_past = true;
		break;
	case IB_STEWARD_EVIDENCE_KIND_LEFT_OUT:
		watch->left_out = true;
		break;
	case IB_STEWARD_EVIDENCE_KIND_REPLACED:
		watch->standing.replacing = true;
		watch->standing.replaced_ms = item->time_ms;
		break;
	case IB_STEWARD_EVIDENCE_KIND_COUNTING:
		watch->standing.had_counters = true;
		break;
	}
}

static void apply(struct steward_watch *watch, const struct steward_evidence *evidence)
{
	unsigned int i;

	mutex_lock(&watch->port->lock);
	/* A port that was switched to Ethernet, or back, has kept its GUID but not its cable. */
	if (!watch->restored && evidence->kind == watch->port->kind) {
		steward_peer_restore(watch, evidence);
		if (!watch->sm.guid && !watch->left_out)
			watch->sm.guid = evidence->sm_guid;
		for (i = 0; i < evidence->count; i++)
			apply_item(watch, &evidence->items[i]);
	}
	watch->restored |= evidence->restored;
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

static void find_successors(void)
{
	struct steward_evidence *old;
	struct steward_watch *watch;

	lockdep_assert_held(&ports_lock);
	list_for_each_entry(watch, &present_ports, node) {
		if (!is_followed(watch->port))
			continue;
		mutex_lock(&watch->port->lock);
		list_for_each_entry(old, &absent_ports, node)
			steward_watch_succeed(watch, old);
		mutex_unlock(&watch->port->lock);
	}
}

/* Settings outlast a reset of the adapter, but not the module: boot.conf is for that. */
struct kept_settings {
	struct steward_watch_settings settings;
	bool in_use_chosen;
	u64 sa_key;
};

static void keep_settings(struct steward_watch *watch)
{
	struct kept_settings kept = { watch->settings, watch->in_use_chosen, watch->peer.sa_key };

	mutex_lock(&watch->port->lock);
	kept.settings.auto_trap = steward_trap_get_auto(watch->port);
	mutex_unlock(&watch->port->lock);
	steward_stash_put(watch->port, "settings", &kept, sizeof(kept));
	memzero_explicit(&kept, sizeof(kept));
}

static void take_settings(struct steward_watch *watch)
{
	struct kept_settings kept;

	if (!steward_stash_take(watch->port, "settings", &kept, sizeof(kept)))
		return;
	mutex_lock(&watch->port->lock);
	watch->settings = kept.settings;
	watch->in_use_chosen = kept.in_use_chosen;
	watch->peer.sa_key = kept.sa_key;
	steward_trap_set_auto(watch->port, kept.settings.auto_trap);
	mutex_unlock(&watch->port->lock);
	memzero_explicit(&kept, sizeof(kept));
}

/* For a watch that nothing else uses yet. */
void steward_evidence_adopt(struct steward_watch *watch)
{
	struct steward_evidence *evidence;

	take_settings(watch);
	mutex_lock(&ports_lock);
	evidence = find_absent(be64_to_cpu(watch->port->device->node_guid), watch->port->num);
	if (evidence) {
		apply(watch, evidence);
		drop_absent(evidence);
	}
	list_add(&watch->node, &present_ports);
	find_successors();
	mutex_unlock(&ports_lock);
	steward_evidence_changed();
}

/* For a watch whose work has ended. */
void steward_evidence_leave(struct steward_watch *watch)
{
	struct steward_evidence *evidence;

	keep_settings(watch);
	steward_inform_orphan_health(watch->port);
	mutex_lock(&ports_lock);
	list_del(&watch->node);
	evidence = is_followed(watch->port) ? collect(watch) : NULL;
	if (evidence) {
		evidence->left_ms = steward_now_ms();
		add_absent(evidence);
	}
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
		copy = steward_evidence_alloc(evidence->count);
		if (copy)
			memcpy(copy, evidence, struct_size(evidence, items, evidence->count));
		else
			copy = ERR_PTR(-ENOMEM);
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
		if (evidence->in_use)
			report_absent(evidence, STEWARD_ABSENCE_CLEARED);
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
	struct steward_evidence *newer = find_absent(saved->guid, saved->num);
	unsigned int count = newer ? newer->count : 0;
	struct steward_evidence *merged;

	if (newer && (newer->restored || newer->kind != saved->kind)) {
		newer->restored = true;
		return 0;
	}
	merged = steward_evidence_alloc(count + saved->count);
	if (!merged)
		return -ENOMEM;

	memcpy(merged, newer ?: saved, struct_size(merged, items, count));
	merged->count = min_t(unsigned int, count + saved->count, STEWARD_EVIDENCE_ITEMS);
	memcpy(merged->items + count, saved->items, flex_array_size(saved, items, saved->count));
	merged->restored = true;
	merged->sm_guid = merged->sm_guid ?: saved->sm_guid;
	if (!newer) {
		merged->awaited_ms = steward_now_ms();
		steward_work_mod(&overdue_work, msecs_to_jiffies(ARRIVAL_MS) + HZ);
	}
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
	find_successors();
out:
	mutex_unlock(&ports_lock);
	return err;
}

void steward_evidence_exit(void)
{
	cancel_delayed_work_sync(&announce_work);
	cancel_delayed_work_sync(&remind_work);
	cancel_delayed_work_sync(&overdue_work);
	while (!list_empty(&absent_ports))
		drop_absent(list_first_entry(&absent_ports, struct steward_evidence, node));
}
