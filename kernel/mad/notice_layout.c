// SPDX-License-Identifier: GPL-2.0-only
/* The traps there are, and where each keeps its fields on either wire. */
#include "schema/notice.h"

#define IB_DETAILS	54
#define OPA_DETAILS	64

#define AT(id, byte, bytes) \
	STEWARD_PLACE(IB_STEWARD_A_NOTICE_##id, byte, 0, (bytes) * BITS_PER_BYTE)
#define BITS(id, byte, bit, bits) STEWARD_PLACE(IB_STEWARD_A_NOTICE_##id, byte, bit, bits)

#define LAYOUT(size, ...) \
	STEWARD_LAYOUT(steward_notice_schema, ((const struct steward_place[]){ __VA_ARGS__ }), size)
#define IB_LAYOUT(name, ...) \
	static const struct steward_layout ib_##name = LAYOUT(IB_DETAILS, __VA_ARGS__)
#define OPA_LAYOUT(name, ...) \
	static const struct steward_layout opa_##name = LAYOUT(OPA_DETAILS, __VA_ARGS__)

#define IB_HEADER(...)									\
	LAYOUT(STEWARD_NOTICE_IB_SIZE, BITS(GENERIC, 0, 0, 1), BITS(TYPE, 0, 1, 7),	\
	       __VA_ARGS__, AT(ISSUER_LID, 6, 2), BITS(TOGGLE, 8, 0, 1),		\
	       BITS(COUNT, 8, 1, 15), AT(ISSUER_GID, 64, 16))
#define OPA_HEADER(...)									\
	LAYOUT(STEWARD_NOTICE_OPA_SIZE, BITS(GENERIC, 0, 0, 1), BITS(TYPE, 0, 1, 7),	\
	       __VA_ARGS__, BITS(TOGGLE, 6, 0, 1), BITS(COUNT, 6, 1, 15),		\
	       AT(ISSUER_LID, 8, 4), AT(ISSUER_GID, 16, 16))

const struct steward_layout steward_notice_headers[STEWARD_WIRES][2] = {
	[STEWARD_WIRE_IB][false] = IB_HEADER(AT(VENDOR_ID, 1, 3), AT(DEVICE_ID, 4, 2)),
	[STEWARD_WIRE_IB][true] = IB_HEADER(AT(PRODUCER, 1, 3), AT(TRAP, 4, 2)),
	[STEWARD_WIRE_OPA][false] = OPA_HEADER(AT(VENDOR_ID, 1, 3), AT(DEVICE_ID, 4, 2)),
	[STEWARD_WIRE_OPA][true] = OPA_HEADER(AT(PRODUCER, 1, 3), AT(TRAP, 4, 2)),
};

const struct steward_layout steward_notice_opaque[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = LAYOUT(IB_DETAILS, AT(DATA, 0, IB_DETAILS)),
	[STEWARD_WIRE_OPA] = LAYOUT(OPA_DETAILS, AT(DATA, 0, OPA_DETAILS)),
};

IB_LAYOUT(cc_key,
	  AT(LID, 0, 2), AT(METHOD, 2, 1), AT(CC_ATTRIBUTE, 4, 2), AT(MODIFIER, 8, 4),
	  AT(QP, 13, 3), AT(CC_KEY, 16, 8), AT(GID, 24, 16));

IB_LAYOUT(gid, AT(GID, 6, 16));
OPA_LAYOUT(gid, AT(GID, 0, 16));

/* What follows, a part of a PathRecord, is left in hexadecimal. */
IB_LAYOUT(unpath,
	  AT(COMPONENT_MASK, 0, 8), BITS(WAIT_FOR_REPATH, 8, 0, 1), AT(DATA, 9, IB_DETAILS - 9));
IB_LAYOUT(repath, AT(COMPONENT_MASK, 0, 8), AT(DATA, 8, IB_DETAILS - 8));

IB_LAYOUT(switch, AT(LID, 0, 2));
OPA_LAYOUT(switch, AT(LID, 0, 4));

IB_LAYOUT(link, AT(LID, 2, 2), AT(PORT, 4, 1));
OPA_LAYOUT(link, AT(LID, 0, 4), AT(PORT, 4, 1));

IB_LAYOUT(local_change,
	  AT(LID, 2, 2), BITS(OTHER_LOCAL_CHANGES, 5, 7, 1), AT(CAPABILITY_MASK, 6, 4),
	  BITS(CAPABILITY_MASK2_CHANGE, 11, 2, 1), BITS(HIERARCHY_INFO_CHANGE, 11, 3, 1),
	  BITS(SM_PRIORITY_CHANGE, 11, 4, 1), BITS(LINK_SPEED_ENABLED_CHANGE, 11, 5, 1),
	  BITS(LINK_WIDTH_ENABLED_CHANGE, 11, 6, 1), BITS(NODE_DESC_CHANGE, 11, 7, 1),
	  AT(CAPABILITY_MASK2, 12, 2));
OPA_LAYOUT(local_change,
	   AT(LID, 0, 4), AT(CAPABILITY_MASK, 4, 4), AT(CAPABILITY_MASK3, 10, 2),
	   BITS(LINK_WIDTH_DOWNGRADE_CHANGE, 13, 4, 1), BITS(LINK_SPEED_ENABLED_CHANGE, 13, 5, 1),
	   BITS(LINK_WIDTH_ENABLED_CHANGE, 13, 6, 1), BITS(NODE_DESC_CHANGE, 13, 7, 1));

IB_LAYOUT(sys_image, AT(LID, 2, 2), AT(SYS_IMAGE_GUID, 6, 8));
OPA_LAYOUT(sys_image, AT(SYS_IMAGE_GUID, 0, 8), AT(LID, 8, 4));

IB_LAYOUT(mkey,
	  AT(LID, 2, 2), AT(DR_SLID, 4, 2), AT(METHOD, 6, 1), AT(ATTRIBUTE, 8, 2),
	  AT(MODIFIER, 10, 4), AT(MKEY, 14, 8), BITS(DIRECTED, 23, 0, 1),
	  BITS(TRUNCATED, 23, 1, 1), BITS(HOPS, 23, 2, 6), AT(PATH, 24, STEWARD_NOTICE_MAX_HOPS));
OPA_LAYOUT(mkey,
	   AT(LID, 0, 4), AT(DR_SLID, 4, 4), AT(METHOD, 8, 1), BITS(DIRECTED, 9, 0, 1),
	   BITS(TRUNCATED, 9, 1, 1), BITS(HOPS, 9, 2, 6), AT(ATTRIBUTE, 10, 2),
	   AT(MODIFIER, 12, 4), AT(MKEY, 16, 8), AT(PATH, 24, STEWARD_NOTICE_MAX_HOPS));

#define IB_BAD_KEY(name, key)								\
	IB_LAYOUT(name, AT(LID1, 2, 2), AT(LID2, 4, 2), key, BITS(SL, 10, 0, 4),	\
		  AT(QP1, 11, 3), AT(QP2, 15, 3), AT(GID1, 18, 16), AT(GID2, 34, 16))
#define OPA_BAD_KEY(name, ...)								\
	OPA_LAYOUT(name, __VA_ARGS__, BITS(SL, 12, 0, 5), AT(GID1, 16, 16),		\
		   AT(GID2, 32, 16), AT(QP1, 49, 3), AT(QP2, 53, 3))

IB_BAD_KEY(pkey, AT(PKEY, 6, 4));
IB_BAD_KEY(qkey, AT(QKEY, 6, 4));
OPA_BAD_KEY(pkey, AT(LID1, 0, 4), AT(LID2, 4, 4), AT(PKEY, 8, 4));
OPA_BAD_KEY(qkey, AT(LID1, 0, 4), AT(LID2, 4, 4), AT(QKEY, 8, 4));

IB_LAYOUT(switch_pkey,
	  AT(VALID, 0, 2), AT(LID1, 2, 2), AT(LID2, 4, 2), AT(PKEY, 6, 2), BITS(SL, 8, 0, 4),
	  AT(QP1, 9, 3), AT(QP2, 13, 3), AT(GID1, 16, 16), AT(GID2, 32, 16), AT(LID, 48, 2),
	  AT(PORT, 50, 1));
/* The QPs are where hfi1 has them. opa-fm's header has them a byte earlier. */
OPA_BAD_KEY(switch_pkey, AT(VALID, 0, 2), AT(PKEY, 2, 2), AT(LID1, 4, 4), AT(LID2, 8, 4));

#define TRAP(_trap, _name, _type, ib, opa, ...) {			\
	.name = _name, .generic = true, .trap = STEWARD_TRAP_##_trap,	\
	.type = STEWARD_NOTICE_##_type, .details = { ib, opa }, __VA_ARGS__ }
#define SM_TRAP(trap, name, ib, opa) TRAP(trap, name, SUBNET_MANAGEMENT, ib, opa, .reserved = true)

const struct steward_notice_kind steward_notice_kinds[] = {
	/* Only the congestion class has a trap 0. Never decode it as data: it holds a key. */
	TRAP(CC_KEY, "cc_key", SECURITY, &ib_cc_key, NULL, .reserved = true),
	SM_TRAP(GID_IN_SERVICE, "gid_in_service", &ib_gid, &opa_gid),
	SM_TRAP(GID_OUT_OF_SERVICE, "gid_out_of_service", &ib_gid, &opa_gid),
	SM_TRAP(GROUP_CREATED, "multicast_group_created", &ib_gid, &opa_gid),
	SM_TRAP(GROUP_DELETED, "multicast_group_deleted", &ib_gid, &opa_gid),
	SM_TRAP(UNPATH, "unpath", &ib_unpath, &steward_notice_opaque[STEWARD_WIRE_OPA]),
	SM_TRAP(REPATH, "repath", &ib_repath, &steward_notice_opaque[STEWARD_WIRE_OPA]),
	TRAP(LINK_STATE, "link_state_change", URGENT, &ib_switch, &opa_switch),
	TRAP(LINK_INTEGRITY, "local_link_integrity", URGENT, &ib_link, &opa_link),
	TRAP(BUFFER_OVERRUN, "excessive_buffer_overrun", URGENT, &ib_link, &opa_link),
	TRAP(WATCHDOG, "flow_control_watchdog", URGENT, &ib_link, &opa_link),
	TRAP(LOCAL_CHANGE, "local_change", INFO, &ib_local_change, &opa_local_change),
	TRAP(SYS_IMAGE_GUID, "sys_image_guid_change", INFO, &ib_sys_image, &opa_sys_image),
	TRAP(MKEY, "mkey", SECURITY, &ib_mkey, &opa_mkey),
	TRAP(PKEY, "pkey", SECURITY, &ib_pkey, &opa_pkey),
	TRAP(QKEY, "qkey", SECURITY, &ib_qkey, &opa_qkey),
	TRAP(SWITCH_PKEY, "switch_pkey", SECURITY, &ib_switch_pkey, &opa_switch_pkey),
	TRAP(LINK_WIDTH, "link_width_change", URGENT, NULL, &opa_switch),
	{
		.name = "vendor",
		.type = STEWARD_NOTICE_INFO,
		.details = { &steward_notice_opaque[STEWARD_WIRE_IB],
			     &steward_notice_opaque[STEWARD_WIRE_OPA] },
	},
	{}
};
