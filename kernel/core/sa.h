/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Questions to the subnet administrator, asked on the caller's transaction:
 * address it with steward_addr_sa(), prepare, submit, and read in its callback.
 */
#ifndef STEWARD_CORE_SA_H
#define STEWARD_CORE_SA_H

#include "xact.h"

/**
 * struct steward_node - a port as the SA knows it
 * @guid: port GUID
 * @lid: base LID
 * @type: HCA, switch or router
 * @ports: how many its node has
 */
struct steward_node {
	u64 guid;
	u32 lid;
	enum ib_steward_node_type type;
	u8 ports;
};

/* Needs no key, and only a master answers it. */
void steward_sa_prepare_class_port_info(struct steward_xact *xact);
/* Whether the answer shows that no SA runs at the address; if so, @error says that. */
bool steward_sa_absent(const struct steward_xact *xact, struct steward_error *error);

/* By port GUID if that is not 0, else by any of the port's LIDs. */
void steward_sa_prepare_node(struct steward_xact *xact, u32 lid, u64 guid);
/* Returns -ENOENT if the SA knows no such port, or the transaction's error. */
int steward_sa_read_node(struct steward_xact *xact, struct steward_node *node);

/* Every NodeRecord. */
void steward_sa_prepare_nodes(struct steward_xact *xact);
/* Calls @each with the bytes of each record of the answer, until it returns an error. */
int steward_sa_read_nodes(struct steward_xact *xact, int (*each)(const u8 *record, void *context),
			  void *context);

/* From @link to @gid, or to @lid if @gid is NULL; @pkey 0 lets the SA choose. */
void steward_sa_prepare_path(struct steward_xact *xact, const struct steward_link *link,
			     const union ib_gid *gid, u32 lid, u16 pkey);
/* Sets the LID, SL and P_Key index of @addr. Returns -ENOENT if there is no path. */
int steward_sa_read_path(struct steward_xact *xact, struct steward_addr *addr);

#endif
