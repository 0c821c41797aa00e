// SPDX-License-Identifier: GPL-2.0-only
/*
 * The performance management agent. Firmware answers what comes from the wire,
 * as far as its capabilities go. A Get that ib_core hands straight to
 * process_mad is answered as mlx5's driver does.
 */
#include <rdma/ib_pma.h>

#include "softfab.h"

#define WORDS_PER_MAD		72
#define ALL_PORTS		0xff

#define ATTR_CLASS_PORT_INFO	0x01
#define ATTR_SAMPLES_CONTROL	0x10
#define ATTR_COUNTERS		0x12
#define ATTR_COUNTERS_EXT	0x1d
#define ATTR_EXT_SPEEDS		0x1f

#define CAP_ALL_PORT_SELECT	0x0100
#define CAP_EXT_WIDTH		0x0200
#define CAP_EXT_WIDTH_NO_IETF	0x0400
#define CAP_XMIT_WAIT		0x1000
#define CAP_RS_FEC		0x4000
#define CAP2_EXT_ERRORS		0x2

/* Offsets in the attributes */
#define SAMPLES_TICK		2
#define EXT_SELECT2		4
#define EXT_DATA		8
#define EXT_ERRORS		72
#define EXT_XMIT_WAIT		168
#define FEC_SELECT		8
#define FEC_CORRECTED		140
#define FEC_UNCORRECTABLE	144

/* The ports that a request means, and a counter summed over them. */
struct selection {
	struct sf_port *first, *last;
};

#define for_each_selected(port, ports) \
	for (port = (ports)->first; port <= (ports)->last; port++)

static u64 sum(const struct selection *ports, enum sf_counter counter, bool wide)
{
	struct sf_port *port;
	u64 total = 0;

	if (ports->first != ports->last && ports->first->end->false_sums &&
	    counter == SF_SYMBOL_ERRORS)
		return 0;
	for_each_selected(port, ports) {
		sf_port_catch_up(port);
		total += wide ? port->wide[counter] : port->counters[counter];
	}
	return wide ? total : min(total, sf_counter_max(false, counter));
}

static void clear(const struct selection *ports, enum sf_counter counter, bool wide)
{
	struct sf_port *port;

	for_each_selected(port, ports)
		(wide ? port->wide : port->counters)[counter] = 0;
}

/* MADs are the only packets, and a switch counts them on port 0. */
static u64 packets(const struct selection *ports, bool sent)
{
	const struct sf_end *end = ports->first->end;
	u64 count = 0;

	if (ports->first == end->port)
		sf_stats_read(sent ? &end->tx : &end->rx, "all", &count);
	return count;
}

static u64 words(const struct selection *ports, bool sent, bool wide)
{
	u64 count = sum(ports, sent ? SF_XMIT_DATA : SF_RCV_DATA, wide) +
		    packets(ports, sent) * WORDS_PER_MAD;

	return wide ? count : min_t(u64, count, U32_MAX);
}

/* An Omni-Path port's wider counters are clamped, and it has no symbol errors. */
static void show_errors(const struct selection *ports, struct ib_pma_portcounters *out)
{
	u16 count[SF_IB_COUNTERS];
	u32 i;

	for (i = 0; i < SF_IB_COUNTERS; i++)
		count[i] = sum(ports, i, false);
	if (!sf_is_opa(ports->first))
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
	out->port_xmit_wait = cpu_to_be32(sum(ports, SF_XMIT_WAIT, false));
}

static void show_traffic(const struct selection *ports, struct ib_pma_portcounters *out)
{
	out->port_xmit_data = cpu_to_be32(words(ports, true, false));
	out->port_rcv_data = cpu_to_be32(words(ports, false, false));
	out->port_xmit_packets = cpu_to_be32(packets(ports, true));
	out->port_rcv_packets = cpu_to_be32(packets(ports, false));
}

static void show_wide_traffic(const struct selection *ports, struct ib_pma_portcounters_ext *out)
{
	out->port_xmit_data = cpu_to_be64(words(ports, true, true));
	out->port_rcv_data = cpu_to_be64(words(ports, false, true));
	out->port_xmit_packets = cpu_to_be64(packets(ports, true));
	out->port_rcv_packets = cpu_to_be64(packets(ports, false));
}

