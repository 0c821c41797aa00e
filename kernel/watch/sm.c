// SPDX-License-Identifier: GPL-2.0-only
/*
 * A subnet manager that is absent or busy is no fault of this node, and must not
 * drain a whole cluster. So a port is blamed only on proof that its own manager
 * is at work. That another port is active proves nothing: it may be on another
 * subnet.
 *
 * An active port asks its SA for a sign of life every few minutes, and for the
 * manager's GUID after each change. If it hears nothing, it has another port of
 * this host with the same manager ask too. If that one keeps getting answers,
 * this port's part of the fabric is cut off.
 *
 * A port in INIT or ARMED cannot ask the SA, but another port can ask its own
 * whether it knows this one. An SA answers only once the first sweep is over.
 * Failing that, the port sends an SMP to the manager that it was last told of.
 * A manager answers that in the middle of its first sweep too.
 */
#include <rdma/ib_smi.h>

#include "core/backoff.h"
#include "core/sa.h"
#include "private.h"

/* Nearly every port is active before the first question is due. */
#define WAITING_INTERVAL_MS	(60 * MSEC_PER_SEC)
#define MAX_INTERVAL_MS		(600 * MSEC_PER_SEC)
/* Far more than the largest subnets need. */
#define FIRST_SWEEP_MS		(1800 * MSEC_PER_SEC)

/* 16,000 ports ask 48 times a second, and a port that is cut off knows it in 10 minutes. */
#define ACTIVE_INTERVAL_MS	(295 * MSEC_PER_SEC)
#define SILENT_INTERVAL_MS	(60 * MSEC_PER_SEC)
#define WITNESS_INTERVAL_MS	(16 * MSEC_PER_SEC)
#define SILENCES_FOR_ABSENT	3
/* An SA that drops queries at random must not pass for a cut. */
#define WITNESSES_FOR_CUT	6
#define LOOKUP_INTERVAL_MS	(3600 * MSEC_PER_SEC)
/* After a change, each LID has its turn. */
#define TURN_MS			10
#define TURNS			16384

#define MANAGER_CHANGES	(STEWARD_LINK_DOWN | STEWARD_LINK_ACTIVE | STEWARD_LINK_SM | \
			 STEWARD_LINK_REREGISTER)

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
	if (steward_xact_submit(xact))
		return false;
	mutex_unlock(&xact->port->lock);
	wait_for_completion(&done);
	mutex_lock(&xact->port->lock);
	return !xact->result;
}

/* From here to any_other_port(), all need the lock of the port that asks. */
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
	xact->retries = 0;
	alive = ask(xact) && (xact->data[SM_INFO_STATE] & SM_STATE_MASK) == SM_STATE_MASTER;
	steward_xact_free(xact);
	return alive;
}

static struct steward_xact *begin_query(struct steward_port *port, unsigned int retries)
{
	struct steward_xact *xact;
	struct steward_addr sa;

	if (steward_addr_sa(port, steward_link_last(port), &sa, NULL))
		return NULL;
	xact = steward_xact_alloc(port, answered, NULL);
	if (IS_ERR(xact))
		return NULL;
	steward_xact_address(xact, &sa);
	xact->retries = retries;
	return xact;
}

static bool sa_answers(struct steward_port *port, unsigned int retries)
{
	struct steward_xact *xact = begin_query(port, retries);
	bool alive;

	if (!xact)
		return false;
	steward_sa_prepare_class_port_info(xact);
	alive = ask(xact);
	steward_xact_free(xact);
	return alive;
}

/* Returns the GUID of the port with @lid or @guid, or 0 if the SA does not give it. */
static u64 look_up(struct steward_port *port, u32 lid, u64 guid, unsigned int retries)
{
	struct steward_xact *xact = begin_query(port, retries);
	struct steward_node node = {};

	if (!xact)
		return 0;
	steward_sa_prepare_node(xact, lid, guid);
	steward_xact_set_key(xact, port->watch->peer.sa_key);
	if (ask(xact))
		steward_sa_read_node(xact, &node);
	steward_xact_free(xact);
	return node.guid;
}

/* Functions without error counters share a physical port, which asks for all of them. */
static bool asks_while_active(const struct steward_watch *watch)
{
	return watch->port->kind != IB_STEWARD_PORT_KIND_ROCE && watch->settings.peer_poll_ms &&
	       watch->sampler.pma_answered && steward_link_last(watch->port)->attr.sm_lid &&
	       steward_state_is_active(steward_watch_state(watch));
}

