// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cables that are there, against those that are remembered. One that has gone
 * is remembered until it is back or is cleared. When a switch or a host takes many
 * with it, one verdict stands for them all.
 */
#include "userspace/lib/format.h"
#include "cables.h"
#include "names.h"
#include "phy.h"

#define PHYS_STATE_DISABLED	3

/* A new adapter or switch in an old one's place. */
static bool replaces(const struct sweep_port *port, const struct sweep_port *old)
{
	return !old->owner->present && port->num == old->num &&
	       !strcmp(port->owner->node.description, old->owner->node.description);
}

/*
 * A cable has moved, not gone, if one of its ends now leads elsewhere. But a host
 * whose place another has taken is gone, unless that is its new adapter.
 */
static bool lives_on(const struct sweep_port *first, const struct sweep_port *second)
{
	return first->peer ||
	       (second->peer && (sweep_is_switch(first->owner) || replaces(second->peer, first)));
}

struct move {
	struct sweep_port *end;
	struct sweep_port *old;
};

static void note_move(const struct sweep *sweep, const struct move *move)
{
	struct sweep_port *end = move->end;
	struct cable_history *history;
	char *earlier;

	/* The port that it has left has counted a link-down, and is not missing a cable. */
	if (!sweep_far_end(move->old))
		sweep_history(move->old)->cleared_ms = sweep->clock_ms;

	history = sweep_history(sweep_is_first_end(end, end->peer) ? end : end->peer);
	earlier = history->moved;
	history->moved_ms = sweep->clock_ms;
	if (replaces(end->peer, move->old))
		return;
	history->moved = format("%s%s%s led to %s before", earlier ?: "",
				earlier ? ", and " : "", sweep_port_name(end),
				sweep_port_name(move->old));
	free(earlier);
}

static void remember_cable(struct sweep_port *port)
{
	sweep_forget_cable(port);
	sweep_forget_cable(port->peer);
	port->last_peer = port->peer;
	port->peer->last_peer = port;
}

/* A move is noted only by a run that will print it. */
static void follow_moves(struct sweep *sweep)
{
	struct move *moves = NULL, *move;
	struct sweep_port *port, *far;
	size_t count = 0;

	sweep_for_each_port(sweep, port) {
		if (port->selected && port->peer && port->last_peer &&
		    port->peer != port->last_peer) {
			moves = array_grow(moves, count, sizeof(*moves));
			moves[count++] = (struct move){ port, port->last_peer };
		}
	}
	sweep_for_each_port(sweep, port) {
		if (!sweep_holds_cable(port))
			continue;
		far = port->last_peer;
		if (port->internal || far->internal ||
		    (port->peer != far && lives_on(port, far) &&
		     ((port->peer && port->selected) || (far->peer && far->selected))))
			sweep_forget_cable(port);
	}
	sweep_for_each_port(sweep, port) {
		far = port->peer;
		if (!far || port->internal || !sweep_is_first_end(port, far))
			continue;
		if (port->last_peer == far)
			far->last_peer = port;
		else if (port->selected || (!port->last_peer && !far->last_peer))
			remember_cable(port);
	}
	array_for_each(move, moves, count)
		note_move(sweep, move);
	free(moves);
}

/* Whether it could be up, for all that the SA shows. */
static bool may_be_up(const struct sweep_port *port)
{
	return port->owner->present && !port->peer && sweep_is_switch(port->owner) &&
	       port->info.state != IB_STEWARD_PORT_STATE_DOWN;
}

void topology_update(struct sweep *sweep)
{
	struct sweep_port *port, *far;

	follow_moves(sweep);
	sweep_for_each_port(sweep, port) {
		if (!sweep_holds_cable(port))
			continue;
		far = port->last_peer;
		if (port->peer == far)
			port->cable.gone_ms = 0;
		else if (!port->cable.gone_ms && !lives_on(port, far) && !may_be_up(port) &&
			 !may_be_up(far) && (!sweep->view.partial || far->owner->present))
			port->cable.gone_ms = sweep->clock_ms;
	}
}

