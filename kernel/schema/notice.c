// SPDX-License-Identifier: GPL-2.0-only
/* The fields of a notice, and the traps that there are. */
#include "notice.h"

const struct steward_name steward_notice_types[] = {
	{ STEWARD_NOTICE_FATAL, "fatal" },
	{ STEWARD_NOTICE_URGENT, "urgent" },
	{ STEWARD_NOTICE_SECURITY, "security" },
	{ STEWARD_NOTICE_SUBNET_MANAGEMENT, "subnet_management" },
	{ STEWARD_NOTICE_INFO, "info" },
	{ STEWARD_NOTICE_EMPTY, "empty" },
	{}
};

const struct steward_name steward_notice_producers[] = {
	{ IB_STEWARD_NODE_TYPE_HCA, "hca" },
	{ IB_STEWARD_NODE_TYPE_SWITCH, "switch" },
	{ IB_STEWARD_NODE_TYPE_ROUTER, "router" },
	{ STEWARD_PRODUCER_CLASS_MANAGER, "class_manager" },
	{}
};

static const struct steward_name methods[] = {
	{ 0x01, "get" },
	{ 0x02, "set" },
	{ 0x05, "trap" },
	{ 0x07, "trap_repress" },
	{ 0x81, "get_resp" },
	{}
};

static const struct steward_name sm_attributes[] = {
	{ 0x0002, "notice" },
	{ 0x0010, "node_description" },
	{ 0x0011, "node_info" },
	{ 0x0012, "switch_info" },
	{ 0x0014, "guid_info" },
	{ 0x0015, "port_info" },
	{ 0x0016, "pkey_table" },
	{ 0x0017, "sl_to_vl_table" },
	{ 0x0018, "vl_arbitration_table" },
	{ 0x0019, "linear_forwarding_table" },
	{ 0x001a, "random_forwarding_table" },
	{ 0x001b, "multicast_forwarding_table" },
	{ 0x001c, "link_speed_width_pairs_table" },
	{ 0x001d, "vendor_mads_table" },
	{ 0x001e, "hierarchy_info" },
	{ 0x0020, "sm_info" },
	{ 0x0030, "vendor_diag" },
	{ 0x0031, "led_info" },
	{ 0x0032, "cable_info" },
	{ 0x0033, "port_info_extended" },
	{ 0xff90, "mlnx_extended_port_info" },
	{}
};

