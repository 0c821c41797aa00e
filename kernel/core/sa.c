// SPDX-License-Identifier: GPL-2.0-only
#include <rdma/ib_cache.h>
#include <rdma/ib_sa.h>

#include "sa.h"
#include "mad/sa.h"

#define SA_STATUS_NO_RECORDS	0x0300
#define PATH_RECORD_LEN		64
/* The unit of a table's attribute offset. */
#define SA_WORD			8
#define NODE_RECORD_MAX		128

static u8 *prepare_query(struct steward_xact *xact, u8 method, u16 attribute, u64 components,
			 size_t len)
{
	u8 *data = steward_xact_prepare(xact, STEWARD_CLASS_SA, method, attribute, 0, len);
	struct ib_sa_mad *mad = container_of(xact->request, struct ib_sa_mad, mad_hdr);

	mad->sa_hdr.comp_mask = (__force ib_sa_comp_mask)cpu_to_be64(components);
	if (method == IB_MGMT_METHOD_GET)
		xact->expect_len = len;
	return data;
}

static int query_result(const struct steward_xact *xact)
{
	if (xact->result == -EREMOTEIO && xact->status == SA_STATUS_NO_RECORDS)
		return -ENOENT;
	return xact->result;
}

void steward_sa_prepare_class_port_info(struct steward_xact *xact)
{
	prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_CLASS_PORTINFO, 0,
		      steward_class_port_info_layouts[xact->port->wire].size);
}

/* The refusal is ib_core's, on a host whose subnet manager has ended. */
bool steward_sa_absent(const struct steward_xact *xact, struct steward_error *error)
{
	if (xact->result != -EREMOTEIO ||
	    xact->status != IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB)
		return false;

	steward_error_set(error, "no SA runs at LID %u", xact->to.lid);
	return true;
}

void steward_sa_prepare_node(struct steward_xact *xact, u32 lid, u64 guid)
{
	const struct steward_node_record *record = &steward_node_records[xact->port->wire];
	const struct steward_place *place;
	u8 *data;

	data = prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_NODE_REC,
			     guid ? record->by_guid : record->by_lid, record->layout.size);
	place = steward_layout_find(&record->layout,
				    guid ? IB_STEWARD_A_NODE_GUID : IB_STEWARD_A_NODE_LID);
	steward_bits_put(data, place->offset, place->bits, guid ?: lid);
}

int steward_sa_read_node(struct steward_xact *xact, struct steward_node *node)
{
	const struct steward_layout *layout = &steward_node_records[xact->port->wire].layout;
	int err = query_result(xact);

	if (err)
		return err;

	node->guid = steward_layout_get(layout, xact->data, IB_STEWARD_A_NODE_GUID);
	node->lid = steward_layout_get(layout, xact->data, IB_STEWARD_A_NODE_LID);
	node->type = steward_layout_get(layout, xact->data, IB_STEWARD_A_NODE_TYPE);
	node->ports = steward_layout_get(layout, xact->data, IB_STEWARD_A_NODE_PORTS);
	return 0;
}

void steward_sa_prepare_nodes(struct steward_xact *xact)
{
	prepare_query(xact, IB_SA_METHOD_GET_TABLE, IB_SA_ATTR_NODE_REC, 0,
		      steward_node_records[xact->port->wire].layout.size);
}

/* Where a reader is in a table, whose records run on from one segment into the next. */
struct table_cursor {
	struct ib_mad_recv_buf *segment;
	size_t segment_size;
	size_t offset;
};

static void table_read(struct table_cursor *cursor, u8 *to, size_t len)
{
	while (len) {
		size_t part;

		if (cursor->offset == cursor->segment_size) {
			cursor->segment = list_next_entry(cursor->segment, list);
			cursor->offset = IB_MGMT_SA_HDR;
		}

		part = min(len, cursor->segment_size - cursor->offset);
		memcpy(to, (u8 *)cursor->segment->mad + cursor->offset, part);
		cursor->offset += part;
		to += part;
		len -= part;
	}
}

