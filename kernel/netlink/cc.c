// SPDX-License-Identifier: GPL-2.0-only
/* Checks a congestion request from end to end, and only then starts its job. */
#include "netlink/cc.h"

static const struct nla_policy target_policy[IB_STEWARD_A_CC_TARGET_MAX + 1] = {
	[IB_STEWARD_A_CC_TARGET_LID] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_TARGET_GUID] = { .type = NLA_U64 },
	[IB_STEWARD_A_CC_TARGET_GID] = NLA_POLICY_EXACT_LEN(STEWARD_GID_LEN),
	[IB_STEWARD_A_CC_TARGET_TYPE] = NLA_POLICY_MAX(NLA_U32, IB_STEWARD_NODE_TYPE_ROUTER),
	[IB_STEWARD_A_CC_TARGET_PORTS] = NLA_POLICY_MAX(NLA_U32, U8_MAX),
	[IB_STEWARD_A_CC_TARGET_STATE] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_TARGET_VENDOR_ID] = { .type = NLA_U32 },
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
	[IB_STEWARD_A_CC_MODE] = NLA_POLICY_MAX(NLA_U32, IB_STEWARD_CC_MODE_COMPARE),
	[IB_STEWARD_A_CC_ATTRIBUTES] = NLA_POLICY_MASK(NLA_U32, BIT(STEWARD_CC_ATTRIBUTES) - 1),
	[IB_STEWARD_A_CC_SWITCH_PORT] = { .type = NLA_U32 },
	[IB_STEWARD_A_CC_SHOW_KEY] = { .type = NLA_FLAG },
};

int steward_nl_cc_number(const struct nlattr *attr, const char *name, u32 least, u32 most,
			 u32 *value, struct steward_error *error)
{
	if (!attr)
		return 0;
	*value = nla_get_u32(attr);
	if (*value < least || *value > most)
		return steward_fail(error, -ERANGE, "%s must be from %u to %u", name, least, most);
	return 0;
}

int steward_nl_cc_options(struct genl_info *info, const struct steward_nl_cc_access *access,
			  const struct steward_port *port, struct steward_cc_options *options,
			  struct steward_error *error)
{
	u16 key_attr = port->wire == STEWARD_WIRE_OPA ? access->m_key : access->cc_key;
	const struct nlattr *key = info->attrs[key_attr];

	*options = (struct steward_cc_options){
		.key = key ? nla_get_u64(key) : 0,
		.timeout_ms = STEWARD_XACT_TIMEOUT_MS,
		.retries = STEWARD_XACT_RETRIES,
		.ports_per_block = STEWARD_CC_PORTS_PER_BLOCK,
		.sl = STEWARD_CC_ANY,
		.switch_port = STEWARD_CC_ANY,
	};
	steward_nl_get_patience(info, access->timeout_ms, access->retries, &options->timeout_ms,
				&options->retries);
	if (info->attrs[access->ports_per_block])
		options->ports_per_block = nla_get_u32(info->attrs[access->ports_per_block]);
	if (options->ports_per_block != STEWARD_CC_PORTS_PER_BLOCK &&
	    options->ports_per_block != STEWARD_CC_PORTS_PER_OLD_BLOCK)
		return steward_fail(error, -EINVAL, "ports_per_block must be %u or %u",
				    STEWARD_CC_PORTS_PER_BLOCK, STEWARD_CC_PORTS_PER_OLD_BLOCK);
	return 0;
}

static int get_path_options(struct nlattr **attrs, const struct steward_port *port,
			    struct steward_cc_options *options, struct steward_error *error)
{
	return steward_nl_cc_number(attrs[IB_STEWARD_A_CC_PKEY], "pkey", 0, U16_MAX,
				    &options->pkey, error) ?:
	       steward_nl_cc_number(attrs[IB_STEWARD_A_CC_SL], "sl", 0,
				    steward_cc_sls(port->wire) - 1, &options->sl, error) ?:
	       steward_nl_cc_number(attrs[IB_STEWARD_A_CC_SM_LID], "sm_lid", 1,
				    steward_wire_max_lid(port->wire), &options->sm_lid, error);
}

static int get_read_options(struct nlattr **attrs, const struct steward_port *port,
			    struct steward_cc_options *options, struct steward_error *error)
{
	if (attrs[IB_STEWARD_A_CC_STATE] || attrs[IB_STEWARD_A_CC_MODE])
		return steward_fail(error, -EINVAL, "a read takes no state and no mode");

	options->show_key = attrs[IB_STEWARD_A_CC_SHOW_KEY];
	if (attrs[IB_STEWARD_A_CC_ATTRIBUTES]) {
		options->attributes = nla_get_u32(attrs[IB_STEWARD_A_CC_ATTRIBUTES]);
	} else {
		options->attributes = steward_cc_attributes(port->wire) & ~STEWARD_CC_BIT(LOG);
		options->by_type = true;
	}
	return steward_cc_check_attributes(port->wire, options->attributes, error) ?:
	       steward_nl_cc_number(attrs[IB_STEWARD_A_CC_SWITCH_PORT], "port", 0,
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
	if (attrs[IB_STEWARD_A_CC_MODE])
		options->mode = nla_get_u32(attrs[IB_STEWARD_A_CC_MODE]);
	return 0;
}

static int get_job_options(struct genl_info *info, struct steward_cc_job *job,
			   struct steward_error *error)
{
	struct steward_cc_options *options = &job->plan.options;
	const struct steward_port *port = job->job.port;
	struct nlattr **attrs = info->attrs;
	int err;

