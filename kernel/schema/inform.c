// SPDX-License-Identifier: GPL-2.0-only
/* Filters as users write them, and what users are told about inform records. */
#include "inform.h"

const struct steward_name steward_inform_kinds[] = {
	{ IB_STEWARD_INFORM_KIND_SUBSCRIBE, "subscribe" },
	{ IB_STEWARD_INFORM_KIND_FORWARD, "forward" },
	{ IB_STEWARD_INFORM_KIND_COLLECT, "collect" },
	{ IB_STEWARD_INFORM_KIND_LISTEN_CC, "listen-cc" },
	{ IB_STEWARD_INFORM_KIND_FOLLOW, "follow" },
	{}
};

const struct steward_name steward_inform_states[] = {
	{ IB_STEWARD_INFORM_STATE_STARTING, "starting" },
	{ IB_STEWARD_INFORM_STATE_ACTIVE, "active" },
	{ IB_STEWARD_INFORM_STATE_WAITING, "waiting" },
	{ IB_STEWARD_INFORM_STATE_REFUSED, "refused" },
	{ IB_STEWARD_INFORM_STATE_LEAVING, "leaving" },
	{}
};

static const struct steward_name events[] = {
	{ IB_STEWARD_INFORM_EVENT_REPORT, "report" },
	{ IB_STEWARD_INFORM_EVENT_SUBSCRIBED, "subscribed" },
	{ IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_GAP, "subscription_gap" },
	{ IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_REFUSED, "subscription_refused" },
	{ IB_STEWARD_INFORM_EVENT_UNSUBSCRIBED, "unsubscribed" },
	{ IB_STEWARD_INFORM_EVENT_FORWARDED, "forwarded" },
	{ IB_STEWARD_INFORM_EVENT_FORWARD_FAILED, "forward_failed" },
	{ IB_STEWARD_INFORM_EVENT_CC_TRAP, "cc_trap" },
	{}
};

static const struct steward_field event_fields[] = {
	[IB_STEWARD_A_INFORM_EVENT_EVENT] = { "event", 8, STEWARD_FORM_NAMED, .names = events },
	[IB_STEWARD_A_INFORM_EVENT_ID] = { "id", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_EVENT_FROM_LID] = { "from_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_EVENT_TO_GUID] = { "to_guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_INFORM_EVENT_TRIES] = { "tries", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_EVENT_GAP_MS] = { "gap_ms", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_EVENT_REASON] = {
		"reason", STEWARD_RECORD_BYTES * BITS_PER_BYTE, STEWARD_FORM_TEXT
	},
};

const struct steward_schema steward_inform_event_schema =
	STEWARD_SCHEMA("inform event", event_fields, .pad = IB_STEWARD_A_INFORM_EVENT_PAD);

static const struct steward_field count_fields[] = {
	[IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS] = { "subscriptions", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS_ACTIVE] = {
		"subscriptions_active", 64, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTION_GAPS] = {
		"subscription_gaps", 64, STEWARD_FORM_UINT
	},
	[IB_STEWARD_A_INFORM_COUNTS_REPORTS] = { "reports", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_CC_TRAPS] = { "cc_traps", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_DUPLICATES] = { "duplicates", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_UNMATCHED] = { "unmatched", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_UNSOLICITED] = { "unsolicited", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_MALFORMED] = { "malformed", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_OVERRUNS] = { "overruns", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_FORWARDED] = { "forwarded", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_INFORM_COUNTS_FORWARD_FAILURES] = {
		"forward_failures", 64, STEWARD_FORM_UINT
	},
};

const struct steward_schema steward_inform_counts_schema =
	STEWARD_SCHEMA("notice counts", count_fields, .pad = IB_STEWARD_A_INFORM_COUNTS_PAD);

