// SPDX-License-Identifier: GPL-2.0-only
/* A token bucket, kept as the time at which it will be full again. */
#include <linux/slab.h>

#include "budget.h"
#include "stash.h"

#define REFILL_MS (STEWARD_BUDGET_REFILL_S * 1000U)

struct steward_budget {
	u64 full_at_ms;
};

static u32 time_to_fill_ms(struct steward_port *port)
{
	u64 now_ms = steward_now_ms();

	lockdep_assert_held(&port->lock);
	return port->budget->full_at_ms > now_ms ? port->budget->full_at_ms - now_ms : 0;
}

static unsigned int capacity(bool automatic)
{
	return STEWARD_BUDGET_BURST - (automatic ? 0 : STEWARD_BUDGET_RESERVE);
}

u32 steward_budget_wait_ms(struct steward_port *port, bool automatic)
{
	u32 allowed = (capacity(automatic) - 1) * REFILL_MS;
	u32 missing = time_to_fill_ms(port);

	return missing > allowed ? missing - allowed : 0;
}

void steward_budget_spend(struct steward_port *port, bool automatic)
{
	if (!steward_budget_wait_ms(port, automatic))
		port->budget->full_at_ms =
			max(port->budget->full_at_ms, steward_now_ms()) + REFILL_MS;
}

unsigned int steward_budget_left(struct steward_port *port)
{
	unsigned int spent = DIV_ROUND_UP(time_to_fill_ms(port), REFILL_MS);

	return capacity(false) - min(spent, capacity(false));
}

static int budget_add(struct steward_port *port)
{
	port->budget = kzalloc(sizeof(*port->budget), GFP_KERNEL);
	if (!port->budget)
		return -ENOMEM;
	steward_stash_take(port, "budget", port->budget, sizeof(*port->budget));
	return 0;
}

static void budget_remove(struct steward_port *port)
{
	if (port->budget->full_at_ms > steward_now_ms())
		steward_stash_put(port, "budget", port->budget, sizeof(*port->budget));
	kfree(port->budget);
}

const struct steward_feature steward_budget_feature = {
	.add = budget_add,
	.remove = budget_remove,
};
