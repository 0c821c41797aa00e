// SPDX-License-Identifier: GPL-2.0-only
#include "commands.h"
#include "userspace/cc/fleet.h"
#include "userspace/cc/show.h"

static void require_guid(struct cc_result *result, void *context)
{
	if (result->dest.node.guid)
		return;
	result->failure = IB_STEWARD_CC_FAILURE_NO_SA;
	result->reason = SNAPSHOT_NEEDS_GUID;
}

/* Only after the job: what was read at a LID that has moved since may be another port's. */
static void add_ports(struct snapshot *snapshot, struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->set.count; i++) {
		const struct dest *dest = &fleet->set.dests[i];
		struct snapshot_port port = { dest->node, fleet->outcomes[i].found };
		const struct cc_state *state;

		if (fleet->outcomes[i].kind != OUTCOME_DONE)
			continue;
		state = &snapshot->pool.states[port.state];
		port.high_ports_unsaved = cc_note_unread_ports(dest, state, &fleet->set);
		snapshot->unsaved += port.high_ports_unsaved;
		if (state->count)
			snapshot_add_port(snapshot, &port);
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
	struct snapshot snapshot = {};
	struct fleet_job job = {
		.activity = "saving",
		.found = &snapshot.pool,
		.result = require_guid,
	};
	enum exit_status status;
	struct fleet fleet = {};
	struct tally tally;

	if (!argc)
		die_usage("name the ports to save, such as self or all");
	fleet_open(&fleet, argc, argv);
	job.work.attributes = snapshot_attributes() & fleet.port->cc_attributes;
	fleet_run(&fleet, &job);
	add_ports(&snapshot, &fleet);
	tally = fleet_tally(&fleet);
	fleet_complain(&fleet, "");
	if (tally.not_reached || !snapshot.count)
		die(STATUS_FAILED, "%s; no snapshot was written",
		    tally.not_reached ? "interrupted" : "no port could be read");

	snapshot.wire = fleet.port->wire;
	snapshot.unsaved += tally.failed;
	snapshot.incomplete = fleet.set.partial;
	write_snapshot(&snapshot);
	if (fleet.set.unassigned)
		complain("unassigned LIDs passed over: %zu", fleet.set.unassigned);
	if (tally.failed)
		complain("the snapshot lacks %zu of %zu ports", tally.failed, tally.ports);
	status = fleet_status(&fleet);
	snapshot_free(&snapshot);
	fleet_close(&fleet);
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
