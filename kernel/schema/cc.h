/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The congestion attributes, as the module and the tool both see them. An
 * attribute is a head, a list of items, or a head followed by a list. Sets of
 * attributes are masks of BIT(id).
 */
#ifndef STEWARD_SCHEMA_CC_H
#define STEWARD_SCHEMA_CC_H

#include "field.h"
#include "wire.h"

#define STEWARD_CC_ATTRIBUTES		(IB_STEWARD_CC_ATTRIBUTE_NV_NP + 1)

#define STEWARD_CC_BLOCK_ENTRIES	64
#define STEWARD_CC_MAX_PORT		254
#define STEWARD_CC_MASK_BITS		256
#define STEWARD_CC_PORTS_PER_BLOCK	48
#define STEWARD_CC_PORTS_PER_OLD_BLOCK	32
/* The last port that has the same place in both. */
#define STEWARD_CC_LAST_SURE_PORT	(STEWARD_CC_PORTS_PER_OLD_BLOCK - 1)

#define STEWARD_CC_LOG_SWITCH		1
#define STEWARD_CC_LOG_HCA		2

/* Where the number of an item is asked for, this stands for the head. */
#define STEWARD_CC_HEAD			(-1)

/**
 * enum steward_cc_items - what an attribute lists
 * @STEWARD_CC_NO_ITEMS: nothing
 * @STEWARD_CC_PORTS: the ports of a switch, in as many MADs as they take
 * @STEWARD_CC_SLS: all service levels, in one MAD
 * @STEWARD_CC_ENTRIES: a table's delays, up to the limit in its head. They have no
 *			nest of their own: netlink carries them as one array in the head's.
 * @STEWARD_CC_EVENTS: a log's events, as many as the node returns
 */
enum steward_cc_items {
	STEWARD_CC_NO_ITEMS,
	STEWARD_CC_PORTS,
	STEWARD_CC_SLS,
	STEWARD_CC_ENTRIES,
	STEWARD_CC_EVENTS,
};

/* Who has an attribute. Port 0 of a switch counts only if it is an enhanced one. */
#define STEWARD_CC_ON_HCA		BIT(0)
#define STEWARD_CC_ON_SWITCH		BIT(1)
#define STEWARD_CC_ON_PORT0		BIT(2)
#define STEWARD_CC_ON_ROUTER		BIT(3)

#define STEWARD_CC_WRITABLE		BIT(0)
/* It decides how congestion is controlled, so snapshots and comparisons cover it. */
#define STEWARD_CC_SETTING		BIT(1)
/* A Get may change it, so it is read only when it is named. */
#define STEWARD_CC_ON_REQUEST		BIT(2)
/* qib has an attribute of the same number, in another layout. */
#define STEWARD_CC_NOT_ON_QIB		BIT(3)
/* It is of NVIDIA's scheme. Other vendors may use its number for something else. */
#define STEWARD_CC_NVIDIA		BIT(4)

#define STEWARD_NVIDIA_VENDOR_ID	0x0002c9

/* The head or an item on netlink: its nest in the cc-state set, or 0, and its fields. */
struct steward_cc_part {
	u8 nest;
	const struct steward_schema *schema;
};

/**
 * struct steward_cc_attr - one congestion attribute
 * @id: also its index in steward_cc_attrs[]
 * @name: on the command line and in messages
 * @member: in JSON
 * @summary: its line of help
 * @head: the fields that it has once
 * @map_id: the field of @head that is a control map, or 0
 * @map_bits: by id, the bits of that map for the fields of @head; optional
 * @key_id: the field of @head that is the key to the node's agent, or 0
 * @counter_id: a field of @head that a Set can only clear, or 0
 * @unknown_id: a field of @head that shows the bits that no other field has, or 0
 * @items: what it lists
 * @list: that list's name in JSON
 * @item: the fields of each item
 * @index_id: the field of @item that is its number, or 0
 * @nodes: STEWARD_CC_ON_HCA and the like
 * @flags: STEWARD_CC_WRITABLE and the like
 */
struct steward_cc_attr {
	enum ib_steward_cc_attribute id;
	const char *name;
	const char *member;
	const char *summary;

	struct steward_cc_part head;
	u8 map_id;
	const u8 *map_bits;
	u8 key_id;
	u8 counter_id;
	u8 unknown_id;

	enum steward_cc_items items;
	const char *list;
	struct steward_cc_part item;
	u8 index_id;

	u8 nodes;
	u8 flags;
};

extern const struct steward_cc_attr steward_cc_attrs[STEWARD_CC_ATTRIBUTES];

#define steward_cc_for_each_attr(attr) \
	for (attr = steward_cc_attrs; attr < steward_cc_attrs + STEWARD_CC_ATTRIBUTES; attr++)

extern const struct steward_schema steward_cc_info_schema;
extern const struct steward_schema steward_cc_key_schema;
extern const struct steward_schema steward_cc_log_schema;
extern const struct steward_schema steward_cc_log_event_schema;
extern const struct steward_schema steward_cc_switch_schema;
extern const struct steward_schema steward_cc_switch_port_schema;
extern const struct steward_schema steward_cc_ca_schema;
extern const struct steward_schema steward_cc_sl_schema;
/* The entries are too long for a record, and are not one of its fields. */
extern const struct steward_schema steward_cc_table_schema;
extern const struct steward_schema steward_cc_timestamp_schema;
extern const struct steward_schema steward_cc_nv_info_schema;
extern const struct steward_schema steward_cc_nv_switch_schema;
extern const struct steward_schema steward_cc_nv_hca_schema;
extern const struct steward_schema steward_cc_nv_rp_schema;
extern const struct steward_schema steward_cc_nv_np_schema;

extern const struct steward_name steward_cc_failure_names[];

/* Both return NULL if the cc-state set has no such nest. */
const struct steward_cc_attr *steward_cc_attr_of_nest(unsigned int nest);
const struct steward_schema *steward_cc_nest_schema(unsigned int nest);

/* Those that have any of @flags. */
u32 steward_cc_attributes_with(unsigned int flags);
/* The settings of NVIDIA's scheme, or else of the classic one. A node has one of the two. */
u32 steward_cc_settings(bool nvidia);
/*
 * Those that a node of @type has; all of them if the type is unknown. With
 * @port0, a switch is taken to have an enhanced port 0.
 */
u32 steward_cc_attributes_of(enum ib_steward_node_type type, bool port0);
/* The same for a job that goes by type: like OpenSM, it leaves a router's settings alone. */
u32 steward_cc_attributes_by_type(enum ib_steward_node_type type, bool port0);

u32 steward_cc_map_bit(const struct steward_cc_attr *attr, int item, unsigned int id);

/* Whether a Set with the control map @map changes the field. */
static inline bool steward_cc_map_covers(const struct steward_cc_attr *attr, u32 map, int item,
					 unsigned int id)
{
	u32 bit = steward_cc_map_bit(attr, item, id);

	return !bit || (map & bit);
}

static inline unsigned int steward_cc_sls(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? 32 : 16;
}

/* The highest number that an SL or a port of @attr can have. */
static inline unsigned int steward_cc_last_index(const struct steward_cc_attr *attr,
						 enum steward_wire wire)
{
	return attr->items == STEWARD_CC_SLS ? steward_cc_sls(wire) - 1 : STEWARD_CC_MAX_PORT;
}

#endif
