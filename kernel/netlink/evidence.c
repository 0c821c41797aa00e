// SPDX-License-Identifier: GPL-2.0-only
/* evidence-get and evidence-set. Times cross as the wall clock's, which outlasts a reboot. */
#include <linux/slab.h>

#include "core/work.h"
#include "ops.h"
#include "watch/watch.h"

/* Longer than any window, and short enough for the watch's arithmetic. */
#define MAX_AGE_MS	(30ULL * 86400 * MSEC_PER_SEC)

static noinline_for_stack int put_item(struct sk_buff *skb,
				       const struct steward_evidence_item *item)
{
	struct steward_record record;

	steward_record_init(&record, &steward_evidence_item_schema);
	steward_record_set(&record, IB_STEWARD_A_EVIDENCE_ITEM_KIND, item->kind);
	if (item->counter != STEWARD_NO_COUNTER)
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_ITEM_COUNTER, item->counter);
	if (item->counter != STEWARD_NO_COUNTER || item->far_end)
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_ITEM_FAR_END, item->far_end);
	if (item->span_ms)
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_ITEM_SPAN_MS, item->span_ms);
	steward_record_set(&record, IB_STEWARD_A_EVIDENCE_ITEM_COUNT, item->count);
	if (item->time_ms)
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_ITEM_TIME_MS,
				   steward_wall_ms(item->time_ms));
	return steward_nl_put_record(skb, IB_STEWARD_A_EVIDENCE_ITEM, &record);
}

static noinline_for_stack int put_owner(struct sk_buff *skb,
					const struct steward_evidence *evidence)
{
	const struct steward_peer_id *peer = &evidence->peer;
	struct steward_record record;

	steward_record_init(&record, &steward_evidence_owner_schema);
	steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID, evidence->guid);
	steward_record_set_text(&record, IB_STEWARD_A_EVIDENCE_OWNER_DEVICE, evidence->device);
	steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_PORT, evidence->num);
	steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_KIND, evidence->kind);
	steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_IN_USE, evidence->in_use);
	if (evidence->slot[0])
		steward_record_set_text(&record, IB_STEWARD_A_EVIDENCE_OWNER_SLOT, evidence->slot);
	if (evidence->sm_guid)
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_SM_GUID, evidence->sm_guid);
	if (peer->guid) {
		steward_record_set_text(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER,
					peer->description);
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER_GUID, peer->guid);
		steward_record_set(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER_PORT, peer->port);
	}
	return steward_nl_put_record(skb, IB_STEWARD_A_EVIDENCE_OWNER, &record);
}

/* Frees @evidence, which may be an error. */
static int put_evidence(struct sk_buff *skb, struct steward_evidence *evidence)
{
	unsigned int i;
	int err;

	if (IS_ERR(evidence))
		return PTR_ERR(evidence);
	err = put_owner(skb, evidence);
	if (!err && evidence->absent)
		err = nla_put_u32(skb, IB_STEWARD_A_EVIDENCE_ABSENT,
				  steward_evidence_health(evidence));
	for (i = 0; !err && i < evidence->count; i++)
		err = put_item(skb, &evidence->items[i]);
	kvfree(evidence);
	return err;
}

static int fill_present(struct sk_buff *skb, struct steward_port *port)
{
	return put_evidence(skb, steward_evidence_of_port(port));
}

int steward_nl_evidence_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	int err = steward_nl_dump_ports(skb, cb, fill_present);
	void *header;

	if (err)
		return err;
	for (; !err; cb->args[1] += !err) {
		header = steward_nl_dump_start(skb, cb);
		if (!header)
			return skb->len;
		err = put_evidence(skb, steward_evidence_of_absent(cb->args[1]));
		steward_nl_dump_end(skb, header, err);
	}
	if (err == -EMSGSIZE)
		return steward_nl_dump_more(skb, cb);
	return err == -ENODATA ? 0 : err;
}

const struct nla_policy steward_nl_evidence_policy[IB_STEWARD_A_EVIDENCE_MAX + 1] = {
	[IB_STEWARD_A_EVIDENCE_OWNER] = { .type = NLA_NESTED },
	[IB_STEWARD_A_EVIDENCE_ITEM] = { .type = NLA_NESTED },
	[IB_STEWARD_A_EVIDENCE_SAVE_ERROR] = {
		.type = NLA_NUL_STRING, .len = STEWARD_SAVE_ERROR_LEN
	},
};

