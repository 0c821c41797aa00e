/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the fabric's files call in each other, lowest layer first. The caller
 * holds sf_lock() unless a declaration says that it may sleep.
 */
#ifndef SOFTFAB_H
#define SOFTFAB_H

#include <linux/slab.h>
#include <rdma/opa_addr.h>

#include "compat.h"
#include "model.h"

#define SF_LID_PERMISSIVE	0xffff
#define SF_LID_UNICAST_END	0xc000
#define SF_PKEY_FULL		0x8000
#define SF_STATUS_BAD_VERSION	IB_MGMT_MAD_STATUS_BAD_VERSION
#define SF_STATUS_BAD_METHOD	IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD
#define SF_STATUS_BAD_ATTR	IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB
#define SF_STATUS_BAD_VALUE	IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE
#define SF_ATTR_CLASS_PORT_INFO	0x01
#define SF_ATTR_NOTICE		0x02
#define SF_GID_PREFIX		0xfe80000000000000ULL
#define SF_OPA_CC_FIRST		0x8b
#define SF_OPA_CC_LAST		0x91
#define SF_GUID_FURTHER_PLANE	BIT_ULL(52)
#define SF_SPEED_NDR		128
#define SF_SPEED_XDR		256
#define SF_VLS_0_TO_7		4
#define SF_CLASS_NVIDIA		0x0a
#define SF_KEY_OFFSET		24	/* of the M_Key, the CC_Key and the VS_Key */
#define SF_DATA_OFFSET		64	/* in IB's SM, PM and CC classes */

extern struct sf_fabric sf_fabric;

static inline struct ib_mad_hdr *sf_hdr(const struct sf_packet *pkt)
{
	return (struct ib_mad_hdr *)pkt->mad;
}

static inline u16 sf_attr(const struct sf_packet *pkt)
{
	return be16_to_cpu(sf_hdr(pkt)->attr_id);
}

static inline u32 sf_modifier(const struct sf_packet *pkt)
{
	return be32_to_cpu(sf_hdr(pkt)->attr_mod);
}

static inline bool sf_is_set(const struct sf_packet *pkt)
{
	return sf_hdr(pkt)->method == IB_MGMT_METHOD_SET;
}

static inline bool sf_is_get_or_set(const struct sf_packet *pkt)
{
	return sf_hdr(pkt)->method == IB_MGMT_METHOD_GET || sf_is_set(pkt);
}

