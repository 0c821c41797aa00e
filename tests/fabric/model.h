/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the test fabric. sf_lock() guards all that changes after load. */
#ifndef SOFTFAB_MODEL_H
#define SOFTFAB_MODEL_H

#include <linux/prandom.h>
#include <linux/timerqueue.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#define SF_NAME_LEN		16
#define SF_PKEYS		16
#define SF_MAX_PLANES		4
#define SF_SLS			32
#define SF_CCT_BLOCK		64
#define SF_LOG_EVENTS		96
#define SF_PORT_MASK_BYTES	32
#define SF_LID_SLOTS		0x10000

/* The classes and methods that counts, faults and captures tell apart. */
enum sf_class { SF_ANY, SF_SM, SF_SA, SF_PM, SF_CC, SF_OTHER, SF_CLASSES };
enum sf_method {
	SF_GET, SF_SET, SF_TRAP, SF_REPORT, SF_REPRESS, SF_RESP,
	SF_REPORT_RESP, SF_GET_TABLE, SF_OTHER_METHOD, SF_METHODS
};

enum sf_counter {
	SF_SYMBOL_ERRORS, SF_LINK_RECOVERIES, SF_LINK_DOWNED, SF_RCV_ERRORS,
	SF_RCV_PHYS_ERRORS, SF_RCV_RELAY_ERRORS, SF_XMIT_DISCARDS,
	SF_XMIT_CONSTRAINT, SF_RCV_CONSTRAINT, SF_LINK_INTEGRITY,
	SF_BUFFER_OVERRUNS, SF_VL15_DROPPED,
	SF_IB_COUNTERS,
	SF_UNCORRECTABLE = SF_IB_COUNTERS, SF_FM_CONFIG,
	SF_XMIT_WAIT, SF_XMIT_DATA, SF_RCV_DATA, SF_FEC_CORRECTED, SF_FEC_UNCORRECTABLE,
	SF_COUNTERS
};

enum sf_pma_mode {
	SF_PMA_OK, SF_PMA_FAIL, SF_PMA_FLOW_ONLY, SF_PMA_BAD_STATUS, SF_PMA_READ_ONLY, SF_PMA_DRIVER
};

enum sf_cc_mode { SF_CC_OK, SF_CC_NONE, SF_CC_SILENT, SF_CC_ECHO, SF_CC_QIB };
enum sf_nvidia_cc_mode {
	SF_NVIDIA_CC_NO, SF_NVIDIA_CC_NEITHER, SF_NVIDIA_CC_BOTH, SF_NVIDIA_CC_ONLY,
	SF_NVIDIA_CC_PPCC
};

enum sf_mlx4_mode { SF_MLX4_NONE, SF_MLX4_PF, SF_MLX4_VF, SF_MLX4_VF_SMI };

enum sf_model {
	SF_NO_MODEL, SF_SX6036, SF_SWITCH_IB2, SF_QUANTUM, SF_BULL_QUANTUM, SF_QUANTUM2,
	SF_QUANTUM3, SF_CONNECTX5, SF_CONNECTX6, SF_HDR100, SF_CONNECTX7, SF_NDR200, SF_CONNECTX8,
	SF_AGGREGATION_NODE, SF_MODELS
};

enum sf_eperm_mode { SF_EPERM_NONE, SF_EPERM_ALL, SF_EPERM_SMI };

/* Traps that a node sends by itself. */
enum {
	SF_FW_TRAP_128 = BIT(0),
	SF_FW_TRAP_144 = BIT(1),
	SF_FW_TRAP_145 = BIT(2),
	SF_FW_TRAP_256 = BIT(3),
	SF_FW_TRAP_257 = BIT(4),
	SF_FW_TRAP_258 = BIT(5),
};

/* @fire runs with the lock held. */
struct sf_timer {
	struct timerqueue_node node;
	void (*fire)(struct sf_timer *timer);
};

