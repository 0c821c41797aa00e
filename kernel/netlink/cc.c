// SPDX-License-Identifier: GPL-2.0-only
/* Congestion jobs: a request is checked from end to end before its job starts. */
#include "netlink/cc.h"

static const struct nla_policy target_policy[IB_STEWARD_A_CC_TARGET_MAX + 1] = {
	[IB_STEWARD_A_CC_TARGET_LID] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_TARGET_GUID] = { .type = NLA_U64 },
	[IB_STEWARD_A_CC_TARGET_GID] = NLA_POLICY_EXACT_LEN(STEWARD_GID_LEN),
	[IB_STEWARD_A_CC_TARGET_TYPE] = NLA_POLICY_MAX(NLA_U32, IB_STEWARD_NODE_TYPE_ROUTER),
	[IB_STEWARD_A_CC_TARGET_PORTS] = NLA_POLICY_MAX(NLA_U32, U8_MAX),
	[IB_STEWARD_A_CC_TARGET_STATE] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_TARGET_VENDOR_ID] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_TARGET_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_CC_TARGET_CHECKED] = NLA_POLICY_MASK(NLA_U32, BIT(STEWARD_CC_ATTRIBUTES) - 1),
	[IB_STEWARD_A_CC_TARGET_RIGHT] = NLA_POLICY_MASK(NLA_U32, BIT(STEWARD_CC_ATTRIBUTES) - 1),
};

const struct nla_policy steward_nl_cc_policy[IB_STEWARD_A_CC_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_CC_TIMEOUT_MS] = STEWARD_NL_TIMEOUT_POLICY,
	[IB_STEWARD_A_CC_RETRIES] = STEWARD_NL_RETRIES_POLICY,
	[IB_STEWARD_A_CC_CC_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_CC_M_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_CC_PKEY] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_SL] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_SM_LID] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_PORTS_PER_BLOCK] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_BY_TYPE] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_TARGET] = NLA_POLICY_NESTED(target_policy),
	[IB_STEWARD_A_CC_STATE] = { .type = NLA_NESTED },
	[IB_STEWARD_A_CC_MODE] = NLA_POLICY_MAX(NLA_U32, IB_STEWARD_CC_MODE_CHECK),
	[IB_STEWARD_A_CC_ATTRIBUTES] = NLA_POLICY_MASK(NLA_U32, BIT(STEWARD_CC_ATTRIBUTES) - 1),
	[IB_STEWARD_A_CC_SWITCH_PORT] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_SHOW_KEY] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_PATHS] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_SA_SILENT] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_SA_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_CC_ADDRESS_AGE_MS] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_MORE_JOBS] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_DRY_RUN] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_UNDO] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_FAILED_BEFORE] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_SKIP_UNSUPPORTED] = { .type = NLA_FLAG },
	[IB_STEWARD_A_CC_DONE_BEFORE] = { .type = NLA_U32 },
};

static const struct steward_nl_cc_access cc_access = {
	.timeout_ms = IB_STEWARD_A_CC_TIMEOUT_MS,
	.retries = IB_STEWARD_A_CC_RETRIES,
	.cc_key = IB_STEWARD_A_CC_CC_KEY,
	.m_key = IB_STEWARD_A_CC_M_KEY,
	.ports_per_block = IB_STEWARD_A_CC_PORTS_PER_BLOCK,
};

