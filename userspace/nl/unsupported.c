// SPDX-License-Identifier: GPL-2.0-only
#include <netlink/genl/genl.h>

#include "userspace/lib/array.h"
#include "unsupported.h"

#define OLDER "the loaded module is older than this tool, and lacks "

static const struct steward_name trap_options[] = {
	{ IB_STEWARD_A_TRAP_TIMEOUT_MS, "-t" },
	{ IB_STEWARD_A_TRAP_FORCE, "force" },
	{}
};

static const struct steward_name sa_options[] = {
	{ IB_STEWARD_A_SA_KEY, "the SA key" },
	{}
};

static const struct steward_name watch_options[] = {
	{ IB_STEWARD_A_WATCH_SA_KEY, "the SA key" },
	{ IB_STEWARD_A_WATCH_IN_USE_AUTO, "in_use=auto" },
	{}
};

static const struct steward_name cc_options[] = {
	{ IB_STEWARD_A_CC_SA_KEY, "the SA key" },
	{ IB_STEWARD_A_CC_PATHS, "--paths" },
	{}
};

static const struct steward_name inform_options[] = {
	{ IB_STEWARD_A_INFORM_HEALTH, "--health" },
	{ IB_STEWARD_A_INFORM_ANY_SOURCE, "'collect any'" },
	{ IB_STEWARD_A_INFORM_DRY_RUN, "--dry-run" },
	{}
};

static const struct steward_name hold_options[] = {
	{ IB_STEWARD_A_HOLD_ENFORCE, "--enforce" },
	{ IB_STEWARD_A_HOLD_INTERVAL_MS, "--interval-ms" },
	{ IB_STEWARD_A_HOLD_SETTLE_MS, "--settle-ms" },
	{ IB_STEWARD_A_HOLD_DRY_RUN, "--dry-run" },
	{}
};

/* An option that a release adds to an operation belongs in its list; others go by number. */
static const struct {
	const char *name;
	const struct steward_name *options;
} operations[IB_STEWARD_CMD_MAX + 1] = {
	[IB_STEWARD_CMD_PORT_GET] = { "port-get" },
	[IB_STEWARD_CMD_JOB_GET] = { "job-get" },
	[IB_STEWARD_CMD_JOB_CANCEL] = { "job-cancel" },
	[IB_STEWARD_CMD_NODE_GET] = { "node-get", sa_options },
	[IB_STEWARD_CMD_SA_GET] = { "sa-get" },
	[IB_STEWARD_CMD_TRAP_SEND] = { "trap-send", trap_options },
	[IB_STEWARD_CMD_TRAP_GET] = { "trap-get" },
	[IB_STEWARD_CMD_WATCH_SET] = { "watch-set", watch_options },
	[IB_STEWARD_CMD_WATCH_CLEAR] = { "watch-clear" },
	[IB_STEWARD_CMD_WATCH_LEAVE_OUT] = { "watch-leave-out" },
	[IB_STEWARD_CMD_WATCH_GET] = { "watch-get" },
	[IB_STEWARD_CMD_EVENT_GET] = { "event-get" },
	[IB_STEWARD_CMD_EVENT_FOLLOW] = { "event-follow" },
	[IB_STEWARD_CMD_INFORM_NEW] = { "inform-new", inform_options },
	[IB_STEWARD_CMD_INFORM_DEL] = { "inform-del", inform_options },
	[IB_STEWARD_CMD_INFORM_GET] = { "inform-get" },
	[IB_STEWARD_CMD_INFORM_STATS_GET] = { "inform-stats-get" },
	[IB_STEWARD_CMD_CC_GET] = { "cc-get", cc_options },
	[IB_STEWARD_CMD_CC_SET] = { "cc-set", cc_options },
	[IB_STEWARD_CMD_HOLD_SET] = { "hold-set", hold_options },
	[IB_STEWARD_CMD_HOLD_DEL] = { "hold-del" },
	[IB_STEWARD_CMD_HOLD_GET] = { "hold-get" },
	[IB_STEWARD_CMD_LINK_RECORD_GET] = { "link-record-get" },
	[IB_STEWARD_CMD_PORT_RECORD_GET] = { "port-record-get" },
	[IB_STEWARD_CMD_PERF_GET] = { "perf-get" },
	[IB_STEWARD_CMD_EVIDENCE_GET] = { "evidence-get" },
	[IB_STEWARD_CMD_EVIDENCE_SET] = { "evidence-set" },
};

/* The value of each is its offset in the request. */
static struct steward_name *fields;
static size_t field_count;

void unsupported_note_field(struct nl_msg *msg, const char *name)
{
	fields = array_grow(fields, field_count, sizeof(*fields));
	fields[field_count++] = (struct steward_name){ nlmsg_hdr(msg)->nlmsg_len, name };
}

void unsupported_forget(void)
{
	free(fields);
	fields = NULL;
	field_count = 0;
}

static u8 cmd_of(struct nl_msg *msg)
{
	return genlmsg_hdr(nlmsg_hdr(msg))->cmd;
}

static const char *operation_of(struct nl_msg *msg)
{
	return operations[cmd_of(msg)].name ?: "this request";
}

void unsupported_operation(struct nl_msg *msg, struct steward_error *error)
{
	steward_error_set(error, OLDER "%s", operation_of(msg));
}

static const char *name_at(struct nl_msg *msg, u32 offset)
{
	const struct steward_name *known = operations[cmd_of(msg)].options;
	struct nlmsghdr *header = nlmsg_hdr(msg);
	struct nlattr *attr;
	size_t i;
	int left;

	for (i = 0; i < field_count; i++) {
		if (fields[i].value == offset)
			return fields[i].name;
	}
	nlmsg_for_each_attr(attr, header, GENL_HDRLEN, left) {
		if (known && (u8 *)attr == (u8 *)header + offset)
			return steward_name_of(known, nla_type(attr));
	}
	return NULL;
}

void unsupported_attribute(struct nl_msg *msg, u32 offset, struct steward_error *error)
{
	struct nlmsghdr *header = nlmsg_hdr(msg);
	const char *name = name_at(msg, offset);

	if (name)
		steward_error_set(error, OLDER "%s in %s", name, operation_of(msg));
	else if (offset && offset <= header->nlmsg_len - NLA_HDRLEN)
		steward_error_set(error, OLDER "attribute %d in %s",
				  nla_type((void *)header + offset), operation_of(msg));
	else
		steward_error_set(error, OLDER "an attribute in %s", operation_of(msg));
}
