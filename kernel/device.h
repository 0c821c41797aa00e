/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STEWARD_DEVICE_H
#define STEWARD_DEVICE_H

#include <rdma/ib_verbs.h>

extern struct ib_client steward_client;

#endif
