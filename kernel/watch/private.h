/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the link watch share. flap.c also compiles on the host. */
#ifndef STEWARD_WATCH_PRIVATE_H
#define STEWARD_WATCH_PRIVATE_H

#include "schema/base.h"

/* flap.c */

/**
 * struct steward_outage - a link has gone down
 * @down_ms: when, or when that was noticed
 * @length_ms: if @over and @timed
 * @count: more than 1 if all that is known is how far the counter rose
 * @over: it has come back, which makes this a flap
 * @timed: events told when it began and, if it is over, when it ended
 * @repeated: it was notified before, when it was not yet over
 */
struct steward_outage {
	u64 down_ms;
	u64 length_ms;
	u64 count;
	bool over;
	bool timed;
	bool repeated;
};

/**
 * struct steward_flaps - what is believed of one link
 * @notify: called when an outage is certain, and when it is over
 * @settle_ms: how late an event may be
 * @active: the belief
 * @outage: the present one, if its count is not 0
 * @doubt_until_ms: when to give in to a state that contradicts @active, or 0
 * @seen: outages accounted for
 * @counted: outages according to the counter
 * @compare_ms: when to compare the two, or 0
 * @seen_before: @seen, @settle_ms before that
 * @counted_before: likewise
 *
 * Set the first three and zero the rest.
 */
struct steward_flaps {
	void (*notify)(struct steward_flaps *flaps, const struct steward_outage *outage);
	u32 settle_ms;
	bool active;

	struct steward_outage outage;
	u64 doubt_until_ms;
	u64 seen;
	u64 counted;
	u64 compare_ms;
	u64 seen_before;
	u64 counted_before;
};

/* What the port said when asked. */
struct steward_flap_poll {
	u64 now_ms;
	u64 downs;	/* the rise of its link-down counter since the last poll */
	bool counting;	/* that counter is readable and not saturated */
	bool active;
};

void steward_flaps_event(struct steward_flaps *flaps, u64 time_ms, bool active);
/* Returns when to poll again at the latest, or U64_MAX. */
u64 steward_flaps_poll(struct steward_flaps *flaps, const struct steward_flap_poll *poll);

#ifdef __KERNEL__
#include <linux/kfifo.h>
#include <rdma/opa_smi.h>

#include "core/link.h"
#include "core/xact.h"
#include "peer.h"
#include "sm.h"
#include "state.h"

/* The link-down counter makes up for events that find no room. */
#define STEWARD_WATCH_LINK_EVENTS	256

/**
 * struct steward_counter - one error counter of one port, apart from what the judge keeps
 * @id: its row of steward_counters[]
 * @place: that row's part for this kind of port
 * @end: whose it is
 * @total: errors since the watch began
 * @resets: how often someone else has cleared it
 * @announced_ms: when its threshold was last announced, or 0
 * @rises_paid_ms: limits the events of a threshold of 1
 * @resets_paid_ms: limits those of resets
 * @saturated_ms: when its saturation was last announced, or 0
 * @refilled: auto_clear finds it saturated again within a window of that
 * @clear_failed_ms: when clearing last failed, while it stays saturated; else 0
 * @unreadable: the last reading failed
 */
struct steward_counter {
	enum ib_steward_counter id;
	const struct steward_counter_place *place;
	enum steward_end end;
	u64 total;
	u64 resets;
	u64 announced_ms;
	u64 rises_paid_ms;
	u64 resets_paid_ms;
	u64 saturated_ms;
	bool refilled;
	u64 clear_failed_ms;
	bool unreadable;
};

/* The counters at one end of the cable. */
struct steward_receiver {
	bool has_pma;	/* its performance agent gives error counters, or may yet */
	struct steward_counter counters[STEWARD_COUNTERS];
};

/**
 * struct steward_sample - what this port said in one poll
 * @asked: mask of the counters that it was asked for
 * @cleared: and of those that it was asked to clear just before
 * @counts: what it gave
 * @ifindex: on RoCE, whose link-downs those are
 */
