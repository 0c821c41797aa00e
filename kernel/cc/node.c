// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a congestion request does on one node, in this order: lock it if it is
 * to be written, probe what it is and can take, and then either read it, or
 * write it and read it back. Each got_*() handles the answer to one MAD.
 *
 * A change that can be taken back is two requests. A check locks and probes as a
 * write does, and then reads. The write that follows it does not probe again.
 */
#include <linux/slab.h>

#include "node.h"

/* qib's layout goes with this ClassVersion. Its NodeInfo always has this OUI. */
#define QIB_CLASS_VERSION	1
#define QIB_VENDOR_ID		0x001175

static steward_op_step probe, got_type, got_nv_info, got_class_version, got_info;
static steward_op_step got_old_block;
static steward_op_step got_part, got_current, got_set, got_read_back;
static enum steward_op_status check_type(struct cc_op *cc);
static enum steward_op_status check_scheme(struct cc_op *cc);
static enum steward_op_status check_blocks(struct cc_op *cc);
static enum steward_op_status check_capacity(struct cc_op *cc);
static enum steward_op_status read_next(struct cc_op *cc);
static enum steward_op_status write_next(struct cc_op *cc);
static enum steward_op_status read_back_next(struct cc_op *cc);

static struct steward_cc_note *note_of(const struct cc_op *cc)
{
	struct steward_fanout *fanout = cc->op.fanout;

	return &steward_cc_request_of(fanout)->notes[cc->op.target - fanout->targets];
}

static enum steward_wire wire_of(const struct cc_op *cc)
{
	return cc->op.fanout->port->wire;
}

static bool is_switch(const struct cc_op *cc)
{
	return cc->op.node.type == IB_STEWARD_NODE_TYPE_SWITCH;
}

/* Whether any wanted attribute lists such @items. */
static bool wants_items(const struct cc_op *cc, enum steward_cc_items items)
{
	const struct steward_cc_attr *attr;

	steward_cc_for_each_attr(attr) {
		if ((cc->attributes & BIT(attr->id)) && attr->items == items)
			return true;
	}
	return false;
}

static void select_span(struct cc_op *cc, const struct steward_cc_format *format,
			unsigned int first, unsigned int last)
{
	memset(&cc->patch, 0, sizeof(cc->patch));
	steward_cc_span_init(&cc->patch.span, format, first, last, cc->options->ports_per_block);
}

static u8 *prepare_mad(struct cc_op *cc, u8 method, size_t len)
{
	const struct steward_cc_span *span = &cc->patch.span;
	u8 *data = steward_xact_prepare(cc->op.xact, cc->op.fanout->class, method, span->format->id,
					span->modifier, len);

	steward_xact_set_key(cc->op.xact, cc->key);
	return data;
}

static enum steward_op_status get_span(struct cc_op *cc, steward_op_step *then)
{
	prepare_mad(cc, IB_MGMT_METHOD_GET, 0);
	cc->op.xact->expect_len = steward_cc_span_min_len(&cc->patch.span);
	return steward_op_send(&cc->op, then);
}

static __printf(3, 4) enum steward_op_status
fail(struct cc_op *cc, enum ib_steward_cc_failure failure, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(cc->op.error.text, sizeof(cc->op.error.text), fmt, args);
	va_end(args);
	cc->outcome.failure = failure;
	return STEWARD_OP_DONE;
}

