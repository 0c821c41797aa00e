// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes each cable of a sweep to the judge, with what is remembered of it, and
 * tells the judge what only the view of a whole switch shows. Every rule about
 * a cable's errors and rate is in kernel/judge/.
 */
#include "kernel/schema/port.h"
#include "userspace/lib/format.h"
#include "cables.h"

#define OK		IB_STEWARD_HEALTH_OK
#define WARNING		IB_STEWARD_HEALTH_WARNING
#define UNKNOWN		IB_STEWARD_HEALTH_UNKNOWN
#define FINDING(kind)	IB_STEWARD_FINDING_KIND_##kind

/* With errors on this many of a switch's cables, and on half, the cables are not to blame. */
#define MANY_CABLES	4
/* A move is reported for so long, unless it is cleared. */
#define MOVED_MS	(24 * 3600 * 1000)
/* A reading this shortly before --clear was taken after the repair. */
#define REPAIRED_MS	60000
#define DOWNS_OF_A_REPAIR 5

/* What the sweep shows of a switch. */
struct switch_notes {
	bool restarted;
	bool steady;
	unsigned int cables;
	unsigned int with_errors;
	unsigned int unread;
	enum ib_steward_health unread_health;
};

struct hearing {
	struct sweep *sweep;
	const struct cable_rules *rules;
	struct survey *survey;
	struct switch_notes *notes;
};

/* The judge works on one whole cable, of which only a little is kept. */
static struct steward_cable bench;

static struct switch_notes *notes_of(const struct hearing *hearing, const struct sweep_node *node)
{
	return &hearing->notes[node - hearing->sweep->nodes];
}

u32 cables_counters(void)
{
	u32 mask = 0;

	for (unsigned int id = 0; id < STEWARD_CABLE_COUNTERS; id++) {
		if (steward_counts_perf(id) >= 0)
			mask |= BIT(steward_counts_perf(id));
	}
	return mask;
}

static void recall_cable(const struct cable_memory *memory)
{
	const struct cable_history *history = memory->history;

	memset(&bench, 0, offsetof(struct steward_cable, items));
	bench.link = (struct steward_link_reading){
		.mbps = steward_rate_mbps(memory->rate),
		.rate = memory->rate,
		.enabled = memory->enabled,
	};
	bench.enabled = memory->enabled;
	bench.best_mbps = memory->best_mbps;
	bench.watched_ms = memory->watched_ms;
	bench.count = history ? history->item_count : 0;
	if (bench.count)
		memcpy(bench.items, history->items, bench.count * sizeof(*bench.items));
}

static void keep_cable(struct sweep_port *first)
{
	struct cable_memory *memory = &first->cable;
	struct cable_history *history = bench.count ? sweep_history(first) : memory->history;
	size_t size = bench.count * sizeof(*bench.items);

	if (bench.link.mbps)
		memory->rate = bench.link.rate;
	memory->enabled = bench.enabled;
	memory->best_mbps = bench.best_mbps;
	memory->watched_ms = bench.watched_ms;
	if (!history)
		return;
	history->items = memcpy(allocated(realloc(history->items, size + 1)), bench.items, size);
	history->item_count = bench.count;
}

static bool was_gone_and_counts_anew(const struct sweep_node *node)
{
	const struct sweep_port *port;
	bool gone = false, fallen = false;

	sweep_for_each_port(node, port) {
		const struct sweep_port *first = sweep_holds_cable(port) ? port : port->last_peer;

		if (first && !first->cable.gone_ms)
			return false;
		gone |= !!first;
		fallen |= sweep_rise(port, STEWARD_PERF_LINK_DOWNS).cleared ||
			  sweep_rise(port, STEWARD_PERF_XMIT_DATA).cleared;
	}
	if (node->sums && node->last_sums)
		fallen |= counter_rise(node->last_sums, node->sums, STEWARD_PERF_XMIT_DATA).cleared;
	return gone && fallen;
}

