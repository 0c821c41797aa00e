// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reports of health: those that this node keeps for its collectors, and those
 * that it collects. They are numbered, so a collector can tell a repeat or a
 * latecomer from news whatever the clocks say and whichever port sent it.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#include <net/net_namespace.h>

#include "core/event.h"
#include "entry.h"
#include "recent.h"

/* For each port, so that a collector that was away also learns what has passed. */
#define MOST_KEPT	8
/* For all ports that have gone: twice as many as the watch can miss. */
#define MOST_ORPHANS	512
/* How long a collector remembers a port that has fallen silent. */
#define HEARD_MS	(24 * 3600 * MSEC_PER_SEC)

struct kept_report {
	struct list_head node;
	struct steward_port *port;	/* NULL once it has gone */
	u32 origin;
	enum steward_wire wire;
	u64 node_guid;
	u32 num;
	struct steward_health_order order;
	bool present;	/* it still holds, and is repeated */
	union ib_gid gid;
	u32 lid;
	struct steward_record health;
};

/* Guards the list, oldest first, and the number. Taken inside a port's lock. */
static DEFINE_MUTEX(reports_lock);
static LIST_HEAD(kept_reports);
static u64 last_sequence;

static void describe_cause(const struct steward_finding *cause, struct steward_record *health)
{
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_CAUSE, cause->kind);
	if (cause->counter != STEWARD_NO_COUNTER) {
		steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_COUNTER, cause->counter);
		steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_FAR_END, cause->far_end);
	}
	if (cause->found_value)
		steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_COUNT, cause->found_value);
	steward_record_set_text(health, IB_STEWARD_A_HEALTH_EVENT_FOUND, cause->found);
}

static void describe(const struct steward_health_change *change, struct steward_record *health)
{
	steward_record_init(health, &steward_health_event_schema);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_EVENT, IB_STEWARD_HEALTH_EVENT_CHANGE);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_HEALTH, change->health);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_PREVIOUS, change->previous);
	if (change->cause)
		describe_cause(change->cause, health);
	if (!change->peer_guid)
		return;
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_PEER_GUID, change->peer_guid);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_PEER_PORT, change->peer_port);
	if (change->peer_description[0])
		steward_record_set_text(health, IB_STEWARD_A_HEALTH_EVENT_PEER,
					change->peer_description);
}

/* The SA forgets a port that is down, just when a collector wants its name. */
static noinline_for_stack void describe_source(const char *device, u32 num,
					       struct steward_record *health)
{
	char host[__NEW_UTS_LEN + 1], source[STEWARD_EVENT_TEXT_MAX + 1];

	/* Modules cannot take uts_sem; at worst this mixes two names. */
	data_race(strscpy(host, init_utsname()->nodename, sizeof(host)));
	*strchrnul(host, '.') = '\0';
	if (snprintf(source, sizeof(source), "%s %s", host, device) < sizeof(source))
		steward_record_set_text(health, IB_STEWARD_A_HEALTH_EVENT_SOURCE, source);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_SOURCE_PORT, num);
}

static void name_port(struct kept_report *kept)
{
	char device[IB_DEVICE_NAME_MAX];

	steward_port_name(kept->port, device);
	describe_source(device, kept->num, &kept->health);
}

/* Without memory, the port's oldest report gives way early. NULL only if it has none. */
static struct kept_report *make_room(struct steward_port *port)
{
	struct kept_report *kept, *oldest = NULL;
	unsigned int count = 0;

	list_for_each_entry(kept, &kept_reports, node) {
		if (kept->port == port && !count++)
			oldest = kept;
	}
	kept = count < MOST_KEPT ? kmalloc(sizeof(*kept), GFP_KERNEL) : NULL;
	if (kept || !oldest)
		return kept;
	list_del(&oldest->node);
	return oldest;
}

static struct kept_report *newest_of(const struct steward_port *port)
{
	struct kept_report *kept;

	list_for_each_entry_reverse(kept, &kept_reports, node) {
		if (kept->port == port)
			return kept;
	}
	return NULL;
}

static struct kept_report *newest_orphan(u64 node_guid, u32 num)
{
	struct kept_report *kept;

