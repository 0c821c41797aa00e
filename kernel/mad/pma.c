// SPDX-License-Identifier: GPL-2.0-only
#include "perf.h"
#include "pma.h"

#define POISON			0xa5c3965aa5c3965aULL

#define OPA_PORT_MASK_LEN	32
#define OPA_COUNTER_SELECT	32

static void ib_address(u8 *data, u8 port, u32 select)
{
	steward_perf_select(data, port);
	steward_perf_select_counters(data, select);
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
		.kind = IB_STEWARD_PORT_KIND_INFINIBAND,
		.version = 1,
		.read_attribute = STEWARD_PERF_PORT_COUNTERS,
		.clear_attribute = STEWARD_PERF_PORT_COUNTERS,
		.data_offset = 64,
		.address = ib_address,
	},
	[STEWARD_WIRE_OPA] = {
		.kind = IB_STEWARD_PORT_KIND_OMNI_PATH,
		.version = 0x80,
		.read_attribute = 0x0043,	/* ErrorPortCounters */
		.clear_attribute = 0x0041,	/* ClearPortStatus */
		.modifier = 1 << 24,		/* one port */
		.data_offset = 24,
		.address = opa_address,
	},
};

/* Returns NULL for a counter that this agent does not have. */
static const struct steward_counter_place *place_of(const struct steward_pma *pma, unsigned int id)
{
	const struct steward_counter_place *place = &steward_counters[id].on[pma->kind];

	return place->source == STEWARD_SOURCE_PMA ? place : NULL;
}

static unsigned int offset_of(const struct steward_pma *pma,
			      const struct steward_counter_place *place)
{
	if (pma->kind == IB_STEWARD_PORT_KIND_INFINIBAND)
		return steward_perf_offset(place->select);
	return place->byte * BITS_PER_BYTE;
}

static u64 poison_of(const struct steward_counter_place *place)
{
	return POISON & steward_bits_max(place->bits);
}

u32 steward_pma_select(const struct steward_pma *pma, unsigned long counters)
{
	unsigned int id;
	u32 select = 0;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if ((counters & BIT(id)) && place_of(pma, id))
			select |= BIT(place_of(pma, id)->select);
	}
	return select;
}

/*
 * On a virtual function, mlx4 reports success but writes only the traffic
 * counts. In a zeroed buffer that would pass for a link without errors.
 */
void steward_pma_poison(const struct steward_pma *pma, u8 *data)
{
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		const struct steward_counter_place *place = place_of(pma, id);

		if (place)
			steward_bits_put(data, offset_of(pma, place), place->bits,
					 poison_of(place));
	}
}

bool steward_pma_decode(const struct steward_pma *pma, const u8 *data,
			u64 values[STEWARD_COUNTERS])
{
	bool written = false;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		const struct steward_counter_place *place = place_of(pma, id);

		if (!place)
			continue;
		values[id] = steward_bits_get(data, offset_of(pma, place), place->bits);
		written |= values[id] != poison_of(place);
	}
	return written;
}
