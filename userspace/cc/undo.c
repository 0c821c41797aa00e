// SPDX-License-Identifier: GPL-2.0-only
/*
 * A rollback reads each port again before it writes. A value that is neither the
 * old one nor the new one has come from elsewhere, and that port is left alone.
 */
#include <unistd.h>

#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/times.h"
#include "undo.h"

#define PORT_WAIT_MS	120000
#define PORT_POLL_MS	250
/* A link that keeps flapping must not keep a rollback going for ever. */
#define MAX_PASSES	8

static u64 port_wait_ms = PORT_WAIT_MS;
static bool port_wait_given;

static const struct argp_option option_rows[] = {
	{ "wait-for-port", OPTION_FIRST, "TIME", 0,
	  "how long a rollback waits for the local port (2m)" },
	{}
};

static void take_option(int key, char *value)
{
	port_wait_ms = parse_duration("--wait-for-port", value);
	port_wait_given = true;
}

const struct option_table undo_options = { option_rows, take_option };

bool undo_options_given(void)
{
	return port_wait_given;
}

void undo_warn_of_waiting(void)
{
	u32 *numbers;
	size_t count = undo_files_waiting(&numbers);
	char *path = undo_file_path(numbers[0]);

	if (count)
		complain("warning: %s waiting in %s%s; %s",
			 count > 1 ? "unfinished rollbacks are" : "an unfinished rollback is",
			 path, count > 1 ? " and beside it" : "",
			 "'cc undo' restores the old state, and 'cc undo --discard' gives it up");
	free(path);
	free(numbers);
}

static struct cc_state *state_at(const struct undo *undo, u32 index)
{
	return &undo->file.snapshot.pool.states[index];
}

static void allocate(struct undo *undo)
{
	size_t size = undo->fleet.set.count + 1;

	undo->new_of = allocated(calloc(size, sizeof(*undo->new_of)));
	undo->forced = allocated(calloc(size, sizeof(*undo->forced)));
	undo->endings = allocated(calloc(size, sizeof(*undo->endings)));
	/* Each old state is just what its port has, so nothing in it is to be passed over. */
	undo->fleet.sets_port0 = true;
}

static void leave_out(struct undo *undo, size_t i)
{
	undo->fleet.outcomes[i] = (struct outcome){ .kind = OUTCOME_UNCOUNTED, .final = true };
}

/* Before the change. */

struct reading {
	struct undo *undo;
	const struct fleet *change;
};

static void keep_old_state(struct cc_result *result, void *context)
{
	const struct reading *reading = context;
	const struct cc_file *file = reading->change->file;
	long index = cc_file_state_of(file, &result->dest.node);
	struct undo *undo = reading->undo;
	struct snapshot *snapshot = &undo->file.snapshot;
	struct cc_state old = {}, new = {};
	u32 attributes;

	if (index < 0)
		return;
	attributes = cc_state_attributes(&file->states[index]) &
		     steward_cc_attributes_by_type(result->dest.node.type, file->is_snapshot);
	cc_state_fill(&old, &result->state);
	cc_state_keep(&old, attributes);
	if (!old.count) {
		result->failure = IB_STEWARD_CC_FAILURE_UNSUPPORTED;
		result->reason = "it has none of the attributes that the file sets";
		cc_state_free(&old);
		return;
	}

	cc_state_make_whole(&old, snapshot->wire);
	cc_state_fill(&new, &old);
	cc_state_overlay(&new, &file->states[index]);
	cc_state_keep(&new, attributes);
	cc_state_make_whole(&new, snapshot->wire);
	undo->fleet.state_of[result->target] = cc_pool_add(&snapshot->pool, &old);
	undo->new_of[result->target] = cc_pool_add(&snapshot->pool, &new);
}

static struct snapshot_port entry_of(const struct undo *undo, size_t i)
{
	const struct dest *dest = &undo->fleet.set.dests[i];
	struct snapshot_port entry = {
		.node = dest->node,
		.has_gid = dest->has_gid,
		.state = undo->fleet.state_of[i],
		.new_state = undo->new_of[i],
	};

