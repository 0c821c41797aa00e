/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>

#include "userspace/lib/textfile.h"

/* Each target defines it, and libFuzzer calls it with every input. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* A file that @rewrite accepts must come through being written and read again. */
static inline void rewrite_twice(const u8 *data, size_t size, char *(*rewrite)(const char *text))
{
	struct steward_error error;
	char *text, *once, *twice;

	if (textfile_decode("file", data, size, &text, &error))
		return;
	once = rewrite(text);
	if (once) {
		twice = rewrite(once);
		assert(twice && !strcmp(once, twice));
		free(twice);
	}
	free(once);
	free(text);
}

#endif
