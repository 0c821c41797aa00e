// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "commands.h"
#include "userspace/cc/compare.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"

struct diff {
	struct fleet fleet;			/* of two files, the ports that they name */
	struct cc_file file;			/* what is wanted */
	struct cc_file second;			/* what is found, if that is a file too */
	struct cc_groups groups;
	struct cc_gaps gaps;
	void (*vet)(struct fleet *fleet);	/* in a dry run, makes the checks of the write */
};

static void report_ports(struct diff *diff)
{
	const struct summary_item items[] = {
		{ "different", "different", diff->groups.targets },
		{ "same", "same", fleet_tally(&diff->fleet).untouched - diff->groups.targets },
	};

	cc_groups_sort(&diff->groups, false);
	print_open_object(NULL);
	cc_groups_show(&diff->groups, &diff->fleet);
	fleet_print_summary(&diff->fleet, "", items, ARRAY_SIZE(items));
	cc_gaps_show(&diff->gaps);
	print_close();
	fleet_complain(&diff->fleet, "");
}

/* A file and the fabric. */

static void keep_difference(struct cc_result *result, void *context)
{
	struct diff *diff = context;
	const struct cc_state *wanted = &diff->file.states[diff->fleet.state_of[result->target]];
	struct cc_difference difference = { .found = result->state };
	const struct snapshot_port *saved;

	if (cc_file_state_of(&diff->file, &result->dest.node) >= 0)
		cc_gaps_find(&diff->gaps, wanted, diff->fleet.port->wire, &result->dest.node);
	saved = snapshot_find(&diff->file.snapshot, result->dest.node.guid);
	if (saved && saved->high_ports_unsaved && !diff->vet && !diff->fleet.set.partial)
		diff->fleet.set.partial = format("the snapshot lacks a switch's ports above %u",
						 STEWARD_CC_LAST_SURE_PORT);
	if (!result->differences)
		return;
	result->state = (struct cc_state){};
	/* Without the rest, ports of a snapshot that differ alike come out equal. */
	cc_state_pick(&difference.wanted, wanted, &difference.found);
	cc_groups_add(&diff->groups, result->target, &difference);
}

static void diff_fabric(struct diff *diff, int argc, char **argv)
{
	struct fleet_job job = {
		.activity = "comparing",
		.work.mode = IB_STEWARD_CC_MODE_COMPARE,
		.result = keep_difference,
		.context = diff,
	};

	fleet_open_file(&diff->fleet, &diff->file, argc, argv);
	if (diff->vet)
		diff->vet(&diff->fleet);
	job.work.states = diff->file.states;
	job.work.state_count = diff->file.state_count;
	fleet_run(&diff->fleet, &job);
	cc_groups_drop_failed(&diff->groups, &diff->fleet);
	report_ports(diff);
}

/* Two files, of which at least one is a snapshot. */

static int compare_dests(const void *left, const void *right)
{
	const struct dest *a = left, *b = right;

	return compare_numbers(a->node.lid, b->node.lid) ?:
	       compare_numbers(a->node.guid, b->node.guid);
}

/* Adds the ports of @snapshot that @known lacks. */
static void add_ports(struct dest_set *set, const struct snapshot *snapshot,
		      const struct snapshot *known)
{
	size_t i;

	for (i = 0; i < snapshot->count; i++) {
		if (known->count && snapshot_find(known, snapshot->ports[i].node.guid))
			continue;
		set->dests = array_grow(set->dests, set->count, sizeof(*set->dests));
		set->dests[set->count++] = (struct dest){ .node = snapshot->ports[i].node };
	}
}

/* NULL if the file has nothing for @node. */
static const struct cc_state *state_for(const struct cc_file *file, const struct node *node)
{
	long index = cc_file_state_of(file, node);

	return index < 0 ? NULL : &file->states[index];
}

static unsigned int last_port(const struct cc_state *state)
{
	const struct steward_record *port;
	u64 last = 0;

	cc_state_for_each(state, IB_STEWARD_A_CC_STATE_SWITCH_PORT, port)
		last = max(last, steward_record_get(port, CC_INDEX));
	return last;
}

/* A snapshot stands for its port, so only what that type of node would take counts. */
static enum outcome_kind diff_with_profile(struct diff *diff, size_t target, enum steward_wire wire)
{
	struct node node = diff->fleet.set.dests[target].node;
	const struct cc_state *wanted = state_for(&diff->file, &node);
	const struct cc_state *found = state_for(&diff->second, &node);
	const struct cc_state *saved = diff->file.is_snapshot ? wanted : found;
	const struct cc_state *given = diff->file.is_snapshot ? found : wanted;
	struct cc_difference difference = {};
	struct cc_state taken = {};

