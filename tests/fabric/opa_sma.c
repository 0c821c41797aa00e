// SPDX-License-Identifier: GPL-2.0-only
/* The Omni-Path subnet management agent, congestion aside. */
#include <rdma/opa_port_info.h>

#include "opa.h"

#define CLIENT_REREGISTER	0x80
#define DATA_VLS		8
#define MTU_10240		7
#define RESP_TIME		3
#define LINK_MODES		(OPA_PORT_LINK_MODE_OPA << 10 | OPA_PORT_LINK_MODE_OPA << 5 | \
				 OPA_PORT_LINK_MODE_OPA)

void sf_opa_node_info(const struct sf_port *port, struct opa_node_info *info)
{
	struct ib_node_info ib;

	sf_sma_node_info(port, &ib);
	*info = (struct opa_node_info){
		.base_version = ib.base_version,
		.class_version = ib.class_version,
		.node_type = ib.node_type,
		.num_ports = ib.num_ports,
		.system_image_guid = ib.sys_guid,
		.node_guid = ib.node_guid,
		.port_guid = ib.port_guid,
		.partition_cap = ib.partition_cap,
		.local_port_num = ib.local_port_num,
	};
}

static void show_link(const struct sf_port *port, struct opa_port_info *info)
{
	__be16 speed = cpu_to_be16(OPA_LINK_SPEED_25G), width = cpu_to_be16(OPA_LINK_WIDTH_4X);
	__be16 formats = cpu_to_be16(OPA_PORT_PACKET_FORMAT_9B | OPA_PORT_PACKET_FORMAT_16B);
	const struct sf_port *peer = port->peer;

	*info = (struct opa_port_info){
		.vl.cap = DATA_VLS,
		.operational_vls = DATA_VLS,
		.port_states.portphysstate_portstate = sf_port_phys_state(port) << 4 | port->state,
		.link_speed = { speed, speed, speed },
		.link_width = { width, width, width },
		.link_width_downgrade = { width, width, width, width },
		.port_link_mode = cpu_to_be16(LINK_MODES),
		.port_packet_format = { formats, formats },
		.mtucap = MTU_10240,
	};
	if (!peer || port->state == IB_PORT_DOWN)
		return;
	info->neigh_node_guid = cpu_to_be64(peer->node->guid);
	info->neigh_port_num = peer->num;
	info->port_neigh_mode = OPA_PI_MASK_NEIGH_MGMT_ALLOWED | sf_is_switch(peer);
}

static void show_end(const struct sf_end *end, struct opa_port_info *info)
{
	info->lid = cpu_to_be32(end->lid);
	info->sm_lid = cpu_to_be32(end->sm_lid);
	info->smsl = end->sm_sl;
	info->sa_qp = cpu_to_be32(1);
	info->subnet_prefix = cpu_to_be64(end->gid_prefix);
	info->ib_cap_mask = cpu_to_be32(end->cap_mask);
	info->opa_cap_mask = cpu_to_be16(OPA_CAP_MASK3_IsSharedSpaceSupported);
	info->mkeyprotect_lmc = end->mkey.protect << 6 | end->lmc;
	info->mkey_lease_period = cpu_to_be16(end->mkey.lease_s);
	info->mkey_violations = cpu_to_be16(end->mkey.violations);
	info->pkey_violations = cpu_to_be16(end->pkey_violations);
	info->qkey_violations = cpu_to_be16(end->qkey_violations);
	info->clientrereg_subnettimeout = end->subnet_timeout;
	info->collectivemask_multicastmask = OPA_COLLECTIVE_NR << 3 | OPA_MCAST_NR;
	info->resptimevalue = RESP_TIME;
}

static void store_end(struct sf_end *end, const struct opa_port_info *info)
{
	end->mkey.value = be64_to_cpu(info->mkey);
	end->mkey.lease_s = be16_to_cpu(info->mkey_lease_period);
	end->mkey.protect = info->mkeyprotect_lmc >> 6;
	end->subnet_timeout = info->clientrereg_subnettimeout & OPA_PI_MASK_SUBNET_TIMEOUT;
	sf_end_assign(end, be32_to_cpu(info->lid), info->mkeyprotect_lmc & 7,
		      be32_to_cpu(info->sm_lid), info->smsl & OPA_PI_MASK_SMSL);
	if (info->clientrereg_subnettimeout & CLIENT_REREGISTER)
		sf_event(end, IB_EVENT_CLIENT_REREGISTER);
}

static u16 one_port_info(struct sf_packet *pkt, struct sf_port *port, struct opa_port_info *info)
{
	u8 states = info->port_states.portphysstate_portstate;
	bool is_end = port->end->port == port;
	u16 status = 0;

	if (sf_is_set(pkt)) {
		if (is_end)
			store_end(port->end, info);
		status = sf_port_request_state(port, states & 0xf, states >> 4);
	}
	show_link(port, info);
	info->local_port_num = pkt->to->num;
	if (is_end) {
		show_end(port->end, info);
		info->mkey = cpu_to_be64(sf_sma_shown_mkey(pkt));
	}
	return status;
}

/* The modifier is count << 24 | first port; an HFI has only the port that was reached. */
static int port_info(struct sf_packet *pkt, u8 *data, u32 room)
{
	u32 count = sf_modifier(pkt) >> 24, first = sf_modifier(pkt) & U8_MAX, i;
	u32 stride = round_up(sizeof(struct opa_port_info), 8);
	struct sf_node *node = pkt->to->node;
	u16 status = 0;

	if (!sf_is_switch(pkt->to))
		first = pkt->to->num;
	if (!count || count * stride > room || first + count - 1 > node->nports)
		return -SF_STATUS_BAD_VALUE;
	for (i = 0; i < count && !status; i++)
		status = one_port_info(pkt, &node->ports[first + i], (void *)data + i * stride);
	return status ? -status : count * stride;
}

int sf_opa_sma_access(struct sf_packet *pkt, u8 *data, u32 room)
{
	struct sf_port *port = pkt->to;

	switch (sf_hdr(pkt)->attr_id) {
	case OPA_ATTRIB_ID_NODE_DESCRIPTION:
		memcpy(data, port->node->desc, sizeof(port->node->desc));
		return sf_is_set(pkt) ? -SF_STATUS_BAD_ATTR : sizeof(port->node->desc);
	case OPA_ATTRIB_ID_NODE_INFO:
		sf_opa_node_info(port, (struct opa_node_info *)data);
		return sf_is_set(pkt) ? -SF_STATUS_BAD_ATTR : sizeof(struct opa_node_info);
	case OPA_ATTRIB_ID_PORT_INFO:
		return port_info(pkt, data, room);
	case OPA_ATTRIB_ID_PARTITION_TABLE:
		if (sf_modifier(pkt) >> 24 != 1 || (sf_modifier(pkt) & 0x7ff))
			return -SF_STATUS_BAD_VALUE;
		sf_sma_pkey_block(port->end, (__be16 *)data, sf_is_set(pkt));
		return IB_SMP_DATA_SIZE;
	default:
		return -SF_STATUS_BAD_ATTR;
	}
}
