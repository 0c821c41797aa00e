// SPDX-License-Identifier: GPL-2.0-only
/* The notice codec, against bytes laid out from OpenSM's ib_mad_notice_attr_t. */
#include <kselftest_harness.h>

#include "kernel/schema/text.h"
#include "kernel/mad/notice.h"
#include "kernel/schema/trap.h"

#define ID(name)	IB_STEWARD_A_NOTICE_##name
#define IB		STEWARD_WIRE_IB
#define OPA		STEWARD_WIRE_OPA
#define GID1		"fe800000000000001112131415161718"
#define GID2		"fe800000000000002122232425262728"
#define GIDS		"gid1=fe80::1112:1314:1516:1718 gid2=fe80::2122:2324:2526:2728"
#define PACKET		"lid1=0x0102 lid2=0x0304 pkey=0x8005 qp1=0x060708 qp2=0x090a0b " GIDS
#define CC_OFFENDER	"cc_key=0x3132333435363738 gid=fe80::1112:1314:1516:1718"
#define SMP_TAIL	"modifier=0x05060708 mkey=0x1112131415161718 hops=3 path=210023"

static struct steward_error error;
static struct steward_trap_request request;
static struct steward_record *const notice = &request.notice;

static int parse(const char *text)
{
	char line[512];

	snprintf(line, sizeof(line), "%s", text);
	return steward_trap_parse_line(&request, line, &error);
}

/* Without trailing zero bytes; or why it was refused. */
static const char *encoded(enum steward_wire wire)
{
	static char hex[2 * STEWARD_NOTICE_MAX_SIZE + 1];
	size_t len = steward_notice_size(wire);
	u8 bytes[STEWARD_NOTICE_MAX_SIZE];

	if (steward_notice_encode(wire, notice, bytes, &error))
		return error.text;
	while (len && !bytes[len - 1])
		len--;
	hex[0] = '\0';
	for (size_t i = 0; i < len; i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	return hex;
}

static const char *encoded_line(enum steward_wire wire, const char *line)
{
	return parse(line) ? error.text : encoded(wire);
}

static void decode(enum steward_wire wire, const char *hex)
{
	u8 bytes[STEWARD_NOTICE_MAX_SIZE] = {};

	for (size_t i = 0; hex[2 * i]; i++)
		bytes[i] = hex_to_bin(hex[2 * i]) << 4 | hex_to_bin(hex[2 * i + 1]);
	steward_notice_decode(wire, bytes, notice);
}

static const struct {
	const char *line;
	const char *header;
	const char *details;
} samples[] = {
	{ "0 lid=0x0102 method=set cc_attribute=0x17 modifier=0x03040506 qp=0x070809 " CC_OFFENDER,
	  "80000000000000000000", "010202000017000003040506000708093132333435363738" GID1 },
	{ "64 type=subnet_management producer=class_manager gid=fe80::1112:1314:1516:1718",
	  "83000004004000000000", "000000000000" GID1 },
	{ "68 component_mask=0x0102030405060708 wait_for_repath=1 data=aabb",
	  "80000000004400000000", "010203040506070880aabb" },
	{ "69 component_mask=0x0102030405060708 data=aabb",
	  "80000000004500000000", "0102030405060708aabb" },
	{ "128 type=urgent producer=switch issuer_lid=0x0304 lid=0x0102",
	  "81000002008003040000", "0102" },
	{ "129 toggle=1 count=0x1234 lid=0x0102 port=3", "80000000008100009234", "0000010203" },
	{ "130 255", "80000000008200000000", "00000000ff" },
	{ "131 count=32767 port=1", "80000000008300007fff", "0000000001" },
	{ "144 lid=0x0102 other_local_changes=1 capability_mask=0x03040506 capability_mask2=0x0708",
	  "80000000009000000000", "0000010200010304050600000708" },
	{ "node_desc_change", "80000000009000000000", "000000000000000000000001" },
	{ "link_width_enabled_change", "80000000009000000000", "000000000000000000000002" },
	{ "link_speed_enabled_change", "80000000009000000000", "000000000000000000000004" },
	{ "sm_priority_change", "80000000009000000000", "000000000000000000000008" },
	{ "hierarchy_info_change", "80000000009000000000", "000000000000000000000010" },
	{ "capability_mask2_change", "80000000009000000000", "000000000000000000000020" },
	{ "145 lid=0x0102 sys_image_guid=0x1112131415161718",
	  "80000000009100000000", "0000010200001112131415161718" },
	{ "mkey_dr lid=0x0102 dr_slid=0x0304 method=set attribute=sm_info " SMP_TAIL,
	  "80000000010000000000", "000001020304020000200506070811121314151617180083210023" },
	{ "mkey_lid truncated=1 hops=63",
	  "80000000010000000000", "00000000000000000000000000000000000000000000007f" },
	{ "257 sl=15 " PACKET,
	  "80000000010100000000", "00000102030400008005f006070800090a0b" GID1 GID2 },
	{ "258 qkey=0x01020304 sl=1", "80000000010200000000", "0000000000000102030410" },
	{ "259 valid=0xff00 sl=9 lid=0x0c0d port=14 " PACKET,
	  "80000000010300000000", "ff000102030480059006070800090a0b" GID1 GID2 "0c0d0e" },
	{ "vendor type=info vendor_id=0x0002c9 device_id=0x101b data=00c0ffee",
	  "040002c9101b00000000", "00c0ffee" },
};

TEST(each_trap_has_opensms_layout)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		struct steward_record given;
		char expected[256];
		unsigned int id;

		snprintf(expected, sizeof(expected), "%s%s", samples[i].header, samples[i].details);
		EXPECT_STREQ(expected, encoded_line(IB, samples[i].line));

		given = *notice;
		decode(IB, expected);
		steward_record_for_each(notice, id)
			EXPECT_TRUE(steward_record_field_equal(&given, notice, id));
		EXPECT_EQ(0, given.present & ~notice->present);
	}
}

