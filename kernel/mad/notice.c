// SPDX-License-Identifier: GPL-2.0-only
/* A notice's way to and from the wire, and from one wire to the other. */
#include "notice.h"

#define FIRST_CHANGE_FLAG	IB_STEWARD_A_NOTICE_NODE_DESC_CHANGE
#define LAST_CHANGE_FLAG	IB_STEWARD_A_NOTICE_LINK_WIDTH_DOWNGRADE_CHANGE

/* How the wires differ, layouts aside. */
struct wire_traits {
	const char *name;
	u8 details;	/* offset of DataDetails */
	u32 multicast;	/* the first multicast LID */
};

static const struct wire_traits wires[STEWARD_WIRES] = {
	[STEWARD_WIRE_IB] = { "InfiniBand", 10, 0xc000 },
	[STEWARD_WIRE_OPA] = { "Omni-Path", 32, 0xf0000000 },
};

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
	bool generic = steward_bits_get(bytes, 0, 1);

	steward_record_init(notice, &steward_notice_schema);
	steward_layout_decode(&steward_notice_headers[wire][generic], bytes, notice);
	steward_layout_decode(steward_notice_details(steward_notice_kind_of(notice), wire),
			      bytes + wires[wire].details, notice);

	drop_trailing_zeros(notice, IB_STEWARD_A_NOTICE_DATA, 1);
	drop_trailing_zeros(notice, IB_STEWARD_A_NOTICE_PATH,
			    steward_record_get(notice, IB_STEWARD_A_NOTICE_HOPS));
	if (!steward_record_get(notice, IB_STEWARD_A_NOTICE_PATH))
		steward_record_unset(notice, IB_STEWARD_A_NOTICE_PATH);
}

static int refuse_field(enum steward_wire wire, const struct steward_record *notice,
			unsigned int id, struct steward_error *error)
{
	if (!steward_notice_is_generic(notice))
		return steward_fail(error, -EINVAL, "a vendor notice has no field %s",
				    notice->schema->fields[id].name);
	return steward_fail(error, -EINVAL, "trap %llu has no field %s on %s",
			    steward_record_get(notice, IB_STEWARD_A_NOTICE_TRAP),
			    notice->schema->fields[id].name, wires[wire].name);
}

int steward_notice_encode(enum steward_wire wire, const struct steward_record *notice, u8 *bytes,
			  struct steward_error *error)
{
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);
	const struct steward_layout *details = steward_notice_details(kind, wire);
	bool generic = steward_notice_is_generic(notice);
	const struct steward_layout *header = &steward_notice_headers[wire][generic];
	u64 ids = steward_layout_ids(header) | steward_layout_ids(details);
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
	if (!steward_notice_ids(kind, wire))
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
				    notice->schema->fields[id].name, lid, wires[to].name);
	return 0;
}

bool steward_notice_flags_change(const struct steward_record *notice)
{
	unsigned int id;

	for (id = FIRST_CHANGE_FLAG; id <= LAST_CHANGE_FLAG; id++) {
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
		steward_record_set(notice, IB_STEWARD_A_NOTICE_OTHER_LOCAL_CHANGES,
				   steward_notice_flags_change(notice));
		return;
	}
	if (!steward_record_get(notice, IB_STEWARD_A_NOTICE_OTHER_LOCAL_CHANGES)) {
		for (id = FIRST_CHANGE_FLAG; id <= LAST_CHANGE_FLAG; id++)
			steward_record_unset(notice, id);
	}
	steward_record_unset(notice, IB_STEWARD_A_NOTICE_OTHER_LOCAL_CHANGES);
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
		} else if (STEWARD_NOTICE_LID_IDS & BIT_ULL(id)) {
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
	if (!kind || !steward_notice_ids(kind, from) || !steward_notice_ids(kind, to) ||
	    (kind->generic && steward_record_has(notice, IB_STEWARD_A_NOTICE_DATA)))
		return steward_fail(error, -EINVAL, "trap %llu has no equivalent on %s",
				    steward_record_get(notice, IB_STEWARD_A_NOTICE_TRAP),
				    wires[to].name);

	translated = *notice;
	if (kind->trap == STEWARD_TRAP_LOCAL_CHANGE)
		translate_change_flags(&translated, to);
	err = translate_fields(&translated, steward_notice_ids(kind, to), from, to, error);
	if (!err)
		*notice = translated;
	memzero_explicit(&translated, sizeof(translated));
	return err;
}
