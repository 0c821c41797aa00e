// SPDX-License-Identifier: GPL-2.0-only
/* Any details and texts decode, and what decodes comes back the same. */
#include <assert.h>

#include "kernel/mad/health.h"
#include "fuzz.h"

#define DETAILS_SIZE	54

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 bytes[DETAILS_SIZE + STEWARD_HEALTH_TEXTS_SIZE] = {}, *texts = bytes + DETAILS_SIZE;
	struct steward_record notice, health, again;
	struct steward_health_order order, order_again;
	unsigned int id;

	memcpy(bytes, data, min(size, sizeof(bytes)));
	steward_record_init(&notice, &steward_notice_schema);
	steward_record_set_bytes(&notice, IB_STEWARD_A_NOTICE_DATA, bytes, DETAILS_SIZE);
	steward_health_decode(&notice, texts, &health, &order);

	steward_health_encode(&health, &order, &notice, texts);
	assert(steward_notice_is_health(&notice));
	steward_health_decode(&notice, texts, &again, &order_again);
	assert(order.stream == order_again.stream && order.sequence == order_again.sequence);
	steward_record_for_each(&health, id) {
		/* A last text that had no NUL finds no room. */
		if (steward_record_has(&again, id))
			assert(steward_record_field_equal(&health, &again, id));
		else
			assert(health.schema->fields[id].form == STEWARD_FORM_TEXT);
	}
	return 0;
}
