/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Differences between kernels. Each is probed, since RHEL and OFED backport
 * too much for a version number to tell.
 */
#ifndef STEWARD_COMPAT_H
#define STEWARD_COMPAT_H

#ifdef HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#endif
