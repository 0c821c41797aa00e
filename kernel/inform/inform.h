/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices to and from other ports. Each subscription, forward, collection and
 * listener is an entry of its port's table; users know it as an inform record.
 */
#ifndef STEWARD_INFORM_INFORM_H
#define STEWARD_INFORM_INFORM_H

#include "core/port.h"
#include "mad/inform.h"
#include "schema/watch.h"

/**
 * struct steward_inform_spec - what an entry is for; all else is zero
 * @kind: any but follow
 * @filter: for subscribe and forward
 * @sa_key: for subscribe; no part of the entry's identity
 * @guid: for forward, the remote port
 * @pkey: for forward, the partition, or 0 for any
 * @all_ports: for forward, take the notices of the node's other ports too
 * @health: for forward, take changes of health too
 * @any_source: for collect, every port that the SA knows, in place of @sources
 * @source_count: for collect, the number of @sources
 * @sources: for collect; they get sorted and copied
 */
struct steward_inform_spec {
	enum ib_steward_inform_kind kind;
	struct steward_filter filter;
	u64 sa_key;
	u64 guid;
	u16 pkey;
	bool all_ports;
	bool health;
	bool any_source;
	u32 source_count;
	struct steward_source *sources;
};

/**
 * struct steward_inform_status - an entry at one moment
 * @id: its name towards users
 * @spec: without the key and the sources
 * @state: how far it is in force
 * @reason: why it is not active, or empty
 * @notices: how many it has delivered
 */
struct steward_inform_status {
	u32 id;
	struct steward_inform_spec spec;
	enum ib_steward_inform_state state;
	struct steward_error reason;
	u64 notices;
};

/**
 * struct steward_health_change - a port's new health, and why
 * @health: what it is now
 * @previous: what it was
 * @cause: the finding that decides it, or NULL if it is ok
 * @peer_guid: the node GUID of the far end, or 0 if that is not known
 * @peer_port: its port
 * @peer_description: its node description
 */
struct steward_health_change {
	enum ib_steward_health health;
	enum ib_steward_health previous;
	const struct steward_finding *cause;
	u64 peer_guid;
	u8 peer_port;
	const char *peer_description;
};

/*
 * Records the event and keeps a report for collectors, with @port locked. Call it
 * for the port's first verdict too, changed or not. Only that can fail, with -ENOMEM.
 */
int steward_inform_health(struct steward_port *port, const struct steward_health_change *change);
/* Must follow the last of those, when the port goes. */
void steward_inform_orphan_health(struct steward_port *port);

enum steward_absence {
	STEWARD_ABSENCE_MISSING,	/* critical, until one of the others or its return */
	STEWARD_ABSENCE_CLEARED,	/* ok again */
	STEWARD_ABSENCE_EXCUSED,	/* nothing is said, since another may have its name */
};

/* What collectors should hear of a port whose device is gone. That it is missing counts once. */
void steward_inform_absent(u64 node_guid, u32 num, const char *device, enum steward_absence how);

/*
 * Offers a notice of this node to the forward entries, with @port locked. Call
 * it once for each notice, however often its trap is sent.
 */
void steward_inform_raise(struct steward_port *port, const struct steward_record *notice);

/* Above all earlier ones, so that a stale id removes nothing. */
u32 steward_inform_new_id(void);

/* These take the port's lock. */
int steward_inform_add(struct steward_port *port, struct steward_inform_spec *spec, u32 *id,
		       bool *existed, struct steward_error *error);
int steward_inform_find(struct steward_port *port, struct steward_inform_spec *spec, u32 *id,
			struct steward_error *error);
/* Whether the port could have such an entry. */
int steward_inform_check(struct steward_port *port, struct steward_inform_spec *spec,
			 struct steward_error *error);
int steward_inform_remove(struct steward_port *port, u32 id);
bool steward_inform_next(struct steward_port *port, u32 id, struct steward_inform_status *status);
u32 steward_inform_sources(struct steward_port *port, u32 id, u32 first, u32 room,
			   struct steward_source *sources);
int steward_inform_counts(struct steward_port *port, struct steward_record *counts);

extern const struct steward_feature steward_inform_feature;

#endif
