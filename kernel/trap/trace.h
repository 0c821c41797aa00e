/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_steward

#if !defined(STEWARD_TRAP_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define STEWARD_TRAP_TRACE_H

#include <linux/tracepoint.h>

#include "send.h"

/* The details stay out: they may hold a key. */
TRACE_EVENT(ib_steward_trap,
	    TP_PROTO(const struct steward_port *port, const struct steward_trap *trap,
		     const char *stage),
	    TP_ARGS(port, trap, stage),
	    TP_STRUCT__entry(__array(char, device, IB_DEVICE_NAME_MAX)
			     __field(u32, port)
			     __field(u32, sm_lid)
			     __field(u16, trap)
			     __field(bool, generic)
			     __field(bool, automatic)
			     __field(bool, forced)
			     __array(char, stage, 16)),
	    TP_fast_assign(steward_port_name(port, __entry->device);
			   __entry->port = port->num;
			   __entry->sm_lid = trap->sm.lid;
			   __entry->trap = steward_record_get(&trap->request.notice,
							      IB_STEWARD_A_NOTICE_TRAP);
			   __entry->generic = steward_record_get(&trap->request.notice,
								 IB_STEWARD_A_NOTICE_GENERIC);
			   __entry->automatic = trap->automatic;
			   __entry->forced = trap->request.force;
			   strscpy_pad(__entry->stage, stage, sizeof(__entry->stage));),
	    TP_printk("%s/%u %s generic=%d trap=%u sm_lid=%u automatic=%d forced=%d",
		      __entry->device, __entry->port, __entry->stage, __entry->generic,
		      __entry->trap, __entry->sm_lid, __entry->automatic, __entry->forced));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH trap
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
