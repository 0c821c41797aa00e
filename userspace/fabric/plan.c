// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cables that are there, against those that are planned. A name may stand for
 * several nodes, such as a host's adapters; a row is met if any of them has its cable.
 * A planned cable that is remembered and has gone is left to topology.c, which knows
 * since when.
 */
#include "userspace/lib/format.h"
#include "match.h"
#include "plan.h"

#define WARNING		IB_STEWARD_HEALTH_WARNING
#define CRITICAL	IB_STEWARD_HEALTH_CRITICAL
#define MAX_HOST_PORTS	2

#define for_each_row(plan, row)	array_for_each(row, (plan)->rows, (plan)->count)

/* What a name of the plan stands for. */
struct meaning {
	/* In order of address; those that are only remembered too. */
	struct sweep_node **nodes;
	size_t count;
	bool present;
	/* On the command line, by a DEST or by --exclude. */
	bool named;
	bool excluded;

	/* The rest is of a name that is not present. */
	bool is_switch;
	/* Another adapter of its host is. */
	bool host_is_on;
	/* The name whose verdict stands for it, and how many cables and hosts that one has. */
	struct meaning *leader;
	unsigned int cables;
	unsigned int hosts;
	bool counted;
};

struct check {
	const struct plan *plan;
	struct sweep *const *sweeps;
	size_t sweep_count;
	struct meaning *meanings;
	enum plan_sight sight;
	struct survey *survey;
};

struct collector {
	struct sweep *sweep;
	struct meaning *meaning;
};

static void collect(const struct node *node, void *context)
{
	const struct collector *collector = context;
	struct sweep_node *found = sweep_find_node(collector->sweep, node->guid);
	struct meaning *meaning = collector->meaning;

	if (!found)
		return;
	meaning->nodes = array_grow(meaning->nodes, meaning->count, sizeof(found));
	meaning->nodes[meaning->count++] = found;
	meaning->present |= found->present;
	meaning->named |= found->named;
	meaning->excluded |= found->excluded;
}

static int compare_addresses(const void *a, const void *b)
{
	return compare_numbers(*(const uintptr_t *)a, *(const uintptr_t *)b);
}

static struct meaning look_up(const struct check *check, const char *label)
{
	struct dest_name name = dest_of_label(label), port_guid = { DEST_GUID, .guid = name.guid };
	struct meaning meaning = {};
	size_t kept = 0;

	for (size_t i = 0; i < check->sweep_count; i++) {
		struct collector collector = { check->sweeps[i], &meaning };
		struct node_table *table = collector.sweep->table;

		if (!dest_match(&name, table, 0, DEST_TO_SPARE, collect, &collector) && name.guid)
			dest_match(&port_guid, table, 0, DEST_TO_SPARE, collect, &collector);
	}
	if (meaning.count > 1)
		qsort(meaning.nodes, meaning.count, sizeof(*meaning.nodes), compare_addresses);
	for (size_t i = 0; i < meaning.count; i++) {
		if (!kept || meaning.nodes[i] != meaning.nodes[kept - 1])
			meaning.nodes[kept++] = meaning.nodes[i];
	}
	meaning.count = kept;
	return meaning;
}

static void look_up_all(struct check *check)
{
	check->meanings = allocated(calloc(check->plan->name_count, sizeof(*check->meanings)));
	for (size_t i = 0; i < check->plan->name_count; i++)
		check->meanings[i] = look_up(check, check->plan->names[i]);
}

static void free_meanings(struct check *check)
{
	for (size_t i = 0; i < check->plan->name_count; i++)
		free(check->meanings[i].nodes);
	free(check->meanings);
}

static struct meaning *meaning_of(const struct check *check, const struct plan_end *end)
{
	return &check->meanings[end->index];
}

static bool is_at(const struct check *check, const struct sweep_port *port,
		  const struct plan_end *end)
{
	const struct meaning *meaning = meaning_of(check, end);

	return port && port->num == end->port && meaning->count &&
	       bsearch(&port->owner, meaning->nodes, meaning->count, sizeof(*meaning->nodes),
		       compare_addresses);
}

