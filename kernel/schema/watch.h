/* SPDX-License-Identifier: GPL-2.0-only */
/* The link watch's settings, findings and events, as module and tool both see them. */
#ifndef STEWARD_SCHEMA_WATCH_H
#define STEWARD_SCHEMA_WATCH_H

#include "perf.h"

#define STEWARD_COUNTERS	(IB_STEWARD_COUNTER_FEC_UNCORRECTABLE + 1)
#define STEWARD_FINDING_KINDS	(IB_STEWARD_FINDING_KIND_CONGESTION + 1)
#define STEWARD_EVIDENCE_KINDS	(IB_STEWARD_EVIDENCE_KIND_ENABLED_RATE + 1)
#define STEWARD_NO_COUNTER	U32_MAX
#define STEWARD_SETTING_IDS	(IB_STEWARD_A_WATCH_SETTINGS_MAX + 1)
#define STEWARD_WATCHED_KINDS	(IB_STEWARD_PORT_KIND_ROCE + 1)
/* Room for a finding in words. */
#define STEWARD_FINDING_TEXT	512
#define STEWARD_NOTE_LEN	120
#define STEWARD_DESCRIPTION_LEN	64
#define STEWARD_DEVICE_NAME_LEN	63
#define STEWARD_SLOT_LEN	31
#define STEWARD_SAVE_ERROR_LEN	159
#define STEWARD_EVIDENCE_ITEMS	512

enum steward_counter_source {
	STEWARD_SOURCE_NONE,
	STEWARD_SOURCE_PMA,
	STEWARD_SOURCE_PORT_INFO,
	STEWARD_SOURCE_NETDEV,
	/* Only a MAD on the wire gets it, since drivers do not pass that attribute on. */
	STEWARD_SOURCE_FEC,
};

enum steward_counter_flag {
	/* Sound links have such errors too, so its threshold is 0 until it is set. */
	STEWARD_COUNTER_ROUTINE		= BIT(0),
	/* Its threshold is a warning, not critical. */
	STEWARD_COUNTER_WARNS		= BIT(1),
	/* The driver clears it whenever the link comes up. */
	STEWARD_COUNTER_CLEARED_AT_LINK_UP = BIT(2),
};

/**
 * struct steward_counter_place - a counter on one kind of port
 * @source: who has it, if anyone
 * @bits: its width
 * @byte: on Omni-Path, where it begins in the PMA's attribute
 * @select: the number of its bit in a request to the PMA to clear it
 * @flags: of enum steward_counter_flag
 */
struct steward_counter_place {
	enum steward_counter_source source;
	u8 bits;
	u8 byte;
	u8 select;
	u8 flags;
};

/* On InfiniBand: its enum steward_perf_counter, or -1 if no performance agent has it. */
static inline int steward_counter_perf(const struct steward_counter_place *place)
{
	if (place->source == STEWARD_SOURCE_FEC)
		return STEWARD_PERF_FEC_UNCORRECTABLE;
	return place->source == STEWARD_SOURCE_PMA ? place->select : -1;
}

/**
 * struct steward_counter_info - an error counter
 * @name: everywhere
 * @threshold_id: its setting
 * @trap: the specification's trap for it, or 0. Such errors are no part of a
 *	  link's training, so the grace period does not forgive them.
 * @on: by enum ib_steward_port_kind
 */
struct steward_counter_info {
	const char *name;
	u8 threshold_id;
	u16 trap;
	struct steward_counter_place on[STEWARD_WATCHED_KINDS];
};

/* Each is described in its row of steward_settings[]. */
struct steward_watch_settings {
	u32 poll_ms;
	u32 window_s;
	u32 grace_s;
	u32 stable_s;
	u32 auto_trap;
	u32 threshold_trap;
	u32 auto_clear;
	u32 in_use;
	u32 min_rate_mbps;
	u32 failures_threshold;
	u32 failures_window_s;
	u32 activation_s;
	u32 assume_sm;
	u32 rehearse;
	u32 peer_poll_ms;
	u32 allow_downgrade;
	u32 thresholds[STEWARD_COUNTERS];
	u32 long_thresholds[STEWARD_COUNTERS];
	u32 long_windows_s[STEWARD_COUNTERS];
};

/* The short window catches a burst, and the long one a fault that never bursts. */
enum steward_window_kind {
	STEWARD_WINDOW_SHORT,
	STEWARD_WINDOW_LONG,
	STEWARD_WINDOWS
};

/* So many errors in so many seconds are too many. A threshold of 0 is never reached. */
struct steward_limit {
	u32 threshold;
	u32 window_s;
};

static inline bool steward_limit_is_reached(struct steward_limit limit, u64 errors)
{
	return limit.threshold && errors >= limit.threshold;
}

