// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending this node's notices to another port, as the SA would. The path is
 * kept, so forwarding goes on while there is no subnet manager, and it is
 * looked up again when the remote port falls silent.
 */
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_sa.h>

#include "core/budget.h"
#include "core/event.h"
#include "core/sa.h"
#include "record.h"

#define MOST_WAITING		64
#define MOST_TRIES		6
#define TRIES_BEFORE_LOOK_UP	2
/* Each try waits twice as long as the last, and up to as much again by chance. */
#define FIRST_WAIT_MS		250
/* After this a collector might no longer know a resent Report. */
#define GIVE_UP_AFTER		(100 * HZ)

static const struct inform_spread while_unable = { 1000, 2000 };
static const struct inform_spread while_idle = { 30000, 60000 };
static const struct inform_spread after_upset = { 100, 1000 };

/**
 * struct waiting_notice - a notice that has not been answered
 * @node: in its record's queue
 * @tries: Reports, and look-ups that found no path
 * @tid: of its first Report, which the others repeat
 * @deadline: for the last one; 0 before the first
 * @bytes: the attribute, and perhaps the sender
 */
struct waiting_notice {
	struct list_head node;
	unsigned int tries;
	__be64 tid;
	u64 deadline;
	u8 bytes[STEWARD_NOTICE_MAX_SIZE + INFORM_SENDER_SIZE];
};

/**
 * struct forward - a forward record
 * @record: its head
 * @queue: notices, oldest first; only the first is being sent
 * @waiting: how many
 * @path: to the remote port, if @has_path
 * @has_path: see @path
 * @doubts_path: ask the SA before the next Report
 */
struct forward {
	struct inform_record record;
	struct list_head queue;
	unsigned int waiting;
	struct steward_addr path;
	bool has_path;
	bool doubts_path;
};

static struct forward *to_forward(struct inform_record *record)
{
	return container_of(record, struct forward, record);
}

static struct waiting_notice *first_notice(struct forward *forward)
{
	return list_first_entry_or_null(&forward->queue, struct waiting_notice, node);
}

/* Tells of the notice in the port's one place for it; @failure is NULL if it arrived. */
static void note(struct inform_record *record, unsigned int tries,
		 const struct steward_error *failure)
{
	struct steward_inform_port *inform = record->inform;
	struct steward_record *details;

	details = steward_inform_event(record, failure ? IB_STEWARD_INFORM_EVENT_FORWARD_FAILED :
						IB_STEWARD_INFORM_EVENT_FORWARDED, failure);
	steward_record_set(details, IB_STEWARD_A_INFORM_EVENT_TO_GUID, record->spec.guid);
	steward_record_set(details, IB_STEWARD_A_INFORM_EVENT_TRIES, tries);
	steward_event_record(inform->port, details, &inform->notice);
	inform->counts[failure ? INFORM_COUNT(FORWARD_FAILURES) : INFORM_COUNT(FORWARDED)]++;
	if (failure)
		steward_port_log(warn, inform->port, "cannot forward a notice to 0x%016llx: %s",
				 record->spec.guid, failure->text);
	else
		record->notices++;
}

static void finish_first(struct forward *forward, const struct steward_error *failure)
{
	struct steward_inform_port *inform = forward->record.inform;
	struct waiting_notice *notice = first_notice(forward);

	steward_notice_decode(inform->port->wire, notice->bytes, &inform->notice);
	note(&forward->record, notice->tries, failure);
	list_del(&notice->node);
	forward->waiting--;
	kfree(notice);
}

static unsigned long try_wait(const struct waiting_notice *notice)
{
	unsigned int least_ms = FIRST_WAIT_MS << notice->tries;

	return inform_jitter((struct inform_spread){ least_ms, 2 * least_ms });
}

static void wait_for(struct inform_record *record, unsigned long delay)
{
	record->state = INFORM_STATE(WAITING);
	steward_inform_schedule(record, delay);
}

/* Whether the port's P_Key at @index is that of a limited member. */
static bool is_limited(struct steward_port *port, u16 index, u16 *pkey)
{
	return !ib_get_cached_pkey(port->device, port->num, index, pkey) &&
	       !(*pkey & STEWARD_PKEY_FULL_MEMBER);
}

