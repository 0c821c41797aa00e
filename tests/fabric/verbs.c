// SPDX-License-Identifier: GPL-2.0-only
/*
 * As much of the verbs as ib_mad uses: QP0 and QP1, their completion queue and
 * address handles. There is no DMA device, so an address is a kernel pointer.
 */
#include <rdma/ib_cache.h>

#include "opa.h"

#define QKEY_FROM_QP	BIT(31)

struct sf_pd {
	struct ib_pd ibpd;
};

struct sf_ah {
	struct ib_ah ibah;
	struct rdma_ah_attr attr;
	union ib_gid sgid;
};

struct sf_ring {
	u32 size, first, used;
};

struct sf_cq {
	struct ib_cq ibcq;
	struct sf_ring ring;
	struct ib_wc *entries;
	bool armed;
};

struct sf_recv {
	struct ib_cqe *cqe;
	u8 *buf;
	u32 len;
};

/* A send that waits in a stalled queue. */
struct sf_send {
	struct list_head node;
	struct ib_cqe *cqe;
	struct sf_packet *pkt;
};

struct sf_qp {
	struct ib_qp ibqp;
	struct sf_port *port;
	struct sf_qp **slot;
	u32 plane;
	struct sf_ring ring;
	struct sf_recv *recvs;
	struct list_head stalled;
};

#define to_ah(p) container_of(p, struct sf_ah, ibah)
#define to_cq(p) container_of(p, struct sf_cq, ibcq)
#define to_qp(p) container_of(p, struct sf_qp, ibqp)

static u32 ring_push(struct sf_ring *ring)
{
	return (ring->first + ring->used++) % ring->size;
}

static u32 ring_pop(struct sf_ring *ring)
{
	u32 index = ring->first;

	ring->first = (index + 1) % ring->size;
	ring->used--;
	return index;
}

/* Without a protection domain userspace can make no QP, whose addresses we would trust. */
static int sf_alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return udata ? -EOPNOTSUPP : 0;
}

static int sf_dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static struct ib_mr *sf_get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

#ifdef SF_HAVE_DMAH
static struct ib_mr *sf_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				    struct ib_dmah *dmah, struct ib_udata *udata)
#else
static struct ib_mr *sf_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				    struct ib_udata *udata)
#endif
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int sf_dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

static int sf_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct sf_port *port = sf_device_port(ibah->device, init->ah_attr->port_num);
	struct sf_ah *ah = to_ah(ibah);

	if (sf_is_opa(port) && init->ah_attr->sl >= SF_SLS)
		return -EINVAL;
	ah->attr = *init->ah_attr;
	if (ah->attr.grh.sgid_attr)
		ah->sgid = ah->attr.grh.sgid_attr->gid;
	ah->attr.grh.sgid_attr = NULL;
	if (sf_is_opa(port))
		sf_opa_complete_ah(port->end, &ah->attr);
	return 0;
}

static int sf_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_ah(ibah)->attr;
	return 0;
}

static int sf_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}

static int sf_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			struct SF_CREATE_CQ_DATA *unused)
{
	struct sf_cq *cq = to_cq(ibcq);

	ibcq->cqe = attr->cqe;
	cq->ring.size = attr->cqe;
	cq->entries = kvmalloc_array(attr->cqe, sizeof(*cq->entries), GFP_KERNEL);
	return cq->entries ? 0 : -ENOMEM;
}

static int sf_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	kvfree(to_cq(ibcq)->entries);
	return 0;
}

static int sf_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct sf_cq *cq = to_cq(ibcq);
	unsigned long flags = sf_lock();
	int n;

	for (n = 0; n < max && cq->ring.used; n++)
		wc[n] = cq->entries[ring_pop(&cq->ring)];
	sf_unlock(flags);
	return n;
}

