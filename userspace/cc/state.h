/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a node has, or shall have: the cc-state attribute set, in memory. A part
 * is the number of one of that set's nests.
 */
#ifndef IBSTEWARD_CC_STATE_H
#define IBSTEWARD_CC_STATE_H

#include "kernel/schema/cc.h"
#include "userspace/nl/netlink.h"

/* The field that numbers an SL or a switch port. */
#define CC_INDEX	IB_STEWARD_A_CC_SL_SL

/* Some parts of some attributes. Starts out zeroed. */
struct cc_state {
	struct steward_record *records;	/* one for each head, SL, switch port and log event */
	size_t count;
	u16 *entries;			/* of the table; they count only if it has a record */
	size_t entry_count;
};

#define cc_state_for_each(state, part, record) \
	for (record = cc_state_find(state, part); record; record = cc_state_next(state, record))

#define cc_for_each_part(part) for (part = 1; part <= IB_STEWARD_A_CC_STATE_MAX; part++)

/* Adding a record moves the others. */
struct steward_record *cc_state_add(struct cc_state *state, int part);
/* The first record of @part, or that of SL or switch port @index; or NULL, as for part 0. */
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
/* The attributes that @state has a part of. */
u32 cc_state_attributes(const struct cc_state *state);
/* Whether a read of all @ports of a switch, 0 if unknown, ended at the last sure one. */
bool cc_state_lacks_high_ports(const struct cc_state *state, unsigned int ports);
#define CC_PORTS_UNREAD \
	"ports above 31 were not read, as the size of a block is not known; give --ports-per-block"
/* Drops all but @attributes. */
void cc_state_keep(struct cc_state *state, u32 attributes);
/* Turns what was read on @wire into what restores it. */
void cc_state_make_whole(struct cc_state *state, enum steward_wire wire);
/* Adds to @to the values that @from has for the fields and the table of @pattern. */
void cc_state_pick(struct cc_state *to, const struct cc_state *from,
		   const struct cc_state *pattern);
/* Gives @to, which has no table, that of @from with its limit. */
void cc_state_pick_table(struct cc_state *to, const struct cc_state *from);
/* Adds to @to the heads, items and table that only @from has. */
void cc_state_fill(struct cc_state *to, const struct cc_state *from);
/* Gives @to every value of @from, and its table. */
void cc_state_overlay(struct cc_state *to, const struct cc_state *from);
/* The record of @state for the same part, SL or port as @record; or NULL. */
struct steward_record *cc_state_counterpart(const struct cc_state *state, int part,
					    const struct steward_record *record);
/* Wipes @state, which may hold a key, and leaves it empty. */
void cc_state_free(struct cc_state *state);

/* Adds @state to a request, as the nest @attr. */
void cc_state_put(struct nl_msg *msg, int attr, const struct cc_state *state);
/* Such a nest by itself, in a tenth of the room. The caller frees it. */
struct nlattr *cc_state_pack(const struct cc_state *state);
/* Adds what @nest holds, if it is not NULL, to @state. */
void cc_state_read(struct nlattr *nest, struct cc_state *state);

/* States, each kept once however many nodes have it. Starts out zeroed. */
struct cc_pool {
	struct cc_state *states;
	size_t count;
	void *tree;	/* finds one by its content */
};

/* Takes over what @state holds, leaving it empty. Returns the index of that state. */
u32 cc_pool_add(struct cc_pool *pool, struct cc_state *state);
void cc_pool_free(struct cc_pool *pool);

#endif
