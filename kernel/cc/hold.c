// SPDX-License-Identifier: GPL-2.0-only
/*
 * One work item per port looks at the link and starts a check: a lane that
 * compares the port with its profile, and writes what differs if it may. Events
 * only bring the next check forward, since drivers lose them.
 */
#include <linux/slab.h>

#include "cc/lane.h"
#include "cc/profile.h"
#include "core/event.h"
#include "features.h"
#include "wire/hold.h"

#define SETTLE_INTERVAL_MS	1000
#define FIRST_BACKOFF_MS	1000
#define MAX_BACKOFF_MS		(10 * 60 * MSEC_PER_SEC)

/* Hold gives up after so many mends with no run of so many clean checks between them. */
#define MAX_FIGHTS		5
#define PEACE_CHECKS		10

#define CAUSE(name)		IB_STEWARD_HOLD_CAUSE_##name
#define STATE(name)		IB_STEWARD_HOLD_STATE_##name
#define EVENT(name)		IB_STEWARD_HOLD_EVENT_TYPE_##name

struct check {
	struct steward_cc_plan plan;
	struct steward_cc_target target;
	struct steward_cc_lane lane;
	struct steward_profile *profile;
	enum ib_steward_hold_cause cause;
};

/**
 * struct hold_progress - how a port fares with its present profile
 * @state: as users see it
 * @due: the causes, as bits, for which the profile is still to be applied
 * @down: the port could not send at the last look
 * @sm_lid: at the last look
 * @settled: when the watch after a change in the fabric ends, in 64-bit jiffies
 * @fights: mends of drift since the last peace
 * @clean: checks in a row that found no difference
 * @backoff_ms: the wait after the last failure
 * @differences: at the last check
 * @detail: its failure or first difference
 */
struct hold_progress {
	enum ib_steward_hold_state state;
	unsigned long due;
	bool down;
	u32 sm_lid;
	u64 settled;
	unsigned int fights;
	unsigned int clean;
	unsigned int backoff_ms;
	u32 differences;
	struct steward_error detail;
};

/**
 * struct steward_hold_port - a port's hold; the port's lock guards all but @heard
 * @port: which
 * @work: the next check
 * @heard: causes, as bits, that events have announced
 * @profile: or NULL
 * @check: in progress, perhaps for an earlier profile
 * @again: another was asked for meanwhile
 * @progress: with @profile
 */
struct steward_hold_port {
	struct steward_port *port;
	struct delayed_work work;
	unsigned long heard;
	struct steward_profile *profile;
	struct check *check;
	bool again;
	struct hold_progress progress;
};

static void set_detail(struct steward_record *record, unsigned int id, const char *text)
{
	if (*text)
		steward_record_set_bytes(record, id, text, strnlen(text, STEWARD_HOLD_DETAIL_LEN));
}

/* @check gives the cause, if the profile was written. */
static void tell(struct steward_hold_port *hold, enum ib_steward_hold_event_type type,
		 const struct check *check)
{
	const struct hold_progress *progress = &hold->progress;
	struct steward_record event;

	steward_record_init(&event, &steward_hold_event_schema);
	steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_EVENT, type);
	if (check)
		steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_CAUSE, check->cause);
	if (progress->differences)
		steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_DIFFERENCES,
				   progress->differences);
	set_detail(&event, IB_STEWARD_A_HOLD_EVENT_DETAIL, progress->detail.text);
	steward_event_record(hold->port, &event, NULL);
}

static bool is_settling(const struct hold_progress *progress)
{
	return progress->settled && time_before64(get_jiffies_64(), progress->settled);
}

/* Never puts off a check that an event has asked for. */
static void schedule_check(struct steward_hold_port *hold)
{
	const struct hold_progress *progress = &hold->progress;
	unsigned int ms = hold->profile->wish.interval_ms;

	if (progress->backoff_ms)
		ms = progress->backoff_ms;
	else if (is_settling(progress) && !progress->down)
		ms = min_t(unsigned int, ms, SETTLE_INTERVAL_MS);
	queue_delayed_work(steward_wq, &hold->work, msecs_to_jiffies(ms));
}

static void check_now(struct steward_hold_port *hold)
{
	mod_delayed_work(steward_wq, &hold->work, 0);
}

