/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping identical traps below OpenSM's count. The caller serialises. */
#ifndef STEWARD_TRAP_REPEAT_H
#define STEWARD_TRAP_REPEAT_H

#include <linux/types.h>

/*
 * OpenSM lets 10 identical traps pass, and forgets them after 5 s without one;
 * past that count, after 60 s. It times them as it gets round to them, which
 * may be all at once after routing a large subnet, so the window is the long
 * one throughout. Requests stop at 8, leaving room for an automatic trap.
 */
#define STEWARD_OPENSM_LIMIT	10
#define STEWARD_REPEAT_LIMIT	8
#define STEWARD_REPEAT_WINDOW_S	65
/* More than the budget allows in one window. */
#define STEWARD_REPEAT_RUNS	48

/**
 * struct steward_run - one notice, sent again and again
 * @ends_ms: a window after the last; from then on the slot is free
 * @id: which notice
 * @sent_ms: the low bits of the time, the latest first
 * @count: entries in @sent_ms
 * @noisy: forced past OpenSM's count, so that any more would prolong the harm
 */
struct steward_run {
	u64 ends_ms;
	u32 id;
	u32 sent_ms[STEWARD_OPENSM_LIMIT];
	u8 count;
	bool noisy;
};

/**
 * struct steward_repeats - what has been sent lately
 * @runs: in no order
 * @blind_until_ms: end of the last run that forced traps left no slot for
 */
struct steward_repeats {
	struct steward_run runs[STEWARD_REPEAT_RUNS];
	u64 blind_until_ms;
};

u32 steward_repeat_id(const u8 *notice, size_t len);
/* How long until this notice is safe to send; 0 if it is now. */
u32 steward_repeat_wait_ms(struct steward_repeats *repeats, u32 id, bool automatic);
void steward_repeat_count(struct steward_repeats *repeats, u32 id);
bool steward_repeat_any(const struct steward_repeats *repeats);

#endif
