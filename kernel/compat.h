/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives older kernels the interfaces of the newest. Kbuild probes for each
 * difference, since RHEL and OFED backport too much for a version number to tell.
 */
#ifndef STEWARD_COMPAT_H
#define STEWARD_COMPAT_H

#include <linux/kernel.h>

#ifdef STEWARD_HAVE_HEX_H
#include <linux/hex.h>
#endif

#ifdef STEWARD_HAVE_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifndef STEWARD_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#endif

#ifndef STEWARD_HAVE_NLA_STRSCPY
/* The two differ in what they return for a string that does not fit. */
#define nla_strscpy(dst, nla, size) ((void)nla_strlcpy(dst, nla, size))
#endif

#ifndef STEWARD_HAVE_IMMUTABLE_READ
#define ib_port_immutable_read(device, port) (&(device)->port_data[port].immutable)
#endif

/* A macro that wraps a function has to come after that function's declaration. */

#ifndef STEWARD_HAVE_CONST_KTYPE
#include <linux/kobject.h>

#define kobject_init_and_add(kobj, type, ...) \
	kobject_init_and_add(kobj, (void *)(type), __VA_ARGS__)
#endif

#ifndef STEWARD_HAVE_CANCEL_BY_BUF
#include <rdma/ib_mad.h>

static inline void steward_cancel_mad(struct ib_mad_send_buf *buf)
{
	ib_cancel_mad(buf->mad_agent, buf);
}

#define ib_cancel_mad steward_cancel_mad
#endif

#endif
