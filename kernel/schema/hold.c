// SPDX-License-Identifier: GPL-2.0-only
#include "hold.h"

#define DETAIL_BITS	(STEWARD_RECORD_BYTES * BITS_PER_BYTE)

const struct steward_name steward_hold_state_names[] = {
	{ IB_STEWARD_HOLD_STATE_WAITING, "waiting" },
	{ IB_STEWARD_HOLD_STATE_HELD, "held" },
	{ IB_STEWARD_HOLD_STATE_DRIFTED, "drifted" },
	{ IB_STEWARD_HOLD_STATE_FAILED, "failed" },
	{ IB_STEWARD_HOLD_STATE_GAVE_UP, "gave_up" },
	{}
};

static const struct steward_name events[] = {
	{ IB_STEWARD_HOLD_EVENT_TYPE_APPLIED, "hold_applied" },
	{ IB_STEWARD_HOLD_EVENT_TYPE_OVERWROTE, "hold_overwrote" },
	{ IB_STEWARD_HOLD_EVENT_TYPE_DRIFT, "hold_drift" },
	{ IB_STEWARD_HOLD_EVENT_TYPE_RESTORED, "hold_restored" },
	{ IB_STEWARD_HOLD_EVENT_TYPE_FAILED, "hold_failed" },
	{ IB_STEWARD_HOLD_EVENT_TYPE_GAVE_UP, "hold_gave_up" },
	{ IB_STEWARD_HOLD_EVENT_TYPE_RELEASED, "hold_released" },
	{}
};

static const struct steward_name causes[] = {
	{ IB_STEWARD_HOLD_CAUSE_REQUEST, "request" },
	{ IB_STEWARD_HOLD_CAUSE_PORT_UP, "port_up" },
	{ IB_STEWARD_HOLD_CAUSE_SM_CHANGE, "sm_change" },
	{ IB_STEWARD_HOLD_CAUSE_DEVICE_ADDED, "device_added" },
	{ IB_STEWARD_HOLD_CAUSE_DRIFT, "drift" },
	{}
};

static const struct steward_field status_fields[] = {
	[IB_STEWARD_A_HOLD_STATUS_STATE]	= { "state", 8, STEWARD_FORM_NAMED,
						    .names = steward_hold_state_names },
	[IB_STEWARD_A_HOLD_STATUS_ENFORCE]	= { "enforce", 1, STEWARD_FORM_BOOL },
	[IB_STEWARD_A_HOLD_STATUS_INTERVAL_MS]	= { "interval_ms", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_STATUS_DIFFERENCES]	= { "differences", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_STATUS_CHECKS]	= { "checks", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_STATUS_DRIFTS]	= { "drifts", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_STATUS_OVERWRITES]	= { "overwrites", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_STATUS_FAILURES]	= { "failures", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_STATUS_DETAIL]	= { "detail", DETAIL_BITS, STEWARD_FORM_TEXT },
};

static const struct steward_field event_fields[] = {
	[IB_STEWARD_A_HOLD_EVENT_EVENT]		= { "event", 8, STEWARD_FORM_NAMED,
						    .names = events },
	[IB_STEWARD_A_HOLD_EVENT_CAUSE]		= { "cause", 8, STEWARD_FORM_NAMED,
						    .names = causes },
	[IB_STEWARD_A_HOLD_EVENT_DIFFERENCES]	= { "differences", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_HOLD_EVENT_DETAIL]	= { "detail", DETAIL_BITS, STEWARD_FORM_TEXT },
};

const struct steward_schema steward_hold_status_schema =
	STEWARD_SCHEMA("hold", status_fields, .pad = IB_STEWARD_A_HOLD_STATUS_PAD);
const struct steward_schema steward_hold_event_schema = STEWARD_SCHEMA("hold", event_fields);

/* FNV-1a, which a client in any language can compute in a line. */
u32 steward_hold_digest(const u8 *payload, size_t len)
{
	u32 digest = 0x811c9dc5;

	while (len--)
		digest = (digest ^ *payload++) * 0x01000193;
	return digest;
}
