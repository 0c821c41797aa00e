// SPDX-License-Identifier: GPL-2.0-only
/*
 * Subscriptions and Reports as opa-fm has them: a subscription is known by its
 * sender, trap number, producer, QP and response time alone, and neither its
 * GID nor its LID range filters anything.
 */
#include <rdma/ib_sa.h>

#include "opa.h"

#define MAX_SUBSCRIPTIONS	128
#define ANY			0xffff
#define ANY_PRODUCER		0xffffff
#define TYPE_SECURITY		2
#define REPORT_TRIES		4
#define RESEND_US		(250 * USEC_PER_MSEC)

struct inform_info {
	u8 gid[16];
	__be32 lid_begin, lid_end;
	u8 generic, subscribe;
	__be16 type, reserved, number;
	__be32 qp_resp_time, producer;
};

struct subscription {
	struct_group(identity,
		     u32 lid, qp_resp_time, producer;
		     u16 pkey, number;
	);
	u16 type;
	bool generic;
	struct inform_info info;
};

struct inform_record {
	__be32 lid;
	__be16 number, reserved;
	struct inform_info info;
};

struct report {
	struct list_head link;
	struct sf_timer timer;
	struct sf_packet *pkt;
	u32 tries;
};

static struct subscription subscriptions[MAX_SUBSCRIPTIONS];
static LIST_HEAD(reports);

static struct subscription *find(const struct subscription *wanted)
{
	u32 i;

	for (i = 0; i < sf_fabric.opa_subscriptions; i++)
		if (!memcmp(&subscriptions[i].identity, &wanted->identity,
			    sizeof(wanted->identity)))
			return &subscriptions[i];
	return NULL;
}

static u16 subscribe(const struct subscription *wanted, u64 key)
{
	struct subscription *slot = find(wanted);

	if (wanted->type == TYPE_SECURITY && key != sf_fabric.opa_sa_key)
		return SF_SA_STATUS_INVALID;
	if (!slot && sf_fabric.opa_subscriptions == MAX_SUBSCRIPTIONS)
		return SF_SA_STATUS_NO_RESOURCES;
	if (!slot)
		slot = &subscriptions[sf_fabric.opa_subscriptions++];
	*slot = *wanted;
	return 0;
}

static u16 unsubscribe(const struct subscription *wanted)
{
	struct subscription *slot = find(wanted);

	if (!slot)
		return SF_SA_STATUS_NO_RECORDS;
	*slot = subscriptions[--sf_fabric.opa_subscriptions];
	return 0;
}

/* Subscribing takes the sender's QP; unsubscribing must name it. */
u16 sf_opa_inform_set(struct sf_packet *pkt)
{
	struct ib_sa_mad *mad = (struct ib_sa_mad *)pkt->mad;
	struct inform_info *info = (struct inform_info *)(pkt->mad + IB_MGMT_SA_HDR);
	struct subscription wanted = {
		.lid = pkt->slid,
		.qp_resp_time = be32_to_cpu(info->qp_resp_time),
		.producer = be32_to_cpu(info->producer) & ANY_PRODUCER,
		.pkey = pkt->pkey,
		.number = be16_to_cpu(info->number),
		.type = be16_to_cpu(info->type),
		.generic = info->generic,
	};
	u16 status = SF_SA_STATUS_INVALID;

	if (info->subscribe == 1) {
		wanted.qp_resp_time = pkt->sqp << 8 | (wanted.qp_resp_time & 0x1f);
		info->qp_resp_time = cpu_to_be32(wanted.qp_resp_time);
		wanted.info = *info;
		status = subscribe(&wanted, be64_to_cpu(mad->sa_hdr.sm_key));
	} else if (!info->subscribe) {
		status = unsubscribe(&wanted);
	}
	if (status)
		info->subscribe = 0;
	return status;
}

/* The InformInfoRecords of the port at @lid, to be freed; or NULL without memory. */
u8 *sf_opa_inform_table(u32 lid, u32 *count)
{
	struct inform_record *table = kcalloc(MAX_SUBSCRIPTIONS, sizeof(*table), GFP_ATOMIC);
	u32 i;

	BUILD_BUG_ON(sizeof(*table) != SF_STL_INFORM_RECORD_BYTES);
	*count = 0;
	for (i = 0; table && i < sf_fabric.opa_subscriptions; i++)
		if (subscriptions[i].lid == lid)
			table[(*count)++] = (struct inform_record){
				.lid = cpu_to_be32(lid),
				.number = cpu_to_be16(i),
				.info = subscriptions[i].info,
			};
	return (u8 *)table;
}

void sf_opa_inform_forget(void)
{
	sf_fabric.opa_subscriptions = 0;
}

static void finish(struct report *report)
{
	list_del(&report->link);
	sf_timer_stop(&report->timer);
	kfree(report->pkt);
	kfree(report);
}

static void send_report(struct sf_timer *timer)
{
	struct report *report = container_of(timer, struct report, timer);
	struct sf_packet *copy;

	if (report->tries++ == REPORT_TRIES || sf_timers_stopping()) {
		finish(report);
		return;
	}
	copy = sf_packet_clone(report->pkt);
	if (copy)
		sf_wire_send(copy);
	sf_timer_start(timer, RESEND_US);
}

void sf_opa_inform_answered(const struct sf_packet *pkt)
{
	struct report *report;

	list_for_each_entry(report, &reports, link) {
		if (sf_hdr(report->pkt)->tid == sf_hdr(pkt)->tid) {
			finish(report);
			return;
		}
	}
}

static void start_report(const struct subscription *to, const struct sf_stl_notice *notice)
{
	struct sf_packet *pkt = sf_packet_new(sf_opa_manager()->port, to->lid, 1);
	struct report *report = kzalloc(sizeof(*report), GFP_ATOMIC);

	if (!pkt || !report) {
		kfree(pkt);
		kfree(report);
		return;
	}
	pkt->dqp = to->qp_resp_time >> 8;
	pkt->pkey = to->pkey | SF_PKEY_FULL;
	pkt->len = IB_MGMT_SA_HDR + sizeof(*notice);
	sf_packet_header(pkt, IB_MGMT_CLASS_SUBN_ADM, SF_STL_VERSION, IB_MGMT_METHOD_REPORT,
			 SF_ATTR_NOTICE);
	((struct ib_sa_mad *)pkt->mad)->rmpp_hdr.rmpp_version = IB_MGMT_RMPP_VERSION;
	memcpy(pkt->mad + IB_MGMT_SA_HDR, notice, sizeof(*notice));
	report->pkt = pkt;
	list_add_tail(&report->link, &reports);
	sf_timer_init(&report->timer, send_report);
	send_report(&report->timer);
}

static bool matches(const struct subscription *sub, const struct sf_stl_notice *notice)
{
	return sub->generic == notice->type >> 7 &&
	       (sub->type == ANY || sub->type == (notice->type & 0x7f)) &&
	       (sub->number == ANY || sub->number == be16_to_cpu(notice->number)) &&
	       (sub->producer == ANY_PRODUCER || !sub->producer ||
		sub->producer == get_unaligned_be24(notice->producer));
}

void sf_opa_inform_forward(const struct sf_stl_notice *notice)
{
	u32 i;

	for (i = 0; i < sf_fabric.opa_subscriptions; i++)
		if (matches(&subscriptions[i], notice))
			start_report(&subscriptions[i], notice);
}
