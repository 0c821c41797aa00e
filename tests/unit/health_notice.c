// SPDX-License-Identifier: GPL-2.0-only
/* A change of health on the wire, which every later release must read, and in words. */
#include <kselftest_harness.h>

#include "kernel/mad/health.h"
#include "userspace/cmd/events.h"

static struct steward_record health, notice, decoded;
static const struct steward_health_order order = { 0x1112131415161718, 0x2122 };
static struct steward_health_order decoded_order;
static u8 texts[STEWARD_HEALTH_TEXTS_SIZE];

static void describe(const char *line)
{
	char *words = strdup(line), *rest = words, *word;

	steward_record_init(&health, &steward_health_event_schema);
	while ((word = strsep(&rest, ","))) {
		if (steward_text_assignment(&health, word, NULL))
			abort();
	}
	free(words);
	steward_health_encode(&health, &order, &notice, texts);
	steward_health_decode(&notice, texts, &decoded, &decoded_order);
}

static const char *sentence(void)
{
	static char *text;
	struct event event = {
		.topic = steward_event_topics, .name = "health_report", .details = decoded,
	};

	free(text);
	text = event_sentence(&event);
	return text;
}

#define FAR_END_FAULT \
	"health=critical,previous=warning,cause=threshold,counter=symbol_errors,far_end=1,peer_port=17,count=70000,peer_guid=0x0102030405060708,changed_time_ms=0xabcd,source_port=2,source=gpu042 mlx5_0,peer=leaf3,found=70000 in 300 s"

TEST(the_bytes_are_those_of_the_manual)
{
	static const u8 wanted[] = {
		0x01, 0x02, 0x53, 0x57, 0x00, 0x01, 0, 0, 0, 0,
		0xff, 0xc0, 2, 1, IB_STEWARD_FINDING_KIND_THRESHOLD,
		IB_STEWARD_COUNTER_SYMBOL_ERRORS, 1, 17,
		0, 0, 0, 0, 0, 1, 0x11, 0x70,
		1, 2, 3, 4, 5, 6, 7, 8,
		0, 0, 0, 0, 0, 0, 0xab, 0xcd,
		0, 0, 0, 2,
		0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18,
		0, 0, 0, 0, 0, 0, 0x21, 0x22,
	};
	u8 bytes[STEWARD_NOTICE_MAX_SIZE];

	describe(FAR_END_FAULT);
	ASSERT_EQ(0, steward_notice_encode(STEWARD_WIRE_IB, &notice, bytes, NULL));
	EXPECT_EQ(0, memcmp(wanted, bytes, sizeof(wanted)));
	EXPECT_EQ(0, memcmp("gpu042 mlx5_0\0leaf3\00070000 in 300 s", texts, 35));
	EXPECT_EQ(0, memcmp(&health, &decoded, sizeof(health)));
	EXPECT_EQ(0, memcmp(&order, &decoded_order, sizeof(order)));
	EXPECT_STREQ(sentence(),
		     "gpu042 mlx5_0/2 is critical, was warning: symbol_errors 70000 in 300 s at the far end; cable to leaf3/17");
}

TEST(what_is_absent_stays_absent)
{
	describe("health=ok,previous=critical,source_port=1,source=n1 hfi1_0");
	EXPECT_EQ(0, memcmp(&health, &decoded, sizeof(health)));
	EXPECT_STREQ("n1 hfi1_0/1 is ok, was critical", sentence());
}

#define LONG_NAMES \
	"health=critical,previous=ok,cause=state,source_port=1,found=down,peer_port=3,peer_guid=0x42,source=a23456789b23456789c23456789d23456789e23456789 mlx5_0,peer=f23456789g23456789h23456789i23456789j23456789k2345"

TEST(a_text_without_room_is_left_out_whole)
{
	describe(LONG_NAMES);
	EXPECT_FALSE(steward_record_has(&decoded, IB_STEWARD_A_HEALTH_EVENT_PEER));
	EXPECT_STREQ(" mlx5_0/1 is critical, was ok: state down; cable to 0x0000000000000042/3",
		     strchr(sentence(), ' '));
}

TEST_HARNESS_MAIN
