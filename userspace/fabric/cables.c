// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/port.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "cables.h"

#define OK		IB_STEWARD_HEALTH_OK
#define WARNING		IB_STEWARD_HEALTH_WARNING
#define CRITICAL	IB_STEWARD_HEALTH_CRITICAL
#define UNKNOWN		IB_STEWARD_HEALTH_UNKNOWN

#define PHYS_STATE_DISABLED	3
/* Firmware, boot loader and driver may each train the link anew. */
#define DOWNS_OF_A_RESTART	4
/* With errors on this many of a switch's cables, and on half, the cables are not to blame. */
#define MANY_CABLES		4

const struct steward_name fault_kind_names[] = {
	{ FAULT_THRESHOLD, "threshold" },
	{ FAULT_SATURATED, "saturated" },
	{ FAULT_RESET, "reset" },
	{ FAULT_RATE, "rate" },
	{ FAULT_CONFIGURED, "configured" },
	{ FAULT_STATE, "state" },
	{ FAULT_DOWN, "down" },
	{ FAULT_GONE, "gone" },
	{ FAULT_MOVED, "moved" },
	{ FAULT_NEW, "new" },
	{ FAULT_RESTARTED, "restarted" },
	{ FAULT_SWITCH, "switch" },
	{ FAULT_UNREADABLE, "unreadable" },
	{ FAULT_HIDDEN, "hidden" },
	{ FAULT_MISSING, "missing" },
	{ FAULT_UNSAVED, "unsaved" },
	{}
};

/* What has been found out about a node of the present sweep. */
struct node_notes {
	bool restarted;
	unsigned int cables, cables_with_errors;
};

struct judge {
	struct survey *survey;
	struct node_notes *notes;
};

static struct node_notes *notes_of(const struct judge *judge, const struct sweep_node *node)
{
	return &judge->notes[node - judge->survey->now->nodes];
}

static struct verdict *add_verdict(struct survey *survey, const struct verdict *verdict)
{
	survey->verdicts = array_grow(survey->verdicts, survey->count, sizeof(*verdict));
	survey->verdicts[survey->count] = *verdict;
	survey->health = steward_health_worse(survey->health, verdict->health);
	if (verdict->ends[0])
		survey->cables[verdict->health]++;
	return &survey->verdicts[survey->count++];
}

static unsigned int rank_of(enum ib_steward_health health)
{
	static const u8 ranks[] = { [CRITICAL] = 0, [WARNING] = 1, [UNKNOWN] = 2, [OK] = 3 };

	return ranks[health];
}

/* Takes over @fault.text. */
static void add_fault(const struct survey *survey, struct verdict *verdict, struct fault fault)
{
	size_t at = verdict->fault_count;

	if (survey->ignored & BIT(fault.kind))
		fault.health = OK;
	if (fault.at && verdict->ends[1])
		fault.end = fault.at->num == verdict->ends[1]->num &&
			    fault.at->owner->node.guid == verdict->ends[1]->owner->node.guid;
	verdict->faults = array_grow(verdict->faults, verdict->fault_count++, sizeof(fault));
	for (; at && rank_of(verdict->faults[at - 1].health) > rank_of(fault.health); at--)
		verdict->faults[at] = verdict->faults[at - 1];
	verdict->faults[at] = fault;
	verdict->health = steward_health_worse(verdict->health, fault.health);
}

static void free_faults(struct verdict *verdict)
{
	while (verdict->fault_count)
		free(verdict->faults[--verdict->fault_count].text);
	free(verdict->faults);
}

#define say(survey, verdict, _kind, _health, _at, ...)				\
	add_fault(survey, verdict, (struct fault){				\
		.kind = _kind, .health = _health, .at = _at, .text = format(__VA_ARGS__) })

/* For a port's name in a format, as its two arguments. */
#define PORT		"%s/%u"
#define NAME_OF(port)	(port)->owner->label, (port)->num

