// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending this node's notices to another port, as the SA would. The path is
 * kept, so forwarding goes on while there is no subnet manager, and it is
 * looked up again when the remote port falls silent.
 *
 * A notice is given up after a few tries, but a report of health never is. An
 * entry works through those that health.c keeps, and moves on only when one has
 * been answered. It begins with each port's present health, and goes through
 * that again every few minutes, since a collector that has started afresh does
 * not know whom to ask.
 */
#include <linux/slab.h>
#include <net/net_namespace.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_sa.h>

#include "core/budget.h"
#include "core/sa.h"
#include "entry.h"

#define MOST_WAITING		64
#define MOST_RELAYED		1024
#define MOST_TRIES		6
#define TRIES_BEFORE_LOOK_UP	2
/* Each try waits twice as long as the last, and up to as much again by chance. */
#define FIRST_WAIT_MS		250
/* After this a collector might no longer know a resent Report. */
#define GIVE_UP_AFTER_MS	100000
/* Pauses, each up to as long again by chance. */
#define UNABLE_PAUSE_MS		1000
#define NO_PATH_PAUSE_MS	30000
#define HEALTH_RETRY_MS		60000
#define HEALTH_REPEAT_MS	300000

/**
 * struct waiting_notice - a notice that has not been answered
 * @node: in its entry's queue
 * @sequence: of a report of health, or else 0
 * @tries: Reports, and look-ups that found no path
 * @tid: of its first Report, which the others repeat
 * @deadline_ms: for the last one; 0 before the first
 * @len: of @bytes
 * @bytes: the attribute and what follows it
 */
struct waiting_notice {
	struct list_head node;
	u64 sequence;
	unsigned int tries;
	__be64 tid;
	u64 deadline_ms;
	size_t len;
	u8 bytes[STEWARD_NOTICE_MAX_SIZE + INFORM_SENDER_SIZE + STEWARD_HEALTH_TEXTS_SIZE];
};

/**
 * struct health_progress - how far an entry is with the reports of health
 * @done: those up to this sequence number are answered, or not to be sent
 * @past: those up to this one are older than the round, which sends only what still holds
 * @repeating: it is not the first round
 * @drops_repeats: the collector has shown that it does
 * @failing: the last one went unanswered
 * @retry_ms: none is sent before this time; or 0
 * @repeat_ms: when the next round may begin
 */
struct health_progress {
	u64 done;
	u64 past;
	bool repeating;
	bool drops_repeats;
	bool failing;
	u64 retry_ms;
	u64 repeat_ms;
};

/**
 * struct forward - a forward entry
 * @entry: its head
 * @queue: notices, oldest first; only the first is being sent
 * @waiting: how many
 * @path: to the remote port, if @has_path
 * @has_path: see @path
 * @doubts_path: ask the SA before the next Report
 * @health: if the entry forwards it
 */
struct forward {
	struct inform_entry entry;
	struct list_head queue;
	unsigned int waiting;
	struct steward_addr path;
	bool has_path;
	bool doubts_path;
	struct health_progress health;
};

static atomic_t all_ports_entries;

/* Guards relay_queue and relay_count. */
static DEFINE_SPINLOCK(relay_lock);
static LIST_HEAD(relay_queue);
static unsigned int relay_count;

static struct forward *to_forward(struct inform_entry *entry)
{
	return container_of(entry, struct forward, entry);
}

static struct waiting_notice *first_notice(struct forward *forward)
{
	return list_first_entry_or_null(&forward->queue, struct waiting_notice, node);
}

