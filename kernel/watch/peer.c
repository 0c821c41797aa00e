// SPDX-License-Identifier: GPL-2.0-only
/*
 * The far end of the cable. Errors are counted by the receiver, so what this
 * port sends badly shows only there. The SA says which port that is, and its
 * performance agent gives the counters. This port's own agent is asked in the
 * same way, since firmware has counters that the driver's call lacks.
 *
 * A round is a chain of steps on one transaction: a look-up, or the reading of
 * one agent. Everything here needs the port's lock.
 */
#include <rdma/ib_sa.h>

#include "core/backoff.h"
#include "core/event.h"
#include "core/sa.h"
#include "mad/perf.h"
#include "mad/sa.h"
#include "private.h"

/* Each LID has its turn, so however many ports come up at once, the SA sees 200 a second. */
#define TURN_MS			5
#define SETTLE_MS		1000
#define FIRST_RETRY_MS		(10 * MSEC_PER_SEC)
#define MAX_RETRY_MS		(600 * MSEC_PER_SEC)
/* A switch may be renamed without any sign at this port. */
#define LOOKUP_INTERVAL_MS	(3600 * MSEC_PER_SEC)

/* After any of these, the far end may be another port or have another LID. */
#define ADDRESS_CHANGES	(STEWARD_LINK_DOWN | STEWARD_LINK_ACTIVE | STEWARD_LINK_LID | \
			 STEWARD_LINK_SM | STEWARD_LINK_REREGISTER | STEWARD_LINK_PKEY)

static u64 after_about(u32 ms)
{
	return steward_now_ms() + steward_jitter_ms(ms - ms / 10, ms + ms / 10);
}

static u64 after_failure(const struct steward_watch *watch, unsigned int *failures)
{
	u32 pause_ms = steward_backoff_ms(FIRST_RETRY_MS, MAX_RETRY_MS, (*failures)++);

	return after_about(max(pause_ms, watch->settings.peer_poll_ms));
}

/* A virtual function leaves the cable to its physical one, or each would ask the switch. */
static bool is_supported(const struct steward_watch *watch)
{
	return watch->port->kind == IB_STEWARD_PORT_KIND_INFINIBAND && watch->port->num &&
	       watch->near.has_pma;
}

static bool is_wanted(const struct steward_watch *watch)
{
	return watch->settings.peer_poll_ms && steward_watch_in_use(watch);
}

static bool can_ask(const struct steward_watch *watch)
{
	return is_supported(watch) && is_wanted(watch) && watch->sampler.pma_answered &&
	       steward_state_is_active(steward_watch_state(watch));
}

enum ib_steward_peer_state steward_peer_state(const struct steward_watch *watch)
{
	if (!is_supported(watch))
		return IB_STEWARD_PEER_STATE_UNSUPPORTED;
	if (!is_wanted(watch))
		return IB_STEWARD_PEER_STATE_OFF;
	return can_ask(watch) ? watch->peer.state : IB_STEWARD_PEER_STATE_WAITING;
}

static u64 next_round_ms(const struct steward_peer *peer)
{
	return min3(peer->lookup_due_ms, peer->own.due_ms,
		    peer->addressed ? peer->far.due_ms : U64_MAX);
}

static void end_round(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	steward_xact_free(peer->xact);
	peer->xact = NULL;
	if (!steward_port_dead(watch->port))
		steward_work_at(&peer->work, next_round_ms(peer));
}

static void step_done(struct steward_xact *xact)
{
	struct steward_watch *watch = xact->context;

	if (watch->peer.then && !steward_port_dead(watch->port))
		watch->peer.then(watch);
	else
		end_round(watch);
}

static void send(struct steward_watch *watch, void (*then)(struct steward_watch *watch))
{
	struct steward_xact *xact = watch->peer.xact;
	int err;

	watch->peer.then = then;
	err = steward_xact_submit(xact);
	if (err) {
		xact->result = err;
		then(watch);
	}
}

/* Reading an agent */