struct steward_sample {
	unsigned long asked;
	unsigned long cleared;
	struct steward_counts counts;
	int ifindex;
};

/**
 * struct steward_sampler - how a port is asked
 * @pma_counters: mask of the counters that its performance agent should have
 * @pma_failures: in a row
 * @pma_failed_ms: when the last was
 * @pma_retry_ms: when the agent may be asked again
 * @pma_answered: it has, at some time
 * @unsettled_until_ms: the port is queried at every poll until then
 * @lanes_due_ms: when to ask for @lost_lanes again
 * @lost_lanes: of those that the link came up with
 * @mads: a request and its response, so that a poll allocates nothing. Not locked.
 */
struct steward_sampler {
	unsigned long pma_counters;
	unsigned int pma_failures;
	u64 pma_failed_ms;
	u64 pma_retry_ms;
	bool pma_answered;
	u64 unsettled_until_ms;
	u64 lanes_due_ms;
	unsigned int lost_lanes;
	struct opa_smp mads[2];
};

struct steward_link_event {
	u64 time_ms;
	bool active;
};

/**
 * struct steward_watch - the link watch of one port
 * @port: whose lock guards everything from @settings on
 * @node: in evidence.c's list
 * @work: the poll
 * @listener: to the link tracker
 * @events_lock: guards @events
 * @events: from the event handler to @work, which needs their times and order
 * @clear_lock: held by the one task that waits for @clearing to end
 * @cleared: woken when @clearing ends
 * @settings: but the trap feature keeps auto_trap
 * @in_use_chosen: someone has set in_use
 * @left_out: the port is not in use until it is @cabled
 * @cabled: it has been active, and has not been left out since
 * @clearing: the next poll is to forget what was found
 * @clear_note: the waiter's text for the event, or NULL. Valid only while @clearing.
 * @restored: it has had the evidence of earlier loads, or must no longer take it
 * @rate_mbps: when the link last was active, or 0
 * @sampler: asks the port
 * @due_ms: when the next regular poll is
 * @polled_ms: when the last poll was
 * @first_active_ms: when the watch first saw the port active, or 0
 * @fatal: the adapter has reported a fatal error. Set without the lock.
 * @fatal_ms: when it was last known to be in that state, until it has recovered; else 0
 * @cable: the judge's evidence
 * @news: room for what a reading did to it
 * @outages: that this poll has found
 * @outage_ms: the longest that it has found to be over
 * @standing: the port's place in its host
 * @sm: whether its subnet manager is alive
 * @peer: the far end of its cable
 * @link_up_reads: readings to come that may show the driver's clearing at link-up
 * @ifindex: on RoCE, whose link-downs are being counted
 * @flaps: finds outages
 * @flap_counts: of those that are over
 * @near: this port's counters
 * @far: those of the port that it is plugged into
 * @health: as of the last poll
 * @reported: collectors can have it
 * @verdict: room for the poll's. Not locked.
 */
struct steward_watch {
	struct steward_port *port;
	struct list_head node;
	struct delayed_work work;
	struct steward_link_listener listener;
	spinlock_t events_lock;	/* taken in the event handler */
	DECLARE_KFIFO(events, struct steward_link_event, STEWARD_WATCH_LINK_EVENTS);
	struct mutex clear_lock;	/* taken before the port's lock */
	wait_queue_head_t cleared;

	struct steward_watch_settings settings;
	bool in_use_chosen;
	bool left_out;
	bool cabled;
	bool clearing;
	const char *clear_note;
	bool restored;
	u32 rate_mbps;
	struct steward_sampler sampler;
	u64 due_ms;
	u64 polled_ms;
	u64 first_active_ms;
	bool fatal;
	u64 fatal_ms;
	struct steward_cable cable;
	struct steward_cable_news news;
	u64 outages;
	u64 outage_ms;
	struct steward_standing standing;
	struct steward_sm_probe sm;
	struct steward_peer peer;
	unsigned int link_up_reads;
	int ifindex;
	struct steward_flaps flaps;
	struct steward_flap_counts flap_counts;
	struct steward_receiver near;
	struct steward_receiver far;
	enum ib_steward_health health;
	bool reported;
	struct steward_verdict verdict;
};

