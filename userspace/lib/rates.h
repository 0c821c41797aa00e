/* SPDX-License-Identifier: GPL-2.0-only */
/* The rate of a link, as people write it. */
#ifndef IBSTEWARD_RATES_H
#define IBSTEWARD_RATES_H

#include "kernel/schema/rate.h"

/* "2.5", "100G" or "200 Gb/s"; "HDR" for four lanes; "HDR100", or "2x HDR". */
int rate_read(const char *name, const char *text, u32 *mbps, struct steward_error *error);
/* The shortest of those. The caller frees the result. */
char *format_rate(struct steward_rate rate);

#endif
