/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What versions.sh adds to kernel/netlink to play a later release. Every message
 * and nest ends in an attribute that today's tool does not know. While the
 * parameter newer_values is set, enum values and events are unknown too.
 */
#include <linux/module.h>

#include "schema/watch.h"

#define NEWER 200

extern bool newer_values;

#define genlmsg_end(skb, header)	(nla_put_u32(skb, NEWER, 1), genlmsg_end(skb, header))
#define nla_nest_end(skb, nest)		(nla_put_u32(skb, NEWER, 1), nla_nest_end(skb, nest))

static inline u32 newer(u32 value)
{
	return newer_values ? NEWER : value;
}

static inline u32 newer_value(const struct steward_field *field, u32 value)
{
	return field->form == STEWARD_FORM_NAMED && field->bits >= 8 ? newer(value) : value;
}

static inline u16 newer_topic(u16 attr)
{
	return attr == IB_STEWARD_A_EVENT_TRAP ? newer(attr) : attr;
}

static inline int newer_findings(struct sk_buff *skb,
				 int (*put)(struct sk_buff *, const struct steward_finding *))
{
	static const struct steward_finding findings[] = {
		{ NEWER, IB_STEWARD_HEALTH_CRITICAL, STEWARD_NO_COUNTER,
		  .found = "dust", .wanted = "none" },
		{ IB_STEWARD_FINDING_KIND_THRESHOLD, IB_STEWARD_HEALTH_WARNING, 200,
		  .found = "7", .wanted = "0" },
		{ IB_STEWARD_FINDING_KIND_THRESHOLD, IB_STEWARD_HEALTH_WARNING, 201,
		  .found = "8", .wanted = "0" },
	};

	if (!newer_values)
		return 0;
	return put(skb, &findings[0]) ?: put(skb, &findings[1]) ?: put(skb, &findings[2]);
}
