// SPDX-License-Identifier: GPL-2.0-only
/*
 * The first byte chooses the wire. Then come fields as netlink would bring them:
 * nest, id, length and payload, where id 0 ends a record. Every patch made of
 * them must match what it sends.
 */
#include "kernel/mad/cc.h"
#include "fuzz.h"

static void add_fields(struct steward_cc_encoder *encoder, const u8 *data, const u8 *end)
{
	struct steward_record record = {};
	struct steward_error error;

	for (; end - data >= 3 && end - data >= 3 + data[2]; data += 3 + data[2]) {
		unsigned int nest = 1 + data[0] % IB_STEWARD_A_CC_STATE_MAX;

		if (record.schema != steward_cc_nest_schema(nest))
			steward_record_init(&record, steward_cc_nest_schema(nest));
		if (data[1])
			steward_record_load(&record, data[1], data + 3, data[2], &error);
		else if (nest == IB_STEWARD_A_CC_STATE_TABLE)
			steward_cc_encode_table(encoder, &record, data, end - data, &error);
		else
			steward_cc_encode(encoder, nest, &record, &error);
	}
}

static void try_patch(const struct steward_cc_patch *patch, const u8 *data, size_t size)
{
	const struct steward_cc_span *span = &patch->span;
	u8 *found = malloc(span->len), *sent = malloc(span->len);
	struct steward_error error;
	size_t i;

	for (i = 0; i < span->len; i++)
		found[i] = data[i % size];
	if (steward_cc_patch_compare(patch, found, "is", &error) &&
	    steward_cc_patch_matches(patch, found))
		abort();
	steward_cc_patch_apply(patch, found, sent);
	if (!patch->interim_limit && !steward_cc_patch_matches(patch, sent))
		abort();
	free(found);
	free(sent);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct steward_cc_encoder *encoder;
	struct steward_cc_state *state;
	u32 ports, i;

	if (!size)
		return 0;
	ports = data[0] & 2 ? STEWARD_CC_PORTS_PER_BLOCK : STEWARD_CC_PORTS_PER_OLD_BLOCK;
	encoder = calloc(1, steward_cc_encoder_size(data[0] & 1, ports));
	steward_cc_encoder_init(encoder, data[0] & 1, ports);
	add_fields(encoder, data + 1, data + size);
	state = calloc(1, steward_cc_encoder_finish(encoder));
	steward_cc_encoder_write(encoder, state);
	free(encoder);
	if (state->count > STEWARD_CC_MAX_PATCHES)
		abort();
	for (i = 0; i < state->count; i++)
		try_patch(&state->patches[i], data, size);
	free(state);
	return 0;
}
