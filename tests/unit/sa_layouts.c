// SPDX-License-Identifier: GPL-2.0-only
/* ClassPortInfo and NodeRecord against the structures of libibumad and libopamgt. */
#include <kselftest_harness.h>

/* Without it, libopamgt asks for a header that it does not ship. */
#define IB_STACK_OPENIB

#include <infiniband/umad_types.h>
#include <iba/stl_mad_types.h>
#include <iba/stl_sa_types.h>

#include "kernel/mad/sa.h"

#define CPI(id)		IB_STEWARD_A_CLASS_PORT_INFO_##id
#define GOT(id)		steward_record_get(&record, id)

static struct steward_record record;

static void decode(const struct steward_layout *layout, const void *wire)
{
	steward_record_init(&record, layout->schema);
	steward_layout_decode(layout, wire, &record);
}

/* What both tests below put into their structures. */
static void expect_common(struct __test_metadata *_metadata)
{
	EXPECT_EQ(0x0107, GOT(CPI(CAPABILITY_MASK)));
	EXPECT_EQ(0x4000001, GOT(CPI(CAPABILITY_MASK2)));
	EXPECT_EQ(0x12, GOT(CPI(RESPONSE_TIME)));
	EXPECT_EQ(0xa1, steward_record_bytes(&record, CPI(REDIRECT_GID))[15]);
	EXPECT_EQ(0x81, GOT(CPI(REDIRECT_TRAFFIC_CLASS)));
	EXPECT_EQ(0x82345, GOT(CPI(REDIRECT_FLOW_LABEL)));
	EXPECT_EQ(0x8002, GOT(CPI(REDIRECT_PKEY)));
	EXPECT_EQ(0x834567, GOT(CPI(REDIRECT_QP)));
	EXPECT_EQ(0x80010003, GOT(CPI(REDIRECT_QKEY)));
	EXPECT_EQ(0xa2, steward_record_bytes(&record, CPI(TRAP_GID))[15]);
	EXPECT_EQ(0x91, GOT(CPI(TRAP_TRAFFIC_CLASS)));
	EXPECT_EQ(0x92345, GOT(CPI(TRAP_FLOW_LABEL)));
	EXPECT_EQ(0x9002, GOT(CPI(TRAP_PKEY)));
	EXPECT_EQ(0xc1, GOT(CPI(TRAP_HOP_LIMIT)));
	EXPECT_EQ(0x934567, GOT(CPI(TRAP_QP)));
	EXPECT_EQ(0x90010003, GOT(CPI(TRAP_QKEY)));
}

TEST(infiniband_class_port_info)
{
	const struct steward_layout *layout = &steward_class_port_info_layouts[STEWARD_WIRE_IB];
	const struct umad_class_port_info theirs = {
		.base_ver = 1,
		.class_ver = 2,
		.cap_mask = htobe16(0x0107),
		.cap_mask2_resp_time = htobe32(0x4000001U << 5 | 0x12),
		.redirgid.raw[15] = 0xa1,
		.redir_tc_sl_fl = htobe32(0x81982345),
		.redir_lid = htobe16(0x8001),
		.redir_pkey = htobe16(0x8002),
		.redir_qp = htobe32(0x834567),
		.redir_qkey = htobe32(0x80010003),
		.trapgid.raw[15] = 0xa2,
		.trap_tc_sl_fl = htobe32(0x91b92345),
		.trap_lid = htobe16(0x9001),
		.trap_pkey = htobe16(0x9002),
		.trap_hl_qp = htobe32(0xc1934567),
		.trap_qkey = htobe32(0x90010003),
	};

	ASSERT_EQ(sizeof(theirs), layout->size);
	decode(layout, &theirs);
	expect_common(_metadata);
	EXPECT_EQ(1, GOT(CPI(BASE_VERSION)));
	EXPECT_EQ(2, GOT(CPI(CLASS_VERSION)));
	EXPECT_EQ(9, GOT(CPI(REDIRECT_SL)));
	EXPECT_EQ(0x8001, GOT(CPI(REDIRECT_LID)));
	EXPECT_EQ(11, GOT(CPI(TRAP_SL)));
	EXPECT_EQ(0x9001, GOT(CPI(TRAP_LID)));
}

