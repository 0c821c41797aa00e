// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accepting Reports from other ports. A Report names its source by GUID, and
 * must come from that port's LID. The SA is asked only when that is not the LID
 * last known, so a burst costs it nothing.
 */
#include <linux/bsearch.h>
#include <linux/sort.h>

#include "core/sa.h"
#include "entry.h"

/* How long the SA's word about a source stands against a sender who contradicts it. */
#define ANSWER_LIFETIME_MS	1000

/**
 * struct collection - a collect entry
 * @entry: its head
 * @parked: Reports from an unexpected LID, oldest first
 * @asked: the source that the SA was last asked about
 * @answer_ends_ms: until when that answer stands; 0 while there is none
 */
struct collection {
	struct inform_entry entry;
	struct list_head parked;
	struct steward_source *asked;
	u64 answer_ends_ms;
};

static struct collection *to_collection(struct inform_entry *entry)
{
	return container_of(entry, struct collection, entry);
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

static u64 sender_guid(enum steward_wire wire, const struct steward_inbound *report,
		       const struct steward_record *notice)
{
	const u8 *issuer = steward_record_bytes(notice, IB_STEWARD_A_NOTICE_ISSUER_GID);
	const u8 *sender = report->bytes + steward_framings[wire][STEWARD_CLASS_SA].data_offset +
			   steward_notice_size(wire);

	return get_unaligned_be64(sender) ?:
	       get_unaligned_be64(issuer + offsetof(union ib_gid, global.interface_id));
}

static struct steward_source *source_of(struct inform_entry *entry, u64 guid)
{
	const struct steward_source wanted = { .guid = guid };

	return bsearch(&wanted, entry->spec.sources, entry->spec.source_count, sizeof(wanted),
		       compare_sources);
}

static bool sent_by(const struct steward_inbound *report, const struct steward_source *source)
{
	return source && source->lid && source->lid == report->from.lid;
}

static void park(struct inform_entry *entry, struct steward_inbound *report)
{
	struct steward_inform_port *inform = entry->inform;

	if (inform->parked == STEWARD_INBOUND_BACKLOG) {
		atomic64_inc(&inform->overruns);
		steward_inbound_free(report);
		return;
	}
	inform->parked++;
	list_add_tail(&report->node, &to_collection(entry)->parked);
	if (!entry->xact && !entry->due_ms)
		steward_inform_schedule(entry, 0);
}

static struct steward_inbound *unpark(struct inform_entry *entry, struct steward_inbound *report)
{
	entry->inform->parked--;
	list_del(&report->node);
	return report;
}

/* Takes over @report if it names a source of some entry. */
bool steward_inform_collect(struct steward_inform_port *inform, struct steward_inbound *report,
			    const struct steward_record *notice)
{
	u64 guid = sender_guid(inform->port->wire, report, notice);
	struct inform_entry *entry, *doubting = NULL;

	inform_for_each(entry, inform, IB_STEWARD_INFORM_KIND_COLLECT) {
		const struct steward_source *source = source_of(entry, guid);

		if (sent_by(report, source)) {
			steward_inform_accept(entry, report, notice);
			return true;
		}
		if (source && !doubting)
			doubting = entry;
	}
	if (doubting)
		park(doubting, report);
	return doubting;
}

/* Their senders will try again. */
static void reject_parked(struct inform_entry *entry)
{
	struct steward_inbound *report, *next;

	list_for_each_entry_safe(report, next, &to_collection(entry)->parked, node)
		steward_inform_reject(entry->inform, unpark(entry, report));
}

static void look_up(struct inform_entry *entry, struct steward_source *source)
{
	struct steward_xact *xact = steward_inform_sa_xact(entry, NULL);

	to_collection(entry)->asked = source;
	to_collection(entry)->answer_ends_ms = 0;
	if (xact)
		steward_sa_prepare_node(xact, 0, source->guid);
	if (!xact || steward_inform_submit(entry, xact, NULL))
		reject_parked(entry);
}

static void collection_step(struct inform_entry *entry)
{
	struct collection *collection = to_collection(entry);
	struct steward_inform_port *inform = entry->inform;
	struct steward_inbound *report, *next;
	struct steward_record notice;

	list_for_each_entry_safe(report, next, &collection->parked, node) {
		struct steward_source *source;

		steward_inform_decode(inform->port, STEWARD_CLASS_SA, report, &notice);
		/* It may name none by now: decoding depends on the subnet prefix. */
		source = source_of(entry, sender_guid(inform->port->wire, report, &notice));
		if (sent_by(report, source)) {
			steward_inform_accept(entry, unpark(entry, report), &notice);
		} else if (!source || (source == collection->asked &&
				       steward_now_ms() < collection->answer_ends_ms)) {
			steward_inform_reject(inform, unpark(entry, report));
		} else {
			look_up(entry, source);
			return;
		}
	}
}

static void collection_answered(struct inform_entry *entry, struct steward_xact *xact)
{
	struct collection *collection = to_collection(entry);
	struct steward_node node;
	int err;

	err = steward_sa_read_node(xact, &node);
	if (err && err != -ENOENT) {
		reject_parked(entry);
		return;
	}
	collection->asked->lid = err ? 0 : node.lid;
	collection->answer_ends_ms = steward_now_ms() + ANSWER_LIFETIME_MS;
	collection_step(entry);
}

static void collection_start(struct inform_entry *entry)
{
	INIT_LIST_HEAD(&to_collection(entry)->parked);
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