/* A node that restarts forgets its counts, while its neighbours count a link-down. */
static void look_for_restart(const struct hearing *hearing, const struct sweep_node *node)
{
	struct switch_notes *notes = notes_of(hearing, node);
	const struct sweep_port *port;
	unsigned int witnesses = 0;

	sweep_for_each_port(node, port) {
		struct counter_rise own, far, traffic;

		if (!port->peer || port->peer != port->last_peer ||
		    port->read_ms != port->peer->read_ms)
			continue;
		own = sweep_rise(port, STEWARD_PERF_LINK_DOWNS);
		far = sweep_rise(port->peer, STEWARD_PERF_LINK_DOWNS);
		traffic = sweep_rise(port->peer, STEWARD_PERF_XMIT_DATA);
		if (!own.has_baseline || !far.has_baseline || far.stuck || far.cleared)
			continue;
		witnesses += far.count > own.count;
		/* Only its traffic shows that the neighbour has not restarted too. */
		notes->steady |= !far.count && traffic.has_baseline && !traffic.cleared &&
				 !traffic.stuck &&
				 port->peer->baseline.values[STEWARD_PERF_XMIT_DATA];
	}
	notes->restarted = (witnesses > 1 && !notes->steady) || was_gone_and_counts_anew(node);
	notes->steady &= !notes->restarted;
}

/*
 * The errors of a span in which the cable was moved or repaired may be the old
 * cable's, and are given to the judge as totals of unknown age. Pulling the
 * cable took the link down, which is no flap.
 */
static void allow_for_repair(const struct cable_history *history, const struct sweep_port *port,
			     struct steward_counts *before, struct steward_counts *after)
{
	const unsigned int downs = IB_STEWARD_COUNTER_LINK_DOWNS;
	u64 rise = steward_counts_rise(before, after, downs);

	if (!history || max(history->moved_ms, history->cleared_ms) < port->read_ms + 1 ||
	    !before->bits[downs] || !after->bits[downs])
		return;
	before->values[downs] = after->values[downs] - (rise - min(rise, DOWNS_OF_A_REPAIR));
	if (history->moved_ms <= port->read_ms &&
	    history->cleared_ms - port->read_ms <= REPAIRED_MS)
		return;

	for (unsigned int id = 0; id < STEWARD_CABLE_COUNTERS; id++)
		after->values[id] = steward_counts_rise(before, after, id);
	*before = (struct steward_counts){};
}

/* Another cable may have taken the place of one that is gone. */
static bool is_end_of(const struct sweep_port *port, const struct sweep_port *first)
{
	return port && port->owner->present &&
	       (port == first || !port->peer || port->peer == first);
}

static void tell_of_end(const struct hearing *hearing, const struct verdict *verdict,
			enum steward_end end, struct steward_end_reading *reading)
{
	const struct sweep_port *first = verdict->ends[STEWARD_NEAR], *port = verdict->ends[end];
	struct steward_baseline *baseline = &bench.ends[end];

	if (!port)
		return;
	baseline->guid = port->owner->node.guid;
	baseline->port = port->num;
	baseline->read_ms = port->read_ms;
	steward_counts_of_perf(&baseline->counts, &port->baseline);
	if (!is_end_of(port, first))
		return;

	reading->silent = !sweep_port_was_read(port);
	reading->restarted = notes_of(hearing, port->owner)->restarted;
	reading->steady = notes_of(hearing, port->owner)->steady;
	steward_counts_of_perf(&reading->counts, &port->sample->counters);
	allow_for_repair(first->cable.history, port, &baseline->counts, &reading->counts);
}

/* The local port's stated rate is no demand on cables whose ends cannot give it. */
static u32 stated_rate(const struct hearing *hearing, const struct sweep_port *first,
		       struct steward_rate enabled)
{
	u32 mbps = hearing->sweep->view.settings.min_rate_mbps;

	if (first->stated_mbps)
		return first->stated_mbps;
	if (!mbps || first->owner->node.guid == hearing->sweep->view.guid)
		return mbps;
	return min(mbps, steward_rate_mbps(enabled));
}

