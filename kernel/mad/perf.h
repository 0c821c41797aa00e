/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gets to the performance agent of any InfiniBand port. An agent may answer an
 * attribute that it lacks with zeros or with another attribute, so ask for its
 * ClassPortInfo first and give the decoder its capabilities.
 */
#ifndef STEWARD_MAD_PERF_H
#define STEWARD_MAD_PERF_H

#include "mad.h"
#include "schema/perf.h"

enum steward_perf_attribute {
	STEWARD_PERF_CLASS_PORT_INFO	= 0x0001,
	STEWARD_PERF_SAMPLES_CONTROL	= 0x0010,
	STEWARD_PERF_PORT_COUNTERS	= 0x0012,
	STEWARD_PERF_PORT_COUNTERS_EXT	= 0x001d,
	STEWARD_PERF_EXTENDED_SPEEDS	= 0x001f,
};

/* CapabilityMask, and above it the start of CapabilityMask2. */
enum steward_perf_capability {
	STEWARD_PERF_CAP_ALL_PORTS	= BIT(8),
	/* Either bit gives the traffic counters of PortCountersExtended. */
	STEWARD_PERF_CAP_EXT_TRAFFIC	= BIT(9) | BIT(10),
	STEWARD_PERF_CAP_XMIT_WAIT	= BIT(12),
	STEWARD_PERF_CAP_RS_FEC		= BIT(14),
	STEWARD_PERF_CAP_PM_KEY		= BIT(16),
	STEWARD_PERF_CAP_EXT_ERRORS	= BIT(17),
};

/* Names the port in a request for any attribute but ClassPortInfo. */
static inline void steward_perf_select(u8 *data, u8 port)
{
	data[1] = port;
}

/* Names the counters that a Set of PortCounters clears. */
static inline void steward_perf_select_counters(u8 *data, u16 counters)
{
	put_unaligned_be16(counters, data + 2);
}

/* The bit at which a counter begins in PortCounters. */
unsigned int steward_perf_offset(enum steward_perf_counter counter);
/* A mask of enum steward_perf_capability. */
u32 steward_perf_capabilities(const u8 *class_port_info);
/* The attribute with the widest error counters that such an agent has. */
enum steward_perf_attribute steward_perf_error_attribute(u32 capabilities);
/* Whether to ask for STEWARD_PERF_EXTENDED_SPEEDS on a link of this enum steward_speed. */
bool steward_perf_has_fec(u32 capabilities, u16 speed);

/* For the two attributes of counters, in any order: the wider value of a counter stays. */
void steward_perf_decode(enum steward_perf_attribute attribute, u32 capabilities, const u8 *data,
			 struct steward_perf_reading *reading);
void steward_perf_decode_fec(u16 speed, const u8 *data, struct steward_perf_reading *reading);

/* Of PortSamplesControl: the unit of XmitWait. */
static inline u8 steward_perf_tick(const u8 *data)
{
	return data[2];
}

#endif