	if (!saved || !given)
		return OUTCOME_PASSED_OVER;
	if (cc_state_attributes(saved) & steward_cc_settings(true)) {
		diff->fleet.outcomes[target].failure = IB_STEWARD_CC_FAILURE_OTHER_SCHEME;
		diff->fleet.outcomes[target].reason =
			format("it has NVIDIA's settings, and a profile only classic ones");
		return OUTCOME_FAILED;
	}

	node.ports = last_port(saved);
	cc_gaps_find(&diff->gaps, saved, wire, &node);
	cc_gaps_find(&diff->gaps, given, wire, &node);
	cc_state_fill(&taken, given);
	cc_state_make_whole(&taken, wire);
	cc_state_keep(&taken, steward_cc_attributes_by_type(node.type, false));
	if (cc_compare(saved == found ? found : &taken, saved == found ? &taken : wanted, false,
		       &difference))
		cc_groups_add(&diff->groups, target, &difference);
	cc_state_free(&taken);
	return OUTCOME_DONE;
}

static enum outcome_kind diff_snapshots(struct diff *diff, size_t target)
{
	const struct node node = { .guid = diff->fleet.set.dests[target].node.guid };
	struct cc_difference difference = {};
	const struct cc_state none = {};

	if (cc_compare(state_for(&diff->second, &node) ?: &none,
		       state_for(&diff->file, &node) ?: &none, true, &difference))
		cc_groups_add(&diff->groups, target, &difference);
	return OUTCOME_DONE;
}

static void diff_ports(struct diff *diff)
{
	const struct cc_file *first = &diff->file, *second = &diff->second;
	enum steward_wire wire = (first->is_snapshot ? first : second)->snapshot.wire;
	bool snapshots = first->is_snapshot && second->is_snapshot;
	struct fleet *fleet = &diff->fleet;
	struct steward_error error;
	size_t i;

	if (snapshots && second->snapshot.wire != wire)
		die(STATUS_USAGE, "one snapshot is of InfiniBand, and the other of Omni-Path");
	die_if_refused(profile_check(&first->profile, wire, &error), &error);
	die_if_refused(profile_check(&second->profile, wire, &error), &error);

	add_ports(&fleet->set, &second->snapshot, &(struct snapshot){});
	add_ports(&fleet->set, &first->snapshot, &second->snapshot);
	if (fleet->set.count)
		qsort(fleet->set.dests, fleet->set.count, sizeof(*fleet->set.dests), compare_dests);
	cc_file_bind_to_snapshot(&diff->file, &second->snapshot);
	cc_file_bind_to_snapshot(&diff->second, &first->snapshot);
	fleet->outcomes = allocated(calloc(fleet->set.count, sizeof(*fleet->outcomes)));
	for (i = 0; i < fleet->set.count; i++)
		fleet->outcomes[i].kind = snapshots ? diff_snapshots(diff, i) :
						      diff_with_profile(diff, i, wire);
	if (!fleet_tally(fleet).ports)
		die(STATUS_USAGE, "the profile has no settings for any port of the snapshot");
	if (first->snapshot.partial || second->snapshot.partial)
		fleet->set.partial = format("what %s lacks was not compared",
					    (first->snapshot.partial ? first : second)->path);
	report_ports(diff);
}

/* Two profiles. */

static bool have_same_sections(const struct profile *a, const struct profile *b)
{
	bool same = a->section_count == b->section_count;

	for (unsigned int i = 0; same && i < a->section_count; i++) {
		struct dest_names first = dest_names_distinct(&a->sections[i].names);
		struct dest_names second = dest_names_distinct(&b->sections[i].names);

		same = first.count == second.count;
		for (size_t n = 0; same && n < first.count; n++)
			same = !dest_compare_names(&first.names[n], &second.names[n]) &&
			       first.names[n].last == second.names[n].last;
		free(first.names);
		free(second.names);
	}
	return same;
}

