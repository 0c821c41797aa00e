/* SPDX-License-Identifier: GPL-2.0-only */
/* What every request for a fan-out may say about reaching its targets. */
#ifndef STEWARD_NETLINK_FANOUT_H
#define STEWARD_NETLINK_FANOUT_H

#include "core/fanout.h"
#include "netlink/netlink.h"

/* The numbers of those attributes in one set; 0 for any that it lacks. */
struct steward_nl_path_attrs {
	u16 pkey;
	u16 sl;
	u16 sm_lid;
	u16 paths;
	u16 sa_silent;
	u16 sa_key;
	u16 address_age_ms;
	u16 more_jobs;
};

/* Leaves @value alone if @attr is NULL. */
int steward_nl_get_number(const struct nlattr *attr, const char *name, u32 least, u32 most,
			  u32 *value, struct steward_error *error);
/* Sets all of @options but the time-out and the retries. */
int steward_nl_get_path_options(struct genl_info *info, const struct steward_nl_path_attrs *ids,
				const struct steward_port *port,
				struct steward_fanout_options *options,
				struct steward_error *error);

#endif
