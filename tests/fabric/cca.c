// SPDX-License-Identifier: GPL-2.0-only
/*
 * The InfiniBand congestion control agent, in libibmad's layouts. Each handler
 * takes the request's data and leaves the reply's there.
 */
#include "softfab.h"

#define CLASS_VERSION		2
#define QIB_CLASS_VERSION	1
#define CAP_TRAPS		0x0001
#define RESP_TIME		18
#define KEY_PROTECT		0x80
#define LOG_OFFSET		32
#define SWITCH_LOG_EVENTS	15
#define CA_LOG_EVENTS		13
#define IB_SLS			16
#define FIRST_VENDOR_ATTR	0xff00

enum {
	ATTR_INFO = 0x11, ATTR_KEY_INFO, ATTR_LOG, ATTR_SWITCH_SETTING,
	ATTR_PORT_SETTING, ATTR_CA_SETTING, ATTR_TABLE, ATTR_TIMESTAMP,
};

static void class_port_info(struct sf_cc *cc, struct ib_class_port_info *info, bool store)
{
	if (store) {
		memcpy(cc->info.trap_gid, info->trap_gid, sizeof(info->trap_gid));
		cc->info.trap_tcslfl = info->trap_tcslfl;
		cc->info.trap_lid = info->trap_lid;
		cc->info.trap_pkey = info->trap_pkey;
		cc->info.trap_hlqp = info->trap_hlqp;
		cc->info.trap_qkey = info->trap_qkey;
	}
	*info = cc->info;
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = cc->mode == SF_CC_QIB ? QIB_CLASS_VERSION : CLASS_VERSION;
	info->capability_mask = cpu_to_be16(CAP_TRAPS);
	info->cap_mask2_resp_time = cpu_to_be32(RESP_TIME);
}

static void key_info(struct sf_key *key, u8 *data, bool store)
{
	if (store) {
		key->value = get_unaligned_be64(data);
		key->protect = !!(data[8] & KEY_PROTECT);
		key->lease_s = get_unaligned_be16(data + 10);
		if (!get_unaligned_be16(data + 12))
			key->violations = 0;
	}
	put_unaligned_be64(key->value, data);
	data[8] = key->protect ? KEY_PROTECT : 0;
	put_unaligned_be16(key->lease_s, data + 10);
	put_unaligned_be16(key->violations, data + 12);
}

static void switch_log(const struct sf_cc_log *log, u8 *data)
{
	const struct sf_cc_event *event;
	u8 *out = data + 40;
	u32 i;

	sf_cc_log_header(log, SF_LOG_SWITCH, data);
	put_unaligned_be32(sf_cc_timestamp(), data + 4);
	if (log)
		memcpy(data + 8, log->port_map, sizeof(log->port_map));
	for (i = 0; (event = sf_cc_log_event(log, i, SWITCH_LOG_EVENTS)); i++, out += 12) {
		put_unaligned_be16(event->slid, out);
		put_unaligned_be16(event->dlid, out + 2);
		out[4] = event->sl << 4;
		put_unaligned_be32(event->time, out + 8);
	}
}

static void ca_log(const struct sf_cc_log *log, u8 *data)
{
	const struct sf_cc_event *event;
	u8 *out = data + 12;
	u32 i;

	sf_cc_log_header(log, SF_LOG_CA, data);
	if (log)
		put_unaligned_be16(log->sl_map, data + 4);
	put_unaligned_be32(sf_cc_timestamp(), data + 8);
	for (i = 0; (event = sf_cc_log_event(log, i, CA_LOG_EVENTS)); i++, out += 16) {
		put_unaligned_be24(event->qp, out);
		out[3] = event->sl << 4 | event->service;
		put_unaligned_be24(event->remote_qp, out + 4);
		put_unaligned_be16(event->slid, out + 8);
		put_unaligned_be16(event->dlid, out + 10);
		put_unaligned_be32(event->time, out + 12);
	}
}

static void read_log(struct sf_port *port, u8 *data)
{
	struct sf_cc *cc = &port->end->cc;

	memset(data, 0, IB_MGMT_MAD_SIZE - LOG_OFFSET);
	if (sf_is_switch(port))
		switch_log(cc->log, data);
	else
		ca_log(cc->log, data);
	sf_cc_log_clear(cc);
}

static u16 port_setting(struct sf_port *port, u32 block, __be32 *slots, bool store)
{
	struct sf_cc *cc = &port->end->cc;
	u32 slot, num;

	if (block > port->node->nports / cc->ports_per_block)
		return SF_STATUS_BAD_VALUE;
	for (slot = 0; slot < IB_MGMT_DEVICE_DATA / sizeof(*slots); slot++) {
		num = block * cc->ports_per_block + slot;
		if (slot >= cc->ports_per_block || num > port->node->nports)
			slots[slot] = 0;
		else
			sf_cc_port_setting(cc, num, &slots[slot], store);
	}
	return 0;
}

