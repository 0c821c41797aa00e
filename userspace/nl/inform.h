/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's inform records: subscriptions, forwards, collections and listeners. */
#ifndef IBSTEWARD_INFORM_H
#define IBSTEWARD_INFORM_H

#include "netlink.h"

struct inform {
	struct nlattr *attrs;		/* a copy of its message */
	u32 id;
	enum ib_steward_inform_state state;
	const char *reason;		/* why it is not active, or NULL; points into @attrs */
	struct steward_source *sources;	/* of a collection that was fetched by id */
	size_t source_count;
};

/* Without their sources. */
struct inform *inform_fetch_all(size_t *count);
bool inform_fetch(u32 id, struct inform *inform);
/* Fetches it once it has left @state, or the module has something to say about that. */
bool inform_await(u32 id, enum ib_steward_inform_state state, struct inform *inform);
void inform_print(const struct inform *inform);
void inform_release(struct inform *inform);

#endif
