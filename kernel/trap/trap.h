/* SPDX-License-Identifier: GPL-2.0-only */
/* Sending traps to the subnet manager, on request and automatically. */
#ifndef STEWARD_TRAP_TRAP_H
#define STEWARD_TRAP_TRAP_H

#include "core/job.h"
#include "mad/notice.h"
#include "schema/trap.h"

/* No others: 144, 145, 256 and 257 are sent by hfi1 and qib themselves. */
enum steward_auto_trap {
	STEWARD_AUTO_LINK_INTEGRITY,
	STEWARD_AUTO_BUFFER_OVERRUN,
	STEWARD_AUTO_TRAPS
};

struct steward_trap_result {
	struct steward_result head;
	struct steward_record details;	/* of steward_trap_event_schema */
	struct steward_record notice;	/* as it was sent, without its keys */
};

/*
 * Notes that an automatic trap is due on a locked port of any kind. It goes out once,
 * as soon as the hold-off, the port and the subnet manager allow, however often it is
 * raised until then. Does nothing on a port that cannot send traps or has automatic
 * ones turned off.
 */
void steward_trap_raise(struct steward_port *port, enum steward_auto_trap trap);

/*
 * Whether a port sends automatic traps: at first what the auto_trap parameter
 * says. Turning them off drops those that wait. Both need the port's lock.
 */
bool steward_trap_default_auto(void);
bool steward_trap_get_auto(struct steward_port *port);
void steward_trap_set_auto(struct steward_port *port, bool on);
/* Fails, with the cause, if the port should send automatic traps and never can. */
int steward_trap_check_auto(struct steward_port *port, struct steward_error *error);

/* False if the port can never send a trap. */
static inline bool steward_trap_supported(struct steward_port *port)
{
	return steward_port_able(port, IB_STEWARD_ABILITY_TRAP, NULL, NULL) != -EOPNOTSUPP;
}

/* These take the port's lock. Sending returns once the MAD is posted. */
int steward_trap_send(struct steward_port *port, const struct steward_trap_request *request,
		      struct steward_error *error);
void steward_trap_get_stats(struct steward_port *port, struct steward_record *stats);

/* A job whose one result is a struct steward_trap_result, or an ERR_PTR(). */
struct steward_job *steward_trap_job_alloc(struct steward_port *port,
					   const struct steward_trap_request *request,
					   struct steward_error *error);

extern const struct steward_feature steward_trap_feature;

#endif
