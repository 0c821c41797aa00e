// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "userspace/cc/show.h"
#include "commands.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/cc/fleet.h"

/* As text; JSON has them all. */
#define ENTRIES_SHOWN	4

/**
 * struct deviant - a port that differs
 * @target: its index in the fleet
 * @found: in the pool, its values in the fields that differ
 * @wanted: in the pool, the file's values in the same fields
 */
struct deviant {
	size_t target;
	u32 found;
	u32 wanted;
};

struct diff {
	struct fleet fleet;
	struct wanted wanted;
	struct pool pool;
	struct deviant *deviants;
	size_t count;
};

static const int field_parts[] = {
	CC_PART(SWITCH), CC_PART(SWITCH_PORT), CC_PART(CA), CC_PART(SL)
};

static bool is_indexed(int part)
{
	return part == CC_PART(SWITCH_PORT) || part == CC_PART(SL);
}

static const struct steward_record *counterpart(const struct cc_state *state, int part,
						const struct steward_record *record)
{
	if (is_indexed(part))
		return cc_state_find_at(state, part, steward_record_get(record, CC_INDEX));
	return cc_state_find(state, part);
}

/* Without the rest, ports of a snapshot that differ alike come out equal. */
static void narrow(const struct cc_state *wanted, const struct cc_state *found,
		   struct cc_state *narrowed)
{
	const struct steward_record *record, *from;
	struct steward_record *to;
	unsigned int id;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(field_parts); i++) {
		cc_state_for_each(found, field_parts[i], record) {
			from = counterpart(wanted, field_parts[i], record);
			if (!from)
				continue;
			to = cc_state_add(narrowed, field_parts[i]);
			steward_record_for_each(record, id)
				steward_record_copy_field(to, from, id);
		}
	}
	if (!cc_state_find(found, CC_PART(TABLE)))
		return;
	for (i = 0; i < wanted->entry_count; i++)
		cc_state_add_entry(narrowed, wanted->entries[i]);
	steward_record_set(cc_state_part(narrowed, CC_PART(TABLE)), IB_STEWARD_A_CC_TABLE_LIMIT,
			   wanted->entry_count - 1);
}

static void keep_deviant(struct cc_result *result, void *context)
{
	struct deviant deviant = { .target = result->target };
	struct cc_state narrowed = {};
	struct diff *diff = context;

	if (!result->differences)
		return;
	narrow(&diff->wanted.states[diff->fleet.state_of[result->target]], &result->state,
	       &narrowed);
	deviant.found = pool_add(&diff->pool, &result->state);
	deviant.wanted = pool_add(&diff->pool, &narrowed);
	diff->deviants = array_grow(diff->deviants, diff->count, sizeof(deviant));
	diff->deviants[diff->count++] = deviant;
}

static int compare_kinds(const struct deviant *a, const struct deviant *b)
{
	return compare_numbers(a->found, b->found) ?: compare_numbers(a->wanted, b->wanted);
}

static int compare_deviants(const void *left, const void *right)
{
	const struct deviant *a = left, *b = right;

	return compare_kinds(a, b) ?: compare_numbers(a->target, b->target);
}

/* Ports that differ alike, in order of LID. */
struct group {
	const struct deviant *members;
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
		qsort(diff->deviants, diff->count, sizeof(*diff->deviants), compare_deviants);
	for (i = 0; i < diff->count; i++) {
		if (!i || compare_kinds(&diff->deviants[i - 1], &diff->deviants[i]))
			(*groups)[count++].members = &diff->deviants[i];
		(*groups)[count - 1].count++;
	}
	qsort(*groups, count, sizeof(**groups), compare_groups);
	return count;
}

static const struct dest *member(const struct diff *diff, const struct group *group, size_t i)
{
	return &diff->fleet.set.dests[group->members[i].target];
}

