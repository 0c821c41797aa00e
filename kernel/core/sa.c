// SPDX-License-Identifier: GPL-2.0-only
#include <rdma/ib_cache.h>
#include <rdma/ib_sa.h>

#include "link.h"
#include "sa.h"
#include "mad/sa.h"

#define SA_STATUS_NO_RECORDS	0x0300
#define PATH_RECORD_LEN		64
/* The unit of a table's attribute offset. */
#define SA_WORD			8
#define NODE_RECORD_MAX		128

u8 *steward_sa_prepare_query(struct steward_xact *xact, u8 method, u16 attribute,
			     u64 components, size_t len)
{
	u8 *data = steward_xact_prepare(xact, STEWARD_CLASS_SA, method, attribute, 0, len);
	struct ib_sa_mad *mad = container_of(xact->request, struct ib_sa_mad, mad_hdr);

	mad->sa_hdr.comp_mask = (__force ib_sa_comp_mask)cpu_to_be64(components);
	if (method == IB_MGMT_METHOD_GET)
		xact->expect_len = len;
	return data;
}

int steward_sa_result(const struct steward_xact *xact)
{
	if (xact->result == -EREMOTEIO && xact->status == SA_STATUS_NO_RECORDS)
		return -ENOENT;
	return xact->result;
}

void steward_sa_prepare_class_port_info(struct steward_xact *xact)
{
	steward_sa_prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_CLASS_PORTINFO, 0,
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

	data = steward_sa_prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_NODE_REC,
					guid ? record->by_guid : record->by_lid,
					record->layout.size);
	place = steward_layout_find(&record->layout,
				    guid ? IB_STEWARD_A_NODE_GUID : IB_STEWARD_A_NODE_LID);
	steward_bits_put(data, place->offset, place->bits, guid ?: lid);
}

static void decode_node(enum steward_wire wire, const u8 *record, struct steward_node *node)
{
	const struct steward_layout *layout = &steward_node_records[wire].layout;

	node->guid = steward_layout_get(layout, record, IB_STEWARD_A_NODE_GUID);
	node->lid = steward_layout_get(layout, record, IB_STEWARD_A_NODE_LID);
	node->vendor_id = steward_layout_get(layout, record, IB_STEWARD_A_NODE_VENDOR_ID);
	node->type = steward_layout_get(layout, record, IB_STEWARD_A_NODE_TYPE);
	node->ports = steward_layout_get(layout, record, IB_STEWARD_A_NODE_PORTS);
}

int steward_sa_read_node(struct steward_xact *xact, struct steward_node *node)
{
	int err = steward_sa_result(xact);

	if (!err)
		decode_node(xact->port->wire, xact->data, node);
	return err;
}

