// SPDX-License-Identifier: GPL-2.0-only
#include <linux/crc32.h>
#include <linux/jiffies.h>
#include <linux/string.h>

#include "repeat.h"

#define WINDOW (STEWARD_REPEAT_WINDOW_S * HZ)

/* OpenSM tells notices apart by this CRC, so those it would confuse are confused here too. */
u32 steward_repeat_id(const u8 *notice, size_t len)
{
	return crc32_le(~0, notice, len);
}

/* The run of @id if there is one, else a free slot, else NULL. */
static struct steward_run *find_slot(struct steward_repeats *repeats, u32 id, u64 now)
{
	struct steward_run *run, *free = NULL;

	for (run = repeats->runs; run < repeats->runs + STEWARD_REPEAT_RUNS; run++) {
		if (run->ends_at <= now)
			free = run;
		else if (run->id == id)
			return run;
	}
	if (free)
		*free = (struct steward_run){ .id = id };
	return free;
}

/* Jiffies until fewer than @limit of the run's traps are within the window. */
static unsigned long wait_for_fewer(const struct steward_run *run, unsigned int limit, u64 now)
{
	u32 age = (u32)now - run->sent_at[limit - 1];

	return run->count >= limit && age < WINDOW ? WINDOW - age : 0;
}

unsigned long steward_repeat_wait(struct steward_repeats *repeats, u32 id, bool automatic)
{
	u64 now = get_jiffies_64();
	struct steward_run *run = find_slot(repeats, id, now);

	if (repeats->blind_until > now)
		return repeats->blind_until - now;
	if (!run)
		return WINDOW;
	if (run->noisy)
		return run->ends_at - now;
	return wait_for_fewer(run, STEWARD_REPEAT_LIMIT + automatic, now);
}

void steward_repeat_count(struct steward_repeats *repeats, u32 id)
{
	u64 now = get_jiffies_64();
	struct steward_run *run = find_slot(repeats, id, now);

	/* While blind, a notice that finds a slot may still be part of an uncounted run. */
	if (!run || (!run->count && repeats->blind_until > now)) {
		repeats->blind_until = now + WINDOW;
		return;
	}

	if (wait_for_fewer(run, STEWARD_OPENSM_LIMIT, now))
		run->noisy = true;
	if (run->count < STEWARD_OPENSM_LIMIT)
		run->count++;
	memmove(run->sent_at + 1, run->sent_at, (run->count - 1) * sizeof(*run->sent_at));
	run->sent_at[0] = now;
	run->ends_at = now + WINDOW;
}
