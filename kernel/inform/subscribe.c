// SPDX-License-Identifier: GPL-2.0-only
/*
 * Subscriptions at the SA. Setting the same InformInfo twice leaves one record
 * there, so the cure for every doubt is to set it again. An SM can restart, or
 * drop a record, without a sign; so that is also done now and then, after asking
 * whether the record was still there.
 */
#include <rdma/ib_sa.h>

#include "core/sa.h"
#include "entry.h"

#define TIMEOUT_MS		500
#define LEAVE_TIMEOUT_MS	100
#define RETRIES			2
/* An overloaded SA, or one that has not found the issuer yet, may refuse in error. */
#define QUICK_REFUSALS		4

/* A round of tries and a pause fit within 5 s. */
#define MIN_PAUSE_MS		500
#define MAX_PAUSE_MS		2000
#define MIN_REFRESH_MS		60000
#define MAX_REFRESH_MS		118000

/**
 * enum sa_request - what a subscription asks of the SA
 * @REQUEST_SET: to subscribe or, when leaving, to unsubscribe
 * @REQUEST_WITHDRAW: to unsubscribe on the service level that it used before
 * @REQUEST_PROBE: anything, without the key. OpenSM ignores a wrong key, which
 *		   is told from its absence by an answer between two silent rounds.
 * @REQUEST_COUNT: for its records, after a Set that has put it in force
 * @REQUEST_CHECK: the same, before a Set that refreshes it
 */
enum sa_request {
	REQUEST_SET,
	REQUEST_WITHDRAW,
	REQUEST_PROBE,
	REQUEST_COUNT,
	REQUEST_CHECK,
};

/**
 * struct subscription - a subscribe entry
 * @entry: its head
 * @request: the one in flight, or else the next
 * @at_sa: the SA may have it
 * @response_time: part of its identity there; only counts while @at_sa
 * @sa: where the last Set went, or zeros
 * @records: how many the SA listed for it, when it last answered
 * @fewest_records: the least that it has listed since the port got its LID, or 0
 * @refusals: since it was last accepted or the link changed
 * @key_suspect: the SA has just answered without the key
 * @accepted_ms: when the SA last accepted it
 * @gap_began_ms: when it ceased to be active, or 0 if it is active or never was
 * @gap_reason: why
 */
struct subscription {
	struct inform_entry entry;
	enum sa_request request;
	bool at_sa;
	u8 response_time;
	struct steward_addr sa;
	unsigned int records;
	unsigned int fewest_records;
	unsigned int refusals;
	bool key_suspect;
	u64 accepted_ms;
	u64 gap_began_ms;
	struct steward_error gap_reason;
};

static struct subscription *to_subscription(struct inform_entry *entry)
{
	return container_of(entry, struct subscription, entry);
}

static bool is_leaving(const struct inform_entry *entry)
{
	return entry->state == IB_STEWARD_INFORM_STATE_LEAVING;
}

static u32 pause_ms(void)
{
	return steward_jitter_ms(MIN_PAUSE_MS, MAX_PAUSE_MS);
}

static u32 refresh_ms(void)
{
	return steward_jitter_ms(MIN_REFRESH_MS, MAX_REFRESH_MS);
}

static void ask_later(struct inform_entry *entry, enum sa_request request, u32 delay_ms)
{
	to_subscription(entry)->request = request;
	steward_inform_schedule(entry, delay_ms);
}

static void note(struct inform_entry *entry, enum ib_steward_inform_event kind, const char *reason)
{
	steward_inform_event(entry, &(struct inform_event){ .kind = kind, .reason = reason });
}

/* For the reason that the entry holds. */
static void lapse(struct inform_entry *entry, enum ib_steward_inform_state state)
{
	struct subscription *sub = to_subscription(entry);

	if (entry->state == IB_STEWARD_INFORM_STATE_ACTIVE) {
		sub->gap_began_ms = steward_now_ms();
		sub->gap_reason = entry->reason;
	}
	entry->state = state;
}

static void finish_leaving(struct inform_entry *entry)
{
	note(entry, IB_STEWARD_INFORM_EVENT_UNSUBSCRIBED, NULL);
	steward_inform_free(entry);
}

static void note_gap(struct subscription *sub)
{
	const struct inform_event event = {
		.kind = IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_GAP,
		.reason = sub->gap_reason.text,
		.gap_ms = steward_now_ms() - sub->gap_began_ms,
	};

	steward_inform_event(&sub->entry, &event);
	sub->entry.inform->counts[IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTION_GAPS]++;
	sub->gap_began_ms = 0;
}

