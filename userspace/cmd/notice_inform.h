/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's inform records. */
#ifndef IBSTEWARD_NOTICE_INFORM_H
#define IBSTEWARD_NOTICE_INFORM_H

#include "kernel/schema/inform.h"
#include "userspace/nl/netlink.h"

#define INFORM(name)	IB_STEWARD_A_INFORM_##name

/**
 * struct inform - one record, as the module told it
 * @attrs: a copy of its message, of the inform attribute set
 * @id: its name
 * @state: how far it is in force
 * @reason: why it is not active, or NULL; points into @attrs
 * @sources: for collect, if it was fetched by id
 * @source_count: how many
 */
struct inform {
	struct nlattr *attrs;
	u32 id;
	enum ib_steward_inform_state state;
	const char *reason;
	struct steward_source *sources;
	size_t source_count;
};

/* All records, without their sources. The caller releases each and frees the array. */
struct inform *inform_fetch_all(size_t *count);
/* False if there is no such record. */
bool inform_fetch(u32 id, struct inform *inform);
/* The same, once it has left @state or the module has something to say about that. */
bool inform_await(u32 id, enum ib_steward_inform_state state, struct inform *inform);
void inform_release(struct inform *inform);
/* As a row. */
void inform_print(const struct inform *inform);

#endif
