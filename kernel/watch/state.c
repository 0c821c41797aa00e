// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether a port should be up at all, and what it means if it is not, or if its
 * subnet manager or its driver is silent.
 */
#include <linux/pci.h>

#include "private.h"
#include "schema/port.h"

/* One failed call must not drain a node. A driver that fails or hangs for this long has. */
#define BLIND_MS	(30 * MSEC_PER_SEC)

#define SEE_THE_LOG	"see the driver's lines in the kernel log, then reload it"

/* How many ports of each kind are &steward_standing.serving. */
static atomic_t serving_ports[STEWARD_WATCHED_KINDS];

bool steward_port_is_virtfn(const struct steward_port *port)
{
	struct device *parent = port->device->dev.parent;

	return parent && dev_is_pci(parent) && to_pci_dev(parent)->is_virtfn;
}

/* In a guest, only what the function lacks gives it away. Multi-host ports lack the SMI too. */
bool steward_watch_is_virtual(const struct steward_watch *watch)
{
	const struct steward_port *port = watch->port;

	return steward_port_is_virtfn(port) || port->mlx4_vf ||
	       (port->smi_denied && !watch->sampler.pma_answered && !watch->standing.had_counters);
}

/* Most hosts have Ethernet ports without a cable, and virtual functions that wait for a guest. */
bool steward_watch_in_use(const struct steward_watch *watch)
{
	if (!watch->settings.in_use || watch->in_use_chosen)
		return watch->settings.in_use;
	if (steward_watch_is_virtual(watch))
		return steward_watch_state(watch) != IB_PORT_DOWN;
	return watch->cabled ||
	       (!watch->left_out && watch->port->kind != IB_STEWARD_PORT_KIND_ROCE);
}

static void set_serving(struct steward_watch *watch, bool serving)
{
	atomic_add(serving - watch->standing.serving, &serving_ports[watch->port->kind]);
	watch->standing.serving = serving;
}

/* A function that has never given counters has none, which is no fault. */
static bool lacks_counters(const struct steward_watch *watch)
{
	return watch->sampler.pma_failures &&
	       (watch->sampler.pma_answered || watch->standing.had_counters);
}

void steward_standing_poll(struct steward_watch *watch)
{
	bool physical = watch->near.has_pma && !steward_watch_is_virtual(watch);
	struct steward_standing *standing = &watch->standing;
	enum ib_port_state state = steward_watch_state(watch);

	set_serving(watch, physical && state > IB_PORT_DOWN && steward_watch_in_use(watch));

	if (state != IB_PORT_NOP && !lacks_counters(watch))
		standing->blind_ms = 0;
	else if (!standing->blind_ms)
		standing->blind_ms = watch->polled_ms;

	if (!standing->replacing)
		return;
	if (!standing->replaced_ms && steward_state_is_active(state))
		standing->replaced_ms = watch->polled_ms;
	if (standing->replaced_ms) {
		steward_expire(&standing->replaced_ms, watch->polled_ms, watch->settings.stable_s);
		standing->replacing = standing->replaced_ms;
	}
}

void steward_standing_forget(struct steward_watch *watch)
{
	watch->standing.had_counters = false;
	watch->standing.replacing = false;
	watch->standing.replaced_ms = 0;
}

void steward_standing_leave(struct steward_watch *watch)
{
	set_serving(watch, false);
}

static enum ib_steward_health health_of_failure(const struct steward_watch *watch, u64 failed_ms)
{
	u64 blind_ms = watch->standing.blind_ms;

	return blind_ms && failed_ms >= blind_ms + BLIND_MS ? IB_STEWARD_HEALTH_CRITICAL :
							      IB_STEWARD_HEALTH_UNKNOWN;
}

/* A port that has been told of a subnet manager has been up, even if that was before the load. */
static bool has_never_been_up(const struct steward_watch *watch)
{
	return !watch->cabled && !steward_link_last(watch->port)->attr.sm_lid;
}

static void judge_down(const struct steward_watch *watch, const struct steward_verdict *verdict,
		       struct steward_finding *finding)
{
	finding->health = IB_STEWARD_HEALTH_CRITICAL;
	if (!watch->first_active_ms && verdict->grace_left_s) {
		finding->health = IB_STEWARD_HEALTH_WARNING;
		finding->advice = "it may still be coming up";
		return;
	}
	if (!has_never_been_up(watch) || !steward_watch_in_use(watch) || watch->in_use_chosen)
		return;

	finding->advice =
		"it has never been up: if it has no cable, run 'ibsteward port leave-out'";
	if (atomic_read(&serving_ports[watch->port->kind]) > watch->standing.serving) {
		finding->kind = IB_STEWARD_FINDING_KIND_UNCABLED;
		finding->health = IB_STEWARD_HEALTH_WARNING;
	}
}

/* Without a subnet manager it is no fault of this node, and would drain the whole cluster. */
static void judge_waiting(const struct steward_watch *watch, struct steward_verdict *verdict,
			  struct steward_finding *finding)
{
	if (watch->sm.waiting_ms)
		verdict->sm_wait_s = steward_age_s(watch->sm.waiting_ms);
	verdict->sm_absent = !steward_sm_is_alive(watch);
	finding->health = IB_STEWARD_HEALTH_WARNING;
	finding->advice = "no subnet manager has brought it up";
	if (steward_sm_is_overdue(watch)) {
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
		finding->advice =
			"the subnet manager is alive but has not brought it up: see its log";
	}
}

