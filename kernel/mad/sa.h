/* SPDX-License-Identifier: GPL-2.0-only */
/* The subnet administrator's records. */
#ifndef STEWARD_WIRE_SA_H
#define STEWARD_WIRE_SA_H

#include "mad.h"

/**
 * struct steward_node_record - NodeRecord on one wire
 * @layout: its fields
 * @by_lid: the component mask that selects by LID
 * @by_guid: the one that selects by port GUID
 */
struct steward_node_record {
	struct steward_layout layout;
	u64 by_lid;
	u64 by_guid;
};

extern const struct steward_name steward_node_type_names[];
extern const struct steward_schema steward_node_schema;
extern const struct steward_node_record steward_node_records[STEWARD_WIRES];

/* The bits of the SA's two ClassPortInfo capability masks. */
extern const struct steward_name steward_sa_capability_names[];
extern const struct steward_name steward_sa_capability2_names[];

#endif
