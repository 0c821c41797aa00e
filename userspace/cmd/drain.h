/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_DRAIN_H
#define IBSTEWARD_DRAIN_H

#include "userspace/nl/watch.h"

/**
 * struct owed_port - one that a drained node must have in order to resume
 * @device: its name
 * @num: its number
 * @relapsed: it must also have been cleared
 * @downgraded: it is not slower by design, if it is slower
 * @present: it is there
 */
struct owed_port {
	char *device;
	u32 num;
	bool relapsed;
	bool downgraded;
	bool present;
};

/* Takes the ports that an earlier reason lists. Any other text lists none. */
int drain_read_reason(const char *reason, struct steward_error *error);
/* Drops what has been settled since, and adds what the module knows. Needs the watches. */
void drain_update(void);
const struct owed_port *drain_owed_ports(size_t *count);
/* NULL if @port is not owed. */
const struct owed_port *drain_find(const struct port *port);
/* The end of a reason. */
void drain_print_ports(void);

#endif
