// SPDX-License-Identifier: GPL-2.0-only
/*
 * When automatic traps go out. One that is due waits for its hold-off, then for
 * a random moment, then for a sign of life from the subnet manager.
 *
 * A port stays active, and keeps the SM's LID, after the SM has died, and a trap
 * gets no answer to tell by. So the SA is asked for its ClassPortInfo first:
 * only a master answers that, and it needs no key.
 */
#include <linux/moduleparam.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "core/sa.h"
#include "inform/inform.h"
#include "send.h"

/* OpenSM remembers a noisy port for 60 s. */
#define HOLD_OFF		(65 * HZ)
#define MAX_HOLD_OFF_DOUBLINGS	5
/* Timers run up to an eighth late, and the whole must stay within a second. */
#define MAX_JITTER		(HZ * 7 / 8)
#define MAX_RETRY_DOUBLINGS	5
#define SUBNET_TIMEOUT_UNIT_NS	4096ULL
#define SUBNET_TIMEOUT_MASK	GENMASK(4, 0)

static bool auto_trap = true;
module_param(auto_trap, bool, 0444);
MODULE_PARM_DESC(auto_trap, "Send traps 129 and 130 when link errors rise (default: 1)");

static const u16 trap_numbers[STEWARD_AUTO_TRAPS] = {
	[STEWARD_AUTO_LINK_INTEGRITY] = STEWARD_TRAP_LINK_INTEGRITY,
	[STEWARD_AUTO_BUFFER_OVERRUN] = STEWARD_TRAP_BUFFER_OVERRUN,
};

enum stage {
	STAGE_WAITING,
	STAGE_JITTERING,
	STAGE_PROBING,
	STAGE_SM_SEEN,
};

/**
 * struct fault - one automatic trap
 * @due: raised and not yet sent
 * @forwarded: the port's forward records have had it
 * @lasting: it was raised again soon after it was last sent
 * @doublings: of the hold-off that began at @sent_at
 * @sent_at: when it last went out, or 0
 */
struct fault {
	bool due;
	bool forwarded;
	bool lasting;
	unsigned int doublings;
	u64 sent_at;
};

/**
 * struct steward_schedule - a port's automatic traps; times are in jiffies
 * @port: whose lock guards all below @changed
 * @work: moves things on, and is idle while nothing is due
 * @changed: the port has had an event since @work last looked
 * @enabled: whether the port sends any
 * @faults: the traps
 * @stage: of the next one to go
 * @resume_at: the end of the jitter, or of the pause before a retry
 * @spaced_at: when SubnetTimeout has passed since the last one
 * @retries: attempts that have come to nothing
 * @sm_lid: of the subnet manager that was probed
 */
struct steward_schedule {
	struct steward_port *port;
	struct delayed_work work;
	atomic_t changed;

	bool enabled;
	struct fault faults[STEWARD_AUTO_TRAPS];
	enum stage stage;
	u64 resume_at;
	u64 spaced_at;
	unsigned int retries;
	u32 sm_lid;
};

static void run_now(struct steward_schedule *schedule)
{
	mod_delayed_work(steward_wq, &schedule->work, 0);
}

/*
 * The timer wheel rounds long delays up to seconds, which would bunch nodes
 * together again. So wake early, and sleep for the rest.
 */
static bool sleep_until(struct steward_schedule *schedule, u64 at)
{
	u64 now = get_jiffies_64();
	unsigned long delay = at - now;

	if (at <= now)
		return false;
	steward_work_queue(&schedule->work, delay > HZ ? delay - delay / 8 : delay);
	return true;
}

static void retry_later(struct steward_schedule *schedule)
{
	schedule->stage = STAGE_WAITING;
	schedule->resume_at = get_jiffies_64() + (HZ << schedule->retries);
	if (schedule->retries < MAX_RETRY_DOUBLINGS)
		schedule->retries++;
	run_now(schedule);
}

static u64 hold_off(const struct fault *fault)
{
	return HOLD_OFF << fault->doublings;
}

/* The extra jiffy makes up for the part of one that had passed at @sent_at. */
static u64 allowed_at(const struct fault *fault)
{
	return fault->sent_at ? fault->sent_at + hold_off(fault) + 1 : 0;
}

static struct fault *next_fault(struct steward_schedule *schedule)
{
	struct fault *fault, *next = NULL;