/* @failure is NULL if the notice has arrived. */
static void note_outcome(struct inform_entry *entry, const struct steward_record *notice,
			 unsigned int tries, const char *failure)
{
	struct steward_inform_port *inform = entry->inform;
	const struct inform_event event = {
		.kind = failure ? IB_STEWARD_INFORM_EVENT_FORWARD_FAILED :
				  IB_STEWARD_INFORM_EVENT_FORWARDED,
		.reason = failure,
		.notice = notice,
		.tries = tries,
	};

	steward_inform_event(entry, &event);
	if (failure) {
		inform->counts[IB_STEWARD_A_INFORM_COUNTS_FORWARD_FAILURES]++;
		steward_port_log(warn, inform->port, "cannot forward a notice to 0x%016llx: %s",
				 entry->spec.guid, failure);
	} else {
		inform->counts[IB_STEWARD_A_INFORM_COUNTS_FORWARDED]++;
		entry->notices++;
	}
}

static u32 up_to_twice(u32 ms)
{
	return steward_jitter_ms(ms, 2 * ms);
}

static bool is_past(const struct forward *forward, u64 sequence)
{
	return sequence && sequence <= forward->health.past;
}

/* Returns whether the outcome is worth an event. */
static bool finish_health(struct forward *forward, u64 sequence, bool failed)
{
	struct health_progress *health = &forward->health;
	bool was_failing = health->failing;

	health->failing = failed;
	if (failed) {
		health->retry_ms = steward_now_ms() + up_to_twice(HEALTH_RETRY_MS);
		return !was_failing;
	}
	health->done = sequence;
	return was_failing || !health->repeating || !is_past(forward, sequence);
}

static noinline_for_stack void finish_first(struct forward *forward, const char *failure)
{
	struct waiting_notice *notice = first_notice(forward);
	struct steward_record decoded;

	steward_notice_decode(forward->entry.inform->port->wire, notice->bytes, &decoded);
	if (!notice->sequence || finish_health(forward, notice->sequence, failure))
		note_outcome(&forward->entry, &decoded, notice->tries, failure);
	list_del(&notice->node);
	forward->waiting--;
	kfree(notice);
}

static u32 try_wait_ms(const struct waiting_notice *notice)
{
	return up_to_twice(steward_backoff_ms(FIRST_WAIT_MS, GIVE_UP_AFTER_MS, notice->tries));
}

static void wait_for(struct inform_entry *entry, u32 delay_ms)
{
	entry->state = IB_STEWARD_INFORM_STATE_WAITING;
	steward_inform_schedule(entry, delay_ms);
}

/* Whether the port's P_Key at @index is that of a limited member. */
static bool is_limited(struct steward_port *port, u16 index, u16 *pkey)
{
	return !ib_get_cached_pkey(port->device, port->num, index, pkey) &&
	       !(*pkey & STEWARD_PKEY_FULL_MEMBER);
}

static void explain(struct forward *forward, const char *what)
{
	struct inform_entry *entry = &forward->entry;
	struct steward_inform_port *inform = entry->inform;
	struct steward_addr addr = forward->path;
	u16 pkey;

	if ((forward->has_path ||
	     !steward_addr_node(inform->port, inform_link(entry), STEWARD_CLASS_SA,
				inform_link(entry)->attr.lid, entry->spec.pkey, &addr, NULL)) &&
	    is_limited(inform->port, addr.pkey_index, &pkey))
		steward_error_set(&entry->reason,
				  "%s; this port is a limited member of partition 0x%04x, and two limited members cannot talk",
				  what, pkey);
	else
		steward_error_set(&entry->reason, "%s", what);
}

static int ask_for_path(struct forward *forward)
{
	struct inform_entry *entry = &forward->entry;
	struct steward_xact *xact = steward_inform_sa_xact(entry, &entry->reason);
	union ib_gid gid = steward_link_gid_of(inform_link(entry), entry->spec.guid);

	if (!xact)
		return -ENETDOWN;
	steward_sa_prepare_path(xact, inform_link(entry), &gid, 0, entry->spec.pkey);
	xact->timeout_ms = 2 * FIRST_WAIT_MS;
	return steward_inform_submit(entry, xact, &entry->reason);
}

