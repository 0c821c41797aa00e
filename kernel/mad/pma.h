/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and clearing the error counters of a performance management agent. */
#ifndef STEWARD_MAD_PMA_H
#define STEWARD_MAD_PMA_H

#include "mad.h"
#include "schema/watch.h"

/**
 * struct steward_pma - the performance class on one wire
 * @kind: whose places in steward_counters[] it has
 * @version: base and class version
 * @read_attribute: to Get
 * @clear_attribute: to Set
 * @modifier: of both
 * @data_offset: of the attribute in the MAD
 * @address: names @port, and in a Set the counters in @select
 */
struct steward_pma {
	enum ib_steward_port_kind kind;
	u8 version;
	u16 read_attribute;
	u16 clear_attribute;
	u32 modifier;
	u8 data_offset;
	void (*address)(u8 *data, u8 port, u32 select);
};

extern const struct steward_pma steward_pmas[STEWARD_WIRES];

/* CounterSelect for a mask of enum ib_steward_counter. */
u32 steward_pma_select(const struct steward_pma *pma, unsigned long counters);
/* Fills in the counters of a response's buffer with a pattern that no port would return. */
void steward_pma_poison(const struct steward_pma *pma, u8 *data);
/* Returns false, with @values undefined, if the poison is still there. */
bool steward_pma_decode(const struct steward_pma *pma, const u8 *data,
			u64 values[STEWARD_COUNTERS]);

#endif
