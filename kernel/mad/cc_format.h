/* SPDX-License-Identifier: GPL-2.0-only */
/* The congestion attributes on each wire: a head, and a list of items behind it. */
#ifndef STEWARD_WIRE_CC_FORMAT_H
#define STEWARD_WIRE_CC_FORMAT_H

#include "schema/cc.h"

/* On InfiniBand a log begins this far before the other attributes. */
#define STEWARD_CC_LOG_LEAD	32

/**
 * struct steward_cc_format - one attribute on one wire
 * @head: its first part, or NULL
 * @item: each of the ports, SLs, entries or events that follow, or NULL
 * @normalize: turns received fields that are not big-endian around; optional
 * @attribute: which it is
 * @id: its number in a MAD
 * @items: the most that one MAD holds
 * @head_nest: where @head goes in the cc-state set
 * @item_nest: the same for @item; 0 for a table, whose entries travel as they are
 * @index_id: the field of @item's schema that says which one it is, or 0
 * @unit: items to a step of the modifier, or 0 if one MAD holds them all
 * @counted: the modifier says how many steps the MAD holds, as on Omni-Path
 */
struct steward_cc_format {
	const struct steward_layout *head;
	const struct steward_layout *item;
	void (*normalize)(u8 *data, unsigned int count);
	enum ib_steward_cc_attribute attribute;
	u16 id;
	u16 items;
	u8 head_nest;
	u8 item_nest;
	u8 index_id;
	u8 unit;
	bool counted;
};

/**
 * struct steward_cc_span - the part of an attribute that one MAD holds
 * @format: the attribute
 * @modifier: which asks for this part
 * @first: number of its first item
 * @count: how many items
 * @len: in bytes, with the head
 */
struct steward_cc_span {
	const struct steward_cc_format *format;
	u32 modifier;
	u16 first;
	u16 count;
	u16 len;
};

/* NULL if @wire lacks it. A log is an HCA's. */
const struct steward_cc_format *steward_cc_format(enum steward_wire wire,
						  enum ib_steward_cc_attribute attribute);
/* NULL unless @type is STEWARD_CC_LOG_SWITCH or STEWARD_CC_LOG_HCA. */
const struct steward_cc_format *steward_cc_log_format(enum steward_wire wire, unsigned int type);
/* As a mask of STEWARD_CC_BIT(). */
u32 steward_cc_attributes(enum steward_wire wire);
int steward_cc_check_attributes(enum steward_wire wire, u32 attributes,
				struct steward_error *error);

void steward_cc_span_init(struct steward_cc_span *span, const struct steward_cc_format *format,
			  unsigned int first, unsigned int last, unsigned int ports_per_block);
void steward_cc_span_clip(struct steward_cc_span *span, unsigned int count);

/* Of the @n-th item in a MAD. */
static inline size_t steward_cc_item_offset(const struct steward_cc_format *format, unsigned int n)
{
	return (format->head ? format->head->size : 0) + (n ? n * format->item->size : 0);
}

static inline const char *steward_cc_attribute_name(enum ib_steward_cc_attribute attribute)
{
	return steward_name_of(steward_cc_attribute_names, attribute);
}

#endif
