/* SPDX-License-Identifier: GPL-2.0-only */
/* One writer at a time on each node, whichever job and local port it belongs to. */
#ifndef STEWARD_CC_CLAIM_H
#define STEWARD_CC_CLAIM_H

#include "core/port.h"

enum steward_cc_name {
	STEWARD_CC_BY_GUID,
	STEWARD_CC_BY_LID,
	STEWARD_CC_NAMES
};

/**
 * struct steward_cc_claim - the right to write to a node
 * @port: the writer's
 * @granted: called, with the port's lock held, when a claim that had to wait succeeds
 * @names: what the node is known by; 0 if it is not
 * @nodes: in the table of each name, while it is held
 * @waiters: the claims that wait for it
 * @wait: among another claim's @waiters, or its port's woken ones
 */
struct steward_cc_claim {
	struct steward_port *port;
	void (*granted)(struct steward_cc_claim *claim);
	u64 names[STEWARD_CC_NAMES];
	struct hlist_node nodes[STEWARD_CC_NAMES];
	struct list_head waiters;
	struct list_head wait;
};

/* All but init need the port's lock. */
void steward_cc_claim_init(struct steward_cc_claim *claim, struct steward_port *port,
			   void (*granted)(struct steward_cc_claim *claim));
/* Returns false if the claim has to wait. */
bool steward_cc_claim_take(struct steward_cc_claim *claim, u64 guid, u32 lid);
/* Whether it is held, waiting or neither. */
void steward_cc_claim_drop(struct steward_cc_claim *claim);

extern const struct steward_feature steward_cc_feature;

#endif
