// SPDX-License-Identifier: GPL-2.0-only
/* Records as the history keeps them. */
#include <kselftest_harness.h>

#include "kernel/schema/event.h"
#include "kernel/mad/notice.h"
#include "kernel/core/pack.h"

static void fill_at_random(struct steward_record *record, const struct steward_schema *schema)
{
	u8 bytes[STEWARD_RECORD_BYTES];
	unsigned int id, i;

	steward_record_init(record, schema);
	for (id = 1; id < schema->ids; id++) {
		const struct steward_field *field = &schema->fields[id];
		u64 number = (u64)random() << 33 ^ (u64)random() << 11 ^ random();

		if (!field->name || random() % 2)
			continue;
		if (!steward_field_is_wide(field)) {
			steward_record_set(record, id,
					   number >> random() % 64 & steward_bits_max(field->bits));
			continue;
		}
		for (i = 0; i < sizeof(bytes); i++)
			bytes[i] = random();
		steward_record_set_bytes(record, id, bytes, number % (field->bits / 8 + 1));
	}
}

static bool survives(const struct steward_schema *schema)
{
	struct steward_record record, again;
	bool same;
	unsigned int id;
	size_t size;
	u8 *packed;

	fill_at_random(&record, schema);
	size = steward_record_pack(&record, NULL);
	packed = malloc(size);
	same = steward_record_pack(&record, packed) == size &&
	       steward_record_unpack(&again, schema, packed) == packed + size;
	free(packed);

	steward_record_drop_secrets(&record);
	steward_record_for_each(&record, id)
		same &= steward_record_field_equal(&record, &again, id);
	return same && record.present == again.present;
}

TEST(all_but_keys_survives_a_round_trip)
{
	const struct steward_event_topic *topic;
	int round;

	srandom(3);
	for (round = 0; round < 2000; round++) {
		ASSERT_TRUE(survives(&steward_notice_schema));
		for (topic = steward_event_topics; topic->schema; topic++)
			ASSERT_TRUE(survives(topic->schema));
	}
}

/* The tool prints the details of every topic beside these. */
TEST(topics_leave_the_common_names_free)
{
	static const char *const common[] = { "sequence", "time", "device", "port", "notice" };
	const struct steward_event_topic *topic;
	size_t i;

	for (topic = steward_event_topics; topic->schema; topic++) {
		EXPECT_GT(steward_schema_find(topic->schema, "event"), 0);
		for (i = 0; i < ARRAY_SIZE(common); i++)
			EXPECT_LE(steward_schema_find(topic->schema, common[i]), 0);
	}
}

TEST_HARNESS_MAIN
