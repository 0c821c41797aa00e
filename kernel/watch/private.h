/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the link watch share. window.c and flap.c also compile on the host. */
#ifndef STEWARD_WATCH_PRIVATE_H
#define STEWARD_WATCH_PRIVATE_H

#include "schema/base.h"

/* window.c */

/* Errors close together share a slot, and so count for up to one step too long. */
#define STEWARD_WINDOW_STEPS	60
#define STEWARD_WINDOW_SLOTS	(STEWARD_WINDOW_STEPS + 2)

/**
 * struct steward_window_slot - errors that came close together
 * @first_ms: when the first did
 * @last_ms: and the last
 * @errors: how many
 * @judged: how many of them count against the port's health
 */
struct steward_window_slot {
	u64 first_ms;
	u64 last_ms;
	u32 errors;
	u32 judged;
};

/**
 * struct steward_window - a ring of slots; all zeros when empty
 * @errors: sum over the slots
 * @judged: sum over the slots
 * @oldest: index of a slot
 * @used: number of slots
 * @slots: in order of time
 */
struct steward_window {
	u64 errors;
	u64 judged;
	unsigned int oldest;
	unsigned int used;
	struct steward_window_slot slots[STEWARD_WINDOW_SLOTS];
};

/* Forgets what is older than @length_ms. A window that then grows does not bring it back. */
void steward_window_slide(struct steward_window *window, u64 now_ms, u32 length_ms);
/* Slides, then adds. A slot stops at U32_MAX, which no threshold exceeds. */
void steward_window_add(struct steward_window *window, u64 now_ms, u32 length_ms, u64 errors,
			bool judged);
/* Adds judged errors that came before all the others. */
void steward_window_prepend(struct steward_window *window, u64 time_ms, u32 errors);
/* From 0, the oldest. */
struct steward_window_slot *steward_window_slot(struct steward_window *window, unsigned int index);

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

/**
 * struct steward_flap_poll - what the port said when asked
 * @now_ms: when
 * @downs: how far its link-down counter has risen since the last poll
 * @counting: that counter is readable and not saturated
 * @active: its state
 */
