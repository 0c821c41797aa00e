// SPDX-License-Identifier: GPL-2.0-only
/* Commands that make up MADs: single ones, bursts of Reports, congestion state. */
#include "control.h"
#include "opa.h"

#define UNSET		U32_MAX
#define SA_VERSION	2
#define IB_NOTICE_SIZE	80
#define STL_NOTICE_SIZE	sizeof(struct sf_stl_notice)

/* One node's Report, resent until it is answered. */
struct sf_burst {
	struct sf_timer timer;
	struct sf_packet *report;
	u32 resend_ms, tries;
};

struct burst_order {
	struct sf_command *cmd;
	struct sf_end *to;
	u8 notice[STL_NOTICE_SIZE];
	u32 lid_at, resend_ms, tries;
};

static void add_grh_to(struct sf_packet *pkt, const struct sf_end *to)
{
	union ib_gid gid;

	sf_end_gid(to, &gid);
	sf_packet_add_grh(pkt, &gid);
}

static int describe_injected(struct sf_command *cmd, struct sf_packet *pkt, struct sf_end *to)
{
	int bytes = sf_parse_hex(cmd, cmd->argv[2], pkt->mad, sf_mad_size(pkt->from));
	u32 sl = 0, pkey = pkt->pkey, grh = 0, qkey = UNSET;
	const struct sf_option options[] = {
		{ "len", &pkt->len, sf_mad_size(pkt->from) },
		{ "qp", &pkt->dqp, IB_QPN_MASK },
		{ "src_qp", &pkt->sqp, IB_QPN_MASK },
		{ "sl", &sl, SF_SLS - 1 },
		{ "pkey", &pkey, U16_MAX },
		{ "qkey", &qkey, U32_MAX },
		{ "slid", &pkt->slid, U32_MAX },
		{ "dlid", &pkt->dlid, U32_MAX },
		{ "grh", &grh, 1 },
		{}
	};

	if (bytes < 0)
		return bytes;
	pkt->len = max_t(u32, pkt->len, bytes);
	pkt->sqp = !sf_is_smp(pkt);
	pkt->dqp = pkt->sqp;
	if (sf_parse_options(cmd, 3, options))
		return -EINVAL;
	pkt->qkey = qkey != UNSET ? qkey : pkt->dqp ? IB_QP1_QKEY : 0;
	pkt->sl = sl;
	pkt->pkey = pkey;
	if (grh)
		add_grh_to(pkt, to);
	return 0;
}

int sf_cmd_inject(struct sf_command *cmd)
{
	struct sf_port *from = sf_find_port(cmd, cmd->argv[0]);
	struct sf_port *to = sf_find_port(cmd, cmd->argv[1]);
	struct sf_packet *pkt;

	if (!from || !to)
		return -EINVAL;
	pkt = sf_packet_new(from->end->port, to->end->lid, 1);
	if (!pkt)
		return -ENOMEM;
	if (describe_injected(cmd, pkt, to->end)) {
		kfree(pkt);
		return -EINVAL;
	}
	sf_wire_send(pkt);
	return 0;
}

static void end_burst(struct sf_burst *burst)
{
	burst->report->from->end->burst = NULL;
	sf_timer_stop(&burst->timer);
	kfree(burst->report);
	kfree(burst);
}

static void send_report(struct sf_timer *timer)
{
	struct sf_burst *burst = container_of(timer, struct sf_burst, timer);
	u32 resend_us = burst->resend_ms * USEC_PER_MSEC;
	struct sf_packet *copy;

	if (!burst->tries-- || sf_timers_stopping()) {
		end_burst(burst);
		return;
	}
	copy = sf_packet_clone(burst->report);
	if (copy) {
		sf_fabric.burst_sent++;
		sf_wire_send(copy);
	}
	sf_timer_start(timer, resend_us + sf_random(resend_us));
}

void sf_burst_answered(const struct sf_packet *pkt)
{
	struct sf_burst *burst = pkt->to->end->burst;

	if (!burst || sf_hdr(pkt)->tid != sf_hdr(burst->report)->tid || sf_hdr(pkt)->status)
		return;
	sf_fabric.burst_answered++;
	end_burst(burst);
}

static void fill_report(struct sf_packet *pkt, const struct burst_order *order)
{
	u8 *notice = pkt->mad + IB_MGMT_SA_HDR;
	bool stl = sf_is_opa(pkt->from);
	union ib_gid gid;

	sf_packet_header(pkt, IB_MGMT_CLASS_SUBN_ADM, stl ? OPA_SM_CLASS_VERSION : SA_VERSION,
			 IB_MGMT_METHOD_REPORT, SF_ATTR_NOTICE);
	memcpy(notice, order->notice, sizeof(order->notice));
	sf_end_gid(pkt->from->end, &gid);
	memcpy(notice + (stl ? 16 : 64), &gid, sizeof(gid));
	if (stl) {
		pkt->len = IB_MGMT_SA_HDR + STL_NOTICE_SIZE;
		put_unaligned_be32(pkt->slid, notice + 8);
		put_unaligned_be32(pkt->slid, notice + (order->lid_at ?: 32));
	} else {
		put_unaligned_be16(pkt->slid, notice + 6);
		put_unaligned_be16(pkt->slid, notice + (order->lid_at ?: 12));
	}
}

