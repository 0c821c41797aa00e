/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The judge's rules on light, temperature and BER. Only a sweep has this evidence,
 * so the module is built without them. Each finding is a warning.
 */
#ifndef STEWARD_JUDGE_PHY_H
#define STEWARD_JUDGE_PHY_H

#include "schema/phy.h"

#define STEWARD_PHY_FINDINGS	(STEWARD_DIRECTIONS + STEWARD_BER_KINDS)

/* So many errors in so many bits, of which there are none if it is not available. */
struct steward_ber {
	u64 errors;
	u64 bits;
};

/*
 * What a port received since an earlier reading, if @rises, or else since its counts
 * were cleared. The BERs of totals are the device's own, which have one digit.
 */
struct steward_phy_span {
	bool rises;
	struct steward_phy_counts counts;
	struct steward_ber bers[STEWARD_BER_KINDS];
	unsigned int worst_lane;
};

/*
 * Two earlier readings; zeros stand for the last clearing. Both move on once enough
 * bits have passed since the newer, so a port can be judged however often it is read.
 */
struct steward_phy_marks {
	struct steward_phy_counts older;
	struct steward_phy_counts newer;
};

/**
 * struct steward_phy_end - one end of a cable
 * @phy: what it said
 * @lanes: of its link, or 0 if that is down
 * @before_hdr: its chip counts no symbol errors, and has the effective ones in their place
 * @shown: since the newer mark; this and the next are from steward_phy_update()
 * @judged: since the older one
 */
struct steward_phy_end {
	struct steward_phy phy;
	unsigned int lanes;
	bool before_hdr;
	struct steward_phy_span shown;
	struct steward_phy_span judged;
};

enum steward_phy_subject {
	STEWARD_PHY_LIGHT,
	STEWARD_PHY_TEMPERATURE,
	STEWARD_PHY_BER,
};

/* Light has a @direction and a @lane, and a BER its @kind and @limit. */
struct steward_phy_finding {
	enum steward_phy_subject subject;
	enum steward_direction direction;
	unsigned int lane;
	enum steward_ber_kind kind;
	struct steward_ber limit;
	const char *advice;
};

/* With @afresh, as after a repair, no error so far is held against the cable. */
void steward_phy_update(struct steward_phy_end *end, struct steward_phy_marks *marks, bool afresh);
/* @far may be NULL. Writes at most %STEWARD_PHY_FINDINGS, and returns how many. */
unsigned int steward_phy_judge(const struct steward_phy_end *end, const struct steward_phy_end *far,
			       struct steward_phy_finding *findings);

#endif