TEST(issuer_gid_follows_what_an_smp_holds)
{
	const char *hex = encoded_line(IB, "129 issuer_gid=fe80::1112:1314:1516:1718");

	EXPECT_STREQ(GID1, hex + 2 * STEWARD_NOTICE_SMP_SIZE);
}

TEST(unknown_traps_are_kept_as_data)
{
	decode(IB, "8400000112340007000000beef");
	EXPECT_EQ(NULL, steward_notice_kind_of(notice));
	EXPECT_EQ(0x1234, steward_record_get(notice, ID(TRAP)));
	EXPECT_EQ(3, steward_record_get(notice, ID(DATA)));
	EXPECT_STREQ("8400000112340007000000beef", encoded(IB));

	/* InfiniBand has no trap 2048. */
	decode(IB, "8100000208000007000001");
	EXPECT_FALSE(steward_record_has(notice, ID(LID)));
	EXPECT_EQ(1, steward_record_bytes(notice, ID(DATA))[0]);
}

TEST(no_key_outlives_dropping_the_secrets)
{
	static const char *const lines[] = {
		"256 mkey=0x5a5a5a5a5a5a5a5a", "258 qkey=0x5a5a5a5a", "0 cc_key=0x5a5a5a5a5a5a5a5a",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		decode(IB, encoded_line(IB, lines[i]));
		EXPECT_NE(NULL, strstr(encoded(IB), "5a5a5a5a"));
		steward_record_drop_secrets(notice);
		EXPECT_EQ(NULL, strstr(encoded(IB), "5a"));
	}
}

