// SPDX-License-Identifier: GPL-2.0-only
/* Faults of the wire (death, loss, delay) and of a node's replies. */
#include <rdma/ib_sa.h>

#include "softfab.h"

#define DEFAULT_LATE_MS		1500
#define DEFAULT_SHORT_LEN	32

u32 sf_random(u32 below)
{
	return reciprocal_scale(prandom_u32_state(&sf_fabric.random), below);
}

bool sf_fault_dead(const struct sf_end *end, const struct sf_packet *pkt)
{
	return end->wire.dead && sf_class_matches(end->wire.class, pkt);
}

static bool loses(const struct sf_wire_faults *faults, const struct sf_packet *pkt)
{
	return faults->loss && sf_class_matches(faults->class, pkt) &&
	       sf_random(100) < faults->loss;
}

bool sf_fault_lost(const struct sf_packet *pkt)
{
	return loses(&sf_fabric.wire, pkt) || loses(&pkt->from->end->wire, pkt) ||
	       (pkt->to->end != pkt->from->end && loses(&pkt->to->end->wire, pkt));
}

static u64 delay_of(const struct sf_wire_faults *faults, const struct sf_packet *pkt)
{
	return faults->delay_us && sf_class_matches(faults->class, pkt) ? faults->delay_us : 0;
}

u64 sf_fault_delay_us(const struct sf_packet *pkt)
{
	u64 delay = delay_of(&sf_fabric.wire, pkt) + delay_of(&pkt->from->end->wire, pkt);

	if (pkt->to && pkt->to->end != pkt->from->end)
		delay += delay_of(&pkt->to->end->wire, pkt);
	return delay;
}

static bool strikes(s32 *times)
{
	if (!*times)
		return false;
	if (*times > 0)
		--*times;
	return true;
}

static bool aimed_at(const struct sf_reply_faults *faults, const struct sf_packet *pkt, u8 method)
{
	return sf_class_matches(faults->class, pkt) &&
	       (!faults->method || !method || faults->method == method) &&
	       (!faults->attr || faults->attr == sf_attr(pkt));
}

/* The reply that redirects is a ClassPortInfo, whatever was asked. */
static enum sf_verdict redirect(struct sf_packet *pkt)
{
	const struct sf_end *end = pkt->to->end;
	const struct sf_reply_faults *faults = &end->reply;
	struct ib_class_port_info info = {
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = sf_hdr(pkt)->class_version,
		.redirect_tcslfl = cpu_to_be32(faults->redirect_sl << 20),
		.redirect_lid = cpu_to_be16(faults->redirect_lid ?: end->lid),
		.redirect_pkey = cpu_to_be16(faults->redirect_pkey),
		.redirect_qp = cpu_to_be32(faults->redirect_qp),
		.redirect_qkey = cpu_to_be32(faults->redirect_qkey),
	};
	u32 offset = sf_class_of(pkt) == SF_SA ? IB_MGMT_SA_HDR : SF_DATA_OFFSET;

	memset(pkt->mad + offset, 0, IB_MGMT_MAD_SIZE - offset);
	memcpy(pkt->mad + offset, &info, sizeof(info));
	sf_hdr(pkt)->attr_id = cpu_to_be16(SF_ATTR_CLASS_PORT_INFO);
	return sf_answer(pkt, IB_MGMT_MAD_STATUS_REDIRECT_REQD);
}

/* As NVIDIA's SA with sa_enhanced_trust_model. A wrong key is for the real SA to drop. */
static bool lacks_sa_key(const struct sf_packet *pkt)
{
	const struct ib_sa_mad *mad = (const void *)pkt->mad;

	if (!pkt->to->end->sa_wants_key || sf_class_of(pkt) != SF_SA || mad->sa_hdr.sm_key ||
	    ib_response_mad(&mad->mad_hdr) ||
	    (mad->rmpp_hdr.rmpp_rtime_flags & IB_MGMT_RMPP_FLAG_ACTIVE))
		return false;

	switch (sf_attr(pkt)) {
	case IB_SA_ATTR_CLASS_PORTINFO:
	case IB_SA_ATTR_INFORM_INFO:
	case IB_SA_ATTR_PATH_REC:
	case IB_SA_ATTR_MC_MEMBER_REC:
	case IB_SA_ATTR_SERVICE_REC:
	case IB_SA_ATTR_GUID_INFO_REC:
		return false;
	default:
		return true;
	}
}

/* Answers or drops a request before any agent sees it; else SF_PASS. */
enum sf_verdict sf_fault_intercept(struct sf_packet *pkt)
{
	struct sf_reply_faults *faults = &pkt->to->end->reply;

	if (lacks_sa_key(pkt))
		return SF_CONSUME;
	if (ib_response_mad(sf_hdr(pkt)) || !aimed_at(faults, pkt, sf_hdr(pkt)->method))
		return SF_PASS;
	faults->skipping = faults->skip;
	if (faults->skipping) {
		faults->skip--;
		return SF_PASS;
	}
	if (strikes(&faults->drop))
		return SF_CONSUME;
	if (strikes(&faults->busy))
		return sf_answer(pkt, IB_MGMT_MAD_STATUS_BUSY);
	if (strikes(&faults->reject))
		return sf_answer(pkt, faults->reject_status);
	if (pkt->dqp == 1 && strikes(&faults->redirect))
		return redirect(pkt);
	return SF_PASS;
}

/* Spoils a reply that has been routed; returns how much later it is to leave. */
u64 sf_fault_mangle(struct sf_packet *pkt, bool *twice)
{
	struct sf_reply_faults *faults = &pkt->from->end->reply;

	if (faults->skipping || !aimed_at(faults, pkt, pkt->request_method))
		return 0;
	*twice = strikes(&faults->twice);
	if (strikes(&faults->cut))
		pkt->len = min(pkt->len, faults->short_len);
	if (strikes(&faults->wrong_lid))
		pkt->slid += BIT(pkt->from->end->lmc);
	if (strikes(&faults->wrong_attr))
		sf_hdr(pkt)->attr_id ^= cpu_to_be16(1);
	if (strikes(&faults->wrong_mod))
		sf_hdr(pkt)->attr_mod ^= cpu_to_be32(1);
	return strikes(&faults->late) ? (u64)faults->late_ms * USEC_PER_MSEC : 0;
}

void sf_fault_heal(struct sf_end *end)
{
	end->wire = (struct sf_wire_faults){};
	end->reply = (struct sf_reply_faults){
		.class = SF_CC,
		.reject_status = SF_STATUS_BAD_VALUE,
		.late_ms = DEFAULT_LATE_MS,
		.short_len = DEFAULT_SHORT_LEN,
		.redirect_qp = 1,
		.redirect_qkey = IB_QP1_QKEY,
		.redirect_pkey = IB_DEFAULT_PKEY_FULL,
	};
	end->cc.mode = SF_CC_OK;
	end->pma = SF_PMA_OK;
	end->pma_delay_ms = 0;
	end->query_fails = false;
	end->lose_events = false;
	end->sa_wants_key = false;
	end->post_eperm = end->port->node->virtual ? SF_EPERM_SMI : SF_EPERM_NONE;
	end->fail_sends = false;
	sf_verbs_stall(end, false);
}