static void on_no_path(struct forward *forward)
{
	struct waiting_notice *notice = first_notice(forward);

	forward->has_path = false;
	explain(forward, "the SA knows no path to the remote port");
	wait_for(&forward->entry, notice ? try_wait_ms(notice) : up_to_twice(NO_PATH_PAUSE_MS));
	if (notice)
		notice->tries++;
}

static int read_path(struct inform_entry *entry, struct steward_xact *xact,
		     struct steward_addr *path)
{
	struct steward_port *port = entry->inform->port;
	union ib_gid gid = steward_link_gid_of(inform_link(entry), entry->spec.guid);
	int err;

	err = steward_addr_node(port, inform_link(entry), STEWARD_CLASS_SA, 0, entry->spec.pkey,
				path, &entry->reason);
	if (err)
		return err;

	err = steward_sa_read_path(xact, path);
	if (err)
		return steward_fail(&entry->reason, err,
				    "the SA has not told the path to the remote port");
	if (port->wire == STEWARD_WIRE_IB && rdma_is_grh_required(port->device, port->num))
		return steward_addr_set_gid(port, path, &gid, &entry->reason);
	return 0;
}

static void on_path(struct forward *forward, struct steward_xact *xact)
{
	struct inform_entry *entry = &forward->entry;
	struct steward_addr path;
	int err = read_path(entry, xact, &path);

	if (err == -ENOENT) {
		on_no_path(forward);
		return;
	}
	if (err && !forward->has_path) {
		wait_for(entry, up_to_twice(UNABLE_PAUSE_MS));
		return;
	}
	if (!forward->has_path)
		entry->state = IB_STEWARD_INFORM_STATE_ACTIVE;
	if (!err)
		forward->path = path;
	forward->has_path = true;
	forward->doubts_path = false;
	steward_inform_schedule(entry, 0);
}

static int send_report(struct forward *forward, struct waiting_notice *notice)
{
	struct inform_entry *entry = &forward->entry;
	struct steward_xact *xact = steward_inform_xact(entry, &forward->path, &entry->reason);

	if (!xact)
		return -ENOMEM;

	memcpy(steward_xact_prepare(xact, STEWARD_CLASS_SA, IB_MGMT_METHOD_REPORT,
				    IB_SA_ATTR_NOTICE, 0, notice->len), notice->bytes, notice->len);
	if (!notice->deadline_ms) {
		notice->deadline_ms = steward_now_ms() + GIVE_UP_AFTER_MS;
		notice->tid = xact->request->tid;
	}
	xact->request->tid = notice->tid;
	xact->timeout_ms = try_wait_ms(notice);
	xact->retries = 0;
	if (!is_past(forward, notice->sequence))
		steward_budget_spend(entry->inform->port, false);
	return steward_inform_submit(entry, xact, &entry->reason);
}

static void on_report(struct forward *forward, struct steward_xact *xact)
{
	struct waiting_notice *notice = first_notice(forward);
	struct inform_entry *entry = &forward->entry;

	if (!xact->result) {
		if (xact->data_len >= sizeof(STEWARD_HEALTH_ORDERED) &&
		    !memcmp(xact->data, STEWARD_HEALTH_ORDERED, sizeof(STEWARD_HEALTH_ORDERED)))
			forward->health.drops_repeats = true;
		finish_first(forward, NULL);
		entry->state = IB_STEWARD_INFORM_STATE_ACTIVE;
		steward_inform_schedule(entry, 0);
		return;
	}

	forward->doubts_path |= notice->tries == TRIES_BEFORE_LOOK_UP;
	if (xact->result == -ETIMEDOUT) {
		explain(forward, "the remote port does not answer: it may not be collecting");
		wait_for(entry, 0);
	} else {
		steward_xact_explain(xact->result, xact->status, &entry->reason);
		wait_for(entry, try_wait_ms(notice));
	}
}

static void forward_answered(struct inform_entry *entry, struct steward_xact *xact)
{
	if (xact->request->method == IB_MGMT_METHOD_REPORT)
		on_report(to_forward(entry), xact);
	else
		on_path(to_forward(entry), xact);
}

