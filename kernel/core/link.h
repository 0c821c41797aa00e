/* SPDX-License-Identifier: GPL-2.0-only */
/* The link tracker: a port's last known state, and who wants to hear when it changes. */
#ifndef STEWARD_CORE_LINK_H
#define STEWARD_CORE_LINK_H

#include "port.h"

/*
 * Each is set if an event said so or if two queries differ, so one change may
 * be told twice. A link that has bounced has both of the first two, and only
 * steward_link_last() says where it is now.
 */
enum steward_link_change {
	STEWARD_LINK_DOWN	= BIT(0),	/* it stopped being active */
	STEWARD_LINK_ACTIVE	= BIT(1),
	STEWARD_LINK_LID	= BIT(2),	/* or the LMC */
	STEWARD_LINK_SM		= BIT(3),	/* its LID or SL */
	STEWARD_LINK_REREGISTER	= BIT(4),
	STEWARD_LINK_PKEY	= BIT(5),
	STEWARD_LINK_GID	= BIT(6),
	/* Any other state, the rate, a fatal error, or whether the driver answers. */
	STEWARD_LINK_OTHER	= BIT(7),
};

/* Part of a feature's state on a port. The feature sets only @changed. */
struct steward_link_listener {
	/*
	 * Gets a mask of enum steward_link_change, under the port's lock. Never called
	 * once the port is dead.
	 */
	void (*changed)(struct steward_link_listener *listener, unsigned int changes);
	struct list_head node;
	u32 interval_ms;
};

/* Takes the port's lock. It lasts until the port dies: call it when nothing more can fail. */
void steward_link_listen(struct steward_port *port, struct steward_link_listener *listener);

/* These need the port's lock, and do not ask the driver. */
const struct steward_link *steward_link_last(struct steward_port *port);
int steward_link_error(struct steward_port *port, struct steward_error *error);
bool steward_link_is_current(struct steward_port *port);
ktime_t steward_link_sm_changed(struct steward_port *port);
void steward_link_refresh(struct steward_port *port);
void steward_link_set_interval(struct steward_port *port, struct steward_link_listener *listener,
			       u32 interval_ms);

/* These may ask the driver and call the listeners, so no port may be locked. */
int steward_link_get(struct steward_port *port, u32 max_age_ms, struct steward_link *link,
		     struct steward_error *error);

static inline int steward_link_query(struct steward_port *port, struct steward_link *link,
				     struct steward_error *error)
{
	return steward_link_get(port, 0, link, error);
}

static inline bool steward_state_is_active(enum ib_port_state state)
{
	return state == IB_PORT_ACTIVE || state == IB_PORT_ACTIVE_DEFER;
}

extern const struct steward_feature steward_link_feature;

#endif