void topology_say_gone(const struct sweep *sweep, struct verdict *verdict)
{
	struct sweep_port *near = verdict->ends[STEWARD_NEAR], *far = verdict->ends[STEWARD_FAR];
	bool disabled = near->info.phys_state == PHYS_STATE_DISABLED ||
			(far && far->info.phys_state == PHYS_STATE_DISABLED) ||
			(sweep->rewound && near->cable.disabled);
	struct fault *fault;

	near->cable.disabled = disabled;
	if (far)
		fault = verdict_say(verdict, FAULT_GONE, IB_STEWARD_HEALTH_CRITICAL, NULL,
				    "the link is %s", disabled ? "disabled" : "down");
	else
		fault = verdict_say(verdict, FAULT_DOWN,
				    disabled ? IB_STEWARD_HEALTH_OK : IB_STEWARD_HEALTH_WARNING,
				    near, "%s has had a link, and has none", sweep_port_name(near));
	fault->finding.since_ms = sweep_wall_ms(sweep, near->cable.gone_ms);
}

/*
 * A subnet manager that sweeps only on traps, and has lost one, goes on showing a dead
 * trunk as active. Both switches still answer by other paths, and count a link-down as
 * for a flap. So only traffic shows that the trunk is back. It tells nothing where the
 * ends have never counted any.
 */
static void follow_traffic(const struct sweep *sweep, struct verdict *verdict, bool restarted)
{
	struct sweep_port *first = verdict->ends[STEWARD_NEAR];
	bool dropped = false, counts = false, sent = false, discarded = false;
	struct cable_history *history = first->cable.history;

	for (enum steward_end end = 0; end < STEWARD_ENDS; end++) {
		const struct sweep_port *port = verdict->ends[end];
		struct counter_rise downs = sweep_rise(port, STEWARD_PERF_LINK_DOWNS);
		struct counter_rise data = sweep_rise(port, STEWARD_PERF_XMIT_DATA);
		struct counter_rise discards = sweep_rise(port, STEWARD_PERF_XMIT_DISCARDS);

		dropped |= downs.has_baseline && downs.count;
		counts |= data.count || port->baseline.values[STEWARD_PERF_XMIT_DATA];
		if (!history || port->read_ms < history->stalled_ms || !data.has_baseline ||
		    data.stuck)
			continue;
		sent |= data.count;
		discarded |= discards.has_baseline && discards.count;
	}
	if (dropped && counts && !restarted && first->peer) {
		history = sweep_history(first);
		history->stalled_ms = sweep->clock_ms;
		history->discards = false;
	} else if (history && (sent || dropped || first->cable.gone_ms)) {
		history->stalled_ms = 0;
	} else if (history) {
		history->discards |= discarded;
	}
}

void topology_check_trunk(const struct sweep *sweep, struct verdict *verdict, bool restarted)
{
	const struct cable_history *history;
	struct fault *fault;

	follow_traffic(sweep, verdict, restarted);
	history = verdict->ends[STEWARD_NEAR]->cable.history;
	if (!history || !history->stalled_ms)
		return;
	if (history->discards) {
		fault = verdict_say(verdict, FAULT_STALLED, IB_STEWARD_HEALTH_CRITICAL, NULL,
				    "it has sent nothing since it dropped, and discards packets");
		fault->finding.advice = "the SA still shows it as active: have the SM sweep";
	} else if (sweep->clock_ms - history->stalled_ms >=
		   sweep->view.settings.stable_s * 1000ULL) {
		fault = verdict_say(verdict, FAULT_STALLED, IB_STEWARD_HEALTH_WARNING, NULL,
				    "it has sent nothing since it dropped");
		fault->finding.advice = "the SA may be out of date: have the SM sweep";
	} else {
		return;
	}
	fault->finding.since_ms = sweep_wall_ms(sweep, history->stalled_ms);
}

/* What is known of a node that is absent. */
struct loss {
	/* When its last cable went. */
	u64 gone_ms;
	/* The switch or the adapter whose verdict stands for it. */
	struct sweep_node *cause;
	bool borders_subnet;
	bool counted;

	/* Of a cause */
	unsigned int cables;
	unsigned int switches;
	unsigned int adapters;
	const struct sweep_port *place;
};

struct losses {
	struct sweep *sweep;
	struct loss *of_node;
	struct sweep_node **queue;
};

static struct loss *loss_of(const struct losses *losses, const struct sweep_node *node)
{
	return &losses->of_node[node - losses->sweep->nodes];
}

static bool is_lost_switch(const struct losses *losses, const struct sweep_node *node)
{
	return sweep_is_switch(node) && loss_of(losses, node)->gone_ms;
}

