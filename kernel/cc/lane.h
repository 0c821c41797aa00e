/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A lane takes one node after another through a plan, with one MAD in flight:
 * identify, then read or write. Every call needs the port's lock.
 */
#ifndef STEWARD_CC_LANE_H
#define STEWARD_CC_LANE_H

#include "cc/claim.h"
#include "cc/plan.h"

/**
 * struct steward_cc_reading - what one Get returned
 * @patch: its span, and in a comparison what was wanted
 * @data: as long as the span
 */
struct steward_cc_reading {
	struct steward_cc_patch patch;
	u8 data[];
};

static inline size_t steward_cc_reading_size(const struct steward_cc_span *span)
{
	return ALIGN(sizeof(struct steward_cc_reading) + span->len,
		     __alignof__(struct steward_cc_reading));
}

/**
 * struct steward_cc_outcome - how it went on one node
 * @node: as far as it was identified
 * @failure: 0 if there was none
 * @status: of the MAD that was refused
 * @sets: how many were sent
 * @differences: fields and entries that differed at the first look
 * @differing: the attributes that those are in
 */
struct steward_cc_outcome {
	struct steward_node node;
	enum ib_steward_cc_failure failure;
	u16 status;
	u16 sets;
	u32 differences;
	u32 differing;
};

enum steward_cc_progress {
	STEWARD_CC_WAITING,
	STEWARD_CC_DONE,
};

struct steward_cc_lane;
typedef enum steward_cc_progress steward_cc_step(struct steward_cc_lane *lane);

/**
 * struct steward_cc_lane - the state of the work on one node
 * @plan: shared with other lanes
 * @done: called when a node that started with %STEWARD_CC_WAITING is done; may
 *	  start the next, or destroy the lane
 * @outcome: of the last node
 * @words: its failure, or else its first difference
 * @readings: what it returned, if it was read or compared
 * @readings_size: in bytes
 * @readings_room: allocated
 * @xact: the one transaction
 * @claim: on the node, while writing
 * @step: handles the response to the MAD in flight; NULL if there is none
 * @target: the node
 * @addr: its agent
 * @key: the one that it accepts
 * @attributes: those wanted that it has, and in a read that are still to come
 * @table_blocks: its capacity, or -1 if it has not been asked
 * @table_limit: of the table being read
 * @answered: its agent has carried out a request
 * @stopping: cancelled, but the node is half written
 * @patch: what is being read or written, less any ports that the node lacks
 * @index: of that patch in the state
 * @written: the patches to read back
 */
struct steward_cc_lane {
	struct steward_cc_plan *plan;
	void (*done)(struct steward_cc_lane *lane);
	struct steward_cc_outcome outcome;
	struct steward_error words;
	void *readings;
	size_t readings_size;

	size_t readings_room;
	struct steward_xact *xact;
	struct steward_cc_claim claim;
	steward_cc_step *step;
	const struct steward_cc_target *target;
	struct steward_addr addr;
	u64 key;
	u32 attributes;
	int table_blocks;
	unsigned int table_limit;
	bool answered;
	bool stopping;
	struct steward_cc_patch patch;
	unsigned int index;
	DECLARE_BITMAP(written, STEWARD_CC_MAX_PATCHES);
};

int steward_cc_lane_init(struct steward_cc_lane *lane, struct steward_cc_plan *plan,
			 void (*done)(struct steward_cc_lane *lane), struct steward_error *error);
void steward_cc_lane_destroy(struct steward_cc_lane *lane);
enum steward_cc_progress steward_cc_lane_start(struct steward_cc_lane *lane,
					       const struct steward_cc_target *target);
/* Of a lane that is waiting. @done follows, perhaps before this returns. */
void steward_cc_lane_cancel(struct steward_cc_lane *lane);

#endif
