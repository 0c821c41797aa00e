// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a congestion profile in force on a local port.
 *
 * The invariant: while a port has a profile, either one check is in progress or
 * the next one is scheduled. A check compares the port with the profile. Nothing
 * depends on an event, because drivers lose them: a change of the link only
 * brings the next check forward.
 *
 * A check writes what differs in two cases. The first is that the profile is due,
 * which it is from a request, a change in the fabric or a half-finished write
 * until a check succeeds. The second is drift, which is undone if the user asked
 * for that or the fabric is still settling, but only MAX_OVERWRITES times in one
 * fight with another writer. Any other difference is reported and left.
 *
 * When a device goes, its profiles become orphans and wait for a port with the
 * same GUID. They are not put in the stash, which drops its oldest entries: only
 * a release may end a profile, and until then it is listed.
 */
#include <linux/kref.h>
#include <linux/slab.h>

#include "cc.h"
#include "core/backoff.h"
#include "core/event.h"
#include "core/link.h"
#include "schema/hold.h"

#define SETTLE_INTERVAL_MS	1000
#define FIRST_BACKOFF_MS	1000
#define MAX_BACKOFF_MS		(10 * 60 * MSEC_PER_SEC)
/* A check that follows a change of the link need not ask the driver again. */
#define LINK_MAX_AGE_MS		500
/* A port whose driver would not tell its GUID may yet be an orphan's. */
#define ADOPTION_RETRY		HZ

/* Hold gives up after undoing drift so often with no run of so many clean checks between them. */
#define MAX_OVERWRITES		5
#define CLEAN_RUN		10

/*
 * A held profile. Its port or the list of orphans has a reference to it, and so has a
 * check in progress.
 */
struct profile {
	struct steward_hold_config config;	/* never changes */
	u64 guid;				/* of its port */
	enum steward_wire wire;			/* that it was encoded for */
	char device[IB_DEVICE_NAME_MAX];	/* in an orphan, the name that its device had */
	u32 num;
	struct steward_hold_counts counts;	/* guarded by the lock of its port */
	unsigned int generation;		/* releases of all profiles that came before it */
	struct kref ref;
	struct list_head node;
};

/* A port's hold, guarded by the port's lock. */
struct steward_hold_port {
	struct steward_port *port;
	struct steward_link_listener listener;
	struct delayed_work work;		/* the next check */
	bool leaving;				/* the port is about to be removed */
	struct steward_fanout_owner owner;
	struct steward_cc_request *check;	/* in progress, or NULL */
	struct profile *checked_profile;	/* of @check; perhaps no longer @profile */
	struct profile *profile;
	struct {
		enum ib_steward_hold_state state;
		u32 differences;		/* at the last check */
		struct steward_error detail;	/* its failure or first difference */
		u64 checked_ms;			/* when it ended; 0 before the first */
		unsigned int changes;		/* of the link, since the last check began */
		u64 changed_ms;			/* when the last of them came */
		bool down;			/* the port could not send at the last look */
		unsigned long due;		/* bits of the causes that await a write */
		u64 settled_ms;			/* when the close watch ends */
		unsigned int overwrites;	/* of drift, since the last clean run */
		unsigned int clean;		/* checks in a row without a difference */
		unsigned int failures;		/* in a row; each doubles the pause */
		unsigned int restarts;		/* pauses cut short by a change of the link */
	} track;
};

/* Guards the orphans and changes of the generation. Nests inside a port's lock. */
static DEFINE_MUTEX(orphans_lock);
/* Profiles whose device has gone. */
static LIST_HEAD(orphans);
/* Lets a release reach the profile of a port that is just coming or going. */
static unsigned int generation;

static void profile_free(struct kref *ref)
{
	struct profile *profile = container_of(ref, struct profile, ref);

	steward_cc_state_free(profile->config.state);
	kfree_sensitive(profile);
}

static void profile_put(struct profile *profile)
{
	if (profile)
		kref_put(&profile->ref, profile_free);
}

static bool profile_released(const struct profile *profile)
{
	return profile->generation != READ_ONCE(generation);
}

