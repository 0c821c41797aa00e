// SPDX-License-Identifier: GPL-2.0-only
/* Shows what a congestion job found out about one target. */
#include "netlink/cc.h"

/* Puts the head of @reading, or its item number @item: all of it, or what differs. */
static int put_part(struct sk_buff *skb, const struct steward_cc_options *options,
		    const struct steward_cc_reading *reading, int item)
{
	const struct steward_cc_patch *patch = &reading->patch;
	const struct steward_cc_format *format = patch->span.format;
	const struct steward_layout *layout = item < 0 ? format->head : format->item;
	size_t offset = item < 0 ? 0 : steward_cc_item_offset(format, item);
	struct steward_record record;
	u64 ids = U64_MAX;
	int err;

	if (patch->value)
		ids = steward_cc_patch_differing(patch, reading->data, item);
	if (!ids)
		return 0;

	steward_record_init(&record, layout->schema);
	steward_layout_decode(layout, reading->data + offset, &record);
	record.present &= ids;
	if (!options->show_key)
		steward_record_drop_secrets(&record);
	if (item >= 0 && format->attr->index_id)
		steward_record_set(&record, format->attr->index_id, patch->span.first + item);

	err = steward_nl_put_record(skb, item < 0 ? format->attr->head.nest :
				    format->attr->item.nest, &record);
	memzero_explicit(&record, sizeof(record));
	return err;
}

static bool is_shown(const struct steward_cc_options *options,
		     const struct steward_cc_reading *reading, unsigned int item)
{
	const struct steward_cc_span *span = &reading->patch.span;
	const struct steward_cc_format *format = span->format;

	if (format->attr->id == IB_STEWARD_CC_ATTRIBUTE_LOG)
		return memchr_inv(reading->data + steward_cc_item_offset(format, item), 0,
				  format->item->size);
	return format->attr->id != IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT ||
	       options->switch_port == STEWARD_CC_ANY || options->switch_port == span->first + item;
}

static int put_reading(struct sk_buff *skb, const struct steward_cc_options *options,
		       const struct steward_cc_reading *reading)
{
	const struct steward_cc_span *span = &reading->patch.span;
	int item, err = 0;

	if (span->format->head)
		err = put_part(skb, options, reading, -1);
	for (item = 0; item < span->count && !err; item++) {
		if (is_shown(options, reading, item))
			err = put_part(skb, options, reading, item);
	}
	return err;
}

static bool is_table(const struct steward_cc_reading *reading)
{
	return reading->patch.span.format->attr->id == IB_STEWARD_CC_ATTRIBUTE_TABLE;
}

static u32 table_limit(const struct steward_cc_reading *reading, const u8 *data)
{
	return steward_layout_get(reading->patch.span.format->head, data,
				  IB_STEWARD_A_CC_TABLE_LIMIT);
}

/* Copies the entries below @end to @entries, unless NULL. Returns their size. */
static size_t join_entries(const struct steward_cc_result *result, unsigned int end, u8 *entries)
{
	const struct steward_cc_reading *reading = NULL;
	size_t size = 0, len;

	while ((reading = steward_cc_next_reading(result, reading))) {
		const struct steward_cc_span *span = &reading->patch.span;

		if (!is_table(reading) || span->first >= end)
			continue;
		len = min_t(unsigned int, span->count, end - span->first) * sizeof(__be16);
		if (entries)
			memcpy(entries + size,
			       reading->data + steward_cc_item_offset(span->format, 0), len);
		size += len;
	}
	return size;
}

static int put_table(struct sk_buff *skb, const struct steward_cc_result *result,
		     const struct steward_cc_reading *first)
{
	u32 limit = table_limit(first, first->data), last = limit;
	u32 block = first->patch.span.first / STEWARD_CC_BLOCK_ENTRIES;
	struct nlattr *nest, *entries;

	if (first->patch.value)
		last = min(limit, table_limit(first, first->patch.value));

	nest = nla_nest_start(skb, IB_STEWARD_A_CC_STATE_TABLE);
	if (!nest || nla_put_u32(skb, IB_STEWARD_A_CC_TABLE_LIMIT, limit) ||
	    (block && nla_put_u32(skb, IB_STEWARD_A_CC_TABLE_BLOCK, block)))
		return -EMSGSIZE;
	entries = nla_reserve(skb, IB_STEWARD_A_CC_TABLE_ENTRIES,
			      join_entries(result, last + 1, NULL));
	if (!entries)
		return -EMSGSIZE;
	join_entries(result, last + 1, nla_data(entries));
	nla_nest_end(skb, nest);
	return 0;
}

static int put_state(struct sk_buff *skb, const struct steward_cc_options *options,
		     const struct steward_cc_result *result)
{
	struct nlattr *nest = nla_nest_start(skb, IB_STEWARD_A_CC_RESULT_STATE);
	const struct steward_cc_reading *reading = NULL;
	u32 left = result->outcome.differing ?: U32_MAX;
	int err;

	if (!nest)
		return -EMSGSIZE;
	while ((reading = steward_cc_next_reading(result, reading))) {
		if (!(left & BIT(reading->patch.span.format->attr->id)))
			continue;
		if (is_table(reading)) {
			err = put_table(skb, result, reading);
			left &= ~STEWARD_CC_BIT(TABLE);
		} else {
			err = put_reading(skb, options, reading);
		}
		if (err)
			return err;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static int put_unless_zero(struct sk_buff *skb, int attr, u32 value)
{
	return value ? nla_put_u32(skb, attr, value) : 0;
}

static int put_node(struct sk_buff *skb, const struct steward_node *node)
{
	if (node->guid && nla_put_u64_64bit(skb, IB_STEWARD_A_CC_RESULT_GUID, node->guid,
					    IB_STEWARD_A_CC_RESULT_PAD))
		return -EMSGSIZE;
	return put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_LID, node->lid) ?:
	       put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_TYPE, node->type) ?:
	       put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_PORTS, node->ports);
}

static int fill_result(struct sk_buff *skb, const struct steward_job *common,
		       const struct steward_result *head)
{
	const struct steward_cc_job *job = container_of(common, struct steward_cc_job, job);
	const struct steward_cc_result *result = container_of(head, struct steward_cc_result, head);
	const struct steward_cc_outcome *outcome = &result->outcome;

	if (nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_TARGET, result->target) ||
	    put_node(skb, &outcome->node) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_FAILURE, outcome->failure) ||
	    (result->reason &&
	     nla_put_string(skb, IB_STEWARD_A_CC_RESULT_REASON, result->reason)) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_STATUS, outcome->status) ||
	    nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_SETS, outcome->sets) ||
	    nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_DIFFERENCES, outcome->differences))
		return -EMSGSIZE;
	return result->readings_size ? put_state(skb, &job->plan.options, result) : 0;
}

const struct steward_nl_results steward_nl_cc_results = {
	.attr = IB_STEWARD_A_JOB_CC_RESULT,
	.fill = fill_result,
};