/* Whether the agent refused the request as one that it does not know. */
static bool is_unsupported(const struct steward_xact *xact)
{
	u16 code = xact->status & STEWARD_STATUS_CODE;

	return xact->result == -EREMOTEIO &&
	       (code == IB_MGMT_MAD_STATUS_BAD_VERSION ||
		code == IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD ||
		code == IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
}

static enum steward_op_status fail_other_scheme(struct cc_op *cc)
{
	u32 vendor_id = cc->op.node.vendor_id;

	if (cc->nvidia)
		return fail(cc, IB_STEWARD_CC_FAILURE_OTHER_SCHEME,
			    "it has NVIDIA's congestion settings and probably ignores the classic ones; 'cc get' shows them, and 'cc set --experimental' changes them");
	if (vendor_id == STEWARD_NVIDIA_VENDOR_ID)
		return fail(cc, IB_STEWARD_CC_FAILURE_OTHER_SCHEME,
			    "it has the classic congestion settings, not NVIDIA's");
	return fail(cc, IB_STEWARD_CC_FAILURE_OTHER_SCHEME,
		    "%s, and only NVIDIA's nodes are asked for NVIDIA's settings",
		    vendor_id ? "it is another vendor's" : "its vendor is not known");
}

static enum steward_op_status fail_refused(struct cc_op *cc)
{
	const struct steward_cc_span *span = &cc->patch.span;
	const struct steward_cc_attr *attr = span->format->attr;
	const struct steward_xact *xact = cc->op.xact;

	cc->outcome.status = xact->status;
	if (is_unsupported(xact) && cc->nvidia && (steward_cc_settings(false) & BIT(attr->id)))
		return fail_other_scheme(cc);
	if (is_unsupported(xact) && cc->answered)
		return fail(cc, IB_STEWARD_CC_FAILURE_UNSUPPORTED, "%s is unsupported on this node",
			    attr->name);
	if (is_unsupported(xact))
		return fail(cc, IB_STEWARD_CC_FAILURE_UNSUPPORTED,
			    "congestion control unsupported (the node does not know %s)",
			    attr->name);
	if (attr->items == STEWARD_CC_PORTS && !cc->op.node.ports &&
	    xact->request->method == IB_MGMT_METHOD_GET &&
	    (xact->status & STEWARD_STATUS_CODE) == IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE)
		return fail(cc, IB_STEWARD_CC_FAILURE_NO_PORT,
			    "no such port: the switch refuses %u to %u", span->first,
			    span->first + span->count - 1);
	return fail(cc, IB_STEWARD_CC_FAILURE_BAD_STATUS, "bad MAD status 0x%04x for %s: %s",
		    xact->status, attr->name, steward_mad_status_text(xact->status));
}

/* Ends the node with the failure of its transaction. */
static enum steward_op_status fail_xact(struct cc_op *cc)
{
	const struct steward_xact *xact = cc->op.xact;

	switch (xact->result) {
	case -EREMOTEIO:
		return fail_refused(cc);
	case -ETIMEDOUT:
		return fail(cc, IB_STEWARD_CC_FAILURE_NO_ANSWER,
			    "no answer (the node is down, or else wants another %s)",
			    cc->op.fanout->class == STEWARD_CLASS_SM ? "M_Key" : "CC_Key");
	case -EXDEV:
		return fail(cc, IB_STEWARD_CC_FAILURE_BAD_RESPONSE,
			    "it redirects to another port (LID %u), which is written only if it is named itself",
			    xact->to.lid);
	case -EBUSY:
		cc->outcome.failure = IB_STEWARD_CC_FAILURE_BUSY;
		break;
	case -EBADMSG:
	case -ELOOP:
		cc->outcome.failure = IB_STEWARD_CC_FAILURE_BAD_RESPONSE;
		break;
	default:
		cc->outcome.failure = IB_STEWARD_CC_FAILURE_LOCAL;
	}
	steward_xact_explain(xact->result, xact->status, &cc->op.error);
	return STEWARD_OP_DONE;
}

static size_t reading_size(const struct steward_cc_span *span)
{
	return ALIGN(sizeof(struct steward_cc_reading) + span->len,
		     __alignof__(struct steward_cc_reading));
}

const struct steward_cc_reading *steward_cc_next_reading(const struct steward_cc_result *result,
							 const struct steward_cc_reading *reading)
{
	const void *next = result->readings, *end = next + result->readings_size;

	if (reading)
		next = (const void *)reading + reading_size(&reading->patch.span);
	return next < end ? next : NULL;
}

/* Adds a reading of the current span. Returns its copy of @data, or NULL having failed. */
static u8 *keep_reading(struct cc_op *cc, const u8 *data)
{
	size_t size = cc->readings_size + reading_size(&cc->patch.span);
	struct steward_cc_reading *reading;

	/* Not krealloc(), which would leave a key behind in freed memory. */
	if (size > cc->readings_room) {
		size_t room = max_t(size_t, roundup_pow_of_two(size), SZ_1K);
		void *readings = kvmalloc(room, GFP_KERNEL);

		if (!readings) {
			fail(cc, IB_STEWARD_CC_FAILURE_LOCAL, "out of memory");
			return NULL;
		}
		if (cc->readings_size)
			memcpy(readings, cc->readings, cc->readings_size);
		kvfree_sensitive(cc->readings, cc->readings_room);
		cc->readings = readings;
		cc->readings_room = room;
	}

	reading = cc->readings + cc->readings_size;
	/* Padding too, as readings are compared whole. */
	memset(reading, 0, size - cc->readings_size);
	memcpy(&reading->patch, &cc->patch, sizeof(cc->patch));
	memcpy(reading->data, data, cc->patch.span.len);
	cc->readings_size = size;
	return reading->data;
}

/* Beginning. */

static void lock_granted(struct steward_cc_lock *lock)
{
	steward_op_resume(&container_of(lock, struct cc_op, lock)->op, probe);
}

enum steward_op_status steward_cc_node_begin(struct steward_node_op *op)
{
	u64 guid = op->node.guid ?: be64_to_cpu(op->target->gid.global.interface_id);
	struct cc_op *cc = to_cc(op);

	cc->options = &steward_cc_request_of(op->fanout)->options;
	cc->state = op->target->data;
	cc->key = op->target->has_key ? op->target->key : cc->options->key;
	cc->attributes = cc->state ? cc->state->attributes : cc->options->attributes;
	cc->table_blocks = -1;
	op->node.ports = min_t(u8, op->node.ports, STEWARD_CC_MAX_PORT);

	if (note_of(cc)->held)
		return fail(cc, IB_STEWARD_CC_FAILURE_HELD,
			    "this host holds a profile on it, which would undo the write; run 'cc release', or hold the new settings");
	if (cc->state && cc->options->mode != IB_STEWARD_CC_MODE_COMPARE &&
	    !steward_cc_lock(&cc->lock, op->fanout->port, guid, op->node.lid, lock_granted))
		return STEWARD_OP_WAITING;
	return probe(op);
}

/*
 * Probing: whether the node can take what is wanted, before anything is written.
 * Only its congestion agent is asked, since a NodeInfo SMP would need the M_Key.
 */

static enum steward_op_status get_attr(struct cc_op *cc, enum ib_steward_cc_attribute attribute,
				       steward_op_step *then)
{
	select_span(cc, steward_cc_format(wire_of(cc), attribute), 0, 0);
	return get_span(cc, then);
}

static u64 head_field(struct cc_op *cc, unsigned int id)
{
	cc->answered = true;
	return steward_layout_get(cc->patch.span.format->head, cc->op.xact->data, id);
}

/* Info comes first, or a node with no agent at all would pass for an HCA. */
static enum steward_op_status probe(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);

	if (cc->state && note_of(cc)->checked && !is_check(cc)) {
		cc->attributes &= note_of(cc)->checked;
		cc->answered = true;
		return write_next(cc);
	}
	if (op->node.type)
		return check_type(cc);
	if (cc->table_blocks < 0)
		return get_attr(cc, IB_STEWARD_CC_ATTRIBUTE_INFO, got_info);
	return get_attr(cc, IB_STEWARD_CC_ATTRIBUTE_SWITCH, got_type);
}

