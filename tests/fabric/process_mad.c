// SPDX-License-Identifier: GPL-2.0-only
/* How ib_core reaches the agents of a local HCA. */
#include <linux/delay.h>
#include <rdma/ib_pma.h>

#include "opa.h"

/* An SMP that goes no hops never meets the wire, so it is counted and spoilt here. */
static enum sf_verdict process_zero_hop(struct sf_packet *pkt)
{
	enum sf_verdict verdict;

	/* A virtual function without an SMI may not ask its own agent either. */
	if (pkt->to->end->post_eperm || pkt->to->end->mlx4 == SF_MLX4_VF) {
		pkt->to->end->vf_refusals++;
		return SF_FAIL;
	}

	sf_stats_sent(pkt);
	sf_stats_received(pkt);
	sf_capture(pkt);
	if (sf_fault_dead(pkt->to->end, pkt))
		return SF_CONSUME;
	verdict = sf_fault_intercept(pkt);
	if (verdict == SF_PASS)
		verdict = sf_agent_process(pkt);
	if (verdict == SF_REPLY) {
		sf_stats_sent(pkt);
		sf_capture(pkt);
	}
	return verdict;
}

static void describe(struct sf_packet *pkt, const struct ib_wc *wc, const struct ib_grh *grh)
{
	pkt->to = pkt->from;
	pkt->slid = wc ? wc->slid : SF_LID_PERMISSIVE;
	pkt->local = !grh;
	if (!wc)
		return;
	if (sf_is_stl(pkt) && sf_is_opa(pkt->to))
		pkt->len = clamp_t(u32, wc->byte_len - sizeof(*grh), IB_MGMT_MAD_HDR,
				   OPA_MGMT_MAD_SIZE);
	pkt->sqp = wc->src_qp;
	pkt->sl = wc->sl;
	pkt->pkey_index = wc->pkey_index;
	pkt->pkey = wc->pkey_index < SF_PKEYS ? pkt->to->end->pkeys[wc->pkey_index] : 0;
	pkt->has_grh = grh && (wc->wc_flags & IB_WC_GRH);
	if (pkt->has_grh)
		pkt->grh = *grh;
}

/* For a virtual function mlx4 writes the four traffic counts and nothing else. */
static void copy_reply(void *out, const struct sf_packet *pkt)
{
	size_t first = SF_DATA_OFFSET + offsetof(struct ib_pma_portcounters, port_xmit_data);
	bool flow_only = pkt->to->end->pma == SF_PMA_FLOW_ONLY || pkt->to->end->mlx4 >= SF_MLX4_VF;

	if (pkt->local && flow_only && sf_class_of(pkt) == SF_PM &&
	    sf_hdr(pkt)->attr_id == IB_PMA_PORT_COUNTERS)
		memcpy(out + first, pkt->mad + first, 4 * sizeof(__be32));
	else
		memcpy(out, pkt->mad, sf_is_stl(pkt) ? sf_mad_size(pkt->to) : IB_MGMT_MAD_SIZE);
}

int sf_process_mad(struct ib_device *ibdev, int mad_flags, sf_port_num num, const struct ib_wc *wc,
		   const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		   size_t *out_size, u16 *out_pkey_index)
{
	static const int results[] = {
		[SF_PASS] = IB_MAD_RESULT_SUCCESS,
		[SF_REPLY] = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY,
		[SF_CONSUME] = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED,
		[SF_FAIL] = IB_MAD_RESULT_FAILURE,
	};
	static union {
		struct sf_packet pkt;
		u8 room[sizeof(struct sf_packet) + OPA_MGMT_MAD_SIZE];
	} scratch;	/* under the lock */
	struct sf_port *port = sf_device_port(ibdev, num);
	bool stl = sf_is_opa(port) && in->mad_hdr.base_version == OPA_MGMT_BASE_VERSION;
	struct sf_packet *pkt = &scratch.pkt;
	u32 delay_ms = READ_ONCE(port->end->pma_delay_ms);
	enum sf_verdict verdict;
	unsigned long flags;

	/* Real drivers wait for their firmware here. */
	might_sleep();
	if (delay_ms && in->mad_hdr.mgmt_class == IB_MGMT_CLASS_PERF_MGMT)
		msleep(delay_ms);
	if (WARN_ONCE(stl && !wc, "hfi1 would have followed a NULL work completion"))
		return IB_MAD_RESULT_FAILURE;
	if (stl)
		*out_pkey_index = sf_opa_reply_pkey_index(port->end);
	if (in->mad_hdr.method & IB_MGMT_METHOD_RESP)
		return IB_MAD_RESULT_SUCCESS;

	flags = sf_lock();
	*pkt = (struct sf_packet){ .from = port, .dlid = port->end->lid, .len = sizeof(*in) };
	memcpy(pkt->mad, (const void *)in, stl ? OPA_MGMT_MAD_SIZE : sizeof(*in));
	describe(pkt, wc, grh);
	pkt->plane = sf_device_of(ibdev)->smi_only ? num : 0;
	pkt->ignore_mkey = mad_flags & IB_MAD_IGNORE_MKEY;
	verdict = pkt->local && sf_is_smp(pkt) ? process_zero_hop(pkt) : sf_agent_process(pkt);
	if (verdict == SF_REPLY)
		copy_reply(out, pkt);
	if (stl)
		*out_size = pkt->len;
	sf_unlock(flags);
	return results[verdict];
}
