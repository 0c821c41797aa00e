/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_EVENTS_H
#define IBSTEWARD_EVENTS_H

#include "kernel/schema/event.h"
#include "userspace/nl/ports.h"

/**
 * struct event - one event of the history
 * @topic: NULL for one that only a newer module has
 * @name: what happened
 * @port: where, or NULL if that port is no longer there
 * @details: without the name
 * @notice: has no schema if the event is not about a notice
 */
struct event {
	const struct steward_event_topic *topic;
	char *name;
	const struct port *port;
	struct steward_record details;
	struct steward_record notice;
};

/* In words, for --brief. May ask the SA for names. Not escaped; the caller frees it. */
char *event_sentence(const struct event *event);

#endif
