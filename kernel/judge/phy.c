// SPDX-License-Identifier: GPL-2.0-only
#include "phy.h"

#define PART(name)	IB_STEWARD_PHY_PART_##name

/* NVIDIA's limits are for a link that has run for 125 minutes at 400 Gb/s. */
#define ENOUGH_BITS	3000000000000000ULL
/* The last power of ten that fits. A device writes 15E-255 for no errors. */
#define MAX_EXPONENT	19

/* Its warning levels, without and with retransmission, and the specification's limit. */
static const struct steward_ber strict_limit = { 5, 1000000000000000ULL };
static const struct steward_ber retransmitted_limit = { 5, 1000000000000ULL };
static const struct steward_ber specified_limit = { 1, 1000000000000ULL };

/* By PDDR's numbers: RS(544,514), and the weaker codes, all without retransmission. */
#define FEC_STRONG	(BIT(4) | BIT(6) | BIT(7))
#define FEC_WEAK	(GENMASK(3, 0) | BIT(9) | BIT(10))

/* Returns false if a count has fallen. */
static bool subtract(struct steward_phy_counts *now, const struct steward_phy_counts *then)
{
	bool fell = now->age_ms < then->age_ms || now->bits < then->bits ||
		    now->symbol_errors < then->symbol_errors ||
		    now->effective_errors < then->effective_errors;
	unsigned int i;

	now->age_ms -= then->age_ms;
	now->bits -= then->bits;
	now->symbol_errors -= then->symbol_errors;
	now->effective_errors -= then->effective_errors;
	for (i = 0; i < STEWARD_PHY_LANES; i++) {
		fell |= now->lane_errors[i] < then->lane_errors[i];
		now->lane_errors[i] -= then->lane_errors[i];
	}
	return !fell;
}

static struct steward_ber ber_of_device(u32 ber)
{
	struct steward_ber ratio = { FIELD_GET(STEWARD_PHY_BER_DIGIT, ber), 1 };
	unsigned int exponent = FIELD_GET(STEWARD_PHY_BER_EXPONENT, ber);

	if (!exponent)
		return (struct steward_ber){};
	if (exponent > MAX_EXPONENT)
		return (struct steward_ber){ 0, 1 };
	while (exponent--)
		ratio.bits *= 10;
	return ratio;
}

static struct steward_phy_span span_since(const struct steward_phy_end *end,
					  const struct steward_phy_counts *mark)
{
	struct steward_phy_span span = { .rises = mark->bits, .counts = end->phy.counts };
	const u64 *lanes = span.counts.lane_errors;
	u64 errors[STEWARD_BER_KINDS] = {};
	unsigned int i;

	subtract(&span.counts, mark);
	for (i = 0; i < STEWARD_PHY_LANES; i++) {
		errors[STEWARD_BER_RAW] += lanes[i];
		if (i < end->lanes && lanes[i] > lanes[span.worst_lane])
			span.worst_lane = i;
	}
	errors[STEWARD_BER_EFFECTIVE] = span.counts.effective_errors;
	errors[STEWARD_BER_SYMBOL] = span.counts.symbol_errors;
	for (i = 0; i < (end->before_hdr ? STEWARD_BER_SYMBOL : STEWARD_BER_KINDS); i++)
		span.bers[i] = span.rises ? (struct steward_ber){ errors[i], span.counts.bits } :
					    ber_of_device(end->phy.bers[i]);
	return span;
}

static void update_counts(struct steward_phy_end *end, struct steward_phy_marks *marks, bool afresh)
{
	struct steward_phy_counts *now = &end->phy.counts, rise;

	if (end->before_hdr) {
		now->effective_errors = now->symbol_errors;
		now->symbol_errors = 0;
	}
	rise = *now;
	/* A count of bits that is full stands still. */
	if (!subtract(&rise, &marks->newer) || now->bits == U64_MAX || afresh)
		*marks = (struct steward_phy_marks){};
	end->shown = span_since(end, rise.bits ? &marks->newer : &(struct steward_phy_counts){});

	if (afresh)
		marks->newer = *now;
	if (afresh || !marks->newer.bits || rise.bits >= ENOUGH_BITS) {
		marks->older = marks->newer;
		marks->newer = *now;
	}
	end->judged = span_since(end, &marks->older);
}

void steward_phy_update(struct steward_phy_end *end, struct steward_phy_marks *marks, bool afresh)
{
	struct steward_phy *phy = &end->phy;
	enum steward_direction way;

	if (phy->parts & PART(STATISTICS))
		update_counts(end, marks, afresh);
	if (!end->lanes)
		return;

	/* A link that is up has light, so a module that shows none does not measure it. */
	phy->lanes = min(phy->lanes, end->lanes);
	for (way = 0; way < STEWARD_DIRECTIONS; way++) {
		if (!memchr_inv(phy->power[way].lanes, 0, phy->lanes * sizeof(u16)))
			phy->parts &= ~steward_phy_power_part(way);
	}
}

