// SPDX-License-Identifier: GPL-2.0-only
/* STL notices, against the structures in libopamgt's headers. */
#include <opamgt/iba/stl_sm_types.h>

#include <kselftest_harness.h>

#include "kernel/mad/notice.h"
#include "kernel/schema/trap.h"

#define GIDS	"gid1=fe80::1112:1314:1516:1718 gid2=fe80::2122:2324:2526:2728"
#define ISSUER	"issuer_lid=0x06070809 issuer_gid=fe80::1:2"
#define SMP	"method=set attribute=port_info modifier=0x090a0b0c mkey=0x1112131415161718"

/* The structures are in host order, and each word has to be turned round. */
static void swap16(void *word)
{
	u16 value;

	memcpy(&value, word, sizeof(value));
	put_unaligned_be16(value, word);
}

static void swap32(void *word)
{
	u32 value;

	memcpy(&value, word, sizeof(value));
	put_unaligned_be32(value, word);
}

static STL_NOTICE ours;

static int encode(const char *text)
{
	struct steward_trap_request request;
	char line[512];

	snprintf(line, sizeof(line), "%s", text);
	return steward_trap_parse_line(&request, line, NULL) ?:
	       steward_notice_encode(STEWARD_WIRE_OPA, &request.notice, (u8 *)&ours, NULL);
}

static bool gives(const char *line, u16 trap, const void *details, size_t len)
{
	u8 data[sizeof(ours.Data)] = {};

	memcpy(data, details, len);
	return !encode(line) && be16toh(ours.Attributes.Generic.TrapNumber) == trap &&
	       !memcmp(ours.Data, data, sizeof(data));
}

#define EXPECT_DETAILS(line, trap, details) \
	EXPECT_TRUE(gives(line, trap, &(details), sizeof(details)))

static IB_GID gid_of(const char *text)
{
	IB_GID gid;

	inet_pton(AF_INET6, text, &gid);
	return gid;
}

TEST(generic_header)
{
	STL_NOTICE theirs = {
		.Attributes.Generic.u.s = { .IsGeneric = 1, .Type = 2, .ProducerType = 0x010203 },
		.Attributes.Generic.TrapNumber = htobe16(STL_TRAP_LINK_INTEGRITY),
		.Stats.s = { .Toggle = 1, .Count = 0x0405 },
		.IssuerLID = htobe32(0x06070809),
		.IssuerGID = gid_of("fe80::1:2"),
	};

	swap32(&theirs.Attributes.Generic.u);
	swap16(&theirs.Stats);
	ASSERT_EQ(sizeof(theirs), STEWARD_NOTICE_OPA_SIZE);
	ASSERT_EQ(0, encode("129 type=2 producer=0x010203 toggle=1 count=0x0405 " ISSUER));
	EXPECT_EQ(0, memcmp(&ours, &theirs, sizeof(theirs)));
}

TEST(vendor_header)
{
	STL_NOTICE theirs = {
		.Attributes.Vendor.u.s = { .Type = 4, .VendorID = 0x001175 },
		.Attributes.Vendor.DeviceID = htobe16(0x24f0),
		.Data = { 1, 2 },
	};

	swap32(&theirs.Attributes.Vendor.u);
	ASSERT_EQ(0, encode("vendor type=info vendor_id=0x1175 device_id=0x24f0 data=0102"));
	EXPECT_EQ(0, memcmp(&ours, &theirs, sizeof(theirs)));
}

TEST(gids)
{
	STL_TRAP_GID theirs = { .Gid = gid_of("ff12::1:2") };

	EXPECT_DETAILS("gid_in_service gid=ff12::1:2", STL_TRAP_GID_NOW_IN_SERVICE, theirs);
	EXPECT_DETAILS("gid_out_of_service gid=ff12::1:2", STL_TRAP_GID_OUT_OF_SERVICE, theirs);
	EXPECT_DETAILS("multicast_group_created gid=ff12::1:2", STL_TRAP_ADD_MULTICAST_GROUP,
		       theirs);
	EXPECT_DETAILS("multicast_group_deleted gid=ff12::1:2", STL_TRAP_DEL_MULTICAST_GROUP,
		       theirs);
}

TEST(links)
{
	STL_TRAP_PORT_CHANGE_STATE_DATA state = { .Lid = htobe32(0x01020304) };
	STL_SMA_TRAP_DATA_LINK_WIDTH width = { .ReportingLID = htobe32(0x01020304) };
	STL_TRAP_LINK link = { .Lid = htobe32(0x01020304), .Port = 5 };

	EXPECT_DETAILS("link_state_change lid=0x01020304", STL_TRAP_LINK_PORT_CHANGE_STATE, state);
	EXPECT_DETAILS("link_width_change lid=0x01020304", STL_SMA_TRAP_LINK_WIDTH, width);
	EXPECT_DETAILS("local_link_integrity lid=0x01020304 5", STL_TRAP_LINK_INTEGRITY, link);
	EXPECT_DETAILS("excessive_buffer_overrun lid=0x01020304 5", STL_TRAP_BUFFER_OVERRUN, link);
	EXPECT_DETAILS("flow_control_watchdog lid=0x01020304 5", STL_TRAP_FLOW_WATCHDOG, link);
}

