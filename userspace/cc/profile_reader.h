/* SPDX-License-Identifier: GPL-2.0-only */
/* Between reading the lines of a profile and working out the state that they stand for. */
#ifndef IBSTEWARD_FLEET_PROFILE_READER_H
#define IBSTEWARD_FLEET_PROFILE_READER_H

#include "userspace/lib/textfile.h"
#include "profile.h"
#include "profile_keys.h"

#define MASK_BYTES	(STEWARD_CC_MASK_BITS / BITS_PER_BYTE)
#define MAX_SLS		32

/**
 * struct part - the values read for a switch, a port, an HCA or an SL
 * @record: the last value of each key
 * @lines: where each stands
 */
struct part {
	struct steward_record record;
	unsigned int lines[STEWARD_FIELD_IDS];
};

/**
 * struct reader - a profile being read
 * @file: its text
 * @profile: the result
 * @error: why there is none
 * @key: of the current line
 * @disabled_line: where congestion_control is FALSE, or 0
 * @table_line: where the table is, or 0
 * @sw: for switches
 * @ports: for their ports
 * @ca: for HCAs
 * @sls: for their SLs
 */
struct reader {
	struct textfile file;
	struct profile *profile;
	struct steward_error *error;
	const struct profile_key *key;
	unsigned int disabled_line;
	unsigned int table_line;
	struct part sw;
	struct part ports[STEWARD_CC_MAX_PORT + 1];
	struct part ca;
	struct part sls[MAX_SLS];
};

__printf(3, 4)
void reader_warn(const struct reader *reader, unsigned int line, const char *fmt, ...);
/* Remembers the first SL that InfiniBand lacks. */
void reader_note_sl(struct reader *reader, unsigned int line, const char *key, unsigned int sl);
/* Makes the profile's state from what the lines have left in @reader. */
int reader_finish(struct reader *reader);

#endif