static void take_far_reading(struct steward_watch *watch)
{
	const struct steward_perf_reading *reading = &watch->peer.far.reading;
	u64 gap_ms = steward_now_ms() - watch->peer.read_ms;
	struct steward_sample sample = {};
	struct steward_counter *counter;

	steward_for_each_counter(&watch->far, counter) {
		int id = steward_counter_perf(counter->place);

		/* Errors of an unknown age must not count as a burst. */
		if (gap_ms > max_t(u64, watch->settings.window_s * MSEC_PER_SEC,
				   2 * watch->settings.peer_poll_ms))
			counter->known = false;
		if (id < 0 || !reading->bits[id])
			continue;
		sample.values[counter->id] = reading->values[id];
		sample.read |= BIT(counter->id);
		if (reading->bits[id] == 64)
			sample.wide |= BIT(counter->id);
	}
	watch->peer.read_ms = steward_now_ms();
	steward_counters_update(watch, &watch->far, &sample);
}

static void end_reading(struct steward_watch *watch, int err)
{
	struct steward_peer *peer = &watch->peer;
	struct steward_agent *agent = peer->agent;

	if (err) {
		agent->reading = (struct steward_perf_reading) {};
		agent->has_capabilities = false;
		agent->due_ms = after_failure(watch, &agent->failures);
	} else {
		agent->reading = peer->reading;
		agent->failures = 0;
		agent->due_ms = after_about(watch->settings.peer_poll_ms);
	}

	if (agent == &peer->own) {
		peer->widened = peer->stuck;
	} else if (err) {
		peer->state = IB_STEWARD_PEER_STATE_SILENT;
		/* It may have another LID by now. */
		if (!peer->lookup_failures)
			peer->lookup_due_ms = agent->due_ms;
	} else {
		peer->state = IB_STEWARD_PEER_STATE_OK;
		take_far_reading(watch);
	}
	end_round(watch);
}

static void get(struct steward_watch *watch, u16 attribute,
		void (*then)(struct steward_watch *watch))
{
	u8 *data = steward_xact_prepare(watch->peer.xact, STEWARD_CLASS_PERF, IB_MGMT_METHOD_GET,
					attribute, 0, 0);

	if (attribute != STEWARD_PERF_CLASS_PORT_INFO)
		steward_perf_select(data, watch->peer.agent->port);
	send(watch, then);
}

static u16 speed_of(const struct steward_watch *watch)
{
	return steward_link_rate(steward_link_last(watch->port)).speed;
}

/* The other counters are good without this one. */
static void got_fec(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (!peer->xact->result)
		steward_perf_decode_fec(speed_of(watch), peer->xact->data, &peer->reading);
	else if (peer->xact->result == -EREMOTEIO)
		peer->agent->capabilities &= ~STEWARD_PERF_CAP_RS_FEC;
	end_reading(watch, 0);
}

static void got_counters(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	u32 capabilities = peer->agent->capabilities;
	u16 attribute = steward_perf_error_attribute(capabilities);

	if (peer->xact->result == -EREMOTEIO && attribute != STEWARD_PERF_PORT_COUNTERS) {
		peer->agent->capabilities &= ~STEWARD_PERF_CAP_EXT_ERRORS;
		return get(watch, STEWARD_PERF_PORT_COUNTERS, got_counters);
	}
	if (peer->xact->result)
		return end_reading(watch, peer->xact->result);

	steward_perf_decode(attribute, capabilities, peer->xact->data, &peer->reading);
	if (steward_perf_has_fec(capabilities, speed_of(watch)))
		return get(watch, STEWARD_PERF_EXTENDED_SPEEDS, got_fec);
	end_reading(watch, 0);
}

static void got_capabilities(struct steward_watch *watch)
{
	const struct steward_xact *xact = watch->peer.xact;
	struct steward_agent *agent = watch->peer.agent;

	if (xact->result && xact->result != -EREMOTEIO)
		return end_reading(watch, xact->result);

	agent->has_capabilities = true;
	agent->capabilities = xact->result ? 0 : steward_perf_capabilities(xact->data);
	get(watch, steward_perf_error_attribute(agent->capabilities), got_counters);
}

