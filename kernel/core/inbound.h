/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Requests from the fabric. A method has one owner on a port, so claim it only
 * for as long as it is needed.
 */
#ifndef STEWARD_CORE_INBOUND_H
#define STEWARD_CORE_INBOUND_H

#include "xact.h"

/* Requests that may wait for one claim's receiver. */
#define STEWARD_INBOUND_BACKLOG	4096

/* A copy of a request. */
struct steward_inbound {
	struct list_head node;			/* for its owner's list */
	struct steward_addr from;
	size_t len;				/* how much of @bytes arrived; the rest is zero */
	union {
		struct ib_mad_hdr header;
		u8 bytes[IB_MGMT_MAD_SIZE];	/* the MAD, or the start of a longer one */
	};
};

/* A method, and who wants its requests. */
struct steward_method {
	enum steward_class class;
	u8 number;
	const char *name;	/* what messages call it */
	/* Takes over a request; called from a work item with the port's lock. */
	void (*receive)(struct steward_port *port, struct steward_inbound *request);
};

struct steward_claim;

/* Neither may be called with the port's lock. */
struct steward_claim *steward_inbound_claim(struct steward_port *port,
					    const struct steward_method *method,
					    atomic64_t *overruns, struct steward_error *error);
void steward_inbound_release(struct steward_claim *claim);

void steward_inbound_answer(struct steward_port *port, enum steward_class class,
			    const struct steward_inbound *request, u8 method, const u8 *data,
			    size_t len);
void steward_inbound_free(struct steward_inbound *request);

#endif
