// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/nl/findings.h"
#include "survey.h"

static const struct steward_name fault_kind_names[] = {
	{ FAULT_CONFIGURED, "configured" },
	{ FAULT_DOWN, "down" },
	{ FAULT_GONE, "gone" },
	{ FAULT_MOVED, "moved" },
	{ FAULT_NEW, "new" },
	{ FAULT_CLEARED, "cleared" },
	{ FAULT_SWITCH, "switch" },
	{ FAULT_HIDDEN, "hidden" },
	{ FAULT_RECORD, "record" },
	{ FAULT_LIGHT, "light" },
	{ FAULT_TEMPERATURE, "temperature" },
	{ FAULT_BER, "ber" },
	{ FAULT_PART, "part" },
	{ FAULT_MISWIRED, "miswired" },
	{ FAULT_UNPLANNED, "unplanned" },
	{ FAULT_ABSENT, "absent" },
	{ FAULT_UNSEEN, "unseen" },
	{ FAULT_STALLED, "stalled" },
	{}
};

void faults_ignore(char *list)
{
	findings_ignore(list, fault_kind_names);
	if (findings_are_ignored(IB_STEWARD_FINDING_KIND_RATE))
		findings_ignore_kind(IB_STEWARD_FINDING_KIND_DOWNGRADED);
}

const char *fault_kind_name(const struct fault *fault)
{
	return steward_name_of(fault_kind_names, fault->finding.kind) ?:
	       steward_name_of(steward_finding_kind_names, fault->finding.kind);
}

static unsigned int rank_of(enum ib_steward_health health)
{
	static const u8 ranks[] = {
		[IB_STEWARD_HEALTH_CRITICAL] = 0,
		[IB_STEWARD_HEALTH_WARNING] = 1,
		[IB_STEWARD_HEALTH_UNKNOWN] = 2,
		[IB_STEWARD_HEALTH_OK] = 3,
	};

	return ranks[health];
}

struct fault *verdict_add(struct verdict *verdict, const struct fault *fault)
{
	enum ib_steward_health health = fault->finding.health;
	size_t at = verdict->fault_count;

	if (findings_are_ignored(fault->finding.kind))
		health = IB_STEWARD_HEALTH_OK;
	verdict->faults = array_grow(verdict->faults, verdict->fault_count++, sizeof(*fault));
	for (; at && rank_of(verdict->faults[at - 1].finding.health) > rank_of(health); at--)
		verdict->faults[at] = verdict->faults[at - 1];
	verdict->faults[at] = *fault;
	verdict->faults[at].finding.health = health;
	verdict->health = steward_health_worse(verdict->health, health);
	return &verdict->faults[at];
}

static __printf(3, 0) struct fault fault_of(u32 kind, enum ib_steward_health health,
					    const char *fmt, va_list args)
{
	struct fault fault = {
		.finding = { .kind = kind, .health = health, .counter = STEWARD_NO_COUNTER },
	};

	if (vasprintf(&fault.text, fmt, args) < 0)
		allocated(NULL);
	return fault;
}

struct fault *verdict_say(struct verdict *verdict, u32 kind, enum ib_steward_health health,
			  const struct sweep_port *at, const char *fmt, ...)
{
	struct fault fault;
	va_list args;

	va_start(args, fmt);
	fault = fault_of(kind, health, fmt, args);
	va_end(args);
	fault.at_end = at;
	fault.finding.far_end = at && at == verdict->ends[STEWARD_FAR];
	return verdict_add(verdict, &fault);
}

static void verdict_free(struct verdict *verdict)
{
	while (verdict->fault_count)
		free(verdict->faults[--verdict->fault_count].text);
	free(verdict->faults);
	free(verdict->name);
}

void survey_add(struct survey *survey, const struct verdict *verdict)
{
	survey->verdicts = array_grow(survey->verdicts, survey->count, sizeof(*verdict));
	survey->verdicts[survey->count++] = *verdict;
}

void survey_say(struct survey *survey, u32 kind, enum ib_steward_health health, const char *fmt,
		...)
{
	struct verdict verdict = { ON_SUBNET };
	struct fault fault;
	va_list args;

	va_start(args, fmt);
	fault = fault_of(kind, health, fmt, args);
	va_end(args);
	verdict_add(&verdict, &fault);
	survey_add(survey, &verdict);
}

/* How far its counts are beyond their thresholds. */
static double weight_of(const struct verdict *verdict)
{
	const struct fault *fault;
	double weight = 0;

	array_for_each(fault, verdict->faults, verdict->fault_count) {
		if (fault->finding.kind == IB_STEWARD_FINDING_KIND_THRESHOLD)
			weight += (double)fault->finding.found_value /
				  max(fault->finding.wanted_value, 1U);
	}
	return weight;
}

/* Of the same health, what is said of a subnet or of a switch explains the cables. */
static int compare_verdicts(const void *left, const void *right)
{
	const struct verdict *a = left, *b = right;
	int order = compare_numbers(a->recalled, b->recalled) ?:
		    compare_numbers(rank_of(a->health), rank_of(b->health)) ?:
		    compare_numbers(a->subject, b->subject) ?:
		    (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b));

	if (order)
		return order;
	if (a->subject == ON_CABLE)
		return sweep_compare_ports(a->ends[STEWARD_NEAR], b->ends[STEWARD_NEAR]);
	return strverscmp(a->name ?: a->faults[0].text, b->name ?: b->faults[0].text);
}

void survey_finish(struct survey *survey, bool all)
{
	struct verdict *verdict;
	size_t kept = 0;

	array_for_each(verdict, survey->verdicts, survey->count) {
		if (!verdict->recalled)
			survey->health = steward_health_worse(survey->health, verdict->health);
		if (verdict->subject == ON_CABLE) {
			survey->cables[verdict->health]++;
			survey->trunks += verdict_is_of_trunk(verdict);
		}
		if (all || verdict->notable ||
		    (verdict->health != IB_STEWARD_HEALTH_OK && !verdict->folded))
			survey->verdicts[kept++] = *verdict;
		else
			verdict_free(verdict);
	}
	survey->count = kept;
	if (kept)
		qsort(survey->verdicts, kept, sizeof(*verdict), compare_verdicts);
}

void survey_free(struct survey *survey)
{
	while (survey->count)
		verdict_free(&survey->verdicts[--survey->count]);
	free(survey->verdicts);
	*survey = (struct survey){};
}
