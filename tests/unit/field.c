// SPDX-License-Identifier: GPL-2.0-only
/* Records, layouts, and values as text. */
#include <kselftest_harness.h>

#include "kernel/mad/layout.h"
#include "userspace/lib/format.h"

enum { COUNT = 1, GUID, FLAG, COLOUR, SLS, PORTS, DELAY, GID, DATA, LABEL, KEY };

static const struct steward_name colours[] = { { 1, "red" }, { 2, "light_blue" }, {} };

static const struct steward_field fields[] = {
	[COUNT] = STEWARD_FIELD("count", 16, UINT),
	[GUID] = STEWARD_FIELD("guid", 64, HEX),
	[FLAG] = STEWARD_FIELD("a_flag", 1, BOOL),
	[COLOUR] = STEWARD_FIELD("colour", 3, NAMED, .names = colours),
	[SLS] = STEWARD_FIELD("sls", 20, BITMAP),
	[PORTS] = STEWARD_FIELD("ports", 256, BITMAP),
	[DELAY] = STEWARD_FIELD("delay", 16, DELAY),
	[GID] = STEWARD_FIELD("gid", 128, GID),
	[DATA] = STEWARD_FIELD("data", 96, BYTES),
	[LABEL] = STEWARD_FIELD("label", 80, TEXT),
	[KEY] = STEWARD_FIELD("key", 64, HEX, .secret = true),
};

static const struct steward_schema schema = STEWARD_SCHEMA("sample", fields);

/* Narrower than the schema, as InfiniBand is. */
static const struct steward_place places[] = {
	STEWARD_PLACE(FLAG, 0, 0, 1),
	STEWARD_PLACE(COUNT, 0, 3, 10),
	STEWARD_PLACE(GUID, 2, 0, 64),
	STEWARD_PLACE(PORTS, 10, 0, 128),
	STEWARD_PLACE(DATA, 26, 0, 80),
};

static const struct steward_layout layout = STEWARD_LAYOUT(schema, places, 36);

/* Each test runs in a process of its own. */
static struct steward_record values = { .schema = &schema };
static struct steward_error error;

static int assign(const char *word)
{
	return steward_text_assignment(&values, word, &error);
}

