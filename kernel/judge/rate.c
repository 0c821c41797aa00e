// SPDX-License-Identifier: GPL-2.0-only
/*
 * A link below what both ends enable may have a bad cable, or an older one that
 * was put there on purpose. It is critical only with a reason to think so.
 */
#include "private.h"

#define RESEAT		"reseat the cable, and check its rating"
#define BY_DESIGN(how)	"if that is by design, state the rate " how "; if not, " RESEAT

void steward_rate_update(struct steward_cable *cable, const struct steward_judge *judge,
			 const struct steward_link_reading *link)
{
	u64 now_ms = judge->now_ms;

	cable->link = *link;
	/* Ethernet has no SA to wait for, and nothing says what its ends enable. */
	if (!link->mbps || (!link->enabled.lanes && judge->kind != IB_STEWARD_PORT_KIND_ROCE))
		return;

	/* What it carried with other settings says nothing of the cable. */
	if (cable->enabled.lanes && !steward_rate_equal(cable->enabled, link->enabled))
		cable->best_mbps = 0;
	cable->enabled = link->enabled;
	cable->best_mbps = max(cable->best_mbps, link->mbps);
	if (steward_rate_is_below(link->rate, link->enabled)) {
		steward_cable_note(cable, EVIDENCE(SLOW), STEWARD_NEAR, STEWARD_NO_COUNTER, now_ms,
				   now_ms)->count = link->mbps;
		return;
	}
	steward_cable_drop(cable, find_kind(cable, EVIDENCE(SLOW)));
	steward_cable_drop(cable, find_kind(cable, EVIDENCE(ACCEPTED_RATE)));
}

/* What the SA has shown of a rate stands until it has another record. */
static bool is_confirmed(struct steward_cable *cable)
{
	const struct steward_evidence_item *slow = find_kind(cable, EVIDENCE(SLOW));

	return cable->link.enabled.lanes || (slow && slow->count == cable->link.mbps);
}

/* Of a link that is down, that is the last slow rate. */
void steward_rate_accept(struct steward_cable *cable)
{
	const struct steward_evidence_item *slow = find_kind(cable, EVIDENCE(SLOW));
	u32 mbps = cable->link.mbps ?: slow ? slow->count : 0;

	cable->best_mbps = is_confirmed(cable) ? cable->link.mbps : 0;
	if (mbps && (slow || !is_confirmed(cable)))
		steward_cable_note(cable, EVIDENCE(ACCEPTED_RATE), STEWARD_NEAR, STEWARD_NO_COUNTER,
				   0, 0)->count = mbps;
}

static void explain(struct steward_finding *finding, enum ib_steward_health health,
		    const char *advice)
{
	finding->health = health;
	finding->advice = advice;
}

static void judge_downgrade(struct steward_cable *cable, const struct steward_judge *judge,
			    struct steward_finding *finding)
{
	const struct steward_evidence_item *accepted = find_kind(cable, EVIDENCE(ACCEPTED_RATE));
	const struct steward_evidence_item *slow = find_kind(cable, EVIDENCE(SLOW));
	const struct steward_link_reading *link = &cable->link;
	u32 stated_mbps = judge->settings->min_rate_mbps;

	*finding = (struct steward_finding) {
		.kind = IB_STEWARD_FINDING_KIND_DOWNGRADED,
		.counter = STEWARD_NO_COUNTER,
		.since_ms = slow ? first_ms(slow) : 0,
	};
	steward_rate_text(link->rate, finding->found);
	steward_rate_text(cable->enabled, finding->wanted);
	steward_finding_set_values(finding, link->mbps,
				   is_confirmed(cable) ? steward_rate_mbps(cable->enabled) : 0);

	if (judge->settings->allow_downgrade || (stated_mbps && link->mbps >= stated_mbps))
		return;
	if (!is_confirmed(cable))
		explain(finding, IB_STEWARD_HEALTH_WARNING, "the SA has not confirmed this");
	else if (link->mbps < cable->best_mbps)
		explain(finding, IB_STEWARD_HEALTH_CRITICAL, "it has been faster: " RESEAT);
	else if (stated_mbps || (link->rate.lanes == 1 && cable->enabled.lanes > 1))
		explain(finding, IB_STEWARD_HEALTH_CRITICAL, "both ends enable that: " RESEAT);
	else if (!accepted || link->mbps < accepted->count)
		explain(finding, IB_STEWARD_HEALTH_WARNING,
			judge->local ? BY_DESIGN("with 'ibsteward port set min_rate_mbps=N'") :
				       BY_DESIGN("in the plan, or run 'ibsteward links --clear'"));
}

static bool is_downgraded(struct steward_cable *cable)
{
	const struct steward_link_reading *link = &cable->link;

	return steward_rate_is_below(link->rate, cable->enabled) &&
	       (is_confirmed(cable) || link->mbps < cable->best_mbps);
}

unsigned int steward_rate_judge(struct steward_cable *cable, const struct steward_judge *judge,
				struct steward_finding *findings)
{
	u32 mbps = cable->link.mbps, stated_mbps = judge->settings->min_rate_mbps;
	unsigned int count = 0;

	if (!mbps)
		return 0;
	if (is_downgraded(cable))
		judge_downgrade(cable, judge, &findings[count++]);
	/* A node's health shows the rate in any case. */
	if (judge->local || mbps < stated_mbps)
		steward_finding_of_rate(&findings[count++], mbps, stated_mbps);
	return count;
}

void steward_findings_state_rate(struct steward_finding *findings, unsigned int count,
				 u32 stated_mbps)
{
	struct steward_finding *finding;

	for (finding = findings; finding < findings + count; finding++) {
		if (finding->kind == IB_STEWARD_FINDING_KIND_RATE)
			steward_finding_of_rate(finding, finding->found_value, stated_mbps);
		if (finding->kind != IB_STEWARD_FINDING_KIND_DOWNGRADED || !stated_mbps)
			continue;
		if (finding->found_value >= stated_mbps)
			explain(finding, IB_STEWARD_HEALTH_OK, NULL);
		else if (finding->health == IB_STEWARD_HEALTH_WARNING)
			finding->advice = RESEAT;
	}
}

void steward_finding_await_sa(struct steward_finding *finding)
{
	if (finding->kind == IB_STEWARD_FINDING_KIND_RATE &&
	    finding->health == IB_STEWARD_HEALTH_CRITICAL)
		explain(finding, IB_STEWARD_HEALTH_WARNING, "the SA is yet to confirm this");
}

void steward_finding_doubt_stated_rate(struct steward_finding *finding)
{
	explain(finding, IB_STEWARD_HEALTH_WARNING,
		"if that rate is not meant for Ethernet, run 'ibsteward port set ethernet min_rate_mbps=0'");
}

/* A downgrade without a wanted value waits for the SA, and is of a link that has been faster. */
bool steward_finding_may_be_by_design(const struct steward_finding *finding,
				      enum ib_steward_port_kind kind)
{
	if (finding->health != IB_STEWARD_HEALTH_WARNING)
		return false;
	if (finding->kind == IB_STEWARD_FINDING_KIND_RATE)
		return kind == IB_STEWARD_PORT_KIND_ROCE;
	return finding->kind == IB_STEWARD_FINDING_KIND_DOWNGRADED && finding->wanted_value;
}
