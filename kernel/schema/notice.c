// SPDX-License-Identifier: GPL-2.0-only
/* The fields of a notice, and its way to and from the wire. */
#include "notice.h"

#define ID(name)	IB_STEWARD_A_NOTICE_##name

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
	[ID(GENERIC)] = STEWARD_FIELD("generic", 1, BOOL),
	[ID(TRAP)] = STEWARD_FIELD("trap", 16, UINT),
	[ID(TYPE)] = STEWARD_FIELD("type", 7, NAMED, .names = steward_notice_types),
	[ID(PRODUCER)] = STEWARD_FIELD("producer", 24, NAMED, .names = steward_notice_producers),
	[ID(VENDOR_ID)] = STEWARD_FIELD("vendor_id", 24, HEX),
	[ID(DEVICE_ID)] = STEWARD_FIELD("device_id", 16, HEX),
	[ID(ISSUER_LID)] = STEWARD_FIELD("issuer_lid", 32, UINT),
	[ID(ISSUER_GID)] = STEWARD_FIELD("issuer_gid", 128, GID),
	[ID(TOGGLE)] = STEWARD_FIELD("toggle", 1, BOOL),
	[ID(COUNT)] = STEWARD_FIELD("count", 15, UINT),
	[ID(LID)] = STEWARD_FIELD("lid", 32, UINT),
	[ID(PORT)] = STEWARD_FIELD("port", 8, UINT),
	[ID(GID)] = STEWARD_FIELD("gid", 128, GID),
	[ID(COMPONENT_MASK)] = STEWARD_FIELD("component_mask", 64, HEX),
	[ID(WAIT_FOR_REPATH)] = STEWARD_FIELD("wait_for_repath", 1, BOOL),
	[ID(CAPABILITY_MASK)] = STEWARD_FIELD("capability_mask", 32, HEX),
	[ID(CAPABILITY_MASK2)] = STEWARD_FIELD("capability_mask2", 16, HEX),
	[ID(CAPABILITY_MASK3)] = STEWARD_FIELD("capability_mask3", 16, HEX),
	[ID(OTHER_LOCAL_CHANGES)] = STEWARD_FIELD("other_local_changes", 1, BOOL),
	[ID(NODE_DESC_CHANGE)] = STEWARD_FIELD("node_desc_change", 1, BOOL),
	[ID(LINK_WIDTH_ENABLED_CHANGE)] = STEWARD_FIELD("link_width_enabled_change", 1, BOOL),
	[ID(LINK_SPEED_ENABLED_CHANGE)] = STEWARD_FIELD("link_speed_enabled_change", 1, BOOL),
	[ID(SM_PRIORITY_CHANGE)] = STEWARD_FIELD("sm_priority_change", 1, BOOL),
	[ID(HIERARCHY_INFO_CHANGE)] = STEWARD_FIELD("hierarchy_info_change", 1, BOOL),
	[ID(CAPABILITY_MASK2_CHANGE)] = STEWARD_FIELD("capability_mask2_change", 1, BOOL),
	[ID(LINK_WIDTH_DOWNGRADE_CHANGE)] = STEWARD_FIELD("link_width_downgrade_change", 1, BOOL),
	[ID(SYS_IMAGE_GUID)] = STEWARD_FIELD("sys_image_guid", 64, HEX),
	[ID(METHOD)] = STEWARD_FIELD("method", 8, NAMED, .names = methods),
	[ID(ATTRIBUTE)] = STEWARD_FIELD("attribute", 16, NAMED, .names = sm_attributes),
	[ID(MODIFIER)] = STEWARD_FIELD("modifier", 32, HEX),
	[ID(MKEY)] = STEWARD_FIELD("mkey", 64, HEX, .secret = true),
	[ID(DIRECTED)] = STEWARD_FIELD("directed", 1, BOOL),
	[ID(DR_SLID)] = STEWARD_FIELD("dr_slid", 32, UINT),
	[ID(TRUNCATED)] = STEWARD_FIELD("truncated", 1, BOOL),
	[ID(HOPS)] = STEWARD_FIELD("hops", 6, UINT),
	[ID(PATH)] = STEWARD_FIELD("path", STEWARD_NOTICE_MAX_HOPS * BITS_PER_BYTE, BYTES),
	[ID(VALID)] = STEWARD_FIELD("valid", 16, HEX),
	[ID(LID1)] = STEWARD_FIELD("lid1", 32, UINT),
	[ID(LID2)] = STEWARD_FIELD("lid2", 32, UINT),
	/* A P_Key only names a partition; holding a Q_Key is enough to reach a QP. */
	[ID(PKEY)] = STEWARD_FIELD("pkey", 32, HEX),
	[ID(QKEY)] = STEWARD_FIELD("qkey", 32, HEX, .secret = true),
	[ID(SL)] = STEWARD_FIELD("sl", 5, UINT),
	[ID(QP1)] = STEWARD_FIELD("qp1", 24, UINT),
	[ID(QP2)] = STEWARD_FIELD("qp2", 24, UINT),
	[ID(GID1)] = STEWARD_FIELD("gid1", 128, GID),
	[ID(GID2)] = STEWARD_FIELD("gid2", 128, GID),
	[ID(QP)] = STEWARD_FIELD("qp", 24, UINT),
	[ID(CC_ATTRIBUTE)] = STEWARD_FIELD("cc_attribute", 16, HEX),
	[ID(CC_KEY)] = STEWARD_FIELD("cc_key", 64, HEX, .secret = true),
	[ID(DATA)] = STEWARD_FIELD("data", 64 * BITS_PER_BYTE, BYTES),
};

