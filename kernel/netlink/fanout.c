// SPDX-License-Identifier: GPL-2.0-only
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

int steward_nl_get_path_options(struct genl_info *info, const struct steward_nl_path_attrs *ids,
				const struct steward_port *port,
				struct steward_fanout_options *options,
				struct steward_error *error)
{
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
