// SPDX-License-Identifier: GPL-2.0-only
/*
 * Faults on request, to show that a test run catches each kind.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

static char *fault = "";
module_param(fault, charp, 0);
MODULE_PARM_DESC(fault, "the fault to commit while loading");

static void plant_warning(void)
{
	WARN_ON(1);
}

static void plant_use_after_free(void)
{
	int *value = kzalloc(sizeof(*value), GFP_KERNEL);
	int *stale = value;

	if (!value)
		return;
	OPTIMIZER_HIDE_VAR(stale);
	kfree(value);
	pr_info("read %d\n", READ_ONCE(*stale));
}

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void plant_lock_inversion(void)
{
	static DEFINE_MUTEX(first);
	static DEFINE_MUTEX(second);

	lock_both(&first, &second);
	lock_both(&second, &first);
}

/* Several, since a stale copy of a pointer on some stack hides its object. */
static void plant_leak(void)
{
	int i;

	for (i = 0; i < 8; i++) {
		void *lost = kzalloc(64, GFP_KERNEL);

		OPTIMIZER_HIDE_VAR(lost);
		barrier_data(lost);
	}
}

static void plant_sleep_in_atomic(void)
{
	static DEFINE_SPINLOCK(lock);

	spin_lock(&lock);
	might_sleep();
	spin_unlock(&lock);
}

static void plant_bad_shift(void)
{
	int bits = 40;

	OPTIMIZER_HIDE_VAR(bits);
	pr_info("shifted to %d\n", 1 << bits);
}

static void plant_lost_reference(void)
{
	__module_get(THIS_MODULE);
}

static const struct {
	const char *name;
	void (*plant)(void);
} faults[] = {
	{ "warning", plant_warning },
	{ "use_after_free", plant_use_after_free },
	{ "lock_inversion", plant_lock_inversion },
	{ "leak", plant_leak },
	{ "sleep_in_atomic", plant_sleep_in_atomic },
	{ "bad_shift", plant_bad_shift },
	{ "lost_reference", plant_lost_reference },
};

static int __init planted_init(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(faults); i++) {
		if (!strcmp(fault, faults[i].name)) {
			faults[i].plant();
			return 0;
		}
	}
	return *fault ? -EINVAL : 0;
}
module_init(planted_init);

static void __exit planted_exit(void)
{
}
module_exit(planted_exit);

MODULE_DESCRIPTION("Deliberate faults for testing the test runner");
MODULE_LICENSE("GPL");
