// SPDX-License-Identifier: GPL-2.0-only
/*
 * A rollback reads each port again, and writes only the fields that the change
 * has changed. If one of them is neither old nor new, its value has come from
 * elsewhere, and that port is left alone.
 */
#include <unistd.h>

#include "userspace/fabric/node_table.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/times.h"
#include "undo.h"
#include "undo_state.h"

#define PORT_WAIT_MS	120000
#define PORT_POLL_MS	250
/* A link that keeps flapping must not keep a rollback going for ever. */
#define MAX_PASSES	8
/* In place of the index of a state. */
#define NOTHING		U32_MAX

static u64 port_wait_ms = PORT_WAIT_MS;
bool undo_options_given;

static const struct argp_option option_rows[] = {
	{ "wait-for-port", OPTION_FIRST, "TIME", 0,
	  "how long a rollback waits for the local port (2m)" },
	{}
};

static void take_option(int key, char *value)
{
	port_wait_ms = parse_duration("--wait-for-port", value);
}

const struct option_table undo_options = { option_rows, take_option, &undo_options_given };

void undo_allocate(struct undo *undo)
{
	size_t size = undo->fleet.set.count + 1;

	undo->ports = allocated(calloc(size, sizeof(*undo->ports)));
	undo->endings = allocated(calloc(size, sizeof(*undo->endings)));
	/* Each old state is just what its port has, so nothing in it is to be passed over. */
	undo->fleet.sets_port0 = true;
}

struct snapshot_port undo_entry_of(const struct undo *undo, size_t i)
{
	const struct dest *dest = &undo->fleet.set.dests[i];
	struct snapshot_port entry = {
		.node = dest->node,
		.has_gid = dest->has_gid,
		.state = undo->ports[i].old,
		.new_state = undo->ports[i].new,
	};

	memcpy(entry.gid, dest->gid, sizeof(entry.gid));
	return entry;
}

static const struct snapshot_port *find_entry(const struct undo *undo, size_t i)
{
	const struct snapshot_port key = undo_entry_of(undo, i);

	return undo_file_find(&undo->file, &undo->file, &key);
}

static void leave_out(struct undo *undo, size_t i)
{
	undo->fleet.outcomes[i] = (struct outcome){ .kind = OUTCOME_UNCOUNTED, .final = true };
}

/* Takes the ports that need no rollback, or no more, out of the file. */
static void store_the_rest(struct undo *undo)
{
	struct snapshot *snapshot = &undo->file.snapshot;
	bool *over = allocated(calloc(snapshot->count + 1, sizeof(*over)));
	struct steward_error error;

	for (size_t i = 0; i < undo->fleet.set.count; i++) {
		enum outcome_kind kind = undo->fleet.outcomes[i].kind;
		const struct snapshot_port *entry = find_entry(undo, i);

		if (entry && (kind == OUTCOME_UNCOUNTED || kind == OUTCOME_DONE))
			over[entry - snapshot->ports] = true;
	}
	if ((undo_file_drop(&undo->file, over) || !undo->stored) && undo->file.path) {
		if (undo_file_store(&undo->file, &error)) {
			complain("%s", error.text);
			undo->store_failed = true;
		} else {
			undo->stored = true;
		}
	}
	free(over);
}

/* In a dry run of several files, the later ones are taken to have been undone. */
static bool assumes_later_undone(const struct undo *undo)
{
	return options.dry_run && undo->file.kind == UNDO_WAITING;
}

static u32 after_later(struct undo *undo, size_t i, u32 found)
{
	const struct snapshot_port key = undo_entry_of(undo, i), *entry;
	enum steward_wire wire = undo->fleet.port->wire;
	const struct undo_file *file;

	array_for_each(file, undo->later, undo->later_count) {
		const struct cc_state *states = file->snapshot.pool.states;
		struct undo_finding finding = {};

		entry = undo_file_find(file, &undo->file, &key);
		if (!entry)
			continue;
		undo_state_examine(&finding, &undo->found.states[found], &states[entry->state],
				   &states[entry->new_state], wire);
		found = undo_state_overlay(&undo->found, found, &finding.restore, wire);
		cc_state_free(&finding.restore);
	}
	return found;
}

