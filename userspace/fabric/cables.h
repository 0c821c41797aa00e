/* SPDX-License-Identifier: GPL-2.0-only */
/* Judging a sweep, which also makes it what is remembered. */
#ifndef IBSTEWARD_CABLES_H
#define IBSTEWARD_CABLES_H

#include "survey.h"

struct cable_rules {
	/* What a port shows at its first reading may warn. */
	bool totals;
	/* A cable keeps its gravest findings, since several readings make one report. */
	bool keep_worst;
	/* Each port is to add up its rises. */
	bool rises;
};

/* cables.c */

/* The mask of the counters that are judged. */
u32 cables_counters(void);
/*
 * Adds a verdict on each selected cable, by the sweep's view, and makes the reading
 * the baseline. Of a sweep that is rewound, it gives the last verdicts again.
 */
void cables_judge(struct sweep *sweep, const struct cable_rules *rules, struct survey *survey);
/* Ends what was found of the cable at @port, or forgets it if it is gone. */
void cables_clear(struct sweep_port *port, u64 now_ms, const char *note);

/* topology.c */

/* Notes which cables have gone, come back, moved or been laid. */
void topology_update(struct sweep *sweep);
/* For the verdict on a cable that is gone. */
void topology_say_gone(const struct sweep *sweep, struct verdict *verdict);
/* Doubts the SA's word that a trunk which has dropped is back, unless a switch has @restarted. */
void topology_check_trunk(const struct sweep *sweep, struct verdict *verdict, bool restarted);
/* Adds a verdict for each switch and host that is gone, and folds those from @first into it. */
void topology_fold(struct sweep *sweep, struct survey *survey, size_t first);

#endif
