/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STEWARD_CORE_LOG_H
#define STEWARD_CORE_LOG_H

#include "schema/field.h"

/* Writes an event to the kernel log, if it is of a kind that belongs there. May sleep. */
void steward_log_event(const char *device, u32 port, const struct steward_record *details);
void steward_log_exit(void);

#endif
