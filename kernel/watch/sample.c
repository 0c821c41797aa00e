// SPDX-License-Identifier: GPL-2.0-only
#include <linux/netdevice.h>
#include <rdma/ib_cache.h>

#include "sample.h"
#include "mad/pma.h"

/* RoCE drivers that answer the performance class do so without error counts. */
static bool has_agent(const struct steward_port *port)
{
	return port->kind == IB_STEWARD_PORT_KIND_INFINIBAND ||
	       port->kind == IB_STEWARD_PORT_KIND_OMNI_PATH;
}

u64 steward_sample_limit(const struct steward_port *port, enum ib_steward_counter counter)
{
	if (counter == IB_STEWARD_COUNTER_PKEY_VIOLATIONS)
		return U16_MAX;
	/* hfi1 has the field, and never raises it. */
	if (counter == IB_STEWARD_COUNTER_QKEY_VIOLATIONS)
		return port->kind == IB_STEWARD_PORT_KIND_OMNI_PATH ? 0 : U16_MAX;
	if (has_agent(port))
		return steward_bits_max(steward_pmas[port->wire].counters[counter].bits);
	return counter == IB_STEWARD_COUNTER_LINK_DOWNS ? U64_MAX : 0;
}

unsigned long steward_sample_agent_counters(const struct steward_port *port)
{
	unsigned long counters = 0;
	unsigned int id;

	for (id = 0; has_agent(port) && id < STEWARD_COUNTERS; id++) {
		if (steward_pmas[port->wire].counters[id].bits)
			counters |= BIT(id);
	}
	return counters;
}

static u8 *attribute_of(const struct steward_port *port, struct opa_mad *mad)
{
	return (u8 *)mad + steward_pmas[port->wire].data_offset;
}

static void prepare(struct steward_port *port, struct steward_sample *sample, u8 method,
		    u16 attribute, u32 select)
{
	const struct steward_pma *pma = &steward_pmas[port->wire];

	memset(&sample->request, 0, sizeof(sample->request));
	memset(&sample->response, 0, sizeof(sample->response));
	sample->request.mad_hdr = (struct ib_mad_hdr) {
		.base_version = pma->version,
		.mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
		.class_version = pma->version,
		.method = method,
		.attr_id = cpu_to_be16(attribute),
		.attr_mod = cpu_to_be32(pma->modifier),
	};
	pma->address(attribute_of(port, &sample->request), port->num, select);
}

/* As ib_core's own counter files do. */
static bool call_agent(struct steward_port *port, struct steward_sample *sample)
{
	struct ib_device *device = port->device;
	struct ib_wc wc = {
		.byte_len = sizeof(struct ib_grh) + rdma_max_mad_size(device, port->num),
		.slid = sample->link.attr.lid,
		.port_num = port->num,
	};
	const struct ib_wc *sender = NULL;

	if (port->wire == STEWARD_WIRE_OPA) {
		/* hfi1 checks the sender. From its own LID any P_Key does, if it has no better. */
		if (ib_find_cached_pkey(device, port->num, IB_DEFAULT_PKEY_FULL, &wc.pkey_index))
			wc.pkey_index = 0;
		sender = &wc;
	}
	return steward_port_ask_agent(port, sender, &sample->request, &sample->response) &&
	       !sample->response.mad_hdr.status;
}

static void read_agent(struct steward_port *port, struct steward_sample *sample)
{
	const struct steward_pma *pma = &steward_pmas[port->wire];
	u8 *data = attribute_of(port, &sample->response);

	prepare(port, sample, IB_MGMT_METHOD_GET, pma->read_attribute, 0);
	steward_pma_poison(pma, data);
	if (call_agent(port, sample) && steward_pma_decode(pma, data, sample->values))
		sample->read |= steward_sample_agent_counters(port);
}

static void put_value(struct steward_sample *sample, enum ib_steward_counter counter, u64 value)
{
	sample->values[counter] = value;
	sample->read |= BIT(counter);
}

/* The network core merges carrier events that come within a second, but counts each. */
static void read_carrier(struct steward_port *port, struct steward_sample *sample)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(port->device, port->num, 0);
	struct net_device *netdev;

	if (IS_ERR(gid))
		return;
	rcu_read_lock();
	netdev = rdma_read_gid_attr_ndev_rcu(gid);
	if (!IS_ERR(netdev)) {
		sample->ifindex = netdev->ifindex;
		put_value(sample, IB_STEWARD_COUNTER_LINK_DOWNS,
			  (u32)atomic_read(&netdev->carrier_down_count));
	}
	rcu_read_unlock();
	rdma_put_gid_attr(gid);
}

void steward_sample_take(struct steward_port *port, struct steward_sample *sample, bool ask_agent)
{
	struct ib_port_attr *attr = &sample->link.attr;

	sample->read = 0;
	sample->link_read = !ib_query_port(port->device, port->num, attr);
	if (sample->link_read) {
		put_value(sample, IB_STEWARD_COUNTER_PKEY_VIOLATIONS, attr->bad_pkey_cntr);
		put_value(sample, IB_STEWARD_COUNTER_QKEY_VIOLATIONS, attr->qkey_viol_cntr);
	}
	if (port->kind == IB_STEWARD_PORT_KIND_ROCE)
		read_carrier(port, sample);
	else if (ask_agent && has_agent(port))
		read_agent(port, sample);
}

void steward_sample_clear(struct steward_port *port, struct steward_sample *sample,
			  unsigned long counters)
{
	const struct steward_pma *pma = &steward_pmas[port->wire];
	unsigned int id;
	u32 select = 0;

	for_each_set_bit(id, &counters, STEWARD_COUNTERS)
		select |= pma->counters[id].select;
	prepare(port, sample, IB_MGMT_METHOD_SET, pma->clear_attribute, select);
	call_agent(port, sample);
}
