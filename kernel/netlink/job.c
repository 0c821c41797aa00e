// SPDX-License-Identifier: GPL-2.0-only
#include "ops.h"

const struct nla_policy steward_nl_job_policy[IB_STEWARD_A_JOB_NOTIFY + 1] = {
	[IB_STEWARD_A_JOB_ID] = { .type = NLA_U32 },
	[IB_STEWARD_A_JOB_NOTIFY] = { .type = NLA_FLAG },
};

/* A client that misses it learns the same from its next job-get. */
static void prompt_client(u32 portid, u32 id)
{
	struct sk_buff *skb = genlmsg_new(nla_total_size(sizeof(id)), GFP_KERNEL);
	void *header;

	if (!skb)
		return;

	header = genlmsg_put(skb, 0, 0, &steward_nl_family, 0, IB_STEWARD_CMD_JOB_NTF);
	if (!header || nla_put_u32(skb, IB_STEWARD_A_JOB_ID, id)) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_unicast(&init_net, skb, portid);
}

int steward_nl_start_job(struct genl_info *info, struct steward_job *job,
			 const struct steward_nl_results *results, u16 id_attr,
			 struct steward_error *error)
{
	const struct steward_job_client client = {
		.id = info->snd_portid,
		.format = results,
		.prompt = prompt_client,
	};
	struct sk_buff *reply;
	void *header;
	int err;

	/* Allocated first, so that a job that runs is not reported as refused for want of it. */
	reply = genlmsg_new(nla_total_size(sizeof(job->id)), GFP_KERNEL);
	if (!reply) {
		job->ops->free(job);
		return -ENOMEM;
	}

	err = steward_job_start(job, &client, error);
	if (err) {
		nlmsg_free(reply);
		steward_job_put(job);
		return err;
	}

	header = genlmsg_put_reply(reply, info, &steward_nl_family, 0, info->genlhdr->cmd);
	nla_put_u32(reply, id_attr, job->id);
	genlmsg_end(reply, header);
	err = genlmsg_reply(reply, info);
	if (err)
		steward_job_forget(job);
	steward_job_put(job);
	return err;
}

static struct steward_job *get_own_job(const struct nlattr *id, u32 portid,
				       struct netlink_ext_ack *extack)
{
	struct steward_job *job;

	if (!id) {
		NL_SET_ERR_MSG(extack, "the request needs a job id");
		return ERR_PTR(-EINVAL);
	}

	job = steward_job_get(nla_get_u32(id), portid);
	if (!job) {
		NL_SET_ERR_MSG(extack, "this socket has no such job");
		return ERR_PTR(-ENOENT);
	}
	return job;
}

static int put_result(struct sk_buff *skb, struct steward_job *job, struct steward_result *result)
{
	const struct steward_nl_results *results = job->client.format;
	struct nlattr *nest;
	int err;

	if (nla_put_u32(skb, IB_STEWARD_A_JOB_ID, job->id))
		return -EMSGSIZE;

	nest = nla_nest_start(skb, results->attr);
	err = nest ? results->fill(skb, job, result) : -EMSGSIZE;
	if (!err)
		nla_nest_end(skb, nest);
	return err;
}

static int put_state(struct sk_buff *skb, struct steward_job *job,
		     const struct steward_job_state *state)
{
	if (nla_put_u32(skb, IB_STEWARD_A_JOB_ID, job->id) ||
	    nla_put_u32(skb, IB_STEWARD_A_JOB_TARGETS, job->targets) ||
	    nla_put_u32(skb, IB_STEWARD_A_JOB_DONE, state->done))
		return -EMSGSIZE;
	if (!state->finished)
		return 0;

	if (nla_put_flag(skb, IB_STEWARD_A_JOB_FINISHED))
		return -EMSGSIZE;
	if (job->err && (nla_put_u32(skb, IB_STEWARD_A_JOB_ERROR, -job->err) ||
			 nla_put_string(skb, IB_STEWARD_A_JOB_REASON, job->error.text)))
		return -EMSGSIZE;
	return 0;
}

static int dump_results(struct sk_buff *skb, struct netlink_callback *cb, struct steward_job *job)
{
	struct steward_result *result;
	void *header;
	int err;

	while ((result = steward_job_peek(job))) {
		header = steward_nl_dump_start(skb, cb);
		if (!header)
			return -EMSGSIZE;

		err = steward_nl_dump_end(skb, header, put_result(skb, job, result));
		if (err)
			return err;
		steward_job_consume(job, result);
	}
	return 0;
}

static int dump_state(struct sk_buff *skb, struct netlink_callback *cb, struct steward_job *job)
{
	void *header = steward_nl_dump_start(skb, cb);
	struct steward_job_state state;
	int err;

	if (!header)
		return -EMSGSIZE;

	steward_job_get_state(job, &state);
	err = steward_nl_dump_end(skb, header, put_state(skb, job, &state));
	if (!err && state.finished)
		steward_job_forget(job);
	return err;
}

int steward_nl_job_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct steward_job *job;
	int err;

	job = get_own_job(nlmsg_find_attr(cb->nlh, GENL_HDRLEN, IB_STEWARD_A_JOB_ID),
			  NETLINK_CB(cb->skb).portid, cb->extack);
	if (IS_ERR(job))
		return PTR_ERR(job);

	if (nlmsg_find_attr(cb->nlh, GENL_HDRLEN, IB_STEWARD_A_JOB_NOTIFY))
		steward_job_notify(job);

	err = dump_results(skb, cb, job);
	if (err == -EMSGSIZE && !skb->len && steward_nl_dump_grow(skb, cb)) {
		/* An empty round would end the dump. */
		dump_state(skb, cb, job);
	} else if (!err) {
		err = dump_state(skb, cb, job);
	}
	steward_job_put(job);
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}

int steward_nl_job_cancel(struct sk_buff *skb, struct genl_info *info)
{
	struct steward_job *job;

	job = get_own_job(info->attrs[IB_STEWARD_A_JOB_ID], info->snd_portid, info->extack);
	if (IS_ERR(job))
		return PTR_ERR(job);

	steward_job_cancel(job);
	steward_job_put(job);
	return 0;
}