/* The same failure is told once, however often it recurs. */
static void note_failure(struct steward_hold_port *hold, const struct steward_error *why)
{
	struct hold_progress *progress = &hold->progress;
	bool news = progress->state != STATE(FAILED) || strcmp(progress->detail.text, why->text);

	hold->profile->counts.failures++;
	progress->state = STATE(FAILED);
	progress->differences = 0;
	progress->detail = *why;
	progress->backoff_ms = clamp_t(unsigned int, 2 * progress->backoff_ms, FIRST_BACKOFF_MS,
				       MAX_BACKOFF_MS);
	if (news)
		tell(hold, EVENT(FAILED), NULL);
}

static void note_clean(struct steward_hold_port *hold, const struct check *check)
{
	struct hold_progress *progress = &hold->progress;

	if (check->cause != CAUSE(DRIFT))
		tell(hold, EVENT(APPLIED), check);
	else if (progress->state != STATE(HELD))
		tell(hold, EVENT(RESTORED), NULL);
	if (++progress->clean >= PEACE_CHECKS)
		progress->fights = 0;
	progress->state = STATE(HELD);
}

static void note_overwrite(struct steward_hold_port *hold, const struct check *check)
{
	struct hold_progress *progress = &hold->progress;

	hold->profile->counts.overwrites++;
	if (check->cause == CAUSE(DRIFT)) {
		hold->profile->counts.drifts++;
		progress->fights++;
	}
	tell(hold, EVENT(OVERWROTE), check);
	progress->state = STATE(HELD);
	progress->clean = 0;
	progress->differences = 0;
	progress->detail.text[0] = '\0';
}

static void note_drift(struct steward_hold_port *hold, bool changed)
{
	struct hold_progress *progress = &hold->progress;
	bool gave_up = progress->fights >= MAX_FIGHTS;
	enum ib_steward_hold_state state = gave_up ? STATE(GAVE_UP) : STATE(DRIFTED);

	progress->clean = 0;
	if (progress->state == state && !changed)
		return;
	hold->profile->counts.drifts++;
	tell(hold, gave_up && progress->state != state ? EVENT(GAVE_UP) : EVENT(DRIFT), NULL);
	progress->state = state;
}

static void note_outcome(struct steward_hold_port *hold, const struct check *check)
{
	const struct steward_cc_lane *lane = &check->lane;
	struct hold_progress *progress = &hold->progress;
	bool changed = progress->differences != lane->outcome.differences ||
		       strcmp(progress->detail.text, lane->words.text);

	hold->profile->counts.checks++;
	if (lane->outcome.failure) {
		note_failure(hold, &lane->words);
		return;
	}

	progress->due = 0;
	progress->backoff_ms = 0;
	progress->differences = lane->outcome.differences;
	progress->detail = lane->words;
	if (!progress->differences)
		note_clean(hold, check);
	else if (lane->outcome.sets)
		note_overwrite(hold, check);
	else
		note_drift(hold, changed);
}

static void check_done(struct steward_cc_lane *lane)
{
	struct check *check = container_of(lane, struct check, lane);
	struct steward_hold_port *hold = check->plan.port->hold;

	/* A check that the link or the device went away under says nothing. */
	if (check->profile == hold->profile && !steward_port_dead(hold->port) &&
	    !(hold->again && lane->outcome.failure))
		note_outcome(hold, check);
	if (hold->again)
		check_now(hold);
	else if (hold->profile)
		schedule_check(hold);

	hold->check = NULL;
	hold->again = false;
	steward_profile_put(check->profile);
	steward_cc_lane_destroy(lane);
	kfree_sensitive(check);
}

static bool may_write(const struct steward_hold_port *hold)
{
	const struct hold_progress *progress = &hold->progress;

	return progress->due || ((hold->profile->wish.enforce || is_settling(progress)) &&
				 progress->fights < MAX_FIGHTS);
}

static enum ib_steward_hold_cause first_cause(unsigned long due)
{
	if (due & BIT(CAUSE(DEVICE_ADDED)))
		return CAUSE(DEVICE_ADDED);
	if (due & BIT(CAUSE(PORT_UP)))
		return CAUSE(PORT_UP);
	return due ? __ffs(due) : CAUSE(DRIFT);
}

static int start_check(struct steward_hold_port *hold, const struct steward_link *link,
		       struct steward_error *error)
{
	const struct steward_hold_wish *wish = &hold->profile->wish;
	struct check *check = kzalloc(sizeof(*check), GFP_KERNEL);
	int err;

