// SPDX-License-Identifier: GPL-2.0-only
#include "phy.h"

#define PART(name)		IB_STEWARD_PHY_PART_##name

#define GENERAL_INFO_CAPABILITIES	128
#define CAN_ACCESS_REGISTERS		BIT(20)
/* The number of the block, and two reserved bytes, come before the register. */
#define REGISTER_OFFSET		4
#define PORT_NUMBER		GENMASK(9, 0)
#define NIBBLE			GENMASK(3, 0)

enum { PMLP = 0x5002, PPCNT = 0x5008, PLIB = 0x500a, PDDR = 0x5031, PLLP = 0x504a };

#define PPCNT_STATISTICS	0x16
#define PDDR_MICROWATTS		BIT(29)
#define PMLP_SEPARATE_RX	BIT(7)

enum { MEASURES_TEMPERATURE = BIT(0), MEASURES_TX = BIT(2), MEASURES_RX = BIT(3) };

/* A request's first two words. The top bit of PPCNT's second one clears, even in a Get. */
static const struct {
	u16 id;
	u8 group;
	u32 selector;
} pages[STEWARD_PHY_PAGES] = {
	[STEWARD_PAGE_PORT_MAP]		= { PLIB },
	[STEWARD_PAGE_LABEL]		= { PLLP },
	[STEWARD_PAGE_STATISTICS]	= { PPCNT, .group = PPCNT_STATISTICS },
	[STEWARD_PAGE_FEC]		= { PDDR, .selector = 0 },
	[STEWARD_PAGE_LINK_DOWN]	= { PDDR, .selector = 6 },
	[STEWARD_PAGE_MODULE]		= { PDDR, .selector = 3 | PDDR_MICROWATTS },
	[STEWARD_PAGE_MODULE_DBM]	= { PDDR, .selector = 3 },
	[STEWARD_PAGE_LANE_MAP]		= { PMLP },
};

/* In the module's page. A high limit has the low one after it. */
static const struct {
	u8 lanes;
	u8 limits;
	u8 measures;
} power_places[STEWARD_DIRECTIONS] = {
	[STEWARD_RX] = { 0x58, 0x90, MEASURES_RX },
	[STEWARD_TX] = { 0x68, 0x94, MEASURES_TX },
};

bool steward_phy_is_offered(const u8 *general_info)
{
	return get_unaligned_be32(general_info + GENERAL_INFO_CAPABILITIES) & CAN_ACCESS_REGISTERS;
}

u32 steward_phy_register(enum steward_phy_page page)
{
	return pages[page].id;
}

void steward_phy_select(u8 *data, enum steward_phy_page page, u8 local_port)
{
	u8 *reg = data + REGISTER_OFFSET;

	reg[1] = local_port;
	reg[3] = pages[page].group;
	put_unaligned_be32(pages[page].selector, reg + 4);
}

u16 steward_phy_mapped_port(const u8 *data)
{
	return get_unaligned_be16(data + REGISTER_OFFSET + 2) & PORT_NUMBER;
}

bool steward_phy_has_microwatts(const u8 *data, const struct steward_phy *phy)
{
	enum steward_direction way = phy->parts & PART(RX_POWER) ? STEWARD_RX : STEWARD_TX;

	return get_unaligned_be16(data + REGISTER_OFFSET + power_places[way].limits) !=
	       phy->power[way].high;
}

static void decode_label(const u8 *reg, struct steward_phy *phy)
{
	phy->cage = get_unaligned_be16(reg + 2) & PORT_NUMBER;
	phy->cage_port = reg[6] & NIBBLE;
	if (reg[5] & NIBBLE)
		phy->cage_split = (reg[7] & NIBBLE) + 1;
}

static void decode_statistics(const u8 *reg, struct steward_phy *phy)
{
	struct steward_phy_counts *counts = &phy->counts;
	unsigned int i;

	counts->age_ms = get_unaligned_be64(reg + 0x08);
	counts->bits = get_unaligned_be64(reg + 0x10);
	counts->symbol_errors = get_unaligned_be64(reg + 0x18);
	counts->effective_errors = get_unaligned_be64(reg + 0x84);
	for (i = 0; i < STEWARD_PHY_LANES; i++)
		counts->lane_errors[i] = get_unaligned_be64(reg + 0x28 + 8 * i);
	for (i = 0; i < STEWARD_BER_KINDS; i++)
		phy->bers[i] = get_unaligned_be16(reg + 0x6a + 4 * i) &
			       (STEWARD_PHY_BER_EXPONENT | STEWARD_PHY_BER_DIGIT);
	if (counts->bits)
		phy->parts |= PART(STATISTICS);
}

