/* SPDX-License-Identifier: GPL-2.0-only */
/* The topics that events have, and the details of those that are no one feature's. */
#ifndef STEWARD_SCHEMA_EVENT_H
#define STEWARD_SCHEMA_EVENT_H

#include "field.h"

/* With its NUL, as IB_DEVICE_NAME_MAX. */
#define STEWARD_DEVICE_NAME_MAX	64
#define STEWARD_EVENT_TEXT_MAX	64

/**
 * struct steward_event_topic - the events of one feature
 * @name: what users call them together
 * @attr: their nest in the event attribute set
 * @schema: their details, of which "event" says what happened
 */
struct steward_event_topic {
	const char *name;
	u16 attr;
	const struct steward_schema *schema;
};

extern const struct steward_schema steward_node_event_schema;
extern const struct steward_schema steward_health_event_schema;
extern const struct steward_schema steward_fleet_event_schema;

/* Ends with an entry that has no schema. */
extern const struct steward_event_topic steward_event_topics[];

#endif
