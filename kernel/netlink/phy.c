// SPDX-License-Identifier: GPL-2.0-only
/* The results of a sweep's job that reads the physical layer. */
#include "perf/perf.h"
#include "ops.h"

static int put_member(struct sk_buff *skb, const struct steward_phy *phy, unsigned int attr)
{
	const struct steward_phy_member *member = &steward_phy_members[attr];
	const char *value = (const char *)phy + member->offset;

	if (!memchr_inv(value, 0, member->size))
		return 0;
	if (member->is_text)
		return nla_put_string(skb, attr, value);
	if (member->size == sizeof(u64))
		return nla_put_64bit(skb, attr, member->size, value, IB_STEWARD_A_PHY_PAD);
	return nla_put(skb, attr, member->size, value);
}

static int put_port(struct sk_buff *skb, const struct steward_phy *phy)
{
	struct nlattr *nest = nla_nest_start(skb, IB_STEWARD_A_PERF_RESULT_PHY);
	unsigned int attr;

	if (!nest)
		return -EMSGSIZE;
	for (attr = 0; attr < STEWARD_PHY_MEMBERS; attr++) {
		if (put_member(skb, phy, attr))
			return -EMSGSIZE;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static int fill_result(struct sk_buff *skb, const struct steward_job *job,
		       const struct steward_result *head)
{
	const struct steward_phy_result *result;
	unsigned int i;
	int err = 0;

	result = container_of(head, struct steward_phy_result, head);
	if (nla_put_u32(skb, IB_STEWARD_A_PERF_RESULT_TARGET, result->target) ||
	    (*result->error.text &&
	     nla_put_string(skb, IB_STEWARD_A_PERF_RESULT_REASON, result->error.text)))
		return -EMSGSIZE;
	for (i = 0; i < result->count && !err; i++)
		err = put_port(skb, &result->ports[i]);
	return err;
}

const struct steward_nl_results steward_nl_phy_results = {
	.attr = IB_STEWARD_A_JOB_PERF_RESULT,
	.fill = fill_result,
};
