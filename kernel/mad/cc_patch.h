/* SPDX-License-Identifier: GPL-2.0-only */
/* A wanted state, encoded once for all its targets as one patch to a MAD. */
#ifndef STEWARD_WIRE_CC_PATCH_H
#define STEWARD_WIRE_CC_PATCH_H

#include "cc_format.h"

/* 255 blocks of a table, 8 of ports, and the 4 other attributes that can be written. */
#define STEWARD_CC_MAX_PATCHES	(255 + 8 + 4)

/**
 * struct steward_cc_patch - what one MAD shall change
 * @span: which MAD
 * @value: its data
 * @mask: the bits of @value that must read back
 * @whole: it can be sent without reading first
 * @sequel: it carries on the table of the patch before it
 * @interim_limit: if not 0, its Set has this limit, and the sequel must follow
 *
 * The value may have bits outside the mask. Those of a control map, for one,
 * are sent but not compared.
 */
struct steward_cc_patch {
	struct steward_cc_span span;
	const u8 *value;
	const u8 *mask;
	bool whole;
	bool sequel;
	u16 interim_limit;
};

/**
 * struct steward_cc_state - all that a node shall have
 * @size: of the whole, in bytes
 * @attributes: those that have a patch
 * @table_entries: the capacity that its table needs
 * @last_port: the highest switch port that it names
 * @count: number of @patches
 * @patches: in the order of writing; their values and masks follow them
 */
struct steward_cc_state {
	u32 size;
	u32 attributes;
	u32 table_entries;
	u32 last_port;
	u32 count;
	struct steward_cc_patch patches[];
};

/* Makes the Set's data. @found is what a Get returned; a whole patch needs none. */
void steward_cc_patch_apply(const struct steward_cc_patch *patch, const u8 *found, u8 *data);
bool steward_cc_patch_matches(const struct steward_cc_patch *patch, const u8 *found);
/* The ids of the fields that differ in the head or item, @layout, at @offset. */
u64 steward_cc_patch_differing(const struct steward_cc_patch *patch, const u8 *found,
			       const struct steward_layout *layout, size_t offset);
unsigned int steward_cc_patch_compare(const struct steward_cc_patch *patch, const u8 *found,
				      const char *verb, struct steward_error *first);

#endif
