// SPDX-License-Identifier: GPL-2.0-only
/* The sending side of RMPP, for the stand-in SA's tables. */
#include "opa.h"

#define SEGMENT_BYTES	(OPA_MGMT_MAD_SIZE - IB_MGMT_SA_HDR)
#define SA_HEADER_BYTES	(IB_MGMT_SA_HDR - IB_MGMT_RMPP_HDR)
#define RESEND_US	(200 * USEC_PER_MSEC)
#define TRIES		5

struct transfer {
	struct list_head link;
	struct sf_timer timer;
	struct sf_packet *headers;
	u8 *table;
	u32 len, segments, acked, sent, window_end, tries;
};

static LIST_HEAD(transfers);

static void finish(struct transfer *transfer)
{
	list_del(&transfer->link);
	sf_timer_stop(&transfer->timer);
	kfree(transfer->headers);
	kfree(transfer->table);
	kfree(transfer);
}

static void send_segment(const struct transfer *transfer, u32 number)
{
	struct sf_packet *pkt = sf_packet_clone(transfer->headers);
	u32 offset = (number - 1) * SEGMENT_BYTES, payload = 0;
	u32 bytes = min_t(u32, transfer->len - offset, SEGMENT_BYTES);
	u8 flags = IB_MGMT_RMPP_FLAG_ACTIVE;

	if (!pkt)
		return;
	if (number == transfer->segments) {
		flags |= IB_MGMT_RMPP_FLAG_LAST;
		payload = SA_HEADER_BYTES + bytes;
	}
	if (number == 1) {
		flags |= IB_MGMT_RMPP_FLAG_FIRST;
		payload = transfer->segments * SA_HEADER_BYTES + transfer->len;
	}
	((struct ib_rmpp_mad *)pkt->mad)->rmpp_hdr = (struct ib_rmpp_hdr){
		.rmpp_version = IB_MGMT_RMPP_VERSION,
		.rmpp_type = IB_MGMT_RMPP_TYPE_DATA,
		.rmpp_rtime_flags = flags,
		.seg_num = cpu_to_be32(number),
		.paylen_newwin = cpu_to_be32(payload),
	};
	memcpy(pkt->mad + IB_MGMT_SA_HDR, transfer->table + offset, bytes);
	pkt->len = round_up(IB_MGMT_SA_HDR + bytes, 8);
	sf_wire_send(pkt);
}

static void fill_window(struct transfer *transfer)
{
	while (transfer->sent < min(transfer->window_end, transfer->segments))
		send_segment(transfer, ++transfer->sent);
	sf_timer_start(&transfer->timer, RESEND_US);
}

static void resend(struct sf_timer *timer)
{
	struct transfer *transfer = container_of(timer, struct transfer, timer);

	if (++transfer->tries == TRIES || sf_timers_stopping()) {
		finish(transfer);
		return;
	}
	transfer->sent = transfer->acked;
	fill_window(transfer);
}

/* Takes over @table. @reply has a reply's MAD header and a request's addresses. */
void sf_opa_rmpp_send(const struct sf_packet *reply, u8 *table, u32 len)
{
	struct transfer *transfer = kzalloc(sizeof(*transfer), GFP_ATOMIC);

	if (!transfer) {
		kfree(table);
		return;
	}
	list_add(&transfer->link, &transfers);
	sf_timer_init(&transfer->timer, resend);
	transfer->table = table;
	transfer->len = len;
	transfer->segments = DIV_ROUND_UP(len, SEGMENT_BYTES) ?: 1;
	transfer->window_end = 1;
	transfer->headers = sf_packet_clone(reply);
	if (!transfer->headers) {
		finish(transfer);
		return;
	}
	sf_wire_turn(transfer->headers);
	fill_window(transfer);
}

static struct transfer *find_transfer(const struct sf_packet *ack)
{
	struct transfer *transfer;

	list_for_each_entry(transfer, &transfers, link)
		if (sf_hdr(transfer->headers)->tid == sf_hdr(ack)->tid &&
		    transfer->headers->dlid == ack->slid)
			return transfer;
	return NULL;
}

/* A STOP or an ABORT ends the transfer too. */
void sf_opa_rmpp_acked(const struct sf_packet *ack)
{
	const struct ib_rmpp_hdr *rmpp = &((struct ib_rmpp_mad *)ack->mad)->rmpp_hdr;
	struct transfer *transfer = find_transfer(ack);

	if (!transfer)
		return;
	transfer->acked = max(transfer->acked, be32_to_cpu(rmpp->seg_num));
	if (rmpp->rmpp_type != IB_MGMT_RMPP_TYPE_ACK || transfer->acked >= transfer->segments) {
		finish(transfer);
		return;
	}
	transfer->window_end = max(transfer->window_end, be32_to_cpu(rmpp->paylen_newwin));
	transfer->tries = 0;
	fill_window(transfer);
}