static u32 u32_or_zero(const struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

int steward_nl_cc_options(struct genl_info *info, const struct steward_nl_cc_access *access,
			  const struct steward_port *port, struct steward_cc_options *options,
			  struct steward_error *error)
{
	u16 key_attr = port->wire == STEWARD_WIRE_OPA ? access->m_key : access->cc_key;
	const struct nlattr *key = info->attrs[key_attr];

	*options = (struct steward_cc_options){
		.fanout.timeout_ms = STEWARD_XACT_TIMEOUT_MS,
		.fanout.retries = STEWARD_XACT_RETRIES,
		.fanout.sl = STEWARD_SL_OF_PATH,
		.key = key ? nla_get_u64(key) : 0,
		.switch_port = STEWARD_CC_ALL_PORTS,
	};
	steward_nl_get_patience(info, access->timeout_ms, access->retries,
				&options->fanout.timeout_ms, &options->fanout.retries);
	if (!info->attrs[access->ports_per_block])
		return 0;
	options->ports_per_block = nla_get_u32(info->attrs[access->ports_per_block]);
	if (options->ports_per_block != STEWARD_CC_PORTS_PER_BLOCK &&
	    options->ports_per_block != STEWARD_CC_PORTS_PER_OLD_BLOCK)
		return steward_fail(error, -EINVAL, "ports_per_block must be %u or %u",
				    STEWARD_CC_PORTS_PER_BLOCK, STEWARD_CC_PORTS_PER_OLD_BLOCK);
	return 0;
}

static int get_read_options(struct nlattr **attrs, const struct steward_port *port,
			    struct steward_cc_options *options, struct steward_error *error)
{
	int err;

	if (attrs[IB_STEWARD_A_CC_STATE] || attrs[IB_STEWARD_A_CC_MODE])
		return steward_fail(error, -EINVAL, "a read takes no state and no mode");

	options->show_key = attrs[IB_STEWARD_A_CC_SHOW_KEY];
	if (attrs[IB_STEWARD_A_CC_ATTRIBUTES]) {
		options->attributes = nla_get_u32(attrs[IB_STEWARD_A_CC_ATTRIBUTES]);
	} else {
		options->attributes = steward_cc_attributes(port->wire) &
				      ~steward_cc_attributes_with(STEWARD_CC_ON_REQUEST);
		options->by_type = true;
	}
	err = steward_cc_check_attributes(port->wire, options->attributes, error);
	if (err)
		return err;
	return steward_nl_get_number(attrs[IB_STEWARD_A_CC_SWITCH_PORT], "port", 0,
				     STEWARD_CC_MAX_PORT, &options->switch_port, error);
}

static int get_write_options(struct nlattr **attrs, struct steward_cc_options *options,
			     struct steward_error *error)
{
	if (attrs[IB_STEWARD_A_CC_ATTRIBUTES] || attrs[IB_STEWARD_A_CC_SWITCH_PORT] ||
	    attrs[IB_STEWARD_A_CC_SHOW_KEY])
		return steward_fail(error, -EINVAL, "a write takes a state, and nothing to read");
	if (!attrs[IB_STEWARD_A_CC_STATE])
		return steward_fail(error, -EINVAL, "a write needs a state");

	options->mode = u32_or_zero(attrs[IB_STEWARD_A_CC_MODE]);
	options->dry_run = attrs[IB_STEWARD_A_CC_DRY_RUN];
	if (options->dry_run && options->mode != IB_STEWARD_CC_MODE_COMPARE)
		return steward_fail(error, -EINVAL, "only a comparison can be a dry run");
	options->undo = attrs[IB_STEWARD_A_CC_UNDO];
	options->skip_unsupported = attrs[IB_STEWARD_A_CC_SKIP_UNSUPPORTED];
	options->failed_before = u32_or_zero(attrs[IB_STEWARD_A_CC_FAILED_BEFORE]);
	options->done_before = u32_or_zero(attrs[IB_STEWARD_A_CC_DONE_BEFORE]);
	if ((u64)options->failed_before + options->done_before > S32_MAX)
		return steward_fail(error, -ERANGE, "no subnet has so many ports");
	return 0;
}

static int get_job_options(struct genl_info *info, const struct steward_port *port, u32 targets,
			   struct steward_cc_options *options, struct steward_error *error)
{
	struct nlattr **attrs = info->attrs;
	int err;

	err = steward_nl_cc_options(info, &cc_access, port, options, error);
	if (err)
		return err;
	if (!attrs[IB_STEWARD_A_CC_RETRIES] && targets > 1)
		options->fanout.retries = STEWARD_FANOUT_RETRIES;
	options->by_type = attrs[IB_STEWARD_A_CC_BY_TYPE];
	if (info->genlhdr->cmd == IB_STEWARD_CMD_CC_GET)
		return get_read_options(attrs, port, options, error);
	return get_write_options(attrs, options, error);
}

static int get_states(struct genl_info *info, struct steward_cc_request *request,
		      struct steward_error *error)
{
	struct steward_cc_state *state;
	const struct nlattr *nest;
	size_t size = 0;
	int left;

	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(nest) != IB_STEWARD_A_CC_STATE)
			continue;
		state = steward_nl_cc_state(nest, request->fanout.port->wire, &request->options,
					    error);
		if (IS_ERR(state))
			return PTR_ERR(state);
		request->states[request->state_count++] = state;
		size += state->size;
		if (size > IB_STEWARD_MAX_CC_STATE_BYTES)
			return steward_fail(error, -E2BIG, "the states take more than %u MiB",
					    IB_STEWARD_MAX_CC_STATE_BYTES / SZ_1M);
		cond_resched();
	}
	return 0;
}

