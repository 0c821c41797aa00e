/* SPDX-License-Identifier: GPL-2.0-only */
/* The topics that events have. */
#ifndef STEWARD_SCHEMA_EVENT_H
#define STEWARD_SCHEMA_EVENT_H

#include "field.h"

/**
 * struct steward_event_topic - the events of one feature
 * @attr: their nest in the event attribute set
 * @schema: their details, of which "event" says what happened
 */
struct steward_event_topic {
	u16 attr;
	const struct steward_schema *schema;
};

/* Ends with an entry that has no schema. */
extern const struct steward_event_topic steward_event_topics[];

#endif
