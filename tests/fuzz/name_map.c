// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a node-name map, and its first bytes as a node's description. */
#include <assert.h>

#include "userspace/fabric/names.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct node node = { .type = size % 4 };
	struct steward_error error;
	char *text, *label;

	if (!textfile_decode("file", data, size, &text, &error))
		name_map_parse("file", text);
	memcpy(node.description, data, min_t(size_t, size, NODE_DESCRIPTION_LEN));
	for (node.node_guid = 0; node.node_guid < 4; node.node_guid++) {
		label = node_label(&node);
		assert(*label);
		free(label);
	}
	return 0;
}
