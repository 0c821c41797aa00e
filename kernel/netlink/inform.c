// SPDX-License-Identifier: GPL-2.0-only
/* Adding and removing inform records. */
#include <linux/slab.h>

#include "event.h"
#include "ops.h"

#define INFORM(name)	IB_STEWARD_A_INFORM_##name
#define KIND(name)	IB_STEWARD_INFORM_KIND_##name

const struct nla_policy steward_nl_inform_policy[IB_STEWARD_A_INFORM_MAX + 1] = {
	STEWARD_NL_PORT_POLICY,
	[INFORM(ID)] = { .type = NLA_U32 },
	[INFORM(KIND)] = NLA_POLICY_RANGE(NLA_U32, KIND(SUBSCRIBE), KIND(LISTEN_CC)),
	[INFORM(FILTER)] = { .type = NLA_NESTED },
	[INFORM(SA_KEY)] = { .type = NLA_U64 },
	[INFORM(GUID)] = { .type = NLA_U64 },
	[INFORM(PKEY)] = NLA_POLICY_MASK(NLA_U32, U16_MAX),
	[INFORM(SOURCES)] = { .type = NLA_BINARY },
	[INFORM(ALL_PORTS)] = { .type = NLA_FLAG },
};

/* The attributes that only some kinds of record have. */
static const struct {
	u16 attr;
	const char *name;
	unsigned int kinds;
} particulars[] = {
	{ INFORM(ID), "id", 0 },
	{ INFORM(FILTER), "filter", BIT(KIND(SUBSCRIBE)) | BIT(KIND(FORWARD)) },
	{ INFORM(SA_KEY), "sa-key", BIT(KIND(SUBSCRIBE)) },
	{ INFORM(GUID), "guid", BIT(KIND(FORWARD)) },
	{ INFORM(PKEY), "pkey", BIT(KIND(FORWARD)) },
	{ INFORM(ALL_PORTS), "all-ports", BIT(KIND(FORWARD)) },
	{ INFORM(SOURCES), "sources", BIT(KIND(COLLECT)) },
};

struct outcome {
	u32 id;
	bool existed;
};

static int put_outcome(struct sk_buff *skb, void *context)
{
	const struct outcome *outcome = context;

	if (nla_put_u32(skb, INFORM(ID), outcome->id) ||
	    (outcome->existed && nla_put_flag(skb, INFORM(EXISTED))))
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
		if (nla_type(attr) != INFORM(SOURCES))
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
		if (nla_type(attr) != INFORM(SOURCES))
			continue;
		memcpy(spec->sources + spec->source_count, nla_data(attr), nla_len(attr));
		spec->source_count += nla_len(attr) / sizeof(*spec->sources);
	}
	return 0;
}

/* @spec starts out zeroed, and needs put_spec() whatever this returns. */
static int get_spec(struct genl_info *info, struct steward_inform_spec *spec,
		    struct steward_error *error)
{
	struct nlattr **attrs = info->attrs;
	unsigned int i;

	if (!attrs[INFORM(KIND)])
		return steward_fail(error, -EINVAL, "the request needs a kind of record");
	spec->kind = nla_get_u32(attrs[INFORM(KIND)]);

	for (i = 0; i < ARRAY_SIZE(particulars); i++) {
		if (attrs[particulars[i].attr] && !(particulars[i].kinds & BIT(spec->kind)))
			return steward_fail(error, -EINVAL, "a %s request takes no %s",
					    steward_name_of(steward_inform_kinds, spec->kind),
					    particulars[i].name);
	}

	if (attrs[INFORM(SA_KEY)])
		spec->sa_key = nla_get_u64(attrs[INFORM(SA_KEY)]);
	if (attrs[INFORM(GUID)])
		spec->guid = nla_get_u64(attrs[INFORM(GUID)]);
	if (attrs[INFORM(PKEY)])
		spec->pkey = nla_get_u32(attrs[INFORM(PKEY)]);
	spec->all_ports = attrs[INFORM(ALL_PORTS)];
	return steward_nl_get_filter(attrs[INFORM(FILTER)], &spec->filter, error) ?:
	       get_sources(info, spec, error);
}

static void put_spec(struct steward_inform_spec *spec)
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

	err = get_spec(info, &spec, error) ?:
	      steward_inform_add(port, &spec, &outcome.id, &outcome.existed, error);
	put_spec(&spec);
	if (err)
		return err;

	/* A client that is told of a failure must not have left a record. */
	err = steward_nl_reply(info, put_outcome, &outcome);
	if (err && !outcome.existed)
		steward_inform_remove(port, outcome.id);
	return err;
}

int steward_nl_inform_new(struct sk_buff *skb, struct genl_info *info)
{
	return steward_nl_on_port(skb, info, add_record);
}

static int remove_by_content(struct genl_info *info, struct steward_port *port,
			     struct steward_error *error)
{
	struct steward_inform_spec spec = {};
	struct outcome outcome = {};
	int err;

	err = get_spec(info, &spec, error) ?: steward_inform_find(port, &spec, &outcome.id, error);
	put_spec(&spec);
	if (err)
		return err;

	/* If another client has been quicker, the record is gone all the same. */
	steward_inform_remove(port, outcome.id);
	return steward_nl_reply(info, put_outcome, &outcome);
}

static int remove_by_id(struct genl_info *info, struct steward_error *error)
{
	struct outcome outcome = { .id = nla_get_u32(info->attrs[INFORM(ID)]) };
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

	if (!info->attrs[INFORM(ID)] || info->attrs[INFORM(KIND)])
		return steward_nl_on_port(skb, info, remove_by_content);
	return steward_nl_refuse(skb, info, remove_by_id(info, &error), &error);
}
