// SPDX-License-Identifier: GPL-2.0-only
/* How the ports fared, in words and in JSON. */
#include <unistd.h>

#include "userspace/fabric/hostlist.h"
#include "userspace/fabric/names.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "fleet.h"
#include "show.h"

#define NO_SUCH_PORT	"no such port"

/* As a DEST. */
static char *format_ports(const struct fleet *fleet, const size_t *targets, size_t count)
{
	const struct dest *dests = fleet->set.dests;
	char *text, gid[INET6_ADDRSTRLEN];
	size_t len;
	FILE *stream = allocated(open_memstream(&text, &len));

	for (size_t i = 0; i < count; i++) {
		const struct dest *first = &dests[targets[i]];
		u32 last = first->node.lid;

		if (i)
			fputc(',', stream);
		if (last)
			fprintf(stream, "%u", last);
		else if (first->has_gid)
			fprintf(stream, "gid:%s",
				inet_ntop(AF_INET6, first->gid, gid, sizeof(gid)));
		else
			fprintf(stream, "guid:0x%016llx", first->node.guid);

		while (last && i + 1 < count && dests[targets[i + 1]].node.lid == last + 1)
			last = dests[targets[++i]].node.lid;
		if (last != first->node.lid)
			fprintf(stream, "-%u", last);
	}
	return allocated(fclose(stream) ? NULL : text);
}

static char *format_names(const struct fleet *fleet, const size_t *targets, size_t count)
{
	char **names = allocated(calloc(count + 1, sizeof(*names))), *folded, *text;
	struct node_name name;
	size_t named = 0;

	for (size_t i = 0; i < count; i++) {
		node_name(&fleet->set.dests[targets[i]].node, &name);
		if (!name.factory)
			names[named++] = format("%s", name.name);
	}
	folded = hostlist_fold(names, named);
	text = format_escaped(folded);
	while (named)
		free(names[--named]);
	free(names);
	free(folded);
	return text;
}

char *fleet_describe_ports(const struct fleet *fleet, const size_t *targets, size_t count)
{
	char *ports = format_ports(fleet, targets, count);
	char *names = format_names(fleet, targets, count);
	char *text = *names ? format("%s (%s)", ports, names) : format("%s", ports);

	free(names);
	free(ports);
	return text;
}

void fleet_print_nodes(const struct fleet *fleet, const size_t *targets, size_t count)
{
	print_open_items("nodes");
	for (size_t i = 0; i < count; i++) {
		print_open_object(NULL);
		cc_show_node(&fleet->set.dests[targets[i]]);
		print_close();
	}
	print_close();
}

void fleet_print_endings(const struct fleet *fleet, const enum ending *endings)
{
	static const struct summary_item words[] = {
		[ENDING_NEW] = { "new", "new state" },
		[ENDING_OLD] = { "old", "old state" },
		[ENDING_NEITHER] = { "neither", "neither state" },
		[ENDING_UNKNOWN] = { "unknown", "state unknown" },
	};
	size_t count, *chosen = allocated(calloc(fleet->set.count + 1, sizeof(*chosen)));
	char *ports;

	if (options.json)
		print_open_object("ending");
	for (enum ending ending = 0; ending < ARRAY_SIZE(words); ending++) {
		count = 0;
		for (size_t i = 0; i < fleet->set.count; i++) {
			if (fleet->outcomes[i].kind <= OUTCOME_FAILED &&
			    ending == (endings ? endings[i] : fleet_ending(&fleet->outcomes[i])))
				chosen[count++] = i;
		}
		ports = (options.json ? format_ports : fleet_describe_ports)(fleet, chosen, count);
		if (options.json)
			print_string(words[ending].name, ports);
		else if (*ports)
			complain("%s: %s", words[ending].words, ports);
		free(ports);
	}
	if (options.json)
		print_close();
	free(chosen);
}