static int add_target(const struct nlattr *nest, struct steward_fanout *fanout,
		      struct steward_error *error)
{
	struct steward_cc_request *request = steward_cc_request_of(fanout);
	struct nlattr *attrs[IB_STEWARD_A_CC_TARGET_MAX + 1];
	struct steward_target target = {};
	struct steward_node *node = &target.node;
	u32 state;
	int err;

	if (nla_parse_nested(attrs, IB_STEWARD_A_CC_TARGET_MAX, nest, NULL, NULL))
		return steward_fail(error, -EINVAL, "a target is malformed");

	node->lid = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_LID]);
	node->vendor_id = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_VENDOR_ID]);
	node->type = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_TYPE]);
	node->ports = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_PORTS]);
	if (attrs[IB_STEWARD_A_CC_TARGET_GUID])
		node->guid = nla_get_u64(attrs[IB_STEWARD_A_CC_TARGET_GUID]);
	target.has_gid = attrs[IB_STEWARD_A_CC_TARGET_GID];
	if (target.has_gid)
		nla_memcpy(&target.gid, attrs[IB_STEWARD_A_CC_TARGET_GID], sizeof(target.gid));

	/* Or a slip would be taken for the local port. */
	if (!node->lid && !node->guid && !target.has_gid &&
	    (attrs[IB_STEWARD_A_CC_TARGET_LID] || attrs[IB_STEWARD_A_CC_TARGET_GUID]))
		return steward_fail(error, -EINVAL, "no port has the LID or GUID 0");

	state = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_STATE]);
	if (state && state >= request->state_count)
		return steward_fail(error, -EINVAL, "a target names state %u, and there are %u",
				    state, request->state_count);
	if (request->state_count)
		target.data = request->states[state];
	request->notes[fanout->target_count] = (struct steward_cc_note){
		.checked = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_CHECKED]),
		.right = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_RIGHT]),
	};
	target.has_key = attrs[IB_STEWARD_A_CC_TARGET_KEY];
	if (target.has_key)
		target.key = nla_get_u64(attrs[IB_STEWARD_A_CC_TARGET_KEY]);
	err = steward_fanout_add(fanout, &target, error);
	memzero_explicit(&target.key, sizeof(target.key));
	return err;
}

/* Puts the head of @reading, or the item at place @item: all of it, or what differs. */
static int put_part(struct sk_buff *skb, const struct steward_cc_options *options,
		    const struct steward_cc_reading *reading, int item)
{
	const struct steward_cc_patch *patch = &reading->patch;
	const struct steward_cc_format *format = patch->span.format;
	const struct steward_layout *layout = steward_cc_item_layout(format, item);
	u64 ids = patch->value ? steward_cc_patch_differing(patch, reading->data, item) : U64_MAX;
	const struct steward_cc_attr *attr = format->attr;
	bool head = item == STEWARD_CC_HEAD;
	struct steward_record record;
	int err;

	if (!ids)
		return 0;

	steward_record_init(&record, layout->schema);
	steward_layout_decode(layout, reading->data + steward_cc_item_offset(format, item),
			      &record);
	if (head && attr->unknown_id)
		steward_layout_decode_unknown(layout, reading->data, &record, attr->unknown_id);
	record.present &= ids;
	if (!options->show_key)
		steward_record_drop_secrets(&record);
	if (!head && attr->index_id)
		steward_record_set(&record, attr->index_id, patch->span.first + item);

	err = steward_nl_put_record(skb, head ? attr->head.nest : attr->item.nest, &record);
	memzero_explicit(&record, sizeof(record));
	return err;
}

static bool is_shown(const struct steward_cc_options *options,
		     const struct steward_cc_reading *reading, int item)
{
	const struct steward_cc_span *span = &reading->patch.span;
	const struct steward_cc_format *format = span->format;

	if (item == STEWARD_CC_HEAD)
		return true;
	if (format->attr->items == STEWARD_CC_EVENTS)
		return memchr_inv(reading->data + steward_cc_item_offset(format, item), 0,
				  format->item->size);
	return format->attr->items != STEWARD_CC_PORTS ||
	       options->switch_port == STEWARD_CC_ALL_PORTS ||
	       options->switch_port == span->first + item;
}

static int put_reading(struct sk_buff *skb, const struct steward_cc_options *options,
		       const struct steward_cc_reading *reading)
{
	const struct steward_cc_span *span = &reading->patch.span;
	int item, err;

	steward_cc_for_each_item(span->format, span->count, item) {
		err = is_shown(options, reading, item) ? put_part(skb, options, reading, item) : 0;
		if (err)
			return err;
	}
	return 0;
}