static int read_table(struct steward_xact *xact, size_t record_len,
		      int (*each)(const u8 *record, void *context), void *context)
{
	struct ib_mad_recv_wc *response = steward_xact_response(xact);
	const struct ib_sa_mad *first = (const struct ib_sa_mad *)response->recv_buf.mad;
	size_t stride = be16_to_cpu(first->sa_hdr.attr_offset) * SA_WORD;
	struct table_cursor cursor = {
		.segment = &response->recv_buf,
		.segment_size = steward_framings[xact->port->wire][STEWARD_CLASS_SA].mad_size,
		.offset = IB_MGMT_SA_HDR,
	};
	size_t left = xact->data_len, held = 0;
	struct ib_mad_recv_buf *segment;
	u8 record[NODE_RECORD_MAX];
	int err = 0;

	if (!left)
		return 0;

	/* The length comes from the sender's last header, so hold it to what arrived. */
	list_for_each_entry(segment, &response->rmpp_list, list)
		held += cursor.segment_size - IB_MGMT_SA_HDR;
	if (left > held || stride < record_len || stride > sizeof(record))
		return -EBADMSG;

	while (left >= record_len && !err) {
		table_read(&cursor, record, min(stride, left));
		left -= min(stride, left);
		err = each(record, context);
	}
	return err;
}

int steward_sa_read_nodes(struct steward_xact *xact, int (*each)(const u8 *record, void *context),
			  void *context)
{
	int err = query_result(xact);

	if (err)
		return err;
	if (xact->request->method == IB_MGMT_METHOD_GET)
		return each(xact->data, context);
	return read_table(xact, steward_node_records[xact->port->wire].layout.size, each, context);
}

/*
 * opa-fm has PathRecords only in InfiniBand's framing, whose LIDs are too short.
 * A NodeRecord gives the LID, and the SM's service level reaches every node.
 */
void steward_sa_prepare_path(struct steward_xact *xact, const struct steward_link *link,
			     const union ib_gid *gid, u32 lid, u16 pkey)
{
	ib_sa_comp_mask components = IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_REVERSIBLE |
				     IB_SA_PATH_REC_NUMB_PATH;
	struct sa_path_rec path = {
		.rec_type = SA_PATH_REC_TYPE_IB,
		.sgid = link->gid,
		.reversible = 1,
		.numb_path = 1,
		.pkey = cpu_to_be16(pkey),
	};

	if (xact->port->wire == STEWARD_WIRE_OPA) {
		steward_sa_prepare_node(xact, lid, gid ? be64_to_cpu(gid->global.interface_id) : 0);
		return;
	}

	if (gid)
		path.dgid = *gid;
	else
		sa_path_set_dlid(&path, lid);
	components |= gid ? IB_SA_PATH_REC_DGID : IB_SA_PATH_REC_DLID;
	if (pkey)
		components |= IB_SA_PATH_REC_PKEY;

	ib_sa_pack_path(&path, prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_PATH_REC,
					     be64_to_cpu((__force __be64)components),
					     PATH_RECORD_LEN));
}

int steward_sa_read_path(struct steward_xact *xact, struct steward_addr *addr)
{
	struct sa_path_rec path = { .rec_type = SA_PATH_REC_TYPE_IB };
	struct steward_port *port = xact->port;
	struct steward_node node;
	int err;

	if (port->wire == STEWARD_WIRE_OPA) {
		err = steward_sa_read_node(xact, &node);
		if (!err)
			addr->lid = node.lid;
		return err;
	}

	err = query_result(xact);
	if (err)
		return err;

	ib_sa_unpack_path((void *)xact->data, &path);
	if (ib_find_cached_pkey(port->device, port->num, be16_to_cpu(path.pkey), &addr->pkey_index))
		return -ENOKEY;
	addr->lid = be32_to_cpu(sa_path_get_dlid(&path));
	addr->sl = path.sl;
	return 0;
}