static unsigned int ask_judge(const struct hearing *hearing, const struct verdict *verdict,
			      struct steward_finding *findings)
{
	struct sweep_port *first = verdict->ends[STEWARD_NEAR], *far = verdict->ends[STEWARD_FAR];
	struct steward_cable_reading reading = { .totals = hearing->rules->totals };
	struct steward_watch_settings settings = hearing->sweep->view.settings;
	const struct steward_judge judge = {
		.settings = &settings,
		.kind = IB_STEWARD_PORT_KIND_INFINIBAND,
		.now_ms = hearing->sweep->clock_ms,
	};
	unsigned int count;

	recall_cable(&first->cable);
	tell_of_end(hearing, verdict, STEWARD_NEAR, &reading.ends[STEWARD_NEAR]);
	tell_of_end(hearing, verdict, STEWARD_FAR, &reading.ends[STEWARD_FAR]);
	reading.link.down = first->cable.gone_ms;
	if (first->peer && hearing->sweep->rewound) {
		reading.link = bench.link;
	} else if (first->peer) {
		reading.link.rate = steward_rate_of(first->info.active);
		reading.link.mbps = steward_rate_mbps(reading.link.rate);
		reading.link.enabled = steward_rate_best(first->info.enabled, far->info.enabled);
	}
	settings.min_rate_mbps = stated_rate(hearing, first, reading.link.enabled);
	settings.allow_downgrade &= !first->stated_mbps;

	if (hearing->sweep->rewound)
		bench.link = reading.link;
	else
		steward_cable_update(&bench, &judge, &reading, NULL);
	count = steward_cable_judge(&bench, &judge, findings);
	keep_cable(first);
	return count;
}

/* Returns the findings to report, which are these unless an earlier reading's were graver. */
static const struct steward_finding *keep_worst(struct sweep_port *first,
						const struct steward_finding *findings,
						unsigned int *count)
{
	enum ib_steward_health health = steward_findings_health(findings, *count);
	struct cable_history *history = health == OK ? first->cable.history : sweep_history(first);
	size_t size = *count * sizeof(*findings);

	if (!history)
		return findings;
	if (steward_findings_health(history->worst, history->worst_count) > health) {
		*count = history->worst_count;
		return history->worst;
	}
	history->worst = memcpy(allocated(realloc(history->worst, size + 1)), findings, size);
	history->worst_count = *count;
	return findings;
}

/* Both ends count the same link-downs. */
static bool is_about_an_end(const struct steward_finding *finding)
{
	switch (finding->kind) {
	case FINDING(SATURATED):
	case FINDING(RESET):
	case FINDING(CONGESTION):
	case FINDING(PEER):
	case FINDING(RESTARTED):
		return true;
	default:
		return finding->counter != STEWARD_NO_COUNTER &&
		       finding->counter != IB_STEWARD_COUNTER_LINK_DOWNS;
	}
}

static void add_findings(const struct hearing *hearing, struct verdict *verdict)
{
	struct steward_finding fresh[STEWARD_CABLE_FINDINGS];
	unsigned int count = ask_judge(hearing, verdict, fresh);
	struct sweep_port *first = verdict->ends[STEWARD_NEAR];
	const struct steward_finding *findings = fresh;
	const struct sweep *sweep = hearing->sweep;

	if (hearing->rules->keep_worst)
		findings = keep_worst(first, fresh, &count);
	for (unsigned int i = 0; i < count; i++) {
		struct fault fault = { findings[i], is_about_an_end(&findings[i]) };

		/* It has not come back. */
		if (findings[i].kind == FINDING(FLAP) && first->cable.gone_ms)
			continue;
		if (fault.finding.since_ms)
			fault.finding.since_ms = sweep_wall_ms(sweep, findings[i].since_ms);
		verdict_add(verdict, &fault);
	}
}

