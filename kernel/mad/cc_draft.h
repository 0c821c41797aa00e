/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks the records of a wanted state, and turns them into patches. */
#ifndef STEWARD_WIRE_CC_DRAFT_H
#define STEWARD_WIRE_CC_DRAFT_H

#include "cc_patch.h"

#define STEWARD_CC_DRAFT_BYTES	1536

/**
 * struct steward_cc_draft - a state while it is being put together
 * @wire: which layouts to use
 * @ports_per_block: the size of an InfiniBand switch's blocks
 * @attributes: those named so far
 * @mapped: those that were given a control map
 * @first_port: the lowest switch port named
 * @last_port: the highest
 * @entries: the table's, big-endian; the caller's until the state is made
 * @first_entry: the index of the first of them
 * @entry_count: how many there are
 * @limit: the table's
 * @patch_count: known once finished
 * @value: every attribute but the table, each in one piece
 * @mask: the bits of @value that were given
 *
 * It may hold a key, and is too large for the stack.
 */
struct steward_cc_draft {
	enum steward_wire wire;
	unsigned int ports_per_block;
	u32 attributes;
	u32 mapped;
	unsigned int first_port;
	unsigned int last_port;
	const u8 *entries;
	unsigned int first_entry;
	unsigned int entry_count;
	unsigned int limit;
	unsigned int patch_count;
	u8 value[STEWARD_CC_DRAFT_BYTES];
	u8 mask[STEWARD_CC_DRAFT_BYTES];
};

void steward_cc_draft_init(struct steward_cc_draft *draft, enum steward_wire wire,
			   unsigned int ports_per_block);
/* @record is of the schema of @nest, in the cc-state set, and loses its port or SL. */
int steward_cc_draft_add(struct steward_cc_draft *draft, unsigned int nest,
			 struct steward_record *record, struct steward_error *error);
int steward_cc_draft_add_table(struct steward_cc_draft *draft, const struct steward_record *record,
			       const u8 *entries, size_t len, struct steward_error *error);
/* Once, after the last addition. Returns the size of the state. */
size_t steward_cc_draft_finish(struct steward_cc_draft *draft);
/* @state is zeroed memory of that size. */
void steward_cc_draft_write(const struct steward_cc_draft *draft, struct steward_cc_state *state);

#endif
