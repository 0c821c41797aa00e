// SPDX-License-Identifier: GPL-2.0-only
/* A port's verdict: what the judge finds of its cable, and what only a local port has. */
#include <linux/slab.h>

#include "cc/cc.h"
#include "core/event.h"
#include "inform/inform.h"
#include "private.h"
#include "schema/hold.h"
#include "trap/trap.h"

/* The caller fills in what was found and what was wanted. */
struct steward_finding *steward_verdict_add(struct steward_verdict *verdict,
					    enum ib_steward_finding_kind kind,
					    enum ib_steward_health health)
{
	struct steward_finding *finding = &verdict->findings[verdict->finding_count++];

	*finding = (struct steward_finding) {
		.kind = kind,
		.health = health,
		.counter = STEWARD_NO_COUNTER,
	};
	return finding;
}

/* Needs the port's lock. */
enum ib_steward_health steward_health_of_adapter(struct steward_watch *watch)
{
	const struct steward_watch_settings *settings = &watch->settings;
	u64 now_ms = steward_now_ms();

	if (READ_ONCE(watch->fatal))
		watch->fatal_ms = now_ms;
	steward_expire(&watch->fatal_ms, now_ms, max(settings->window_s, settings->stable_s));
	if (!watch->fatal_ms)
		return IB_STEWARD_HEALTH_OK;
	return steward_age_s(watch->fatal_ms) < settings->window_s ? IB_STEWARD_HEALTH_CRITICAL :
								     IB_STEWARD_HEALTH_WARNING;
}

static void judge_adapter(struct steward_watch *watch, struct steward_verdict *verdict)
{
	enum ib_steward_health health = steward_health_of_adapter(watch);
	struct steward_finding *finding;

	if (health == IB_STEWARD_HEALTH_WARNING) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_RECOVERING, health);
		steward_finding_of_recovery(finding, steward_age_s(watch->fatal_ms),
					    watch->settings.stable_s);
		finding->advice = "its adapter had a fatal error";
	} else if (health == IB_STEWARD_HEALTH_CRITICAL) {
		finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_FATAL, health);
		steward_say(finding->found, "a fatal error of the adapter");
		steward_say(finding->wanted, "none");
		finding->advice = "see the driver's lines in the kernel log";
	}
}

static void judge_rehearsal(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (!watch->settings.rehearse)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_REHEARSAL,
				      IB_STEWARD_HEALTH_CRITICAL);
	steward_say(finding->found, "rehearse=1");
	steward_say(finding->wanted, "rehearse=0");
}

static void judge_lanes(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	int width = ib_width_enum_to_int(steward_link_last(watch->port)->attr.active_width);
	int lanes = width - (int)watch->sampler.lost_lanes;
	struct steward_finding *finding;

	if (!verdict->link_up || lanes <= 0 || lanes >= width)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_WIDTH,
				      IB_STEWARD_HEALTH_WARNING);
	steward_say(finding->found, "%d lane%s", lanes, lanes == 1 ? "" : "s");
	steward_say(finding->wanted, "%d", width);
	steward_finding_set_values(finding, lanes, width);
	finding->advice = "check the cable, then bounce the link";
}

/* Appends " on plane 2" or " on planes 2,4". */
static void name_planes(unsigned long numbers, struct steward_finding *finding)
{
	size_t len = strlen(finding->found);

	if (numbers)
		snprintf(finding->found + len, sizeof(finding->found) - len, " on plane%s %*pbl",
			 hweight_long(numbers) > 1 ? "s" : "", STEWARD_MAX_PLANES + 1, &numbers);
}

/* Adds to one of the judge's findings what only the watch knows. */
static void annotate(struct steward_watch *watch, struct steward_finding *finding)
{
	const struct steward_receiver *end = finding->far_end ? &watch->far : &watch->near;
	enum ib_steward_peer_state state = steward_peer_state(watch);

	switch (finding->kind) {
	case IB_STEWARD_FINDING_KIND_SATURATED:
		if (finding->far_end && watch->peer.plane_count > 1)
			name_planes(steward_peer_stuck_planes(watch, finding->counter), finding);
		if (end->counters[finding->counter].clear_failed_ms)
			finding->advice = finding->far_end ?
				"clearing it failed: try perfquery -R with the far end's LID" :
				"clearing it failed: try perfquery -R, or reload the driver";
		break;
	case IB_STEWARD_FINDING_KIND_THRESHOLD:
		if (finding->far_end && watch->peer.plane_count > 1)
			name_planes(watch->peer.faulty[finding->counter], finding);
		break;
	case IB_STEWARD_FINDING_KIND_RATE:
		if (watch->peer.running && state == IB_STEWARD_PEER_STATE_WAITING &&
		    !watch->cable.link.enabled.lanes)
			steward_finding_await_sa(finding);
		break;
	case IB_STEWARD_FINDING_KIND_PEER:
		if (state == IB_STEWARD_PEER_STATE_NO_SA)
			finding->advice = "the SA does not say whose its LID is";
		else if (state == IB_STEWARD_PEER_STATE_HIDDEN)
			finding->advice = "the SA no longer shows it";
		break;
	}
}

