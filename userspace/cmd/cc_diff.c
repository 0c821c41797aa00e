// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "userspace/cc/show.h"
#include "commands.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/cc/fleet.h"

/**
 * struct mismatch - a port that differs
 * @target: its index in the fleet
 * @found: in the pool, its values in the fields that differ
 * @expected: in the pool, the file's values in the same fields
 */
struct mismatch {
	size_t target;
	u32 found;
	u32 expected;
};

struct diff {
	struct fleet fleet;
	struct cc_file file;
	struct cc_pool pool;
	struct mismatch *mismatches;
	size_t count;
	struct cc_gaps gaps;
};

static void keep_mismatch(struct cc_result *result, void *context)
{
	struct mismatch mismatch = { .target = result->target };
	struct cc_state narrowed = {};
	struct diff *diff = context;
	const struct cc_state *wanted = &diff->file.states[diff->fleet.state_of[result->target]];
	const struct node *node = &result->dest.node;

	if (cc_file_state_of(&diff->file, node) >= 0)
		cc_state_find_gaps(wanted, diff->fleet.port->wire, node->type, node->ports,
				   &diff->gaps);
	if (!result->differences)
		return;
	/* Without the rest, ports of a snapshot that differ alike come out equal. */
	cc_state_pick(&narrowed, wanted, &result->state);
	mismatch.found = cc_pool_add(&diff->pool, &result->state);
	mismatch.expected = cc_pool_add(&diff->pool, &narrowed);
	diff->mismatches = array_grow(diff->mismatches, diff->count, sizeof(mismatch));
	diff->mismatches[diff->count++] = mismatch;
}

/* What was read at a LID that has moved may be another port's. */
static void drop_failed(struct diff *diff)
{
	size_t i, kept = 0;

	for (i = 0; i < diff->count; i++) {
		if (!diff->fleet.outcomes[diff->mismatches[i].target].failure)
			diff->mismatches[kept++] = diff->mismatches[i];
	}
	diff->count = kept;
}

static int compare_kinds(const struct mismatch *a, const struct mismatch *b)
{
	return compare_numbers(a->found, b->found) ?: compare_numbers(a->expected, b->expected);
}

static int compare_mismatches(const void *left, const void *right)
{
	const struct mismatch *a = left, *b = right;

	return compare_kinds(a, b) ?: compare_numbers(a->target, b->target);
}

/* Ports that differ alike, in order of LID. */
struct group {
	const struct mismatch *members;
	size_t count;
};

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return compare_numbers(b->count, a->count) ?:
	       compare_numbers(a->members->target, b->members->target);
}

/* The largest first. The caller frees *@groups. */
static size_t find_groups(struct diff *diff, struct group **groups)
{
	size_t i, count = 0;

	*groups = allocated(calloc(diff->count + 1, sizeof(**groups)));
	if (diff->count)
		qsort(diff->mismatches, diff->count, sizeof(*diff->mismatches), compare_mismatches);
	for (i = 0; i < diff->count; i++) {
		if (!i || compare_kinds(&diff->mismatches[i - 1], &diff->mismatches[i]))
			(*groups)[count++].members = &diff->mismatches[i];
		(*groups)[count - 1].count++;
	}
	qsort(*groups, count, sizeof(**groups), compare_groups);
	return count;
}

static const struct dest *member(const struct diff *diff, const struct group *group, size_t i)
{
	return &diff->fleet.set.dests[group->members[i].target];
}

static char *format_members(const struct diff *diff, const struct group *group)
{
	bool *members = allocated(calloc(diff->fleet.set.count, sizeof(*members)));
	char *text;

	for (size_t i = 0; i < group->count; i++)
		members[group->members[i].target] = true;
	text = fleet_format_ports(&diff->fleet, members);
	free(members);
	return text;
}

static void print_group_text(const struct diff *diff, const struct group *group)
{
	char *name;

	if (group->count == 1) {
		name = cc_format_node(member(diff, group, 0));
		print_text("%s differs", name);
	} else {
		name = format_members(diff, group);
		print_text("%zu ports differ alike: %s", group->count, name);
	}
	free(name);
	cc_show_differences(&diff->pool.states[group->members->found],
			    &diff->pool.states[group->members->expected]);
}

static void print_state(const char *name, const struct cc_state *state)
{
	print_open_object(name);
	cc_show_state(state);
	print_close();
}

static void print_group_json(const struct diff *diff, const struct group *group)
{
	size_t i;

	print_open_object(NULL);
	print_open_list("nodes");
	for (i = 0; i < group->count; i++) {
		print_open_object(NULL);
		cc_show_node(member(diff, group, i));
		print_close();
	}
	print_close();
	print_state("found", &diff->pool.states[group->members->found]);
	print_state("wanted", &diff->pool.states[group->members->expected]);
	print_close();
}

static void report(struct diff *diff)
{
	const struct summary_item items[] = {
		{ "different", "different", diff->count },
		{ "same", "same", fleet_tally(&diff->fleet).untouched - diff->count },
	};
	struct group *groups;
	size_t i, count = find_groups(diff, &groups);

	print_open_object(NULL);
	print_open_items("groups");
	for (i = 0; i < count; i++)
		(options.json ? print_group_json : print_group_text)(diff, &groups[i]);
	print_close();
	fleet_print_summary(&diff->fleet, "", items, ARRAY_SIZE(items));
	cc_show_gaps(&diff->gaps);
	print_close();
	fleet_complain(&diff->fleet, "");
	free(groups);
}

static int cc_diff(int argc, char **argv)
{
	struct diff diff = {};
	struct fleet_job job = {
		.activity = "comparing",
		.work.mode = IB_STEWARD_CC_MODE_COMPARE,
		.result = keep_mismatch,
		.context = &diff,
	};
	enum exit_status status;

	fleet_open_file(&diff.fleet, &diff.file, argc, argv);
	job.work.states = diff.file.states;
	job.work.state_count = diff.file.state_count;
	fleet_run(&diff.fleet, &job);
	drop_failed(&diff);
	report(&diff);
	status = fleet_status(&diff.fleet) ?: diff.count ? STATUS_DIFFERENT : STATUS_DONE;

	free(diff.mismatches);
	cc_pool_free(&diff.pool);
	cc_file_free(&diff.file);
	fleet_close(&diff.fleet);
	return status;
}

const struct command cc_diff_command = {
	.name = "cc diff",
	.arguments = "FILE [DEST...]",
	.summary = "show where ports differ from a profile or a snapshot",
	.help = "Writes nothing. Ports that differ alike are shown together. The exit status\n"
		"is 0 if none differs, 3 if one does, and 1 if one could not be read. Without\n"
		"DEST, a profile is compared with the local port and a snapshot with every\n"
		"port in it.\n\n"
		DEST_HELP,
	.tables = { &fleet_options, &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc diff /etc/opensm/opensm.conf all\n",
	.run = cc_diff,
	.complete = fleet_complete_file,
};