void cables_add_doubt(struct survey *survey, enum fault_kind kind, const char *fmt, ...)
{
	struct fault fault = { .kind = kind, .health = UNKNOWN };
	struct verdict verdict = {};
	va_list args;

	va_start(args, fmt);
	if (vasprintf(&fault.text, fmt, args) < 0)
		allocated(NULL);
	va_end(args);
	add_fault(survey, &verdict, fault);
	add_verdict(survey, &verdict);
}

/* Restarts: a node that restarts forgets its counts, and its neighbours count a link-down. */

static struct counter_rise rise_of(const struct survey *survey, const struct sweep_port *port,
				   unsigned int counter)
{
	return counter_rise(sweep_counterpart(survey->before, port), port, counter);
}

static bool has_fallen(const struct survey *survey, const struct sweep_port *port)
{
	const struct sweep_port *before = sweep_counterpart(survey->before, port);
	unsigned int counter;

	for (counter = 0; before && counter < STEWARD_PERF_COUNTERS; counter++) {
		if (counter_rise(before, port, counter).cleared)
			return true;
	}
	return false;
}

static bool has_restarted(const struct survey *survey, const struct sweep_node *node)
{
	const struct sweep_port *port;
	struct counter_rise own, far;
	unsigned int witnesses = 0;
	bool fallen = false;

	sweep_for_each_port(node, port) {
		if (!port->peer)
			continue;
		own = rise_of(survey, port, STEWARD_PERF_LINK_DOWNS);
		far = rise_of(survey, port->peer, STEWARD_PERF_LINK_DOWNS);
		if (!own.has_baseline || !far.has_baseline || far.stuck ||
		    has_fallen(survey, port->peer))
			continue;
		if (far.count <= own.count)
			return false;
		witnesses++;
		fallen |= has_fallen(survey, port);
	}
	return witnesses > 1 || fallen;
}

/* Counters */

/* The performance agent's counter for a row of the link watch, or -1. */
static int perf_counter_of(unsigned int id)
{
	return steward_counter_perf(&steward_counters[id].on[IB_STEWARD_PORT_KIND_INFINIBAND]);
}

/* Spread over several windows, errors that reach a threshold in sum may never have done so. */
static enum ib_steward_health judge_count(const struct survey *survey, unsigned int id, u64 count)
{
	const struct steward_counter_place *places = steward_counters[id].on;
	enum ib_steward_health health = OK;
	enum steward_window_kind kind;

	for (kind = 0; kind < STEWARD_WINDOWS; kind++) {
		struct steward_limit limit = steward_counter_limit(&survey->settings, id, kind);
		u64 windows;

		if (!steward_limit_is_reached(limit, count))
			continue;
		windows = DIV_ROUND_UP(survey->interval_ms, limit.window_s * 1000ULL) ?: 1;
		if (steward_limit_is_reached(limit, (count - 1) / windows + 1))
			return steward_counter_severity(&places[IB_STEWARD_PORT_KIND_INFINIBAND]);
		health = WARNING;
	}
	return health;
}

u32 cables_counters(bool rises)
{
	u32 mask = 0;
	unsigned int id;

	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (perf_counter_of(id) >= 0)
			mask |= BIT(perf_counter_of(id));
	}
	/* With retransmission a sound link has some of these over the months. */
	return rises ? mask : mask & ~BIT(STEWARD_PERF_FEC_UNCORRECTABLE);
}

/*
 * A link-down that only one end has counted is the other end's restart. Between
 * two readings that can be seen. In totals it is only likely, so many such warn.
 */
static enum ib_steward_health judge_link_downs(const struct judge *judge,
					       const struct sweep_port *port, u64 count,
					       enum ib_steward_health health, const char **remark)
{
	const struct survey *survey = judge->survey;
	const struct sweep_port *peer = port->peer;
	enum ib_steward_health shared;
	struct counter_rise far;

	if (survey->before) {
		if (peer && notes_of(judge, peer->owner)->restarted && count <= DOWNS_OF_A_RESTART)
			return OK;
		return health;
	}

	far = peer ? rise_of(survey, peer, STEWARD_PERF_LINK_DOWNS) : (struct counter_rise){};
	if (far.known && far.count >= count)
		return health;
	shared = judge_count(survey, IB_STEWARD_COUNTER_LINK_DOWNS, far.count);
	*remark = ", which includes restarts of the other end";
	return steward_health_worse(shared, health == OK ? OK : WARNING);
}