TEST(bad_lines_are_refused_by_name)
{
	static const struct {
		enum steward_wire wire;
		const char *line;
		const char *words;
	} bad[] = {
		{ IB, " \t", "no trap is named" },
		{ IB, "127", "unknown trap '127'" },
		{ IB, "65665", "unknown trap '65665'" },
		{ IB, "129x", "unknown trap '129x'" },
		{ IB, "local_link", "unknown trap 'local_link'" },
		{ IB, "mkey=0x77", "unknown trap 'mkey';" },
		{ IB, "129 port=256", "255" },
		{ IB, "129 256", "255" },
		{ IB, "129 port=", "port" },
		{ IB, "129 port=-1", "port" },
		{ IB, "129 1 2", "NAME=VALUE" },
		{ IB, "129 trap=130", "given twice" },
		{ IB, "129 forced", "forced" },
		{ IB, "129 count=32768", "32767" },
		{ IB, "129 lid=65536", "lid is too large: the limit is 65535" },
		{ IB, "129 sl=1", "trap 129 has no field sl" },
		{ IB, "144 3", "trap 144 has no field port" },
		{ IB, "257 sl=16", "sl is too large: the limit is 15" },
		{ OPA, "257 sl=32", "31" },
		{ IB, "259 pkey=0x10000", "pkey is too large" },
		{ IB, "256 attribute=port", "attribute" },
		{ IB, "256 path=" GID1 GID2, "30 bytes" },
		{ IB, "vendor data=" GID1 GID2 GID1 GID2, "54 bytes" },
		{ IB, "vendor producer=hca", "a vendor notice has no field producer" },
		{ IB, "link_width_downgrade_change", "link_width_downgrade_change on InfiniBand" },
		{ OPA, "sm_priority_change", "sm_priority_change on Omni-Path" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		const char *said = encoded_line(bad[i].wire, bad[i].line);

		EXPECT_TRUE(said == error.text && strstr(said, bad[i].words))
			TH_LOG("'%s' gave '%s'", bad[i].line, said);
	}
}

TEST(words_may_come_in_any_order)
{
	ASSERT_EQ(0, parse("  Local-Link-Integrity \t force  port=0x10 "));
	EXPECT_TRUE(request.force);
	EXPECT_EQ(129, steward_record_get(notice, ID(TRAP)));
	EXPECT_EQ(16, steward_record_get(notice, ID(PORT)));
	ASSERT_EQ(0, parse("0x81"));
	EXPECT_FALSE(request.force);
}

TEST(filters_may_name_any_number)
{
	u16 trap;

	EXPECT_EQ(0, steward_trap_number("4660", &trap, &error));
	EXPECT_EQ(4660, trap);
	EXPECT_EQ(0, steward_trap_number("mkey_dr", &trap, &error));
	EXPECT_EQ(256, trap);
	EXPECT_EQ(-EINVAL, steward_trap_number("vendor", &trap, &error));
}

static const char *translated(enum steward_wire from, const char *line)
{
	enum steward_wire to = from == IB ? OPA : IB;

	decode(from, encoded_line(from, line));
	return steward_notice_translate(notice, from, to, &error) ? error.text : encoded(to);
}

TEST(equivalents_translate_both_ways)
{
	static const char *const pairs[][STEWARD_WIRES] = {
		{ "129 issuer_lid=0xbfff lid=7 port=3", "129 issuer_lid=0xbfff lid=7 port=3" },
		{ "65 gid=fe80::1", "65 gid=fe80::1" },
		{ "node_desc_change other_local_changes=1", "node_desc_change" },
		{ "144 capability_mask=2", "144 capability_mask=2" },
		{ "256 dr_slid=0xffff mkey=1 path=01", "256 dr_slid=0xffffffff mkey=1 path=01" },
		{ "257 lid2=0xc001 sl=15 " GIDS, "257 lid2=0xf0000001 sl=15 " GIDS },
		{ "259 pkey=1 qp1=2", "259 pkey=1 qp1=2" },
		{ "vendor vendor_id=1 data=0102", "vendor vendor_id=1 data=0102" },
	};
	char expected[256];

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		snprintf(expected, sizeof(expected), "%s", encoded_line(OPA, pairs[i][OPA]));
		EXPECT_STREQ(expected, translated(IB, pairs[i][IB]));
		snprintf(expected, sizeof(expected), "%s", encoded_line(IB, pairs[i][IB]));
		EXPECT_STREQ(expected, translated(OPA, pairs[i][OPA]));
	}

	/* Without other_local_changes a flag means nothing. */
	snprintf(expected, sizeof(expected), "%s", encoded_line(OPA, "144"));
	EXPECT_STREQ(expected, translated(IB, "node_desc_change"));
}

