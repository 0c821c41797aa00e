// SPDX-License-Identifier: GPL-2.0-only
/* port-get, and the watch's operations. */
#include <linux/slab.h>

#include "core/link.h"
#include "core/xact.h"
#include "mad/cc.h"
#include "ops.h"
#include "schema/port.h"
#include "watch/watch.h"

static noinline_for_stack int put_link(struct sk_buff *skb, u16 type, struct steward_port *port,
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
	if (port->kind == IB_STEWARD_PORT_KIND_INFINIBAND && rate && attr->state > IB_PORT_DOWN) {
		steward_record_set(&record, IB_STEWARD_A_LINK_LANES, steward_link_rate(link).lanes);
		steward_record_set(&record, IB_STEWARD_A_LINK_SPEED, steward_link_rate(link).speed);
	}
	return steward_nl_put_record(skb, type, &record);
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

static noinline_for_stack int put_mads(struct sk_buff *skb, u16 type, struct steward_port *port)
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
	return steward_nl_put_record(skb, type, &record);
}

static int put_manager(struct sk_buff *skb, struct steward_port *port)
{
	bool confirmed;
	u64 guid;

	if (!steward_port_is_watched(port))
		return 0;
	steward_watch_get_manager(port, &guid, &confirmed);
	if (guid && nla_put_u64_64bit(skb, IB_STEWARD_A_PORT_SM_GUID, guid, IB_STEWARD_A_PORT_PAD))
		return -EMSGSIZE;
	return confirmed ? nla_put_flag(skb, IB_STEWARD_A_PORT_SM_CONFIRMED) : 0;
}

/* A driver that cannot tell one port's state must not hide the other ports. */
static int fill_port(struct sk_buff *skb, struct steward_port *port)
{
	const struct steward_name *ability;
	struct steward_error error;
	struct steward_link link;
	bool known;
	int err;

	known = !steward_link_query(port, &link, NULL);
	if (nla_put_u32(skb, IB_STEWARD_A_PORT_KIND, port->kind) ||
	    nla_put_u32(skb, IB_STEWARD_A_PORT_CC_ATTRIBUTES, steward_cc_attributes(port->wire)) ||
	    (known && put_link(skb, IB_STEWARD_A_PORT_LINK, port, &link)) ||
	    put_manager(skb, port))
		return -EMSGSIZE;

	for (ability = steward_ability_names; ability->name; ability++) {
		err = steward_port_able(port, ability->value, known ? &link : NULL, &error);
		if (!err && !known)
			err = steward_fail(&error, -EIO, "the driver cannot tell the port's state");
		if (put_ability(skb, ability->value, err, &error))
			return -EMSGSIZE;
	}
	return put_mads(skb, IB_STEWARD_A_PORT_MADS, port);
}

int steward_nl_port_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, fill_port);
}

const struct nla_policy steward_nl_watch_policy[IB_STEWARD_A_WATCH_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_WATCH_SETTINGS] = { .type = NLA_NESTED },
	[IB_STEWARD_A_WATCH_NOTE] = { .type = NLA_NUL_STRING, .len = STEWARD_NOTE_LEN },
	[IB_STEWARD_A_WATCH_SA_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_WATCH_IN_USE_AUTO] = { .type = NLA_FLAG },
};

int steward_nl_watch_set(struct genl_info *info, struct steward_port *port,
			 struct steward_error *error)
{
	const struct nlattr *nest = info->attrs[IB_STEWARD_A_WATCH_SETTINGS];
	struct steward_record settings;
	int err;

	if (!nest)
		return steward_fail(error, -EINVAL, "no settings were given");
	steward_record_init(&settings, &steward_watch_settings_schema);
	err = steward_nl_get_record(nest, &settings, error);
	if (err)
		return err;
	err = steward_watch_set(port, &settings, error);
	if (err)
		return err;

	if (info->attrs[IB_STEWARD_A_WATCH_IN_USE_AUTO])
		steward_watch_reset_in_use(port);
	if (info->attrs[IB_STEWARD_A_WATCH_SA_KEY])
		steward_watch_set_sa_key(port, nla_get_u64(info->attrs[IB_STEWARD_A_WATCH_SA_KEY]));
	return 0;
}

static const char *note_of(struct genl_info *info)
{
	const struct nlattr *note = info->attrs[IB_STEWARD_A_WATCH_NOTE];

	return note ? nla_data(note) : NULL;
}

static int clear_port(struct genl_info *info, struct steward_port *port,
		      struct steward_error *error)
{
	return steward_watch_clear(port, note_of(info), error);
}

