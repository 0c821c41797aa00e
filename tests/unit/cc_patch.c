// SPDX-License-Identifier: GPL-2.0-only
/* Congestion states on InfiniBand: their patches, merging and comparing. */
#include "cc_states.h"

#include <kselftest_harness.h>

#define MAD_DATA	192

static u8 found[2048], sent[2048];

static const char *hex(const u8 *bytes, size_t len)
{
	static char text[2 * MAD_DATA + 1];
	size_t i;

	for (i = 0; i < len; i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
	return text;
}

static const u8 *send_over(const struct steward_cc_patch *patch, u8 fill)
{
	memset(found, fill, sizeof(found));
	steward_cc_patch_apply(patch, found, sent);
	return sent;
}

TEST(tables_split_into_blocks_that_carry_the_final_limit)
{
	static const unsigned int sizes[] = { 1, 2, 64, 65, 128, 129, IB_STEWARD_MAX_CC_TABLE };
	const struct steward_cc_state *state;
	unsigned int i, n;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		begin(STEWARD_WIRE_IB);
		ASSERT_EQ(0, add_table(sizes[i], ""));
		state = finish();
		ASSERT_EQ((sizes[i] + 63) / 64, state->count);
		EXPECT_EQ(sizes[i], state->table_entries);

		for (n = 0; n < state->count * 64; n++) {
			const struct steward_cc_patch *patch = &state->patches[n / 64];

			ASSERT_EQ(n / 64, patch->span.modifier);
			ASSERT_EQ(sizes[i] - 1, get_unaligned_be16(send_over(patch, 0xff)));
			ASSERT_EQ(n < sizes[i] ? 0x4001 + n : 0,
				  get_unaligned_be16(sent + 4 + n % 64 * 2));
		}
	}
}

TEST(entries_past_the_limit_are_not_compared)
{
	const struct steward_cc_patch *patch;

	begin(STEWARD_WIRE_IB);
	add_table(3, "");
	patch = finish()->patches;
	memcpy(found, patch->value, patch->span.len);
	found[4 + 3 * 2] = 0xff;
	EXPECT_TRUE(steward_cc_patch_matches(patch, found));

	found[4 + 2 * 2] = 0xc0;
	EXPECT_FALSE(steward_cc_patch_matches(patch, found));
	EXPECT_EQ(1, steward_cc_patch_compare(patch, found, "is", &error));
	EXPECT_STREQ("table entry 2 is 3:3, not 1:3", error.text);
}

TEST(a_limit_that_differs_counts_once)
{
	const struct steward_cc_state *state;
	unsigned int i;

	begin(STEWARD_WIRE_IB);
	add_table(128, "");
	state = finish();
	for (i = 0; i < 2; i++) {
		memcpy(found, state->patches[i].value, state->patches[i].span.len);
		found[1] = 63;
		EXPECT_FALSE(steward_cc_patch_matches(&state->patches[i], found));
		EXPECT_EQ(!i, steward_cc_patch_compare(&state->patches[i], found, "is", &error));
		EXPECT_STREQ("table limit is 63, not 127", error.text);
	}
}

TEST(one_block_goes_with_the_limit_given)
{
	const struct steward_cc_state *state;

	begin(STEWARD_WIRE_IB);
	ASSERT_EQ(0, add_table(2, "block=3 limit=0"));
	state = finish();
	ASSERT_EQ(1, state->count);
	EXPECT_EQ(3, state->patches->span.modifier);
	EXPECT_EQ(194, state->table_entries);
	EXPECT_STREQ("00000000400140020000", hex(send_over(state->patches, 0xff), 10));
}

TEST(a_port_lies_in_its_own_block_and_slot)
{
	static const unsigned int ports[] = { 0, 31, 32, 33, 47, 48, 50, 254 };
	const struct steward_cc_state *state;
	unsigned int i, size, slot;
	char fields[64];

	for (size = 32; size <= 48; size += 16) {
		for (i = 0; i < ARRAY_SIZE(ports); i++) {
			begin_with_blocks_of(STEWARD_WIRE_IB, size);
			sprintf(fields, "port=%u valid=0 threshold=5", ports[i]);
			ASSERT_EQ(0, add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, fields));
			state = finish();
			ASSERT_EQ(1, state->count);
			EXPECT_EQ(ports[i] / size, state->patches->span.modifier);
			send_over(state->patches, 0xff);
			for (slot = 0; slot < size; slot++)
				ASSERT_EQ(slot == ports[i] % size ? 0x75ffffff : 0xffffffff,
					  get_unaligned_be32(sent + 4 * slot));
		}
	}
}