static noinline_for_stack int
get_owner(const struct nlattr *nest, struct steward_evidence *evidence, struct steward_error *error)
{
	struct steward_peer_id *peer = &evidence->peer;
	struct steward_record record;
	int err;

	steward_record_init(&record, &steward_evidence_owner_schema);
	err = steward_nl_get_record(nest, &record, error);
	if (err)
		return err;

	evidence->guid = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID);
	evidence->num = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_PORT);
	evidence->kind = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_KIND);
	evidence->in_use = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_IN_USE);
	memcpy(evidence->device, steward_record_bytes(&record, IB_STEWARD_A_EVIDENCE_OWNER_DEVICE),
	       steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_DEVICE));
	memcpy(evidence->slot, steward_record_bytes(&record, IB_STEWARD_A_EVIDENCE_OWNER_SLOT),
	       steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_SLOT));
	evidence->sm_guid = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_SM_GUID);
	peer->guid = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER_GUID);
	peer->port = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER_PORT);
	memcpy(peer->description, steward_record_bytes(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER),
	       steward_record_get(&record, IB_STEWARD_A_EVIDENCE_OWNER_PEER));
	if (!evidence->guid || !evidence->device[0])
		return steward_fail(error, -EINVAL, "evidence needs a node_guid and a device");
	return 0;
}

/* The wall clock may have been set back, but nothing has happened in the future. */
static u64 module_time_ms(u64 wall_ms)
{
	u64 now_ms = steward_now_ms(), now_wall_ms = steward_wall_ms(now_ms);

	return now_ms - min(now_wall_ms - min(wall_ms, now_wall_ms), MAX_AGE_MS) ?: 1;
}

static noinline_for_stack int get_item(const struct nlattr *nest, struct steward_evidence *evidence,
				       struct steward_error *error)
{
	struct steward_evidence_item *item = &evidence->items[evidence->count];
	struct steward_record record;
	int err;

	if (evidence->count == STEWARD_EVIDENCE_ITEMS)
		return steward_fail(error, -E2BIG, "a port's evidence has at most %u items",
				    STEWARD_EVIDENCE_ITEMS);
	steward_record_init(&record, &steward_evidence_item_schema);
	err = steward_nl_get_record(nest, &record, error);
	if (err)
		return err;

	steward_record_default(&record, IB_STEWARD_A_EVIDENCE_ITEM_COUNTER, STEWARD_NO_COUNTER);
	item->kind = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_ITEM_KIND);
	item->counter = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_ITEM_COUNTER);
	item->far_end = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_ITEM_FAR_END);
	item->count = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_ITEM_COUNT);
	item->span_ms = min_t(u64, steward_record_get(&record, IB_STEWARD_A_EVIDENCE_ITEM_SPAN_MS),
			      MAX_AGE_MS);
	if (steward_record_has(&record, IB_STEWARD_A_EVIDENCE_ITEM_TIME_MS)) {
		u64 time_ms = steward_record_get(&record, IB_STEWARD_A_EVIDENCE_ITEM_TIME_MS);

		item->time_ms = module_time_ms(time_ms);
	}

	if (item->kind >= STEWARD_EVIDENCE_KINDS)
		return steward_fail(error, -EINVAL, "there is no evidence of kind %u", item->kind);
	if (!steward_evidence_item_is_valid(item))
		return steward_fail(error, -EINVAL, "this kind of evidence needs a counter");
	evidence->count++;
	return 0;
}

int steward_nl_evidence_set(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *failure = info->attrs[IB_STEWARD_A_EVIDENCE_SAVE_ERROR];
	struct steward_evidence *evidence;
	struct steward_error error = {};
	struct nlattr *attr;
	int err, left;

	if (failure) {
		steward_evidence_note_saving(nla_data(failure));
		if (!info->attrs[IB_STEWARD_A_EVIDENCE_OWNER])
			return 0;
	}
	evidence = steward_evidence_alloc(STEWARD_EVIDENCE_ITEMS);
	if (!evidence)
		return -ENOMEM;
	err = get_owner(info->attrs[IB_STEWARD_A_EVIDENCE_OWNER], evidence, &error);
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (!err && nla_type(attr) == IB_STEWARD_A_EVIDENCE_ITEM)
			err = get_item(attr, evidence, &error);
	}
	if (!err)
		err = steward_evidence_restore(evidence);
	kvfree(evidence);
	return steward_nl_refuse(skb, info, err, &error);
}
