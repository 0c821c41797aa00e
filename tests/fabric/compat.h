/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the kernels that the tests boot; Kbuild probes for it. */
#ifndef SOFTFAB_COMPAT_H
#define SOFTFAB_COMPAT_H

#include <linux/hrtimer.h>

#ifdef SF_HAVE_HEX_H
#include <linux/hex.h>
#endif

#ifdef SF_HAVE_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef SF_HAVE_CQ_BUNDLE
#define SF_CREATE_CQ_DATA uverbs_attr_bundle
#else
#define SF_CREATE_CQ_DATA ib_udata
#endif

#ifdef SF_HAVE_U32_PORTS
#define sf_port_num u32
#else
#define sf_port_num u8
#endif

#ifndef SF_HAVE_KERNEL_CAP_FLAGS
#define kernel_cap_flags device_cap_flags
#define IBK_LOCAL_DMA_LKEY IB_DEVICE_LOCAL_DMA_LKEY
#endif

#ifndef SF_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock_id, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock_id, mode);
	timer->function = function;
}
#endif

#endif
