// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "ops.h"
#include "watch/watch.h"

const struct nla_policy steward_nl_watch_policy[IB_STEWARD_A_WATCH_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_WATCH_SETTINGS] = { .type = NLA_NESTED },
};

static int set_on_port(struct genl_info *info, struct steward_port *port,
		       struct steward_error *error)
{
	const struct nlattr *nest = info->attrs[IB_STEWARD_A_WATCH_SETTINGS];
	struct steward_record settings;
	int err;

	if (!nest)
		return steward_fail(error, -EINVAL, "no settings were given");
	steward_record_init(&settings, &steward_watch_settings_schema);
	err = steward_nl_get_record(nest, &settings, error);
	return err ?: steward_watch_set(port, &settings, error);
}

int steward_nl_watch_set(struct sk_buff *skb, struct genl_info *info)
{
	return steward_nl_on_port(skb, info, set_on_port);
}

static int put_finding(struct sk_buff *skb, const struct steward_finding *finding)
{
	struct nlattr *nest = nla_nest_start(skb, IB_STEWARD_A_WATCH_FINDING);

	if (!nest ||
	    nla_put_u32(skb, IB_STEWARD_A_FINDING_KIND, finding->kind) ||
	    nla_put_u32(skb, IB_STEWARD_A_FINDING_HEALTH, finding->health) ||
	    (finding->counter != STEWARD_NO_COUNTER &&
	     nla_put_u32(skb, IB_STEWARD_A_FINDING_COUNTER, finding->counter)) ||
	    nla_put_string(skb, IB_STEWARD_A_FINDING_FOUND, finding->found) ||
	    nla_put_string(skb, IB_STEWARD_A_FINDING_WANTED, finding->wanted) ||
	    (finding->advice && nla_put_string(skb, IB_STEWARD_A_FINDING_ADVICE, finding->advice)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_report(struct sk_buff *skb, const struct steward_watch_report *report)
{
	unsigned int i;
	int err;

	err = steward_nl_put_record(skb, IB_STEWARD_A_WATCH_SETTINGS, &report->settings) ?:
	      steward_nl_put_record(skb, IB_STEWARD_A_WATCH_STATUS, &report->status);
	for (i = 0; !err && i < STEWARD_COUNTERS; i++)
		err = steward_nl_put_record(skb, IB_STEWARD_A_WATCH_COUNTER, &report->counters[i]);
	for (i = 0; !err && i < report->finding_count; i++)
		err = put_finding(skb, &report->findings[i]);
	return err;
}

static int fill_port(struct sk_buff *skb, struct steward_port *port)
{
	struct steward_watch_report *report = steward_watch_report(port);
	int err;

	if (IS_ERR(report))
		return PTR_ERR(report) == -EOPNOTSUPP ? -ENODATA : PTR_ERR(report);
	err = put_report(skb, report);
	kvfree(report);
	return err;
}

int steward_nl_watch_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, fill_port);
}
