/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_WATCH_SHOW_H
#define IBSTEWARD_WATCH_SHOW_H

#include "userspace/ports.h"

/* Adds "watch", "counters" and "settings" to the open object, if @port is watched. */
void watch_show(const struct port *port);

#endif
