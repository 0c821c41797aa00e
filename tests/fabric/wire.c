// SPDX-License-Identifier: GPL-2.0-only
/*
 * A packet's way from one port to another. Sending only queues it, and
 * sf_unlock() delivers the queue, so agents may send without recursion.
 */
#include "opa.h"

#define GRH_VERSION	(6 << 28)
#define GRH_NEXT_BTH	0x1b

static DEFINE_SPINLOCK(fabric_lock);
static LIST_HEAD(on_the_wire);

/* Returns a zeroed MAD of 256 bytes, between two QPs numbered @qp, or NULL. */
struct sf_packet *sf_packet_new(struct sf_port *from, u32 dlid, u32 qp)
{
	struct sf_packet *pkt;
	int index;

	pkt = kzalloc(struct_size(pkt, mad, sf_mad_size(from)), GFP_ATOMIC | __GFP_NOWARN);
	if (!pkt)
		return NULL;
	index = sf_pkey_index(from->end, IB_DEFAULT_PKEY_FULL);
	pkt->from = from;
	pkt->slid = from->end->lid;
	pkt->dlid = dlid;
	pkt->sqp = qp;
	pkt->dqp = qp;
	pkt->qkey = qp ? IB_QP1_QKEY : 0;
	pkt->pkey = index < 0 ? IB_DEFAULT_PKEY_PARTIAL : from->end->pkeys[index];
	pkt->len = IB_MGMT_MAD_SIZE;
	return pkt;
}

struct sf_packet *sf_packet_clone(const struct sf_packet *pkt)
{
	return kmemdup(pkt, struct_size(pkt, mad, sf_mad_size(pkt->from)),
		       GFP_ATOMIC | __GFP_NOWARN);
}

/* Starts a request of the fabric's own, with a fresh transaction id. */
void sf_packet_header(struct sf_packet *pkt, u8 class, u8 version, u8 method, u16 attr)
{
	struct ib_mad_hdr *hdr = sf_hdr(pkt);
	static u32 last_tid;

	hdr->base_version = version == OPA_SM_CLASS_VERSION ? OPA_MGMT_BASE_VERSION :
							      IB_MGMT_BASE_VERSION;
	hdr->mgmt_class = class;
	hdr->class_version = version;
	hdr->method = method;
	hdr->tid = cpu_to_be64(++last_tid);
	hdr->attr_id = cpu_to_be16(attr);
}

void sf_packet_add_grh(struct sf_packet *pkt, const union ib_gid *dgid)
{
	pkt->has_grh = true;
	pkt->grh.version_tclass_flow = cpu_to_be32(GRH_VERSION);
	pkt->grh.next_hdr = GRH_NEXT_BTH;
	pkt->grh.dgid = *dgid;
	sf_end_gid(pkt->from->end, &pkt->grh.sgid);
}

/* The entry that admits @pkey, a full one if there is a choice, or -ENOENT. */
int sf_pkey_index(const struct sf_end *end, u16 pkey)
{
	int i, found = -ENOENT;

	for (i = 0; (pkey & ~SF_PKEY_FULL) && i < SF_PKEYS; i++) {
		if (end->pkeys[i] == (pkey | SF_PKEY_FULL))
			return i;
		if ((end->pkeys[i] | SF_PKEY_FULL) == pkey && found < 0)
			found = i;
	}
	return found;
}

static void transmit(struct sf_packet *pkt)
{
	sf_stats_sent(pkt);
	sf_capture(pkt);
	if (!pkt->to) {
		sf_fabric.unroutable++;
		kfree(pkt);
	} else if (sf_fault_lost(pkt)) {
		sf_fabric.lost++;
		kfree(pkt);
	} else {
		list_add_tail(&pkt->link, &on_the_wire);
	}
}

/* A table is many packets in answer to one query. */
static bool is_sa_get_resp(const struct sf_packet *pkt)
{
	return sf_class_of(pkt) == SF_SA && sf_hdr(pkt)->method == IB_MGMT_METHOD_GET_RESP;
}

static void delay_over(struct sf_timer *timer)
{
	struct sf_packet *pkt = container_of(timer, struct sf_packet, delay);

	if (sf_class_of(pkt) == SF_CC)
		sf_fabric.cc_in_flight--;
	if (is_sa_get_resp(pkt))
		sf_fabric.sa_in_flight--;
	transmit(pkt);
}

static void transmit_after(struct sf_packet *pkt, u64 delay_us)
{
	if (!delay_us || sf_timers_stopping()) {
		transmit(pkt);
		return;
	}
	if (sf_class_of(pkt) == SF_CC && ++sf_fabric.cc_in_flight > sf_fabric.cc_max_in_flight)
		sf_fabric.cc_max_in_flight = sf_fabric.cc_in_flight;
	if (is_sa_get_resp(pkt) && ++sf_fabric.sa_in_flight > sf_fabric.sa_max_in_flight)
		sf_fabric.sa_max_in_flight = sf_fabric.sa_in_flight;
	sf_timer_init(&pkt->delay, delay_over);
	sf_timer_start(&pkt->delay, delay_us);
}

