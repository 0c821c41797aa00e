// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a snapshot. What is accepted must come through being written and read again. */
#include <assert.h>

#include "userspace/cc/snapshot.h"
#include "userspace/lib/textfile.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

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
	struct steward_error error;
	char *text, *once, *twice;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	once = rewrite(text);
	if (once) {
		twice = rewrite(once);
		assert(twice && !strcmp(once, twice));
		free(twice);
	}
	free(once);
	free(text);
	return 0;
}