TEST(local_changes)
{
	STL_TRAP_CHANGE_CAPABILITY_DATA masks = {
		.Lid = htobe32(0x01020304),
		.CapabilityMask.AsReg32 = htobe32(0x05060708),
		.CapabilityMask3.AsReg16 = htobe16(0x090a),
	};
	STL_TRAP_CHANGE_CAPABILITY_DATA flags[] = {
		{ .u.s.NodeDescriptionChange = 1 },
		{ .u.s.LinkWidthEnabledChange = 1 },
		{ .u.s.LinkSpeedEnabledChange = 1 },
		{ .u.s.LinkWidthDowngradeEnabledChange = 1 },
	};
	static const char *const names[] = {
		"node_desc_change", "link_width_enabled_change", "link_speed_enabled_change",
		"link_width_downgrade_change",
	};

	EXPECT_DETAILS("144 lid=0x01020304 capability_mask=0x05060708 capability_mask3=0x090a",
		       STL_TRAP_CHANGE_CAPABILITY, masks);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		swap16(&flags[i].u);
		EXPECT_DETAILS(names[i], STL_TRAP_CHANGE_CAPABILITY, flags[i]);
	}
}

TEST(system_image)
{
	STL_TRAP_SYSGUID_CHANGE_DATA theirs = {
		.SystemImageGuid = htobe64(0x1112131415161718),
		.Lid = htobe32(0x01020304),
	};

	EXPECT_DETAILS("145 lid=0x01020304 sys_image_guid=0x1112131415161718",
		       STL_TRAP_CHANGE_SYSGUID, theirs);
}

TEST(bad_mkey)
{
	STL_TRAP_BAD_M_KEY_DATA theirs = {
		.Lid = htobe32(0x01020304),
		.DRSLid = htobe32(0x05060708),
		.Method = 2,
		.u.s = { .DRNotice = 1, .DRHopCount = 33 },
		.AttributeID = htobe16(STL_MCLASS_ATTRIB_ID_PORT_INFO),
		.AttributeModifier = htobe32(0x090a0b0c),
		.MKey = htobe64(0x1112131415161718),
		.DRReturnPath = { 0x21, 0x22 },
	};
	STL_TRAP_BAD_M_KEY_DATA truncated = { .u.s.DRPathTruncated = 1 };

	EXPECT_DETAILS("mkey_dr lid=0x01020304 dr_slid=0x05060708 hops=33 path=2122 " SMP,
		       STL_TRAP_BAD_M_KEY, theirs);
	EXPECT_DETAILS("mkey truncated=1", STL_TRAP_BAD_M_KEY, truncated);
}

#define OFFENDER "lid1=0x01020304 lid2=0x05060708 sl=31 qp1=0x0a0b0c qp2=0x0d0e0f " GIDS

TEST(bad_pkey_and_qkey)
{
	STL_TRAP_BAD_KEY_DATA theirs = {
		.Lid1 = htobe32(0x01020304),
		.Lid2 = htobe32(0x05060708),
		.Key = htobe32(0x31323334),
		.u.s.SL = 31,
		.Gid1 = gid_of("fe80::1112:1314:1516:1718"),
		.Gid2 = gid_of("fe80::2122:2324:2526:2728"),
		.qp1.s.qp = 0x0a0b0c,
		.qp2.s.qp = 0x0d0e0f,
	};

	swap32(&theirs.qp1);
	swap32(&theirs.qp2);
	EXPECT_DETAILS("pkey pkey=0x31323334 " OFFENDER, STL_TRAP_BAD_P_KEY, theirs);
	EXPECT_DETAILS("qkey qkey=0x31323334 " OFFENDER, STL_TRAP_BAD_Q_KEY, theirs);
}

/* This header has the QPs in the high 24 bits of their words; we follow hfi1, with the low. */
TEST(switch_pkey)
{
	STL_TRAP_SWITCH_BAD_PKEY_DATA theirs = {
		.u.s = { .Lid1 = 1, .Lid2 = 1, .PKey = 1, .SL = 1,
			 .QP1 = 1, .QP2 = 1, .Gid1 = 1, .Gid2 = 1 },
		.PKey = htobe16(0x8005),
		.Lid1 = htobe32(0x01020304),
		.Lid2 = htobe32(0x05060708),
		.u2.s.SL = 31,
		.Gid1 = gid_of("fe80::1112:1314:1516:1718"),
		.Gid2 = gid_of("fe80::2122:2324:2526:2728"),
		.qp1.AsReg32 = htobe32(0x0a0b0c),
		.qp2.AsReg32 = htobe32(0x0d0e0f),
	};

	EXPECT_EQ(STEWARD_NOTICE_ALL_VALID, theirs.u.AsReg16);
	swap16(&theirs.u);
	EXPECT_DETAILS("259 valid=0xff00 pkey=0x8005 " OFFENDER, STL_TRAP_SWITCH_BAD_PKEY, theirs);
}

TEST_HARNESS_MAIN