static void on_accepted(struct inform_entry *entry)
{
	struct subscription *sub = to_subscription(entry);

	if (is_leaving(entry)) {
		finish_leaving(entry);
		return;
	}
	sub->accepted_ms = steward_now_ms();
	sub->refusals = 0;
	if (entry->state == IB_STEWARD_INFORM_STATE_ACTIVE) {
		ask_later(entry, REQUEST_CHECK, refresh_ms());
		return;
	}

	if (sub->gap_began_ms)
		note_gap(sub);
	else
		note(entry, IB_STEWARD_INFORM_EVENT_SUBSCRIBED, NULL);
	entry->state = IB_STEWARD_INFORM_STATE_ACTIVE;
	ask_later(entry, REQUEST_COUNT, 0);
}

/* The SA refuses to remove what it does not have, which is as good. */
static void on_refused(struct inform_entry *entry)
{
	struct subscription *sub = to_subscription(entry);

	if (is_leaving(entry)) {
		finish_leaving(entry);
		return;
	}
	if (entry->state != IB_STEWARD_INFORM_STATE_REFUSED) {
		note(entry, IB_STEWARD_INFORM_EVENT_SUBSCRIPTION_REFUSED, entry->reason.text);
		steward_port_log(warn, entry->inform->port, "subscription %u: %s", entry->id,
				 entry->reason.text);
	}
	lapse(entry, IB_STEWARD_INFORM_STATE_REFUSED);
	/* One that was accepted earlier may still be there. */
	sub->at_sa = sub->gap_began_ms;
	ask_later(entry, REQUEST_SET,
		  sub->refusals < QUICK_REFUSALS ?
		  steward_backoff_ms(pause_ms(), MIN_REFRESH_MS, sub->refusals++) : refresh_ms());
}

static void on_unreachable(struct inform_entry *entry)
{
	to_subscription(entry)->key_suspect = false;
	if (entry->inform->closing) {
		steward_inform_free(entry);
		return;
	}
	if (!is_leaving(entry))
		lapse(entry, IB_STEWARD_INFORM_STATE_WAITING);
	ask_later(entry, REQUEST_SET, pause_ms());
}

static bool wants_security_traps(const struct steward_filter *filter)
{
	return filter->type == STEWARD_NOTICE_SECURITY ||
	       (filter->generic && filter->number >= STEWARD_TRAP_MKEY &&
		filter->number <= STEWARD_TRAP_SWITCH_PKEY);
}

static void explain_refusal(struct inform_entry *entry, u16 status)
{
	const struct steward_filter *filter = &entry->spec.filter;
	const char *hint = "";

	if (wants_security_traps(filter) && !entry->spec.sa_key)
		hint = "; security traps need the SA key";
	else if (filter->lid_begin != STEWARD_ANY_LID || steward_filter_has_gid(filter))
		hint = "; the issuer may be unknown to it, or in no partition of this port";
	steward_error_set(&entry->reason, "the SA refused the subscription with status 0x%04x%s",
			  status, hint);
}

static void on_silence(struct inform_entry *entry, bool key_suspect)
{
	if (key_suspect) {
		steward_error_set(&entry->reason,
				  "the SA answers without the SA key but not with it, so the key is refused");
		on_refused(entry);
	} else if (to_subscription(entry)->request == REQUEST_SET && entry->spec.sa_key) {
		ask_later(entry, REQUEST_PROBE, 0);
	} else {
		steward_error_set(&entry->reason, "the SA does not answer");
		on_unreachable(entry);
	}
}

static void on_set_or_probe(struct inform_entry *entry, struct steward_xact *xact)
{
	struct subscription *sub = to_subscription(entry);
	bool key_suspect = sub->key_suspect;

	sub->key_suspect = false;
	if (xact->result == -ETIMEDOUT) {
		on_silence(entry, key_suspect);
	} else if (steward_sa_absent(xact, &entry->reason)) {
		on_unreachable(entry);
	} else if (xact->result && xact->result != -EREMOTEIO) {
		steward_xact_explain(xact->result, xact->status, &entry->reason);
		on_unreachable(entry);
	} else if (sub->request == REQUEST_PROBE) {
		sub->key_suspect = true;
		ask_later(entry, REQUEST_SET, 0);
	} else if (xact->result) {
		explain_refusal(entry, xact->status);
		on_refused(entry);
	} else {
		on_accepted(entry);
	}
}

struct tally {
	const struct subscription *sub;
	unsigned int records;
};

static int tally_record(const u8 *record, void *context)
{
	struct tally *tally = context;
	const struct inform_entry *entry = &tally->sub->entry;

	tally->records += steward_inform_record_is(entry->inform->port->wire, record,
						   &entry->spec.filter, tally->sub->response_time);
	return 0;
}