static void date_loss(const struct losses *losses, const struct sweep_node *node,
		      const struct sweep_node *far, u64 gone_ms)
{
	struct loss *loss = loss_of(losses, node);

	if (node->present || gone_ms < loss->gone_ms)
		return;
	loss->borders_subnet = far->present || (loss->borders_subnet && gone_ms == loss->gone_ms);
	loss->gone_ms = gone_ms;
}

/* What lies behind a switch cannot be seen, and is put down to it. */
static void spread(const struct losses *losses, struct sweep_node *cause)
{
	const struct sweep_port *port;
	size_t next, queued = 0;

	loss_of(losses, cause)->cause = cause;
	losses->queue[queued++] = cause;
	for (next = 0; next < queued; next++) {
		sweep_for_each_port(losses->queue[next], port) {
			struct sweep_node *far = (port->last_peer ?: port)->owner;
			struct loss *loss = loss_of(losses, far);

			if (!is_lost_switch(losses, far) || loss->cause || loss->borders_subnet)
				continue;
			loss->cause = cause;
			loss_of(losses, cause)->switches++;
			losses->queue[queued++] = far;
		}
	}
}

static void blame_switches(const struct losses *losses)
{
	struct sweep_node *node;

	sweep_for_each_node(losses->sweep, node) {
		if (is_lost_switch(losses, node) && loss_of(losses, node)->borders_subnet)
			spread(losses, node);
	}
	sweep_for_each_node(losses->sweep, node) {
		if (is_lost_switch(losses, node) && !loss_of(losses, node)->cause)
			spread(losses, node);
	}
}

/* An adapter whose name does not say which host it is in stands for one by itself. */
static char *host_name(const struct sweep_node *adapter)
{
	struct node_name name;

	node_name(&adapter->node, &name);
	if (name.factory || adapter->node.shares_name)
		return node_label(&adapter->node);
	return format("%s", name.name);
}

struct member {
	char *host;
	struct sweep_node *adapter;
};

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct member *)a)->host, ((const struct member *)b)->host);
}

/* A host is off if none of its adapters is present. */
static void blame_hosts(const struct losses *losses)
{
	struct member *members = allocated(calloc(losses->sweep->node_count, sizeof(*members)));
	size_t first, end, count = 0;
	struct sweep_node *node;

	sweep_for_each_node(losses->sweep, node) {
		if (!sweep_is_switch(node) && (node->present || loss_of(losses, node)->gone_ms))
			members[count++] = (struct member){ host_name(node), node };
	}
	qsort(members, count, sizeof(*members), compare_members);
	for (first = 0; first < count; first = end) {
		struct loss *host = loss_of(losses, members[first].adapter);
		bool on = false;

		for (end = first; end < count && !compare_members(&members[first], &members[end]);
		     end++)
			on |= members[end].adapter->present;
		for (size_t i = first; i < end && !on; i++) {
			struct loss *loss = loss_of(losses, members[i].adapter);

			loss->cause = members[first].adapter;
			host->gone_ms = max(host->gone_ms, loss->gone_ms);
		}
	}
	while (count)
		free(members[--count].host);
	free(members);
}

/* A cable that had gone before its switch did has a fault of its own. */
static struct sweep_node *cause_of(const struct losses *losses, const struct sweep_port *first)
{
	struct sweep_node *const ends[] = { first->last_peer->owner, first->owner };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		const struct loss *loss = loss_of(losses, ends[i]);

		if (is_lost_switch(losses, ends[i]) && first->cable.gone_ms == loss->gone_ms)
			return loss->cause;
	}
	return sweep_is_switch(first->owner) ? NULL : loss_of(losses, first->owner)->cause;
}

static bool is_of_lost_cable(const struct verdict *verdict)
{
	return verdict->subject == ON_CABLE && verdict->ends[STEWARD_FAR] &&
	       verdict->ends[STEWARD_NEAR]->cable.gone_ms;
}

