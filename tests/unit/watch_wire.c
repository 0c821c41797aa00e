// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>

/* Without it, libopamgt asks for a header that it does not ship. */
#define IB_STACK_OPENIB

#include <iba/stl_pa_types.h>

#include "kernel/mad/pma.h"

#define OPA_SELECT(id, member)							\
	do {									\
		CounterSelectMask_t mask = { .s.member = 1 };			\
										\
		EXPECT_EQ(steward_pma_select(opa, BIT(id)), mask.AsReg32);	\
	} while (0)

TEST(omni_path_clears_the_counters_that_libopamgt_names)
{
	const struct steward_pma *opa = &steward_pmas[STEWARD_WIRE_OPA];

	OPA_SELECT(IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS, LocalLinkIntegrityErrors);
	OPA_SELECT(IB_STEWARD_COUNTER_BUFFER_OVERRUNS, ExcessiveBufferOverruns);
	OPA_SELECT(IB_STEWARD_COUNTER_LINK_RECOVERIES, LinkErrorRecovery);
	OPA_SELECT(IB_STEWARD_COUNTER_RECEIVE_ERRORS, PortRcvErrors);
	OPA_SELECT(IB_STEWARD_COUNTER_LINK_DOWNS, LinkDowned);
	OPA_SELECT(IB_STEWARD_COUNTER_UNCORRECTABLE_ERRORS, UncorrectableErrors);
	OPA_SELECT(IB_STEWARD_COUNTER_FM_CONFIG_ERRORS, FMConfigErrors);
}

TEST(every_setting_has_a_row_and_a_place_of_its_own)
{
	struct steward_watch_settings settings = {};
	unsigned int id;

	for (id = 1; id < STEWARD_SETTING_IDS; id++) {
		ASSERT_NE(steward_settings[id].name, NULL);
		EXPECT_EQ(steward_watch_check_setting(id, steward_settings[id].initial, NULL), 0);
		*steward_setting(&settings, id) = id;
	}
	for (id = 1; id < STEWARD_SETTING_IDS; id++)
		EXPECT_EQ(*steward_setting(&settings, id), id);
	for (id = 0; id < STEWARD_COUNTERS; id++)
		EXPECT_EQ(settings.thresholds[id], steward_counters[id].threshold_id);
}

TEST(an_answer_that_wrote_no_error_counter_is_not_zeros)
{
	u64 values[STEWARD_COUNTERS];
	const struct steward_pma *pma;

	for (pma = steward_pmas; pma < steward_pmas + STEWARD_WIRES; pma++) {
		u8 data[192] = {};

		EXPECT_TRUE(steward_pma_decode(pma, data, values));
		memset(data, 0xff, sizeof(data));
		EXPECT_TRUE(steward_pma_decode(pma, data, values));
		steward_pma_poison(pma, data);
		EXPECT_FALSE(steward_pma_decode(pma, data, values));
	}
}

TEST(a_known_fault_outweighs_a_possible_one)
{
	static const enum ib_steward_health order[] = {
		IB_STEWARD_HEALTH_OK, IB_STEWARD_HEALTH_UNKNOWN,
		IB_STEWARD_HEALTH_WARNING, IB_STEWARD_HEALTH_CRITICAL,
	};
	size_t a, b;

	for (a = 0; a < ARRAY_SIZE(order); a++) {
		for (b = 0; b < ARRAY_SIZE(order); b++)
			EXPECT_EQ(steward_health_worse(order[a], order[b]), order[a > b ? a : b]);
	}
}

TEST(a_rate_is_never_rounded)
{
	char text[STEWARD_FINDING_TEXT];
	struct steward_finding finding;

	steward_finding_of_rate(&finding, 2500, 2501);
	steward_finding_describe(&finding, NULL, text, sizeof(text));
	EXPECT_STREQ(text, "rate: found 2500 Mb/s, wanted at least 2501 Mb/s");
	EXPECT_EQ(finding.health, IB_STEWARD_HEALTH_CRITICAL);
}

TEST(a_newer_modules_finding_is_still_shown)
{
	struct steward_finding finding = {
		.kind = 99, .counter = 99, .found = "this", .wanted = "that", .advice = "act",
	};
	char text[STEWARD_FINDING_TEXT];

	steward_finding_describe(&finding, NULL, text, sizeof(text));
	EXPECT_STREQ(text, "other: found this, wanted that (act)");
}

TEST_HARNESS_MAIN
