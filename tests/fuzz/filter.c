// SPDX-License-Identifier: GPL-2.0-only
/* The bytes of a notice, then the words of a filter. */
#include <assert.h>

#include "kernel/mad/inform.h"
#include "kernel/core/pack.h"
#include "userspace/lib/cli.h"
#include "fuzz.h"

/* A filter sees the same in the history as it did in the Report. */
static void match(const struct steward_filter *filter, enum steward_wire wire, const u8 *bytes)
{
	struct steward_record notice, kept;
	u8 info[STEWARD_INFORM_MAX_SIZE];
	u8 *packed;

	if (!steward_filter_check(filter, wire, NULL))
		steward_inform_encode(wire, filter, true, STEWARD_RESPONSE_TIME, info);

	steward_notice_decode(wire, bytes, &notice);
	packed = allocated(malloc(steward_record_pack(&notice, NULL)));
	steward_record_pack(&notice, packed);
	steward_record_unpack(&kept, notice.schema, packed);
	assert(steward_filter_match(filter, &notice) == steward_filter_match(filter, &kept));
	free(packed);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct steward_filter filter, again;
	struct steward_record record;
	struct steward_error error;
	char *text, *word;

	if (size < STEWARD_NOTICE_MAX_SIZE)
		return 0;

	text = allocated(strndup((const char *)data + STEWARD_NOTICE_MAX_SIZE,
				 size - STEWARD_NOTICE_MAX_SIZE));
	steward_record_init(&record, &steward_filter_schema);
	for (word = strtok(text, " "); word; word = strtok(NULL, " "))
		steward_text_assignment(&record, word, &error);
	free(text);
	if (steward_filter_from_record(&filter, &record, &error))
		return 0;

	steward_filter_to_record(&filter, &record);
	assert(!steward_filter_from_record(&again, &record, &error));
	assert(steward_filter_equal(&filter, &again));
	match(&filter, STEWARD_WIRE_IB, data);
	match(&filter, STEWARD_WIRE_OPA, data);
	return 0;
}
