// SPDX-License-Identifier: GPL-2.0-only
/*
 * A port in INIT or ARMED is at fault only if its own subnet has a live manager.
 * It cannot ask the SA, but it can send an SMP to the manager that it was last
 * told of, and another port of this host can ask its SA whether it knows this
 * one. That another port is active proves nothing: it may be on another subnet.
 */
#include <rdma/ib_smi.h>

#include "core/backoff.h"
#include "core/sa.h"
#include "private.h"

/* Nearly every port is active before the first question is due. */
#define INTERVAL_MS		(60 * MSEC_PER_SEC)
#define MAX_INTERVAL_MS		(600 * MSEC_PER_SEC)

#define SM_INFO_STATE		20
#define SM_STATE_MASK		0xf
#define SM_STATE_MASTER		3

static void answered(struct steward_xact *xact)
{
	complete(xact->context);
}

/* Lets go of the port's lock while it waits. Returns whether a good answer came. */
static bool ask(struct steward_xact *xact)
{
	DECLARE_COMPLETION_ONSTACK(done);

	xact->context = &done;
	/* Once, since a port that is being removed waits for this. */
	xact->retries = 0;
	if (steward_xact_submit(xact))
		return false;
	mutex_unlock(&xact->port->lock);
	wait_for_completion(&done);
	mutex_lock(&xact->port->lock);
	return !xact->result;
}

/* This and the next need the port's lock. */
static bool master_answers(struct steward_port *port)
{
	struct steward_link link = *steward_link_last(port);
	struct steward_xact *xact;
	struct steward_addr sm;
	bool alive;

	/* SMPs pass in any state, once the port has its LIDs. */
	link.attr.state = IB_PORT_ACTIVE;
	if (port->wire != STEWARD_WIRE_IB || !port->agents[STEWARD_CLASS_SM] ||
	    steward_addr_sm(port, &link, &sm, NULL))
		return false;
	xact = steward_xact_alloc(port, answered, NULL);
	if (IS_ERR(xact))
		return false;

	steward_xact_address(xact, &sm);
	steward_xact_prepare(xact, STEWARD_CLASS_SM, IB_MGMT_METHOD_GET,
			     be16_to_cpu(IB_SMP_ATTR_SM_INFO), 0, 0);
	alive = ask(xact) && (xact->data[SM_INFO_STATE] & SM_STATE_MASK) == SM_STATE_MASTER;
	steward_xact_free(xact);
	return alive;
}

static bool sa_knows(struct steward_port *port, u64 guid)
{
	struct steward_xact *xact;
	struct steward_addr sa;
	bool known;

	if (!guid || steward_addr_sa(port, steward_link_last(port), &sa, NULL))
		return false;
	xact = steward_xact_alloc(port, answered, NULL);
	if (IS_ERR(xact))
		return false;

	steward_xact_address(xact, &sa);
	steward_sa_prepare_node(xact, 0, guid);
	known = ask(xact);
	steward_xact_free(xact);
	return known;
}

static bool another_port_knows(struct steward_port *port, u64 guid)
{
	struct steward_port *other;
	bool known = false;
	unsigned long id;

	for (id = 0; !known && !steward_port_dead(port); id++) {
		other = steward_port_get_next(&id);
		if (!other)
			break;
		if (other != port && other->kind == port->kind) {
			mutex_lock(&other->lock);
			known = sa_knows(other, guid);
			mutex_unlock(&other->lock);
		}
		steward_port_put(other);
	}
	return known;
}

void steward_sm_probe_work(struct work_struct *work)
{
	struct steward_watch *watch = container_of(work, struct steward_watch, sm.work);
	struct steward_sm_probe *sm = &watch->sm;
	struct steward_port *port = watch->port;
	u64 guid, waiting_ms;
	bool alive;

	mutex_lock(&port->lock);
	waiting_ms = sm->waiting_ms;
	guid = steward_link_guid(steward_link_last(port));
	alive = master_answers(port);
	mutex_unlock(&port->lock);

	alive = alive || another_port_knows(port, guid);

	mutex_lock(&port->lock);
	if (sm->waiting_ms == waiting_ms) {
		sm->last_answer_ms = alive ? steward_now_ms() : 0;
		if (!alive || !sm->first_answer_ms)
			sm->first_answer_ms = sm->last_answer_ms;
		sm->silences = alive ? 0 : sm->silences + 1;
	}
	mutex_unlock(&port->lock);
}

void steward_sm_probe_poll(struct steward_watch *watch)
{
	enum ib_port_state state = steward_watch_state(watch);
	struct steward_sm_probe *sm = &watch->sm;
	u64 now_ms = watch->polled_ms;
	u32 interval_ms;

	lockdep_assert_held(&watch->port->lock);
	if (state != IB_PORT_INIT && state != IB_PORT_ARMED) {
		sm->waiting_ms = 0;
		sm->silences = 0;
		sm->first_answer_ms = 0;
		sm->last_answer_ms = 0;
		return;
	}
	if (!sm->waiting_ms)
		sm->waiting_ms = now_ms;
	else if (now_ms < sm->due_ms)
		return;
	else if (watch->settings.activation_s && steward_watch_in_use(watch))
		queue_work(steward_slow_wq, &sm->work);

	interval_ms = steward_backoff_ms(INTERVAL_MS, MAX_INTERVAL_MS, sm->silences);
	sm->due_ms = now_ms + steward_jitter_ms(interval_ms, interval_ms + interval_ms / 4);
}

bool steward_sm_is_alive(const struct steward_watch *watch)
{
	return watch->settings.assume_sm || watch->sm.last_answer_ms;
}

/* Counted between answers, so that a manager that has just come back has time to sweep. */
bool steward_sm_is_overdue(const struct steward_watch *watch)
{
	const struct steward_sm_probe *sm = &watch->sm;
	u64 alive_ms = sm->last_answer_ms - sm->first_answer_ms;

	if (!sm->waiting_ms || !watch->settings.activation_s)
		return false;
	if (watch->settings.assume_sm)
		alive_ms = steward_now_ms() - sm->waiting_ms;
	return alive_ms >= watch->settings.activation_s * MSEC_PER_SEC;
}
