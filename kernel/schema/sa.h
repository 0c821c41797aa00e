/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the subnet administrator's records, and the names of its capabilities. */
#ifndef STEWARD_SCHEMA_SA_H
#define STEWARD_SCHEMA_SA_H

#include "field.h"

extern const struct steward_name steward_node_type_names[];
extern const struct steward_schema steward_node_schema;

/* The bits of the SA's two ClassPortInfo capability masks. */
extern const struct steward_name steward_sa_capability_names[];
extern const struct steward_name steward_sa_capability2_names[];

#endif
