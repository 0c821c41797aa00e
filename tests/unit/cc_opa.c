// SPDX-License-Identifier: GPL-2.0-only
/* Omni-Path's congestion attributes, against the structures in libopamgt's headers. */
#include <opamgt/iba/stl_sm_types.h>

#include <kselftest_harness.h>

#include "cc_states.h"

#define FORMAT(name)	steward_cc_format(STEWARD_WIRE_OPA, IB_STEWARD_CC_ATTRIBUTE_##name)
#define HEAD(format, data, id) \
	steward_layout_get((format)->head, (const u8 *)(data), IB_STEWARD_A_CC_##id)
#define EVENT(format, data, n, id) event_field(format, data, n, IB_STEWARD_A_CC_LOG_EVENT_##id)

static u64 event_field(const struct steward_cc_format *format, const void *data, unsigned int n,
		       unsigned int id)
{
	return steward_layout_get(format->item, data + steward_cc_item_offset(format, n), id);
}

static size_t size_of(const struct steward_cc_format *format)
{
	return steward_cc_item_offset(format, format->items);
}

TEST(attribute_ids)
{
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_CONGESTION_INFO, FORMAT(INFO)->id);
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_SWITCH_CONGESTION_LOG,
		  steward_cc_log_format(STEWARD_WIRE_OPA, STEWARD_CC_LOG_SWITCH)->id);
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_SWITCH_CONGESTION_SETTING, FORMAT(SWITCH)->id);
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_SWITCH_PORT_CONGESTION_SETTING, FORMAT(SWITCH_PORT)->id);
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_HFI_CONGESTION_LOG, FORMAT(LOG)->id);
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_HFI_CONGESTION_SETTING, FORMAT(CA)->id);
	EXPECT_EQ(STL_MCLASS_ATTRIB_ID_HFI_CONGESTION_CONTROL_TABLE, FORMAT(TABLE)->id);
}

TEST(info)
{
	STL_CONGESTION_INFO theirs = {
		.CongestionInfo = htobe16(CC_CONGESTION_INFO_CREDIT_STARVATION),
		.ControlTableCap = 31,
		.CongestionLogLength = 96,
	};

	EXPECT_EQ(sizeof(theirs), size_of(FORMAT(INFO)));
	EXPECT_EQ(1, HEAD(FORMAT(INFO), &theirs, INFO_CAPABILITIES));
	EXPECT_EQ(31, HEAD(FORMAT(INFO), &theirs, INFO_TABLE_BLOCKS));
	EXPECT_EQ(96, HEAD(FORMAT(INFO), &theirs, INFO_LOG_LENGTH));
}

TEST(switch_log)
{
	const struct steward_cc_format *format =
		steward_cc_log_format(STEWARD_WIRE_OPA, STEWARD_CC_LOG_SWITCH);
	STL_SWITCH_CONGESTION_LOG theirs = {
		.LogType = 1, .CongestionFlags = 2, .LogEventsCounter = htobe16(0x304),
		.CurrentTimeStamp = htobe32(0x5060708), .PortMap[31 - 33 / 8] = 1 << 33 % 8,
		.CongestionEntryList[95] = {
			.SLID = htobe32(0x12345), .DLID = htobe32(0x6789a), .SC = 29,
			.TimeStamp = htobe32(0xbcdef012),
		},
	};
	struct steward_record log;

	EXPECT_EQ(sizeof(theirs), size_of(format));
	EXPECT_EQ(1, HEAD(format, &theirs, LOG_TYPE));
	EXPECT_EQ(2, HEAD(format, &theirs, LOG_FLAGS));
	EXPECT_EQ(0x304, HEAD(format, &theirs, LOG_COUNT));
	EXPECT_EQ(0x5060708, HEAD(format, &theirs, LOG_TIMESTAMP));
	steward_record_init(&log, &steward_cc_log_schema);
	steward_layout_decode(format->head, (u8 *)&theirs, &log);
	EXPECT_TRUE(steward_bitmap_test(steward_record_bytes(&log, IB_STEWARD_A_CC_LOG_PORTS), 32,
					33));
	EXPECT_EQ(0x12345, EVENT(format, &theirs, 95, SLID));
	EXPECT_EQ(0x6789a, EVENT(format, &theirs, 95, DLID));
	EXPECT_EQ(29, EVENT(format, &theirs, 95, SC));
	EXPECT_EQ(0xbcdef012, EVENT(format, &theirs, 95, TIMESTAMP));
}

