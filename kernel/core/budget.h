/* SPDX-License-Identifier: GPL-2.0-only */
/* How many traps and Reports a port may still send. Every call needs the port's lock. */
#ifndef STEWARD_CORE_BUDGET_H
#define STEWARD_CORE_BUDGET_H

#include "port.h"

#define STEWARD_BUDGET_BURST		32
#define STEWARD_BUDGET_REFILL_S		5
/* The part of the burst that only automatic traps may use. */
#define STEWARD_BUDGET_RESERVE		2

/* How long until there is room for one more MAD; 0 if there is now. */
u32 steward_budget_wait_ms(struct steward_port *port, bool automatic);
/* Pays for one MAD, a resend too. If there was no room for it, nothing is owed. */
void steward_budget_spend(struct steward_port *port, bool automatic);
/* How many MADs that are not automatic traps could go now. */
unsigned int steward_budget_left(struct steward_port *port);

extern const struct steward_feature steward_budget_feature;

#endif
