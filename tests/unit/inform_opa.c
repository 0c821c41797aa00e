// SPDX-License-Identifier: GPL-2.0-only
/* The STL InformInfo, against the structure in libopamgt's headers. */
#include <opamgt/iba/stl_sm_types.h>

#include <kselftest_harness.h>

#include "kernel/mad/inform.h"

static bool gives(const struct steward_filter *filter, bool subscribe, STL_INFORM_INFO *theirs)
{
	u8 ours[sizeof(*theirs)];

	/* The structure is in host order. */
	theirs->LIDRangeBegin = htobe32(theirs->LIDRangeBegin);
	theirs->LIDRangeEnd = htobe32(theirs->LIDRangeEnd);
	theirs->Type = htobe16(theirs->Type);
	theirs->u.Generic.TrapNumber = htobe16(theirs->u.Generic.TrapNumber);
	theirs->u.Generic.u1.AsReg32 = htobe32(theirs->u.Generic.u1.AsReg32);
	theirs->u.Generic.u2.AsReg32 = htobe32(theirs->u.Generic.u2.AsReg32);
	steward_inform_encode(STEWARD_WIRE_OPA, filter, subscribe, 18, ours);
	return !memcmp(ours, theirs, sizeof(ours));
}

TEST(size)
{
	EXPECT_EQ(sizeof(STL_INFORM_INFO), steward_inform_size(STEWARD_WIRE_OPA));
}

TEST(generic_with_long_lids)
{
	const struct steward_filter filter = {
		.lid_begin = 0x123456, .lid_end = 0x789abc, .generic = true,
		.type = 1, .number = 2048, .producer = 0x010203,
	};
	STL_INFORM_INFO theirs = {
		.LIDRangeBegin = 0x123456, .LIDRangeEnd = 0x789abc, .IsGeneric = 1,
		.Subscribe = 1, .Type = 1,
		.u.Generic = {
			.TrapNumber = 2048,
			.u1.s = { .QPNumber = 1, .RespTimeValue = 18 },
			.u2.s.ProducerType = 0x010203,
		},
	};

	EXPECT_TRUE(gives(&filter, true, &theirs));
}

TEST(vendor_with_a_gid)
{
	const struct steward_filter filter = {
		.gid = { 0xfe, 0x80, [15] = 0x42 }, .lid_begin = STEWARD_ANY_LID,
		.type = STEWARD_ANY_TYPE, .number = 0x24f0, .producer = 0x001175,
	};
	STL_INFORM_INFO theirs = {
		.GID.Raw = { 0xfe, 0x80, [15] = 0x42 }, .LIDRangeBegin = STL_LID_PERMISSIVE,
		.Type = 0xffff,
		.u.Vendor = {
			.DeviceID = 0x24f0,
			.u1.s = { .QPNumber = 1, .RespTimeValue = 18 },
			.u2.s.VendorID = 0x001175,
		},
	};

	EXPECT_TRUE(gives(&filter, false, &theirs));
}

TEST_HARNESS_MAIN
