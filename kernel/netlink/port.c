// SPDX-License-Identifier: GPL-2.0-only
#include "core/xact.h"
#include "ops.h"
#include "schema/port.h"

static noinline_for_stack int put_link(struct sk_buff *skb, struct steward_port *port,
				       const struct steward_link *link)
{
	const struct ib_port_attr *attr = &link->attr;
	u32 rate = steward_link_rate_mbps(link);
	struct steward_record record;

	steward_record_init(&record, &steward_link_schema);
	steward_record_set(&record, IB_STEWARD_A_LINK_STATE, attr->state);
	steward_record_set(&record, IB_STEWARD_A_LINK_PHYSICAL_STATE, attr->phys_state);
	if (rate && attr->state > IB_PORT_DOWN)
		steward_record_set(&record, IB_STEWARD_A_LINK_RATE_MBPS, rate);
	if (memchr_inv(&link->gid, 0, sizeof(link->gid)))
		steward_record_set_bytes(&record, IB_STEWARD_A_LINK_GID, &link->gid,
					 sizeof(link->gid));

	if (port->kind == IB_STEWARD_PORT_KIND_INFINIBAND ||
	    port->kind == IB_STEWARD_PORT_KIND_OMNI_PATH) {
		steward_record_set(&record, IB_STEWARD_A_LINK_GUID, steward_link_guid(link));
		steward_record_set(&record, IB_STEWARD_A_LINK_LID, attr->lid);
		steward_record_set(&record, IB_STEWARD_A_LINK_LMC, attr->lmc);
		steward_record_set(&record, IB_STEWARD_A_LINK_SM_LID, attr->sm_lid);
		steward_record_set(&record, IB_STEWARD_A_LINK_SM_SL, attr->sm_sl);
		steward_record_set(&record, IB_STEWARD_A_LINK_SUBNET_TIMEOUT, attr->subnet_timeout);
		steward_record_set(&record, IB_STEWARD_A_LINK_CAPABILITY_MASK,
				   attr->port_cap_flags);
	}
	return steward_nl_put_record(skb, IB_STEWARD_A_PORT_LINK, &record);
}

static int put_ability(struct sk_buff *skb, enum ib_steward_ability ability, int err,
		       const struct steward_error *error)
{
	struct nlattr *nest = nla_nest_start(skb, IB_STEWARD_A_PORT_ABILITY);

	if (!nest || nla_put_u32(skb, IB_STEWARD_A_ABILITY_ID, ability) ||
	    nla_put_u32(skb, IB_STEWARD_A_ABILITY_ERROR, -err) ||
	    (err && nla_put_string(skb, IB_STEWARD_A_ABILITY_REASON, error->text)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static noinline_for_stack int put_mads(struct sk_buff *skb, struct steward_port *port)
{
	const struct steward_xact_stats *stats;
	struct steward_record record;

	steward_record_init(&record, &steward_mads_schema);
	mutex_lock(&port->lock);
	stats = steward_xact_port_stats(port);
	steward_record_set(&record, IB_STEWARD_A_MADS_SENT, stats->sent);
	steward_record_set(&record, IB_STEWARD_A_MADS_RETRIED, stats->retried);
	steward_record_set(&record, IB_STEWARD_A_MADS_WRONG_RESPONSES, stats->wrong);
	mutex_unlock(&port->lock);
	return steward_nl_put_record(skb, IB_STEWARD_A_PORT_MADS, &record);
}

/* A driver that cannot tell one port's state must not hide the other ports. */
static int fill_port(struct sk_buff *skb, struct steward_port *port)
{
	const struct steward_name *ability;
	struct steward_error error;
	struct steward_link link;
	bool known;
	int err;

	known = !steward_port_query(port, &link, NULL);
	if (nla_put_u32(skb, IB_STEWARD_A_PORT_KIND, port->kind) ||
	    (known && put_link(skb, port, &link)))
		return -EMSGSIZE;

	for (ability = steward_ability_names; ability->name; ability++) {
		err = steward_port_able(port, ability->value, known ? &link : NULL, &error);
		if (!err && !known)
			err = steward_fail(&error, -EIO, "the driver cannot tell the port's state");
		if (put_ability(skb, ability->value, err, &error))
			return -EMSGSIZE;
	}
	return put_mads(skb, port);
}

int steward_nl_port_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, fill_port);
}
