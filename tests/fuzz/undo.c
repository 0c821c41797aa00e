// SPDX-License-Identifier: GPL-2.0-only
/* Any file as one of "cc undo". What is accepted must come through being written and read again. */
#include <assert.h>

#include "userspace/cc/undo_file.h"
#include "userspace/lib/format.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

static char *rewrite(const char *text)
{
	struct undo_file file = { .path = format("file") };
	struct steward_error error;
	char *rewritten = undo_file_parse(&file, text, &error) ? NULL : undo_file_format(&file);

	undo_file_free(&file);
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
