// SPDX-License-Identifier: GPL-2.0-only
/*
 * Brings a node to a state, or compares it with one. All patches are written
 * before any is read back, which also catches a Set that undid an earlier one.
 */
#include "cc/step.h"

static steward_cc_step write_next;
static steward_cc_step verify_next;

/* Makes the patch at the lane's index its own. Returns false if the node has no use for it. */
static bool take_patch(struct steward_cc_lane *lane)
{
	struct steward_cc_patch *patch = &lane->patch;
	unsigned int ports = lane->outcome.node.ports;

	*patch = lane->target->state->patches[lane->index];
	if (!(lane->attributes & BIT(patch->span.format->attr->id)))
		return false;
	return !ports || lane->target->state->last_port <= ports ||
	       steward_cc_patch_clip(patch, ports);
}

static enum steward_cc_progress got_read_back(struct steward_cc_lane *lane)
{
	if (lane->xact->result)
		return steward_cc_fail_xact(lane);
	if (!steward_cc_patch_matches(&lane->patch, lane->xact->data)) {
		steward_cc_patch_compare(&lane->patch, lane->xact->data, "reads back as",
					 &lane->words);
		lane->outcome.failure = IB_STEWARD_CC_FAILURE_MISMATCH;
		return STEWARD_CC_DONE;
	}
	lane->index++;
	return verify_next(lane);
}

static enum steward_cc_progress verify_next(struct steward_cc_lane *lane)
{
	unsigned int count = lane->target->state->count;

	lane->index = find_next_bit(lane->written, count, lane->index);
	if (lane->index >= count)
		return STEWARD_CC_DONE;
	take_patch(lane);
	return steward_cc_get(lane, got_read_back);
}

/* Takes on the key that the lane's patch gives the node. Returns whether that is a new one. */
static bool adopt_key(struct steward_cc_lane *lane)
{
	u64 old = lane->key;

	steward_cc_patch_key(&lane->patch, &lane->key);
	return lane->key != old;
}

static enum steward_cc_progress got_set(struct steward_cc_lane *lane)
{
	int result = lane->xact->result;
	bool new_key = adopt_key(lane);

	/* If the answer to a change of key was lost, the retries had the wrong key. */
	if (result && !(result == -ETIMEDOUT && new_key))
		return steward_cc_fail_xact(lane);
	lane->answered = true;
	__set_bit(lane->index++, lane->written);
	return write_next(lane);
}

static enum steward_cc_progress set_patch(struct steward_cc_lane *lane, const u8 *found)
{
	enum steward_cc_progress progress;

	steward_cc_patch_apply(&lane->patch, found, steward_cc_prepare(lane, IB_MGMT_METHOD_SET));
	progress = steward_cc_send(lane, got_set);
	if (progress == STEWARD_CC_WAITING)
		lane->outcome.sets++;
	return progress;
}

/* Returns whether the patch differs from what was found. */
static bool note_differences(struct steward_cc_lane *lane, const u8 *found)
{
	struct steward_cc_outcome *outcome = &lane->outcome;
	u32 bit = BIT(lane->patch.span.format->attr->id);
	unsigned int count;

	if (steward_cc_patch_matches(&lane->patch, found))
		return false;
	count = steward_cc_patch_compare(&lane->patch, found, "is",
					 outcome->differences ? NULL : &lane->words);
	outcome->differences += count ?: !(outcome->differing & bit);
	outcome->differing |= bit;
	return true;
}

/* The Set before this patch has cut the table short. */
static bool must_follow(const struct steward_cc_lane *lane)
{
	return lane->patch.sequel && test_bit(lane->index - 1, lane->written) &&
	       lane->target->state->patches[lane->index - 1].interim_limit;
}

static enum steward_cc_progress got_found(struct steward_cc_lane *lane)
{
	enum ib_steward_cc_mode mode = lane->plan->options.mode;
	const u8 *found = lane->xact->data;

	if (lane->xact->result)
		return steward_cc_fail_xact(lane);
	lane->answered = true;
	if (mode == IB_STEWARD_CC_MODE_WRITE)
		return set_patch(lane, found);

	if (!steward_cc_keep(lane, found))
		return STEWARD_CC_DONE;
	if ((note_differences(lane, found) || must_follow(lane)) &&
	    mode == IB_STEWARD_CC_MODE_CHANGED_ONLY)
		return set_patch(lane, found);
	lane->index++;
	return write_next(lane);
}

static enum steward_cc_progress write_next(struct steward_cc_lane *lane)
{
	for (; lane->index < lane->target->state->count; lane->index++) {
		if (!take_patch(lane))
			continue;
		if (lane->patch.whole && lane->plan->options.mode == IB_STEWARD_CC_MODE_WRITE)
			return set_patch(lane, NULL);
		return steward_cc_get(lane, got_found);
	}
	lane->index = 0;
	return verify_next(lane);
}

enum steward_cc_progress steward_cc_write(struct steward_cc_lane *lane)
{
	bitmap_zero(lane->written, STEWARD_CC_MAX_PATCHES);
	lane->index = 0;
	return write_next(lane);
}
