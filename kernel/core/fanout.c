// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "link.h"
#include "locate.h"

/* With this many, the window stays full however many of them wait for dead nodes. */
#define MAX_OPS			(STEWARD_XACT_WINDOW + STEWARD_XACT_OVERDUE)
/* Up to so many targets, a question for each is cheaper than the SA's whole table. */
#define FEW_TARGETS		8
/* A node is followed to a new LID so many times. */
#define MAX_RESTARTS		3

static struct steward_target *target_of(const struct steward_node_op *op)
{
	return &op->fanout->targets[op->target - op->fanout->targets];
}

static void init_confirmer(struct steward_fanout *fanout)
{
	const struct steward_fanout_options *options = &fanout->options;

	fanout->confirmer = (struct steward_confirmer){
		.port = fanout->port,
		.sm_lid = options->sm_lid,
		.key = options->sa_key,
		.timeout_ms = options->timeout_ms,
		.many = fanout->max_targets > FEW_TARGETS,
		.sa = fanout->sa,
	};
	if (!fanout->has_sa)
		fanout->confirmer.err = -ENETDOWN;
	else if (options->sa_silent)
		fanout->confirmer.err = -ETIMEDOUT;
	steward_confirm_init(&fanout->confirmer);
}

int steward_fanout_init(struct steward_fanout *fanout, const struct steward_link *link,
			u32 max_targets, struct steward_error *error)
{
	int err;

	err = steward_locate_init(fanout, link, error);
	if (err)
		return err;

	fanout->max_targets = max_targets;
	init_confirmer(fanout);

	INIT_LIST_HEAD(&fanout->idle);
	fanout->targets = kvcalloc(max_targets, sizeof(*fanout->targets), GFP_KERNEL_ACCOUNT);
	fanout->node_ops = kvcalloc(min_t(u32, max_targets, MAX_OPS), fanout->ops->op_size,
				    GFP_KERNEL_ACCOUNT);
	if (!fanout->targets || !fanout->node_ops)
		return steward_fail(error, -ENOMEM, "out of memory");
	return 0;
}

void steward_fanout_free(struct steward_fanout *fanout)
{
	kvfree_sensitive(fanout->targets, fanout->max_targets * sizeof(*fanout->targets));
	kvfree(fanout->node_ops);
	fanout->ops->free(fanout);
}

enum steward_op_status steward_op_send(struct steward_node_op *op, steward_op_step *then)
{
	int err = steward_xact_submit(op->xact);

	if (err) {
		steward_xact_explain(err, 0, &op->error);
		op->failure = STEWARD_OP_LOCAL;
		return STEWARD_OP_DONE;
	}
	op->step = then;
	return STEWARD_OP_WAITING;
}

/* Keeping to the right node. */

static bool can_confirm(const struct steward_fanout *fanout, const struct steward_node *node)
{
	return fanout->options.confirm && node->lid && node->guid;
}

/* Returns whether the answer to @query shows that the LID is still @node's. */
static bool take_confirmation(struct steward_fanout *fanout, struct steward_target *target,
			      const struct steward_node *node,
			      const struct steward_lid_query *query)
{
	if (query->err)
		return false;
	if (query->guid != node->guid) {
		steward_confirm_moved(&fanout->confirmer, target->confirmed, query);
		return false;
	}
	target->confirmed = query->asked;
	return true;
}

static enum steward_op_status fail_lost(struct steward_node_op *op,
					const struct steward_lid_query *query)
{
	const struct steward_node *node = &op->node;
	struct steward_error why;

	target_of(op)->used = false;
	if (!query->err) {
		op->failure = STEWARD_OP_MOVED;
		op->other_guid = query->guid;
		steward_error_set(&op->error,
				  "LID %u has passed from GUID 0x%016llx to GUID 0x%016llx, which may have %s in its place",
				  node->lid, node->guid, query->guid,
				  op->changed ? "been written" : "answered");
	} else if (query->err == -ENOENT) {
		op->failure = STEWARD_OP_NO_NODE;
		steward_error_set(&op->error, "it has left the subnet, or lost LID %u", node->lid);
	} else {
		op->failure = STEWARD_OP_UNCONFIRMED;
		steward_confirm_explain(&op->fanout->confirmer, &why);
		steward_error_set(&op->error,
				  "the subnet administrator cannot confirm that LID %u is still this port's: %.100s",
				  node->lid, why.text);
	}
	return STEWARD_OP_DONE;
}

