// SPDX-License-Identifier: GPL-2.0-only
#include "pma.h"

#define POISON			0xa5c3965aa5c3965aULL

#define IB_PORT_SELECT		1
#define IB_COUNTER_SELECT	2
#define OPA_PORT_MASK_LEN	32
#define OPA_COUNTER_SELECT	32

#define COUNTER(id, byte, bit, width, select_bit)	\
	[IB_STEWARD_COUNTER_##id] = { (byte) * BITS_PER_BYTE + (bit), width, BIT(select_bit) }

static void ib_address(u8 *data, u8 port, u32 select)
{
	data[IB_PORT_SELECT] = port;
	put_unaligned_be16(select, data + IB_COUNTER_SELECT);
}

/* In a Get, the word for the counters selects virtual lanes instead: none. */
static void opa_address(u8 *data, u8 port, u32 select)
{
	data[OPA_PORT_MASK_LEN - 1 - port / BITS_PER_BYTE] = BIT(port % BITS_PER_BYTE);
	put_unaligned_be32(select, data + OPA_COUNTER_SELECT);
}

/*
 * hfi1 answers InfiniBand's PortCounters too, but clamps its 64-bit counts to
 * that attribute's 4 bits and cannot clear them through it.
 */
const struct steward_pma steward_pmas[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = {
		.version = 1,
		.read_attribute = 0x0012,	/* PortCounters */
		.clear_attribute = 0x0012,
		.data_offset = 64,
		.counters = {
			COUNTER(SYMBOL_ERRORS, 4, 0, 16, 0),
			COUNTER(LINK_RECOVERIES, 6, 0, 8, 1),
			COUNTER(LINK_DOWNS, 7, 0, 8, 2),
			COUNTER(RECEIVE_ERRORS, 8, 0, 16, 3),
			COUNTER(LINK_INTEGRITY_ERRORS, 19, 0, 4, 9),
			COUNTER(BUFFER_OVERRUNS, 19, 4, 4, 10),
		},
		.address = ib_address,
	},
	[STEWARD_WIRE_OPA] = {
		.version = 0x80,
		.read_attribute = 0x0043,	/* ErrorPortCounters */
		.clear_attribute = 0x0041,	/* ClearPortStatus */
		.modifier = 1 << 24,		/* one port */
		.data_offset = 24,
		.counters = {
			COUNTER(LINK_INTEGRITY_ERRORS, 88, 0, 64, 11),
			COUNTER(RECEIVE_ERRORS, 96, 0, 64, 10),
			COUNTER(BUFFER_OVERRUNS, 104, 0, 64, 9),
			COUNTER(LINK_RECOVERIES, 120, 0, 32, 7),
			COUNTER(LINK_DOWNS, 124, 0, 32, 6),
		},
		.address = opa_address,
	},
};

static u64 poison_of(const struct steward_pma_counter *counter)
{
	return POISON & steward_bits_max(counter->bits);
}

/*
 * On a virtual function, mlx4 reports success but writes only the traffic
 * counts. In a zeroed buffer that would pass for a link without errors.
 */
void steward_pma_poison(const struct steward_pma *pma, u8 *data)
{
	const struct steward_pma_counter *counter;

	for (counter = pma->counters; counter < pma->counters + STEWARD_COUNTERS; counter++) {
		if (counter->bits)
			steward_bits_put(data, counter->offset, counter->bits, poison_of(counter));
	}
}

bool steward_pma_decode(const struct steward_pma *pma, const u8 *data,
			u64 values[STEWARD_COUNTERS])
{
	bool written = false;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		const struct steward_pma_counter *counter = &pma->counters[id];

		if (!counter->bits)
			continue;
		values[id] = steward_bits_get(data, counter->offset, counter->bits);
		written |= values[id] != poison_of(counter);
	}
	return written;
}