/* A new adapter may have the name of one that has vanished, and then both are meant. */
int steward_nl_watch_clear(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *device = info->attrs[IB_STEWARD_A_WATCH_DEVICE];
	const struct nlattr *num = info->attrs[IB_STEWARD_A_WATCH_PORT];

	if (device && num &&
	    steward_watch_clear_absent(nla_data(device), nla_get_u32(num), note_of(info)) &&
	    !steward_nl_port_exists(info))
		return 0;
	return steward_nl_on_port(skb, info, clear_port);
}

int steward_nl_watch_leave_out(struct genl_info *info, struct steward_port *port,
			       struct steward_error *error)
{
	return steward_watch_leave_out(port, error);
}

static bool put_finding_values(struct sk_buff *skb, const struct steward_finding *finding)
{
	return (finding->has_value &&
		nla_put_u64_64bit(skb, IB_STEWARD_A_FINDING_FOUND_VALUE, finding->found_value,
				  IB_STEWARD_A_FINDING_PAD)) ||
	       (finding->wanted_value &&
		nla_put_u32(skb, IB_STEWARD_A_FINDING_WANTED_VALUE, finding->wanted_value)) ||
	       (finding->window_s &&
		nla_put_u32(skb, IB_STEWARD_A_FINDING_WINDOW_S, finding->window_s));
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
	    put_finding_values(skb, finding) ||
	    (finding->far_end && nla_put_flag(skb, IB_STEWARD_A_FINDING_FAR_END)) ||
	    (finding->advice && nla_put_string(skb, IB_STEWARD_A_FINDING_ADVICE, finding->advice)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static noinline_for_stack int put_settings(struct sk_buff *skb, u16 type, struct steward_port *port)
{
	struct steward_watch_settings settings;
	struct steward_record record;
	unsigned int id;

	if (type == IB_STEWARD_A_WATCH_DEFAULTS)
		steward_watch_get_defaults(port, &settings);
	else
		steward_watch_get_settings(port, &settings);
	steward_record_init(&record, &steward_watch_settings_schema);
	for (id = 1; id < STEWARD_SETTING_IDS; id++)
		steward_record_set(&record, id, *steward_setting(&settings, id));
	return steward_nl_put_record(skb, type, &record);
}

/* A counter that is stuck would read as a port without trouble. */
static void set_if_counting(struct steward_record *record, unsigned int id,
			    const struct steward_perf_reading *reading,
			    enum steward_perf_counter counter)
{
	if (reading->bits[counter] &&
	    reading->values[counter] < steward_bits_max(reading->bits[counter]))
		steward_record_set(record, id, reading->values[counter]);
}

static noinline_for_stack int put_peer(struct sk_buff *skb,
				       const struct steward_cable_status *cable)
{
	const struct steward_peer_id *peer = &cable->peer;
	struct steward_record record;

	steward_record_init(&record, &steward_peer_schema);
	steward_record_set(&record, IB_STEWARD_A_PEER_STATE, cable->state);
	if (peer->guid) {
		steward_record_set_text(&record, IB_STEWARD_A_PEER_DESCRIPTION, peer->description);
		steward_record_set(&record, IB_STEWARD_A_PEER_NODE_GUID, peer->guid);
		steward_record_set(&record, IB_STEWARD_A_PEER_PORT, peer->port);
	}
	if (peer->lid)
		steward_record_set(&record, IB_STEWARD_A_PEER_LID, peer->lid);
	set_if_counting(&record, IB_STEWARD_A_PEER_XMIT_DISCARDS, &cable->far,
			STEWARD_PERF_XMIT_DISCARDS);
	set_if_counting(&record, IB_STEWARD_A_PEER_XMIT_WAIT, &cable->far, STEWARD_PERF_XMIT_WAIT);
	return steward_nl_put_record(skb, IB_STEWARD_A_WATCH_PEER, &record);
}

static noinline_for_stack int put_status(struct sk_buff *skb, struct steward_port *port,
					 const struct steward_verdict *verdict,
					 const struct steward_cable_status *cable)
{
	struct steward_flap_counts counts;
	struct steward_record record;

	steward_watch_get_flaps(port, &counts);
	steward_record_init(&record, &steward_watch_status_schema);
	steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_HEALTH, verdict->health);
	if (verdict->link_up)
		steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_RATE_MBPS,
				   verdict->rate_mbps);
	steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_GRACE_LEFT_S, verdict->grace_left_s);
	steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_FLAPS, counts.flaps);
	steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_FLAPS_OF_UNKNOWN_LENGTH,
			   counts.untimed);
	steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_FLAP_TOTAL_MS, counts.total_ms);
	/* Converted only now, so that a step of the wall clock does not stick. */
	if (counts.last_down_ms)
		steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_LAST_DOWN_TIME_MS,
				   steward_wall_ms(counts.last_down_ms));
	if (verdict->been_active)
		steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_WATCHED_S,
				   verdict->watched_s);
	if (verdict->is_virtual)
		steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_VIRTUAL_FUNCTION, true);
	if (port->kind != IB_STEWARD_PORT_KIND_ROCE) {
		steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_SM_WAIT_S,
				   verdict->sm_wait_s);
		steward_record_set(&record, IB_STEWARD_A_WATCH_STATUS_SM_ABSENT,
				   verdict->sm_absent);
	}
	set_if_counting(&record, IB_STEWARD_A_WATCH_STATUS_XMIT_DISCARDS, &cable->near,
			STEWARD_PERF_XMIT_DISCARDS);
	set_if_counting(&record, IB_STEWARD_A_WATCH_STATUS_XMIT_WAIT, &cable->near,
			STEWARD_PERF_XMIT_WAIT);
	return steward_nl_put_record(skb, IB_STEWARD_A_WATCH_STATUS, &record);
}