static void read_agent(struct steward_watch *watch, struct steward_agent *agent)
{
	watch->peer.agent = agent;
	watch->peer.reading = (struct steward_perf_reading) {};
	steward_xact_address(watch->peer.xact, &agent->addr);
	if (agent->has_capabilities)
		get(watch, steward_perf_error_attribute(agent->capabilities), got_counters);
	else
		get(watch, STEWARD_PERF_CLASS_PORT_INFO, got_capabilities);
}

static void read_own_agent(struct steward_watch *watch)
{
	const struct steward_link *link = steward_link_last(watch->port);
	struct steward_peer *peer = &watch->peer;
	int err;

	peer->stuck = steward_counters_stuck(&watch->near);
	peer->agent = &peer->own;
	peer->own.port = watch->port->num;
	err = steward_addr_node(watch->port, link, STEWARD_CLASS_PERF, link->attr.lid, 0,
				&peer->own.addr, NULL);
	if (err)
		end_reading(watch, err);
	else
		read_agent(watch, &peer->own);
}

/*
 * Adds to the driver's @sample what only this port's firmware has: FEC blocks,
 * and the 64-bit twin of each counter that was stuck when firmware was asked.
 */
void steward_peer_complete_sample(const struct steward_watch *watch, struct steward_sample *sample)
{
	const struct steward_perf_reading *reading = &watch->peer.own.reading;
	const struct steward_counter *counter;

	steward_for_each_counter(&watch->near, counter) {
		int id = steward_counter_perf(counter->place);
		unsigned long bit = BIT(counter->id);

		if (id < 0 || !reading->bits[id])
			continue;
		if (counter->place->source == STEWARD_SOURCE_FEC)
			sample->read |= bit;
		else if ((watch->peer.widened & sample->read & bit) && reading->bits[id] == 64 &&
			 sample->values[counter->id] == steward_bits_max(counter->place->bits))
			sample->wide |= bit;
		else
			continue;
		sample->values[counter->id] = reading->values[id];
	}
}

/* Looking the far end up */

void steward_peer_name_in_event(const struct steward_watch *watch, struct steward_record *event)
{
	const struct steward_peer_id *id = &watch->peer.id;

	if (!id->guid)
		return;
	steward_record_set_text(event, IB_STEWARD_A_WATCH_EVENT_PEER, id->description);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_PEER_GUID, id->guid);
	steward_record_set(event, IB_STEWARD_A_WATCH_EVENT_PEER_PORT, id->port);
}

static noinline_for_stack void announce_move(struct steward_watch *watch)
{
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   IB_STEWARD_WATCH_EVENT_KIND_PEER_CHANGE);
	steward_peer_name_in_event(watch, &event);
	steward_event_record(watch->port, &event, NULL);
}

static void end_lookup(struct steward_watch *watch, int err)
{
	struct steward_peer *peer = &watch->peer;

	if (!err) {
		peer->addressed = true;
		peer->lookup_failures = 0;
		peer->lookup_due_ms = after_about(LOOKUP_INTERVAL_MS);
		return end_round(watch);
	}

	/* A silent SA takes nothing from an address that nothing has put in doubt. */
	if (err == -ENOENT || err == -ENOKEY) {
		peer->addressed = false;
		peer->state = IB_STEWARD_PEER_STATE_HIDDEN;
	} else if (!peer->addressed) {
		peer->state = IB_STEWARD_PEER_STATE_NO_SA;
	}
	peer->lookup_due_ms = after_failure(watch, &peer->lookup_failures);
	end_round(watch);
}

static void ask_sa(struct steward_watch *watch, void (*then)(struct steward_watch *watch))
{
	steward_xact_set_key(watch->peer.xact, watch->peer.sa_key);
	send(watch, then);
}

