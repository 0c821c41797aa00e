/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module says about a local port. */
#ifndef STEWARD_SCHEMA_PORT_H
#define STEWARD_SCHEMA_PORT_H

#include "field.h"

extern const struct steward_name steward_port_kind_names[];
extern const struct steward_name steward_port_state_names[];
extern const struct steward_name steward_physical_state_names[];
extern const struct steward_name steward_ability_names[];
extern const struct steward_schema steward_link_schema;
extern const struct steward_schema steward_mads_schema;

#endif
