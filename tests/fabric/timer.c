// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that happens later hangs on one hrtimer, so that a burst of due events
 * costs one interrupt and an idle fabric costs none.
 */
#include <linux/hrtimer.h>

#include "softfab.h"

static struct timerqueue_head pending;
static struct hrtimer clock;
static bool firing, stopping;

static bool fire_next(ktime_t now)
{
	struct timerqueue_node *next = timerqueue_getnext(&pending);
	struct sf_timer *timer;

	if (!next || ktime_after(next->expires, now))
		return false;
	timerqueue_del(&pending, next);
	timer = container_of(next, struct sf_timer, node);
	timer->fire(timer);
	return true;
}

static void wind_clock(void)
{
	struct timerqueue_node *next = timerqueue_getnext(&pending);

	if (next && !stopping)
		hrtimer_start(&clock, next->expires, HRTIMER_MODE_ABS_SOFT);
}

static enum hrtimer_restart tick(struct hrtimer *unused)
{
	unsigned long flags = sf_lock();
	ktime_t now = ktime_get();

	firing = true;
	while (fire_next(now))
		;
	firing = false;
	wind_clock();
	sf_unlock(flags);
	return HRTIMER_NORESTART;
}

void sf_timer_init(struct sf_timer *timer, void (*fire)(struct sf_timer *))
{
	timerqueue_init(&timer->node);
	timer->fire = fire;
}

void sf_timer_stop(struct sf_timer *timer)
{
	if (!RB_EMPTY_NODE(&timer->node.node))
		timerqueue_del(&pending, &timer->node);
}

void sf_timer_start(struct sf_timer *timer, u64 delay_us)
{
	sf_timer_stop(timer);
	timer->node.expires = ktime_add_us(ktime_get(), delay_us);
	if (timerqueue_add(&pending, &timer->node) && !firing)
		wind_clock();
}

bool sf_timers_stopping(void)
{
	return stopping;
}

void sf_timers_init(void)
{
	timerqueue_init_head(&pending);
	hrtimer_setup(&clock, tick, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

/* Fires what is pending, early: each owner sees sf_timers_stopping() and frees. */
void sf_timers_exit(void)
{
	unsigned long flags = sf_lock();

	stopping = true;
	while (fire_next(KTIME_MAX))
		;
	sf_unlock(flags);
	hrtimer_cancel(&clock);
}