static void explain(struct forward *forward, const char *what)
{
	struct inform_record *record = &forward->record;
	struct steward_inform_port *inform = record->inform;
	struct steward_addr addr = forward->path;
	u16 pkey;

	if ((forward->has_path ||
	     !steward_addr_node(inform->port, &inform->link, STEWARD_CLASS_SA,
				inform->link.attr.lid, record->spec.pkey, &addr, NULL)) &&
	    is_limited(inform->port, addr.pkey_index, &pkey))
		steward_error_set(&record->reason,
				  "%s; this port is a limited member of partition 0x%04x, and two limited members cannot talk",
				  what, pkey);
	else
		steward_error_set(&record->reason, "%s", what);
}

static int ask_for_path(struct forward *forward)
{
	struct inform_record *record = &forward->record;
	struct steward_xact *xact = steward_inform_sa_xact(record, &record->reason);
	union ib_gid gid = steward_link_gid_of(&record->inform->link, record->spec.guid);

	if (!xact)
		return -ENETDOWN;
	steward_sa_prepare_path(xact, &record->inform->link, &gid, 0, record->spec.pkey);
	xact->timeout_ms = 2 * FIRST_WAIT_MS;
	return steward_inform_submit(record, xact, &record->reason);
}

static void on_no_path(struct forward *forward)
{
	struct waiting_notice *notice = first_notice(forward);

	forward->has_path = false;
	explain(forward, "the SA knows no path to the remote port");
	wait_for(&forward->record, notice ? try_wait(notice) : inform_jitter(while_idle));
	if (notice)
		notice->tries++;
}

static int read_path(struct inform_record *record, struct steward_xact *xact,
		     struct steward_addr *path)
{
	struct steward_port *port = record->inform->port;
	union ib_gid gid = steward_link_gid_of(&record->inform->link, record->spec.guid);
	int err;

	err = steward_addr_node(port, &record->inform->link, STEWARD_CLASS_SA, 0, record->spec.pkey,
				path, &record->reason);
	if (err)
		return err;

	err = steward_sa_read_path(xact, path);
	if (err)
		return steward_fail(&record->reason, err,
				    "the SA has not told the path to the remote port");
	if (port->wire == STEWARD_WIRE_IB && rdma_is_grh_required(port->device, port->num))
		return steward_addr_set_gid(port, path, &gid, &record->reason);
	return 0;
}

static void on_path(struct forward *forward, struct steward_xact *xact)
{
	struct inform_record *record = &forward->record;
	struct steward_addr path;
	int err = read_path(record, xact, &path);

	if (err == -ENOENT) {
		on_no_path(forward);
		return;
	}
	if (err && !forward->has_path) {
		wait_for(record, inform_jitter(while_unable));
		return;
	}
	if (!forward->has_path)
		record->state = INFORM_STATE(ACTIVE);
	if (!err)
		forward->path = path;
	forward->has_path = true;
	forward->doubts_path = false;
	steward_inform_schedule(record, 0);
}

static int send_report(struct forward *forward, struct waiting_notice *notice)
{
	struct inform_record *record = &forward->record;
	struct steward_xact *xact = steward_inform_xact(record, &forward->path, &record->reason);
	size_t len = steward_notice_size(record->inform->port->wire) + INFORM_SENDER_SIZE;

	if (!xact)
		return -ENOMEM;

	memcpy(steward_xact_prepare(xact, STEWARD_CLASS_SA, IB_MGMT_METHOD_REPORT,
				    IB_SA_ATTR_NOTICE, 0, len), notice->bytes, len);
	if (!notice->deadline) {
		notice->deadline = get_jiffies_64() + GIVE_UP_AFTER;
		notice->tid = xact->request->tid;
	}
	xact->request->tid = notice->tid;
	xact->timeout_ms = jiffies_to_msecs(try_wait(notice));
	xact->retries = 0;
	steward_budget_spend(record->inform->port, false);
	return steward_inform_submit(record, xact, &record->reason);
}

static void on_report(struct forward *forward, struct steward_xact *xact)
{
	struct waiting_notice *notice = first_notice(forward);
	struct inform_record *record = &forward->record;

	if (!xact->result) {
		finish_first(forward, NULL);
		record->state = INFORM_STATE(ACTIVE);
		steward_inform_schedule(record, 0);
		return;
	}

	forward->doubts_path |= notice->tries == TRIES_BEFORE_LOOK_UP;
	if (xact->result == -ETIMEDOUT) {
		explain(forward, "the remote port does not answer: it may not be collecting");
		wait_for(record, 0);
	} else {
		steward_xact_explain(xact->result, xact->status, &record->reason);
		wait_for(record, try_wait(notice));
	}
}

