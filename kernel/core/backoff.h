/* SPDX-License-Identifier: GPL-2.0-only */
/* How long to wait before trying again. */
#ifndef STEWARD_CORE_BACKOFF_H
#define STEWARD_CORE_BACKOFF_H

#include <linux/kernel.h>
#include <linux/random.h>

/* @first_ms, doubled @doublings times but never beyond @max_ms. */
static inline u32 steward_backoff_ms(u32 first_ms, u32 max_ms, unsigned int doublings)
{
	return min_t(u64, (u64)first_ms << min(doublings, 32U), max_ms);
}

/* From @min_ms to @max_ms by chance, so that the nodes of a fabric do not act together. */
static inline u32 steward_jitter_ms(u32 min_ms, u32 max_ms)
{
	return min_ms + get_random_u32() % (max_ms - min_ms + 1);
}

#endif
