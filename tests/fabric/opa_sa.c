// SPDX-License-Identifier: GPL-2.0-only
/* A stand-in for opa-fm's subnet administrator: the few queries that clients need. */
#include <rdma/ib_sa.h>

#include "opa.h"

#define IB_VERSION		2
#define ATTR_INFORM_INFO	0x03
#define CAP_MASK		0xa204
#define CAP_MASK2		0x10010ca
#define RESP_TIME		18
#define STL_CLASS_INFO_BYTES	80
#define PATH_RECORD_BYTES	64

/* Components of an STL NodeRecord */
enum { BY_LID = BIT(0), BY_TYPE = BIT(4), BY_NODE_GUID = BIT(8), BY_PORT_GUID = BIT(9) };

struct node_record {
	__be32 lid;
	__be32 reserved;
	struct opa_node_info info;
	u8 desc[IB_DEVICE_NODE_DESC_MAX];
	u8 padding[4];
} __packed;

struct node_query {
	struct node_record wanted, *found;
	u64 mask;
	u32 count;
};

static struct ib_sa_mad *sa_mad(struct sf_packet *pkt)
{
	return (struct ib_sa_mad *)pkt->mad;
}

/* A reply of one record; only STL's is cut to length. */
static enum sf_verdict answer(struct sf_packet *pkt, u16 status, u32 bytes)
{
	sa_mad(pkt)->sa_hdr.sm_key = 0;
	sa_mad(pkt)->sa_hdr.attr_offset = cpu_to_be16(bytes / 8);
	if (sf_is_stl(pkt))
		pkt->len = IB_MGMT_SA_HDR + bytes;
	return sf_answer(pkt, status);
}

/* What opa-fm fills in lies at the same offsets in both formats. */
static enum sf_verdict class_port_info(struct sf_packet *pkt)
{
	struct ib_class_port_info *info = (void *)sa_mad(pkt)->data;

	memset(sa_mad(pkt)->data, 0, STL_CLASS_INFO_BYTES);
	info->base_version = OPA_MGMT_BASE_VERSION;
	info->class_version = SF_STL_VERSION;
	info->capability_mask = cpu_to_be16(CAP_MASK);
	info->cap_mask2_resp_time = cpu_to_be32(CAP_MASK2 << 5 | RESP_TIME);
	info->redirect_qp = cpu_to_be32(1);
	info->trap_hlqp = cpu_to_be32(0xffU << 24 | 1);
	return answer(pkt, 0, sf_is_stl(pkt) ? STL_CLASS_INFO_BYTES : sizeof(*info));
}

static int match_node(struct sf_port *port, void *arg)
{
	struct node_query *query = arg;
	const struct opa_node_info *wanted = &query->wanted.info;
	struct node_record record = { .lid = cpu_to_be32(port->end->lid) };

	sf_opa_node_info(port, &record.info);
	memcpy(record.desc, port->node->desc, sizeof(record.desc));
	if (!port->end->managed ||
	    ((query->mask & BY_LID) &&
	     sf_end_by_lid(&sf_fabric.opa, be32_to_cpu(query->wanted.lid)) != port->end) ||
	    ((query->mask & BY_TYPE) && wanted->node_type != record.info.node_type) ||
	    ((query->mask & BY_NODE_GUID) && wanted->node_guid != record.info.node_guid) ||
	    ((query->mask & BY_PORT_GUID) && wanted->port_guid != record.info.port_guid))
		return 0;
	if (query->found)
		query->found[query->count] = record;
	query->count++;
	return 0;
}

static u32 find_nodes(struct node_query *query, void *found)
{
	query->found = found;
	query->count = 0;
	sf_subnet_each_end(&sf_fabric.opa, match_node, query);
	return query->count;
}

static enum sf_verdict node_records(struct sf_packet *pkt)
{
	struct node_query query = {
		.mask = be64_to_cpu((__force __be64)sa_mad(pkt)->sa_hdr.comp_mask),
	};
	u32 count, size = sizeof(struct node_record);
	u8 *table;

	if (query.mask & ~(u64)(BY_LID | BY_TYPE | BY_NODE_GUID | BY_PORT_GUID))
		return answer(pkt, SF_SA_STATUS_INVALID, 0);
	memcpy(&query.wanted, sa_mad(pkt)->data, size);
	count = find_nodes(&query, NULL);
	if (sf_hdr(pkt)->method == IB_MGMT_METHOD_GET) {
		if (!count)
			return answer(pkt, SF_SA_STATUS_NO_RECORDS, 0);
		if (count > 1)
			return answer(pkt, SF_SA_STATUS_TOO_MANY, 0);
		find_nodes(&query, sa_mad(pkt)->data);
		return answer(pkt, 0, size);
	}
	table = kmalloc_array(count, size, GFP_ATOMIC | __GFP_NOWARN);
	if (!table)
		return answer(pkt, SF_SA_STATUS_NO_RESOURCES, 0);
	find_nodes(&query, table);
	answer(pkt, 0, size);
	sf_opa_rmpp_send(pkt, table, count * size);
	return SF_CONSUME;
}

static enum sf_verdict inform_records(struct sf_packet *pkt)
{
	u32 count;
	u8 *table;