/* Takes over the reference. */
static void orphan_add(struct profile *profile, const struct steward_port *port)
{
	steward_port_name(port, profile->device);
	profile->num = port->num;

	mutex_lock(&orphans_lock);
	if (profile_released(profile))
		profile_put(profile);
	else
		list_add_tail(&profile->node, &orphans);
	mutex_unlock(&orphans_lock);
}

static struct profile *orphan_take(u64 guid, enum steward_wire wire)
{
	struct profile *profile, *found = NULL;

	mutex_lock(&orphans_lock);
	list_for_each_entry(profile, &orphans, node) {
		if (profile->guid == guid && profile->wire == wire) {
			list_del(&profile->node);
			found = profile;
			break;
		}
	}
	mutex_unlock(&orphans_lock);
	return found;
}

/* Returns the number of orphans. The other profiles are for their ports to let go of. */
static unsigned int release_generation(void)
{
	struct profile *profile, *next;
	unsigned int count = 0;

	mutex_lock(&orphans_lock);
	WRITE_ONCE(generation, generation + 1);
	list_for_each_entry_safe(profile, next, &orphans, node) {
		list_del(&profile->node);
		profile_put(profile);
		count++;
	}
	mutex_unlock(&orphans_lock);
	return count;
}

/* What a check's result means. */

static enum ib_steward_hold_cause cause_of_writing(unsigned long due)
{
	if (due & BIT(IB_STEWARD_HOLD_CAUSE_DEVICE_ADDED))
		return IB_STEWARD_HOLD_CAUSE_DEVICE_ADDED;
	if (due & BIT(IB_STEWARD_HOLD_CAUSE_PORT_UP))
		return IB_STEWARD_HOLD_CAUSE_PORT_UP;
	return due ? __ffs(due) : IB_STEWARD_HOLD_CAUSE_DRIFT;
}

static void add_event(struct steward_hold_port *hold, enum ib_steward_hold_event_type type,
		      u32 differences, const char *detail)
{
	struct steward_record event;

	steward_record_init(&event, &steward_hold_event_schema);
	steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_EVENT, type);
	if (type == IB_STEWARD_HOLD_EVENT_TYPE_APPLIED ||
	    type == IB_STEWARD_HOLD_EVENT_TYPE_OVERWROTE)
		steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_CAUSE,
				   cause_of_writing(hold->track.due));
	if (differences)
		steward_record_set(&event, IB_STEWARD_A_HOLD_EVENT_DIFFERENCES, differences);
	if (*detail)
		steward_record_set_text(&event, IB_STEWARD_A_HOLD_EVENT_DETAIL, detail);
	steward_event_record(hold->port, &event, NULL);
}

static void set_state(struct steward_hold_port *hold, enum ib_steward_hold_state state,
		      u32 differences, const char *detail)
{
	hold->track.state = state;
	hold->track.differences = differences;
	steward_error_set(&hold->track.detail, "%s", detail);
}

static bool state_is(const struct steward_hold_port *hold, enum ib_steward_hold_state state,
		     u32 differences, const char *detail)
{
	return hold->track.state == state && hold->track.differences == differences &&
	       !strcmp(hold->track.detail.text, detail);
}

static void reset_backoff(struct steward_hold_port *hold)
{
	hold->track.failures = 0;
	hold->track.restarts = 0;
}

static void found_down(struct steward_hold_port *hold, const char *why)
{
	set_state(hold, IB_STEWARD_HOLD_STATE_WAITING, 0, why);
	hold->track.down = true;
	reset_backoff(hold);
}

/* The same failure makes one event, however often it recurs. */
static void found_failure(struct steward_hold_port *hold, const char *why)
{
	hold->profile->counts.failures++;
	hold->track.failures++;
	if (!state_is(hold, IB_STEWARD_HOLD_STATE_FAILED, 0, why))
		add_event(hold, IB_STEWARD_HOLD_EVENT_TYPE_FAILED, 0, why);
	set_state(hold, IB_STEWARD_HOLD_STATE_FAILED, 0, why);
}

