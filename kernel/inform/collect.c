// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accepting Reports from other ports. A Report names its source by GUID, and
 * must come from that port's LID. The SA is asked only when that is not the LID
 * last known, so a burst costs it nothing.
 */
#include <linux/bsearch.h>
#include <linux/sort.h>

#include "core/sa.h"
#include "record.h"

/* How long the SA's word about a source stands against a sender who contradicts it. */
#define VERDICT_LIFETIME	HZ

/**
 * struct collection - a collect record
 * @record: its head
 * @parked: Reports from an unexpected LID, oldest first
 * @asked: the source that the SA was last asked about
 * @verdict_ends: until when that answer stands; 0 while there is none
 */
struct collection {
	struct inform_record record;
	struct list_head parked;
	struct steward_source *asked;
	u64 verdict_ends;
};

static struct collection *to_collection(struct inform_record *record)
{
	return container_of(record, struct collection, record);
}

static int compare_sources(const void *a, const void *b)
{
	const struct steward_source *left = a, *right = b;

	return (left->guid > right->guid) - (left->guid < right->guid);
}

/* Checks the sources of @spec, and leaves them in order of GUID, each once. */
int steward_inform_sort_sources(struct steward_inform_spec *spec, enum steward_wire wire,
				struct steward_error *error)
{
	struct steward_source *sources = spec->sources;
	u32 i, kept = 0;

	if (!spec->source_count)
		return steward_fail(error, -EINVAL, "collecting needs at least one source");

	sort(sources, spec->source_count, sizeof(*sources), compare_sources, NULL);
	for (i = 0; i < spec->source_count; i++) {
		if (!sources[i].guid)
			return steward_fail(error, -EINVAL, "a source has no GUID");
		if (sources[i].lid > steward_wire_max_lid(wire))
			return steward_fail(error, -ERANGE, "no port on this fabric has LID %u",
					    sources[i].lid);
		if (!kept || sources[i].guid != sources[kept - 1].guid)
			sources[kept++] = sources[i];
	}
	spec->source_count = kept;
	return 0;
}

/* Of the Report that was decoded last. */
static u64 sender_guid(struct steward_inform_port *inform, const struct steward_inbound *report)
{
	enum steward_wire wire = inform->port->wire;
	const u8 *issuer = steward_record_bytes(&inform->notice, IB_STEWARD_A_NOTICE_ISSUER_GID);
	const u8 *sender = report->bytes + steward_framings[wire][STEWARD_CLASS_SA].data_offset +
			   steward_notice_size(wire);

	return get_unaligned_be64(sender) ?:
	       get_unaligned_be64(issuer + offsetof(union ib_gid, global.interface_id));
}

static struct steward_source *source_of(struct inform_record *record,
					const struct steward_inbound *report)
{
	const struct steward_source wanted = { .guid = sender_guid(record->inform, report) };

	return bsearch(&wanted, record->spec.sources, record->spec.source_count, sizeof(wanted),
		       compare_sources);
}

static bool sent_by(const struct steward_inbound *report, const struct steward_source *source)
{
	return source && source->lid && source->lid == report->from.lid;
}

static void park(struct inform_record *record, struct steward_inbound *report)
{
	struct steward_inform_port *inform = record->inform;

	if (inform->parked == STEWARD_INBOUND_BACKLOG) {
		atomic64_inc(&inform->overruns);
		steward_inbound_free(report);
		return;
	}
	inform->parked++;
	list_add_tail(&report->node, &to_collection(record)->parked);
	if (!record->xact && !record->scheduled)
		steward_inform_schedule(record, 0);
}

static struct steward_inbound *unpark(struct inform_record *record, struct steward_inbound *report)
{
	record->inform->parked--;
	list_del(&report->node);
	return report;
}

/* Takes over @report, the one last decoded, if it names a source of some record. */
bool steward_inform_collect(struct steward_inform_port *inform, struct steward_inbound *report)
{
	struct inform_record *record, *doubting = NULL;

	inform_for_each(record, inform, INFORM_KIND(COLLECT)) {
		const struct steward_source *source = source_of(record, report);

		if (sent_by(report, source)) {
			steward_inform_accept(record, report);
			return true;
		}
		if (source && !doubting)
			doubting = record;
	}
	if (doubting)
		park(doubting, report);
	return doubting;
}

/* Their senders will try again. */
static void reject_parked(struct inform_record *record)
{
	struct steward_inbound *report, *next;

	list_for_each_entry_safe(report, next, &to_collection(record)->parked, node)
		steward_inform_reject(record->inform, unpark(record, report));
}

static void look_up(struct inform_record *record, struct steward_source *source)
{
	struct steward_xact *xact = steward_inform_sa_xact(record, NULL);

	to_collection(record)->asked = source;
	to_collection(record)->verdict_ends = 0;
	if (xact)
		steward_sa_prepare_node(xact, 0, source->guid);
	if (!xact || steward_inform_submit(record, xact, NULL))
		reject_parked(record);
}

static void collection_step(struct inform_record *record)
{
	struct collection *collection = to_collection(record);
	struct steward_inform_port *inform = record->inform;
	struct steward_inbound *report, *next;

	list_for_each_entry_safe(report, next, &collection->parked, node) {
		struct steward_source *source;

		steward_inform_decode(inform, STEWARD_CLASS_SA, report);
		/* It may name none by now: decoding depends on the subnet prefix. */
		source = source_of(record, report);
		if (sent_by(report, source)) {
			steward_inform_accept(record, unpark(record, report));
		} else if (!source || (source == collection->asked &&
				       time_is_after_jiffies64(collection->verdict_ends))) {
			steward_inform_reject(inform, unpark(record, report));
		} else {
			look_up(record, source);
			return;
		}
	}
}

static void collection_answered(struct inform_record *record, struct steward_xact *xact)
{
	struct collection *collection = to_collection(record);
	struct steward_node node;
	int err;

	err = steward_sa_read_node(xact, &node);
	if (err && err != -ENOENT) {
		reject_parked(record);
		return;
	}
	collection->asked->lid = err ? 0 : node.lid;
	collection->verdict_ends = get_jiffies_64() + VERDICT_LIFETIME;
	collection_step(record);
}

static void collection_start(struct inform_record *record)
{
	INIT_LIST_HEAD(&to_collection(record)->parked);
}

const struct inform_kind steward_inform_collection = {
	.size = sizeof(struct collection),
	.ability = IB_STEWARD_ABILITY_SA,
	.method = INFORM_METHOD_REPORT,
	.start = collection_start,
	.step = collection_step,
	.answered = collection_answered,
	.release = reject_parked,
};
