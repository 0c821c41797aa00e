// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/cc.h"
#include "schema/hold.h"

const struct nla_policy steward_nl_hold_policy[IB_STEWARD_A_HOLD_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_HOLD_STATE] = { .type = NLA_NESTED },
	[IB_STEWARD_A_HOLD_CC_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_HOLD_M_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_HOLD_PORTS_PER_BLOCK] = { .type = NLA_U32 },
	[IB_STEWARD_A_HOLD_TIMEOUT_MS] = STEWARD_NL_TIMEOUT_POLICY,
	[IB_STEWARD_A_HOLD_RETRIES] = STEWARD_NL_RETRIES_POLICY,
	[IB_STEWARD_A_HOLD_ENFORCE] = { .type = NLA_FLAG },
	[IB_STEWARD_A_HOLD_INTERVAL_MS] = { .type = NLA_U32 },
	[IB_STEWARD_A_HOLD_SETTLE_MS] = { .type = NLA_U32 },
	[IB_STEWARD_A_HOLD_DRY_RUN] = { .type = NLA_FLAG },
};

static const struct steward_nl_cc_access hold_access = {
	.timeout_ms = IB_STEWARD_A_HOLD_TIMEOUT_MS,
	.retries = IB_STEWARD_A_HOLD_RETRIES,
	.cc_key = IB_STEWARD_A_HOLD_CC_KEY,
	.m_key = IB_STEWARD_A_HOLD_M_KEY,
	.ports_per_block = IB_STEWARD_A_HOLD_PORTS_PER_BLOCK,
};

static int get_config(struct genl_info *info, const struct steward_port *port,
		      struct steward_hold_config *config, struct steward_error *error)
{
	struct nlattr **attrs = info->attrs;
	int err;

	if (!attrs[IB_STEWARD_A_HOLD_STATE])
		return steward_fail(error, -EINVAL, "a hold needs a state");

	config->enforce = attrs[IB_STEWARD_A_HOLD_ENFORCE];
	config->dry_run = attrs[IB_STEWARD_A_HOLD_DRY_RUN];
	err = steward_nl_cc_options(info, &hold_access, port, &config->options, error);
	if (err)
		return err;
	err = steward_nl_get_number(attrs[IB_STEWARD_A_HOLD_INTERVAL_MS], "interval_ms",
				    IB_STEWARD_MIN_HOLD_INTERVAL_MS,
				    IB_STEWARD_MAX_HOLD_INTERVAL_MS, &config->interval_ms, error);
	if (err)
		return err;
	err = steward_nl_get_number(attrs[IB_STEWARD_A_HOLD_SETTLE_MS], "settle_ms", 0,
				    IB_STEWARD_MAX_HOLD_INTERVAL_MS, &config->settle_ms, error);
	if (err)
		return err;

	config->digest = steward_hold_digest(nla_data(attrs[IB_STEWARD_A_HOLD_STATE]),
					     nla_len(attrs[IB_STEWARD_A_HOLD_STATE]));
	config->state = steward_nl_cc_state(attrs[IB_STEWARD_A_HOLD_STATE], port->wire,
					    &config->options, error);
	return PTR_ERR_OR_ZERO(config->state);
}

int steward_nl_hold_set(struct genl_info *info, struct steward_port *port,
			struct steward_error *error)
{
	struct steward_hold_config config = {
		.interval_ms = STEWARD_HOLD_INTERVAL_MS,
		.settle_ms = STEWARD_HOLD_SETTLE_MS,
	};
	int err = get_config(info, port, &config, error);

	if (!err) {
		err = steward_hold_set(port, &config, error);
		if (err || config.dry_run)
			steward_cc_state_free(config.state);
	}
	memzero_explicit(&config, sizeof(config));
	return err;
}

static int fill_released(struct sk_buff *skb, void *count)
{
	return nla_put_u32(skb, IB_STEWARD_A_HOLD_RELEASED, *(unsigned int *)count);
}

static int release_on_port(struct genl_info *info, struct steward_port *port,
			   struct steward_error *error)
{
	unsigned int count = steward_hold_release(port);

	return steward_nl_reply(info, fill_released, &count);
}

int steward_nl_hold_del(struct sk_buff *skb, struct genl_info *info)
{
	unsigned int count;

	if (info->attrs[IB_STEWARD_A_HOLD_DEV_INDEX] || info->attrs[IB_STEWARD_A_HOLD_DEVICE] ||
	    info->attrs[IB_STEWARD_A_HOLD_PORT])
		return steward_nl_on_port(skb, info, release_on_port);

	count = steward_hold_release_all();
	return steward_nl_reply(info, fill_released, &count);
}

int steward_nl_put_hold_status(struct sk_buff *skb, u16 attr,
			       const struct steward_hold_status *status)
{
	const struct steward_hold_counts *counts = &status->counts;
	struct steward_record record;

	steward_record_init(&record, &steward_hold_status_schema);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_STATE, status->state);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_ENFORCE, status->enforce);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_INTERVAL_MS, status->interval_ms);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_DIFFERENCES, status->differences);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_CHECKS, counts->checks);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_DRIFTS, counts->drifts);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_OVERWRITES, counts->overwrites);
	steward_record_set(&record, IB_STEWARD_A_HOLD_STATUS_FAILURES, counts->failures);
	if (status->detail.text[0])
		steward_record_set_text(&record, IB_STEWARD_A_HOLD_STATUS_DETAIL,
					status->detail.text);
	return steward_nl_put_record(skb, attr, &record);
}

static int put_hold(struct sk_buff *skb, const struct steward_hold_status *status)
{
	if (nla_put_u64_64bit(skb, IB_STEWARD_A_HOLD_GUID, status->guid, IB_STEWARD_A_HOLD_PAD) ||
	    nla_put_u32(skb, IB_STEWARD_A_HOLD_DIGEST, status->digest))
		return -EMSGSIZE;
	return steward_nl_put_hold_status(skb, IB_STEWARD_A_HOLD_STATUS, status);
}

static int fill_status(struct sk_buff *skb, struct steward_port *port)
{
	struct steward_hold_status status;

	return steward_hold_get_status(port, &status) ? put_hold(skb, &status) : -ENODATA;
}

/* Its index is one that no device has, so that no client takes it for a port that is there. */
static int put_orphan(struct sk_buff *skb, const struct steward_hold_orphan *orphan)
{
	if (nla_put_u32(skb, IB_STEWARD_A_HOLD_DEV_INDEX, U32_MAX) ||
	    nla_put_string(skb, IB_STEWARD_A_HOLD_DEVICE, orphan->device) ||
	    nla_put_u32(skb, IB_STEWARD_A_HOLD_PORT, orphan->num))
		return -EMSGSIZE;
	return put_hold(skb, &orphan->status);
}

int steward_nl_hold_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	int err = steward_nl_dump_ports(skb, cb, fill_status);
	struct steward_hold_orphan orphan;
	void *header;

	while (!err && steward_hold_get_orphan(cb->args[1], &orphan)) {
		header = steward_nl_dump_start(skb, cb);
		err = header ? steward_nl_dump_end(skb, header, put_orphan(skb, &orphan)) :
			       -EMSGSIZE;
		cb->args[1] += !err;
	}
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}
