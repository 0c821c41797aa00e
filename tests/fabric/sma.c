// SPDX-License-Identifier: GPL-2.0-only
/* The InfiniBand subnet management agent. */
#include "softfab.h"

#define MKEY_HIDDEN		1	/* protection level at which a Get reads key 0 */
#define MKEY_GUARDS_GETS	2
#define VL_ARB_CAP		8
#define CLIENT_REREGISTER	0x80
#define RESP_TIME		16
#define MFT_CAP			1024
#define PORT_STATE_CHANGE	0x04
#define LFT_BLOCK		64
#define ENHANCED_PORT0		0x08

#define ATTR_PORT_INFO_EXT	cpu_to_be16(0x33)
#define ATTR_VENDOR_PORT_INFO	cpu_to_be16(0xff90)

/* PortInfoExtended, 2x, HDR, NDR, the second extended speeds and XDR */
#define CAP_MASK2		0x1c32
#define NO_EXT_SPEEDS		30
#define FEC_MODE_SUPPORTED	1
#define FEC_MODE_RS		2

/* Offsets in PortInfo, past the end of the kernel's structure or reserved in it */
enum { PI_SPEEDS_EXT2 = 56, PI_CAP_MASK2 = 60, PI_SPEEDS_EXT = 62, PI_SPEEDS_EXT_ENABLED = 63 };

/* Offsets in SwitchInfo */
enum {
	SW_LFT_CAP = 0, SW_MFT_CAP = 4, SW_LFT_TOP = 6, SW_LIFE = 11, SW_LIDS_PER_PORT = 12,
	SW_CAPS = 16,
};

bool sf_sma_admits(struct sf_packet *pkt)
{
	if (pkt->ignore_mkey || sf_key_admits(&pkt->to->end->mkey, pkt, MKEY_GUARDS_GETS))
		return true;
	sf_trap_bad_mkey(pkt);
	return false;
}

u64 sf_sma_shown_mkey(const struct sf_packet *pkt)
{
	const struct sf_key *key = &pkt->to->end->mkey;

	if (!sf_is_set(pkt) && key->protect == MKEY_HIDDEN &&
	    key->value != get_unaligned_be64(pkt->mad + SF_KEY_OFFSET))
		return 0;
	return key->value;
}

void sf_sma_node_info(const struct sf_port *port, struct ib_node_info *info)
{
	*info = (struct ib_node_info){
		.base_version = sf_is_opa(port) ? OPA_MGMT_BASE_VERSION : IB_MGMT_BASE_VERSION,
		.class_version = sf_is_opa(port) ? OPA_SM_CLASS_VERSION : 1,
		.node_type = sf_is_switch(port) ? RDMA_NODE_IB_SWITCH : RDMA_NODE_IB_CA,
		.num_ports = port->node->nports,
		.sys_guid = cpu_to_be64(port->node->sys_guid),
		.node_guid = cpu_to_be64(port->node->guid),
		.port_guid = cpu_to_be64(port->end->guid),
		.partition_cap = cpu_to_be16(SF_PKEYS),
		.device_id = cpu_to_be16(port->node->device_id),
		.local_port_num = port->num,
	};
	put_unaligned_be24(port->node->vendor_id, info->vendor_id);
}

static void show_end(const struct sf_end *end, struct ib_port_info *info)
{
	info->gid_prefix = cpu_to_be64(end->gid_prefix);
	info->lid = cpu_to_be16(end->lid);
	info->sm_lid = cpu_to_be16(end->sm_lid);
	info->cap_mask = cpu_to_be32(end->cap_mask);
	info->mkey_lease_period = cpu_to_be16(end->mkey.lease_s);
	info->mkeyprot_resv_lmc = end->mkey.protect << 6 | end->lmc;
	info->neighbormtu_mastersmsl |= end->sm_sl & 0xf;
	info->mkey_violations = cpu_to_be16(end->mkey.violations);
	info->pkey_violations = cpu_to_be16(end->pkey_violations);
	info->qkey_violations = cpu_to_be16(end->qkey_violations);
	info->guid_cap = 1;
	info->clientrereg_resv_subnetto = end->subnet_timeout;
	info->resv_resptimevalue = RESP_TIME;
	if (end->cap_mask & IB_PORT_CAP_MASK2_SUP)
		put_unaligned_be16(CAP_MASK2, (u8 *)info + PI_CAP_MASK2);
}

/* The fields from FDR on. A switch has the capability on port 0 alone. */
static void show_extended_speeds(const struct sf_port *port, u8 *info)
{
	u32 active = port->speed / IB_SPEED_FDR;
	u32 supported = port->speed_supported / IB_SPEED_FDR;
	u32 enabled = port->speed_enabled / IB_SPEED_FDR;

	if (!(port->end->cap_mask & IB_PORT_EXTENDED_SPEEDS_SUP))
		return;
	info[PI_SPEEDS_EXT] = (active & 0xf) << 4 | (supported & 0xf);
	info[PI_SPEEDS_EXT_ENABLED] = (enabled & 0xf) ?: NO_EXT_SPEEDS;
	info[PI_SPEEDS_EXT2] = active >> 4 << 5 | supported >> 4 << 3 | enabled >> 4;
}