static const struct steward_field filter_fields[] = {
	[IB_STEWARD_A_FILTER_GENERIC] = { "generic", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_FILTER_TYPE] = {
		"type", 16, STEWARD_FORM_NAMED, .names = steward_notice_types
	},
	[IB_STEWARD_A_FILTER_TRAP] = { "trap", 16, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FILTER_PRODUCER] = {
		"producer", 24, STEWARD_FORM_NAMED, .names = steward_notice_producers
	},
	[IB_STEWARD_A_FILTER_DEVICE_ID] = { "device_id", 16, STEWARD_FORM_HEX },
	[IB_STEWARD_A_FILTER_VENDOR_ID] = { "vendor_id", 24, STEWARD_FORM_HEX },
	[IB_STEWARD_A_FILTER_ISSUER_GID] = { "issuer_gid", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_FILTER_ISSUER_LID] = { "issuer_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_FILTER_ISSUER_LID_END] = { "issuer_lid_end", 32, STEWARD_FORM_UINT },
};

const struct steward_schema steward_filter_schema = STEWARD_SCHEMA("filter", filter_fields);

static unsigned int number_id(bool generic)
{
	return generic ? IB_STEWARD_A_FILTER_TRAP : IB_STEWARD_A_FILTER_DEVICE_ID;
}

static unsigned int producer_id(bool generic)
{
	return generic ? IB_STEWARD_A_FILTER_PRODUCER : IB_STEWARD_A_FILTER_VENDOR_ID;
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

static int read_subject(struct steward_filter *filter, const struct steward_record *record,
			struct steward_error *error)
{
	bool vendor = steward_record_has(record, IB_STEWARD_A_FILTER_VENDOR_ID) ||
		      steward_record_has(record, IB_STEWARD_A_FILTER_DEVICE_ID);
	bool generic = get_or(record, IB_STEWARD_A_FILTER_GENERIC, !vendor);

	if (record->present & (BIT_ULL(number_id(!generic)) | BIT_ULL(producer_id(!generic))))
		return steward_fail(error, -EINVAL,
				    "trap and producer select generic notices, vendor_id and device_id the others; one filter cannot do both");

	filter->generic = generic;
	filter->number = get_or(record, number_id(generic), STEWARD_ANY_NUMBER);
	filter->producer = get_or(record, producer_id(generic), STEWARD_ANY_PRODUCER);
	filter->type = get_or(record, IB_STEWARD_A_FILTER_TYPE, STEWARD_ANY_TYPE);
	if (filter->type > STEWARD_NOTICE_EMPTY && filter->type != STEWARD_ANY_TYPE)
		return steward_field_too_large(&filter_fields[IB_STEWARD_A_FILTER_TYPE],
					       STEWARD_NOTICE_EMPTY, error);
	return 0;
}

static int read_issuer(struct steward_filter *filter, const struct steward_record *record,
		       struct steward_error *error)
{
	if (steward_record_has(record, IB_STEWARD_A_FILTER_ISSUER_GID))
		memcpy(filter->gid, steward_record_bytes(record, IB_STEWARD_A_FILTER_ISSUER_GID),
		       sizeof(filter->gid));

	filter->lid_begin = get_or(record, IB_STEWARD_A_FILTER_ISSUER_LID, STEWARD_ANY_LID);
	if (filter->lid_begin == STEWARD_ANY_LID) {
		if (steward_record_has(record, IB_STEWARD_A_FILTER_ISSUER_LID_END))
			return steward_fail(error, -EINVAL, "issuer_lid_end needs an issuer_lid");
		return 0;
	}
	if (steward_filter_has_gid(filter))
		return steward_fail(error, -EINVAL, "give issuer_gid or issuer_lid, not both");

	/* OpenSM accepts an end of 0 for a single LID, but then never matches it. */
	filter->lid_end = get_or(record, IB_STEWARD_A_FILTER_ISSUER_LID_END, filter->lid_begin);
	if (filter->lid_end < filter->lid_begin)
		return steward_fail(error, -EINVAL, "issuer_lid_end %u is below issuer_lid %u",
				    filter->lid_end, filter->lid_begin);
	return 0;
}

int steward_filter_from_record(struct steward_filter *filter, const struct steward_record *record,
			       struct steward_error *error)
{
	int err;

	memset(filter, 0, sizeof(*filter));
	err = read_subject(filter, record, error);
	if (err)
		return err;
	return read_issuer(filter, record, error);
}

void steward_filter_to_record(const struct steward_filter *filter, struct steward_record *record)
{
	steward_record_init(record, &steward_filter_schema);
	steward_record_set(record, IB_STEWARD_A_FILTER_GENERIC, filter->generic);
	set_unless(record, IB_STEWARD_A_FILTER_TYPE, filter->type, STEWARD_ANY_TYPE);
	set_unless(record, number_id(filter->generic), filter->number, STEWARD_ANY_NUMBER);
	set_unless(record, producer_id(filter->generic), filter->producer, STEWARD_ANY_PRODUCER);
	if (steward_filter_has_gid(filter))
		steward_record_set_bytes(record, IB_STEWARD_A_FILTER_ISSUER_GID, filter->gid,
					 sizeof(filter->gid));
	if (filter->lid_begin == STEWARD_ANY_LID)
		return;
	steward_record_set(record, IB_STEWARD_A_FILTER_ISSUER_LID, filter->lid_begin);
	set_unless(record, IB_STEWARD_A_FILTER_ISSUER_LID_END, filter->lid_end, filter->lid_begin);
}
