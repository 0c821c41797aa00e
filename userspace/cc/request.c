// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/nl/job.h"
#include "request.h"

static void put_access(struct nl_msg *msg, const struct cc_access *access)
{
	request_put_patience(msg, IB_STEWARD_A_CC_TIMEOUT_MS, IB_STEWARD_A_CC_RETRIES);
	if (access->cc_key)
		request_put_u64(msg, IB_STEWARD_A_CC_CC_KEY, access->cc_key);
	if (access->m_key)
		request_put_u64(msg, IB_STEWARD_A_CC_M_KEY, access->m_key);
	if (access->ports_per_block)
		request_put_u32(msg, IB_STEWARD_A_CC_PORTS_PER_BLOCK, access->ports_per_block);
	if (access->sm_lid)
		request_put_u32(msg, IB_STEWARD_A_CC_SM_LID, access->sm_lid);
	if (access->paths)
		request_put_flag(msg, IB_STEWARD_A_CC_PATHS);
	if (access->has_pkey)
		request_put_u32(msg, IB_STEWARD_A_CC_PKEY, access->pkey);
	if (access->has_sl)
		request_put_u32(msg, IB_STEWARD_A_CC_SL, access->sl);
}

static void put_address(struct nl_msg *msg, const struct dest *dest)
{
	const struct node *node = &dest->node;

	if (node->lid)
		request_put_u32(msg, IB_STEWARD_A_CC_TARGET_LID, node->lid);
	if (node->guid)
		request_put_u64(msg, IB_STEWARD_A_CC_TARGET_GUID, node->guid);
	if (dest->has_gid)
		request_put(msg, IB_STEWARD_A_CC_TARGET_GID, dest->gid, sizeof(dest->gid));
	if (node->type)
		request_put_u32(msg, IB_STEWARD_A_CC_TARGET_TYPE, node->type);
	if (node->ports)
		request_put_u32(msg, IB_STEWARD_A_CC_TARGET_PORTS, node->ports);
	if (node->vendor_id)
		request_put_u32(msg, IB_STEWARD_A_CC_TARGET_VENDOR_ID, node->vendor_id);
}

static struct nl_msg *request_begin(u8 cmd, const struct cc_request *request)
{
	struct nl_msg *msg = port_request(cmd, request->port);
	size_t i;

	put_access(msg, request->access);
	if (request->by_type)
		request_put_flag(msg, IB_STEWARD_A_CC_BY_TYPE);
	for (i = 0; i < request->count; i++) {
		size_t nest = request_nest_start(msg, IB_STEWARD_A_CC_TARGET);

		if (!request->dests[i].self)
			put_address(msg, &request->dests[i]);
		if (request->state_of)
			request_put_u32(msg, IB_STEWARD_A_CC_TARGET_STATE, request->state_of[i]);
		request_nest_end(msg, nest);
	}
	return msg;
}

static void read_node(struct nlattr *attrs, struct node *node)
{
	node->lid = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_LID) ?: node->lid;
	node->guid = attr_u64(attrs, IB_STEWARD_A_CC_RESULT_GUID) ?: node->guid;
	node->type = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_TYPE) ?: node->type;
	node->ports = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_PORTS) ?: node->ports;
}

static void read_result(struct nlattr *attrs, void *context)
{
	const struct cc_request *request = context;
	struct cc_result result = {
		.target = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_TARGET),
		.failure = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_FAILURE),
		.reason = attr_string(attrs, IB_STEWARD_A_CC_RESULT_REASON) ?: "",
		.status = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_STATUS),
		.sets = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_SETS),
		.differences = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_DIFFERENCES),
	};

	if (result.target >= request->count)
		die(STATUS_FAILED, "the module gave a result for a target that was not named");
	result.dest = request->dests[result.target];
	read_node(attrs, &result.dest.node);
	cc_state_read(attr_find(attrs, IB_STEWARD_A_CC_RESULT_STATE), &result.state);
	request->result(&result, request->context);
	cc_state_free(&result.state);
}

static void pass_progress(u32 done, u32 targets, void *context)
{
	const struct cc_request *request = context;

	request->progress(done, targets, request->context);
}

static bool request_run(struct nl_msg *msg, const struct cc_request *request)
{
	struct cc_request context = *request;
	const struct job job = {
		.id_attr = IB_STEWARD_A_CC_JOB_ID,
		.result_attr = IB_STEWARD_A_JOB_CC_RESULT,
		.result = read_result,
		.progress = request->progress ? pass_progress : NULL,
		.context = &context,
		.interruptible = request->interruptible,
	};
	struct steward_error error;
	int err = job_try(msg, &job, &error);

	if (!err || err == -ECANCELED)
		return !err;
	if (!request->error || (status_of_errno(err) == STATUS_USAGE && !request->follows_sets))
		die(status_of_errno(err), "%s", error.text);
	*request->error = error;
	return false;
}

bool cc_get(const struct cc_request *request)
{
	struct nl_msg *msg = request_begin(IB_STEWARD_CMD_CC_GET, request);

	if (request->attributes)
		request_put_u32(msg, IB_STEWARD_A_CC_ATTRIBUTES, request->attributes);
	if (request->one_port)
		request_put_u32(msg, IB_STEWARD_A_CC_SWITCH_PORT, request->switch_port);
	if (request->show_key)
		request_put_flag(msg, IB_STEWARD_A_CC_SHOW_KEY);
	return request_run(msg, request);
}

bool cc_set(const struct cc_request *request)
{
	struct nl_msg *msg = request_begin(IB_STEWARD_CMD_CC_SET, request);
	size_t i;

	request_put_u32(msg, IB_STEWARD_A_CC_MODE, request->mode);
	for (i = 0; i < request->state_count; i++)
		cc_state_put(msg, IB_STEWARD_A_CC_STATE, &request->states[i]);
	return request_run(msg, request);
}
