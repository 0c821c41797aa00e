/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Talking to the module. The first request connects, or dies saying how to load
 * it. Building a request cannot fail: the message grows as needed.
 */
#ifndef IBSTEWARD_NETLINK_H
#define IBSTEWARD_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include "userspace/lib/cli.h"

/* Gets the attributes of one message as the payload of @attrs. */
typedef void (*reply_fn)(struct nlattr *attrs, void *context);

struct nl_msg *request_new(u8 cmd);
struct nl_msg *request_new_dump(u8 cmd);
void request_put(struct nl_msg *msg, int attr, const void *payload, size_t len);
void request_put_flag(struct nl_msg *msg, int attr);
void request_put_u32(struct nl_msg *msg, int attr, u32 value);
void request_put_u64(struct nl_msg *msg, int attr, u64 value);
/* Returns a mark for request_nest_end(). */
size_t request_nest_start(struct nl_msg *msg, int attr);
void request_nest_end(struct nl_msg *msg, size_t mark);
void request_put_fields(struct nl_msg *msg, const struct steward_record *record);
void request_put_record(struct nl_msg *msg, int attr, const struct steward_record *record);
/* Adds -t and --retries, if they were given. */
void request_put_patience(struct nl_msg *msg, int timeout_attr, int retries_attr);

/* Sends and frees @msg. Returns 0, or the module's errno with its words in @error. */
int request_try(struct nl_msg *msg, reply_fn reply, void *context, struct steward_error *error);
/* The same, but a refusal is fatal. */
void request_send(struct nl_msg *msg, reply_fn reply, void *context);
/* Bad input (EINVAL, ERANGE, E2BIG) is the user's to fix; the rest are failures. */
enum exit_status status_of_errno(int err);

/*
 * Hands notifications of @cmd to @notified, during requests too.
 * netlink_wait() returns after some have come, after @timeout_ms or on a signal.
 */
void netlink_on_notification(u8 cmd, reply_fn notified, void *context);
void netlink_wait(int timeout_ms);
/* Nothing that the module has said is older than this. */
u32 netlink_age_ms(void);

/* Attributes that a newer module adds are passed over; absent ones read as 0 or NULL. */
struct nlattr *attr_find(struct nlattr *nest, int attr);
u32 attr_u32(struct nlattr *nest, int attr);
u64 attr_u64(struct nlattr *nest, int attr);
const char *attr_string(struct nlattr *nest, int attr);
/* Fills @record from the attributes in @nest, which may be NULL. */
void attr_record(struct nlattr *nest, const struct steward_schema *schema,
		 struct steward_record *record);

#endif