/* This and the next ask once, since another port may be waiting to be removed. */
static bool knows_port(struct steward_port *port, const u64 *guid)
{
	return *guid && look_up(port, 0, *guid, 0);
}

static bool hears_manager(struct steward_port *port, const u64 *guid)
{
	const struct steward_sm_probe *sm = &port->watch->sm;

	return sm->confirmed && sm->guid == *guid && asks_while_active(port->watch) &&
	       sa_answers(port, 0);
}

/* A port that is down or cut off is on the subnet of the manager's successor too. */
static bool follow_handover(struct steward_port *port, const u64 *from_and_to)
{
	struct steward_sm_probe *sm = &port->watch->sm;

	if (sm->guid == from_and_to[0] && (!sm->confirmed || sm->silences)) {
		sm->guid = from_and_to[1];
		sm->confirmed = false;
	}
	return false;
}

/* Lets go of the lock of @port, and calls @test under that of each other until it holds. */
static bool any_other_port(struct steward_port *port,
			   bool (*test)(struct steward_port *other, const u64 *guids),
			   const u64 *guids)
{
	struct steward_port *other;
	bool found = false;
	unsigned long id;

	mutex_unlock(&port->lock);
	for (id = 0; !found && !steward_port_dead(port); id++) {
		other = steward_port_get_next(&id);
		if (!other)
			break;
		if (other != port && other->kind == port->kind && steward_port_is_watched(other)) {
			mutex_lock(&other->lock);
			found = test(other, guids);
			mutex_unlock(&other->lock);
		}
		steward_port_put(other);
	}
	mutex_lock(&port->lock);
	return found;
}

static void ask_again_in(struct steward_sm_probe *sm, u32 ms)
{
	sm->due_ms = steward_now_ms() + steward_jitter_ms(ms, ms + ms / 4);
}

static void note_answer(struct steward_sm_answers *answers, bool came)
{
	answers->last_ms = came ? steward_now_ms() : 0;
	if (!came || !answers->first_ms)
		answers->first_ms = answers->last_ms;
}

static void probe_waiting(struct steward_port *port, struct steward_sm_probe *sm)
{
	u64 guid = steward_link_guid(steward_link_last(port));
	unsigned int epoch = sm->epoch;
	bool swept = any_other_port(port, knows_port, &guid);
	bool alive = swept || master_answers(port);

	if (sm->epoch != epoch)
		return;
	note_answer(&sm->alive, alive);
	note_answer(&sm->swept, swept);
	sm->silences = alive ? 0 : sm->silences + 1;
	ask_again_in(sm, steward_backoff_ms(WAITING_INTERVAL_MS, MAX_INTERVAL_MS, sm->silences));
}

static void identify(struct steward_port *port, struct steward_sm_probe *sm)
{
	unsigned int epoch = sm->epoch;
	u64 guids[] = { sm->guid, 0 };
	bool same_subnet;

	sm->lookup_due_ms = steward_now_ms() + LOOKUP_INTERVAL_MS;
	guids[1] = look_up(port, steward_link_last(port)->attr.sm_lid, 0, STEWARD_XACT_RETRIES);
	if (!guids[1] || sm->epoch != epoch)
		return;

	same_subnet = sm->stayed_active;
	sm->guid = guids[1];
	sm->confirmed = true;
	sm->stayed_active = true;
	if (guids[0] == guids[1])
		return;
	if (same_subnet && guids[0])
		any_other_port(port, follow_handover, guids);
	steward_evidence_changed();
}

static void probe_active(struct steward_port *port, struct steward_sm_probe *sm)
{
	unsigned int epoch = sm->epoch;
	bool alive = sa_answers(port, STEWARD_XACT_RETRIES);
	u64 guid = sm->guid;
	bool witnessed = !alive && guid && any_other_port(port, hears_manager, &guid);

	if (sm->epoch != epoch)
		return;
	sm->silences = alive ? 0 : sm->silences + 1;
	sm->witnessed = witnessed ? sm->witnessed + 1 : 0;
	if (witnessed)
		ask_again_in(sm, WITNESS_INTERVAL_MS);
	else if (!alive && sm->silences < SILENCES_FOR_ABSENT)
		ask_again_in(sm, SILENT_INTERVAL_MS);
	else
		ask_again_in(sm, ACTIVE_INTERVAL_MS);
	if (alive && !sm->confirmed && steward_now_ms() >= sm->lookup_due_ms)
		identify(port, sm);
}