/**
 * struct steward_setting_info - a setting
 * @name: everywhere
 * @offset: in struct steward_watch_settings
 * @min: the lowest value
 * @max: the highest
 * @initial: the default
 * @help: what it does, or NULL for a threshold
 * @may_be_off: 0 is allowed too
 */
struct steward_setting_info {
	const char *name;
	u16 offset;
	u32 min;
	u32 max;
	u32 initial;
	const char *help;
	bool may_be_off;
};

#define STEWARD_DEFAULT_POLL_MS		1000
#define STEWARD_DEFAULT_PEER_POLL_MS	10000

/* The kinds of finding that the tool adds, from what its user expects. */
#define STEWARD_FINDING_MISSING		0x10000
#define STEWARD_FINDING_UNPROVEN	0x10001
#define STEWARD_FINDING_CONFIG		0x10002

/**
 * struct steward_finding - one reason for a port's health
 * @kind: what was looked at
 * @health: what it means for the port
 * @counter: the one it is about, or %STEWARD_NO_COUNTER
 * @far_end: that counter is the far end's
 * @has_value: there is a @found_value
 * @found_value: the number in @found
 * @wanted_value: the threshold or minimum in @wanted, or 0
 * @window_s: in which @found_value was counted, or 0
 * @since_ms: when it began at the earliest, on the judge's clock, or 0 if that is not known
 * @found: in words
 * @wanted: in words
 * @advice: what to do about it, or NULL
 */
struct steward_finding {
	u32 kind;
	enum ib_steward_health health;
	u32 counter;
	bool far_end;
	bool has_value;
	u64 found_value;
	u32 wanted_value;
	u32 window_s;
	u64 since_ms;
	char found[64];
	char wanted[64];
	const char *advice;
};

/* Writes &steward_finding.found or &steward_finding.wanted. */
#define steward_say(text, ...)	snprintf(text, sizeof(text), __VA_ARGS__)

static inline void steward_finding_set_values(struct steward_finding *finding, u64 found,
					      u32 wanted)
{
	finding->has_value = true;
	finding->found_value = found;
	finding->wanted_value = wanted;
}

/* By enum ib_steward_counter, and by IB_STEWARD_A_WATCH_SETTINGS_*, which begin at 1. */
extern const struct steward_counter_info steward_counters[STEWARD_COUNTERS];
extern const struct steward_setting_info steward_settings[STEWARD_SETTING_IDS];

static inline u32 *steward_setting(struct steward_watch_settings *settings, unsigned int id)
{
	return (u32 *)((u8 *)settings + steward_settings[id].offset);
}

extern const struct steward_name steward_counter_names[];
extern const struct steward_name steward_counter_state_names[];
extern const struct steward_name steward_health_names[];
extern const struct steward_name steward_finding_kind_names[];
extern const struct steward_name steward_peer_state_names[];
extern const struct steward_name steward_evidence_kind_names[];

extern const struct steward_schema steward_watch_settings_schema;
extern const struct steward_schema steward_watch_status_schema;
extern const struct steward_schema steward_watch_counter_schema;
extern const struct steward_schema steward_watch_event_schema;
extern const struct steward_schema steward_peer_schema;
extern const struct steward_schema steward_evidence_owner_schema;
extern const struct steward_schema steward_evidence_item_schema;

int steward_watch_check_setting(unsigned int id, u64 value, struct steward_error *error);
/* A setting as users write it. A time may have a unit. */
int steward_watch_parse_setting(struct steward_record *settings, unsigned int id, const char *text,
				struct steward_error *error);
int steward_watch_check_settings(const struct steward_record *settings,
				 struct steward_error *error);

void steward_watch_default_settings(struct steward_watch_settings *settings,
				    enum ib_steward_port_kind kind);
struct steward_limit steward_counter_limit(const struct steward_watch_settings *settings,
					   enum ib_steward_counter id,
					   enum steward_window_kind window);
enum ib_steward_health steward_counter_severity(const struct steward_counter_place *place);

enum ib_steward_health steward_health_worse(enum ib_steward_health a, enum ib_steward_health b);
void steward_finding_of_rate(struct steward_finding *finding, u32 rate_mbps, u32 min_rate_mbps);
void steward_finding_of_count(struct steward_finding *finding, u64 count,
			      struct steward_limit limit);
void steward_finding_of_recovery(struct steward_finding *finding, u64 stable_s, u32 wanted_s);
const struct steward_finding *steward_finding_cause(const struct steward_finding *findings,
						    size_t count, enum ib_steward_health health);
const char *steward_finding_subject(const struct steward_finding *finding);
int steward_finding_describe(const struct steward_finding *finding, const char *peer, char *text,
			     size_t size);

#endif
