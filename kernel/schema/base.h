/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that schema/, judge/ and mad/ may use of the kernel. The tool and the unit tests
 * compile the same sources against userspace/include/kernel_api.h.
 */
#ifndef STEWARD_SCHEMA_BASE_H
#define STEWARD_SCHEMA_BASE_H

#ifdef __KERNEL__
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/bug.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/inet.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/overflow.h>
#include <linux/string.h>
#include <linux/types.h>

#include "compat.h"
#else
#include <kernel_api.h>
#endif

#include <ib_steward.h>

#endif
