/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module says about a held profile. */
#ifndef STEWARD_SCHEMA_HOLD_H
#define STEWARD_SCHEMA_HOLD_H

#include "field.h"

extern const struct steward_name steward_hold_state_names[];
extern const struct steward_schema steward_hold_status_schema;
extern const struct steward_schema steward_hold_event_schema;

/* Of the payload of a cc-state nest. It tells profiles apart, and guards nothing. */
u32 steward_hold_digest(const u8 *payload, size_t len);

#endif
