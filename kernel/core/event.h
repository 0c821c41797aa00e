/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounded history of what happened on all ports. */
#ifndef STEWARD_CORE_EVENT_H
#define STEWARD_CORE_EVENT_H

#include <linux/notifier.h>

#include "port.h"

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
 * steward_event_record - add an event to the history and wake its listeners
 * @port: where it happened; need not be locked, and may be
 * @details: of one topic's event schema, whose field "event" says what happened
 * @notice: the notice it is about, or NULL
 *
 * Both records are copied, without their secret fields. May sleep, and cannot
 * fail: an event that finds no memory is counted as missed.
 */
void steward_event_record(struct steward_port *port, const struct steward_record *details,
			  const struct steward_record *notice);

u64 steward_event_last(void);
bool steward_event_read(u64 first, u64 last, struct steward_event *event);
/* @listener is called after each event, perhaps under a port's lock: only queue work. */
void steward_event_listen(struct notifier_block *listener);
void steward_event_unlisten(struct notifier_block *listener);

int steward_event_init(void);
void steward_event_exit(void);

#endif
