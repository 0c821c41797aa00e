// SPDX-License-Identifier: GPL-2.0-only
/* The descriptors agree with the netlink sets, the layouts and the snapshot format. */
#include "kernel/mad/cc.h"
#include "userspace/cc/snapshot.h"

#include <kselftest_harness.h>

#define SWITCH_SETTINGS \
	(BIT(IB_STEWARD_CC_ATTRIBUTE_SWITCH) | BIT(IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT))
#define HCA_SETTINGS	(BIT(IB_STEWARD_CC_ATTRIBUTE_CA) | BIT(IB_STEWARD_CC_ATTRIBUTE_TABLE))
#define ALL		(BIT(STEWARD_CC_ATTRIBUTES) - 1)
#define CLASSIC		(BIT(IB_STEWARD_CC_ATTRIBUTE_NV_INFO) - 1)

TEST(each_row_is_in_its_place_and_each_nest_has_one)
{
	const struct steward_cc_attr *attr;
	u64 nests = 0;

	steward_cc_for_each_attr(attr) {
		u64 own = (BIT(attr->head.nest) | BIT(attr->item.nest)) & ~BIT(0);

		EXPECT_EQ(attr - steward_cc_attrs, attr->id);
		EXPECT_TRUE(attr->name && attr->member && attr->summary && attr->nodes);
		EXPECT_EQ(!attr->items, !attr->list);
		EXPECT_TRUE(!attr->index_id || attr->index_id == CC_INDEX);
		EXPECT_EQ(0, nests & own);
		nests |= own;
	}
	EXPECT_EQ(GENMASK(IB_STEWARD_A_CC_STATE_MAX, 1), nests);
	EXPECT_EQ(NULL, steward_cc_attr_of_nest(0));
	EXPECT_EQ(NULL, steward_cc_nest_schema(IB_STEWARD_A_CC_STATE_MAX + 1));
}

TEST(each_format_lays_out_the_fields_of_its_attribute)
{
	const struct steward_cc_format *format;
	const struct steward_cc_attr *attr;
	int wire;

	steward_cc_for_each_attr(attr) {
		EXPECT_NE(NULL, steward_cc_format(STEWARD_WIRE_IB, attr->id));
		for (wire = 0; wire < STEWARD_WIRES; wire++) {
			format = steward_cc_format(wire, attr->id);
			if (!format)
				continue;
			EXPECT_EQ(attr, format->attr);
			EXPECT_EQ(attr->head.schema, format->head ? format->head->schema : NULL);
			ASSERT_EQ(!attr->items, !format->item);
			EXPECT_TRUE(!attr->item.nest || attr->item.schema == format->item->schema);
		}
	}
}

static u32 classic_by_type(enum ib_steward_node_type type, bool port0)
{
	return steward_cc_attributes_by_type(type, port0) & CLASSIC;
}

TEST(which_attributes_suit_a_node)
{
	const u32 common = CLASSIC & ~SWITCH_SETTINGS & ~HCA_SETTINGS;
	const u32 nv_info = BIT(IB_STEWARD_CC_ATTRIBUTE_NV_INFO);
	const u32 nv_switch = BIT(IB_STEWARD_CC_ATTRIBUTE_NV_SWITCH);

	EXPECT_EQ(ALL, steward_cc_attributes_by_type(IB_STEWARD_NODE_TYPE_UNKNOWN, false));
	EXPECT_EQ(common | HCA_SETTINGS, classic_by_type(IB_STEWARD_NODE_TYPE_HCA, true));
	EXPECT_EQ(common | SWITCH_SETTINGS, classic_by_type(IB_STEWARD_NODE_TYPE_SWITCH, false));
	EXPECT_EQ(common, steward_cc_attributes_by_type(IB_STEWARD_NODE_TYPE_ROUTER, true));
	EXPECT_EQ(common | HCA_SETTINGS | nv_info,
		  steward_cc_attributes_of(IB_STEWARD_NODE_TYPE_ROUTER, false));
	EXPECT_EQ(CLASSIC | nv_info | nv_switch,
		  steward_cc_attributes_by_type(IB_STEWARD_NODE_TYPE_SWITCH, true));
	EXPECT_EQ(ALL & ~SWITCH_SETTINGS & ~nv_switch,
		  steward_cc_attributes_by_type(IB_STEWARD_NODE_TYPE_HCA, true));
}

/* One that no version of the format has would be lost between cc save and cc apply. */
TEST(snapshots_hold_every_setting)
{
	EXPECT_EQ(steward_cc_attributes_with(STEWARD_CC_SETTING), snapshot_attributes());
}

TEST_HARNESS_MAIN
