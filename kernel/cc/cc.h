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

/* The user's choices, the same for every target. */
struct steward_cc_options {
	struct steward_fanout_options fanout;
	u64 key;		/* CC_Key, or M_Key on Omni-Path, unless a target has its own */
	u32 ports_per_block;	/* of an InfiniBand switch, or 0 if the user does not know */
	enum ib_steward_cc_mode mode;	/* what to do with a wanted state */
	u32 attributes;		/* what to read if no state is wanted */
	u32 switch_port;	/* the one to read, or STEWARD_CC_ALL_PORTS */
	bool by_type;		/* pass over what a node does not have */
	bool show_key;		/* results may hold a node's key */
	bool dry_run;		/* the comparison stands for a write */

	/* These only go into the event that records the change. */
	bool undo;		/* the write takes an earlier one back */
	bool skip_unsupported;	/* a node without congestion control does not count */
	u32 failed_before;	/* ports that are no targets because they have failed */
	u32 done_before;	/* ports that are no targets because they need no write */
};

/* Whether wanted states are written, or checked or compared in order to be. */
static inline bool steward_cc_is_for_writing(const struct steward_cc_options *options)
{
	return options->mode != IB_STEWARD_CC_MODE_COMPARE || options->dry_run;
}

/* What a request knows about one target. */
struct steward_cc_note {
	u32 checked;	/* attributes that an earlier request found it able to take */
	u32 right;	/* attributes that it was found to have already */
	bool held;	/* it is a local port whose hold would undo the write */
	bool failed;	/* its last result was a failure */
};

/*
 * A fan-out of congestion MADs. A target's data is the state that it shall have, or
 * NULL if it is to be read.
 */
struct steward_cc_request {
	struct steward_fanout fanout;
	struct steward_cc_options options;
	u32 uid;				/* of the client */
	u32 pid;
	u32 written;				/* targets that have been sent a Set */
	u32 skipped;				/* targets that do not count */
	struct steward_cc_note *notes;		/* by target */
	/* In a check, copies of the last few results with readings of their own. */
	struct steward_cc_result *recent[STEWARD_CC_RECENT];
	u32 recent_count;
	u32 state_count;
	struct steward_cc_state *states[];	/* freed with the fan-out */
};

/* What one Get returned. */
struct steward_cc_reading {
	struct steward_cc_patch patch;	/* its span, and in a comparison what was wanted */
	u8 data[];			/* as long as the span */
};

struct steward_cc_outcome {
	enum ib_steward_cc_failure failure;
	u16 status;		/* of the MAD that was refused */
	u16 sets;
	u16 sets_taken;		/* Sets that the node accepted */
	u32 differences;	/* fields and entries that differed at the first look */
	u32 differing;		/* the attributes that those are in */
	u32 checked;		/* in a check, the attributes that a write would set */
};

struct steward_cc_result {
	struct steward_result head;
	u32 target;		/* its index in the request */
	u32 state_of;		/* the target whose result has the readings */
	struct steward_node node;
	u64 other_guid;		/* the port that has taken its LID, or 0 */
	bool revised;		/* it replaces an earlier result for the target */
	struct steward_cc_outcome outcome;
	const char *detail;	/* the failure in words, or else the first difference, or empty */
	size_t readings_size;
	/* Each is a struct steward_cc_reading, which points into the wanted state. */
	u8 readings[] __aligned(__alignof__(struct steward_cc_reading));
};

static inline struct steward_cc_request *steward_cc_request_of(struct steward_fanout *fanout)
{
	return container_of(fanout, struct steward_cc_request, fanout);
}

static inline int steward_cc_check_link(struct steward_port *port, const struct steward_link *link,
					struct steward_error *error)
{
	return steward_port_able(port, IB_STEWARD_ABILITY_CC, link, error);
}

/* Returns NULL if out of memory. steward_fanout_free() frees it. */
struct steward_cc_request *steward_cc_request_alloc(struct steward_port *port,
						    const struct steward_cc_options *options,
						    u32 targets, u32 states);
/* The first if @reading is NULL, and NULL after the last. */
const struct steward_cc_reading *steward_cc_next_reading(const struct steward_cc_result *result,
							 const struct steward_cc_reading *reading);

static inline void steward_cc_state_free(struct steward_cc_state *state)
{
	if (state)
		kvfree_sensitive(state, state->size);
}

struct steward_hold_config {
	struct steward_cc_state *state;
	u32 digest;		/* of the state as the client sent it */
	struct steward_cc_options options;	/* how to talk to its agent */
	u32 interval_ms;	/* between checks */
	u32 settle_ms;		/* of close watch after a change in the fabric */
	bool enforce;		/* undo drift at all times */
	bool dry_run;		/* only say, by -EALREADY, whether the port holds just this */
};

struct steward_hold_counts {
	u64 checks;
	u64 drifts;	/* times that a held state was found changed */
	u64 overwrites;	/* times that different values were overwritten */
	u64 failures;
};

struct steward_hold_status {
	u64 guid;			/* of the port */
	u32 digest;			/* of the profile */
	enum ib_steward_hold_state state;
	bool enforce;
	u32 interval_ms;
	u32 differences;		/* at the last check */
	struct steward_hold_counts counts;	/* since it was first held */
	struct steward_error detail;	/* the last check's failure or first difference, or empty */
};

/* A profile that waits for its port to come back. */
struct steward_hold_orphan {
	char device[IB_DEVICE_NAME_MAX];	/* the name that its device last had */
	u32 num;
	struct steward_hold_status status;
};

/* None of these may be called with a port locked. The first takes over the state if it succeeds. */
int steward_hold_set(struct steward_port *port, const struct steward_hold_config *config,
		     struct steward_error *error);
/* If the request is for writing, notes which targets are local ports whose hold would undo it. */
void steward_hold_mark_targets(struct steward_fanout *fanout);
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