const struct steward_schema steward_notice_schema =
	STEWARD_SCHEMA("notice", fields, .pad = ID(PAD));

/**
 * struct wire_traits - how the wires differ, layouts aside
 * @name: for messages
 * @details: offset of DataDetails
 * @multicast: the first multicast LID
 */
struct wire_traits {
	const char *name;
	u8 details;
	u32 multicast;
};

static const struct wire_traits wires[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = { "InfiniBand", 10, 0xc000 },
	[STEWARD_WIRE_OPA] = { "Omni-Path", 32, 0xf0000000 },
};

/* A notice that names a trap need not say that it is generic. */
static bool is_generic(const struct steward_record *notice)
{
	if (steward_record_has(notice, ID(GENERIC)))
		return steward_record_get(notice, ID(GENERIC));
	return true;
}

const struct steward_notice_kind *steward_notice_kind_of(const struct steward_record *notice)
{
	const struct steward_notice_kind *kind;
	bool generic = is_generic(notice);

	if (generic && !steward_record_has(notice, ID(TRAP)))
		return NULL;
	for (kind = steward_notice_kinds; kind->name; kind++) {
		if (kind->generic == generic &&
		    (!generic || kind->trap == steward_record_get(notice, ID(TRAP))))
			return kind;
	}
	return NULL;
}

static u64 ids_of(enum steward_wire wire, bool generic, const struct steward_layout *details)
{
	return steward_layout_ids(&steward_notice_headers[wire][generic]) |
	       steward_layout_ids(details);
}

u64 steward_notice_ids(const struct steward_notice_kind *kind, enum steward_wire wire)
{
	return kind->details[wire] ? ids_of(wire, kind->generic, kind->details[wire]) : 0;
}

u64 steward_notice_lid_ids(void)
{
	return BIT_ULL(ID(ISSUER_LID)) | BIT_ULL(ID(LID)) | BIT_ULL(ID(DR_SLID)) |
	       BIT_ULL(ID(LID1)) | BIT_ULL(ID(LID2));
}

static const struct steward_layout *details_of(enum steward_wire wire,
					       const struct steward_record *notice)
{
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);

	return kind && kind->details[wire] ? kind->details[wire] : &steward_notice_opaque[wire];
}

static void drop_trailing_zeros(struct steward_record *notice, unsigned int id, size_t keep)
{
	size_t len = steward_record_get(notice, id);
	const u8 *bytes;

	if (!steward_record_has(notice, id))
		return;
	bytes = steward_record_bytes(notice, id);
	while (len > keep && !bytes[len - 1])
		len--;
	steward_record_set(notice, id, len);
}

void steward_notice_decode(enum steward_wire wire, const u8 *bytes, struct steward_record *notice)
{
	bool generic = steward_layout_get(&steward_notice_headers[wire][true], bytes, ID(GENERIC));

	steward_record_init(notice, &steward_notice_schema);
	steward_layout_decode(&steward_notice_headers[wire][generic], bytes, notice);
	steward_layout_decode(details_of(wire, notice), bytes + wires[wire].details, notice);

	drop_trailing_zeros(notice, ID(DATA), 1);
	drop_trailing_zeros(notice, ID(PATH), steward_record_get(notice, ID(HOPS)));
	if (!steward_record_get(notice, ID(PATH)))
		steward_record_unset(notice, ID(PATH));
}

static int refuse_field(enum steward_wire wire, const struct steward_record *notice,
			unsigned int id, struct steward_error *error)
{
	if (!is_generic(notice))
		return steward_fail(error, -EINVAL, "a vendor notice has no field %s",
				    fields[id].name);
	return steward_fail(error, -EINVAL, "trap %llu has no field %s on %s",
			    steward_record_get(notice, ID(TRAP)), fields[id].name,
			    wires[wire].name);
}