static void add_history(const struct hearing *hearing, struct verdict *verdict)
{
	struct cable_history *history = verdict->ends[STEWARD_NEAR]->cable.history;
	const struct sweep *sweep = hearing->sweep;
	struct fault *fault;

	if (!history)
		return;
	if (history->moved && sweep->clock_ms - history->moved_ms >= MOVED_MS) {
		free(history->moved);
		history->moved = NULL;
	}
	if (history->moved) {
		bool planned = verdict->ends[STEWARD_NEAR]->as_planned;

		fault = verdict_say(verdict, FAULT_MOVED, planned ? OK : WARNING, NULL, "%s",
				    history->moved);
		fault->finding.since_ms = sweep_wall_ms(sweep, history->moved_ms);
	} else if (history->moved_ms == sweep->clock_ms) {
		verdict_say(verdict, FINDING(REPLACED), OK, NULL, "one end has a new GUID");
	}
	if (history->note) {
		fault = verdict_say(verdict, FAULT_CLEARED, OK, NULL, "%s", history->note);
		fault->finding.since_ms = sweep_wall_ms(sweep, history->cleared_ms);
	}
}

static void add_remarks(const struct hearing *hearing, struct verdict *verdict)
{
	const struct sweep_port *first = verdict->ends[STEWARD_NEAR];
	char found[STEWARD_RATE_TEXT], best[STEWARD_RATE_TEXT];
	struct steward_rate supported;

	if (hearing->sweep->judged_ms && !first->cable.watched_ms && !first->cable.history)
		verdict_say(verdict, FAULT_NEW, OK, NULL, "not in the earlier reading");
	if (sweep_port_is_slow(first, &supported) &&
	    steward_rate_is_below(steward_rate_best(first->info.enabled, first->peer->info.enabled),
				  supported))
		verdict_say(verdict, FAULT_CONFIGURED, OK, NULL,
			    "%s, where both ends support %s but do not enable it",
			    steward_rate_text(steward_rate_of(first->info.active), found),
			    steward_rate_text(supported, best));
}

static void judge_sight(const struct hearing *hearing, struct verdict *verdict,
			const struct sweep_port *port)
{
	if (!port->peer)
		verdict_say(verdict, FAULT_HIDDEN, UNKNOWN, port,
			    "the SA does not show what %s leads to", sweep_port_name(port));
	else if (!port->info.state)
		verdict_say(verdict, FAULT_HIDDEN, UNKNOWN, port,
			    "the SA does not show the state of %s", sweep_port_name(port));
	else if (port->info.state != IB_STEWARD_PORT_STATE_ACTIVE)
		verdict_say(verdict, FINDING(STATE), WARNING, port, "%s is %s, not active",
			    sweep_port_name(port),
			    steward_name_of(steward_port_state_names, port->info.state) ?: "?");

	hearing->survey->ports++;
	if (sweep_port_was_read(port))
		hearing->survey->ports_read++;
	else if (!hearing->sweep->rewound)
		verdict_say(verdict, FINDING(UNREADABLE), UNKNOWN, port,
			    "no counters from %s: %s", sweep_port_name(port),
			    port->owner->failure ?: "it was not asked");
}

static bool has_fault(const struct verdict *verdict, u32 kind, enum steward_end end)
{
	const struct fault *fault;

	array_for_each(fault, verdict->faults, verdict->fault_count) {
		if (fault->finding.kind == kind && fault->finding.far_end == end)
			return true;
	}
	return false;
}

static bool has_restarted(const struct verdict *verdict)
{
	return has_fault(verdict, FINDING(RESTARTED), STEWARD_NEAR) ||
	       has_fault(verdict, FINDING(RESTARTED), STEWARD_FAR);
}

/* A counter that was zero does not fall when it is cleared, but the traffic does. */
static bool was_cleared(const struct verdict *verdict, enum steward_end end)
{
	return has_fault(verdict, FINDING(RESET), end) ||
	       (sweep_rise(verdict->ends[end], STEWARD_PERF_XMIT_DATA).cleared &&
		!has_restarted(verdict) && !verdict->ends[STEWARD_NEAR]->cable.gone_ms);
}

static bool is_silent_switch(const struct verdict *verdict, const struct fault *fault)
{
	u32 kind = fault->finding.kind;

	return (kind == FINDING(UNREADABLE) || kind == FINDING(PEER)) &&
	       sweep_is_switch(verdict->ends[fault->finding.far_end]->owner);
}