static int sf_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags notify)
{
	struct sf_cq *cq = to_cq(ibcq);
	unsigned long flags = sf_lock();
	bool missed = cq->ring.used;

	cq->armed = true;
	sf_unlock(flags);
	return missed && (notify & IB_CQ_REPORT_MISSED_EVENTS);
}

static void complete_work(struct ib_cq *ibcq, const struct ib_wc *wc)
{
	struct sf_cq *cq = to_cq(ibcq);

	if (WARN_ONCE(cq->ring.used == cq->ring.size, "completion queue overrun"))
		return;
	cq->entries[ring_push(&cq->ring)] = *wc;
	if (cq->armed) {
		cq->armed = false;
		ibcq->comp_handler(ibcq, ibcq->cq_context);
	}
}

static int sf_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct sf_qp *qp = to_qp(ibqp);
	unsigned long flags;

	if (init->qp_type != IB_QPT_SMI && init->qp_type != IB_QPT_GSI)
		return -EOPNOTSUPP;
	qp->ring.size = init->cap.max_recv_wr;
	qp->recvs = kvmalloc_array(qp->ring.size, sizeof(*qp->recvs), GFP_KERNEL);
	if (!qp->recvs)
		return -ENOMEM;
	INIT_LIST_HEAD(&qp->stalled);
	ibqp->qp_num = init->qp_type == IB_QPT_GSI;
	qp->port = sf_device_port(ibqp->device, init->port_num);
	qp->plane = sf_device_of(ibqp->device)->smi_only ? init->port_num - 1 : 0;
	qp->slot = ibqp->qp_num ? &qp->port->end->gsi : &qp->port->end->smi[qp->plane];
	flags = sf_lock();
	*qp->slot = qp;
	sf_unlock(flags);
	return 0;
}

static int sf_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			struct ib_udata *udata)
{
	return 0;
}

static int sf_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct sf_qp *qp = to_qp(ibqp);
	unsigned long flags = sf_lock();

	*qp->slot = NULL;
	sf_unlock(flags);
	kvfree(qp->recvs);
	return 0;
}

#ifndef SF_HAVE_CORE_ALLOCATES_QP
static struct ib_qp *sf_alloc_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
				 struct ib_udata *udata)
{
	struct sf_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);
	int ret;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->ibqp.device = pd->device;
	ret = sf_create_qp(&qp->ibqp, init, udata);
	if (ret) {
		kfree(qp);
		return ERR_PTR(ret);
	}
	return &qp->ibqp;
}

static int sf_free_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	sf_destroy_qp(ibqp, udata);
	kfree(to_qp(ibqp));
	return 0;
}
#endif

static int sf_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr)
{
	struct sf_qp *qp = to_qp(ibqp);
	unsigned long flags = sf_lock();

	for (; wr && qp->ring.used < qp->ring.size; wr = wr->next)
		qp->recvs[ring_push(&qp->ring)] = (struct sf_recv){
			.cqe = wr->wr_cqe,
			.buf = (u8 *)(uintptr_t)wr->sg_list->addr,
			.len = wr->sg_list->length,
		};
	sf_unlock(flags);
	*bad_wr = wr;
	return wr ? -ENOMEM : 0;
}

/* A reply comes back on the plane that sent last; all else arrives on the first. */
static struct sf_qp *receiving_qp(const struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;

	if (pkt->dqp)
		return end->gsi;
	return end->smi[ib_response_mad(sf_hdr(pkt)) ? end->last_plane : 0];
}

