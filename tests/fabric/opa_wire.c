// SPDX-License-Identifier: GPL-2.0-only
/*
 * Addresses and P_Keys as hfi1 treats them. A packet with a LID from 0xc000 up
 * has no GRH on the wire; the verbs interface carries such LIDs in one.
 */
#include "opa.h"

static bool is_permissive(u32 lid)
{
	return lid == SF_OPA_LID_PERMISSIVE;
}

static bool has_long_lids(const struct sf_packet *pkt)
{
	return !is_permissive(pkt->dlid) &&
	       (pkt->dlid >= SF_LID_UNICAST_END || pkt->slid >= SF_LID_UNICAST_END);
}

/* What hfi1_notify_new_ah() makes of an address. */
void sf_opa_complete_ah(const struct sf_end *end, struct rdma_ah_attr *attr)
{
	u32 dlid = rdma_ah_get_dlid(attr);
	bool is_long = (dlid >= SF_LID_UNICAST_END || end->lid >= SF_LID_UNICAST_END) &&
		       dlid != SF_LID_PERMISSIVE && !is_permissive(dlid);

	if ((is_long && !(attr->ah_flags & IB_AH_GRH)) || rdma_ah_get_make_grd(attr)) {
		rdma_ah_set_ah_flags(attr, IB_AH_GRH);
		rdma_ah_set_interface_id(attr, OPA_MAKE_ID(dlid));
		rdma_ah_set_subnet_prefix(attr, cpu_to_be64(end->gid_prefix));
	}
	if (ib_is_opa_gid(&attr->grh.dgid))
		dlid = opa_get_lid_from_gid(&attr->grh.dgid);
	else if (dlid == SF_LID_PERMISSIVE)
		dlid = SF_OPA_LID_PERMISSIVE;
	else if (dlid >= SF_LID_UNICAST_END && !is_permissive(dlid))
		dlid += opa_get_mcast_base(OPA_MCAST_NR) - SF_LID_UNICAST_END;
	rdma_ah_set_dlid(attr, dlid);
}

void sf_opa_leave(struct sf_packet *pkt)
{
	if (is_permissive(pkt->dlid)) {
		pkt->slid = SF_OPA_LID_PERMISSIVE;
	} else if (has_long_lids(pkt)) {
		pkt->has_grh = false;
		pkt->grh = (struct ib_grh){};
	}
}

/* For the management keys an exact match comes first: hfi1_lookup_pkey_idx(). */
static int pkey_index(const struct sf_end *end, u16 pkey)
{
	int i;

	for (i = 0; i < SF_PKEYS; i++)
		if (end->pkeys[i] == pkey)
			return i;
	if (pkey == IB_DEFAULT_PKEY_PARTIAL && !sf_is_switch(end->port))
		return -ENOENT;
	return sf_pkey_index(end, pkey);
}

/* An agent's reply goes out with the limited management key, or else with index 1. */
u16 sf_opa_reply_pkey_index(const struct sf_end *end)
{
	int index = pkey_index(end, IB_DEFAULT_PKEY_PARTIAL);

	return index < 0 ? 1 : index;
}

/* opa_smp_check() */
static bool smp_admitted(struct sf_packet *pkt)
{
	bool full = pkt->pkey == IB_DEFAULT_PKEY_FULL, admitted;

	switch (sf_hdr(pkt)->method) {
	case IB_MGMT_METHOD_GET_RESP:
	case IB_MGMT_METHOD_REPORT_RESP:
		admitted = true;
		break;
	case IB_MGMT_METHOD_TRAP:
		if (!(pkt->to->end->cap_mask & IB_PORT_SM))
			return false;
		admitted = true;
		break;
	default:
		admitted = full;
	}
	if (admitted && sf_is_smp(pkt) && (full || pkt->pkey == IB_DEFAULT_PKEY_PARTIAL))
		return true;
	sf_port_count(pkt->to, SF_RCV_CONSTRAINT, 1);
	return false;
}

/* hfi1_make_ext_grh() */
static void make_grh(struct sf_packet *pkt)
{
	pkt->has_grh = true;
	pkt->grh.hop_limit = 1;
	sf_end_gid(pkt->to->end, &pkt->grh.dgid);
	pkt->grh.sgid.global.subnet_prefix = pkt->grh.dgid.global.subnet_prefix;
	pkt->grh.sgid.global.interface_id = OPA_MAKE_ID(pkt->slid);
}

/* Checks the P_Key, unless the HFI has looped its own packet back. */
bool sf_opa_arrive(struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;
	int index = pkey_index(end, pkt->pkey);

	if (has_long_lids(pkt))
		make_grh(pkt);
	pkt->pkey_index = max(index, 0);
	if (pkt->from->end == end)
		return true;
	if (!pkt->dqp)
		return smp_admitted(pkt) && index >= 0;
	if (sf_pkey_index(end, pkt->pkey) >= 0)
		return index >= 0;
	sf_count_up(&end->pkey_violations, U16_MAX);
	sf_opa_trap_bad_pkey(pkt);
	return false;
}
