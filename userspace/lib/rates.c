// SPDX-License-Identifier: GPL-2.0-only
#include "format.h"
#include "rates.h"

#define MBPS_PER_GBPS	1000
#define USUAL_LANES	4

static const struct steward_name widths[] = {
	{ 1, "1x" }, { 2, "2x" }, { 4, "4x" }, { 8, "8x" }, { 12, "12x" }, {}
};

/* Steps *@text past the longest of @names that it begins with, and any blanks. */
static u32 take_name(const struct steward_name *names, const char **text)
{
	size_t len = 0;
	u32 value = 0;

	for (; names->name; names++) {
		if (strlen(names->name) > len &&
		    !strncasecmp(*text, names->name, strlen(names->name))) {
			len = strlen(names->name);
			value = names->value;
		}
	}
	*text += len + strspn(*text + len, " ");
	return value;
}

static u32 mbps_of_speed(const char *text)
{
	struct steward_rate rate;

	rate.lanes = take_name(widths, &text) ?: USUAL_LANES;
	rate.speed = take_name(steward_speed_names, &text);
	return *text ? 0 : steward_rate_mbps(rate);
}

static u32 mbps_of_number(const char *text)
{
	static const char *const units[] = { "", "G", "Gb", "Gbps", "Gb/s" };
	double mbps;
	char *end;

	take_name(steward_speed_names, &text);
	mbps = strtod(text, &end) * MBPS_PER_GBPS;
	if (!isdigit((u8)*text) || mbps < MBPS_PER_GBPS || mbps > U32_MAX)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strcasecmp(end + strspn(end, " "), units[i]))
			return mbps + 0.5;
	}
	return 0;
}

int rate_read(const char *name, const char *text, u32 *mbps, struct steward_error *error)
{
	*mbps = mbps_of_speed(text) ?: mbps_of_number(text);
	if (*mbps)
		return 0;
	return steward_fail(error, -EINVAL,
			    "%s takes a number from 1 to %u, in Gb/s, or a speed such as HDR, not '%.40s'",
			    name, U32_MAX / MBPS_PER_GBPS, text);
}

char *format_rate(struct steward_rate rate)
{
	char text[STEWARD_RATE_TEXT];

	if (!steward_rate_mbps(rate))
		return format("%s", "");
	if (rate.lanes == USUAL_LANES)
		return format("%s", steward_name_of(steward_speed_names, rate.speed));
	return format("%s", steward_rate_text(rate, text));
}
