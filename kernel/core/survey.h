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

/*
 * A few questions to the SA, one at a time. The owner fills in the members up to
 * @done, and zeroes the rest.
 */
struct steward_survey {
	const struct steward_link *link;	/* of the port that asks */
	u64 key;				/* the SA key */
	u16 pkey;				/* of the paths, or 0 to let the SA choose */
	u32 lids[STEWARD_SURVEY_PATHS];		/* a sample of the nodes */
	unsigned int lid_count;			/* those still to be asked about */
	void (*done)(struct steward_survey *survey);	/* called once @needs_paths is final */

	bool needs_paths;
	bool cancelled;
	struct steward_xact *xact;		/* in flight while it runs */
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
