// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a saved reading. One that is taken can be judged, and saved again. */
#include <assert.h>

#include "userspace/fabric/cables.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct sweep_node no_nodes[1];
	struct sweep_port no_ports[1];
	struct sweep sweep = {}, again = {}, empty = { .nodes = no_nodes, .ports = no_ports };
	struct survey survey = { .now = &empty, .before = &sweep };
	struct steward_error error;
	char *text, *saved;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	if (!sweep_parse(&sweep, "file", text, &error)) {
		cables_judge(&survey);
		cables_sort(&survey);
		cables_free(&survey);

		saved = sweep_format(&sweep);
		assert(!sweep_parse(&again, "file", saved, &error));
		assert(again.port_count == sweep.port_count);
		sweep_free(&again);
		free(saved);
	}
	sweep_free(&sweep);
	free(text);
	return 0;
}
