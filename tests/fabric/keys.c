// SPDX-License-Identifier: GPL-2.0-only
/* The tables of keys, and what setting one causes. */
#include "keys.h"

static const char * const pma_modes[] = {
	"ok", "fail", "flow_only", "bad_status", "read_only", "driver", NULL
};

static const char * const mlx4_modes[] = { "no", "pf", "vf", "vf_smi", NULL };

static const char * const nvidia_cc_modes[] = { "no", "neither", "both", "only", "ppcc", NULL };

static const char * const register_modes[] = { "ok", "none", "old", "refused", NULL };

static const char * const cc_modes[] = { "ok", "none", "silent", "echo", "qib", NULL };

static int set_lid(struct sf_port *port, u64 lid)
{
	sf_end_assign(port->end, lid, port->end->lmc, port->end->sm_lid, port->end->sm_sl);
	return 0;
}

static int set_lmc(struct sf_port *port, u64 lmc)
{
	sf_end_assign(port->end, port->end->lid, lmc, port->end->sm_lid, port->end->sm_sl);
	return 0;
}

static int set_sm_lid(struct sf_port *port, u64 lid)
{
	sf_end_assign(port->end, port->end->lid, port->end->lmc, lid, port->end->sm_sl);
	return 0;
}

static int set_state(struct sf_port *port, u64 state)
{
	if (state < IB_PORT_INIT || port->state == IB_PORT_DOWN)
		return -ERANGE;
	sf_port_set_state(port, state);
	return 0;
}

static int set_replays(struct sf_port *port, u64 rate)
{
	port->replays = rate;
	port->replayed_ns = ktime_get_ns();
	return 0;
}

static u64 get_latch(const struct sf_port *port)
{
	return port->counters[SF_LINK_INTEGRITY] == U64_MAX;
}

static int set_latch(struct sf_port *port, u64 latch)
{
	if (!latch || !sf_is_opa(port))
		return -ERANGE;
	sf_opa_pma_latch(port);
	return 0;
}

static int set_width(struct sf_port *port, u64 width)
{
	sf_port_set_rate(port, width, port->speed);
	return 0;
}

static int set_speed(struct sf_port *port, u64 speed)
{
	sf_port_set_rate(port, port->width, speed);
	return 0;
}

static int set_cable_speed(struct sf_port *port, u64 speed)
{
	if (!port->peer)
		return -ENOLINK;
	port->cable_speed = speed;
	port->peer->cable_speed = speed;
	sf_link_train(port);
	return 0;
}

static int set_model(struct sf_port *port, u64 model)
{
	bool is_switch = model <= SF_QUANTUM3;

	if (!model || sf_is_opa(port) || sf_is_switch(port) != is_switch)
		return -ERANGE;
	sf_node_set_model(port->node, model);
	return 0;
}

static int set_rise(struct sf_port *port, u32 which, u64 per_s)
{
	sf_port_catch_up(port);
	port->rises[which] = (struct sf_rise){ .per_s = per_s, .since_ns = ktime_get_ns() };
	return 0;
}

static int set_wait_rate(struct sf_port *port, u64 per_s)
{
	return set_rise(port, SF_RISE_WAIT, per_s);
}

static int set_data_rate(struct sf_port *port, u64 per_s)
{
	return set_rise(port, SF_RISE_DATA, per_s);
}

static int set_symbols_rate(struct sf_port *port, u64 per_s)
{
	return set_rise(port, SF_RISE_SYMBOLS, per_s);
}

static int set_gid_prefix(struct sf_port *port, u64 prefix)
{
	port->end->gid_prefix = prefix;
	sf_event(port->end, IB_EVENT_GID_CHANGE);
	return 0;
}

static int set_stall_sends(struct sf_port *port, u64 stall)
{
	sf_verbs_stall(port->end, stall);
	return 0;
}

static int set_cap_mask(struct sf_port *port, u64 mask)
{
	port->end->cap_mask = mask;
	sf_trap_local_change(port->end, false);
	return 0;
}