/* The order within the byte arrays is the one in which opa-fm prints them. */
TEST(hfi_log)
{
	const struct steward_cc_format *format = FORMAT(LOG);
	STL_HFI_CONGESTION_LOG theirs = {
		.LogType = 2, .CongestionFlags = 1, .ThresholdEventCounter = htobe16(0x304),
		.CurrentTimeStamp = htobe32(0x5060708),
		.ThresholdCongestionEventMap[20 / 8] = 1 << 20 % 8,
		.CongestionEntryList[95] = {
			.Local_QP_CN_Entry.AsReg8s = { 3, 2, 1 },
			.Remote_QP_Number_CN_Entry.AsReg8s = { 6, 5, 4 },
			.SL_CN_Entry = 20, .Service_Type_CN_Entry = CC_UD_TYPE,
			.Remote_LID_CN_Entry = htobe32(0x12345),
			.TimeStamp_CN_Entry = htobe32(0xbcdef012),
		},
	};

	EXPECT_EQ(sizeof(theirs), size_of(format));
	format->normalize((u8 *)&theirs, format->items);
	EXPECT_EQ(2, HEAD(format, &theirs, LOG_TYPE));
	EXPECT_EQ(1, HEAD(format, &theirs, LOG_FLAGS));
	EXPECT_EQ(0x304, HEAD(format, &theirs, LOG_COUNT));
	EXPECT_EQ(0x5060708, HEAD(format, &theirs, LOG_TIMESTAMP));
	EXPECT_EQ(1 << 20, HEAD(format, &theirs, LOG_SLS));
	EXPECT_EQ(0x010203, EVENT(format, &theirs, 95, LOCAL_QP));
	EXPECT_EQ(0x040506, EVENT(format, &theirs, 95, REMOTE_QP));
	EXPECT_EQ(20, EVENT(format, &theirs, 95, SL));
	EXPECT_EQ(3, EVENT(format, &theirs, 95, SERVICE));
	EXPECT_EQ(0x12345, EVENT(format, &theirs, 95, REMOTE_LID));
	EXPECT_EQ(0xbcdef012, EVENT(format, &theirs, 95, TIMESTAMP));
}

static bool patch_is(const struct steward_cc_patch *patch, const void *theirs, size_t size)
{
	return patch->span.len == size && !memcmp(theirs, patch->value, size);
}

TEST(switch_setting)
{
	STL_SWITCH_CONGESTION_SETTING theirs = {
		.Control_Map = htobe32(CC_SWITCH_CONTROL_MAP_VICTIM_VALID |
				       CC_SWITCH_CONTROL_MAP_CREDIT_VALID |
				       CC_SWITCH_CONTROL_MAP_CC_VALID |
				       CC_SWITCH_CONTROL_MAP_CS_VALID |
				       CC_SWITCH_CONTROL_MAP_MARKING_VALID),
		.Victim_Mask[31] = 0x02, .Credit_Mask[0] = 0x80, .Threshold = 9, .Packet_Size = 8,
		.CS_Threshold = 7, .CS_ReturnDelay = htobe16(0x8006),
		.Marking_Rate = htobe16(0x504),
	};
	const struct steward_cc_patch *patch;

	begin(STEWARD_WIRE_OPA);
	add(IB_STEWARD_A_CC_STATE_SWITCH,
	    "victim_mask=1 credit_mask=255 threshold=9 packet_size=8");
	add(IB_STEWARD_A_CC_STATE_SWITCH,
	    "starvation_threshold=7 starvation_delay=2:6 marking_rate=0x504");
	patch = finish()->patches;
	EXPECT_TRUE(patch_is(patch, &theirs, sizeof(theirs)));
}

TEST(switch_ports)
{
	STL_SWITCH_PORT_CONGESTION_SETTING_ELEMENT theirs[3] = {
		{ .Valid = 1, .Threshold = 9, .Packet_Size = 8 },
		[2] = { .Control_Type = 1, .Marking_Rate = htobe16(0x706) },
	};
	struct steward_cc_patch patch;

	begin(STEWARD_WIRE_OPA);
	add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, "port=47 valid=1 threshold=9 packet_size=8");
	add(IB_STEWARD_A_CC_STATE_SWITCH_PORT, "port=49 control_type=1 marking_rate=0x706");
	patch = finish()->patches[0];
	EXPECT_EQ(3 << 24 | 47, patch.span.modifier);
	EXPECT_TRUE(patch_is(&patch, &theirs, sizeof(theirs)));

	steward_cc_span_clip(&patch.span, 2);
	EXPECT_EQ(2 << 24 | 47, patch.span.modifier);
	EXPECT_EQ(2 * sizeof(*theirs), patch.span.len);
}

