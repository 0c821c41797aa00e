// SPDX-License-Identifier: GPL-2.0-only
/* Filters: their fields, their bytes, and the matcher against a plain reference. */
#include <kselftest_harness.h>

#include "kernel/mad/inform.h"
#include "userspace/cmd/filter.h"

#define FILTER(name)	IB_STEWARD_A_FILTER_##name
#define ROUNDS		200000

static struct steward_error error;

static int make(struct steward_filter *filter, const char *text)
{
	struct steward_record record;
	char line[256], *word;

	snprintf(line, sizeof(line), "%s", text);
	steward_record_init(&record, &steward_filter_schema);
	for (word = strtok(line, " "); word; word = strtok(NULL, " "))
		filter_parse(&record, word);
	return steward_filter_from_record(filter, &record, &error);
}

static const char *ib_hex(const char *text, bool subscribe)
{
	static char hex[2 * STEWARD_INFORM_MAX_SIZE + 1];
	u8 bytes[STEWARD_INFORM_MAX_SIZE];
	struct steward_filter filter;
	size_t i;

	if (make(&filter, text))
		return error.text;
	steward_inform_encode(STEWARD_WIRE_IB, &filter, subscribe, STEWARD_RESPONSE_TIME, bytes);
	for (i = 0; i < steward_inform_size(STEWARD_WIRE_IB); i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	return hex;
}

TEST(bytes_on_infiniband)
{
	EXPECT_STREQ("00000000000000000000000000000000ffff000000000101ffffffff0000011200ffffff",
		     ib_hex("", true));
	/* A single LID needs its end, and an unsubscription its QP. */
	EXPECT_STREQ("000000000000000000000000000000001234123400000100000100810000011200000002",
		     ib_hex("issuer_lid=0x1234 trap=129 type=urgent producer=switch", false));
	EXPECT_STREQ("fe800000000000000000000000000042ffff000000000001ffff5678000001120002c901",
		     ib_hex("issuer_gid=fe80::42 vendor_id=0x02c901 device_id=0x5678", true));
}

TEST(contradictions_are_refused)
{
	static const char *const cases[][2] = {
		{ "trap=64 vendor_id=1", "one filter cannot do both" },
		{ "generic=0 producer=hca", "one filter cannot do both" },
		{ "generic=1 device_id=1", "one filter cannot do both" },
		{ "issuer_gid=fe80::1 issuer_lid=1", "not both" },
		{ "issuer_lid_end=4", "needs an issuer_lid" },
		{ "issuer_lid=5-4", "issuer_lid_end 4 is below issuer_lid 5" },
		{ "type=128", "type" },
	};
	struct steward_filter filter;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_NE(0, make(&filter, cases[i][0])) TH_LOG("%s", cases[i][0]);
		EXPECT_NE(NULL, strstr(error.text, cases[i][1])) TH_LOG("%s", error.text);
	}
}

TEST(lids_must_exist_on_the_wire)
{
	struct steward_filter filter;

	ASSERT_EQ(0, make(&filter, "issuer_lid=1-0xbfff"));
	EXPECT_EQ(0, steward_filter_check(&filter, STEWARD_WIRE_IB, &error));
	ASSERT_EQ(0, make(&filter, "issuer_lid=0x12345"));
	EXPECT_EQ(-ERANGE, steward_filter_check(&filter, STEWARD_WIRE_IB, &error));
	EXPECT_EQ(0, steward_filter_check(&filter, STEWARD_WIRE_OPA, &error));
	ASSERT_EQ(0, make(&filter, "issuer_lid=0-5"));
	EXPECT_EQ(-ERANGE, steward_filter_check(&filter, STEWARD_WIRE_OPA, &error));
}

TEST(one_meaning_has_one_form)
{
	struct steward_filter a, b;

	ASSERT_EQ(0, make(&a, "issuer_lid=3"));
	ASSERT_EQ(0, make(&b, "issuer_lid=3-3 generic=1 trap=65535 type=65535 producer=0xffffff"));
	EXPECT_TRUE(steward_filter_equal(&a, &b));
	ASSERT_EQ(0, make(&b, "issuer_lid=3-4"));
	EXPECT_FALSE(steward_filter_equal(&a, &b));
}

/* Where the fields of an InformInfo and of a Notice lie, in bytes. */
static const struct {
	int lid_len, lid_end, generic, type, number, producer;
	int issuer_lid, issuer_gid;
} at[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = { 2, 18, 22, 24, 26, 33, 6, 64 },
	[STEWARD_WIRE_OPA] = { 4, 20, 24, 26, 30, 37, 8, 16 },
};

static bool all_are(const u8 *bytes, u8 value, size_t len)
{
	return !memchr_inv(bytes, value, len);
}

static bool wild_or_same(const u8 *wanted, const u8 *got, size_t len)
{
	return all_are(wanted, 0xff, len) || !memcmp(wanted, got, len);
}