struct steward_flap_poll {
	u64 now_ms;
	u64 downs;
	bool counting;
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
#include "sm.h"
#include "watch.h"

/* The link-down counter makes up for events that find no room. */
#define STEWARD_WATCH_LINK_EVENTS	256

/**
 * struct steward_counter - one error counter of one port
 * @id: its row of steward_counters[]
 * @place: that row's part for this kind of port
 * @far_end: it is the far end's
 * @bits: the width of the last reading
 * @value: at the last reading, if @known
 * @total: errors since the watch began
 * @resets: how often someone else has cleared it
 * @reset_ms: when that last was, while within the window; else 0
 * @alarm_ms: when an error last left its health at the threshold, during the
 *	      stable period; else 0
 * @announced_ms: when its threshold was last announced, while it stays there; else 0
 * @clear_failed_ms: when clearing last failed, while it stays saturated; else 0
 * @known: it has been read, so that a rise means errors
 * @unreadable: the last reading failed
 * @overflowed: errors have saturated it under watch, and it has not been cleared since
 * @windows: its recent errors, by enum steward_window_kind
 */
struct steward_counter {
	enum ib_steward_counter id;
	const struct steward_counter_place *place;
	bool far_end;
	u8 bits;
	u64 value;
	u64 total;
	u64 resets;
	u64 reset_ms;
	u64 alarm_ms;
	u64 announced_ms;
	u64 clear_failed_ms;
	bool known;
	bool unreadable;
	bool overflowed;
	struct steward_window windows[STEWARD_WINDOWS];
};

/**
 * struct steward_end - what the receiver at one end of the cable has counted
 * @has_pma: its performance agent gives error counters, or may yet
 * @counters: by enum ib_steward_counter
 *
 * Both ends meet the same settings.
 */
struct steward_end {
	bool has_pma;
	struct steward_counter counters[STEWARD_COUNTERS];
};

/**
 * struct steward_sample - what one end said in one poll. The masks are of counters.
 * @asked: those that it was asked for
 * @read: those that have a value
 * @wide: those of them that came from a 64-bit counter in place of the row's
 * @cleared: those that it was asked to clear just before
 * @values: by enum ib_steward_counter
 * @ifindex: on RoCE, whose link-downs those are
 */
struct steward_sample {
	unsigned long asked;
	unsigned long read;
	unsigned long wide;
	unsigned long cleared;
	u64 values[STEWARD_COUNTERS];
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

/**
 * struct steward_agent - a performance agent, as asked over the wire
 * @addr: where it is
 * @port: which of its node's ports is meant
 * @has_capabilities: it has been asked for its ClassPortInfo
 * @capabilities: from that, without those that have turned out false
 * @failures: readings in a row that it has not answered
 * @due_ms: when to read it next
 * @reading: the last; empty if that failed
 */
struct steward_agent {
	struct steward_addr addr;
	u8 port;
	bool has_capabilities;
	u32 capabilities;
	unsigned int failures;
	u64 due_ms;
	struct steward_perf_reading reading;
};

struct steward_watch;

/**
 * struct steward_peer - the port at the far end of the cable, and how it is asked
 * @work: begins a round
 * @running: the port could be asked at the last poll
 * @sa_key: for the look-up, or 0
 * @state: how the last round with it ended
 * @id: who it is, or was when the link last was up
 * @enabled: the best rate that both ends enable, as far as it is known
 * @addressed: nothing has put @far's address in doubt
 * @lookup_failures: in a row
 * @lookup_due_ms: when to look it up next
 * @read_ms: when its counters were last read
 * @far: its agent
 * @own: this port's
 * @widened: the near end's counters that were stuck when @own was last read
 * @xact: while a round is under way. The members after it are that round's.
 * @then: takes the next answer; NULL if the round has been called off
 * @agent: the one being read
 * @reading: what it has said so far
 * @stuck: becomes @widened
 * @to_lid: from the LinkRecord
 * @to_port: likewise
 * @switch_capabilities: of the switch's port 0, or 0 if it is no switch
 * @far_enabled: from its PortInfoRecord
 */
struct steward_peer {
	struct delayed_work work;
	bool running;
	u64 sa_key;
	enum ib_steward_peer_state state;
	struct steward_peer_id id;
	struct steward_rate enabled;
	bool addressed;
	unsigned int lookup_failures;
	u64 lookup_due_ms;
	u64 read_ms;
	struct steward_agent far;
	struct steward_agent own;
	unsigned long widened;