static bool is_spent(const struct waiting_notice *notice)
{
	return notice->tries >= MOST_TRIES ||
	       (notice->deadline_ms && steward_now_ms() > notice->deadline_ms);
}

static void send_first(struct forward *forward, struct waiting_notice *notice)
{
	struct inform_entry *entry = &forward->entry;
	u32 delay_ms = steward_budget_wait_ms(entry->inform->port, false);

	/* A round has its own pace, and must leave the budget to what is new. */
	if (delay_ms && !is_past(forward, notice->sequence)) {
		if (!notice->tries)
			steward_error_set(&entry->reason, "the port's trap budget is spent");
		wait_for(entry, delay_ms);
		return;
	}
	if (send_report(forward, notice))
		wait_for(entry, try_wait_ms(notice));
	notice->tries++;
}

static noinline_for_stack int encode(struct steward_port *port, const struct inform_raised *raised,
				     struct waiting_notice *waiting, struct steward_error *error)
{
	u64 sender = steward_link_guid(steward_link_last(port));
	struct steward_record notice = raised->notice;
	int err;

	waiting->len = steward_notice_size(port->wire);
	if (inform_issuer_guid(&notice) != sender)
		put_unaligned_be64(sender, waiting->bytes + waiting->len);
	waiting->len += INFORM_SENDER_SIZE;
	if (raised->sequence) {
		memcpy(waiting->bytes + waiting->len, raised->texts, sizeof(raised->texts));
		waiting->len += sizeof(raised->texts);
	}
	err = steward_notice_translate(&notice, raised->wire, port->wire, error);
	if (err)
		return err;
	return steward_notice_encode(port->wire, &notice, waiting->bytes, error);
}

static struct waiting_notice *notice_new(struct steward_port *port,
					 const struct inform_raised *raised,
					 struct steward_error *error)
{
	struct waiting_notice *notice = kzalloc(sizeof(*notice), GFP_KERNEL);

	if (!notice) {
		steward_error_set(error, "out of memory");
		return NULL;
	}
	if (encode(port, raised, notice, error)) {
		kfree(notice);
		return NULL;
	}
	notice->sequence = raised->sequence;
	return notice;
}

static bool wants(const struct inform_entry *entry, const struct inform_raised *raised)
{
	if (!entry->spec.all_ports && entry->inform->port->id != raised->origin)
		return false;
	return raised->sequence ? entry->spec.health :
				  steward_filter_match(&entry->spec.filter, &raised->notice);
}

/* A remote port gets a notice once, through the first of its entries that wants it. */
static bool is_first_to_want(struct inform_entry *entry, const struct inform_raised *raised)
{
	struct inform_entry *other;

	inform_for_each(other, entry->inform, IB_STEWARD_INFORM_KIND_FORWARD) {
		if (other->spec.guid == entry->spec.guid && wants(other, raised))
			return other == entry;
	}
	return false;
}

static bool next_health(struct forward *forward, struct inform_raised *raised)
{
	struct health_progress *health = &forward->health;
	struct inform_entry *entry = &forward->entry;
	/* A collector that records repeats would lose its history to those of sound ports. */
	bool only_bad = health->repeating && !health->drops_repeats;

	while (steward_inform_next_health(entry->inform->port, health->done, health->past,
					  only_bad, raised)) {
		if (is_first_to_want(entry, raised))
			return true;
		health->done = raised->sequence;
	}
	return false;
}

static void begin_round(struct forward *forward, u64 past)
{
	forward->health.past = past;
	forward->health.done = 0;
	forward->health.repeat_ms = steward_now_ms() + up_to_twice(HEALTH_REPEAT_MS);
	/* Another collector may have come to answer at the old LID. */
	forward->doubts_path = true;
}

