/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs of identical traps, counted as OpenSM counts them. The caller serialises. */
#ifndef STEWARD_TRAP_REPEAT_H
#define STEWARD_TRAP_REPEAT_H

#include <linux/types.h>

/*
 * OpenSM lets 10 identical traps pass, and forgets them after 5 s without one.
 * Requests stop at 8, so that an automatic trap still stays below that. The
 * pause is doubled, because OpenSM times traps as it gets round to them.
 */
#define STEWARD_REPEAT_LIMIT	8
#define STEWARD_REPEAT_PAUSE_S	10
/* More than the budget allows in one pause. */
#define STEWARD_REPEAT_RUNS	64

/**
 * struct steward_repeats - what a port has sent lately
 * @runs: a slot is free once its run has ended
 * @runs.ends_at: in jiffies
 * @runs.id: which notice
 * @runs.count: how many of it
 * @blind_until: end of the last run that forced traps left no slot for
 */
struct steward_repeats {
	struct steward_run {
		u64 ends_at;
		u32 id;
		u32 count;
	} runs[STEWARD_REPEAT_RUNS];
	u64 blind_until;
};

u32 steward_repeat_id(const u8 *notice, size_t len);
/* Jiffies until this notice is safe to send; 0 if it is now. */
unsigned long steward_repeat_wait(struct steward_repeats *repeats, u32 id, bool automatic);
void steward_repeat_count(struct steward_repeats *repeats, u32 id);

#endif
