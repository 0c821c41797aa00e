// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a snapshot. */
#include "userspace/cc/snapshot.h"
#include "fuzz.h"

static char *rewrite(const char *text)
{
	struct steward_error error;
	struct snapshot snapshot;
	char *rewritten;

	if (snapshot_parse("file", text, &snapshot, &error))
		return NULL;
	rewritten = snapshot_format(&snapshot);
	snapshot_free(&snapshot);
	return rewritten;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	rewrite_twice(data, size, rewrite);
	return 0;
}
