// SPDX-License-Identifier: GPL-2.0-only
/* A node's congestion settings and log, the same on both kinds of subnet. */
#include <linux/jhash.h>

#include "softfab.h"

#define PORTS_PER_BLOCK		48
#define PORT_ELEMENT_BITS	0xcfffffff

/* The control map of a switch's setting */
enum {
	MAP_VICTIM = BIT(0),
	MAP_CREDIT = BIT(1),
	MAP_THRESHOLD = BIT(2),
	MAP_STARVATION = BIT(3),
	MAP_RATE = BIT(4),
};

static size_t table_bytes(u32 blocks)
{
	return blocks * SF_CCT_BLOCK * sizeof(__be16);
}

static size_t ports_bytes(const struct sf_end *end)
{
	return (end->port->node->nports + 1) * sizeof(__be32);
}

int sf_cc_init(struct sf_end *end, u32 blocks)
{
	struct sf_cc *cc = &end->cc;

	cc->ports_per_block = PORTS_PER_BLOCK;
	if (sf_is_switch(end->port)) {
		cc->ports = kzalloc(ports_bytes(end), GFP_KERNEL);
		return cc->ports ? 0 : -ENOMEM;
	}
	cc->blocks = blocks;
	cc->table = kzalloc(table_bytes(blocks), GFP_KERNEL);
	return cc->table ? 0 : -ENOMEM;
}

void sf_cc_free(struct sf_end *end)
{
	kfree(end->cc.table);
	kfree(end->cc.ports);
	kfree(end->cc.nvidia);
	kfree(end->cc.log);
}

/* A node's state after a reset. */
void sf_cc_forget(struct sf_end *end)
{
	struct sf_cc *cc = &end->cc;

	memset(cc->sl, 0, sizeof(cc->sl));
	if (cc->blocks)
		memset(cc->table, 0, table_bytes(cc->blocks));
	if (cc->ports)
		memset(cc->ports, 0, ports_bytes(end));
	cc->sw = (struct sf_cc_switch){};
	cc->key = (struct sf_key){};
	cc->info = (struct ib_class_port_info){};
	cc->control_map = 0;
	cc->port_control = 0;
	cc->limit = 0;
	sf_nvidia_cc_reset(cc);
	sf_cc_log_clear(cc);
}

/* Empties the table. Room for one gives a switch an enhanced port 0. */
int sf_cc_resize(struct sf_end *end, u32 blocks)
{
	__be16 *table;

	table = kzalloc(table_bytes(blocks), GFP_ATOMIC);
	if (!table)
		return -ENOMEM;
	kfree(end->cc.table);
	end->cc.table = table;
	end->cc.blocks = blocks;
	end->cc.limit = 0;
	return 0;
}

/* Covers what takes effect: no control map, and no entry past the limit. */
u32 sf_cc_digest(const struct sf_end *end)
{
	const struct sf_cc *cc = &end->cc;
	u32 hash = sf_nvidia_cc_digest(cc);

	if (cc->ports)
		hash = jhash(cc->ports, ports_bytes(end), jhash(&cc->sw, sizeof(cc->sw), hash));
	if (cc->ports && !cc->blocks)
		return hash;
	hash = jhash(cc->sl, sizeof(cc->sl), hash ^ cc->port_control);
	return jhash(cc->table, cc->blocks ? (cc->limit + 1) * sizeof(__be16) : 0, hash);
}

/* In units of 1.024 us. */
u32 sf_cc_timestamp(void)
{
	return ktime_get_ns() >> 10;
}

static void store_switch(struct sf_cc_switch *sw, u32 map, const struct sf_cc_switch *in)
{
	if (map & MAP_VICTIM)
		memcpy(sw->victim_mask, in->victim_mask, sizeof(sw->victim_mask));
	if (map & MAP_CREDIT)
		memcpy(sw->credit_mask, in->credit_mask, sizeof(sw->credit_mask));
	if (map & MAP_THRESHOLD) {
		sw->threshold = in->threshold & 0xf0;
		sw->packet_size = in->packet_size;
	}
	if (map & MAP_STARVATION) {
		sw->cs_threshold = in->cs_threshold & 0xf0;
		sw->cs_delay = in->cs_delay;
	}
	if (map & MAP_RATE)
		sw->marking_rate = in->marking_rate;
}

/* A Get shows the control map of the last Set. */
void sf_cc_switch_setting(struct sf_cc *cc, u8 *data, bool store)
{
	struct sf_cc_switch *fields = (struct sf_cc_switch *)(data + sizeof(__be32));

	if (store) {
		cc->control_map = get_unaligned_be32(data);
		store_switch(&cc->sw, cc->control_map, fields);
	}
	put_unaligned_be32(cc->control_map, data);
	*fields = cc->sw;
}

void sf_cc_port_setting(struct sf_cc *cc, u32 num, __be32 *element, bool store)
{
	if (store)
		cc->ports[num] = *element & cpu_to_be32(PORT_ELEMENT_BITS);
	*element = cc->ports[num];
}

void sf_cc_log_header(const struct sf_cc_log *log, enum sf_log_type type, u8 *data)
{
	data[0] = type;
	if (log)
		put_unaligned_be16(min_t(u32, log->count - log->reported, U16_MAX), data + 2);
}

int sf_cc_log_add(struct sf_end *end, const struct sf_cc_event *event)
{
	struct sf_cc_log *log = end->cc.log ?: kzalloc(sizeof(*log), GFP_ATOMIC);

	if (!log)
		return -ENOMEM;
	end->cc.log = log;
	log->events[log->count++ % SF_LOG_EVENTS] = *event;
	log->sl_map |= BIT(event->sl);
	log->port_map[SF_PORT_MASK_BYTES - 1 - event->port / 8] |= BIT(event->port % 8);
	return 0;
}

/* The @slot-th, oldest first, of the latest @slots events; or NULL. */
const struct sf_cc_event *sf_cc_log_event(const struct sf_cc_log *log, u32 slot, u32 slots)
{
	u32 shown = log ? min(log->count, slots) : 0;

	return slot < shown ? &log->events[(log->count - shown + slot) % SF_LOG_EVENTS] : NULL;
}

void sf_cc_log_clear(struct sf_cc *cc)
{
	kfree(cc->log);
	cc->log = NULL;
}
