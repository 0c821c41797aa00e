/* SPDX-License-Identifier: GPL-2.0-only */
/* Congestion control: requests that read or write nodes, and profiles held on local ports. */
#ifndef STEWARD_CC_CC_H
#define STEWARD_CC_CC_H

#include "core/fanout.h"
#include "mad/cc.h"

#define STEWARD_CC_ALL_PORTS		U32_MAX
/* Most fabrics have no more distinct states than this. */
#define STEWARD_CC_RECENT		8

#define STEWARD_HOLD_INTERVAL_MS	60000
#define STEWARD_HOLD_SETTLE_MS		30000

/**
 * struct steward_cc_options - the user's choices, the same for every target
 * @fanout: how to send
 * @key: the CC_Key, or on Omni-Path the M_Key, for a target with none of its own
 * @ports_per_block: of an InfiniBand switch, or 0 if the user does not know
 * @mode: what to do with a wanted state
 * @attributes: what to read if there is none
 * @switch_port: the one to read, or %STEWARD_CC_ALL_PORTS
 * @by_type: pass over what a node does not have
 * @show_key: results may hold a node's key
 * @dry_run: the comparison stands for a write
 * @undo: for the history, as are those below: it takes an earlier write back
 * @skip_unsupported: a node without congestion control does not count
 * @failed_before: ports of the same change that are no targets, having failed already
 * @done_before: and those that are none as they need no write
 */
struct steward_cc_options {
	struct steward_fanout_options fanout;
	u64 key;
	u32 ports_per_block;
	enum ib_steward_cc_mode mode;
	u32 attributes;
	u32 switch_port;
	bool by_type;
	bool show_key;
	bool dry_run;
	bool undo;
	bool skip_unsupported;
	u32 failed_before;
	u32 done_before;
};

/**
 * struct steward_cc_note - what a request knows about one target
 * @checked: the attributes that an earlier request found it able to take, or 0
 * @right: those that it was found to have already
 * @held: it is a local port whose hold would undo the write
 * @failed: its last result was a failure
 */
struct steward_cc_note {
	u32 checked;
	u32 right;
	bool held;
	bool failed;
};

/**
 * struct steward_cc_request - a fan-out of congestion MADs
 * @fanout: a target's data is the state that it shall have, or NULL to read it
 * @options: the same for every target
 * @uid: of the client
 * @pid: likewise
 * @written: how many targets have been sent a Set
 * @skipped: how many do not count
 * @notes: by target
 * @recent: in a check, copies of the last few results with readings of their own
 * @recent_count: how many there have been
 * @state_count: number of @states
 * @states: those that are freed with the fan-out
 */
struct steward_cc_request {
	struct steward_fanout fanout;
	struct steward_cc_options options;
	u32 uid;
	u32 pid;
	u32 written;
	u32 skipped;
	struct steward_cc_note *notes;
	struct steward_cc_result *recent[STEWARD_CC_RECENT];
	u32 recent_count;
	u32 state_count;
	struct steward_cc_state *states[];
};

/**
 * struct steward_cc_reading - what one Get returned
 * @patch: its span, and in a comparison what was wanted
 * @data: as long as the span
 */
struct steward_cc_reading {
	struct steward_cc_patch patch;
	u8 data[];
};

/**
 * struct steward_cc_outcome - how it went on one node
 * @failure: 0 if there was none
 * @status: of the MAD that was refused
 * @sets: how many were sent
 * @sets_taken: how many of them the node accepted
 * @differences: fields and entries that differed at the first look
 * @differing: the attributes that those are in
 * @checked: in a check, the attributes that a write would set
 */
struct steward_cc_outcome {
	enum ib_steward_cc_failure failure;
	u16 status;
	u16 sets;
	u16 sets_taken;
	u32 differences;
	u32 differing;
	u32 checked;
};

/**
 * struct steward_cc_result - what a request found out about one target
 * @head: for a job's list
 * @target: its index
 * @state_of: the same, or that of an earlier result whose readings it shares
 * @node: as far as it was identified
 * @other_guid: the port that has taken its LID, or 0
 * @revised: it replaces an earlier result for the target
 * @outcome: how it went
 * @detail: the failure in words, or else the first difference, or empty
 * @readings_size: in bytes
 * @readings: each a struct steward_cc_reading, which points into the wanted state
 */
