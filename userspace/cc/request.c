// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "request.h"

/* A list of up to so many nodes is shown only once their LIDs have been confirmed. */
#define MAX_HELD_BACK	256

static const struct path_attrs path_attrs = {
	.pkey = IB_STEWARD_A_CC_PKEY,
	.sl = IB_STEWARD_A_CC_SL,
	.paths = IB_STEWARD_A_CC_PATHS,
	.sa_key = IB_STEWARD_A_CC_SA_KEY,
};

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
	cc_access_put_path(msg, access, &path_attrs);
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

static void put_checked(struct nl_msg *msg, const struct cc_checked *checked)
{
	if (checked->attributes)
		request_put_u32(msg, IB_STEWARD_A_CC_TARGET_CHECKED, checked->attributes);
	if (checked->right)
		request_put_u32(msg, IB_STEWARD_A_CC_TARGET_RIGHT, checked->right);
}

static const struct key_table *key_table_of(const struct cc_request *request)
{
	return cc_access_key_table(request->access, request->port->wire);
}

static void put_key(struct nl_msg *msg, const struct key_table *table, const struct dest *dest)
{
	const u64 *key = key_table_find(table, dest->node.guid);

	if (table->count && !dest->node.guid)
		die(STATUS_FAILED,
		    "%s: the key file goes by GUID, and without a subnet administrator that is unknown",
		    dest_format(dest));
	if (key)
		request_put_u64(msg, IB_STEWARD_A_CC_TARGET_KEY, *key);
}

/* A port that is known only by its LID is whichever has that LID. */
static bool has_guids(const struct cc_request *request)
{
	for (size_t i = 0; i < request->count; i++) {
		if (request->dests[i].node.guid)
			return true;
	}
	return false;
}

static void put_hints(struct nl_msg *msg, const struct cc_request *request)
{
	if (request->sa_silent)
		request_put_flag(msg, IB_STEWARD_A_CC_SA_SILENT);
	if (!has_guids(request))
		return;
	request_put_u32(msg, IB_STEWARD_A_CC_ADDRESS_AGE_MS,
			request->undoes ? U32_MAX : netlink_age_ms());
	if (request->more_jobs)
		request_put_flag(msg, IB_STEWARD_A_CC_MORE_JOBS);
}

static void put_get(struct nl_msg *msg, const struct cc_work *work)
{
	if (work->attributes)
		request_put_u32(msg, IB_STEWARD_A_CC_ATTRIBUTES, work->attributes);
	if (work->one_port)
		request_put_u32(msg, IB_STEWARD_A_CC_SWITCH_PORT, work->switch_port);
	if (work->show_key)
		request_put_flag(msg, IB_STEWARD_A_CC_SHOW_KEY);
}

static void put_set(struct nl_msg *msg, const struct cc_request *request)
{
	const struct cc_work *work = &request->work;

	if (request->undoes)
		request_put_flag(msg, IB_STEWARD_A_CC_UNDO);
	if (request->skip_unsupported)
		request_put_flag(msg, IB_STEWARD_A_CC_SKIP_UNSUPPORTED);
	request_put_u32(msg, IB_STEWARD_A_CC_FAILED_BEFORE, request->failed_before);
	request_put_u32(msg, IB_STEWARD_A_CC_DONE_BEFORE, request->done_before);
	request_put_u32(msg, IB_STEWARD_A_CC_MODE, work->mode);
	if (options.dry_run && work->mode == IB_STEWARD_CC_MODE_COMPARE)
		request_put_flag(msg, IB_STEWARD_A_CC_DRY_RUN);
	for (size_t i = 0; i < work->state_count; i++)
		cc_state_put(msg, IB_STEWARD_A_CC_STATE, &work->states[i]);
}

static struct nl_msg *build(const struct cc_request *request)
{
	u8 cmd = request->work.state_count ? IB_STEWARD_CMD_CC_SET : IB_STEWARD_CMD_CC_GET;
	struct nl_msg *msg = port_request(cmd, request->port);
	size_t i;

	put_access(msg, request->access);
	if (request->by_type)
		request_put_flag(msg, IB_STEWARD_A_CC_BY_TYPE);
	put_hints(msg, request);
	for (i = 0; i < request->count; i++) {
		size_t nest = request_nest_start(msg, IB_STEWARD_A_CC_TARGET);

		if (!request->dests[i].self)
			put_address(msg, &request->dests[i]);
		put_key(msg, key_table_of(request), &request->dests[i]);
		if (request->state_of)
			request_put_u32(msg, IB_STEWARD_A_CC_TARGET_STATE, request->state_of[i]);
		if (request->checked)
			put_checked(msg, &request->checked[i]);
		request_nest_end(msg, nest);
	}
	if (request->work.state_count)
		put_set(msg, request);
	else
		put_get(msg, &request->work);
	return msg;
}

