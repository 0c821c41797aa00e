// SPDX-License-Identifier: GPL-2.0-only
/* Omni-Path's error counters, for one port at a time as in hfi1. */
#include "opa.h"

#define ATTR_CLEAR_PORT_STATUS		0x41
#define ATTR_ERROR_PORT_COUNTERS	0x43
#define LOW_PORTS			24	/* last word of the port mask */
#define SELECT				32	/* of VLs, or of counters to clear */
#define CLEAR_BYTES			40
#define PORT_RECORD			40
#define PORT_RECORD_BYTES		96

/* Where a counter lies in a port's record, and its bit in ClearPortStatus. */
static const struct {
	u8 counter, offset, bytes, bit;
} counters[] = {
	{ SF_RCV_CONSTRAINT, 8, 8, 16 },
	{ SF_RCV_RELAY_ERRORS, 16, 8, 15 },
	{ SF_XMIT_DISCARDS, 24, 8, 14 },
	{ SF_XMIT_CONSTRAINT, 32, 8, 13 },
	{ SF_RCV_PHYS_ERRORS, 40, 8, 12 },
	{ SF_LINK_INTEGRITY, 48, 8, 11 },
	{ SF_RCV_ERRORS, 56, 8, 10 },
	{ SF_BUFFER_OVERRUNS, 64, 8, 9 },
	{ SF_FM_CONFIG, 72, 8, 8 },
	{ SF_LINK_RECOVERIES, 80, 4, 7 },
	{ SF_LINK_DOWNED, 84, 4, 6 },
	{ SF_UNCORRECTABLE, 88, 1, 5 },
};

static struct sf_port *selected_port(struct sf_packet *pkt, const u8 *data)
{
	u64 mask = get_unaligned_be64(data + LOW_PORTS);
	struct sf_node *node = pkt->to->node;

	if (sf_modifier(pkt) >> 24 != 1 || hweight64(mask) != 1 || __ffs64(mask) > node->nports)
		return NULL;
	if (!sf_is_switch(pkt->to) && __ffs64(mask) != pkt->to->num)
		return NULL;
	return &node->ports[__ffs64(mask)];
}

/* hfi1 takes the 0 of a failed read for a wrap, and shows all-ones until the next clearing. */
void sf_opa_pma_latch(struct sf_port *port)
{
	port->counters[SF_LINK_INTEGRITY] = U64_MAX;
	port->counters[SF_LINK_RECOVERIES] = U32_MAX;
}

/* A sound link has replays, and here a recovery for every hundred of them. */
static void count_replays(struct sf_port *port)
{
	u64 seconds = div_u64(ktime_get_ns() - port->replayed_ns, NSEC_PER_SEC);

	port->replayed_ns += seconds * NSEC_PER_SEC;
	if (port->counters[SF_LINK_INTEGRITY] == U64_MAX)
		return;
	port->counters[SF_LINK_INTEGRITY] += seconds * port->replays;
	port->counters[SF_LINK_RECOVERIES] += seconds * (port->replays / 100);
}

static int error_counters(const struct sf_port *port, u8 *data)
{
	u32 bytes = PORT_RECORD_BYTES + hweight32(get_unaligned_be32(data + SELECT)) * sizeof(u64);
	u8 *record = data + PORT_RECORD;
	u32 i;

	memset(record, 0, bytes);
	record[0] = port->num;
	for (i = 0; i < ARRAY_SIZE(counters); i++) {
		u64 value = port->counters[counters[i].counter];

		if (counters[i].bytes == sizeof(u64))
			put_unaligned_be64(value, record + counters[i].offset);
		else if (counters[i].bytes == sizeof(u32))
			put_unaligned_be32(value, record + counters[i].offset);
		else
			record[counters[i].offset] = value;
	}
	return PORT_RECORD + bytes;
}

static int clear_counters(struct sf_port *port, const u8 *data)
{
	u32 i;

	for (i = 0; i < ARRAY_SIZE(counters); i++)
		if (get_unaligned_be32(data + SELECT) & BIT(counters[i].bit))
			port->counters[counters[i].counter] = 0;
	return CLEAR_BYTES;
}

int sf_opa_pma_access(struct sf_packet *pkt, u8 *data)
{
	struct sf_port *port = selected_port(pkt, data);
	struct sf_end *end = pkt->to->end;

	if (sf_attr(pkt) != (sf_is_set(pkt) ? ATTR_CLEAR_PORT_STATUS : ATTR_ERROR_PORT_COUNTERS))
		return -SF_STATUS_BAD_ATTR;
	if (sf_is_set(pkt))
		end->pma_sets++;
	else
		end->pma_reads++;
	if (end->pma != SF_PMA_OK && (end->pma != SF_PMA_READ_ONLY || sf_is_set(pkt)))
		return -SF_STATUS_BAD_ATTR;
	if (!port)
		return -SF_STATUS_BAD_VALUE;
	count_replays(port);
	return sf_is_set(pkt) ? clear_counters(port, data) : error_counters(port, data);
}
