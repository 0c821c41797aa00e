// SPDX-License-Identifier: GPL-2.0-only
/* The traps that nodes send by themselves; on InfiniBand, once each. */
#include "opa.h"

#define DETAILS		(SF_DATA_OFFSET + 10)
#define CC_VERSION	2
#define PATH_HOPS	30

static void put_notice(struct sf_packet *pkt, u8 type, u16 number)
{
	u8 *notice = pkt->mad + SF_DATA_OFFSET;

	notice[0] = type;
	notice[3] = sf_is_switch(pkt->from) ? RDMA_NODE_IB_SWITCH : RDMA_NODE_IB_CA;
	put_unaligned_be16(number, notice + 4);
	put_unaligned_be16(pkt->slid, notice + 6);
}

static struct sf_packet *new_trap(struct sf_end *end, u32 kind, u8 type, u16 number)
{
	struct sf_packet *pkt;

	if (!(end->fw_traps & kind) || !end->lid || !end->sm_lid)
		return NULL;
	pkt = sf_packet_new(end->port, end->sm_lid, 0);
	if (!pkt)
		return NULL;
	sf_packet_header(pkt, IB_MGMT_CLASS_SUBN_LID_ROUTED, 1, IB_MGMT_METHOD_TRAP,
			 SF_ATTR_NOTICE);
	put_notice(pkt, type, number);
	return pkt;
}

void sf_trap_link_change(struct sf_end *end)
{
	struct sf_packet *pkt;

	if (sf_is_opa(end->port)) {
		sf_opa_trap_link_change(end);
		return;
	}
	pkt = new_trap(end, SF_FW_TRAP_128, IB_NOTICE_TYPE_URGENT, 128);
	if (!pkt)
		return;
	put_unaligned_be16(end->lid, pkt->mad + DETAILS);
	sf_wire_send(pkt);
}

void sf_trap_local_change(struct sf_end *end, bool description)
{
	struct sf_packet *pkt;

	if (sf_is_opa(end->port)) {
		sf_opa_trap_local_change(end, description);
		return;
	}
	pkt = new_trap(end, SF_FW_TRAP_144, IB_NOTICE_TYPE_INFO, 144);
	if (!pkt)
		return;
	put_unaligned_be16(end->lid, pkt->mad + DETAILS + 2);
	pkt->mad[DETAILS + 5] = description;
	put_unaligned_be32(end->cap_mask, pkt->mad + DETAILS + 6);
	put_unaligned_be16(description, pkt->mad + DETAILS + 10);
	sf_wire_send(pkt);
}

void sf_trap_sys_guid(struct sf_end *end)
{
	struct sf_packet *pkt;

	if (sf_is_opa(end->port)) {
		sf_opa_trap_sys_guid(end);
		return;
	}
	pkt = new_trap(end, SF_FW_TRAP_145, IB_NOTICE_TYPE_INFO, 145);
	if (!pkt)
		return;
	put_unaligned_be16(end->lid, pkt->mad + DETAILS + 2);
	put_unaligned_be64(end->port->node->sys_guid, pkt->mad + DETAILS + 6);
	sf_wire_send(pkt);
}

/* Copies the way back of a directed SMP; returns the byte that describes it. */
u8 sf_trap_put_path(struct sf_packet *bad, u8 *path)
{
	u8 hops = ((struct ib_smp *)bad->mad)->hop_cnt, shown = min_t(u8, hops, PATH_HOPS);

	memcpy(path, sf_return_path(bad), shown);
	return IB_NOTICE_TRAP_DR_NOTICE | (shown < hops ? IB_NOTICE_TRAP_DR_TRUNC : 0) | shown;
}

