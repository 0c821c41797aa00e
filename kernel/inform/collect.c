// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accepting Reports from other ports. A Report names its source by GUID, and
 * must come from that port's LID. The SA is asked only when that is not the LID
 * last known, so a burst from known ports costs it nothing, and one from unknown
 * ports a single table.
 */
#include <linux/bsearch.h>
#include <linux/sort.h>
#include <linux/xarray.h>
#include <rdma/ib_sa.h>

#include "core/sa.h"
#include "entry.h"
#include "mad/sa.h"

/* How long the SA's word about a source stands against a sender who contradicts it. */
#define ANSWER_LIFETIME_MS	1000
/* With so many Reports waiting, all NodeRecords are fetched at once, but not often. */
#define PARKED_FOR_TABLE	64
#define TABLE_INTERVAL_MS	60000
#define TABLE_TIMEOUT_MS	10000

/**
 * struct collection - a collect entry
 * @entry: its head
 * @parked: Reports from an unexpected LID, oldest first
 * @guids: for any source: by LID, a u64 with the GUID that the SA has told
 * @asked: the GUID that the SA was last asked about
 * @answer_ends_ms: until when that answer stands; 0 while there is none
 * @next_table_ms: when the SA may be asked for its table again
 */
struct collection {
	struct inform_entry entry;
	struct list_head parked;
	struct xarray guids;
	u64 asked;
	u64 answer_ends_ms;
	u64 next_table_ms;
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

	if (spec->any_source && spec->source_count)
		return steward_fail(error, -EINVAL, "give sources or any-source, not both");
	if (spec->any_source)
		return 0;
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
	return get_unaligned_be64(inform_trailer(wire, report)) ?: inform_issuer_guid(notice);
}

static struct steward_source *named_source(struct inform_entry *entry, u64 guid)
{
	const struct steward_source wanted = { .guid = guid };

	return bsearch(&wanted, entry->spec.sources, entry->spec.source_count, sizeof(wanted),
		       compare_sources);
}

static bool may_be_source(struct inform_entry *entry, u64 guid)
{
	return entry->spec.any_source ? !!guid : !!named_source(entry, guid);
}

static bool is_source_at(struct inform_entry *entry, u64 guid, u32 lid)
{
	const struct steward_source *source = named_source(entry, guid);
	const u64 *known = xa_load(&to_collection(entry)->guids, lid);

	return lid && ((source && source->lid == lid) || (known && *known == guid));
}

/* @lid is 0 if the SA does not know the port. Without memory, its Reports are refused for now. */
static void learn(struct inform_entry *entry, u64 guid, u32 lid)
{
	struct steward_source *source = named_source(entry, guid);
	u64 *copy, *replaced;

	if (source)
		source->lid = lid;
	if (!entry->spec.any_source || !lid)
		return;
	copy = kmemdup(&guid, sizeof(guid), GFP_KERNEL);
	replaced = xa_store(&to_collection(entry)->guids, lid, copy, GFP_KERNEL);
	kfree(xa_is_err(replaced) ? copy : replaced);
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
		if (is_source_at(entry, guid, report->from.lid)) {
			steward_inform_accept(entry, report, notice);
			return true;
		}
		if (!doubting && may_be_source(entry, guid))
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

static void look_up(struct inform_entry *entry, u64 guid)
{
	struct steward_xact *xact = steward_inform_sa_xact(entry, NULL);
	struct collection *collection = to_collection(entry);
	u64 now_ms = steward_now_ms();

	collection->asked = guid;
	collection->answer_ends_ms = 0;
	if (!xact) {
		reject_parked(entry);
		return;
	}

	if (entry->inform->parked >= PARKED_FOR_TABLE && now_ms >= collection->next_table_ms) {
		collection->next_table_ms = now_ms + TABLE_INTERVAL_MS;
		steward_sa_prepare_query(xact, IB_SA_METHOD_GET_TABLE, IB_SA_ATTR_NODE_REC, 0,
					 steward_node_records[xact->port->wire].layout.size);
		xact->timeout_ms = TABLE_TIMEOUT_MS;
		xact->retries = 0;
	} else {
		steward_sa_prepare_node(xact, 0, guid);
	}
	if (steward_inform_submit(entry, xact, NULL))
		reject_parked(entry);
}

static bool was_just_asked(const struct collection *collection, u64 guid)
{
	return guid == collection->asked && steward_now_ms() < collection->answer_ends_ms;
}

static void collection_step(struct inform_entry *entry)
{
	struct collection *collection = to_collection(entry);
	struct steward_port *port = entry->inform->port;
	struct steward_inbound *report, *next;
	struct steward_record notice;
	u64 guid;

	list_for_each_entry_safe(report, next, &collection->parked, node) {
		steward_inform_decode(port, STEWARD_CLASS_SA, report, &notice);
		/* It may name no source by now: decoding depends on the subnet prefix. */
		guid = sender_guid(port->wire, report, &notice);
		if (is_source_at(entry, guid, report->from.lid)) {
			steward_inform_accept(entry, unpark(entry, report), &notice);
		} else if (!may_be_source(entry, guid) || was_just_asked(collection, guid)) {
			steward_inform_reject(entry->inform, unpark(entry, report));
		} else {
			look_up(entry, guid);
			return;
		}
		cond_resched();
	}
}

static int learn_record(const u8 *record, void *context)
{
	struct inform_entry *entry = context;
	const struct steward_layout *layout =
		&steward_node_records[entry->inform->port->wire].layout;

	learn(entry, steward_layout_get(layout, record, IB_STEWARD_A_NODE_GUID),
	      steward_layout_get(layout, record, IB_STEWARD_A_NODE_LID));
	return 0;
}

/* Whoever the table has left out, or all if it has failed, is then asked for alone. */
static void on_table(struct inform_entry *entry, struct steward_xact *xact)
{
	if (!xact->result)
		steward_sa_read_table(xact, steward_node_records[xact->port->wire].layout.size,
				      learn_record, entry);
	collection_step(entry);
}

static void on_node(struct inform_entry *entry, struct steward_xact *xact)
{
	struct collection *collection = to_collection(entry);
	struct steward_node node;
	int err;

	err = steward_sa_read_node(xact, &node);
	if (err && err != -ENOENT) {
		reject_parked(entry);
		return;
	}
	learn(entry, collection->asked, err ? 0 : node.lid);
	collection->answer_ends_ms = steward_now_ms() + ANSWER_LIFETIME_MS;
	collection_step(entry);
}

static void collection_answered(struct inform_entry *entry, struct steward_xact *xact)
{
	if (xact->request->method == IB_SA_METHOD_GET_TABLE)
		on_table(entry, xact);
	else
		on_node(entry, xact);
}

static void collection_start(struct inform_entry *entry)
{
	INIT_LIST_HEAD(&to_collection(entry)->parked);
	xa_init(&to_collection(entry)->guids);
}

static void collection_release(struct inform_entry *entry)
{
	struct xarray *guids = &to_collection(entry)->guids;
	unsigned long lid;
	u64 *guid;

	reject_parked(entry);
	xa_for_each(guids, lid, guid)
		kfree(guid);
	xa_destroy(guids);
}

const struct inform_kind steward_inform_collection = {
	.size = sizeof(struct collection),
	.ability = IB_STEWARD_ABILITY_SA,
	.method = INFORM_METHOD_REPORT,
	.start = collection_start,
	.step = collection_step,
	.answered = collection_answered,
	.release = collection_release,
};
