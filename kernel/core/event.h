/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounded history of what happened on all ports. */
#ifndef STEWARD_CORE_EVENT_H
#define STEWARD_CORE_EVENT_H

#include "port.h"

/**
 * steward_event_record - add an event to the history and wake its listeners
 * @port: where it happened; need not be locked, and may be
 * @details: of one topic's event schema, whose field "event" says what happened
 * @notice: the notice it is about, or NULL
 *
 * Both records are copied, without their secret fields. May sleep, and cannot
 * fail: an event that finds no memory is counted as missed.
 */
void steward_event_record(struct steward_port *port, const struct steward_record *details,
			  const struct steward_record *notice);

int steward_event_init(void);
void steward_event_exit(void);

#endif
