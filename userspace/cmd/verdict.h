/* SPDX-License-Identifier: GPL-2.0-only */
/* What `health` has concluded, as a monitoring plug-in prints it. */
#ifndef IBSTEWARD_WATCH_VERDICT_H
#define IBSTEWARD_WATCH_VERDICT_H

#include "survey.h"

/**
 * struct verdict - one line of output
 * @device: or NULL if it is about the node as a whole
 * @num: or -1 if it is about no one port
 * @port: or NULL if it is missing
 * @missing: the finding then
 * @judged: the port counts
 * @health: the worst finding that counts
 */
struct verdict {
	const char *device;
	long num;
	struct watched_port *port;
	struct steward_finding missing;
	bool judged;
	enum ib_steward_health health;
};

/* @health is the node's. */
void verdicts_print(const struct verdict *verdicts, size_t count, enum ib_steward_health health);

#endif
