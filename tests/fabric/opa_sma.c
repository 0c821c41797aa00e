// SPDX-License-Identifier: GPL-2.0-only
/* The Omni-Path subnet management agent, congestion aside. */
#include <rdma/opa_port_info.h>

#include "opa.h"

#define CLIENT_REREGISTER	0x80
#define DATA_VLS		8
#define MTU_10240		7
#define RESP_TIME		3
#define VL_ARB_CAP		16
#define BUFFER_SPACE		2304
#define BUFFER_UNITS		(272 << 11 | 3)	/* VL15 credits, and 64 bytes each */
#define NEIGHBOR_NORMAL		0x10
#define SM_CONFIG_STARTED	0x20
#define MFT_CAP			8192
#define PORT_STATE_CHANGE	0x04
#define ROUTING_LINEAR		1
#define SEGMENT_ERROR		0x8000
#define SEGMENT_LENGTH		0x7f
#define ATTR_SC_TO_SC_MAP	cpu_to_be16(0x0081)
#define LINK_MODES		(OPA_PORT_LINK_MODE_OPA << 10 | OPA_PORT_LINK_MODE_OPA << 5 | \
				 OPA_PORT_LINK_MODE_OPA)

/* Offsets in SwitchInfo */
enum { SW_LFT_CAP = 0, SW_MFT_CAP = 8, SW_LIFE = 67, SW_ROUTING_SUPPORTED = 74 };

struct segment {
	__be16 attr_id, error_length;
	__be32 attr_mod;
	u8 data[];
};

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

static void show_states(const struct sf_port *port, struct opa_port_states *states)
{
	*states = (struct opa_port_states){
		.ledenable_offlinereason = SM_CONFIG_STARTED,
		.portphysstate_portstate = sf_port_phys_state(port) << 4 | port->state,
	};
	if (port->state >= IB_PORT_ARMED)
		states->ledenable_offlinereason |= NEIGHBOR_NORMAL;
}

static __be16 working_lanes(const struct sf_port *port)
{
	return cpu_to_be16(OPA_LINK_WIDTH_4X >> port->lost_lanes);
}

