// SPDX-License-Identifier: GPL-2.0-only
#include "event.h"
#include "hold.h"
#include "inform.h"
#include "trap.h"
#include "watch.h"

const struct steward_event_topic steward_event_topics[] = {
	{ IB_STEWARD_A_EVENT_INFORM, &steward_inform_event_schema },
	{ IB_STEWARD_A_EVENT_TRAP, &steward_trap_event_schema },
	{ IB_STEWARD_A_EVENT_WATCH, &steward_watch_event_schema },
	{ IB_STEWARD_A_EVENT_HOLD, &steward_hold_event_schema },
	{}
};