/* Puts any report of health that is due ahead of the notices. */
static noinline_for_stack void queue_health(struct forward *forward)
{
	struct health_progress *health = &forward->health;
	struct waiting_notice *notice = first_notice(forward);
	struct inform_entry *entry = &forward->entry;
	struct inform_raised raised;

	if ((notice && (notice->tries || notice->sequence)) || steward_now_ms() < health->retry_ms)
		return;
	health->retry_ms = 0;
	while (!next_health(forward, &raised)) {
		if (steward_now_ms() < health->repeat_ms)
			return;
		health->repeating = true;
		begin_round(forward, max(health->done, health->past));
	}

	notice = notice_new(entry->inform->port, &raised, NULL);
	if (!notice) {
		health->retry_ms = steward_now_ms() + up_to_twice(UNABLE_PAUSE_MS);
		return;
	}
	/* All nodes miss the collector together, so each makes do with one look-up and one try. */
	if (health->failing) {
		notice->tries = MOST_TRIES - 1;
		forward->doubts_path = true;
	}
	list_add(&notice->node, &forward->queue);
	forward->waiting++;
}

static void await_health(struct forward *forward)
{
	const struct health_progress *health = &forward->health;
	u64 now_ms = steward_now_ms();
	u64 due_ms = health->retry_ms ?: health->repeat_ms;

	steward_inform_schedule(&forward->entry, due_ms - min(due_ms, now_ms));
}

static void hurry_health(struct forward *forward, u32 delay_ms)
{
	forward->health.retry_ms = 0;
	if (forward->entry.spec.health && !forward->waiting && !forward->entry.xact)
		steward_inform_schedule(&forward->entry, delay_ms);
}

static void forward_step(struct inform_entry *entry)
{
	const struct ib_port_attr *attr = &inform_link(entry)->attr;
	struct forward *forward = to_forward(entry);
	struct waiting_notice *notice = first_notice(forward);

	if (notice && is_spent(notice))
		finish_first(forward, entry->reason.text);
	if (entry->spec.health)
		queue_health(forward);
	notice = first_notice(forward);
	if (!notice && forward->has_path) {
		if (entry->spec.health)
			await_health(forward);
		return;
	}

	if (attr->state != IB_PORT_ACTIVE) {
		steward_error_set(&entry->reason, "the port is not active");
		wait_for(entry, up_to_twice(UNABLE_PAUSE_MS));
		return;
	}
	if ((forward->doubts_path || !forward->has_path) && !ask_for_path(forward))
		return;
	if (forward->has_path)
		send_first(forward, notice);
	else
		wait_for(entry, up_to_twice(UNABLE_PAUSE_MS));
}

static void forward_start(struct inform_entry *entry)
{
	INIT_LIST_HEAD(&to_forward(entry)->queue);
	atomic_add(entry->spec.all_ports, &all_ports_entries);
	begin_round(to_forward(entry), steward_inform_last_health());
	entry->state = IB_STEWARD_INFORM_STATE_STARTING;
	steward_inform_schedule(entry, 0);
}

static void forward_link_changed(struct inform_entry *entry, unsigned int changes)
{
	to_forward(entry)->doubts_path = true;
	if (!to_forward(entry)->has_path)
		steward_inform_schedule(entry, inform_link_change_pause_ms());
	hurry_health(to_forward(entry), inform_link_change_pause_ms());
}

static void forward_release(struct inform_entry *entry)
{
	atomic_sub(entry->spec.all_ports, &all_ports_entries);
	while (first_notice(to_forward(entry)))
		finish_first(to_forward(entry), "forwarding was ended");
}

const struct inform_kind steward_inform_forward = {
	.size = sizeof(struct forward),
	.ability = IB_STEWARD_ABILITY_SA,
	.start = forward_start,
	.step = forward_step,
	.answered = forward_answered,
	.link_changed = forward_link_changed,
	.release = forward_release,
};

static int enqueue(struct forward *forward, const struct inform_raised *raised,
		   struct steward_error *error)
{
	struct inform_entry *entry = &forward->entry;
	struct waiting_notice *notice;