int steward_notice_encode(enum steward_wire wire, const struct steward_record *notice, u8 *bytes,
			  struct steward_error *error)
{
	const struct steward_layout *details = details_of(wire, notice);
	bool generic = is_generic(notice);
	const struct steward_layout *header = &steward_notice_headers[wire][generic];
	u64 ids = ids_of(wire, generic, details);
	unsigned int id;
	int err;

	steward_record_for_each(notice, id) {
		if (!(ids & BIT_ULL(id)))
			return refuse_field(wire, notice, id, error);
	}

	memset(bytes, 0, steward_notice_size(wire));
	steward_bits_put(bytes, 0, 1, generic);
	err = steward_layout_encode(header, notice, bytes, NULL, error);
	if (err)
		return err;
	return steward_layout_encode(details, notice, bytes + wires[wire].details, NULL, error);
}

int steward_notice_check_wire(const struct steward_notice_kind *kind, enum steward_wire wire,
			      struct steward_error *error)
{
	if (!kind->details[wire])
		return steward_fail(error, -EINVAL, "%s has no trap %u", wires[wire].name,
				    kind->trap);
	return 0;
}

/* A unicast LID keeps its number, and a multicast LID its place among its kind. */
static int translate_lid(struct steward_record *notice, unsigned int id, enum steward_wire from,
			 enum steward_wire to, struct steward_error *error)
{
	u64 lid = steward_record_get(notice, id);
	u64 group = lid - wires[from].multicast;

	if (lid == steward_notice_permissive_lid(from))
		steward_record_set(notice, id, steward_notice_permissive_lid(to));
	else if (lid >= wires[from].multicast &&
		 group < steward_notice_permissive_lid(to) - wires[to].multicast)
		steward_record_set(notice, id, wires[to].multicast + group);
	else if (lid > steward_wire_max_lid(to))
		return steward_fail(error, -ERANGE, "%s %llu has no equivalent on %s",
				    fields[id].name, lid, wires[to].name);
	return 0;
}

bool steward_notice_flags_change(const struct steward_record *notice)
{
	unsigned int id;

	for (id = ID(NODE_DESC_CHANGE); id <= ID(LINK_WIDTH_DOWNGRADE_CHANGE); id++) {
		if (steward_record_get(notice, id))
			return true;
	}
	return false;
}

/* InfiniBand's flags only count with OtherLocalChanges, which Omni-Path does without. */
static void translate_change_flags(struct steward_record *notice, enum steward_wire to)
{
	unsigned int id;

	if (to == STEWARD_WIRE_IB) {
		steward_record_set(notice, ID(OTHER_LOCAL_CHANGES),
				   steward_notice_flags_change(notice));
		return;
	}
	if (!steward_record_get(notice, ID(OTHER_LOCAL_CHANGES))) {
		for (id = ID(NODE_DESC_CHANGE); id <= ID(LINK_WIDTH_DOWNGRADE_CHANGE); id++)
			steward_record_unset(notice, id);
	}
	steward_record_unset(notice, ID(OTHER_LOCAL_CHANGES));
}

static int translate_fields(struct steward_record *notice, u64 ids, enum steward_wire from,
			    enum steward_wire to, struct steward_error *error)
{
	u8 bytes[STEWARD_NOTICE_MAX_SIZE];
	unsigned int id;
	int err;

	steward_record_for_each(notice, id) {
		if (!(ids & BIT_ULL(id))) {
			/* A zero says nothing, and so loses nothing. */
			if (steward_record_get(notice, id))
				return refuse_field(to, notice, id, error);
			steward_record_unset(notice, id);
		} else if (steward_notice_lid_ids() & BIT_ULL(id)) {
			err = translate_lid(notice, id, from, to, error);
			if (err)
				return err;
		}
	}
	err = steward_notice_encode(to, notice, bytes, error);
	memzero_explicit(bytes, sizeof(bytes));
	return err;
}

int steward_notice_translate(struct steward_record *notice, enum steward_wire from,
			     enum steward_wire to, struct steward_error *error)
{
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);
	struct steward_record translated;
	int err;

	if (from == to)
		return 0;
	/* Only a vendor's details mean the same on both wires without being understood. */
	if (!kind || !kind->details[from] || !kind->details[to] ||
	    (kind->generic && steward_record_has(notice, ID(DATA))))
		return steward_fail(error, -EINVAL, "trap %llu has no equivalent on %s",
				    steward_record_get(notice, ID(TRAP)), wires[to].name);

	translated = *notice;
	if (kind->trap == STEWARD_TRAP_LOCAL_CHANGE)
		translate_change_flags(&translated, to);
	err = translate_fields(&translated, steward_notice_ids(kind, to), from, to, error);
	if (!err)
		*notice = translated;
	memzero_explicit(&translated, sizeof(translated));
	return err;
}
