/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the kernels that the tests boot. */
#ifndef SOFTFAB_COMPAT_H
#define SOFTFAB_COMPAT_H

#include <linux/version.h>

#if __has_include(<linux/unaligned.h>)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#if KERNEL_VERSION(6, 11, 0) <= LINUX_VERSION_CODE
#define SF_HAVE_SUB_DEVICES
#define SF_CREATE_CQ_DATA uverbs_attr_bundle
#else
#define SF_CREATE_CQ_DATA ib_udata
#endif

#endif