static void take_own_confirmation(struct steward_node_op *op)
{
	op->lost = !take_confirmation(op->fanout, target_of(op), &op->node, &op->query);
	op->xact->timed_out = false;
}

static void op_confirmed(struct steward_lid_query *query)
{
	struct steward_node_op *op = container_of(query, struct steward_node_op, query);

	take_own_confirmation(op);
	steward_xact_resume(op->xact);
}

/* Only the node's own address is locked and confirmed. */
static bool is_redirected_away(const struct steward_node_op *op)
{
	const struct steward_addr *to = &op->xact->to;

	return to->lid != op->addr.lid ||
	       (op->addr.grh && memcmp(&to->gid, &op->addr.gid, sizeof(to->gid)));
}

/* This is asked at the last moment, since a MAD may have waited long for the window. */
static int op_may_post(struct steward_xact *xact)
{
	bool set = xact->request->method == IB_MGMT_METHOD_SET;
	struct steward_node_op *op = xact->context;
	struct steward_target *target = target_of(op);
	struct steward_fanout *fanout = op->fanout;

	if (op->asking_sa)
		return 0;
	if (set && is_redirected_away(op))
		return -EXDEV;

	if (can_confirm(fanout, &op->node) && !op->lost) {
		bool doubted = steward_confirm_doubts(&fanout->confirmer, target->confirmed);
		bool silent = set && xact->timed_out;

		if (doubted || silent) {
			op->query = (struct steward_lid_query){
				.lid = op->node.lid,
				.since = silent ? ktime_get() : 0,
				.alone = silent,
				.done = op_confirmed,
			};
			if (!steward_confirm_ask(&fanout->confirmer, &op->query))
				return -EINPROGRESS;
			take_own_confirmation(op);
		}
	}
	if (op->lost)
		return -ESTALE;

	target->used = true;
	op->changed |= set;
	return 0;
}

/* Running: ops take one target after another, until none is left. */

static void assign_target(struct steward_node_op *op, const struct steward_target *target)
{
	struct steward_fanout *fanout = op->fanout;
	struct steward_xact *xact = op->xact;

	list_del(&op->idle);
	*op = (struct steward_node_op){
		.fanout = fanout,
		.target = target,
		.node = target->node,
		.xact = xact,
		.addr = fanout->agent,
		.busy = true,
	};
	fanout->busy++;
}

static enum steward_op_status begin_node(struct steward_node_op *op)
{
	struct steward_xact *xact = op->xact;

	xact->timeout_ms = op->fanout->options.timeout_ms;
	xact->retries = op->fanout->options.retries;
	xact->timed_out = false;
	/* The SA is about to say. */
	if (!op->node.lid || !op->node.guid)
		target_of(op)->confirmed = ktime_get();
	return steward_locate(op);
}

static struct steward_result *end_class(struct steward_node_op *op)
{
	const struct steward_fanout_ops *ops = op->fanout->ops;
	struct steward_result *result = ops->end(op);

	/* The class's part may hold a key. */
	memzero_explicit(op + 1, ops->op_size - sizeof(*op));
	return result;
}

static void end_node(struct steward_node_op *op)
{
	struct steward_target *target = target_of(op);
	struct steward_result *result = end_class(op);
	struct steward_fanout *fanout = op->fanout;

	target->node = op->node;
	target->changed = op->changed;
	op->busy = false;
	list_add(&op->idle, &fanout->idle);
	fanout->busy--;
	if (result)
		fanout->owner->result(fanout->owner, result);
	else
		fanout->err = -ENOMEM;
}

/* A node that has not been written to begins again, wherever its GUID is now. */
static enum steward_op_status follow_node(struct steward_node_op *op)
{
	struct steward_fanout *fanout = op->fanout;

	if (op->changed || (op->query.err && op->query.err != -ENOENT) ||
	    op->restarts++ == MAX_RESTARTS)
		return fail_lost(op, &op->query);

	steward_result_free(end_class(op));
	target_of(op)->used = false;
	op->error = (struct steward_error){};
	op->addr = fanout->agent;
	op->node.lid = 0;
	op->lost = false;

	fanout->link.attr.lid = steward_link_last(fanout->port)->attr.lid;
	fanout->sa = fanout->confirmer.sa;
	fanout->sa_timeouts = 0;
	return begin_node(op);
}