static void check_port(struct cc_result *result, void *context)
{
	static struct steward_error reason;
	struct undo *undo = context;
	const struct undo_port *port = &undo->ports[result->target];
	const struct cc_state *states = undo->file.snapshot.pool.states;
	u32 found = undo->fleet.outcomes[result->target].found;
	struct undo_finding finding = {};

	if (assumes_later_undone(undo))
		found = after_later(undo, result->target, found);
	undo_state_examine(&finding, &undo->found.states[found], &states[port->old],
			   &states[port->new], undo->fleet.port->wire);
	undo->endings[result->target] = !finding.not_old ? ENDING_OLD :
					!finding.not_new ? ENDING_NEW : ENDING_NEITHER;
	if (port->forced) {
		cc_state_free(&finding.restore);
		cc_state_fill(&finding.restore, &states[port->old]);
	} else if (*finding.foreign) {
		steward_error_set(&reason,
				  "another writer or a reboot has changed %s since; --force overwrites that",
				  finding.foreign);
		result->failure = IB_STEWARD_CC_FAILURE_MISMATCH;
		result->reason = reason.text;
	}
	undo->fleet.state_of[result->target] =
		finding.restore.count ? cc_pool_add(&undo->restores, &finding.restore) : NOTHING;
	cc_state_free(&finding.restore);
}

/* The check waits in the module for the last Sets of a tool that has just been killed. */
static void check_ports(struct undo *undo)
{
	struct fleet *fleet = &undo->fleet;
	const struct fleet_job check = {
		.activity = "checking",
		.work.mode = IB_STEWARD_CC_MODE_CHECK,
		.work.states = undo->file.snapshot.pool.states,
		.work.state_count = undo->file.snapshot.pool.count,
		.undoes = true,
		.found = &undo->found,
		.result = check_port,
		.context = undo,
	};

	for (size_t i = 0; i < fleet->set.count; i++)
		fleet->state_of[i] = undo->ports[i].old;
	fleet_run(fleet, &check);
	if (fleet->interrupted)
		fleet_forget_done(fleet);
}

static void restore_once(struct undo *undo)
{
	struct fleet *fleet = &undo->fleet;
	struct fleet_job restore = {
		.activity = "rolling back",
		.work.mode = IB_STEWARD_CC_MODE_CHANGED_ONLY,
		.undoes = true,
	};

	check_ports(undo);
	if (fleet->interrupted)
		return;

	for (size_t i = 0; i < fleet->set.count; i++)
		fleet->outcomes[i].final |= fleet->state_of[i] == NOTHING;
	restore.work.states = undo->restores.states;
	restore.work.state_count = undo->restores.count;
	fleet_run(fleet, &restore);
	for (size_t i = 0; i < fleet->set.count; i++) {
		struct outcome *outcome = &fleet->outcomes[i];

		if (outcome->kind == OUTCOME_DONE) {
			outcome->final = true;
			undo->endings[i] = ENDING_OLD;
		} else if (outcome->written) {
			undo->endings[i] = fleet_ending(outcome);
		}
	}
}

/* Returns whether the port is up. *@left_ms is what remains of --wait-for-port. */
static bool wait_for_port(const struct port *port, u64 *left_ms)
{
	char *limit;

	if (!port_refresh(port))
		return false;
	if (port->abilities[IB_STEWARD_ABILITY_CC].error && *left_ms) {
		limit = format_duration(*left_ms);
		complain("%s/%u: %s; the rollback waits up to %s for it", port->device, port->num,
			 port->abilities[IB_STEWARD_ABILITY_CC].reason, limit);
		free(limit);
	}
	while (port->abilities[IB_STEWARD_ABILITY_CC].error) {
		if (!*left_ms)
			return false;
		usleep(PORT_POLL_MS * 1000);
		*left_ms -= min_t(u64, *left_ms, PORT_POLL_MS);
		if (!port_refresh(port))
			return false;
	}
	return true;
}

static bool may_be_transient(const struct outcome *outcome)
{
	return outcome->kind == OUTCOME_NOT_REACHED ||
	       outcome->failure == IB_STEWARD_CC_FAILURE_LOCAL ||
	       outcome->failure == IB_STEWARD_CC_FAILURE_NO_ANSWER ||
	       outcome->failure == IB_STEWARD_CC_FAILURE_NO_SA ||
	       outcome->failure == IB_STEWARD_CC_FAILURE_MOVED ||
	       outcome->failure == IB_STEWARD_CC_FAILURE_UNCONFIRMED;
}

/* Lets the next pass have the ports that a flap or a new SM may have cost, and counts them. */
static size_t reopen(struct fleet *fleet)
{
	size_t count = 0;

	for (size_t i = 0; i < fleet->set.count; i++) {
		if (may_be_transient(&fleet->outcomes[i])) {
			fleet->outcomes[i].final = false;
			count++;
		}
	}
	return count;
}