void sf_trap_bad_mkey(struct sf_packet *bad)
{
	const struct ib_smp *smp = (struct ib_smp *)bad->mad;
	struct sf_packet *pkt;
	u8 *details;

	if (sf_is_opa(bad->to)) {
		sf_opa_trap_bad_mkey(bad);
		return;
	}
	pkt = new_trap(bad->to->end, SF_FW_TRAP_256, IB_NOTICE_TYPE_SECURITY, 256);
	if (!pkt)
		return;
	details = pkt->mad + DETAILS;
	put_unaligned_be16(bad->slid, details + 2);
	details[6] = smp->method;
	put_unaligned(smp->attr_id, (__be16 *)(details + 8));
	put_unaligned(smp->attr_mod, (__be32 *)(details + 10));
	put_unaligned(smp->mkey, (__be64 *)(details + 14));
	if (sf_is_directed(bad)) {
		put_unaligned(smp->dr_slid, (__be16 *)(details + 4));
		details[23] = sf_trap_put_path(bad, details + 24);
	}
	sf_wire_send(pkt);
}

void sf_trap_bad_key(const struct sf_packet *bad, bool qkey)
{
	struct sf_packet *pkt = new_trap(bad->to->end, qkey ? SF_FW_TRAP_258 : SF_FW_TRAP_257,
					 IB_NOTICE_TYPE_SECURITY, qkey ? 258 : 257);
	u8 *details;

	if (!pkt)
		return;
	details = pkt->mad + DETAILS;
	put_unaligned_be16(bad->slid, details + 2);
	put_unaligned_be16(bad->dlid, details + 4);
	put_unaligned_be32(qkey ? bad->qkey : bad->pkey, details + 6);
	put_unaligned_be32((u32)bad->sl << 28 | bad->sqp, details + 10);
	put_unaligned_be32(bad->dqp, details + 14);
	if (bad->has_grh) {
		memcpy(details + 18, &bad->grh.sgid, sizeof(union ib_gid));
		memcpy(details + 34, &bad->grh.dgid, sizeof(union ib_gid));
	}
	sf_wire_send(pkt);
}

static struct sf_packet *new_cc_trap(struct sf_end *end)
{
	const struct ib_class_port_info *info = &end->cc.info;
	struct sf_packet *pkt;
	union ib_gid gid;

	if (!info->trap_lid)
		return NULL;
	pkt = sf_packet_new(end->port, be16_to_cpu(info->trap_lid), 1);
	if (!pkt)
		return NULL;
	pkt->dqp = be32_to_cpu(info->trap_hlqp) & IB_QPN_MASK;
	pkt->qkey = be32_to_cpu(info->trap_qkey);
	pkt->pkey = be16_to_cpu(info->trap_pkey);
	pkt->sl = be32_to_cpu(info->trap_tcslfl) >> 20 & 0xf;
	memcpy(gid.raw, info->trap_gid, sizeof(gid));
	if (gid.global.interface_id)
		sf_packet_add_grh(pkt, &gid);
	sf_packet_header(pkt, IB_MGMT_CLASS_CONG_MGMT, CC_VERSION, IB_MGMT_METHOD_TRAP,
			 SF_ATTR_NOTICE);
	put_notice(pkt, IB_NOTICE_TYPE_SECURITY, 0);
	return pkt;
}

/* In the layout of OpenSM's ib_cc_notice_t. */
void sf_trap_bad_cc_key(const struct sf_packet *bad)
{
	struct sf_packet *pkt = new_cc_trap(bad->to->end);
	u8 *details;

	if (!pkt)
		return;
	details = pkt->mad + DETAILS;
	put_unaligned_be16(bad->slid, details);
	details[2] = sf_hdr(bad)->method;
	put_unaligned_be16(sf_attr(bad), details + 4);
	put_unaligned_be32(sf_modifier(bad), details + 8);
	put_unaligned_be32(bad->sqp, details + 12);
	memcpy(details + 16, bad->mad + SF_KEY_OFFSET, sizeof(u64));
	if (bad->has_grh)
		memcpy(details + 24, &bad->grh.sgid, sizeof(union ib_gid));
	sf_wire_send(pkt);
}