static void show_port(const struct sf_port *port, struct ib_port_info *info)
{
	u8 speeds = IB_SPEED_SDR | IB_SPEED_DDR | IB_SPEED_QDR;

	*info = port->info;
	info->link_width_supported = port->width_supported;
	info->link_width_enabled = port->width_enabled;
	info->link_width_active = port->width;
	info->linkspeed_portstate = (port->speed_supported & speeds) << 4 | port->state;
	info->portphysstate_linkdown = sf_port_phys_state(port) << 4 | IB_PORT_PHYS_STATE_POLLING;
	info->linkspeedactive_enabled = min_t(u32, port->speed, IB_SPEED_QDR) << 4 |
					(port->speed_enabled & speeds);
	info->vlcap_inittype = SF_VLS_0_TO_7 << 4;
	info->vl_arb_high_cap = VL_ARB_CAP;
	info->vl_arb_low_cap = VL_ARB_CAP;
	info->inittypereply_mtucap = IB_MTU_4096;
	put_unaligned_be32(0, (u8 *)info + PI_CAP_MASK2);
	show_extended_speeds(port, (u8 *)info);
}

static void store_end(struct sf_end *end, const struct ib_port_info *info)
{
	end->mkey.value = be64_to_cpu(info->mkey);
	end->mkey.lease_s = be16_to_cpu(info->mkey_lease_period);
	end->mkey.protect = info->mkeyprot_resv_lmc >> 6;
	end->subnet_timeout = info->clientrereg_resv_subnetto & 0x1f;
	if (!info->mkey_violations)
		end->mkey.violations = 0;
	if (!info->pkey_violations)
		end->pkey_violations = 0;
	if (!info->qkey_violations)
		end->qkey_violations = 0;
	if (end->gid_prefix != be64_to_cpu(info->gid_prefix)) {
		end->gid_prefix = be64_to_cpu(info->gid_prefix);
		sf_event(end, IB_EVENT_GID_CHANGE);
	}
	sf_end_assign(end, be16_to_cpu(info->lid), info->mkeyprot_resv_lmc & 7,
		      be16_to_cpu(info->sm_lid), info->neighbormtu_mastersmsl & 0xf);
	if (info->clientrereg_resv_subnetto & CLIENT_REREGISTER)
		sf_event(end, IB_EVENT_CLIENT_REREGISTER);
}

static u16 store_port(struct sf_port *port, const struct ib_port_info *info)
{
	port->info.neighbormtu_mastersmsl = info->neighbormtu_mastersmsl & 0xf0;
	port->info.vl_high_limit = info->vl_high_limit;
	port->info.vlstallcnt_hoqlife = info->vlstallcnt_hoqlife;
	port->info.operationalvl_pei_peo_fpi_fpo = info->operationalvl_pei_peo_fpi_fpo;
	port->info.localphyerrors_overrunerrors = info->localphyerrors_overrunerrors;
	return sf_port_request_state(port, info->linkspeed_portstate & 0xf,
				     info->portphysstate_linkdown >> 4);
}

static u16 port_info(struct sf_packet *pkt, struct ib_port_info *info)
{
	u32 num = sf_modifier(pkt) & U8_MAX;
	struct sf_port *port = pkt->to;
	u16 status = 0;
	bool is_end;

	if (num > port->node->nports)
		return SF_STATUS_BAD_VALUE;
	if (num || sf_is_switch(port))
		port = &port->node->ports[num];
	is_end = port->end->port == port;
	if (sf_is_set(pkt)) {
		if (is_end)
			store_end(port->end, info);
		status = store_port(port, info);
	}
	show_port(port, info);
	info->local_port_num = pkt->to->num;
	if (is_end) {
		show_end(sf_planes_shown(port->end, pkt), info);
		info->mkey = cpu_to_be64(sf_sma_shown_mkey(pkt));
	}
	return status;
}

/* perfquery asks for the FEC mode before it reads the FEC counters. */
static u16 port_info_extended(struct sf_packet *pkt, u8 *data)
{
	u32 num = sf_modifier(pkt) & U8_MAX;
	struct sf_port *port = pkt->to;

	if (sf_is_set(pkt) || !(port->end->cap_mask & IB_PORT_CAP_MASK2_SUP))
		return SF_STATUS_BAD_ATTR;
	if (num > port->node->nports)
		return SF_STATUS_BAD_VALUE;
	if (num)
		port = &port->node->ports[num];
	put_unaligned_be32(FEC_MODE_SUPPORTED, data);
	put_unaligned_be16(sf_port_has_rs_fec(port) ? FEC_MODE_RS : 0, data + sizeof(u32));
	return 0;
}