	if (be64_to_cpu((__force __be64)sa_mad(pkt)->sa_hdr.comp_mask) != BY_LID)
		return answer(pkt, SF_SA_STATUS_INVALID, 0);
	table = sf_opa_inform_table(get_unaligned_be32(sa_mad(pkt)->data), &count);
	if (!table)
		return answer(pkt, SF_SA_STATUS_NO_RESOURCES, 0);
	answer(pkt, 0, SF_STL_INFORM_RECORD_BYTES);
	sf_opa_rmpp_send(pkt, table, count * SF_STL_INFORM_RECORD_BYTES);
	return SF_CONSUME;
}

struct gid_query {
	u64 guid;
	struct sf_end *found;
};

static int match_guid(struct sf_port *port, void *arg)
{
	struct gid_query *query = arg;

	if (port->end->guid == query->guid)
		query->found = port->end;
	return 0;
}

/* One end of a path: InfiniBand's record cannot hold a long LID. */
static struct sf_end *path_end(u8 *gid, u8 *lid, bool by_gid)
{
	struct gid_query query = { .guid = get_unaligned_be64(gid + 8) };
	union ib_gid found;

	if (by_gid)
		sf_subnet_each_end(&sf_fabric.opa, match_guid, &query);
	else
		query.found = sf_end_by_lid(&sf_fabric.opa, get_unaligned_be16(lid));
	if (!query.found || !query.found->managed || query.found->lid >= SF_LID_UNICAST_END)
		return NULL;
	sf_end_gid(query.found, &found);
	memcpy(gid, &found, sizeof(found));
	put_unaligned_be16(query.found->lid, lid);
	return query.found;
}

static enum sf_verdict path_record(struct sf_packet *pkt)
{
	ib_sa_comp_mask mask = sa_mad(pkt)->sa_hdr.comp_mask;
	u8 *record = sa_mad(pkt)->data;

	if (!path_end(record + 8, record + 40, !!(mask & IB_SA_PATH_REC_DGID)) ||
	    !path_end(record + 24, record + 42, !!(mask & IB_SA_PATH_REC_SGID)))
		return answer(pkt, SF_SA_STATUS_NO_RECORDS, 0);
	memset(record + 44, 0, 6);
	record[49] = 0x80;	/* reversible */
	if (!(mask & IB_SA_PATH_REC_PKEY))
		put_unaligned_be16(SF_PKEY_APPLICATION, record + 50);
	put_unaligned_be16(0, record + 52);
	record[54] = IB_SA_EQ << 6 | IB_MTU_4096;
	record[55] = IB_SA_EQ << 6 | IB_RATE_100_GBPS;
	record[56] = IB_SA_EQ << 6 | RESP_TIME;
	return answer(pkt, 0, PATH_RECORD_BYTES);
}

static enum sf_verdict process_request(struct sf_packet *pkt)
{
	u8 method = sf_hdr(pkt)->method;
	bool get = method == IB_MGMT_METHOD_GET, stl = sf_is_stl(pkt);

	if (sf_hdr(pkt)->class_version != (stl ? SF_STL_VERSION : IB_VERSION))
		return answer(pkt, SF_STATUS_BAD_VERSION, 0);
	if (sf_attr(pkt) == SF_ATTR_CLASS_PORT_INFO && get)
		return class_port_info(pkt);
	if (sf_attr(pkt) == IB_SA_ATTR_NODE_REC && stl && (get || method == IB_SA_METHOD_GET_TABLE))
		return node_records(pkt);
	if (sf_attr(pkt) == IB_SA_ATTR_PATH_REC && !stl && get)
		return path_record(pkt);
	if (sf_attr(pkt) == IB_SA_ATTR_INFORM_INFO_REC && stl && method == IB_SA_METHOD_GET_TABLE)
		return inform_records(pkt);
	if (sf_attr(pkt) == ATTR_INFORM_INFO && stl && sf_is_set(pkt))
		return answer(pkt, sf_opa_inform_set(pkt), SF_STL_INFORM_BYTES);
	return answer(pkt, SF_STATUS_BAD_ATTR, 0);
}

/* A wrong SM_Key gets no answer. Replies go out as a full member. */
enum sf_verdict sf_opa_sa_process(struct sf_packet *pkt)
{
	u64 key = be64_to_cpu(sa_mad(pkt)->sa_hdr.sm_key);

	pkt->pkey_index = max(sf_pkey_index(pkt->to->end, pkt->pkey | SF_PKEY_FULL), 0);
	if (sf_hdr(pkt)->method == IB_MGMT_METHOD_REPORT_RESP)
		sf_opa_inform_answered(pkt);
	else if (ib_get_rmpp_flags(&sa_mad(pkt)->rmpp_hdr) & IB_MGMT_RMPP_FLAG_ACTIVE &&
		 sa_mad(pkt)->rmpp_hdr.rmpp_type != IB_MGMT_RMPP_TYPE_DATA)
		sf_opa_rmpp_acked(pkt);
	else if (!ib_response_mad(sf_hdr(pkt)) && (!key || key == sf_fabric.opa_sa_key))
		return process_request(pkt);
	return SF_CONSUME;
}
