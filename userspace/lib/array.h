/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_ARRAY_H
#define IBSTEWARD_ARRAY_H

#include "cli.h"

/* For what may hold a key. */
static inline void wipe_and_free(void *buffer, size_t used)
{
	if (buffer)
		memzero_explicit(buffer, used);
	free(buffer);
}

/* Unlike realloc(), leaves no copy behind. */
static inline void *move_and_wipe(void *old, size_t used, size_t size)
{
	void *new = allocated(malloc(size));

	if (old)
		memcpy(new, old, used);
	wipe_and_free(old, used);
	return new;
}

/* Makes room for one more in an array that began as NULL and has only grown this way. */
static inline void *array_grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return move_and_wipe(array, count * size, (count ? 2 * count : 1) * size);
}

/* An empty array may be NULL, to which not even 0 may be added. */
#define array_for_each(item, array, count) \
	for (item = (array); item && item < (array) + (count); item++)

/* For qsort() and bsearch(). */
static inline int compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static inline int compare_u64s(const void *a, const void *b)
{
	return compare_numbers(*(const u64 *)a, *(const u64 *)b);
}

#endif
