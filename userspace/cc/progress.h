/* SPDX-License-Identifier: GPL-2.0-only */
/* A progress bar on standard error. */
#ifndef IBSTEWARD_FLEET_PROGRESS_H
#define IBSTEWARD_FLEET_PROGRESS_H

#include "userspace/lib/cli.h"

/**
 * struct progress - one bar
 * @activity: what is going on
 * @failed: how many have failed so far
 * @width: of what is on the screen
 */
struct progress {
	const char *activity;
	u32 failed;
	int width;
};

/* Only on a terminal. */
bool progress_wanted(void);
void progress_show(struct progress *progress, u32 done, u32 total);
void progress_clear(struct progress *progress);

#endif
