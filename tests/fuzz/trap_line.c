// SPDX-License-Identifier: GPL-2.0-only
/* What is written to the sysfs trap file is refused in words, or reaches the wire uncut. */
#include <assert.h>

#include "kernel/mad/notice.h"
#include "kernel/schema/trap.h"
#include "fuzz.h"

static void check_wire(enum steward_wire wire, const struct steward_record *notice)
{
	u8 bytes[STEWARD_NOTICE_MAX_SIZE];
	struct steward_error error = {};
	struct steward_record decoded;
	unsigned int id;

	if (steward_notice_encode(wire, notice, bytes, &error)) {
		assert(error.text[0]);
		return;
	}
	steward_notice_decode(wire, bytes, &decoded);
	steward_record_for_each(notice, id)
		assert(steward_record_field_equal(notice, &decoded, id));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *line = strndup((const char *)data, size);
	struct steward_trap_request request;
	struct steward_error error = {};

	if (steward_trap_parse_line(&request, line, &error)) {
		assert(error.text[0]);
	} else {
		check_wire(STEWARD_WIRE_IB, &request.notice);
		check_wire(STEWARD_WIRE_OPA, &request.notice);
	}
	free(line);
	return 0;
}
