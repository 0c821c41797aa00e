/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds out whether a fan-out must ask the SA for the path to each node, or can
 * reach them all on the subnet manager's service level. Every call needs the
 * port's lock, which the callback holds.
 */
#ifndef STEWARD_CORE_SURVEY_H
#define STEWARD_CORE_SURVEY_H

#include "sa.h"

#define STEWARD_SURVEY_PATHS	4

/**
 * struct steward_survey - a few questions to the SA, one at a time
 * @link: of the port that asks
 * @key: the SA key
 * @pkey: of the paths, or 0 to let the SA choose
 * @lids: a sample of the nodes
 * @lid_count: how many of them are still to be asked about
 * @done: called once @needs_paths is final
 * @needs_paths: the result
 * @cancelled: it asks nothing more
 * @xact: in flight while it runs
 *
 * The owner fills in the members up to @done, and zeroes the rest.
 */
struct steward_survey {
	const struct steward_link *link;
	u64 key;
	u16 pkey;
	u32 lids[STEWARD_SURVEY_PATHS];
	unsigned int lid_count;
	void (*done)(struct steward_survey *survey);

	bool needs_paths;
	bool cancelled;
	struct steward_xact *xact;
};

/* The callback follows only if it is then running, which needs a port that can send. */
void steward_survey_start(struct steward_survey *survey, struct steward_port *port,
			  const struct steward_addr *sa, unsigned int timeout_ms);
/* The callback still follows, if the survey was running. */
void steward_survey_cancel(struct steward_survey *survey);

static inline bool steward_survey_running(const struct steward_survey *survey)
{
	return survey->xact;
}

#endif
