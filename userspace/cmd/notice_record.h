/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding and removing inform records. */
#ifndef IBSTEWARD_NOTICE_RECORD_H
#define IBSTEWARD_NOTICE_RECORD_H

#include "userspace/nl/ports.h"
#include "notice_inform.h"

struct nl_msg *record_request(u8 cmd, const struct port *port, enum ib_steward_inform_kind kind);
/* Sends @msg and shows the record's first fate. One that the SA refuses is taken back. */
int record_add(struct nl_msg *msg);
/* Sends @msg and shows that the record is gone, or returns the module's refusal. */
int record_remove(struct nl_msg *msg, struct steward_error *error);

#endif
