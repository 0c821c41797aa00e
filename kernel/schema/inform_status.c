// SPDX-License-Identifier: GPL-2.0-only
/* What users are told about inform records. */
#include "inform.h"

#define EVENT(name)	IB_STEWARD_A_INFORM_EVENT_##name
#define COUNT(name)	IB_STEWARD_A_INFORM_COUNTS_##name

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
	[EVENT(EVENT)]		= STEWARD_FIELD("event", 8, NAMED, .names = events),
	[EVENT(ID)]		= STEWARD_FIELD("id", 32, UINT),
	[EVENT(FROM_LID)]	= STEWARD_FIELD("from_lid", 32, UINT),
	[EVENT(TO_GUID)]	= STEWARD_FIELD("to_guid", 64, HEX),
	[EVENT(TRIES)]		= STEWARD_FIELD("tries", 8, UINT),
	[EVENT(GAP_MS)]		= STEWARD_FIELD("gap_ms", 64, UINT),
	[EVENT(REASON)]		= STEWARD_FIELD("reason", STEWARD_RECORD_BYTES * BITS_PER_BYTE,
						TEXT),
};

const struct steward_schema steward_inform_event_schema =
	STEWARD_SCHEMA("inform event", event_fields, .pad = EVENT(PAD));

static const struct steward_field count_fields[] = {
	[COUNT(SUBSCRIPTIONS)]		= STEWARD_FIELD("subscriptions", 64, UINT),
	[COUNT(SUBSCRIPTIONS_ACTIVE)]	= STEWARD_FIELD("subscriptions_active", 64, UINT),
	[COUNT(SUBSCRIPTION_GAPS)]	= STEWARD_FIELD("subscription_gaps", 64, UINT),
	[COUNT(REPORTS)]		= STEWARD_FIELD("reports", 64, UINT),
	[COUNT(CC_TRAPS)]		= STEWARD_FIELD("cc_traps", 64, UINT),
	[COUNT(DUPLICATES)]		= STEWARD_FIELD("duplicates", 64, UINT),
	[COUNT(UNMATCHED)]		= STEWARD_FIELD("unmatched", 64, UINT),
	[COUNT(UNSOLICITED)]		= STEWARD_FIELD("unsolicited", 64, UINT),
	[COUNT(MALFORMED)]		= STEWARD_FIELD("malformed", 64, UINT),
	[COUNT(OVERRUNS)]		= STEWARD_FIELD("overruns", 64, UINT),
	[COUNT(FORWARDED)]		= STEWARD_FIELD("forwarded", 64, UINT),
	[COUNT(FORWARD_FAILURES)]	= STEWARD_FIELD("forward_failures", 64, UINT),
};

const struct steward_schema steward_inform_counts_schema =
	STEWARD_SCHEMA("notice counts", count_fields, .pad = COUNT(PAD));