/* The SA's rules, on nothing but the bytes of the two attributes. */
static bool reference(enum steward_wire wire, const u8 *info, const u8 *notice)
{
	const u8 type[2] = { 0, notice[0] & 0x7f };
	const u8 *lid = notice + at[wire].issuer_lid;
	int lid_len = at[wire].lid_len;

	if (!all_are(info, 0, 16)) {
		if (memcmp(info, notice + at[wire].issuer_gid, 16))
			return false;
	} else if (!all_are(info + 16, 0xff, lid_len)) {
		if (memcmp(lid, info + 16, lid_len) < 0 ||
		    memcmp(lid, info + at[wire].lid_end, lid_len) > 0)
			return false;
	}
	return info[at[wire].generic] == notice[0] >> 7 &&
	       wild_or_same(info + at[wire].type, type, 2) &&
	       wild_or_same(info + at[wire].number, notice + 4, 2) &&
	       wild_or_same(info + at[wire].producer, notice + 1, 3);
}

/* Few values, so that matches and near misses are both common. */
#define PICK(...) pick((u32[]){ __VA_ARGS__ }, ARRAY_SIZE(((u32[]){ __VA_ARGS__ })))

static u32 pick(const u32 *values, size_t count)
{
	return values[random() % count];
}

static u32 some_lid(enum steward_wire wire)
{
	return PICK(1, 2, 0x100, 0xbfff) + (wire == STEWARD_WIRE_OPA ? PICK(0, 0x10000) : 0);
}

static void some_gid(u8 *gid)
{
	memset(gid, 0, STEWARD_GID_LEN);
	gid[PICK(0, 15)] = PICK(0, 1, 1);
}

static void maybe_set(struct steward_record *record, unsigned int id, u32 value)
{
	if (random() % 2)
		steward_record_set(record, id, value);
}

static void some_filter(enum steward_wire wire, struct steward_record *record)
{
	u32 one = some_lid(wire), other = some_lid(wire);
	bool generic = random() % 2;
	u8 gid[STEWARD_GID_LEN];

	steward_record_init(record, &steward_filter_schema);
	steward_record_set(record, FILTER(GENERIC), generic);
	maybe_set(record, FILTER(TYPE), PICK(0, 1, 0x7f, 0xffff));
	maybe_set(record, generic ? FILTER(TRAP) : FILTER(DEVICE_ID), PICK(0, 129, 0x8100, 0xffff));
	maybe_set(record, generic ? FILTER(PRODUCER) : FILTER(VENDOR_ID),
		  PICK(1, 0x10001, 0xffff, 0xffffff));
	switch (random() % 3) {
	case 0:
		some_gid(gid);
		steward_record_set_bytes(record, FILTER(ISSUER_GID), gid, sizeof(gid));
		break;
	case 1:
		steward_record_set(record, FILTER(ISSUER_LID), min(one, other));
		maybe_set(record, FILTER(ISSUER_LID_END), max(one, other));
		break;
	}
}

static void some_notice(enum steward_wire wire, u8 *notice)
{
	u32 lid = some_lid(wire) + PICK(0, 0, 1, -1);
	size_t i;

	for (i = 0; i < STEWARD_NOTICE_MAX_SIZE; i++)
		notice[i] = random();
	put_unaligned_be32(PICK(1, 0x10001, 0xffff, 0xffffff), notice);
	notice[0] = PICK(0, 0x80) | PICK(0, 1, 0x7f);
	put_unaligned_be16(PICK(0, 129, 0x8100, 0xffff), notice + 4);
	if (wire == STEWARD_WIRE_OPA)
		put_unaligned_be32(lid, notice + at[wire].issuer_lid);
	else
		put_unaligned_be16(lid, notice + at[wire].issuer_lid);
	some_gid(notice + at[wire].issuer_gid);
}

TEST(matcher_agrees_with_the_reference)
{
	u8 info[STEWARD_INFORM_MAX_SIZE], bytes[STEWARD_NOTICE_MAX_SIZE];
	struct steward_record record, notice;
	struct steward_filter filter;
	unsigned int round, matches = 0;

	srandom(6);
	for (round = 0; round < ROUNDS; round++) {
		enum steward_wire wire = round % STEWARD_WIRES;
		bool expected;

		some_filter(wire, &record);
		some_notice(wire, bytes);
		ASSERT_EQ(0, steward_filter_from_record(&filter, &record, NULL));
		steward_inform_encode(wire, &filter, true, STEWARD_RESPONSE_TIME, info);
		steward_notice_decode(wire, bytes, &notice);
		expected = reference(wire, info, bytes);
		ASSERT_EQ(expected, steward_filter_match(&filter, &notice))
			TH_LOG("round %u", round);
		matches += expected;
	}
	EXPECT_GT(matches, ROUNDS / 20);
	EXPECT_LT(matches, ROUNDS / 2);
}

TEST(filters_survive_a_round_trip)
{
	struct steward_filter filter, again;
	struct steward_record record;
	unsigned int round;

	srandom(7);
	for (round = 0; round < ROUNDS / 10; round++) {
		some_filter(round % STEWARD_WIRES, &record);
		ASSERT_EQ(0, steward_filter_from_record(&filter, &record, NULL));
		steward_filter_to_record(&filter, &record);
		ASSERT_EQ(0, steward_filter_from_record(&again, &record, NULL));
		ASSERT_EQ(0, memcmp(&filter, &again, sizeof(filter)));
	}
}

TEST_HARNESS_MAIN
