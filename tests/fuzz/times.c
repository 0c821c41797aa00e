// SPDX-License-Identifier: GPL-2.0-only
/* A moment is refused in words, or is read back as it is printed. */
#include <assert.h>

#include "userspace/lib/times.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size), *printed;
	struct steward_error error = {};
	u64 ns, again;

	if (moment_read("time", text, 1800000000 * NS_PER_S, &ns, &error)) {
		assert(error.text[0]);
	} else {
		printed = format_moment(ns);
		/* An offset may carry it past the first or the last year. */
		if (moment_read("time", printed, 0, &again, &error) != -ERANGE)
			assert(again == ns - ns % 1000);
		free(printed);
	}
	free(text);
	return 0;
}
