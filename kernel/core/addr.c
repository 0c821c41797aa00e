// SPDX-License-Identifier: GPL-2.0-only
#include <net/ipv6.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>
#include <rdma/opa_addr.h>

#include "addr.h"

#define GRH_HOP_LIMIT		64
#define GRH_TRAFFIC_CLASS	GENMASK(27, 20)
#define GRH_FLOW_LABEL		GENMASK(19, 0)
#define OPA_MANAGEMENT_PKEY_INDEX 1

#define REDIRECT(field)	IB_STEWARD_A_CLASS_PORT_INFO_REDIRECT_##field

static bool is_long_lid(u32 lid)
{
	return lid >= be16_to_cpu(IB_MULTICAST_LID_BASE);
}

static void addr_init(struct steward_port *port, const struct steward_link *link,
		      enum steward_class class, u32 lid, struct steward_addr *addr)
{
	memset(addr, 0, sizeof(*addr));
	addr->lid = lid;
	addr->qpn = class == STEWARD_CLASS_SM ? 0 : 1;
	addr->sl = link->attr.sm_sl;
	addr->from_long_lid = port->wire == STEWARD_WIRE_OPA && is_long_lid(link->attr.lid);
}

/* Takes full membership if the port has it, and limited otherwise. */
static int addr_set_pkey(struct steward_port *port, struct steward_addr *addr, u16 pkey,
			 struct steward_error *error)
{
	if (ib_find_cached_pkey(port->device, port->num, pkey, &addr->pkey_index))
		return steward_fail(error, -ENOKEY, "the port is not in partition 0x%04x", pkey);
	return 0;
}

/* Where every address needs a GRH, as on a virtual function, the SM has a GID of its own. */
static void addr_set_sm_gid(struct steward_port *port, const struct steward_link *link,
			    struct steward_addr *addr)
{
	if (port->wire != STEWARD_WIRE_IB || !rdma_is_grh_required(port->device, port->num))
		return;

	addr->grh = true;
	addr->gid.global.subnet_prefix = cpu_to_be64(link->attr.subnet_prefix);
	addr->gid.global.interface_id = cpu_to_be64(IB_SA_WELL_KNOWN_GUID);
}

/* ib_find_cached_pkey() would prefer the full key, where hfi1's own traps use the limited one. */
static u16 opa_trap_pkey_index(struct steward_port *port, const struct steward_link *link)
{
	u16 index, pkey;

	for (index = 0; index < link->attr.pkey_tbl_len; index++) {
		if (!ib_get_cached_pkey(port->device, port->num, index, &pkey) &&
		    pkey == IB_DEFAULT_PKEY_PARTIAL)
			return index;
	}
	return OPA_MANAGEMENT_PKEY_INDEX;
}

int steward_addr_sm(struct steward_port *port, const struct steward_link *link,
		    struct steward_addr *addr, struct steward_error *error)
{
	int err = steward_port_able(port, IB_STEWARD_ABILITY_TRAP, link, error);

	if (err)
		return err;

	addr_init(port, link, STEWARD_CLASS_SM, link->attr.sm_lid, addr);
	addr_set_sm_gid(port, link, addr);
	if (port->wire == STEWARD_WIRE_OPA)
		addr->pkey_index = opa_trap_pkey_index(port, link);
	return 0;
}

int steward_addr_sa(struct steward_port *port, const struct steward_link *link,
		    struct steward_addr *addr, struct steward_error *error)
{
	int err = steward_port_able(port, IB_STEWARD_ABILITY_SA, link, error);

	if (err)
		return err;

	addr_init(port, link, STEWARD_CLASS_SA, link->attr.sm_lid, addr);
	addr_set_sm_gid(port, link, addr);
	return addr_set_pkey(port, addr, IB_DEFAULT_PKEY_FULL, error);
}

int steward_addr_node(struct steward_port *port, const struct steward_link *link,
		      enum steward_class class, u32 lid, u16 pkey, struct steward_addr *addr,
		      struct steward_error *error)
{
	addr_init(port, link, class, lid, addr);
	return addr_set_pkey(port, addr, pkey ?: IB_DEFAULT_PKEY_FULL, error);
}

int steward_addr_set_gid(struct steward_port *port, struct steward_addr *addr,
			 const union ib_gid *gid, struct steward_error *error)
{
	const struct in6_addr *ip = (const struct in6_addr *)gid;

	/* ib_mad matches a response by the GRH's GIDs, where RoCE leaves an IPv4 header. */
	if (ipv6_addr_v4mapped(ip))
		return steward_fail(error, -EINVAL,
				    "answers from the IPv4-mapped GID %pI6c cannot pass ib_core: use that port's IPv6 GID",
				    gid);
	if (ipv6_addr_any(ip) || ipv6_addr_is_multicast(ip))
		return steward_fail(error, -EINVAL, "%pI6c is not the GID of a port", gid);

	addr->gid = *gid;
	addr->grh = true;
	addr->hop_limit = GRH_HOP_LIMIT;
	return 0;
}

void steward_addr_of_sender(struct steward_port *port, const struct ib_mad_recv_wc *recv,
			    struct steward_addr *addr)
{
	const struct ib_grh *grh = recv->recv_buf.grh;
	const struct ib_wc *wc = recv->wc;
	u32 flow;

	memset(addr, 0, sizeof(*addr));
	addr->lid = wc->slid;
	addr->qpn = wc->src_qp;
	addr->pkey_index = wc->pkey_index;
	addr->sl = wc->sl;
	addr->path_bits = wc->dlid_path_bits;
	if (!(wc->wc_flags & IB_WC_GRH))
		return;