	memcpy(entry.gid, dest->gid, sizeof(entry.gid));
	return entry;
}

void undo_read(struct undo *undo, struct fleet *change)
{
	struct reading reading = { undo, change };
	const struct fleet_job job = {
		.activity = "saving",
		.work.attributes = cc_file_attributes(change->file),
		.more_jobs = true,
		.result = keep_old_state,
		.context = &reading,
	};

	undo_file_init(&undo->file, change->port, &cc_access);
	fleet_copy_ports(&undo->fleet, change);
	allocate(undo);
	fleet_run(change, &job);

	for (size_t i = 0; i < change->set.count; i++) {
		struct snapshot_port entry;

		undo->fleet.set.dests[i] = change->set.dests[i];
		entry = entry_of(undo, i);
		if (change->outcomes[i].kind == OUTCOME_DONE)
			snapshot_add_port(&undo->file.snapshot, &entry);
		else
			leave_out(undo, i);
	}
	snapshot_sort(&undo->file.snapshot);
}

void undo_store(struct undo *undo)
{
	struct steward_error error;
	bool has_ports = undo->file.snapshot.count;

	undo->stored = !undo_file_store(&undo->file, &error);
	if (!undo->stored)
		complain("warning: %s; %s", error.text,
			 has_ports ? "the rollback will not outlive this process" :
				     "remove it, or 'cc undo' will act on it");
}

/* A port that had no GUID when it was read goes by its address. */
static const struct snapshot_port *find_entry(const struct undo *undo, size_t i)
{
	struct snapshot_port key = entry_of(undo, i);
	const struct snapshot_port *entry = snapshot_find_port(&undo->file.snapshot, &key);

	key.node.guid = 0;
	return entry ?: snapshot_find_port(&undo->file.snapshot, &key);
}

/* Takes the ports that need no rollback, or no more, out of the file. */
static void store_the_rest(struct undo *undo)
{
	struct snapshot *snapshot = &undo->file.snapshot;
	bool *over = allocated(calloc(snapshot->count + 1, sizeof(*over)));
	size_t before = snapshot->count;

	for (size_t i = 0; i < undo->fleet.set.count; i++) {
		enum outcome_kind kind = undo->fleet.outcomes[i].kind;
		const struct snapshot_port *entry = find_entry(undo, i);

		if (entry && (kind == OUTCOME_UNCOUNTED || kind == OUTCOME_DONE))
			over[entry - snapshot->ports] = true;
	}
	snapshot->count = 0;
	for (size_t i = 0; i < before; i++) {
		if (!over[i])
			snapshot->ports[snapshot->count++] = snapshot->ports[i];
	}
	free(over);
	if (snapshot->count != before && undo->file.path)
		undo_store(undo);
}

/* What a port has now. */

/**
 * struct comparison - of what was found with the old state and the new
 * @not_old: something differs from the old one
 * @not_new: the same for the new one
 * @foreign: names the first thing that differs from both, or is empty
 */
struct comparison {
	bool not_old;
	bool not_new;
	char foreign[64];
};

static void note(struct comparison *comparison, bool is_old, bool is_new,
		 const struct steward_cc_attr *attr, const char *field)
{
	comparison->not_old |= !is_old;
	comparison->not_new |= !is_new;
	if (!is_old && !is_new && !*comparison->foreign)
		snprintf(comparison->foreign, sizeof(comparison->foreign), "%s %s", attr->name,
			 field);
}

