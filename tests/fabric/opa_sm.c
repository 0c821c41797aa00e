// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for opa-fm's subnet manager. It takes traps from the wire, but
 * sweeps by changing the fabric's state directly.
 */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "opa.h"

#define LOG_ENTRIES		256
#define PRODUCER_MANAGER	4
#define NOTICE_TYPE_SM		0x83
#define TRAP_GID_IN		64
#define TRAP_GID_OUT		65
#define TRAP_LINK_CHANGE	128

static struct sf_end *manager;
static u32 base_lid;

static struct log_entry {
	u32 slid;
	struct sf_stl_notice notice;
} trap_log[LOG_ENTRIES];

/* NULL unless the stand-in has been started. */
struct sf_end *sf_opa_manager(void)
{
	return manager;
}

static void announce(struct sf_end *end, bool present)
{
	struct sf_stl_notice notice;
	union ib_gid gid;

	if (end->managed == present)
		return;
	end->managed = present;
	sf_opa_notice_init(&notice, manager, NOTICE_TYPE_SM, present ? TRAP_GID_IN : TRAP_GID_OUT);
	notice.producer[2] = PRODUCER_MANAGER;
	sf_end_gid(manager, &gid);
	memcpy(notice.issuer_gid, &gid, sizeof(gid));
	sf_end_gid(end, &gid);
	memcpy(notice.details, &gid, sizeof(gid));
	sf_opa_inform_forward(&notice);
}

static void activate(struct sf_port *port)
{
	if (port && port->peer && port->state != IB_PORT_DOWN) {
		sf_port_set_state(port, IB_PORT_ACTIVE);
		sf_port_set_state(port->peer, IB_PORT_ACTIVE);
	}
}

/* A port without a LID gets the one that its place in the order gives it. */
static int configure(struct sf_port *port, void *arg)
{
	bool present = sf_connected(manager->port, port);
	struct sf_end *end = port->end;
	u32 *next_lid = arg, lid = (*next_lid)++;
	bool returning = !end->sm_lid || port->state == IB_PORT_INIT;

	if (present) {
		sf_end_assign(end, end->lid ?: lid, end->lmc, manager->lid, 0);
		activate(sf_is_switch(port) ? port->node->uplink : port);
		if (returning)
			sf_event(end, IB_EVENT_CLIENT_REREGISTER);
	}
	announce(end, present);
	return 0;
}

static void sweep(void)
{
	u32 lid = base_lid;

	activate(manager->port);
	sf_subnet_each_end(&sf_fabric.opa, configure, &lid);
}

static int count_end(struct sf_port *port, void *arg)
{
	++*(u32 *)arg;
	return 0;
}

void sf_opa_sm_start(u32 first_lid)
{
	u32 ends = 0;

	sf_subnet_each_end(&sf_fabric.opa, count_end, &ends);
	base_lid = first_lid;
	manager = sf_fabric.opa.nodes[SF_MANAGER][0]->ports[1].end;
	manager->cap_mask |= IB_PORT_SM;
	sf_end_set_lid(manager, first_lid + ends - 1, 0);
	sweep();
}

static int ask_to_reregister(struct sf_port *port, void *unused)
{
	if (port->end->managed)
		sf_event(port->end, IB_EVENT_CLIENT_REREGISTER);
	return 0;
}

void sf_opa_sm_restart(void)
{
	sf_opa_inform_forget();
	sweep();
	sf_subnet_each_end(&sf_fabric.opa, ask_to_reregister, NULL);
}

/* Unlike OpenSM, opa-fm passes every trap on to subscribers, just as it came. */
enum sf_verdict sf_opa_sm_trap(struct sf_packet *pkt)
{
	const struct sf_stl_notice *notice = (void *)sf_opa_smp_data(pkt);
	struct sf_end *source = sf_end_by_lid(&sf_fabric.opa, pkt->slid);

	if (!sf_is_stl(pkt) || sf_hdr(pkt)->class_version != SF_STL_VERSION ||
	    sf_attr(pkt) != SF_ATTR_NOTICE)
		return SF_CONSUME;
	trap_log[sf_fabric.opa_traps++ % LOG_ENTRIES] = (struct log_entry){ pkt->slid, *notice };
	sf_opa_inform_forward(notice);
	if (notice->number == cpu_to_be16(TRAP_LINK_CHANGE))
		sweep();
	put_unaligned_be64(source ? source->mkey.value : 0, pkt->mad + SF_KEY_OFFSET);
	pkt->pkey_index = max(sf_pkey_index(manager, IB_DEFAULT_PKEY_FULL), 0);
	return sf_answer(pkt, 0);
}

static int log_show(struct seq_file *seq, void *unused)
{
	unsigned long flags = sf_lock();
	u32 i, count = sf_fabric.opa_traps;

	for (i = count - min_t(u32, count, LOG_ENTRIES); i < count; i++) {
		const struct log_entry *entry = &trap_log[i % LOG_ENTRIES];
		const struct sf_stl_notice *notice = &entry->notice;

		seq_printf(seq, "slid=%u generic=%u type=%u producer=%u trap=%u issuer=%u ",
			   entry->slid, notice->type >> 7, notice->type & 0x7f,
			   get_unaligned_be24(notice->producer), be16_to_cpu(notice->number),
			   be32_to_cpu(notice->issuer_lid));
		seq_printf(seq, "gid=%pI6c details=%64phN\n", notice->issuer_gid, notice->details);
	}
	sf_unlock(flags);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(log);

void sf_opa_sm_debugfs(struct dentry *dir)
{
	debugfs_create_file("opa_traps", 0400, dir, NULL, &log_fops);
}