static void after_step(struct steward_node_op *op, enum steward_op_status status)
{
	if (status == STEWARD_OP_DONE) {
		end_node(op);
		steward_fanout_run(op->fanout);
	}
}

void steward_op_resume(struct steward_node_op *op, steward_op_step *step)
{
	after_step(op, step(op));
}

static enum steward_op_status fail_cancelled(struct steward_node_op *op)
{
	return steward_op_fail(op, STEWARD_OP_CANCELLED, "cancelled");
}

static void op_answered(struct steward_xact *xact)
{
	struct steward_node_op *op = xact->context;
	steward_op_step *step = op->step;

	if (op->asking_sa)
		steward_locate_sa_answered(op);

	op->step = NULL;
	if (op->stopping && !op->changed)
		after_step(op, fail_cancelled(op));
	else if (op->stopping && xact->result == -ECANCELED)
		after_step(op, steward_op_send(op, step));
	else if (xact->result == -ESTALE)
		after_step(op, follow_node(op));
	else
		after_step(op, step(op));
}

/* Returns NULL if no more nodes can be worked on for now. */
static struct steward_node_op *idle_op(struct steward_fanout *fanout)
{
	struct steward_node_op *op;
	struct steward_xact *xact;

	if (!list_empty(&fanout->idle))
		return list_first_entry(&fanout->idle, struct steward_node_op, idle);
	if (fanout->op_count == MAX_OPS)
		return NULL;

	op = steward_op_at(fanout, fanout->op_count);
	xact = steward_xact_alloc(fanout->port, op_answered, op);
	if (IS_ERR(xact)) {
		/* Fewer ops are only slower. */
		if (!fanout->busy)
			fanout->err = PTR_ERR(xact);
		return NULL;
	}
	xact->paced = true;
	xact->may_post = op_may_post;
	op->fanout = fanout;
	op->xact = xact;
	list_add(&op->idle, &fanout->idle);
	fanout->op_count++;
	return op;
}

static bool is_backlogged(struct steward_fanout *fanout)
{
	struct steward_fanout_owner *owner = fanout->owner;

	/* After a failure the owner would not call again. */
	return !fanout->err && owner->backlogged && owner->backlogged(owner);
}

/*
 * Each LID that was used is confirmed once more at the end. If another fan-out
 * follows and will do that, one answer from the SA is enough. That one is needed
 * because a new subnet manager can move LIDs long before this port hears of it,
 * and the only sign of it meanwhile is that its SA does not answer.
 */
static bool needs_last_confirmation(const struct steward_fanout *fanout,
				    const struct steward_target *target)
{
	if (!target->used || !can_confirm(fanout, &target->node))
		return false;
	return !fanout->options.more_follow || fanout->confirmer.answered < fanout->ended ||
	       steward_confirm_doubts(&fanout->confirmer, target->confirmed);
}

/* If no port has the LID now, none has taken the node's place, and its result stands. */
static void take_last_confirmation(struct steward_fanout *fanout)
{
	struct steward_target *target = &fanout->targets[fanout->next_to_confirm++];
	struct steward_node_op *op = steward_op_at(fanout, 0);

	if (take_confirmation(fanout, target, &target->node, &fanout->query) ||
	    fanout->query.err == -ENOENT || steward_port_dead(fanout->port))
		return;

	assign_target(op, target);
	op->changed = target->changed;
	op->revised = true;
	fail_lost(op, &fanout->query);
	end_node(op);
}

static void last_confirmed(struct steward_lid_query *query)
{
	struct steward_fanout *fanout = container_of(query, struct steward_fanout, query);

	fanout->busy--;
	take_last_confirmation(fanout);
	steward_fanout_run(fanout);
}

/* Once every node has ended. Returns false while it waits for the SA or for the owner. */
static bool confirm_all(struct steward_fanout *fanout)
{
	fanout->ended = fanout->ended ?: ktime_get();
	while (fanout->next_to_confirm < fanout->next && !steward_port_dead(fanout->port)) {
		const struct steward_target *target = &fanout->targets[fanout->next_to_confirm];

		if (!needs_last_confirmation(fanout, target)) {
			fanout->next_to_confirm++;
			continue;
		}
		if (is_backlogged(fanout))
			return false;

		fanout->query = (struct steward_lid_query){
			.lid = target->node.lid,
			.since = fanout->ended,
			.done = last_confirmed,
		};
		if (!steward_confirm_ask(&fanout->confirmer, &fanout->query)) {
			fanout->busy++;
			return false;
		}
		take_last_confirmation(fanout);
	}
	return true;
}

