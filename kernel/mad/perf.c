// SPDX-License-Identifier: GPL-2.0-only
#include "perf.h"
#include "schema/rate.h"

/* The port's totals in PortExtendedSpeedsCounters, if the link uses a Reed-Solomon code. */
#define RS_FEC_TOTALS		140
#define RS_FEC_TOTALS_LEN	12
#define RS_FEC_UNCORRECTABLE	144

/**
 * struct perf_place - a counter in PortCounters and PortCountersExtended
 * @byte: where it begins in the first
 * @bit: and within that byte, from the top
 * @bits: its width there
 * @ext_byte: where its 64 bits begin in the second
 */
struct perf_place {
	u8 byte;
	u8 bit;
	u8 bits;
	u8 ext_byte;
};

static const struct perf_place places[] = {
	[STEWARD_PERF_SYMBOL_ERRORS]			= {  4, 0, 16,  72 },
	[STEWARD_PERF_LINK_RECOVERIES]			= {  6, 0,  8,  80 },
	[STEWARD_PERF_LINK_DOWNS]			= {  7, 0,  8,  88 },
	[STEWARD_PERF_RECEIVE_ERRORS]			= {  8, 0, 16,  96 },
	[STEWARD_PERF_REMOTE_PHYSICAL_ERRORS]		= { 10, 0, 16, 104 },
	[STEWARD_PERF_RELAY_ERRORS]			= { 12, 0, 16, 112 },
	[STEWARD_PERF_XMIT_DISCARDS]			= { 14, 0, 16, 120 },
	[STEWARD_PERF_XMIT_CONSTRAINT_ERRORS]		= { 16, 0,  8, 128 },
	[STEWARD_PERF_RECEIVE_CONSTRAINT_ERRORS]	= { 17, 0,  8, 136 },
	[STEWARD_PERF_LINK_INTEGRITY_ERRORS]		= { 19, 0,  4, 144 },
	[STEWARD_PERF_BUFFER_OVERRUNS]			= { 19, 4,  4, 152 },
	[STEWARD_PERF_VL15_DROPPED]			= { 22, 0, 16, 160 },
	[STEWARD_PERF_XMIT_WAIT]			= { 40, 0, 32, 168 },
	[STEWARD_PERF_XMIT_DATA]			= { 24, 0, 32,   8 },
	[STEWARD_PERF_RECEIVE_DATA]			= { 28, 0, 32,  16 },
};

unsigned int steward_perf_offset(enum steward_perf_counter counter)
{
	return places[counter].byte * BITS_PER_BYTE + places[counter].bit;
}

u32 steward_perf_capabilities(const u8 *class_port_info)
{
	const struct steward_layout *layout = &steward_class_port_info_layouts[STEWARD_WIRE_IB];
	u16 mask = steward_layout_get(layout, class_port_info,
				      IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK);
	u16 mask2 = steward_layout_get(layout, class_port_info,
				       IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK2);

	return (u32)mask2 << 16 | mask;
}

enum steward_perf_attribute steward_perf_error_attribute(u32 capabilities)
{
	if ((capabilities & STEWARD_PERF_CAP_EXT_TRAFFIC) &&
	    (capabilities & STEWARD_PERF_CAP_EXT_ERRORS))
		return STEWARD_PERF_PORT_COUNTERS_EXT;
	return STEWARD_PERF_PORT_COUNTERS;
}

bool steward_perf_has_fec(u32 capabilities, u16 speed)
{
	return (capabilities & STEWARD_PERF_CAP_RS_FEC) && speed >= STEWARD_SPEED_EDR;
}

static bool is_valid(enum steward_perf_counter counter, bool extended, u32 capabilities)
{
	if (!extended)
		return counter != STEWARD_PERF_XMIT_WAIT ||
		       (capabilities & STEWARD_PERF_CAP_XMIT_WAIT);
	if (counter == STEWARD_PERF_XMIT_DATA || counter == STEWARD_PERF_RECEIVE_DATA)
		return capabilities & STEWARD_PERF_CAP_EXT_TRAFFIC;
	return capabilities & STEWARD_PERF_CAP_EXT_ERRORS;
}

void steward_perf_decode(enum steward_perf_attribute attribute, u32 capabilities, const u8 *data,
			 struct steward_perf_reading *reading)
{
	bool extended = attribute == STEWARD_PERF_PORT_COUNTERS_EXT;
	unsigned int counter;

	for (counter = 0; counter < ARRAY_SIZE(places); counter++) {
		const struct perf_place *place = &places[counter];
		unsigned int offset = extended ? place->ext_byte * BITS_PER_BYTE :
						 steward_perf_offset(counter);
		unsigned int bits = extended ? 64 : place->bits;

		if (!is_valid(counter, extended, capabilities) || bits < reading->bits[counter])
			continue;
		reading->values[counter] = steward_bits_get(data, offset, bits);
		reading->bits[counter] = bits;
	}
}

/*
 * Only an SMP tells which code a link uses. From HDR on it is always
 * Reed-Solomon; at EDR, the other form of the attribute leaves these bytes zero.
 */
void steward_perf_decode_fec(u16 speed, const u8 *data, struct steward_perf_reading *reading)
{
	if (speed < STEWARD_SPEED_HDR && !memchr_inv(data + RS_FEC_TOTALS, 0, RS_FEC_TOTALS_LEN))
		return;
	reading->values[STEWARD_PERF_FEC_UNCORRECTABLE] =
		get_unaligned_be32(data + RS_FEC_UNCORRECTABLE);
	reading->bits[STEWARD_PERF_FEC_UNCORRECTABLE] = 32;
}