/* What the SM wrote, under what only the port can say. */
static void show_link(const struct sf_port *port, struct opa_port_info *info)
{
	__be16 speed = cpu_to_be16(OPA_LINK_SPEED_25G), width = cpu_to_be16(OPA_LINK_WIDTH_4X);
	__be16 formats = cpu_to_be16(OPA_PORT_PACKET_FORMAT_9B | OPA_PORT_PACKET_FORMAT_16B);
	const struct sf_port *peer = port->state == IB_PORT_DOWN ? NULL : port->peer;

	*info = port->node->opa_ports[port->num];
	show_states(port, &info->port_states);
	info->vl.cap = DATA_VLS;
	info->vl.arb_high_cap = VL_ARB_CAP;
	info->vl.arb_low_cap = VL_ARB_CAP;
	info->link_speed = (typeof(info->link_speed)){ speed, speed, speed };
	info->link_width = (typeof(info->link_width)){ width, width, width };
	info->link_width_downgrade = (typeof(info->link_width_downgrade)){
		width, width, working_lanes(port), working_lanes(port)
	};
	info->port_link_mode = cpu_to_be16(LINK_MODES);
	info->port_packet_format = (typeof(info->port_packet_format)){ formats, formats };
	info->overall_buffer_space = cpu_to_be16(BUFFER_SPACE);
	info->buffer_units |= cpu_to_be32(BUFFER_UNITS);
	info->mtucap = MTU_10240;
	info->neigh_node_guid = cpu_to_be64(peer ? peer->node->guid : 0);
	info->neigh_port_num = peer ? peer->num : 0;
	info->port_neigh_mode = peer ? OPA_PI_MASK_NEIGH_MGMT_ALLOWED | sf_is_switch(peer) : 0;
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

static u16 one_port_info(struct sf_packet *pkt, struct sf_port *port, void *data)
{
	struct opa_port_info *info = data;
	u8 states = info->port_states.portphysstate_portstate;
	bool is_end = port->end->port == port;
	u16 status = 0;

	if (sf_is_set(pkt)) {
		port->node->opa_ports[port->num] = *info;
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

static u16 one_state_info(struct sf_packet *pkt, struct sf_port *port, void *data)
{
	struct opa_port_state_info *info = data;
	u8 states = info->port_states.portphysstate_portstate;
	u16 status = sf_is_set(pkt) ? sf_port_request_state(port, states & 0xf, states >> 4) : 0;

	show_states(port, &info->port_states);
	info->link_width_downgrade_tx_active = working_lanes(port);
	info->link_width_downgrade_rx_active = working_lanes(port);
	return status;
}

/* The modifier is count << 24 | first port; an HFI has only the port that was reached. */
static int each_port(struct sf_packet *pkt, u8 *data, u32 room, u32 size,
		     u16 (*access)(struct sf_packet *pkt, struct sf_port *port, void *data))
{
	u32 count = sf_modifier(pkt) >> 24, first = sf_modifier(pkt) & U8_MAX, i;
	struct sf_node *node = pkt->to->node;
	u32 stride = round_up(size, 8);
	u16 status = 0;

	if (!sf_is_switch(pkt->to))
		first = pkt->to->num;
	if (!count || count * stride > room || first + count - 1 > node->nports)
		return -SF_STATUS_BAD_VALUE;
	for (i = 0; i < count && !status; i++)
		status = access(pkt, &node->ports[first + i], data + i * stride);
	return status ? -status : count * stride;
}

static int switch_info(struct sf_packet *pkt, u8 *data)
{
	struct sf_node *node = pkt->to->node;

	if (sf_is_set(pkt)) {
		memcpy(node->switch_info, data, sizeof(node->switch_info));
		if (data[SW_LIFE] & PORT_STATE_CHANGE)
			node->state_changed = false;
	}
	memcpy(data, node->switch_info, sizeof(node->switch_info));
	put_unaligned_be32(node->subnet->lft_cap, data + SW_LFT_CAP);
	put_unaligned_be32(MFT_CAP, data + SW_MFT_CAP);
	data[SW_LIFE] &= ~PORT_STATE_CHANGE;
	if (node->state_changed)
		data[SW_LIFE] |= PORT_STATE_CHANGE;
	data[SW_ROUTING_SUPPORTED] = ROUTING_LINEAR;
	return sizeof(node->switch_info);
}

/* A switch keeps the table of port 0 only. */
static int pkey_table(struct sf_packet *pkt, u8 *data)
{
	if (sf_modifier(pkt) >> 24 != 1 || (sf_modifier(pkt) & 0x7ff))
		return -SF_STATUS_BAD_VALUE;
	if (!sf_is_switch(pkt->to) || !(sf_modifier(pkt) >> 16 & U8_MAX))
		sf_sma_pkey_block(pkt->to->end, (__be16 *)data, sf_is_set(pkt));
	return IB_SMP_DATA_SIZE;
}

/* How much room the attributes of a fixed size need. */
static u32 fixed_size(__be16 attr)
{
	switch (attr) {
	case OPA_ATTRIB_ID_NODE_DESCRIPTION:
		return IB_DEVICE_NODE_DESC_MAX;
	case OPA_ATTRIB_ID_NODE_INFO:
		return sizeof(struct opa_node_info);
	case IB_SMP_ATTR_SWITCH_INFO:
		return sizeof_field(struct sf_node, switch_info);
	case OPA_ATTRIB_ID_PARTITION_TABLE:
		return IB_SMP_DATA_SIZE;
	default:
		return 0;
	}
}

static int access(struct sf_packet *pkt, u8 *data, u32 room)
{
	struct sf_port *port = pkt->to;

	if (room < fixed_size(sf_hdr(pkt)->attr_id))
		return -SF_STATUS_BAD_VALUE;
	if (!sf_is_set(pkt))
		memset(data, 0, room);
	switch (sf_hdr(pkt)->attr_id) {
	case OPA_ATTRIB_ID_NODE_DESCRIPTION:
		memcpy(data, port->node->desc, sizeof(port->node->desc));
		return sf_is_set(pkt) ? -SF_STATUS_BAD_ATTR : sizeof(port->node->desc);
	case OPA_ATTRIB_ID_NODE_INFO:
		sf_opa_node_info(port, (struct opa_node_info *)data);
		return sf_is_set(pkt) ? -SF_STATUS_BAD_ATTR : sizeof(struct opa_node_info);
	case OPA_ATTRIB_ID_PORT_INFO:
		return each_port(pkt, data, room, sizeof(struct opa_port_info), one_port_info);
	case OPA_ATTRIB_ID_PORT_STATE_INFO:
		return each_port(pkt, data, room, sizeof(struct opa_port_state_info),
				 one_state_info);
	case IB_SMP_ATTR_SWITCH_INFO:
		return sf_is_switch(port) ? switch_info(pkt, data) : -SF_STATUS_BAD_ATTR;
	case OPA_ATTRIB_ID_PARTITION_TABLE:
		return pkey_table(pkt, data);
	/* Nothing here depends on these: a Set is echoed and a Get reads zeros. */
	case OPA_ATTRIB_ID_SL_TO_SC_MAP:
	case OPA_ATTRIB_ID_SC_TO_SL_MAP:
	case OPA_ATTRIB_ID_SC_TO_VLR_MAP:
	case OPA_ATTRIB_ID_SC_TO_VLT_MAP:
	case OPA_ATTRIB_ID_SC_TO_VLNT_MAP:
	case ATTR_SC_TO_SC_MAP:
	case OPA_ATTRIB_ID_VL_ARBITRATION:
	case OPA_ATTRIB_ID_BUFFER_CONTROL_TABLE:
	case OPA_ATTRIB_ID_CABLE_INFO:
	case IB_SMP_ATTR_LINEAR_FORWARD_TABLE:
	case IB_SMP_ATTR_MCAST_FORWARD_TABLE:
	case IB_SMP_ATTR_LED_INFO:
		return room;
	default:
		return -SF_STATUS_BAD_ATTR;
	}
}

/* Several attributes in one MAD. The first that fails is marked, and ends it. */
static int aggregate(struct sf_packet *pkt, u8 *data, u32 room)
{
	struct ib_mad_hdr *hdr = sf_hdr(pkt), saved = *hdr;
	u32 left = sf_modifier(pkt) & U8_MAX, used = 0;
	int result = 0;

	for (; left && result >= 0; left--) {
		struct segment *segment = (struct segment *)(data + used);
		u32 len;

		if (used + sizeof(*segment) > room)
			break;
		len = (be16_to_cpu(segment->error_length) & SEGMENT_LENGTH) * 8;
		if (used + sizeof(*segment) + len > room)
			break;
		used += sizeof(*segment) + len;
		hdr->attr_id = segment->attr_id;
		hdr->attr_mod = segment->attr_mod;
		result = access(pkt, segment->data, len);
		if (result < 0)
			segment->error_length |= cpu_to_be16(SEGMENT_ERROR);
	}
	*hdr = saved;
	if (result < 0)
		return result;
	return left ? -SF_STATUS_BAD_VALUE : used;
}

int sf_opa_sma_access(struct sf_packet *pkt, u8 *data, u32 room)
{
	if (sf_hdr(pkt)->attr_id == OPA_ATTRIB_ID_AGGREGATE)
		return aggregate(pkt, data, room);
	return access(pkt, data, room);
}