static void judge_subnet(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (!steward_sm_is_silent(watch))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_SUBNET,
				      IB_STEWARD_HEALTH_WARNING);
	steward_say(finding->found, "no answer from the subnet manager");
	steward_say(finding->wanted, "one");
	finding->advice = "it is absent, or this part of the fabric is cut off";
	verdict->sm_absent = !watch->sm.witnessed;
	if (steward_sm_is_cut_off(watch)) {
		finding->health = IB_STEWARD_HEALTH_CRITICAL;
		steward_say(finding->found, "cut off from the subnet manager");
		steward_say(finding->wanted, "a path to it");
		finding->advice = "another port of this host reaches it: check the uplinks";
	}
}

static void judge_replacement(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	u64 since_ms = watch->standing.replaced_ms;
	struct steward_finding *finding;

	if (!watch->standing.replacing)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_REPLACED,
				      IB_STEWARD_HEALTH_WARNING);
	steward_finding_of_recovery(finding, since_ms ? steward_age_s(since_ms) : 0,
				    watch->settings.stable_s);
	finding->advice = "a new adapter has taken an old one's place";
}

void steward_standing_judge_link(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	enum ib_port_state state = steward_watch_state(watch);
	struct steward_finding *finding;

	verdict->is_virtual = steward_watch_is_virtual(watch);
	judge_replacement(watch, verdict);
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_STATE, IB_STEWARD_HEALTH_OK);
	steward_say(finding->wanted, "active");
	if (state == IB_PORT_NOP) {
		steward_say(finding->found, "no answer from the driver");
		finding->health = health_of_failure(watch, watch->polled_ms);
		return;
	}

	if (steward_state_is_active(state))
		state = IB_PORT_ACTIVE;
	steward_say(finding->found, "%s",
		    steward_name_of(steward_port_state_names, state) ?: "other");
	steward_finding_set_values(finding, state, IB_PORT_ACTIVE);
	if (state == IB_PORT_DOWN)
		judge_down(watch, verdict, finding);
	else if (state != IB_PORT_ACTIVE)
		judge_waiting(watch, verdict, finding);
	else
		judge_subnet(watch, verdict);
}

static bool is_stated_for_another_kind(u32 mbps)
{
	struct steward_port *port;
	bool found = false;
	unsigned long id;

	for (id = 0; !found && (port = steward_port_get_next(&id)); id++) {
		if (port->kind != IB_STEWARD_PORT_KIND_ROCE && steward_port_is_watched(port)) {
			mutex_lock(&port->lock);
			found = port->watch->settings.min_rate_mbps == mbps;
			mutex_unlock(&port->lock);
		}
		steward_port_put(port);
	}
	return found;
}

/*
 * Whoever states one rate for all ports thinks of the fabric, not of the slower
 * Ethernet port beside it. That is held to it once it has met it, or is put in use.
 */
void steward_standing_judge_stated_rate(struct steward_watch *watch,
					struct steward_finding *finding)
{
	bool held_to_it;

	if (watch->port->kind != IB_STEWARD_PORT_KIND_ROCE ||
	    finding->kind != IB_STEWARD_FINDING_KIND_RATE ||
	    finding->health != IB_STEWARD_HEALTH_CRITICAL)
		return;
	mutex_lock(&watch->port->lock);
	held_to_it = watch->in_use_chosen || watch->cable.best_mbps >= finding->wanted_value;
	mutex_unlock(&watch->port->lock);
	if (!held_to_it && is_stated_for_another_kind(finding->wanted_value))
		steward_finding_doubt_stated_rate(finding);
}

/* A counter whose threshold is 0 has no say in the port's health. */
static unsigned int count_unreadable(struct steward_watch *watch)
{
	const struct steward_counter *counter;
	unsigned int unreadable = 0;

	steward_for_each_counter(&watch->near, counter)
		unreadable += watch->settings.thresholds[counter->id] && counter->unreadable &&
			      steward_counter_state(watch, counter) ==
			      IB_STEWARD_COUNTER_STATE_UNREADABLE;
	return unreadable;
}

void steward_standing_judge_driver(struct steward_watch *watch, struct steward_verdict *verdict)
{
	/* The timer wheel rounds a delay up by as much as a seventh. */
	bool hangs = steward_now_ms() > watch->due_ms + watch->settings.poll_ms / 7 + BLIND_MS;
	/* A virtual function needs no six tries to show that it has no counters. */
	bool has_pma = watch->near.has_pma && !(watch->sampler.pma_failures &&
		       !watch->sampler.pma_answered && steward_watch_is_virtual(watch));
	unsigned int unreadable = has_pma ? count_unreadable(watch) : 0;
	struct steward_finding *finding;

	if (!hangs && !unreadable && has_pma)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_UNREADABLE,
				      IB_STEWARD_HEALTH_CRITICAL);
	if (hangs) {
		steward_say(finding->found, "no answer from the driver for %llu s",
			    steward_age_s(watch->polled_ms));
		steward_say(finding->wanted, "an answer");
	} else if (unreadable) {
		steward_say(finding->found, "%u counters that cannot be read", unreadable);
		steward_finding_set_values(finding, unreadable, 0);
		steward_say(finding->wanted, "none");
		finding->health = health_of_failure(watch, watch->sampler.pma_failed_ms);
	} else if (watch->standing.had_counters) {
		steward_say(finding->found, "no error counters");
		steward_say(finding->wanted, "those that it used to give");
	} else {
		/* No fault, but whoever reads "ok" must know how little it rests on. */
		steward_say(finding->found, "a function without error counters");
		steward_say(finding->wanted, "any");
		finding->health = IB_STEWARD_HEALTH_OK;
	}
	if (finding->health == IB_STEWARD_HEALTH_CRITICAL)
		finding->advice = SEE_THE_LOG;
}