static int start_burst(struct sf_port *port, void *arg)
{
	const struct burst_order *order = arg;
	struct sf_end *end = port->end;
	struct sf_burst *burst;

	if (port->node->kind == SF_LOCAL)
		return sf_refuse(order->cmd, "%s: a local HCA cannot take part", port->node->name);
	if (end->burst)
		end_burst(end->burst);
	burst = kzalloc(sizeof(*burst), GFP_ATOMIC);
	if (!burst)
		return -ENOMEM;
	burst->report = sf_packet_new(end->port, order->to->lid, 1);
	if (!burst->report) {
		kfree(burst);
		return -ENOMEM;
	}
	fill_report(burst->report, order);
	burst->resend_ms = order->resend_ms;
	burst->tries = order->tries;
	end->burst = burst;
	sf_timer_init(&burst->timer, send_report);
	send_report(&burst->timer);
	return 0;
}

int sf_cmd_burst(struct sf_command *cmd)
{
	struct burst_order order = { .cmd = cmd, .resend_ms = 200, .tries = 50 };
	struct sf_port *to = sf_find_port(cmd, cmd->argv[1]);
	const struct sf_option options[] = {
		{ "lid_at", &order.lid_at, STL_NOTICE_SIZE - sizeof(u32) },
		{ "resend_ms", &order.resend_ms, 60 * MSEC_PER_SEC },
		{ "tries", &order.tries, U16_MAX },
		{}
	};

	if (!to || sf_parse_options(cmd, 3, options) ||
	    sf_parse_hex(cmd, cmd->argv[2], order.notice,
			 sf_is_opa(to) ? STL_NOTICE_SIZE : IB_NOTICE_SIZE) < 0)
		return -EINVAL;
	order.to = to->end;
	return sf_select(cmd, cmd->argv[0], start_burst, &order);
}

static int access_cc(struct sf_command *cmd, struct sf_packet *pkt)
{
	bool store = cmd->argc > 3, opa = sf_is_opa(pkt->to);
	u8 *data = opa ? sf_opa_smp_data(pkt) : pkt->mad + sf_cca_data_offset(pkt);
	int len = pkt->mad + sf_mad_size(pkt->to) - data;

	if (store && sf_parse_hex(cmd, cmd->argv[3], data, len) < 0)
		return -EINVAL;
	len = opa ? sf_opa_cc_access(pkt, data, len, store) : -sf_cca_access(pkt, store) ?: len;
	if (len < 0)
		return sf_refuse(cmd, "MAD status %#x", -len);
	if (!store)
		cmd->len = bin2hex(cmd->reply, data, len) - cmd->reply;
	return 0;
}

static int access_cc_of(struct sf_port *port, void *arg)
{
	struct sf_command *cmd = arg;
	struct sf_packet *pkt;
	u32 modifier;
	u16 attr;
	int ret;

	if (kstrtou16(cmd->argv[1], 0, &attr) || kstrtou32(cmd->argv[2], 0, &modifier))
		return sf_refuse(cmd, "the attribute and the modifier are numbers");
	pkt = sf_packet_new(port, 0, 1);
	if (!pkt)
		return -ENOMEM;
	pkt->to = port;
	sf_hdr(pkt)->attr_id = cpu_to_be16(attr);
	sf_hdr(pkt)->attr_mod = cpu_to_be32(modifier);
	ret = access_cc(cmd, pkt);
	kfree(pkt);
	return ret;
}

int sf_cmd_cc(struct sf_command *cmd)
{
	return sf_select(cmd, cmd->argv[0], access_cc_of, cmd);
}

int sf_cmd_cc_log(struct sf_command *cmd)
{
	struct sf_cc_event event = { .slid = 1, .dlid = 2, .qp = 0x100, .remote_qp = 0x200,
				     .port = 1, .time = sf_cc_timestamp() };
	struct sf_port *port = sf_find_port(cmd, cmd->argv[0]);
	u32 count = 1;
	const struct sf_option options[] = {
		{ "count", &count, U16_MAX + 1 },
		{ "slid", &event.slid, U32_MAX },
		{ "dlid", &event.dlid, U32_MAX },
		{ "sl", &event.sl, SF_SLS - 1 },
		{ "qp", &event.qp, IB_QPN_MASK },
		{ "remote_qp", &event.remote_qp, IB_QPN_MASK },
		{ "service", &event.service, 15 },
		{ "port", &event.port, U8_MAX },
		{ "time", &event.time, U32_MAX },
		{}
	};
	int ret = port ? sf_parse_options(cmd, 1, options) : -EINVAL;

	for (; count && !ret; count--, event.time++)
		ret = sf_cc_log_add(port->end, &event);
	return ret;
}
