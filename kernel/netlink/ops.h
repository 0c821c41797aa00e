/* SPDX-License-Identifier: GPL-2.0-only */
/* The handlers and policies of each topic, for the family's table. */
#ifndef STEWARD_NETLINK_OPS_H
#define STEWARD_NETLINK_OPS_H

#include "core/sa.h"
#include "netlink.h"

int steward_nl_port_get_dump(struct sk_buff *skb, struct netlink_callback *cb);

extern const struct nla_policy steward_nl_job_policy[];
int steward_nl_job_get_dump(struct sk_buff *skb, struct netlink_callback *cb);
int steward_nl_job_cancel(struct sk_buff *skb, struct genl_info *info);

extern const struct nla_policy steward_nl_sa_policy[];
steward_nl_port_handler steward_nl_sa_query;
/* @table may be NULL. */
int steward_nl_start_lookup(struct genl_info *info, struct steward_port *port,
			    const struct steward_sa_table *table,
			    const struct steward_nl_results *results, struct steward_error *error);

extern const struct nla_policy steward_nl_trap_policy[];
steward_nl_port_handler steward_nl_trap_send;
int steward_nl_trap_get_dump(struct sk_buff *skb, struct netlink_callback *cb);

extern const struct nla_policy steward_nl_watch_policy[];
steward_nl_port_handler steward_nl_watch_set;
int steward_nl_watch_clear(struct sk_buff *skb, struct genl_info *info);
steward_nl_port_handler steward_nl_watch_leave_out;
int steward_nl_watch_get_dump(struct sk_buff *skb, struct netlink_callback *cb);

extern const struct nla_policy steward_nl_evidence_policy[IB_STEWARD_A_EVIDENCE_MAX + 1];
int steward_nl_evidence_get_dump(struct sk_buff *skb, struct netlink_callback *cb);
int steward_nl_evidence_set(struct sk_buff *skb, struct genl_info *info);

extern const struct nla_policy steward_nl_event_policy[];
int steward_nl_event_get_dump(struct sk_buff *skb, struct netlink_callback *cb);
int steward_nl_event_follow(struct sk_buff *skb, struct genl_info *info);
/* A socket has closed. */
void steward_nl_event_release(u32 portid);
/* The family is gone: drop every listener. */
void steward_nl_event_exit(void);

extern const struct nla_policy steward_nl_inform_policy[];
int steward_nl_inform_new(struct sk_buff *skb, struct genl_info *info);
int steward_nl_inform_del(struct sk_buff *skb, struct genl_info *info);
int steward_nl_inform_get_dump(struct sk_buff *skb, struct netlink_callback *cb);
int steward_nl_inform_stats_get_dump(struct sk_buff *skb, struct netlink_callback *cb);

extern const struct nla_policy steward_nl_cc_policy[];
steward_nl_port_handler steward_nl_cc_request;

extern const struct nla_policy steward_nl_hold_policy[];
steward_nl_port_handler steward_nl_hold_set;
int steward_nl_hold_del(struct sk_buff *skb, struct genl_info *info);
int steward_nl_hold_get_dump(struct sk_buff *skb, struct netlink_callback *cb);

extern const struct nla_policy steward_nl_perf_policy[];
extern const struct steward_nl_results steward_nl_phy_results;
steward_nl_port_handler steward_nl_table_get;
steward_nl_port_handler steward_nl_perf_get;

#endif