static void judge_counter(const struct judge *judge, struct verdict *verdict,
			  const struct sweep_port *port, const struct sweep_port *before,
			  unsigned int id)
{
	const struct survey *survey = judge->survey;
	struct counter_rise rise = counter_rise(before, port, perf_counter_of(id));
	struct fault fault = {
		.kind = rise.stuck ? FAULT_SATURATED : FAULT_THRESHOLD,
		.at = port,
		.counter = steward_counters[id].name,
		.count = rise.count,
	};
	const char *remark = "";

	if (rise.was_stuck) {
		/* Each end counts the same link-downs, and other errors come with them. */
		fault.health = id == IB_STEWARD_COUNTER_LINK_DOWNS ? OK : WARNING;
		fault.text = format("stuck at its maximum at " PORT ", so errors go unseen",
				    NAME_OF(port));
		add_fault(survey, verdict, fault);
		return;
	}
	if (!rise.count)
		return;

	fault.health = judge_count(survey, id, rise.stuck ? U64_MAX : rise.count);
	if (id == IB_STEWARD_COUNTER_LINK_DOWNS)
		fault.health = judge_link_downs(judge, port, rise.count, fault.health, &remark);
	if (survey->before && !rise.has_baseline && !notes_of(judge, port->owner)->restarted) {
		fault.health = fault.health == OK ? OK : UNKNOWN;
		remark = " in total, with no earlier reading to compare";
	}
	fault.text = format("%s%s%llu at " PORT "%s%s", rise.stuck ? "at least " : "",
			    rise.has_baseline ? "+" : "", rise.count, NAME_OF(port),
			    rise.stuck ? ", now stuck" : "", remark);
	if (fault.health != OK)
		verdict->weight += (double)rise.count / max(survey->settings.thresholds[id], 1U);
	add_fault(survey, verdict, fault);
}

static void judge_end(const struct judge *judge, struct verdict *verdict,
		      const struct sweep_port *port, bool replugged)
{
	struct survey *survey = judge->survey;
	const struct sweep_port *before = sweep_counterpart(survey->before, port);
	u32 counters = cables_counters(survey->before);
	unsigned int id;

	if (!sweep_port_was_read(port)) {
		say(survey, verdict, FAULT_UNREADABLE, UNKNOWN, port,
		    "no counters from " PORT ": %s", NAME_OF(port),
		    port->owner->failure ?: "it was not asked");
		return;
	}

	if (notes_of(judge, port->owner)->restarted) {
		before = NULL;
		say(survey, verdict, FAULT_RESTARTED, OK, port, "%s counts anew",
		    port->owner->label);
	} else if (has_fallen(survey, port)) {
		survey->ports_cleared++;
		say(survey, verdict, FAULT_RESET, OK, port, "counters were cleared at " PORT,
		    NAME_OF(port));
	}
	if (replugged)
		counters &= ~BIT(STEWARD_PERF_LINK_DOWNS);
	for (id = 0; id < STEWARD_COUNTERS; id++) {
		if (perf_counter_of(id) >= 0 && (counters & BIT(perf_counter_of(id))))
			judge_counter(judge, verdict, port, before, id);
	}
}

/* The link itself */

static void judge_rate(const struct survey *survey, struct verdict *verdict,
		       const struct sweep_port *port)
{
	struct steward_rate rate = steward_rate_of(port->info.active), best, enabled;
	char found[STEWARD_RATE_TEXT], wanted[STEWARD_RATE_TEXT];

	if (!sweep_port_is_slow(port, &best))
		return;

	enabled = steward_rate_best(port->info.enabled, port->peer->info.enabled);
	steward_rate_text(rate, found);
	if (steward_rate_is_below(rate, enabled))
		say(survey, verdict, FAULT_RATE, CRITICAL, NULL, "%s, where both ends enable %s",
		    found, steward_rate_text(enabled, wanted));
	else
		say(survey, verdict, FAULT_CONFIGURED, WARNING, NULL,
		    "%s, where both ends support %s but do not enable it", found,
		    steward_rate_text(best, wanted));
}

