// SPDX-License-Identifier: GPL-2.0-only
#include <linux/crc32.h>
#include <linux/string.h>

#include "core/work.h"
#include "repeat.h"

#define WINDOW_MS (STEWARD_REPEAT_WINDOW_S * 1000U)

/* OpenSM tells notices apart by this CRC, so those it would confuse are confused here too. */
u32 steward_repeat_id(const u8 *notice, size_t len)
{
	return crc32_le(~0, notice, len);
}

/* The run of @id if there is one, else a free slot, else NULL. */
static struct steward_run *find_slot(struct steward_repeats *repeats, u32 id, u64 now_ms)
{
	struct steward_run *run, *free = NULL;

	for (run = repeats->runs; run < repeats->runs + STEWARD_REPEAT_RUNS; run++) {
		if (run->ends_ms <= now_ms)
			free = run;
		else if (run->id == id)
			return run;
	}
	if (free)
		*free = (struct steward_run){ .id = id };
	return free;
}

/* How long until fewer than @limit of the run's traps are within the window. */
static u32 wait_for_fewer(const struct steward_run *run, unsigned int limit, u64 now_ms)
{
	u32 age = (u32)now_ms - run->sent_ms[limit - 1];

	return run->count >= limit && age < WINDOW_MS ? WINDOW_MS - age : 0;
}

u32 steward_repeat_wait_ms(struct steward_repeats *repeats, u32 id, bool automatic)
{
	u64 now_ms = steward_now_ms();
	struct steward_run *run = find_slot(repeats, id, now_ms);

	if (repeats->blind_until_ms > now_ms)
		return repeats->blind_until_ms - now_ms;
	if (!run)
		return WINDOW_MS;
	if (run->noisy)
		return run->ends_ms - now_ms;
	return wait_for_fewer(run, STEWARD_REPEAT_LIMIT + automatic, now_ms);
}

void steward_repeat_count(struct steward_repeats *repeats, u32 id)
{
	u64 now_ms = steward_now_ms();
	struct steward_run *run = find_slot(repeats, id, now_ms);

	/* While blind, a notice that finds a slot may still be part of an uncounted run. */
	if (!run || (!run->count && repeats->blind_until_ms > now_ms)) {
		repeats->blind_until_ms = now_ms + WINDOW_MS;
		return;
	}

	if (wait_for_fewer(run, STEWARD_OPENSM_LIMIT, now_ms))
		run->noisy = true;
	if (run->count < STEWARD_OPENSM_LIMIT)
		run->count++;
	memmove(run->sent_ms + 1, run->sent_ms, (run->count - 1) * sizeof(*run->sent_ms));
	run->sent_ms[0] = now_ms;
	run->ends_ms = now_ms + WINDOW_MS;
}

bool steward_repeat_any(const struct steward_repeats *repeats)
{
	u64 ends_ms = repeats->blind_until_ms;
	unsigned int i;

	for (i = 0; i < STEWARD_REPEAT_RUNS; i++)
		ends_ms = max(ends_ms, repeats->runs[i].ends_ms);
	return ends_ms > steward_now_ms();
}