/* Goes on while it makes headway, or while the local port is to blame and comes back. */
static void restore(struct undo *undo, u64 wait_ms)
{
	size_t open, before = SIZE_MAX;
	u64 left_ms;
	bool up;

	job_hold_signals();
	up = reopen(&undo->fleet) && wait_for_port(undo->fleet.port, &wait_ms);
	for (int pass = 0; pass < MAX_PASSES; pass++) {
		restore_once(undo);
		open = reopen(&undo->fleet);
		left_ms = wait_ms;
		if (!open || !up || !wait_for_port(undo->fleet.port, &wait_ms) ||
		    (open >= before && wait_ms == left_ms))
			break;
		before = open;
	}
	store_the_rest(undo);
}

/* What was read back from a port, or a Set that went astray, is of this change's making. */
static bool explains_any_value(const struct outcome *outcome)
{
	return outcome->failure == IB_STEWARD_CC_FAILURE_MISMATCH ||
	       outcome->failure == IB_STEWARD_CC_FAILURE_MOVED;
}

void undo_keep_written(struct undo *undo, const struct fleet *change, bool failed_only)
{
	for (size_t i = 0; i < change->set.count; i++) {
		const struct outcome *outcome = &change->outcomes[i];

		undo->endings[i] = fleet_ending(outcome);
		undo->ports[i].forced = explains_any_value(outcome);
		if (!failed_only && !outcome->written && outcome->kind == OUTCOME_DONE)
			undo->endings[i] = ENDING_OLD;
		if (!outcome->written || (failed_only && outcome->kind != OUTCOME_FAILED))
			leave_out(undo, i);
	}
	store_the_rest(undo);
}

void undo_roll_back(struct undo *undo)
{
	if (fleet_tally(&undo->fleet).ports)
		restore(undo, port_wait_ms);
}

/* From a file. */

static bool is_writer_of(const struct port *port, const struct undo_file *file)
{
	if (file->guid)
		return node_of_port(port).guid == file->guid;
	return !strcmp(port->device, file->device) && port->num == file->port;
}

static int choose_port(struct undo *undo, bool force, struct steward_error *error)
{
	const struct undo_file *file = &undo->file;
	const struct port *ports, *port = NULL;
	const struct snapshot_port *first = file->snapshot.ports;
	size_t count;

	if (ports_narrowed())
		port = port_choose_even_down(IB_STEWARD_ABILITY_CC);
	ports = ports_selected(&count);
	for (size_t i = 0; i < count && !port; i++) {
		if (is_writer_of(&ports[i], file))
			port = &ports[i];
	}
	if (!port)
		return steward_fail(error, -ENODEV,
				    "it was written through %s/%u, which is gone; choose a port on its fabric with -C",
				    file->device, file->port);
	if (port->wire != file->snapshot.wire)
		return steward_fail(error, -EINVAL, "it is of another kind of fabric than %s/%u",
				    port->device, port->num);
	/* Ports without a GUID come first. */
	if (!force && !first->node.guid && !first->has_gid && !is_writer_of(port, file))
		return steward_fail(error, -EINVAL,
				    "it knows ports only by their LIDs on the subnet of %s/%u; if %s/%u is on that subnet, add --force",
				    file->device, file->port, port->device, port->num);
	undo->fleet.port = port;
	return 0;
}

static void name_ports(struct undo *undo)
{
	const struct snapshot *snapshot = &undo->file.snapshot;
	u64 own_guid = node_of_port(undo->fleet.port).guid;
	struct steward_error error;

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct snapshot_port *entry = &snapshot->ports[i];
		struct dest_name name = { .form = DEST_SELF };

		if (own_guid && entry->node.guid == own_guid) {
			name.form = DEST_SELF;
		} else if (entry->has_gid) {
			name.form = DEST_GID;
			memcpy(name.gid, entry->gid, sizeof(name.gid));
		} else if (entry->node.guid) {
			name.form = DEST_GUID;
			name.guid = entry->node.guid;
		} else {
			name.form = DEST_LID;
			name.first = entry->node.lid;
			name.last = entry->node.lid;
		}
		die_if_refused(dest_add(&undo->fleet.names, &name, &error), &error);
	}
}

