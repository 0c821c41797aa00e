// SPDX-License-Identifier: GPL-2.0-only
/* Reports and congestion-class traps: check, answer, and record each once. */
#include <rdma/ib_smi.h>

#include "core/event.h"
#include "record.h"
#include "seen.h"

/* Longer than a forwarder goes on resending. */
#define RESEND_MEMORY	(120 * HZ)
/* The SA sends its copies together, and resends each for about a second. */
#define COPY_MEMORY	(5 * HZ)

/* opa-fm leaves the SA header out of a Report's length, which cuts as much off the notice. */
#define OPA_FM_SHORTFALL	(IB_MGMT_SA_HDR - IB_MGMT_MAD_HDR)

static const u8 *notice_of(const struct steward_port *port, enum steward_class class,
			   const struct steward_inbound *request)
{
	return request->bytes + steward_framings[port->wire][class].data_offset;
}

/* opa-fm sends IssuerGID back to front, which shows in where the subnet prefix lies. */
static void turn_issuer_gid(struct steward_inform_port *inform)
{
	const u8 *gid = steward_record_bytes(&inform->notice, IB_STEWARD_A_NOTICE_ISSUER_GID);
	u64 prefix = be64_to_cpu(inform->link.gid.global.subnet_prefix);
	union ib_gid turned;

	if (get_unaligned_be64(gid) == prefix || get_unaligned_le64(gid + 8) != prefix)
		return;

	turned.global.subnet_prefix = cpu_to_be64(prefix);
	turned.global.interface_id = cpu_to_be64(get_unaligned_le64(gid));
	steward_record_set_bytes(&inform->notice, IB_STEWARD_A_NOTICE_ISSUER_GID, &turned,
				 sizeof(turned));
}

/* Into the port's one place for a notice, and without its keys. */
struct steward_record *steward_inform_decode(struct steward_inform_port *inform,
					     enum steward_class class,
					     const struct steward_inbound *request)
{
	steward_notice_decode(inform->port->wire, notice_of(inform->port, class, request),
			      &inform->notice);
	steward_record_drop_secrets(&inform->notice);
	if (inform->port->wire == STEWARD_WIRE_OPA)
		turn_issuer_gid(inform);
	return &inform->notice;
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
	struct steward_sighting sighting = {
		.lid = request->from.lid,
		.tid = be64_to_cpu(request->header.tid),
		.bytes = notice_of(inform->port, class, request),
		.len = steward_notice_size(inform->port->wire),
		.repeats = UINT_MAX,
		.lifetime = RESEND_MEMORY,
	};
	int err = steward_seen_add(&inform->seen, &sighting);

	if (err || copies < 2)
		return err;

	/*
	 * Copies are counted off, so that a notice that really happens twice
	 * shows twice. Without memory for that, a duplicate is better than a loss.
	 */
	sighting.tid = ~0ULL;
	sighting.repeats = copies - 1;
	sighting.lifetime = COPY_MEMORY;
	return steward_seen_add(&inform->seen, &sighting) == -EEXIST ? -EEXIST : 0;
}

static void answer(struct steward_port *port, enum steward_class class,
		   const struct steward_inbound *request)
{
	size_t len = steward_notice_size(port->wire);

	if (class == STEWARD_CLASS_SA)
		steward_inbound_answer(port, class, request, IB_MGMT_METHOD_REPORT_RESP, NULL, len);
	else
		steward_inbound_answer(port, class, request, IB_MGMT_METHOD_TRAP_REPRESS,
				       notice_of(port, class, request), len);
}

/* Takes over @request, which has been decoded. */
static void deliver(struct inform_record *record, enum steward_class class,
		    struct steward_inbound *request, unsigned int copies)
{
	struct steward_inform_port *inform = record->inform;
	int err = check_new(inform, class, request, copies);
	bool report = class == STEWARD_CLASS_SA;
	struct steward_record *details;

	if (err == -ENOMEM) {
		atomic64_inc(&inform->overruns);
		steward_inbound_free(request);
		return;
	}
	answer(inform->port, class, request);
	if (err) {
		drop(inform, request, INFORM_COUNT(DUPLICATES));
		return;
	}

	details = steward_inform_event(record, report ? IB_STEWARD_INFORM_EVENT_REPORT :
						IB_STEWARD_INFORM_EVENT_CC_TRAP, NULL);
	steward_record_set(details, IB_STEWARD_A_INFORM_EVENT_FROM_LID, request->from.lid);
	steward_event_record(inform->port, details, &inform->notice);
	record->notices++;
	inform->counts[report ? INFORM_COUNT(REPORTS) : INFORM_COUNT(CC_TRAPS)]++;
	steward_inbound_free(request);
}

static bool from_sm(const struct steward_inform_port *inform, const struct steward_inbound *report)
{
	return inform->link.attr.sm_lid && report->from.lid == inform->link.attr.sm_lid;
}

/* Takes over a Report from a source of @record, the one last decoded. */
void steward_inform_accept(struct inform_record *record, struct steward_inbound *report)
{
	deliver(record, STEWARD_CLASS_SA, report, 1);
}

/* Takes over a well-formed Report that no record wants. Only the SM is spared its retries. */
void steward_inform_reject(struct steward_inform_port *inform, struct steward_inbound *report)
{
	if (from_sm(inform, report)) {
		answer(inform->port, STEWARD_CLASS_SA, report);
		drop(inform, report, INFORM_COUNT(UNMATCHED));
	} else {
		drop(inform, report, INFORM_COUNT(UNSOLICITED));
	}
}

static void receive_report(struct steward_port *port, struct steward_inbound *report)
{
	struct steward_inform_port *inform = port->inform;
	const struct steward_record *notice;
	struct inform_record *record = NULL;
	unsigned int copies;

	if (!well_formed(port, STEWARD_CLASS_SA, report)) {
		drop(inform, report, INFORM_COUNT(MALFORMED));
		return;
	}

	notice = steward_inform_decode(inform, STEWARD_CLASS_SA, report);
	if (from_sm(inform, report))
		record = steward_inform_subscriber(inform, notice, &copies);
	if (record)
		deliver(record, STEWARD_CLASS_SA, report, copies);
	else if (!steward_inform_collect(inform, report))
		steward_inform_reject(inform, report);
}

static void receive_cc_trap(struct steward_port *port, struct steward_inbound *trap)
{
	struct steward_inform_port *inform = port->inform;
	struct inform_record *record;

	if (!well_formed(port, STEWARD_CLASS_CC, trap)) {
		drop(inform, trap, INFORM_COUNT(MALFORMED));
		return;
	}

	/* Where the key lies in a trap of another kind is not known. */
	steward_record_unset(steward_inform_decode(inform, STEWARD_CLASS_CC, trap),
			     IB_STEWARD_A_NOTICE_DATA);
	inform_for_each(record, inform, INFORM_KIND(LISTEN_CC)) {
		deliver(record, STEWARD_CLASS_CC, trap, 1);
		return;
	}
	drop(inform, trap, INFORM_COUNT(UNSOLICITED));
}

const struct inform_kind steward_inform_cc_listener = {
	.size = sizeof(struct inform_record),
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
