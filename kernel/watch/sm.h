/* SPDX-License-Identifier: GPL-2.0-only */
/* Which subnet manager a port has, and whether that is alive. */
#ifndef STEWARD_WATCH_SM_H
#define STEWARD_WATCH_SM_H

#include "core/link.h"

/* Answers that have come in a row; both are 0 after a silence. */
struct steward_sm_answers {
	u64 first_ms;
	u64 last_ms;
};

/**
 * struct steward_sm_probe - what a port knows of its subnet manager
 * @work: asks, on steward_slow_wq
 * @listener: to the link tracker
 * @guid: the manager's port GUID, or 0. It names the subnet, so it outlasts the link.
 * @confirmed: there has been no sign of another manager since @guid was learnt
 * @stayed_active: the port has been active ever since then
 * @epoch: rises with each change that makes an answer on its way worthless
 * @due_ms: when to ask next
 * @lookup_due_ms: when to ask for @guid again, at the earliest
 * @silences: questions in a row that got no answer
 * @witnessed: how many of the last of those the manager answered to another port
 * @waiting_ms: when the port entered INIT or ARMED, or 0 in any other state
 * @alive: since then, from the manager or its SA
 * @swept: from the SA alone, which is silent until the first sweep is over
 */
struct steward_sm_probe {
	struct work_struct work;
	struct steward_link_listener listener;
	u64 guid;
	bool confirmed;
	bool stayed_active;
	unsigned int epoch;
	u64 due_ms;
	u64 lookup_due_ms;
	unsigned int silences;
	unsigned int witnessed;
	u64 waiting_ms;
	struct steward_sm_answers alive;
	struct steward_sm_answers swept;
};

struct steward_watch;

/* Takes the port's lock, which the others need. */
void steward_sm_probe_init(struct steward_watch *watch);
void steward_sm_probe_poll(struct steward_watch *watch);

/* For a port in INIT or ARMED. */
bool steward_sm_is_alive(const struct steward_watch *watch);
bool steward_sm_is_overdue(const struct steward_watch *watch);

/* For an active port. The second means that another port still hears the same manager. */
bool steward_sm_is_silent(const struct steward_watch *watch);
bool steward_sm_is_cut_off(const struct steward_watch *watch);

#endif