/* A select mask has a bit for each error counter, in the order of enum sf_counter. */
static void clear_selected(const struct selection *ports, u32 errors, u32 data, bool wait,
			   bool wide)
{
	u32 i;

	for (i = 0; i < SF_IB_COUNTERS; i++)
		if (errors & BIT(i))
			clear(ports, i, wide);
	if (data & BIT(0))
		clear(ports, SF_XMIT_DATA, wide);
	if (data & BIT(1))
		clear(ports, SF_RCV_DATA, wide);
	if (wait)
		clear(ports, SF_XMIT_WAIT, wide);
}

static void port_counters(const struct selection *ports, bool set, struct ib_pma_portcounters *out)
{
	const struct sf_end *end = ports->first->end;
	u32 select = be16_to_cpu(out->counter_select);

	/* The kernel's structure has CounterSelect2 as a reserved byte. */
	if (set)
		clear_selected(ports, select, select >> SF_IB_COUNTERS, out->reserved1 & 1, false);
	*out = (struct ib_pma_portcounters){
		.port_select = out->port_select,
		.counter_select = out->counter_select,
	};
	show_traffic(ports, out);
	if (end->pma != SF_PMA_FLOW_ONLY)
		show_errors(ports, out);
	/* Without the capability the field may hold anything. */
	if (!(end->pma_caps & CAP_XMIT_WAIT) && !sf_is_opa(ports->first))
		out->port_xmit_wait = cpu_to_be32(sf_random(U32_MAX));
}

static void extended_counters(const struct selection *ports, bool set, u8 *data)
{
	struct ib_pma_portcounters_ext *out = (void *)data;
	u32 select2 = get_unaligned_be32(data + EXT_SELECT2);
	bool errors = ports->first->end->pma_caps2 & CAP2_EXT_ERRORS;
	u32 i;

	if (set)
		clear_selected(ports, errors ? select2 : 0, be16_to_cpu(out->counter_select),
			       errors && (select2 & BIT(SF_IB_COUNTERS)), true);
	memset(data + EXT_DATA, 0, IB_MGMT_MAD_SIZE - SF_DATA_OFFSET - EXT_DATA);
	show_wide_traffic(ports, out);
	if (!errors)
		return;
	for (i = 0; i < SF_IB_COUNTERS; i++)
		put_unaligned_be64(sum(ports, i, true), data + EXT_ERRORS + i * sizeof(u64));
	put_unaligned_be64(sum(ports, SF_XMIT_WAIT, true), data + EXT_XMIT_WAIT);
}

/* Only the port's totals of the Reed-Solomon form are kept. */
static void fec_counters(const struct selection *ports, bool set, u8 *data)
{
	if (set && get_unaligned_be64(data + FEC_SELECT)) {
		clear(ports, SF_FEC_CORRECTED, false);
		clear(ports, SF_FEC_UNCORRECTABLE, false);
	}
	if (!(ports->first->end->pma_caps & CAP_RS_FEC) || !sf_port_has_rs_fec(ports->first))
		return;
	put_unaligned_be32(sum(ports, SF_FEC_CORRECTED, false), data + FEC_CORRECTED);
	put_unaligned_be32(sum(ports, SF_FEC_UNCORRECTABLE, false), data + FEC_UNCORRECTABLE);
}

/* The driver of a port with planes counts them together, and its SMI device each apart. */
static bool select_ports(const struct sf_packet *pkt, u8 num, struct selection *ports)
{
	struct sf_port *port = pkt->to;
	struct sf_node *node = port->node;

	*ports = (struct selection){ port, port };
	if (node->planes && pkt->local) {
		ports->first = &node->ports[pkt->plane ?: 1];
		ports->last = &node->ports[pkt->plane ?: node->planes];
		return true;
	}
	if (num == ALL_PORTS && !sf_is_opa(port)) {
		*ports = (struct selection){ &node->ports[1], &node->ports[node->nports] };
		return port->end->pma_caps & CAP_ALL_PORT_SELECT;
	}
	if (!sf_is_switch(port) && !(node->planes && num))
		return num == port->num || !sf_is_opa(port);
	if (num > node->nports)
		return false;
	*ports = (struct selection){ &node->ports[num], &node->ports[num] };
	return true;
}