	for (fault = schedule->faults; fault < schedule->faults + STEWARD_AUTO_TRAPS; fault++) {
		if (fault->due && (!next || allowed_at(fault) < allowed_at(next)))
			next = fault;
	}
	return next;
}

static void drop_faults(struct steward_schedule *schedule)
{
	unsigned int i;

	for (i = 0; i < STEWARD_AUTO_TRAPS; i++)
		schedule->faults[i].due = false;
}

static void mark_due(struct steward_schedule *schedule, struct fault *fault, bool forwarded)
{
	if (!schedule->enabled || fault->due)
		return;
	fault->due = true;
	fault->forwarded = forwarded;
	fault->lasting = fault->sent_at &&
			 time_is_after_jiffies64(allowed_at(fault) + hold_off(fault));
	run_now(schedule);
}

static void probe_done(struct steward_xact *xact)
{
	struct steward_schedule *schedule = xact->context;

	/* A refusal is no sign of life: ib_mad itself refuses what no SA has claimed. */
	if (!xact->result || xact->result == -EBUSY) {
		schedule->stage = STAGE_SM_SEEN;
		run_now(schedule);
	} else {
		retry_later(schedule);
	}
	steward_xact_free(xact);
}

static int start_probe(struct steward_schedule *schedule, const struct steward_addr *sa)
{
	struct steward_xact *xact = steward_xact_alloc(schedule->port, probe_done, schedule);
	int err;

	if (IS_ERR(xact))
		return PTR_ERR(xact);
	steward_xact_address(xact, sa);
	steward_sa_prepare_class_port_info(xact);
	err = steward_xact_submit(xact);
	if (err)
		steward_xact_free(xact);
	else
		schedule->stage = STAGE_PROBING;
	return err;
}

/* A trap that did not leave the port is still owed, once its hold-off has passed. */
static void trap_done(struct steward_trap *trap, const struct steward_record *details)
{
	if (steward_record_get(details, IB_STEWARD_A_TRAP_EVENT_OUTCOME) ==
	    IB_STEWARD_TRAP_OUTCOME_FAILED)
		mark_due(trap->xact->port->trap->schedule, trap->context, true);
}

static void note_sent(struct steward_schedule *schedule, struct fault *fault,
		      const struct steward_link *link)
{
	unsigned int exponent = link->attr.subnet_timeout & SUBNET_TIMEOUT_MASK;
	u64 spacing = nsecs_to_jiffies64(SUBNET_TIMEOUT_UNIT_NS << exponent);

	fault->due = false;
	fault->sent_at = get_jiffies_64();
	if (!fault->lasting)
		fault->doublings = 0;
	else if (fault->doublings < MAX_HOLD_OFF_DOUBLINGS)
		fault->doublings++;

	/* Both terms were rounded down. */
	schedule->spaced_at = fault->sent_at + spacing + 2;
	schedule->stage = STAGE_WAITING;
	schedule->retries = 0;
	run_now(schedule);
}

/* Probes for the subnet manager or, if that has just been done, sends. */
static int attempt(struct steward_schedule *schedule, struct fault *fault,
		   const struct steward_link *link)
{
	u16 number = trap_numbers[fault - schedule->faults];
	struct steward_trap *trap = steward_trap_alloc(NULL);
	struct steward_port *port = schedule->port;
	struct steward_error error;
	struct steward_addr sa;
	bool seen;
	int err;

	if (!trap)
		return -ENOMEM;
	steward_record_init(&trap->request.notice, &steward_notice_schema);
	steward_record_set(&trap->request.notice, IB_STEWARD_A_NOTICE_TRAP, number);
	trap->automatic = true;
	trap->done = trap_done;
	trap->context = fault;
	err = steward_trap_compose(port, link, trap, &error);
	if (err)
		goto free_trap;

	if (!fault->forwarded)
		steward_inform_raise(port, &trap->request.notice);
	fault->forwarded = true;

	/* A port that has no way to ask takes the subnet manager on trust. */
	seen = schedule->stage == STAGE_SM_SEEN && schedule->sm_lid == link->attr.sm_lid;
	if (!seen && !steward_port_able(port, IB_STEWARD_ABILITY_SA, link, NULL) &&
	    !steward_addr_sa(port, link, &sa, NULL)) {
		schedule->sm_lid = link->attr.sm_lid;
		err = start_probe(schedule, &sa);
		if (err != -EACCES)
			goto free_trap;
	}

	err = steward_trap_post(port, trap, &error);
	if (err)
		goto free_trap;
	steward_port_log(info, port, "sent trap %u to the subnet manager at LID %u", number,
			 link->attr.sm_lid);
	note_sent(schedule, fault, link);
	return 0;

free_trap:
	steward_trap_free(trap);
	return err;
}

