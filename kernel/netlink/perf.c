// SPDX-License-Identifier: GPL-2.0-only
/* The jobs of a sweep: the SA's tables of links and ports, and the ports' counters. */
#include "perf/perf.h"
#include "fanout.h"
#include "ops.h"

/* With the fan-out's six tries, a silent node costs what three tries of a second would. */
#define SWEEP_TIMEOUT_MS	500
#define MAX_SL			15

static int fill_links(struct sk_buff *skb, const struct steward_job *job,
		      const struct steward_result *head)
{
	const struct steward_table_batch *batch;
	const struct steward_link_record *link;
	struct nlattr *nest;

	batch = container_of(head, struct steward_table_batch, head);
	for (link = batch->links; link < batch->links + batch->count; link++) {
		nest = nla_nest_start(skb, IB_STEWARD_A_RECORDS_LINK);
		if (!nest ||
		    nla_put_u32(skb, IB_STEWARD_A_LINK_RECORD_FROM_LID,
				be16_to_cpu(link->from_lid)) ||
		    nla_put_u32(skb, IB_STEWARD_A_LINK_RECORD_FROM_PORT, link->from_port) ||
		    nla_put_u32(skb, IB_STEWARD_A_LINK_RECORD_TO_LID, be16_to_cpu(link->to_lid)) ||
		    nla_put_u32(skb, IB_STEWARD_A_LINK_RECORD_TO_PORT, link->to_port))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	return 0;
}

static int put_port_entry(struct sk_buff *skb, const struct steward_port_entry *entry)
{
	const struct steward_port_info *info = &entry->info;
	const u32 values[] = {
		[IB_STEWARD_A_PORT_RECORD_LID] = entry->lid,
		[IB_STEWARD_A_PORT_RECORD_PORT] = entry->port,
		[IB_STEWARD_A_PORT_RECORD_LMC] = entry->lmc,
		[IB_STEWARD_A_PORT_RECORD_STATE] = info->state,
		[IB_STEWARD_A_PORT_RECORD_PHYSICAL_STATE] = info->phys_state,
		[IB_STEWARD_A_PORT_RECORD_WIDTH_ACTIVE] = info->active.widths,
		[IB_STEWARD_A_PORT_RECORD_WIDTH_ENABLED] = info->enabled.widths,
		[IB_STEWARD_A_PORT_RECORD_WIDTH_SUPPORTED] = info->supported.widths,
		[IB_STEWARD_A_PORT_RECORD_SPEED_ACTIVE] = info->active.speeds,
		[IB_STEWARD_A_PORT_RECORD_SPEED_ENABLED] = info->enabled.speeds,
		[IB_STEWARD_A_PORT_RECORD_SPEED_SUPPORTED] = info->supported.speeds,
	};
	struct nlattr *nest = nla_nest_start(skb, IB_STEWARD_A_RECORDS_PORT);
	unsigned int attr;

	/* A batch must fit the buffer that a dump gets when memory is short. */
	BUILD_BUG_ON(STEWARD_TABLE_BATCH * ARRAY_SIZE(values) * (NLA_HDRLEN + sizeof(u32)) >
		     GENLMSG_DEFAULT_SIZE);

	if (!nest)
		return -EMSGSIZE;
	for (attr = 1; attr < ARRAY_SIZE(values); attr++) {
		if (values[attr] && nla_put_u32(skb, attr, values[attr]))
			return -EMSGSIZE;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static int fill_ports(struct sk_buff *skb, const struct steward_job *job,
		      const struct steward_result *head)
{
	const struct steward_table_batch *batch;
	unsigned int i;
	int err = 0;

	batch = container_of(head, struct steward_table_batch, head);
	for (i = 0; i < batch->count && !err; i++)
		err = put_port_entry(skb, &batch->ports[i]);
	return err;
}

static const struct steward_nl_results link_results = {
	.attr = IB_STEWARD_A_JOB_RECORDS,
	.fill = fill_links,
};

static const struct steward_nl_results port_results = {
	.attr = IB_STEWARD_A_JOB_RECORDS,
	.fill = fill_ports,
};

int steward_nl_table_get(struct genl_info *info, struct steward_port *port,
			 struct steward_error *error)
{
	bool links = info->genlhdr->cmd == IB_STEWARD_CMD_LINK_RECORD_GET;
	int err = steward_perf_check_port(port, error);

	if (err)
		return err;
	if (links)
		return steward_nl_start_lookup(info, port, &steward_link_table, &link_results,
					       error);
	return steward_nl_start_lookup(info, port, &steward_port_table, &port_results, error);
}

static const struct nla_policy port_policy[IB_STEWARD_A_PERF_PORT_SPEED + 1] = {
	[IB_STEWARD_A_PERF_PORT_PORT] = NLA_POLICY_RANGE(NLA_U32, 1, STEWARD_PERF_ALL_PORTS),
	[IB_STEWARD_A_PERF_PORT_SPEED] = NLA_POLICY_MASK(NLA_U32, U16_MAX),
};

static const struct nla_policy target_policy[IB_STEWARD_A_PERF_TARGET_MAX + 1] = {
	[IB_STEWARD_A_PERF_TARGET_LID] = NLA_POLICY_MIN(NLA_U32, 1),
	[IB_STEWARD_A_PERF_TARGET_GUID] = { .type = NLA_U64 },
	[IB_STEWARD_A_PERF_TARGET_TYPE] = NLA_POLICY_MAX(NLA_U32, IB_STEWARD_NODE_TYPE_ROUTER),
	[IB_STEWARD_A_PERF_TARGET_PORT] = NLA_POLICY_NESTED(port_policy),
	[IB_STEWARD_A_PERF_TARGET_CAPABILITIES] = { .type = NLA_U32 },
	[IB_STEWARD_A_PERF_TARGET_VENDOR_ID] = { .type = NLA_U32 },
	[IB_STEWARD_A_PERF_TARGET_VS_KEY] = { .type = NLA_U64 },
};

const struct nla_policy steward_nl_perf_policy[IB_STEWARD_A_PERF_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_PERF_TIMEOUT_MS] = STEWARD_NL_TIMEOUT_POLICY,
	[IB_STEWARD_A_PERF_RETRIES] = STEWARD_NL_RETRIES_POLICY,
	[IB_STEWARD_A_PERF_PKEY] = NLA_POLICY_MASK(NLA_U32, U16_MAX),
	[IB_STEWARD_A_PERF_SL] = NLA_POLICY_MAX(NLA_U32, MAX_SL),
	[IB_STEWARD_A_PERF_PATHS] = { .type = NLA_FLAG },
	[IB_STEWARD_A_PERF_SA_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_PERF_ADDRESS_AGE_MS] = { .type = NLA_U32 },
	[IB_STEWARD_A_PERF_MORE_JOBS] = { .type = NLA_FLAG },
	[IB_STEWARD_A_PERF_COUNTERS] = NLA_POLICY_MASK(NLA_U32, BIT(STEWARD_PERF_COUNTERS) - 1),
	[IB_STEWARD_A_PERF_WIDE] = { .type = NLA_FLAG },
	[IB_STEWARD_A_PERF_TICK] = { .type = NLA_FLAG },
	[IB_STEWARD_A_PERF_PHY] = { .type = NLA_FLAG },
	[IB_STEWARD_A_PERF_TARGET] = NLA_POLICY_NESTED(target_policy),
};

static int put_sample(struct sk_buff *skb, const struct steward_perf_sample *sample)
{
	const struct steward_perf_reading *reading = &sample->reading;
	struct nlattr *nest = nla_nest_start(skb, IB_STEWARD_A_PERF_RESULT_PORT);

	if (!nest || nla_put_u32(skb, IB_STEWARD_A_PERF_PORT_PORT, sample->port) ||
	    nla_put_u64_64bit(skb, IB_STEWARD_A_PERF_PORT_TIME_NS, sample->time_ns,
			      IB_STEWARD_A_PERF_PORT_PAD) ||
	    nla_put(skb, IB_STEWARD_A_PERF_PORT_VALUES, sizeof(reading->values), reading->values) ||
	    nla_put(skb, IB_STEWARD_A_PERF_PORT_BITS, sizeof(reading->bits), reading->bits))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int fill_result(struct sk_buff *skb, const struct steward_job *job,
		       const struct steward_result *head)
{
	const struct steward_perf_result *result;
	unsigned int i;
	int err = 0;

	result = container_of(head, struct steward_perf_result, head);
	if (nla_put_u32(skb, IB_STEWARD_A_PERF_RESULT_TARGET, result->target) ||
	    (*result->error.text &&
	     nla_put_string(skb, IB_STEWARD_A_PERF_RESULT_REASON, result->error.text)) ||
	    (result->moved && nla_put_flag(skb, IB_STEWARD_A_PERF_RESULT_MOVED)) ||
	    (result->agent.known &&
	     nla_put_u32(skb, IB_STEWARD_A_PERF_RESULT_CAPABILITIES, result->agent.capabilities)) ||
	    (result->has_tick && nla_put_u32(skb, IB_STEWARD_A_PERF_RESULT_TICK, result->tick)))
		return -EMSGSIZE;
	for (i = 0; i < result->count && !err; i++)
		err = put_sample(skb, &result->samples[i]);
	return err;
}

static const struct steward_nl_results perf_results = {
	.attr = IB_STEWARD_A_JOB_PERF_RESULT,
	.fill = fill_result,
};

static u32 nested_u32(const struct nlattr *nest, int type)
{
	const struct nlattr *attr = nla_find_nested(nest, type);

	return attr ? nla_get_u32(attr) : 0;
}

static int add_target(const struct nlattr *nest, struct steward_fanout *fanout,
		      struct steward_error *error)
{
	struct steward_perf_request *request = container_of(fanout, typeof(*request), fanout);
	struct steward_perf_target *data = &request->targets[fanout->target_count];
	struct steward_target target = { .data = data };
	struct steward_perf_port *port = request->ports;
	const struct nlattr *attr, *key = NULL;
	int left, err;

	/* Its ports follow those of the target before it. */
	if (fanout->target_count)
		port += data[-1].ports + data[-1].count - request->ports;
	data->ports = port;
	nla_for_each_nested(attr, nest, left) {
		switch (nla_type(attr)) {
		case IB_STEWARD_A_PERF_TARGET_LID:
			target.node.lid = nla_get_u32(attr);
			break;
		case IB_STEWARD_A_PERF_TARGET_GUID:
			target.node.guid = nla_get_u64(attr);
			break;
		case IB_STEWARD_A_PERF_TARGET_TYPE:
			target.node.type = nla_get_u32(attr);
			break;
		case IB_STEWARD_A_PERF_TARGET_VENDOR_ID:
			target.node.vendor_id = nla_get_u32(attr);
			break;
		case IB_STEWARD_A_PERF_TARGET_VS_KEY:
			key = attr;
			break;
		case IB_STEWARD_A_PERF_TARGET_CAPABILITIES:
			data->agent.known = true;
			data->agent.capabilities = nla_get_u32(attr);
			break;
		case IB_STEWARD_A_PERF_TARGET_PORT:
			if (!nested_u32(attr, IB_STEWARD_A_PERF_PORT_PORT))
				return steward_fail(error, -EINVAL,
						    "a target's port has no number");
			port->num = nested_u32(attr, IB_STEWARD_A_PERF_PORT_PORT);
			port->speed = nested_u32(attr, IB_STEWARD_A_PERF_PORT_SPEED);
			port++;
			data->count++;
			break;
		}
	}
	if (!target.node.lid || !data->count || data->count > STEWARD_PERF_ALL_PORTS)
		return steward_fail(error, -EINVAL, "a target needs a lid and 1 to %u ports",
				    STEWARD_PERF_ALL_PORTS);
	target.key = key ? nla_get_u64(key) : 0;
	err = steward_fanout_add(fanout, &target, error);
	memzero_explicit(&target.key, sizeof(target.key));
	return err;
}

static const struct steward_nl_fanout_ops perf_ops = {
	.path_attrs = {
		.pkey = IB_STEWARD_A_PERF_PKEY,
		.sl = IB_STEWARD_A_PERF_SL,
		.paths = IB_STEWARD_A_PERF_PATHS,
		.sa_key = IB_STEWARD_A_PERF_SA_KEY,
		.address_age_ms = IB_STEWARD_A_PERF_ADDRESS_AGE_MS,
		.more_jobs = IB_STEWARD_A_PERF_MORE_JOBS,
	},
	.target_attr = IB_STEWARD_A_PERF_TARGET,
	.job_id_attr = IB_STEWARD_A_PERF_JOB_ID,
	.add_target = add_target,
};

int steward_nl_perf_get(struct genl_info *info, struct steward_port *port,
			struct steward_error *error)
{
	/* Each port is a nest with a u32 in it. */
	size_t ports = nlmsg_len(info->nlhdr) / nla_total_size(nla_total_size(sizeof(u32)));
	u32 targets = steward_nl_count(info, IB_STEWARD_A_PERF_TARGET);
	bool phy = info->attrs[IB_STEWARD_A_PERF_PHY];
	struct steward_perf_request *request;
	struct steward_fanout *fanout;
	int err;

	err = steward_perf_check_port(port, error);
	if (err)
		return err;
	if (!targets || phy == !!info->attrs[IB_STEWARD_A_PERF_COUNTERS])
		return steward_fail(error, -EINVAL,
				    "the request needs a target, and either counters or phy");
	if (targets > IB_STEWARD_MAX_PERF_TARGETS)
		return steward_fail(error, -E2BIG, "a request has at most %u targets",
				    IB_STEWARD_MAX_PERF_TARGETS);

	request = steward_perf_request_alloc(port, targets, ports);
	if (!request)
		return steward_fail(error, -ENOMEM, "out of memory");
	if (phy)
		steward_perf_request_phy(request);
	else
		request->counters = nla_get_u32(info->attrs[IB_STEWARD_A_PERF_COUNTERS]);
	request->tick = info->attrs[IB_STEWARD_A_PERF_TICK];

	fanout = &request->fanout;
	fanout->options.timeout_ms = SWEEP_TIMEOUT_MS;
	fanout->options.retries = STEWARD_FANOUT_RETRIES;
	steward_nl_get_patience(info, IB_STEWARD_A_PERF_TIMEOUT_MS, IB_STEWARD_A_PERF_RETRIES,
				&fanout->options.timeout_ms, &fanout->options.retries);
	return steward_nl_start_fanout(info, &perf_ops, fanout,
				       phy ? &steward_nl_phy_results : &perf_results, error);
}