	list_for_each_entry_reverse(kept, &kept_reports, node) {
		if (!kept->port && node_guid && kept->node_guid == node_guid && kept->num == num)
			return kept;
	}
	return NULL;
}

/* @last is the port's report before, which may be @kept itself, or NULL. */
static void append(struct kept_report *kept, struct kept_report *last)
{
	kept->order.stream = last ? last->order.stream : get_random_u64();
	kept->order.sequence = ++last_sequence;
	if (last)
		last->present = false;
	kept->present = true;
	steward_record_set(&kept->health, IB_STEWARD_A_HEALTH_EVENT_CHANGED_TIME_MS,
			   ktime_to_ms(ktime_get_real()));
	list_add_tail(&kept->node, &kept_reports);
	steward_inform_forward_health();
}

static int keep(struct steward_port *port, const struct steward_record *health)
{
	u64 node_guid = be64_to_cpu(port->device->node_guid);
	struct kept_report *kept, *last;

	mutex_lock(&reports_lock);
	/* A port that comes back goes on with its stream, or a latecomer could call it missing. */
	last = newest_of(port) ?: newest_orphan(node_guid, port->num);
	kept = make_room(port);
	if (kept) {
		kept->port = port;
		kept->origin = port->id;
		kept->wire = port->wire;
		kept->node_guid = node_guid;
		kept->num = port->num;
		kept->gid = steward_link_last(port)->gid;
		kept->lid = steward_link_last(port)->attr.lid;
		kept->health = *health;
		append(kept, last);
	}
	mutex_unlock(&reports_lock);
	return kept ? 0 : -ENOMEM;
}

int steward_inform_health(struct steward_port *port, const struct steward_health_change *change)
{
	struct steward_record health;

	describe(change, &health);
	if (change->health != change->previous)
		steward_event_record(port, &health, NULL);
	return keep(port, &health);
}

static void trim_orphans(void)
{
	struct kept_report *kept, *next;
	unsigned int orphans = 0;

	list_for_each_entry_safe_reverse(kept, next, &kept_reports, node) {
		if (!kept->port && ++orphans > MOST_ORPHANS) {
			list_del(&kept->node);
			kfree(kept);
		}
	}
}

/* @cause is NULL if the port is no longer missed, which is said only once. */
static void keep_absent(u64 node_guid, u32 num, const char *device,
			const struct steward_finding *cause)
{
	struct kept_report *last = newest_orphan(node_guid, num);
	struct kept_report *kept = kzalloc(sizeof(*kept), GFP_KERNEL);
	struct steward_health_change change = {
		.health = cause ? IB_STEWARD_HEALTH_CRITICAL : IB_STEWARD_HEALTH_OK,
		.cause = cause,
	};

	if (!kept)
		return;
	kept->origin = U32_MAX;
	kept->wire = STEWARD_WIRE_IB;
	kept->node_guid = node_guid;
	kept->num = num;
	/* Of a port that this load has never seen, only its node's GUID is known. */
	if (last) {
		kept->gid = last->gid;
		change.previous = steward_record_get(&last->health,
						     IB_STEWARD_A_HEALTH_EVENT_HEALTH);
	} else {
		kept->gid.global.interface_id = cpu_to_be64(node_guid);
		change.previous = change.health;
	}
	describe(&change, &kept->health);
	describe_source(device, num, &kept->health);
	append(kept, last);
	kept->present = cause;
	trim_orphans();
}

void steward_inform_absent(u64 node_guid, u32 num, const char *device, enum steward_absence how)
{
	static const struct steward_finding missing = {
		.kind = IB_STEWARD_FINDING_KIND_STATE,
		.counter = STEWARD_NO_COUNTER,
		.found = "missing",
	};
	struct kept_report *last;
	bool told;

	/* At an unload or a shutdown all ports go, and nothing is wrong with them. */
	if (!module_is_live(THIS_MODULE) || system_state > SYSTEM_RUNNING)
		return;

	mutex_lock(&reports_lock);
	last = newest_orphan(node_guid, num);
	told = last && last->present;
	if (how == STEWARD_ABSENCE_MISSING && !told)
		keep_absent(node_guid, num, device, &missing);
	else if (how == STEWARD_ABSENCE_CLEARED)
		keep_absent(node_guid, num, device, NULL);
	else if (how == STEWARD_ABSENCE_EXCUSED && told)
		last->present = false;
	mutex_unlock(&reports_lock);
}

