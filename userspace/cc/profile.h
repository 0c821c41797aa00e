/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion profiles, in the syntax of opensm.conf. */
#ifndef IBSTEWARD_CC_PROFILE_H
#define IBSTEWARD_CC_PROFILE_H

#include "state.h"

#define PROFILE_MAX_SIZE	(4 << 20)
#define PROFILE_MAX_WARNINGS	8

/**
 * struct profile - what a file asks for
 * @state: whole attributes, with the zeros that the control maps imply
 * @cc_key: to present, or 0
 * @for_opensm: it has congestion_control TRUE, which tells OpenSM to apply it
 * @high_sl: the first mention of an SL that InfiniBand lacks, as a refusal; or empty
 * @warnings: where the file, read as OpenSM reads it, may not do what was meant
 * @warning_count: how many; any beyond %PROFILE_MAX_WARNINGS are dropped
 */
struct profile {
	struct cc_state state;
	u64 cc_key;
	bool for_opensm;
	struct steward_error high_sl;
	struct steward_error warnings[PROFILE_MAX_WARNINGS];
	unsigned int warning_count;
};

/* Changes @text. Leaves nothing to free if it fails. */
int profile_parse(const char *path, char *text, struct profile *profile,
		  struct steward_error *error);
/* Refuses a profile that has more than @wire can say. */
int profile_check(const struct profile *profile, enum steward_wire wire,
		  struct steward_error *error);
void profile_free(struct profile *profile);

#endif
