// SPDX-License-Identifier: GPL-2.0-only
/* Adding, removing and listing inform records, and what they have counted. */
#include <linux/slab.h>

#include "event.h"
#include "ops.h"

#define SOURCES_PER_MESSAGE	128

const struct nla_policy steward_nl_inform_policy[IB_STEWARD_A_INFORM_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[IB_STEWARD_A_INFORM_ID] = { .type = NLA_U32 },
	[IB_STEWARD_A_INFORM_KIND] = NLA_POLICY_RANGE(NLA_U32, IB_STEWARD_INFORM_KIND_SUBSCRIBE,
						      IB_STEWARD_INFORM_KIND_LISTEN_CC),
	[IB_STEWARD_A_INFORM_FILTER] = { .type = NLA_NESTED },
	[IB_STEWARD_A_INFORM_SA_KEY] = { .type = NLA_U64 },
	[IB_STEWARD_A_INFORM_GUID] = { .type = NLA_U64 },
	[IB_STEWARD_A_INFORM_PKEY] = NLA_POLICY_MASK(NLA_U32, U16_MAX),
	[IB_STEWARD_A_INFORM_SOURCES] = { .type = NLA_BINARY },
	[IB_STEWARD_A_INFORM_ALL_PORTS] = { .type = NLA_FLAG },
	[IB_STEWARD_A_INFORM_HEALTH] = { .type = NLA_FLAG },
	[IB_STEWARD_A_INFORM_ANY_SOURCE] = { .type = NLA_FLAG },
	[IB_STEWARD_A_INFORM_DRY_RUN] = { .type = NLA_FLAG },
};

/* The attributes that only some kinds of record have. */
static const struct {
	u16 attr;
	const char *name;
	unsigned int kinds;
} kind_attrs[] = {
	{ IB_STEWARD_A_INFORM_ID, "id", 0 },
	{ IB_STEWARD_A_INFORM_FILTER, "filter",
	  BIT(IB_STEWARD_INFORM_KIND_SUBSCRIBE) | BIT(IB_STEWARD_INFORM_KIND_FORWARD) },
	{ IB_STEWARD_A_INFORM_SA_KEY, "sa-key", BIT(IB_STEWARD_INFORM_KIND_SUBSCRIBE) },
	{ IB_STEWARD_A_INFORM_GUID, "guid", BIT(IB_STEWARD_INFORM_KIND_FORWARD) },
	{ IB_STEWARD_A_INFORM_PKEY, "pkey", BIT(IB_STEWARD_INFORM_KIND_FORWARD) },
	{ IB_STEWARD_A_INFORM_ALL_PORTS, "all-ports", BIT(IB_STEWARD_INFORM_KIND_FORWARD) },
	{ IB_STEWARD_A_INFORM_HEALTH, "health", BIT(IB_STEWARD_INFORM_KIND_FORWARD) },
	{ IB_STEWARD_A_INFORM_ANY_SOURCE, "any-source", BIT(IB_STEWARD_INFORM_KIND_COLLECT) },
	{ IB_STEWARD_A_INFORM_SOURCES, "sources", BIT(IB_STEWARD_INFORM_KIND_COLLECT) },
};

struct outcome {
	u32 id;
	bool existed;
};

static int put_outcome(struct sk_buff *skb, void *context)
{
	const struct outcome *outcome = context;

	if (nla_put_u32(skb, IB_STEWARD_A_INFORM_ID, outcome->id) ||
	    (outcome->existed && nla_put_flag(skb, IB_STEWARD_A_INFORM_EXISTED)))
		return -EMSGSIZE;
	return 0;
}

static int get_sources(struct genl_info *info, struct steward_inform_spec *spec,
		       struct steward_error *error)
{
	const struct nlattr *attr;
	size_t size = 0;
	int left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != IB_STEWARD_A_INFORM_SOURCES)
			continue;
		if (nla_len(attr) % sizeof(*spec->sources))
			return steward_fail(error, -EINVAL, "sources takes %zu bytes for each",
					    sizeof(*spec->sources));
		size += nla_len(attr);
	}
	if (size > IB_STEWARD_MAX_SOURCES * sizeof(*spec->sources))
		return steward_fail(error, -E2BIG, "a port collects from at most %u sources",
				    IB_STEWARD_MAX_SOURCES);
	if (!size)
		return 0;

	spec->sources = kvmalloc(size, GFP_KERNEL);
	if (!spec->sources)
		return -ENOMEM;
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != IB_STEWARD_A_INFORM_SOURCES)
			continue;
		memcpy(spec->sources + spec->source_count, nla_data(attr), nla_len(attr));
		spec->source_count += nla_len(attr) / sizeof(*spec->sources);
	}
	return 0;
}

