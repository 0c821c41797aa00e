// SPDX-License-Identifier: GPL-2.0-only
#include "sa.h"

/* Offsets in PortInfo */
#define PORT_CAPABILITIES	20
#define PORT_WIDTH_ENABLED	29
#define PORT_WIDTH_SUPPORTED	30
#define PORT_WIDTH_ACTIVE	31
#define PORT_SUPPORTED_STATE	32
#define PORT_PHYS_STATE		33
#define PORT_ACTIVE_ENABLED	35
#define PORT_EXT2_SPEEDS	56
#define PORT_CAPABILITIES2	60
#define PORT_EXT_SPEEDS		62
#define PORT_EXT_ENABLED	63

#define CAP_EXT_SPEEDS		BIT_ULL(14)
#define CAP_MASK2		BIT_ULL(15)
#define CAP_EXT2_SPEEDS		BIT_ULL(32 + 11)

#define OLD_SPEEDS		(STEWARD_SPEED_SDR | STEWARD_SPEED_DDR | STEWARD_SPEED_QDR)
#define EXT_ENABLED_NONE	30

static const struct steward_place ib_node_places[] = {
	STEWARD_PLACE(IB_STEWARD_A_NODE_LID,		0, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_NODE_TYPE,		6, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_PORTS,		7, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_NODE_GUID,	16, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_GUID,		24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DEVICE_ID,	34, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_NODE_VENDOR_ID,	41, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DESCRIPTION,	44, 0, 512),
};

static const struct steward_place opa_node_places[] = {
	STEWARD_PLACE(IB_STEWARD_A_NODE_LID,		0, 0, 32),
	STEWARD_PLACE(IB_STEWARD_A_NODE_TYPE,		10, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_PORTS,		11, 0, 8),
	STEWARD_PLACE(IB_STEWARD_A_NODE_NODE_GUID,	24, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_GUID,		32, 0, 64),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DEVICE_ID,	42, 0, 16),
	STEWARD_PLACE(IB_STEWARD_A_NODE_VENDOR_ID,	49, 0, 24),
	STEWARD_PLACE(IB_STEWARD_A_NODE_DESCRIPTION,	52, 0, 512),
};

const struct steward_node_record steward_node_records[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = {
		.layout = STEWARD_LAYOUT(steward_node_schema, ib_node_places, 108),
		.by_lid = BIT(0),
		.by_guid = BIT(8),
	},
	[STEWARD_WIRE_OPA] = {
		.layout = STEWARD_LAYOUT(steward_node_schema, opa_node_places, 116),
		.by_lid = BIT(0),
		.by_guid = BIT(9),
	},
};

u64 steward_port_record_capabilities(const struct steward_port_record *record)
{
	u64 capabilities = get_unaligned_be32(record->info + PORT_CAPABILITIES);

	if (capabilities & CAP_MASK2)
		capabilities |= (u64)get_unaligned_be16(record->info + PORT_CAPABILITIES2) << 32;
	return capabilities;
}

/* Each generation of speeds has its own three fields, whose lowest bit is @first. */
static void add_speeds(struct steward_port_info *info, enum steward_speed first, u8 active,
		       u8 enabled, u8 supported)
{
	if (active)
		info->active.speeds = active * first;
	info->enabled.speeds |= enabled * first;
	info->supported.speeds |= supported * first;
}

void steward_port_record_decode(const struct steward_port_record *record, u64 capabilities,
				struct steward_port_info *info)
{
	const u8 *wire = record->info;
	u8 enabled = wire[PORT_EXT_ENABLED] & 0x1f;
	u8 ext2 = wire[PORT_EXT2_SPEEDS];

	*info = (struct steward_port_info) {
		.state = wire[PORT_SUPPORTED_STATE] & 0xf,
		.phys_state = wire[PORT_PHYS_STATE] >> 4,
		.active.widths = wire[PORT_WIDTH_ACTIVE],
		.enabled.widths = wire[PORT_WIDTH_ENABLED],
		.supported.widths = wire[PORT_WIDTH_SUPPORTED],
	};
	add_speeds(info, STEWARD_SPEED_SDR, wire[PORT_ACTIVE_ENABLED] >> 4 & OLD_SPEEDS,
		   wire[PORT_ACTIVE_ENABLED] & OLD_SPEEDS,
		   wire[PORT_SUPPORTED_STATE] >> 4 & OLD_SPEEDS);
	if (capabilities & CAP_EXT_SPEEDS)
		add_speeds(info, STEWARD_SPEED_FDR, wire[PORT_EXT_SPEEDS] >> 4,
			   enabled == EXT_ENABLED_NONE ? 0 : enabled & 0xf,
			   wire[PORT_EXT_SPEEDS] & 0xf);
	if ((capabilities & CAP_EXT_SPEEDS) && (capabilities & CAP_EXT2_SPEEDS))
		add_speeds(info, STEWARD_SPEED_XDR, ext2 >> 5 & 3, ext2 & 7, ext2 >> 3 & 3);

	/* An SM writes all ones for "whatever is supported", and a port may echo that. */
	info->enabled.widths &= info->supported.widths;
	info->enabled.speeds &= info->supported.speeds;
}
