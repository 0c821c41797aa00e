// SPDX-License-Identifier: GPL-2.0-only
/*
 * A congestion request as a whole: it turns each node's work into a result,
 * counts the results, and records an event if anything was written.
 */
#include <linux/cred.h>
#include <linux/slab.h>

#include "core/event.h"
#include "node.h"

static const enum ib_steward_cc_failure fanout_failures[] = {
	[STEWARD_OP_CANCELLED]	= IB_STEWARD_CC_FAILURE_CANCELLED,
	[STEWARD_OP_LOCAL]	= IB_STEWARD_CC_FAILURE_LOCAL,
	[STEWARD_OP_NO_SA]	= IB_STEWARD_CC_FAILURE_NO_SA,
	[STEWARD_OP_NO_NODE]	= IB_STEWARD_CC_FAILURE_NO_NODE,
	[STEWARD_OP_MOVED]	= IB_STEWARD_CC_FAILURE_MOVED,
	[STEWARD_OP_UNCONFIRMED] = IB_STEWARD_CC_FAILURE_UNCONFIRMED,
};

/* To encode a state and parse it costs more than its MADs did, so a check sends few twice. */
static const struct steward_cc_result *find_recent(const struct cc_op *cc)
{
	const struct steward_cc_request *request = steward_cc_request_of(cc->op.fanout);
	const struct steward_cc_result *recent;
	u32 i;

	for (i = 0; i < STEWARD_CC_RECENT; i++) {
		recent = request->recent[i];
		if (recent && recent->readings_size == cc->readings_size &&
		    !memcmp(recent->readings, cc->readings, cc->readings_size))
			return recent;
	}
	return NULL;
}

static void forget_recent(struct steward_cc_result **recent)
{
	if (*recent)
		steward_result_free(&(*recent)->head);
	*recent = NULL;
}

static void add_recent(struct steward_cc_request *request, const struct steward_cc_result *result)
{
	struct steward_cc_result **recent;

	recent = &request->recent[request->recent_count++ % STEWARD_CC_RECENT];
	forget_recent(recent);
	*recent = steward_result_alloc(result->head.size);
	if (*recent)
		memcpy(*recent, result, result->head.size);
}

static struct steward_result *make_result(const struct cc_op *cc)
{
	size_t detail_size = strlen(cc->op.error.text) + 1, size = 0;
	const struct steward_cc_result *same = NULL;
	struct steward_cc_result *result;

	/* A write that went well has nothing to show, and a read that failed nothing to trust. */
	if (cc->state && !is_check(cc) ? cc->outcome.differences : !cc->outcome.failure) {
		same = find_recent(cc);
		size = same ? 0 : cc->readings_size;
	}

	result = steward_result_alloc(struct_size(result, readings, size + detail_size));
	if (!result)
		return NULL;
	result->target = cc->op.target - cc->op.fanout->targets;
	result->state_of = same ? same->target : result->target;
	result->node = cc->op.node;
	result->other_guid = cc->op.other_guid;
	result->revised = cc->op.revised;
	result->outcome = cc->outcome;
	/* The first Set may never have left, and a revised result has none of its own. */
	result->outcome.sets = cc->op.changed ? cc->outcome.sets ?: 1 : 0;
	result->readings_size = size;
	if (size)
		memcpy(result->readings, cc->readings, size);
	result->detail = memcpy(result->readings + size, cc->op.error.text, detail_size);
	return &result->head;
}

static struct steward_result *cc_end(struct steward_node_op *op)
{
	struct cc_op *cc = to_cc(op);
	struct steward_result *result;

	if (op->failure)
		cc->outcome.failure = fanout_failures[op->failure];
	result = make_result(cc);
	steward_cc_node_release(cc);
	return result;
}

static void cc_deliver(struct steward_fanout *fanout, const struct steward_result *head)
{
	const struct steward_cc_result *result = container_of(head, struct steward_cc_result, head);
	const struct steward_cc_outcome *outcome = &result->outcome;
	struct steward_cc_request *request = steward_cc_request_of(fanout);

	if (request->options.mode == IB_STEWARD_CC_MODE_CHECK && result->readings_size)
		add_recent(request, result);
	request->written += outcome->sets && !result->revised;
	/* It was not reached, like those that had not begun. */
	if (!outcome->sets && outcome->failure == IB_STEWARD_CC_FAILURE_CANCELLED)
		return;
	if (!outcome->sets && outcome->failure == IB_STEWARD_CC_FAILURE_UNSUPPORTED &&
	    request->options.skip_unsupported)
		request->skipped++;
	else
		request->notes[result->target].failed = outcome->failure;
}

/* For a post-mortem, which will ask who changed the fabric, and when. */
static void cc_finish(struct steward_fanout *fanout, int err)
{
	const struct steward_cc_request *request = steward_cc_request_of(fanout);
	u32 failed = request->options.failed_before, i;
	u32 before = failed + request->options.done_before;
	struct steward_record event;

	if (!request->written)
		return;
	for (i = 0; i < fanout->target_count; i++)
		failed += request->notes[i].failed;

	steward_record_init(&event, &steward_fleet_event_schema);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_EVENT, IB_STEWARD_FLEET_EVENT_CHANGE);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_TARGETS,
			   before + fanout->target_count - request->skipped);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_WRITTEN, request->written);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_FAILED, failed);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_CANCELLED, !!err);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_UID, request->uid);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_PID, request->pid);
	steward_record_set(&event, IB_STEWARD_A_FLEET_EVENT_UNDO, request->options.undo);
	steward_event_record(fanout->port, &event, NULL);
}

static void cc_free(struct steward_fanout *fanout)
{
	struct steward_cc_request *request = steward_cc_request_of(fanout);
	u32 i;

	for (i = 0; i < STEWARD_CC_RECENT; i++)
		forget_recent(&request->recent[i]);
	while (request->state_count)
		steward_cc_state_free(request->states[--request->state_count]);
	kvfree(request->notes);
	kvfree_sensitive(request, sizeof(*request));
}

static const struct steward_fanout_ops cc_fanout_ops = {
	.op_size = sizeof(struct cc_op),
	.begin = steward_cc_node_begin,
	.end = cc_end,
	.deliver = cc_deliver,
	.finish = cc_finish,
	.free = cc_free,
};

struct steward_cc_request *steward_cc_request_alloc(struct steward_port *port,
						    const struct steward_cc_options *options,
						    u32 targets, u32 states)
{
	struct steward_cc_request *request;

	request = kvzalloc(struct_size(request, states, states), GFP_KERNEL_ACCOUNT);
	if (!request)
		return NULL;
	request->notes = kvcalloc(targets, sizeof(*request->notes), GFP_KERNEL_ACCOUNT);
	if (!request->notes) {
		kvfree(request);
		return NULL;
	}
	request->uid = from_kuid_munged(&init_user_ns, current_uid());
	request->pid = task_tgid_nr(current);
	request->options = *options;
	request->fanout.ops = &cc_fanout_ops;
	request->fanout.port = port;
	request->fanout.class = port->wire == STEWARD_WIRE_OPA ? STEWARD_CLASS_SM :
								 STEWARD_CLASS_CC;
	request->fanout.options = options->fanout;
	return request;
}
