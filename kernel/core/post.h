/* SPDX-License-Identifier: GPL-2.0-only */
/* One try of a transaction, and the agents that carry it. Private to xact.c. */
#ifndef STEWARD_CORE_POST_H
#define STEWARD_CORE_POST_H

#include "addr.h"

/**
 * struct steward_post - what ib_mad needs and gives for one MAD at a time
 * @ended: called from ib_mad's send handler, once for each successful send; must
 *	   not sleep. Until then the members below are ib_mad's side to write.
 * @class: of the MAD
 * @carrier: the port whose agent sends it, held unless it is the sender itself
 * @ah: kept while the address stays the same
 * @buf: kept while the length does too
 * @status: how the send ended
 * @response: what came back, if anything
 * @response_len: its length, header included
 * @response_lid: where from
 */
struct steward_post {
	void (*ended)(struct steward_post *post);
	enum steward_class class;
	struct steward_port *carrier;
	struct ib_ah *ah;
	struct ib_mad_send_buf *buf;
	enum ib_wc_status status;
	struct ib_mad_recv_wc *response;
	size_t response_len;
	u32 response_lid;
};

void steward_post_register_agents(struct steward_port *port);
void steward_post_unregister_agents(struct steward_port *port);

int steward_post_route(struct steward_post *post, struct steward_port *port,
		       const struct steward_addr *to);
int steward_post_send(struct steward_post *post, const struct steward_addr *to,
		      const struct ib_mad_hdr *mad, size_t len, unsigned int timeout_ms);
void steward_post_drop_response(struct steward_post *post);
void steward_post_drop_route(struct steward_post *post, struct steward_port *port);

#endif
