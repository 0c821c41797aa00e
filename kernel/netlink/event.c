// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "core/event.h"
#include "event.h"
#include "ops.h"
#include "schema/event.h"

/* Kept free for the message that ends a batch, and for NLMSG_DONE. */
#define BATCH_END_ROOM	128

static const char no_such_sequence[] =
	"there has been no event with that number; numbers start again when the module is loaded";

const struct nla_policy steward_nl_event_policy[IB_STEWARD_A_EVENT_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_EVENT_NEXT] = { .type = NLA_U64 },
	[IB_STEWARD_A_EVENT_FILTER] = { .type = NLA_NESTED },
};

/* Without a @nest, that is the filter for all generic notices. */
int steward_nl_get_filter(const struct nlattr *nest, struct steward_filter *filter,
			  struct steward_error *error)
{
	struct steward_record record;
	int err;

	steward_record_init(&record, &steward_filter_schema);
	err = nest ? steward_nl_get_record(nest, &record, error) : 0;
	return err ?: steward_filter_from_record(filter, &record, error);
}

int steward_nl_get_reader(struct nlattr **attrs, struct steward_nl_reader *reader,
			  struct steward_error *error)
{
	*reader = (struct steward_nl_reader){ .next = 1 };
	if (attrs[IB_STEWARD_A_EVENT_NEXT])
		reader->next = max_t(u64, nla_get_u64(attrs[IB_STEWARD_A_EVENT_NEXT]), 1);
	if (reader->next > steward_event_last() + 1)
		return steward_fail(error, -ESRCH, "%s", no_such_sequence);

	reader->by_index = attrs[IB_STEWARD_A_EVENT_DEV_INDEX];
	if (reader->by_index)
		reader->dev_index = nla_get_u32(attrs[IB_STEWARD_A_EVENT_DEV_INDEX]);
	if (attrs[IB_STEWARD_A_EVENT_DEVICE])
		nla_strscpy(reader->device, attrs[IB_STEWARD_A_EVENT_DEVICE],
			    sizeof(reader->device));
	reader->by_port = attrs[IB_STEWARD_A_EVENT_PORT];
	if (reader->by_port)
		reader->port = nla_get_u32(attrs[IB_STEWARD_A_EVENT_PORT]);

	reader->by_filter = attrs[IB_STEWARD_A_EVENT_FILTER];
	return steward_nl_get_filter(attrs[IB_STEWARD_A_EVENT_FILTER], &reader->filter, error);
}

/* A device keeps its index across a rename, and its name across a reload of its driver. */
static bool wants_device(const struct steward_nl_reader *reader, const struct steward_event *event)
{
	if (!reader->by_index && !reader->device[0])
		return true;
	return (reader->by_index && reader->dev_index == event->dev_index) ||
	       !strcmp(reader->device, event->device);
}

static bool wants(const struct steward_nl_reader *reader, const struct steward_event *event)
{
	if (!wants_device(reader, event) || (reader->by_port && reader->port != event->port))
		return false;
	return !reader->by_filter ||
	       (event->notice.schema && steward_filter_match(&reader->filter, &event->notice));
}

static void *start_message(struct sk_buff *skb, const struct steward_nl_head *head)
{
	return genlmsg_put(skb, head->portid, head->seq, &steward_nl_family, head->flags,
			   head->cmd);
}

/* Takes the message back after an error, or if the batch could no longer be ended. */
static bool end_message(struct sk_buff *skb, void *message, bool failed)
{
	if (failed || skb_tailroom(skb) < BATCH_END_ROOM) {
		genlmsg_cancel(skb, message);
		return false;
	}
	genlmsg_end(skb, message);
	return true;
}

static int put_u64(struct sk_buff *skb, int attr, u64 value)
{
	return nla_put_u64_64bit(skb, attr, value, IB_STEWARD_A_EVENT_PAD);
}

static int put_details(struct sk_buff *skb, const struct steward_record *details)
{
	const struct steward_event_topic *topic;

	for (topic = steward_event_topics; topic->schema; topic++) {
		if (topic->schema == details->schema)
			return steward_nl_put_record(skb, topic->attr, details);
	}
	return 0;
}

