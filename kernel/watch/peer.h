/* SPDX-License-Identifier: GPL-2.0-only */
/* What the watch knows of the far end of the cable. All of it needs the port's lock. */
#ifndef STEWARD_WATCH_PEER_H
#define STEWARD_WATCH_PEER_H

#include "mad/sa.h"
#include "perf/agent.h"
#include "watch.h"

#define STEWARD_MAX_PLANES	8

struct steward_sample;
struct steward_watch;
typedef void steward_peer_step(struct steward_watch *watch);

/**
 * struct steward_plane - a port at the far end. A multi-plane port has several, one on each chip.
 * @num: the port number at this end
 * @id: who it is, or was when the link last was up
 * @addr: where its performance agent is
 * @agent: what that can do
 * @confirmed_ms: when the SA last said that its LID is this node's
 * @counts: the last that were known to be its own, and its latest discards
 * @xmit_data: what it had sent by then, if it counts that in 64 bits
 */
struct steward_plane {
	u8 num;
	struct steward_peer_id id;
	struct steward_addr addr;
	struct steward_perf_agent agent;
	u64 confirmed_ms;
	struct steward_counts counts;
	u64 xmit_data;
};

/* Something that is asked again and again, and less often while it fails. */
struct steward_errand {
	u64 due_ms;
	unsigned int failures;
};

/**
 * struct steward_recorded_rate - what the SA has on record of the link
 * @active: its rate
 * @enabled: the best that both ends enable; zeros if the link has changed since
 * @driver: what the driver said at the time
 * @rechecks: look-ups left for the SA to learn of a change that the driver has shown
 */
struct steward_recorded_rate {
	struct steward_rate active;
	struct steward_rate enabled;
	struct steward_rate driver;
	unsigned int rechecks;
};

/**
 * struct steward_peer - the far end of the cable, and how it is asked
 * @work: begins a round
 * @running: the port could be asked at the last poll
 * @sa_key: for the SA, or 0
 * @state: how the last round with it ended
 * @addressed: nothing has put the planes' addresses in doubt
 * @plane_count: 1 for an ordinary port, or 0 before the first look-up
 * @planes: the first names the far end
 * @numbers: mask of the planes that a multi-plane port should have, by their numbers
 * @unlinked: those for which the SA has no link
 * @unread: those that the last round did not read
 * @faulty: by counter, those that have had errors since it last had none in a window
 * @sums: with several planes, how far each counter has risen on all of them
 * @rate: the link's, as the SA has it
 * @lookup: of who and where the far end is
 * @far: reading its counters
 * @own: reading this port's
 * @confirm_ms: when to confirm a LID though nothing has changed
 * @clear_until_ms: until when to clear the far end's stuck counters, or 0
 * @unsticking: and one is known to be stuck. Read without the lock.
 * @far_reading: the last of the first plane; empty if that failed
 * @own_agent: what this port's agent can do
 * @own_reading: its last; empty if that failed
 * @widened: the near end's counters that were stuck when that was asked for
 * @xact: while a round is under way. The members after it are that round's.
 * @then: takes the next answer; NULL if the round has been called off
 * @unsent: the driver has refused the last request
 * @plane: the one being asked
 * @reader: of an agent
 * @stuck: becomes @widened
 * @missed: becomes @unread
 * @cleared: the far end's counters that a Set was sent for
 * @cleared_plane: the last that it was sent to
 * @steady: the far end's traffic shows that it has not restarted
 * @links: the LinkRecord of each plane
 * @link_count: how many
 * @switch_capabilities: of the switch's port 0, or 0 if it is no switch
 * @far_enabled: from its PortInfoRecord
 */
struct steward_peer {
	struct delayed_work work;
	bool running;
	u64 sa_key;
	enum ib_steward_peer_state state;
	bool addressed;
	unsigned int plane_count;
	struct steward_plane planes[STEWARD_MAX_PLANES];
	unsigned long numbers;
	unsigned long unlinked;
	unsigned long unread;
	unsigned long faulty[STEWARD_CABLE_COUNTERS];
	struct steward_counts sums;
	struct steward_recorded_rate rate;
	struct steward_errand lookup;
	struct steward_errand far;
	struct steward_errand own;
	u64 confirm_ms;
	u64 clear_until_ms;
	bool unsticking;
	struct steward_perf_reading far_reading;
	struct steward_perf_agent own_agent;
	struct steward_perf_reading own_reading;
	unsigned long widened;

	struct steward_xact *xact;
	steward_peer_step *then;
	bool unsent;
	struct steward_plane *plane;
	struct steward_perf_reader reader;
	unsigned long stuck;
	unsigned long missed;
	unsigned long cleared;
	struct steward_plane *cleared_plane;
	bool steady;
	struct steward_link_record links[STEWARD_MAX_PLANES];
	unsigned int link_count;
	u64 switch_capabilities;
	struct steward_modes far_enabled;
};

/* peer.c, for the rest of the watch. Only the first takes the port's lock itself. */
void steward_peer_work(struct work_struct *work);
void steward_peer_poll(struct steward_watch *watch);
void steward_peer_link_changed(struct steward_watch *watch, unsigned int changes);
void steward_peer_ask_now(struct steward_watch *watch);
void steward_peer_clear(struct steward_watch *watch);
void steward_peer_restore(struct steward_watch *watch, const struct steward_evidence *evidence);
enum ib_steward_peer_state steward_peer_state(const struct steward_watch *watch);
void steward_peer_name_in_event(const struct steward_watch *watch, struct steward_record *event);

/* peer.c, for the steps of a round. */
void steward_peer_send(struct steward_watch *watch, steward_peer_step *then);
bool steward_peer_confirm_is_due(struct steward_peer *peer);
/* Each of these ends the round. @reading is NULL if no plane could be read. */
void steward_peer_looked_up(struct steward_watch *watch, int err);
void steward_peer_own_read(struct steward_watch *watch, int err);
void steward_peer_far_read(struct steward_watch *watch, const struct steward_end_reading *reading);
void steward_peer_lid_moved(struct steward_watch *watch);

/* agents.c. The first two begin a round. */
void steward_peer_read_own(struct steward_watch *watch);
void steward_peer_read_far(struct steward_watch *watch);
void steward_peer_complete_sample(const struct steward_watch *watch, struct steward_sample *sample);
/* Masks: of the counters that are stuck on any plane, and of the planes on which @id is. */
unsigned long steward_peer_stuck_counters(const struct steward_peer *peer);
unsigned long steward_peer_stuck_planes(const struct steward_watch *watch, unsigned int id);

/* lookup.c. The first begins a round. */
void steward_peer_look_up(struct steward_watch *watch);
/* Asks whose the plane's LID is. The second returns -ESTALE if it is no longer that node's. */
void steward_peer_ask_owner(struct steward_watch *watch, steward_peer_step *then);
int steward_peer_check_owner(struct steward_watch *watch);

#endif
