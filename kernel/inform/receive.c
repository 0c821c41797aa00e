// SPDX-License-Identifier: GPL-2.0-only
/* Reports and congestion-class traps: check, answer, and record each once. */
#include <rdma/ib_smi.h>

#include "entry.h"
#include "recent.h"

/* Longer than a forwarder goes on resending. */
#define RESEND_MEMORY_MS	120000
/* The SA sends its copies together, and resends each for about a second. */
#define COPY_MEMORY_MS		5000

/* opa-fm leaves the SA header out of a Report's length, which cuts as much off the notice. */
#define OPA_FM_SHORTFALL	(IB_MGMT_SA_HDR - IB_MGMT_MAD_HDR)

static const u8 *notice_of(const struct steward_port *port, enum steward_class class,
			   const struct steward_inbound *request)
{
	return request->bytes + steward_framings[port->wire][class].data_offset;
}

/* opa-fm sends IssuerGID back to front, which shows in where the subnet prefix lies. */
static void turn_issuer_gid(struct steward_port *port, struct steward_record *notice)
{
	const u8 *gid = steward_record_bytes(notice, IB_STEWARD_A_NOTICE_ISSUER_GID);
	u64 prefix = be64_to_cpu(steward_link_last(port)->gid.global.subnet_prefix);
	union ib_gid turned;

	if (get_unaligned_be64(gid) == prefix || get_unaligned_le64(gid + 8) != prefix)
		return;

	turned.global.subnet_prefix = cpu_to_be64(prefix);
	turned.global.interface_id = cpu_to_be64(get_unaligned_le64(gid));
	steward_record_set_bytes(notice, IB_STEWARD_A_NOTICE_ISSUER_GID, &turned, sizeof(turned));
}

/* Without its keys. */
void steward_inform_decode(struct steward_port *port, enum steward_class class,
			   const struct steward_inbound *request, struct steward_record *notice)
{
	steward_notice_decode(port->wire, notice_of(port, class, request), notice);
	steward_record_drop_secrets(notice);
	if (port->wire == STEWARD_WIRE_OPA)
		turn_issuer_gid(port, notice);
}

static bool well_formed(const struct steward_port *port, enum steward_class class,
			const struct steward_inbound *request)
{
	const struct steward_framing *framing = &steward_framings[port->wire][class];
	size_t least = framing->data_offset + steward_notice_size(port->wire);

	if (port->wire == STEWARD_WIRE_OPA)
		least -= OPA_FM_SHORTFALL;
	return request->header.base_version == framing->base_version &&
	       request->header.attr_id == IB_SMP_ATTR_NOTICE && request->len >= least;
}

static void drop(struct steward_inform_port *inform, struct steward_inbound *request,
		 unsigned int count)
{
	inform->counts[count]++;
	steward_inbound_free(request);
}

/* Returns 0 for a new notice, of which the sender has sent @copies, or -EEXIST or -ENOMEM. */
static int check_new(struct steward_inform_port *inform, enum steward_class class,
		     const struct steward_inbound *request, unsigned int copies)
{
	struct steward_recent_request key = {
		.lid = request->from.lid,
		.tid = be64_to_cpu(request->header.tid),
		.bytes = notice_of(inform->port, class, request),
		.len = steward_notice_size(inform->port->wire),
		.repeats = UINT_MAX,
		.lifetime_ms = RESEND_MEMORY_MS,
	};
	int err = steward_recent_add(&inform->recent, &key);

	if (err || copies < 2)
		return err;

	/*
	 * Copies are counted off, so that a notice that really happens twice
	 * shows twice. Without memory for that, a duplicate is better than a loss.
	 */
	key.tid = ~0ULL;
	key.repeats = copies - 1;
	key.lifetime_ms = COPY_MEMORY_MS;
	return steward_recent_add(&inform->recent, &key) == -EEXIST ? -EEXIST : 0;
}

static void answer(struct steward_port *port, enum steward_class class,
		   const struct steward_inbound *request, bool health)
{
	static const u8 ordered[STEWARD_NOTICE_MAX_SIZE] = STEWARD_HEALTH_ORDERED;
	size_t len = steward_notice_size(port->wire);

	if (class == STEWARD_CLASS_SA)
		steward_inbound_answer(port, class, request, IB_MGMT_METHOD_REPORT_RESP,
				       health ? ordered : NULL, len);
	else
		steward_inbound_answer(port, class, request, IB_MGMT_METHOD_TRAP_REPRESS,
				       notice_of(port, class, request), len);
}

/* Answers @request. If its notice is no new one, also frees it and returns false. */
static bool acknowledge(struct steward_inform_port *inform, enum steward_class class,
			struct steward_inbound *request, unsigned int copies, bool health)
{
	int err = check_new(inform, class, request, copies);

	if (err == -ENOMEM) {
		atomic64_inc(&inform->overruns);
		steward_inbound_free(request);
		return false;
	}
	answer(inform->port, class, request, health);
	if (err)
		drop(inform, request, IB_STEWARD_A_INFORM_COUNTS_DUPLICATES);
	return !err;
}