struct sf_counts {
	u32 n[SF_CLASSES][SF_METHODS];
};

struct sf_wire_faults {
	u32 class;
	u32 dead;
	u32 loss;
	u32 delay_us;
};

/* Each s32 says how many more times a fault strikes; -1 is for ever. */
struct sf_reply_faults {
	u32 class, method, attr, skip;
	bool skipping;
	s32 busy, drop, redirect, reject;
	s32 late, twice, cut, wrong_lid, wrong_attr, wrong_mod;
	u32 reject_status, late_ms, short_len;
	u32 redirect_lid, redirect_qp, redirect_qkey, redirect_pkey, redirect_sl;
};

/* An M_Key or a CC_Key. */
struct sf_key {
	u64 value;
	u32 protect;
	u32 violations;
	u32 lease_s;
	time64_t lease_end;
};

enum sf_log_type { SF_LOG_SWITCH = 1, SF_LOG_CA };

struct sf_cc_event {
	u32 slid, dlid, qp, remote_qp, sl, service, port, time;
};

struct sf_cc_log {
	u32 count, reported;
	u32 sl_map;
	u8 port_map[SF_PORT_MASK_BYTES];
	struct sf_cc_event events[SF_LOG_EVENTS];
};

struct sf_cc_sl {
	u16 timer;
	u8 increase, trigger, min;
} __packed;

struct sf_cc_switch {
	u8 victim_mask[SF_PORT_MASK_BYTES];
	u8 credit_mask[SF_PORT_MASK_BYTES];
	u8 threshold, packet_size, cs_threshold, reserved;
	__be16 cs_delay, marking_rate;
};

struct sf_cc {
	u32 mode, blocks, ports_per_block;
	struct sf_key key;
	struct ib_class_port_info info;	/* only the trap fields are used */
	struct sf_cc_log *log;
	u32 control_map;
	__be16 *table;			/* HCAs, and an enhanced port 0 */
	__be32 *ports;			/* switches */
	u16 limit, port_control;
	struct sf_cc_sl sl[SF_SLS];
	struct sf_cc_switch sw;
	u32 nvidia_mode;
	u64 nvidia_caps;
	struct sf_nvidia_cc *nvidia;
};

struct sf_flap {
	struct sf_timer timer;
	u32 left, down_ms, up_ms, active;
};

struct sf_trap_queue {
	struct sf_timer timer;
	struct list_head traps;
	u32 len;
	bool pausing;
};

enum { SF_RISE_WAIT, SF_RISE_DATA, SF_RISE_SYMBOLS, SF_RISES };

/* A counter that rises by itself, and has been given @added since @since_ns. */
struct sf_rise {
	u64 per_s, since_ns, added;
};

enum sf_registers { SF_REGISTERS_OK, SF_REGISTERS_NONE, SF_REGISTERS_OLD, SF_REGISTERS_REFUSED };

/* One end of a cable, or port 0 of a switch. */
struct sf_port {
	struct sf_node *node;
	struct sf_port *peer;
	struct sf_end *end;	/* all ports of a switch share port 0's */
	u32 num, state, width, speed;
	u32 width_supported, width_enabled, speed_supported, speed_enabled;
	u32 cable_speed;	/* the most that its cable carries, or 0 */
	u32 lost_lanes, replays;
	u64 replayed_ns;
	bool disabled;
	u64 counters[SF_COUNTERS];
	u64 wide[SF_COUNTERS];	/* of PortCountersExtended, which is cleared by itself */
	struct sf_rise rises[SF_RISES];
	struct ib_port_info info; /* what the SM wrote and nothing acts on */
	struct sf_flap flap;
	struct sf_phy *phy;	/* NULL until it is read or set */
};

