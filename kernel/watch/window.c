// SPDX-License-Identifier: GPL-2.0-only
/* Errors within a sliding window of time, in bounded memory. */
#include "private.h"

struct steward_window_slot *steward_window_slot(struct steward_window *window, unsigned int index)
{
	return &window->slots[(window->oldest + index) % STEWARD_WINDOW_SLOTS];
}

void steward_window_slide(struct steward_window *window, u64 now_ms, u32 length_ms)
{
	while (window->used) {
		const struct steward_window_slot *slot = steward_window_slot(window, 0);

		/* A slot from before this boot has a time that has wrapped. */
		if ((s64)(now_ms - slot->last_ms) < length_ms)
			return;
		window->errors -= slot->errors;
		window->judged -= slot->judged;
		window->oldest = (window->oldest + 1) % STEWARD_WINDOW_SLOTS;
		window->used--;
	}
}

static struct steward_window_slot *slot_for(struct steward_window *window, u64 now_ms,
					    u32 length_ms)
{
	u32 step_ms = DIV_ROUND_UP(length_ms, STEWARD_WINDOW_STEPS);
	struct steward_window_slot *slot;

	if (window->used) {
		slot = steward_window_slot(window, window->used - 1);
		/* The ring only fills up when the window has just grown. */
		if ((s64)(now_ms - slot->first_ms) < step_ms ||
		    window->used == STEWARD_WINDOW_SLOTS)
			return slot;
	}
	slot = steward_window_slot(window, window->used++);
	*slot = (struct steward_window_slot) { .first_ms = now_ms };
	return slot;
}

static void add_to(u32 *part, u64 *sum, u64 errors)
{
	u32 added = min_t(u64, errors, U32_MAX - *part);

	*part += added;
	*sum += added;
}

void steward_window_add(struct steward_window *window, u64 now_ms, u32 length_ms, u64 errors,
			bool judged)
{
	struct steward_window_slot *slot;

	steward_window_slide(window, now_ms, length_ms);
	slot = slot_for(window, now_ms, length_ms);
	slot->last_ms = now_ms;
	add_to(&slot->errors, &window->errors, errors);
	if (judged)
		add_to(&slot->judged, &window->judged, errors);
}

void steward_window_prepend(struct steward_window *window, u64 time_ms, u32 errors)
{
	struct steward_window_slot *slot = steward_window_slot(window, 0);

	if (!window->used ||
	    ((s64)(slot->first_ms - time_ms) > 0 && window->used < STEWARD_WINDOW_SLOTS)) {
		window->oldest = (window->oldest + STEWARD_WINDOW_SLOTS - 1) % STEWARD_WINDOW_SLOTS;
		window->used++;
		slot = steward_window_slot(window, 0);
		*slot = (struct steward_window_slot) { .first_ms = time_ms, .last_ms = time_ms };
	}
	add_to(&slot->errors, &window->errors, errors);
	add_to(&slot->judged, &window->judged, errors);
}
