// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "cc/step.h"

/* Each answer of a half-written node gets this long once its job is cancelled. */
#define STOPPING_TIMEOUT_MS	250

static void lane_settle(struct steward_cc_lane *lane, enum steward_cc_progress progress)
{
	if (progress == STEWARD_CC_WAITING)
		return;
	steward_cc_claim_drop(&lane->claim);
	lane->done(lane);
}

enum steward_cc_progress steward_cc_end(struct steward_cc_lane *lane,
					enum ib_steward_cc_failure failure, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(lane->words.text, sizeof(lane->words.text), fmt, args);
	va_end(args);
	lane->outcome.failure = failure;
	return STEWARD_CC_DONE;
}

static enum steward_cc_progress fail_cancelled(struct steward_cc_lane *lane)
{
	return steward_cc_fail(lane, CANCELLED, "cancelled");
}

static void lane_answered(struct steward_xact *xact)
{
	struct steward_cc_lane *lane = xact->context;
	steward_cc_step *step = lane->step;

	lane->step = NULL;
	if (lane->stopping && !lane->outcome.sets)
		lane_settle(lane, fail_cancelled(lane));
	else if (lane->stopping && xact->result == -ECANCELED)
		lane_settle(lane, steward_cc_send(lane, step));
	else
		lane_settle(lane, step(lane));
}

static void lane_granted(struct steward_cc_claim *claim)
{
	struct steward_cc_lane *lane = container_of(claim, struct steward_cc_lane, claim);

	lane_settle(lane, steward_cc_probe(lane));
}

int steward_cc_lane_init(struct steward_cc_lane *lane, struct steward_cc_plan *plan,
			 void (*done)(struct steward_cc_lane *lane), struct steward_error *error)
{
	struct steward_xact *xact = steward_xact_alloc(plan->port, lane_answered, lane);

	if (IS_ERR(xact))
		return steward_xact_explain(PTR_ERR(xact), 0, error);
	xact->paced = true;
	*lane = (struct steward_cc_lane){ .plan = plan, .done = done, .xact = xact };
	steward_cc_claim_init(&lane->claim, plan->port, lane_granted);
	return 0;
}

void steward_cc_lane_destroy(struct steward_cc_lane *lane)
{
	steward_xact_free(lane->xact);
	kvfree_sensitive(lane->readings, lane->readings_room);
	memzero_explicit(lane, sizeof(*lane));
}

enum steward_cc_progress steward_cc_lane_start(struct steward_cc_lane *lane,
					       const struct steward_cc_target *target)
{
	const struct steward_cc_options *options = &lane->plan->options;

	lane->outcome = (struct steward_cc_outcome){ .node = target->node };
	lane->words.text[0] = '\0';
	lane->readings_size = 0;
	lane->target = target;
	lane->addr = lane->plan->agent;
	lane->key = options->key;
	lane->attributes = target->state ? target->state->attributes : options->attributes;
	lane->table_blocks = -1;
	lane->answered = false;
	lane->stopping = false;
	lane->xact->timeout_ms = options->timeout_ms;
	lane->xact->retries = options->retries;

	if (steward_cc_locate(lane) == STEWARD_CC_WAITING)
		return STEWARD_CC_WAITING;
	steward_cc_claim_drop(&lane->claim);
	return STEWARD_CC_DONE;
}

/* A node that has been written to is finished, though with little patience. */
void steward_cc_lane_cancel(struct steward_cc_lane *lane)
{
	if (!lane->step) {
		lane_settle(lane, fail_cancelled(lane));
		return;
	}
	if (lane->stopping)
		return;
	lane->stopping = true;
	lane->xact->timeout_ms = min_t(unsigned int, lane->xact->timeout_ms, STOPPING_TIMEOUT_MS);
	lane->xact->retries = min(lane->xact->retries, 1U);
	steward_xact_cancel(lane->xact);
}

/* Where every address needs a GRH, as on a virtual function, a GUID makes one. */
static int add_grh(struct steward_cc_lane *lane)
{
	struct steward_port *port = lane->plan->port;
	union ib_gid gid = lane->target->gid;

	if (!lane->target->has_gid) {
		if (port->wire != STEWARD_WIRE_IB || !rdma_is_grh_required(port->device, port->num))
			return 0;
		if (!lane->outcome.node.guid)
			return steward_fail(&lane->words, -EINVAL,
					    "the local port needs a GRH, and so the node's GID");
		gid = steward_link_gid_of(&lane->plan->link, lane->outcome.node.guid);
	}
	return steward_addr_set_gid(port, &lane->addr, &gid, &lane->words);
}

enum steward_cc_progress steward_cc_located(struct steward_cc_lane *lane)
{
	const struct steward_cc_options *options = &lane->plan->options;
	const struct steward_cc_target *target = lane->target;
	const struct steward_node *node = &lane->outcome.node;
	u64 guid = node->guid ?: be64_to_cpu(target->gid.global.interface_id);

	lane->addr.lid = node->lid;
	if (options->sl != STEWARD_CC_ANY)
		lane->addr.sl = options->sl;
	if (add_grh(lane)) {
		lane->outcome.failure = IB_STEWARD_CC_FAILURE_LOCAL;
		return STEWARD_CC_DONE;
	}
	steward_xact_address(lane->xact, &lane->addr);