/* @spec starts out zeroed, and needs free_spec() whatever this returns. */
static int get_spec(struct genl_info *info, struct steward_inform_spec *spec,
		    struct steward_error *error)
{
	struct nlattr **attrs = info->attrs;
	unsigned int i;
	int err;

	if (!attrs[IB_STEWARD_A_INFORM_KIND])
		return steward_fail(error, -EINVAL, "the request needs a kind of record");
	spec->kind = nla_get_u32(attrs[IB_STEWARD_A_INFORM_KIND]);

	for (i = 0; i < ARRAY_SIZE(kind_attrs); i++) {
		if (attrs[kind_attrs[i].attr] && !(kind_attrs[i].kinds & BIT(spec->kind)))
			return steward_fail(error, -EINVAL, "a %s request takes no %s",
					    steward_name_of(steward_inform_kinds, spec->kind),
					    kind_attrs[i].name);
	}

	if (attrs[IB_STEWARD_A_INFORM_SA_KEY])
		spec->sa_key = nla_get_u64(attrs[IB_STEWARD_A_INFORM_SA_KEY]);
	if (attrs[IB_STEWARD_A_INFORM_GUID])
		spec->guid = nla_get_u64(attrs[IB_STEWARD_A_INFORM_GUID]);
	if (attrs[IB_STEWARD_A_INFORM_PKEY])
		spec->pkey = nla_get_u32(attrs[IB_STEWARD_A_INFORM_PKEY]);
	spec->all_ports = attrs[IB_STEWARD_A_INFORM_ALL_PORTS];
	spec->health = attrs[IB_STEWARD_A_INFORM_HEALTH];
	spec->any_source = attrs[IB_STEWARD_A_INFORM_ANY_SOURCE];
	err = steward_nl_get_filter(attrs[IB_STEWARD_A_INFORM_FILTER], &spec->filter, error);
	if (err)
		return err;
	return get_sources(info, spec, error);
}

static void free_spec(struct steward_inform_spec *spec)
{
	kvfree(spec->sources);
	memzero_explicit(spec, sizeof(*spec));
}

static int add_record(struct genl_info *info, struct steward_port *port,
		      struct steward_error *error)
{
	struct steward_inform_spec spec = {};
	struct outcome outcome;
	int err;

	err = get_spec(info, &spec, error);
	if (!err)
		err = steward_inform_add(port, &spec, &outcome.id, &outcome.existed, error);
	free_spec(&spec);
	if (err)
		return err;

	/* A client that is told of a failure must not have left a record. */
	err = steward_nl_reply(info, put_outcome, &outcome);
	if (err && !outcome.existed)
		steward_inform_remove(port, outcome.id);
	return err;
}

static int try_record(struct genl_info *info, struct steward_port *port,
		      struct steward_error *error)
{
	struct steward_inform_spec spec = {};
	struct outcome outcome = {};
	int err;

	err = get_spec(info, &spec, error);
	if (!err)
		err = steward_inform_check(port, &spec, error);
	outcome.existed = !err && !steward_inform_find(port, &spec, &outcome.id, NULL);
	free_spec(&spec);
	return err ?: steward_nl_reply(info, put_outcome, &outcome);
}

int steward_nl_inform_new(struct sk_buff *skb, struct genl_info *info)
{
	return steward_nl_on_port(skb, info, info->attrs[IB_STEWARD_A_INFORM_DRY_RUN] ? try_record :
											add_record);
}

static int remove_by_content(struct genl_info *info, struct steward_port *port,
			     struct steward_error *error)
{
	struct steward_inform_spec spec = {};
	struct outcome outcome = {};
	int err;

	err = get_spec(info, &spec, error);
	if (!err)
		err = steward_inform_find(port, &spec, &outcome.id, error);
	free_spec(&spec);
	if (err)
		return err;

	/* If another client has been quicker, the record is gone all the same. */
	if (!info->attrs[IB_STEWARD_A_INFORM_DRY_RUN])
		steward_inform_remove(port, outcome.id);
	return steward_nl_reply(info, put_outcome, &outcome);
}

