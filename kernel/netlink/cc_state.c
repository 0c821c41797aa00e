// SPDX-License-Identifier: GPL-2.0-only
/* Reads the cc-state nest of a request. */
#include <linux/slab.h>

#include "netlink/cc.h"
#include "mad/cc.h"

static int add_table(struct steward_cc_encoder *encoder, const struct nlattr *nest,
		     struct steward_record *record, struct steward_error *error)
{
	const struct nlattr *attr, *entries = NULL;
	int left, err;

	nla_for_each_nested(attr, nest, left) {
		if (nla_type(attr) == IB_STEWARD_A_CC_TABLE_ENTRIES) {
			entries = attr;
			continue;
		}
		err = steward_nl_get_field(attr, record, error);
		if (err)
			return err;
	}
	if (left)
		return steward_fail(error, -EINVAL, "table is malformed");
	return steward_cc_encode_table(encoder, record, entries ? nla_data(entries) : NULL,
				       entries ? nla_len(entries) : 0, error);
}

/*
 * A write passes over the capabilities among a node's settings, so that a state
 * that was read can be sent back as it is. Returns whether they were all it had.
 */
static bool drop_read_only(struct steward_record *record)
{
	u64 given = record->present;
	unsigned int id;

	steward_record_for_each(record, id) {
		if (record->schema->fields[id].read_only)
			steward_record_unset(record, id);
	}
	return given && !record->present;
}

static int add_fields(struct steward_cc_encoder *encoder, const struct nlattr *nest, bool writes,
		      struct steward_record *record, struct steward_error *error)
{
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(nla_type(nest));
	int err = steward_nl_get_record(nest, record, error);

	if (err || (writes && (attr->flags & STEWARD_CC_SETTING) && drop_read_only(record)))
		return err;
	return steward_cc_encode(encoder, nla_type(nest), record, error);
}

static int add_part(struct steward_cc_encoder *encoder, const struct nlattr *part, bool writes,
		    struct steward_error *error)
{
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(nla_type(part));
	struct steward_record record;
	int err;

	if (!attr)
		return steward_nl_unknown(part, error);

	steward_record_init(&record, steward_cc_nest_schema(nla_type(part)));
	if (attr->items == STEWARD_CC_ENTRIES)
		err = add_table(encoder, part, &record, error);
	else
		err = add_fields(encoder, part, writes, &record, error);
	memzero_explicit(&record, sizeof(record));
	return err;
}

static struct steward_cc_state *encode_state(struct steward_cc_encoder *encoder,
					     const struct nlattr *nest, bool writes,
					     struct steward_error *error)
{
	struct steward_cc_state *state;
	const struct nlattr *part;
	int left, err;

	nla_for_each_nested(part, nest, left) {
		err = add_part(encoder, part, writes, error);
		if (err)
			return ERR_PTR(err);
	}
	if (left)
		return ERR_PTR(steward_fail(error, -EINVAL, "state is malformed"));

	state = kvzalloc(steward_cc_encoder_finish(encoder), GFP_KERNEL_ACCOUNT);
	if (!state)
		return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));
	steward_cc_encoder_write(encoder, state);
	return state;
}

struct steward_cc_state *steward_nl_cc_state(const struct nlattr *nest, enum steward_wire wire,
					     const struct steward_cc_options *options,
					     struct steward_error *error)
{
	struct steward_cc_encoder *encoder;
	struct steward_cc_state *state;

	encoder = kzalloc(steward_cc_encoder_size(wire, options->ports_per_block), GFP_KERNEL);
	if (!encoder)
		return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));
	steward_cc_encoder_init(encoder, wire, options->ports_per_block);
	state = encode_state(encoder, nest, steward_cc_is_for_writing(options), error);
	kfree_sensitive(encoder);
	return state;
}