static bool is_table(const struct steward_cc_reading *reading)
{
	return reading->patch.span.format->attr->items == STEWARD_CC_ENTRIES;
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

	nest = nla_nest_start(skb, first->patch.span.format->attr->head.nest);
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
		u32 bit = BIT(reading->patch.span.format->attr->id);

		if (!(left & bit))
			continue;
		if (is_table(reading)) {
			err = put_table(skb, result, reading);
			left &= ~bit;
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

static int put_guid(struct sk_buff *skb, int attr, u64 guid)
{
	return guid ? nla_put_u64_64bit(skb, attr, guid, IB_STEWARD_A_CC_RESULT_PAD) : 0;
}

static int fill_result(struct sk_buff *skb, const struct steward_job *job,
		       const struct steward_result *head)
{
	struct steward_cc_request *request = steward_cc_request_of(steward_fanout_of_job(job));
	const struct steward_cc_result *result = container_of(head, struct steward_cc_result, head);
	const struct steward_cc_outcome *outcome = &result->outcome;

	if (nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_TARGET, result->target) ||
	    put_guid(skb, IB_STEWARD_A_CC_RESULT_GUID, result->node.guid) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_LID, result->node.lid) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_TYPE, result->node.type) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_PORTS, result->node.ports) ||
	    put_guid(skb, IB_STEWARD_A_CC_RESULT_OTHER_GUID, result->other_guid) ||
	    (result->revised && nla_put_flag(skb, IB_STEWARD_A_CC_RESULT_REVISED)) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_FAILURE, outcome->failure) ||
	    (outcome->failure &&
	     nla_put_string(skb, IB_STEWARD_A_CC_RESULT_REASON, result->detail)) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_STATUS, outcome->status) ||
	    put_unless_zero(skb, IB_STEWARD_A_CC_RESULT_CHECKED, outcome->checked) ||
	    nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_SETS, outcome->sets) ||
	    nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_DIFFERENCES, outcome->differences))
		return -EMSGSIZE;
	if (result->state_of != result->target)
		return nla_put_u32(skb, IB_STEWARD_A_CC_RESULT_STATE_OF, result->state_of);
	return result->readings_size ? put_state(skb, &request->options, result) : 0;
}

static const struct steward_nl_results cc_results = {
	.attr = IB_STEWARD_A_JOB_CC_RESULT,
	.fill = fill_result,
};

static const struct steward_nl_fanout_ops cc_ops = {
	.path_attrs = {
		.pkey = IB_STEWARD_A_CC_PKEY,
		.sl = IB_STEWARD_A_CC_SL,
		.sm_lid = IB_STEWARD_A_CC_SM_LID,
		.paths = IB_STEWARD_A_CC_PATHS,
		.sa_silent = IB_STEWARD_A_CC_SA_SILENT,
		.sa_key = IB_STEWARD_A_CC_SA_KEY,
		.address_age_ms = IB_STEWARD_A_CC_ADDRESS_AGE_MS,
		.more_jobs = IB_STEWARD_A_CC_MORE_JOBS,
	},
	.target_attr = IB_STEWARD_A_CC_TARGET,
	.job_id_attr = IB_STEWARD_A_CC_JOB_ID,
	.check_link = steward_cc_check_link,
	.add_target = add_target,
	.prepare = steward_hold_mark_targets,
};

int steward_nl_cc_request(struct genl_info *info, struct steward_port *port,
			  struct steward_error *error)
{
	u32 targets = steward_nl_count(info, IB_STEWARD_A_CC_TARGET);
	u32 states = steward_nl_count(info, IB_STEWARD_A_CC_STATE);
	struct steward_cc_request *request;
	struct steward_cc_options options;
	int err;

	if (!targets)
		return steward_fail(error, -EINVAL, "the request has no target");
	if (max(targets, states) > IB_STEWARD_MAX_CC_TARGETS)
		return steward_fail(error, -E2BIG, "a request has at most %u targets, and states",
				    IB_STEWARD_MAX_CC_TARGETS);

	err = get_job_options(info, port, targets, &options, error);
	if (err)
		goto wipe;
	request = steward_cc_request_alloc(port, &options, targets, states);
	if (!request) {
		err = steward_fail(error, -ENOMEM, "out of memory");
		goto wipe;
	}
	err = get_states(info, request, error);
	if (err)
		steward_fanout_free(&request->fanout);
	else
		err = steward_nl_start_fanout(info, &cc_ops, &request->fanout, &cc_results, error);
wipe:
	memzero_explicit(&options, sizeof(options));
	return err;
}