	if (!check)
		return steward_fail(error, -ENOMEM, "out of memory");
	check->cause = first_cause(hold->progress.due);
	check->target.state = wish->state;
	check->plan.options = wish->options;
	check->plan.options.by_type = true;
	check->plan.options.mode = may_write(hold) ? IB_STEWARD_CC_MODE_CHANGED_ONLY :
						     IB_STEWARD_CC_MODE_COMPARE;
	err = steward_cc_plan_init(&check->plan, hold->port, link, error) ?:
	      steward_cc_target_check(&check->plan, &check->target, error) ?:
	      steward_cc_lane_init(&check->lane, &check->plan, check_done, error);
	if (err) {
		kfree_sensitive(check);
		return err;
	}

	check->profile = steward_profile_get(hold->profile);
	hold->check = check;
	if (steward_cc_lane_start(&check->lane, &check->target) == STEWARD_CC_DONE)
		check_done(&check->lane);
	return 0;
}

/*
 * A subnet manager sets congestion last in its sweep, well after the event that
 * tells of it. So after a change in the fabric, applying once is not enough.
 */
static void note_link(struct steward_hold_port *hold, const struct steward_link *link)
{
	struct hold_progress *progress = &hold->progress;
	unsigned long causes = xchg(&hold->heard, 0);

	if (progress->down)
		causes |= BIT(CAUSE(PORT_UP));
	else if (progress->sm_lid != link->attr.sm_lid)
		causes |= BIT(CAUSE(SM_CHANGE));
	progress->down = false;
	progress->sm_lid = link->attr.sm_lid;
	if (!causes)
		return;

	progress->due |= causes;
	progress->fights = 0;
	progress->backoff_ms = 0;
	progress->settled = get_jiffies_64() + msecs_to_jiffies(hold->profile->wish.settle_ms);
}

static void note_down(struct hold_progress *progress, const struct steward_error *why)
{
	progress->state = STATE(WAITING);
	progress->down = true;
	progress->backoff_ms = 0;
	progress->differences = 0;
	progress->detail = *why;
}

static void attach(struct steward_hold_port *hold, struct steward_profile *profile,
		   const struct steward_link *link, enum ib_steward_hold_cause cause)
{
	WRITE_ONCE(hold->profile, profile);
	hold->progress = (struct hold_progress){ .due = BIT(cause), .sm_lid = link->attr.sm_lid };
	WRITE_ONCE(hold->heard, cause == CAUSE(REQUEST) ? 0 : BIT(cause));
}

static void detach(struct steward_hold_port *hold)
{
	steward_profile_put(hold->profile);
	WRITE_ONCE(hold->profile, NULL);
	hold->progress = (struct hold_progress){};
	if (hold->check)
		steward_cc_lane_cancel(&hold->check->lane);
}

/* A RoCE port has no GUID until it has an address, so this is tried at each event. */
static void adopt(struct steward_hold_port *hold, const struct steward_link *link)
{
	struct steward_port *port = hold->port;
	struct steward_profile *profile;

	if (steward_port_able(port, IB_STEWARD_ABILITY_CC, NULL, NULL))
		return;
	profile = steward_profile_adopt(steward_link_guid(link), port->wire);
	if (profile)
		attach(hold, profile, link, CAUSE(DEVICE_ADDED));
}

static void look(struct steward_hold_port *hold, const struct steward_link *link, int err,
		 struct steward_error *error)
{
	err = err ?: steward_port_able(hold->port, IB_STEWARD_ABILITY_CC, link, error);
	if (!err) {
		note_link(hold, link);
		err = start_check(hold, link, error);
	}
	if (!err)
		return;

	if (err == -ENETDOWN)
		note_down(&hold->progress, error);
	else
		note_failure(hold, error);
	schedule_check(hold);
}

static void hold_work(struct work_struct *work)
{
	struct steward_hold_port *hold = container_of(work, struct steward_hold_port, work.work);
	struct steward_port *port = hold->port;
	struct steward_error error;
	struct steward_link link;
	int err = steward_port_query(port, &link, &error);

	mutex_lock(&port->lock);
	if (hold->profile && steward_profile_released(hold->profile))
		detach(hold);
	if (!hold->profile && !err)
		adopt(hold, &link);
	if (hold->check)
		hold->again = true;
	else if (hold->profile && !steward_port_dead(port))
		look(hold, &link, err, &error);
	mutex_unlock(&port->lock);
}

