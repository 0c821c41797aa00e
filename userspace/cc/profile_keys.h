/* SPDX-License-Identifier: GPL-2.0-only */
/* The keys of a profile. */
#ifndef IBSTEWARD_FLEET_PROFILE_KEYS_H
#define IBSTEWARD_FLEET_PROFILE_KEYS_H

#include "state.h"

enum profile_key_kind {
	PROFILE_KEY_ENABLE,
	PROFILE_KEY_CC_KEY,
	PROFILE_KEY_UNUSED,
	PROFILE_KEY_TABLE,
	PROFILE_KEY_FIELD,
};

/**
 * struct profile_key - what begins a line
 * @name: in lower case
 * @kind: what follows it
 * @part: for a field, the part of a state that has it
 * @id: and its id there
 */
struct profile_key {
	const char *name;
	enum profile_key_kind kind;
	int part;
	unsigned int id;
};

/* In any letter case; or NULL. */
const struct profile_key *profile_key_find(const char *name);
const char *profile_key_of_field(int part, unsigned int id);
/* Whether an unknown @name is meant for congestion control, not for another part of OpenSM. */
bool profile_key_is_misspelt(const char *name);

#endif