TEST(blocks_between_the_ports_named_are_left_alone)
{
	const struct steward_cc_state *state;

	begin(STEWARD_WIRE_IB);
	add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, "port=200 valid=1");
	add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, "port=1 valid=1");
	state = finish();
	ASSERT_EQ(2, state->count);
	EXPECT_EQ(0, state->patches[0].span.modifier);
	EXPECT_EQ(4, state->patches[1].span.modifier);
	EXPECT_EQ(200, state->last_port);
}

TEST(named_fields_make_the_control_map)
{
	const struct steward_cc_state *state;

	begin(STEWARD_WIRE_IB);
	add(IB_STEWARD_A_CC_STATE_SL, "sl=1 timer=150");
	add(IB_STEWARD_A_CC_STATE_SWITCH, "threshold=0 marking_rate=2");
	state = finish();
	ASSERT_EQ(2, state->count);

	EXPECT_FALSE(state->patches[0].whole);
	EXPECT_STREQ("00000014", hex(send_over(&state->patches[0], 0), 4));
	EXPECT_STREQ("0fffffffffff0002", hex(send_over(&state->patches[0], 0xff) + 68, 8));

	EXPECT_FALSE(state->patches[1].whole);
	EXPECT_STREQ("1111111311111111111111110096111111",
		     hex(send_over(&state->patches[1], 0x11), 17));
}

TEST(a_control_map_makes_the_attribute_whole)
{
	const struct steward_cc_state *state;
	const struct steward_cc_patch *ca;

	begin(STEWARD_WIRE_IB);
	add(IB_STEWARD_A_CC_STATE_SWITCH, "control_map=4 threshold=15 marking_rate=9");
	add(IB_STEWARD_A_CC_STATE_CA, "control_map=2");
	add(IB_STEWARD_A_CC_STATE_SL, "sl=0 min=7");
	state = finish();
	ca = &state->patches[1];

	EXPECT_STREQ("f000000000000009", hex(send_over(state->patches, 0xff) + 68, 8));
	EXPECT_EQ(1, steward_cc_patch_compare(state->patches, found, "is", &error));
	EXPECT_STREQ("switch packet_size is 255, not 0", error.text);

	EXPECT_STREQ("0000000200000000070000000000000000", hex(send_over(ca, 0xff), 17));
	EXPECT_EQ(5, steward_cc_patch_compare(ca, found, "is", &error));
	EXPECT_STREQ("ca port_control is 0xffff, not 0x0", error.text);
	found[0] = 0;
	found[1] = 0;
	EXPECT_EQ(4, steward_cc_patch_compare(ca, found, "reads back as", &error));
	EXPECT_STREQ("timer of sl 1 reads back as 65535, not 0", error.text);
}

TEST(masks_are_shown_whole)
{
	const struct steward_cc_patch *patch;
	char wanted[512];

	begin(STEWARD_WIRE_IB);
	add(IB_STEWARD_A_CC_STATE_SWITCH, "victim_mask=0-255");
	patch = finish()->patches;
	memset(found, 0, sizeof(found));
	found[4] = 0x80;
	EXPECT_EQ(1, steward_cc_patch_compare(patch, found, "reads back as", &error));
	sprintf(wanted, "switch victim_mask reads back as 0x8%063d, not 0x%s", 0,
		hex(patch->value + 4, 32));
	EXPECT_STREQ(wanted, error.text);
	EXPECT_EQ(NULL, memchr_inv(patch->value + 4, 0xff, 32));
}

TEST(the_key_goes_last_keeps_the_violations_and_is_never_quoted)
{
	const struct steward_cc_state *state;
	const struct steward_cc_patch *key;

	begin(STEWARD_WIRE_IB);
	add(IB_STEWARD_A_CC_STATE_KEY, "key=0x1122334455667788");
	add_table(1, "");
	state = finish();
	key = &state->patches[1];
	ASSERT_EQ(0x12, key->span.format->id);
	EXPECT_STREQ("112233445566778800000000ffff", hex(send_over(key, 0), 14));
	EXPECT_EQ(1, steward_cc_patch_compare(key, found, "reads back as", &error));
	EXPECT_STREQ("key reads back as another one", error.text);

	begin(STEWARD_WIRE_IB);
	add(IB_STEWARD_A_CC_STATE_KEY, "violations=0");
	EXPECT_STREQ("ffff0000", hex(send_over(finish()->patches, 0xff) + 10, 4));
}

#define REFUSED(call, err, words) do {		\
	begin(STEWARD_WIRE_IB);			\
	EXPECT_EQ(-(err), call);		\
	EXPECT_TRUE(strstr(error.text, words))	\
		TH_LOG("%s", error.text);	\
} while (0)

