// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the old state of a change. The steps are in such an order that, if the
 * tool is killed between any two, "cc undo" still ends at a state that the ports
 * had before a change which was cut short.
 */
#include "userspace/lib/array.h"
#include "userspace/lib/store.h"
#include "compare.h"
#include "undo.h"
#include "undo_state.h"

static void die_if_not_stored(int err, const struct steward_error *error)
{
	if (err)
		die(STATUS_FAILED,
		    "%s; nothing was written, as it could not be taken back; --no-undo accepts that",
		    error->text);
}

void undo_check_room(void)
{
	struct steward_error error;

	die_if_not_stored(undo_files_check_room(&error), &error);
}

void undo_begin(struct undo *undo, const struct fleet *change, bool kept)
{
	struct steward_error error;
	int err = undo_files_lock(&error);

	undo->locked = !err;
	if (kept) {
		die_if_not_stored(err, &error);
		undo_check_room();
	}
	undo_file_init(&undo->file, change->port, &cc_access);
	fleet_copy_ports(&undo->fleet, change);
	undo_allocate(undo);
}

/* What becomes of one old state. Of many ports, most have the same. */
struct successor {
	long wanted;	/* the index of the state that the change writes over it, or -1 */
	u32 new;	/* the index of the result */
	u32 right;	/* the attributes that need no Set */
};

struct reading {
	struct undo *undo;
	struct fleet *change;
	struct successor *successors;
	size_t count;
};

/* A port that has nothing to change is written all the same, as "applied" promises. */
static u32 right_attributes(const struct cc_state *old, const struct cc_state *wanted)
{
	struct cc_difference difference = {};
	u32 differing;

	cc_compare(old, wanted, true, &difference);
	differing = cc_state_attributes(&difference.wanted) & cc_state_attributes(old);
	cc_state_free(&difference.found);
	cc_state_free(&difference.wanted);
	return differing ? cc_state_attributes(old) & ~differing : 0;
}

static const struct successor *successor_of(struct reading *reading, u32 old, long wanted)
{
	const struct cc_state *values = &reading->change->file->states[wanted];
	struct snapshot *snapshot = &reading->undo->file.snapshot;
	struct successor *successor;

	while (reading->count <= old) {
		reading->successors = array_grow(reading->successors, reading->count,
						 sizeof(*successor));
		reading->successors[reading->count++].wanted = -1;
	}
	successor = &reading->successors[old];
	if (successor->wanted != wanted) {
		successor->wanted = wanted;
		successor->new = undo_state_overlay(&snapshot->pool, old, values, snapshot->wire);
		successor->right = right_attributes(&snapshot->pool.states[old], values);
	}
	return successor;
}

static void keep_old_state(struct cc_result *result, void *context)
{
	struct reading *reading = context;
	struct outcome *outcome = &reading->change->outcomes[result->target];
	const struct successor *successor;

	if (!result->checked) {
		if (cc_file_state_of(reading->change->file, &result->dest.node) >= 0) {
			result->failure = IB_STEWARD_CC_FAILURE_UNSUPPORTED;
			result->reason = "it has none of the attributes that the file sets";
		}
		return;
	}

	successor = successor_of(reading, outcome->found,
				 reading->change->state_of[result->target]);
	outcome->checked.right = successor->right;
	reading->undo->ports[result->target] = (struct undo_port){ outcome->found, successor->new };
}

void undo_read(struct undo *undo, struct fleet *change)
{
	struct reading reading = { undo, change };
	const struct fleet_job job = {
		.activity = "saving",
		.work.mode = IB_STEWARD_CC_MODE_CHECK,
		.work.states = change->file->states,
		.work.state_count = change->file->state_count,
		.more_jobs = true,
		.found = &undo->file.snapshot.pool,
		.result = keep_old_state,
		.context = &reading,
	};
	struct snapshot_port entry;

	fleet_run(change, &job);
	free(reading.successors);

	for (size_t i = 0; i < change->set.count; i++) {
		undo->fleet.set.dests[i] = change->set.dests[i];
		entry = undo_entry_of(undo, i);
		if (change->outcomes[i].kind == OUTCOME_DONE)
			snapshot_add_port(&undo->file.snapshot, &entry);
	}
	snapshot_sort(&undo->file.snapshot);
}

void undo_store(struct undo *undo)
{
	struct steward_error error;

	undo_file_name(&undo->file, UNDO_WAITING, undo_files_next_number());
	die_if_not_stored(undo_file_store(&undo->file, &error), &error);
	undo->stored = true;
}

static void complain_if(struct undo *undo, int err, const struct steward_error *error)
{
	if (!err)
		return;
	complain("%s; 'cc undo' could now take back part of this finished change", error->text);
	undo->store_failed = true;
}

/* Where the earlier change had got to this port, its old values are the ones to go back to. */
static void inherit(struct undo_file *file, struct snapshot_port *own,
		    const struct cc_state *wanted, const struct undo_file *earlier,
		    const struct snapshot_port *entry)
{
	const struct cc_state *states = earlier->snapshot.pool.states;
	struct snapshot *snapshot = &file->snapshot;
	struct undo_finding finding = {};
	struct cc_state values = {};

	undo_state_examine(&finding, &snapshot->pool.states[own->state], &states[entry->state],
			   &states[entry->new_state], snapshot->wire);
	cc_state_pick(&values, &finding.restore, wanted);
	own->state = undo_state_overlay(&snapshot->pool, own->state, &values, snapshot->wire);
	cc_state_free(&values);
	cc_state_free(&finding.restore);
}