void steward_sa_prepare_nodes(struct steward_xact *xact)
{
	steward_sa_prepare_query(xact, IB_SA_METHOD_GET_TABLE, IB_SA_ATTR_NODE_REC, 0,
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

int steward_sa_read_table(struct steward_xact *xact, size_t record_len,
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

/* Calls @each with the bytes of each record of the answer, until it returns an error. */
static int read_nodes(struct steward_xact *xact, int (*each)(const u8 *record, void *context),
		      void *context)
{
	int err = steward_sa_result(xact);

	if (err)
		return err;
	if (xact->request->method == IB_MGMT_METHOD_GET)
		return each(xact->data, context);
	return steward_sa_read_table(xact, steward_node_records[xact->port->wire].layout.size, each,
				     context);
}

size_t steward_sa_max_nodes(const struct steward_xact *xact)
{
	return xact->data_len / steward_node_records[xact->port->wire].layout.size;
}

struct node_reader {
	enum steward_wire wire;
	int (*each)(const struct steward_node *node, void *context);
	void *context;
};

static int pass_node(const u8 *record, void *context)
{
	const struct node_reader *reader = context;
	struct steward_node node;

	decode_node(reader->wire, record, &node);
	return reader->each(&node, reader->context);
}

int steward_sa_read_nodes(struct steward_xact *xact,
			  int (*each)(const struct steward_node *node, void *context),
			  void *context)
{
	struct node_reader reader = { xact->port->wire, each, context };

	return read_nodes(xact, pass_node, &reader);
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
	u8 *record;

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

	record = steward_sa_prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_PATH_REC,
					  be64_to_cpu((__force __be64)components), PATH_RECORD_LEN);
	ib_sa_pack_path(&path, record);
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

	err = steward_sa_result(xact);
	if (err)
		return err;

	ib_sa_unpack_path((void *)xact->data, &path);
	if (ib_find_cached_pkey(port->device, port->num, be16_to_cpu(path.pkey), &addr->pkey_index))
		return -ENOKEY;
	addr->lid = be32_to_cpu(sa_path_get_dlid(&path));
	addr->sl = path.sl;
	return 0;
}

struct lookup_job {
	struct steward_job job;
	struct steward_lookup question;
	const struct steward_layout *layout;
	struct steward_addr sa;
	u32 own_lid;
	struct steward_xact *xact;
	bool cancelled;
	bool sa_lives;		/* it has answered ClassPortInfo, and nothing else */
};

static struct lookup_job *to_lookup(struct steward_job *job)
{
	return container_of(job, struct lookup_job, job);
}

static int add_result(const u8 *wire, void *context)
{
	struct steward_lookup_result *result;
	struct lookup_job *lookup = context;

	result = steward_result_alloc(struct_size(result, wire, lookup->layout->size));
	if (!result)
		return -ENOMEM;

	result->layout = lookup->layout;
	memcpy(result->wire, wire, lookup->layout->size);
	steward_job_add_result(&lookup->job, &result->head);
	return 0;
}

static void finish_lookup(struct lookup_job *lookup, int err)
{
	const struct steward_lookup *question = &lookup->question;
	struct steward_xact *xact = lookup->xact;
	struct steward_error error, cause;

	if (err == -ENOENT && question->guid) {
		steward_error_set(&error, "the SA knows no port with GUID 0x%016llx",
				  question->guid);
	} else if (err == -ENOENT) {
		steward_error_set(&error, "the SA knows no port with LID %u", question->lid);
	} else if (err == -ETIMEDOUT && lookup->sa_lives) {
		steward_error_set(&error,
				  "the SA at LID %u answers ClassPortInfo but drops other queries; the likely cause is %s",
				  lookup->sa.lid, question->key ? "a wrong SA key" :
								  "that it wants the SA key");
	} else if (err && !(xact && steward_sa_absent(xact, &error))) {
		steward_xact_explain(err, xact ? xact->status : 0, &cause);
		steward_error_set(&error, "asking the SA at LID %u: %s", lookup->sa.lid,
				  cause.text);
	}

	steward_xact_free(xact);
	lookup->xact = NULL;
	steward_job_finish(&lookup->job, err, &error);
}

static bool wants_table(const struct steward_lookup *question)
{
	return !question->class_port_info && !question->lid && !question->guid;
}

/* Only an SA that has answered a short query is given a table's long time-out. */
static bool begins_with_own_node(const struct steward_lookup *question)
{
	return wants_table(question) && !question->timeout_ms;
}

static int submit_query(struct lookup_job *lookup, unsigned int retries,
			void (*then)(struct steward_xact *xact))
{
	lookup->xact->retries = retries;
	lookup->xact->done = then;
	return lookup->cancelled ? -ECANCELED : steward_xact_submit(lookup->xact);
}

static void got_answer(struct steward_xact *xact)
{
	struct lookup_job *lookup = xact->context;
	int err;

	if (!lookup->question.class_port_info && !lookup->question.table)
		err = read_nodes(xact, add_result, lookup);
	else if (xact->result)
		err = xact->result;
	else if (lookup->question.class_port_info)
		err = add_result(xact->data, lookup);
	else
		err = lookup->question.table->read(xact, &lookup->job);
	finish_lookup(lookup, err);
}

static void got_first_answer(struct steward_xact *xact);

static void prepare_table(struct lookup_job *lookup)
{
	if (lookup->question.table)
		lookup->question.table->prepare(lookup->xact);
	else
		steward_sa_prepare_nodes(lookup->xact);
}

static int submit_first_query(struct lookup_job *lookup, unsigned int retries)
{
	const struct steward_lookup *question = &lookup->question;
	struct steward_xact *xact = lookup->xact;

	if (begins_with_own_node(question))
		steward_sa_prepare_node(xact, lookup->own_lid, 0);
	else if (wants_table(question))
		prepare_table(lookup);
	else
		steward_sa_prepare_node(xact, question->lid, question->guid);
	steward_xact_set_key(xact, question->key);
	return submit_query(lookup, retries, got_first_answer);
}

/* A refusal is a sign of life too. */
static void got_sign_of_life(struct steward_xact *xact)
{
	struct lookup_job *lookup = xact->context;
	int err = xact->result;

	if (!err || err == -EREMOTEIO) {
		lookup->sa_lives = true;
		err = submit_first_query(lookup, lookup->question.retries);
	}
	if (err)
		finish_lookup(lookup, err);
}

/*
 * An SA drops a query whose key it does not like, but answers ClassPortInfo
 * without one. So that has the retries after a first try has failed, and a dead
 * SA takes no longer to notice.
 */
static void got_first_answer(struct steward_xact *xact)
{
	struct lookup_job *lookup = xact->context;
	const struct steward_lookup *question = &lookup->question;
	bool answered = !xact->result || xact->result == -EREMOTEIO;
	int err;

	if (!answered && !lookup->sa_lives && question->retries) {
		steward_sa_prepare_class_port_info(xact);
		err = submit_query(lookup, question->retries - 1, got_sign_of_life);
	} else if (answered && begins_with_own_node(question)) {
		lookup->sa_lives = false;
		xact->timeout_ms = STEWARD_SA_TABLE_TIMEOUT_MS;
		prepare_table(lookup);
		steward_xact_set_key(xact, question->key);
		err = submit_query(lookup, question->retries, got_answer);
	} else {
		got_answer(xact);
		return;
	}
	if (err)
		finish_lookup(lookup, err);
}

static int start_lookup(struct lookup_job *lookup)
{
	const struct steward_lookup *question = &lookup->question;
	struct steward_xact *xact;

	xact = steward_xact_alloc(lookup->job.port, NULL, lookup);
	if (IS_ERR(xact))
		return PTR_ERR(xact);

	lookup->xact = xact;
	xact->timeout_ms = question->timeout_ms ?: STEWARD_XACT_TIMEOUT_MS;
	steward_xact_address(xact, &lookup->sa);
	if (!question->class_port_info)
		return submit_first_query(lookup, 0);
	steward_sa_prepare_class_port_info(xact);
	return submit_query(lookup, question->retries, got_answer);
}

static void lookup_run(struct steward_job *job)
{
	struct lookup_job *lookup = to_lookup(job);
	int err = lookup->xact ? 0 : start_lookup(lookup);

	if (err)
		finish_lookup(lookup, err);
}

static void lookup_cancel(struct steward_job *job)
{
	struct lookup_job *lookup = to_lookup(job);

	lookup->cancelled = true;
	if (lookup->xact)
		steward_xact_cancel(lookup->xact);
	else
		finish_lookup(lookup, -ECANCELED);
}

static void lookup_free(struct steward_job *job)
{
	kfree_sensitive(to_lookup(job));
}

static const struct steward_job_ops lookup_ops = {
	.run = lookup_run,
	.cancel = lookup_cancel,
	.free = lookup_free,
};

static int check_question(struct steward_port *port, const struct steward_lookup *question,
			  struct steward_error *error)
{
	if (question->lid > steward_wire_max_lid(port->wire))
		return steward_fail(error, -ERANGE, "lid %u is too large: the limit is %u",
				    question->lid, steward_wire_max_lid(port->wire));
	if (question->class_port_info && (question->lid || question->guid))
		return steward_fail(error, -EINVAL, "the SA's ClassPortInfo takes no lid or guid");
	if (question->table && (question->lid || question->guid))
		return steward_fail(error, -EINVAL, "a whole table takes no lid or guid");
	if (question->lid && question->guid)
		return steward_fail(error, -EINVAL, "give a lid or a guid, not both");
	return 0;
}

struct steward_job *steward_lookup_job(struct steward_port *port,
				       const struct steward_lookup *question,
				       struct steward_error *error)
{
	struct lookup_job *lookup;
	struct steward_link link;
	struct steward_addr sa;
	int err;

	err = check_question(port, question, error);
	if (err)
		return ERR_PTR(err);
	err = steward_link_query(port, &link, error);
	if (err)
		return ERR_PTR(err);
	err = steward_addr_sa(port, &link, &sa, error);
	if (err)
		return ERR_PTR(err);

	lookup = kzalloc(sizeof(*lookup), GFP_KERNEL);
	if (!lookup)
		return ERR_PTR(-ENOMEM);

	steward_job_init(&lookup->job, &lookup_ops, port, 0);
	lookup->question = *question;
	lookup->sa = sa;
	lookup->own_lid = link.attr.lid;
	lookup->layout = question->class_port_info ? &steward_class_port_info_layouts[port->wire] :
						     &steward_node_records[port->wire].layout;
	return &lookup->job;
}