static int remove_by_id(struct genl_info *info, struct steward_error *error)
{
	struct outcome outcome = { .id = nla_get_u32(info->attrs[IB_STEWARD_A_INFORM_ID]) };
	int err = steward_nl_listener_remove(outcome.id);
	struct steward_port *port;
	unsigned long index;

	for (index = 0; err && (port = steward_port_get_next(&index)); index++) {
		err = steward_inform_remove(port, outcome.id);
		steward_port_put(port);
	}
	if (err)
		return steward_fail(error, err, "there is no record %u", outcome.id);
	return steward_nl_reply(info, put_outcome, &outcome);
}

int steward_nl_inform_del(struct sk_buff *skb, struct genl_info *info)
{
	struct steward_error error = {};

	if (!info->attrs[IB_STEWARD_A_INFORM_ID] || info->attrs[IB_STEWARD_A_INFORM_KIND])
		return steward_nl_on_port(skb, info, remove_by_content);
	if (info->attrs[IB_STEWARD_A_INFORM_DRY_RUN])
		return steward_nl_refuse(skb, info, steward_fail(&error, -EINVAL,
								 "an id takes no dry-run"), &error);
	return steward_nl_refuse(skb, info, remove_by_id(info, &error), &error);
}

/**
 * struct cursor - how far a dump is, kept in its callback
 * @port: the index of the port
 * @record: the lowest id still to come on that port
 * @listener: the same for listeners
 * @source: the first source still to come of @record, if @in_sources
 * @only: the one id that is wanted, if @single
 * @single: see @only
 * @in_sources: see @source
 */
struct cursor {
	unsigned long port;
	u32 record;
	u32 listener;
	u32 source;
	u32 only;
	bool single;
	bool in_sources;
};

static noinline_for_stack int put_filter(struct sk_buff *skb, const struct steward_filter *filter)
{
	struct steward_record record;

	steward_filter_to_record(filter, &record);
	return steward_nl_put_record(skb, IB_STEWARD_A_INFORM_FILTER, &record);
}

static int put_status(struct sk_buff *skb, const struct steward_inform_status *status)
{
	if (nla_put_u32(skb, IB_STEWARD_A_INFORM_ID, status->id) ||
	    nla_put_u32(skb, IB_STEWARD_A_INFORM_KIND, status->spec.kind) ||
	    nla_put_u32(skb, IB_STEWARD_A_INFORM_STATE, status->state) ||
	    (status->reason.text[0] &&
	     nla_put_string(skb, IB_STEWARD_A_INFORM_REASON, status->reason.text)) ||
	    nla_put_u64_64bit(skb, IB_STEWARD_A_INFORM_NOTICES, status->notices,
			      IB_STEWARD_A_INFORM_PAD))
		return -EMSGSIZE;
	return 0;
}

static int put_spec(struct sk_buff *skb, const struct steward_inform_spec *spec)
{
	switch (spec->kind) {
	case IB_STEWARD_INFORM_KIND_FORWARD:
		if (nla_put_u64_64bit(skb, IB_STEWARD_A_INFORM_GUID, spec->guid,
				      IB_STEWARD_A_INFORM_PAD) ||
		    (spec->pkey && nla_put_u32(skb, IB_STEWARD_A_INFORM_PKEY, spec->pkey)) ||
		    (spec->health && nla_put_flag(skb, IB_STEWARD_A_INFORM_HEALTH)) ||
		    (spec->all_ports && nla_put_flag(skb, IB_STEWARD_A_INFORM_ALL_PORTS)))
			return -EMSGSIZE;
		fallthrough;
	case IB_STEWARD_INFORM_KIND_SUBSCRIBE:
		return put_filter(skb, &spec->filter);
	case IB_STEWARD_INFORM_KIND_COLLECT:
		if (spec->any_source)
			return nla_put_flag(skb, IB_STEWARD_A_INFORM_ANY_SOURCE);
		return nla_put_u32(skb, IB_STEWARD_A_INFORM_SOURCE_COUNT, spec->source_count);
	default:
		return 0;
	}
}

static int put_reader(struct sk_buff *skb, const struct steward_nl_reader *reader, u32 portid)
{
	if (nla_put_u32(skb, IB_STEWARD_A_INFORM_SOCKET, portid) ||
	    (reader->by_index &&
	     nla_put_u32(skb, IB_STEWARD_A_INFORM_DEV_INDEX, reader->dev_index)) ||
	    (reader->device[0] &&
	     nla_put_string(skb, IB_STEWARD_A_INFORM_DEVICE, reader->device)) ||
	    (reader->by_port && nla_put_u32(skb, IB_STEWARD_A_INFORM_PORT, reader->port)))
		return -EMSGSIZE;
	return reader->by_filter ? put_filter(skb, &reader->filter) : 0;
}

