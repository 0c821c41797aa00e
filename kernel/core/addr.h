/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a MAD goes, and the address handle that takes it there. */
#ifndef STEWARD_CORE_ADDR_H
#define STEWARD_CORE_ADDR_H

#include "port.h"

#define STEWARD_PKEY_FULL_MEMBER	0x8000

/* A management agent on the fabric. */
struct steward_addr {
	union ib_gid gid;
	u32 lid;		/* unused on RoCE */
	u32 qpn;		/* 0 for the SM class, otherwise 1 unless redirected */
	u32 flow_label;
	u16 pkey_index;
	u8 sl;
	u8 path_bits;		/* which of the local port's LIDs to send from */
	u8 traffic_class;
	u8 hop_limit;
	bool grh;		/* without one, the fields of the GRH are unused */
	bool from_long_lid;	/* Omni-Path: the local LID needs 16B packets, whatever @lid is */
};

/* The SM's QP0, as traps go there. */
int steward_addr_sm(struct steward_port *port, const struct steward_link *link,
		    struct steward_addr *addr, struct steward_error *error);
/* The SA. */
int steward_addr_sa(struct steward_port *port, const struct steward_link *link,
		    struct steward_addr *addr, struct steward_error *error);
/*
 * The agent of @class at @lid, in the partition @pkey (0: the default one) and
 * on the SM's service level. For many nodes, fill it in once and change the LID.
 */
int steward_addr_node(struct steward_port *port, const struct steward_link *link,
		      enum steward_class class, u32 lid, u16 pkey, struct steward_addr *addr,
		      struct steward_error *error);
/* Adds a GRH. Refuses a GID whose answers could not come back. */
int steward_addr_set_gid(struct steward_port *port, struct steward_addr *addr,
			 const union ib_gid *gid, struct steward_error *error);
/* The sender of a MAD. Does not sleep; only valid inside the receive handler. */
void steward_addr_of_sender(struct steward_port *port, const struct ib_mad_recv_wc *recv,
			    struct steward_addr *addr);
int steward_addr_redirect(struct steward_port *port, struct steward_addr *addr,
			  const u8 *class_port_info);
struct ib_ah *steward_addr_create_ah(struct ib_mad_agent *agent, const struct steward_addr *addr);

#endif