static void found_clean(struct steward_hold_port *hold)
{
	if (hold->track.state != IB_STEWARD_HOLD_STATE_HELD)
		add_event(hold, hold->track.due ? IB_STEWARD_HOLD_EVENT_TYPE_APPLIED :
						  IB_STEWARD_HOLD_EVENT_TYPE_RESTORED, 0, "");
	set_state(hold, IB_STEWARD_HOLD_STATE_HELD, 0, "");
	if (++hold->track.clean >= CLEAN_RUN)
		hold->track.overwrites = 0;
}

static void note_overwrite(struct steward_hold_port *hold, u32 differences, const char *detail)
{
	hold->profile->counts.overwrites++;
	if (!hold->track.due) {
		hold->profile->counts.drifts++;
		hold->track.overwrites++;
	}
	add_event(hold, IB_STEWARD_HOLD_EVENT_TYPE_OVERWROTE, differences, detail);
	set_state(hold, IB_STEWARD_HOLD_STATE_HELD, 0, "");
	hold->track.clean = 0;
}

static void found_drift(struct steward_hold_port *hold, u32 differences, const char *detail)
{
	enum ib_steward_hold_event_type type = IB_STEWARD_HOLD_EVENT_TYPE_DRIFT;
	enum ib_steward_hold_state state = IB_STEWARD_HOLD_STATE_DRIFTED;

	if (hold->track.overwrites >= MAX_OVERWRITES) {
		state = IB_STEWARD_HOLD_STATE_GAVE_UP;
		if (hold->track.state != state)
			type = IB_STEWARD_HOLD_EVENT_TYPE_GAVE_UP;
	}
	hold->track.clean = 0;
	if (state_is(hold, state, differences, detail))
		return;

	hold->profile->counts.drifts++;
	add_event(hold, type, differences, detail);
	set_state(hold, state, differences, detail);
}

static void warn_of_stray_set(struct steward_hold_port *hold, u32 old_lid)
{
	struct steward_error why;

	steward_error_set(&why, "a Set may have gone to another port that took LID %u", old_lid);
	add_event(hold, IB_STEWARD_HOLD_EVENT_TYPE_FAILED, 0, why.text);
}

static void take_result(struct steward_hold_port *hold, const struct steward_cc_result *result)
{
	bool lid_changed = steward_link_last(hold->port)->attr.lid != result->node.lid;
	const struct steward_cc_outcome *outcome = &result->outcome;

	/* That failure says nothing of the agent, but neither was the profile seen. */
	if (outcome->failure && (lid_changed || (hold->track.changes & STEWARD_LINK_DOWN) ||
				 outcome->failure == IB_STEWARD_CC_FAILURE_UNCONFIRMED)) {
		if (outcome->sets && lid_changed)
			warn_of_stray_set(hold, result->node.lid);
		if (outcome->sets)
			hold->track.due |= BIT(IB_STEWARD_HOLD_CAUSE_DRIFT);
		set_state(hold, IB_STEWARD_HOLD_STATE_WAITING, 0,
			  "the port lost its link or its LID during the check");
		return;
	}

	hold->profile->counts.checks++;
	if (outcome->failure) {
		/* We have left the port half-written, so finish even if enforcing would end. */
		if (outcome->sets_taken && outcome->failure != IB_STEWARD_CC_FAILURE_MISMATCH) {
			note_overwrite(hold, outcome->differences, "");
			hold->track.due |= BIT(IB_STEWARD_HOLD_CAUSE_DRIFT);
		}
		found_failure(hold, result->detail);
		return;
	}

	if (!outcome->differences)
		found_clean(hold);
	else if (outcome->sets)
		note_overwrite(hold, outcome->differences, result->detail);
	else
		found_drift(hold, outcome->differences, result->detail);
	hold->track.due = 0;
	reset_backoff(hold);
}

/* When the next check is due, and whether it may write. */

static bool is_settling(const struct steward_hold_port *hold)
{
	return !hold->track.down && steward_now_ms() < hold->track.settled_ms;
}