#define steward_for_each_counter(end, counter) \
	for (counter = (end)->counters; counter < (end)->counters + STEWARD_COUNTERS; counter++)

static inline struct steward_judge steward_watch_judge_now(const struct steward_watch *watch)
{
	return (struct steward_judge) {
		.settings = &watch->settings,
		.kind = watch->port->kind,
		.local = true,
		.now_ms = steward_now_ms(),
	};
}

/* The far end, by the first plane if there are several. */
static inline const struct steward_peer_id *steward_peer_id(const struct steward_watch *watch)
{
	return &watch->peer.planes[0].id;
}

static inline u64 steward_age_s(u64 then_ms)
{
	return div_u64(steward_now_ms() - then_ms, MSEC_PER_SEC);
}

/* Zeroes a time once @length_s have passed. It may lie before this boot, and so have wrapped. */
static inline void steward_expire(u64 *since_ms, u64 now_ms, u32 length_s)
{
	if ((s64)(now_ms - *since_ms) >= (s64)length_s * MSEC_PER_SEC)
		*since_ms = 0;
}

/* Returns IB_PORT_NOP if the driver did not answer. */
static inline enum ib_port_state steward_watch_state(const struct steward_watch *watch)
{
	return steward_link_error(watch->port, NULL) ? IB_PORT_NOP :
						       steward_link_last(watch->port)->attr.state;
}

/* sample.c. The first two ask the driver, and take the port's lock when they need it. */
void steward_sample_take(struct steward_watch *watch, struct steward_sample *sample);
void steward_sample_clear(struct steward_watch *watch, unsigned long counters);
void steward_sampler_unsettle(struct steward_watch *watch);
void steward_sampler_retry(struct steward_watch *watch);
u32 steward_watch_rate_mbps(const struct steward_watch *watch);

/* counter.c. All but the first need the port's lock. */
void steward_counters_init(struct steward_watch *watch);
enum ib_steward_counter_state steward_counter_state(struct steward_watch *watch,
						    const struct steward_counter *counter);
void steward_counter_rearm(struct steward_watch *watch, enum ib_steward_counter id);
void steward_counters_take_near(struct steward_watch *watch, const struct steward_sample *sample,
				struct steward_cable_reading *reading);
void steward_counters_take_far(struct steward_watch *watch, const struct steward_end_reading *far);
unsigned long steward_counters_stuck(const struct steward_watch *watch);
unsigned long steward_counters_to_clear(const struct steward_watch *watch,
					const struct steward_sample *sample);
void steward_counters_note_clearing(struct steward_watch *watch, enum steward_end end,
				    unsigned long cleared);

/* health.c */
struct steward_finding *steward_verdict_add(struct steward_verdict *verdict,
					    enum ib_steward_finding_kind kind,
					    enum ib_steward_health health);
enum ib_steward_health steward_health_of_adapter(struct steward_watch *watch);
void steward_health_age(struct steward_watch *watch);
void steward_health_forget(struct steward_watch *watch);
void steward_health_review(struct steward_watch *watch);

/* evidence.c. Only the first two may be called with a port's lock. */
void steward_evidence_changed(void);
void steward_evidence_judge_saving(struct steward_verdict *verdict);
void steward_evidence_adopt(struct steward_watch *watch);
void steward_evidence_leave(struct steward_watch *watch);
bool steward_evidence_forget_absent(const char *device, u32 num);
void steward_evidence_exit(void);

#endif /* __KERNEL__ */
#endif
