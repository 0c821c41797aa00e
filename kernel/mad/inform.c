// SPDX-License-Identifier: GPL-2.0-only
#include "inform.h"

/* Reports come to QP1, and an unsubscription must say so. */
#define REPORT_QP	1

enum inform_part {
	PART_LID_BEGIN,
	PART_LID_END,
	PART_GENERIC,
	PART_SUBSCRIBE,
	PART_TYPE,
	PART_NUMBER,
	PART_QP,
	PART_RESPONSE_TIME,
	PART_PRODUCER,
	PARTS
};

/* The GID comes first on both wires, and the producer last. */
static const struct steward_place inform_places[STEWARD_WIRES][PARTS] = {
	[STEWARD_WIRE_IB] = {
		STEWARD_PLACE(PART_LID_BEGIN, 16, 0, 16),
		STEWARD_PLACE(PART_LID_END, 18, 0, 16),
		STEWARD_PLACE(PART_GENERIC, 22, 0, 8),
		STEWARD_PLACE(PART_SUBSCRIBE, 23, 0, 8),
		STEWARD_PLACE(PART_TYPE, 24, 0, 16),
		STEWARD_PLACE(PART_NUMBER, 26, 0, 16),
		STEWARD_PLACE(PART_QP, 28, 0, 24),
		STEWARD_PLACE(PART_RESPONSE_TIME, 31, 3, 5),
		STEWARD_PLACE(PART_PRODUCER, 33, 0, 24),
	},
	[STEWARD_WIRE_OPA] = {
		STEWARD_PLACE(PART_LID_BEGIN, 16, 0, 32),
		STEWARD_PLACE(PART_LID_END, 20, 0, 32),
		STEWARD_PLACE(PART_GENERIC, 24, 0, 8),
		STEWARD_PLACE(PART_SUBSCRIBE, 25, 0, 8),
		STEWARD_PLACE(PART_TYPE, 26, 0, 16),
		STEWARD_PLACE(PART_NUMBER, 30, 0, 16),
		STEWARD_PLACE(PART_QP, 32, 0, 24),
		STEWARD_PLACE(PART_RESPONSE_TIME, 35, 3, 5),
		STEWARD_PLACE(PART_PRODUCER, 37, 0, 24),
	},
};

int steward_filter_check(const struct steward_filter *filter, enum steward_wire wire,
			 struct steward_error *error)
{
	u32 max = steward_wire_max_lid(wire);

	if (filter->lid_begin == STEWARD_ANY_LID || (filter->lid_begin && filter->lid_end <= max))
		return 0;
	return steward_fail(error, -ERANGE, "%s must be 1 to %u on this fabric",
			    filter->lid_begin && filter->lid_begin <= max ?
			    "issuer_lid_end" : "issuer_lid", max);
}

bool steward_filter_equal(const struct steward_filter *a, const struct steward_filter *b)
{
	return !memcmp(a->gid, b->gid, sizeof(a->gid)) &&
	       a->lid_begin == b->lid_begin && a->lid_end == b->lid_end &&
	       a->generic == b->generic && a->type == b->type &&
	       a->number == b->number && a->producer == b->producer;
}

static bool issuer_matches(const struct steward_filter *filter, const struct steward_record *notice)
{
	u32 lid = steward_record_get(notice, IB_STEWARD_A_NOTICE_ISSUER_LID);

	if (steward_filter_has_gid(filter))
		return steward_record_has(notice, IB_STEWARD_A_NOTICE_ISSUER_GID) &&
		       !memcmp(steward_record_bytes(notice, IB_STEWARD_A_NOTICE_ISSUER_GID),
			       filter->gid, sizeof(filter->gid));
	return filter->lid_begin == STEWARD_ANY_LID ||
	       (lid >= filter->lid_begin && lid <= filter->lid_end);
}

static bool field_matches(u32 wanted, u32 any, const struct steward_record *notice, unsigned int id)
{
	return wanted == any || wanted == steward_record_get(notice, id);
}

bool steward_filter_match(const struct steward_filter *filter, const struct steward_record *notice)
{
	bool generic = steward_record_get(notice, IB_STEWARD_A_NOTICE_GENERIC);

	return filter->generic == generic && issuer_matches(filter, notice) &&
	       field_matches(filter->type, STEWARD_ANY_TYPE, notice, IB_STEWARD_A_NOTICE_TYPE) &&
	       field_matches(filter->number, STEWARD_ANY_NUMBER, notice,
			     generic ? IB_STEWARD_A_NOTICE_TRAP : IB_STEWARD_A_NOTICE_DEVICE_ID) &&
	       field_matches(filter->producer, STEWARD_ANY_PRODUCER, notice,
			     generic ? IB_STEWARD_A_NOTICE_PRODUCER :
				       IB_STEWARD_A_NOTICE_VENDOR_ID);
}

size_t steward_inform_size(enum steward_wire wire)
{
	const struct steward_place *last = &inform_places[wire][PARTS - 1];

	return (last->offset + last->bits) / BITS_PER_BYTE;
}

void steward_inform_encode(enum steward_wire wire, const struct steward_filter *filter,
			   bool subscribe, u8 response_time, u8 *bytes)
{
	const u32 values[PARTS] = {
		[PART_LID_BEGIN] = filter->lid_begin == STEWARD_ANY_LID ?
				   steward_notice_permissive_lid(wire) : filter->lid_begin,
		[PART_LID_END] = filter->lid_end,
		[PART_GENERIC] = filter->generic,
		[PART_SUBSCRIBE] = subscribe,
		[PART_TYPE] = filter->type,
		[PART_NUMBER] = filter->number,
		[PART_QP] = REPORT_QP,
		[PART_RESPONSE_TIME] = response_time,
		[PART_PRODUCER] = filter->producer,
	};
	const struct steward_place *place;

	memset(bytes, 0, steward_inform_size(wire));
	memcpy(bytes, filter->gid, sizeof(filter->gid));
	for (place = inform_places[wire]; place < inform_places[wire] + PARTS; place++)
		steward_bits_put(bytes, place->offset, place->bits, values[place->id]);
}

/* The InformInfo comes after the subscriber and an enumerator. */
static size_t record_info_offset(enum steward_wire wire)
{
	return wire == STEWARD_WIRE_OPA ? 8 : 24;
}

size_t steward_inform_record_size(enum steward_wire wire)
{
	return record_info_offset(wire) + steward_inform_size(wire);
}

void steward_inform_record_select(enum steward_wire wire, const u8 *gid, u32 lid, u8 *record)
{
	if (wire == STEWARD_WIRE_OPA)
		steward_bits_put(record, 0, 32, lid);
	else
		memcpy(record, gid, STEWARD_GID_LEN);
}

bool steward_inform_record_is(enum steward_wire wire, const u8 *record,
			      const struct steward_filter *filter, u8 response_time)
{
	const u8 *listed = record + record_info_offset(wire);
	const struct steward_place *place;
	u8 own[STEWARD_INFORM_MAX_SIZE];

	steward_inform_encode(wire, filter, true, response_time, own);
	for (place = inform_places[wire]; place < inform_places[wire] + PARTS; place++) {
		/* The SA hides the QP from those who ask without its key. */
		if (place->id != PART_QP && steward_bits_get(listed, place->offset, place->bits) !=
					    steward_bits_get(own, place->offset, place->bits))
			return false;
	}
	return !memcmp(listed, own, STEWARD_GID_LEN);
}