/* A silent switch gets one verdict, and so does a clearing of counters. */
static void take_notes(const struct hearing *hearing, struct verdict *verdict)
{
	u32 unread = hearing->sweep->rewound ? FINDING(PEER) : FINDING(UNREADABLE);
	const struct fault *fault;
	bool errors = false;

	verdict->folded = true;
	array_for_each(fault, verdict->faults, verdict->fault_count) {
		const struct steward_finding *finding = &fault->finding;

		if (is_silent_switch(verdict, fault)) {
			struct switch_notes *notes;

			notes = notes_of(hearing, verdict->ends[finding->far_end]->owner);
			notes->unread += finding->kind == unread;
			notes->unread_health = steward_health_worse(notes->unread_health,
								    finding->health);
		} else if (finding->health != OK && finding->kind != FINDING(RESET)) {
			verdict->folded = false;
			errors |= finding->kind == FINDING(THRESHOLD);
		}
	}
	for (enum steward_end end = 0; end < STEWARD_ENDS && verdict->ends[end]; end++) {
		struct switch_notes *notes = notes_of(hearing, verdict->ends[end]->owner);

		notes->cables++;
		notes->with_errors += errors;
		hearing->survey->ports_cleared += was_cleared(verdict, end);
	}
}

static void judge_cable(const struct hearing *hearing, struct sweep_port *first)
{
	struct verdict verdict = { ON_CABLE, { first, first->last_peer } };
	bool seen = false;

	if (first->cable.gone_ms)
		topology_say_gone(hearing->sweep, &verdict);
	for (enum steward_end end = 0; end < STEWARD_ENDS && !first->cable.gone_ms; end++) {
		if (!is_end_of(verdict.ends[end], first) ||
		    (!first->peer && verdict.ends[end]->info.state == IB_STEWARD_PORT_STATE_DOWN))
			continue;
		judge_sight(hearing, &verdict, verdict.ends[end]);
		seen = true;
	}
	if (!seen && !first->cable.gone_ms)
		return;

	if (first->peer)
		add_remarks(hearing, &verdict);
	add_findings(hearing, &verdict);
	if (verdict_is_of_trunk(&verdict))
		topology_check_trunk(hearing->sweep, &verdict, has_restarted(&verdict));
	add_history(hearing, &verdict);
	take_notes(hearing, &verdict);
	survey_add(hearing->survey, &verdict);
}

/* A port without a link is no fault, unless its counter says that it has had one. */
static void judge_open_port(const struct hearing *hearing, struct sweep_port *port)
{
	struct verdict verdict = { ON_CABLE, { port } };

	if (port->info.state != IB_STEWARD_PORT_STATE_DOWN) {
		port->cable.gone_ms = 0;
		return judge_cable(hearing, port);
	}
	if (!port->cable.gone_ms) {
		const struct cable_history *history = port->cable.history;
		bool cleared = history && history->cleared_ms > port->read_ms;

		if (!sweep_port_was_read(port))
			return;
		sweep_forget_cable(port);
		if (cleared || !sweep_rise(port, STEWARD_PERF_LINK_DOWNS).count)
			return;
		port->cable.gone_ms = hearing->sweep->clock_ms;
	}
	topology_say_gone(hearing->sweep, &verdict);
	survey_add(hearing->survey, &verdict);
}

static void judge_switch(const struct hearing *hearing, struct sweep_node *node)
{
	const struct switch_notes *notes = notes_of(hearing, node);
	struct verdict verdict = { ON_SWITCH, .node = node };

	if (notes->unread)
		verdict_say(&verdict, FINDING(UNREADABLE), notes->unread_health, NULL,
			    "no counters for %u of the switch's cables: %s", notes->unread,
			    node->failure ?: "it gave none");
	if (notes->restarted)
		verdict_say(&verdict, FINDING(RESTARTED), OK, NULL,
			    "the switch's links went down together, and it counts anew");
	if (notes->with_errors >= MANY_CABLES && 2 * notes->with_errors > notes->cables &&
	    node->named)
		verdict_say(&verdict, FAULT_SWITCH, WARNING, NULL,
			    "%u of its %u cables have errors, so suspect the switch before the cables",
			    notes->with_errors, notes->cables);
	if (!verdict.fault_count)
		return;
	verdict.name = format("%s", sweep_label(node));
	survey_add(hearing->survey, &verdict);
}