	err = steward_nl_cc_options(info, STEWARD_NL_CC_ACCESS(CC), port, options, error) ?:
	      get_path_options(attrs, port, options, error);
	if (err)
		return err;
	if (!attrs[IB_STEWARD_A_CC_RETRIES] && job->job.targets > 1)
		options->retries = STEWARD_CC_FLEET_RETRIES;
	options->by_type = attrs[IB_STEWARD_A_CC_BY_TYPE];
	if (info->genlhdr->cmd == IB_STEWARD_CMD_CC_GET)
		return get_read_options(attrs, port, options, error);
	return get_write_options(attrs, options, error);
}

static int get_states(struct genl_info *info, struct steward_cc_job *job,
		      struct steward_error *error)
{
	struct steward_cc_state *state;
	const struct nlattr *nest;
	size_t size = 0;
	int left;

	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(nest) != IB_STEWARD_A_CC_STATE)
			continue;
		state = steward_nl_cc_state(nest, job->job.port->wire,
					    job->plan.options.ports_per_block, error);
		if (IS_ERR(state))
			return PTR_ERR(state);
		job->states[job->state_count++] = state;
		size += state->size;
		if (size > IB_STEWARD_MAX_CC_STATE_BYTES)
			return steward_fail(error, -E2BIG, "the states take more than %u MiB",
					    IB_STEWARD_MAX_CC_STATE_BYTES / SZ_1M);
		cond_resched();
	}
	return 0;
}

static u32 u32_or_zero(const struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

static int get_target(const struct nlattr *nest, struct steward_cc_job *job,
		      struct steward_cc_target *target, struct steward_error *error)
{
	struct nlattr *attrs[IB_STEWARD_A_CC_TARGET_MAX + 1];
	struct steward_node *node = &target->node;
	u32 state;

	if (nla_parse_nested(attrs, IB_STEWARD_A_CC_TARGET_MAX, nest, NULL, NULL))
		return steward_fail(error, -EINVAL, "a target is malformed");

	node->lid = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_LID]);
	node->vendor_id = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_VENDOR_ID]);
	node->type = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_TYPE]);
	node->ports = min_t(u32, u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_PORTS]),
			    STEWARD_CC_MAX_PORT);
	if (attrs[IB_STEWARD_A_CC_TARGET_GUID])
		node->guid = nla_get_u64(attrs[IB_STEWARD_A_CC_TARGET_GUID]);
	target->has_gid = attrs[IB_STEWARD_A_CC_TARGET_GID];
	if (target->has_gid)
		nla_memcpy(&target->gid, attrs[IB_STEWARD_A_CC_TARGET_GID], sizeof(target->gid));

	/* Or a slip would be taken for the local port. */
	if (!node->lid && !node->guid && !target->has_gid &&
	    (attrs[IB_STEWARD_A_CC_TARGET_LID] || attrs[IB_STEWARD_A_CC_TARGET_GUID]))
		return steward_fail(error, -EINVAL, "no port has the LID or GUID 0");

	state = u32_or_zero(attrs[IB_STEWARD_A_CC_TARGET_STATE]);
	if (state && state >= job->state_count)
		return steward_fail(error, -EINVAL, "a target names state %u, and there are %u",
				    state, job->state_count);
	if (job->state_count)
		target->state = job->states[state];
	return steward_cc_target_check(&job->plan, target, error);
}

static int get_targets(struct genl_info *info, struct steward_cc_job *job,
		       struct steward_error *error)
{
	struct steward_cc_target *target = job->targets;
	const struct nlattr *nest;
	int left, err;

	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(nest) != IB_STEWARD_A_CC_TARGET)
			continue;
		err = get_target(nest, job, target++, error);
		if (err)
			return err;
	}
	return 0;
}

static u32 count_attrs(struct genl_info *info, int type)
{
	const struct nlattr *attr;
	u32 count = 0;
	int left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left)
		count += nla_type(attr) == type;
	return count;
}

static int start_job(struct genl_info *info, struct steward_port *port,
		     struct steward_error *error)
{
	u32 targets = count_attrs(info, IB_STEWARD_A_CC_TARGET);
	u32 states = count_attrs(info, IB_STEWARD_A_CC_STATE);
	struct steward_cc_job *job;
	struct steward_link link;
	int err;

	if (!targets)
		return steward_fail(error, -EINVAL, "the request has no target");
	if (max(targets, states) > IB_STEWARD_MAX_CC_TARGETS)
		return steward_fail(error, -E2BIG, "a request has at most %u targets, and states",
				    IB_STEWARD_MAX_CC_TARGETS);

	job = steward_cc_job_alloc(port, targets, states);
	if (!job)
		return steward_fail(error, -ENOMEM, "out of memory");
	err = get_job_options(info, job, error) ?:
	      get_states(info, job, error) ?:
	      steward_port_query(port, &link, error) ?:
	      steward_cc_plan_init(&job->plan, port, &link, error) ?:
	      get_targets(info, job, error);
	if (err) {
		steward_cc_job_free(job);
		return err;
	}
	return steward_nl_start_job(info, &job->job, &steward_nl_cc_results,
				    IB_STEWARD_A_CC_JOB_ID, error);
}

int steward_nl_cc_get(struct sk_buff *skb, struct genl_info *info)
{
	return steward_nl_on_port(skb, info, start_job);
}

int steward_nl_cc_set(struct sk_buff *skb, struct genl_info *info)
{
	return steward_nl_on_port(skb, info, start_job);
}