/* Returns the fault whose turn it is, or NULL after arranging to be run again. */
static struct fault *take_turn(struct steward_schedule *schedule)
{
	struct fault *fault = next_fault(schedule);

	if (schedule->stage == STAGE_PROBING)
		return NULL;
	if (!fault || time_is_after_jiffies64(allowed_at(fault)))
		schedule->stage = STAGE_WAITING;
	if (!fault)
		return NULL;

	if (schedule->stage == STAGE_WAITING) {
		if (atomic_xchg(&schedule->changed, false)) {
			schedule->resume_at = 0;
			schedule->retries = 0;
		}
		if (sleep_until(schedule,
				max3(allowed_at(fault), schedule->spaced_at, schedule->resume_at)))
			return NULL;
		schedule->stage = STAGE_JITTERING;
		schedule->resume_at = get_jiffies_64() + get_random_u32() % MAX_JITTER;
	}
	return sleep_until(schedule, schedule->resume_at) ? NULL : fault;
}

static void schedule_work_fn(struct work_struct *work)
{
	struct steward_schedule *schedule =
		container_of(to_delayed_work(work), struct steward_schedule, work);
	struct steward_port *port = schedule->port;
	struct steward_link link;
	struct fault *fault;
	int err;

	if (!steward_port_try_get(port))
		return;

	mutex_lock(&port->lock);
	fault = take_turn(schedule);
	mutex_unlock(&port->lock);
	if (!fault)
		goto put_port;

	err = steward_port_query(port, &link, NULL);

	mutex_lock(&port->lock);
	if (!err && fault->due)
		err = attempt(schedule, fault, &link);
	if (err == -EOPNOTSUPP)
		drop_faults(schedule);
	if (err)
		retry_later(schedule);
	mutex_unlock(&port->lock);
put_port:
	steward_port_put(port);
}

void steward_trap_raise(struct steward_port *port, enum steward_auto_trap trap)
{
	struct steward_schedule *schedule = port->trap->schedule;

	lockdep_assert_held(&port->lock);
	if (steward_trap_supported(port))
		mark_due(schedule, &schedule->faults[trap], false);
}

bool steward_trap_get_auto(struct steward_port *port)
{
	lockdep_assert_held(&port->lock);
	return port->trap->schedule->enabled;
}

void steward_trap_set_auto(struct steward_port *port, bool on)
{
	struct steward_schedule *schedule = port->trap->schedule;

	lockdep_assert_held(&port->lock);
	schedule->enabled = on;
	if (!on) {
		drop_faults(schedule);
		run_now(schedule);
	}
}

unsigned int steward_schedule_pending(struct steward_port *port)
{
	unsigned int i, pending = 0;

	lockdep_assert_held(&port->lock);
	for (i = 0; i < STEWARD_AUTO_TRAPS; i++)
		pending += port->trap->schedule->faults[i].due;
	return pending;
}

void steward_schedule_event(struct steward_port *port, enum ib_event_type event)
{
	struct steward_schedule *schedule = port->trap->schedule;

	switch (event) {
	case IB_EVENT_PORT_ACTIVE:
	case IB_EVENT_LID_CHANGE:
	case IB_EVENT_SM_CHANGE:
	case IB_EVENT_CLIENT_REREGISTER:
		atomic_set(&schedule->changed, true);
		run_now(schedule);
		break;
	default:
		break;
	}
}

int steward_schedule_add(struct steward_port *port)
{
	struct steward_schedule *schedule = kzalloc(sizeof(*schedule), GFP_KERNEL);

	if (!schedule)
		return -ENOMEM;
	schedule->port = port;
	schedule->enabled = auto_trap;
	INIT_DELAYED_WORK(&schedule->work, schedule_work_fn);
	port->trap->schedule = schedule;
	return 0;
}

void steward_schedule_remove(struct steward_port *port)
{
	cancel_delayed_work_sync(&port->trap->schedule->work);
	kfree(port->trap->schedule);
}
