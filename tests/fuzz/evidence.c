// SPDX-License-Identifier: GPL-2.0-only
/* Any text as ports.json. What is accepted must come through being written and read again. */
#include <assert.h>

#include "userspace/nl/evidence.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *written;
	struct evidence_file file = {}, again = {};
	struct steward_error error;

	if (!evidence_parse(&file, text, &error)) {
		written = evidence_format(&file);
		assert(!evidence_parse(&again, written, &error));
		assert(again.ports.count == file.ports.count);
		free(written);
	}
	evidence_file_free(&again);
	evidence_file_free(&file);
	free(text);
	return 0;
}
