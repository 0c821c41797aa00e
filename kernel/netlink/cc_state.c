// SPDX-License-Identifier: GPL-2.0-only
/* Reads the cc-state nest of a request. */
#include <linux/slab.h>

#include "netlink/cc.h"
#include "mad/cc_draft.h"

struct scratch {
	struct steward_cc_draft draft;
	struct steward_record record;
};

static int add_table(struct scratch *scratch, const struct nlattr *nest,
		     struct steward_error *error)
{
	const struct nlattr *attr, *entries = NULL;
	int left, err;

	nla_for_each_nested(attr, nest, left) {
		if (nla_type(attr) == IB_STEWARD_A_CC_TABLE_ENTRIES) {
			entries = attr;
			continue;
		}
		err = steward_nl_get_field(attr, &scratch->record, error);
		if (err)
			return err;
	}
	if (left)
		return steward_fail(error, -EINVAL, "table is malformed");
	return steward_cc_draft_add_table(&scratch->draft, &scratch->record,
					  entries ? nla_data(entries) : NULL,
					  entries ? nla_len(entries) : 0, error);
}

static int add_parts(struct scratch *scratch, const struct nlattr *nest,
		     struct steward_error *error)
{
	const struct nlattr *part;
	int left, type, err;

	nla_for_each_nested(part, nest, left) {
		type = nla_type(part);
		if (type > IB_STEWARD_A_CC_STATE_MAX || !steward_cc_schemas[type])
			return steward_nl_unknown(part, error);

		steward_record_init(&scratch->record, steward_cc_schemas[type]);
		if (type == IB_STEWARD_A_CC_STATE_TABLE)
			err = add_table(scratch, part, error);
		else
			err = steward_nl_get_record(part, &scratch->record, error) ?:
			      steward_cc_draft_add(&scratch->draft, type, &scratch->record, error);
		if (err)
			return err;
	}
	return left ? steward_fail(error, -EINVAL, "state is malformed") : 0;
}

static struct steward_cc_state *make_state(struct scratch *scratch, const struct nlattr *nest,
					   struct steward_error *error)
{
	struct steward_cc_state *state;
	int err = add_parts(scratch, nest, error);

	if (err)
		return ERR_PTR(err);
	state = kvzalloc(steward_cc_draft_finish(&scratch->draft), GFP_KERNEL_ACCOUNT);
	if (!state)
		return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));
	steward_cc_draft_write(&scratch->draft, state);
	return state;
}

struct steward_cc_state *steward_nl_cc_state(const struct nlattr *nest, enum steward_wire wire,
					     unsigned int ports_per_block,
					     struct steward_error *error)
{
	struct scratch *scratch = kmalloc(sizeof(*scratch), GFP_KERNEL);
	struct steward_cc_state *state;

	if (!scratch)
		return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));
	steward_cc_draft_init(&scratch->draft, wire, ports_per_block);
	state = make_state(scratch, nest, error);
	kfree_sensitive(scratch);
	return state;
}