static int set_sys_guid(struct sf_port *port, u64 guid)
{
	port->node->sys_guid = guid;
	sf_trap_sys_guid(port->end);
	return 0;
}

static int set_cct_blocks(struct sf_port *port, u64 blocks)
{
	return sf_cc_resize(port->end, blocks);
}

static int set_ports_per_block(struct sf_port *port, u64 ports)
{
	if (ports != 32 && ports != 48)
		return -ERANGE;
	port->end->cc.ports_per_block = ports;
	return 0;
}

static u64 get_cc_trap_lid(const struct sf_port *port)
{
	return be16_to_cpu(port->end->cc.info.trap_lid);
}

static int set_cc_trap_lid(struct sf_port *port, u64 lid)
{
	port->end->cc.info = (struct ib_class_port_info){
		.trap_lid = cpu_to_be16(lid),
		.trap_pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.trap_hlqp = cpu_to_be32(1),
		.trap_qkey = cpu_to_be32(IB_QP1_QKEY),
	};
	return 0;
}

static u64 get_cc_digest(const struct sf_port *port)
{
	return sf_cc_digest(port->end);
}

static int set_seed(struct sf_port *unused, u64 seed)
{
	sf_fabric.seed = seed;
	prandom_seed_state(&sf_fabric.random, seed);
	return 0;
}

static u64 get_cc_span(const struct sf_port *unused)
{
	return div_u64(sf_fabric.cc_last_ns - sf_fabric.cc_first_ns, NSEC_PER_USEC);
}

#define FIELD(where, type, ...) \
	.scope = where, .size = sizeof_field(struct type, __VA_ARGS__), \
	.offset = offsetof(struct type, __VA_ARGS__)
#define FABRIC(field)	FIELD(IN_FABRIC, sf_fabric, field)
#define PORT(field)	FIELD(IN_PORT, sf_port, field)
#define END(field)	FIELD(IN_END, sf_end, field)
#define NODE(field)	FIELD(IN_NODE, sf_node, field)
#define COUNTER(which)	PORT(counters[which]), .max = U64_MAX, .flags = IS_COUNTER
#define RISE(which)	PORT(rises[which].per_s), .max = BIT_ULL(40)
#define FAULT(field)	END(reply.field), .max = S32_MAX, .flags = TIMES

const struct knob sf_fabric_keys[] = {
	{ "seed", FABRIC(seed), .max = U32_MAX, .set = set_seed },
	{ "loss", FABRIC(wire.loss), .max = 100 },
	{ "delay_us", FABRIC(wire.delay_us), .max = U32_MAX },
	{ "fault_class", FABRIC(wire.class), .max = SF_OTHER, .names = sf_class_names },
	{ "auto_active", FABRIC(auto_active), .max = 1 },
	{ "mads", FABRIC(mads) },
	{ "lost", FABRIC(lost) },
	{ "unroutable", FABRIC(unroutable) },
	{ "rq_drops", FABRIC(rq_drops) },
	{ "cc_first_ns", FABRIC(cc_first_ns) },
	{ "cc_last_ns", FABRIC(cc_last_ns) },
	/* From the first congestion MAD to the last. */
	{ "cc_span_us", .get = get_cc_span },
	/* The most replies that delay_us held back at once, not counting the SA's tables. */
	{ "cc_max_in_flight", FABRIC(cc_max_in_flight) },
	{ "sa_max_in_flight", FABRIC(sa_max_in_flight) },
	{ "burst_sent", FABRIC(burst_sent) },
	{ "burst_answered", FABRIC(burst_answered) },
	{ "opa_traps", FABRIC(opa_traps) },
	{ "opa_subscriptions", FABRIC(opa_subscriptions) },
	{ "opa_sa_key", FABRIC(opa_sa_key), .max = U64_MAX, .flags = HEX },
	/* Sets, clearings, other attributes, and requests to nodes that should get none. */
	{ "register_abuses", FABRIC(register_abuses) },
	{ "captured", FABRIC(captured) },
	{ "capture_missed", FABRIC(capture_missed) },
	{}
};