	if (forward->waiting >= MOST_WAITING)
		return steward_fail(error, -ENOSPC, "%u notices are waiting already", MOST_WAITING);
	notice = notice_new(entry->inform->port, raised, error);
	if (!notice)
		return -EINVAL;

	list_add_tail(&notice->node, &forward->queue);
	if (!forward->waiting++ && !entry->xact)
		steward_inform_schedule(entry, 0);
	return 0;
}

static void offer(struct steward_port *port, const struct inform_raised *raised)
{
	struct steward_error error;
	struct inform_entry *entry;

	lockdep_assert_held(&port->lock);
	if (!port->inform)
		return;
	inform_for_each(entry, port->inform, IB_STEWARD_INFORM_KIND_FORWARD) {
		if (is_first_to_want(entry, raised) && enqueue(to_forward(entry), raised, &error))
			note_outcome(entry, &raised->notice, 0, error.text);
	}
}

/* Other ports get a notice from a work item, since no one holds two ports' locks. */
static void relay_all(struct work_struct *work)
{
	struct inform_raised *raised, *next;
	struct steward_port *port;
	unsigned long id;
	LIST_HEAD(taken);

	spin_lock(&relay_lock);
	list_splice_init(&relay_queue, &taken);
	relay_count = 0;
	spin_unlock(&relay_lock);

	list_for_each_entry_safe(raised, next, &taken, node) {
		for (id = 0; (port = steward_port_get_next(&id)); id++) {
			mutex_lock(&port->lock);
			if (port->id != raised->origin)
				offer(port, raised);
			mutex_unlock(&port->lock);
			steward_port_put(port);
		}
		kfree(raised);
	}
}

static DECLARE_WORK(relay_work, relay_all);

static bool relay(const struct inform_raised *raised)
{
	struct inform_raised *copy = kmemdup(raised, sizeof(*raised), GFP_KERNEL);
	bool room;

	if (!copy)
		return false;

	spin_lock(&relay_lock);
	room = relay_count < MOST_RELAYED;
	if (room) {
		list_add_tail(&copy->node, &relay_queue);
		relay_count++;
	}
	spin_unlock(&relay_lock);

	if (room)
		queue_work(steward_wq, &relay_work);
	else
		kfree(copy);
	return room;
}

void steward_inform_raise(struct steward_port *port, const struct steward_record *notice)
{
	struct inform_raised raised = { .origin = port->id, .wire = port->wire, .notice = *notice };
	const union ib_gid *gid = &steward_link_last(port)->gid;

	steward_record_drop_secrets(&raised.notice);
	/* As the SA does, name the true issuer. */
	steward_record_set_bytes(&raised.notice, IB_STEWARD_A_NOTICE_ISSUER_GID, gid, sizeof(*gid));
	offer(port, &raised);

	if (!atomic_read(&all_ports_entries) || !rdma_dev_access_netns(port->device, &init_net))
		return;
	if (!relay(&raised) && port->inform)
		port->inform->counts[IB_STEWARD_A_INFORM_COUNTS_FORWARD_FAILURES]++;
}

static void hurry_all(struct work_struct *work)
{
	struct inform_entry *entry;
	struct steward_port *port;
	unsigned long id;

	for (id = 0; (port = steward_port_get_next(&id)); id++) {
		mutex_lock(&port->lock);
		if (port->inform) {
			inform_for_each(entry, port->inform, IB_STEWARD_INFORM_KIND_FORWARD)
				hurry_health(to_forward(entry), 0);
		}
		mutex_unlock(&port->lock);
		steward_port_put(port);
	}
}

static DECLARE_WORK(hurry_work, hurry_all);

void steward_inform_forward_health(void)
{
	queue_work(steward_wq, &hurry_work);
}

void steward_inform_forward_exit(void)
{
	flush_work(&relay_work);
	flush_work(&hurry_work);
}
