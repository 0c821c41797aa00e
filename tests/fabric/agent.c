// SPDX-License-Identifier: GPL-2.0-only
/* Which of a node's agents gets a MAD, and what the agents have in common. */
#include "opa.h"

/* Turns the header of a request into that of its reply. */
enum sf_verdict sf_answer(struct sf_packet *pkt, u16 status)
{
	struct ib_mad_hdr *hdr = sf_hdr(pkt);

	pkt->request_method = hdr->method;
	if (hdr->method == IB_MGMT_METHOD_TRAP)
		hdr->method = IB_MGMT_METHOD_TRAP_REPRESS;
	else if (hdr->method == IB_MGMT_METHOD_SET)
		hdr->method = IB_MGMT_METHOD_GET_RESP;
	else
		hdr->method |= IB_MGMT_METHOD_RESP;
	hdr->status = cpu_to_be16(status);
	if (sf_is_directed(pkt))
		hdr->status |= IB_SMP_DIRECTION;
	return SF_REPLY;
}

/* A violation starts the lease; when that runs out, protection ends. */
bool sf_key_admits(struct sf_key *key, const struct sf_packet *pkt, u32 guard_gets_from)
{
	if (key->lease_end && ktime_get_seconds() >= key->lease_end) {
		key->lease_end = 0;
		key->protect = 0;
	}
	if (!key->value || key->value == get_unaligned_be64(pkt->mad + SF_KEY_OFFSET)) {
		key->lease_end = 0;
		return true;
	}
	if (sf_hdr(pkt)->method == IB_MGMT_METHOD_GET && key->protect < guard_gets_from)
		return true;
	sf_count_up(&key->violations, U16_MAX);
	if (key->lease_s && !key->lease_end)
		key->lease_end = ktime_get_seconds() + key->lease_s;
	return false;
}

/* What an adapter's firmware does with a MAD; follows mlx5_ib_process_mad(). */
enum sf_verdict sf_agent_process(struct sf_packet *pkt)
{
	const struct ib_mad_hdr *hdr = sf_hdr(pkt);

	if (sf_is_opa(pkt->to))
		return sf_opa_process(pkt);
	if (hdr->method == IB_MGMT_METHOD_TRAP && !pkt->slid)
		return SF_CONSUME;
	if (sf_is_smp(pkt) && hdr->method == IB_MGMT_METHOD_TRAP_REPRESS)
		return sf_sma_admits(pkt) && pkt->to->end->pass_repress ? SF_PASS : SF_CONSUME;
	if (!sf_is_get_or_set(pkt))
		return SF_PASS;
	if (sf_is_smp(pkt))
		return hdr->attr_id == IB_SMP_ATTR_SM_INFO ? SF_PASS : sf_sma_process(pkt);
	if (hdr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT)
		return sf_pma_process(pkt);
	if (hdr->mgmt_class == IB_MGMT_CLASS_CONG_MGMT)
		return sf_cca_process(pkt);
	if (hdr->mgmt_class == SF_CLASS_NVIDIA)
		return sf_registers_process(pkt);
	return SF_PASS;
}

/* A node without an ib_device: its firmware, then what ib_mad would do. */
enum sf_verdict sf_agent_answer(struct sf_packet *pkt)
{
	enum sf_verdict verdict;

	if (pkt->len < IB_MGMT_MAD_HDR || sf_is_smp(pkt) == !!pkt->dqp ||
	    (sf_hdr(pkt)->base_version != IB_MGMT_BASE_VERSION &&
	     !(sf_is_stl(pkt) && sf_is_opa(pkt->to))))
		return SF_CONSUME;
	verdict = sf_agent_process(pkt);
	if (verdict != SF_PASS)
		return verdict;
	if (sf_is_get_or_set(pkt))
		return sf_answer(pkt, SF_STATUS_BAD_ATTR);
	if (sf_hdr(pkt)->method == IB_MGMT_METHOD_REPORT && pkt->to->end->answer_reports)
		return sf_answer(pkt, 0);
	if (sf_hdr(pkt)->method == IB_MGMT_METHOD_REPORT_RESP)
		sf_burst_answered(pkt);
	return SF_CONSUME;
}
