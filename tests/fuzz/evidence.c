// SPDX-License-Identifier: GPL-2.0-only
/* Any text as ports.json. What is accepted must come through being written and read again. */
#include <assert.h>

#include "userspace/nl/evidence.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *written;
	struct evidence_list list = {}, again = {};
	struct steward_error error;

	if (!evidence_parse(&list, text, &error)) {
		written = evidence_format(&list);
		assert(!evidence_parse(&again, written, &error) && again.count == list.count);
		free(written);
	}
	evidence_free(&again);
	evidence_free(&list);
	free(text);
	return 0;
}
