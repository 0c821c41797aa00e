// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/keys.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = allocated(strndup((const char *)data, size));
	u64 key;

	key_parse(text, &key);
	free(text);
	return 0;
}
