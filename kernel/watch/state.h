/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the link watch share. */
#ifndef STEWARD_WATCH_STATE_H
#define STEWARD_WATCH_STATE_H

#include <linux/kfifo.h>
#include <linux/timekeeping.h>

#include "core/link.h"
#include "flap.h"
#include "sample.h"
#include "watch.h"
#include "window.h"

/* The link-down counter makes up for events that find no room. */
#define STEWARD_WATCH_LINK_EVENTS	256

/**
 * struct steward_counter - one error counter of one port
 * @limit: where it sticks, or 0 if the port has none
 * @value: at the last reading, if @known
 * @total: errors since the watch began
 * @resets: how often someone else has cleared it
 * @reset_ms: when that last was, while within the window; else 0
 * @alarm_ms: when an error last left its health at the threshold, during the
 *	      stable spell; else 0
 * @announced_ms: when its threshold was last announced, while it stays there; else 0
 * @clear_failed_ms: when clearing last failed, while it stays saturated; else 0
 * @known: it has been read, so that a rise means errors
 * @unreadable: the last reading failed
 * @window: its recent errors
 */
struct steward_counter {
	u64 limit;
	u64 value;
	u64 total;
	u64 resets;
	u64 reset_ms;
	u64 alarm_ms;
	u64 announced_ms;
	u64 clear_failed_ms;
	bool known;
	bool unreadable;
	struct steward_window window;
};

struct steward_link_event {
	u64 time_ms;
	bool active;
};

/**
 * struct steward_watch - the link watch of one port
 * @port: whose lock guards everything from @settings on
 * @work: the poll
 * @sample: belongs to @work
 * @agent_failures: belongs to @work: polls since the performance agent answered
 * @events_lock: guards @events
 * @events: from the event handler to @work
 * @settings: all but auto_trap, which the trap feature keeps
 * @due_ms: when the next regular poll is
 * @polled_ms: when the last poll was
 * @bring_up_ms: when the grace period began
 * @been_active: the port has been, since the watch began
 * @state: at the last poll, or IB_PORT_NOP if the driver did not answer
 * @rate_mbps: at the last poll
 * @ifindex: on RoCE, whose link-downs are being counted
 * @flaps: finds outages
 * @flap_count: flaps so far
 * @untimed_flaps: those of unknown length
 * @flap_total_ms: the lengths of the others
 * @last_down_time_ms: by the wall clock, or 0
 * @counters: by enum ib_steward_counter
 * @event: room for the event being recorded
 */
struct steward_watch {
	struct steward_port *port;
	struct delayed_work work;
	struct steward_sample sample;
	unsigned int agent_failures;
	spinlock_t events_lock;	/* see above */
	DECLARE_KFIFO(events, struct steward_link_event, STEWARD_WATCH_LINK_EVENTS);

	struct steward_record settings;
	u64 due_ms;
	u64 polled_ms;
	u64 bring_up_ms;
	bool been_active;
	enum ib_port_state state;
	u32 rate_mbps;
	int ifindex;
	struct steward_flaps flaps;
	u64 flap_count;
	u64 untimed_flaps;
	u64 flap_total_ms;
	u64 last_down_time_ms;
	struct steward_counter counters[STEWARD_COUNTERS];
	struct steward_record event;
};

static inline u64 steward_watch_now_ms(void)
{
	return ktime_to_ms(ktime_get());
}

static inline u32 steward_watch_setting(const struct steward_watch *watch, unsigned int id)
{
	return steward_record_get(&watch->settings, id);
}

/* For the settings that are in seconds. */
static inline u32 steward_watch_period_ms(const struct steward_watch *watch, unsigned int id)
{
	return steward_watch_setting(watch, id) * MSEC_PER_SEC;
}

static inline u32 steward_watch_grace_left_ms(const struct steward_watch *watch, u64 now_ms)
{
	u64 end_ms = watch->bring_up_ms + steward_watch_period_ms(watch, STEWARD_SETTING(GRACE_S));

	return now_ms < end_ms ? end_ms - now_ms : 0;
}

static inline bool steward_counter_is_key(enum ib_steward_counter id)
{
	return id == IB_STEWARD_COUNTER_PKEY_VIOLATIONS || id == IB_STEWARD_COUNTER_QKEY_VIOLATIONS;
}

static inline bool steward_counter_saturated(const struct steward_counter *counter)
{
	return counter->known && counter->value >= counter->limit;
}

/* counter.c. All need the port's lock, and happen at &steward_watch.polled_ms. */
enum ib_steward_counter_state steward_counter_state(const struct steward_counter *counter);
/* Lets go of what has passed by @now_ms. */
void steward_counters_age(struct steward_watch *watch, u64 now_ms);
/* Takes in the sample, which follows an attempt to clear @cleared. Returns the new link-downs. */
u64 steward_counters_update(struct steward_watch *watch, unsigned long cleared);
void steward_counter_add(struct steward_watch *watch, enum ib_steward_counter id, u64 errors);
unsigned long steward_counters_to_clear(const struct steward_watch *watch);

/* announce.c: events and log lines. All need the port's lock. */
void steward_announce_outage(struct steward_watch *watch, const struct steward_outage *outage);
void steward_announce_threshold(struct steward_watch *watch, enum ib_steward_counter id,
				u64 increase, bool log);
void steward_announce_saturated(struct steward_watch *watch, enum ib_steward_counter id);
void steward_announce_reset(struct steward_watch *watch, enum ib_steward_counter id, u64 previous);
void steward_announce_clearing(struct steward_watch *watch, enum ib_steward_counter id, bool done);
void steward_announce_readable(struct steward_watch *watch, unsigned long counters, bool readable);
const char *steward_clearing_advice(const struct steward_watch *watch, enum ib_steward_counter id);

#endif
