// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which of an Omni-Path node's agents gets a MAD; follows hfi1_process_mad().
 * An agent returns the length of its reply's data, or minus a MAD status.
 */
#include "opa.h"

#define REPLY_ALIGN	8

u8 *sf_opa_smp_data(const struct sf_packet *pkt)
{
	return opa_get_smp_data((struct opa_smp *)pkt->mad);
}

static enum sf_verdict answer(struct sf_packet *pkt, const u8 *data, int result)
{
	pkt->len = round_up(data - pkt->mad + max(result, 0), REPLY_ALIGN);
	return sf_answer(pkt, max(-result, 0));
}

/* hfi1 sees only 16 bits of the source LID here. */
static bool is_local(const struct sf_packet *pkt)
{
	if (sf_is_directed(pkt))
		return !((struct opa_smp *)pkt->mad)->hop_cnt;
	return (pkt->local ? pkt->slid : pkt->slid & U16_MAX) == pkt->to->end->lid;
}

static bool is_management_key(u16 pkey)
{
	return (pkey | SF_PKEY_FULL) == IB_DEFAULT_PKEY_FULL;
}

static u16 table_pkey(const struct sf_packet *pkt)
{
	return pkt->pkey_index < SF_PKEYS ? pkt->to->end->pkeys[pkt->pkey_index] : 0;
}

static enum sf_verdict process_congestion(struct sf_packet *pkt, u8 *data, u32 room)
{
	u32 mode = pkt->to->end->cc.mode;

	if (!sf_is_set(pkt))
		memset(data, 0, room);
	if (mode == SF_CC_SILENT)
		return SF_CONSUME;
	if (mode == SF_CC_NONE)
		return answer(pkt, data, -SF_STATUS_BAD_ATTR);
	if (mode == SF_CC_ECHO && sf_is_set(pkt))
		return sf_answer(pkt, 0);
	return answer(pkt, data, sf_opa_cc_access(pkt, data, room, sf_is_set(pkt)));
}

static enum sf_verdict process_smp(struct sf_packet *pkt)
{
	u32 room = opa_get_smp_data_size((struct opa_smp *)pkt->mad);
	u8 *data = sf_opa_smp_data(pkt);

	if (is_local(pkt) && !is_management_key(table_pkey(pkt))) {
		sf_port_count(pkt->to, SF_RCV_CONSTRAINT, 1);
		return SF_FAIL;
	}
	if (sf_hdr(pkt)->class_version != SF_STL_VERSION)
		return sf_answer(pkt, SF_STATUS_BAD_VERSION);
	if (!sf_is_get_or_set(pkt) && sf_hdr(pkt)->method != IB_MGMT_METHOD_TRAP_REPRESS)
		return SF_PASS;
	if (!sf_sma_admits(pkt))
		return SF_FAIL;
	if (!sf_is_get_or_set(pkt)) {
		sf_opa_trap_repressed(pkt);
		return pkt->to->end->pass_repress ? SF_PASS : SF_CONSUME;
	}
	if (sf_hdr(pkt)->attr_id == IB_SMP_ATTR_SM_INFO)
		return SF_PASS;
	if (sf_class_of(pkt) == SF_CC)
		return process_congestion(pkt, data, room);
	return answer(pkt, data, sf_opa_sma_access(pkt, data, room));
}

/* hfi1_pkey_validation_pma() */
static bool pma_admits(const struct sf_packet *pkt)
{
	const struct sf_end *end = pkt->to->end;
	int best = sf_pkey_index(end, IB_DEFAULT_PKEY_FULL);
	u16 pkey = table_pkey(pkt);

	if (!is_local(pkt) && !is_management_key(pkey))
		return false;
	return pkey != IB_DEFAULT_PKEY_PARTIAL || end->pkeys[best] != IB_DEFAULT_PKEY_FULL;
}

static enum sf_verdict process_pma(struct sf_packet *pkt)
{
	u8 *data = pkt->mad + IB_MGMT_MAD_HDR;
	int result;

	if (!pma_admits(pkt))
		return SF_FAIL;
	if (sf_hdr(pkt)->class_version != SF_STL_VERSION)
		return sf_answer(pkt, SF_STATUS_BAD_VERSION);
	if (!sf_is_get_or_set(pkt))
		return SF_PASS;
	result = sf_opa_pma_access(pkt, data);
	return pkt->to->end->pma == SF_PMA_FAIL ? SF_FAIL : answer(pkt, data, result);
}

/* Of InfiniBand's attributes hfi1 has NodeInfo and the counters, to read only. */
static enum sf_verdict process_ib(struct sf_packet *pkt)
{
	bool pma = sf_hdr(pkt)->mgmt_class == IB_MGMT_CLASS_PERF_MGMT;

	if (!sf_is_get_or_set(pkt) || (!pma && !sf_is_smp(pkt)))
		return SF_PASS;
	if (sf_is_set(pkt) || (!pma && sf_hdr(pkt)->attr_id != IB_SMP_ATTR_NODE_INFO))
		return sf_answer(pkt, SF_STATUS_BAD_ATTR);
	return pma ? sf_pma_process(pkt) : sf_sma_process(pkt);
}

static enum sf_verdict process_stl(struct sf_packet *pkt)
{
	if (sf_is_smp(pkt))
		return process_smp(pkt);
	return sf_hdr(pkt)->mgmt_class == IB_MGMT_CLASS_PERF_MGMT ? process_pma(pkt) : SF_PASS;
}

enum sf_verdict sf_opa_process(struct sf_packet *pkt)
{
	enum sf_verdict verdict;

	if (pkt->to->end == sf_opa_manager()) {
		if (sf_hdr(pkt)->mgmt_class == IB_MGMT_CLASS_SUBN_ADM)
			return sf_opa_sa_process(pkt);
		if (sf_is_smp(pkt) && sf_hdr(pkt)->method == IB_MGMT_METHOD_TRAP)
			return sf_opa_sm_trap(pkt);
	}
	if (!sf_is_stl(pkt))
		return process_ib(pkt);
	verdict = process_stl(pkt);
	if (verdict == SF_REPLY && !sf_is_switch(pkt->to))
		pkt->pkey_index = sf_opa_reply_pkey_index(pkt->to->end);
	return verdict;
}
