// SPDX-License-Identifier: GPL-2.0-only
/* The values of "cc set": a byte chooses the attribute and the wire, then a word to a line. */
#include "userspace/cc/values.h"
#include "fuzz.h"

#define MAX_WORDS 64

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *words[MAX_WORDS + 1] = {}, *text, *rest;
	struct steward_error error = {};
	struct cc_state state = {};
	size_t count = 0;
	int err;

	if (!size)
		return 0;
	text = allocated(strndup((const char *)data + 1, size - 1));
	for (rest = text; rest && count < MAX_WORDS;)
		words[count++] = strsep(&rest, "\n");
	err = cc_parse_values(data[0] / 2 % STEWARD_CC_ATTRIBUTES, words, data[0] % 2, &state,
			      &error);
	/* Each refusal has words, and whatever is accepted changes something. */
	if (err ? !error.text[0] : !state.count)
		abort();
	cc_state_free(&state);
	free(text);
	return 0;
}
