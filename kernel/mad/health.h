/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A change of health on its way to a collector: a vendor's notice with the
 * numbers, and behind it in the Report the names.
 */
#ifndef STEWARD_MAD_HEALTH_H
#define STEWARD_MAD_HEALTH_H

#include "notice.h"
#include "schema/event.h"

/* What is left of 256 bytes after Omni-Path's notice and the sender's GUID. */
#define STEWARD_HEALTH_TEXTS_SIZE	96

/* Of two reports with one @stream, the higher @sequence is the newer. Both are 0 from 1.1.0. */
struct steward_health_order {
	u64 stream;
	u64 sequence;
};

/* A collector that goes by that order says so at the start of its answer. 1.1.0 sends zeros. */
#define STEWARD_HEALTH_ORDERED		"ordered"

/*
 * @health is a record of steward_health_event_schema, and @texts has the size
 * above. A text that finds no room there is left out whole.
 */
void steward_health_encode(const struct steward_record *health,
			   const struct steward_health_order *order, struct steward_record *notice,
			   u8 *texts);
/* Initialises @health from any @texts, and a notice that steward_notice_is_health(). */
void steward_health_decode(const struct steward_record *notice, const u8 *texts,
			   struct steward_record *health, struct steward_health_order *order);

#endif