static bool may_write(const struct steward_hold_port *hold)
{
	return hold->track.due || ((hold->profile->config.enforce || is_settling(hold)) &&
				   hold->track.overwrites < MAX_OVERWRITES);
}

/*
 * A change of the link starts the back-off again, but one step further each
 * time. Otherwise a stream of events would have a wrong key tried without pause.
 */
static unsigned int backoff_steps(const struct steward_hold_port *hold)
{
	if (hold->track.changes)
		return min(hold->track.failures, hold->track.restarts);
	return hold->track.failures;
}

static u32 pause_ms(const struct steward_hold_port *hold)
{
	u32 interval_ms = hold->profile->config.interval_ms;
	unsigned int steps = backoff_steps(hold);

	if (steps)
		return steward_backoff_ms(FIRST_BACKOFF_MS, MAX_BACKOFF_MS, steps - 1);
	if (hold->track.changes || !hold->track.checked_ms)
		return 0;
	return is_settling(hold) ? min_t(u32, interval_ms, SETTLE_INTERVAL_MS) : interval_ms;
}

/* A check in progress does this when it ends. */
static void schedule_check(struct steward_hold_port *hold)
{
	if (hold->profile && !hold->check)
		steward_work_at(&hold->work, hold->track.checked_ms + pause_ms(hold));
}

/*
 * A subnet manager sets congestion last in its sweep, well after the event that
 * tells of it. So after a change in the fabric, applying once is not enough.
 */
static void begin_settling(struct steward_hold_port *hold, unsigned long causes)
{
	hold->track.due |= causes;
	hold->track.overwrites = 0;
	hold->track.settled_ms = steward_now_ms() + hold->profile->config.settle_ms;
}

static void take_changes(struct steward_hold_port *hold, unsigned int changes)
{
	unsigned long causes = 0;

	if (hold->track.down || (changes & STEWARD_LINK_ACTIVE))
		causes |= BIT(IB_STEWARD_HOLD_CAUSE_PORT_UP);
	if (changes & (STEWARD_LINK_LID | STEWARD_LINK_SM | STEWARD_LINK_REREGISTER))
		causes |= BIT(IB_STEWARD_HOLD_CAUSE_SM_CHANGE);
	if (causes)
		begin_settling(hold, causes);
	hold->track.down = false;
}

static void link_changed(struct steward_link_listener *listener, unsigned int changes)
{
	struct steward_hold_port *hold = container_of(listener, struct steward_hold_port, listener);
	u64 now_ms = steward_now_ms();

	/* A RoCE port has no GUID until it has an address. */
	if (!hold->profile) {
		if (!list_empty(&orphans))
			steward_work_at(&hold->work, now_ms);
		return;
	}

	if (changes & STEWARD_LINK_DOWN)
		reset_backoff(hold);
	else if (now_ms - hold->track.changed_ms > MAX_BACKOFF_MS)
		hold->track.restarts = 0;
	hold->track.changes |= changes;
	hold->track.changed_ms = now_ms;
	schedule_check(hold);
}

/* Checking. */

static bool check_is_current(const struct steward_hold_port *hold)
{
	return hold->checked_profile == hold->profile && !hold->leaving;
}

static void check_result(struct steward_fanout_owner *owner, struct steward_result *result)
{
	struct steward_hold_port *hold = container_of(owner, struct steward_hold_port, owner);

	if (check_is_current(hold))
		take_result(hold, container_of(result, struct steward_cc_result, head));
	steward_result_free(result);
}

static void check_finished(struct steward_fanout_owner *owner, int err)
{
	struct steward_hold_port *hold = container_of(owner, struct steward_hold_port, owner);
	struct steward_error error;

	if (check_is_current(hold)) {
		hold->track.checked_ms = steward_now_ms();
		if (err) {
			steward_xact_explain(err, 0, &error);
			found_failure(hold, error.text);
		}
	}
	steward_fanout_free(&hold->check->fanout);
	profile_put(hold->checked_profile);
	hold->check = NULL;
	schedule_check(hold);
}

