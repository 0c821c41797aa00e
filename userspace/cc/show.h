/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion attributes through the one printer, into an object that is open. */
#ifndef IBSTEWARD_CC_SHOW_H
#define IBSTEWARD_CC_SHOW_H

#include "request.h"

/* "LID 3 (hca, node07 mlx5_0)", safe on a terminal. The caller frees the result. */
char *cc_format_node(const struct dest *dest);
/* If the module has left out switch ports whose place is in doubt, marks @set as partial. */
bool cc_note_unread_ports(const struct dest *dest, const struct cc_state *state,
			  struct dest_set *set);
/* JSON alone: what is known of the node. */
void cc_show_node(const struct dest *dest);
void cc_show_failure(enum ib_steward_cc_failure failure, const char *reason);
/* A member for each attribute in @state: its head with a list inside, or else the list. */
void cc_show_state(const struct cc_state *state);
/* Draws delay against index with print_text(). Draws nothing of a table without delays. */
void cc_plot(const u16 *entries, size_t count);

#endif