static void add_rises(struct sweep_port *port)
{
	port->rises = port->rises ?: allocated(calloc(1, sizeof(*port->rises)));
	for (unsigned int id = 0; id < STEWARD_PERF_COUNTERS; id++) {
		struct counter_rise rise = sweep_rise(port, id);

		/* A baseline that was inferred from sums has only a lower bound of traffic. */
		if (!rise.has_baseline || (id == STEWARD_PERF_XMIT_DATA &&
					   !port->baseline.bits[STEWARD_PERF_RECEIVE_DATA]))
			continue;
		port->rises->values[id] += rise.count;
		port->rises->bits[id] = 64;
	}
}

/* A counter that was not read keeps its baseline. The traffic is of no use once it is stale. */
static void take_baseline(struct sweep_port *port, u32 judged)
{
	const struct steward_perf_reading *counters = &port->sample->counters;

	for (unsigned int id = 0; id < STEWARD_PERF_COUNTERS; id++) {
		if (!counters->bits[id] && (judged & BIT(id)))
			continue;
		port->baseline.values[id] = counters->values[id];
		port->baseline.bits[id] = counters->bits[id];
	}
}

static void remember(struct sweep *sweep, bool rises)
{
	u32 judged = cables_counters();
	struct sweep_node *node;
	struct sweep_port *port;

	sweep_for_each_port(sweep, port) {
		/* A link that came and went unseen has flapped, once it is known where it leads. */
		bool waits = port->cable.gone_ms && !port->last_peer && port->read_ms;

		if (!sweep_port_was_read(port) || waits)
			continue;
		if (rises && port->read_ms)
			add_rises(port);
		take_baseline(port, judged);
		port->read_ms = sweep->clock_ms;
	}
	sweep_for_each_node(sweep, node) {
		/* It may be back with other firmware. */
		node->has_capabilities &= node->present && !node->failure;
		if (!node->sums)
			continue;
		free(node->last_sums);
		node->last_sums = node->sums;
		node->sums = NULL;
		node->sums_ms = sweep->clock_ms;
	}
	sweep->begun_ms = sweep->begun_ms ?: sweep->clock_ms;
	sweep->judged_ms = sweep->clock_ms;
}

void cables_judge(struct sweep *sweep, const struct cable_rules *rules, struct survey *survey)
{
	const struct hearing hearing = {
		.sweep = sweep,
		.rules = rules,
		.survey = survey,
		.notes = allocated(calloc(sweep->node_count + 1, sizeof(*hearing.notes))),
	};
	size_t first = survey->count;
	struct sweep_node *node;
	struct sweep_port *port;

	sweep_for_each_node(sweep, node) {
		if (sweep_is_switch(node))
			look_for_restart(&hearing, node);
	}
	if (!sweep->rewound)
		topology_update(sweep);
	sweep_for_each_port(sweep, port) {
		if (!port->selected)
			continue;
		if (sweep_holds_cable(port))
			judge_cable(&hearing, port);
		else if (!port->last_peer && port->owner->present)
			judge_open_port(&hearing, port);
	}
	topology_fold(sweep, survey, first);
	sweep_for_each_node(sweep, node) {
		if (sweep_is_switch(node))
			judge_switch(&hearing, node);
	}
	if (!sweep->rewound)
		remember(sweep, rules->rises);
	free(hearing.notes);
}

void cables_clear(struct sweep_port *port, u64 now_ms, const char *note)
{
	struct cable_history *history;

	if (port->cable.gone_ms) {
		bool open = !port->last_peer;

		sweep_forget_cable(port);
		if (open)
			sweep_history(port)->cleared_ms = now_ms;
		return;
	}
	recall_cable(&port->cable);
	steward_cable_clear(&bench);
	keep_cable(port);

	history = sweep_history(port);
	free(history->moved);
	free(history->note);
	history->moved = NULL;
	history->stalled_ms = 0;
	history->note = note ? format("%s", note) : NULL;
	history->cleared_ms = now_ms;
}