static bool put_event(struct sk_buff *skb, const struct steward_nl_head *head,
		      const struct steward_event *event)
{
	void *message = start_message(skb, head);
	bool failed;

	if (!message)
		return false;
	failed = nla_put_u32(skb, IB_STEWARD_A_EVENT_DEV_INDEX, event->dev_index) ||
		 nla_put_string(skb, IB_STEWARD_A_EVENT_DEVICE, event->device) ||
		 nla_put_u32(skb, IB_STEWARD_A_EVENT_PORT, event->port) ||
		 put_u64(skb, IB_STEWARD_A_EVENT_SEQUENCE, event->sequence) ||
		 put_u64(skb, IB_STEWARD_A_EVENT_LOAD, steward_event_load()) ||
		 put_u64(skb, IB_STEWARD_A_EVENT_TIME_NS, event->time_ns) ||
		 put_details(skb, &event->details) ||
		 (event->notice.schema &&
		  steward_nl_put_record(skb, IB_STEWARD_A_EVENT_NOTICE, &event->notice));
	return end_message(skb, message, failed);
}

static bool put_missed(struct sk_buff *skb, const struct steward_nl_head *head, u64 missed)
{
	void *message = start_message(skb, head);

	return message &&
	       end_message(skb, message, put_u64(skb, IB_STEWARD_A_EVENT_MISSED, missed));
}

static int put_end(struct sk_buff *skb, const struct steward_nl_head *head, u64 next, u64 last)
{
	void *message = start_message(skb, head);

	if (!message || put_u64(skb, IB_STEWARD_A_EVENT_NEXT, next) ||
	    put_u64(skb, IB_STEWARD_A_EVENT_LAST, last) ||
	    put_u64(skb, IB_STEWARD_A_EVENT_LOAD, steward_event_load()))
		return -EMSGSIZE;
	genlmsg_end(skb, message);
	return 0;
}

static int put_events(struct sk_buff *skb, const struct steward_nl_head *head,
		      struct steward_nl_reader *reader, u64 last, struct steward_event *event)
{
	int count = 0;

	while (reader->next <= last) {
		bool found = steward_event_read(reader->next, last, event);
		u64 resume = found ? event->sequence : last + 1;

		if (resume > reader->next) {
			if (!put_missed(skb, head, resume - reader->next))
				break;
			reader->next = resume;
			count++;
		}
		if (!found)
			break;
		if (wants(reader, event)) {
			if (!put_event(skb, head, event))
				break;
			count++;
		}
		reader->next++;
		cond_resched();
	}
	return count;
}

/*
 * Fills @skb, of at least NLMSG_GOODSIZE, and advances @reader past all that was
 * put or not wanted. Returns how many events and gaps it has put, or an error.
 */
int steward_nl_put_batch(struct sk_buff *skb, const struct steward_nl_head *head,
			 struct steward_nl_reader *reader)
{
	struct steward_event *event = kmalloc(sizeof(*event), GFP_KERNEL);
	u64 last = steward_event_last();
	int count;

	if (!event)
		return -ENOMEM;
	count = put_events(skb, head, reader, last, event);
	kfree(event);
	return put_end(skb, head, reader->next, last) ?: count;
}

/* Always ends in one go, since a dump in progress holds the module. */
int steward_nl_event_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct steward_nl_head head = {
		.portid = NETLINK_CB(cb->skb).portid,
		.seq = cb->nlh->nlmsg_seq,
		.flags = NLM_F_MULTI,
		.cmd = IB_STEWARD_CMD_EVENT_GET,
	};
	struct nlattr *attrs[IB_STEWARD_A_EVENT_MAX + 1];
	struct steward_error error = {};
	struct steward_nl_reader reader;
	int err;

	err = nlmsg_parse(cb->nlh, GENL_HDRLEN, attrs, IB_STEWARD_A_EVENT_MAX,
			  steward_nl_event_policy, cb->extack);
	if (err)
		return err;

	/* Only constant words can outlive a dump's handler. */
	err = steward_nl_get_reader(attrs, &reader, &error);
	if (error.unknown)
		NL_SET_ERR_MSG_ATTR(cb->extack, error.unknown, STEWARD_NL_UNKNOWN);
	else if (err)
		cb->extack->_msg = err == -ESRCH ? no_such_sequence : "the filter is not valid";
	return err ?: min(steward_nl_put_batch(skb, &head, &reader), 0);
}