static void ask_for_port_record(struct steward_watch *watch, u16 lid, u8 port,
				void (*then)(struct steward_watch *watch))
{
	u64 components = STEWARD_PORT_RECORD_BY_PORT | STEWARD_PORT_RECORD_BY_OPTIONS;
	struct steward_port_record *record;

	record = (void *)steward_sa_prepare_query(watch->peer.xact, IB_MGMT_METHOD_GET,
						  IB_SA_ATTR_PORT_INFO_REC, components,
						  sizeof(*record));
	record->lid = cpu_to_be16(lid);
	record->port = port;
	record->options = STEWARD_PORT_RECORD_TRUE_SPEEDS;
	ask_sa(watch, then);
}

static void got_path(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	int err;

	err = steward_addr_node(watch->port, steward_link_last(watch->port), STEWARD_CLASS_PERF,
				peer->id.lid, 0, &peer->far.addr, NULL) ?:
	      steward_sa_read_path(peer->xact, &peer->far.addr);
	end_lookup(watch, err);
}

/* On another service level than the path's, a MAD can deadlock some routings. */
static void ask_for_path(struct steward_watch *watch)
{
	steward_sa_prepare_path(watch->peer.xact, steward_link_last(watch->port), NULL,
				watch->peer.id.lid, 0);
	ask_sa(watch, got_path);
}

static void got_own_port(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	const struct steward_port_record *record = (const void *)peer->xact->data;
	struct steward_port_info info;

	if (peer->xact->result)
		return end_lookup(watch, steward_sa_result(peer->xact));

	steward_port_record_decode(record, steward_port_record_capabilities(record), &info);
	peer->enabled = steward_rate_best(info.enabled, peer->far_enabled);
	ask_for_path(watch);
}

static void got_far_port(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	const struct steward_port_record *record = (const void *)peer->xact->data;
	struct steward_port_info info;

	if (peer->xact->result)
		return end_lookup(watch, steward_sa_result(peer->xact));

	steward_port_record_decode(record, peer->switch_capabilities ?:
					   steward_port_record_capabilities(record), &info);
	peer->far_enabled = info.enabled;
	ask_for_port_record(watch, steward_link_last(watch->port)->attr.lid, watch->port->num,
			    got_own_port);
}

static void got_switch_port_0(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (peer->xact->result)
		return end_lookup(watch, steward_sa_result(peer->xact));

	peer->switch_capabilities =
		steward_port_record_capabilities((const void *)peer->xact->data);
	ask_for_port_record(watch, peer->id.lid, peer->id.port, got_far_port);
}

static void got_node(struct steward_watch *watch)
{
	const struct steward_layout *layout = &steward_node_records[STEWARD_WIRE_IB].layout;
	struct steward_peer *peer = &watch->peer;
	struct steward_peer_id old = peer->id, *id = &peer->id;
	const u8 *record = peer->xact->data;
	u16 description_at;

	if (peer->xact->result)
		return end_lookup(watch, steward_sa_result(peer->xact));

	id->guid = steward_layout_get(layout, record, IB_STEWARD_A_NODE_NODE_GUID);
	id->lid = peer->to_lid;
	id->port = peer->to_port;
	description_at = steward_layout_find(layout, IB_STEWARD_A_NODE_DESCRIPTION)->offset;
	memcpy(id->description, record + description_at / BITS_PER_BYTE,
	       sizeof(id->description) - 1);

	if (id->lid != old.lid)
		peer->addressed = false;
	peer->far.port = id->port;
	if (old.guid && (id->guid != old.guid || id->port != old.port)) {
		peer->addressed = false;
		peer->enabled = (struct steward_rate) {};
		peer->far.has_capabilities = false;
		steward_counters_rebase(&watch->far);
		announce_move(watch);
	}

	peer->switch_capabilities = 0;
	if (steward_layout_get(layout, record, IB_STEWARD_A_NODE_TYPE) ==
	    IB_STEWARD_NODE_TYPE_SWITCH)
		ask_for_port_record(watch, id->lid, 0, got_switch_port_0);
	else
		ask_for_port_record(watch, id->lid, id->port, got_far_port);
}