static int start_check(struct steward_hold_port *hold, struct steward_error *error)
{
	const struct steward_hold_config *config = &hold->profile->config;
	const struct steward_link *link = steward_link_last(hold->port);
	const struct steward_target self = { .data = config->state };
	struct steward_cc_request *check;
	int err;

	err = steward_link_error(hold->port, error);
	if (err)
		return err;
	err = steward_cc_check_link(hold->port, link, error);
	if (err)
		return err;

	check = steward_cc_request_alloc(hold->port, &config->options, 1, 0);
	if (!check)
		return steward_fail(error, -ENOMEM, "out of memory");
	check->options.by_type = true;
	check->options.mode = may_write(hold) ? IB_STEWARD_CC_MODE_CHANGED_ONLY :
						IB_STEWARD_CC_MODE_COMPARE;
	/* The port's own LID is confirmed by its driver, so holding needs no SA. */
	check->fanout.options.confirm = true;
	check->fanout.options.sa_silent = true;
	check->fanout.owner = &hold->owner;
	err = steward_fanout_init(&check->fanout, link, 1, error);
	if (err)
		goto err_free;
	err = steward_fanout_add(&check->fanout, &self, error);
	if (err)
		goto err_free;

	kref_get(&hold->profile->ref);
	hold->checked_profile = hold->profile;
	hold->check = check;
	steward_fanout_run(&check->fanout);
	return 0;

err_free:
	steward_fanout_free(&check->fanout);
	return err;
}

static void check_port(struct steward_hold_port *hold)
{
	unsigned int changes = hold->track.changes;
	struct steward_error error;
	int err;

	/* This run answers whatever has asked for another. */
	cancel_delayed_work(&hold->work);
	if (changes && hold->track.failures) {
		hold->track.failures = backoff_steps(hold);
		hold->track.restarts++;
	}
	hold->track.changes = 0;
	take_changes(hold, changes);

	err = start_check(hold, &error);
	if (!err)
		return;

	if (err == -ENETDOWN)
		found_down(hold, error.text);
	else
		found_failure(hold, error.text);
	hold->track.checked_ms = steward_now_ms();
	schedule_check(hold);
}

static void attach_profile(struct steward_hold_port *hold, struct profile *profile)
{
	hold->profile = profile;
	memset(&hold->track, 0, sizeof(hold->track));
}

static void detach_profile(struct steward_hold_port *hold)
{
	profile_put(hold->profile);
	hold->profile = NULL;
	if (hold->check)
		steward_fanout_cancel(&hold->check->fanout);
}

static void adopt_orphan(struct steward_hold_port *hold)
{
	struct steward_port *port = hold->port;
	struct profile *profile;

	if (list_empty(&orphans) || steward_cc_check_link(port, NULL, NULL))
		return;
	if (steward_link_error(port, NULL)) {
		steward_work_queue(&hold->work, ADOPTION_RETRY);
		return;
	}

	profile = orphan_take(steward_link_guid(steward_link_last(port)), port->wire);
	if (profile) {
		attach_profile(hold, profile);
		begin_settling(hold, BIT(IB_STEWARD_HOLD_CAUSE_DEVICE_ADDED));
	}
}

static void hold_work(struct work_struct *work)
{
	struct steward_hold_port *hold = container_of(work, struct steward_hold_port, work.work);
	struct steward_port *port = hold->port;

	steward_link_get(port, LINK_MAX_AGE_MS, NULL, NULL);

	mutex_lock(&port->lock);
	if (hold->profile && profile_released(hold->profile))
		detach_profile(hold);
	if (!hold->leaving) {
		if (!hold->profile)
			adopt_orphan(hold);
		if (hold->profile && !hold->check)
			check_port(hold);
	}
	mutex_unlock(&port->lock);
}

