/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of "links". */
#ifndef IBSTEWARD_LINKS_H
#define IBSTEWARD_LINKS_H

#include "userspace/fabric/survey.h"

/* links_print.c, for a finished survey. @no_trunk is as from selection_no_trunk(). */
void links_print_text(const struct survey *survey, const char *no_trunk);
/* @counters is the mask of those to print for each end. */
void links_print_json(const struct survey *survey, u32 counters);
void links_print_metrics(const struct survey *survey, u32 counters);
/* Frees @text. */
void links_put_escaped(char *text);

/* links_phy.c: what --phy adds to each of those. */
void links_phy_print_text(const struct verdict *verdict);
void links_phy_print_worst_text(const struct survey *survey);
void links_phy_print_json(const struct verdict *verdict, enum steward_end end);
void links_phy_print_summary_json(const struct survey *survey);
void links_phy_print_metrics(const struct survey *survey);

/* links_clear.c: in @file, or in the records if that is NULL. Any failure is fatal. */
void links_clear(const char *file, const char *note, int argc, char **argv);

#endif
