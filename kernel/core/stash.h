/* SPDX-License-Identifier: GPL-2.0-only */
/* Plain state that outlasts a reset of the adapter, by waiting for the port's GUID to return. */
#ifndef STEWARD_CORE_STASH_H
#define STEWARD_CORE_STASH_H

#include "port.h"

/* For a feature's remove. Without memory, the port starts afresh when it returns. */
void steward_stash_put(struct steward_port *port, const char *name, const void *state,
		       size_t size);
/* For its add. Leaves @state alone if nothing of that name waits for this port. */
bool steward_stash_take(struct steward_port *port, const char *name, void *state, size_t size);

extern const struct steward_feature steward_stash_feature;

#endif
