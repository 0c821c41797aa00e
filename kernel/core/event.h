/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounded history of what happened on all ports. */
#ifndef STEWARD_CORE_EVENT_H
#define STEWARD_CORE_EVENT_H

#include <linux/notifier.h>

#include "port.h"
#include "schema/event.h"

/**
 * struct steward_event - one event, as read back. Too large for a stack.
 * @sequence: counts the events of all ports from 1
 * @time_ns: CLOCK_REALTIME
 * @dev_index: of the device, which may be gone
 * @port: its number on the device
 * @device: the device's name at the time
 * @details: what happened
 * @notice: has no schema if the event is not about a notice
 */
struct steward_event {
	u64 sequence;
	u64 time_ns;
	u32 dev_index;
	u32 port;
	char device[IB_DEVICE_NAME_MAX];
	struct steward_record details;
	struct steward_record notice;
};

/**
 * struct steward_node_event - a change to a device, its subnet manager or a setting
 * @kind: which
 * @guid: of a port whose device came, went or failed; or 0
 * @setting: its name
 * @value: of the setting, or the subnet manager's LID
 * @previous: what that was
 */
struct steward_node_event {
	enum ib_steward_node_event kind;
	u64 guid;
	const char *setting;
	u32 value;
	u32 previous;
};

/*
 * These add an event to the history and wake its listeners. The port may be
 * locked. @details is of one topic's schema, and @notice may be NULL; both are
 * copied without their secret fields. They may sleep, and cannot fail: an event
 * that finds no memory is counted as missed.
 */

/* For an event that the remote port at @lid has caused. */
void steward_event_record_from(struct steward_port *port, u32 lid,
			       const struct steward_record *details,
			       const struct steward_record *notice);
/* For a port that is gone. */
void steward_event_record_absent(const char *device, u32 num, const struct steward_record *details);
void steward_event_record_node(struct steward_port *port, const struct steward_node_event *event);

static inline void steward_event_record(struct steward_port *port,
					const struct steward_record *details,
					const struct steward_record *notice)
{
	steward_event_record_from(port, 0, details, notice);
}

/* Tells this load of the module from others, whose sequence numbers began at 1 too. */
u64 steward_event_load(void);
/* The newest sequence number; 0 before the first event. */
u64 steward_event_last(void);
/* Reads the oldest event that is left of a range of numbers. False if none is. */
bool steward_event_read(u64 first, u64 last, struct steward_event *event);
/* @listener is called after each event, perhaps under a port's lock: only queue work. */
void steward_event_listen(struct notifier_block *listener);
void steward_event_unlisten(struct notifier_block *listener);

int steward_event_init(void);
void steward_event_exit(void);

#endif
