/* SPDX-License-Identifier: GPL-2.0-only */
/* What a node has, or shall have: the cc-state attribute set, in memory. */
#ifndef IBSTEWARD_CC_STATE_H
#define IBSTEWARD_CC_STATE_H

#include "kernel/schema/cc.h"
#include "userspace/nl/netlink.h"

/* A part is one of the set's nests: CC_PART(SWITCH_PORT). */
#define CC_PART(name)	IB_STEWARD_A_CC_STATE_##name
/* The field that numbers an SL or a switch port. */
#define CC_INDEX	IB_STEWARD_A_CC_SL_SL

/**
 * struct cc_state - some parts of some attributes; starts out zeroed
 * @records: one for each nest, so one for each SL, switch port and log event
 * @count: number of @records
 * @entries: of the table, in host order; they count only if it has a record
 * @entry_count: number of @entries
 */
struct cc_state {
	struct steward_record *records;
	size_t count;
	u16 *entries;
	size_t entry_count;
};

#define cc_state_for_each(state, part, record) \
	for (record = cc_state_find(state, part); record; record = cc_state_next(state, record))

/* Adding a record moves the others. */
struct steward_record *cc_state_add(struct cc_state *state, int part);
/* The first record of @part, or that of SL or switch port @index; or NULL. */
struct steward_record *cc_state_find(const struct cc_state *state, int part);
struct steward_record *cc_state_find_at(const struct cc_state *state, int part, u32 index);
/* The next record of the same part as @record, or NULL. */
struct steward_record *cc_state_next(const struct cc_state *state,
				     const struct steward_record *record);
/* Like the first two, but they add the record if it is missing. */
struct steward_record *cc_state_part(struct cc_state *state, int part);
struct steward_record *cc_state_part_at(struct cc_state *state, int part, u32 index);
/* Appends to the table, giving it a record if it has none. */
void cc_state_add_entry(struct cc_state *state, u16 entry);
/* Wipes @state, which may hold a key, and leaves it empty. */
void cc_state_free(struct cc_state *state);

/* Adds @state to a request, as the nest @attr. */
void cc_state_put(struct nl_msg *msg, int attr, const struct cc_state *state);
/* Adds what @nest holds, if it is not NULL, to @state. */
void cc_state_read(struct nlattr *nest, struct cc_state *state);

#endif
