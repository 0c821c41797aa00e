/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STEWARD_FEATURES_H
#define STEWARD_FEATURES_H

#include "core/port.h"

extern const struct steward_feature steward_budget_feature;
extern const struct steward_feature steward_inform_feature;
extern const struct steward_feature steward_trap_feature;
extern const struct steward_feature steward_watch_feature;
extern const struct steward_feature steward_cc_feature;
extern const struct steward_feature steward_hold_feature;

#endif
