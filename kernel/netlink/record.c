// SPDX-License-Identifier: GPL-2.0-only
/* Records as netlink attributes. The schema is their policy. */
#include "netlink.h"

int steward_nl_unknown(const struct nlattr *attr, struct steward_error *error)
{
	error->unknown = attr;
	return steward_fail(error, -EINVAL, STEWARD_NL_UNKNOWN);
}

int steward_nl_get_field(const struct nlattr *attr, struct steward_record *record,
			 struct steward_error *error)
{
	if (!steward_schema_field(record->schema, nla_type(attr)))
		return steward_nl_unknown(attr, error);
	return steward_record_load(record, nla_type(attr), nla_data(attr), nla_len(attr), error);
}

int steward_nl_get_record(const struct nlattr *nest, struct steward_record *record,
			  struct steward_error *error)
{
	const struct nlattr *attr;
	u64 seen = 0;
	int left, err;

	if (!nest)
		return 0;

	nla_for_each_nested(attr, nest, left) {
		int id = nla_type(attr);

		if (id && id == record->schema->pad)
			continue;

		err = steward_nl_get_field(attr, record, error);
		if (err)
			return err;
		if (seen & BIT_ULL(id))
			return steward_fail(error, -EINVAL, "%s is given twice",
					    record->schema->fields[id].name);
		seen |= BIT_ULL(id);
	}

	if (left > 0)
		return steward_fail(error, -EINVAL, "%s ends in a broken attribute",
				    record->schema->name);
	return 0;
}

static int put_text(struct sk_buff *skb, unsigned int id, const u8 *text, size_t len)
{
	struct nlattr *attr = nla_reserve(skb, id, len + 1);

	if (!attr)
		return -EMSGSIZE;
	memcpy_and_pad(nla_data(attr), len + 1, text, len, 0);
	return 0;
}

static int put_field(struct sk_buff *skb, const struct steward_record *record, unsigned int id)
{
	const struct steward_field *field = &record->schema->fields[id];
	u64 value = steward_record_get(record, id);

	if (field->form == STEWARD_FORM_TEXT)
		return put_text(skb, id, steward_record_bytes(record, id), value);
	if (steward_field_is_wide(field))
		return nla_put(skb, id, value, steward_record_bytes(record, id));
	if (field->bits > 32)
		return nla_put_u64_64bit(skb, id, value, record->schema->pad);
	return nla_put_u32(skb, id, value);
}

int steward_nl_put_fields(struct sk_buff *skb, const struct steward_record *record)
{
	unsigned int id;

	steward_record_for_each(record, id) {
		if (put_field(skb, record, id))
			return -EMSGSIZE;
	}
	return 0;
}

int steward_nl_put_record(struct sk_buff *skb, u16 attr, const struct steward_record *record)
{
	struct nlattr *nest = nla_nest_start(skb, attr);

	if (!nest || steward_nl_put_fields(skb, record))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}