/* One end of the row's cable, if that is up or else has gone and left both ports empty. */
static struct sweep_port *find_cable(const struct check *check, const struct plan_row *row)
{
	bool side = meaning_of(check, &row->ends[1])->count < meaning_of(check, row->ends)->count;
	const struct meaning *meaning = meaning_of(check, &row->ends[side]);
	struct sweep_port *port, *gone = NULL;

	for (size_t i = 0; i < meaning->count; i++) {
		port = sweep_port_of(meaning->nodes[i], row->ends[side].port);
		if (!port || !is_at(check, sweep_far_end(port), &row->ends[!side]))
			continue;
		if (port->peer)
			return port;
		if (!port->last_peer->peer)
			gone = port;
	}
	return gone;
}

void plan_mark(const struct plan *plan, struct sweep *sweep)
{
	struct check check = { plan, &sweep, 1 };
	struct sweep_port *port, *far, *first;
	const struct plan_row *row;

	if (!plan->count)
		return;
	look_up_all(&check);
	for_each_row(plan, row) {
		port = find_cable(&check, row);
		if (!port)
			continue;
		far = sweep_far_end(port);
		first = sweep_is_first_end(port, far) ? port : far;
		first->as_planned = true;
		first->stated_mbps = max(first->stated_mbps, row->mbps);
	}
	free_meanings(&check);
}

/* What is absent */

/* "gpu042" of "gpu042 mlx5_0". One with a GUID may be another host. The caller frees it. */
static char *host_of(const char *name)
{
	return format("%.*s", (int)strcspn(name, strchr(name, '@') ? "" : " "), name);
}

/* A node that was never seen is known only by how the plan uses it. */
static void find_switches(const struct check *check)
{
	const struct plan_row *row;

	for_each_row(check->plan, row) {
		for (enum steward_end end = 0; end < STEWARD_ENDS; end++) {
			const struct meaning *far = meaning_of(check, &row->ends[!end]);
			const struct plan_end *own = &row->ends[end];
			struct meaning *meaning = meaning_of(check, own);
			const char *blank = strrchr(own->name, ' ');
			bool to_adapter = far->count && !sweep_is_switch(far->nodes[0]);

			if (meaning->count)
				meaning->is_switch = sweep_is_switch(meaning->nodes[0]);
			else if (!blank || !is_adapter_name(blank + 1))
				meaning->is_switch |= own->port > MAX_HOST_PORTS || to_adapter;
		}
	}
}

/* The adapters of a host sort side by side, and the first that is absent stands for them all. */
static void find_hosts(const struct check *check)
{
	struct meaning *leader = NULL, host = {};
	char *last = NULL, *name;

	for (size_t i = 0; i < check->plan->name_count; i++) {
		struct meaning *meaning = &check->meanings[i];

		meaning->leader = meaning;
		if (meaning->present || meaning->is_switch)
			continue;
		name = host_of(check->plan->names[i]);
		if (!last || strcasecmp(name, last)) {
			host = look_up(check, name);
			free(host.nodes);
			leader = meaning;
		}
		meaning->host_is_on = host.present;
		meaning->leader = leader;
		free(last);
		last = name;
	}
	free(last);
}

static struct meaning *meaning_of_stand_in(const struct check *check, const struct node *node)
{
	return &check->meanings[plan_find_name(check->plan, node->description)];
}

static void mark_named(const struct node *node, void *check)
{
	meaning_of_stand_in(check, node)->named = true;
}

static void mark_excluded(const struct node *node, void *check)
{
	meaning_of_stand_in(check, node)->excluded = true;
}

