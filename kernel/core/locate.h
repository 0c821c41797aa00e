/* SPDX-License-Identifier: GPL-2.0-only */
/* How a fan-out reaches its targets. Private to fanout.c. */
#ifndef STEWARD_CORE_LOCATE_H
#define STEWARD_CORE_LOCATE_H

#include "fanout.h"

static inline struct steward_node_op *steward_op_at(const struct steward_fanout *fanout, u32 index)
{
	return fanout->node_ops + index * fanout->ops->op_size;
}

static inline enum steward_op_status
steward_op_fail(struct steward_node_op *op, enum steward_op_failure failure, const char *text)
{
	steward_error_set(&op->error, "%s", text);
	op->failure = failure;
	return STEWARD_OP_DONE;
}

int steward_locate_init(struct steward_fanout *fanout, const struct steward_link *link,
			struct steward_error *error);
/* Starts the survey if one is needed, which runs the fan-out when it ends. */
void steward_locate_survey(struct steward_fanout *fanout);
/* A node's first step. Once the address is known, it goes on with the class's. */
enum steward_op_status steward_locate(struct steward_node_op *op);
/* For every outcome of a question to the SA, before the next step. */
void steward_locate_sa_answered(struct steward_node_op *op);

#endif
