/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_CC_PLOT_H
#define IBSTEWARD_CC_PLOT_H

#include "userspace/lib/cli.h"

/* Draws delay against index with print_text(). Draws nothing of a table without delays. */
void cc_plot(const u16 *entries, size_t count);

#endif
