// SPDX-License-Identifier: GPL-2.0-only
/* Version 1 of snapshots in a later release, where each saved part has one more field. */
#include "kernel/schema/field.h"

/* The same schemas, but with rows that can be filled in at run time. */
#undef STEWARD_SCHEMA
#define STEWARD_SCHEMA(_name, _fields, ...)						\
	{ .name = _name, .fields = (struct steward_field[ARRAY_SIZE(_fields) + 1]) {},	\
	  .ids = ARRAY_SIZE(_fields) + 1, __VA_ARGS__ }
#include "kernel/schema/cc.c"

#include "userspace/cc/snapshot.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

static void add_field(const struct steward_schema *schema, const struct steward_field *shipped)
{
	struct steward_field *fields = (struct steward_field *)schema->fields;

	memcpy(fields, shipped, (schema->ids - 1) * sizeof(*fields));
	fields[schema->ids - 1] = (struct steward_field){ "novelty", 8, STEWARD_FORM_UINT };
}

TEST(a_new_field_is_neither_needed_nor_written)
{
	char *text, *path = format("%s/tests/fixtures/fleet/snapshot-v1.json", getenv("SRC"));
	struct steward_record *record;
	struct steward_error error;
	struct snapshot snapshot;
	char *before, *after;
	struct cc_state *state;

	add_field(&steward_cc_switch_schema, switch_fields);
	add_field(&steward_cc_switch_port_schema, switch_port_fields);
	add_field(&steward_cc_ca_schema, ca_fields);
	add_field(&steward_cc_sl_schema, sl_fields);
	add_field(&steward_cc_table_schema, table_fields);
	ASSERT_LT(0, steward_schema_find(steward_cc_nest_schema(IB_STEWARD_A_CC_STATE_SL),
					 "novelty"));

	ASSERT_EQ(0, textfile_read(path, SNAPSHOT_MAX_SIZE, &text, &error));
	ASSERT_EQ(0, snapshot_parse(path, text, &snapshot, &error)) TH_LOG("%s", error.text);
	before = snapshot_format(&snapshot);
	EXPECT_HAS("\"marking_rate\"", before);

	for (state = snapshot.pool.states; state < snapshot.pool.states + snapshot.pool.count;
	     state++) {
		for (record = state->records; record < state->records + state->count; record++)
			steward_record_set(record, record->schema->ids - 1, 7);
	}
	after = snapshot_format(&snapshot);
	EXPECT_STREQ(before, after);

	snapshot_free(&snapshot);
	free(before);
	free(after);
	free(text);
	free(path);
}

TEST_HARNESS_MAIN
