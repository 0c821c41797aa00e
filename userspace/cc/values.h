/* SPDX-License-Identifier: GPL-2.0-only */
/* The attribute and what follows it in "cc get" and "cc set". */
#ifndef IBSTEWARD_CC_VALUES_H
#define IBSTEWARD_CC_VALUES_H

#include "userspace/lib/command.h"
#include "state.h"

/* Some SLs or switch ports. */
struct cc_selection {
	const struct steward_cc_attr *attr;
	u8 bitmap[STEWARD_CC_MASK_BITS / BITS_PER_BYTE];	/* big-endian */
	unsigned int highest;
	unsigned int count;
};

/* Returns NULL if no attribute is called @word. */
const struct steward_cc_attr *cc_parse_attribute(const char *word, struct steward_error *error);
/* "sl=LIST" or "port=LIST", whichever numbers the items of @attr. */
int cc_parse_selection(const struct steward_cc_attr *attr, const char *word,
		       enum steward_wire wire, struct cc_selection *selection,
		       struct steward_error *error);
/* Drops the other SLs or ports from @state. Returns false if it lacks one of those selected. */
bool cc_selection_apply(const struct cc_selection *selection, struct cc_state *state);
/* Adds @words, which end with NULL, to @state. */
int cc_parse_values(enum ib_steward_cc_attribute attribute, char *const *words,
		    enum steward_wire wire, struct cc_state *state, struct steward_error *error);

/* --experimental, for the commands that write. */
extern const struct option_table cc_experimental_options;
/* Dies if writing @state needs that option and it was not given. */
void cc_check_experimental(const struct cc_state *state);

/* Help and completion; @words are those after DEST. */
void cc_explain_get(void);
void cc_explain_set(void);
void cc_complete_get(int count, char **words);
void cc_complete_set(int count, char **words);

#endif