TEST(hfi_setting)
{
	STL_HFI_CONGESTION_SETTING theirs = {
		.Control_Map = 0xffffffff,
		.Port_Control = htobe16(CC_HFI_CONGESTION_SETTING_SL_PORT),
		.HFICongestionEntryList[31] = {
			.CCTI_Increase = 1, .CCTI_Timer = htobe16(0x203), .TriggerThreshold = 4,
			.CCTI_Min = 5,
		},
	};
	const struct steward_cc_patch *patch;

	begin(STEWARD_WIRE_OPA);
	add(IB_STEWARD_A_CC_STATE_CA, "control_map=0xffffffff port_control=1");
	add(IB_STEWARD_A_CC_STATE_SL, "sl=31 increase=1 timer=0x203 trigger_threshold=4 min=5");
	patch = finish()->patches;
	EXPECT_TRUE(patch->whole);
	EXPECT_TRUE(patch_is(patch, &theirs, sizeof(theirs)));
}

TEST(sls_outside_the_map_go_back_as_they_were)
{
	STL_HFI_CONGESTION_SETTING found = { .HFICongestionEntryList = { { 1 }, { 2 } } }, sent;

	begin(STEWARD_WIRE_OPA);
	add(IB_STEWARD_A_CC_STATE_CA, "control_map=1");
	add(IB_STEWARD_A_CC_STATE_SL, "sl=1 increase=8");
	steward_cc_patch_apply(finish()->patches, (u8 *)&found, (u8 *)&sent);
	EXPECT_EQ(0, sent.HFICongestionEntryList[0].CCTI_Increase);
	EXPECT_EQ(2, sent.HFICongestionEntryList[1].CCTI_Increase);
}

TEST(a_table_is_one_mad)
{
	struct {
		STL_HFI_CONGESTION_CONTROL_TABLE table;
		STL_HFI_CONGESTION_CONTROL_TABLE_BLOCK second;
	} __packed theirs = { .table.CCTI_Limit = htobe16(64) };
	const struct steward_cc_state *state;
	int i;

	for (i = 0; i <= 64; i++) {
		STL_HFI_CONGESTION_CONTROL_TABLE_ENTRY entry = {
			.s = { .CCT_Shift = 1, .CCT_Multiplier = i + 1 },
		};

		entry.AsReg16 = htobe16(entry.AsReg16);
		if (i < 64)
			theirs.table.CCT_Block_List[0].CCT_Entry_List[i] = entry;
		else
			theirs.second.CCT_Entry_List[0] = entry;
	}
	begin(STEWARD_WIRE_OPA);
	add_table(65, "");
	state = finish();
	ASSERT_EQ(1, state->count);
	EXPECT_EQ(2 << 24, state->patches->span.modifier);
	EXPECT_TRUE(patch_is(state->patches, &theirs, sizeof(theirs)));
}

TEST(a_table_that_no_mad_holds_grows_with_each_set)
{
	static const u32 modifiers[] = { 15 << 24, 15 << 24 | 15, 1 << 24 | 30 };
	static const u16 limits[] = { 959, 1919, 1983 };
	const struct steward_cc_state *state;
	u8 sent[STL_MAX_PAYLOAD_SMP_LR];
	unsigned int i;

	begin(STEWARD_WIRE_OPA);
	add_table(31 * 64, "");
	state = finish();
	ASSERT_EQ(3, state->count);
	for (i = 0; i < 3; i++) {
		EXPECT_EQ(modifiers[i], state->patches[i].span.modifier);
		steward_cc_patch_apply(&state->patches[i], NULL, sent);
		EXPECT_EQ(limits[i], get_unaligned_be16(sent));
		EXPECT_EQ(1983, get_unaligned_be16(state->patches[i].value));
	}
}

TEST(what_omni_path_lacks_is_refused_by_name)
{
	begin(STEWARD_WIRE_OPA);
	EXPECT_EQ(-EINVAL, add(IB_STEWARD_A_CC_STATE_KEY, "lease=1"));
	EXPECT_STREQ("Omni-Path has no attribute key", error.text);
	EXPECT_EQ(-EINVAL, steward_cc_check_attributes(STEWARD_WIRE_OPA,
						       BIT(IB_STEWARD_CC_ATTRIBUTE_TIMESTAMP),
						       &error));
	EXPECT_STREQ("Omni-Path has no attribute timestamp", error.text);
}

TEST_HARNESS_MAIN
