// SPDX-License-Identifier: GPL-2.0-only
/*
 * An unbound workqueue keeps work off isolated CPUs, but not its timer: any CPU
 * that happens to be awake may expire one that is not pinned.
 */
#include <linux/sched/isolation.h>

#include "compat.h"
#include "work.h"

struct workqueue_struct *steward_wq;
struct workqueue_struct *steward_slow_wq;
struct workqueue_struct *steward_mad_wq;

int __init steward_work_init(void)
{
	steward_wq = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!steward_wq)
		return -ENOMEM;

	steward_slow_wq = alloc_workqueue(KBUILD_MODNAME "_slow", WQ_UNBOUND, 0);
	if (!steward_slow_wq)
		goto err_slow;

	steward_mad_wq = alloc_workqueue(KBUILD_MODNAME "_mad", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!steward_mad_wq)
		goto err_mad;
	return 0;

err_mad:
	destroy_workqueue(steward_slow_wq);
err_slow:
	destroy_workqueue(steward_wq);
	return -ENOMEM;
}

void steward_work_exit(void)
{
	destroy_workqueue(steward_mad_wq);
	destroy_workqueue(steward_slow_wq);
	destroy_workqueue(steward_wq);
}

/* Disabling preemption keeps the chosen CPU online until the timer is on it. */
void steward_work_queue(struct delayed_work *work, unsigned long delay)
{
	preempt_disable();
	queue_delayed_work_on(housekeeping_any_cpu(HK_TYPE_DOMAIN), steward_wq, work, delay);
	preempt_enable();
}

void steward_work_mod(struct delayed_work *work, unsigned long delay)
{
	preempt_disable();
	mod_delayed_work_on(housekeeping_any_cpu(HK_TYPE_DOMAIN), steward_wq, work, delay);
	preempt_enable();
}

void steward_work_at(struct delayed_work *work, u64 when_ms)
{
	u64 now_ms = steward_now_ms();

	/* One more jiffy, since a timer counts the one that has already begun. */
	if (when_ms > now_ms)
		steward_work_mod(work, msecs_to_jiffies(min_t(u64, when_ms - now_ms, S32_MAX)) + 1);
	else
		mod_delayed_work(steward_wq, work, 0);
}

void steward_work_towards(struct delayed_work *work, u64 when_ms)
{
	u64 now_ms = steward_now_ms();

	if (when_ms > now_ms + MSEC_PER_SEC / 4)
		when_ms -= (when_ms - now_ms) / 8;
	steward_work_at(work, when_ms);
}