static void judge_cable(struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding = verdict->findings + verdict->finding_count;
	struct steward_judge judge = steward_watch_judge_now(watch);

	verdict->finding_count += steward_cable_judge(&watch->cable, &judge, finding);
	for (; finding < verdict->findings + verdict->finding_count; finding++)
		annotate(watch, finding);
}

static void judge_planes(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	const struct steward_peer *peer = &watch->peer;
	struct steward_finding *finding;

	if (!peer->unread && !peer->unlinked)
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_PEER,
				      IB_STEWARD_HEALTH_WARNING);
	steward_say(finding->found, "no counters from the far end");
	name_planes(peer->unread | peer->unlinked, finding);
	steward_say(finding->wanted, "those of every plane");
	finding->advice = peer->unlinked ? "the SA shows no link there: reseat the cable" :
					   "its errors will count once it answers";
}

/* A far end that has never been read is no fault, but "ok" is then about one direction. */
static void judge_peer(struct steward_watch *watch, struct steward_verdict *verdict)
{
	static const char *const obstacles[] = {
		[IB_STEWARD_PEER_STATE_NO_SA] = "an SA that does not answer",
		[IB_STEWARD_PEER_STATE_HIDDEN] = "an SA that hides the far end",
		[IB_STEWARD_PEER_STATE_SILENT] = "a far end that does not answer",
	};
	enum ib_steward_peer_state state = steward_peer_state(watch);
	struct steward_finding *finding;

	if (state == IB_STEWARD_PEER_STATE_OK)
		return judge_planes(watch, verdict);
	if (!obstacles[state] || steward_cable_find(&watch->cable, IB_STEWARD_EVIDENCE_KIND_SILENT,
						    STEWARD_FAR, STEWARD_NO_COUNTER))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_PEER, IB_STEWARD_HEALTH_OK);
	steward_say(finding->found, "%s", obstacles[state]);
	steward_say(finding->wanted, "any");
	finding->advice = "only this end is judged";
}

static void judge_traps(const struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_finding *finding;

	if (!steward_trap_check_auto(watch->port, &verdict->trap_obstacle))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_TRAPS,
				      IB_STEWARD_HEALTH_WARNING);
	steward_say(finding->found, "no way to send them");
	steward_say(finding->wanted, "one, or auto_trap=0");
	finding->advice = verdict->trap_obstacle.text;
}

/* Other congestion settings than were asked for slow a node down, but do not stop it. */
static void judge_profile(struct steward_port *port, struct steward_verdict *verdict)
{
	const struct steward_field *fields = steward_hold_status_schema.fields;
	struct steward_hold_status hold;
	struct steward_finding *finding;

	if (!steward_hold_get_status(port, &hold))
		return;
	finding = steward_verdict_add(verdict, IB_STEWARD_FINDING_KIND_PROFILE,
				      IB_STEWARD_HEALTH_OK);
	steward_say(finding->found, "%s",
		    steward_name_of(fields[IB_STEWARD_A_HOLD_STATUS_STATE].names, hold.state));
	steward_say(finding->wanted, "held");
	if (hold.state == IB_STEWARD_HOLD_STATE_HELD || hold.state == IB_STEWARD_HOLD_STATE_WAITING)
		return;

	finding->health = IB_STEWARD_HEALTH_WARNING;
	verdict->hold_detail = hold.detail;
	if (verdict->hold_detail.text[0])
		finding->advice = verdict->hold_detail.text;
}

/* Lets go of what has passed. */
void steward_health_age(struct steward_watch *watch)
{
	struct steward_judge judge = steward_watch_judge_now(watch);

	steward_cable_age(&watch->cable, &judge);
	steward_health_of_adapter(watch);
}

