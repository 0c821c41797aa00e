// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sockets that follow events. Each gets one batch for each request, so nothing
 * piles up for one that stops reading, and its socket never overflows.
 */
#include <linux/slab.h>

#include "core/event.h"
#include "event.h"
#include "ops.h"

#define BATCH_SIZE	SKB_WITH_OVERHEAD(SZ_16K)
#define RETRY_DELAY	(HZ / 4)

/**
 * struct listener - a socket that follows events
 * @node: in listeners, in order of @id
 * @id: as an inform record
 * @portid: the socket
 * @asking: it has asked for a batch and not had one since
 * @delivered: events and gaps sent to it
 * @reader: what it wants
 */
struct listener {
	struct list_head node;
	u32 id;
	u32 portid;
	bool asking;
	u64 delivered;
	struct steward_nl_reader reader;
};

/* Guards listeners, its members and listener_count. Taken outside the history's lock. */
static DEFINE_MUTEX(listeners_lock);
static LIST_HEAD(listeners);
static unsigned int listener_count;

static void serve_all(struct work_struct *work);
static DECLARE_DELAYED_WORK(serve_work, serve_all);

static int serve(struct listener *listener)
{
	const struct steward_nl_head head = {
		.portid = listener->portid,
		.cmd = IB_STEWARD_CMD_EVENT_NTF,
	};
	u64 next = listener->reader.next;
	struct sk_buff *skb;
	int count, err;

	skb = alloc_skb(BATCH_SIZE, GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY) ?:
	      alloc_skb(NLMSG_GOODSIZE, GFP_KERNEL);
	if (!skb)
		return -ENOMEM;

	count = steward_nl_put_batch(skb, &head, &listener->reader);
	if (count <= 0) {
		nlmsg_free(skb);
		return count;
	}

	err = genlmsg_unicast(&init_net, skb, listener->portid);
	if (err) {
		listener->reader.next = next;
		return err;
	}
	listener->asking = false;
	listener->delivered += count;
	return 0;
}

static void serve_all(struct work_struct *work)
{
	struct listener *listener;

	mutex_lock(&listeners_lock);
	list_for_each_entry(listener, &listeners, node) {
		if (listener->asking && listener->reader.next <= steward_event_last() &&
		    serve(listener))
			steward_work_queue(&serve_work, RETRY_DELAY);
	}
	mutex_unlock(&listeners_lock);
}

static int on_event(struct notifier_block *block, unsigned long action, void *data)
{
	mod_delayed_work(steward_wq, &serve_work, 0);
	return NOTIFY_OK;
}

static struct notifier_block event_notifier = { .notifier_call = on_event };

static struct listener *listener_of(u32 portid)
{
	struct listener *listener;

	lockdep_assert_held(&listeners_lock);
	list_for_each_entry(listener, &listeners, node) {
		if (listener->portid == portid)
			return listener;
	}
	return NULL;
}

static int take_request(u32 portid, const struct steward_nl_reader *reader,
			struct steward_error *error)
{
	struct listener *listener = listener_of(portid);

	if (!listener) {
		if (listener_count == IB_STEWARD_MAX_LISTENERS)
			return steward_fail(error, -ENOSPC, "%u sockets follow events already",
					    IB_STEWARD_MAX_LISTENERS);
		listener = kzalloc(sizeof(*listener), GFP_KERNEL);
		if (!listener)
			return steward_fail(error, -ENOMEM, "out of memory");
		listener->id = steward_inform_new_id();
		listener->portid = portid;
		list_add_tail(&listener->node, &listeners);
		if (!listener_count++)
			steward_event_listen(&event_notifier);
	}
	listener->reader = *reader;
	listener->asking = true;
	mod_delayed_work(steward_wq, &serve_work, 0);
	return 0;
}

int steward_nl_event_follow(struct sk_buff *skb, struct genl_info *info)
{
	struct steward_nl_reader reader;
	struct steward_error error = {};
	int err;

	err = steward_nl_get_reader(info->attrs, &reader, &error);
	if (!err) {
		mutex_lock(&listeners_lock);
		err = take_request(info->snd_portid, &reader, &error);
		mutex_unlock(&listeners_lock);
	}
	return steward_nl_refuse(skb, info, err, &error);
}

static void say_ended(u32 portid, const char *why)
{
	struct sk_buff *skb = genlmsg_new(nla_total_size(strlen(why) + 1), GFP_KERNEL);
	void *message;

	if (!skb)
		return;
	message = genlmsg_put(skb, portid, 0, &steward_nl_family, 0, IB_STEWARD_CMD_EVENT_NTF);
	if (!message || nla_put_string(skb, IB_STEWARD_A_EVENT_ENDED, why)) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, message);
	genlmsg_unicast(&init_net, skb, portid);
}

static void listener_free(struct listener *listener)
{
	lockdep_assert_held(&listeners_lock);
	list_del(&listener->node);
	kfree(listener);
	if (!--listener_count)
		steward_event_unlisten(&event_notifier);
}

static struct listener *listener_from(u32 id)
{
	struct listener *listener;

	lockdep_assert_held(&listeners_lock);
	list_for_each_entry(listener, &listeners, node) {
		if (listener->id >= id)
			return listener;
	}
	return NULL;
}

bool steward_nl_listener_next(u32 id, struct steward_inform_status *status,
			      struct steward_nl_reader *reader, u32 *portid)
{
	struct listener *listener;

	mutex_lock(&listeners_lock);
	listener = listener_from(id);
	if (listener) {
		*status = (struct steward_inform_status){
			.id = listener->id,
			.spec.kind = IB_STEWARD_INFORM_KIND_FOLLOW,
			.spec.filter = listener->reader.filter,
			.state = IB_STEWARD_INFORM_STATE_ACTIVE,
			.notices = listener->delivered,
		};
		*reader = listener->reader;
		*portid = listener->portid;
	}
	mutex_unlock(&listeners_lock);
	return listener;
}

int steward_nl_listener_remove(u32 id)
{
	struct listener *listener;
	int err = -ENOENT;

	mutex_lock(&listeners_lock);
	listener = listener_from(id);
	if (listener && listener->id == id) {
		say_ended(listener->portid, "the listener was removed");
		listener_free(listener);
		err = 0;
	}
	mutex_unlock(&listeners_lock);
	return err;
}

void steward_nl_event_release(u32 portid)
{
	struct listener *listener;

	mutex_lock(&listeners_lock);
	listener = listener_of(portid);
	if (listener)
		listener_free(listener);
	mutex_unlock(&listeners_lock);
}

void steward_nl_event_exit(void)
{
	struct listener *listener, *next;

	mutex_lock(&listeners_lock);
	list_for_each_entry_safe(listener, next, &listeners, node) {
		say_ended(listener->portid, "the module was unloaded");
		listener_free(listener);
	}
	mutex_unlock(&listeners_lock);
	cancel_delayed_work_sync(&serve_work);
}
