/* SPDX-License-Identifier: GPL-2.0-only */
/* MADs as they leave and end. Headers only: no key and no payload. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_steward

#if !defined(STEWARD_CORE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define STEWARD_CORE_TRACE_H

#include <linux/tracepoint.h>

#include "core/xact.h"

DECLARE_EVENT_CLASS(ib_steward_mad,
		    TP_PROTO(const struct steward_xact *xact, int result),
		    TP_ARGS(xact, result),
		    TP_STRUCT__entry(__array(char, device, IB_DEVICE_NAME_MAX)
				     __field(u32, port)
				     __field(u32, lid)
				     __field(u32, tid)
				     __field(u32, modifier)
				     __field(int, result)
				     __field(u16, attribute)
				     __field(u16, status)
				     __field(u8, mgmt_class)
				     __field(u8, method)),
		    TP_fast_assign(const struct ib_mad_hdr *header = xact->request;

				   steward_port_name(xact->port, __entry->device);
				   __entry->port = xact->port->num;
				   __entry->lid = xact->to.lid;
				   __entry->tid = lower_32_bits(be64_to_cpu(header->tid));
				   __entry->modifier = be32_to_cpu(header->attr_mod);
				   __entry->result = result;
				   __entry->attribute = be16_to_cpu(header->attr_id);
				   __entry->status = xact->status;
				   __entry->mgmt_class = header->mgmt_class;
				   __entry->method = header->method;),
		    TP_printk("%s/%u lid=%u class=0x%02x method=0x%02x attribute=0x%04x modifier=0x%x tid=0x%08x status=0x%04x result=%d",
			      __entry->device, __entry->port, __entry->lid, __entry->mgmt_class,
			      __entry->method, __entry->attribute, __entry->modifier, __entry->tid,
			      __entry->status, __entry->result));

DEFINE_EVENT(ib_steward_mad, ib_steward_mad_post,
	     TP_PROTO(const struct steward_xact *xact, int result),
	     TP_ARGS(xact, result));

DEFINE_EVENT(ib_steward_mad, ib_steward_mad_end,
	     TP_PROTO(const struct steward_xact *xact, int result),
	     TP_ARGS(xact, result));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH core
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
