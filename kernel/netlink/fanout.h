/* SPDX-License-Identifier: GPL-2.0-only */
/* Requests for a fan-out: how to reach the targets, the targets, and the job. */
#ifndef STEWARD_NETLINK_FANOUT_H
#define STEWARD_NETLINK_FANOUT_H

#include "core/fanout.h"
#include "netlink/netlink.h"

/* The numbers that these attributes have in one set; 0 for any that it lacks. */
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

/* One kind of request. */
struct steward_nl_fanout_ops {
	struct steward_nl_path_attrs path_attrs;
	u16 target_attr;
	u16 job_id_attr;
	/* Refuses a port that cannot send this kind now; optional. */
	int (*check_link)(struct steward_port *port, const struct steward_link *link,
			  struct steward_error *error);
	/* Parses one target, and passes it to steward_fanout_add(). */
	int (*add_target)(const struct nlattr *nest, struct steward_fanout *fanout,
			  struct steward_error *error);
	/* Called with all targets added, before the job starts; optional. */
	void (*prepare)(struct steward_fanout *fanout);
};

/* Leaves @value alone if @attr is NULL. */
int steward_nl_get_number(const struct nlattr *attr, const char *name, u32 least, u32 most,
			  u32 *value, struct steward_error *error);
/*
 * Does the rest of a request whose class has allocated @fanout and set its time-out and
 * retries. Takes over the fan-out even on failure.
 */
int steward_nl_start_fanout(struct genl_info *info, const struct steward_nl_fanout_ops *ops,
			    struct steward_fanout *fanout, const struct steward_nl_results *results,
			    struct steward_error *error);

#endif
