/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion profiles, in the syntax of opensm.conf. */
#ifndef IBSTEWARD_CC_PROFILE_H
#define IBSTEWARD_CC_PROFILE_H

#include "userspace/fabric/dest.h"
#include "state.h"

#define PROFILE_MAX_SIZE	(4 << 20)
#define PROFILE_MAX_WARNINGS	8
#define PROFILE_MAX_SECTIONS	64

/* What follows a cc_for, up to the next one. */
struct profile_section {
	struct dest_names names;
	unsigned int line;
};

struct profile {
	/*
	 * What stands above the first section: whole attributes, with the zeros that
	 * the control maps imply. It is empty if that sets nothing.
	 */
	struct cc_state state;
	struct profile_section *sections;
	unsigned int section_count;
	char *text;			/* the whole file, if it has sections */
	u64 cc_key;			/* to present, or 0 */
	bool for_opensm;		/* it has congestion_control TRUE */
	struct steward_error high_sl;	/* refuses an SL that InfiniBand lacks, or is empty */
	struct steward_error warnings[PROFILE_MAX_WARNINGS];
	unsigned int warning_count;
};

/* Changes @text. Leaves nothing to free if it fails. */
int profile_parse(const char *path, char *text, struct profile *profile,
		  struct steward_error *error);
/* For a node that is in the sections of the mask; a later one overrides an earlier one. */
void profile_state_of(const struct profile *profile, u64 sections, struct cc_state *state);
/* Refuses a profile that has more than @wire can say. */
int profile_check(const struct profile *profile, enum steward_wire wire,
		  struct steward_error *error);
void profile_free(struct profile *profile);

#endif
