// SPDX-License-Identifier: GPL-2.0-only
#include "cc/drift.h"
#include "core/event.h"
#include "schema/hold.h"

#define SETTLE_INTERVAL_MS	1000
#define FIRST_BACKOFF_MS	1000
#define MAX_BACKOFF_MS		(10 * 60 * MSEC_PER_SEC)

/* Hold gives up after so many mends with no run of so many clean checks between them. */
#define MAX_FIGHTS		5
#define PEACE_CHECKS		10

#define CAUSE(name)		IB_STEWARD_HOLD_CAUSE_##name
#define STATE(name)		IB_STEWARD_HOLD_STATE_##name
#define EVENT(name)		IB_STEWARD_HOLD_EVENT_TYPE_##name

static enum ib_steward_hold_cause cause_of_writing(const struct steward_drift *drift)
{
	if (drift->due & BIT(CAUSE(DEVICE_ADDED)))
		return CAUSE(DEVICE_ADDED);
	if (drift->due & BIT(CAUSE(PORT_UP)))
		return CAUSE(PORT_UP);
	return drift->due ? __ffs(drift->due) : CAUSE(DRIFT);
}

static void set_detail(struct steward_record *record, unsigned int id, const char *text)
{
	if (*text)
		steward_record_set_text(record, id, text);
}

static void tell(const struct steward_drift *drift, enum ib_steward_hold_event_type type)
{
	struct steward_record event;

	steward_record_init(&event, &steward_hold_event_schema);
	steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_EVENT, type);
	if (type == EVENT(APPLIED) || type == EVENT(OVERWROTE))
		steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_CAUSE, cause_of_writing(drift));
	if (drift->differences)
		steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_DIFFERENCES, drift->differences);
	set_detail(&event, IB_STEWARD_A_HOLD_EVENT_DETAIL, drift->detail.text);
	steward_event_record(drift->port, &event, NULL);
}

static void forget_findings(struct steward_drift *drift)
{
	drift->differences = 0;
	drift->detail.text[0] = '\0';
}

void steward_drift_init(struct steward_drift *drift, struct steward_port *port,
			struct steward_profile *profile, const struct steward_link *link,
			enum ib_steward_hold_cause cause)
{
	*drift = (struct steward_drift){
		.port = port,
		.profile = profile,
		.due = BIT(cause),
		.sm_lid = link->attr.sm_lid,
		.settled = get_jiffies_64(),
	};
}

/*
 * A subnet manager sets congestion last in its sweep, well after the event that
 * tells of it. So after a change in the fabric, applying once is not enough.
 */
void steward_drift_up(struct steward_drift *drift, const struct steward_link *link,
		      unsigned long causes)
{
	if (drift->down)
		causes |= BIT(CAUSE(PORT_UP));
	else if (drift->sm_lid != link->attr.sm_lid)
		causes |= BIT(CAUSE(SM_CHANGE));
	drift->down = false;
	drift->sm_lid = link->attr.sm_lid;
	if (!causes)
		return;

	drift->due |= causes;
	drift->fights = 0;
	drift->backoff_ms = 0;
	drift->settled = get_jiffies_64() + msecs_to_jiffies(drift->profile->wish.settle_ms);
}

void steward_drift_down(struct steward_drift *drift, const struct steward_error *why)
{
	drift->state = STATE(WAITING);
	drift->down = true;
	drift->backoff_ms = 0;
	drift->differences = 0;
	drift->detail = *why;
}

/* The same failure is told once, however often it recurs. */
void steward_drift_failed(struct steward_drift *drift, const struct steward_error *why)
{
	bool news = drift->state != STATE(FAILED) || strcmp(drift->detail.text, why->text);

	drift->profile->counts.failures++;
	drift->state = STATE(FAILED);
	drift->differences = 0;
	drift->detail = *why;
	drift->backoff_ms = clamp_t(unsigned int, 2 * drift->backoff_ms, FIRST_BACKOFF_MS,
				    MAX_BACKOFF_MS);
	if (news)
		tell(drift, EVENT(FAILED));
}