/* Target 0 is what stands above the sections, and each further one a section. */
static void compare_sections(struct diff *diff, unsigned int target)
{
	u64 sections = target ? BIT_ULL(target - 1) : 0;
	struct cc_difference difference = {};
	struct cc_state first, second;

	profile_state_of(&diff->file.profile, sections, &first);
	profile_state_of(&diff->second.profile, sections, &second);
	if (cc_compare(&second, &first, true, &difference))
		cc_groups_add(&diff->groups, target, &difference);
	cc_state_free(&first);
	cc_state_free(&second);
}

static void show_sections(const struct profile *profile, const struct cc_group *group)
{
	print_open_items("cc_for_lines");
	for (size_t i = 0; i < group->count && profile->section_count; i++) {
		unsigned int line =
			group->targets[i] ? profile->sections[group->targets[i] - 1].line : 0;

		if (options.json)
			print_uint(NULL, line);
		else if (line)
			print_text("in the section at line %u:", line);
		else
			print_text("above the first section:");
	}
	print_close();
}

static void diff_profiles(struct diff *diff)
{
	const struct profile *profile = &diff->file.profile;

	if (!have_same_sections(profile, &diff->second.profile))
		die(STATUS_USAGE,
		    "the profiles have other cc_for lines; compare each with a snapshot instead");
	for (unsigned int i = 0; i <= profile->section_count; i++)
		compare_sections(diff, i);

	print_open_object(NULL);
	print_text(diff->groups.count ? "the profiles differ" : "the profiles are the same");
	print_open_items("groups");
	for (size_t i = 0; i < diff->groups.count; i++) {
		print_open_object(NULL);
		show_sections(profile, diff->groups.groups[i]);
		cc_groups_show_difference(&diff->groups, diff->groups.groups[i]);
		print_close();
	}
	print_close();
	print_close();
}

static void diff_files(struct diff *diff, const char *first, const char *second)
{
	if (!strcmp(first, "-") && !strcmp(second, "-"))
		die_usage("only one of the files can be standard input");
	cc_file_read(&diff->file, first);
	cc_file_read(&diff->second, second);
	if (diff->file.is_snapshot || diff->second.is_snapshot)
		diff_ports(diff);
	else
		diff_profiles(diff);
}

static bool ends_with(const char *word, const char *end)
{
	return strlen(word) > strlen(end) && !strcmp(word + strlen(word) - strlen(end), end);
}

/* A bare word stays a destination, even if a file happens to have that name. */
static bool names_a_file(const char *word)
{
	if (*word == '@')
		return false;
	return !strcmp(word, "-") || ends_with(word, ".json") || ends_with(word, ".conf") ||
	       (strpbrk(word, "./") && !access(word, F_OK));
}

static int run_diff(int argc, char **argv, bool of_files, void (*vet)(struct fleet *fleet))
{
	struct diff diff = {
		.fleet.names.to_write = options.dry_run,
		.vet = vet,
		.groups = {
			.wanted = "wanted",
			.only_found = "only in the second file",
			.only_wanted = "only in the first file",
		},
	};
	enum exit_status status;

	if (of_files)
		diff_files(&diff, argv[0], argv[1]);
	else
		diff_fabric(&diff, argc, argv);
	status = fleet_status(&diff.fleet);
	if (!status && diff.groups.count && !vet)
		status = STATUS_DIFFERENT;

	cc_groups_free(&diff.groups);
	cc_file_free(&diff.file);
	cc_file_free(&diff.second);
	fleet_close(&diff.fleet);
	return status;
}

int cc_apply_dry_run(int argc, char **argv, void (*vet)(struct fleet *fleet))
{
	return run_diff(argc, argv, false, vet);
}

static int cc_diff(int argc, char **argv)
{
	return run_diff(argc, argv, argc == 2 && names_a_file(argv[1]), NULL);
}

const struct command cc_diff_command = {
	.name = "cc diff",
	.arguments = "FILE [DEST...] | FILE FILE2",
	.summary = "show where ports differ from a profile or a snapshot",
	.help = "Writes nothing. Ports that differ alike are shown together. The exit status\n"
		"is 0 if none differs, 3 if one does, and 1 if one could not be read. Without\n"
		"DEST, a profile is compared with the local port and a snapshot with every\n"
		"port in it.\n\n"
		"FILE2 takes the place of the fabric, and neither the module nor privilege is\n"
		"needed then. Its name must have a dot or a slash.\n\n"
		DEST_HELP,
	.tables = { &fleet_options, &dest_options, &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc diff /etc/opensm/opensm.conf all\n",
	.takes = TAKES_FABRIC | TAKES_JSON,
	.run = cc_diff,
	.complete = fleet_complete_file,
};