int steward_hold_set(struct steward_port *port, const struct steward_hold_wish *wish,
		     struct steward_error *error)
{
	struct steward_hold_port *hold = port->hold;
	struct steward_profile *profile;
	struct steward_link link;
	int err;

	if (wish->state->attributes & ~(STEWARD_CC_OF_HCA | STEWARD_CC_OF_SWITCH))
		return steward_fail(error, -EINVAL, "key and class-port-info cannot be held");
	err = steward_port_able(port, IB_STEWARD_ABILITY_CC, NULL, error) ?:
	      steward_port_query(port, &link, error);
	if (err)
		return err;
	if (!(wish->state->attributes &
	      (rdma_cap_ib_switch(port->device) ? STEWARD_CC_OF_SWITCH : STEWARD_CC_OF_HCA)))
		return steward_fail(error, -EINVAL, "the profile has no setting for this type of node");
	if (!steward_link_guid(&link))
		return steward_fail(error, -ENETDOWN, "the port has no GUID yet to remember it by");

	profile = steward_profile_create(wish, steward_link_guid(&link), port->wire);
	if (!profile)
		return steward_fail(error, -ENOMEM, "out of memory");

	mutex_lock(&port->lock);
	detach(hold);
	attach(hold, profile, &link, CAUSE(REQUEST));
	check_now(hold);
	mutex_unlock(&port->lock);
	return 0;
}

unsigned int steward_hold_release(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;
	bool held;

	mutex_lock(&port->lock);
	held = hold->profile;
	if (held) {
		detach(hold);
		cancel_delayed_work(&hold->work);
		tell(hold, EVENT(RELEASED), NULL);
	}
	mutex_unlock(&port->lock);
	return held;
}

unsigned int steward_hold_release_all(void)
{
	unsigned int count = steward_profile_release_all();
	struct steward_port *port;
	unsigned long id;

	for (id = 0; (port = steward_port_get_next(&id)); id++) {
		count += steward_hold_release(port);
		steward_port_put(port);
	}
	return count;
}

static void fill_status(const struct steward_hold_port *hold, struct steward_record *status)
{
	const struct steward_profile *profile = hold->profile;
	const struct hold_progress *progress = &hold->progress;

	steward_record_init(status, &steward_hold_status_schema);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_STATE, progress->state);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_ENFORCE, profile->wish.enforce);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_INTERVAL_MS, profile->wish.interval_ms);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_DIFFERENCES, progress->differences);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_CHECKS, profile->counts.checks);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_DRIFTS, profile->counts.drifts);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_OVERWRITES, profile->counts.overwrites);
	steward_record_set(status, IB_STEWARD_A_HOLD_STATUS_FAILURES, profile->counts.failures);
	set_detail(status, IB_STEWARD_A_HOLD_STATUS_DETAIL, progress->detail.text);
}

bool steward_hold_status(struct steward_port *port, struct steward_record *status)
{
	bool held;

	mutex_lock(&port->lock);
	held = port->hold->profile;
	if (held)
		fill_status(port->hold, status);
	mutex_unlock(&port->lock);
	return held;
}

static int hold_add(struct steward_port *port)
{
	struct steward_hold_port *hold = kzalloc(sizeof(*hold), GFP_KERNEL);

	if (!hold)
		return -ENOMEM;
	hold->port = port;
	INIT_DELAYED_WORK(&hold->work, hold_work);
	port->hold = hold;
	if (steward_profile_any_orphan())
		check_now(hold);
	return 0;
}

static void hold_event(struct steward_port *port, enum ib_event_type event)
{
	struct steward_hold_port *hold = port->hold;

	if (!READ_ONCE(hold->profile) && !steward_profile_any_orphan())
		return;
	if (event == IB_EVENT_PORT_ACTIVE)
		set_bit(CAUSE(PORT_UP), &hold->heard);
	else if (event == IB_EVENT_SM_CHANGE || event == IB_EVENT_CLIENT_REREGISTER ||
		 event == IB_EVENT_LID_CHANGE)
		set_bit(CAUSE(SM_CHANGE), &hold->heard);
	check_now(hold);
}

static void hold_remove(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;

	cancel_delayed_work_sync(&hold->work);
	if (hold->profile)
		steward_profile_orphan(hold->profile);
	kfree(hold);
}

static void hold_exit(void)
{
	steward_profile_release_all();
}

const struct steward_feature steward_hold_feature = {
	.exit = hold_exit,
	.add = hold_add,
	.event = hold_event,
	.remove = hold_remove,
};
