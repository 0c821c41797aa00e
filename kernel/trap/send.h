/* SPDX-License-Identifier: GPL-2.0-only */
/* One trap, from the request to its outcome. Private to this directory. */
#ifndef STEWARD_TRAP_SEND_H
#define STEWARD_TRAP_SEND_H

#include "core/xact.h"
#include "repeat.h"
#include "trap.h"

/* A trap on its way. */
struct steward_trap {
	/* What was asked for, and once composed the whole notice. */
	struct steward_trap_request request;
	bool automatic;
	/* Called once there is an @outcome, with the port locked; optional. */
	void (*done)(struct steward_trap *trap);
	void *context;

	struct steward_addr sm;
	u8 bytes[STEWARD_NOTICE_MAX_SIZE];	/* the notice on the wire */
	struct steward_xact *xact;		/* from the post until the outcome */
	enum ib_steward_trap_outcome outcome;
	struct steward_error failure;
};

/* A port's traps, guarded by its lock. */
struct steward_trap_port {
	struct {
		struct steward_repeats link, other;
	} repeats;		/* 129 to 131 are apart, lest the rest crowd them out */
	unsigned int in_flight;	/* traps without an outcome yet */
	unsigned int listening;	/* those of them that wait for a TrapRepress */
	u64 sent;
	u64 automatic;		/* part of @sent */
	u64 forced;		/* part of @sent */
	u64 refused;		/* requests over the budget */
	u64 outcomes[IB_STEWARD_TRAP_OUTCOME_FAILED + 1];
	struct steward_schedule *schedule;
};

/* Returns NULL without memory. */
struct steward_trap *steward_trap_alloc(const struct steward_trap_request *request);
void steward_trap_free(struct steward_trap *trap);

/*
 * Completes the notice with the port's own values, checks it and addresses it.
 * Asks the driver, so not with the port's lock, unless the trap is automatic.
 */
int steward_trap_compose(struct steward_port *port, const struct steward_link *link,
			 struct steward_trap *trap, struct steward_error *error);
/* Allocates and composes, for the port as it is now. */
struct steward_trap *steward_trap_prepare(struct steward_port *port,
					  const struct steward_trap_request *request,
					  struct steward_error *error);
/* With the port's lock. Fails with EBUSY if the budget has no room for it now. */
int steward_trap_admit(struct steward_port *port, const struct steward_trap *trap,
		       struct steward_error *error);
/* With the port's lock. On success the trap is freed after its @done. */
int steward_trap_post(struct steward_port *port, struct steward_trap *trap,
		      struct steward_error *error);
/* The outcome, as the details of a trap event. */
void steward_trap_describe(const struct steward_trap *trap, struct steward_record *details);

int steward_trap_read_capability_mask3(struct steward_port *port, u16 *mask,
				       struct steward_error *error);

int steward_schedule_add(struct steward_port *port);
void steward_schedule_remove(struct steward_port *port);
unsigned int steward_schedule_pending(struct steward_port *port);

#endif
