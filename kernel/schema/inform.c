// SPDX-License-Identifier: GPL-2.0-only
#include "inform.h"

#define FILTER(name)	IB_STEWARD_A_FILTER_##name
#define NOTICE(name)	IB_STEWARD_A_NOTICE_##name

/* Reports come to QP1, and an unsubscription must say so. */
#define REPORT_QP	1

static const struct steward_field filter_fields[] = {
	[FILTER(GENERIC)]	 = STEWARD_FIELD("generic", 1, BOOL),
	[FILTER(TYPE)]		 = STEWARD_FIELD("type", 16, NAMED, .names = steward_notice_types),
	[FILTER(TRAP)]		 = STEWARD_FIELD("trap", 16, UINT),
	[FILTER(PRODUCER)]	 = STEWARD_FIELD("producer", 24, NAMED,
						 .names = steward_notice_producers),
	[FILTER(DEVICE_ID)]	 = STEWARD_FIELD("device_id", 16, HEX),
	[FILTER(VENDOR_ID)]	 = STEWARD_FIELD("vendor_id", 24, HEX),
	[FILTER(ISSUER_GID)]	 = STEWARD_FIELD("issuer_gid", 128, GID),
	[FILTER(ISSUER_LID)]	 = STEWARD_FIELD("issuer_lid", 32, UINT),
	[FILTER(ISSUER_LID_END)] = STEWARD_FIELD("issuer_lid_end", 32, UINT),
};

const struct steward_schema steward_filter_schema = STEWARD_SCHEMA("filter", filter_fields);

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

static unsigned int number_id(bool generic)
{
	return generic ? FILTER(TRAP) : FILTER(DEVICE_ID);
}

static unsigned int producer_id(bool generic)
{
	return generic ? FILTER(PRODUCER) : FILTER(VENDOR_ID);
}

static u64 get_or(const struct steward_record *record, unsigned int id, u64 absent)
{
	return steward_record_has(record, id) ? steward_record_get(record, id) : absent;
}

static void set_unless(struct steward_record *record, unsigned int id, u64 value, u64 absent)
{
	if (value != absent)
		steward_record_set(record, id, value);
}

static bool has_gid(const struct steward_filter *filter)
{
	return memchr_inv(filter->gid, 0, sizeof(filter->gid));
}

static int read_subject(struct steward_filter *filter, const struct steward_record *record,
			struct steward_error *error)
{
	bool vendor = record->present & (BIT_ULL(FILTER(VENDOR_ID)) | BIT_ULL(FILTER(DEVICE_ID)));
	bool generic = get_or(record, FILTER(GENERIC), !vendor);

	if (record->present & (BIT_ULL(number_id(!generic)) | BIT_ULL(producer_id(!generic))))
		return steward_fail(error, -EINVAL,
				    "trap and producer select generic notices, vendor_id and device_id the others; one filter cannot do both");

	filter->generic = generic;
	filter->number = get_or(record, number_id(generic), STEWARD_ANY_NUMBER);
	filter->producer = get_or(record, producer_id(generic), STEWARD_ANY_PRODUCER);
	filter->type = get_or(record, FILTER(TYPE), STEWARD_ANY_TYPE);
	if (filter->type > STEWARD_NOTICE_EMPTY && filter->type != STEWARD_ANY_TYPE)
		return steward_field_too_large(&filter_fields[FILTER(TYPE)], STEWARD_NOTICE_EMPTY,
					       error);
	return 0;
}

static int read_issuer(struct steward_filter *filter, const struct steward_record *record,
		       struct steward_error *error)
{
	if (steward_record_has(record, FILTER(ISSUER_GID)))
		memcpy(filter->gid, steward_record_bytes(record, FILTER(ISSUER_GID)),
		       sizeof(filter->gid));

	filter->lid_begin = get_or(record, FILTER(ISSUER_LID), STEWARD_ANY_LID);
	if (filter->lid_begin == STEWARD_ANY_LID) {
		if (steward_record_has(record, FILTER(ISSUER_LID_END)))
			return steward_fail(error, -EINVAL, "issuer_lid_end needs an issuer_lid");
		return 0;
	}
	if (has_gid(filter))
		return steward_fail(error, -EINVAL, "give issuer_gid or issuer_lid, not both");