/* The command line may name, or exclude, a node that only the plan knows. */
static void select_unknown(struct check *check, struct selection *selection)
{
	struct node *nodes = allocated(calloc(check->plan->name_count, sizeof(*nodes)));
	struct node_table table;
	size_t count = 0;

	for (size_t i = 0; i < check->plan->name_count; i++) {
		struct meaning *meaning = &check->meanings[i];
		const char *name = check->plan->names[i];
		struct node *node = &nodes[count];

		meaning->named |= !selection->names.count;
		if (meaning->count || strlen(name) > NODE_DESCRIPTION_LEN)
			continue;
		node->node_guid = dest_of_label(name).guid;
		node->type = meaning->is_switch ? IB_STEWARD_NODE_TYPE_SWITCH :
						  IB_STEWARD_NODE_TYPE_HCA;
		memcpy(node->description, name, strlen(name));
		count++;
	}
	node_table_init(&table, nodes, count);
	selection_match(selection, &table, 0, mark_named, mark_excluded, check);
	node_table_free(&table);
}

static bool is_absent_switch(const struct meaning *meaning)
{
	return !meaning->present && meaning->is_switch;
}

static bool is_absent_host(const struct meaning *meaning)
{
	return !meaning->present && !meaning->is_switch && !meaning->host_is_on;
}

/* Returns whether a switch or a host that is absent explains why the row has no cable. */
static bool blame_absent(const struct check *check, const struct plan_row *row)
{
	struct meaning *a = meaning_of(check, &row->ends[0]), *b = meaning_of(check, &row->ends[1]);
	bool blamed = false;

	/* It may be of a subnet that was not swept. */
	if (check->sight == PLAN_SEES_SOME_SUBNETS && !a->present && !b->present)
		return true;

	for (enum steward_end end = 0; end < STEWARD_ENDS; end++) {
		struct meaning *own = end ? b : a, *far = end ? a : b;

		if (is_absent_switch(own)) {
			own->hosts += is_absent_host(far) && !far->leader->counted;
			far->leader->counted |= is_absent_host(far);
		} else if (!is_absent_host(own) || is_absent_switch(far)) {
			continue;
		}
		own->leader->cables++;
		blamed = true;
	}
	return blamed;
}

static void report_absent(const struct check *check, size_t index)
{
	const struct meaning *meaning = &check->meanings[index];
	const char *name = check->plan->names[index], *plural = meaning->cables > 1 ? "s" : "";
	struct verdict verdict = { meaning->is_switch ? ON_SWITCH : ON_HOST };
	char *behind;

	if (meaning->is_switch) {
		behind = format("; %u of its hosts are absent too", meaning->hosts);
		verdict.name = format("%s", name);
		verdict_say(&verdict, STEWARD_FINDING_MISSING, CRITICAL, NULL,
			    "found no such switch, wanted it with %u cable%s%s", meaning->cables,
			    plural, meaning->hosts ? behind : "");
		free(behind);
	} else {
		verdict.name = host_of(name);
		verdict_say(&verdict, FAULT_ABSENT, WARNING, NULL,
			    "found no such host, wanted it with %u cable%s", meaning->cables,
			    plural);
	}
	survey_add(check->survey, &verdict);
}

/* Rows that are not met */

/* The port that @end names, if it is there and no other could be meant. */
static struct sweep_port *only_port(const struct check *check, const struct plan_end *end)
{
	const struct meaning *meaning = meaning_of(check, end);
	struct sweep_port *only = NULL, *port;

	for (size_t i = 0; i < meaning->count; i++) {
		port = sweep_port_of(meaning->nodes[i], end->port);
		if (!port || !port->owner->present)
			continue;
		if (only)
			return NULL;
		only = port;
	}
	return only;
}

/* At which of @ports to report it: where it leads elsewhere, and at a host rather than a switch. */
static enum steward_end choose_end(struct sweep_port *const ports[STEWARD_ENDS])
{
	if (!ports[0] || !ports[1])
		return !ports[0];
	if (!ports[0]->peer != !ports[1]->peer)
		return !ports[0]->peer;
	return !sweep_is_first_end(ports[0], ports[1]);
}

