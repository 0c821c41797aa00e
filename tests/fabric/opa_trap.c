// SPDX-License-Identifier: GPL-2.0-only
/*
 * The traps that Omni-Path nodes send by themselves. As in hfi1 they wait in a
 * queue, one goes out per SubnetTimeout, and it stays first until repressed.
 */
#include <rdma/opa_port_info.h>

#include "opa.h"

#define MAX_QUEUED		100
#define NODE_DESC_CHANGED	1
#define TIMEOUT_UNIT_NS		4096ULL

static void drop_first(struct sf_trap_queue *queue)
{
	struct sf_packet *first = list_first_entry(&queue->traps, struct sf_packet, link);

	list_del(&first->link);
	queue->len--;
	kfree(first);
}

static void send_first(struct sf_timer *timer)
{
	struct sf_end *end = container_of(timer, struct sf_end, trap_queue.timer);
	struct sf_trap_queue *queue = &end->trap_queue;
	struct sf_packet *copy;

	while (queue->len &&
	       (sf_timers_stopping() || !end->sm_lid || end->port->state != IB_PORT_ACTIVE))
		drop_first(queue);
	queue->pausing = queue->len;
	if (!queue->len)
		return;
	copy = sf_packet_clone(list_first_entry(&queue->traps, struct sf_packet, link));
	if (copy) {
		copy->dlid = end->sm_lid;
		sf_wire_send(copy);
	}
	sf_timer_start(timer, div_u64(TIMEOUT_UNIT_NS << end->subnet_timeout, NSEC_PER_USEC));
}

void sf_opa_trap_init(struct sf_end *end)
{
	INIT_LIST_HEAD(&end->trap_queue.traps);
	sf_timer_init(&end->trap_queue.timer, send_first);
}

void sf_opa_trap_repressed(const struct sf_packet *pkt)
{
	struct sf_trap_queue *queue = &pkt->to->end->trap_queue;
	struct sf_packet *first = list_first_entry_or_null(&queue->traps, struct sf_packet, link);

	if (first && sf_hdr(first)->tid == sf_hdr(pkt)->tid)
		drop_first(queue);
}

/* hfi1 leaves IssuerGID zero. */
void sf_opa_notice_init(struct sf_stl_notice *notice, const struct sf_end *end, u8 type, u16 number)
{
	*notice = (struct sf_stl_notice){
		.type = type,
		.producer[2] = sf_is_switch(end->port) ? RDMA_NODE_IB_SWITCH : RDMA_NODE_IB_CA,
		.number = cpu_to_be16(number),
		.issuer_lid = cpu_to_be32(end->lid),
	};
}

static void queue_trap(struct sf_end *end, u32 kind, const struct sf_stl_notice *notice)
{
	struct sf_trap_queue *queue = &end->trap_queue;
	struct sf_packet *pkt;

	if (!(end->fw_traps & kind) || queue->len == MAX_QUEUED)
		return;
	pkt = sf_packet_new(end->port, 0, 0);
	if (!pkt)
		return;
	pkt->pkey = IB_DEFAULT_PKEY_PARTIAL;
	sf_packet_header(pkt, IB_MGMT_CLASS_SUBN_LID_ROUTED, SF_STL_VERSION, IB_MGMT_METHOD_TRAP,
			 SF_ATTR_NOTICE);
	memcpy(sf_opa_smp_data(pkt), notice, sizeof(*notice));
	list_add_tail(&pkt->link, &queue->traps);
	queue->len++;
	if (!queue->pausing)
		send_first(&queue->timer);
}

/* One waiting trap 128 stands for any number of changes. */
void sf_opa_trap_link_change(struct sf_end *end)
{
	struct sf_stl_notice notice;

	if (end->trap_queue.len > 1)
		return;
	sf_opa_notice_init(&notice, end, IB_NOTICE_TYPE_URGENT, 128);
	put_unaligned_be32(end->lid, notice.details);
	queue_trap(end, SF_FW_TRAP_128, &notice);
}

/* hfi1 gives either the capability masks or the flag, never both. */
void sf_opa_trap_local_change(struct sf_end *end, bool description)
{
	struct sf_stl_notice notice;

	sf_opa_notice_init(&notice, end, IB_NOTICE_TYPE_INFO, 144);
	put_unaligned_be32(end->lid, notice.details);
	if (description) {
		put_unaligned_be16(NODE_DESC_CHANGED, notice.details + 12);
	} else {
		put_unaligned_be32(end->cap_mask, notice.details + 4);
		put_unaligned_be16(OPA_CAP_MASK3_IsSharedSpaceSupported, notice.details + 10);
	}
	queue_trap(end, SF_FW_TRAP_144, &notice);
}

void sf_opa_trap_sys_guid(struct sf_end *end)
{
	struct sf_stl_notice notice;

	sf_opa_notice_init(&notice, end, IB_NOTICE_TYPE_INFO, 145);
	put_unaligned_be64(end->port->node->sys_guid, notice.details);
	put_unaligned_be32(end->lid, notice.details + 8);
	queue_trap(end, SF_FW_TRAP_145, &notice);
}

/* hfi1 names its own LID here, not the offender's. */
void sf_opa_trap_bad_mkey(struct sf_packet *bad)
{
	const struct opa_smp *smp = (struct opa_smp *)bad->mad;
	struct sf_end *end = bad->to->end;
	struct sf_stl_notice notice;
	u8 *details = notice.details;

	sf_opa_notice_init(&notice, end, IB_NOTICE_TYPE_SECURITY, 256);
	put_unaligned_be32(end->lid, details);
	details[8] = smp->method;
	put_unaligned_be16(sf_attr(bad), details + 10);
	put_unaligned_be32(sf_modifier(bad), details + 12);
	put_unaligned_be64(be64_to_cpu(smp->mkey), details + 16);
	if (sf_is_directed(bad)) {
		put_unaligned_be32(be32_to_cpu(smp->route.dr.dr_slid), details + 4);
		details[9] = sf_trap_put_path(bad, details + 24);
	}
	queue_trap(end, SF_FW_TRAP_256, &notice);
}

void sf_opa_trap_bad_pkey(const struct sf_packet *bad)
{
	struct sf_stl_notice notice;
	u8 *details = notice.details;

	sf_opa_notice_init(&notice, bad->to->end, IB_NOTICE_TYPE_SECURITY, 257);
	put_unaligned_be32(bad->slid, details);
	put_unaligned_be32(bad->dlid, details + 4);
	put_unaligned_be32(bad->pkey, details + 8);
	details[12] = bad->sl << 3;
	put_unaligned_be32(bad->sqp, details + 48);
	put_unaligned_be32(bad->dqp, details + 52);
	queue_trap(bad->to->end, SF_FW_TRAP_257, &notice);
}
