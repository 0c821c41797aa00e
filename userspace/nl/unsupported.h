/* SPDX-License-Identifier: GPL-2.0-only */
/* Naming the part of a request that an older module does not know. */
#ifndef IBSTEWARD_UNSUPPORTED_H
#define IBSTEWARD_UNSUPPORTED_H

#include "netlink.h"

/* Remembers, until unsupported_forget(), that the next attribute of @msg is the field @name. */
void unsupported_note_field(struct nl_msg *msg, const char *name);
void unsupported_forget(void);

void unsupported_operation(struct nl_msg *msg, struct steward_error *error);
/* @offset counts from the start of @msg, and is 0 if the kernel gave none. */
void unsupported_attribute(struct nl_msg *msg, u32 offset, struct steward_error *error);

#endif
