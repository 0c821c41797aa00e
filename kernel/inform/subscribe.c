// SPDX-License-Identifier: GPL-2.0-only
/*
 * Subscriptions at the SA. Setting the same InformInfo twice leaves one record
 * there, so the cure for every doubt is to set it again.
 */
#include <rdma/ib_sa.h>

#include "core/event.h"
#include "core/sa.h"
#include "record.h"

#define TIMEOUT_MS		500
#define LEAVE_TIMEOUT_MS	100
#define RETRIES			2
/* An overloaded SA, or one that has not found the issuer yet, may refuse in error. */
#define QUICK_REFUSALS		4

/* A round of tries and a pause fit within 5 s. */
static const struct inform_spread after_upset = { 100, 1000 };
static const struct inform_spread after_silence = { 500, 2000 };
/* An SM can restart, or drop a record, without a sign. */
static const struct inform_spread until_refresh = { 60000, 120000 };

/*
 * OpenSM ignores a request with a wrong key. That is told from its absence by
 * a question without the key, between two rounds that it ignores.
 */
enum key_test {
	KEY_UNDOUBTED,
	KEY_PROBING,
	KEY_SUSPECT,
};

/**
 * struct subscription - a subscribe record
 * @record: its head
 * @at_sa: the SA may have it
 * @response_time: part of its identity there; only counts while @at_sa
 * @refusals: since it was last accepted or upset
 * @key_test: how far silence has been explained
 * @gap_began: when it ceased to be active, or 0 if it is active or never was
 * @gap_reason: why
 */
struct subscription {
	struct inform_record record;
	bool at_sa;
	u8 response_time;
	unsigned int refusals;
	enum key_test key_test;
	ktime_t gap_began;
	struct steward_error gap_reason;
};

static struct subscription *to_subscription(struct inform_record *record)
{
	return container_of(record, struct subscription, record);
}

static bool is_leaving(const struct inform_record *record)
{
	return record->state == INFORM_STATE(LEAVING);
}

static void note(struct inform_record *record, enum ib_steward_inform_event event,
		 const struct steward_error *reason)
{
	steward_event_record(record->inform->port, steward_inform_event(record, event, reason),
			     NULL);
}

/* For the reason that the record holds. */
static void lapse(struct inform_record *record, enum ib_steward_inform_state state)
{
	struct subscription *sub = to_subscription(record);

	if (record->state == INFORM_STATE(ACTIVE)) {
		sub->gap_began = ktime_get_boottime();
		sub->gap_reason = record->reason;
	}
	record->state = state;
}

static void finish_leaving(struct inform_record *record)
{
	note(record, IB_STEWARD_INFORM_EVENT_UNSUBSCRIBED, NULL);
	steward_inform_free(record);
}

static void note_gap(struct subscription *sub)
{
	struct steward_inform_port *inform = sub->record.inform;
	struct steward_record *details;

	details = steward_inform_event(&sub->record, IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_GAP,
				       &sub->gap_reason);
	steward_record_set(details, IB_STEWARD_A_INFORM_EVENT_GAP_MS,
			   ktime_ms_delta(ktime_get_boottime(), sub->gap_began));
	steward_event_record(inform->port, details, NULL);
	inform->counts[INFORM_COUNT(SUBSCRIPTION_GAPS)]++;
	sub->gap_began = 0;
}

static void on_accepted(struct inform_record *record)
{
	struct subscription *sub = to_subscription(record);

	if (is_leaving(record)) {
		finish_leaving(record);
		return;
	}
	if (sub->gap_began)
		note_gap(sub);
	else if (record->state != INFORM_STATE(ACTIVE))
		note(record, IB_STEWARD_INFORM_EVENT_SUBSCRIBED, NULL);
	record->state = INFORM_STATE(ACTIVE);
	sub->refusals = 0;
	steward_inform_schedule(record, inform_jitter(until_refresh));
}

/* The SA refuses to remove what it does not have, which is as good. */
static void on_refused(struct inform_record *record)
{
	struct subscription *sub = to_subscription(record);

	if (is_leaving(record)) {
		finish_leaving(record);
		return;
	}
	if (record->state != INFORM_STATE(REFUSED)) {
		note(record, IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_REFUSED, &record->reason);
		steward_port_log(warn, record->inform->port, "subscription %u: %s", record->id,
				 record->reason.text);
	}
	lapse(record, INFORM_STATE(REFUSED));
	/* One that was accepted earlier may still be there. */
	sub->at_sa = sub->gap_began;
	steward_inform_schedule(record, sub->refusals < QUICK_REFUSALS ?
					inform_jitter(after_silence) << sub->refusals++ :
					inform_jitter(until_refresh));
}