TEST(what_cannot_be_written_is_refused_by_name)
{
	REFUSED(add(IB_STEWARD_A_CC_STATE_SL, "sl=16 min=1"), ERANGE, "15");
	REFUSED(add(IB_STEWARD_A_CC_STATE_SL, "min=1"), EINVAL, "which sl");
	REFUSED(add(IB_STEWARD_A_CC_STATE_SL, "sl=1"), EINVAL, "no field of sl");
	REFUSED(add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, "port=255 valid=1"), ERANGE, "254");
	REFUSED(add(IB_STEWARD_A_CC_STATE_CA, "control_map=0x10000"), ERANGE, "control_map");
	REFUSED(add(IB_STEWARD_A_CC_STATE_INFO, "table_blocks=1"), EINVAL,
		"info cannot be written");
	REFUSED(add(IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO, "redirect_lid=1"), EINVAL,
		"redirect_lid cannot");
	REFUSED(add(IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO, "trap_lid=65536"), ERANGE, "trap_lid");
	REFUSED(add_table(0, ""), EINVAL, "needs entries");
	REFUSED(add_table(IB_STEWARD_MAX_CC_TABLE + 1, ""), E2BIG, "at most 16320");
	REFUSED(add_table(65, "block=0 limit=64"), E2BIG, "at most 64");
	REFUSED(add_table(1, "limit=0"), EINVAL, "go together");
	REFUSED(add_table(1, "block=255 limit=0"), ERANGE, "254");
}

static void add_random(const struct steward_cc_format *format, unsigned int index,
		       struct steward_record *record)
{
	unsigned int i;

	steward_record_init(record, format->item->schema);
	for (i = 0; i < format->item->count; i++) {
		const struct steward_place *place = &format->item->places[i];

		if (!i || random() & 1)
			steward_record_set(record, place->id,
					   random() & steward_bits_max(place->bits));
	}
	steward_record_set(record, format->attr->index_id, index);
	if (steward_cc_encode(encoder, format->attr->item.nest, record, &error))
		abort();
}

/* Every field named has its value afterwards, and every other one is as it was. */
TEST(seeded_patches_change_what_is_named_and_nothing_else)
{
	struct steward_record named, before, after;
	const struct steward_cc_format *format;
	const struct steward_cc_patch *patch;
	unsigned int round, index, i, id;

	srandom(4);
	for (round = 0; round < 2000; round++) {
		enum steward_wire wire = round & 1 ? STEWARD_WIRE_OPA : STEWARD_WIRE_IB;

		begin(wire);
		format = steward_cc_format(wire, round & 2 ? IB_STEWARD_CC_ATTRIBUTE_CA :
					   IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT);
		index = random() % (format->unit ? STEWARD_CC_MAX_PORT + 1 : format->items);
		add_random(format, index, &named);
		patch = finish()->patches;
		for (i = 0; i < patch->span.len; i++)
			found[i] = random();
		steward_cc_patch_apply(patch, found, sent);
		ASSERT_TRUE(steward_cc_patch_matches(patch, sent));

		for (i = 0; i < patch->span.count; i++) {
			size_t offset = steward_cc_item_offset(format, i);

			steward_record_init(&before, named.schema);
			steward_record_init(&after, named.schema);
			steward_layout_decode(format->item, found + offset, &before);
			steward_layout_decode(format->item, sent + offset, &after);
			steward_record_for_each(&after, id) {
				bool hit = patch->span.first + i == index &&
					   steward_record_has(&named, id);

				ASSERT_TRUE(steward_record_field_equal(hit ? &named : &before,
								       &after, id));
			}
		}
	}
}

TEST(the_largest_state_has_room)
{
	char fields[32];
	int port, count;

	begin_with_blocks_of(STEWARD_WIRE_IB, STEWARD_CC_PORTS_PER_OLD_BLOCK);
	for (port = 0; port <= STEWARD_CC_MAX_PORT; port++) {
		sprintf(fields, "port=%d valid=1", port);
		add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, fields);
	}
	add(IB_STEWARD_A_CC_STATE_CLASS_PORT_INFO, "trap_lid=1");
	add(IB_STEWARD_A_CC_STATE_KEY, "lease=1");
	add(IB_STEWARD_A_CC_STATE_SWITCH, "threshold=1");
	add(IB_STEWARD_A_CC_STATE_CA, "port_control=1");
	add_table(IB_STEWARD_MAX_CC_TABLE, "");
	count = finish()->count;
	EXPECT_EQ(255 + 8 + 4, count);
	EXPECT_LE(count, STEWARD_CC_MAX_PATCHES);
}

TEST_HARNESS_MAIN
