/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the congestion attributes. Each schema is one netlink attribute set. */
#ifndef STEWARD_WIRE_CC_H
#define STEWARD_WIRE_CC_H

#include "mad/mad.h"

#define STEWARD_CC_ATTRIBUTES		(IB_STEWARD_CC_ATTRIBUTE_TIMESTAMP + 1)
#define STEWARD_CC_BIT(attribute)	((u32)BIT(IB_STEWARD_CC_ATTRIBUTE_##attribute))
#define STEWARD_CC_OF_SWITCH		(STEWARD_CC_BIT(SWITCH) | STEWARD_CC_BIT(SWITCH_PORT))
#define STEWARD_CC_OF_HCA		(STEWARD_CC_BIT(CA) | STEWARD_CC_BIT(TABLE))

#define STEWARD_CC_BLOCK_ENTRIES	64
#define STEWARD_CC_MAX_PORT		254
#define STEWARD_CC_MASK_BITS		256
#define STEWARD_CC_PORTS_PER_BLOCK	48
#define STEWARD_CC_PORTS_PER_OLD_BLOCK	32

/* Bits of a switch's control map: which fields a Set changes. */
#define STEWARD_CC_MAP_VICTIM		0x01
#define STEWARD_CC_MAP_CREDIT		0x02
#define STEWARD_CC_MAP_THRESHOLD	0x04
#define STEWARD_CC_MAP_STARVATION	0x08
#define STEWARD_CC_MAP_MARKING_RATE	0x10
#define STEWARD_CC_MAP_ALL		0x1f

#define STEWARD_CC_LOG_SWITCH		1
#define STEWARD_CC_LOG_HCA		2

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

/* The schema of each nest in the cc-state set. */
extern const struct steward_schema *const steward_cc_schemas[IB_STEWARD_A_CC_STATE_MAX + 1];
/* As on the command line: "switch-port". */
extern const struct steward_name steward_cc_attribute_names[];
extern const struct steward_name steward_cc_failure_names[];

/* The bit of a switch's control map that covers field @id, or 0. */
u32 steward_cc_switch_map_bit(unsigned int id);

static inline unsigned int steward_cc_sls(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? 32 : 16;
}

#endif