static const struct steward_field fields[] = {
	[IB_STEWARD_A_NOTICE_GENERIC] = { "generic", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_TRAP] = { "trap", 16, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_TYPE] = {
		"type", 7, STEWARD_FORM_NAMED, .names = steward_notice_types
	},
	[IB_STEWARD_A_NOTICE_PRODUCER] = {
		"producer", 24, STEWARD_FORM_NAMED, .names = steward_notice_producers
	},
	[IB_STEWARD_A_NOTICE_VENDOR_ID] = { "vendor_id", 24, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_DEVICE_ID] = { "device_id", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_ISSUER_LID] = { "issuer_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_ISSUER_GID] = { "issuer_gid", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_NOTICE_TOGGLE] = { "toggle", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_COUNT] = { "count", 15, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_LID] = { "lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_PORT] = { "port", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_GID] = { "gid", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_NOTICE_COMPONENT_MASK] = { "component_mask", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_WAIT_FOR_REPATH] = { "wait_for_repath", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_CAPABILITY_MASK] = { "capability_mask", 32, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_CAPABILITY_MASK2] = { "capability_mask2", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_CAPABILITY_MASK3] = { "capability_mask3", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_OTHER_LOCAL_CHANGES] = { "other_local_changes", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_NODE_DESC_CHANGE] = { "node_desc_change", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_LINK_WIDTH_ENABLED_CHANGE] = {
		"link_width_enabled_change", 1, STEWARD_FORM_BOOL
	},
	[IB_STEWARD_A_NOTICE_LINK_SPEED_ENABLED_CHANGE] = {
		"link_speed_enabled_change", 1, STEWARD_FORM_BOOL
	},
	[IB_STEWARD_A_NOTICE_SM_PRIORITY_CHANGE] = { "sm_priority_change", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_HIERARCHY_INFO_CHANGE] = {
		"hierarchy_info_change", 1, STEWARD_FORM_BOOL
	},
	[IB_STEWARD_A_NOTICE_CAPABILITY_MASK2_CHANGE] = {
		"capability_mask2_change", 1, STEWARD_FORM_BOOL
	},
	[IB_STEWARD_A_NOTICE_LINK_WIDTH_DOWNGRADE_CHANGE] = {
		"link_width_downgrade_change", 1, STEWARD_FORM_BOOL
	},
	[IB_STEWARD_A_NOTICE_SYS_IMAGE_GUID] = { "sys_image_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_METHOD] = { "method", 8, STEWARD_FORM_NAMED, .names = methods },
	[IB_STEWARD_A_NOTICE_ATTRIBUTE] = {
		"attribute", 16, STEWARD_FORM_NAMED, .names = sm_attributes
	},
	[IB_STEWARD_A_NOTICE_MODIFIER] = { "modifier", 32, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_MKEY] = { "mkey", 64, STEWARD_FORM_HEX, .secret = true },
	[IB_STEWARD_A_NOTICE_DIRECTED] = { "directed", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_DR_SLID] = { "dr_slid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_TRUNCATED] = { "truncated", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_NOTICE_HOPS] = { "hops", 6, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_PATH] = {
		"path", STEWARD_NOTICE_MAX_HOPS * BITS_PER_BYTE, STEWARD_FORM_BYTES
	},
	[IB_STEWARD_A_NOTICE_VALID] = { "valid", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_LID1] = { "lid1", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_LID2] = { "lid2", 32, STEWARD_FORM_UINT },
	/* A P_Key only names a partition; holding a Q_Key is enough to reach a QP. */
	[IB_STEWARD_A_NOTICE_PKEY] = { "pkey", 32, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_QKEY] = { "qkey", 32, STEWARD_FORM_HEX, .secret = true },
	[IB_STEWARD_A_NOTICE_SL] = { "sl", 5, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_QP1] = { "qp1", 24, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_QP2] = { "qp2", 24, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_GID1] = { "gid1", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_NOTICE_GID2] = { "gid2", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_NOTICE_QP] = { "qp", 24, STEWARD_FORM_UINT },
	[IB_STEWARD_A_NOTICE_CC_ATTRIBUTE] = { "cc_attribute", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_NOTICE_CC_KEY] = { "cc_key", 64, STEWARD_FORM_HEX, .secret = true },
	[IB_STEWARD_A_NOTICE_DATA] = { "data", 64 * BITS_PER_BYTE, STEWARD_FORM_BYTES },
};

const struct steward_schema steward_notice_schema =
	STEWARD_SCHEMA("notice", fields, .pad = IB_STEWARD_A_NOTICE_PAD);

/* The fields of each trap, as masks of ids. A unit test holds them to the layouts. */
#define HEADER_FIELDS \
	(BIT_ULL(IB_STEWARD_A_NOTICE_GENERIC) | BIT_ULL(IB_STEWARD_A_NOTICE_TYPE) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_ISSUER_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_ISSUER_GID) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_TOGGLE) | BIT_ULL(IB_STEWARD_A_NOTICE_COUNT))
#define BAD_KEY_FIELDS \
	(BIT_ULL(IB_STEWARD_A_NOTICE_LID1) | BIT_ULL(IB_STEWARD_A_NOTICE_LID2) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_SL) | BIT_ULL(IB_STEWARD_A_NOTICE_QP1) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_QP2) | BIT_ULL(IB_STEWARD_A_NOTICE_GID1) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_GID2))