static void decode_text(const u8 *from, char *text)
{
	size_t len = strnlen((const char *)from, STEWARD_PHY_TEXT);

	while (len && from[len - 1] == ' ')
		len--;
	memcpy(text, from, len);
}

/* Older firmware does not say what a module measures, and gives zeros for the rest. */
static void decode_sensors(const u8 *reg, struct steward_phy *phy)
{
	enum steward_direction way;
	u8 measures = reg[0xa6];
	unsigned int i;

	phy->temperature = (s16)get_unaligned_be16(reg + 0x54);
	phy->temperature_high = (s16)get_unaligned_be16(reg + 0x88);
	phy->temperature_low = (s16)get_unaligned_be16(reg + 0x8a);
	if (measures ? measures & MEASURES_TEMPERATURE : phy->temperature)
		phy->parts |= PART(TEMPERATURE);

	for (way = 0; way < STEWARD_DIRECTIONS; way++) {
		struct steward_phy_power *power = &phy->power[way];

		for (i = 0; i < STEWARD_PHY_LANES; i++)
			power->lanes[i] = get_unaligned_be16(reg + power_places[way].lanes + 2 * i);
		power->high = get_unaligned_be16(reg + power_places[way].limits);
		power->low = get_unaligned_be16(reg + power_places[way].limits + 2);
		if (measures ? measures & power_places[way].measures :
			       !!memchr_inv(power->lanes, 0, sizeof(power->lanes)))
			phy->parts |= steward_phy_power_part(way);
	}
}

static void decode_module(const u8 *reg, struct steward_phy *phy)
{
	phy->parts |= PART(MODULE);
	phy->cable_type = reg[0x0c] >> 4;
	if (phy->cable_type == STEWARD_CABLE_UNPLUGGED)
		return;

	decode_text(reg + 0x1c, phy->vendor);
	decode_text(reg + 0x2c, phy->part_number);
	decode_text(reg + 0x44, phy->serial_number);
	if (phy->cable_type == STEWARD_CABLE_ACTIVE || phy->cable_type == STEWARD_CABLE_TRANSCEIVER)
		decode_sensors(reg, phy);
}

/* A port of a twin cage, or a split one, has only some of its module's lanes. */
static void decode_lane_map(const u8 *reg, struct steward_phy *phy)
{
	enum steward_direction way;
	unsigned int i;

	phy->lanes = min_t(u8, reg[3], STEWARD_PHY_LANES);
	for (way = 0; way < STEWARD_DIRECTIONS; way++) {
		const u8 *map = reg + (way == STEWARD_RX && (reg[0] & PMLP_SEPARATE_RX) ? 4 : 5);
		u16 lanes[STEWARD_PHY_LANES] = {};

		for (i = 0; i < phy->lanes; i++)
			lanes[i] = phy->power[way].lanes[map[4 * i] % STEWARD_PHY_LANES];
		memcpy(phy->power[way].lanes, lanes, sizeof(lanes));
	}
}

void steward_phy_decode(enum steward_phy_page page, const u8 *data, struct steward_phy *phy)
{
	const u8 *reg = data + REGISTER_OFFSET;

	switch (page) {
	case STEWARD_PAGE_LABEL:
		decode_label(reg, phy);
		break;
	case STEWARD_PAGE_STATISTICS:
		decode_statistics(reg, phy);
		break;
	case STEWARD_PAGE_FEC:
		phy->parts |= PART(FEC);
		phy->fec = get_unaligned_be16(reg + 0x24);
		break;
	case STEWARD_PAGE_LINK_DOWN:
		phy->parts |= PART(LINK_DOWN);
		phy->down_blame = reg[0x0b] & NIBBLE;
		phy->down_reason = reg[0x0f];
		phy->far_down_reason = reg[0x13];
		break;
	case STEWARD_PAGE_MODULE:
		decode_module(reg, phy);
		break;
	case STEWARD_PAGE_LANE_MAP:
		decode_lane_map(reg, phy);
		break;
	default:
		break;
	}
}