static enum steward_op_status got_info(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);

	if (op->xact->result)
		return fail_xact(cc);
	cc->table_blocks = head_field(cc, IB_STEWARD_A_CC_INFO_TABLE_BLOCKS);
	return op->node.type ? check_capacity(cc) : probe(op);
}

static enum steward_op_status got_type(struct steward_node_op *op)
{
	if (op->xact->result && op->xact->result != -EREMOTEIO)
		return fail_xact(to_cc(op));
	op->node.type = op->xact->result ? IB_STEWARD_NODE_TYPE_HCA : IB_STEWARD_NODE_TYPE_SWITCH;
	return check_type(to_cc(op));
}

/* OpenSM never asks for ClassPortInfo, so other vendors' firmware need not answer. */
static bool may_be_qib(const struct cc_op *cc)
{
	u32 vendor_id = cc->op.node.vendor_id;

	return wire_of(cc) == STEWARD_WIRE_IB && !is_switch(cc) &&
	       (!vendor_id || vendor_id == QIB_VENDOR_ID);
}

/*
 * Without a NodeRecord the vendor is not known. Such a node is asked too before
 * classic settings are written or compared, or read as the ones that count. A Get
 * does no harm, whatever else its number may mean there.
 */
static bool may_be_nvidia(const struct cc_op *cc)
{
	const struct steward_node *node = &cc->op.node;

	if (wire_of(cc) != STEWARD_WIRE_IB)
		return false;
	if (node->vendor_id == STEWARD_NVIDIA_VENDOR_ID)
		return cc->attributes & steward_cc_attributes_with(STEWARD_CC_SETTING);
	return !node->vendor_id && !node->guid && (cc->state || cc->options->by_type) &&
	       (cc->attributes & steward_cc_settings(false));
}