static int put_sources(struct sk_buff *skb, struct steward_port *port, u32 id, u32 first, u32 count)
{
	struct nlattr *attr;

	if (nla_put_u32(skb, IB_STEWARD_A_INFORM_ID, id))
		return -EMSGSIZE;
	attr = nla_reserve(skb, IB_STEWARD_A_INFORM_SOURCES, count * sizeof(struct steward_source));
	if (!attr)
		return -EMSGSIZE;
	if (steward_inform_sources(port, id, first, count, nla_data(attr)) != count)
		return -ENOENT;
	return 0;
}

static int dump_sources(struct sk_buff *skb, struct netlink_callback *cb, struct steward_port *port,
			const struct steward_inform_status *status)
{
	struct cursor *cursor = (struct cursor *)cb->ctx;
	u32 total = status->spec.source_count;

	while (cursor->source < total) {
		u32 count = min_t(u32, total - cursor->source, SOURCES_PER_MESSAGE);
		void *header = steward_nl_dump_start(skb, cb);
		int err;

		if (!header)
			return -EMSGSIZE;
		err = put_sources(skb, port, status->id, cursor->source, count);
		/* A record that has just been removed has no more. */
		if (steward_nl_dump_end(skb, header, err))
			return err == -ENOENT ? 0 : err;
		cursor->source += count;
	}
	return 0;
}

static int dump_record(struct sk_buff *skb, struct netlink_callback *cb, struct steward_port *port,
		       const struct steward_inform_status *status)
{
	struct cursor *cursor = (struct cursor *)cb->ctx;
	void *header;
	int err;

	if (!cursor->in_sources) {
		header = steward_nl_dump_start(skb, cb);
		if (!header)
			return -EMSGSIZE;
		err = steward_nl_put_port(skb, port);
		if (!err)
			err = put_status(skb, status);
		if (!err)
			err = put_spec(skb, &status->spec);
		if (steward_nl_dump_end(skb, header, err))
			return err;
	}
	cursor->in_sources = cursor->single;
	return cursor->single ? dump_sources(skb, cb, port, status) : 0;
}

static bool is_wanted(const struct cursor *cursor, u32 id)
{
	return !cursor->single || id == cursor->only;
}

static int dump_records(struct sk_buff *skb, struct netlink_callback *cb, struct steward_port *port)
{
	struct cursor *cursor = (struct cursor *)cb->ctx;
	struct steward_inform_status status;
	int err;

	while (steward_inform_next(port, cursor->record, &status)) {
		err = is_wanted(cursor, status.id) ? dump_record(skb, cb, port, &status) : 0;
		if (err)
			return err;
		cursor->record = status.id + 1;
	}
	cursor->record = 0;
	return 0;
}

static int dump_listeners(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cursor *cursor = (struct cursor *)cb->ctx;
	struct steward_inform_status status;
	struct steward_nl_reader reader;
	u32 portid;

	while (steward_nl_listener_next(cursor->listener, &status, &reader, &portid)) {
		if (is_wanted(cursor, status.id)) {
			void *header = steward_nl_dump_start(skb, cb);
			int err;

			if (!header)
				return -EMSGSIZE;
			err = put_status(skb, &status);
			if (!err)
				err = put_reader(skb, &reader, portid);
			if (steward_nl_dump_end(skb, header, err))
				return -EMSGSIZE;
		}
		cursor->listener = status.id + 1;
	}
	return 0;
}

/* A port outside the initial namespace has no records: moving there removed them. */
int steward_nl_inform_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct nlattr *id = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, IB_STEWARD_A_INFORM_ID);
	struct cursor *cursor = (struct cursor *)cb->ctx;
	struct steward_port *port;
	int err = 0;

	BUILD_BUG_ON(sizeof(*cursor) > sizeof(cb->ctx));
	cursor->single = id;
	cursor->only = id ? nla_get_u32(id) : 0;

	while (!err && (port = steward_port_get_next(&cursor->port))) {
		err = dump_records(skb, cb, port);
		steward_port_put(port);
		if (!err)
			cursor->port++;
	}
	if (!err)
		err = dump_listeners(skb, cb);
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}

static int put_counts(struct sk_buff *skb, struct steward_port *port)
{
	struct steward_record counts;
	int err;

	err = steward_inform_counts(port, &counts);
	if (err)
		return err;
	return steward_nl_put_record(skb, IB_STEWARD_A_INFORM_STATS_COUNTS, &counts);
}

int steward_nl_inform_stats_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, put_counts);
}
