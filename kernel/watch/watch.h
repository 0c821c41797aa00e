/* SPDX-License-Identifier: GPL-2.0-only */
/* The link watch: error counters, flaps, and the health that follows from them. */
#ifndef STEWARD_WATCH_WATCH_H
#define STEWARD_WATCH_WATCH_H

#include "core/port.h"
#include "judge/judge.h"

/* The cable's, and at most one of each kind for the port. */
#define STEWARD_FINDINGS	(STEWARD_CABLE_FINDINGS + STEWARD_FINDING_KINDS)

struct steward_counter_status {
	enum ib_steward_counter_state state;
	bool has_value;
	bool has_counts;	/* the last three are known */
	u64 value;		/* what the port last said */
	u64 total;		/* errors since the watch began */
	u64 in_window;
	u64 resets;		/* how often someone else has cleared it */
};

/* A port's flaps since the watch began. */
struct steward_flap_counts {
	u64 flaps;
	u64 untimed;		/* those of unknown length */
	u64 total_ms;		/* the lengths of the others */
	u64 last_down_ms;	/* or 0 */
};

/* A port at the far end of a cable, by its node's GUID. That is 0 if it is not known. */
struct steward_peer_id {
	u64 guid;
	u16 lid;
	u8 port;
	char description[STEWARD_DESCRIPTION_LEN + 1];
};

/* Both ends' readings over the wire. Either is empty if there is none. */
struct steward_cable_status {
	enum ib_steward_peer_state state;
	struct steward_peer_id peer;
	struct steward_perf_reading near;
	struct steward_perf_reading far;
};

/* What a port's verdict rests on, apart from its watch. Times are on the module's clock. */
struct steward_evidence {
	struct list_head node;			/* in the list of absent ports */
	u64 guid;				/* of its node */
	u32 num;
	u32 kind;
	char device[IB_DEVICE_NAME_MAX];	/* when last seen */
	char slot[STEWARD_SLOT_LEN + 1];	/* its address on its bus, or empty */
	bool in_use;				/* it counted for the node's health */
	bool absent;
	bool restored;				/* it includes what earlier loads found */
	u64 awaited_ms;				/* or 0 if this load has seen the port */
	u64 left_ms;				/* or 0 if it did not go in this load */
	struct steward_peer_id peer;
	u64 sm_guid;				/* or 0 */
	unsigned int count;
	struct steward_evidence_item items[];
};

/* A port's health at one moment. Findings include good ones, and may point to the last three. */
struct steward_verdict {
	enum ib_steward_health health;	/* ok if the port is not in use */
	bool link_up;			/* there is a rate */
	u32 rate_mbps;			/* of the lanes that work */
	u32 grace_left_s;
	bool been_active;		/* there is a watched_s */
	u32 watched_s;			/* since the watch first saw the port active */
	u32 sm_wait_s;			/* in INIT or ARMED */
	bool sm_absent;			/* its link is up, and no manager is known to be alive */
	bool is_virtual;
	unsigned int finding_count;
	struct steward_finding findings[STEWARD_FINDINGS];
	struct steward_error hold_detail;
	struct steward_error trap_obstacle;
	char save_error[STEWARD_SAVE_ERROR_LEN + 1];
};

/* A plane of a multi-plane port is not, nor is a port of another kind. */
static inline bool steward_port_is_watched(const struct steward_port *port)
{
	return port->watch;
}

/* All take the port's lock. Only the first three may be called on a port that is not watched. */
int steward_watch_set(struct steward_port *port, const struct steward_record *settings,
		      struct steward_error *error);
int steward_watch_clear(struct steward_port *port, const char *note, struct steward_error *error);
int steward_watch_leave_out(struct steward_port *port, struct steward_error *error);
void steward_watch_get_settings(struct steward_port *port, struct steward_watch_settings *settings);
void steward_watch_get_flaps(struct steward_port *port, struct steward_flap_counts *counts);
void steward_watch_get_defaults(struct steward_port *port, struct steward_watch_settings *settings);
void steward_watch_get_cable(struct steward_port *port, struct steward_cable_status *cable);
void steward_watch_get_manager(struct steward_port *port, u64 *guid, bool *confirmed);
/* Whether nobody has set in_use, and how to get back to that. */
bool steward_watch_in_use_is_auto(struct steward_port *port);
void steward_watch_reset_in_use(struct steward_port *port);
void steward_watch_set_sa_key(struct steward_port *port, u64 key);
void steward_watch_get_counter(struct steward_port *port, bool far_end, enum ib_steward_counter id,
			       struct steward_counter_status *status);
/* Does not ask the hardware. Returns what the caller must kfree(), or NULL. */
struct steward_verdict *steward_watch_judge(struct steward_port *port);

/* For a port whose device has gone. Returns false if none was known by that name. */
bool steward_watch_clear_absent(const char *device, u32 num, const char *note);

/*
 * The caller must kvfree() what the first three return. Two of them can return an
 * ERR_PTR instead, which is -ENODATA if there is no evidence.
 */
struct steward_evidence *steward_evidence_alloc(unsigned int items);
struct steward_evidence *steward_evidence_of_port(struct steward_port *port);
struct steward_evidence *steward_evidence_of_absent(unsigned int index);
enum ib_steward_health steward_evidence_health(const struct steward_evidence *absent);
/* Does nothing the second time for a port, so that nothing counts twice. */
int steward_evidence_restore(struct steward_evidence *saved);
/* @failure is empty if saving worked. */
void steward_evidence_note_saving(const char *failure);

extern const struct steward_feature steward_watch_feature;

#endif
