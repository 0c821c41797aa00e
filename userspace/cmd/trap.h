/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSTEWARD_TRAP_H
#define IBSTEWARD_TRAP_H

#include "kernel/schema/trap.h"
#include "userspace/nl/ports.h"

struct sent_trap {
	const struct port *port;
	struct steward_record details;	/* of steward_trap_event_schema */
	struct steward_record notice;	/* as it was sent, without its keys */
};

/* Sends from the port that -C and -P mean. Dies if the trap is refused or fails. */
void trap_send(const struct steward_trap_request *request, struct sent_trap *sent);

#endif
