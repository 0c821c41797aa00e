/* SPDX-License-Identifier: GPL-2.0-only */
/* The Notice attribute on either wire. */
#ifndef STEWARD_MAD_NOTICE_H
#define STEWARD_MAD_NOTICE_H

#include "mad.h"
#include "schema/notice.h"

#define STEWARD_NOTICE_IB_SIZE		80
#define STEWARD_NOTICE_OPA_SIZE		96
#define STEWARD_NOTICE_MAX_SIZE		STEWARD_NOTICE_OPA_SIZE
/* InfiniBand's SMPs end before IssuerGID. */
#define STEWARD_NOTICE_SMP_SIZE		64
/* Trap 259: both LIDs, QPs and GIDs, the P_Key and the SL. */
#define STEWARD_NOTICE_ALL_VALID	0xff00

/* The fields that hold a LID, as a mask of ids. */
#define STEWARD_NOTICE_LID_IDS \
	(BIT_ULL(IB_STEWARD_A_NOTICE_ISSUER_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_LID) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_DR_SLID) | BIT_ULL(IB_STEWARD_A_NOTICE_LID1) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_LID2))

/* All but DataDetails; the second index is IsGeneric. */
extern const struct steward_layout steward_notice_headers[STEWARD_WIRES][2];

static inline size_t steward_notice_size(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? STEWARD_NOTICE_OPA_SIZE : STEWARD_NOTICE_IB_SIZE;
}

static inline u32 steward_notice_permissive_lid(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? U32_MAX : U16_MAX;
}

/* DataDetails that are not understood, as with no @kind, are one field of bytes. */
const struct steward_layout *steward_notice_details(const struct steward_notice_kind *kind,
						    enum steward_wire wire);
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
