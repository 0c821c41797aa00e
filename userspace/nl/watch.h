/* SPDX-License-Identifier: GPL-2.0-only */
/* All that the module tells anyone about the local ports, gathered by port. */
#ifndef IBSTEWARD_WATCH_H
#define IBSTEWARD_WATCH_H

#include "kernel/schema/watch.h"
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

/**
 * struct watched_port - a port that has a link watch
 * @port: only what names it, and its kind
 * @parts: each is empty if it was not asked for, or the module had nothing to say
 * @counters: by enum ib_steward_counter; empty for one that the module does not know
 * @peer_counters: the same for the far end; empty for one that has not been read
 * @in_use_auto: nobody has set in_use
 * @findings: the reasons for its health
 * @finding_count: how many
 */
struct watched_port {
	struct port port;
	struct steward_record parts[PORT_PARTS];
	struct steward_record counters[STEWARD_COUNTERS];
	struct steward_record peer_counters[STEWARD_COUNTERS];
	bool in_use_auto;
	struct steward_finding *findings;
	size_t finding_count;
};

/**
 * struct watch_list - the watched ports that -C and -P select, which may be none
 * @ports: in order of name
 * @count: how many
 * @failed: bit n is set if part n could not be had; that has been complained of
 */
struct watch_list {
	struct watched_port *ports;
	size_t count;
	unsigned int failed;
};

/*
 * Asks for the watch's own parts, or dies, and for those whose bits are set in
 * @parts. The result is valid until the next call.
 */
struct watch_list *watch_list_fetch(unsigned int parts);
struct watched_port *watch_list_find(const struct watch_list *list, u32 dev_index, u32 num);
bool watched_port_in_use(const struct watched_port *port);
/* The module's verdict. */
enum ib_steward_health watched_port_health(const struct watched_port *port);
/* Whether or not the port is in use, and with any changes that the caller has made to them. */
enum ib_steward_health watched_port_worst_finding(const struct watched_port *port);
struct steward_finding *watched_port_add_finding(struct watched_port *port, u32 kind,
						 enum ib_steward_health health);

/* "CRITICAL", as a monitoring plug-in begins its line; in colour on a terminal. */
const char *health_word(enum ib_steward_health health);
/* The subject and what was found, escaped. @peer names the far end. The caller frees it. */
char *finding_format_briefly(const struct steward_finding *finding, const char *peer);

#endif
