/* SPDX-License-Identifier: GPL-2.0-only */
/* Naming the part of a request that an older module does not know. */
#ifndef IBSTEWARD_LACKING_H
#define IBSTEWARD_LACKING_H

#include "netlink.h"

/* Remembers that the next attribute of @msg is the field @name, until lacking_forget(). */
void lacking_note_field(struct nl_msg *msg, const char *name);
void lacking_forget(void);

void lacking_operation(struct nl_msg *msg, struct steward_error *error);
/* @offset counts from the start of @msg, and is 0 if the kernel gave none. */
void lacking_attribute(struct nl_msg *msg, u32 offset, struct steward_error *error);

#endif