static void judge_state(const struct survey *survey, struct verdict *verdict,
			const struct sweep_port *port)
{
	if (!port->info.state)
		say(survey, verdict, FAULT_HIDDEN, UNKNOWN, port,
		    "the SA does not show the state of " PORT, NAME_OF(port));
	else if (port->info.state != IB_STEWARD_PORT_STATE_ACTIVE)
		say(survey, verdict, FAULT_STATE, WARNING, port, PORT " is %s, not active",
		    NAME_OF(port),
		    steward_name_of(steward_port_state_names, port->info.state) ?: "unknown");
}

/* Returns whether the earlier sweep lacks this cable. */
static bool judge_place(const struct survey *survey, struct verdict *verdict)
{
	const struct sweep_port *end, *before;
	bool moved = false;
	unsigned int i;

	if (!survey->before)
		return false;

	for (i = 0; i < ARRAY_SIZE(verdict->ends); i++) {
		end = verdict->ends[i];
		before = sweep_counterpart(survey->before, end);
		if (!before || !before->peer)
			continue;
		if (sweep_counterpart(survey->now, before->peer) == end->peer)
			return false;
		moved = true;
		say(survey, verdict, FAULT_MOVED, WARNING, end, PORT " led to " PORT "%s before",
		    NAME_OF(end), NAME_OF(before->peer),
		    strcmp(before->peer->owner->label, end->peer->owner->label) ||
		    before->peer->owner->node.guid == end->peer->owner->node.guid ? "" :
		    " with another GUID");
	}
	if (!moved)
		say(survey, verdict, FAULT_NEW, OK, NULL, "not in the earlier reading");
	return true;
}

static bool is_error(const struct fault *fault)
{
	return (fault->kind == FAULT_THRESHOLD || fault->kind == FAULT_SATURATED) && fault->count &&
	       (fault->health == WARNING || fault->health == CRITICAL);
}

/* Returns the mask of the ends that have counted errors. */
static unsigned int ends_with_errors(const struct verdict *verdict)
{
	unsigned int ends = 0;
	size_t i;

	for (i = 0; i < verdict->fault_count; i++) {
		if (is_error(&verdict->faults[i]))
			ends |= BIT(verdict->faults[i].end);
	}
	return ends;
}

static const char *advice_for(const struct verdict *verdict)
{
	if (verdict->health != WARNING && verdict->health != CRITICAL)
		return NULL;
	if (ends_with_errors(verdict) == (BIT(0) | BIT(1)))
		return "replace the cable";
	if (ends_with_errors(verdict))
		return "clean and reseat both ends, then swap the transceivers";
	if (verdict->faults[0].kind == FAULT_RATE)
		return "reseat the cable, and check its rating";
	if (verdict->faults[0].kind == FAULT_SATURATED)
		return "clear it with perfquery -R";
	return NULL;
}

/* A silent switch gets one verdict, not one for each cable. */
static bool is_folded(const struct verdict *verdict)
{
	const struct fault *fault;
	size_t i;

	for (i = 0; i < verdict->fault_count; i++) {
		fault = &verdict->faults[i];
		if (fault->health != OK &&
		    (fault->kind != FAULT_UNREADABLE || !sweep_is_switch(fault->at->owner)))
			return false;
	}
	return verdict->health != OK;
}

static void add_cable(const struct judge *judge, struct verdict *verdict)
{
	verdict->advice = advice_for(verdict);
	verdict->folded |= is_folded(verdict);
	add_verdict(judge->survey, verdict);
}

static bool is_first_end(const struct sweep_port *port)
{
	if (sweep_is_switch(port->owner) != sweep_is_switch(port->peer->owner))
		return !sweep_is_switch(port->owner);
	if (port->owner != port->peer->owner)
		return port->owner < port->peer->owner;
	return port->num < port->peer->num;
}

