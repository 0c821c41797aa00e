/* SPDX-License-Identifier: GPL-2.0-only */
/* The physical layer of a port: its bit errors, its module, and why its link went down. */
#ifndef STEWARD_SCHEMA_PHY_H
#define STEWARD_SCHEMA_PHY_H

#include "field.h"

#define STEWARD_PHY_VENDOR_ID	0x0002c9
#define STEWARD_PHY_LANES	8
#define STEWARD_PHY_TEXT	16
#define STEWARD_PHY_PER_DEGREE	256
#define STEWARD_PHY_MEMBERS	(IB_STEWARD_A_PHY_MAX + 1)

/* A BER as the device gives it. */
#define STEWARD_PHY_BER_EXPONENT	GENMASK(15, 8)
#define STEWARD_PHY_BER_DIGIT		GENMASK(3, 0)

enum steward_cable_type {
	STEWARD_CABLE_UNKNOWN,
	STEWARD_CABLE_ACTIVE,
	STEWARD_CABLE_TRANSCEIVER,
	STEWARD_CABLE_COPPER,
	STEWARD_CABLE_UNPLUGGED,
};

/* Raw errors are before FEC, effective ones after it, and symbol errors after retransmission. */
enum steward_ber_kind {
	STEWARD_BER_RAW,
	STEWARD_BER_EFFECTIVE,
	STEWARD_BER_SYMBOL,
	STEWARD_BER_KINDS
};

enum steward_direction {
	STEWARD_RX,
	STEWARD_TX,
	STEWARD_DIRECTIONS
};

/* Since the device last cleared them, @age_ms ago. The record of links stores them in order. */
struct steward_phy_counts {
	u64 age_ms;
	u64 bits;
	u64 symbol_errors;
	u64 effective_errors;
	u64 lane_errors[STEWARD_PHY_LANES];
};

/* In microwatts, by the link's lanes. */
struct steward_phy_power {
	u16 lanes[STEWARD_PHY_LANES];
	u32 low;
	u32 high;
};

/* The netlink specification explains each member, in the set "phy". */
struct steward_phy {
	u32 port;
	u32 parts;
	struct steward_phy_counts counts;
	u32 bers[STEWARD_BER_KINDS];
	u32 fec;

	u32 cable_type;
	char vendor[STEWARD_PHY_TEXT + 1];
	char part_number[STEWARD_PHY_TEXT + 1];
	char serial_number[STEWARD_PHY_TEXT + 1];
	s32 temperature;
	s32 temperature_low;
	s32 temperature_high;
	u32 lanes;
	struct steward_phy_power power[STEWARD_DIRECTIONS];

	u32 down_blame;
	u32 down_reason;
	u32 far_down_reason;
	u32 cage;
	u32 cage_port;
	u32 cage_split;
};

struct steward_phy_member {
	u16 offset;
	u8 size;
	bool is_text;
};

/* By IB_STEWARD_A_PHY_*. One without a size is no member. */
extern const struct steward_phy_member steward_phy_members[STEWARD_PHY_MEMBERS];

static inline u32 steward_phy_power_part(enum steward_direction direction)
{
	return direction == STEWARD_RX ? IB_STEWARD_PHY_PART_RX_POWER :
					 IB_STEWARD_PHY_PART_TX_POWER;
}

#endif