/* What has a LID and agents: a port of an HCA, or a switch. */
struct sf_end {
	struct sf_port *port;
	u64 guid, gid_prefix;
	u32 lid, lmc, sm_lid, sm_sl, subnet_timeout, cap_mask;
	struct sf_key mkey, vs_key;
	u16 pkeys[SF_PKEYS];
	u32 pkey_violations, qkey_violations;
	struct sf_cc cc;

	u32 fw_traps, pma, pma_delay_ms, query_fails, answer_reports, sa_wants_key;
	u32 pass_repress, sm_change, lose_events, post_eperm, grh_required, stall_sends, fail_sends;
	u32 mlx4, driver_speed, registers;
	u32 pma_caps, pma_caps2, pma_tick, false_sums;
	struct sf_wire_faults wire;
	struct sf_reply_faults reply;
	struct sf_burst *burst;

	/* Omni-Path */
	struct sf_trap_queue trap_queue;
	bool managed;	/* found by the last sweep */

	struct sf_qp *smi[SF_MAX_PLANES], *gsi;
	u32 last_plane;

	struct_group(counts,
		     struct sf_counts tx, rx;
		     u32 vf_refusals, pma_reads, pma_sets, port_queries, rq_drops;
	);
};

enum sf_node_kind { SF_LOCAL, SF_HCA, SF_SWITCH, SF_MANAGER, SF_AGGREGATION, SF_NODE_KINDS };

struct sf_node {
	char name[SF_NAME_LEN];
	struct sf_subnet *subnet;
	enum sf_node_kind kind;
	u64 guid, sys_guid;
	u32 vendor_id, device_id, model;
	u32 planes;	/* if not 0, its ports are the planes of one */
	char desc[IB_DEVICE_NODE_DESC_MAX];

	/* Local HCAs. The control mutex guards @dev. */
	struct sf_device *dev;
	struct ib_device *event_devs[2];
	bool multiplane;
	bool virtual, idle;	/* an SR-IOV function, and one that has no GUID yet */
	bool absent;	/* or any other node without power */

	struct opa_port_info *opa_ports;	/* what an Omni-Path SM wrote */

	/* Switches */
	struct sf_port *uplink;	/* in a tree */
	struct sf_node *island;	/* the same for all that reach each other */
	struct sf_node *aggregation;
	u32 sockets;		/* the ports that take a cable */
	u8 *lft;
	u8 switch_info[84];
	bool state_changed;

	u32 nports;
	struct sf_port ports[];	/* by number, so an HCA leaves 0 unused */
};

struct sf_subnet {
	bool opa, has_planes, islands_known;
	u32 lft_cap;
	u32 count[SF_NODE_KINDS];
	struct sf_node **nodes[SF_NODE_KINDS];
	struct sf_end **by_lid;
};

struct sf_fabric {
	struct sf_subnet ib, opa;
	struct sf_wire_faults wire;
	struct rnd_state random;
	u32 seed, auto_active;
	u32 cc_in_flight, sa_in_flight;
	u32 captured, capture_missed;
	u32 opa_subscriptions;
	u64 opa_sa_key;
	struct sf_counts sent;

	struct_group(counts,
		     u32 mads, lost, unroutable, rq_drops, cc_max_in_flight, sa_max_in_flight;
		     u32 burst_sent, burst_answered, opa_traps, register_abuses;
		     u64 cc_first_ns, cc_last_ns;
	);
};

/* A MAD with its headers. An agent turns a request into its reply in place. */
struct sf_packet {
	struct list_head link;
	struct sf_timer delay;
	struct sf_port *from, *to;
	u32 slid, dlid, sqp, dqp, qkey, len;
	u16 pkey, pkey_index;
	u8 sl;
	u8 request_method;	/* of a reply, where known */
	u8 plane;		/* of the SMI device that was asked, or 0 */
	bool has_grh;
	bool local;		/* handed to process_mad, not from the wire */
	bool ignore_mkey;	/* and with IB_MAD_IGNORE_MKEY */
	struct ib_grh grh;
	u8 mad[] __aligned(8);
};

#endif
