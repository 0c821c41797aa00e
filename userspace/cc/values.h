/* SPDX-License-Identifier: GPL-2.0-only */
/* What follows the attribute in "cc get" and "cc set". */
#ifndef IBSTEWARD_CC_VALUES_H
#define IBSTEWARD_CC_VALUES_H

#include "state.h"

/* Some SLs or switch ports, as a big-endian bitmap. */
struct cc_selection {
	u8 bitmap[STEWARD_CC_MASK_BITS / BITS_PER_BYTE];
};

static inline bool cc_selected(const struct cc_selection *selection, u8 index)
{
	return steward_bitmap_test(selection->bitmap, sizeof(selection->bitmap), index);
}

/* Returns an &enum ib_steward_cc_attribute, or -EINVAL. */
int cc_parse_attribute(const char *word, struct steward_error *error);
/* The part that has a record for each SL or port of @attribute, or 0. */
int cc_indexed_part(enum ib_steward_cc_attribute attribute);
/* "sl=LIST" or "port=LIST", whichever numbers @part. */
int cc_parse_selection(int part, const char *word, enum steward_wire wire,
		       struct cc_selection *selection, struct steward_error *error);
/* Adds @words, which end with NULL, to @state. */
int cc_parse_values(enum ib_steward_cc_attribute attribute, char *const *words,
		    enum steward_wire wire, struct cc_state *state, struct steward_error *error);
/* Offers what "cc set" takes for @attribute, or with -1 the attributes that it takes. */
void cc_offer_values(int attribute);

#endif