enum light { LIGHT_UNKNOWN, LIGHT_SOUND, LIGHT_DIM, LIGHT_BRIGHT };

/* A port that is down may have turned its laser off, and so may the other end. */
static enum light light_of(const struct steward_phy_end *end, enum steward_direction way,
			   unsigned int *lane)
{
	const struct steward_phy_power *power = &end->phy.power[way];
	unsigned int i, dimmest = 0, brightest = 0;

	if (!end->lanes || !(end->phy.parts & steward_phy_power_part(way)) ||
	    power->low >= power->high)
		return LIGHT_UNKNOWN;
	for (i = 1; i < end->phy.lanes; i++) {
		if (power->lanes[i] < power->lanes[dimmest])
			dimmest = i;
		if (power->lanes[i] > power->lanes[brightest])
			brightest = i;
	}
	*lane = dimmest;
	if (power->lanes[dimmest] < power->low)
		return LIGHT_DIM;
	*lane = brightest;
	return power->lanes[brightest] > power->high ? LIGHT_BRIGHT : LIGHT_SOUND;
}

static const char *advise_on_light(const struct steward_phy_end *end,
				   const struct steward_phy_end *far, enum steward_direction way,
				   enum light light)
{
	enum light sent;
	unsigned int lane;

	if (end->phy.cable_type == STEWARD_CABLE_ACTIVE)
		return "replace the cable, whose modules are part of it";
	if (way == STEWARD_TX)
		return "replace this module";

	sent = far ? light_of(far, STEWARD_TX, &lane) : LIGHT_UNKNOWN;
	if (sent == light)
		return "the transmitter at the other end is at fault: replace that module";
	if (light == LIGHT_BRIGHT)
		return "check that both modules are of one kind";
	if (sent == LIGHT_UNKNOWN)
		return "clean the connectors, then replace the fibre, then the other end's module";
	return "the other end sends enough light: clean the connectors, then replace the fibre";
}

static bool is_too_hot_or_cold(const struct steward_phy *phy)
{
	return (phy->parts & PART(TEMPERATURE)) && phy->temperature_low < phy->temperature_high &&
	       (phy->temperature < phy->temperature_low ||
		phy->temperature > phy->temperature_high);
}

/* A code that is not known gets the most lenient limit. */
static struct steward_ber limit_of(const struct steward_phy *phy, enum steward_ber_kind kind)
{
	unsigned long fec = (phy->parts & PART(FEC)) && phy->fec < 32 ? BIT(phy->fec) : 0;

	if (kind == STEWARD_BER_SYMBOL)
		return fec & FEC_WEAK ? specified_limit : strict_limit;
	if (fec & FEC_STRONG)
		return strict_limit;
	return fec & FEC_WEAK ? specified_limit : retransmitted_limit;
}

static bool is_past(struct steward_ber ber, struct steward_ber limit)
{
	return ber.errors && div64_u64(ber.bits, ber.errors) < div64_u64(limit.bits, limit.errors);
}

unsigned int steward_phy_judge(const struct steward_phy_end *end, const struct steward_phy_end *far,
			       struct steward_phy_finding *findings)
{
	struct steward_phy_finding *next = findings;
	enum steward_direction way;
	enum steward_ber_kind kind;
	unsigned int lane;
	enum light light;

	for (way = 0; way < STEWARD_DIRECTIONS; way++) {
		light = light_of(end, way, &lane);
		if (light == LIGHT_DIM || light == LIGHT_BRIGHT)
			*next++ = (struct steward_phy_finding){
				.subject = STEWARD_PHY_LIGHT,
				.direction = way,
				.lane = lane,
				.advice = advise_on_light(end, far, way, light),
			};
	}
	if (is_too_hot_or_cold(&end->phy))
		*next++ = (struct steward_phy_finding){
			.subject = STEWARD_PHY_TEMPERATURE,
			.advice = "check the air flow at this cage, then replace the module",
		};

	/* Raw BER has no published limit. */
	for (kind = STEWARD_BER_EFFECTIVE; kind < STEWARD_BER_KINDS; kind++) {
		if (end->judged.counts.bits >= ENOUGH_BITS &&
		    is_past(end->judged.bers[kind], limit_of(&end->phy, kind)))
			*next++ = (struct steward_phy_finding){
				.subject = STEWARD_PHY_BER,
				.kind = kind,
				.limit = limit_of(&end->phy, kind),
				.advice = "clean and reseat both ends, then replace the cable",
			};
	}
	return next - findings;
}