TEST(omni_path_class_port_info)
{
	const struct steward_layout *layout = &steward_class_port_info_layouts[STEWARD_WIRE_OPA];
	STL_CLASS_PORT_INFO theirs = {
		.BaseVersion = 0x80,
		.ClassVersion = 0x81,
		.CapMask = htobe16(0x0107),
		.u1.s = { .CapMask2 = 0x4000001, .RespTimeValue = 0x12 },
		.RedirectGID.Raw[15] = 0xa1,
		.u2.s = { .RedirectTClass = 0x81, .RedirectFlowLabel = 0x82345 },
		.RedirectLID = htobe32(0x812345),
		.u3.s = { .RedirectSL = 17, .RedirectQP = 0x834567 },
		.Redirect_Q_Key = htobe32(0x80010003),
		.TrapGID.Raw[15] = 0xa2,
		.u4.s = { .TrapTClass = 0x91, .TrapFlowLabel = 0x92345 },
		.TrapLID = htobe32(0x912345),
		.u5.s = { .TrapHopLimit = 0xc1, .TrapQP = 0x934567 },
		.Trap_Q_Key = htobe32(0x90010003),
		.Trap_P_Key = htobe16(0x9002),
		.Redirect_P_Key = htobe16(0x8002),
		.u6.s.TrapSL = 19,
	};

	theirs.u1.AsReg32 = htobe32(theirs.u1.AsReg32);
	theirs.u2.AsReg32 = htobe32(theirs.u2.AsReg32);
	theirs.u3.AsReg32 = htobe32(theirs.u3.AsReg32);
	theirs.u4.AsReg32 = htobe32(theirs.u4.AsReg32);
	theirs.u5.AsReg32 = htobe32(theirs.u5.AsReg32);

	ASSERT_EQ(sizeof(theirs), layout->size);
	decode(layout, &theirs);
	expect_common(_metadata);
	EXPECT_EQ(0x80, GOT(CPI(BASE_VERSION)));
	EXPECT_EQ(0x81, GOT(CPI(CLASS_VERSION)));
	EXPECT_EQ(17, GOT(CPI(REDIRECT_SL)));
	EXPECT_EQ(0x812345, GOT(CPI(REDIRECT_LID)));
	EXPECT_EQ(19, GOT(CPI(TRAP_SL)));
	EXPECT_EQ(0x912345, GOT(CPI(TRAP_LID)));
}

TEST(omni_path_node_record)
{
	const struct steward_node_record *ours = &steward_node_records[STEWARD_WIRE_OPA];
	const STL_NODE_RECORD theirs = {
		.RID.LID = htobe32(0x123456),
		.NodeInfo = {
			.NodeType = STL_NODE_SW,
			.NumPorts = 48,
			.SystemImageGUID = htobe64(1),
			.NodeGUID = htobe64(0x0011750102030405),
			.PortGUID = htobe64(0x0011750102030406),
			.u1.AsReg32 = htobe32(0xff001175),
		},
		.NodeDesc.NodeString = "edge 7",
	};

	ASSERT_EQ(sizeof(theirs), ours->layout.size);
	EXPECT_EQ(STL_NODE_RECORD_COMP_LID, ours->by_lid);
	EXPECT_EQ(STL_NODE_RECORD_COMP_PORTGUID, ours->by_guid);

	decode(&ours->layout, &theirs);
	EXPECT_EQ(0x123456, GOT(IB_STEWARD_A_NODE_LID));
	EXPECT_EQ(IB_STEWARD_NODE_TYPE_SWITCH, GOT(IB_STEWARD_A_NODE_TYPE));
	EXPECT_EQ(48, GOT(IB_STEWARD_A_NODE_PORTS));
	EXPECT_EQ(0x0011750102030405, GOT(IB_STEWARD_A_NODE_NODE_GUID));
	EXPECT_EQ(0x0011750102030406, GOT(IB_STEWARD_A_NODE_GUID));
	EXPECT_EQ(0x001175, GOT(IB_STEWARD_A_NODE_VENDOR_ID));
	EXPECT_STREQ("edge 7", (const char *)steward_record_bytes(&record,
								  IB_STEWARD_A_NODE_DESCRIPTION));
}

TEST_HARNESS_MAIN