static void probe_work(struct work_struct *work)
{
	struct steward_watch *watch = container_of(work, struct steward_watch, sm.work);
	struct steward_port *port = watch->port;

	mutex_lock(&port->lock);
	if (watch->sm.waiting_ms)
		probe_waiting(port, &watch->sm);
	else if (asks_while_active(watch))
		probe_active(port, &watch->sm);
	mutex_unlock(&port->lock);
}

static void start_afresh(struct steward_watch *watch)
{
	u32 turn = steward_link_last(watch->port)->attr.lid % TURNS;
	struct steward_sm_probe *sm = &watch->sm;

	sm->epoch++;
	sm->silences = 0;
	sm->witnessed = 0;
	sm->alive = (struct steward_sm_answers) {};
	sm->swept = sm->alive;
	sm->lookup_due_ms = 0;
	if (sm->waiting_ms)
		ask_again_in(sm, WAITING_INTERVAL_MS);
	else
		sm->due_ms = steward_now_ms() + turn * TURN_MS;
}

static void link_changed(struct steward_link_listener *listener, unsigned int changes)
{
	struct steward_watch *watch = container_of(listener, struct steward_watch, sm.listener);

	if (!(changes & MANAGER_CHANGES))
		return;
	watch->sm.confirmed = false;
	if (changes & STEWARD_LINK_DOWN)
		watch->sm.stayed_active = false;
	start_afresh(watch);
}

void steward_sm_probe_init(struct steward_watch *watch)
{
	INIT_WORK(&watch->sm.work, probe_work);
	watch->sm.listener.changed = link_changed;
	mutex_lock(&watch->port->lock);
	start_afresh(watch);
	mutex_unlock(&watch->port->lock);
	steward_link_listen(watch->port, &watch->sm.listener);
}

void steward_sm_probe_poll(struct steward_watch *watch)
{
	enum ib_port_state state = steward_watch_state(watch);
	bool waiting = state == IB_PORT_INIT || state == IB_PORT_ARMED;
	struct steward_sm_probe *sm = &watch->sm;
	bool wanted;

	lockdep_assert_held(&watch->port->lock);
	if (waiting != !!sm->waiting_ms) {
		sm->waiting_ms = waiting ? watch->polled_ms : 0;
		start_afresh(watch);
	}
	/* It may have come up on another subnet, and is not allowed to find out. */
	if (steward_state_is_active(state) && !sm->stayed_active && !watch->settings.peer_poll_ms)
		sm->guid = 0;
	if (waiting)
		wanted = watch->settings.activation_s && steward_watch_in_use(watch);
	else
		wanted = asks_while_active(watch);
	if (!wanted || watch->polled_ms < sm->due_ms)
		return;
	/* Until the work says when. */
	sm->due_ms = watch->polled_ms + MAX_INTERVAL_MS;
	queue_work(steward_slow_wq, &sm->work);
}

void steward_watch_get_manager(struct steward_port *port, u64 *guid, bool *confirmed)
{
	mutex_lock(&port->lock);
	*guid = port->watch->sm.guid;
	*confirmed = port->watch->sm.confirmed;
	mutex_unlock(&port->lock);
}

bool steward_sm_is_alive(const struct steward_watch *watch)
{
	return watch->settings.assume_sm || watch->sm.alive.last_ms;
}

/* Counted between answers, so that a manager that has just come back has time to sweep. */
bool steward_sm_is_overdue(const struct steward_watch *watch)
{
	u64 allowed_ms = (u64)watch->settings.activation_s * MSEC_PER_SEC;
	const struct steward_sm_probe *sm = &watch->sm;

	if (!sm->waiting_ms || !allowed_ms)
		return false;
	if (watch->settings.assume_sm)
		return steward_now_ms() - sm->waiting_ms >= allowed_ms;
	return sm->swept.last_ms - sm->swept.first_ms >= allowed_ms ||
	       sm->alive.last_ms - sm->alive.first_ms >= allowed_ms + FIRST_SWEEP_MS;
}

bool steward_sm_is_silent(const struct steward_watch *watch)
{
	return asks_while_active(watch) && watch->sm.silences >= SILENCES_FOR_ABSENT;
}

bool steward_sm_is_cut_off(const struct steward_watch *watch)
{
	return asks_while_active(watch) && watch->sm.witnessed >= WITNESSES_FOR_CUT;
}
