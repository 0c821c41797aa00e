/* SPDX-License-Identifier: GPL-2.0-only */
/* What the congestion and hold handlers share. */
#ifndef STEWARD_NETLINK_CC_H
#define STEWARD_NETLINK_CC_H

#include "cc/cc.h"
#include "netlink/fanout.h"
#include "netlink/ops.h"

/* The numbers of the attributes that say how to talk to an agent. */
struct steward_nl_cc_access {
	u16 timeout_ms;
	u16 retries;
	u16 cc_key;
	u16 m_key;
	u16 ports_per_block;
};

/* Sets all of @options, the rest to its defaults. */
int steward_nl_cc_options(struct genl_info *info, const struct steward_nl_cc_access *access,
			  const struct steward_port *port, struct steward_cc_options *options,
			  struct steward_error *error);
/* Returns the state that a cc-state nest describes, or an ERR_PTR(). */
struct steward_cc_state *steward_nl_cc_state(const struct nlattr *nest, enum steward_wire wire,
					     const struct steward_cc_options *options,
					     struct steward_error *error);
int steward_nl_put_hold_status(struct sk_buff *skb, u16 attr,
			       const struct steward_hold_status *status);

#endif
