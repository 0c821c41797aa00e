// SPDX-License-Identifier: GPL-2.0-only
/* A token bucket, kept as the time at which it will be full again. */
#include <linux/jiffies.h>
#include <linux/slab.h>

#include "budget.h"

#define REFILL (STEWARD_BUDGET_REFILL_S * HZ)

struct steward_budget {
	u64 full_at;
};

static unsigned long time_to_fill(struct steward_port *port)
{
	u64 now = get_jiffies_64();

	lockdep_assert_held(&port->lock);
	return port->budget->full_at > now ? port->budget->full_at - now : 0;
}

static unsigned int capacity(bool automatic)
{
	return STEWARD_BUDGET_BURST - (automatic ? 0 : STEWARD_BUDGET_RESERVE);
}

unsigned long steward_budget_wait(struct steward_port *port, bool automatic)
{
	unsigned long allowed = (capacity(automatic) - 1) * REFILL;
	unsigned long missing = time_to_fill(port);

	return missing > allowed ? missing - allowed : 0;
}

void steward_budget_spend(struct steward_port *port, bool automatic)
{
	if (!steward_budget_wait(port, automatic))
		port->budget->full_at = max(port->budget->full_at, get_jiffies_64()) + REFILL;
}

unsigned int steward_budget_left(struct steward_port *port)
{
	unsigned int spent = DIV_ROUND_UP(time_to_fill(port), REFILL);

	return capacity(false) - min(spent, capacity(false));
}

static int budget_add(struct steward_port *port)
{
	port->budget = kzalloc(sizeof(*port->budget), GFP_KERNEL);
	return port->budget ? 0 : -ENOMEM;
}

static void budget_remove(struct steward_port *port)
{
	kfree(port->budget);
}

const struct steward_feature steward_budget_feature = {
	.add = budget_add,
	.remove = budget_remove,
};
