/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes congestion states for tests, from fields written as users write them. */
#ifndef CC_STATES_H
#define CC_STATES_H

#include "kernel/mad/cc.h"
#include "kernel/schema/text.h"

static struct steward_cc_encoder *encoder;
static struct steward_error error;

static inline void begin_with_blocks_of(enum steward_wire wire, unsigned int ports)
{
	free(encoder);
	encoder = calloc(1, steward_cc_encoder_size(wire, ports));
	steward_cc_encoder_init(encoder, wire, ports);
}

static inline void begin(enum steward_wire wire)
{
	begin_with_blocks_of(wire, STEWARD_CC_PORTS_PER_BLOCK);
}

static inline void parse(struct steward_record *record, unsigned int nest, const char *fields)
{
	char *copy = strdup(fields), *rest = copy, *word;

	steward_record_init(record, steward_cc_nest_schema(nest));
	while ((word = strsep(&rest, " ")) && *word) {
		if (steward_text_assignment(record, word, &error))
			abort();
	}
	free(copy);
}

static inline int add(unsigned int nest, const char *fields)
{
	struct steward_record record;

	parse(&record, nest, fields);
	return steward_cc_encode(encoder, nest, &record, &error);
}

/* Entry n has the shift 1 and the multiplier n + 1. */
static inline int add_table(size_t count, const char *fields)
{
	static u8 entries[2 * (IB_STEWARD_MAX_CC_TABLE + 1)];
	struct steward_record record;
	size_t i;

	for (i = 0; i < count; i++)
		put_unaligned_be16(0x4000 | (i + 1), entries + 2 * i);
	parse(&record, IB_STEWARD_A_CC_STATE_TABLE, fields);
	return steward_cc_encode_table(encoder, &record, entries, 2 * count, &error);
}

/* Exactly as large as it says, so that the sanitizer sees any write past it. */
static inline const struct steward_cc_state *finish(void)
{
	static struct steward_cc_state *state;

	free(state);
	state = calloc(1, steward_cc_encoder_finish(encoder));
	steward_cc_encoder_write(encoder, state);
	return state;
}

#endif
