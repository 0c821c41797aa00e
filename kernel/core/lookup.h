/* SPDX-License-Identifier: GPL-2.0-only */
/* Jobs that ask the subnet administrator one question. */
#ifndef STEWARD_CORE_LOOKUP_H
#define STEWARD_CORE_LOOKUP_H

#include "job.h"

/**
 * struct steward_lookup - the question
 * @class_port_info: the SA's own, rather than NodeRecords
 * @lid: selects one NodeRecord
 * @guid: the same; with neither, all are wanted
 * @timeout_ms: for each try
 * @retries: further tries
 */
struct steward_lookup {
	bool class_port_info;
	u32 lid;
	u64 guid;
	unsigned int timeout_ms;
	unsigned int retries;
};

/**
 * struct steward_lookup_result - one record of the answer
 * @head: for the job
 * @layout: how to read @wire
 * @wire: as it came
 */
struct steward_lookup_result {
	struct steward_result head;
	const struct steward_layout *layout;
	u8 wire[];
};

/* Returns the job, not yet started, or an ERR_PTR. */
struct steward_job *steward_lookup_job(struct steward_port *port,
				       const struct steward_lookup *question,
				       struct steward_error *error);

#endif
