/* SPDX-License-Identifier: GPL-2.0-only */
/* Held profiles. They are kept by port GUID, so as to outlast their device. */
#ifndef STEWARD_CC_PROFILE_H
#define STEWARD_CC_PROFILE_H

#include <linux/kref.h>

#include "cc/hold.h"

/**
 * struct steward_profile_counts - what has happened to a profile
 * @checks: times that the port was compared with it
 * @drifts: times that a held state was found changed
 * @overwrites: times that different values were overwritten
 * @failures: checks that failed
 */
struct steward_profile_counts {
	u64 checks;
	u64 drifts;
	u64 overwrites;
	u64 failures;
};

/**
 * struct steward_profile - a held profile
 * @wish: never changes
 * @guid: of its port
 * @wire: that it was encoded for
 * @counts: guarded by the lock of its port
 * @era: how many releases of all profiles there had been before it
 * @ref: held by its port or else the list of orphans, and by a check in progress
 * @node: in that list
 */
struct steward_profile {
	struct steward_hold_wish wish;
	u64 guid;
	enum steward_wire wire;
	struct steward_profile_counts counts;

	unsigned int era;
	struct kref ref;
	struct list_head node;
};

/* Ends any orphan of @guid. Returns NULL if out of memory. */
struct steward_profile *steward_profile_create(const struct steward_hold_wish *wish, u64 guid,
					       enum steward_wire wire);
/* Whether any waits for its port to come back. */
bool steward_profile_any_orphan(void);
struct steward_profile *steward_profile_adopt(u64 guid, enum steward_wire wire);
/* Its port is going; takes over its reference. */
void steward_profile_orphan(struct steward_profile *profile);
/* Ends the orphans and returns their number. The rest are for their ports to let go of. */
unsigned int steward_profile_release_all(void);
bool steward_profile_released(const struct steward_profile *profile);

struct steward_profile *steward_profile_get(struct steward_profile *profile);
void steward_profile_put(struct steward_profile *profile);

#endif
