// SPDX-License-Identifier: GPL-2.0-only
/* Whatever ports are read from a drain's reason are named in it, and fit a request. */
#include "userspace/cmd/drain.h"
#include "userspace/lib/array.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	const struct owed_port *owed, *list;
	struct steward_error error;
	size_t count;

	if (!drain_read_reason(text, &error)) {
		list = drain_owed_ports(&count);
		array_for_each(owed, list, count) {
			assert(strlen(owed->device) <= STEWARD_DEVICE_NAME_LEN);
			assert(owed->device[0] && strstr(text, owed->device));
		}
	}
	free(text);
	return 0;
}
