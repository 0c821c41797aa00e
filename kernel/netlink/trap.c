// SPDX-License-Identifier: GPL-2.0-only
#include "ops.h"
#include "trap/trap.h"

const struct nla_policy steward_nl_trap_policy[IB_STEWARD_A_TRAP_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_TRAP_TIMEOUT_MS] = { .type = NLA_U32 },
	[IB_STEWARD_A_TRAP_NOTICE] = { .type = NLA_NESTED },
	[IB_STEWARD_A_TRAP_FORCE] = { .type = NLA_FLAG },
	[IB_STEWARD_A_TRAP_DRY_RUN] = { .type = NLA_FLAG },
};

static int fill_result(struct sk_buff *skb, const struct steward_job *job,
		       const struct steward_result *head)
{
	const struct steward_trap_result *result =
		container_of(head, const struct steward_trap_result, head);

	if (steward_nl_put_record(skb, IB_STEWARD_A_TRAP_RESULT_DETAILS, &result->details) ||
	    steward_nl_put_record(skb, IB_STEWARD_A_TRAP_RESULT_NOTICE, &result->notice))
		return -EMSGSIZE;
	return 0;
}

static const struct steward_nl_results results = {
	.attr = IB_STEWARD_A_JOB_TRAP,
	.fill = fill_result,
};

static int parse_request(struct nlattr **attrs, struct steward_trap_request *request,
			 struct steward_error *error)
{
	const struct nlattr *timeout = attrs[IB_STEWARD_A_TRAP_TIMEOUT_MS];

	steward_record_init(&request->notice, &steward_notice_schema);
	request->force = nla_get_flag(attrs[IB_STEWARD_A_TRAP_FORCE]);
	request->dry_run = nla_get_flag(attrs[IB_STEWARD_A_TRAP_DRY_RUN]);
	request->timeout_ms = timeout ? nla_get_u32(timeout) : 0;
	request->no_wait = timeout && !request->timeout_ms;

	if (request->timeout_ms > IB_STEWARD_MAX_TIMEOUT_MS)
		return steward_fail(error, -ERANGE, "timeout is at most %u ms",
				    IB_STEWARD_MAX_TIMEOUT_MS);
	if (!attrs[IB_STEWARD_A_TRAP_NOTICE])
		return steward_fail(error, -EINVAL, "the request has no notice");
	return steward_nl_get_record(attrs[IB_STEWARD_A_TRAP_NOTICE], &request->notice, error);
}

int steward_nl_trap_send(struct genl_info *info, struct steward_port *port,
			 struct steward_error *error)
{
	struct steward_trap_request request;
	struct steward_job *job;
	int err;

	err = parse_request(info->attrs, &request, error);
	job = err ? ERR_PTR(err) : steward_trap_job_alloc(port, &request, error);
	memzero_explicit(&request, sizeof(request));
	if (IS_ERR(job))
		return PTR_ERR(job);
	return steward_nl_start_job(info, job, &results, IB_STEWARD_A_TRAP_JOB_ID, error);
}

static int fill_stats(struct sk_buff *skb, struct steward_port *port)
{
	struct steward_record stats;

	if (!steward_trap_supported(port))
		return -ENODATA;
	steward_trap_get_stats(port, &stats);
	return steward_nl_put_record(skb, IB_STEWARD_A_TRAP_STATS, &stats);
}

int steward_nl_trap_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, fill_stats);
}
