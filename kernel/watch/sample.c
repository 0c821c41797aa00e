// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a poll asks of the driver, and how often. A settled port is asked for
 * its counters, which is one firmware command, and only now and then for its
 * state, which is five. Lost events are not missed for that: the link-down
 * counter gives them away.
 */
#include <linux/netdevice.h>
#include <rdma/ib_cache.h>
#include <rdma/opa_port_info.h>

#include "core/backoff.h"
#include "mad/pma.h"
#include "private.h"

/* The pauses are half a second short, so that they end just before a default poll. */
#define SLOW_QUERY_MS		9500
#define FIRST_RETRY_MS		500
#define MAX_RETRY_MS		(3600 * MSEC_PER_SEC)
/* An answer that the tracker got for the same event as has caused this poll. */
#define FRESH_QUERY_MS		5
/* One change to a port is usually followed by others. */
#define UNSETTLED_MS		(30 * MSEC_PER_SEC)

/* After so many failures, an agent that has never answered is left alone. */
#define MAX_REFUSALS		6
#define MAX_EMPTY_ANSWERS	2

static void put_value(const struct steward_watch *watch, struct steward_sample *sample,
		      enum ib_steward_counter id, u64 value)
{
	sample->counts.values[id] = value;
	sample->counts.bits[id] = watch->near.counters[id].place->bits;
}

static u8 *pma_data(const struct steward_watch *watch, struct opa_smp *mad)
{
	return (u8 *)mad + steward_pmas[watch->port->wire].data_offset;
}

static void pma_prepare(struct steward_watch *watch, u8 method, u16 attribute, u32 select)
{
	const struct steward_pma *pma = &steward_pmas[watch->port->wire];
	struct opa_smp *request = &watch->sampler.mads[0];

	memset(watch->sampler.mads, 0, sizeof(watch->sampler.mads));
	request->base_version = pma->version;
	request->mgmt_class = IB_MGMT_CLASS_PERF_MGMT;
	request->class_version = pma->version;
	request->method = method;
	request->attr_id = cpu_to_be16(attribute);
	request->attr_mod = cpu_to_be32(pma->modifier);
	pma->address(pma_data(watch, request), watch->port->num, select);
}

/* As ib_core's own counter files do. */
static bool pma_call(struct steward_watch *watch)
{
	struct opa_smp *mads = watch->sampler.mads;
	struct steward_port *port = watch->port;
	struct ib_wc wc = {
		.byte_len = sizeof(struct ib_grh) + rdma_max_mad_size(port->device, port->num),
		.port_num = port->num,
	};
	const struct ib_wc *sender = NULL;

	if (port->wire == STEWARD_WIRE_OPA) {
		/* hfi1 checks the sender. From its own LID any P_Key does, if it has no better. */
		if (ib_find_cached_pkey(port->device, port->num, IB_DEFAULT_PKEY_FULL,
					&wc.pkey_index))
			wc.pkey_index = 0;
		mutex_lock(&port->lock);
		wc.slid = steward_link_last(port)->attr.lid;
		mutex_unlock(&port->lock);
		sender = &wc;
	}
	return steward_port_ask_agent(port, sender, &mads[0], &mads[1]) && !mads[1].status;
}

/* Returns -ENODATA for an answer that has no error counts. */
static int pma_read(struct steward_watch *watch, struct steward_sample *sample)
{
	const struct steward_pma *pma = &steward_pmas[watch->port->wire];
	u8 *data = pma_data(watch, &watch->sampler.mads[1]);
	u64 values[STEWARD_COUNTERS];
	unsigned int id;

	pma_prepare(watch, IB_MGMT_METHOD_GET, pma->read_attribute, 0);
	steward_pma_poison(pma, data);
	if (!pma_call(watch))
		return -EIO;
	if (!steward_pma_decode(pma, data, values))
		return -ENODATA;
	for_each_set_bit(id, &watch->sampler.pma_counters, STEWARD_COUNTERS)
		put_value(watch, sample, id, values[id]);
	return 0;
}

/* Only the next sample tells whether it worked. */
void steward_sample_clear(struct steward_watch *watch, unsigned long counters)
{
	const struct steward_pma *pma = &steward_pmas[watch->port->wire];

	pma_prepare(watch, IB_MGMT_METHOD_SET, pma->clear_attribute,
		    steward_pma_select(pma, counters));
	pma_call(watch);
}

static bool link_is_up(const struct steward_watch *watch)
{
	return steward_link_last(watch->port)->attr.state > IB_PORT_DOWN;
}

