/* SPDX-License-Identifier: GPL-2.0-only */
/* The link watch: error counters, flaps, and the health that follows from them. */
#ifndef STEWARD_WATCH_WATCH_H
#define STEWARD_WATCH_WATCH_H

#include "core/port.h"
#include "schema/watch.h"

/* State, rate, unreadable, grace and profile; for each counter, its errors and its state. */
#define STEWARD_FINDINGS	(5 + 2 * STEWARD_COUNTERS)

/**
 * struct steward_watch_report - what the watch knows of a port at one moment
 * @settings: of steward_watch_settings_schema
 * @status: of steward_watch_status_schema
 * @counters: of steward_watch_counter_schema, by enum ib_steward_counter
 * @findings: the reasons for its health, good ones included
 * @finding_count: how many
 * @hold: of steward_hold_status_schema; empty if the port holds no profile
 * @hold_detail: its detail, as a string for a finding to point to
 */
struct steward_watch_report {
	struct steward_record settings;
	struct steward_record status;
	struct steward_record counters[STEWARD_COUNTERS];
	struct steward_finding findings[STEWARD_FINDINGS];
	unsigned int finding_count;
	struct steward_record hold;
	char hold_detail[STEWARD_RECORD_BYTES + 1];
};

/*
 * Both take the port's lock, and fail with -EOPNOTSUPP on a plane of a
 * multi-plane port: that is watched as a whole.
 */
int steward_watch_set(struct steward_port *port, const struct steward_record *settings,
		      struct steward_error *error);
/* Does not ask the hardware. Returns an ERR_PTR(), or what the caller must kvfree(). */
struct steward_watch_report *steward_watch_report(struct steward_port *port);

extern const struct steward_feature steward_watch_feature;

#endif
