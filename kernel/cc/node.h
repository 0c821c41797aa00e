/* SPDX-License-Identifier: GPL-2.0-only */
/* The work of a congestion request on one node. Private to this directory. */
#ifndef STEWARD_CC_NODE_H
#define STEWARD_CC_NODE_H

#include "cc.h"
#include "lock.h"

struct cc_op {
	struct steward_node_op op;
	const struct steward_cc_options *options;
	/* What the node shall have, or NULL if it is read. */
	const struct steward_cc_state *state;
	struct steward_cc_outcome outcome;
	struct steward_cc_lock lock;	/* on the node, while writing */
	u64 key;			/* the one that the node accepts */
	u32 attributes;			/* those wanted that the node has */
	u32 read;			/* those of them that a read has begun */
	int table_blocks;		/* the table's capacity, or -1 if not asked */
	unsigned int table_limit;	/* of the table being read */
	bool nvidia;			/* it has been found to have NVIDIA's scheme */
	bool unknown_blocks;		/* the size of its blocks of ports is not known */
	bool answered;			/* its agent has carried out a request */
	struct steward_cc_patch patch;	/* being read or written, less ports that the node lacks */
	unsigned int index;		/* of that patch in the state */
	DECLARE_BITMAP(written, STEWARD_CC_MAX_PATCHES);	/* the patches to read back */
	void *readings;			/* what the node returned, if read or compared */
	size_t readings_size;
	size_t readings_room;
};

static_assert(offsetof(struct cc_op, op) == 0);

static inline struct cc_op *to_cc(struct steward_node_op *op)
{
	return container_of(op, struct cc_op, op);
}

static inline bool is_check(const struct cc_op *cc)
{
	return cc->state && cc->options->mode == IB_STEWARD_CC_MODE_CHECK;
}

steward_op_step steward_cc_node_begin;
/* Lets go of the lock and the readings, whether or not the node has begun. */
void steward_cc_node_release(struct cc_op *cc);

#endif