static bool is_held(struct steward_port *port, const struct steward_hold_config *config)
{
	const struct steward_hold_config *held;
	bool same;

	mutex_lock(&port->lock);
	held = port->hold->profile ? &port->hold->profile->config : NULL;
	same = held && held->digest == config->digest && held->enforce == config->enforce &&
	       held->interval_ms == config->interval_ms && held->settle_ms == config->settle_ms &&
	       held->options.key == config->options.key &&
	       held->options.ports_per_block == config->options.ports_per_block &&
	       held->options.fanout.timeout_ms == config->options.fanout.timeout_ms &&
	       held->options.fanout.retries == config->options.fanout.retries;
	mutex_unlock(&port->lock);
	return same;
}

/* The attributes of a profile that count on @port. */
static u32 held_attributes(const struct steward_port *port)
{
	enum ib_steward_node_type type = rdma_cap_ib_switch(port->device) ?
					 IB_STEWARD_NODE_TYPE_SWITCH : IB_STEWARD_NODE_TYPE_HCA;

	return steward_cc_attributes_by_type(type, false);
}

int steward_hold_set(struct steward_port *port, const struct steward_hold_config *config,
		     struct steward_error *error)
{
	u32 attributes = config->state->attributes;
	struct steward_hold_port *hold = port->hold;
	struct steward_link link;
	struct profile *profile;
	int err;

	if (attributes & ~steward_cc_attributes_with(STEWARD_CC_SETTING))
		return steward_fail(error, -EINVAL, "key and class-port-info cannot be held");
	err = steward_cc_check_link(port, NULL, error);
	if (err)
		return err;
	err = steward_link_query(port, &link, error);
	if (err)
		return err;
	if (!(attributes & held_attributes(port)))
		return steward_fail(error, -EINVAL,
				    "the profile has no setting for this type of node");
	if (!steward_link_guid(&link))
		return steward_fail(error, -ENETDOWN, "the port has no GUID yet to remember it by");
	if (config->dry_run)
		return is_held(port, config) ? steward_fail(error, -EALREADY, "it is held") : 0;

	profile = kzalloc(sizeof(*profile), GFP_KERNEL);
	if (!profile)
		return steward_fail(error, -ENOMEM, "out of memory");
	profile->config = *config;
	profile->guid = steward_link_guid(&link);
	profile->wire = port->wire;
	profile->generation = READ_ONCE(generation);
	kref_init(&profile->ref);
	profile_put(orphan_take(profile->guid, profile->wire));

	mutex_lock(&port->lock);
	detach_profile(hold);
	attach_profile(hold, profile);
	hold->track.due = BIT(IB_STEWARD_HOLD_CAUSE_REQUEST);
	schedule_check(hold);
	mutex_unlock(&port->lock);
	return 0;
}

static bool would_undo(struct steward_hold_port *hold, const struct steward_cc_state *state)
{
	const struct steward_cc_state *held = hold->profile->config.state;
	u32 attributes = held_attributes(hold->port), i;

	for (i = 0; i < held->count; i++) {
		if ((attributes & BIT(held->patches[i].span.format->attr->id)) &&
		    steward_cc_patch_conflicts(&held->patches[i], state))
			return true;
	}
	return false;
}

/* A bare LID is taken for the port's if both ports have their subnet manager at one LID. */
static bool is_target(struct steward_hold_port *hold, const struct steward_fanout *fanout,
		      const struct steward_target *target)
{
	const struct ib_port_attr *attr = &steward_link_last(hold->port)->attr;
	u64 guid = target->node.guid ?: be64_to_cpu(target->gid.global.interface_id);

	if (hold->port->wire != fanout->port->wire)
		return false;
	if (guid)
		return guid == hold->profile->guid;
	return target->node.lid - attr->lid < BIT(attr->lmc) &&
	       attr->sm_lid == fanout->link.attr.sm_lid;
}

static void mark_targets(struct steward_hold_port *hold, struct steward_cc_request *request)
{
	const struct steward_fanout *fanout = &request->fanout;
	u32 i;

	for (i = 0; i < fanout->target_count; i++) {
		if (is_target(hold, fanout, &fanout->targets[i]) &&
		    would_undo(hold, fanout->targets[i].data))
			request->notes[i].held = true;
	}
}

