/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors within a sliding window of time, in bounded memory. Also compiles on the host. */
#ifndef STEWARD_WATCH_WINDOW_H
#define STEWARD_WATCH_WINDOW_H

#include "schema/base.h"

/* Errors close together share a slot, and so count for up to one step too long. */
#define STEWARD_WINDOW_STEPS	60
#define STEWARD_WINDOW_SLOTS	(STEWARD_WINDOW_STEPS + 2)

/**
 * struct steward_window_slot - errors that came close together
 * @first_ms: when the first did
 * @last_ms: and the last
 * @errors: how many
 * @judged: how many of them count against the port's health
 */
struct steward_window_slot {
	u64 first_ms;
	u64 last_ms;
	u32 errors;
	u32 judged;
};

/**
 * struct steward_window - a ring of slots; all zeros when empty
 * @errors: sum over the slots
 * @judged: sum over the slots
 * @oldest: index of a slot
 * @used: number of slots
 * @slots: in order of time
 */
struct steward_window {
	u64 errors;
	u64 judged;
	unsigned int oldest;
	unsigned int used;
	struct steward_window_slot slots[STEWARD_WINDOW_SLOTS];
};

/* Forgets what is older than @length_ms. A window that then grows does not bring it back. */
void steward_window_slide(struct steward_window *window, u64 now_ms, u32 length_ms);
/* Slides, then adds. A slot stops at U32_MAX, which no threshold exceeds. */
void steward_window_add(struct steward_window *window, u64 now_ms, u32 length_ms, u64 errors,
			bool judged);

#endif
