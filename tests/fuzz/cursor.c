// SPDX-License-Identifier: GPL-2.0-only
/* What is taken for a cursor is read back as it is printed. */
#include <assert.h>

#include "userspace/cmd/cursor.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *printed;
	struct cursor cursor, again;

	if (cursor_parse(text, &cursor)) {
		printed = cursor_format(&cursor);
		assert(cursor_parse(printed, &again) && !memcmp(&cursor, &again, sizeof(again)));
		free(printed);
	}
	free(text);
	return 0;
}
