// SPDX-License-Identifier: GPL-2.0-only
/* The arithmetic and the limits of BER, and what the record keeps of the physical layer. */
#include "kernel/mad/phy.h"
#include "userspace/fabric/phy.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"

#include "expect.h"

#define ENOUGH		3000000000000000ULL
#define NO_ERRORS	0xff0f

static struct steward_phy_end read_end(struct steward_phy_marks *marks, u32 fec,
				       struct steward_phy_counts counts)
{
	struct steward_phy_end end = {
		.phy.parts = IB_STEWARD_PHY_PART_STATISTICS | IB_STEWARD_PHY_PART_FEC,
		.phy.counts = counts,
		.phy.bers = { 0x0a05, NO_ERRORS, NO_ERRORS },
		.phy.fec = fec,
		.lanes = 4,
	};

	steward_phy_update(&end, marks, false);
	return end;
}

/*
 * A sound 400G link, from the test data of yuuki/mlxlink_exporter. Its bits are the
 * codewords of its FEC histogram, and mlxlink printed a raw BER of 5E-10.
 */
TEST(rises_agree_with_a_real_device)
{
	const struct steward_phy_counts real = {
		.age_ms = 4876.6 * 60000,
		.bits = 1 + (22858119037881 + 65755507 + 7970 + 177 + 64 + 2 + 1 + 1 + 3) * 5440ULL,
		.lane_errors = { 5550000, 28835305, 14640119, 16746846 },
	};
	struct steward_phy_marks marks = {};
	struct steward_phy_end end = read_end(&marks, 7, real);
	char *text;

	EXPECT_FALSE(end.shown.rises);
	EXPECT_TRUE(phy_ratio(end.shown.bers[STEWARD_BER_RAW]) == 5 / 1e10);
	EXPECT_EQ(0, end.shown.bers[STEWARD_BER_EFFECTIVE].errors);

	marks = (struct steward_phy_marks){ .newer.bits = 1 };
	end = read_end(&marks, 7, real);
	text = format("%.2g", phy_ratio(end.shown.bers[STEWARD_BER_RAW]));
	EXPECT_TRUE(end.shown.rises);
	EXPECT_STREQ("5.3e-10", text);
	EXPECT_EQ(1, end.shown.worst_lane);
	free(text);
}

static unsigned int count_findings(u32 fec, u64 bits, u64 effective, u64 symbol)
{
	struct steward_phy_finding findings[STEWARD_PHY_FINDINGS];
	struct steward_phy_marks marks = { .older.bits = 1, .newer.bits = 1 };
	struct steward_phy_end end = read_end(&marks, fec, (struct steward_phy_counts){
		.bits = bits + 1,
		.effective_errors = effective,
		.symbol_errors = symbol,
		.lane_errors = { bits / 2 },
	});

	return steward_phy_judge(&end, NULL, findings);
}

TEST(limits_depend_on_the_code_and_raw_errors_have_none)
{
	enum { NONE = 0, KP4 = 7, RETRANSMITTED = 14, UNHEARD_OF = 999 };

	EXPECT_EQ(0, count_findings(KP4, ENOUGH, 15, 15));
	EXPECT_EQ(2, count_findings(KP4, ENOUGH, 16, 16));
	EXPECT_EQ(0, count_findings(KP4, ENOUGH - 1, 16, 16));
	EXPECT_EQ(0, count_findings(RETRANSMITTED, ENOUGH, 15000, 15));
	EXPECT_EQ(2, count_findings(RETRANSMITTED, ENOUGH, 15001, 16));
	EXPECT_EQ(0, count_findings(UNHEARD_OF, ENOUGH, 15000, 15));
	EXPECT_EQ(0, count_findings(NONE, ENOUGH, 3000, 3000));
	EXPECT_EQ(2, count_findings(NONE, ENOUGH, 3001, 3001));
}

TEST(a_port_that_is_read_every_five_minutes_is_judged_and_recovers)
{
	struct steward_phy_finding findings[STEWARD_PHY_FINDINGS];
	struct steward_phy_counts counts = {};
	struct steward_phy_marks marks = {};

	for (unsigned int run = 1; run <= 300; run++) {
		struct steward_phy_end end;

		counts.age_ms += 300000;
		counts.bits += ENOUGH / 25;
		counts.symbol_errors += run > 100 && run <= 200 ? 2 : 0;
		end = read_end(&marks, 7, counts);
		if (run <= 100 || run > 250)
			EXPECT_EQ(0, steward_phy_judge(&end, NULL, findings));
		if (run > 125 && run <= 200)
			EXPECT_EQ(1, steward_phy_judge(&end, NULL, findings));
	}
}

TEST(a_count_of_bits_that_wraps_or_sticks_gives_the_totals)
{
	struct steward_phy_counts counts = { .age_ms = 1, .bits = U64_MAX - 9 };
	struct steward_phy_marks marks = {};

	read_end(&marks, 7, counts);
	counts.bits = 9;
	EXPECT_FALSE(read_end(&marks, 7, counts).shown.rises);
	counts.bits = U64_MAX;
	counts.symbol_errors = 1;
	EXPECT_FALSE(read_end(&marks, 7, counts).judged.rises);
}

TEST(a_split_port_has_its_label_and_its_own_lanes)
{
	u8 label[224] = { [4 + 3] = 17, [4 + 5] = 1, [4 + 6] = 2, [4 + 7] = 1 };
	u8 map[224] = { [4] = 0x80, [4 + 3] = 2, [4 + 4] = 7, 2, [4 + 8] = 6, 3 };
	struct steward_phy phy = {
		.power[STEWARD_RX].lanes = { 10, 11, 12, 13, 14, 15, 16, 17 },
		.power[STEWARD_TX].lanes = { 20, 21, 22, 23, 24, 25, 26, 27 },
	};

	steward_phy_decode(STEWARD_PAGE_LABEL, label, &phy);
	steward_phy_decode(STEWARD_PAGE_LANE_MAP, map, &phy);
	EXPECT_TRUE(phy.cage == 17 && phy.cage_port == 2 && phy.cage_split == 2);
	EXPECT_EQ(0, memcmp(phy.power[STEWARD_RX].lanes, (u16[]){ 17, 16, 0 }, 6));
	EXPECT_EQ(0, memcmp(phy.power[STEWARD_TX].lanes, (u16[]){ 22, 23, 0 }, 6));
}

TEST(the_record_opens_whole_and_is_saved_the_same)
{
	char *path = format("%s/tests/fixtures/links/reading-v2-phy.json", getenv("SRC"));
	const struct phy_memory *phy;
	struct steward_error error;
	struct sweep sweep = {};
	char *text, *saved;

	ASSERT_EQ(0, textfile_read(path, SWEEP_MAX_FILE_SIZE, &text, &error));
	ASSERT_EQ(0, sweep_parse(&sweep, path, text, &error));
	phy = sweep.ports[0].phy_memory;
	EXPECT_STREQ("MT2301FT04711", phy->part.serial);
	EXPECT_EQ(3, phy->marks.older.symbol_errors);
	EXPECT_EQ(U64_MAX - 1, phy->marks.newer.bits);
	EXPECT_EQ(18, phy->marks.newer.lane_errors[7]);
	saved = sweep_format(&sweep);
	EXPECT_STREQ(text, saved);
	sweep_free(&sweep);

	memcpy(strstr(text, ",17,18]"), "      ", 6);
	EXPECT_EQ(-EINVAL, sweep_parse(&sweep, path, text, &error));
	sweep_free(&sweep);
	free(saved);
	free(text);
	free(path);
}

TEST_HARNESS_MAIN