static void on_unreachable(struct inform_record *record)
{
	to_subscription(record)->key_test = KEY_UNDOUBTED;
	if (record->inform->closing) {
		steward_inform_free(record);
		return;
	}
	if (!is_leaving(record))
		lapse(record, INFORM_STATE(WAITING));
	steward_inform_schedule(record, inform_jitter(after_silence));
}

static bool wants_security_traps(const struct steward_filter *filter)
{
	return filter->type == STEWARD_NOTICE_SECURITY ||
	       (filter->generic && filter->number >= STEWARD_TRAP_MKEY &&
		filter->number <= STEWARD_TRAP_SWITCH_PKEY);
}

static void explain_refusal(struct inform_record *record, u16 status)
{
	const struct steward_filter *filter = &record->spec.filter;
	const char *hint = "";

	if (wants_security_traps(filter) && !record->spec.sa_key)
		hint = "; security traps need the SA key";
	else if (filter->lid_begin != STEWARD_ANY_LID ||
		 memchr_inv(filter->gid, 0, sizeof(filter->gid)))
		hint = "; the issuer may be unknown to it, or in no partition of this port";
	steward_error_set(&record->reason, "the SA refused the subscription with status 0x%04x%s",
			  status, hint);
}

static void on_silence(struct inform_record *record)
{
	struct subscription *sub = to_subscription(record);

	if (sub->key_test == KEY_SUSPECT) {
		sub->key_test = KEY_UNDOUBTED;
		steward_error_set(&record->reason,
				  "the SA answers without the SA key but not with it, so the key is refused");
		on_refused(record);
	} else if (sub->key_test == KEY_UNDOUBTED && record->spec.sa_key) {
		sub->key_test = KEY_PROBING;
		steward_inform_schedule(record, 0);
	} else {
		steward_error_set(&record->reason, "the SA does not answer");
		on_unreachable(record);
	}
}

static void subscription_answered(struct inform_record *record, struct steward_xact *xact)
{
	struct subscription *sub = to_subscription(record);

	if (xact->result == -ETIMEDOUT) {
		on_silence(record);
	} else if (steward_sa_absent(xact, &record->reason)) {
		on_unreachable(record);
	} else if (xact->result && xact->result != -EREMOTEIO) {
		steward_xact_explain(xact->result, xact->status, &record->reason);
		on_unreachable(record);
	} else if (sub->key_test == KEY_PROBING) {
		sub->key_test = KEY_SUSPECT;
		steward_inform_schedule(record, 0);
	} else if (xact->result) {
		sub->key_test = KEY_UNDOUBTED;
		explain_refusal(record, xact->status);
		on_refused(record);
	} else {
		sub->key_test = KEY_UNDOUBTED;
		on_accepted(record);
	}
}

/*
 * opa-fm tells a port's subscriptions apart only by trap number, producer and
 * RespTimeValue, and makes no other use of the last. So those that would
 * replace each other there get different ones.
 */
static bool choose_response_time(struct subscription *sub)
{
	const struct steward_filter *filter = &sub->record.spec.filter;
	struct steward_inform_port *inform = sub->record.inform;
	struct inform_record *other;
	unsigned int i;
	u32 taken = 0;

	inform_for_each(other, inform, INFORM_KIND(SUBSCRIBE)) {
		if (inform->port->wire == STEWARD_WIRE_OPA && to_subscription(other)->at_sa &&
		    other->spec.filter.number == filter->number &&
		    other->spec.filter.producer == filter->producer)
			taken |= BIT(to_subscription(other)->response_time);
	}
	for (i = 0; i < STEWARD_RESPONSE_TIMES; i++) {
		sub->response_time = (STEWARD_RESPONSE_TIME + i) % STEWARD_RESPONSE_TIMES;
		if (!(taken & BIT(sub->response_time)))
			return true;
	}
	return false;
}

