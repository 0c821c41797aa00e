// SPDX-License-Identifier: GPL-2.0-only
/* Listing inform records and listeners, and what they have counted. */
#include "event.h"
#include "ops.h"

#define INFORM(name)		IB_STEWARD_A_INFORM_##name
#define SOURCES_PER_MESSAGE	128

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
	return steward_nl_put_record(skb, INFORM(FILTER), &record);
}

static int put_status(struct sk_buff *skb, const struct steward_inform_status *status)
{
	if (nla_put_u32(skb, INFORM(ID), status->id) ||
	    nla_put_u32(skb, INFORM(KIND), status->spec.kind) ||
	    nla_put_u32(skb, INFORM(STATE), status->state) ||
	    (status->reason.text[0] && nla_put_string(skb, INFORM(REASON), status->reason.text)) ||
	    nla_put_u64_64bit(skb, INFORM(NOTICES), status->notices, INFORM(PAD)))
		return -EMSGSIZE;
	return 0;
}

static int put_spec(struct sk_buff *skb, const struct steward_inform_spec *spec)
{
	switch (spec->kind) {
	case IB_STEWARD_INFORM_KIND_FORWARD:
		if (nla_put_u64_64bit(skb, INFORM(GUID), spec->guid, INFORM(PAD)) ||
		    (spec->pkey && nla_put_u32(skb, INFORM(PKEY), spec->pkey)) ||
		    (spec->all_ports && nla_put_flag(skb, INFORM(ALL_PORTS))))
			return -EMSGSIZE;
		fallthrough;
	case IB_STEWARD_INFORM_KIND_SUBSCRIBE:
		return put_filter(skb, &spec->filter);
	case IB_STEWARD_INFORM_KIND_COLLECT:
		return nla_put_u32(skb, INFORM(SOURCE_COUNT), spec->source_count);
	default:
		return 0;
	}
}

static int put_reader(struct sk_buff *skb, const struct steward_nl_reader *reader, u32 portid)
{
	if (nla_put_u32(skb, INFORM(SOCKET), portid) ||
	    (reader->device[0] && nla_put_string(skb, INFORM(DEVICE), reader->device)) ||
	    (reader->by_port && nla_put_u32(skb, INFORM(PORT), reader->port)))
		return -EMSGSIZE;
	return reader->by_filter ? put_filter(skb, &reader->filter) : 0;
}

static int put_sources(struct sk_buff *skb, struct steward_port *port, u32 id, u32 first, u32 count)
{
	struct nlattr *attr;

	if (nla_put_u32(skb, INFORM(ID), id))
		return -EMSGSIZE;
	attr = nla_reserve(skb, INFORM(SOURCES), count * sizeof(struct steward_source));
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
		err = steward_nl_put_port(skb, port) ?: put_status(skb, status) ?:
		      put_spec(skb, &status->spec);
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

			if (!header || steward_nl_dump_end(skb, header, put_status(skb, &status) ?:
							   put_reader(skb, &reader, portid)))
				return -EMSGSIZE;
		}
		cursor->listener = status.id + 1;
	}
	return 0;
}

/* A port outside the initial namespace has no records: moving there removed them. */
int steward_nl_inform_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct nlattr *id = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, INFORM(ID));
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

	return steward_inform_counts(port, &counts) ?:
	       steward_nl_put_record(skb, IB_STEWARD_A_INFORM_STATS_COUNTS, &counts);
}

int steward_nl_inform_stats_get_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	return steward_nl_dump_ports(skb, cb, put_counts);
}
