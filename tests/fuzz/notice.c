// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes decode, what decodes encodes, and what translates comes back. */
#include <assert.h>

#include "kernel/mad/notice.h"
#include "fuzz.h"

static void round_trip(enum steward_wire wire, const struct steward_record *notice)
{
	u8 first[STEWARD_NOTICE_MAX_SIZE], second[STEWARD_NOTICE_MAX_SIZE];
	struct steward_record again;

	assert(!steward_notice_encode(wire, notice, first, NULL));
	steward_notice_decode(wire, first, &again);
	assert(!steward_notice_encode(wire, &again, second, NULL));
	assert(!memcmp(first, second, steward_notice_size(wire)));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 bytes[STEWARD_NOTICE_MAX_SIZE] = {};

	memcpy(bytes, data, min(size, sizeof(bytes)));
	for (enum steward_wire wire = 0; wire < STEWARD_WIRES; wire++) {
		enum steward_wire other = (wire + 1) % STEWARD_WIRES;
		struct steward_record notice;
		struct steward_error error;

		steward_notice_decode(wire, bytes, &notice);
		round_trip(wire, &notice);
		if (steward_notice_translate(&notice, wire, other, &error))
			continue;
		round_trip(other, &notice);
		assert(!steward_notice_translate(&notice, other, wire, &error));
	}
	return 0;
}