void steward_health_forget(struct steward_watch *watch)
{
	enum ib_steward_counter id;

	lockdep_assert_held(&watch->port->lock);
	steward_cable_clear(&watch->cable);
	for (id = 0; id < STEWARD_COUNTERS; id++)
		steward_counter_rearm(watch, id);
	WRITE_ONCE(watch->fatal, false);
	watch->fatal_ms = 0;
	steward_standing_forget(watch);
	watch->restored = true;
	steward_evidence_changed();
}

static void judge(struct steward_watch *watch, struct steward_verdict *verdict)
{
	struct steward_port *port = watch->port;
	struct steward_judge now;
	unsigned int i;
	bool in_use;

	memset(verdict, 0, offsetof(struct steward_verdict, findings));
	mutex_lock(&port->lock);
	now = steward_watch_judge_now(watch);
	if (watch->first_active_ms)
		verdict->watched_s = steward_age_s(watch->first_active_ms);
	verdict->been_active = watch->first_active_ms;
	verdict->grace_left_s = DIV_ROUND_UP(steward_cable_grace_left_ms(&watch->cable, &now),
					     MSEC_PER_SEC);
	verdict->link_up = steward_watch_state(watch) > IB_PORT_DOWN;
	verdict->rate_mbps = watch->cable.link.mbps;
	judge_rehearsal(watch, verdict);
	judge_adapter(watch, verdict);
	steward_standing_judge_link(watch, verdict);
	judge_lanes(watch, verdict);
	judge_cable(watch, verdict);
	steward_standing_judge_driver(watch, verdict);
	judge_peer(watch, verdict);
	judge_traps(watch, verdict);
	steward_evidence_judge_saving(verdict);
	in_use = steward_watch_in_use(watch);
	mutex_unlock(&port->lock);
	for (i = 0; i < verdict->finding_count; i++)
		steward_standing_judge_stated_rate(watch, &verdict->findings[i]);
	judge_profile(port, verdict);

	if (in_use)
		verdict->health = steward_findings_health(verdict->findings,
							  verdict->finding_count);
}

struct steward_verdict *steward_watch_judge(struct steward_port *port)
{
	struct steward_verdict *verdict = kmalloc(sizeof(*verdict), GFP_KERNEL);

	if (verdict)
		judge(port->watch, verdict);
	return verdict;
}

/* The one place where a port's health changes. @cause is NULL if it is now ok. */
static void health_changed(struct steward_watch *watch, enum ib_steward_health previous,
			   const struct steward_finding *cause)
{
	const struct steward_health_change change = {
		.health = watch->health,
		.previous = previous,
		.cause = cause,
		.peer_guid = steward_peer_id(watch)->guid,
		.peer_port = steward_peer_id(watch)->port,
		.peer_description = steward_peer_id(watch)->description,
	};

	lockdep_assert_held(&watch->port->lock);
	watch->reported = !steward_inform_health(watch->port, &change);
	if (watch->health != previous)
		steward_evidence_changed();
}

static noinline_for_stack void announce_rate(struct steward_watch *watch, u32 rate_mbps)
{
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   IB_STEWARD_WATCH_EVENT_KIND_RATE_CHANGE);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_RATE_MBPS, rate_mbps);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_PREVIOUS_RATE_MBPS, watch->rate_mbps);
	steward_peer_name_in_event(watch, &event);
	steward_event_record(watch->port, &event, NULL);
}

/* For the poll alone, without the port's lock. */
void steward_health_review(struct steward_watch *watch)
{
	struct steward_verdict *verdict = &watch->verdict;
	enum ib_steward_health previous = watch->health;
	u32 rate_mbps;

	judge(watch, verdict);
	mutex_lock(&watch->port->lock);
	rate_mbps = steward_watch_rate_mbps(watch);
	if (rate_mbps && steward_state_is_active(steward_watch_state(watch))) {
		if (watch->rate_mbps && watch->rate_mbps != rate_mbps)
			announce_rate(watch, rate_mbps);
		watch->rate_mbps = rate_mbps;
	}
	watch->health = verdict->health;
	if (watch->health != previous || !watch->reported)
		health_changed(watch, previous,
			       steward_finding_cause(verdict->findings, verdict->finding_count,
						     verdict->health));
	mutex_unlock(&watch->port->lock);
}
