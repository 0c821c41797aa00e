/* SPDX-License-Identifier: GPL-2.0-only */
/* For callers that still want a hold's status as a record. */
#ifndef STEWARD_CC_HOLD_H
#define STEWARD_CC_HOLD_H

#include "cc.h"
#include "schema/hold.h"

static inline bool steward_hold_status(struct steward_port *port, struct steward_record *record)
{
	struct steward_hold_status status;

	if (!steward_hold_get_status(port, &status))
		return false;
	steward_record_init(record, &steward_hold_status_schema);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_STATE, status.state);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_ENFORCE, status.enforce);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_INTERVAL_MS, status.interval_ms);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_DIFFERENCES, status.differences);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_CHECKS, status.counts.checks);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_DRIFTS, status.counts.drifts);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_OVERWRITES, status.counts.overwrites);
	steward_record_set(record, IB_STEWARD_A_HOLD_STATUS_FAILURES, status.counts.failures);
	if (status.detail.text[0])
		steward_record_set_text(record, IB_STEWARD_A_HOLD_STATUS_DETAIL,
					status.detail.text);
	return true;
}

#endif