/* As text only on a terminal, so that a job that goes well stays silent under cron. */
static void print_local_port(const struct fleet *fleet, const char *before)
{
	if (options.json && fleet->set.partial)
		print_string("incomplete", fleet->set.partial);
	if (!fleet->port)
		return;
	if (options.json) {
		print_open_object("local_port");
		port_print_name(fleet->port);
		print_close();
	} else if (fleet->set.count + fleet->set.missing_count > 1 && isatty(STDERR_FILENO)) {
		complain("%ssent from %s/%u", before, fleet->port->device, fleet->port->num);
	}
}

/* What the command's file says of a port that the subnet lacks, or NULL. */
static const struct node *known_node(const struct fleet *fleet, const struct dest_name *name)
{
	const struct snapshot_port *port = NULL;

	if (fleet->known && name->form == DEST_GUID)
		port = snapshot_find(fleet->known, name->guid);
	return port ? &port->node : NULL;
}

/* The caller frees the result. */
static char *format_missing(const struct fleet *fleet, const struct dest_name *name)
{
	const struct node *known = known_node(fleet, name);
	char *address = dest_format_name(name), *label, *escaped, *text;

	if (!known || !*known->description)
		return address;
	label = node_label(known);
	escaped = format_escaped(label);
	text = format("%s (%s)", address, escaped);
	free(escaped);
	free(label);
	free(address);
	return text;
}

static void print_missing(const struct fleet *fleet, const struct dest_name *name)
{
	struct dest dest = { .node.lid = name->first, .has_gid = name->form == DEST_GID };
	const struct node *known = known_node(fleet, name);

	memcpy(dest.gid, name->gid, sizeof(dest.gid));
	if (known) {
		dest.node = *known;
		/* It may be another port's by now. */
		dest.node.lid = 0;
	}
	if (name->text)
		print_string("name", name->text);
	else if (name->form == DEST_NODE_GUID)
		print_hex("node_guid", name->guid, 64);
	else
		dest.node.guid = name->guid;
	cc_show_node(&dest);
	cc_show_failure(IB_STEWARD_CC_FAILURE_NO_NODE, NO_SUCH_PORT);
}

static void print_outcomes(const struct fleet *fleet, enum outcome_kind kind)
{
	for (size_t i = 0; i < fleet->set.count; i++) {
		const struct outcome *outcome = &fleet->outcomes[i];

		if (outcome->kind != kind)
			continue;
		print_open_object(NULL);
		cc_show_node(&fleet->set.dests[i]);
		cc_show_failure(outcome->failure, outcome->reason);
		print_bool("written", outcome->written);
		if (outcome->other_guid)
			print_hex("other_guid", outcome->other_guid, 64);
		print_close();
	}
}

