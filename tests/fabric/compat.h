/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the kernels that the tests boot; Kbuild probes for it. */
#ifndef SOFTFAB_COMPAT_H
#define SOFTFAB_COMPAT_H

#ifdef SF_HAVE_LINUX_UNALIGNED
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef SF_HAVE_CQ_BUNDLE
#define SF_CREATE_CQ_DATA uverbs_attr_bundle
#else
#define SF_CREATE_CQ_DATA ib_udata
#endif

#endif
