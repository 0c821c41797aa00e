/* SPDX-License-Identifier: GPL-2.0-only */
/* What of boot.conf is not in force, kept for `health` and `metrics`. */
#ifndef IBSTEWARD_FAILURES_H
#define IBSTEWARD_FAILURES_H

#include "conf.h"

/* Notes a failure for the call below. @port is NULL for one of the whole file or line. */
void config_failures_add(const char *message, const struct port *port);
/*
 * Stores those failures and the selectors of @conf. What earlier runs stored of
 * ports that -C and -P leave out is kept, since each device has its own unit.
 */
void config_failures_store(const struct conf *conf);
/*
 * Calls any @each for every stored failure but those of ports that are gone or not
 * selected, and for every selector that matches no port. Returns how many those were.
 */
size_t config_failures_report(void (*each)(const char *message));

#endif