	/* hfi1 makes up a GRH for a 16B packet, with the whole LIDs in its GIDs. */
	if (port->wire == STEWARD_WIRE_OPA && ib_is_opa_gid(&grh->sgid)) {
		addr->lid = opa_get_lid_from_gid(&grh->sgid);
		addr->from_long_lid = true;
		return;
	}

	flow = be32_to_cpu(grh->version_tclass_flow);
	addr->grh = true;
	addr->gid = grh->sgid;
	addr->traffic_class = FIELD_GET(GRH_TRAFFIC_CLASS, flow);
	addr->flow_label = FIELD_GET(GRH_FLOW_LABEL, flow);
	addr->hop_limit = GRH_HOP_LIMIT;
}

/*
 * Changes @addr to where a response redirects. Returns -EBADMSG if that leads nowhere,
 * and -ENOKEY if the port is not in that partition or the Q_Key is not QP1's, the only
 * one that ib_mad sends with.
 */
int steward_addr_redirect(struct steward_port *port, struct steward_addr *addr,
			  const u8 *class_port_info)
{
	const struct steward_layout *layout = &steward_class_port_info_layouts[port->wire];
	struct steward_addr to = *addr;
	struct steward_record info;
	union ib_gid gid;
	u32 lid, qkey;
	u16 pkey;

	steward_record_init(&info, layout->schema);
	steward_layout_decode(layout, class_port_info, &info);
	memcpy(&gid, steward_record_bytes(&info, REDIRECT(GID)), sizeof(gid));
	lid = steward_record_get(&info, REDIRECT(LID));
	pkey = steward_record_get(&info, REDIRECT(PKEY));
	qkey = steward_record_get(&info, REDIRECT(QKEY));

	to.qpn = steward_record_get(&info, REDIRECT(QP));
	to.sl = steward_record_get(&info, REDIRECT(SL));
	if (!to.qpn || lid > steward_wire_max_lid(port->wire))
		return -EBADMSG;
	if ((qkey && qkey != IB_QP1_QKEY) || (pkey && addr_set_pkey(port, &to, pkey, NULL)))
		return -ENOKEY;

	/* Without a LID or a GID, the other QP is on the same port. */
	if (lid && lid != to.lid) {
		to.lid = lid;
		to.grh = false;
	}
	if (!rdma_is_zero_gid(&gid)) {
		if (steward_addr_set_gid(port, &to, &gid, NULL))
			return -EBADMSG;
		to.traffic_class = steward_record_get(&info, REDIRECT(TRAFFIC_CLASS));
		to.flow_label = steward_record_get(&info, REDIRECT(FLOW_LABEL));
	}

	*addr = to;
	return 0;
}

/* Higher for a better source: one that can reach @to at all, then RoCE v2, then the nearest. */
static int roce_source_rank(const struct ib_gid_attr *source, const union ib_gid *to)
{
	struct in6_addr *from = (struct in6_addr *)&source->gid;
	struct in6_addr *ip = (struct in6_addr *)to;

	if (ipv6_addr_v4mapped(from) || rdma_link_local_addr(from) != rdma_link_local_addr(ip))
		return -1;
	return (source->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP) * 256 + ipv6_addr_diff(from, ip);
}

static int roce_source_index(struct ib_device *device, u32 num, const union ib_gid *to)
{
	int count = ib_port_immutable_read(device, num)->gid_tbl_len;
	int index, rank, best = -EADDRNOTAVAIL, best_rank = -1;
	const struct ib_gid_attr *source;

	for (index = 0; index < min(count, U8_MAX + 1); index++) {
		source = rdma_get_gid_attr(device, num, index);
		if (IS_ERR(source))
			continue;
		rank = roce_source_rank(source, to);
		rdma_put_gid_attr(source);
		if (rank > best_rank) {
			best_rank = rank;
			best = index;
		}
	}
	return best;
}

/* Sleeps; on RoCE, for up to a second while the neighbour is resolved. */
struct ib_ah *steward_addr_create_ah(struct ib_mad_agent *agent, const struct steward_addr *addr)
{
	struct rdma_ah_attr attr = { .type = rdma_ah_find_type(agent->device, agent->port_num) };
	union ib_gid gid = addr->gid;
	int source = 0;

	rdma_ah_set_port_num(&attr, agent->port_num);
	rdma_ah_set_dlid(&attr, addr->lid);
	rdma_ah_set_sl(&attr, addr->sl);
	rdma_ah_set_path_bits(&attr, addr->path_bits);

	if (attr.type == RDMA_AH_ATTR_TYPE_ROCE) {
		source = roce_source_index(agent->device, agent->port_num, &gid);
		if (source < 0)
			return ERR_PTR(source);
	}

	if (attr.type == RDMA_AH_ATTR_TYPE_OPA && (addr->from_long_lid || is_long_lid(addr->lid))) {
		/* ib_mad takes a response only if this equals the GID that hfi1 makes up for it. */
		rdma_query_gid(agent->device, agent->port_num, 0, &gid);
		gid.global.interface_id = OPA_MAKE_ID(addr->lid);
		rdma_ah_set_grh(&attr, &gid, 0, 0, 1, 0);
	} else if (addr->grh) {
		rdma_ah_set_grh(&attr, &gid, addr->flow_label, source, addr->hop_limit,
				addr->traffic_class);
	}

	/* Only the user variant resolves the destination's MAC address. */
	if (attr.type == RDMA_AH_ATTR_TYPE_ROCE)
		return rdma_create_user_ah(agent->qp->pd, &attr, NULL);
	return rdma_create_ah(agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}
