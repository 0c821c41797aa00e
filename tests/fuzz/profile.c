// SPDX-License-Identifier: GPL-2.0-only
/* Any file as a profile. What is accepted must fit the wire. */
#include <assert.h>

#include "userspace/cc/profile.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

static void check_state(const struct cc_state *state)
{
	const struct steward_record *record;
	unsigned int id;
	size_t i;

	assert(state->entry_count <= IB_STEWARD_MAX_CC_TABLE);
	for (i = 0; i < state->count; i++) {
		record = &state->records[i];
		steward_record_for_each(record, id)
			assert(steward_record_get(record, id) <=
			       steward_bits_max(record->schema->fields[id].bits));
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct steward_error error = {};
	struct profile profile;
	char *text;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	if (profile_parse("file", text, &profile, &error)) {
		assert(!strncmp(error.text, "file", 4));
	} else {
		assert(profile.state.count || profile.section_count);
		check_state(&profile.state);
		for (unsigned int i = 0; i < profile.section_count; i++) {
			struct cc_state state;

			profile_state_of(&profile, BIT_ULL(i), &state);
			assert(state.count);
			check_state(&state);
			cc_state_free(&state);
		}
		profile_free(&profile);
	}
	free(text);
	return 0;
}
