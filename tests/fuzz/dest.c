// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a list of destinations, and as one argument. */
#include <assert.h>

#include "userspace/fabric/dest.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

static void check_name(const struct dest_name *name)
{
	if (name->form == DEST_LID || name->form == DEST_RANGE)
		assert(name->first && name->first <= name->last &&
		       name->last <= steward_wire_max_lid(STEWARD_WIRE_OPA));
	if (name->form == DEST_GUID || name->form == DEST_NODE_GUID)
		assert(name->guid);
	free(dest_format_name(name));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct dest_names names = {};
	struct steward_error error;
	char *text;
	size_t i;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	if (*text != '@')
		dest_parse(&names, text, &error);
	dest_parse_list(&names, "file", text, &error);
	for (i = 0; i < names.count; i++)
		check_name(&names.names[i]);
	dest_names_free(&names);
	free(text);
	return 0;
}