void sf_verbs_receive(const struct sf_packet *pkt)
{
	struct sf_qp *qp = receiving_qp(pkt);
	struct sf_end *end = pkt->to->end;
	struct sf_recv *recv;
	struct ib_wc wc = {
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(struct ib_grh) + pkt->len,
		.src_qp = pkt->sqp,
		.slid = pkt->slid & U16_MAX,
		.wc_flags = pkt->has_grh ? IB_WC_GRH : 0,
		.pkey_index = pkt->pkey_index,
		.sl = pkt->sl,
		.dlid_path_bits = pkt->dlid & (BIT(end->lmc) - 1),
		.port_num = pkt->to->num,
	};

	if (!qp)
		return;
	if (!qp->ring.used) {
		end->rq_drops++;
		sf_fabric.rq_drops++;
		if (!pkt->dqp)
			sf_port_count(pkt->to, SF_VL15_DROPPED, 1);
		return;
	}
	recv = &qp->recvs[ring_pop(&qp->ring)];
	if (pkt->has_grh)
		memcpy(recv->buf, &pkt->grh, sizeof(pkt->grh));
	memcpy(recv->buf + sizeof(pkt->grh), pkt->mad,
	       min_t(u32, pkt->len, recv->len - sizeof(pkt->grh)));
	wc.wr_cqe = recv->cqe;
	wc.qp = &qp->ibqp;
	complete_work(qp->ibqp.recv_cq, &wc);
}

static void address(struct sf_packet *pkt, const struct ib_ud_wr *wr)
{
	const struct sf_ah *ah = to_ah(wr->ah);
	const struct ib_global_route *grh = &ah->attr.grh;
	const struct sf_end *end = pkt->from->end;

	pkt->dlid = rdma_ah_get_dlid(&ah->attr);
	pkt->slid |= rdma_ah_get_path_bits(&ah->attr) & (BIT(end->lmc) - 1);
	pkt->sl = ah->attr.sl & (sf_is_opa(pkt->from) ? SF_SLS - 1 : 0xf);
	pkt->dqp = wr->remote_qpn;
	pkt->pkey = wr->pkey_index < SF_PKEYS ? end->pkeys[wr->pkey_index] : 0;
	if (!(wr->remote_qkey & QKEY_FROM_QP))
		pkt->qkey = wr->remote_qkey;
	if (sf_is_directed(pkt) && pkt->dlid == SF_LID_PERMISSIVE)
		pkt->slid = SF_LID_PERMISSIVE;
	if (!(ah->attr.ah_flags & IB_AH_GRH))
		return;
	sf_packet_add_grh(pkt, &grh->dgid);
	pkt->grh.sgid = ah->sgid;
	pkt->grh.version_tclass_flow |= cpu_to_be32(grh->traffic_class << 20 | grh->flow_label);
	pkt->grh.hop_limit = grh->hop_limit;
}

static int gather(struct sf_packet *pkt, const struct ib_send_wr *wr)
{
	const struct ib_sge *sge;

	pkt->len = 0;
	for (sge = wr->sg_list; sge < wr->sg_list + wr->num_sge; sge++) {
		if (sge->length > sf_mad_size(pkt->from) - pkt->len)
			return -EINVAL;
		memcpy(pkt->mad + pkt->len, (void *)(uintptr_t)sge->addr, sge->length);
		pkt->len += sge->length;
	}
	return 0;
}

/* Follows mlx4_ib_multiplex_mad(), which runs after the function's send has completed. */
static bool hypervisor_drops(const struct sf_packet *pkt)
{
	struct sf_end *end = pkt->from->end;

	if (end->mlx4 < SF_MLX4_VF || sf_class_of(pkt) == SF_SA ||
	    (sf_is_smp(pkt) && end->mlx4 == SF_MLX4_VF_SMI))
		return false;
	end->vf_refusals++;
	return true;
}

static void transmit(struct sf_qp *qp, struct ib_cqe *cqe, struct sf_packet *pkt)
{
	struct ib_wc wc = { .wr_cqe = cqe, .opcode = IB_WC_SEND, .qp = &qp->ibqp };

	if (qp->port->end->fail_sends)
		wc.status = IB_WC_LOC_QP_OP_ERR;
	complete_work(qp->ibqp.send_cq, &wc);
	if (wc.status || hypervisor_drops(pkt))
		kfree(pkt);
	else
		sf_wire_send(pkt);
}

