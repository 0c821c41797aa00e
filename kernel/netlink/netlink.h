/* SPDX-License-Identifier: GPL-2.0-only */
/* What the handlers of the generic netlink family share. */
#ifndef STEWARD_NETLINK_NETLINK_H
#define STEWARD_NETLINK_NETLINK_H

#include <net/genetlink.h>

#include "core/job.h"

extern struct genl_family steward_nl_family;

/* Every attribute set that names a port begins with these three. */
#define STEWARD_NL_PORT_POLICY							\
	[IB_STEWARD_A_PORT_DEV_INDEX] = { .type = NLA_U32 },			\
	[IB_STEWARD_A_PORT_DEVICE] = { .type = NLA_NUL_STRING,			\
				       .len = IB_DEVICE_NAME_MAX - 1 },		\
	[IB_STEWARD_A_PORT_PORT] = { .type = NLA_U32 }

#define STEWARD_NL_TIMEOUT_POLICY \
	NLA_POLICY_FULL_RANGE(NLA_U32, (struct netlink_range_validation *)&steward_nl_timeout_range)
#define STEWARD_NL_RETRIES_POLICY	NLA_POLICY_MAX(NLA_U32, IB_STEWARD_MAX_RETRIES)

/* Cast above, since 6.1's policy does not take it as const. */
extern const struct netlink_range_validation steward_nl_timeout_range;

/**
 * struct steward_nl_results - how a type of job shows its results
 * @attr: the nest in the job attribute set
 * @fill: puts one result into that nest, which must fit in 60 KiB
 */
struct steward_nl_results {
	u16 attr;
	int (*fill)(struct sk_buff *skb, const struct steward_job *job,
		    const struct steward_result *result);
};

/* Gets the port that the request names, held but not locked. */
typedef int steward_nl_port_handler(struct genl_info *info, struct steward_port *port,
				    struct steward_error *error);

/* Returns what a doit handler must return to refuse with @err and these words. */
int steward_nl_refuse(struct sk_buff *skb, struct genl_info *info, int err,
		      const struct steward_error *error);
/* Runs @handler on the port that the request names, and then wipes the request. */
int steward_nl_on_port(struct sk_buff *skb, struct genl_info *info,
		       steward_nl_port_handler *handler);
bool steward_nl_port_exists(struct genl_info *info);
/* One message for each port; @fill adds to its name, or skips it with -ENODATA. */
int steward_nl_dump_ports(struct sk_buff *skb, struct netlink_callback *cb,
			  int (*fill)(struct sk_buff *skb, struct steward_port *port));
void *steward_nl_dump_start(struct sk_buff *skb, struct netlink_callback *cb);
int steward_nl_dump_end(struct sk_buff *skb, void *header, int err);
bool steward_nl_dump_grow(struct sk_buff *skb, struct netlink_callback *cb);
int steward_nl_dump_more(struct sk_buff *skb, struct netlink_callback *cb);
/* Answers with one message, which @fill makes of @context. */
int steward_nl_reply(struct genl_info *info, int (*fill)(struct sk_buff *skb, void *context),
		     void *context);
/* Reads a request's timeout and retries into the two, which keep their value if it has none. */
void steward_nl_get_patience(struct genl_info *info, u16 timeout_attr, u16 retries_attr,
			     unsigned int *timeout_ms, unsigned int *retries);
/* How often a request has an attribute. */
u32 steward_nl_count(struct genl_info *info, int type);
int steward_nl_put_port(struct sk_buff *skb, struct steward_port *port);

/* Netlink's own words for an attribute past a policy's end, which clients look for. */
#define STEWARD_NL_UNKNOWN	"Unknown attribute type"

/* Refuses @attr as netlink would, so that a newer client can tell which one it was. */
int steward_nl_unknown(const struct nlattr *attr, struct steward_error *error);
int steward_nl_get_field(const struct nlattr *attr, struct steward_record *record,
			 struct steward_error *error);
/* Adds the attributes in @nest to @record, refusing by name what its schema does not allow. */
int steward_nl_get_record(const struct nlattr *nest, struct steward_record *record,
			  struct steward_error *error);
int steward_nl_put_fields(struct sk_buff *skb, const struct steward_record *record);
int steward_nl_put_record(struct sk_buff *skb, u16 attr, const struct steward_record *record);

/*
 * Starts @job and answers with its id in attribute @id_attr. Takes over the job
 * even on failure.
 */
int steward_nl_start_job(struct genl_info *info, struct steward_job *job,
			 const struct steward_nl_results *results, u16 id_attr,
			 struct steward_error *error);

int steward_nl_init(void);
void steward_nl_exit(void);

#endif