TEST(values_read_back)
{
	static const struct {
		const char *word;
		unsigned int id;
		const char *shown;
	} cases[] = {
		{ "count=65535", COUNT, "65535" },
		{ "COUNT=0X1f", COUNT, "31" },
		{ "count=010", COUNT, "10" },
		{ "guid=18446744073709551615", GUID, "0xffffffffffffffff" },
		{ "a-flag=On", FLAG, "1" },
		{ "a_flag=0", FLAG, "0" },
		{ "colour=light-blue", COLOUR, "light_blue" },
		{ "colour=7", COLOUR, "7" },
		{ "sls=all", SLS, "0-19" },
		{ "sls=19,0,2-3", SLS, "0,2-3,19" },
		{ "sls=0x80001", SLS, "0,19" },
		{ "ports=0x1ffffffffe", PORTS, "1-36" },
		{ "ports=255,0", PORTS, "0,255" },
		{ "ports=none", PORTS, "none" },
		{ "delay=3:16383", DELAY, "3:16383" },
		{ "gid=FE80:0::1", GID, "fe80::1" },
		{ "data=0x00Ff", DATA, "00ff" },
		{ "label=ten  bytes", LABEL, "ten  bytes" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *shown;

		steward_record_init(&values, &schema);
		ASSERT_EQ(0, assign(cases[i].word))
			TH_LOG("%s: %s", cases[i].word, error.text);
		shown = format_field(&values, cases[i].id);
		EXPECT_STREQ(cases[i].shown, shown);
		free(shown);
	}
}

TEST(bad_values_are_refused_by_name)
{
	static const struct {
		const char *word;
		int err;
		const char *words;
	} cases[] = {
		{ "count=70000", -ERANGE, "count 70000 is too large: the limit is 65535" },
		{ "count=18446744073709551617", -ERANGE, "the limit is 65535" },
		{ "count=-1", -EINVAL, "count takes a number from 0 to 65535, not '-1'" },
		{ "count=1x", -EINVAL, "not '1x'" },
		{ "count=", -EINVAL, "not ''" },
		{ "count=0x", -EINVAL, "not '0x'" },
		{ "count= 1", -EINVAL, "not ' 1'" },
		{ "guid=0x10000000000000000", -ERANGE, "the limit is 0xffffffffffffffff" },
		{ "a_flag=2", -ERANGE, "the limit is 1" },
		{ "colour=re", -EINVAL, "one of red, light_blue, not 're'" },
		{ "sls=20", -ERANGE, "the limit is 19" },
		{ "sls=0x100000", -ERANGE, "the limit is 19" },
		{ "sls=3-1", -EINVAL, "sls takes a list" },
		{ "sls=1,", -EINVAL, "sls takes a list" },
		{ "ports=0x00000000000000000000000000000000000000000000000000000000000000001",
		  -ERANGE, "64 hex digits" },
		{ "delay=4:0", -ERANGE, "the shift is too large: the limit is 3" },
		{ "delay=0:16384", -ERANGE, "the multiplier is too large: the limit is 16383" },
		{ "delay=1", -EINVAL, "shift:multiplier" },
		{ "delay=1:2:3", -EINVAL, "shift:multiplier" },
		{ "gid=fe80", -EINVAL, "gid takes a GID" },
		{ "data=123", -EINVAL, "pairs of hex digits" },
		{ "data=00112233445566778899aabbcc", -ERANGE, "the limit is 12 bytes" },
		{ "label=eleven byte", -EINVAL, "at most 10" },
		{ "coun=1", -EINVAL, "sample has no field 'coun'" },
		{ "count", -EINVAL, "expected NAME=VALUE" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].err, assign(cases[i].word))
			TH_LOG("%s", cases[i].word);
		EXPECT_NE(NULL, strstr(error.text, cases[i].words))
			TH_LOG("%s: %s", cases[i].word, error.text);
		EXPECT_EQ(0, values.present);
	}
}

TEST(a_field_is_given_once)
{
	ASSERT_EQ(0, assign("count=1"));
	EXPECT_EQ(-EINVAL, assign("count=2"));
	EXPECT_EQ(1, steward_record_get(&values, COUNT));
}

TEST(a_key_is_never_quoted_or_kept)
{
	EXPECT_EQ(-EINVAL, assign("key=0x5ec7e7z"));
	EXPECT_EQ(NULL, strstr(error.text, "5ec7e7"));

	ASSERT_EQ(0, assign("key=0x5ec7e7"));
	ASSERT_EQ(0, assign("count=1"));
	steward_record_drop_secrets(&values);
	EXPECT_EQ(BIT(COUNT), values.present);
	EXPECT_EQ(0, steward_record_get(&values, KEY));
}

TEST(encoding_touches_only_what_is_present)
{
	u8 wire[36], mask[36] = {};

	memset(wire, 0xff, sizeof(wire));
	ASSERT_EQ(0, assign("count=0x201"));
	ASSERT_EQ(0, assign("ports=0,127"));
	ASSERT_EQ(0, steward_layout_encode(&layout, &values, wire, mask, NULL));

	EXPECT_EQ(0, memcmp(wire, "\xf0\x0f\xff\xff\xff\xff\xff\xff\xff\xff\x80\0", 12));
	EXPECT_EQ(0, memcmp(wire + 24, "\0\x01\xff", 3));
	EXPECT_EQ(0, memcmp(mask, "\x1f\xf8\0\0\0\0\0\0\0\0\xff", 11));
	EXPECT_EQ(0, memcmp(mask + 25, "\xff\0", 2));
}

