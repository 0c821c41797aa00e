// SPDX-License-Identifier: GPL-2.0-only
/*
 * Omni-Path's congestion attributes: an HFI's as hfi1 handles them, a switch's
 * in opa-fm's layouts. Each returns its length, or minus a MAD status.
 */
#include "opa.h"

#define SL_BASED		1
#define EVENT_BYTES		16
#define SWITCH_LOG_HEADER	40
#define HFI_LOG_HEADER		12
#define HFI_SETTING_HEADER	6
#define HFI_SETTING_ENTRY	6

enum {
	ATTR_INFO = SF_OPA_CC_FIRST, ATTR_SWITCH_LOG, ATTR_SWITCH_SETTING, ATTR_PORT_SETTING,
	ATTR_HFI_LOG, ATTR_HFI_SETTING, ATTR_TABLE,
};

static int switch_log(struct sf_cc *cc, u8 *data)
{
	const struct sf_cc_event *event;
	u8 *out = data + SWITCH_LOG_HEADER;
	u32 i;

	sf_cc_log_header(cc->log, SF_LOG_SWITCH, data);
	put_unaligned_be32(sf_cc_timestamp(), data + 4);
	if (cc->log)
		memcpy(data + 8, cc->log->port_map, sizeof(cc->log->port_map));
	for (i = 0; (event = sf_cc_log_event(cc->log, i, SF_LOG_EVENTS)); i++, out += EVENT_BYTES) {
		put_unaligned_be32(event->slid, out);
		put_unaligned_be32(event->dlid, out + 4);
		out[8] = event->sl << 3;
		put_unaligned_be32(event->time, out + 12);
	}
	sf_cc_log_clear(cc);
	return SWITCH_LOG_HEADER + SF_LOG_EVENTS * EVENT_BYTES;
}

/*
 * hfi1 copies its QP numbers and its map of SLs as they lie in a little-endian
 * host's memory. Reading clears the count and the map, but not the events.
 */
static int hfi_log(struct sf_cc_log *log, u8 *data)
{
	u8 *out = data + HFI_LOG_HEADER;
	u32 i;

	sf_cc_log_header(log, SF_LOG_CA, data);
	put_unaligned_be32(sf_cc_timestamp(), data + 4);
	for (i = 0; log && i < SF_LOG_EVENTS; i++, out += EVENT_BYTES) {
		const struct sf_cc_event *event = &log->events[i];

		put_unaligned_le24(event->qp, out);
		put_unaligned_le24(event->remote_qp, out + 3);
		out[6] = event->sl << 3 | (event->service & 7);
		put_unaligned_be32(event->dlid, out + 8);
		put_unaligned_be32(event->time, out + 12);
	}
	if (log) {
		put_unaligned_le32(log->sl_map, data + 8);
		log->sl_map = 0;
		log->reported = log->count;
	}
	return HFI_LOG_HEADER + SF_LOG_EVENTS * EVENT_BYTES;
}

static int port_setting(struct sf_port *port, u32 modifier, __be32 *slots, bool store)
{
	u32 count = modifier >> 24, first = modifier & U8_MAX, i;

	if (!count || first + count - 1 > port->node->nports)
		return -SF_STATUS_BAD_VALUE;
	for (i = 0; i < count; i++)
		sf_cc_port_setting(&port->end->cc, first + i, &slots[i], store);
	return count * sizeof(*slots);
}

/* hfi1 stores every SL whatever the map says, and is always SL-based once set. */
static int hfi_setting(struct sf_cc *cc, u8 *data, bool store)
{
	u8 *entry = data + HFI_SETTING_HEADER;
	u32 i;

	if (store) {
		cc->control_map = get_unaligned_be32(data);
		cc->port_control = SL_BASED;
	}
	put_unaligned_be32(cc->control_map, data);
	put_unaligned_be16(cc->port_control, data + 4);
	for (i = 0; i < SF_SLS; i++, entry += HFI_SETTING_ENTRY) {
		struct sf_cc_sl *sl = &cc->sl[i];

		if (store)
			*sl = (struct sf_cc_sl){
				.increase = entry[0],
				.timer = get_unaligned_be16(entry + 2),
				.trigger = entry[4],
				.min = entry[5],
			};
		entry[0] = sl->increase;
		put_unaligned_be16(sl->timer, entry + 2);
		entry[4] = sl->trigger;
		entry[5] = sl->min;
	}
	return entry - data;
}

/* A Set's limit may not lie past its last block. Entries past the limit read zero. */
static int table(struct sf_cc *cc, u32 modifier, __be16 *data, u32 room, bool store)
{
	u32 first = (modifier & U8_MAX) * SF_CCT_BLOCK, count = (modifier >> 24) * SF_CCT_BLOCK;
	u32 len = (1 + count) * sizeof(*data), limit = be16_to_cpu(data[0]), i;

	if (!count || len > room || first + count > cc->blocks * SF_CCT_BLOCK)
		return -SF_STATUS_BAD_VALUE;
	if (store) {
		u32 given = count - SF_CCT_BLOCK + limit % SF_CCT_BLOCK + 1;

		if (limit >= first + given)
			return -SF_STATUS_BAD_VALUE;
		memcpy(cc->table + first, data + 1, given * sizeof(*data));
		cc->limit = limit;
		cc->port_control = SL_BASED;
	}
	data[0] = cpu_to_be16(cc->limit);
	for (i = 0; i < count; i++)
		data[1 + i] = first + i <= cc->limit ? cc->table[first + i] : 0;
	return len;
}

static bool supported(const struct sf_port *port, u16 attr, bool store)
{
	if (store && (attr == ATTR_INFO || attr == ATTR_SWITCH_LOG || attr == ATTR_HFI_LOG))
		return false;
	if (attr > ATTR_HFI_LOG && port->end->cc.blocks)
		return true;
	return attr == ATTR_INFO || sf_is_switch(port) == (attr <= ATTR_PORT_SETTING);
}

int sf_opa_cc_access(struct sf_packet *pkt, u8 *data, u32 room, bool store)
{
	struct sf_cc *cc = &pkt->to->end->cc;

	if (!supported(pkt->to, sf_attr(pkt), store))
		return -SF_STATUS_BAD_ATTR;
	switch (sf_attr(pkt)) {
	case ATTR_INFO:
		data[2] = cc->blocks;
		data[3] = SF_LOG_EVENTS;
		return 4;
	case ATTR_SWITCH_LOG:
		return switch_log(cc, data);
	case ATTR_SWITCH_SETTING:
		sf_cc_switch_setting(cc, data, store);
		return sizeof(__be32) + sizeof(cc->sw);
	case ATTR_PORT_SETTING:
		return port_setting(pkt->to, sf_modifier(pkt), (__be32 *)data, store);
	case ATTR_HFI_LOG:
		return sf_modifier(pkt) ? -SF_STATUS_BAD_VALUE : hfi_log(cc->log, data);
	case ATTR_HFI_SETTING:
		return hfi_setting(cc, data, store);
	case ATTR_TABLE:
		return table(cc, sf_modifier(pkt), (__be16 *)data, room, store);
	default:
		return -SF_STATUS_BAD_ATTR;
	}
}