/* In the form of a DEST, ready to be pasted into the next command. */
static char *format_members(const struct diff *diff, const struct group *group)
{
	char *text, gid[INET6_ADDRSTRLEN];
	size_t i, first, len;
	FILE *stream = allocated(open_memstream(&text, &len));
	const struct dest *dest;

	for (i = 0; i < group->count; i++) {
		dest = member(diff, group, i);
		fputs(i ? "," : "", stream);
		if (!dest->node.lid) {
			fprintf(stream, "gid:%s", inet_ntop(AF_INET6, dest->gid, gid, sizeof(gid)));
			continue;
		}
		for (first = i; i + 1 < group->count; i++) {
			if (member(diff, group, i + 1)->node.lid != dest->node.lid + i + 1 - first)
				break;
		}
		fprintf(stream, "%u", dest->node.lid);
		if (i > first)
			fprintf(stream, "-%u", member(diff, group, i)->node.lid);
	}
	return allocated(fclose(stream) ? NULL : text);
}

static void print_pair(const char *name, char *found, char *wanted)
{
	print_text("  %s: found %s, wanted %s", name, found, wanted);
	free(found);
	free(wanted);
}

static void print_record_pair(int part, const struct steward_record *found,
			      const struct steward_record *wanted)
{
	const struct steward_field *fields = found->schema->fields;
	const char *attribute = part == CC_PART(SL) ? "ca" : found->schema->name;
	unsigned int id;
	char *name;

	steward_record_for_each(found, id) {
		if (!wanted || steward_record_field_equal(found, wanted, id))
			continue;
		if (is_indexed(part))
			name = format("%s %s=%llu %s", attribute, fields[CC_INDEX].name,
				      steward_record_get(found, CC_INDEX), fields[id].name);
		else
			name = format("%s %s", attribute, fields[id].name);
		print_pair(name, format_field(found, id), format_field(wanted, id));
		free(name);
	}
}

static void print_table_pair(const struct cc_state *found, const struct cc_state *wanted)
{
	const struct steward_record *table = cc_state_find(found, CC_PART(TABLE));
	size_t i, differing = 0;
	char name[40];

	if (!table)
		return;
	print_record_pair(CC_PART(TABLE), table, cc_state_find(wanted, CC_PART(TABLE)));
	for (i = 0; i < min(found->entry_count, wanted->entry_count); i++) {
		if (found->entries[i] == wanted->entries[i] || ++differing > ENTRIES_SHOWN)
			continue;
		snprintf(name, sizeof(name), "table entry %zu", i);
		print_pair(name, format_delay(found->entries[i]), format_delay(wanted->entries[i]));
	}
	if (differing > ENTRIES_SHOWN)
		print_text("  table: %zu entries differ in all", differing);
}

static void print_group_text(const struct diff *diff, const struct group *group)
{
	const struct cc_state *wanted = &diff->pool.states[group->members->wanted];
	const struct cc_state *found = &diff->pool.states[group->members->found];
	const struct steward_record *record;
	char *name;
	size_t i;

	if (group->count == 1) {
		name = cc_format_node(member(diff, group, 0));
		print_text("%s differs", name);
	} else {
		name = format_members(diff, group);
		print_text("%zu ports differ alike: %s", group->count, name);
	}
	free(name);
	for (i = 0; i < ARRAY_SIZE(field_parts); i++) {
		cc_state_for_each(found, field_parts[i], record)
			print_record_pair(field_parts[i], record,
					  counterpart(wanted, field_parts[i], record));
	}
	print_table_pair(found, wanted);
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
	print_state("wanted", &diff->pool.states[group->members->wanted]);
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
	print_close();
	fleet_complain(&diff->fleet, "");
	free(groups);
}

static int cc_diff(int argc, char **argv)
{
	struct diff diff = {};
	struct fleet_job job = {
		.activity = "comparing",
		.mode = IB_STEWARD_CC_MODE_COMPARE,
		.result = keep_deviant,
		.context = &diff,
	};
	struct tally tally;

	fleet_open_file(&diff.fleet, &diff.wanted, argc, argv);
	job.states = diff.wanted.states;
	job.state_count = diff.wanted.state_count;
	fleet_run(&diff.fleet, &job);
	report(&diff);
	tally = fleet_tally(&diff.fleet);

	free(diff.deviants);
	pool_free(&diff.pool);
	wanted_free(&diff.wanted);
	fleet_close(&diff.fleet);
	if (tally.failed || tally.not_reached)
		return STATUS_FAILED;
	return diff.count ? STATUS_DIFFERENT : STATUS_DONE;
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
	.tables = { &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc diff /etc/opensm/opensm.conf all\n",
	.run = cc_diff,
	.complete = fleet_complete_file,
};
