// SPDX-License-Identifier: GPL-2.0-only
/* Port states, and the events and traps that their changes cause. */
#include "softfab.h"

static void dispatch(struct ib_device *ibdev, u32 num, enum ib_event_type type)
{
	struct ib_event event = { .device = ibdev, .event = type };

	if (type != IB_EVENT_DEVICE_FATAL)
		event.element.port_num = num;
	ib_dispatch_event(&event);
}

void sf_event(struct sf_end *end, enum ib_event_type type)
{
	const struct sf_port *port = end->port;
	struct ib_device **devs = port->node->event_devs;
	u32 plane;

	if (end->lose_events)
		return;
	if (sf_is_further_plane(port)) {
		if (devs[1] && (type == IB_EVENT_PORT_ACTIVE || type == IB_EVENT_PORT_ERR))
			dispatch(devs[1], port->num, type);
		return;
	}
	if (devs[0])
		dispatch(devs[0], port->num, type);
	for (plane = 1; devs[1] && plane <= sf_smi_ports(port->node); plane++)
		dispatch(devs[1], plane, type);
}

/* mlx5 raises PORT_ERR on reaching Init as well as Down; hfi1 does not. */
void sf_port_set_state(struct sf_port *port, enum ib_port_state state)
{
	if (port->state == state)
		return;
	port->state = state;
	if (state == IB_PORT_ACTIVE)
		sf_event(port->end, IB_EVENT_PORT_ACTIVE);
	else if (state == IB_PORT_DOWN || (state == IB_PORT_INIT && !sf_is_opa(port)))
		sf_event(port->end, IB_EVENT_PORT_ERR);
}

u64 sf_counter_max(bool opa, enum sf_counter counter)
{
	switch (counter) {
	case SF_LINK_RECOVERIES:
	case SF_LINK_DOWNED:
		return opa ? U32_MAX : U8_MAX;
	case SF_UNCORRECTABLE:
		return U8_MAX;
	case SF_XMIT_WAIT ... SF_FEC_UNCORRECTABLE:
		return U32_MAX;
	case SF_XMIT_CONSTRAINT:
	case SF_RCV_CONSTRAINT:
		return opa ? U64_MAX : U8_MAX;
	case SF_LINK_INTEGRITY:
	case SF_BUFFER_OVERRUNS:
		return opa ? U64_MAX : 15;
	default:
		return opa ? U64_MAX : U16_MAX;
	}
}

void sf_port_count(struct sf_port *port, enum sf_counter counter, u64 count)
{
	u64 max = sf_counter_max(sf_is_opa(port), counter);

	port->counters[counter] += min(count, max - port->counters[counter]);
	port->wide[counter] += min(count, U64_MAX - port->wide[counter]);
}

/* Rising counters are brought up to date only when an agent reads them. */
void sf_port_catch_up(struct sf_port *port)
{
	static const u8 counters[] = { SF_XMIT_WAIT, SF_XMIT_DATA, SF_SYMBOL_ERRORS };
	u32 i;

	for (i = 0; i < SF_RISES; i++) {
		struct sf_rise *rise = &port->rises[i];
		u64 due;

		if (!rise->per_s)
			continue;
		due = mul_u64_u64_div_u64(rise->per_s, ktime_get_ns() - rise->since_ns,
					  NSEC_PER_SEC);
		sf_port_count(port, counters[i], due - rise->added);
		rise->added = due;
	}
}

/* A port that runs at a width or speed supports and enables it, and the speeds below. */
static void run_at(struct sf_port *port, u32 width, u32 speed)
{
	port->width = width;
	port->speed = speed;
	port->width_supported |= width;
	port->width_enabled |= width;
	port->speed_supported |= speed ? 2 * speed - 1 : 0;
	port->speed_enabled |= speed ? 2 * speed - 1 : 0;
	if (speed >= IB_SPEED_FDR && !sf_is_opa(port))
		port->end->cap_mask |= IB_PORT_EXTENDED_SPEEDS_SUP | IB_PORT_CAP_MASK2_SUP;
}

void sf_port_set_rate(struct sf_port *port, u32 width, u32 speed)
{
	run_at(port, width, speed);
	if (port->peer)
		run_at(port->peer, width, speed);
}

bool sf_port_has_rs_fec(const struct sf_port *port)
{
	return port->speed >= IB_SPEED_EDR;
}

u8 sf_port_phys_state(const struct sf_port *port)
{
	if (port->state >= IB_PORT_INIT)
		return IB_PORT_PHYS_STATE_LINK_UP;
	return port->disabled ? IB_PORT_PHYS_STATE_DISABLED : IB_PORT_PHYS_STATE_POLLING;
}

void sf_end_assign(struct sf_end *end, u32 lid, u32 lmc, u32 sm_lid, u32 sm_sl)
{
	bool new_sm = end->sm_lid != sm_lid || end->sm_sl != sm_sl;
	bool new_lid = end->lid != lid || end->lmc != lmc;

	end->sm_lid = sm_lid;
	end->sm_sl = sm_sl;
	sf_end_set_lid(end, lid, lmc);
	if (new_lid)
		sf_event(end, IB_EVENT_LID_CHANGE);
	if (new_lid && sf_is_opa(end->port))
		sf_event(end, IB_EVENT_GID_CHANGE);
	if (new_sm && end->sm_change)
		sf_event(end, IB_EVENT_SM_CHANGE);
}

