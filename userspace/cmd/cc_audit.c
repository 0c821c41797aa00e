// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ports are compared only with their peers: those of the same type and scheme.
 * The settings that most peers share are the usual ones, and other ports are odd.
 */
#include <search.h>

#include "commands.h"
#include "userspace/cc/compare.h"
#include "userspace/cc/show.h"
#include "userspace/lib/array.h"
#include "userspace/lib/print.h"

/* Settings that some ports have. */
struct variant {
	struct nlattr *packed;	/* every port may have others, so they stay packed */
	u32 index;		/* in &audit.variants */
	struct cc_state state;	/* empty until state_of(); a leader adds its followers' */
	enum ib_steward_node_type type;
	bool nvidia;
	size_t first;		/* the lowest of their targets */
	size_t count;		/* of ports; a leader also counts its followers' */
	struct variant *leader;	/* itself, or one that agrees in all that both have */
	struct variant *usual;	/* the leader with the most ports among its peers */
};

struct audit {
	struct fleet fleet;	/* its state_of has the index of each port's variant */
	struct variant **variants;
	size_t count;
	void *tree;		/* finds a variant by its settings */
	struct cc_groups odd;
	bool *is_usual;		/* by target */
};

static int compare_settings(const void *left, const void *right)
{
	const struct nlattr *a = ((const struct variant *)left)->packed;
	const struct nlattr *b = ((const struct variant *)right)->packed;

	return compare_numbers(a->nla_len, b->nla_len) ?: memcmp(a, b, a->nla_len);
}

static void variant_free(void *pointer)
{
	struct variant *variant = pointer;

	cc_state_free(&variant->state);
	free(variant->packed);
	free(variant);
}

static u32 add_variant(struct audit *audit, const struct cc_state *state)
{
	struct variant *variant, *fresh = allocated(calloc(1, sizeof(*fresh)));

	fresh->packed = cc_state_pack(state);
	variant = *(struct variant **)allocated(tsearch(fresh, &audit->tree, compare_settings));
	if (variant != fresh) {
		variant_free(fresh);
		return variant->index;
	}
	variant->index = audit->count;
	variant->nvidia = cc_state_attributes(state) & steward_cc_settings(true);
	variant->leader = variant;
	audit->variants = array_grow(audit->variants, audit->count, sizeof(variant));
	audit->variants[audit->count++] = variant;
	return variant->index;
}

static struct cc_state *state_of(struct variant *variant)
{
	if (!variant->state.count)
		cc_state_read(variant->packed, &variant->state);
	return &variant->state;
}

static void keep_state(struct cc_result *result, void *context)
{
	struct audit *audit = context;

	cc_note_unread_ports(&result->dest, &result->state, &audit->fleet.set);
	if (result->state.count) {
		cc_state_make_whole(&result->state, audit->fleet.port->wire);
		audit->fleet.state_of[result->target] = add_variant(audit, &result->state);
	} else {
		result->failure = IB_STEWARD_CC_FAILURE_UNSUPPORTED;
		result->reason = "it has no congestion settings";
	}
}

/* NULL if the port could not be read. */
static struct variant *variant_of(const struct audit *audit, size_t target)
{
	if (audit->fleet.outcomes[target].kind != OUTCOME_DONE)
		return NULL;
	return audit->variants[audit->fleet.state_of[target]];
}

static void count_variants(struct audit *audit)
{
	struct variant *variant;
	size_t i;

	for (i = 0; i < audit->fleet.set.count; i++) {
		variant = variant_of(audit, i);
		if (!variant || variant->count++)
			continue;
		variant->type = audit->fleet.set.dests[i].node.type;
		variant->first = i;
	}
}

static bool are_peers(const struct variant *a, const struct variant *b)
{
	return a->type == b->type && a->nvidia == b->nvidia;
}

/* Switches may differ in their number of ports, and in having an enhanced port 0. */
static bool may_differ_in_size(struct variant *a, struct variant *b)
{
	return a->type == IB_STEWARD_NODE_TYPE_SWITCH && are_peers(a, b) &&
	       !((cc_state_attributes(state_of(a)) ^ cc_state_attributes(state_of(b))) &
		 steward_cc_attributes_of(a->type, false));
}

/* The commonest first. */
static int compare_variants(const void *left, const void *right)
{
	const struct variant *a = *(struct variant *const *)left;
	const struct variant *b = *(struct variant *const *)right;

	return compare_numbers(b->count, a->count) ?: compare_numbers(a->first, b->first);
}

/* A leader takes on the ports that it lacked, or two followers could differ in those unseen. */
static void find_leader(struct variant *variant, struct variant **earlier, size_t count)
{
	size_t i;

	for (i = 0; i < count && variant->type == IB_STEWARD_NODE_TYPE_SWITCH; i++) {
		struct variant *leader = earlier[i];

		if (leader->leader != leader || !may_differ_in_size(variant, leader) ||
		    cc_compare(state_of(variant), state_of(leader), false, NULL))
			continue;
		cc_state_fill(state_of(leader), state_of(variant));
		leader->count += variant->count;
		variant->leader = leader;
		variant->count = 0;
		return;
	}
}

static void find_usual(struct audit *audit)
{
	struct variant *usual[IB_STEWARD_NODE_TYPE_ROUTER + 1][2] = {};
	size_t i, count = audit->count;
	struct variant **order, **best;

	order = allocated(calloc(count + 1, sizeof(*order)));
	for (i = 0; i < count; i++)
		order[i] = audit->variants[i];
	qsort(order, count, sizeof(*order), compare_variants);
	for (i = 0; i < count; i++)
		find_leader(order[i], order, i);

	qsort(order, count, sizeof(*order), compare_variants);
	for (i = 0; i < count; i++) {
		best = &usual[order[i]->type % ARRAY_SIZE(usual)][order[i]->nvidia];
		*best = *best ?: order[i];
		order[i]->usual = *best;
	}
	free(order);
}

