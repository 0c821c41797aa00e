/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module says about a held profile. */
#ifndef STEWARD_SCHEMA_HOLD_H
#define STEWARD_SCHEMA_HOLD_H

#include "field.h"

extern const struct steward_name steward_hold_state_names[];
extern const struct steward_schema steward_hold_status_schema;
extern const struct steward_schema steward_hold_event_schema;

#endif
