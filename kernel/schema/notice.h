/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Notice attribute. A notice is a record of steward_notice_schema, the same
 * whichever wire it came from or goes to.
 */
#ifndef STEWARD_WIRE_NOTICE_H
#define STEWARD_WIRE_NOTICE_H

#include "mad/mad.h"

#define STEWARD_NOTICE_IB_SIZE		80
#define STEWARD_NOTICE_OPA_SIZE		96
#define STEWARD_NOTICE_MAX_SIZE		STEWARD_NOTICE_OPA_SIZE
/* InfiniBand's SMPs end before IssuerGID. */
#define STEWARD_NOTICE_SMP_SIZE		64
#define STEWARD_NOTICE_MAX_HOPS		30
/* Trap 259: both LIDs, QPs and GIDs, the P_Key and the SL. */
#define STEWARD_NOTICE_ALL_VALID	0xff00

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

/**
 * struct steward_notice_kind - one trap number, or all vendors' notices
 * @name: what users call it
 * @generic: false for vendors' notices
 * @trap: its number, if generic
 * @type: its usual type
 * @reserved: not a port's to send to its subnet manager
 * @details: for each wire, the layout of its DataDetails, or NULL if it has none
 */
struct steward_notice_kind {
	const char *name;
	bool generic;
	u16 trap;
	enum steward_notice_type type;
	bool reserved;
	const struct steward_layout *details[STEWARD_WIRES];
};

extern const struct steward_schema steward_notice_schema;
extern const struct steward_name steward_notice_types[];
extern const struct steward_name steward_notice_producers[];
/* Ends with an entry that has no name. */
extern const struct steward_notice_kind steward_notice_kinds[];
/* All but DataDetails; the second index is IsGeneric. */
extern const struct steward_layout steward_notice_headers[STEWARD_WIRES][2];
/* DataDetails that are not understood. */
extern const struct steward_layout steward_notice_opaque[STEWARD_WIRES];

static inline size_t steward_notice_size(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? STEWARD_NOTICE_OPA_SIZE : STEWARD_NOTICE_IB_SIZE;
}

static inline u32 steward_notice_permissive_lid(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? U32_MAX : U16_MAX;
}

/* NULL for a generic notice whose number is missing or unknown. */
const struct steward_notice_kind *steward_notice_kind_of(const struct steward_record *notice);
/* The fields that @kind has on @wire, as a mask of ids; 0 if @wire lacks it. */
u64 steward_notice_ids(const struct steward_notice_kind *kind, enum steward_wire wire);
/* The fields that hold a LID, as a mask of ids. */
u64 steward_notice_lid_ids(void);
/* Refuses a kind that @wire lacks. */
int steward_notice_check_wire(const struct steward_notice_kind *kind, enum steward_wire wire,
			      struct steward_error *error);
/* Whether any of trap 144's change flags is set. */
bool steward_notice_flags_change(const struct steward_record *notice);

/*
 * Initialises @notice from steward_notice_size() bytes, whatever they are. Keys
 * are decoded too, as secret fields.
 */
void steward_notice_decode(enum steward_wire wire, const u8 *bytes, struct steward_record *notice);
/*
 * Writes steward_notice_size() bytes. Refuses by name a value that does not
 * fit, and a field that this trap lacks on @wire.
 */
int steward_notice_encode(enum steward_wire wire, const struct steward_record *notice, u8 *bytes,
			  struct steward_error *error);
/*
 * Makes a notice of one wire fit to be encoded for the other, or refuses what
 * cannot be said there and leaves @notice as it was.
 */
int steward_notice_translate(struct steward_record *notice, enum steward_wire from,
			     enum steward_wire to, struct steward_error *error);

#endif
