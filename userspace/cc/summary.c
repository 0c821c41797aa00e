// SPDX-License-Identifier: GPL-2.0-only
/* How the ports fared, in words and in JSON. */
#include "show.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "fleet.h"

#define NO_SUCH_PORT	"no such port"

static void print_cause(enum ib_steward_cc_failure failure, const char *reason, bool written)
{
	cc_show_failure(failure, reason);
	print_bool("written", written);
}

static void print_missing(const struct dest_name *name)
{
	struct dest dest = { .node.lid = name->first, .has_gid = name->form == DEST_GID };

	memcpy(dest.gid, name->gid, sizeof(dest.gid));
	if (name->form == DEST_NODE_GUID)
		print_hex("node_guid", name->guid, 64);
	else
		dest.node.guid = name->guid;
	cc_show_node(&dest);
	print_cause(IB_STEWARD_CC_FAILURE_NO_NODE, NO_SUCH_PORT, false);
}

static void print_failures(const struct fleet *fleet)
{
	const struct outcome *outcome;
	size_t i;

	print_open_list("failures");
	for (i = 0; i < fleet->set.count; i++) {
		outcome = &fleet->outcomes[i];
		if (!outcome->failure)
			continue;
		print_open_object(NULL);
		cc_show_node(&fleet->set.dests[i]);
		print_cause(outcome->failure, outcome->reason, outcome->written);
		print_close();
	}
	for (i = 0; i < fleet->set.missing_count; i++) {
		print_open_object(NULL);
		print_missing(&fleet->set.missing[i]);
		print_close();
	}
	print_close();
}

static void add_item(char **line, const struct summary_item *item, bool always)
{
	char *longer;

	if (options.json)
		print_uint(item->name, item->count);
	if (!always && !item->count)
		return;
	longer = format("%s%s %zu %s", *line, (*line)[strlen(*line) - 1] == ':' ? "" : ",",
			item->count, item->words);
	free(*line);
	*line = longer;
}

void fleet_print_summary(const struct fleet *fleet, const char *prefix,
			 const struct summary_item *items, size_t count)
{
	const struct tally tally = fleet_tally(fleet);
	const struct summary_item common[] = {
		{ "failed", "failed", tally.failed },
		{ "not_reached", "not reached", tally.not_reached },
	};
	char *line = format("%s%s%zu port%s:", prefix, fleet->interrupted ? "interrupted; " : "",
			    tally.ports, tally.ports == 1 ? "" : "s");
	size_t i;

	if (options.json)
		print_uint("ports", tally.ports);
	for (i = 0; i < count; i++)
		add_item(&line, &items[i], !i);
	for (i = 0; i < ARRAY_SIZE(common); i++)
		add_item(&line, &common[i], false);
	print_text("%s", line);
	free(line);

	if (fleet->set.unassigned)
		print_text("passed over: %zu unassigned LID%s", fleet->set.unassigned,
			   fleet->set.unassigned == 1 ? "" : "s");
	if (tally.passed_over)
		print_text("passed over: %zu port%s that the file has no settings for",
			   tally.passed_over, tally.passed_over == 1 ? "" : "s");
	if (!options.json)
		return;
	print_uint("unassigned", fleet->set.unassigned);
	print_uint("passed_over", tally.passed_over);
	print_bool("interrupted", fleet->interrupted);
	print_failures(fleet);
}

void fleet_complain(const struct fleet *fleet, const char *prefix)
{
	const struct outcome *outcome;
	char *name;
	size_t i;

	for (i = 0; i < fleet->set.count; i++) {
		outcome = &fleet->outcomes[i];
		if (!outcome->failure)
			continue;
		name = cc_format_node(&fleet->set.dests[i]);
		complain("%s%s: %s", prefix, name, outcome->reason);
		free(name);
	}
	for (i = 0; i < fleet->set.missing_count; i++) {
		name = dest_format_name(&fleet->set.missing[i]);
		complain("%s%s: %s", prefix, name, NO_SUCH_PORT);
		free(name);
	}
	if (*fleet->error.text)
		complain("%s%s", prefix, fleet->error.text);
}