static enum steward_op_status fail_wrong_type(struct cc_op *cc)
{
	if (is_switch(cc))
		return fail(cc, IB_STEWARD_CC_FAILURE_NOT_HCA, "not an HCA, but a switch");
	return fail(cc, IB_STEWARD_CC_FAILURE_NOT_SWITCH, "not a switch");
}

static enum steward_op_status check_type(struct cc_op *cc)
{
	u32 port = cc->state ? cc->state->last_port : cc->options->switch_port;
	const struct steward_node *node = &cc->op.node;
	bool by_type = cc->options->by_type;

	/* As OpenSM does, a profile leaves the port 0 of switches alone. */
	if (by_type)
		cc->attributes &= steward_cc_attributes_by_type(node->type, !cc->state);
	else if (cc->attributes & ~steward_cc_attributes_of(node->type, true))
		return fail_wrong_type(cc);

	if (node->ports && port > node->ports && port != STEWARD_CC_ALL_PORTS &&
	    !(cc->state && by_type) && wants_items(cc, STEWARD_CC_PORTS))
		return fail(cc, IB_STEWARD_CC_FAILURE_NO_PORT,
			    "no such port: %u, and the switch has %u", port, node->ports);

	if (may_be_nvidia(cc))
		return get_attr(cc, IB_STEWARD_CC_ATTRIBUTE_NV_INFO, got_nv_info);
	return check_scheme(cc);
}

/* A refusal, or an answer with neither version, means the classic scheme. */
static enum steward_op_status got_nv_info(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);

	if (op->xact->result && op->xact->result != -EREMOTEIO)
		return fail_xact(cc);
	cc->nvidia = !op->xact->result && (head_field(cc, IB_STEWARD_A_CC_NV_INFO_VER0_SUPPORTED) ||
					   head_field(cc, IB_STEWARD_A_CC_NV_INFO_VER1_SUPPORTED));
	if (cc->nvidia && !op->node.vendor_id && cc->state)
		return fail_other_scheme(cc);
	return check_scheme(cc);
}

/*
 * A node may store the settings of the other scheme without acting on them, so
 * they are never written or compared. They are read only if named, and only
 * from NVIDIA's nodes.
 */
static enum steward_op_status check_scheme(struct cc_op *cc)
{
	u32 others = cc->attributes & steward_cc_settings(!cc->nvidia);
	bool by_type = cc->options->by_type;

	if (by_type && (cc->attributes & ~others))
		cc->attributes &= ~others;
	else if (others &&
		 (by_type || cc->state || cc->op.node.vendor_id != STEWARD_NVIDIA_VENDOR_ID))
		return fail_other_scheme(cc);

	if (may_be_qib(cc) && (cc->attributes & steward_cc_attributes_with(STEWARD_CC_NOT_ON_QIB)))
		return get_attr(cc, IB_STEWARD_CC_ATTRIBUTE_CLASS_PORT_INFO, got_class_version);
	return check_blocks(cc);
}

static enum steward_op_status got_class_version(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);

	if (op->xact->result)
		return fail_xact(cc);
	if (head_field(cc, IB_STEWARD_A_CLASS_PORT_INFO_CLASS_VERSION) == QIB_CLASS_VERSION)
		return fail(cc, IB_STEWARD_CC_FAILURE_QIB,
			    "congestion ClassVersion 1 is qib's, whose layout differs");
	return check_capacity(cc);
}

/* A read of all ports gives those whose place is sure. A port that is named is never guessed at. */
static enum steward_op_status keep_to_sure_ports(struct cc_op *cc)
{
	if (!cc->state && cc->options->switch_port == STEWARD_CC_ALL_PORTS)
		return check_capacity(cc);
	return fail(cc, IB_STEWARD_CC_FAILURE_UNKNOWN_BLOCKS,
		    "it does not show whether it has 48 or 32 ports to a block, which matters above port %u; give --ports-per-block",
		    STEWARD_CC_LAST_SURE_PORT);
}

/*
 * With the wrong size of block another port is written, and reads back as if all
 * were well. A switch that refuses the last block it would have with 32 has 48.
 * One that answers proves nothing, as it may not check the modifier.
 */