static void compare_fields(struct comparison *comparison, int part, const struct cc_state *found,
			   const struct steward_record *old, const struct cc_state *new)
{
	const struct steward_record *has = cc_state_counterpart(found, part, old);
	const struct steward_record *wanted = cc_state_counterpart(new, part, old) ?: old;
	const struct steward_cc_attr *attr = steward_cc_attr_of_nest(part);
	unsigned int id;

	steward_record_for_each(old, id) {
		const struct steward_field *field = &old->schema->fields[id];

		/* A control map says what a Set meant, and not what is in effect. */
		if (field->read_only || (part == attr->head.nest && id == attr->map_id))
			continue;
		note(comparison, has && steward_record_field_equal(has, old, id),
		     has && steward_record_field_equal(has, wanted, id), attr, field->name);
	}
}

static bool has_entry(const struct cc_state *state, size_t i, u16 entry)
{
	return i < state->entry_count && state->entries[i] == entry;
}

/*
 * A table takes several Sets. Between them it is part old and part new. On
 * InfiniBand the first sets the limit, which may uncover entries of neither; on
 * Omni-Path the table grows a block at a time.
 */
static void compare_tables(struct comparison *comparison, const struct cc_state *found,
			   const struct cc_state *old, const struct cc_state *new,
			   enum steward_wire wire)
{
	const struct steward_cc_attr *attr = &steward_cc_attrs[IB_STEWARD_CC_ATTRIBUTE_TABLE];
	size_t count = found->entry_count, common = min(old->entry_count, new->entry_count);

	if (wire == STEWARD_WIRE_OPA && count && count % STEWARD_CC_BLOCK_ENTRIES == 0) {
		comparison->not_old |= count != old->entry_count;
		comparison->not_new |= count != new->entry_count;
	} else {
		note(comparison, count == old->entry_count, count == new->entry_count, attr,
		     "limit");
	}

	for (size_t i = 0; i < count; i++) {
		bool is_old = has_entry(old, i, found->entries[i]);
		bool is_new = has_entry(new, i, found->entries[i]);

		if (i < common || is_old || is_new) {
			note(comparison, is_old, is_new, attr, "entries");
		} else {
			comparison->not_old = true;
			comparison->not_new = true;
		}
	}
}

static void check_port(struct cc_result *result, void *context)
{
	static struct steward_error reason;
	struct undo *undo = context;
	const struct cc_state *old = state_at(undo, undo->fleet.state_of[result->target]);
	const struct cc_state *new = state_at(undo, undo->new_of[result->target]);
	struct comparison comparison = {};
	const struct steward_record *record;
	int part;

	cc_for_each_part(part) {
		cc_state_for_each(old, part, record)
			compare_fields(&comparison, part, &result->state, record, new);
	}
	if (old->entry_count)
		compare_tables(&comparison, &result->state, old, new, undo->fleet.port->wire);

	undo->endings[result->target] = !comparison.not_old ? ENDING_OLD :
					!comparison.not_new ? ENDING_NEW : ENDING_NEITHER;
	if (!*comparison.foreign || undo->forced[result->target])
		return;
	steward_error_set(&reason,
			  "another writer or a reboot has changed %s since; 'cc undo --force' overwrites that",
			  comparison.foreign);
	result->failure = IB_STEWARD_CC_FAILURE_MISMATCH;
	result->reason = reason.text;
}

/* The rollback. */

static u32 saved_attributes(const struct undo *undo)
{
	u32 attributes = 0;

	for (size_t i = 0; i < undo->file.snapshot.pool.count; i++)
		attributes |= cc_state_attributes(state_at(undo, i));
	return attributes;
}

/*
 * A port that was found to be old is compared once more. That job waits in the
 * module for the Sets of a tool that has just been killed, and a read does not.
 */
