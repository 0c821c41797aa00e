/* SPDX-License-Identifier: GPL-2.0-only */
/* A notice is a record of steward_notice_schema, whichever wire it came from or goes to. */
#ifndef STEWARD_SCHEMA_NOTICE_H
#define STEWARD_SCHEMA_NOTICE_H

#include "wire.h"

#define STEWARD_NOTICE_MAX_HOPS		30

enum steward_trap_number {
	STEWARD_TRAP_CC_KEY		= 0,
	STEWARD_TRAP_GID_IN_SERVICE	= 64,
	STEWARD_TRAP_GID_OUT_OF_SERVICE	= 65,
	STEWARD_TRAP_GROUP_CREATED	= 66,
	STEWARD_TRAP_GROUP_DELETED	= 67,
	STEWARD_TRAP_UNPATH		= 68,
	STEWARD_TRAP_REPATH		= 69,
	STEWARD_TRAP_LINK_STATE		= 128,
	STEWARD_TRAP_LINK_INTEGRITY	= 129,
	STEWARD_TRAP_BUFFER_OVERRUN	= 130,
	STEWARD_TRAP_WATCHDOG		= 131,
	STEWARD_TRAP_LOCAL_CHANGE	= 144,
	STEWARD_TRAP_SYS_IMAGE_GUID	= 145,
	STEWARD_TRAP_MKEY		= 256,
	STEWARD_TRAP_PKEY		= 257,
	STEWARD_TRAP_QKEY		= 258,
	STEWARD_TRAP_SWITCH_PKEY	= 259,
	STEWARD_TRAP_LINK_WIDTH		= 2048,
};

enum steward_notice_type {
	STEWARD_NOTICE_FATAL,
	STEWARD_NOTICE_URGENT,
	STEWARD_NOTICE_SECURITY,
	STEWARD_NOTICE_SUBNET_MANAGEMENT,
	STEWARD_NOTICE_INFO,
	STEWARD_NOTICE_EMPTY = 0x7f,
};

/* The other producers are the node types. */
#define STEWARD_PRODUCER_CLASS_MANAGER	4

/*
 * The vendor's notice that carries a change of health. The OUI is a locally
 * administered one, so no maker's device has it. A new layout needs a new device id.
 */
#define STEWARD_HEALTH_VENDOR_ID	0x025357
#define STEWARD_HEALTH_DEVICE_ID	1

/* One trap number, or all vendors' notices. A wire on which it has no fields has no such trap. */
struct steward_notice_kind {
	const char *name;
	bool generic;			/* false for vendors' notices */
	u16 trap;			/* its number, if generic */
	enum steward_notice_type type;	/* its usual type */
	bool reserved;			/* not a port's to send to its subnet manager */
	u64 fields;			/* the ids in its DataDetails on both wires, as a mask */
	u64 only_on[STEWARD_WIRES];	/* those that only one wire has */
};

extern const struct steward_schema steward_notice_schema;
extern const struct steward_name steward_notice_types[];
extern const struct steward_name steward_notice_producers[];
/* Ends with an entry that has no name. */
extern const struct steward_notice_kind steward_notice_kinds[];

bool steward_notice_is_generic(const struct steward_record *notice);
bool steward_notice_is_health(const struct steward_record *notice);
/* NULL for a generic notice whose number is missing or unknown. */
const struct steward_notice_kind *steward_notice_kind_of(const struct steward_record *notice);
/* The fields outside DataDetails, as a mask of ids. */
u64 steward_notice_header_ids(bool generic);
/* All fields that @kind has on @wire; 0 if @wire lacks it. */
u64 steward_notice_ids(const struct steward_notice_kind *kind, enum steward_wire wire);

#endif