static void found_clean(struct steward_drift *drift)
{
	if (drift->state != STATE(HELD))
		tell(drift, drift->due ? EVENT(APPLIED) : EVENT(RESTORED));
	drift->state = STATE(HELD);
	if (++drift->clean >= PEACE_CHECKS)
		drift->fights = 0;
}

static void overwrote(struct steward_drift *drift)
{
	drift->profile->counts.overwrites++;
	if (!drift->due) {
		drift->profile->counts.drifts++;
		drift->fights++;
	}
	tell(drift, EVENT(OVERWROTE));
	forget_findings(drift);
	drift->state = STATE(HELD);
	drift->clean = 0;
}

/* Of a check that failed: the node took a Set, and nothing says that it did not stick. */
static bool wrote_some(const struct steward_cc_lane *lane)
{
	return lane->outcome.sets && lane->outcome.failure != IB_STEWARD_CC_FAILURE_MISMATCH &&
	       !bitmap_empty(lane->written, STEWARD_CC_MAX_PATCHES);
}

static void overwrote_some(struct steward_drift *drift, u32 differences)
{
	forget_findings(drift);
	drift->differences = differences;
	overwrote(drift);
	/* The port is half-written by our own doing, so finish even if mending would end. */
	drift->due |= BIT(CAUSE(DRIFT));
}

static void found_drift(struct steward_drift *drift, bool changed)
{
	enum ib_steward_hold_state state = STATE(DRIFTED);

	if (drift->fights >= MAX_FIGHTS)
		state = STATE(GAVE_UP);
	drift->clean = 0;
	if (drift->state == state && !changed)
		return;

	drift->profile->counts.drifts++;
	if (state == STATE(GAVE_UP) && drift->state != state)
		tell(drift, EVENT(GAVE_UP));
	else
		tell(drift, EVENT(DRIFT));
	drift->state = state;
}

void steward_drift_checked(struct steward_drift *drift, const struct steward_cc_lane *lane)
{
	bool changed = drift->differences != lane->outcome.differences ||
		       strcmp(drift->detail.text, lane->words.text);

	drift->profile->counts.checks++;
	if (lane->outcome.failure) {
		if (wrote_some(lane))
			overwrote_some(drift, lane->outcome.differences);
		steward_drift_failed(drift, &lane->words);
		return;
	}

	drift->backoff_ms = 0;
	drift->differences = lane->outcome.differences;
	drift->detail = lane->words;
	if (!drift->differences)
		found_clean(drift);
	else if (lane->outcome.sets)
		overwrote(drift);
	else
		found_drift(drift, changed);
	drift->due = 0;
}

void steward_drift_released(struct steward_drift *drift)
{
	forget_findings(drift);
	tell(drift, EVENT(RELEASED));
}

static bool is_settling(const struct steward_drift *drift)
{
	return !drift->down && time_before64(get_jiffies_64(), drift->settled);
}

enum ib_steward_cc_mode steward_drift_mode(const struct steward_drift *drift)
{
	bool mend = drift->profile->wish.enforce || is_settling(drift);

	if (drift->due || (mend && drift->fights < MAX_FIGHTS))
		return IB_STEWARD_CC_MODE_CHANGED_ONLY;
	return IB_STEWARD_CC_MODE_COMPARE;
}

unsigned int steward_drift_pause_ms(const struct steward_drift *drift)
{
	unsigned int ms = drift->profile->wish.interval_ms;

	if (drift->backoff_ms)
		return drift->backoff_ms;
	return is_settling(drift) ? min_t(unsigned int, ms, SETTLE_INTERVAL_MS) : ms;
}

void steward_drift_status(const struct steward_drift *drift, struct steward_record *status)
{
	const struct steward_profile *profile = drift->profile;

	steward_record_init(status, &steward_hold_status_schema);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_STATE, drift->state);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_ENFORCE, profile->wish.enforce);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_INTERVAL_MS, profile->wish.interval_ms);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_DIFFERENCES, drift->differences);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_CHECKS, profile->counts.checks);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_DRIFTS, profile->counts.drifts);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_OVERWRITES, profile->counts.overwrites);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_FAILURES, profile->counts.failures);
	set_detail(status, IB_STEWARD_A_HOLD_STATUS_DETAIL, drift->detail.text);
}