	struct steward_xact *xact;
	void (*then)(struct steward_watch *watch);
	struct steward_agent *agent;
	struct steward_perf_reading reading;
	unsigned long stuck;
	u16 to_lid;
	u8 to_port;
	u64 switch_capabilities;
	struct steward_modes far_enabled;
};

/**
 * struct steward_failures - the times that a port has failed after being well
 * @window: the recent ones
 * @failing: it has not recovered from the last
 * @relapses: how many there were when they reached their threshold, or 0
 */
struct steward_failures {
	struct steward_window window;
	bool failing;
	u32 relapses;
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
 * @grace_ms: when the grace period began, or 0 if there is none
 * @first_active_ms: when the watch first saw the port active, or 0
 * @outage_ended_ms: when the link last came back, during the stable period; else 0
 * @fatal: the adapter has reported a fatal error. Set without the lock.
 * @fatal_ms: when it was last known to be in that state, until it has recovered; else 0
 * @failures: see there
 * @sm: see there
 * @peer: see there
 * @link_up_reads: readings to come that may show the driver's clearing at link-up
 * @ifindex: on RoCE, whose link-downs are being counted
 * @flaps: finds outages
 * @flap_counts: of those that are over
 * @near: this port's counters
 * @far: those of the port that it is plugged into
 * @health: as of the last poll
 * @verdict: room for the poll's. Not locked.
 */
struct steward_watch {
	struct steward_port *port;
	struct list_head node;
	struct delayed_work work;
	struct steward_link_listener listener;
	spinlock_t events_lock;	/* see above */
	DECLARE_KFIFO(events, struct steward_link_event, STEWARD_WATCH_LINK_EVENTS);
	struct mutex clear_lock;	/* see above */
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
	u64 grace_ms;
	u64 first_active_ms;
	u64 outage_ended_ms;
	bool fatal;
	u64 fatal_ms;
	struct steward_failures failures;
	struct steward_sm_probe sm;
	struct steward_peer peer;
	unsigned int link_up_reads;
	int ifindex;
	struct steward_flaps flaps;
	struct steward_flap_counts flap_counts;
	struct steward_end near;
	struct steward_end far;
	enum ib_steward_health health;
	struct steward_verdict verdict;
};

#define steward_for_each_counter(end, counter) \
	for (counter = (end)->counters; counter < (end)->counters + STEWARD_COUNTERS; counter++)

#define steward_for_each_end(watch, end) \
	for (end = &(watch)->near; end; end = end == &(watch)->near ? &(watch)->far : NULL)

static inline u32 steward_watch_grace_left_ms(const struct steward_watch *watch, u64 now_ms)
{
	u64 end_ms = watch->grace_ms + watch->settings.grace_s * MSEC_PER_SEC;

	return watch->grace_ms && now_ms < end_ms ? end_ms - now_ms : 0;
}

/* Most hosts have Ethernet ports without a cable. On a fabric's port, the cable may be dead. */
static inline bool steward_watch_in_use(const struct steward_watch *watch)
{
	bool spare = watch->left_out || watch->port->kind == IB_STEWARD_PORT_KIND_ROCE;

	return watch->settings.in_use && (watch->in_use_chosen || watch->cabled || !spare);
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

/* counter.c. All need the port's lock. */
enum ib_steward_counter_state steward_counter_state(const struct steward_watch *watch,
						    const struct steward_counter *counter);
bool steward_counter_is_counting(const struct steward_counter *counter);
const char *steward_counter_clearing_advice(const struct steward_counter *counter);
void steward_counter_add(struct steward_watch *watch, struct steward_counter *counter, u64 errors);
void steward_counters_age(struct steward_watch *watch, u64 now_ms);
u64 steward_counters_update(struct steward_watch *watch, struct steward_end *end,
			    const struct steward_sample *sample);
void steward_counters_rebase(struct steward_end *end);
unsigned long steward_counters_stuck(const struct steward_end *end);
void steward_counters_forget(struct steward_watch *watch);
unsigned long steward_counters_to_clear(const struct steward_watch *watch);

/* health.c */
void steward_health_age(struct steward_watch *watch);
void steward_health_forget(struct steward_watch *watch);
void steward_health_review(struct steward_watch *watch);

/* peer.c */
void steward_peer_work(struct work_struct *work);
void steward_peer_poll(struct steward_watch *watch);
void steward_peer_link_changed(struct steward_watch *watch, unsigned int changes);
void steward_peer_ask_now(struct steward_watch *watch);
enum ib_steward_peer_state steward_peer_state(const struct steward_watch *watch);
void steward_peer_complete_sample(const struct steward_watch *watch, struct steward_sample *sample);
void steward_peer_name_in_event(const struct steward_watch *watch, struct steward_record *event);

/* evidence.c. Only the first may be called with a port's lock. */
void steward_evidence_changed(void);
void steward_evidence_adopt(struct steward_watch *watch);
void steward_evidence_leave(struct steward_watch *watch);
bool steward_evidence_forget_absent(const char *device, u32 num);
void steward_evidence_exit(void);

#endif /* __KERNEL__ */
#endif
