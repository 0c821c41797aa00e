/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The congestion attributes in MADs. A format is one attribute on one wire, a
 * span is as much of it as one MAD holds, and a patch is what a Set of that MAD
 * shall change. An encoder turns records into patches, once for all targets.
 */
#ifndef STEWARD_MAD_CC_H
#define STEWARD_MAD_CC_H

#include "mad.h"
#include "schema/cc.h"

/* The blocks of a table and of a switch's ports, and one for each other attribute. */
#define STEWARD_CC_MAX_PATCHES								\
	(IB_STEWARD_MAX_CC_TABLE / STEWARD_CC_BLOCK_ENTRIES +				\
	 STEWARD_CC_MASK_BITS / STEWARD_CC_PORTS_PER_OLD_BLOCK + STEWARD_CC_ATTRIBUTES)

/**
 * struct steward_cc_format - one attribute on one wire
 * @attr: which it is
 * @id: its number in a MAD
 * @head: its first part, or NULL
 * @item: each of the ports, SLs, entries or events that follow, or NULL
 * @items: the most that one MAD holds
 * @unit: items to a step of the modifier, or 0 if one MAD holds them all
 * @lead: it begins so many bytes before the data of the class's other attributes
 * @counted: the modifier says how many steps the MAD holds, as on Omni-Path
 * @open_ended: a response may end after any item
 * @ignores_map: an agent may take every item of a Set, whatever its control map says
 * @always_per_sl: once it has been set, an agent reports port_control 1 whatever it was sent
 * @normalize: turns received fields that are not big-endian around; optional
 */
struct steward_cc_format {
	const struct steward_cc_attr *attr;
	u16 id;
	const struct steward_layout *head;
	const struct steward_layout *item;
	u16 items;
	u8 unit;
	u8 lead;
	bool counted;
	bool open_ended;
	bool ignores_map;
	bool always_per_sl;
	void (*normalize)(u8 *data, unsigned int count);
};

/* The part of an attribute that one MAD holds. */
struct steward_cc_span {
	const struct steward_cc_format *format;
	u32 modifier;
	u16 first;	/* number of its first item */
	u16 count;	/* of items */
	u16 len;	/* in bytes, with the head */
};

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

/* All that a node shall have. */
struct steward_cc_state {
	u32 size;		/* of the whole, in bytes */
	u32 attributes;		/* those that have a patch */
	u32 table_entries;	/* the capacity that its table needs */
	u32 last_port;		/* the highest switch port that it names */
	u32 count;
	/* In the order of writing; their values and masks follow them. */
	struct steward_cc_patch patches[];
};

/* NULL if @wire lacks it. A log is an HCA's. */
const struct steward_cc_format *steward_cc_format(enum steward_wire wire,
						  enum ib_steward_cc_attribute attribute);
/* NULL unless @type is STEWARD_CC_LOG_SWITCH or STEWARD_CC_LOG_HCA. */
const struct steward_cc_format *steward_cc_log_format(enum steward_wire wire, unsigned int type);
/* Those that @wire has. */
u32 steward_cc_attributes(enum steward_wire wire);
int steward_cc_check_attributes(enum steward_wire wire, u32 attributes,
				struct steward_error *error);

void steward_cc_span_init(struct steward_cc_span *span, const struct steward_cc_format *format,
			  unsigned int first, unsigned int last, unsigned int ports_per_block);
void steward_cc_span_clip(struct steward_cc_span *span, unsigned int count);

/* The least data that a response to a Get of @span has, not counting a lead. */
static inline size_t steward_cc_span_min_len(const struct steward_cc_span *span)
{
	const struct steward_cc_format *format = span->format;

	return (format->open_ended ? format->head->size : span->len) - format->lead;
}

/* Of the item at place @item in a MAD, or of %STEWARD_CC_HEAD. */
static inline size_t steward_cc_item_offset(const struct steward_cc_format *format, int item)
{
	if (item == STEWARD_CC_HEAD)
		return 0;
	return (format->head ? format->head->size : 0) + (item ? item * format->item->size : 0);
}

static inline const struct steward_layout *
steward_cc_item_layout(const struct steward_cc_format *format, int item)
{
	return item == STEWARD_CC_HEAD ? format->head : format->item;
}

/* The head, if there is one, and then each of @count items. */
#define steward_cc_for_each_item(format, count, item) \
	for (item = (format)->head ? STEWARD_CC_HEAD : 0; item < (count); item++)

/* Makes the Set's data. @found is what a Get returned; a whole patch needs none. */
void steward_cc_patch_apply(const struct steward_cc_patch *patch, const u8 *found, u8 *data);
/* Drops the switch ports above @ports. Returns whether anything is left to change. */
bool steward_cc_patch_clip(struct steward_cc_patch *patch, unsigned int ports);
/* Sets @key to the one that @patch gives the node's agent, if it gives one. */
void steward_cc_patch_key(const struct steward_cc_patch *patch, u64 *key);
bool steward_cc_patch_matches(const struct steward_cc_patch *patch, const u8 *found);
/* Whether @state wants another value in any bit that @patch sets. */
bool steward_cc_patch_conflicts(const struct steward_cc_patch *patch,
				const struct steward_cc_state *state);
/* The ids of the fields that differ in the item at place @item, or in %STEWARD_CC_HEAD. */
u64 steward_cc_patch_differing(const struct steward_cc_patch *patch, const u8 *found, int item);
unsigned int steward_cc_patch_compare(const struct steward_cc_patch *patch, const u8 *found,
				      const char *verb, struct steward_error *first);

/* It may hold a key, so wipe it before freeing it. */
struct steward_cc_encoder;

size_t steward_cc_encoder_size(enum steward_wire wire, unsigned int ports_per_block);
/* @encoder is zeroed memory of that size. */
void steward_cc_encoder_init(struct steward_cc_encoder *encoder, enum steward_wire wire,
			     unsigned int ports_per_block);
/* @record is of the schema of @nest, in the cc-state set, and loses its port or SL. */
int steward_cc_encode(struct steward_cc_encoder *encoder, unsigned int nest,
		      struct steward_record *record, struct steward_error *error);
/* @entries are big-endian, and must stay until the state is written. */
int steward_cc_encode_table(struct steward_cc_encoder *encoder,
			    const struct steward_record *record, const u8 *entries, size_t len,
			    struct steward_error *error);
/* Once, after the last record. Returns the size of the state. */
size_t steward_cc_encoder_finish(struct steward_cc_encoder *encoder);
/* @state is zeroed memory of that size. */
void steward_cc_encoder_write(const struct steward_cc_encoder *encoder,
			      struct steward_cc_state *state);

#endif