	/* OpenSM accepts an end of 0 for a single LID, but then never matches it. */
	filter->lid_end = get_or(record, FILTER(ISSUER_LID_END), filter->lid_begin);
	if (filter->lid_end < filter->lid_begin)
		return steward_fail(error, -EINVAL, "issuer_lid_end %u is below issuer_lid %u",
				    filter->lid_end, filter->lid_begin);
	return 0;
}

/**
 * steward_filter_from_record - make a filter of what a user gave
 * @filter: the result
 * @record: of steward_filter_schema; an absent field is a wildcard
 * @error: why not
 *
 * Return: 0, or an error if the fields contradict each other.
 */
int steward_filter_from_record(struct steward_filter *filter, const struct steward_record *record,
			       struct steward_error *error)
{
	memset(filter, 0, sizeof(*filter));
	return read_subject(filter, record, error) ?: read_issuer(filter, record, error);
}

/**
 * steward_filter_to_record - undo steward_filter_from_record()
 * @filter: the filter
 * @record: overwritten with the fields that are not wildcards
 */
void steward_filter_to_record(const struct steward_filter *filter, struct steward_record *record)
{
	steward_record_init(record, &steward_filter_schema);
	steward_record_set(record, FILTER(GENERIC), filter->generic);
	set_unless(record, FILTER(TYPE), filter->type, STEWARD_ANY_TYPE);
	set_unless(record, number_id(filter->generic), filter->number, STEWARD_ANY_NUMBER);
	set_unless(record, producer_id(filter->generic), filter->producer, STEWARD_ANY_PRODUCER);
	if (has_gid(filter))
		steward_record_set_bytes(record, FILTER(ISSUER_GID), filter->gid,
					 sizeof(filter->gid));
	if (filter->lid_begin == STEWARD_ANY_LID)
		return;
	steward_record_set(record, FILTER(ISSUER_LID), filter->lid_begin);
	set_unless(record, FILTER(ISSUER_LID_END), filter->lid_end, filter->lid_begin);
}

/**
 * steward_filter_check - refuse LIDs that no port on a wire can have
 * @filter: the filter
 * @wire: the wire
 * @error: why not
 *
 * Return: 0 or -ERANGE.
 */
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
	u32 lid = steward_record_get(notice, NOTICE(ISSUER_LID));

	if (has_gid(filter))
		return steward_record_has(notice, NOTICE(ISSUER_GID)) &&
		       !memcmp(filter->gid, steward_record_bytes(notice, NOTICE(ISSUER_GID)),
			       sizeof(filter->gid));
	return filter->lid_begin == STEWARD_ANY_LID ||
	       (lid >= filter->lid_begin && lid <= filter->lid_end);
}

static bool field_matches(u32 wanted, u32 any, const struct steward_record *notice, unsigned int id)
{
	return wanted == any || wanted == steward_record_get(notice, id);
}

/**
 * steward_filter_match - the one test of a notice against an inform record
 * @filter: the record's filter
 * @notice: from either wire, or this node's own
 *
 * Return: whether the record wants the notice.
 */
bool steward_filter_match(const struct steward_filter *filter, const struct steward_record *notice)
{
	bool generic = steward_record_get(notice, NOTICE(GENERIC));

	return filter->generic == generic && issuer_matches(filter, notice) &&
	       field_matches(filter->type, STEWARD_ANY_TYPE, notice, NOTICE(TYPE)) &&
	       field_matches(filter->number, STEWARD_ANY_NUMBER, notice,
			     generic ? NOTICE(TRAP) : NOTICE(DEVICE_ID)) &&
	       field_matches(filter->producer, STEWARD_ANY_PRODUCER, notice,
			     generic ? NOTICE(PRODUCER) : NOTICE(VENDOR_ID));
}

size_t steward_inform_size(enum steward_wire wire)
{
	const struct steward_place *last = &inform_places[wire][PARTS - 1];

	return (last->offset + last->bits) / BITS_PER_BYTE;
}

/**
 * steward_inform_encode - write an InformInfo
 * @wire: which form
 * @filter: has passed steward_filter_check() for @wire
 * @subscribe: or unsubscribe
 * @response_time: below %STEWARD_RESPONSE_TIMES
 * @bytes: gets steward_inform_size() bytes
 */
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