void steward_hold_mark_targets(struct steward_fanout *fanout)
{
	struct steward_cc_request *request = steward_cc_request_of(fanout);
	struct steward_port *port;
	unsigned long id;

	if (!request->state_count || !steward_cc_is_for_writing(&request->options))
		return;
	for (id = 0; (port = steward_port_get_next(&id)); id++) {
		mutex_lock(&port->lock);
		if (port->hold->profile && may_write(port->hold))
			mark_targets(port->hold, request);
		mutex_unlock(&port->lock);
		steward_port_put(port);
	}
}

unsigned int steward_hold_release(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;
	bool held;

	mutex_lock(&port->lock);
	held = hold->profile;
	if (held) {
		add_event(hold, IB_STEWARD_HOLD_EVENT_TYPE_RELEASED, 0, "");
		detach_profile(hold);
		cancel_delayed_work(&hold->work);
	}
	mutex_unlock(&port->lock);
	return held;
}

unsigned int steward_hold_release_all(void)
{
	unsigned int count = release_generation();
	struct steward_port *port;
	unsigned long id;

	for (id = 0; (port = steward_port_get_next(&id)); id++) {
		count += steward_hold_release(port);
		steward_port_put(port);
	}
	return count;
}

static void status_init(struct steward_hold_status *status, const struct profile *profile)
{
	*status = (struct steward_hold_status){
		.guid = profile->guid,
		.digest = profile->config.digest,
		.state = IB_STEWARD_HOLD_STATE_WAITING,
		.enforce = profile->config.enforce,
		.interval_ms = profile->config.interval_ms,
		.counts = profile->counts,
	};
}

bool steward_hold_get_status(struct steward_port *port, struct steward_hold_status *status)
{
	struct steward_hold_port *hold = port->hold;
	bool held;

	mutex_lock(&port->lock);
	held = hold->profile;
	if (held) {
		status_init(status, hold->profile);
		status->state = hold->track.state;
		status->differences = hold->track.differences;
		status->detail = hold->track.detail;
	}
	mutex_unlock(&port->lock);
	return held;
}

bool steward_hold_get_orphan(unsigned long index, struct steward_hold_orphan *orphan)
{
	const struct profile *profile;
	bool found = false;

	mutex_lock(&orphans_lock);
	list_for_each_entry(profile, &orphans, node) {
		found = !index--;
		if (!found)
			continue;
		memcpy(orphan->device, profile->device, sizeof(orphan->device));
		orphan->num = profile->num;
		status_init(&orphan->status, profile);
		steward_error_set(&orphan->status.detail,
				  "the device has gone; waiting for a port with GUID 0x%016llx",
				  profile->guid);
		break;
	}
	mutex_unlock(&orphans_lock);
	return found;
}

static int hold_add(struct steward_port *port)
{
	struct steward_hold_port *hold = kzalloc(sizeof(*hold), GFP_KERNEL);

	if (!hold)
		return -ENOMEM;
	hold->port = port;
	hold->listener.changed = link_changed;
	hold->owner.result = check_result;
	hold->owner.finished = check_finished;
	INIT_DELAYED_WORK(&hold->work, hold_work);
	port->hold = hold;
	steward_link_listen(port, &hold->listener);
	if (!list_empty(&orphans))
		steward_work_at(&hold->work, 0);
	return 0;
}

/* A check that waits for another port's writer has no transaction to end it. */
static void hold_leave(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;

	mutex_lock(&port->lock);
	hold->leaving = true;
	if (hold->check)
		steward_fanout_cancel(&hold->check->fanout);
	mutex_unlock(&port->lock);
}

static void hold_remove(struct steward_port *port)
{
	struct steward_hold_port *hold = port->hold;

	cancel_delayed_work_sync(&hold->work);
	if (hold->profile)
		orphan_add(hold->profile, port);
	kfree(hold);
}

static void hold_exit(void)
{
	release_generation();
}

const struct steward_feature steward_hold_feature = {
	.exit = hold_exit,
	.add = hold_add,
	.leave = hold_leave,
	.remove = hold_remove,
};