static void judge_cable(const struct judge *judge, const struct sweep_port *port)
{
	struct verdict verdict = { .ends = { port, port->peer } };
	bool replugged = judge_place(judge->survey, &verdict);
	unsigned int i;

	judge_rate(judge->survey, &verdict, port);
	for (i = 0; i < ARRAY_SIZE(verdict.ends); i++) {
		judge_state(judge->survey, &verdict, verdict.ends[i]);
		judge_end(judge, &verdict, verdict.ends[i], replugged);
	}
	for (i = 0; i < ARRAY_SIZE(verdict.ends); i++) {
		notes_of(judge, verdict.ends[i]->owner)->cables++;
		notes_of(judge, verdict.ends[i]->owner)->cables_with_errors +=
			!!ends_with_errors(&verdict);
	}
	add_cable(judge, &verdict);
}

/* A port that leads nowhere is no fault, unless it has had a link or the SA hides one. */
static void judge_open_port(const struct judge *judge, const struct sweep_port *port)
{
	const struct survey *survey = judge->survey;
	const struct sweep_port *before = sweep_counterpart(survey->before, port);
	bool down = port->info.state == IB_STEWARD_PORT_STATE_DOWN;
	struct verdict verdict = { .ends = { port } };

	if (down && before && before->peer)
		return;
	if (!down)
		say(survey, &verdict, FAULT_HIDDEN, UNKNOWN, port,
		    "the SA does not show what " PORT " leads to", NAME_OF(port));
	else if (port->counters.values[STEWARD_PERF_LINK_DOWNS] && !survey->accepts_down &&
		 port->info.phys_state != PHYS_STATE_DISABLED)
		say(survey, &verdict, FAULT_DOWN, WARNING, port,
		    PORT " has had a link, and has none", NAME_OF(port));
	if (!down || (sweep_port_was_read(port) && port->info.phys_state != PHYS_STATE_DISABLED))
		judge_end(judge, &verdict, port, false);

	if (verdict.health != OK || !down)
		add_cable(judge, &verdict);
	else
		free_faults(&verdict);
}

/* Cables that the earlier sweep has, and this one lacks */

/*
 * A cable has moved, not gone, if one of its ends now leads elsewhere. But a host
 * whose place another has taken is gone, unless that is its new adapter.
 */
static bool lives_on(const struct survey *survey, const struct sweep_port *old)
{
	const struct sweep_port *first = sweep_counterpart(survey->now, old);
	const struct sweep_port *second = sweep_counterpart(survey->now, old->peer);

	if (first && first->peer)
		return true;
	return second && second->peer &&
	       (sweep_is_switch(old->owner) ||
		!strcmp(second->peer->owner->label, old->owner->label));
}

static bool all_selected(const struct sweep *sweep)
{
	const struct sweep_node *node;

	sweep_for_each_node(sweep, node) {
		if (!node->selected)
			return false;
	}
	return true;
}

static void judge_old_cable(const struct judge *judge, const struct sweep_port *old, bool all)
{
	const struct survey *survey = judge->survey;
	struct verdict verdict = { .ends = { old, old->peer } };
	const struct sweep_port *left[ARRAY_SIZE(verdict.ends)];
	bool selected = all;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(left); i++) {
		left[i] = sweep_counterpart(survey->now, verdict.ends[i]);
		selected |= left[i] && left[i]->owner->selected;
	}
	if (!selected || lives_on(survey, old))
		return;

	if (left[0] || left[1]) {
		say(survey, &verdict, FAULT_GONE, CRITICAL, NULL, "the link is down");
	} else {
		say(survey, &verdict, FAULT_GONE, UNKNOWN, NULL, "both ends are out of sight");
		verdict.folded = sweep_is_switch(old->peer->owner);
	}
	for (i = 0; i < ARRAY_SIZE(left); i++) {
		if (left[i] && !left[i]->peer && sweep_port_was_read(left[i]))
			judge_end(judge, &verdict, left[i], true);
	}
	add_verdict(judge->survey, &verdict);
}

