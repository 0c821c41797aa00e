/* SPDX-License-Identifier: GPL-2.0-only */
/* The named values of a port and of the fabric. */
#ifndef SOFTFAB_KEYS_H
#define SOFTFAB_KEYS_H

#include "softfab.h"

enum scope { IN_FABRIC, IN_PORT, IN_END, IN_NODE };

/*
 * A key is a field at @offset in its scope, unless @get or @set stand in.
 * @max is 0 for one that cannot be set. A key with @names takes those too.
 */
struct knob {
	const char *name;
	u8 scope, size, flags;
	u16 offset;
	u64 max;
	const char * const *names;
	u64 (*get)(const struct sf_port *port);
	int (*set)(struct sf_port *port, u64 value);
};

enum { HEX = BIT(0), TIMES = BIT(1), IS_COUNTER = BIT(2) };

/* Each ends with an empty entry. */
extern const struct knob sf_fabric_keys[], sf_port_keys[];

#endif
