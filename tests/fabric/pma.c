// SPDX-License-Identifier: GPL-2.0-only
/* The performance management agent. MADs are the only traffic it counts. */
#include <rdma/ib_pma.h>

#include "softfab.h"

#define WORDS_PER_MAD	72

/* An Omni-Path port's wider counters are clamped, and it has no symbol errors. */
static void show_errors(const struct sf_port *port, struct ib_pma_portcounters *out)
{
	u16 count[SF_IB_COUNTERS];
	u32 i;

	for (i = 0; i < SF_IB_COUNTERS; i++)
		count[i] = min(port->counters[i], sf_counter_max(false, i));
	if (!sf_is_opa(port))
		out->symbol_error_counter = cpu_to_be16(count[SF_SYMBOL_ERRORS]);
	out->link_error_recovery_counter = count[SF_LINK_RECOVERIES];
	out->link_downed_counter = count[SF_LINK_DOWNED];
	out->port_rcv_errors = cpu_to_be16(count[SF_RCV_ERRORS]);
	out->port_rcv_remphys_errors = cpu_to_be16(count[SF_RCV_PHYS_ERRORS]);
	out->port_rcv_switch_relay_errors = cpu_to_be16(count[SF_RCV_RELAY_ERRORS]);
	out->port_xmit_discards = cpu_to_be16(count[SF_XMIT_DISCARDS]);
	out->port_xmit_constraint_errors = count[SF_XMIT_CONSTRAINT];
	out->port_rcv_constraint_errors = count[SF_RCV_CONSTRAINT];
	out->link_overrun_errors = count[SF_LINK_INTEGRITY] << 4 | count[SF_BUFFER_OVERRUNS];
	out->vl15_dropped = cpu_to_be16(count[SF_VL15_DROPPED]);
}

static u32 packets(const struct sf_counts *counts)
{
	u64 sum;

	sf_stats_read(counts, "all", &sum);
	return sum;
}

static void port_counters(struct sf_packet *pkt, struct sf_port *port,
			  struct ib_pma_portcounters *out)
{
	struct sf_end *end = port->end;
	u32 i;

	/* CounterSelect has a bit for each counter, in the order of enum sf_counter. */
	for (i = 0; sf_is_set(pkt) && i < SF_IB_COUNTERS; i++)
		if (be16_to_cpu(out->counter_select) & BIT(i))
			port->counters[i] = 0;
	if (sf_is_set(pkt))
		end->pma_sets++;
	*out = (struct ib_pma_portcounters){
		.port_select = out->port_select,
		.counter_select = out->counter_select,
		.port_xmit_packets = cpu_to_be32(packets(&end->tx)),
		.port_rcv_packets = cpu_to_be32(packets(&end->rx)),
		.port_xmit_data = cpu_to_be32(packets(&end->tx) * WORDS_PER_MAD),
		.port_rcv_data = cpu_to_be32(packets(&end->rx) * WORDS_PER_MAD),
	};
	if (end->pma != SF_PMA_FLOW_ONLY)
		show_errors(port, out);
}

static void extended_counters(const struct sf_end *end, struct ib_pma_portcounters_ext *out)
{
	u64 sent = packets(&end->tx), received = packets(&end->rx);

	*out = (struct ib_pma_portcounters_ext){
		.port_select = out->port_select,
		.port_xmit_packets = cpu_to_be64(sent),
		.port_rcv_packets = cpu_to_be64(received),
		.port_xmit_data = cpu_to_be64(sent * WORDS_PER_MAD),
		.port_rcv_data = cpu_to_be64(received * WORDS_PER_MAD),
	};
}

static u16 access(struct sf_packet *pkt, void *data)
{
	u8 num = ((struct ib_pma_portcounters *)data)->port_select;
	__be16 attr = sf_hdr(pkt)->attr_id;
	struct sf_port *port = pkt->to;

	if (attr == IB_PMA_CLASS_PORT_INFO) {
		*(struct ib_class_port_info *)data = (struct ib_class_port_info){
			.base_version = IB_MGMT_BASE_VERSION,
			.class_version = 1,
			.capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH,
		};
		return 0;
	}
	if (sf_is_switch(port)) {
		if (num > port->node->nports)
			return SF_STATUS_BAD_VALUE;
		port = &port->node->ports[num];
	} else if (sf_is_opa(port) && num != port->num) {
		return SF_STATUS_BAD_VALUE;
	}
	if (attr == IB_PMA_PORT_COUNTERS_EXT) {
		extended_counters(port->end, data);
		return 0;
	}
	/* mlx5 answers a Get of any other attribute with PortCounters. */
	if (attr != IB_PMA_PORT_COUNTERS && (sf_is_set(pkt) || sf_is_opa(port)))
		return SF_STATUS_BAD_ATTR;
	port_counters(pkt, port, data);
	return 0;
}

enum sf_verdict sf_pma_process(struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;

	if (sf_hdr(pkt)->attr_id == IB_PMA_PORT_COUNTERS && !sf_is_set(pkt))
		end->pma_reads++;
	if (end->pma == SF_PMA_FAIL)
		return SF_FAIL;
	if (end->pma == SF_PMA_BAD_STATUS || (end->pma == SF_PMA_READ_ONLY && sf_is_set(pkt)))
		return sf_answer(pkt, SF_STATUS_BAD_ATTR);
	if (sf_hdr(pkt)->class_version != 1)
		return sf_answer(pkt, SF_STATUS_BAD_VERSION);
	return sf_answer(pkt, access(pkt, pkt->mad + SF_DATA_OFFSET));
}
