/* SPDX-License-Identifier: GPL-2.0-only */
/* The layouts of the subnet administrator's records. */
#ifndef STEWARD_MAD_SA_H
#define STEWARD_MAD_SA_H

#include "mad.h"
#include "schema/rate.h"
#include "schema/sa.h"

/* NodeRecord on one wire, and the component masks that select one. */
struct steward_node_record {
	struct steward_layout layout;
	u64 by_lid;
	u64 by_guid;
};

extern const struct steward_node_record steward_node_records[STEWARD_WIRES];

/* InfiniBand's LinkRecord. The LIDs are base LIDs, and a table has each cable twice. */
struct steward_link_record {
	__be16 from_lid;
	u8 from_port;
	u8 to_port;
	__be16 to_lid;
	__be16 reserved;
} __packed;

#define STEWARD_LINK_RECORD_BY_LID	BIT(0)

/* InfiniBand's PortInfoRecord. @info begins with the M_Key if the SA trusts the asker. */
struct steward_port_record {
	__be16 lid;
	u8 port;
	u8 options;
	u8 info[64];
} __packed;

#define STEWARD_PORT_RECORD_BY_PORT	(BIT(0) | BIT(1))
/* Set both in every query, or OpenSM adds QDR to the speeds of faster ports. */
#define STEWARD_PORT_RECORD_BY_OPTIONS	BIT(2)
#define STEWARD_PORT_RECORD_TRUE_SPEEDS	0x80

/* CapabilityMask, and CapabilityMask2 above it. A switch has them on port 0 alone. */
u64 steward_port_record_capabilities(const struct steward_port_record *record);
void steward_port_record_decode(const struct steward_port_record *record, u64 capabilities,
				struct steward_port_info *info);

#endif