struct steward_cc_result {
	struct steward_result head;
	u32 target;
	u32 state_of;
	struct steward_node node;
	u64 other_guid;
	bool revised;
	struct steward_cc_outcome outcome;
	const char *detail;
	size_t readings_size;
	u8 readings[] __aligned(__alignof__(struct steward_cc_reading));
};

/* With room for @states. Returns NULL if out of memory; steward_fanout_free() frees it. */
struct steward_cc_request *steward_cc_request_alloc(struct steward_port *port,
						    const struct steward_cc_options *options,
						    u32 states);
/* Makes it ready for steward_fanout_add(). Fails if the port cannot send now. */
int steward_cc_request_init(struct steward_cc_request *request, const struct steward_link *link,
			    u32 targets, struct steward_error *error);
/* The first if @reading is NULL, and NULL after the last. */
const struct steward_cc_reading *steward_cc_next_reading(const struct steward_cc_result *result,
							 const struct steward_cc_reading *reading);

static inline void steward_cc_state_free(struct steward_cc_state *state)
{
	if (state)
		kvfree_sensitive(state, state->size);
}

/**
 * struct steward_hold_config - what to hold, and how firmly
 * @state: what the port shall have
 * @digest: of that state as the client sent it
 * @options: how to talk to its agent
 * @interval_ms: between checks
 * @settle_ms: how long after a change in the fabric to watch closely, and enforce
 * @enforce: undo drift at all times
 * @dry_run: only say, by -EALREADY, whether the port holds just this
 */
struct steward_hold_config {
	struct steward_cc_state *state;
	u32 digest;
	struct steward_cc_options options;
	u32 interval_ms;
	u32 settle_ms;
	bool enforce;
	bool dry_run;
};

/**
 * struct steward_hold_counts - what has happened to a profile
 * @checks: times that the port was compared with it
 * @drifts: times that a held state was found changed
 * @overwrites: times that different values were overwritten
 * @failures: checks that failed
 */
struct steward_hold_counts {
	u64 checks;
	u64 drifts;
	u64 overwrites;
	u64 failures;
};

/**
 * struct steward_hold_status - how a port fares with its profile
 * @guid: of the port
 * @digest: of the profile
 * @state: as users see it
 * @enforce: as configured
 * @interval_ms: likewise
 * @differences: at the last check
 * @counts: since it was first held
 * @detail: the last check's failure or first difference, or empty
 */
struct steward_hold_status {
	u64 guid;
	u32 digest;
	enum ib_steward_hold_state state;
	bool enforce;
	u32 interval_ms;
	u32 differences;
	struct steward_hold_counts counts;
	struct steward_error detail;
};

/**
 * struct steward_hold_orphan - a profile that waits for its port to come back
 * @device: the name that its device last had
 * @num: of the port
 * @status: always that it waits
 */
struct steward_hold_orphan {
	char device[IB_DEVICE_NAME_MAX];
	u32 num;
	struct steward_hold_status status;
};

/* None of these may be called with a port locked. The first takes over the state if it succeeds. */
int steward_hold_set(struct steward_port *port, const struct steward_hold_config *config,
		     struct steward_error *error);
/* Notes which targets of a write are local ports whose hold would undo it. */
void steward_hold_mark_targets(struct steward_cc_request *request);
/* Both return how many profiles they ended. */
unsigned int steward_hold_release(struct steward_port *port);
unsigned int steward_hold_release_all(void);
/* Returns false if the port holds nothing. Touches no hardware. */
bool steward_hold_get_status(struct steward_port *port, struct steward_hold_status *status);
/* Of the profiles whose device has gone. Returns false if there are no more than @index. */
bool steward_hold_get_orphan(unsigned long index, struct steward_hold_orphan *orphan);

extern const struct steward_feature steward_cc_feature;
extern const struct steward_feature steward_hold_feature;

#endif