static enum steward_op_status check_blocks(struct cc_op *cc)
{
	u32 wanted = cc->state ? cc->state->last_port : cc->options->switch_port;
	unsigned int last = cc->op.node.ports ?: STEWARD_CC_PORTS_PER_OLD_BLOCK;
	const struct steward_cc_format *format;

	cc->unknown_blocks = wire_of(cc) == STEWARD_WIRE_IB && !cc->options->ports_per_block &&
			     wants_items(cc, STEWARD_CC_PORTS);
	if (!cc->unknown_blocks || min(wanted, last) <= STEWARD_CC_LAST_SURE_PORT)
		return check_capacity(cc);
	if (last / STEWARD_CC_PORTS_PER_OLD_BLOCK == last / STEWARD_CC_PORTS_PER_BLOCK)
		return keep_to_sure_ports(cc);

	format = steward_cc_format(STEWARD_WIRE_IB, IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT);
	steward_cc_span_init(&cc->patch.span, format, last, last, STEWARD_CC_PORTS_PER_OLD_BLOCK);
	return get_span(cc, got_old_block);
}

static enum steward_op_status got_old_block(struct steward_node_op *op)
{
	const struct steward_xact *xact = op->xact;
	struct cc_op *cc = to_cc(op);

	if (!xact->result)
		return keep_to_sure_ports(cc);
	if (!is_unsupported(xact) &&
	    (xact->result != -EREMOTEIO ||
	     (xact->status & STEWARD_STATUS_CODE) != IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE))
		return fail_xact(cc);
	cc->unknown_blocks = false;
	return check_capacity(cc);
}

/*
 * A switch has an enhanced port 0 if it has room for a table. A check comes here
 * again after it has read, as the old table mostly shows that the new one fits.
 */
static enum steward_op_status check_capacity(struct cc_op *cc)
{
	u32 of_port0 = is_switch(cc) ?
		       cc->attributes & ~steward_cc_attributes_of(cc->op.node.type, false) : 0;
	u32 capacity = cc->table_blocks * STEWARD_CC_BLOCK_ENTRIES;
	bool table = cc->state && wants_items(cc, STEWARD_CC_ENTRIES);

	if (table && is_check(cc) && cc->table_blocks < 0)
		table = cc->read && cc->state->table_entries >
				    round_up(cc->table_limit + 1, STEWARD_CC_BLOCK_ENTRIES);
	if ((of_port0 || table) && cc->table_blocks < 0)
		return get_attr(cc, IB_STEWARD_CC_ATTRIBUTE_INFO, got_info);
	if (of_port0 && !capacity) {
		if (!cc->options->by_type)
			return fail_wrong_type(cc);
		cc->attributes &= ~of_port0;
	} else if (table && cc->state->table_entries > capacity) {
		return fail(cc, IB_STEWARD_CC_FAILURE_TOO_LONG,
			    "table too long: %u entries, and the node holds at most %u",
			    cc->state->table_entries, capacity);
	}

	if (cc->state && !is_check(cc))
		return write_next(cc);
	if (cc->attributes & ~cc->read)
		return read_next(cc);
	if (is_check(cc))
		cc->outcome.checked = cc->attributes;
	return STEWARD_OP_DONE;
}

/* Reading: one attribute after the other, each in as many MADs as it takes. */

static enum steward_op_status read_items(struct cc_op *cc, const struct steward_cc_format *format,
					 unsigned int first, unsigned int last)
{
	select_span(cc, format, first, last);
	return get_span(cc, got_part);
}

static unsigned int last_port(const struct cc_op *cc)
{
	unsigned int last = cc->op.node.ports ?: STEWARD_CC_MAX_PORT;

	if (cc->options->switch_port != STEWARD_CC_ALL_PORTS)
		return cc->options->switch_port;
	return cc->unknown_blocks ? min_t(unsigned int, last, STEWARD_CC_LAST_SURE_PORT) : last;
}

/* If it is not known how many there are, ask for no more than is needed to go on. */
static enum steward_op_status read_ports(struct cc_op *cc, const struct steward_cc_format *format,
					 unsigned int first)
{
	return read_items(cc, format, first, cc->op.node.ports ? last_port(cc) : first);
}

static enum steward_op_status read_next(struct cc_op *cc)
{
	const struct steward_cc_format *format;
	u32 port = cc->options->switch_port, left = cc->attributes & ~cc->read;

	if (!left)
		return is_check(cc) ? check_capacity(cc) : STEWARD_OP_DONE;

