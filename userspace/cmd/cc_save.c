// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/cc/fleet.h"
#include "userspace/cc/show.h"

struct save {
	struct fleet fleet;
	struct snapshot snapshot;
};

static void keep_state(struct cc_result *result, void *context)
{
	struct save *save = context;
	struct snapshot *snapshot = &save->snapshot;
	bool partly = cc_note_unread_ports(result, &save->fleet.set);

	if (!result->dest.node.guid) {
		result->failure = IB_STEWARD_CC_FAILURE_NO_SA;
		result->reason = SNAPSHOT_NEEDS_GUID;
	} else if (result->state.count) {
		snapshot_add(snapshot, &result->dest.node, &result->state);
		snapshot->ports[snapshot->count - 1].high_ports_unsaved = partly;
	}
}

/* What was read at a LID that has moved may be another port's. */
static void drop_failed(struct snapshot *snapshot, const struct fleet *fleet)
{
	size_t i;

	for (i = 0; i < fleet->set.count; i++) {
		if (fleet->outcomes[i].failure)
			snapshot_drop(snapshot, fleet->set.dests[i].node.guid);
	}
}

static void write_snapshot(struct snapshot *snapshot)
{
	char *text = snapshot_format(snapshot);

	if (strlen(text) >= SNAPSHOT_MAX_SIZE)
		die(STATUS_FAILED,
		    "the snapshot would be above the limit of %u MiB; save the ports in parts",
		    SNAPSHOT_MAX_SIZE >> 20);
	puts(text);
	flush_output();
	free(text);
}

static int cc_save(int argc, char **argv)
{
	struct save save = {};
	struct fleet_job job = { .activity = "saving", .result = keep_state, .context = &save };
	struct snapshot *snapshot = &save.snapshot;
	struct fleet *fleet = &save.fleet;
	enum exit_status status;
	struct tally tally;

	if (!argc)
		die_usage("name the ports to save, such as self or all");
	fleet_open(fleet, argc, argv);
	job.work.attributes = snapshot_attributes() & fleet->port->cc_attributes;
	snapshot->wire = fleet->port->wire;
	fleet_run(fleet, &job);
	drop_failed(snapshot, fleet);
	tally = fleet_tally(fleet);
	fleet_complain(fleet, "");
	if (tally.not_reached || !snapshot->count)
		die(STATUS_FAILED, "%s; no snapshot was written",
		    tally.not_reached ? "interrupted" : "no port could be read");

	snapshot->unsaved = tally.failed;
	for (size_t i = 0; i < snapshot->count; i++)
		snapshot->unsaved += snapshot->ports[i].high_ports_unsaved;
	snapshot->incomplete = fleet->set.partial;
	write_snapshot(snapshot);
	if (fleet->set.unassigned)
		complain("unassigned LIDs passed over: %zu", fleet->set.unassigned);
	if (tally.failed)
		complain("the snapshot lacks %zu of %zu ports", tally.failed, tally.ports);
	status = fleet_status(fleet);
	snapshot_free(snapshot);
	fleet_close(fleet);
	return status;
}

const struct command cc_save_command = {
	.name = "cc save",
	.arguments = "DEST...",
	.summary = "print a snapshot of ports' congestion settings",
	.help = "The snapshot is JSON and goes by port GUID, so 'cc apply' restores it even\n"
		"after LIDs have moved. It holds no keys and no logs.\n\n"
		DEST_HELP,
	.tables = { &fleet_options, &dest_options, &cc_agent_options, &cc_path_options },
	.epilog = "Example: ibsteward cc save all > before.json\n",
	.takes = TAKES_FABRIC | TAKES_JSON,
	.run = cc_save,
	.complete = dest_complete,
};