static void forward_answered(struct inform_record *record, struct steward_xact *xact)
{
	if (xact->request->method == IB_MGMT_METHOD_REPORT)
		on_report(to_forward(record), xact);
	else
		on_path(to_forward(record), xact);
}

static bool is_spent(const struct waiting_notice *notice)
{
	return notice->tries >= MOST_TRIES ||
	       (notice->deadline && time_is_before_jiffies64(notice->deadline));
}

static void send_first(struct forward *forward, struct waiting_notice *notice)
{
	struct inform_record *record = &forward->record;
	unsigned long delay = steward_budget_wait(record->inform->port, false);

	if (delay) {
		if (!notice->tries)
			steward_error_set(&record->reason, "the port's trap budget is spent");
		wait_for(record, delay);
		return;
	}
	if (send_report(forward, notice))
		wait_for(record, try_wait(notice));
	notice->tries++;
}

static void forward_step(struct inform_record *record)
{
	const struct ib_port_attr *attr = &record->inform->link.attr;
	struct forward *forward = to_forward(record);
	struct waiting_notice *notice = first_notice(forward);

	if (notice && is_spent(notice)) {
		finish_first(forward, &record->reason);
		notice = first_notice(forward);
	}
	if (!notice && forward->has_path)
		return;

	if (attr->state != IB_PORT_ACTIVE) {
		steward_error_set(&record->reason, "the port is not active");
		wait_for(record, inform_jitter(while_unable));
		return;
	}
	if ((forward->doubts_path || !forward->has_path) && !ask_for_path(forward))
		return;
	if (forward->has_path)
		send_first(forward, notice);
	else
		wait_for(record, inform_jitter(while_unable));
}

static void forward_start(struct inform_record *record)
{
	INIT_LIST_HEAD(&to_forward(record)->queue);
	atomic_add(record->spec.all_ports, &steward_inform_all_ports_records);
	record->state = INFORM_STATE(STARTING);
	steward_inform_schedule(record, 0);
}

static void forward_upset(struct inform_record *record, const char *reason)
{
	to_forward(record)->doubts_path = true;
	if (!to_forward(record)->has_path)
		steward_inform_schedule(record, inform_jitter(after_upset));
}

static void forward_release(struct inform_record *record)
{
	atomic_sub(record->spec.all_ports, &steward_inform_all_ports_records);
	steward_error_set(&record->reason, "forwarding was ended");
	while (first_notice(to_forward(record)))
		finish_first(to_forward(record), &record->reason);
}

const struct inform_kind steward_inform_forward = {
	.size = sizeof(struct forward),
	.ability = IB_STEWARD_ABILITY_SA,
	.start = forward_start,
	.step = forward_step,
	.answered = forward_answered,
	.upset = forward_upset,
	.release = forward_release,
};

static int encode(struct steward_inform_port *inform, enum steward_wire from, u8 *bytes,
		  struct steward_error *error)
{
	const u8 *issuer = steward_record_bytes(&inform->notice, IB_STEWARD_A_NOTICE_ISSUER_GID);
	const __be64 *sender = &inform->link.gid.global.interface_id;
	enum steward_wire wire = inform->port->wire;
	int err;

	if (memcmp(issuer + offsetof(union ib_gid, global.interface_id), sender, sizeof(*sender)))
		memcpy(bytes + steward_notice_size(wire), sender, INFORM_SENDER_SIZE);
	err = from == wire ? 0 : steward_notice_translate(&inform->notice, from, wire, error);
	return err ?: steward_notice_encode(wire, &inform->notice, bytes, error);
}

static int enqueue(struct forward *forward, enum steward_wire from, struct steward_error *error)
{
	struct inform_record *record = &forward->record;
	struct waiting_notice *notice;
	int err;

	if (forward->waiting == MOST_WAITING)
		return steward_fail(error, -ENOSPC, "%u notices are waiting already", MOST_WAITING);
	notice = kzalloc(sizeof(*notice), GFP_KERNEL);
	if (!notice)
		return steward_fail(error, -ENOMEM, "out of memory");
	err = encode(record->inform, from, notice->bytes, error);
	if (err) {
		kfree(notice);
		return err;
	}

	list_add_tail(&notice->node, &forward->queue);
	if (!forward->waiting++ && !record->xact)
		steward_inform_schedule(record, 0);
	return 0;
}

/* Forwards the notice in the port's one place for it, which arose on the wire @from. */
void steward_inform_send(struct inform_record *record, enum steward_wire from)
{
	struct steward_error error;

	if (enqueue(to_forward(record), from, &error))
		note(record, 0, &error);
}