/* What is not known is left out: it is not zero. */
static noinline_for_stack int put_counter(struct sk_buff *skb, struct steward_port *port,
					  bool far_end, enum ib_steward_counter id)
{
	struct steward_counter_status status;
	struct steward_record record;

	steward_watch_get_counter(port, far_end, id, &status);
	if (far_end && !status.has_counts)
		return 0;
	steward_record_init(&record, &steward_watch_counter_schema);
	steward_record_set(&record, IB_STEWARD_A_WATCH_COUNTER_COUNTER, id);
	steward_record_set(&record, IB_STEWARD_A_WATCH_COUNTER_STATE, status.state);
	if (status.has_value)
		steward_record_set(&record, IB_STEWARD_A_WATCH_COUNTER_VALUE, status.value);
	if (status.has_counts) {
		steward_record_set(&record, IB_STEWARD_A_WATCH_COUNTER_TOTAL, status.total);
		steward_record_set(&record, IB_STEWARD_A_WATCH_COUNTER_IN_WINDOW, status.in_window);
		steward_record_set(&record, IB_STEWARD_A_WATCH_COUNTER_RESETS, status.resets);
	}
	return steward_nl_put_record(skb, far_end ? IB_STEWARD_A_WATCH_PEER_COUNTER :
						    IB_STEWARD_A_WATCH_COUNTER, &record);
}

static noinline_for_stack int put_verdict(struct sk_buff *skb, struct steward_port *port)
{
	struct steward_verdict *verdict = steward_watch_judge(port);
	struct steward_cable_status cable;
	unsigned int i;
	int err;

	if (!verdict)
		return -ENOMEM;
	steward_watch_get_cable(port, &cable);
	err = put_status(skb, port, verdict, &cable);
	if (!err)
		err = put_peer(skb, &cable);
	for (i = 0; !err && i < verdict->finding_count; i++)
		err = put_finding(skb, &verdict->findings[i]);
	kfree(verdict);
	return err;
}

static int put_last_link(struct sk_buff *skb, struct steward_port *port)
{
	int err = 0;

	mutex_lock(&port->lock);
	if (!steward_link_error(port, NULL))
		err = put_link(skb, IB_STEWARD_A_WATCH_LINK, port, steward_link_last(port));
	mutex_unlock(&port->lock);
	return err;
}

/* Has what metrics need of port-get too, so that collecting them asks nothing of any driver. */
static int fill_watch(struct sk_buff *skb, struct steward_port *port)
{
	unsigned int id;
	int err;

	if (!steward_port_is_watched(port))
		return -ENODATA;
	if (nla_put_u32(skb, IB_STEWARD_A_WATCH_KIND, port->kind) ||
	    put_settings(skb, IB_STEWARD_A_WATCH_SETTINGS, port) ||
	    put_settings(skb, IB_STEWARD_A_WATCH_DEFAULTS, port))
		return -EMSGSIZE;
	err = put_verdict(skb, port);
	if (err)
		return err;
	if (steward_watch_in_use_is_auto(port) && nla_put_flag(skb, IB_STEWARD_A_WATCH_IN_USE_AUTO))
		return -EMSGSIZE;
	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (put_counter(skb, port, false, id) || put_counter(skb, port, true, id))
			return -EMSGSIZE;
	}
	if (put_last_link(skb, port) || put_mads(skb, IB_STEWARD_A_WATCH_MADS, port))
		return -EMSGSIZE;
	return 0;
}

int steward_nl_watch_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, fill_watch);
}