/* Only an SA that has listed the subscription before is believed when it does not. */
static void on_records(struct inform_entry *entry, struct steward_xact *xact)
{
	struct subscription *sub = to_subscription(entry);
	size_t size = steward_inform_record_size(xact->port->wire);
	struct tally tally = { .sub = sub };

	if (xact->result || steward_sa_read_table(xact, size, tally_record, &tally))
		return;

	if (sub->request == REQUEST_CHECK && sub->records && !tally.records) {
		steward_error_set(&entry->reason, "the SA had lost the subscription");
		lapse(entry, IB_STEWARD_INFORM_STATE_WAITING);
		sub->gap_began_ms = sub->accepted_ms;
	}
	sub->records = tally.records;
	sub->fewest_records = min_not_zero(sub->fewest_records, sub->records);
}

static void subscription_answered(struct inform_entry *entry, struct steward_xact *xact)
{
	struct subscription *sub = to_subscription(entry);

	switch (sub->request) {
	case REQUEST_WITHDRAW:
		/* Silence will do: the old service level may lead nowhere now. */
		sub->sa.lid = 0;
		ask_later(entry, REQUEST_SET, 0);
		break;
	case REQUEST_COUNT:
		on_records(entry, xact);
		ask_later(entry, REQUEST_CHECK, refresh_ms());
		break;
	case REQUEST_CHECK:
		on_records(entry, xact);
		ask_later(entry, REQUEST_SET, 0);
		break;
	default:
		on_set_or_probe(entry, xact);
	}
}

/*
 * opa-fm tells a port's subscriptions apart only by trap number, producer and
 * RespTimeValue, and makes no other use of the last. So those that would
 * replace each other there get different ones.
 */
