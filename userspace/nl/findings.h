/* SPDX-License-Identifier: GPL-2.0-only */
/* What health and links share in weighing and wording findings. */
#ifndef IBSTEWARD_FINDINGS_H
#define IBSTEWARD_FINDINGS_H

#include "kernel/schema/watch.h"
#include "userspace/lib/cli.h"

/* Takes the value of an --ignore, or dies. @own_kinds are the command's, or NULL. */
void findings_ignore(char *list, const struct steward_name *own_kinds);
void findings_ignore_kind(u32 kind);
bool findings_are_ignored(u32 kind);
bool findings_ignore_any(void);
/* The first of that kind, or NULL. */
const struct steward_finding *findings_find(const struct steward_finding *findings, size_t count,
					    u32 kind);

/* "CRITICAL", as a monitoring plug-in begins its line; in colour on a terminal. */
const char *health_word(enum ib_steward_health health);
/* The subject and what was found, escaped. @peer names the far end. The caller frees it. */
char *finding_format_briefly(const struct steward_finding *finding, const char *peer);

#endif
