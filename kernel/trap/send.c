// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trap is posted once and never retried: most drivers swallow TrapRepress, so
 * silence is no sign of loss, and every retry would be a duplicate.
 */
#include <linux/slab.h>
#include <rdma/ib_smi.h>

#include "core/budget.h"
#include "core/event.h"
#include "send.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/*
 * Only forced traps get this far. Past the first limit they do not wait for a
 * TrapRepress; the second bounds what a stalled send queue can pile up.
 */
#define MAX_LISTENING	64
#define MAX_IN_FLIGHT	1024

/* As long as hfi1's own traps: a whole InfiniBand MAD. */
#define OPA_TRAP_DATA_LEN \
	(IB_MGMT_MAD_SIZE - steward_framings[STEWARD_WIRE_OPA][STEWARD_CLASS_SM].data_offset)

struct steward_trap *steward_trap_alloc(const struct steward_trap_request *request)
{
	struct steward_trap *trap = kzalloc(sizeof(*trap), GFP_KERNEL);

	if (trap && request)
		trap->request = *request;
	return trap;
}

void steward_trap_free(struct steward_trap *trap)
{
	kfree_sensitive(trap);
}

static size_t notice_len(const struct steward_port *port)
{
	return port->wire == STEWARD_WIRE_OPA ? STEWARD_NOTICE_OPA_SIZE : STEWARD_NOTICE_SMP_SIZE;
}

void steward_trap_describe(const struct steward_trap *trap, struct steward_record *details)
{
	steward_record_init(details, &steward_trap_event_schema);
	steward_record_set(details, IB_STEWARD_A_TRAP_EVENT_EVENT, IB_STEWARD_TRAP_EVENT_TYPE_TRAP);
	steward_record_set(details, IB_STEWARD_A_TRAP_EVENT_OUTCOME, trap->outcome);
	steward_record_set(details, IB_STEWARD_A_TRAP_EVENT_SM_LID, trap->sm.lid);
	steward_record_set(details, IB_STEWARD_A_TRAP_EVENT_AUTOMATIC, trap->automatic);
	steward_record_set(details, IB_STEWARD_A_TRAP_EVENT_FORCED, trap->request.force);
	if (trap->outcome == IB_STEWARD_TRAP_OUTCOME_FAILED)
		steward_record_set_text(details, IB_STEWARD_A_TRAP_EVENT_REASON,
					trap->failure.text);
}

static noinline_for_stack void note_outcome(struct steward_port *port, struct steward_trap *trap)
{
	const struct steward_record *notice = &trap->request.notice;
	struct steward_record details;

	if (trap->outcome == IB_STEWARD_TRAP_OUTCOME_FAILED)
		steward_port_log(warn, port, "trap %s failed: %s",
				 steward_notice_kind_of(notice)->name, trap->failure.text);
	port->trap->outcomes[trap->outcome]++;
	trace_ib_steward_trap(port, trap, steward_name_of(steward_trap_outcomes, trap->outcome));
	steward_trap_describe(trap, &details);
	steward_event_record(port, &details, notice);
}

static enum ib_steward_trap_outcome outcome_of(const struct steward_xact *xact)
{
	switch (xact->result) {
	case 0:
		return xact->timeout_ms ? IB_STEWARD_TRAP_OUTCOME_REPRESSED :
					  IB_STEWARD_TRAP_OUTCOME_UNCONFIRMED;
	case -ETIMEDOUT:
	case -EBADMSG:
	case -ECANCELED:
	case -ENODEV:
		return IB_STEWARD_TRAP_OUTCOME_UNCONFIRMED;
	default:
		return IB_STEWARD_TRAP_OUTCOME_FAILED;
	}
}

static void trap_done(struct steward_xact *xact)
{
	struct steward_trap *trap = xact->context;
	struct steward_port *port = xact->port;

	port->trap->in_flight--;
	if (xact->timeout_ms)
		port->trap->listening--;
	trap->outcome = outcome_of(xact);
	if (trap->outcome == IB_STEWARD_TRAP_OUTCOME_FAILED)
		steward_xact_explain(xact->result, xact->status, &trap->failure);
	note_outcome(port, trap);
	if (trap->done)
		trap->done(trap);
	steward_trap_free(trap);
	steward_xact_free(xact);
}

