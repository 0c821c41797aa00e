// SPDX-License-Identifier: GPL-2.0-only
#include "hold.h"

#define DETAIL_BITS	(STEWARD_RECORD_BYTES * BITS_PER_BYTE)

static const struct steward_name states[] = {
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

#define A(id) IB_STEWARD_A_HOLD_##id

static const struct steward_field status_fields[] = {
	[A(STATUS_STATE)] = STEWARD_FIELD("state", 8, NAMED, .names = states),
	[A(STATUS_ENFORCE)] = STEWARD_FIELD("enforce", 1, BOOL),
	[A(STATUS_INTERVAL_MS)] = STEWARD_FIELD("interval_ms", 32, UINT),
	[A(STATUS_DIFFERENCES)] = STEWARD_FIELD("differences", 32, UINT),
	[A(STATUS_CHECKS)] = STEWARD_FIELD("checks", 64, UINT),
	[A(STATUS_DRIFTS)] = STEWARD_FIELD("drifts", 64, UINT),
	[A(STATUS_OVERWRITES)] = STEWARD_FIELD("overwrites", 64, UINT),
	[A(STATUS_FAILURES)] = STEWARD_FIELD("failures", 64, UINT),
	[A(STATUS_DETAIL)] = STEWARD_FIELD("detail", DETAIL_BITS, TEXT),
};

static const struct steward_field event_fields[] = {
	[A(EVENT_EVENT)] = STEWARD_FIELD("event", 8, NAMED, .names = events),
	[A(EVENT_CAUSE)] = STEWARD_FIELD("cause", 8, NAMED, .names = causes),
	[A(EVENT_DIFFERENCES)] = STEWARD_FIELD("differences", 32, UINT),
	[A(EVENT_DETAIL)] = STEWARD_FIELD("detail", DETAIL_BITS, TEXT),
};

const struct steward_schema steward_hold_status_schema =
	STEWARD_SCHEMA("hold", status_fields, .pad = IB_STEWARD_A_HOLD_STATUS_PAD);
const struct steward_schema steward_hold_event_schema = STEWARD_SCHEMA("hold", event_fields);
