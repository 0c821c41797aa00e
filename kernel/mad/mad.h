/* SPDX-License-Identifier: GPL-2.0-only */
/* What the management classes look like on each kind of fabric. */
#ifndef STEWARD_WIRE_MAD_H
#define STEWARD_WIRE_MAD_H

#include "layout.h"

/* The index of every table that has a row for each set of layouts. RoCE uses IB's. */
enum steward_wire {
	STEWARD_WIRE_IB,
	STEWARD_WIRE_OPA,
	STEWARD_WIRES
};

enum steward_class {
	STEWARD_CLASS_SM,
	STEWARD_CLASS_SA,
	STEWARD_CLASS_CC,
	STEWARD_CLASSES
};

/**
 * struct steward_framing - the header of one class on one wire
 * @base_version: as in the MAD
 * @mgmt_class: as in the MAD
 * @class_version: as in the MAD
 * @key_offset: of the M_Key, SM_Key or CC_Key
 * @data_offset: of the attribute
 * @mad_size: the largest MAD; InfiniBand has no other size
 */
struct steward_framing {
	u8 base_version;
	u8 mgmt_class;
	u8 class_version;
	u8 key_offset;
	u8 data_offset;
	u16 mad_size;
};

extern const struct steward_framing steward_framings[STEWARD_WIRES][STEWARD_CLASSES];

extern const struct steward_schema steward_class_port_info_schema;
extern const struct steward_layout steward_class_port_info_layouts[STEWARD_WIRES];

static inline enum steward_wire steward_wire_of(enum ib_steward_port_kind kind)
{
	return kind == IB_STEWARD_PORT_KIND_OMNI_PATH ? STEWARD_WIRE_OPA : STEWARD_WIRE_IB;
}

/* Multicast LIDs begin above it. */
static inline u32 steward_wire_max_lid(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? 0xefffff : 0xbfff;
}

/* These bits of a MAD's status are one code, not three flags. */
#define STEWARD_STATUS_CODE	GENMASK(4, 2)

const char *steward_mad_status_text(u16 status);

#endif