static void restore_once(struct undo *undo)
{
	struct fleet *fleet = &undo->fleet;
	const struct fleet_job check = {
		.activity = "checking",
		.work.attributes = saved_attributes(undo),
		.undoes = true,
		.result = check_port,
		.context = undo,
	};
	const struct fleet_job restore = {
		.activity = "rolling back",
		.work.mode = IB_STEWARD_CC_MODE_CHANGED_ONLY,
		.work.states = undo->file.snapshot.pool.states,
		.work.state_count = undo->file.snapshot.pool.count,
		.undoes = true,
	};

	fleet_run(fleet, &check);
	if (fleet->interrupted) {
		fleet_forget_done(fleet);
		return;
	}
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

void undo_roll_back(struct undo *undo, const struct fleet *change, bool failed_only)
{
	for (size_t i = 0; i < change->set.count; i++) {
		const struct outcome *outcome = &change->outcomes[i];

		undo->endings[i] = fleet_ending(outcome);
		undo->forced[i] = explains_any_value(outcome);
		if (!failed_only && !outcome->written && outcome->kind == OUTCOME_DONE)
			undo->endings[i] = ENDING_OLD;
		if (!outcome->written || (failed_only && outcome->kind != OUTCOME_FAILED))
			leave_out(undo, i);
	}
	store_the_rest(undo);
	if (fleet_tally(&undo->fleet).ports)
		restore(undo, port_wait_ms);
}

/* From a file. */

static const struct port *choose_port(const struct undo_file *file)
{
	const struct port *ports, *port = NULL;
	size_t count;

	if (ports_narrowed())
		port = port_choose_even_down(IB_STEWARD_ABILITY_CC);
	ports = ports_selected(&count);
	for (size_t i = 0; i < count && !port; i++) {
		if (file->guid ? node_of_port(&ports[i]).guid == file->guid :
		    !strcmp(ports[i].device, file->device) && ports[i].num == file->port)
			port = &ports[i];
	}
	if (!port)
		die(STATUS_FAILED,
		    "%s was written through %s/%u, which is gone; choose a port on its fabric with -C",
		    file->path, file->device, file->port);
	if (port->wire != file->snapshot.wire)
		die(STATUS_USAGE, "%s is of another kind of fabric than %s/%u", file->path,
		    port->device, port->num);
	return port;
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
	cc_access.ports_per_block = cc_access.ports_per_block ?: then->ports_per_block;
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

void undo_finish(struct undo *undo, bool force)
{
	const struct cc_access given = cc_access;
	struct fleet *fleet = &undo->fleet;
	u64 wait_ms = port_wait_ms;

	undo->stored = true;
	fleet->port = choose_port(&undo->file);
	if (!wait_for_port(fleet->port, &wait_ms))
		die(STATUS_FAILED, "%s/%u is not up; %s still waits", fleet->port->device,
		    fleet->port->num, undo->file.path);
	name_ports(undo);
	fleet_resolve(fleet);
	allocate(undo);

	for (size_t i = 0; i < fleet->set.count; i++) {
		const struct snapshot_port *entry = find_entry(undo, i);

		if (!entry) {
			leave_out(undo, i);
			continue;
		}
		fleet->state_of[i] = entry->state;
		undo->new_of[i] = entry->new_state;
		undo->forced[i] = force;
		undo->endings[i] = ENDING_UNKNOWN;
	}
	recall_access(&undo->file.access);
	restore(undo, wait_ms);
	cc_access = given;
}

void undo_print(const struct undo *undo, const char *prefix)
{
	const struct tally tally = fleet_tally(&undo->fleet);
	const struct summary_item restored = {
		"restored", "restored", tally.written + tally.untouched
	};

	if (tally.ports || options.json)
		fleet_print_summary(&undo->fleet, prefix, &restored, 1);
	else
		print_text("%snothing had been written", prefix);
	if (options.json && undo->stored && undo->file.snapshot.count)
		print_string("waiting", undo->file.path);
}

void undo_complain(const struct undo *undo)
{
	size_t count = undo->file.snapshot.count;

	fleet_complain(&undo->fleet, "not restored: ");
	if (undo->stored && count)
		complain("the old state of %zu port%s waits in %s; 'ibsteward cc undo' restores it",
			 count, count == 1 ? "" : "s", undo->file.path);
}

void undo_free(struct undo *undo)
{
	undo_file_free(&undo->file);
	fleet_free(&undo->fleet);
	free(undo->new_of);
	free(undo->forced);
	free(undo->endings);
}