/* Reads or writes the first block, which holds the whole table. */
void sf_sma_pkey_block(struct sf_end *end, __be16 *block, bool store)
{
	bool changed = false;
	u32 i;

	for (i = 0; store && i < SF_PKEYS; i++) {
		changed |= end->pkeys[i] != be16_to_cpu(block[i]);
		end->pkeys[i] = be16_to_cpu(block[i]);
	}
	memset(block, 0, IB_SMP_DATA_SIZE);
	for (i = 0; i < SF_PKEYS; i++)
		block[i] = cpu_to_be16(end->pkeys[i]);
	if (changed)
		sf_event(end, IB_EVENT_PKEY_CHANGE);
}

static u16 switch_info(struct sf_packet *pkt, u8 *data)
{
	struct sf_node *node = pkt->to->node;

	if (sf_is_set(pkt)) {
		memcpy(node->switch_info + SW_LFT_TOP, data + SW_LFT_TOP,
		       SW_LIDS_PER_PORT - SW_LFT_TOP);
		node->switch_info[SW_LIFE] &= 0xf8;
		if (data[SW_LIFE] & PORT_STATE_CHANGE)
			node->state_changed = false;
	}
	memcpy(data, node->switch_info, IB_SMP_DATA_SIZE);
	put_unaligned_be16(node->subnet->lft_cap, data + SW_LFT_CAP);
	put_unaligned_be16(MFT_CAP, data + SW_MFT_CAP);
	if (node->state_changed)
		data[SW_LIFE] |= PORT_STATE_CHANGE;
	if (pkt->to->end->cc.blocks)
		data[SW_CAPS] |= ENHANCED_PORT0;
	return 0;
}

static u16 forwarding_table(struct sf_packet *pkt, u8 *data)
{
	struct sf_node *node = pkt->to->node;
	u32 block = sf_modifier(pkt);

	if (block >= node->subnet->lft_cap / LFT_BLOCK)
		return SF_STATUS_BAD_VALUE;
	if (sf_is_set(pkt))
		memcpy(node->lft + block * LFT_BLOCK, data, LFT_BLOCK);
	memcpy(data, node->lft + block * LFT_BLOCK, LFT_BLOCK);
	return 0;
}

static u16 access(struct sf_packet *pkt, void *data)
{
	struct sf_port *port = pkt->to;

	switch (sf_hdr(pkt)->attr_id) {
	case IB_SMP_ATTR_NODE_DESC:
		memcpy(data, port->node->desc, sizeof(port->node->desc));
		return sf_is_set(pkt) ? SF_STATUS_BAD_ATTR : 0;
	case IB_SMP_ATTR_NODE_INFO:
		sf_sma_node_info(port, data);
		((struct ib_node_info *)data)->port_guid =
			cpu_to_be64(sf_planes_shown(port->end, pkt)->guid);
		return sf_is_set(pkt) ? SF_STATUS_BAD_ATTR : 0;
	case IB_SMP_ATTR_GUID_INFO:
		memset(data, 0, IB_SMP_DATA_SIZE);
		put_unaligned_be64(port->end->guid, data);
		return sf_modifier(pkt) ? SF_STATUS_BAD_VALUE : 0;
	case IB_SMP_ATTR_PORT_INFO:
		return port_info(pkt, data);
	case ATTR_PORT_INFO_EXT:
		return port_info_extended(pkt, data);
	case ATTR_VENDOR_PORT_INFO:	/* no FDR10 */
		return port->node->model ? 0 : SF_STATUS_BAD_ATTR;
	case IB_SMP_ATTR_PKEY_TABLE:
		if (sf_modifier(pkt))
			return SF_STATUS_BAD_VALUE;
		sf_sma_pkey_block(port->end, data, sf_is_set(pkt));
		return 0;
	case IB_SMP_ATTR_SWITCH_INFO:
		return sf_is_switch(port) ? switch_info(pkt, data) : SF_STATUS_BAD_ATTR;
	case IB_SMP_ATTR_LINEAR_FORWARD_TABLE:
		return sf_is_switch(port) ? forwarding_table(pkt, data) : SF_STATUS_BAD_ATTR;
	/* Nothing here depends on these: a Set is echoed and a Get reads zeros. */
	case IB_SMP_ATTR_SL_TO_VL_TABLE:
	case IB_SMP_ATTR_VL_ARB_TABLE:
	case IB_SMP_ATTR_MCAST_FORWARD_TABLE:
	case IB_SMP_ATTR_LED_INFO:
		return 0;
	default:
		return SF_STATUS_BAD_ATTR;
	}
}

enum sf_verdict sf_sma_process(struct sf_packet *pkt)
{
	u8 *data = pkt->mad + SF_DATA_OFFSET;

	if (sf_hdr(pkt)->class_version != 1)
		return sf_answer(pkt, SF_STATUS_BAD_VERSION);
	if (!sf_sma_admits(pkt))
		return SF_CONSUME;
	if (!sf_is_set(pkt))
		memset(data, 0, IB_SMP_DATA_SIZE);
	return sf_answer(pkt, access(pkt, data));
}
