// SPDX-License-Identifier: GPL-2.0-only
#include "phy.h"

#define MEMBER(attr, member, ...)						\
	[IB_STEWARD_A_PHY_##attr] = { offsetof(struct steward_phy, member),	\
				      sizeof(((struct steward_phy *)0)->member), __VA_ARGS__ }

const struct steward_phy_member steward_phy_members[STEWARD_PHY_MEMBERS] = {
	MEMBER(PORT, port),
	MEMBER(PARTS, parts),
	MEMBER(AGE_MS, counts.age_ms),
	MEMBER(BITS, counts.bits),
	MEMBER(SYMBOL_ERRORS, counts.symbol_errors),
	MEMBER(EFFECTIVE_ERRORS, counts.effective_errors),
	MEMBER(LANE_ERRORS, counts.lane_errors),
	MEMBER(RAW_BER, bers[STEWARD_BER_RAW]),
	MEMBER(EFFECTIVE_BER, bers[STEWARD_BER_EFFECTIVE]),
	MEMBER(SYMBOL_BER, bers[STEWARD_BER_SYMBOL]),
	MEMBER(FEC, fec),
	MEMBER(CABLE_TYPE, cable_type),
	MEMBER(VENDOR, vendor, true),
	MEMBER(PART_NUMBER, part_number, true),
	MEMBER(SERIAL_NUMBER, serial_number, true),
	MEMBER(TEMPERATURE, temperature),
	MEMBER(TEMPERATURE_LOW, temperature_low),
	MEMBER(TEMPERATURE_HIGH, temperature_high),
	MEMBER(LANES, lanes),
	MEMBER(RX_POWER, power[STEWARD_RX].lanes),
	MEMBER(RX_POWER_LOW, power[STEWARD_RX].low),
	MEMBER(RX_POWER_HIGH, power[STEWARD_RX].high),
	MEMBER(TX_POWER, power[STEWARD_TX].lanes),
	MEMBER(TX_POWER_LOW, power[STEWARD_TX].low),
	MEMBER(TX_POWER_HIGH, power[STEWARD_TX].high),
	MEMBER(DOWN_BLAME, down_blame),
	MEMBER(DOWN_REASON, down_reason),
	MEMBER(FAR_DOWN_REASON, far_down_reason),
	MEMBER(CAGE, cage),
	MEMBER(CAGE_PORT, cage_port),
	MEMBER(CAGE_SPLIT, cage_split),
};