static void judge_what_is_gone(const struct judge *judge)
{
	struct survey *survey = judge->survey;
	bool all = all_selected(survey->now);
	const struct sweep_node *node;
	const struct sweep_port *old;
	unsigned int cables;

	sweep_for_each_node(survey->before, node) {
		struct verdict verdict = { .node = node };

		cables = 0;
		sweep_for_each_port(node, old) {
			cables += !!old->peer;
			if (old->peer && is_first_end(old))
				judge_old_cable(judge, old, all);
		}
		if (!all || !sweep_is_switch(node) || sweep_find_node(survey->now, node->node.guid))
			continue;
		say(survey, &verdict, FAULT_GONE, CRITICAL, NULL,
		    "the switch has left the subnet, with its %u cables", cables);
		add_verdict(survey, &verdict);
	}
}

static void judge_switch(const struct judge *judge, const struct sweep_node *node)
{
	const struct node_notes *notes = notes_of(judge, node);
	struct survey *survey = judge->survey;
	struct verdict verdict = { .node = node };
	const struct sweep_port *port;
	unsigned int unread = 0;

	sweep_for_each_port(node, port)
		unread += port->peer && sweep_port_selected(port) && !sweep_port_was_read(port);

	if (unread)
		say(survey, &verdict, FAULT_UNREADABLE, UNKNOWN, NULL,
		    "no counters for %u of the switch's cables: %s", unread,
		    node->failure ?: "it was not asked");
	if (notes->restarted)
		say(survey, &verdict, FAULT_RESTARTED, WARNING, NULL,
		    "the switch's links went down together, and it counts anew");
	if (notes->cables_with_errors >= MANY_CABLES &&
	    2 * notes->cables_with_errors > notes->cables && node->selected)
		say(survey, &verdict, FAULT_SWITCH, WARNING, NULL,
		    "%u of its %u cables have errors, so suspect the switch before the cables",
		    notes->cables_with_errors, notes->cables);
	if (verdict.fault_count)
		add_verdict(survey, &verdict);
}

void cables_judge(struct survey *survey)
{
	const struct sweep *now = survey->now;
	const struct judge judge = {
		.survey = survey,
		.notes = allocated(calloc(now->node_count + 1, sizeof(*judge.notes))),
	};
	const struct sweep_node *node;
	const struct sweep_port *port;

	sweep_for_each_node(now, node)
		notes_of(&judge, node)->restarted = survey->before && has_restarted(survey, node);

	sweep_for_each_port(now, port) {
		if (!sweep_port_selected(port))
			continue;
		if (port->peer || port->info.state != IB_STEWARD_PORT_STATE_DOWN) {
			survey->ports++;
			survey->ports_read += sweep_port_was_read(port);
		}
		if (!port->peer)
			judge_open_port(&judge, port);
		else if (is_first_end(port))
			judge_cable(&judge, port);
	}
	sweep_for_each_node(now, node) {
		if (sweep_is_switch(node))
			judge_switch(&judge, node);
	}
	if (survey->before)
		judge_what_is_gone(&judge);
	if (!survey->ports_read)
		cables_add_doubt(survey, FAULT_HIDDEN, "no port's counters were seen");
	free(judge.notes);
}

/* Of the same health, what is said of the sweep or of a switch explains the cables. */
static int compare_verdicts(const void *left, const void *right)
{
	const struct verdict *a = left, *b = right;
	int order = compare_numbers(rank_of(a->health), rank_of(b->health)) ?:
		    compare_numbers(!!a->ends[0], !!b->ends[0]) ?:
		    compare_numbers(!!a->node, !!b->node) ?:
		    (a->weight < b->weight) - (a->weight > b->weight);

	if (order)
		return order;
	if (a->ends[0])
		return sweep_compare_ports(a->ends[0], b->ends[0]);
	if (a->node)
		return strverscmp(a->node->label, b->node->label);
	return strverscmp(a->faults[0].text, b->faults[0].text);
}

void cables_sort(struct survey *survey)
{
	if (survey->count)
		qsort(survey->verdicts, survey->count, sizeof(*survey->verdicts), compare_verdicts);
}

void cables_free(struct survey *survey)
{
	while (survey->count)
		free_faults(&survey->verdicts[--survey->count]);
	free(survey->verdicts);
}
