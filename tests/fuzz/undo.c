// SPDX-License-Identifier: GPL-2.0-only
/* Any file as one of "cc undo". */
#include "userspace/cc/undo_file.h"
#include "userspace/lib/format.h"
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
	rewrite_twice(data, size, rewrite);
	return 0;
}