static int hold_back(struct sf_qp *qp, struct ib_cqe *cqe, struct sf_packet *pkt)
{
	struct sf_send *send = kmalloc(sizeof(*send), GFP_ATOMIC);

	if (!send) {
		kfree(pkt);
		return -ENOMEM;
	}
	send->cqe = cqe;
	send->pkt = pkt;
	list_add_tail(&send->node, &qp->stalled);
	return 0;
}

static void resume(struct sf_qp *qp)
{
	struct sf_send *send, *next;

	if (!qp)
		return;
	list_for_each_entry_safe(send, next, &qp->stalled, node) {
		transmit(qp, send->cqe, send->pkt);
		list_del(&send->node);
		kfree(send);
	}
}

/* ib_mad waits for every send, so a stall must end before its agent can go. */
void sf_verbs_stall(struct sf_end *end, bool stall)
{
	unsigned int plane;

	end->stall_sends = stall;
	if (stall)
		return;
	resume(end->gsi);
	for (plane = 0; plane < ARRAY_SIZE(end->smi); plane++)
		resume(end->smi[plane]);
}

static int post_one(struct sf_qp *qp, const struct ib_send_wr *wr)
{
	struct sf_end *end = qp->port->end;
	struct sf_packet *pkt;

	if (end->post_eperm && (!qp->ibqp.qp_num || end->post_eperm == SF_EPERM_ALL)) {
		end->vf_refusals++;
		return -EPERM;
	}
	pkt = sf_packet_new(qp->port, 0, qp->ibqp.qp_num);
	if (!pkt)
		return -ENOMEM;
	if (gather(pkt, wr)) {
		kfree(pkt);
		return -EINVAL;
	}
	address(pkt, ud_wr(wr));
	if (!qp->ibqp.qp_num)
		end->last_plane = qp->plane;
	if (end->stall_sends)
		return hold_back(qp, wr->wr_cqe, pkt);
	transmit(qp, wr->wr_cqe, pkt);
	return 0;
}

static int sf_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			const struct ib_send_wr **bad_wr)
{
	unsigned long flags = sf_lock();
	int ret = 0;

	for (; wr; wr = wr->next) {
		ret = post_one(to_qp(ibqp), wr);
		if (ret)
			break;
	}
	sf_unlock(flags);
	*bad_wr = wr;
	return ret;
}

const struct ib_device_ops sf_verbs_ops = {
	.alloc_pd = sf_alloc_pd,
	.dealloc_pd = sf_dealloc_pd,
	.get_dma_mr = sf_get_dma_mr,
	.reg_user_mr = sf_reg_user_mr,
	.dereg_mr = sf_dereg_mr,
	.create_ah = sf_create_ah,
#ifdef SF_HAVE_CREATE_USER_AH
	.create_user_ah = sf_create_ah,
#endif
	.query_ah = sf_query_ah,
	.destroy_ah = sf_destroy_ah,
	.create_cq = sf_create_cq,
	.destroy_cq = sf_destroy_cq,
	.poll_cq = sf_poll_cq,
	.req_notify_cq = sf_req_notify_cq,
	.modify_qp = sf_modify_qp,
	.post_recv = sf_post_recv,
	.post_send = sf_post_send,

	INIT_RDMA_OBJ_SIZE(ib_ah, sf_ah, ibah),
	INIT_RDMA_OBJ_SIZE(ib_cq, sf_cq, ibcq),
	INIT_RDMA_OBJ_SIZE(ib_pd, sf_pd, ibpd),

#ifdef SF_HAVE_CORE_ALLOCATES_QP
	.create_qp = sf_create_qp,
	.destroy_qp = sf_destroy_qp,
	INIT_RDMA_OBJ_SIZE(ib_qp, sf_qp, ibqp),
#else
	.create_qp = sf_alloc_qp,
	.destroy_qp = sf_free_qp,
#endif
};