void steward_fanout_run(struct steward_fanout *fanout)
{
	struct steward_fanout_owner *owner = fanout->owner;
	struct steward_node_op *op;

	lockdep_assert_held(&fanout->port->lock);

	if (!fanout->err && steward_port_dead(fanout->port))
		fanout->err = -ENODEV;
	if (!fanout->err && !fanout->surveyed)
		steward_locate_survey(fanout);
	fanout->surveyed = true;
	if (steward_survey_running(&fanout->survey))
		return;

	while (!fanout->err && fanout->next < fanout->target_count && !is_backlogged(fanout)) {
		op = idle_op(fanout);
		if (!op)
			break;
		assign_target(op, &fanout->targets[fanout->next++]);
		if (begin_node(op) == STEWARD_OP_DONE)
			end_node(op);
	}
	if (fanout->busy || (!fanout->err && fanout->next < fanout->target_count) ||
	    !confirm_all(fanout))
		return;

	steward_confirm_release(&fanout->confirmer);
	while (fanout->op_count)
		steward_xact_free(steward_op_at(fanout, --fanout->op_count)->xact);
	owner->finished(owner, fanout->err);
}

/* A node that has been written to is finished, though with fewer tries. */
static void cancel_node(struct steward_node_op *op)
{
	struct steward_xact *xact = op->xact;

	if (!op->step) {
		fail_cancelled(op);
		end_node(op);
	} else if (!op->stopping) {
		op->stopping = true;
		steward_xact_hurry(xact);
		steward_xact_cancel(xact);
	}
}

void steward_fanout_cancel(struct steward_fanout *fanout)
{
	u32 i;

	if (!fanout->err)
		fanout->err = steward_port_dead(fanout->port) ? -ENODEV : -ECANCELED;
	steward_survey_cancel(&fanout->survey);
	steward_confirm_hurry(&fanout->confirmer);
	for (i = 0; i < fanout->op_count; i++) {
		if (steward_op_at(fanout, i)->busy)
			cancel_node(steward_op_at(fanout, i));
	}
	steward_fanout_run(fanout);
}

/* A job as the owner, for a client that fetches the results. */

struct fanout_job {
	struct steward_job job;
	struct steward_fanout_owner owner;
	struct steward_fanout *fanout;
};

static struct steward_job *job_of(struct steward_fanout_owner *owner)
{
	return &container_of(owner, struct fanout_job, owner)->job;
}

static bool job_backlogged(struct steward_fanout_owner *owner)
{
	return steward_job_backlogged(job_of(owner));
}

static void job_result(struct steward_fanout_owner *owner, struct steward_result *result)
{
	struct steward_fanout *fanout = container_of(owner, struct fanout_job, owner)->fanout;

	if (result && fanout->ops->deliver)
		fanout->ops->deliver(fanout, result);
	steward_job_add_result(job_of(owner), result);
}

static void job_finished(struct steward_fanout_owner *owner, int err)
{
	struct steward_fanout *fanout = container_of(owner, struct fanout_job, owner)->fanout;

	if (fanout->ops->finish)
		fanout->ops->finish(fanout, err);
	steward_job_finish(job_of(owner), err, NULL);
}

struct steward_fanout *steward_fanout_of_job(const struct steward_job *job)
{
	return container_of(job, struct fanout_job, job)->fanout;
}

static void job_run(struct steward_job *job)
{
	steward_fanout_run(steward_fanout_of_job(job));
}

static void job_cancel(struct steward_job *job)
{
	steward_fanout_cancel(steward_fanout_of_job(job));
}

static void job_free(struct steward_job *job)
{
	steward_fanout_free(steward_fanout_of_job(job));
	kfree(container_of(job, struct fanout_job, job));
}

static const struct steward_job_ops fanout_job_ops = {
	.run = job_run,
	.cancel = job_cancel,
	.free = job_free,
};

struct steward_job *steward_fanout_job(struct steward_fanout *fanout)
{
	struct fanout_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);

	if (!job)
		return NULL;
	steward_job_init(&job->job, &fanout_job_ops, fanout->port, fanout->target_count);
	job->owner.backlogged = job_backlogged;
	job->owner.result = job_result;
	job->owner.finished = job_finished;
	job->fanout = fanout;
	fanout->owner = &job->owner;
	return &job->job;
}
