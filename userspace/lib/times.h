/* SPDX-License-Identifier: GPL-2.0-only */
/* Lengths of time and moments, as people write them. */
#ifndef IBSTEWARD_TIMES_H
#define IBSTEWARD_TIMES_H

#include "cli.h"

#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL

/* As steward_text_duration(), but dies on bad input. Returns milliseconds. */
u64 parse_duration(const char *name, const char *text);
/*
 * A duration before @now_ns, or a date such as "2026-03-01 14:05" in local time,
 * unless it ends with Z or an offset. Nanoseconds count from the epoch.
 */
int moment_read(const char *name, const char *text, u64 now_ns, u64 *ns,
		struct steward_error *error);

/* The caller frees both: "2026-03-01T14:05:09.123456Z", and "2.5 s" or "14 min". */
char *format_moment(u64 ns);
char *format_duration(u64 ms);

#endif
