// SPDX-License-Identifier: GPL-2.0-only
#include "rate.h"

/* By bit. 2x came last, so the highest bit is not the widest. */
static const u8 lanes_of_width[] = { 1, 4, 8, 12, 2 };

static const u32 lane_mbps_of_speed[] = {
	2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000
};

const struct steward_name steward_speed_names[] = {
	{ STEWARD_SPEED_SDR, "SDR" },
	{ STEWARD_SPEED_DDR, "DDR" },
	{ STEWARD_SPEED_QDR, "QDR" },
	{ STEWARD_SPEED_FDR10, "FDR10" },
	{ STEWARD_SPEED_FDR, "FDR" },
	{ STEWARD_SPEED_EDR, "EDR" },
	{ STEWARD_SPEED_HDR, "HDR" },
	{ STEWARD_SPEED_NDR, "NDR" },
	{ STEWARD_SPEED_XDR, "XDR" },
	{}
};

struct steward_rate steward_rate_best(struct steward_modes one, struct steward_modes other)
{
	u16 widths = one.widths & other.widths, speeds = one.speeds & other.speeds;
	struct steward_rate best = { .speed = speeds ? BIT(fls64(speeds) - 1) : 0 };
	unsigned int bit;

	for (bit = 0; bit < ARRAY_SIZE(lanes_of_width); bit++) {
		if (widths & BIT(bit))
			best.lanes = max_t(u16, best.lanes, lanes_of_width[bit]);
	}
	return best;
}

u32 steward_rate_mbps(struct steward_rate rate)
{
	unsigned int place = fls64(rate.speed);

	if (!place || place > ARRAY_SIZE(lane_mbps_of_speed))
		return 0;
	return rate.lanes * lane_mbps_of_speed[place - 1];
}

bool steward_rate_is_below(struct steward_rate rate, struct steward_rate best)
{
	return (rate.lanes && rate.lanes < best.lanes) || (rate.speed && rate.speed < best.speed);
}

const char *steward_rate_text(struct steward_rate rate, char text[STEWARD_RATE_TEXT])
{
	const char *speed = steward_name_of(steward_speed_names, rate.speed);

	snprintf(text, STEWARD_RATE_TEXT, "%ux%s%s", rate.lanes, speed ? " " : "", speed ?: "");
	return text;
}
