// SPDX-License-Identifier: GPL-2.0-only
#include "core/link.h"
#include "netlink/fanout.h"
#include "schema/cc.h"

int steward_nl_get_number(const struct nlattr *attr, const char *name, u32 least, u32 most,
			  u32 *value, struct steward_error *error)
{
	if (!attr)
		return 0;
	*value = nla_get_u32(attr);
	if (*value < least || *value > most)
		return steward_fail(error, -ERANGE, "%s must be from %u to %u", name, least, most);
	return 0;
}

static int get_path_options(struct genl_info *info, const struct steward_nl_path_attrs *ids,
			    struct steward_fanout *fanout, struct steward_error *error)
{
	struct steward_fanout_options *options = &fanout->options;
	const struct steward_port *port = fanout->port;
	struct nlattr **attrs = info->attrs;
	int err;

	options->paths = attrs[ids->paths];
	options->sa_silent = attrs[ids->sa_silent];
	options->more_follow = attrs[ids->more_jobs];
	if (attrs[ids->sa_key])
		options->sa_key = nla_get_u64(attrs[ids->sa_key]);
	if (attrs[ids->address_age_ms])
		steward_fanout_confirm(options, nla_get_u32(attrs[ids->address_age_ms]));

	err = steward_nl_get_number(attrs[ids->pkey], "pkey", 0, U16_MAX, &options->pkey, error);
	if (err)
		return err;
	options->sl = STEWARD_SL_OF_PATH;
	err = steward_nl_get_number(attrs[ids->sl], "sl", 0, steward_cc_sls(port->wire) - 1,
				    &options->sl, error);
	if (err)
		return err;
	return steward_nl_get_number(attrs[ids->sm_lid], "sm_lid", 1,
				     steward_wire_max_lid(port->wire), &options->sm_lid, error);
}

static int fill_fanout(struct genl_info *info, const struct steward_nl_fanout_ops *ops,
		       struct steward_fanout *fanout, struct steward_error *error)
{
	const struct nlattr *nest;
	struct steward_link link;
	int left, err;

	err = get_path_options(info, &ops->path_attrs, fanout, error);
	if (err)
		return err;
	err = steward_link_query(fanout->port, &link, error);
	if (err)
		return err;
	err = ops->check_link ? ops->check_link(fanout->port, &link, error) : 0;
	if (err)
		return err;
	err = steward_fanout_init(fanout, &link, steward_nl_count(info, ops->target_attr), error);
	if (err)
		return err;

	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(nest) != ops->target_attr)
			continue;
		err = ops->add_target(nest, fanout, error);
		if (err)
			return err;
	}
	return 0;
}

int steward_nl_start_fanout(struct genl_info *info, const struct steward_nl_fanout_ops *ops,
			    struct steward_fanout *fanout, const struct steward_nl_results *results,
			    struct steward_error *error)
{
	struct steward_job *job;
	int err;

	err = fill_fanout(info, ops, fanout, error);
	if (err)
		goto err_free;
	job = steward_fanout_job(fanout);
	if (!job) {
		err = steward_fail(error, -ENOMEM, "out of memory");
		goto err_free;
	}
	if (ops->prepare)
		ops->prepare(fanout);
	return steward_nl_start_job(info, job, results, ops->job_id_attr, error);

err_free:
	steward_fanout_free(fanout);
	return err;
}
