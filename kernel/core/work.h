/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the module's work runs: never on a CPU that is set aside for jobs. */
#ifndef STEWARD_CORE_WORK_H
#define STEWARD_CORE_WORK_H

#include <linux/ktime.h>
#include <linux/workqueue.h>

extern struct workqueue_struct *steward_wq;
/* For work that waits for the network, which could otherwise take every place in the first. */
extern struct workqueue_struct *steward_slow_wq;
/* For answers. At less than the priority of ib_mad's completions, each one would preempt it. */
extern struct workqueue_struct *steward_mad_wq;

int steward_work_init(void);
void steward_work_exit(void);

/* As queue_delayed_work() and mod_delayed_work() on steward_wq, for a delay that is not 0. */
void steward_work_queue(struct delayed_work *work, unsigned long delay);
void steward_work_mod(struct delayed_work *work, unsigned long delay);

/* The module's clock. It stops while the machine is suspended, and is never 0. */
static inline u64 steward_now_ms(void)
{
	return ktime_to_ms(ktime_get());
}

/* A time of that clock in milliseconds since 1970, as the wall clock now stands. */
static inline u64 steward_wall_ms(u64 time_ms)
{
	return ktime_to_ms(ktime_mono_to_real(ms_to_ktime(time_ms)));
}

/* Moves @work to @when_ms, or to now if that has passed. A timer may be an eighth late. */
void steward_work_at(struct delayed_work *work, u64 when_ms);
/*
 * The same for a time that must be kept. @work may run early, and must then
 * call this again.
 */
void steward_work_towards(struct delayed_work *work, u64 when_ms);

#endif