	format = steward_cc_format(wire_of(cc), __ffs(left));
	cc->read |= BIT(format->attr->id);
	if (format->attr->items == STEWARD_CC_PORTS)
		return read_ports(cc, format, port == STEWARD_CC_ALL_PORTS ? 0 : port);
	if (format->attr->items == STEWARD_CC_EVENTS && is_switch(cc))
		format = steward_cc_log_format(wire_of(cc), STEWARD_CC_LOG_SWITCH);
	return read_items(cc, format, 0, 0);
}

static enum steward_op_status keep_ports(struct cc_op *cc)
{
	struct steward_cc_span *span = &cc->patch.span;
	unsigned int next = span->first + span->count, last = last_port(cc);

	steward_cc_span_clip(span, last + 1 - span->first);
	if (!keep_reading(cc, cc->op.xact->data))
		return STEWARD_OP_DONE;
	return next > last ? read_next(cc) : read_ports(cc, span->format, next);
}

/* The first block's limit holds throughout, so that the result agrees with itself. */
static enum steward_op_status keep_entries(struct cc_op *cc)
{
	struct steward_cc_span *span = &cc->patch.span;
	unsigned int next = span->first + span->count;

	if (!span->first)
		cc->table_limit = head_field(cc, IB_STEWARD_A_CC_TABLE_LIMIT);
	if (cc->table_limit >= IB_STEWARD_MAX_CC_TABLE)
		return fail(cc, IB_STEWARD_CC_FAILURE_BAD_RESPONSE,
			    "no table can have the node's limit, %u", cc->table_limit);

	steward_cc_span_clip(span, cc->table_limit + 1 - span->first);
	if (!keep_reading(cc, cc->op.xact->data))
		return STEWARD_OP_DONE;
	if (next > cc->table_limit)
		return read_next(cc);
	return read_items(cc, span->format, next, cc->table_limit);
}

/* On InfiniBand both logs are one attribute, and only the answer tells which it is. */
static enum steward_op_status keep_events(struct cc_op *cc)
{
	const struct steward_cc_format *asked = cc->patch.span.format, *format;
	size_t len = cc->op.xact->data_len + asked->lead;
	const u8 *data = cc->op.xact->data - asked->lead;
	unsigned int type = steward_layout_get(asked->head, data, IB_STEWARD_A_CC_LOG_TYPE);
	u8 *copy;

	format = steward_cc_log_format(wire_of(cc), type);
	if (!format || format->id != asked->id)
		return fail(cc, IB_STEWARD_CC_FAILURE_BAD_RESPONSE,
			    "the log is of the unknown type %u", type);

	select_span(cc, format, 0, 0);
	steward_cc_span_clip(&cc->patch.span, (len - format->head->size) / format->item->size);
	copy = keep_reading(cc, data);
	if (!copy)
		return STEWARD_OP_DONE;
	if (format->normalize)
		format->normalize(copy, cc->patch.span.count);
	return read_next(cc);
}

static enum steward_op_status got_part(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);
	const struct steward_cc_span *span = &cc->patch.span;
	enum steward_cc_items items = span->format->attr->items;

	/* Without an SA, only a refusal shows where a switch's ports end. */
	if (op->xact->result == -EREMOTEIO && items == STEWARD_CC_PORTS && span->first &&
	    !op->node.ports && cc->options->switch_port == STEWARD_CC_ALL_PORTS)
		return read_next(cc);
	if (is_unsupported(op->xact) && cc->options->by_type && cc->answered && !span->first &&
	    !is_check(cc))
		return read_next(cc);
	if (op->xact->result)
		return fail_xact(cc);

	cc->answered = true;
	switch (items) {
	case STEWARD_CC_PORTS:
		return keep_ports(cc);
	case STEWARD_CC_ENTRIES:
		return keep_entries(cc);
	case STEWARD_CC_EVENTS:
		return keep_events(cc);
	default:
		return keep_reading(cc, op->xact->data) ? read_next(cc) : STEWARD_OP_DONE;
	}
}

/*
 * Writing, or only comparing. All patches are written before any is read back,
 * which also catches a Set that undid an earlier one.
 */

/* Makes the patch at the index the current one. Returns false if the node has no use for it. */
static bool select_patch(struct cc_op *cc)
{
	unsigned int ports = cc->op.node.ports;

	cc->patch = cc->state->patches[cc->index];
	if (!(cc->attributes & BIT(cc->patch.span.format->attr->id)))
		return false;
	return !ports || cc->state->last_port <= ports || steward_cc_patch_clip(&cc->patch, ports);
}