/* A Get shows the SL map of the last Set, as qib's and hfi1's do. */
static void ca_setting(struct sf_cc *cc, u8 *data, bool store)
{
	u8 *entry = data + 4;
	u32 i;

	if (store) {
		cc->port_control = get_unaligned_be16(data);
		cc->control_map = get_unaligned_be16(data + 2);
	}
	put_unaligned_be16(cc->port_control, data);
	put_unaligned_be16(cc->control_map, data + 2);
	for (i = 0; i < IB_SLS; i++, entry += 8) {
		struct sf_cc_sl *sl = &cc->sl[i];

		if (store && (cc->control_map & BIT(i)))
			*sl = (struct sf_cc_sl){
				.timer = get_unaligned_be16(entry),
				.increase = entry[2],
				.trigger = entry[3],
				.min = entry[4],
			};
		put_unaligned_be16(sl->timer, entry);
		entry[2] = sl->increase;
		entry[3] = sl->trigger;
		entry[4] = sl->min;
	}
}

static u16 table(struct sf_cc *cc, u32 block, u8 *data, bool store)
{
	size_t bytes = SF_CCT_BLOCK * sizeof(*cc->table);

	if (block >= cc->blocks)
		return SF_STATUS_BAD_VALUE;
	if (store) {
		if (get_unaligned_be16(data) >= cc->blocks * SF_CCT_BLOCK)
			return SF_STATUS_BAD_VALUE;
		cc->limit = get_unaligned_be16(data);
		memcpy(cc->table + block * SF_CCT_BLOCK, data + 4, bytes);
	}
	put_unaligned_be16(cc->limit, data);
	memcpy(data + 4, cc->table + block * SF_CCT_BLOCK, bytes);
	return 0;
}

static bool supported(const struct sf_port *port, u16 attr, bool store)
{
	if (attr >= FIRST_VENDOR_ATTR)
		return port->end->cc.nvidia_mode;
	if (port->end->cc.nvidia_mode >= SF_NVIDIA_CC_ONLY && attr != SF_ATTR_CLASS_PORT_INFO &&
	    attr != ATTR_LOG)
		return false;

	switch (attr) {
	case SF_ATTR_CLASS_PORT_INFO:
	case ATTR_KEY_INFO:
		return true;
	case ATTR_INFO:
	case ATTR_LOG:
	case ATTR_TIMESTAMP:
		return !store;
	case ATTR_SWITCH_SETTING:
	case ATTR_PORT_SETTING:
		return sf_is_switch(port);
	case ATTR_CA_SETTING:
	case ATTR_TABLE:
		return !sf_is_switch(port) || port->end->cc.blocks;
	default:
		return false;
	}
}

/* Reads or writes an attribute with no check of keys; returns a MAD status. */
u16 sf_cca_access(struct sf_packet *pkt, bool store)
{
	struct sf_cc *cc = &pkt->to->end->cc;
	u8 *data = pkt->mad + SF_DATA_OFFSET;

	if (!supported(pkt->to, sf_attr(pkt), store))
		return SF_STATUS_BAD_ATTR;
	if (sf_attr(pkt) >= FIRST_VENDOR_ATTR)
		return sf_nvidia_cc_access(pkt, (__be32 *)data, store);
	if (!store)
		memset(data, 0, IB_MGMT_MAD_SIZE - SF_DATA_OFFSET);
	switch (sf_attr(pkt)) {
	case SF_ATTR_CLASS_PORT_INFO:
		class_port_info(cc, (struct ib_class_port_info *)data, store);
		break;
	case ATTR_INFO:
		put_unaligned_be16(sf_is_switch(pkt->to), data);	/* credit starvation */
		data[2] = cc->blocks;
		break;
	case ATTR_KEY_INFO:
		key_info(&cc->key, data, store);
		break;
	case ATTR_LOG:
		read_log(pkt->to, pkt->mad + LOG_OFFSET);
		break;
	case ATTR_SWITCH_SETTING:
		sf_cc_switch_setting(cc, data, store);
		break;
	case ATTR_PORT_SETTING:
		return port_setting(pkt->to, sf_modifier(pkt), (__be32 *)data, store);
	case ATTR_CA_SETTING:
		ca_setting(cc, data, store);
		break;
	case ATTR_TABLE:
		return table(cc, sf_modifier(pkt), data, store);
	case ATTR_TIMESTAMP:
		put_unaligned_be32(sf_cc_timestamp(), data);
		break;
	}
	return 0;
}

/* Where in a MAD the data of its attribute starts. */
u32 sf_cca_data_offset(const struct sf_packet *pkt)
{
	return sf_attr(pkt) == ATTR_LOG ? LOG_OFFSET : SF_DATA_OFFSET;
}

enum sf_verdict sf_cca_process(struct sf_packet *pkt)
{
	struct sf_cc *cc = &pkt->to->end->cc;

	if (cc->mode == SF_CC_NONE)
		return SF_PASS;
	if (cc->mode == SF_CC_SILENT)
		return SF_CONSUME;
	if (sf_hdr(pkt)->class_version != CLASS_VERSION)
		return sf_answer(pkt, SF_STATUS_BAD_VERSION);
	if (!sf_key_admits(&cc->key, pkt, 1)) {
		sf_trap_bad_cc_key(pkt);
		return SF_CONSUME;
	}
	if (cc->mode == SF_CC_ECHO && sf_is_set(pkt) && supported(pkt->to, sf_attr(pkt), true))
		return sf_answer(pkt, 0);
	return sf_answer(pkt, sf_cca_access(pkt, sf_is_set(pkt)));
}