static void print_failures(const struct fleet *fleet)
{
	print_open_list("failures");
	print_outcomes(fleet, OUTCOME_FAILED);
	for (size_t i = 0; i < fleet->set.missing_count; i++) {
		print_open_object(NULL);
		print_missing(fleet, &fleet->set.missing[i]);
		print_bool("written", false);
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
	if (tally.unsupported)
		print_text("passed over: %zu port%s without congestion control", tally.unsupported,
			   tally.unsupported == 1 ? "" : "s");
	if (!*prefix)
		print_local_port(fleet, "");
	if (!options.json)
		return;
	print_uint("unassigned", fleet->set.unassigned);
	print_uint("passed_over", tally.passed_over);
	print_bool("interrupted", fleet->interrupted);
	print_failures(fleet);
	if (!tally.unsupported)
		return;
	print_open_list("unsupported");
	print_outcomes(fleet, OUTCOME_UNSUPPORTED);
	print_close();
}

static void complain_of_port(const char *prefix, const struct dest *dest, const char *reason)
{
	char *name = cc_format_node(dest);

	complain("%s%s: %s", prefix, name, reason);
	free(name);
}

static void complain_of_ports(const struct fleet *fleet, const char *prefix)
{
	for (size_t i = 0; i < fleet->set.count; i++) {
		const struct outcome *outcome = &fleet->outcomes[i];

		if (outcome->kind == OUTCOME_UNSUPPORTED)
			complain_of_port("passed over: ", &fleet->set.dests[i], outcome->reason);
		else if (outcome->kind == OUTCOME_FAILED && !outcome->lost)
			complain_of_port(prefix, &fleet->set.dests[i], outcome->reason);
	}
}

/* They can be thousands, so they share a line. */
static void complain_of_lost(const struct fleet *fleet, const char *prefix)
{
	size_t count = 0, *lost = allocated(calloc(fleet->set.count + 1, sizeof(*lost)));
	char *ports;

	for (size_t i = 0; i < fleet->set.count; i++) {
		if (fleet->outcomes[i].lost)
			lost[count++] = i;
	}
	ports = fleet_describe_ports(fleet, lost, count);
	if (*ports)
		complain("%sno result came from these, which may have been written: %s", prefix,
			 ports);
	free(ports);
	free(lost);
}

static void complain_of_the_rest(const struct fleet *fleet, const char *prefix)
{
	for (size_t i = 0; i < fleet->set.missing_count; i++) {
		char *name = format_missing(fleet, &fleet->set.missing[i]);

		complain("%s%s: %s%s", prefix, name, NO_SUCH_PORT,
			 fleet->set.missing[i].hint ?: "");
		free(name);
	}
	complain_of_lost(fleet, prefix);
	if (fleet->set.partial)
		complain("%s%s", prefix, fleet->set.partial);
	if (*fleet->error.text)
		complain("%s%s", prefix, fleet->error.text);
}

void fleet_complain(const struct fleet *fleet, const char *prefix)
{
	complain_of_ports(fleet, prefix);
	complain_of_the_rest(fleet, prefix);
}

/* If none suits they all stay, and each says why it fails. */
static void pass_over_other_types(struct fleet *fleet, u32 attributes)
{
	struct dest_set *set = &fleet->set;
	size_t kept = 0;

	for (size_t i = 0; i < set->count; i++) {
		if (!(attributes & ~steward_cc_attributes_of(set->dests[i].node.type, false)))
			set->dests[kept++] = set->dests[i];
	}
	if (!kept)
		return;
	fleet->passed_over = set->count - kept;
	set->count = kept;
}

static void list_failure(const struct cc_result *result)
{
	if (!options.json) {
		complain_of_port("", &result->dest, result->reason);
		return;
	}
	print_open_object(NULL);
	cc_show_node(&result->dest);
	cc_show_failure(result->failure, result->reason);
	if (result->status)
		print_hex("status", result->status, 16);
	if (result->other_guid)
		print_hex("other_guid", result->other_guid, 64);
	print_close();
}

enum exit_status fleet_list(struct fleet *fleet, const struct fleet_job *job)
{
	struct fleet_job listed = *job;
	enum exit_status status;
	struct tally tally;
	char *summary;

	fleet_resolve(fleet);
	pass_over_other_types(fleet, job->work.attributes);
	fleet->misfits_of_bad_input = 1;
	listed.show_failure = list_failure;

	print_open_object(NULL);
	print_open_stream("nodes");
	fleet_run(fleet, &listed);
	for (size_t i = 0; options.json && i < fleet->set.missing_count; i++) {
		print_open_object(NULL);
		print_missing(fleet, &fleet->set.missing[i]);
		print_close();
	}
	print_close();
	if (options.json || fleet->passed_over)
		print_uint("passed_over", fleet->passed_over);
	tally = fleet_tally(fleet);
	summary = format("%zu ports: %zu done, %zu failed; ", tally.ports,
			 tally.written + tally.untouched, tally.failed);
	if (options.json)
		print_local_port(fleet, summary);
	print_close();

	/* Not before now, or they would cut into the document where both streams are one. */
	if (options.json)
		complain_of_ports(fleet, "");
	complain_of_the_rest(fleet, "");
	if (tally.not_reached && !*fleet->error.text)
		complain("interrupted; nodes that are not listed were left alone");
	if (!options.json)
		print_local_port(fleet, summary);
	free(summary);
	status = fleet_status(fleet);
	fleet_close(fleet);
	return status;
}
