/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module says about a held profile. */
#ifndef STEWARD_WIRE_HOLD_H
#define STEWARD_WIRE_HOLD_H

#include "field.h"

extern const struct steward_schema steward_hold_status_schema;
extern const struct steward_schema steward_hold_event_schema;

#endif
