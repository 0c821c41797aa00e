// SPDX-License-Identifier: GPL-2.0-only
/* The decoders of performance counters and of PortInfo, against libibmad's fields. */
#include <kselftest_harness.h>

#include <infiniband/mad.h>

#include "kernel/mad/perf.h"
#include "kernel/mad/sa.h"

#define SWITCH_CAPABILITIES	0x25300
#define HCA_CAPABILITIES	0x05a00
#define DRIVER_CAPABILITIES	0x00200

static const struct {
	enum MAD_FIELDS narrow, wide;
	unsigned int bits;
} fields[] = {
	[STEWARD_PERF_SYMBOL_ERRORS] = { IB_PC_ERR_SYM_F, IB_PC_EXT_ERR_SYM_F, 16 },
	[STEWARD_PERF_LINK_RECOVERIES] = { IB_PC_LINK_RECOVERS_F, IB_PC_EXT_LINK_RECOVERS_F, 8 },
	[STEWARD_PERF_LINK_DOWNS] = { IB_PC_LINK_DOWNED_F, IB_PC_EXT_LINK_DOWNED_F, 8 },
	[STEWARD_PERF_RECEIVE_ERRORS] = { IB_PC_ERR_RCV_F, IB_PC_EXT_ERR_RCV_F, 16 },
	[STEWARD_PERF_REMOTE_PHYSICAL_ERRORS] = {
		IB_PC_ERR_PHYSRCV_F, IB_PC_EXT_ERR_PHYSRCV_F, 16
	},
	[STEWARD_PERF_RELAY_ERRORS] = { IB_PC_ERR_SWITCH_REL_F, IB_PC_EXT_ERR_SWITCH_REL_F, 16 },
	[STEWARD_PERF_XMIT_DISCARDS] = { IB_PC_XMT_DISCARDS_F, IB_PC_EXT_XMT_DISCARDS_F, 16 },
	[STEWARD_PERF_XMIT_CONSTRAINT_ERRORS] = {
		IB_PC_ERR_XMTCONSTR_F, IB_PC_EXT_ERR_XMTCONSTR_F, 8
	},
	[STEWARD_PERF_RECEIVE_CONSTRAINT_ERRORS] = {
		IB_PC_ERR_RCVCONSTR_F, IB_PC_EXT_ERR_RCVCONSTR_F, 8
	},
	[STEWARD_PERF_LINK_INTEGRITY_ERRORS] = {
		IB_PC_ERR_LOCALINTEG_F, IB_PC_EXT_ERR_LOCALINTEG_F, 4
	},
	[STEWARD_PERF_BUFFER_OVERRUNS] = { IB_PC_ERR_EXCESS_OVR_F, IB_PC_EXT_ERR_EXCESS_OVR_F, 4 },
	[STEWARD_PERF_VL15_DROPPED] = { IB_PC_VL15_DROPPED_F, IB_PC_EXT_VL15_DROPPED_F, 16 },
	[STEWARD_PERF_XMIT_WAIT] = { IB_PC_XMT_WAIT_F, IB_PC_EXT_XMT_WAIT_F, 32 },
	[STEWARD_PERF_XMIT_DATA] = { IB_PC_XMT_BYTES_F, IB_PC_EXT_XMT_BYTES_F, 32 },
	[STEWARD_PERF_RECEIVE_DATA] = { IB_PC_RCV_BYTES_F, IB_PC_EXT_RCV_BYTES_F, 32 },
};

TEST(each_counter_is_in_its_place)
{
	unsigned int set, i;

	for (set = 0; set < ARRAY_SIZE(fields); set++) {
		u64 narrow_value = BIT_ULL(fields[set].bits - 1) | 1, wide_value = BIT_ULL(63) | 1;
		struct steward_perf_reading reading = {};
		u8 narrow[IB_PC_DATA_SZ] = {}, wide[IB_PC_DATA_SZ] = {};

		mad_set_field(narrow, 0, fields[set].narrow, narrow_value);
		mad_set_field64(wide, 0, fields[set].wide, wide_value);

		steward_perf_decode(STEWARD_PERF_PORT_COUNTERS, SWITCH_CAPABILITIES, narrow,
				    &reading);
		EXPECT_EQ(fields[set].bits, reading.bits[set]);
		for (i = 0; i < ARRAY_SIZE(fields); i++)
			EXPECT_EQ(i == set ? narrow_value : 0, reading.values[i]);

		steward_perf_decode(STEWARD_PERF_PORT_COUNTERS_EXT, SWITCH_CAPABILITIES, wide,
				    &reading);
		steward_perf_decode(STEWARD_PERF_PORT_COUNTERS, SWITCH_CAPABILITIES, narrow,
				    &reading);
		for (i = 0; i < ARRAY_SIZE(fields); i++)
			EXPECT_EQ(i == set ? wide_value : 0, reading.values[i]);
	}
}

