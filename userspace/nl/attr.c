// SPDX-License-Identifier: GPL-2.0-only
/* Netlink attributes: putting them into requests and reading them from replies. */
#include "userspace/lib/array.h"
#include "lacking.h"
#include "netlink.h"

/* libnl grows a message with realloc(), which would leave its keys behind. */
static void make_room(struct nl_msg *msg, size_t len)
{
	size_t used = nlmsg_hdr(msg)->nlmsg_len, needed = used + NLA_HDRLEN + NLA_ALIGN(len);
	void *copy;

	if (needed <= nlmsg_get_max_size(msg))
		return;
	copy = memcpy(allocated(malloc(used)), nlmsg_hdr(msg), used);
	memzero_explicit(nlmsg_hdr(msg), used);
	if (nlmsg_expand(msg, 2 * needed))
		allocated(NULL);
	memcpy(nlmsg_hdr(msg), copy, used);
	wipe_and_free(copy, used);
}

static void check_attr_len(size_t len)
{
	if (len > U16_MAX)
		die(STATUS_USAGE, "a part of the request is larger than netlink's limit of 64 KiB");
}

void request_put(struct nl_msg *msg, int attr, const void *payload, size_t len)
{
	check_attr_len(NLA_HDRLEN + len);
	make_room(msg, len);
	nla_put(msg, attr, len, payload);
}

void request_put_flag(struct nl_msg *msg, int attr)
{
	request_put(msg, attr, NULL, 0);
}

void request_put_u32(struct nl_msg *msg, int attr, u32 value)
{
	request_put(msg, attr, &value, sizeof(value));
}

void request_put_u64(struct nl_msg *msg, int attr, u64 value)
{
	request_put(msg, attr, &value, sizeof(value));
}

/* An offset, since the message moves as it grows. libnl's own nests also vanish if empty. */
size_t request_nest_start(struct nl_msg *msg, int attr)
{
	size_t mark = nlmsg_hdr(msg)->nlmsg_len;

	request_put_flag(msg, attr | NLA_F_NESTED);
	return mark;
}

void request_nest_end(struct nl_msg *msg, size_t mark)
{
	struct nlattr *nest = (struct nlattr *)((u8 *)nlmsg_hdr(msg) + mark);
	size_t len = nlmsg_hdr(msg)->nlmsg_len - mark;

	check_attr_len(len);
	nest->nla_len = len;
}

void request_put_fields(struct nl_msg *msg, const struct steward_record *record)
{
	unsigned int id;

	steward_record_for_each(record, id) {
		const struct steward_field *field = &record->schema->fields[id];
		u64 value = steward_record_get(record, id);

		lacking_note_field(msg, field->name);
		if (steward_field_is_wide(field))
			request_put(msg, id, steward_record_bytes(record, id), value);
		else if (field->bits > 32)
			request_put_u64(msg, id, value);
		else
			request_put_u32(msg, id, value);
	}
}

void request_put_record(struct nl_msg *msg, int attr, const struct steward_record *record)
{
	size_t mark = request_nest_start(msg, attr);

	request_put_fields(msg, record);
	request_nest_end(msg, mark);
}

void request_put_patience(struct nl_msg *msg, int timeout_attr, int retries_attr)
{
	if (options.timeout_ms)
		request_put_u32(msg, timeout_attr, options.timeout_ms);
	if (options.retries >= 0)
		request_put_u32(msg, retries_attr, options.retries);
}

struct nlattr *attr_find(struct nlattr *nest, int attr)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), attr) : NULL;
}

u32 attr_u32(struct nlattr *nest, int attr)
{
	struct nlattr *found = attr_find(nest, attr);

	return found ? nla_get_u32(found) : 0;
}

u64 attr_u64(struct nlattr *nest, int attr)
{
	return nla_get_u64(attr_find(nest, attr));
}

const char *attr_string(struct nlattr *nest, int attr)
{
	struct nlattr *found = attr_find(nest, attr);

	return found ? nla_get_string(found) : NULL;
}

void attr_record(struct nlattr *nest, const struct steward_schema *schema,
		 struct steward_record *record)
{
	struct steward_error error;
	struct nlattr *attr;
	int left;

	steward_record_init(record, schema);
	if (!nest)
		return;

	nla_for_each_nested(attr, nest, left) {
		if (steward_schema_field(schema, nla_type(attr)) &&
		    steward_record_load(record, nla_type(attr), nla_data(attr), nla_len(attr),
					&error))
			die(STATUS_FAILED, "cannot read the module's answer: %s", error.text);
	}
}