TEST(translation_never_cuts)
{
	static const struct {
		enum steward_wire from;
		const char *line;
		const char *words;
	} bad[] = {
		{ OPA, "129 lid=0x10001", "lid 65537 has no equivalent on InfiniBand" },
		{ OPA, "129 issuer_lid=0xc000", "issuer_lid 49152 has no equivalent" },
		{ OPA, "257 lid2=0xf0003fff", "lid2" },
		{ OPA, "257 sl=16", "sl is too large" },
		{ OPA, "link_width_downgrade_change", "link_width_downgrade_change" },
		{ OPA, "144 capability_mask3=8", "capability_mask3" },
		{ OPA, "2048", "trap 2048 has no equivalent" },
		{ OPA, "vendor data=" GID1 GID2 GID1 GID2, "54 bytes" },
		{ IB, "sm_priority_change other_local_changes=1", "sm_priority_change" },
		{ IB, "259 port=1", "no field port on Omni-Path" },
		{ IB, "68", "trap 68 has no equivalent" },
		{ IB, "0", "trap 0 has no equivalent" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		const char *said = translated(bad[i].from, bad[i].line);
		char after[256];

		EXPECT_TRUE(said == error.text && strstr(said, bad[i].words))
			TH_LOG("'%s' gave '%s'", bad[i].line, said);
		snprintf(after, sizeof(after), "%s", encoded(bad[i].from));
		EXPECT_STREQ(after, encoded_line(bad[i].from, bad[i].line));
	}
}

TEST(random_notices_survive_a_round_trip)
{
	srandom(129);
	for (int round = 0; round < 200; round++) {
		for (const struct steward_notice_kind *kind = steward_notice_kinds; kind->name;
		     kind++) {
			enum steward_wire wire = round % STEWARD_WIRES;
			u8 bytes[STEWARD_NOTICE_MAX_SIZE];
			struct steward_record again;

			for (size_t i = 0; i < sizeof(bytes); i++)
				bytes[i] = random();
			steward_bits_put(bytes, 0, 1, kind->generic);
			put_unaligned_be16(kind->trap, bytes + 4);

			steward_notice_decode(wire, bytes, notice);
			ASSERT_EQ(kind, steward_notice_kind_of(notice));
			ASSERT_EQ(0, steward_notice_encode(wire, notice, bytes, &error));
			steward_notice_decode(wire, bytes, &again);
			ASSERT_EQ(0, memcmp(notice, &again, sizeof(again)));
		}
	}
}

TEST(each_kind_lists_the_fields_that_its_layouts_have)
{
	for (const struct steward_notice_kind *kind = steward_notice_kinds; kind->name; kind++) {
		for (int wire = 0; wire < STEWARD_WIRES; wire++) {
			const struct steward_layout *headers = steward_notice_headers[wire];
			u64 header = steward_layout_ids(&headers[kind->generic]);
			u64 details = steward_layout_ids(steward_notice_details(kind, wire));

			EXPECT_EQ(header, steward_notice_header_ids(kind->generic));
			if (steward_notice_ids(kind, wire)) {
				EXPECT_EQ(header | details, steward_notice_ids(kind, wire));
			} else {
				EXPECT_EQ(steward_notice_details(NULL, wire),
					  steward_notice_details(kind, wire));
			}
		}
	}
}

TEST_HARNESS_MAIN
