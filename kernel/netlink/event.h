/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the history in batches, on request or as a listener. */
#ifndef STEWARD_NETLINK_EVENT_H
#define STEWARD_NETLINK_EVENT_H

#include "inform/inform.h"
#include "netlink.h"

/**
 * struct steward_nl_reader - what a client wants of the history
 * @next: the first sequence number that it has not seen
 * @dev_index: the device, if @by_index
 * @port: the port's number, if @by_port
 * @device: the device's name, or empty
 * @filter: which notices, if @by_filter
 * @by_index: see @dev_index
 * @by_port: see @port
 * @by_filter: see @filter
 */
struct steward_nl_reader {
	u64 next;
	u32 dev_index;
	u32 port;
	char device[IB_DEVICE_NAME_MAX];
	struct steward_filter filter;
	bool by_index;
	bool by_port;
	bool by_filter;
};

/* The head of each message of a batch. */
struct steward_nl_head {
	u32 portid;
	u32 seq;
	int flags;
	u8 cmd;
};

int steward_nl_get_filter(const struct nlattr *nest, struct steward_filter *filter,
			  struct steward_error *error);
int steward_nl_get_reader(struct nlattr **attrs, struct steward_nl_reader *reader,
			  struct steward_error *error);
int steward_nl_put_batch(struct sk_buff *skb, const struct steward_nl_head *head,
			 struct steward_nl_reader *reader);

/* Listeners as inform records: the one with the lowest id from @id on, and removing one. */
bool steward_nl_listener_next(u32 id, struct steward_inform_status *status,
			      struct steward_nl_reader *reader, u32 *portid);
int steward_nl_listener_remove(u32 id);

#endif