static void announce(struct sf_port *port)
{
	if (!sf_is_switch(port))
		return;
	port->node->state_changed = true;
	sf_trap_link_change(port->end);
}

static void set_link_state(struct sf_port *port, enum ib_port_state state)
{
	if (sf_is_switch(port) && sf_is_switch(port->peer))
		port->node->subnet->islands_known = false;
	sf_port_set_state(port, state);
	sf_port_set_state(port->peer, state);
}

void sf_link_down(struct sf_port *port)
{
	if (!port->peer || port->state == IB_PORT_DOWN)
		return;
	sf_port_count(port, SF_LINK_DOWNED, 1);
	sf_port_count(port->peer, SF_LINK_DOWNED, 1);
	set_link_state(port, IB_PORT_DOWN);
	announce(port);
	announce(port->peer);
}

static bool can_train(const struct sf_port *port)
{
	return port && !port->disabled && !port->node->absent && !port->node->idle;
}

/* What hfi1 does at link-up. */
static void retrain(struct sf_port *port)
{
	if (!sf_is_opa(port))
		return;
	port->counters[SF_RCV_ERRORS] = 0;
	port->counters[SF_LINK_RECOVERIES] = 0;
	port->counters[SF_LINK_INTEGRITY] = 0;
	port->counters[SF_BUFFER_OVERRUNS] = 0;
	port->lost_lanes = 0;
}

/* With @active the link comes all the way up, as if an SM had been there. */
void sf_link_up(struct sf_port *port, bool active)
{
	if (port->state != IB_PORT_DOWN || !can_train(port) || !can_train(port->peer))
		return;
	retrain(port);
	retrain(port->peer);
	set_link_state(port, IB_PORT_INIT);
	if (active || sf_fabric.auto_active)
		set_link_state(port, IB_PORT_ACTIVE);
	announce(port);
	announce(port->peer);
}

void sf_link_unplug(struct sf_port *port)
{
	if (!port->peer)
		return;
	port->flap.left = 0;
	port->peer->flap.left = 0;
	sf_link_down(port);
	port->cable_speed = 0;
	port->peer->cable_speed = 0;
	port->peer->peer = NULL;
	port->peer = NULL;
}

/* First pulls whatever cables the two have. */
void sf_link_plug(struct sf_port *one, struct sf_port *other)
{
	sf_link_unplug(one);
	sf_link_unplug(other);
	one->peer = other;
	other->peer = one;
	if (one->node->model && other->node->model)
		sf_link_train(one);
	sf_link_up(one, false);
}

/* Carries out the two state fields of a PortInfo Set; returns a MAD status. */
u16 sf_port_request_state(struct sf_port *port, u8 state, u8 phys_state)
{
	if (!port->num)
		return 0;
	if (phys_state || state == IB_PORT_DOWN) {
		if (phys_state)
			port->disabled = phys_state == IB_PORT_PHYS_STATE_DISABLED;
		sf_link_down(port);
		sf_link_up(port, false);
		return 0;
	}
	if (state == IB_PORT_NOP || state == port->state)
		return 0;
	if (state < IB_PORT_ARMED || state > IB_PORT_ACTIVE || state != port->state + 1)
		return SF_STATUS_BAD_VALUE;
	sf_port_set_state(port, state);
	return 0;
}

static void flap_step(struct sf_timer *timer)
{
	struct sf_port *port = container_of(timer, struct sf_port, flap.timer);
	struct sf_flap *flap = &port->flap;

	if (sf_timers_stopping() || !flap->left)
		return;
	if (port->state != IB_PORT_DOWN) {
		sf_link_down(port);
		sf_timer_start(timer, (u64)flap->down_ms * USEC_PER_MSEC);
		return;
	}
	sf_link_up(port, flap->active);
	if (--flap->left)
		sf_timer_start(timer, (u64)flap->up_ms * USEC_PER_MSEC);
}

/* Starts the series that @port->flap describes. */
void sf_link_flap(struct sf_port *port)
{
	flap_step(&port->flap.timer);
}

void sf_port_info_init(struct sf_port *port)
{
	port->info = (struct ib_port_info){
		.neighbormtu_mastersmsl = IB_MTU_4096 << 4,
		.operationalvl_pei_peo_fpi_fpo = SF_VLS_0_TO_7 << 4,
	};
}

void sf_link_init(struct sf_port *port)
{
	port->state = IB_PORT_DOWN;
	run_at(port, IB_WIDTH_1X, IB_SPEED_SDR);
	run_at(port, IB_WIDTH_4X, sf_is_opa(port) ? IB_SPEED_EDR : IB_SPEED_QDR);
	sf_port_info_init(port);
	sf_timer_init(&port->flap.timer, flap_step);
}

static int announce_description(struct sf_port *port, void *unused)
{
	sf_trap_local_change(port->end, true);
	return 0;
}

/* @desc need not be terminated if it fills the field. */
void sf_node_set_description(struct sf_node *node, const char *desc)
{
	memcpy_and_pad(node->desc, sizeof(node->desc), desc, strnlen(desc, sizeof(node->desc)), 0);
	if (node->event_devs[0])
		memcpy(node->event_devs[0]->node_desc, node->desc, sizeof(node->desc));
	sf_node_each_end(node, announce_description, NULL);
}