/* Takes over @request, of which @notice has been decoded. */
static void deliver(struct inform_entry *entry, enum steward_class class,
		    struct steward_inbound *request, const struct steward_record *notice,
		    unsigned int copies)
{
	bool report = class == STEWARD_CLASS_SA;
	bool health = report && steward_notice_is_health(notice);
	const struct inform_event event = {
		.kind = report ? IB_STEWARD_INFORM_EVENT_REPORT : IB_STEWARD_INFORM_EVENT_CC_TRAP,
		.from_lid = request->from.lid,
		.notice = notice,
	};

	if (!acknowledge(entry->inform, class, request, copies, health))
		return;
	if (!health)
		steward_inform_event(entry, &event);
	else if (!steward_inform_note_health_report(entry, request, notice))
		goto free;
	entry->notices++;
	entry->inform->counts[report ? IB_STEWARD_A_INFORM_COUNTS_REPORTS :
				       IB_STEWARD_A_INFORM_COUNTS_CC_TRAPS]++;
free:
	steward_inbound_free(request);
}

static bool from_sm(const struct steward_inform_port *inform, const struct steward_inbound *report)
{
	u32 sm_lid = steward_link_last(inform->port)->attr.sm_lid;

	return sm_lid && report->from.lid == sm_lid;
}

/* Takes over a Report from a source of @entry. */
void steward_inform_accept(struct inform_entry *entry, struct steward_inbound *report,
			   const struct steward_record *notice)
{
	deliver(entry, STEWARD_CLASS_SA, report, notice, 1);
}

static noinline_for_stack bool is_health(struct steward_port *port,
					 const struct steward_inbound *report)
{
	struct steward_record notice;

	steward_inform_decode(port, STEWARD_CLASS_SA, report, &notice);
	return steward_notice_is_health(&notice);
}

/*
 * Takes over a well-formed Report that no entry wants. Only the SM is spared its
 * retries, and not the module that reports health from the same port.
 */
void steward_inform_reject(struct steward_inform_port *inform, struct steward_inbound *report)
{
	if (from_sm(inform, report) && !is_health(inform->port, report)) {
		answer(inform->port, STEWARD_CLASS_SA, report, false);
		drop(inform, report, IB_STEWARD_A_INFORM_COUNTS_UNMATCHED);
	} else {
		drop(inform, report, IB_STEWARD_A_INFORM_COUNTS_UNSOLICITED);
	}
}

static void receive_report(struct steward_port *port, struct steward_inbound *report)
{
	struct steward_inform_port *inform = port->inform;
	struct inform_entry *entry = NULL;
	struct steward_record notice;
	unsigned int copies;

	if (!well_formed(port, STEWARD_CLASS_SA, report)) {
		drop(inform, report, IB_STEWARD_A_INFORM_COUNTS_MALFORMED);
		return;
	}

	steward_inform_decode(port, STEWARD_CLASS_SA, report, &notice);
	if (from_sm(inform, report))
		entry = steward_inform_subscriber(inform, &notice, &copies);
	if (entry)
		deliver(entry, STEWARD_CLASS_SA, report, &notice, copies);
	else if (!steward_inform_collect(inform, report, &notice))
		steward_inform_reject(inform, report);
}

static void receive_cc_trap(struct steward_port *port, struct steward_inbound *trap)
{
	struct steward_inform_port *inform = port->inform;
	struct steward_record notice;
	struct inform_entry *entry;

	if (!well_formed(port, STEWARD_CLASS_CC, trap)) {
		drop(inform, trap, IB_STEWARD_A_INFORM_COUNTS_MALFORMED);
		return;
	}

	steward_inform_decode(port, STEWARD_CLASS_CC, trap, &notice);
	/* Where the key lies in a trap of another kind is not known. */
	steward_record_unset(&notice, IB_STEWARD_A_NOTICE_DATA);
	inform_for_each(entry, inform, IB_STEWARD_INFORM_KIND_LISTEN_CC) {
		deliver(entry, STEWARD_CLASS_CC, trap, &notice, 1);
		return;
	}
	drop(inform, trap, IB_STEWARD_A_INFORM_COUNTS_UNSOLICITED);
}

const struct inform_kind steward_inform_cc_listener = {
	.size = sizeof(struct inform_entry),
	.ability = IB_STEWARD_ABILITY_CC,
	.method = INFORM_METHOD_CC_TRAP,
};

const struct steward_method steward_inform_methods[INFORM_METHODS] = {
	[INFORM_METHOD_REPORT] = {
		.class = STEWARD_CLASS_SA,
		.number = IB_MGMT_METHOD_REPORT,
		.name = "SA Report",
		.receive = receive_report,
	},
	[INFORM_METHOD_CC_TRAP] = {
		.class = STEWARD_CLASS_CC,
		.number = IB_MGMT_METHOD_TRAP,
		.name = "congestion control Trap",
		.receive = receive_cc_trap,
	},
};