static u16 firmware_access(struct sf_packet *pkt, u8 *data)
{
	const struct sf_end *end = pkt->to->end;
	struct ib_class_port_info *info = (void *)data;
	struct selection ports;

	if (sf_attr(pkt) == ATTR_CLASS_PORT_INFO) {
		*info = (struct ib_class_port_info){
			.base_version = IB_MGMT_BASE_VERSION,
			.class_version = 1,
			.capability_mask = cpu_to_be16(end->pma_caps),
		};
		ib_set_cpi_capmask2(info, end->pma_caps2);
		return 0;
	}
	if (!select_ports(pkt, data[1], &ports))
		return SF_STATUS_BAD_VALUE;

	switch (sf_attr(pkt)) {
	case ATTR_COUNTERS:
		port_counters(&ports, sf_is_set(pkt), (void *)data);
		return 0;
	case ATTR_COUNTERS_EXT:
		if (!(end->pma_caps & (CAP_EXT_WIDTH | CAP_EXT_WIDTH_NO_IETF)))
			return SF_STATUS_BAD_ATTR;
		extended_counters(&ports, sf_is_set(pkt), data);
		return 0;
	case ATTR_EXT_SPEEDS:
		if (!(end->cap_mask & IB_PORT_EXTENDED_SPEEDS_SUP))
			return SF_STATUS_BAD_ATTR;
		fec_counters(&ports, sf_is_set(pkt), data);
		return 0;
	case ATTR_SAMPLES_CONTROL:
		data[SAMPLES_TICK] = end->pma_tick;
		return sf_is_set(pkt) || sf_is_opa(pkt->to) ? SF_STATUS_BAD_ATTR : 0;
	default:
		return SF_STATUS_BAD_ATTR;
	}
}

/* Follows mlx5's process_pma_cmd(), which takes any unknown attribute for PortCounters. */
static void driver_access(struct sf_packet *pkt, u8 *data)
{
	struct selection ports;

	if (!select_ports(pkt, data[1], &ports))
		ports = (struct selection){ pkt->to, pkt->to };
	memset(data, 0, IB_MGMT_MAD_SIZE - SF_DATA_OFFSET);
	if (sf_attr(pkt) == ATTR_CLASS_PORT_INFO)
		((struct ib_class_port_info *)data)->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	else if (sf_attr(pkt) == ATTR_COUNTERS_EXT)
		show_wide_traffic(&ports, (void *)data);
	else
		show_errors(&ports, (void *)data);
}

static bool driver_answers(const struct sf_packet *pkt)
{
	const struct sf_end *end = pkt->to->end;

	if (sf_is_set(pkt) || sf_is_opa(pkt->to) || end->mlx4 || end->pma == SF_PMA_FLOW_ONLY)
		return false;
	return pkt->local || end->pma == SF_PMA_DRIVER;
}

enum sf_verdict sf_pma_process(struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;
	u8 *data = pkt->mad + SF_DATA_OFFSET;

	if (sf_attr(pkt) == ATTR_COUNTERS && !sf_is_set(pkt))
		end->pma_reads++;
	/* mlx5's firmware lets a virtual function read only its own traffic. */
	if (end->pma == SF_PMA_FAIL ||
	    (pkt->local && pkt->to->node->virtual && sf_attr(pkt) == ATTR_COUNTERS))
		return SF_FAIL;
	if (end->pma == SF_PMA_BAD_STATUS || (end->pma == SF_PMA_READ_ONLY && sf_is_set(pkt)))
		return sf_answer(pkt, SF_STATUS_BAD_ATTR);
	if (sf_hdr(pkt)->class_version != 1)
		return sf_answer(pkt, SF_STATUS_BAD_VERSION);
	end->pma_sets += sf_is_set(pkt);
	if (!driver_answers(pkt))
		return sf_answer(pkt, firmware_access(pkt, data));
	driver_access(pkt, data);
	return sf_answer(pkt, 0);
}

/* As captured from an NVIDIA switch and from a ConnectX-5. hfi1 claims less. */
void sf_pma_init(struct sf_end *end)
{
	bool is_switch = sf_is_switch(end->port);

	end->pma_caps = is_switch ? 0x5300 : 0x5a00;
	end->pma_caps2 = is_switch ? CAP2_EXT_ERRORS : 0;
	end->pma_tick = is_switch ? 7 : 0;
	if (sf_is_opa(end->port)) {
		end->pma_caps = CAP_EXT_WIDTH;
		end->pma_caps2 = 0;
	}
}
