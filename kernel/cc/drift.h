/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a port fares with its held profile: what each check means, whether the
 * next may write, and when it is due. Every call needs the port's lock.
 */
#ifndef STEWARD_CC_DRIFT_H
#define STEWARD_CC_DRIFT_H

#include "cc/lane.h"
#include "cc/profile.h"

/**
 * struct steward_drift - one port with one profile
 * @port: where its events happen
 * @profile: which the caller holds
 * @state: as users see it
 * @due: the causes, as bits, for which the profile is still to be applied
 * @down: the port could not send at the last look
 * @sm_lid: at the last look
 * @settled: when the close watch after a change in the fabric ends, in jiffies
 * @fights: mends of drift since the last peace
 * @clean: checks in a row that found no difference
 * @backoff_ms: the pause after the last check, if that failed
 * @differences: at the last check
 * @detail: its failure or first difference
 */
struct steward_drift {
	struct steward_port *port;
	struct steward_profile *profile;
	enum ib_steward_hold_state state;
	unsigned long due;
	bool down;
	u32 sm_lid;
	u64 settled;
	unsigned int fights;
	unsigned int clean;
	unsigned int backoff_ms;
	u32 differences;
	struct steward_error detail;
};

void steward_drift_init(struct steward_drift *drift, struct steward_port *port,
			struct steward_profile *profile, const struct steward_link *link,
			enum ib_steward_hold_cause cause);

/* Before each check. @causes are those, as bits, that events have announced. */
void steward_drift_up(struct steward_drift *drift, const struct steward_link *link,
		      unsigned long causes);
void steward_drift_down(struct steward_drift *drift, const struct steward_error *why);
void steward_drift_checked(struct steward_drift *drift, const struct steward_cc_lane *lane);
void steward_drift_failed(struct steward_drift *drift, const struct steward_error *why);
void steward_drift_released(struct steward_drift *drift);

enum ib_steward_cc_mode steward_drift_mode(const struct steward_drift *drift);
unsigned int steward_drift_pause_ms(const struct steward_drift *drift);
void steward_drift_status(const struct steward_drift *drift, struct steward_record *status);

#endif
