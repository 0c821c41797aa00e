/* SPDX-License-Identifier: GPL-2.0-only */
/* What is about the port and its host, rather than about its cable. */
#ifndef STEWARD_WATCH_STATE_H
#define STEWARD_WATCH_STATE_H

#include "watch.h"

/**
 * struct steward_standing - a port's place in its host
 * @serving: it is a physical port that is in use, and whose link is up
 * @had_past: it was active before this watch began
 * @had_counters: its driver gave error counters before this watch began
 * @blind_ms: since when its driver has failed, or 0
 * @replacing: it has taken another's place, and is yet to prove itself
 * @replaced_ms: since when it has been active in that place, or 0
 */
struct steward_standing {
	bool serving;
	bool had_past;
	bool had_counters;
	u64 blind_ms;
	bool replacing;
	u64 replaced_ms;
};

struct steward_watch;

/* state.c. The first and the last need no lock, and the others the port's. */
bool steward_port_is_virtfn(const struct steward_port *port);
bool steward_watch_is_virtual(const struct steward_watch *watch);
bool steward_watch_in_use(const struct steward_watch *watch);

void steward_standing_poll(struct steward_watch *watch);
void steward_standing_judge_link(const struct steward_watch *watch,
				 struct steward_verdict *verdict);
void steward_standing_judge_driver(struct steward_watch *watch, struct steward_verdict *verdict);
void steward_standing_forget(struct steward_watch *watch);
void steward_standing_leave(struct steward_watch *watch);

/* Takes the lock of each port in turn. */
void steward_standing_judge_stated_rate(struct steward_watch *watch,
					struct steward_finding *finding);

/* replace.c. The second needs the port's lock, and changes @old if @watch has its place. */
const char *steward_port_slot(const struct steward_port *port);
void steward_watch_succeed(struct steward_watch *watch, struct steward_evidence *old);

#endif
