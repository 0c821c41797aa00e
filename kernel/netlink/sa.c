// SPDX-License-Identifier: GPL-2.0-only
#include "core/sa.h"
#include "ops.h"

const struct nla_policy steward_nl_sa_policy[IB_STEWARD_A_SA_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_SA_TIMEOUT_MS] = STEWARD_NL_TIMEOUT_POLICY,
	[IB_STEWARD_A_SA_RETRIES] = STEWARD_NL_RETRIES_POLICY,
	[IB_STEWARD_A_SA_LID] = NLA_POLICY_MIN(NLA_U32, 1),
	[IB_STEWARD_A_SA_GUID] = NLA_POLICY_MIN(NLA_U64, 1),
	[IB_STEWARD_A_SA_KEY] = { .type = NLA_U64 },
};

static int fill_record(struct sk_buff *skb, const struct steward_job *job,
		       const struct steward_result *head)
{
	const struct steward_lookup_result *result;
	struct steward_record record;

	result = container_of(head, struct steward_lookup_result, head);
	steward_record_init(&record, result->layout->schema);
	steward_layout_decode(result->layout, result->wire, &record);
	return steward_nl_put_fields(skb, &record);
}

static const struct steward_nl_results node_results = {
	.attr = IB_STEWARD_A_JOB_NODE,
	.fill = fill_record,
};

static const struct steward_nl_results class_port_info_results = {
	.attr = IB_STEWARD_A_JOB_CLASS_PORT_INFO,
	.fill = fill_record,
};

int steward_nl_start_lookup(struct genl_info *info, struct steward_port *port,
			    const struct steward_sa_table *table,
			    const struct steward_nl_results *results, struct steward_error *error)
{
	struct steward_lookup question = {
		.class_port_info = info->genlhdr->cmd == IB_STEWARD_CMD_SA_GET,
		.table = table,
		.retries = STEWARD_XACT_RETRIES,
	};
	struct steward_job *job;

	steward_nl_get_patience(info, IB_STEWARD_A_SA_TIMEOUT_MS, IB_STEWARD_A_SA_RETRIES,
				&question.timeout_ms, &question.retries);
	if (info->attrs[IB_STEWARD_A_SA_LID])
		question.lid = nla_get_u32(info->attrs[IB_STEWARD_A_SA_LID]);
	if (info->attrs[IB_STEWARD_A_SA_GUID])
		question.guid = nla_get_u64(info->attrs[IB_STEWARD_A_SA_GUID]);
	if (info->attrs[IB_STEWARD_A_SA_KEY])
		question.key = nla_get_u64(info->attrs[IB_STEWARD_A_SA_KEY]);

	job = steward_lookup_job(port, &question, error);
	memzero_explicit(&question.key, sizeof(question.key));
	if (IS_ERR(job))
		return PTR_ERR(job);
	return steward_nl_start_job(info, job, results, IB_STEWARD_A_SA_JOB_ID, error);
}

int steward_nl_sa_query(struct genl_info *info, struct steward_port *port,
			struct steward_error *error)
{
	return steward_nl_start_lookup(info, port, NULL,
				       info->genlhdr->cmd == IB_STEWARD_CMD_SA_GET ?
				       &class_port_info_results : &node_results, error);
}