/* Takes over @pkt. A reply bears the delay of the whole round trip. */
void sf_wire_send(struct sf_packet *pkt)
{
	struct sf_packet *copy = NULL;
	bool twice = false;
	u64 delay_us = 0;

	if (sf_fault_dead(pkt->from->end, pkt)) {
		kfree(pkt);
		return;
	}
	if (sf_is_opa(pkt->from))
		sf_opa_leave(pkt);
	if (pkt->from->node->subnet->has_planes)
		sf_planes_translate(pkt);
	pkt->to = sf_route(pkt);
	if (ib_response_mad(sf_hdr(pkt))) {
		delay_us = sf_fault_delay_us(pkt);
		delay_us += sf_fault_mangle(pkt, &twice);
	}
	if (twice)
		copy = sf_packet_clone(pkt);
	transmit_after(pkt, delay_us);
	if (copy)
		transmit_after(copy, delay_us);
}

/* Addresses a received packet back to its sender. */
void sf_wire_turn(struct sf_packet *pkt)
{
	swap(pkt->from, pkt->to);
	swap(pkt->slid, pkt->dlid);
	swap(pkt->sqp, pkt->dqp);
	pkt->pkey = pkt->from->end->pkeys[pkt->pkey_index];
	pkt->qkey = pkt->dqp ? IB_QP1_QKEY : 0;
	if (pkt->has_grh) {
		pkt->grh.dgid = pkt->grh.sgid;
		sf_end_gid(pkt->from->end, &pkt->grh.sgid);
	}
}

static bool gid_admitted(const struct sf_packet *pkt)
{
	const struct sf_end *end = pkt->to->end;
	u64 prefix = be64_to_cpu(pkt->grh.dgid.global.subnet_prefix);
	u64 id = be64_to_cpu(pkt->grh.dgid.global.interface_id);

	if (!pkt->has_grh || (sf_is_opa(pkt->to) && ib_is_opa_gid(&pkt->grh.dgid)))
		return true;
	if (prefix != end->gid_prefix && prefix != SF_GID_PREFIX)
		return false;
	return id == end->guid || (id == IB_SA_WELL_KNOWN_GUID && (end->cap_mask & IB_PORT_SM));
}

static bool pkey_admitted(struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;
	int index;

	if (sf_is_opa(pkt->to))
		return sf_opa_arrive(pkt);
	index = sf_pkey_index(end, pkt->pkey);
	pkt->pkey_index = max(index, 0);
	if (index >= 0 || !pkt->dqp)
		return true;
	sf_count_up(&end->pkey_violations, U16_MAX);
	sf_trap_bad_key(pkt, false);
	return false;
}

/* Besides QP0 and QP1 a node has only the QP that it redirects to. */
static bool qp_admitted(struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;

	if (!pkt->dqp)
		return true;
	if (pkt->dqp != 1 && pkt->dqp != end->reply.redirect_qp)
		return false;
	if (pkt->qkey == (pkt->dqp == 1 ? IB_QP1_QKEY : end->reply.redirect_qkey))
		return true;
	if (sf_is_opa(pkt->to))
		return false;
	sf_count_up(&end->qkey_violations, U16_MAX);
	sf_trap_bad_key(pkt, true);
	return false;
}

/* A virtual function sees no SMP requests, and one of mlx4 no request without a GRH. */
static bool physical_function_takes(struct sf_packet *pkt)
{
	const struct sf_end *end = pkt->to->end;

	if (ib_response_mad(sf_hdr(pkt)))
		return false;
	if (end->mlx4 >= SF_MLX4_VF)
		return !pkt->has_grh;
	return end->post_eperm == SF_EPERM_SMI && !pkt->dqp;
}

static enum sf_verdict receive(struct sf_packet *pkt)
{
	enum sf_verdict verdict;

	if (pkt->to->state == IB_PORT_DOWN || sf_fault_dead(pkt->to->end, pkt) ||
	    !gid_admitted(pkt) || !pkey_admitted(pkt) || !qp_admitted(pkt))
		return SF_CONSUME;
	sf_stats_received(pkt);
	verdict = sf_fault_intercept(pkt);
	if (verdict != SF_PASS)
		return verdict;
	if (pkt->to->node->kind == SF_LOCAL && pkt->dqp <= 1 && !physical_function_takes(pkt) &&
	    !sf_is_further_plane(pkt->to)) {
		sf_verbs_receive(pkt);
		return SF_CONSUME;
	}
	return sf_agent_answer(pkt);
}

unsigned long sf_lock(void)
	__acquires(&fabric_lock)
{
	unsigned long flags;

	spin_lock_irqsave(&fabric_lock, flags);
	return flags;
}

void sf_unlock(unsigned long flags)
	__releases(&fabric_lock)
{
	struct sf_packet *pkt;

	while ((pkt = list_first_entry_or_null(&on_the_wire, struct sf_packet, link))) {
		list_del(&pkt->link);
		if (receive(pkt) == SF_REPLY) {
			sf_wire_turn(pkt);
			sf_wire_send(pkt);
		} else {
			kfree(pkt);
		}
	}
	spin_unlock_irqrestore(&fabric_lock, flags);
}