/* @found is what a Get returned; a whole patch needs none. */
static enum steward_op_status set_patch(struct cc_op *cc, const u8 *found)
{
	steward_cc_patch_apply(&cc->patch, found,
			       prepare_mad(cc, IB_MGMT_METHOD_SET, cc->patch.span.len));
	if (steward_op_send(&cc->op, got_set) == STEWARD_OP_DONE)
		return STEWARD_OP_DONE;
	cc->outcome.sets++;
	return STEWARD_OP_WAITING;
}

static enum steward_op_status write_next(struct cc_op *cc)
{
	for (; cc->index < cc->state->count; cc->index++) {
		if (!select_patch(cc))
			continue;
		if (note_of(cc)->right & BIT(cc->patch.span.format->attr->id)) {
			/* The Set of another attribute could disturb it. */
			__assign_bit(cc->index, cc->written,
				     cc->options->mode == IB_STEWARD_CC_MODE_WRITE);
			continue;
		}
		if (cc->patch.whole && cc->options->mode == IB_STEWARD_CC_MODE_WRITE)
			return set_patch(cc, NULL);
		return get_span(cc, got_current);
	}
	cc->index = 0;
	return read_back_next(cc);
}

/* Returns whether the patch differs from what was found. */
static bool note_differences(struct cc_op *cc, const u8 *found)
{
	struct steward_cc_outcome *outcome = &cc->outcome;
	u32 bit = BIT(cc->patch.span.format->attr->id);
	unsigned int count;

	if (steward_cc_patch_matches(&cc->patch, found))
		return false;
	count = steward_cc_patch_compare(&cc->patch, found, "is",
					 outcome->differences ? NULL : &cc->op.error);
	outcome->differences += count ?: !(outcome->differing & bit);
	outcome->differing |= bit;
	return true;
}

/* The Set before this patch has cut the table short. */
static bool must_follow(const struct cc_op *cc)
{
	return cc->patch.sequel && test_bit(cc->index - 1, cc->written) &&
	       cc->state->patches[cc->index - 1].interim_limit;
}

static enum steward_op_status got_current(struct steward_node_op *op)
{
	const u8 *found = op->xact->data;
	struct cc_op *cc = to_cc(op);

	if (op->xact->result)
		return fail_xact(cc);
	cc->answered = true;
	if (cc->options->mode == IB_STEWARD_CC_MODE_WRITE)
		return set_patch(cc, found);

	if (!keep_reading(cc, found))
		return STEWARD_OP_DONE;
	if ((note_differences(cc, found) || must_follow(cc)) &&
	    cc->options->mode == IB_STEWARD_CC_MODE_CHANGED_ONLY)
		return set_patch(cc, found);
	cc->index++;
	return write_next(cc);
}

static enum steward_op_status got_set(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);
	int result = op->xact->result;
	u64 old_key = cc->key;

	/* If the answer to a change of key was lost, the retries had the wrong key. */
	steward_cc_patch_key(&cc->patch, &cc->key);
	if (result && !(result == -ETIMEDOUT && cc->key != old_key))
		return fail_xact(cc);
	cc->answered = true;
	cc->outcome.sets_taken++;
	__set_bit(cc->index++, cc->written);
	return write_next(cc);
}

/* The echo of a Set proves nothing. */
static enum steward_op_status read_back_next(struct cc_op *cc)
{
	cc->index = find_next_bit(cc->written, cc->state->count, cc->index);
	if (cc->index >= cc->state->count)
		return STEWARD_OP_DONE;
	select_patch(cc);
	return get_span(cc, got_read_back);
}

static enum steward_op_status got_read_back(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);

	if (op->xact->result)
		return fail_xact(cc);
	if (!steward_cc_patch_matches(&cc->patch, op->xact->data)) {
		steward_cc_patch_compare(&cc->patch, op->xact->data, "reads back as", &op->error);
		cc->outcome.failure = IB_STEWARD_CC_FAILURE_MISMATCH;
		return STEWARD_OP_DONE;
	}
	cc->index++;
	return read_back_next(cc);
}

void steward_cc_node_release(struct cc_op *cc)
{
	steward_cc_unlock(&cc->lock);
	kvfree_sensitive(cc->readings, cc->readings_room);
}
