// SPDX-License-Identifier: GPL-2.0-only
#include "perf.h"

const struct steward_name steward_perf_counter_names[] = {
	{ STEWARD_PERF_SYMBOL_ERRORS, "symbol_errors" },
	{ STEWARD_PERF_LINK_RECOVERIES, "link_recoveries" },
	{ STEWARD_PERF_LINK_DOWNS, "link_downs" },
	{ STEWARD_PERF_RECEIVE_ERRORS, "receive_errors" },
	{ STEWARD_PERF_REMOTE_PHYSICAL_ERRORS, "remote_physical_errors" },
	{ STEWARD_PERF_RELAY_ERRORS, "relay_errors" },
	{ STEWARD_PERF_XMIT_DISCARDS, "xmit_discards" },
	{ STEWARD_PERF_XMIT_CONSTRAINT_ERRORS, "xmit_constraint_errors" },
	{ STEWARD_PERF_RECEIVE_CONSTRAINT_ERRORS, "receive_constraint_errors" },
	{ STEWARD_PERF_LINK_INTEGRITY_ERRORS, "link_integrity_errors" },
	{ STEWARD_PERF_BUFFER_OVERRUNS, "buffer_overruns" },
	{ STEWARD_PERF_VL15_DROPPED, "vl15_dropped" },
	{ STEWARD_PERF_XMIT_WAIT, "xmit_wait" },
	{ STEWARD_PERF_XMIT_DATA, "xmit_data" },
	{ STEWARD_PERF_RECEIVE_DATA, "receive_data" },
	{ STEWARD_PERF_FEC_UNCORRECTABLE, "fec_uncorrectable" },
	{}
};
