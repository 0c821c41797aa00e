// SPDX-License-Identifier: GPL-2.0-only
/*
 * An adapter with planes has one LID and one port GUID, and a port number for
 * each plane. OpenSM cannot manage that, so it is shown a GUID for each plane and
 * gives each a LID. Nobody else sees those: SMPs show the first plane's instead,
 * and the SA's queries and replies are translated on the wire.
 */
#include <rdma/ib_sa.h>

#include "softfab.h"

#define SA_DATA_BYTES	(IB_MGMT_MAD_SIZE - IB_MGMT_SA_HDR)
#define SA_HEADER_BYTES	(IB_MGMT_SA_HDR - IB_MGMT_RMPP_HDR)

struct link_record {
	__be16 from_lid;
	u8 from_port, to_port;
	__be16 to_lid, reserved;
};

/* The LIDs and port GUIDs in records. None straddles two segments of a table. */
static const struct field {
	u16 attr, record_size, offset;
	bool is_guid;
} fields[] = {
	{ IB_SA_ATTR_NODE_REC, 112, 0 },
	{ IB_SA_ATTR_NODE_REC, 112, 24, true },
	{ IB_SA_ATTR_PORT_INFO_REC, 72, 0 },
	{ IB_SA_ATTR_PORT_INFO_REC, 72, 20 },
	{ IB_SA_ATTR_LINK_REC, 8, 0 },
	{ IB_SA_ATTR_LINK_REC, 8, 4 },
};

/* Where a query names a LID and a port number, and the mask bits of the two. */
static const struct address {
	u16 attr, mask, lid, port;
} addresses[] = {
	{ IB_SA_ATTR_PORT_INFO_REC, 0x3, 0, 2 },
	{ IB_SA_ATTR_LINK_REC, 0x3, 0, 2 },
	{ IB_SA_ATTR_LINK_REC, 0xc, 4, 3 },
};

/* Whose LID and GUID @end shows to the sender of @pkt. */
const struct sf_end *sf_planes_shown(const struct sf_end *end, const struct sf_packet *pkt)
{
	if (!sf_is_further_plane(end->port) || (pkt->from->end->cap_mask & IB_PORT_SM))
		return end;
	return end->port->node->ports[1].end;
}

/* What the driver reports for the whole port. */
u32 sf_planes_width(const struct sf_node *node)
{
	u32 num, up = 0;

	for (num = 1; num <= node->planes; num++)
		up += node->ports[num].state != IB_PORT_DOWN;
	if (up == SF_MAX_PLANES)
		return IB_WIDTH_4X;
	return up > 1 ? IB_WIDTH_2X : IB_WIDTH_1X;
}

static struct sf_node *planes_at(const u8 *lid)
{
	struct sf_end *end = sf_end_by_lid(&sf_fabric.ib, get_unaligned_be16(lid));

	return end && end->port->node->planes ? end->port->node : NULL;
}

static void translate_query(struct ib_sa_mad *mad, u16 attr)
{
	u64 mask = be64_to_cpu(mad->sa_hdr.comp_mask);
	const struct address *at;
	struct sf_node *node;

	for (at = addresses; at < addresses + ARRAY_SIZE(addresses); at++) {
		if (at->attr != attr || (mask & at->mask) != at->mask)
			continue;
		node = planes_at(mad->data + at->lid);
		if (node && mad->data[at->port] && mad->data[at->port] <= node->planes)
			put_unaligned_be16(node->ports[mad->data[at->port]].end->lid,
					   mad->data + at->lid);
	}
}

static void translate_field(u8 *data, bool is_guid)
{
	u64 guid = is_guid ? get_unaligned_be64(data) : 0;
	struct sf_node *node = is_guid ? NULL : planes_at(data);

	if (guid & SF_GUID_FURTHER_PLANE)
		put_unaligned_be64((guid & ~(SF_GUID_FURTHER_PLANE | U8_MAX)) + 1, data);
	if (node)
		put_unaligned_be16(node->ports[1].end->lid, data);
}

/* Asked for the links from one LID, OpenSM lists only the first plane's. */
static void add_further_links(struct ib_sa_mad *mad)
{
	struct link_record *first = (void *)mad->data, *next = first + 1;
	struct sf_node *node = planes_at(mad->data);
	u32 num;

	if (!node || be32_to_cpu(mad->rmpp_hdr.paylen_newwin) != SA_HEADER_BYTES + sizeof(*first))
		return;
	for (num = 2; num <= node->planes; num++) {
		const struct sf_port *port = &node->ports[num];

		if (port->state == IB_PORT_ACTIVE)
			*next++ = (struct link_record){ first->from_lid, num, port->peer->num,
							cpu_to_be16(port->peer->end->lid) };
	}
	mad->rmpp_hdr.paylen_newwin = cpu_to_be32(SA_HEADER_BYTES + (next - first) * sizeof(*next));
}

static void translate_reply(struct ib_sa_mad *mad, u16 attr, bool is_table)
{
	u32 start = is_table ? (be32_to_cpu(mad->rmpp_hdr.seg_num) - 1) * SA_DATA_BYTES : 0;
	const struct field *field;
	u32 at;

	for (field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		if (field->attr != attr)
			continue;
		at = rounddown(start, field->record_size) + field->offset;
		for (; at < start + SA_DATA_BYTES; at += field->record_size)
			if (at >= start)
				translate_field(mad->data + at - start, field->is_guid);
	}
	if (is_table && attr == IB_SA_ATTR_LINK_REC && be64_to_cpu(mad->sa_hdr.comp_mask) == 1)
		add_further_links(mad);
}

void sf_planes_translate(struct sf_packet *pkt)
{
	struct ib_sa_mad *mad = (void *)pkt->mad;
	bool is_table = ib_get_rmpp_flags(&mad->rmpp_hdr) & IB_MGMT_RMPP_FLAG_ACTIVE;

	if (sf_class_of(pkt) != SF_SA ||
	    (is_table && mad->rmpp_hdr.rmpp_type != IB_MGMT_RMPP_TYPE_DATA))
		return;
	if (ib_response_mad(sf_hdr(pkt)))
		translate_reply(mad, sf_attr(pkt), is_table);
	else
		translate_query(mad, sf_attr(pkt));
}