const struct knob sf_port_keys[] = {
	{ "lid", END(lid), .max = 0xffffff, .set = set_lid },
	{ "lmc", END(lmc), .max = 7, .set = set_lmc },
	{ "sm_lid", END(sm_lid), .max = 0xffffff, .set = set_sm_lid },
	{ "sm_sl", END(sm_sl), .max = SF_SLS - 1 },
	{ "guid", END(guid), .flags = HEX },
	{ "gid_prefix", END(gid_prefix), .max = U64_MAX, .flags = HEX, .set = set_gid_prefix },
	{ "node_guid", NODE(guid), .flags = HEX },
	{ "sys_guid", NODE(sys_guid), .max = U64_MAX, .flags = HEX, .set = set_sys_guid },
	{ "vendor_id", NODE(vendor_id), .max = 0xffffff, .flags = HEX },
	{ "device_id", NODE(device_id), .max = U16_MAX, .flags = HEX },
	{ "model", NODE(model), .max = SF_MODELS - 1, .names = sf_model_names, .set = set_model },
	{ "cap_mask", END(cap_mask), .max = U32_MAX, .flags = HEX, .set = set_cap_mask },
	{ "state", PORT(state), .max = IB_PORT_ACTIVE, .set = set_state },
	/*
	 * In the bits of ib_port_width and ib_port_speed. "width" and "speed" change both
	 * ends, which then support and enable that value too: "speed=64 speed=32" is an HDR
	 * link that runs at EDR. The SM learns of it at its next heavy sweep.
	 */
	{ "width", PORT(width), .max = IB_WIDTH_2X, .set = set_width },
	{ "width_supported", PORT(width_supported), .max = 2 * IB_WIDTH_2X - 1 },
	{ "width_enabled", PORT(width_enabled), .max = 2 * IB_WIDTH_2X - 1 },
	{ "speed", PORT(speed), .max = SF_SPEED_XDR, .set = set_speed },
	{ "speed_supported", PORT(speed_supported), .max = 2 * SF_SPEED_XDR - 1 },
	{ "speed_enabled", PORT(speed_enabled), .max = 2 * SF_SPEED_XDR - 1 },
	{ "cable_speed", PORT(cable_speed), .max = SF_SPEED_XDR, .set = set_cable_speed },
	/* Whatever PortInfo says. mlx5 up to Linux 5.15 can report NDR as QDR, which is 4. */
	{ "driver_speed", END(driver_speed), .max = SF_SPEED_XDR },
	{ "flaps_left", PORT(flap.left) },
	{ "subnet_timeout", END(subnet_timeout), .max = 31 },
	{ "mkey", END(mkey.value), .max = U64_MAX, .flags = HEX },
	{ "mkey_protect", END(mkey.protect), .max = 3 },
	/* From the lowest bit: 128, 144, 145, 256, 257, 258. InfiniBand starts with three. */
	{ "fw_traps", END(fw_traps), .max = 2 * SF_FW_TRAP_258 - 1 },

	/* KEY+=N saturates. The 64-bit twin follows, but a MAD clears only its own. */
	{ "symbol_errors", COUNTER(SF_SYMBOL_ERRORS) },
	{ "link_recoveries", COUNTER(SF_LINK_RECOVERIES) },
	{ "link_downed", COUNTER(SF_LINK_DOWNED) },
	{ "rcv_errors", COUNTER(SF_RCV_ERRORS) },
	{ "rcv_phys_errors", COUNTER(SF_RCV_PHYS_ERRORS) },
	{ "rcv_relay_errors", COUNTER(SF_RCV_RELAY_ERRORS) },
	{ "xmit_discards", COUNTER(SF_XMIT_DISCARDS) },
	{ "xmit_constraint", COUNTER(SF_XMIT_CONSTRAINT) },
	{ "rcv_constraint", COUNTER(SF_RCV_CONSTRAINT) },
	{ "link_integrity", COUNTER(SF_LINK_INTEGRITY) },
	{ "buffer_overruns", COUNTER(SF_BUFFER_OVERRUNS) },
	{ "vl15_dropped", COUNTER(SF_VL15_DROPPED) },
	{ "xmit_wait", COUNTER(SF_XMIT_WAIT) },
	{ "xmit_data", COUNTER(SF_XMIT_DATA) },
	{ "rcv_data", COUNTER(SF_RCV_DATA) },
	/* Rises a second. "get" shows the counter as an agent last read it. */
	{ "xmit_wait_rate", RISE(SF_RISE_WAIT), .set = set_wait_rate },
	{ "xmit_data_rate", RISE(SF_RISE_DATA), .set = set_data_rate },
	{ "symbol_errors_rate", RISE(SF_RISE_SYMBOLS), .set = set_symbols_rate },
	{ "fec_corrected", COUNTER(SF_FEC_CORRECTED) },
	{ "fec_uncorrectable", COUNTER(SF_FEC_UNCORRECTABLE) },
	{ "uncorrectable", COUNTER(SF_UNCORRECTABLE) },
	{ "fm_config", COUNTER(SF_FM_CONFIG) },
	/*
	 * Omni-Path's: replays a second on a sound link, hfi1's all-ones after a failed read,
	 * and dropped lanes. Link-up ends the last two, and clears four counters as hfi1 does.
	 */
	{ "replays", PORT(replays), .max = U32_MAX, .set = set_replays },
	{ "latch", .max = 1, .get = get_latch, .set = set_latch },
	{ "lost_lanes", PORT(lost_lanes), .max = 3 },
	{ "pkey_violations", END(pkey_violations), .max = U16_MAX },
	{ "qkey_violations", END(qkey_violations), .max = U16_MAX },
	{ "mkey_violations", END(mkey.violations), .max = U16_MAX },
	/*
	 * "fail" fails process_mad, and "flow_only" answers as mlx4 does for a virtual function.
	 * A Get that is not from the wire is answered as by mlx5's driver: zeros for the 64-bit
	 * errors, and PortCounters for an unknown attribute. "driver" does so on the wire too.
	 */
	{ "pma", END(pma), .max = SF_PMA_DRIVER, .names = pma_modes },
	{ "pma_caps", END(pma_caps), .max = U16_MAX, .flags = HEX },
	{ "pma_caps2", END(pma_caps2), .max = U16_MAX, .flags = HEX },
	{ "pma_tick", END(pma_tick), .max = U8_MAX },
	/* The sum over all ports shows no symbol errors. */
	{ "false_sums", END(false_sums), .max = 1 },
	{ "pma_delay_ms", END(pma_delay_ms), .max = U32_MAX },

	/* Pass TrapRepress on, and raise IB_EVENT_SM_CHANGE, as only hfi1 does. */
	{ "pass_repress", END(pass_repress), .max = 1 },
	{ "sm_change", END(sm_change), .max = 1 },
	{ "lose_events", END(lose_events), .max = 1 },
	/* 2 spares the GSI, as on a virtual function of mlx5. */
	{ "post_eperm", END(post_eperm), .max = SF_EPERM_SMI },
	/*
	 * Remove and add the device to change the driver's id. A virtual function loses its
	 * congestion MADs, its SMPs (except with "vf_smi") and Reports without a GRH.
	 */
	{ "mlx4", END(mlx4), .max = SF_MLX4_VF_SMI, .names = mlx4_modes },
	{ "vf_refusals", END(vf_refusals) },
	{ "query_fails", END(query_fails), .max = 1 },
	/* The stall must end before the agent of those sends is unregistered. */
	{ "stall_sends", END(stall_sends), .max = 1, .set = set_stall_sends },
	{ "fail_sends", END(fail_sends), .max = 1 },
	{ "grh_required", END(grh_required), .max = 1 },
	/* Drop the queries for which NVIDIA's sa_enhanced_trust_model wants the SA key. */
	{ "sa_wants_key", END(sa_wants_key), .max = 1 },
	{ "answer_reports", END(answer_reports), .max = 1 },

	/* No congestion support, no answer, a Set echoed but not stored, or ClassVersion 1. */
	{ "cc", END(cc.mode), .max = SF_CC_QIB, .names = cc_modes },
	/* Empties the table. On a switch, more than 0 makes an enhanced port 0. */
	{ "cct_blocks", END(cc.blocks), .max = U8_MAX, .set = set_cct_blocks },
	{ "cc_ports_per_block", END(cc.ports_per_block), .max = 48, .set = set_ports_per_block },
	{ "cc_key", END(cc.key.value), .max = U64_MAX, .flags = HEX },
	{ "cc_key_protect", END(cc.key.protect), .max = 1 },
	{ "cc_key_violations", END(cc.key.violations), .max = U16_MAX },
	{ "cc_trap_lid", .max = U16_MAX, .get = get_cc_trap_lid, .set = set_cc_trap_lid },
	/*
	 * "neither" answers 0xff00 with no version. "both" also stores the classic settings,
	 * which "only" refuses. "ppcc" is "only" with version 1 and no 0xff21. Unnamed bits
	 * come from 0x5a5a5a5a. Set vendor_id=0x2c9 too, before the SM starts.
	 */
	{ "nvidia_cc", END(cc.nvidia_mode), .max = SF_NVIDIA_CC_PPCC, .names = nvidia_cc_modes,
	  .set = sf_nvidia_cc_set_mode },
	{ "nvidia_cc_caps", END(cc.nvidia_caps), .max = U64_MAX, .flags = HEX },
	/* A hash of the settings in effect, to compare nodes with "count". */
	{ "cc_digest", .get = get_cc_digest },

	/* Takes away the capability, microwatts, or every register. */
	{ "registers", END(registers), .max = SF_REGISTERS_REFUSED, .names = register_modes },
	{ "vs_key", END(vs_key.value), .max = U64_MAX, .flags = HEX },
	{ "vs_key_violations", END(vs_key.violations), .max = U16_MAX },

	/* The class that the next three hit. Loss is in percent, and delay the round trip. */
	{ "fault_class", END(wire.class), .max = SF_OTHER, .names = sf_class_names },
	{ "dead", END(wire.dead), .max = 1 },
	{ "loss", END(wire.loss), .max = 100 },
	{ "delay_us", END(wire.delay_us), .max = U32_MAX },

	/*
	 * After reply_skip matching requests, each FAULT spoils so many replies, or all with -1.
	 * The class is at first "cc".
	 */
	{ "reply_class", END(reply.class), .max = SF_OTHER, .names = sf_class_names },
	{ "reply_method", END(reply.method), .max = U8_MAX },
	{ "reply_attr", END(reply.attr), .max = U16_MAX },
	{ "reply_skip", END(reply.skip), .max = U32_MAX },
	{ "busy", FAULT(busy) },
	{ "drop", FAULT(drop) },
	{ "reject", FAULT(reject) },
	{ "reject_status", END(reply.reject_status), .max = U16_MAX },
	{ "redirect", FAULT(redirect) },
	{ "redirect_lid", END(reply.redirect_lid), .max = U16_MAX },
	{ "redirect_qp", END(reply.redirect_qp), .max = IB_QPN_MASK },
	{ "redirect_qkey", END(reply.redirect_qkey), .max = U32_MAX },
	{ "redirect_pkey", END(reply.redirect_pkey), .max = U16_MAX },
	{ "redirect_sl", END(reply.redirect_sl), .max = 15 },
	{ "late", FAULT(late) },
	{ "late_ms", END(reply.late_ms), .max = U32_MAX },
	{ "double", FAULT(twice) },
	{ "short", FAULT(cut) },
	{ "short_len", END(reply.short_len), .max = OPA_MGMT_MAD_SIZE },
	{ "wrong_lid", FAULT(wrong_lid) },
	{ "wrong_attr", FAULT(wrong_attr) },
	{ "wrong_mod", FAULT(wrong_mod) },

	/* Calls to the driver. */
	{ "pma_reads", END(pma_reads) },
	{ "port_queries", END(port_queries) },
	{ "pma_sets", END(pma_sets) },
	{ "rq_drops", END(rq_drops) },
	{}
};