const struct steward_notice_kind steward_notice_kinds[] = {
	{
		.name = "cc_key",
		.generic = true,
		.trap = STEWARD_TRAP_CC_KEY,
		.type = STEWARD_NOTICE_SECURITY,
		.reserved = true,
		.only_on[STEWARD_WIRE_IB] =
			BIT_ULL(IB_STEWARD_A_NOTICE_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_METHOD) |
			BIT_ULL(IB_STEWARD_A_NOTICE_CC_ATTRIBUTE) |
			BIT_ULL(IB_STEWARD_A_NOTICE_MODIFIER) | BIT_ULL(IB_STEWARD_A_NOTICE_QP) |
			BIT_ULL(IB_STEWARD_A_NOTICE_CC_KEY) | BIT_ULL(IB_STEWARD_A_NOTICE_GID),
	},
	{
		.name = "gid_in_service",
		.generic = true,
		.trap = STEWARD_TRAP_GID_IN_SERVICE,
		.type = STEWARD_NOTICE_SUBNET_MANAGEMENT,
		.reserved = true,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_GID),
	},
	{
		.name = "gid_out_of_service",
		.generic = true,
		.trap = STEWARD_TRAP_GID_OUT_OF_SERVICE,
		.type = STEWARD_NOTICE_SUBNET_MANAGEMENT,
		.reserved = true,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_GID),
	},
	{
		.name = "multicast_group_created",
		.generic = true,
		.trap = STEWARD_TRAP_GROUP_CREATED,
		.type = STEWARD_NOTICE_SUBNET_MANAGEMENT,
		.reserved = true,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_GID),
	},
	{
		.name = "multicast_group_deleted",
		.generic = true,
		.trap = STEWARD_TRAP_GROUP_DELETED,
		.type = STEWARD_NOTICE_SUBNET_MANAGEMENT,
		.reserved = true,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_GID),
	},
	{
		.name = "unpath",
		.generic = true,
		.trap = STEWARD_TRAP_UNPATH,
		.type = STEWARD_NOTICE_SUBNET_MANAGEMENT,
		.reserved = true,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_DATA),
		.only_on[STEWARD_WIRE_IB] =
			BIT_ULL(IB_STEWARD_A_NOTICE_COMPONENT_MASK) |
			BIT_ULL(IB_STEWARD_A_NOTICE_WAIT_FOR_REPATH),
	},
	{
		.name = "repath",
		.generic = true,
		.trap = STEWARD_TRAP_REPATH,
		.type = STEWARD_NOTICE_SUBNET_MANAGEMENT,
		.reserved = true,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_DATA),
		.only_on[STEWARD_WIRE_IB] = BIT_ULL(IB_STEWARD_A_NOTICE_COMPONENT_MASK),
	},
	{
		.name = "link_state_change",
		.generic = true,
		.trap = STEWARD_TRAP_LINK_STATE,
		.type = STEWARD_NOTICE_URGENT,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID),
	},
	{
		.name = "local_link_integrity",
		.generic = true,
		.trap = STEWARD_TRAP_LINK_INTEGRITY,
		.type = STEWARD_NOTICE_URGENT,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_PORT),
	},
	{
		.name = "excessive_buffer_overrun",
		.generic = true,
		.trap = STEWARD_TRAP_BUFFER_OVERRUN,
		.type = STEWARD_NOTICE_URGENT,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_PORT),
	},
	{
		.name = "flow_control_watchdog",
		.generic = true,
		.trap = STEWARD_TRAP_WATCHDOG,
		.type = STEWARD_NOTICE_URGENT,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_PORT),
	},
	{
		.name = "local_change",
		.generic = true,
		.trap = STEWARD_TRAP_LOCAL_CHANGE,
		.type = STEWARD_NOTICE_INFO,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_LINK_SPEED_ENABLED_CHANGE) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_LINK_WIDTH_ENABLED_CHANGE) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_NODE_DESC_CHANGE),
		.only_on[STEWARD_WIRE_IB] =
			BIT_ULL(IB_STEWARD_A_NOTICE_OTHER_LOCAL_CHANGES) |
			BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK2_CHANGE) |
			BIT_ULL(IB_STEWARD_A_NOTICE_HIERARCHY_INFO_CHANGE) |
			BIT_ULL(IB_STEWARD_A_NOTICE_SM_PRIORITY_CHANGE) |
			BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK2),
		.only_on[STEWARD_WIRE_OPA] =
			BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK3) |
			BIT_ULL(IB_STEWARD_A_NOTICE_LINK_WIDTH_DOWNGRADE_CHANGE),
	},
	{
		.name = "sys_image_guid_change",
		.generic = true,
		.trap = STEWARD_TRAP_SYS_IMAGE_GUID,
		.type = STEWARD_NOTICE_INFO,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_SYS_IMAGE_GUID),
	},
	{
		.name = "mkey",
		.generic = true,
		.trap = STEWARD_TRAP_MKEY,
		.type = STEWARD_NOTICE_SECURITY,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_DR_SLID) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_METHOD) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_ATTRIBUTE) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_MODIFIER) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_MKEY) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_DIRECTED) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_TRUNCATED) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_HOPS) | BIT_ULL(IB_STEWARD_A_NOTICE_PATH),
	},
	{
		.name = "pkey",
		.generic = true,
		.trap = STEWARD_TRAP_PKEY,
		.type = STEWARD_NOTICE_SECURITY,
		.fields = BAD_KEY_FIELDS | BIT_ULL(IB_STEWARD_A_NOTICE_PKEY),
	},
	{
		.name = "qkey",
		.generic = true,
		.trap = STEWARD_TRAP_QKEY,
		.type = STEWARD_NOTICE_SECURITY,
		.fields = BAD_KEY_FIELDS | BIT_ULL(IB_STEWARD_A_NOTICE_QKEY),
	},
	{
		.name = "switch_pkey",
		.generic = true,
		.trap = STEWARD_TRAP_SWITCH_PKEY,
		.type = STEWARD_NOTICE_SECURITY,
		.fields = BAD_KEY_FIELDS | BIT_ULL(IB_STEWARD_A_NOTICE_VALID) |
			  BIT_ULL(IB_STEWARD_A_NOTICE_PKEY),
		.only_on[STEWARD_WIRE_IB] =
			BIT_ULL(IB_STEWARD_A_NOTICE_LID) | BIT_ULL(IB_STEWARD_A_NOTICE_PORT),
	},
	{
		.name = "link_width_change",
		.generic = true,
		.trap = STEWARD_TRAP_LINK_WIDTH,
		.type = STEWARD_NOTICE_URGENT,
		.only_on[STEWARD_WIRE_OPA] = BIT_ULL(IB_STEWARD_A_NOTICE_LID),
	},
	{
		.name = "vendor",
		.type = STEWARD_NOTICE_INFO,
		.fields = BIT_ULL(IB_STEWARD_A_NOTICE_DATA),
	},
	{}
};

