/* SPDX-License-Identifier: GPL-2.0-only */
/* The layouts of the subnet administrator's records. */
#ifndef STEWARD_MAD_SA_H
#define STEWARD_MAD_SA_H

#include "mad.h"
#include "schema/sa.h"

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

extern const struct steward_node_record steward_node_records[STEWARD_WIRES];

#endif
