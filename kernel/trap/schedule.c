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
#include <linux/slab.h>

#include "core/backoff.h"
#include "core/link.h"
#include "core/sa.h"
#include "core/stash.h"
#include "inform/inform.h"
#include "send.h"

/* OpenSM remembers a noisy port for 60 s. */
#define HOLD_OFF_MS		65000
#define MAX_HOLD_OFF_MS		(32 * HOLD_OFF_MS)
/* Timers run a little late, and the whole must stay within a second. */
#define MAX_JITTER_MS		875
#define FIRST_RETRY_MS		1000
#define MAX_RETRY_MS		32000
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
 * @forwarded: the port's forward entries have had it
 * @lasting: it was raised again soon after it was last sent
 * @doublings: of the hold-off that began at @sent_ms
 * @sent_ms: when it last went out, or 0
 */
struct fault {
	bool due;
	bool forwarded;
	bool lasting;
	unsigned int doublings;
	u64 sent_ms;
};

/* A port's automatic traps. The port's lock guards all below @work. */
struct steward_schedule {
	struct steward_port *port;
	struct delayed_work work;	/* moves things on, and is idle while nothing is due */

	struct steward_link_listener listener;
	bool link_changed;		/* since @work last looked */
	bool enabled;
	struct fault faults[STEWARD_AUTO_TRAPS];
	enum stage stage;		/* of the next trap to go */
	u64 resume_ms;			/* the end of the jitter, or of the pause before a retry */
	u64 spaced_ms;			/* when SubnetTimeout has passed since the last one */
	unsigned int retries;		/* attempts that have come to nothing */
	u32 sm_lid;			/* of the subnet manager that was probed */
};

static void run_now(struct steward_schedule *schedule)
{
	mod_delayed_work(steward_wq, &schedule->work, 0);
}

static bool sleep_until(struct steward_schedule *schedule, u64 when_ms)
{
	if (when_ms <= steward_now_ms())
		return false;
	/* A late timer would bunch nodes together again. */
	steward_work_towards(&schedule->work, when_ms);
	return true;
}

static void retry_later(struct steward_schedule *schedule)
{
	schedule->stage = STAGE_WAITING;
	schedule->resume_ms = steward_now_ms() +
			      steward_backoff_ms(FIRST_RETRY_MS, MAX_RETRY_MS, schedule->retries++);
	run_now(schedule);
}

static u32 hold_off_ms(const struct fault *fault)
{
	return steward_backoff_ms(HOLD_OFF_MS, MAX_HOLD_OFF_MS, fault->doublings);
}

/* The extra millisecond makes up for the part of one that had passed at @sent_ms. */
static u64 allowed_ms(const struct fault *fault)
{
	return fault->sent_ms ? fault->sent_ms + hold_off_ms(fault) + 1 : 0;
}

static struct fault *next_fault(struct steward_schedule *schedule)
{
	struct fault *fault, *next = NULL;

	for (fault = schedule->faults; fault < schedule->faults + STEWARD_AUTO_TRAPS; fault++) {
		if (fault->due && (!next || allowed_ms(fault) < allowed_ms(next)))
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
	fault->lasting = fault->sent_ms &&
			 steward_now_ms() < allowed_ms(fault) + hold_off_ms(fault);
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
static void trap_done(struct steward_trap *trap)
{
	if (trap->outcome == IB_STEWARD_TRAP_OUTCOME_FAILED)
		mark_due(trap->xact->port->trap->schedule, trap->context, true);
}

static void note_sent(struct steward_schedule *schedule, struct fault *fault,
		      const struct steward_link *link)
{
	unsigned int exponent = link->attr.subnet_timeout & SUBNET_TIMEOUT_MASK;
	u64 spacing_ms = div_u64(SUBNET_TIMEOUT_UNIT_NS << exponent, NSEC_PER_MSEC);

	fault->due = false;
	fault->sent_ms = steward_now_ms();
	fault->doublings = fault->lasting ? fault->doublings + 1 : 0;

	/* Both terms were rounded down. */
	schedule->spaced_ms = fault->sent_ms + spacing_ms + 2;
	schedule->stage = STAGE_WAITING;
	schedule->retries = 0;
	run_now(schedule);
}

/* Probes for the subnet manager or, if that has just been done, sends. */
static int probe_or_post(struct steward_schedule *schedule, struct fault *fault,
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
	if (!fault || steward_now_ms() < allowed_ms(fault))
		schedule->stage = STAGE_WAITING;
	if (!fault)
		return NULL;

	if (schedule->stage == STAGE_WAITING) {
		if (schedule->link_changed) {
			schedule->link_changed = false;
			schedule->resume_ms = 0;
			schedule->retries = 0;
		}
		if (sleep_until(schedule,
				max3(allowed_ms(fault), schedule->spaced_ms, schedule->resume_ms)))
			return NULL;
		schedule->stage = STAGE_JITTERING;
		schedule->resume_ms = steward_now_ms() + steward_jitter_ms(0, MAX_JITTER_MS);
	}
	return sleep_until(schedule, schedule->resume_ms) ? NULL : fault;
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

	err = steward_link_query(port, &link, NULL);

	mutex_lock(&port->lock);
	if (!err && fault->due)
		err = probe_or_post(schedule, fault, &link);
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

bool steward_trap_default_auto(void)
{
	return auto_trap;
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

/* A virtual function leaves its port's traps to the hypervisor, and RoCE has none. */
int steward_trap_check_auto(struct steward_port *port, struct steward_error *error)
{
	if (!steward_trap_get_auto(port) || READ_ONCE(port->smi_denied) ||
	    port->kind == IB_STEWARD_PORT_KIND_ROCE)
		return 0;
	return steward_port_able(port, IB_STEWARD_ABILITY_TRAP, NULL, error);
}

unsigned int steward_schedule_pending(struct steward_port *port)
{
	unsigned int i, pending = 0;

	lockdep_assert_held(&port->lock);
	for (i = 0; i < STEWARD_AUTO_TRAPS; i++)
		pending += port->trap->schedule->faults[i].due;
	return pending;
}

static void on_link_change(struct steward_link_listener *listener, unsigned int changes)
{
	struct steward_schedule *schedule =
		container_of(listener, struct steward_schedule, listener);

	if (!(changes & (STEWARD_LINK_ACTIVE | STEWARD_LINK_LID | STEWARD_LINK_SM |
			 STEWARD_LINK_REREGISTER)))
		return;
	schedule->link_changed = true;
	run_now(schedule);
}

int steward_schedule_add(struct steward_port *port)
{
	struct steward_schedule *schedule = kzalloc(sizeof(*schedule), GFP_KERNEL);

	if (!schedule)
		return -ENOMEM;
	schedule->port = port;
	schedule->enabled = auto_trap;
	INIT_DELAYED_WORK(&schedule->work, schedule_work_fn);
	schedule->listener.changed = on_link_change;
	port->trap->schedule = schedule;
	steward_link_listen(port, &schedule->listener);
	/* A reset of the adapter ends neither a hold-off nor the debt of a trap. */
	mutex_lock(&port->lock);
	if (steward_stash_take(port, "faults", schedule->faults, sizeof(schedule->faults)))
		run_now(schedule);
	mutex_unlock(&port->lock);
	return 0;
}

void steward_schedule_remove(struct steward_port *port)
{
	struct steward_schedule *schedule = port->trap->schedule;

	cancel_delayed_work_sync(&schedule->work);
	if (memchr_inv(schedule->faults, 0, sizeof(schedule->faults)))
		steward_stash_put(port, "faults", schedule->faults, sizeof(schedule->faults));
	kfree(schedule);
}