/* Other ports may yet deliver the reports of one that goes, but none of them still holds. */
void steward_inform_orphan_health(struct steward_port *port)
{
	bool shared = rdma_dev_access_netns(port->device, &init_net);
	struct kept_report *kept, *next;

	mutex_lock(&reports_lock);
	list_for_each_entry_safe(kept, next, &kept_reports, node) {
		if (kept->port != port)
			continue;
		if (shared) {
			name_port(kept);
			kept->port = NULL;
			kept->present = false;
		} else {
			list_del(&kept->node);
			kfree(kept);
		}
	}
	trim_orphans();
	mutex_unlock(&reports_lock);
}

void steward_inform_health_exit(void)
{
	struct kept_report *kept, *next;

	list_for_each_entry_safe(kept, next, &kept_reports, node)
		kfree(kept);
}

u64 steward_inform_last_health(void)
{
	u64 last;

	mutex_lock(&reports_lock);
	last = last_sequence;
	mutex_unlock(&reports_lock);
	return last;
}

static void compose(struct kept_report *kept, struct inform_raised *raised)
{
	raised->origin = kept->origin;
	raised->wire = kept->wire;
	raised->sequence = kept->order.sequence;
	/* Only now, since host and device get their names while the node boots. */
	if (kept->port)
		name_port(kept);
	steward_health_encode(&kept->health, &kept->order, &raised->notice, raised->texts);
	steward_record_set_bytes(&raised->notice, IB_STEWARD_A_NOTICE_ISSUER_GID, &kept->gid,
				 sizeof(kept->gid));
	/* A long LID would keep it from going through InfiniBand, and the GID says enough. */
	if (kept->lid <= steward_wire_max_lid(STEWARD_WIRE_IB))
		steward_record_set(&raised->notice, IB_STEWARD_A_NOTICE_ISSUER_LID, kept->lid);
}

/*
 * Finds the first report beyond @after that @sender may see. One up to @past
 * counts only if it is its port's present health, and with @only_bad not if that is ok.
 */
bool steward_inform_next_health(struct steward_port *sender, u64 after, u64 past, bool only_bad,
				struct inform_raised *raised)
{
	struct kept_report *kept;
	bool found = false, ok;

	mutex_lock(&reports_lock);
	list_for_each_entry(kept, &kept_reports, node) {
		ok = steward_record_get(&kept->health, IB_STEWARD_A_HEALTH_EVENT_HEALTH) ==
		     IB_STEWARD_HEALTH_OK;
		if (kept->order.sequence <= after ||
		    (kept->order.sequence <= past && (!kept->present || (only_bad && ok))))
			continue;
		found = !kept->port || kept->port == sender ||
			rdma_dev_access_netns(kept->port->device, &init_net);
		if (found) {
			compose(kept, raised);
			break;
		}
	}
	mutex_unlock(&reports_lock);
	return found;
}

/* Returns false, and records nothing, if the same or a later one has come before. */
bool steward_inform_note_health_report(struct inform_entry *entry,
				       const struct steward_inbound *report,
				       const struct steward_record *notice)
{
	struct steward_port *port = entry->inform->port;
	const u8 *texts = inform_trailer(port->wire, report) + INFORM_SENDER_SIZE;
	struct steward_health_order order;
	struct steward_record health;

	steward_health_decode(notice, texts, &health, &order);
	if (order.sequence &&
	    !steward_recent_advance(&entry->inform->heard, order.stream, order.sequence, HEARD_MS))
		return false;
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_EVENT,
			   IB_STEWARD_HEALTH_EVENT_REPORT);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_ID, entry->id);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_FROM_LID, report->from.lid);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_SOURCE_GUID,
			   inform_issuer_guid(notice));
	steward_event_record_from(port, report->from.lid, &health, NULL);
	return true;
}