TEST(nothing_is_read_without_its_capability)
{
	struct steward_perf_reading reading = {};
	u8 data[IB_PC_DATA_SZ] = {};

	mad_set_field(data, 0, IB_CPI_CAPMASK_F, 0x5300);
	mad_set_field(data, 0, IB_CPI_CAPMASK2_F, 2);
	mad_set_field(data, 0, IB_CPI_RESP_TIME_VALUE_F, 31);
	EXPECT_EQ(SWITCH_CAPABILITIES, steward_perf_capabilities(data));
	EXPECT_EQ(STEWARD_PERF_PORT_COUNTERS_EXT,
		  steward_perf_error_attribute(SWITCH_CAPABILITIES));
	EXPECT_EQ(STEWARD_PERF_PORT_COUNTERS, steward_perf_error_attribute(HCA_CAPABILITIES));
	EXPECT_FALSE(steward_perf_has_fec(DRIVER_CAPABILITIES, STEWARD_SPEED_NDR));
	EXPECT_FALSE(steward_perf_has_fec(HCA_CAPABILITIES, STEWARD_SPEED_FDR));

	steward_perf_decode(STEWARD_PERF_PORT_COUNTERS_EXT, DRIVER_CAPABILITIES, data, &reading);
	EXPECT_EQ(0, reading.bits[STEWARD_PERF_SYMBOL_ERRORS]);
	EXPECT_EQ(64, reading.bits[STEWARD_PERF_XMIT_DATA]);
	steward_perf_decode(STEWARD_PERF_PORT_COUNTERS, DRIVER_CAPABILITIES, data, &reading);
	EXPECT_EQ(0, reading.bits[STEWARD_PERF_XMIT_WAIT]);
}

TEST(fec_at_edr_needs_a_sign_of_reed_solomon)
{
	struct steward_perf_reading edr = {}, hdr = {};
	u8 data[IB_PC_DATA_SZ] = {};

	mad_set_field(data, 0, IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE11_F, U32_MAX);
	steward_perf_decode_fec(STEWARD_SPEED_EDR, data, &edr);
	steward_perf_decode_fec(STEWARD_SPEED_HDR, data, &hdr);
	EXPECT_EQ(0, edr.bits[STEWARD_PERF_FEC_UNCORRECTABLE]);
	EXPECT_EQ(32, hdr.bits[STEWARD_PERF_FEC_UNCORRECTABLE]);

	mad_set_field(data, 0, IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F, 0x80000001);
	steward_perf_decode_fec(STEWARD_SPEED_EDR, data, &edr);
	EXPECT_EQ(0x80000001, edr.values[STEWARD_PERF_FEC_UNCORRECTABLE]);
}

static const char *best(struct steward_modes modes)
{
	static char text[STEWARD_RATE_TEXT];

	return steward_rate_text(steward_rate_of(modes), text);
}

TEST(widths_and_speeds)
{
	struct steward_port_record record = {};
	struct steward_port_info info;

	mad_set_field(record.info, 0, IB_PORT_STATE_F, 4);
	mad_set_field(record.info, 0, IB_PORT_PHYS_STATE_F, 5);
	mad_set_field(record.info, 0, IB_PORT_LINK_WIDTH_SUPPORTED_F, 1 | 2 | 16);
	mad_set_field(record.info, 0, IB_PORT_LINK_WIDTH_ENABLED_F, 0xff);
	mad_set_field(record.info, 0, IB_PORT_LINK_WIDTH_ACTIVE_F, 16);
	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_SUPPORTED_F, 7);
	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_ENABLED_F, 3);
	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_ACTIVE_F, 4);
	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, 15);
	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_EXT_ENABLED_F, 7);
	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, 2);
	steward_port_record_decode(&record, steward_port_record_capabilities(&record), &info);
	EXPECT_EQ(4, info.state);
	EXPECT_EQ(5, info.phys_state);
	EXPECT_STREQ("2x QDR", best(info.active));
	EXPECT_STREQ("4x DDR", best(info.enabled));

	mad_set_field(record.info, 0, IB_PORT_CAPMASK_F, 0x4000);
	mad_set_field(record.info, 0, IB_PORT_CAPMASK2_F, 0x1800);
	/* XDR is active, supported and enabled. This libibmad has no fields for it. */
	record.info[56] = 0x29;
	steward_port_record_decode(&record, steward_port_record_capabilities(&record), &info);
	EXPECT_STREQ("2x EDR", best(info.active));
	EXPECT_STREQ("4x HDR", best(info.enabled));
	EXPECT_STREQ("4x NDR", best(info.supported));
	EXPECT_EQ(50000, steward_rate_mbps(steward_rate_of(info.active)));

	mad_set_field(record.info, 0, IB_PORT_LINK_SPEED_EXT_ENABLED_F, 30);
	steward_port_record_decode(&record, steward_port_record_capabilities(&record), &info);
	EXPECT_STREQ("4x DDR", best(info.enabled));

	mad_set_field(record.info, 0, IB_PORT_CAPMASK_F, 0xc000);
	steward_port_record_decode(&record, steward_port_record_capabilities(&record), &info);
	EXPECT_STREQ("2x XDR", best(info.active));
	EXPECT_STREQ("4x XDR", best(info.enabled));
}

TEST_HARNESS_MAIN