static void prepare_set(struct inform_record *record, struct steward_xact *xact)
{
	enum steward_wire wire = xact->port->wire;
	u8 *info;

	info = steward_xact_prepare(xact, STEWARD_CLASS_SA, IB_MGMT_METHOD_SET,
				    IB_SA_ATTR_INFORM_INFO, 0, steward_inform_size(wire));
	steward_inform_encode(wire, &record->spec.filter, !is_leaving(record),
			      to_subscription(record)->response_time, info);
	steward_xact_set_key(xact, record->spec.sa_key);
	to_subscription(record)->at_sa = true;
}

static void subscription_step(struct inform_record *record)
{
	struct subscription *sub = to_subscription(record);
	struct steward_xact *xact;

	if (!sub->at_sa && !choose_response_time(sub)) {
		steward_error_set(&record->reason,
				  "an Omni-Path SA keeps at most %u subscriptions with the same trap and producer",
				  STEWARD_RESPONSE_TIMES);
		on_refused(record);
		return;
	}

	xact = steward_inform_sa_xact(record, &record->reason);
	if (!xact) {
		on_unreachable(record);
		return;
	}

	if (sub->key_test == KEY_PROBING)
		steward_sa_prepare_class_port_info(xact);
	else
		prepare_set(record, xact);
	xact->timeout_ms = record->inform->closing ? LEAVE_TIMEOUT_MS : TIMEOUT_MS;
	xact->retries = RETRIES;
	if (steward_inform_submit(record, xact, &record->reason))
		on_unreachable(record);
}

static void start_over(struct inform_record *record, unsigned long delay)
{
	to_subscription(record)->key_test = KEY_UNDOUBTED;
	to_subscription(record)->refusals = 0;
	steward_inform_schedule(record, delay);
}

static void subscription_start(struct inform_record *record)
{
	record->state = INFORM_STATE(STARTING);
	record->reason.text[0] = '\0';
	start_over(record, 0);
}

/* A key that works is not given up for one that has not been tried. */
static void subscription_repeat(struct inform_record *record,
				const struct steward_inform_spec *spec)
{
	if (record->state == INFORM_STATE(ACTIVE))
		return;
	if (spec->sa_key || record->state == INFORM_STATE(REFUSED) || is_leaving(record))
		record->spec.sa_key = spec->sa_key;
	subscription_start(record);
}

static void subscription_upset(struct inform_record *record, const char *reason)
{
	if (record->state == INFORM_STATE(ACTIVE)) {
		steward_error_set(&record->reason, "%s", reason);
		lapse(record, INFORM_STATE(WAITING));
	}
	start_over(record, inform_jitter(after_upset));
}

static void subscription_stop(struct inform_record *record)
{
	if (!to_subscription(record)->at_sa) {
		finish_leaving(record);
		return;
	}
	to_subscription(record)->gap_began = 0;
	record->state = INFORM_STATE(LEAVING);
	record->reason.text[0] = '\0';
	start_over(record, 0);
}

const struct inform_kind steward_inform_subscription = {
	.size = sizeof(struct subscription),
	.ability = IB_STEWARD_ABILITY_SA,
	.method = INFORM_METHOD_REPORT,
	.watches_link = true,
	.start = subscription_start,
	.repeat = subscription_repeat,
	.step = subscription_step,
	.answered = subscription_answered,
	.upset = subscription_upset,
	.stop = subscription_stop,
};

/* opa-fm does not look at the issuer. */
static bool sa_sends_for(struct inform_record *record, const struct steward_record *notice)
{
	struct steward_filter filter = record->spec.filter;

	if (record->inform->port->wire == STEWARD_WIRE_OPA) {
		memset(filter.gid, 0, sizeof(filter.gid));
		filter.lid_begin = STEWARD_ANY_LID;
	}
	return to_subscription(record)->at_sa && steward_filter_match(&filter, notice);
}

/**
 * steward_inform_subscriber - find who wants a notice that the SA has sent
 * @inform: the port
 * @notice: the notice
 * @copies: gets how many Reports the SA sends of it, one for each record there
 *
 * Return: the first subscription that wants it, or NULL.
 */
struct inform_record *steward_inform_subscriber(struct steward_inform_port *inform,
						const struct steward_record *notice,
						unsigned int *copies)
{
	struct inform_record *record, *first = NULL;

	*copies = 0;
	inform_for_each(record, inform, INFORM_KIND(SUBSCRIBE)) {
		*copies += sa_sends_for(record, notice);
		if (!first && !is_leaving(record) &&
		    steward_filter_match(&record->spec.filter, notice))
			first = record;
	}
	return first;
}
