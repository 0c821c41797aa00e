/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STEWARD_FEATURES_H
#define STEWARD_FEATURES_H

#include "core/port.h"

int steward_features_init(void);
void steward_features_exit(void);
int steward_features_add(struct steward_port *port);
void steward_features_event(struct steward_port *port, enum ib_event_type event);
void steward_features_leave(struct steward_port *port);
void steward_features_remove(struct steward_port *port);

#endif
