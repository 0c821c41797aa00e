/* SPDX-License-Identifier: GPL-2.0-only */
/* One writer at a time on each node, whichever request and local port it belongs to. */
#ifndef STEWARD_CC_LOCK_H
#define STEWARD_CC_LOCK_H

#include "core/port.h"

enum steward_cc_lock_name {
	STEWARD_CC_BY_GUID,
	STEWARD_CC_BY_LID,
	STEWARD_CC_NAMES
};

/**
 * struct steward_cc_lock - the right to write to a node
 * @port: the writer's
 * @granted: called, with the port's lock held, when a writer that had to wait may go on
 * @names: what the node is known by; 0 if it is not
 * @nodes: in the table of each name, while it is held
 * @waiters: those that wait for it
 * @wait: among another's @waiters, or its port's woken ones
 */
struct steward_cc_lock {
	struct steward_port *port;
	void (*granted)(struct steward_cc_lock *lock);
	u64 names[STEWARD_CC_NAMES];
	struct hlist_node nodes[STEWARD_CC_NAMES];
	struct list_head waiters;
	struct list_head wait;
};

/* Both need the port's lock. Returns false if the writer has to wait. */
bool steward_cc_lock(struct steward_cc_lock *lock, struct steward_port *port, u64 guid, u32 lid,
		     void (*granted)(struct steward_cc_lock *lock));
/* Whether it is held, waiting or all zeros. */
void steward_cc_unlock(struct steward_cc_lock *lock);

#endif
