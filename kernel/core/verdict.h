/* SPDX-License-Identifier: GPL-2.0-only */
/* Private to xact.c. */
#ifndef STEWARD_CORE_VERDICT_H
#define STEWARD_CORE_VERDICT_H

#include "post.h"
#include "xact.h"

/* Sets @xact's status, and returns what would be its result. */
int steward_verdict_of_response(struct steward_xact *xact, const struct steward_post *post);

#endif