static bool pma_is_due(const struct steward_watch *watch)
{
	const struct steward_sampler *sampler = &watch->sampler;

	if (!sampler->pma_counters)
		return false;
	/*
	 * hfi1 reads three counters through firmware that is reset with the link.
	 * One failed read makes them stick at all-ones, for the fabric manager too.
	 */
	if (watch->port->wire == STEWARD_WIRE_OPA && !link_is_up(watch))
		return false;
	if (!sampler->pma_failures)
		return true;
	return steward_watch_in_use(watch) && steward_now_ms() >= sampler->pma_retry_ms;
}

/* mlx5 logs a firmware error for each read that is refused. */
static void pma_note_result(struct steward_watch *watch, int err)
{
	unsigned int limit = err == -ENODATA ? MAX_EMPTY_ANSWERS : MAX_REFUSALS;
	struct steward_sampler *sampler = &watch->sampler;

	if (!err) {
		sampler->pma_failures = 0;
		sampler->pma_answered = true;
		watch->near.has_pma = true;
		return;
	}

	sampler->pma_failed_ms = steward_now_ms();
	sampler->pma_retry_ms = sampler->pma_failed_ms +
		steward_backoff_ms(FIRST_RETRY_MS, MAX_RETRY_MS, sampler->pma_failures++);
	if (sampler->pma_answered || sampler->pma_failures < limit)
		return;
	if (watch->near.has_pma)
		steward_port_log(info, watch->port,
				 "this function has no error counters: watching the link's state only");
	watch->near.has_pma = false;
	sampler->pma_retry_ms = U64_MAX;
}

static void read_pma(struct steward_watch *watch, struct steward_sample *sample)
{
	bool due;
	int err;

	mutex_lock(&watch->port->lock);
	due = pma_is_due(watch);
	mutex_unlock(&watch->port->lock);
	if (!due)
		return;

	err = pma_read(watch, sample);
	sample->asked |= watch->sampler.pma_counters;

	mutex_lock(&watch->port->lock);
	pma_note_result(watch, err);
	mutex_unlock(&watch->port->lock);
}

/* The network core merges carrier events that come within a second, but counts each. */
static void read_carrier(struct steward_watch *watch, struct steward_sample *sample)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(watch->port->device, watch->port->num, 0);
	struct net_device *netdev;

	sample->asked |= BIT(IB_STEWARD_COUNTER_LINK_DOWNS);
	if (IS_ERR(gid))
		return;
	rcu_read_lock();
	netdev = rdma_read_gid_attr_ndev_rcu(gid);
	if (!IS_ERR(netdev)) {
		sample->ifindex = netdev->ifindex;
		put_value(watch, sample, IB_STEWARD_COUNTER_LINK_DOWNS,
			  (u32)atomic_read(&netdev->carrier_down_count));
	}
	rcu_read_unlock();
	rdma_put_gid_attr(gid);
}

static void read_key_violations(struct steward_watch *watch, struct steward_sample *sample)
{
	const struct ib_port_attr *attr = &steward_link_last(watch->port)->attr;

	sample->asked |= BIT(IB_STEWARD_COUNTER_PKEY_VIOLATIONS) |
			 BIT(IB_STEWARD_COUNTER_QKEY_VIOLATIONS);
	if (steward_link_error(watch->port, NULL))
		return;
	put_value(watch, sample, IB_STEWARD_COUNTER_PKEY_VIOLATIONS, attr->bad_pkey_cntr);
	put_value(watch, sample, IB_STEWARD_COUNTER_QKEY_VIOLATIONS, attr->qkey_viol_cntr);
}

/* Returns how many work in the narrower direction, or 0 if that is not known. */
static unsigned int ask_for_lanes(struct steward_watch *watch)
{
	struct opa_smp *mads = watch->sampler.mads;
	struct opa_port_state_info info;

	memset(watch->sampler.mads, 0, sizeof(watch->sampler.mads));
	if (steward_port_get_opa_attribute(watch->port, OPA_ATTRIB_ID_PORT_STATE_INFO, mads))
		return 0;
	memcpy(&info, mads[1].route.dr.data, sizeof(info));
	/* Bit n stands for n + 1 lanes. */
	return min(fls(be16_to_cpu(info.link_width_downgrade_tx_active)),
		   fls(be16_to_cpu(info.link_width_downgrade_rx_active)));
}

/*
 * An Omni-Path link drops a failing lane and stays up. hfi1 raises no event for
 * that, and ib_query_port() goes on giving the width that the link came up with.
 */
