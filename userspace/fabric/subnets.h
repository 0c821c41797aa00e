/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of the selected ports are on one subnet, or were when they were last active. */
#ifndef IBSTEWARD_SUBNETS_H
#define IBSTEWARD_SUBNETS_H

#include "userspace/nl/ports.h"

/*
 * One InfiniBand or Omni-Path port for each subnet, in order of name. It lacks
 * @ability, and says why, if no port on its subnet has that now. Dies as
 * port_choose() does if no port at all has it. The caller frees the array.
 */
const struct port **subnets_choose_ports(enum ib_steward_ability ability, size_t *count);
/* For a write: dies if it could be meant for more than one subnet. */
void subnets_require_one(void);

#endif