static void note_unmet(const struct check *check, const struct plan_row *row)
{
	const struct meaning *a = meaning_of(check, &row->ends[0]);
	const struct meaning *b = meaning_of(check, &row->ends[1]);
	const struct plan_end *ends = row->ends;
	struct sweep_port *ports[] = { only_port(check, &ends[0]), only_port(check, &ends[1]) };
	enum steward_end end = choose_end(ports);
	struct sweep_port *port = ports[end];

	if (a->excluded || b->excluded || !(a->named || b->named || (port && port->selected)))
		return;
	if (!(port && port->peer) && blame_absent(check, row))
		return;
	if (!port) {
		survey_say(check->survey, STEWARD_FINDING_MISSING, CRITICAL,
			   "found no cable, wanted %s/%u <-> %s/%u (line %u of the plan)",
			   ends[0].name, ends[0].port, ends[1].name, ends[1].port, row->line);
	} else if (!port->unmet) {
		port->unmet = row;
		port->unmet_end = end;
	}
}

static void say_unmet(struct verdict *verdict, struct sweep_port *port)
{
	const struct plan_end *far = &port->unmet->ends[!port->unmet_end];
	const char *found = port->peer ? sweep_port_name(port->peer) : "no link";
	u32 kind = port->peer ? FAULT_MISWIRED : STEWARD_FINDING_MISSING;
	char *wanted = format("%s/%u", far->name, far->port);
	struct fault *fault;

	fault = verdict_say(verdict, kind, CRITICAL, port,
			    "found %s at %s, wanted %s (line %u of the plan)", found,
			    sweep_port_name(port), wanted, port->unmet->line);
	if (strlen(wanted) < sizeof(fault->finding.wanted))
		memcpy(fault->finding.wanted, wanted, strlen(wanted));
	verdict->folded = false;
	port->unmet = NULL;
	free(wanted);
}

static void amend(struct verdict *verdict)
{
	struct sweep_port **ends = verdict->ends;
	bool up = ends[STEWARD_FAR] && ends[STEWARD_NEAR]->peer == ends[STEWARD_FAR];
	bool unplanned = up && !ends[STEWARD_NEAR]->as_planned &&
			 (ends[STEWARD_NEAR]->owner->planned || ends[STEWARD_FAR]->owner->planned);

	for (enum steward_end end = 0; end < STEWARD_ENDS && ends[end]; end++) {
		if (ends[end]->unmet && (up || !ends[end]->peer)) {
			say_unmet(verdict, ends[end]);
			unplanned = false;
		}
	}
	if (unplanned) {
		verdict_say(verdict, FAULT_UNPLANNED, WARNING, NULL, "the plan has no such cable");
		verdict->folded = false;
	}
}

/* A port that never had a link, or that the command line did not select, has no verdict yet. */
static void add_verdict(const struct check *check, struct sweep_port *port)
{
	struct verdict verdict = { ON_CABLE, { port, port->peer } };

	if (port->peer && !sweep_is_first_end(port, port->peer))
		verdict = (struct verdict){ ON_CABLE, { port->peer, port } };
	amend(&verdict);
	survey_add(check->survey, &verdict);
}

bool plan_judge(const struct plan *plan, struct sweep *const *sweeps, size_t count,
		enum plan_sight sight, struct selection *selection, struct survey *survey)
{
	struct check check = { plan, sweeps, count, .sight = sight, .survey = survey };
	const struct plan_row *row;
	struct verdict *verdict;
	struct sweep_port *port;
	bool any = false;

	if (!plan->count)
		return false;
	look_up_all(&check);
	find_switches(&check);
	find_hosts(&check);
	select_unknown(&check, selection);
	for (size_t i = 0; i < plan->name_count; i++) {
		for (size_t n = 0; n < check.meanings[i].count; n++)
			check.meanings[i].nodes[n]->planned = true;
		any |= check.meanings[i].present;
	}

	for_each_row(plan, row) {
		if (sight != PLAN_SEES_PART && !find_cable(&check, row))
			note_unmet(&check, row);
	}
	array_for_each(verdict, survey->verdicts, survey->count) {
		if (verdict->subject == ON_CABLE)
			amend(verdict);
	}
	for (size_t i = 0; i < count; i++) {
		sweep_for_each_port(sweeps[i], port) {
			if (port->unmet)
				add_verdict(&check, port);
		}
	}
	for (size_t i = 0; i < plan->name_count; i++) {
		if (check.meanings[i].cables)
			report_absent(&check, i);
	}
	free_meanings(&check);
	return any;
}