	if (target->state && options->mode != IB_STEWARD_CC_MODE_COMPARE &&
	    !steward_cc_claim_take(&lane->claim, guid, node->lid))
		return STEWARD_CC_WAITING;
	return steward_cc_probe(lane);
}

enum steward_cc_progress steward_cc_send(struct steward_cc_lane *lane, steward_cc_step *then)
{
	int err = steward_xact_submit(lane->xact);

	if (err) {
		steward_xact_explain(err, 0, &lane->words);
		lane->outcome.failure = IB_STEWARD_CC_FAILURE_LOCAL;
		return STEWARD_CC_DONE;
	}
	lane->step = then;
	return STEWARD_CC_WAITING;
}

void steward_cc_select(struct steward_cc_lane *lane, const struct steward_cc_format *format,
		       unsigned int first, unsigned int last)
{
	lane->patch = (struct steward_cc_patch){};
	steward_cc_span_init(&lane->patch.span, format, first, last,
			     lane->plan->options.ports_per_block);
}

u8 *steward_cc_prepare(struct steward_cc_lane *lane, u8 method)
{
	const struct steward_cc_span *span = &lane->patch.span;
	const struct steward_cc_format *format = span->format;
	bool set = method == IB_MGMT_METHOD_SET;
	u8 *data;

	data = steward_xact_prepare(lane->xact, lane->plan->class, method, format->id,
				    span->modifier, set ? span->len : 0);
	steward_xact_set_key(lane->xact, lane->key);

	/* The echo of a Set proves nothing. */
	lane->xact->expect_len = set ? 0 : steward_cc_span_min_len(span);
	return data;
}

enum steward_cc_progress steward_cc_get(struct steward_cc_lane *lane, steward_cc_step *then)
{
	steward_cc_prepare(lane, IB_MGMT_METHOD_GET);
	return steward_cc_send(lane, then);
}

/* Not krealloc(), which would leave a key behind in freed memory. */
static bool make_room(struct steward_cc_lane *lane, size_t size)
{
	size_t room = max_t(size_t, roundup_pow_of_two(size), SZ_1K);
	void *readings = kvmalloc(room, GFP_KERNEL);

	if (!readings)
		return false;
	if (lane->readings_size)
		memcpy(readings, lane->readings, lane->readings_size);
	kvfree_sensitive(lane->readings, lane->readings_room);
	lane->readings = readings;
	lane->readings_room = room;
	return true;
}

u8 *steward_cc_keep(struct steward_cc_lane *lane, const u8 *data)
{
	size_t size = lane->readings_size + steward_cc_reading_size(&lane->patch.span);
	struct steward_cc_reading *reading;

	if (size > lane->readings_room && !make_room(lane, size)) {
		steward_cc_fail(lane, LOCAL, "out of memory");
		return NULL;
	}
	reading = lane->readings + lane->readings_size;
	reading->patch = lane->patch;
	memcpy(reading->data, data, lane->patch.span.len);
	lane->readings_size = size;
	return reading->data;
}

bool steward_cc_unsupported(const struct steward_cc_lane *lane)
{
	u16 code = lane->xact->status & STEWARD_STATUS_CODE;

	return lane->xact->result == -EREMOTEIO &&
	       (code == IB_MGMT_MAD_STATUS_BAD_VERSION ||
		code == IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD ||
		code == IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
}

static enum steward_cc_progress fail_refused(struct steward_cc_lane *lane)
{
	enum ib_steward_cc_attribute attribute = lane->patch.span.format->attr->id;
	const char *name = lane->patch.span.format->attr->name;
	u16 status = lane->xact->status;

	lane->outcome.status = status;
	if (steward_cc_unsupported(lane) && lane->answered)
		return steward_cc_fail(lane, UNSUPPORTED, "%s is unsupported on this node", name);
	if (steward_cc_unsupported(lane))
		return steward_cc_fail(lane, UNSUPPORTED,
				       "congestion control unsupported (the node does not know %s)",
				       name);
	if (attribute == IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT && !lane->outcome.node.ports &&
	    lane->xact->request->method == IB_MGMT_METHOD_GET &&
	    (status & STEWARD_STATUS_CODE) == IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE)
		return steward_cc_fail(lane, NO_PORT, "no such port: the switch refuses %u to %u",
				       lane->patch.span.first,
				       lane->patch.span.first + lane->patch.span.count - 1);
	return steward_cc_fail(lane, BAD_STATUS, "bad MAD status 0x%04x for %s: %s", status, name,
			       steward_mad_status_text(status));
}

enum steward_cc_progress steward_cc_fail_xact(struct steward_cc_lane *lane)
{
	enum ib_steward_cc_failure failure = IB_STEWARD_CC_FAILURE_LOCAL;
	struct steward_xact *xact = lane->xact;

	switch (xact->result) {
	case -EREMOTEIO:
		return fail_refused(lane);
	case -ETIMEDOUT:
		return steward_cc_fail(lane, NO_ANSWER, "no answer (perhaps a wrong %s)",
				       lane->plan->class == STEWARD_CLASS_SM ? "M_Key" : "CC_Key");
	case -EBUSY:
		failure = IB_STEWARD_CC_FAILURE_BUSY;
		break;
	case -EBADMSG:
	case -ELOOP:
		failure = IB_STEWARD_CC_FAILURE_BAD_RESPONSE;
		break;
	}
	steward_xact_explain(xact->result, xact->status, &lane->words);
	lane->outcome.failure = failure;
	return STEWARD_CC_DONE;
}
