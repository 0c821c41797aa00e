// SPDX-License-Identifier: GPL-2.0-only
#include <linux/crc32.h>
#include <linux/jiffies.h>

#include "repeat.h"

/* Past its limit OpenSM remembers a run for 60 s, and each trap starts those anew. */
#define OPENSM_LIMIT	10
#define LONG_PAUSE	(65 * HZ)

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

unsigned long steward_repeat_wait(struct steward_repeats *repeats, u32 id, bool automatic)
{
	u64 now = get_jiffies_64();
	struct steward_run *run = find_slot(repeats, id, now);

	if (repeats->blind_until > now)
		return repeats->blind_until - now;
	if (!run)
		return STEWARD_REPEAT_PAUSE_S * HZ;
	return run->count < STEWARD_REPEAT_LIMIT + automatic ? 0 : run->ends_at - now;
}

void steward_repeat_count(struct steward_repeats *repeats, u32 id)
{
	u64 now = get_jiffies_64();
	struct steward_run *run = find_slot(repeats, id, now);

	/* While blind, a notice that finds a slot may still be part of an uncounted run. */
	if (!run || (!run->count && repeats->blind_until > now)) {
		repeats->blind_until = now + LONG_PAUSE;
		return;
	}
	if (run->count <= OPENSM_LIMIT)
		run->count++;
	run->ends_at = now + (run->count > OPENSM_LIMIT ? LONG_PAUSE : STEWARD_REPEAT_PAUSE_S * HZ);
}