/* A notice that names a trap need not say that it is generic. */
bool steward_notice_is_generic(const struct steward_record *notice)
{
	if (steward_record_has(notice, IB_STEWARD_A_NOTICE_GENERIC))
		return steward_record_get(notice, IB_STEWARD_A_NOTICE_GENERIC);
	return true;
}

bool steward_notice_is_health(const struct steward_record *notice)
{
	u64 vendor_id = steward_record_get(notice, IB_STEWARD_A_NOTICE_VENDOR_ID);
	u64 device_id = steward_record_get(notice, IB_STEWARD_A_NOTICE_DEVICE_ID);

	return vendor_id == STEWARD_HEALTH_VENDOR_ID && device_id == STEWARD_HEALTH_DEVICE_ID;
}

const struct steward_notice_kind *steward_notice_kind_of(const struct steward_record *notice)
{
	const struct steward_notice_kind *kind;
	u64 trap = steward_record_get(notice, IB_STEWARD_A_NOTICE_TRAP);
	bool generic = steward_notice_is_generic(notice);

	if (generic && !steward_record_has(notice, IB_STEWARD_A_NOTICE_TRAP))
		return NULL;
	for (kind = steward_notice_kinds; kind->name; kind++) {
		if (kind->generic == generic && (!generic || kind->trap == trap))
			return kind;
	}
	return NULL;
}

u64 steward_notice_header_ids(bool generic)
{
	if (generic)
		return HEADER_FIELDS | BIT_ULL(IB_STEWARD_A_NOTICE_PRODUCER) |
		       BIT_ULL(IB_STEWARD_A_NOTICE_TRAP);
	return HEADER_FIELDS | BIT_ULL(IB_STEWARD_A_NOTICE_VENDOR_ID) |
	       BIT_ULL(IB_STEWARD_A_NOTICE_DEVICE_ID);
}

u64 steward_notice_ids(const struct steward_notice_kind *kind, enum steward_wire wire)
{
	u64 details = kind->fields | kind->only_on[wire];

	return details ? steward_notice_header_ids(kind->generic) | details : 0;
}