static void read_lost_lanes(struct steward_watch *watch)
{
	struct steward_sampler *sampler = &watch->sampler;
	struct steward_port *port = watch->port;
	int lanes, width;
	bool due;

	mutex_lock(&port->lock);
	if (!link_is_up(watch))
		sampler->lost_lanes = 0;
	due = link_is_up(watch) && steward_now_ms() >= sampler->lanes_due_ms;
	if (due)
		sampler->lanes_due_ms = steward_now_ms() + SLOW_QUERY_MS;
	mutex_unlock(&port->lock);

	lanes = due ? ask_for_lanes(watch) : 0;
	if (!lanes)
		return;

	mutex_lock(&port->lock);
	width = ib_width_enum_to_int(steward_link_last(port)->attr.active_width);
	if (lanes < width && width - lanes != sampler->lost_lanes)
		steward_port_log(warn, port, "the link runs on %d of its %d lanes", lanes, width);
	sampler->lost_lanes = max(width - lanes, 0);
	mutex_unlock(&port->lock);
}

static bool has_moved(const struct steward_watch *watch, const struct steward_sample *sample,
		      enum ib_steward_counter id)
{
	const struct steward_counts *last = &watch->cable.ends[STEWARD_NEAR].counts;

	return sample->counts.bits[id] && last->bits[id] &&
	       last->values[id] != sample->counts.values[id];
}

static bool needs_fresh_state(struct steward_watch *watch)
{
	enum ib_steward_counter_state downs =
		steward_counter_state(watch, &watch->near.counters[IB_STEWARD_COUNTER_LINK_DOWNS]);

	if (steward_now_ms() < watch->sampler.unsettled_until_ms)
		return true;
	/* Without the counter, only the state can tell of an outage whose events are lost. */
	return steward_watch_in_use(watch) && steward_state_is_active(steward_watch_state(watch)) &&
	       downs != IB_STEWARD_COUNTER_STATE_OK && downs != IB_STEWARD_COUNTER_STATE_RESET;
}

void steward_sample_take(struct steward_watch *watch, struct steward_sample *sample)
{
	struct steward_port *port = watch->port;
	bool fresh;

	mutex_lock(&port->lock);
	fresh = needs_fresh_state(watch);
	mutex_unlock(&port->lock);
	steward_link_get(port, fresh ? FRESH_QUERY_MS : SLOW_QUERY_MS, NULL, NULL);

	/* RoCE drivers that answer the performance class do so without error counts. */
	if (port->kind == IB_STEWARD_PORT_KIND_ROCE)
		read_carrier(watch, sample);
	else
		read_pma(watch, sample);
	/* Only the poll changes this end's baseline, so it may look at it without the lock. */
	if (!fresh && has_moved(watch, sample, IB_STEWARD_COUNTER_LINK_DOWNS))
		steward_link_query(port, NULL, NULL);
	if (port->wire == STEWARD_WIRE_OPA)
		read_lost_lanes(watch);

	mutex_lock(&port->lock);
	read_key_violations(watch, sample);
	steward_peer_complete_sample(watch, sample);
	if (has_moved(watch, sample, IB_STEWARD_COUNTER_LINK_DOWNS) ||
	    has_moved(watch, sample, IB_STEWARD_COUNTER_PKEY_VIOLATIONS) ||
	    has_moved(watch, sample, IB_STEWARD_COUNTER_QKEY_VIOLATIONS))
		steward_sampler_unsettle(watch);
	mutex_unlock(&port->lock);
}

/* Something has happened: have the port's state queried at every poll for a while. */
void steward_sampler_unsettle(struct steward_watch *watch)
{
	lockdep_assert_held(&watch->port->lock);
	watch->sampler.unsettled_until_ms = steward_now_ms() + UNSETTLED_MS;
}

/* Ends the pauses. An agent that fails again resumes its back-off where it was. */
void steward_sampler_retry(struct steward_watch *watch)
{
	lockdep_assert_held(&watch->port->lock);
	/* One link-up is several events, which must not use up the tries. */
	watch->sampler.pma_retry_ms = watch->sampler.pma_failed_ms + FIRST_RETRY_MS;
	watch->sampler.lanes_due_ms = 0;
}

/* Of the lanes that work. A link that is down has whatever rate its driver makes up, so 0. */
u32 steward_watch_rate_mbps(const struct steward_watch *watch)
{
	const struct steward_link *link = steward_link_last(watch->port);
	int width = ib_width_enum_to_int(link->attr.active_width);
	int lanes = width - (int)watch->sampler.lost_lanes;

	if (steward_watch_state(watch) <= IB_PORT_DOWN)
		return 0;
	if (lanes > 0 && lanes < width)
		return steward_link_rate_mbps(link) / width * lanes;
	return steward_link_rate_mbps(link);
}
