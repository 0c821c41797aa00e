// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where a packet ends up. It arrives if any path is left, so LIDs are looked up
 * and the forwarding tables are only kept.
 */
#include "opa.h"

static struct sf_end **lid_slot(const struct sf_subnet *subnet, u32 lid)
{
	return &subnet->by_lid[lid % SF_LID_SLOTS];
}

void sf_end_set_lid(struct sf_end *end, u32 lid, u32 lmc)
{
	struct sf_subnet *subnet = end->port->node->subnet;
	u32 i;

	for (i = 0; i < BIT(end->lmc); i++)
		if (*lid_slot(subnet, end->lid + i) == end)
			*lid_slot(subnet, end->lid + i) = NULL;
	end->lid = lid;
	end->lmc = lmc;
	for (i = 0; lid && i < BIT(lmc); i++)
		*lid_slot(subnet, lid + i) = end;
}

struct sf_end *sf_end_by_lid(const struct sf_subnet *subnet, u32 lid)
{
	struct sf_end *end = subnet->by_lid ? *lid_slot(subnet, lid) : NULL;

	return end && lid - end->lid < BIT(end->lmc) ? end : NULL;
}

void sf_end_gid(const struct sf_end *end, union ib_gid *gid)
{
	gid->global.subnet_prefix = cpu_to_be64(end->gid_prefix);
	gid->global.interface_id = cpu_to_be64(end->guid);
}

/* The port at the far end of @port's cable, if the link is up. */
static struct sf_port *cross(struct sf_port *port)
{
	return port->state >= IB_PORT_INIT ? port->peer : NULL;
}

static struct sf_node *nearest_switch(struct sf_port *port)
{
	if (!sf_is_switch(port))
		port = cross(port);
	return port ? port->node : NULL;
}

static struct sf_node *island_of(struct sf_node *node)
{
	while (node->island != node) {
		node->island = node->island->island;
		node = node->island;
	}
	return node;
}

/* Union-find over the links between switches. */
static void find_islands(struct sf_subnet *subnet)
{
	struct sf_node **switches = subnet->nodes[SF_SWITCH];
	struct sf_port *far;
	u32 i, num;

	for (i = 0; i < subnet->count[SF_SWITCH]; i++)
		switches[i]->island = switches[i];
	for (i = 0; i < subnet->count[SF_SWITCH]; i++) {
		for (num = 1; num <= switches[i]->nports; num++) {
			far = cross(&switches[i]->ports[num]);
			if (far && sf_is_switch(far))
				island_of(switches[i])->island = island_of(far->node);
		}
	}
	subnet->islands_known = true;
}

bool sf_connected(struct sf_port *one, struct sf_port *other)
{
	struct sf_node *a = nearest_switch(one), *b = nearest_switch(other);

	if (!a || !b)
		return false;
	if (!a->subnet->islands_known)
		find_islands(a->subnet);
	return island_of(a) == island_of(b);
}

static struct sf_port *route_by_lid(struct sf_packet *pkt)
{
	struct sf_end *end = sf_end_by_lid(pkt->from->node->subnet, pkt->dlid);

	if (!end || !sf_connected(pkt->from, end->port))
		return NULL;
	/* Only VL15 flows on a link that is not yet active. */
	if (pkt->dqp && (pkt->from->state != IB_PORT_ACTIVE || end->port->state < IB_PORT_ARMED))
		return NULL;
	return end->port;
}

static u8 *initial_path(struct sf_packet *pkt)
{
	if (sf_is_stl(pkt) && sf_is_opa(pkt->from))
		return ((struct opa_smp *)pkt->mad)->route.dr.initial_path;
	return ((struct ib_smp *)pkt->mad)->initial_path;
}

u8 *sf_return_path(struct sf_packet *pkt)
{
	return initial_path(pkt) + IB_SMP_MAX_PATH_HOPS;
}

/* Leaves the switch that was entered at @in by its port @num. */
static struct sf_port *forward(struct sf_port *in, u8 num)
{
	if (!sf_is_switch(in) || num > in->node->nports)
		return NULL;
	return cross(&in->node->ports[num]);
}

/* The sender's LID if the way began LID-routed, else 0. */
static u32 origin_lid(const struct sf_packet *pkt)
{
	const struct opa_smp *opa = (struct opa_smp *)pkt->mad;
	const struct ib_smp *ib = (struct ib_smp *)pkt->mad;

	if (sf_is_stl(pkt) && sf_is_opa(pkt->from))
		return opa->route.dr.dr_slid == OPA_LID_PERMISSIVE ?
		       0 : be32_to_cpu(opa->route.dr.dr_slid);
	return ib->dr_slid == IB_LID_PERMISSIVE ? 0 : be16_to_cpu(ib->dr_slid);
}

static struct sf_port *route_back(struct sf_packet *pkt)
{
	struct ib_smp *smp = (struct ib_smp *)pkt->mad;
	struct sf_port *port = cross(pkt->from);
	u8 *back = sf_return_path(pkt);
	int hop;

	for (hop = smp->hop_cnt - 1; port && hop; hop--)
		port = forward(port, back[hop]);
	smp->hop_ptr = 1;
	if (!port || !origin_lid(pkt))
		return port;
	smp->hop_ptr = 0;
	pkt->slid = port->end->lid;
	pkt->dlid = origin_lid(pkt);
	return route_by_lid(pkt);
}

static struct sf_port *route_out(struct sf_packet *pkt)
{
	u32 permissive = sf_is_opa(pkt->from) ? SF_OPA_LID_PERMISSIVE : SF_LID_PERMISSIVE;
	u8 *out = initial_path(pkt), *back = sf_return_path(pkt);
	struct ib_smp *smp = (struct ib_smp *)pkt->mad;
	struct sf_port *port = cross(pkt->from);
	int hop;

	if (pkt->dlid != permissive) {
		port = route_by_lid(pkt);
		port = port ? forward(port, out[1]) : NULL;
		pkt->slid = permissive;
		pkt->dlid = permissive;
	}
	for (hop = 1; port; port = forward(port, out[++hop])) {
		back[hop] = port->num;
		if (hop == smp->hop_cnt)
			break;
	}
	smp->hop_ptr = smp->hop_cnt;
	return port;
}

/* Returns the port at which @pkt arrives, or NULL. */
struct sf_port *sf_route(struct sf_packet *pkt)
{
	struct ib_smp *smp = (struct ib_smp *)pkt->mad;

	if (!sf_is_directed(pkt) || pkt->dqp || !smp->hop_cnt)
		return route_by_lid(pkt);
	if (smp->hop_cnt >= IB_SMP_MAX_PATH_HOPS)
		return NULL;
	return ib_get_smp_direction(smp) ? route_back(pkt) : route_out(pkt);
}