/* By its own settings, without what it has taken on as a leader. */
static bool differs_from_usual(struct variant *variant, struct cc_difference *difference)
{
	struct cc_state own = {};
	bool differs;

	if (variant->leader == variant->usual)
		return false;
	cc_state_read(variant->packed, &own);
	differs = cc_compare(&own, state_of(variant->usual),
			     !may_differ_in_size(variant, variant->usual), difference);
	cc_state_free(&own);
	return differs;
}

static void find_odd(struct audit *audit)
{
	struct cc_difference difference = {};
	struct variant *variant;
	size_t i;

	audit->is_usual = allocated(calloc(audit->fleet.set.count + 1, sizeof(bool)));
	for (i = 0; i < audit->fleet.set.count; i++) {
		variant = variant_of(audit, i);
		if (!variant)
			continue;
		if (differs_from_usual(variant, &difference))
			cc_groups_add(&audit->odd, i, &difference);
		else
			audit->is_usual[i] = true;
	}
	cc_groups_sort(&audit->odd, true);
}

static void show_usual_text(const struct audit *audit, const struct variant *usual,
			    const size_t *members, size_t count)
{
	char *ports = fleet_describe_ports(&audit->fleet, members, count);
	bool is_switch = usual->type == IB_STEWARD_NODE_TYPE_SWITCH;

	print_text("%zu %s the usual %s settings: %s", count,
		   count == 1 ? (is_switch ? "switch has" : "HCA has") :
				(is_switch ? "switches have" : "HCAs have"),
		   usual->nvidia ? "NVIDIA" : "classic", ports);
	free(ports);
}

static void show_usual_json(const struct audit *audit, struct variant *usual,
			    const size_t *members, size_t count)
{
	print_open_object(NULL);
	print_string("type", steward_name_of(steward_node_type_names, usual->type) ?: "unknown");
	print_string("scheme", usual->nvidia ? "nvidia" : "classic");
	fleet_print_nodes(&audit->fleet, members, count);
	print_open_object("settings");
	cc_show_state(state_of(usual));
	print_close();
	print_close();
}

static void show_usual(const struct audit *audit, struct variant *usual)
{
	size_t *members = allocated(calloc(audit->fleet.set.count, sizeof(*members)));
	size_t i, count = 0;

	for (i = 0; i < audit->fleet.set.count; i++) {
		if (audit->is_usual[i] && variant_of(audit, i)->usual == usual)
			members[count++] = i;
	}
	if (options.json)
		show_usual_json(audit, usual, members, count);
	else
		show_usual_text(audit, usual, members, count);
	free(members);
}

static void report(const struct audit *audit)
{
	const struct summary_item items[] = {
		{ "odd", "odd", audit->odd.targets },
		{ "usual", "usual", fleet_tally(&audit->fleet).untouched - audit->odd.targets },
	};
	struct variant *variant;
	size_t i;

	print_open_object(NULL);
	cc_groups_show(&audit->odd, &audit->fleet);
	print_open_items("majorities");
	for (i = 0; i < audit->fleet.set.count; i++) {
		variant = variant_of(audit, i);
		if (variant && variant->usual == variant && variant->first == i)
			show_usual(audit, variant);
	}
	print_close();
	fleet_print_summary(&audit->fleet, "", items, ARRAY_SIZE(items));
	print_close();
	fleet_complain(&audit->fleet, "");
}

static int cc_audit(int argc, char **argv)
{
	struct audit audit = {
		.odd = { .wanted = "usual", .only_found = "not usual", .only_wanted = "missing" },
	};
	struct fleet_job job = { .activity = "reading", .result = keep_state, .context = &audit };
	enum exit_status status;
	size_t i;

	if (!argc)
		die_usage("name the ports to audit, such as all");
	fleet_open(&audit.fleet, argc, argv);
	for (i = 0; i < audit.fleet.set.count; i++) {
		if (audit.fleet.set.dests[i].node.type == IB_STEWARD_NODE_TYPE_ROUTER)
			audit.fleet.outcomes[i] =
				(struct outcome){ OUTCOME_UNCOUNTED, .final = true };
	}
	job.work.attributes = snapshot_attributes() & audit.fleet.port->cc_attributes;
	fleet_run(&audit.fleet, &job);
	count_variants(&audit);
	find_usual(&audit);
	find_odd(&audit);
	report(&audit);
	status = fleet_status(&audit.fleet);
	if (!status && audit.odd.targets)
		status = STATUS_DIFFERENT;

	tdestroy(audit.tree, variant_free);
	free(audit.variants);
	free(audit.is_usual);
	cc_groups_free(&audit.odd);
	fleet_close(&audit.fleet);
	return status;
}

const struct command cc_audit_command = {
	.name = "cc audit",
	.arguments = "DEST...",
	.summary = "find the ports with unusual congestion settings",
	.help = "Needs no file, and writes nothing. Each port is compared with the others of its\n"
		"type and scheme, and the rarest difference comes first. The exit status is 0\n"
		"if all agree, 3 if one is odd, and 1 if one could not be read.\n\n"
		DEST_HELP,
	.tables = { &fleet_options, &dest_options, &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc audit all\n",
	.takes = TAKES_FABRIC | TAKES_JSON,
	.run = cc_audit,
	.complete = dest_complete,
};
