/* SPDX-License-Identifier: GPL-2.0-only */
/* The physical layer of a sweep's cables. */
#ifndef IBSTEWARD_PHY_H
#define IBSTEWARD_PHY_H

#include <math.h>

#include "kernel/judge/phy.h"
#include "userspace/lib/keys.h"
#include "survey.h"

/* A module's text, each of whose bytes may have been escaped. */
#define PART_TEXT	(4 * STEWARD_PHY_TEXT + 1)

struct part {
	char vendor[PART_TEXT];
	char number[PART_TEXT];
	char serial[PART_TEXT];
};

/* What the record keeps of a port: the last part that was seen in it, and its BER's marks. */
struct phy_memory {
	struct part part;
	struct steward_phy_marks marks;
	/* When its counts were last read, and when it was last seen with a new part. */
	u64 read_ms;
	u64 changed_ms;
};

/* What this run has learnt of a port. */
struct phy_sample {
	struct steward_phy_end end;
	struct part part;
	/* Why it has told nothing, or empty. That is a doubt only if it has @failed. */
	struct steward_error absence;
	bool failed;
	/* The serial number that it had before, if that was another. */
	char old_serial[PART_TEXT];
};

struct phy_query {
	/* The VS_Key, for nodes that the table lacks. */
	u64 key;
	struct key_table keys;
	/* Nodes were named, so all their ports are read, and no cable is ranked. */
	bool named;
};

extern const char *const phy_ber_names[STEWARD_BER_KINDS];

static inline double phy_ratio(struct steward_ber ber)
{
	return ber.bits ? (double)ber.errors / ber.bits : 0;
}

/* No light at all is shown as the least that a module can measure. */
static inline double phy_dbm(u32 microwatts)
{
	return microwatts ? 10 * log10(microwatts / 1000.0) : -40;
}

static inline double phy_celsius(s32 temperature)
{
	return (double)temperature / STEWARD_PHY_PER_DEGREE;
}

/* Makes one if the port has none. */
static inline struct phy_memory *phy_memory_of(struct sweep_port *port)
{
	if (!port->phy_memory)
		port->phy_memory = allocated(calloc(1, sizeof(*port->phy_memory)));
	return port->phy_memory;
}

/* NULL if that end was not asked, or is now part of another cable. */
static inline struct phy_sample *phy_of_end(const struct verdict *verdict, enum steward_end end)
{
	return verdict_has_end(verdict, end) ? verdict->ends[end]->phy : NULL;
}

/* phy_read.c: gives a sample to each selected port that has or had a cable. */
int phy_read(struct sweep *sweep, const struct phy_query *query, struct steward_error *error);

/* phy.c */

/*
 * After cables_judge(), whose verdicts begin at @first: reads, adds to them, and
 * remembers the reading. Without @totals, errors from before it are not judged.
 */
void phy_judge(struct sweep *sweep, const struct phy_query *query, bool totals,
	       struct survey *survey, size_t first);
/* Has each cable with a finding name the parts that are remembered and were not read now. */
void phy_name_parts(struct survey *survey);
/* The same for one end, in any verdict. */
void phy_name_part(struct verdict *verdict, const struct sweep_port *port);
/* The caller frees both: "NVIDIA MMS4X00-NM, serial number MT2301", and "totals of 14 min". */
char *phy_format_part(const struct part *part);
char *phy_format_span(const struct steward_phy_span *span);

#endif
