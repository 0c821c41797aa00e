// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/notifier.h>

#include "ops.h"

struct operation {
	struct genl_ops genl;
	steward_nl_port_handler *on_port;
};

static int port_doit(struct sk_buff *skb, struct genl_info *info);

/* GENL_ADMIN_PERM is CAP_NET_ADMIN in the initial user namespace. */
#define ADMIN_OPS(_cmd, _kind, _handler, _policy, _maxattr)				\
	{ .cmd = IB_STEWARD_CMD_##_cmd, ._kind = _handler, .flags = GENL_ADMIN_PERM,	\
	  .policy = _policy, .maxattr = _maxattr }

#define ADMIN(_cmd, ...) \
	[IB_STEWARD_CMD_##_cmd] = { ADMIN_OPS(_cmd, __VA_ARGS__) }

/* For a request that always names one port. */
#define ON_PORT(_cmd, _handler, ...) \
	[IB_STEWARD_CMD_##_cmd] = { ADMIN_OPS(_cmd, doit, port_doit, __VA_ARGS__), _handler }

/* Takes no attributes, sends no MAD and shows no key. */
#define ANYONE(_cmd, _handler) \
	[IB_STEWARD_CMD_##_cmd] = { { .cmd = IB_STEWARD_CMD_##_cmd, .dumpit = _handler } }

static const struct operation operations[] = {
	ANYONE(PORT_GET, steward_nl_port_get_dump),
	ADMIN(JOB_GET, dumpit, steward_nl_job_get_dump, steward_nl_job_policy,
	      IB_STEWARD_A_JOB_NOTIFY),
	ADMIN(JOB_CANCEL, doit, steward_nl_job_cancel, steward_nl_job_policy, IB_STEWARD_A_JOB_ID),
	ON_PORT(NODE_GET, steward_nl_sa_query, steward_nl_sa_policy, IB_STEWARD_A_SA_MAX),
	ON_PORT(SA_GET, steward_nl_sa_query, steward_nl_sa_policy, IB_STEWARD_A_SA_MAX),
	ON_PORT(TRAP_SEND, steward_nl_trap_send, steward_nl_trap_policy, IB_STEWARD_A_TRAP_MAX),
	ANYONE(TRAP_GET, steward_nl_trap_get_dump),
	ON_PORT(WATCH_SET, steward_nl_watch_set, steward_nl_watch_policy, IB_STEWARD_A_WATCH_MAX),
	ADMIN(WATCH_CLEAR, doit, steward_nl_watch_clear, steward_nl_watch_policy,
	      IB_STEWARD_A_WATCH_MAX),
	ON_PORT(WATCH_LEAVE_OUT, steward_nl_watch_leave_out, steward_nl_watch_policy,
		IB_STEWARD_A_WATCH_MAX),
	ANYONE(WATCH_GET, steward_nl_watch_get_dump),
	ADMIN(EVENT_GET, dumpit, steward_nl_event_get_dump, steward_nl_event_policy,
	      IB_STEWARD_A_EVENT_MAX),
	ADMIN(EVENT_FOLLOW, doit, steward_nl_event_follow, steward_nl_event_policy,
	      IB_STEWARD_A_EVENT_MAX),
	ADMIN(INFORM_NEW, doit, steward_nl_inform_new, steward_nl_inform_policy,
	      IB_STEWARD_A_INFORM_MAX),
	ADMIN(INFORM_DEL, doit, steward_nl_inform_del, steward_nl_inform_policy,
	      IB_STEWARD_A_INFORM_MAX),
	ADMIN(INFORM_GET, dumpit, steward_nl_inform_get_dump, steward_nl_inform_policy,
	      IB_STEWARD_A_INFORM_MAX),
	ANYONE(INFORM_STATS_GET, steward_nl_inform_stats_get_dump),
	ON_PORT(CC_GET, steward_nl_cc_request, steward_nl_cc_policy, IB_STEWARD_A_CC_MAX),
	ON_PORT(CC_SET, steward_nl_cc_request, steward_nl_cc_policy, IB_STEWARD_A_CC_MAX),
	ON_PORT(HOLD_SET, steward_nl_hold_set, steward_nl_hold_policy, IB_STEWARD_A_HOLD_MAX),
	ADMIN(HOLD_DEL, doit, steward_nl_hold_del, steward_nl_hold_policy, IB_STEWARD_A_HOLD_MAX),
	ANYONE(HOLD_GET, steward_nl_hold_get_dump),
	ON_PORT(LINK_RECORD_GET, steward_nl_table_get, steward_nl_sa_policy, IB_STEWARD_A_SA_MAX),
	ON_PORT(PORT_RECORD_GET, steward_nl_table_get, steward_nl_sa_policy, IB_STEWARD_A_SA_MAX),
	ON_PORT(PERF_GET, steward_nl_perf_get, steward_nl_perf_policy, IB_STEWARD_A_PERF_MAX),
	ANYONE(EVIDENCE_GET, steward_nl_evidence_get_dump),
	ADMIN(EVIDENCE_SET, doit, steward_nl_evidence_set, steward_nl_evidence_policy,
	      IB_STEWARD_A_EVIDENCE_MAX),
};

static int port_doit(struct sk_buff *skb, struct genl_info *info)
{
	return steward_nl_on_port(skb, info, operations[info->genlhdr->cmd].on_port);
}

/* Generic netlink wants an array of its own type, without the notifications' gaps. */
static struct genl_ops ops[ARRAY_SIZE(operations)] __ro_after_init;

struct genl_family steward_nl_family __ro_after_init = {
	.name = IB_STEWARD_FAMILY_NAME,
	.version = IB_STEWARD_FAMILY_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = ops,
};

static int socket_event(struct notifier_block *block, unsigned long event, void *data)
{
	struct netlink_notify *notify = data;

	if (event == NETLINK_URELEASE && notify->protocol == NETLINK_GENERIC &&
	    net_eq(notify->net, &init_net)) {
		steward_job_forget_client(notify->portid);
		steward_nl_event_release(notify->portid);
	}
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_event };

int __init steward_nl_init(void)
{
	int cmd, err;

	for (cmd = 0; cmd < ARRAY_SIZE(operations); cmd++) {
		if (operations[cmd].genl.cmd)
			ops[steward_nl_family.n_ops++] = operations[cmd].genl;
	}

	err = netlink_register_notifier(&socket_notifier);
	if (err)
		return err;

	err = genl_register_family(&steward_nl_family);
	if (err)
		netlink_unregister_notifier(&socket_notifier);
	return err;
}

void steward_nl_exit(void)
{
	genl_unregister_family(&steward_nl_family);
	netlink_unregister_notifier(&socket_notifier);
	steward_nl_event_exit();
}