/* The command line goes before what the file remembers. */
static void recall_access(const struct cc_access *then)
{
	/* An apply that was not told the size either used this one, or kept to the first block. */
	if (!cc_access.ports_per_block)
		cc_access.ports_per_block = then->ports_per_block ?: STEWARD_CC_PORTS_PER_BLOCK;
	cc_access.paths |= then->paths;
	if (!cc_access.has_pkey) {
		cc_access.has_pkey = then->has_pkey;
		cc_access.pkey = then->pkey;
	}
	if (!cc_access.has_sl) {
		cc_access.has_sl = then->has_sl;
		cc_access.sl = then->sl;
	}
}

/* Restoring the earlier change first would leave the later one's old state behind in the end. */
static void wait_for_later(struct undo *undo, size_t i)
{
	const struct snapshot_port key = undo_entry_of(undo, i);
	const struct undo_file *file;

	array_for_each(file, undo->later, undo->later_count) {
		if (!undo_file_find(file, &undo->file, &key))
			continue;
		undo->fleet.outcomes[i] = (struct outcome){
			.kind = OUTCOME_FAILED,
			.final = true,
			.failure = IB_STEWARD_CC_FAILURE_CANCELLED,
			.reason = format("the later change in %s must be undone first", file->path),
		};
		return;
	}
}

/* A finished change has nothing half-written, so such a port need not even answer. */
static void drop_unchanged(struct undo *undo)
{
	const struct snapshot *snapshot = &undo->file.snapshot;
	bool *same = allocated(calloc(snapshot->count, sizeof(*same)));

	for (size_t i = 0; i < snapshot->count; i++)
		same[i] = !undo_file_changes(&undo->file, &snapshot->ports[i]);
	if (memchr(same, false, snapshot->count))
		undo_file_drop(&undo->file, same);
	free(same);
}

int undo_finish(struct undo *undo, bool force, struct steward_error *error)
{
	const struct cc_access given = cc_access;
	struct fleet *fleet = &undo->fleet;
	u64 wait_ms = port_wait_ms;
	int err;

	undo->stored = !options.dry_run;
	if (undo->file.kind == UNDO_FINISHED)
		drop_unchanged(undo);
	err = choose_port(undo, force, error);
	if (err)
		return err;
	if (!wait_for_port(fleet->port, &wait_ms))
		return steward_fail(error, -ENETDOWN, "%s/%u is not up", fleet->port->device,
				    fleet->port->num);

	name_ports(undo);
	node_table_forget(fleet->port);
	fleet_resolve(fleet);
	fleet->known = &undo->file.snapshot;
	undo_allocate(undo);
	for (size_t i = 0; i < fleet->set.count; i++) {
		const struct snapshot_port *entry = find_entry(undo, i);

		if (!entry) {
			leave_out(undo, i);
			continue;
		}
		undo->ports[i] = (struct undo_port){ entry->state, entry->new_state, force };
		undo->endings[i] = ENDING_UNKNOWN;
		if (!assumes_later_undone(undo))
			wait_for_later(undo, i);
	}

	recall_access(&undo->file.access);
	if (options.dry_run)
		check_ports(undo);
	else
		restore(undo, wait_ms);
	cc_access = given;
	return 0;
}

const char *undo_left(const struct undo *undo)
{
	return undo->stored && undo->file.snapshot.count ? undo->file.path : NULL;
}

void undo_print(const struct undo *undo, const char *prefix)
{
	const struct tally tally = fleet_tally(&undo->fleet);
	const struct summary_item restored = {
		options.dry_run ? "would_restore" : "restored",
		options.dry_run ? "would be restored" : "restored", tally.written + tally.untouched
	};

	if (tally.ports || options.json)
		fleet_print_summary(&undo->fleet, prefix, &restored, 1);
	else
		print_text("%snothing had been written", prefix);
	if (options.json && undo_left(undo))
		print_string("waiting", undo->file.path);
}

void undo_complain(const struct undo *undo)
{
	size_t count = undo->file.snapshot.count;

	fleet_complain(&undo->fleet, "not restored: ");
	if (undo_left(undo))
		complain("the old state of %zu port%s waits in %s; 'ibsteward %s' restores it",
			 count, count == 1 ? "" : "s", undo->file.path,
			 undo->file.kind == UNDO_FINISHED ? "cc undo --last" : "cc undo");
}

void undo_free(struct undo *undo)
{
	undo_file_free(&undo->file);
	fleet_free(&undo->fleet);
	cc_pool_free(&undo->found);
	cc_pool_free(&undo->restores);
	free(undo->ports);
	free(undo->endings);
}
