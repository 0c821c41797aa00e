/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_ARRAY_H
#define IBSTEWARD_ARRAY_H

#include "cli.h"

/* Makes room for one more in an array that began as NULL and has only grown this way. */
static inline void *array_grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return allocated(reallocarray(array, count ? 2 * count : 1, size));
}

/* For qsort() and bsearch(). */
static inline int compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

#endif
