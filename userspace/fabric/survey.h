/* SPDX-License-Identifier: GPL-2.0-only */
/* What a run of "links" has to say about cables, hosts, switches and subnets. */
#ifndef IBSTEWARD_SURVEY_H
#define IBSTEWARD_SURVEY_H

#include "sweep.h"

/* The kinds of finding that only a sweep has, beside the judge's. */
enum fault_kind {
	FAULT_CONFIGURED = 0x20000,
	FAULT_DOWN,
	FAULT_GONE,
	FAULT_MOVED,
	FAULT_NEW,
	FAULT_CLEARED,
	FAULT_SWITCH,
	FAULT_HIDDEN,
	FAULT_RECORD,
	FAULT_LIGHT,
	FAULT_TEMPERATURE,
	FAULT_BER,
	FAULT_PART,
	FAULT_MISWIRED,
	FAULT_UNPLANNED,
	FAULT_ABSENT,
	FAULT_UNSEEN,
	FAULT_STALLED,
};

struct fault {
	/* Its since_ms counts from 1970, and is 0 if that is not known. */
	struct steward_finding finding;
	/* It is about one end of the cable, the second if finding.far_end. */
	bool at_end;
	/* In place of the finding's found and wanted, or NULL. Not escaped. */
	char *text;
};

enum subject { ON_SUBNET, ON_SWITCH, ON_HOST, ON_CABLE };

struct verdict {
	enum subject subject;
	/* Of a cable. The second is NULL if it is not known. */
	struct sweep_port *ends[STEWARD_ENDS];
	/* The switch, or one of the host's adapters, and its name. */
	struct sweep_node *node;
	char *name;
	enum ib_steward_health health;
	/* Another verdict says all that is wrong with it. */
	bool folded;
	/* It is shown even if it is ok. */
	bool notable;
	/* It is an earlier run's, and has no say in this one's status. */
	bool recalled;
	/* Worst first. */
	struct fault *faults;
	size_t fault_count;
};

#define SURVEY_WORST	10

/* Starts out zeroed. */
struct survey {
	struct verdict *verdicts;
	size_t count;

	/* Ports that were to be read, that were, and whose counters someone had cleared. */
	size_t ports;
	size_t ports_read;
	size_t ports_cleared;
	/* Cables that could not be seen now. */
	size_t unseen;
	/* Whether there was an earlier reading, and how long before. */
	bool has_rises;
	u64 interval_ms;

	/* With --phy: the like for that, and the worse ends of the worst cables, or NULLs. */
	bool has_phy;
	size_t phy_ports;
	size_t phy_ports_read;
	struct sweep_port *worst_raw_bers[SURVEY_WORST];

	/* From survey_finish(). */
	enum ib_steward_health health;
	size_t cables[IB_STEWARD_HEALTH_UNKNOWN + 1];
	size_t trunks;
};

static inline bool verdict_is_of_trunk(const struct verdict *verdict)
{
	return verdict->ends[STEWARD_FAR] && sweep_is_switch(verdict->ends[STEWARD_NEAR]->owner);
}

/* An end of a cable that is gone may since have been part of another. */
static inline bool verdict_has_end(const struct verdict *verdict, enum steward_end end)
{
	const struct sweep_port *port = verdict->ends[end];

	return port && sweep_far_end(port) == verdict->ends[!end];
}

/* Findings of these kinds are shown, but do not count. Dies on an unknown one. */
void faults_ignore(char *list);
const char *fault_kind_name(const struct fault *fault);

/* Takes over @fault's text. The result lasts until the verdict gets another. */
struct fault *verdict_add(struct verdict *verdict, const struct fault *fault);
/* @at is one of its ends, or NULL. */
__printf(5, 6) struct fault *verdict_say(struct verdict *verdict, u32 kind,
					 enum ib_steward_health health,
					 const struct sweep_port *at, const char *fmt, ...);

/* Takes over @verdict's faults. */
void survey_add(struct survey *survey, const struct verdict *verdict);
/* Adds a verdict on the subnet, or on the sweep itself. */
__printf(4, 5) void survey_say(struct survey *survey, u32 kind, enum ib_steward_health health,
			       const char *fmt, ...);
/* Counts and sorts the verdicts, and keeps those that are to be shown: the bad ones, or @all. */
void survey_finish(struct survey *survey, bool all);
void survey_free(struct survey *survey);

#endif