TEST(a_narrow_wire_refuses_what_it_would_cut)
{
	static const char *const words[] = {
		"count=1024", "ports=128", "data=00112233445566778899aa"
	};
	u8 wire[36] = {};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		steward_record_init(&values, &schema);
		ASSERT_EQ(0, assign("a_flag=1"));
		ASSERT_EQ(0, assign(words[i]));
		EXPECT_EQ(-ERANGE, steward_layout_encode(&layout, &values, wire, NULL, &error));
		EXPECT_EQ(0, strncmp(error.text, words[i], 4));
		EXPECT_EQ(NULL, memchr_inv(wire, 0, sizeof(wire)));
	}
}

TEST(random_wires_survive_decoding_and_encoding)
{
	srandom(1);
	for (int round = 0; round < 1000; round++) {
		u8 wire[36], again[36] = {}, mask[36] = {};

		for (size_t i = 0; i < sizeof(wire); i++)
			wire[i] = random();
		steward_layout_decode(&layout, wire, &values);
		ASSERT_EQ(0, steward_layout_encode(&layout, &values, again, mask, NULL));
		ASSERT_EQ(0, memcmp(mask, "\x9f\xf8\xff", 3));
		for (size_t i = 0; i < sizeof(wire); i++)
			ASSERT_EQ(wire[i] & mask[i], again[i]);
	}
}

TEST(netlink_payloads_are_checked)
{
	const u32 large = 65536;
	const u64 wide = 1;

	EXPECT_EQ(-ERANGE, steward_record_load(&values, COUNT, &large, 4, NULL));
	EXPECT_EQ(-EINVAL, steward_record_load(&values, COUNT, &wide, 8, NULL));
	EXPECT_EQ(-EINVAL, steward_record_load(&values, GUID, &large, 4, NULL));
	EXPECT_EQ(-EINVAL, steward_record_load(&values, GID, &wide, 8, NULL));
	EXPECT_EQ(-EINVAL, steward_record_load(&values, 0, &large, 4, NULL));
	EXPECT_EQ(-EINVAL, steward_record_load(&values, 200, &large, 4, NULL));
	EXPECT_EQ(0, values.present);
	EXPECT_EQ(0, steward_record_load(&values, GUID, &wide, 8, NULL));
	EXPECT_EQ(1, steward_record_get(&values, GUID));
}

TEST(bits_match_a_bit_by_bit_reference)
{
	srandom(2);
	for (int round = 0; round < 10000; round++) {
		unsigned int offset = random() % 64, bits = random() % 64 + 1;
		u64 value = ((u64)random() << 33 ^ random()) & steward_bits_max(bits);
		u8 wire[16], expected[16];

		for (size_t i = 0; i < sizeof(wire); i++)
			wire[i] = random();
		memcpy(expected, wire, sizeof(wire));
		for (unsigned int i = 0; i < bits; i++) {
			u8 bit = 0x80 >> (offset + i) % 8, *byte = &expected[(offset + i) / 8];

			*byte = value >> (bits - 1 - i) & 1 ? *byte | bit : *byte & ~bit;
		}

		steward_bits_put(wire, offset, bits, value);
		ASSERT_EQ(0, memcmp(expected, wire, sizeof(wire)));
		ASSERT_EQ(value, steward_bits_get(wire, offset, bits));
	}
}

TEST(text_from_outside_stays_text)
{
	char *terminal = format_escaped("a\033[2J\n\xc2\x9b\xc3\xa9\xff\xed\xa0\x80");
	char *json = format_utf8("\n\xc3\xa9\xc0\x80");

	EXPECT_STREQ("a\\x1b[2J\\x0a\\xc2\\x9b\xc3\xa9\\xff\\xed\\xa0\\x80", terminal);
	EXPECT_STREQ("\n\xc3\xa9\\xc0\\x80", json);
	free(terminal);
	free(json);
}

TEST_HARNESS_MAIN