static u32 u32_or(struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static void read_node(struct nlattr **attrs, struct node *node)
{
	node->lid = u32_or(attrs[IB_STEWARD_A_CC_RESULT_LID], node->lid);
	node->guid = nla_get_u64(attrs[IB_STEWARD_A_CC_RESULT_GUID]) ?: node->guid;
	node->type = u32_or(attrs[IB_STEWARD_A_CC_RESULT_TYPE], node->type);
	node->ports = u32_or(attrs[IB_STEWARD_A_CC_RESULT_PORTS], node->ports);
}

static void read_result(const struct cc_request *request, struct nlattr *nest,
			struct cc_result *result)
{
	struct nlattr *attrs[IB_STEWARD_A_CC_RESULT_MAX + 1], *reason;

	nla_parse_nested(attrs, IB_STEWARD_A_CC_RESULT_MAX, nest, NULL);
	reason = attrs[IB_STEWARD_A_CC_RESULT_REASON];
	*result = (struct cc_result){
		.target = u32_or(attrs[IB_STEWARD_A_CC_RESULT_TARGET], 0),
		.failure = u32_or(attrs[IB_STEWARD_A_CC_RESULT_FAILURE], 0),
		.reason = reason ? nla_get_string(reason) : "",
		.status = u32_or(attrs[IB_STEWARD_A_CC_RESULT_STATUS], 0),
		.sets = u32_or(attrs[IB_STEWARD_A_CC_RESULT_SETS], 0),
		.other_guid = nla_get_u64(attrs[IB_STEWARD_A_CC_RESULT_OTHER_GUID]),
		.checked = u32_or(attrs[IB_STEWARD_A_CC_RESULT_CHECKED], 0),
		.differences = u32_or(attrs[IB_STEWARD_A_CC_RESULT_DIFFERENCES], 0),
	};
	result->state_of = u32_or(attrs[IB_STEWARD_A_CC_RESULT_STATE_OF], result->target);
	if (result->state_of >= request->count)
		die(STATUS_FAILED, "the module gave the state of a target that was not named");
	result->dest = request->dests[result->target];
	read_node(attrs, &result->dest.node);
	cc_state_read(attrs[IB_STEWARD_A_CC_RESULT_STATE], &result->state);
}

static void pass_result(const struct cc_request *request, struct nlattr *attrs)
{
	const struct key_table *keys = key_table_of(request);
	struct steward_error longer;
	struct cc_result result;

	read_result(request, attrs, &result);
	if (result.failure == IB_STEWARD_CC_FAILURE_NO_ANSWER && keys->given &&
	    !key_table_find(keys, result.dest.node.guid)) {
		steward_error_set(&longer, "%s; the key file has none for it", result.reason);
		result.reason = longer.text;
	}
	request->result(&result, request->context);
	cc_state_free(&result.state);
}

struct receiver {
	const struct cc_request *request;
	/*
	 * By target, results that came before their turn. They stay as the module sent
	 * them, which takes a twentieth of the room of a struct cc_state.
	 */
	struct nlattr **early;
	size_t next;	/* whose turn it is */
};

static void pass_early(struct receiver *receiver, bool to_the_end)
{
	for (; receiver->next < receiver->request->count; receiver->next++) {
		struct nlattr *attrs = receiver->early[receiver->next];

		if (!attrs && !to_the_end)
			return;
		if (!attrs)
			continue;
		pass_result(receiver->request, attrs);
		wipe_and_free(attrs, attrs->nla_len);
	}
}

static void receive_result(struct nlattr *attrs, void *context)
{
	u32 target = attr_u32(attrs, IB_STEWARD_A_CC_RESULT_TARGET);
	struct receiver *receiver = context;

	if (target >= receiver->request->count)
		die(STATUS_FAILED, "the module gave a result for a target that was not named");
	if (!receiver->request->in_order || target < receiver->next) {
		pass_result(receiver->request, attrs);
		return;
	}
	if (receiver->early[target])
		wipe_and_free(receiver->early[target], receiver->early[target]->nla_len);
	receiver->early[target] = memcpy(allocated(malloc(attrs->nla_len)), attrs, attrs->nla_len);
	if (!receiver->request->work.state_count && receiver->request->count > MAX_HELD_BACK)
		pass_early(receiver, false);
}

bool cc_request_run(const struct cc_request *request)
{
	struct receiver receiver = {
		.request = request,
		.early = allocated(calloc(request->count, sizeof(*receiver.early))),
	};
	const struct job job = {
		.id_attr = IB_STEWARD_A_CC_JOB_ID,
		.result_attr = IB_STEWARD_A_JOB_CC_RESULT,
		.result = receive_result,
		.context = &receiver,
		.control = request->control,
	};
	struct steward_error error;
	int err = job_try(build(request), &job, &error);

	pass_early(&receiver, true);
	free(receiver.early);

	if (!err || err == -ECANCELED)
		return !err;
	if (!request->error || (status_of_errno(err) == STATUS_USAGE && !request->undoes))
		die(status_of_errno(err), "%s", error.text);
	*request->error = error;
	return false;
}