static struct steward_repeats *repeats_of(struct steward_port *port,
					  const struct steward_trap *trap)
{
	u64 number = steward_record_get(&trap->request.notice, IB_STEWARD_A_NOTICE_TRAP);

	if (number >= STEWARD_TRAP_LINK_INTEGRITY && number <= STEWARD_TRAP_WATCHDOG)
		return &port->trap->repeats.link;
	return &port->trap->repeats.other;
}

static u32 repeat_id(const struct steward_port *port, const struct steward_trap *trap)
{
	return steward_repeat_id(trap->bytes, notice_len(port));
}

int steward_trap_admit(struct steward_port *port, const struct steward_trap *trap,
		       struct steward_error *error)
{
	u32 wait_ms;

	if (trap->request.force) {
		if (port->trap->in_flight < MAX_IN_FLIGHT)
			return 0;
		return steward_fail(error, -EBUSY, "%u traps are still waiting to leave the port",
				    MAX_IN_FLIGHT);
	}

	wait_ms = steward_repeat_wait_ms(repeats_of(port, trap), repeat_id(port, trap),
					 trap->automatic);
	if (wait_ms)
		return steward_fail(error, -EBUSY,
				    "this trap repeats too often (%u in %u s); wait %u s, or use force",
				    STEWARD_REPEAT_LIMIT, STEWARD_REPEAT_WINDOW_S,
				    DIV_ROUND_UP(wait_ms, 1000));
	wait_ms = steward_budget_wait_ms(port, trap->automatic);
	if (wait_ms)
		return steward_fail(error, -EBUSY,
				    "the port has spent its trap budget (%u at once, then one per %u s); wait %u s, or use force",
				    STEWARD_BUDGET_BURST, STEWARD_BUDGET_REFILL_S,
				    DIV_ROUND_UP(wait_ms, 1000));
	return 0;
}

static int submit_trap(struct steward_port *port, struct steward_trap *trap)
{
	struct steward_xact *xact = steward_xact_alloc(port, trap_done, trap);
	u8 *data;
	int err;

	if (IS_ERR(xact))
		return PTR_ERR(xact);

	xact->retries = 0;
	xact->timeout_ms = trap->request.timeout_ms ?: STEWARD_XACT_TIMEOUT_MS;
	if (trap->request.no_wait ||
	    (trap->request.force && port->trap->listening >= MAX_LISTENING))
		xact->timeout_ms = 0;
	steward_xact_address(xact, &trap->sm);
	data = steward_xact_prepare(xact, STEWARD_CLASS_SM, IB_MGMT_METHOD_TRAP,
				    be16_to_cpu(IB_SMP_ATTR_NOTICE), 0, OPA_TRAP_DATA_LEN);
	memcpy(data, trap->bytes, notice_len(port));

	err = steward_xact_submit(xact);
	if (err) {
		steward_xact_free(xact);
		return err;
	}
	trap->xact = xact;
	return 0;
}

int steward_trap_post(struct steward_port *port, struct steward_trap *trap,
		      struct steward_error *error)
{
	struct steward_trap_port *state = port->trap;
	int err;

	lockdep_assert_held(&port->lock);

	err = steward_trap_admit(port, trap, error);
	if (err) {
		state->refused += !trap->automatic;
		trace_ib_steward_trap(port, trap, "refused");
		return err;
	}
	err = submit_trap(port, trap);
	if (err) {
		trap->outcome = IB_STEWARD_TRAP_OUTCOME_FAILED;
		steward_xact_explain(err, 0, &trap->failure);
		note_outcome(port, trap);
		return steward_fail(error, err, "%s", trap->failure.text);
	}

	/* Forced traps count as well, or an unforced one could be the one too many. */
	steward_repeat_count(repeats_of(port, trap), repeat_id(port, trap));
	steward_budget_spend(port, trap->automatic);
	state->in_flight++;
	state->listening += !!trap->xact->timeout_ms;
	state->sent++;
	state->automatic += trap->automatic;
	state->forced += trap->request.force;
	trace_ib_steward_trap(port, trap, "posted");
	return 0;
}
