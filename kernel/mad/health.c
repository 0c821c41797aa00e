// SPDX-License-Identifier: GPL-2.0-only
#include "health.h"

#define STREAM_AT	36
#define SEQUENCE_AT	44
#define DETAILS_SIZE	52

static const struct steward_place places[] = {
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_HEALTH, 2, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_PREVIOUS, 3, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_CAUSE, 4, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_COUNTER, 5, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_FAR_END, 6, 7, 1),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_PEER_PORT, 7, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_COUNT, 8, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_PEER_GUID, 16, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_CHANGED_TIME_MS, 24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_HEALTH_EVENT_SOURCE_PORT, 32, 0, 32),
};

/* Before them, bit n from the top says whether the nth of them counts. */
static const struct steward_layout layout =
	STEWARD_LAYOUT(steward_health_event_schema, places, DETAILS_SIZE);

/* In this order, each ended by a NUL. */
static const u8 text_ids[] = {
	IB_STEWARD_A_HEALTH_EVENT_SOURCE,
	IB_STEWARD_A_HEALTH_EVENT_PEER,
	IB_STEWARD_A_HEALTH_EVENT_FOUND,
};

static void encode_texts(const struct steward_record *health, u8 *texts)
{
	size_t room = STEWARD_HEALTH_TEXTS_SIZE - ARRAY_SIZE(text_ids), len, i;

	memset(texts, 0, STEWARD_HEALTH_TEXTS_SIZE);
	for (i = 0; i < ARRAY_SIZE(text_ids); i++) {
		len = steward_record_get(health, text_ids[i]);
		if (len > room)
			len = 0;
		memcpy(texts, steward_record_bytes(health, text_ids[i]), len);
		texts += len + 1;
		room -= len;
	}
}

void steward_health_encode(const struct steward_record *health,
			   const struct steward_health_order *order, struct steward_record *notice,
			   u8 *texts)
{
	bool ok = steward_record_get(health, IB_STEWARD_A_HEALTH_EVENT_HEALTH) ==
		  IB_STEWARD_HEALTH_OK;
	u8 details[DETAILS_SIZE] = {};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(places); i++)
		steward_bits_put(details, i, 1, steward_record_has(health, places[i].id));
	/* Each place is as wide as its field. */
	steward_layout_encode(&layout, health, details, NULL, NULL);
	put_unaligned_be64(order->stream, details + STREAM_AT);
	put_unaligned_be64(order->sequence, details + SEQUENCE_AT);

	steward_record_init(notice, &steward_notice_schema);
	steward_record_set(notice, IB_STEWARD_A_NOTICE_GENERIC, false);
	steward_record_set(notice, IB_STEWARD_A_NOTICE_TYPE,
			   ok ? STEWARD_NOTICE_INFO : STEWARD_NOTICE_URGENT);
	steward_record_set(notice, IB_STEWARD_A_NOTICE_VENDOR_ID, STEWARD_HEALTH_VENDOR_ID);
	steward_record_set(notice, IB_STEWARD_A_NOTICE_DEVICE_ID, STEWARD_HEALTH_DEVICE_ID);
	steward_record_set_bytes(notice, IB_STEWARD_A_NOTICE_DATA, details, sizeof(details));
	encode_texts(health, texts);
}

void steward_health_decode(const struct steward_record *notice, const u8 *texts,
			   struct steward_record *health, struct steward_health_order *order)
{
	const u8 *details = steward_record_bytes(notice, IB_STEWARD_A_NOTICE_DATA);
	size_t at = 0, len, i;

	order->stream = get_unaligned_be64(details + STREAM_AT);
	order->sequence = get_unaligned_be64(details + SEQUENCE_AT);
	steward_record_init(health, &steward_health_event_schema);
	steward_layout_decode(&layout, details, health);
	for (i = 0; i < ARRAY_SIZE(places); i++) {
		if (!steward_bits_get(details, i, 1))
			steward_record_unset(health, places[i].id);
	}

	for (i = 0; i < ARRAY_SIZE(text_ids) && at < STEWARD_HEALTH_TEXTS_SIZE; i++) {
		len = strnlen((const char *)texts + at, STEWARD_HEALTH_TEXTS_SIZE - at);
		if (len && len <= STEWARD_EVENT_TEXT_MAX)
			steward_record_set_bytes(health, text_ids[i], texts + at, len);
		at += len + 1;
	}
}