/* The cable may be sound. It stays in sight if there is more to say of it. */
static void fold(struct verdict *verdict, const struct sweep_node *cause)
{
	bool out_of_sight = !verdict->ends[STEWARD_NEAR]->owner->present &&
			    !verdict->ends[STEWARD_FAR]->owner->present;
	struct verdict old = *verdict;
	struct fault *fault;

	*verdict = (struct verdict){ ON_CABLE, { old.ends[0], old.ends[1] }, .folded = true };
	array_for_each(fault, old.faults, old.fault_count) {
		if (fault->finding.kind != FAULT_GONE)
			verdict->folded &= fault->finding.health == IB_STEWARD_HEALTH_OK;
		else if (!sweep_is_switch(cause))
			fault->finding.health = IB_STEWARD_HEALTH_WARNING;
		else if (out_of_sight)
			fault->finding.health = IB_STEWARD_HEALTH_UNKNOWN;
		verdict_add(verdict, fault);
	}
	free(old.faults);
}

static char *describe_behind(const struct loss *loss)
{
	const char *s = loss->adapters == 1 ? "" : "s";

	if (loss->switches)
		return format("; that cuts off %u switch%s and %u adapter%s", loss->switches,
			      loss->switches == 1 ? "" : "es", loss->adapters, s);
	if (loss->adapters)
		return format("; that cuts off %u adapter%s", loss->adapters, s);
	return format("%s", "");
}

static void report(const struct losses *losses, struct sweep_node *cause, struct survey *survey)
{
	struct verdict verdict = { .node = cause };
	const struct loss *loss = loss_of(losses, cause);
	struct fault *fault;

	if (sweep_is_switch(cause)) {
		char *behind = describe_behind(loss);

		verdict.subject = ON_SWITCH;
		verdict.name = format("%s", sweep_label(cause));
		fault = verdict_say(&verdict, FAULT_GONE, IB_STEWARD_HEALTH_CRITICAL, NULL,
				    "the switch has left the subnet, and %u cable%s with it%s",
				    loss->cables, loss->cables == 1 ? "" : "s", behind);
		free(behind);
	} else {
		verdict.subject = ON_HOST;
		verdict.name = host_name(cause);
		fault = loss->cables == 1 ?
			verdict_say(&verdict, FAULT_GONE, IB_STEWARD_HEALTH_WARNING, NULL,
				    "the host's cable to %s is down",
				    sweep_port_name(loss->place)) :
			verdict_say(&verdict, FAULT_GONE, IB_STEWARD_HEALTH_WARNING, NULL,
				    "all %u of the host's cables are down", loss->cables);
	}
	fault->finding.since_ms = sweep_wall_ms(losses->sweep, loss->gone_ms);
	if (verdict.subject == ON_HOST && loss->cables == 1)
		phy_name_part(&verdict, loss->place);
	survey_add(survey, &verdict);
}

static void find_causes(const struct losses *losses)
{
	const struct sweep_port *port;
	bool adapters = false;

	sweep_for_each_port(losses->sweep, port) {
		if (!sweep_holds_cable(port) || !port->cable.gone_ms)
			continue;
		date_loss(losses, port->owner, port->last_peer->owner, port->cable.gone_ms);
		date_loss(losses, port->last_peer->owner, port->owner, port->cable.gone_ms);
		adapters |= !port->owner->present && !sweep_is_switch(port->owner);
	}
	blame_switches(losses);
	if (adapters)
		blame_hosts(losses);
}

void topology_fold(struct sweep *sweep, struct survey *survey, size_t first)
{
	const struct losses losses = {
		.sweep = sweep,
		.of_node = allocated(calloc(sweep->node_count + 1, sizeof(*losses.of_node))),
		.queue = allocated(calloc(sweep->node_count + 1, sizeof(*losses.queue))),
	};
	struct sweep_node *cause;

	find_causes(&losses);
	for (size_t i = first; i < survey->count; i++) {
		struct verdict *verdict = &survey->verdicts[i];
		const struct sweep_port *near = verdict->ends[STEWARD_NEAR];
		struct loss *loss;

		cause = is_of_lost_cable(verdict) ? cause_of(&losses, near) : NULL;
		if (!cause)
			continue;
		fold(verdict, cause);
		loss = loss_of(&losses, cause);
		loss->cables++;
		loss->place = near->last_peer;
		if (!near->owner->present && !sweep_is_switch(near->owner) &&
		    !loss_of(&losses, near->owner)->counted) {
			loss_of(&losses, near->owner)->counted = true;
			loss->adapters++;
		}
	}
	sweep_for_each_node(sweep, cause) {
		if (loss_of(&losses, cause)->cables)
			report(&losses, cause, survey);
	}
	free(losses.of_node);
	free(losses.queue);
}
