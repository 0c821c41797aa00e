/* SPDX-License-Identifier: GPL-2.0-only */
/* What all management classes share: the two families of layouts, and ClassPortInfo. */
#ifndef STEWARD_SCHEMA_WIRE_H
#define STEWARD_SCHEMA_WIRE_H

#include "field.h"

/* The index of every table that has a row for each set of layouts. RoCE uses IB's. */
enum steward_wire {
	STEWARD_WIRE_IB,
	STEWARD_WIRE_OPA,
	STEWARD_WIRES
};

extern const struct steward_schema steward_class_port_info_schema;

static inline enum steward_wire steward_wire_of(enum ib_steward_port_kind kind)
{
	return kind == IB_STEWARD_PORT_KIND_OMNI_PATH ? STEWARD_WIRE_OPA : STEWARD_WIRE_IB;
}

/* Multicast LIDs begin above it. */
static inline u32 steward_wire_max_lid(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? 0xefffff : 0xbfff;
}

#endif
