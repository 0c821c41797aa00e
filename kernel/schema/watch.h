/* SPDX-License-Identifier: GPL-2.0-only */
/* The link watch's settings, findings and events, as module and tool both see them. */
#ifndef STEWARD_WIRE_WATCH_H
#define STEWARD_WIRE_WATCH_H

#include "field.h"

#define STEWARD_COUNTERS	(IB_STEWARD_COUNTER_QKEY_VIOLATIONS + 1)
#define STEWARD_NO_COUNTER	U32_MAX
/* Room for a finding in words. */
#define STEWARD_FINDING_TEXT	384

#define STEWARD_SETTING(id)	IB_STEWARD_A_WATCH_SETTINGS_##id
#define STEWARD_THRESHOLD_OF(counter) \
	(STEWARD_SETTING(LINK_INTEGRITY_ERRORS_THRESHOLD) + (counter))

/* The one kind of finding that the tool adds: only its user knows which ports to expect. */
#define STEWARD_FINDING_MISSING	0x10000

/**
 * struct steward_finding - one reason for a port's health
 * @kind: what was looked at
 * @health: what it means for the port
 * @counter: the one it is about, or %STEWARD_NO_COUNTER
 * @found: in words
 * @wanted: in words
 * @advice: what to do about it, or NULL
 */
struct steward_finding {
	u32 kind;
	enum ib_steward_health health;
	u32 counter;
	char found[64];
	char wanted[64];
	const char *advice;
};

/* Writes &steward_finding.found or &steward_finding.wanted. */
#define steward_say(text, ...)	snprintf(text, sizeof(text), __VA_ARGS__)

extern const struct steward_name steward_counter_names[];
extern const struct steward_name steward_counter_state_names[];
extern const struct steward_name steward_health_names[];
extern const struct steward_name steward_finding_kind_names[];

extern const struct steward_schema steward_watch_settings_schema;
extern const struct steward_schema steward_watch_status_schema;
extern const struct steward_schema steward_watch_counter_schema;
extern const struct steward_schema steward_watch_event_schema;

int steward_watch_check_setting(unsigned int id, u64 value, struct steward_error *error);
int steward_watch_check_settings(const struct steward_record *settings,
				 struct steward_error *error);

enum ib_steward_health steward_health_worse(enum ib_steward_health a, enum ib_steward_health b);
void steward_finding_of_rate(struct steward_finding *finding, u32 rate_mbps, u32 min_rate_mbps);
int steward_finding_describe(const struct steward_finding *finding, char *text, size_t size);

#endif
