/* SPDX-License-Identifier: GPL-2.0-only */
/* A port's error counters, as its performance management agent has them. */
#ifndef STEWARD_WIRE_WATCH_PMA_H
#define STEWARD_WIRE_WATCH_PMA_H

#include "mad.h"
#include "schema/watch.h"

/**
 * struct steward_pma_counter - one counter on one wire
 * @offset: in bits, within the attribute that is read
 * @bits: its width, or 0 if this wire lacks it
 * @select: its bit in a request to clear
 */
struct steward_pma_counter {
	u16 offset;
	u8 bits;
	u32 select;
};

/**
 * struct steward_pma - the performance class on one wire
 * @version: base and class version
 * @read_attribute: to Get
 * @clear_attribute: to Set
 * @modifier: of both
 * @data_offset: of the attribute in the MAD
 * @counters: by enum ib_steward_counter
 * @address: names @port, and in a Set the counters in @select
 */
struct steward_pma {
	u8 version;
	u16 read_attribute;
	u16 clear_attribute;
	u32 modifier;
	u8 data_offset;
	struct steward_pma_counter counters[STEWARD_COUNTERS];
	void (*address)(u8 *data, u8 port, u32 select);
};

extern const struct steward_pma steward_pmas[STEWARD_WIRES];

/* Fills in the counters of a response's buffer with a pattern that no port would return. */
void steward_pma_poison(const struct steward_pma *pma, u8 *data);
/* Returns false, with @values undefined, if the poison is still there. */
bool steward_pma_decode(const struct steward_pma *pma, const u8 *data,
			u64 values[STEWARD_COUNTERS]);

#endif
