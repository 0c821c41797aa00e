/* SPDX-License-Identifier: GPL-2.0-only */
/* What the link watch tells anyone about the local ports. */
#ifndef IBSTEWARD_WATCH_H
#define IBSTEWARD_WATCH_H

#include "findings.h"
#include "ports.h"

enum port_part {
	PART_SETTINGS,
	PART_DEFAULTS,
	PART_STATUS,
	PART_PEER,
	PART_LINK,
	PART_MADS,
	PART_TRAPS,
	PART_NOTICES,
	PART_HOLD,
	PORT_PARTS
};

/* What has not been asked for, or is not known, is an empty record. */
struct port_watch {
	struct steward_record parts[PORT_PARTS];
	struct steward_record counters[STEWARD_COUNTERS];
	struct steward_record peer_counters[STEWARD_COUNTERS];
	bool in_use_auto;	/* nobody has set in_use */
	struct steward_finding *findings;
	size_t finding_count;
};

/*
 * Fills &port.watch anew, or dies, and asks no driver. Adds the parts whose bits
 * are set in @parts, and returns false after complaining if one could not be had.
 */
bool ports_fetch_watches(unsigned int parts);
/* Fetches them if that has not been done. NULL for a port that is not watched. */
const struct port_watch *port_watch(const struct port *port);
/* The selected ports whose device has gone. They are in no other list. */
int ports_fetch_vanished(const struct port **ports, size_t *count, struct steward_error *error);

const struct port *port_next_watched(const struct port *previous);
/* Over those that are selected. */
#define for_each_watched_port(port) \
	for (port = port_next_watched(NULL); port; port = port_next_watched(port))

bool watch_in_use(const struct port_watch *watch);
/* The module's verdict. */
enum ib_steward_health watch_health(const struct port_watch *watch);
/* Whether or not the port is in use, and with any changes that the caller has made to them. */
enum ib_steward_health watch_worst_finding(const struct port_watch *watch);
struct steward_finding *watch_add_finding(struct port_watch *watch, u32 kind,
					  enum ib_steward_health health);

#endif