/* Takes from @earlier the fields that @change has set. Returns whether they share a port. */
static bool take_over(struct undo *undo, const struct fleet *change, struct undo_file *earlier)
{
	struct snapshot *snapshot = &earlier->snapshot;
	bool *over = allocated(calloc(snapshot->count, sizeof(*over))), shared = false;

	for (size_t i = 0; i < change->set.count; i++) {
		const struct snapshot_port key = undo_entry_of(undo, i);
		struct snapshot_port *entry, *own;
		const struct cc_state *wanted;

		entry = undo_file_find(earlier, &undo->file, &key);
		if (!entry || change->outcomes[i].kind != OUTCOME_DONE)
			continue;

		wanted = &change->file->states[change->state_of[i]];
		own = undo_file_find(&undo->file, &undo->file, &key);
		if (own)
			inherit(&undo->file, own, wanted, earlier, entry);
		entry->state = undo_state_overlay(&snapshot->pool, entry->state, wanted,
						  snapshot->wire);
		entry->new_state = undo_state_overlay(&snapshot->pool, entry->new_state, wanted,
						      snapshot->wire);
		shared = true;
	}
	for (size_t i = 0; shared && i < snapshot->count; i++)
		over[i] = !undo_file_changes(earlier, &snapshot->ports[i]);
	undo_file_drop(earlier, over);
	free(over);
	return shared;
}

/* A file that cannot be read is left for "cc undo" to complain of. */
static void end_earlier_waits(struct undo *undo, const struct fleet *change)
{
	struct steward_error error;
	u32 *numbers;
	int err;

	undo_files_list(UNDO_WAITING, &numbers, &error);
	for (u32 *number = numbers; *number; number++) {
		struct undo_file earlier = {};

		undo_file_name(&earlier, UNDO_WAITING, *number);
		if (*number != undo->file.number && !undo_file_load(&earlier, &error) &&
		    take_over(undo, change, &earlier)) {
			err = undo->stored ? undo_file_store(&undo->file, &error) : 0;
			if (!err)
				err = undo_file_store(&earlier, &error);
			complain_if(undo, err, &error);
		}
		undo_file_free(&earlier);
	}
	free(numbers);
}

/* The rename needs no room on the disk, so it comes first. */
static void keep_finished(struct undo *undo, const struct fleet *change, bool with_failed)
{
	struct undo_file done = undo->file;
	struct steward_error error;
	bool changes = false;
	int err;

	done.snapshot.ports = NULL;
	done.snapshot.count = 0;
	for (size_t i = 0; i < change->set.count; i++) {
		const struct snapshot_port key = undo_entry_of(undo, i);
		const struct snapshot_port *entry = undo_file_find(&undo->file, &undo->file, &key);
		const struct outcome *outcome = &change->outcomes[i];

		if (entry && (outcome->kind == OUTCOME_DONE || (with_failed && outcome->written))) {
			snapshot_add_port(&done.snapshot, entry);
			changes = changes || undo_file_changes(&done, entry);
		}
	}

	/* One that changed nothing would only hide the last that did. */
	done.path = NULL;
	undo_file_name(&done, UNDO_FINISHED, done.number);
	if (changes)
		err = store_rename(undo->file.path, done.path, &error);
	else
		err = store_remove(undo->file.path, &error);
	complain_if(undo, err, &error);
	undo->stored = false;
	undo->kept = changes && !err;
	if (undo->kept && done.snapshot.count < undo->file.snapshot.count &&
	    undo_file_store(&done, &error))
		complain("warning: %s; it still lists ports that were not changed", error.text);
	free(done.snapshot.ports);
	free(done.path);
}

/* Or "cc undo --last" would take back the change before this one. */
static void note_not_stored(struct undo *undo)
{
	struct undo_file note = {};
	struct steward_error error;

	undo_file_name(&note, UNDO_FINISHED, undo_files_next_number());
	if (store_replace(note.path, "", &error))
		complain("warning: %s; 'cc undo --last' will not know of this change", error.text);
	undo_file_free(&note);
}

void undo_commit(struct undo *undo, const struct fleet *change, bool with_failed)
{
	if (!undo->locked)
		return;

	end_earlier_waits(undo, change);
	if (undo->stored)
		keep_finished(undo, change, with_failed);
	else if (fleet_tally(change).changed)
		note_not_stored(undo);
	undo_files_trim();
}

void undo_warn_of_waiting(const struct undo *undo)
{
	struct undo_file latest = {};
	struct steward_error error;
	u32 *numbers, *others;

	undo_files_list(UNDO_WAITING, &numbers, &error);
	others = numbers + (*numbers && *numbers == undo->file.number);
	if (*others) {
		undo_file_name(&latest, UNDO_WAITING, *others);
		complain("warning: %s waiting in %s%s; %s",
			 others[1] ? "unfinished rollbacks are" : "an unfinished rollback is",
			 latest.path, others[1] ? " and beside it" : "",
			 "'cc undo' restores the old state, and 'cc undo --discard' gives it up");
	}
	undo_file_free(&latest);
	free(numbers);
}