static void got_link(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	const struct steward_link_record *record = (const void *)peer->xact->data;

	if (peer->xact->result)
		return end_lookup(watch, steward_sa_result(peer->xact));

	peer->to_lid = be16_to_cpu(record->to_lid);
	peer->to_port = record->to_port;
	steward_sa_prepare_node(peer->xact, peer->to_lid, 0);
	ask_sa(watch, got_node);
}

static void look_up(struct steward_watch *watch)
{
	const struct steward_link *link = steward_link_last(watch->port);
	struct steward_xact *xact = watch->peer.xact;
	struct steward_link_record *record;
	struct steward_addr sa;

	if (steward_addr_sa(watch->port, link, &sa, NULL))
		return end_lookup(watch, -ENETUNREACH);

	steward_xact_address(xact, &sa);
	record = (void *)steward_sa_prepare_query(xact, IB_MGMT_METHOD_GET, IB_SA_ATTR_LINK_REC,
						  STEWARD_LINK_RECORD_BY_FROM, sizeof(*record));
	record->from_lid = cpu_to_be16(link->attr.lid);
	record->from_port = watch->port->num;
	ask_sa(watch, got_link);
}

/* Choosing the next round */

static void begin_round(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	u64 now_ms = steward_now_ms();
	struct steward_xact *xact;

	if (now_ms < next_round_ms(peer))
		return steward_work_at(&peer->work, next_round_ms(peer));

	xact = steward_xact_alloc(watch->port, step_done, watch);
	if (IS_ERR(xact))
		return steward_work_at(&peer->work, now_ms + FIRST_RETRY_MS);

	peer->xact = xact;
	if (now_ms >= peer->lookup_due_ms)
		look_up(watch);
	else if (peer->addressed && now_ms >= peer->far.due_ms)
		read_agent(watch, &peer->far);
	else
		read_own_agent(watch);
}

/* Takes the port's lock. */
void steward_peer_work(struct work_struct *work)
{
	struct steward_watch *watch = container_of(work, struct steward_watch, peer.work.work);

	mutex_lock(&watch->port->lock);
	if (!watch->peer.xact && !steward_port_dead(watch->port) && can_ask(watch))
		begin_round(watch);
	mutex_unlock(&watch->port->lock);
}

static void restart_at(struct steward_watch *watch, u64 when_ms)
{
	struct steward_peer *peer = &watch->peer;

	peer->lookup_due_ms = when_ms;
	peer->own.due_ms = when_ms;
	peer->far.due_ms = when_ms;
	/* An answer that is on its way may be the old port's. */
	peer->then = NULL;
	if (peer->xact)
		steward_xact_cancel(peer->xact);
	else
		steward_work_at(&peer->work, when_ms);
}

/* Begins anew when this port has its turn. */
static void restart(struct steward_watch *watch)
{
	const struct ib_port_attr *attr = &steward_link_last(watch->port)->attr;

	watch->peer.addressed = false;
	watch->peer.state = IB_STEWARD_PEER_STATE_WAITING;
	restart_at(watch, steward_now_ms() + (attr->lid >> attr->lmc) * TURN_MS +
			  steward_jitter_ms(SETTLE_MS, 2 * SETTLE_MS));
}

/* For the poll, which is the first to know that the port can be asked. */
void steward_peer_poll(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (peer->running != can_ask(watch)) {
		peer->running = !peer->running;
		restart(watch);
	}
	if (!is_wanted(watch)) {
		peer->own.reading = (struct steward_perf_reading) {};
		peer->far.reading = (struct steward_perf_reading) {};
		peer->enabled = (struct steward_rate) {};
		steward_counters_rebase(&watch->far);
	}
}

void steward_peer_link_changed(struct steward_watch *watch, unsigned int changes)
{
	if (watch->peer.running && (changes & ADDRESS_CHANGES))
		restart(watch);
}

/* Someone has asked for it, so neither the back-off nor this port's turn is waited for. */
void steward_peer_ask_now(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	peer->lookup_failures = 0;
	peer->own.failures = 0;
	peer->far.failures = 0;
	if (peer->running)
		restart_at(watch, steward_now_ms());
}