static bool choose_response_time(struct subscription *sub)
{
	const struct steward_filter *filter = &sub->entry.spec.filter;
	struct steward_inform_port *inform = sub->entry.inform;
	struct inform_entry *other;
	unsigned int i;
	u32 taken = 0;

	inform_for_each(other, inform, IB_STEWARD_INFORM_KIND_SUBSCRIBE) {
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

static void prepare_set(struct inform_entry *entry, struct steward_xact *xact, bool subscribe)
{
	enum steward_wire wire = xact->port->wire;
	u8 *info;

	info = steward_xact_prepare(xact, STEWARD_CLASS_SA, IB_MGMT_METHOD_SET,
				    IB_SA_ATTR_INFORM_INFO, 0, steward_inform_size(wire));
	steward_inform_encode(wire, &entry->spec.filter, subscribe,
			      to_subscription(entry)->response_time, info);
	steward_xact_set_key(xact, entry->spec.sa_key);
}

static void prepare_records(struct inform_entry *entry, struct steward_xact *xact)
{
	const struct steward_link *link = inform_link(entry);
	enum steward_wire wire = xact->port->wire;
	u8 *record;

	record = steward_sa_prepare_query(xact, IB_SA_METHOD_GET_TABLE, IB_SA_ATTR_INFORM_INFO_REC,
					  STEWARD_INFORM_RECORD_BY_SUBSCRIBER,
					  steward_inform_record_size(wire));
	steward_inform_record_select(wire, link->gid.raw, link->attr.lid, record);
}

static void prepare_request(struct inform_entry *entry, struct steward_xact *xact)
{
	struct subscription *sub = to_subscription(entry);

	/* To OpenSM, the same InformInfo on another service level is a second subscription. */
	if (sub->request == REQUEST_SET && sub->at_sa && sub->sa.lid == xact->to.lid &&
	    sub->sa.sl != xact->to.sl)
		sub->request = REQUEST_WITHDRAW;

	switch (sub->request) {
	case REQUEST_SET:
		sub->at_sa = true;
		sub->sa = xact->to;
		prepare_set(entry, xact, !is_leaving(entry));
		break;
	case REQUEST_WITHDRAW:
		steward_xact_address(xact, &sub->sa);
		prepare_set(entry, xact, false);
		break;
	case REQUEST_PROBE:
		steward_sa_prepare_class_port_info(xact);
		break;
	case REQUEST_COUNT:
	case REQUEST_CHECK:
		prepare_records(entry, xact);
		break;
	}
}

static void subscription_step(struct inform_entry *entry)
{
	struct subscription *sub = to_subscription(entry);
	struct steward_xact *xact;

	if (!sub->at_sa && !choose_response_time(sub)) {
		steward_error_set(&entry->reason,
				  "an Omni-Path SA keeps at most %u subscriptions with the same trap and producer",
				  STEWARD_RESPONSE_TIMES);
		on_refused(entry);
		return;
	}

	xact = steward_inform_sa_xact(entry, &entry->reason);
	if (!xact) {
		on_unreachable(entry);
		return;
	}

	prepare_request(entry, xact);
	xact->urgent = entry->inform->closing;
	xact->timeout_ms = entry->inform->closing ? LEAVE_TIMEOUT_MS : TIMEOUT_MS;
	xact->retries = RETRIES;
	if (steward_inform_submit(entry, xact, &entry->reason))
		on_unreachable(entry);
}

static void start_over(struct inform_entry *entry, u32 delay_ms)
{
	to_subscription(entry)->key_suspect = false;
	to_subscription(entry)->refusals = 0;
	ask_later(entry, REQUEST_SET, delay_ms);
}

static void subscription_start(struct inform_entry *entry)
{
	entry->state = IB_STEWARD_INFORM_STATE_STARTING;
	entry->reason.text[0] = '\0';
	start_over(entry, 0);
}

/* A key that works is not given up for one that has not been tried. */
static void subscription_repeat(struct inform_entry *entry,
				const struct steward_inform_spec *spec)
{
	if (entry->state == IB_STEWARD_INFORM_STATE_ACTIVE)
		return;
	if (spec->sa_key || entry->state == IB_STEWARD_INFORM_STATE_REFUSED || is_leaving(entry))
		entry->spec.sa_key = spec->sa_key;
	subscription_start(entry);
}

static const char *describe_change(unsigned int changes)
{
	if (changes & (STEWARD_LINK_DOWN | STEWARD_LINK_ACTIVE))
		return "the link went down";
	if (changes & STEWARD_LINK_LID)
		return "the port's LID changed";
	if (changes & STEWARD_LINK_SM)
		return "the subnet manager changed";
	if (changes & STEWARD_LINK_REREGISTER)
		return "the subnet manager asked its clients to register again";
	return "the port's partitions changed";
}

static void subscription_link_changed(struct inform_entry *entry, unsigned int changes)
{
	if (changes & STEWARD_LINK_LID)
		to_subscription(entry)->fewest_records = 0;
	if (entry->state == IB_STEWARD_INFORM_STATE_ACTIVE) {
		steward_error_set(&entry->reason, "%s", describe_change(changes));
		lapse(entry, IB_STEWARD_INFORM_STATE_WAITING);
	}
	start_over(entry, inform_link_change_pause_ms());
}

static void subscription_stop(struct inform_entry *entry)
{
	if (!to_subscription(entry)->at_sa) {
		finish_leaving(entry);
		return;
	}
	to_subscription(entry)->gap_began_ms = 0;
	entry->state = IB_STEWARD_INFORM_STATE_LEAVING;
	entry->reason.text[0] = '\0';
	start_over(entry, 0);
}

const struct inform_kind steward_inform_subscription = {
	.size = sizeof(struct subscription),
	.ability = IB_STEWARD_ABILITY_SA,
	.method = INFORM_METHOD_REPORT,
	.start = subscription_start,
	.repeat = subscription_repeat,
	.step = subscription_step,
	.answered = subscription_answered,
	.link_changed = subscription_link_changed,
	.stop = subscription_stop,
};

/* opa-fm does not look at the issuer. */
static bool sa_sends_for(struct inform_entry *entry, const struct steward_record *notice)
{
	struct steward_filter filter = entry->spec.filter;

	if (entry->inform->port->wire == STEWARD_WIRE_OPA) {
		memset(filter.gid, 0, sizeof(filter.gid));
		filter.lid_begin = STEWARD_ANY_LID;
	}
	return to_subscription(entry)->at_sa && steward_filter_match(&filter, notice);
}

/*
 * OpenSM also tells records apart by the P_Key index on which it received them.
 * When that changes, the old record can no longer be named, and goes on sending.
 * Those that were listed from the start are for earlier LIDs, and send elsewhere.
 */
static unsigned int live_records(const struct subscription *sub)
{
	return sub->fewest_records && sub->records ? 1 + sub->records - sub->fewest_records : 1;
}

/*
 * The first subscription that wants a notice which the SA has sent, or NULL.
 * @copies gets how many Reports the SA sends of it, one for each record there.
 */
struct inform_entry *steward_inform_subscriber(struct steward_inform_port *inform,
					       const struct steward_record *notice,
					       unsigned int *copies)
{
	struct inform_entry *entry, *first = NULL;

	*copies = 0;
	inform_for_each(entry, inform, IB_STEWARD_INFORM_KIND_SUBSCRIBE) {
		if (sa_sends_for(entry, notice))
			*copies += live_records(to_subscription(entry));
		if (!first && !is_leaving(entry) &&
		    steward_filter_match(&entry->spec.filter, notice))
			first = entry;
	}
	return first;
}
