// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/keys.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = allocated(strndup((const char *)data, size));
	struct key_table table = {};
	struct steward_error error;
	u64 key;

	if (key_parse("fuzz", text, &key, &table, &error) && table.ports)
		abort();
	for (size_t i = 0; i < table.count; i++) {
		if (key_table_find(&table, table.ports[i].guid) != &table.ports[i].key)
			abort();
	}
	key_table_wipe(&table);
	free(text);
	return 0;
}
