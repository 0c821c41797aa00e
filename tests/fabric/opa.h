/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Omni-Path side of the fabric: HFIs after hfi1, the manager after opa-fm.
 * The caller holds sf_lock() unless a declaration says that it may sleep.
 */
#ifndef SOFTFAB_OPA_H
#define SOFTFAB_OPA_H

#include "softfab.h"

#define SF_OPA_LID_PERMISSIVE	0xffffffff
#define SF_OPA_GID_TABLE_LEN	2
#define SF_OPA_CCT_BLOCKS	31
#define SF_PKEY_APPLICATION	0x8001
#define SF_STL_VERSION		0x80
#define SF_STL_INFORM_BYTES	40
#define SF_STL_INFORM_RECORD_BYTES 48

struct sf_stl_notice {
	u8 type;
	u8 producer[3];
	__be16 number;
	__be16 toggle_count;
	__be32 issuer_lid;
	__be32 reserved;
	u8 issuer_gid[16];
	u8 details[64];
};

/* opa_wire.c */
void sf_opa_complete_ah(const struct sf_end *end, struct rdma_ah_attr *attr);
void sf_opa_leave(struct sf_packet *pkt);
bool sf_opa_arrive(struct sf_packet *pkt);
u16 sf_opa_reply_pkey_index(const struct sf_end *end);

/* opa_agent.c, opa_sma.c, opa_cc.c, opa_pma.c */
enum sf_verdict sf_opa_process(struct sf_packet *pkt);
u8 *sf_opa_smp_data(const struct sf_packet *pkt);
int sf_opa_sma_access(struct sf_packet *pkt, u8 *data, u32 room);
void sf_opa_node_info(const struct sf_port *port, struct opa_node_info *info);
int sf_opa_cc_access(struct sf_packet *pkt, u8 *data, u32 room, bool store);
int sf_opa_pma_access(struct sf_packet *pkt, u8 *data);

/* opa_trap.c */
void sf_opa_notice_init(struct sf_stl_notice *notice, const struct sf_end *end, u8 type,
			u16 number);
void sf_opa_trap_init(struct sf_end *end);
void sf_opa_trap_repressed(const struct sf_packet *pkt);
void sf_opa_trap_link_change(struct sf_end *end);
void sf_opa_trap_local_change(struct sf_end *end, bool description);
void sf_opa_trap_sys_guid(struct sf_end *end);
void sf_opa_trap_bad_mkey(struct sf_packet *bad);
void sf_opa_trap_bad_pkey(const struct sf_packet *bad);

/* opa_sm.c */
struct sf_end *sf_opa_manager(void);
void sf_opa_sm_start(u32 first_lid);
void sf_opa_sm_restart(void);
enum sf_verdict sf_opa_sm_trap(struct sf_packet *pkt);
void sf_opa_sm_debugfs(struct dentry *dir);	/* may sleep */

/* opa_sa.c, opa_rmpp.c, opa_inform.c */
#define SF_SA_STATUS_NO_RESOURCES	0x0100
#define SF_SA_STATUS_INVALID		0x0200
#define SF_SA_STATUS_NO_RECORDS		0x0300
#define SF_SA_STATUS_TOO_MANY		0x0400

enum sf_verdict sf_opa_sa_process(struct sf_packet *pkt);
void sf_opa_rmpp_send(const struct sf_packet *reply, u8 *table, u32 len);
void sf_opa_rmpp_acked(const struct sf_packet *ack);
u16 sf_opa_inform_set(struct sf_packet *pkt);
void sf_opa_inform_forward(const struct sf_stl_notice *notice);
void sf_opa_inform_answered(const struct sf_packet *pkt);
u8 *sf_opa_inform_table(u32 lid, u32 *count);
void sf_opa_inform_forget(void);

#endif