static inline bool sf_is_directed(const struct sf_packet *pkt)
{
	return sf_hdr(pkt)->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static inline bool sf_is_smp(const struct sf_packet *pkt)
{
	return sf_hdr(pkt)->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	       sf_is_directed(pkt);
}

static inline bool sf_is_stl(const struct sf_packet *pkt)
{
	return sf_hdr(pkt)->base_version == OPA_MGMT_BASE_VERSION;
}

static inline bool sf_is_switch(const struct sf_port *port)
{
	return port->node->kind == SF_SWITCH;
}

static inline bool sf_is_opa(const struct sf_port *port)
{
	return port->node->subnet->opa;
}

static inline bool sf_is_further_plane(const struct sf_port *port)
{
	return port->node->planes && port->num > 1;
}

static inline u32 sf_mad_size(const struct sf_port *port)
{
	return sf_is_opa(port) ? OPA_MGMT_MAD_SIZE : IB_MGMT_MAD_SIZE;
}

static inline void sf_count_up(u32 *counter, u32 max)
{
	if (*counter < max)
		++*counter;
}

/* timer.c */
void sf_timer_init(struct sf_timer *timer, void (*fire)(struct sf_timer *));
void sf_timer_start(struct sf_timer *timer, u64 delay_us);
void sf_timer_stop(struct sf_timer *timer);
bool sf_timers_stopping(void);
void sf_timers_init(void);
void sf_timers_exit(void);	/* may sleep */

/* topology.c */
struct sf_layout {
	const unsigned int *local_ports;
	unsigned int locals, hcas, cct_blocks, first_lid;
	u8 leaf_hcas, spines, uplinks, planes;
	unsigned long multiplane, grh_required, vfs;
	bool preset, aggregation;
};

typedef int (*sf_port_fn)(struct sf_port *port, void *arg);

int sf_subnet_build(struct sf_subnet *subnet, const struct sf_layout *layout); /* may sleep */
void sf_subnet_free(struct sf_subnet *subnet);	/* may sleep */
int sf_node_each_end(struct sf_node *node, sf_port_fn fn, void *arg);
int sf_subnet_each_end(struct sf_subnet *subnet, sf_port_fn fn, void *arg);
int sf_each_end(sf_port_fn fn, void *arg);
const char *sf_node_prefix(const struct sf_subnet *subnet, enum sf_node_kind kind);

/* route.c */
void sf_end_set_lid(struct sf_end *end, u32 lid, u32 lmc);
struct sf_end *sf_end_by_lid(const struct sf_subnet *subnet, u32 lid);
void sf_end_gid(const struct sf_end *end, union ib_gid *gid);
bool sf_connected(struct sf_port *one, struct sf_port *other);
struct sf_port *sf_route(struct sf_packet *pkt);
u8 *sf_return_path(struct sf_packet *pkt);

/* link.c */
void sf_event(struct sf_end *end, enum ib_event_type type);
void sf_port_set_state(struct sf_port *port, enum ib_port_state state);
void sf_opa_pma_latch(struct sf_port *port);
u64 sf_counter_max(bool opa, enum sf_counter counter);
void sf_port_count(struct sf_port *port, enum sf_counter counter, u64 count);
void sf_port_set_rate(struct sf_port *port, u32 width, u32 speed);
bool sf_port_has_rs_fec(const struct sf_port *port);
void sf_port_catch_up(struct sf_port *port);
u8 sf_port_phys_state(const struct sf_port *port);
void sf_end_assign(struct sf_end *end, u32 lid, u32 lmc, u32 sm_lid, u32 sm_sl);
u16 sf_port_request_state(struct sf_port *port, u8 state, u8 phys_state);
void sf_link_down(struct sf_port *port);
void sf_link_up(struct sf_port *port, bool active);
void sf_link_flap(struct sf_port *port);
void sf_link_unplug(struct sf_port *port);
void sf_link_plug(struct sf_port *one, struct sf_port *other);
void sf_port_info_init(struct sf_port *port);
void sf_link_init(struct sf_port *port);
void sf_node_set_description(struct sf_node *node, const char *desc);

/* models.c */
extern const char * const sf_model_names[];
void sf_link_train(struct sf_port *port);
void sf_node_set_model(struct sf_node *node, enum sf_model model);

/* power.c */
void sf_end_init(struct sf_end *end);
int sf_end_reset(struct sf_port *port, void *unused);
void sf_node_power(struct sf_node *node, bool on);
void sf_node_renumber(struct sf_node *node);

/* planes.c */
const struct sf_end *sf_planes_shown(const struct sf_end *end, const struct sf_packet *pkt);
u32 sf_planes_width(const struct sf_node *node);
void sf_planes_translate(struct sf_packet *pkt);

/* stats.c */
extern const char * const sf_class_names[];
enum sf_class sf_class_of(const struct sf_packet *pkt);
bool sf_class_matches(u32 class, const struct sf_packet *pkt);
void sf_stats_sent(const struct sf_packet *pkt);
void sf_stats_received(const struct sf_packet *pkt);
int sf_stats_read(const struct sf_counts *counts, const char *name, u64 *sum);
void sf_stats_reset(void);

/* capture.c */
struct sf_capture_filter {
	u32 class, method, attr, max;
	struct sf_end *end;
};

void sf_capture(const struct sf_packet *pkt);
int sf_capture_start(const struct sf_capture_filter *filter);	/* may sleep */
void sf_capture_stop(void);
void sf_capture_init(struct dentry *dir);	/* may sleep */
void sf_capture_exit(void);			/* may sleep */

/* pci.c; these may sleep */
int sf_pci_init(void);
void sf_pci_exit(void);
struct device *sf_pci_function(const struct sf_node *node);

/* wire.c */
unsigned long sf_lock(void);
void sf_unlock(unsigned long flags);
struct sf_packet *sf_packet_new(struct sf_port *from, u32 dlid, u32 qp);
struct sf_packet *sf_packet_clone(const struct sf_packet *pkt);
void sf_packet_header(struct sf_packet *pkt, u8 class, u8 version, u8 method, u16 attr);
void sf_packet_add_grh(struct sf_packet *pkt, const union ib_gid *dgid);
int sf_pkey_index(const struct sf_end *end, u16 pkey);
void sf_wire_send(struct sf_packet *pkt);
void sf_wire_turn(struct sf_packet *pkt);

/* fault.c */
enum sf_verdict {
	SF_PASS,	/* not for the node's own agents */
	SF_REPLY,
	SF_CONSUME,
	SF_FAIL,	/* process_mad fails */
};

u32 sf_random(u32 below);
bool sf_fault_dead(const struct sf_end *end, const struct sf_packet *pkt);
bool sf_fault_lost(const struct sf_packet *pkt);
u64 sf_fault_delay_us(const struct sf_packet *pkt);
enum sf_verdict sf_fault_intercept(struct sf_packet *pkt);
u64 sf_fault_mangle(struct sf_packet *pkt, bool *twice);
void sf_fault_heal(struct sf_end *end);

/* agent.c */
enum sf_verdict sf_agent_process(struct sf_packet *pkt);
enum sf_verdict sf_agent_answer(struct sf_packet *pkt);
enum sf_verdict sf_answer(struct sf_packet *pkt, u16 status);
bool sf_key_admits(struct sf_key *key, const struct sf_packet *pkt, u32 guard_gets_from);

/* sma.c, pma.c, cca.c */
enum sf_verdict sf_sma_process(struct sf_packet *pkt);
bool sf_sma_admits(struct sf_packet *pkt);
u64 sf_sma_shown_mkey(const struct sf_packet *pkt);
void sf_sma_node_info(const struct sf_port *port, struct ib_node_info *info);
void sf_sma_pkey_block(struct sf_end *end, __be16 *block, bool store);
enum sf_verdict sf_pma_process(struct sf_packet *pkt);
void sf_pma_init(struct sf_end *end);
enum sf_verdict sf_cca_process(struct sf_packet *pkt);
u16 sf_cca_access(struct sf_packet *pkt, bool store);
u32 sf_cca_data_offset(const struct sf_packet *pkt);

/* nvidia_cc.c */
int sf_nvidia_cc_set_mode(struct sf_port *port, u64 mode);
void sf_nvidia_cc_reset(struct sf_cc *cc);
u32 sf_nvidia_cc_digest(const struct sf_cc *cc);
u16 sf_nvidia_cc_access(struct sf_packet *pkt, __be32 *data, bool store);

/* registers.c */
enum sf_verdict sf_registers_process(struct sf_packet *pkt);

/* cc_state.c */
int sf_cc_init(struct sf_end *end, u32 blocks);	/* may sleep */
void sf_cc_free(struct sf_end *end);
void sf_cc_forget(struct sf_end *end);
int sf_cc_resize(struct sf_end *end, u32 blocks);
u32 sf_cc_digest(const struct sf_end *end);
u32 sf_cc_timestamp(void);
void sf_cc_switch_setting(struct sf_cc *cc, u8 *data, bool store);
void sf_cc_port_setting(struct sf_cc *cc, u32 num, __be32 *element, bool store);
void sf_cc_log_header(const struct sf_cc_log *log, enum sf_log_type type, u8 *data);
int sf_cc_log_add(struct sf_end *end, const struct sf_cc_event *event);
const struct sf_cc_event *sf_cc_log_event(const struct sf_cc_log *log, u32 slot, u32 slots);
void sf_cc_log_clear(struct sf_cc *cc);

/* trap.c */
void sf_trap_link_change(struct sf_end *end);
void sf_trap_local_change(struct sf_end *end, bool description);
void sf_trap_sys_guid(struct sf_end *end);
u8 sf_trap_put_path(struct sf_packet *bad, u8 *path);
void sf_trap_bad_mkey(struct sf_packet *bad);
void sf_trap_bad_key(const struct sf_packet *bad, bool qkey);
void sf_trap_bad_cc_key(const struct sf_packet *bad);

/* verbs.c, process_mad.c, device.c */
struct sf_device {
	struct ib_device ibdev;
	struct sf_node *node;
	struct sf_device *child;
	bool smi_only;
};

static inline struct sf_device *sf_device_of(struct ib_device *ibdev)
{
	return container_of(ibdev, struct sf_device, ibdev);
}

/* The ports of an SMI-only child are planes of its parent's first port, and send from it. */
static inline struct sf_port *sf_device_port(struct ib_device *ibdev, u32 num)
{
	struct sf_device *dev = sf_device_of(ibdev);

	return &dev->node->ports[dev->smi_only ? 1 : num];
}

/* Without cables of their own, an SMI-only child has two planes that share one. */
static inline u32 sf_smi_ports(const struct sf_node *node)
{
	return node->planes ?: 2;
}

extern const struct ib_device_ops sf_verbs_ops;
void sf_verbs_stall(struct sf_end *end, bool stall);
void sf_verbs_receive(const struct sf_packet *pkt);
int sf_process_mad(struct ib_device *ibdev, int mad_flags, sf_port_num num, const struct ib_wc *wc,
		   const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		   size_t *out_size, u16 *out_pkey_index);	/* may sleep */
int sf_device_add(struct sf_node *node);	/* may sleep */
void sf_device_remove(struct sf_node *node);	/* may sleep */
int sf_device_set_smi(struct sf_node *node, bool present);	/* may sleep */

/* inject.c */
void sf_burst_answered(const struct sf_packet *pkt);

#endif
