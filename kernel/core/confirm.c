// SPDX-License-Identifier: GPL-2.0-only
/*
 * The invariant: a query is served only by an answer whose question was sent at
 * or after the query's own time, and after the latest sign that LIDs may have
 * moved. There are three such signs: the local port has seen a change of subnet
 * manager, the SA has left a question unanswered, or a LID that was trusted has
 * turned out to be another port's. An answer to a question from before a sign is
 * dropped, and the question is asked again.
 *
 * That is enough because a new subnet manager's SA does not answer until it has
 * given out all LIDs. Only the SA is asked, since a NodeInfo SMP would need each
 * node's M_Key.
 */
#include <linux/bsearch.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "confirm.h"
#include "link.h"

#define RETRY_PAUSE_MS		250

struct steward_lid_entry {
	u64 guid;
	u32 lid;
};

void steward_confirm_init(struct steward_confirmer *confirmer)
{
	INIT_LIST_HEAD(&confirmer->waiting);
}

static void drop_table(struct steward_confirmer *confirmer)
{
	kvfree(confirmer->table);
	confirmer->table = NULL;
	confirmer->table_len = 0;
	confirmer->table_asked = 0;
}

void steward_confirm_release(struct steward_confirmer *confirmer)
{
	steward_xact_free(confirmer->xact);
	confirmer->xact = NULL;
	drop_table(confirmer);
}

bool steward_confirm_doubts(const struct steward_confirmer *confirmer, ktime_t confirmed)
{
	return confirmed <= max(confirmer->doubt, steward_link_sm_changed(confirmer->port));
}

void steward_confirm_moved(struct steward_confirmer *confirmer, ktime_t confirmed,
			   const struct steward_lid_query *query)
{
	if (!steward_confirm_doubts(confirmer, confirmed))
		confirmer->doubt = query->asked - 1;
}

/* Whether the answer to a question of this time serves @query. */
static bool is_recent(const struct steward_confirmer *confirmer,
		      const struct steward_lid_query *query, ktime_t asked)
{
	return asked >= query->since && !steward_confirm_doubts(confirmer, asked);
}

static bool set_answer(struct steward_lid_query *query, int err, u64 guid, ktime_t asked)
{
	query->err = err;
	query->guid = guid;
	query->asked = asked;
	return true;
}

static int compare_lids(const void *left, const void *right)
{
	const struct steward_lid_entry *a = left, *b = right;

	return a->lid < b->lid ? -1 : a->lid > b->lid;
}

/* The table has only base LIDs, so a LID that it lacks still needs a question. */
static bool answer_at_hand(const struct steward_confirmer *confirmer,
			   struct steward_lid_query *query)
{
	const struct steward_link *link = steward_link_last(confirmer->port);
	const struct steward_lid_entry wanted = { .lid = query->lid }, *entry = NULL;

	if (query->lid == link->attr.lid && steward_link_is_current(confirmer->port))
		return set_answer(query, 0, steward_link_guid(link), ktime_get());

	if (is_recent(confirmer, query, confirmer->table_asked))
		entry = bsearch(&wanted, confirmer->table, confirmer->table_len, sizeof(wanted),
				compare_lids);
	if (entry)
		return set_answer(query, 0, entry->guid, confirmer->table_asked);
	return confirmer->err && set_answer(query, confirmer->err, 0, 0);
}

static struct steward_lid_query *first_query(struct steward_confirmer *confirmer)
{
	return list_first_entry(&confirmer->waiting, struct steward_lid_query, node);
}

/* Only an SA that has just answered a short question is given the table's long time-out. */
static bool wants_table(const struct steward_confirmer *confirmer,
			const struct steward_lid_query *query)
{
	return confirmer->many && !query->alone &&
	       is_recent(confirmer, query, confirmer->answered) &&
	       !is_recent(confirmer, query, confirmer->table_asked);
}

/* While the port is down, the last address stays. */
static void find_sa(struct steward_confirmer *confirmer)
{
	struct steward_link link = *steward_link_last(confirmer->port);
	struct steward_addr sa;

	if (confirmer->sm_lid)
		link.attr.sm_lid = confirmer->sm_lid;
	if (!steward_addr_sa(confirmer->port, &link, &sa, NULL))
		confirmer->sa = sa;
}

static void got_answer(struct steward_xact *xact);

static int ask_for_first(struct steward_confirmer *confirmer, unsigned int pause_ms)
{
	const struct steward_lid_query *query = first_query(confirmer);
	struct steward_xact *xact = confirmer->xact;

	if (!xact)
		xact = steward_xact_alloc(confirmer->port, got_answer, confirmer);
	if (IS_ERR(xact))
		return PTR_ERR(xact);
	confirmer->xact = xact;

	find_sa(confirmer);
	steward_xact_address(xact, &confirmer->sa);
	xact->timeout_ms = confirmer->timeout_ms;
	xact->retries = STEWARD_XACT_RETRIES;
	if (confirmer->hurried)
		steward_xact_hurry(xact);
	if (wants_table(confirmer, query)) {
		xact->timeout_ms = STEWARD_SA_TABLE_TIMEOUT_MS;
		steward_sa_prepare_nodes(xact);
	} else {
		steward_sa_prepare_node(xact, query->lid, 0);
	}
	steward_xact_set_key(xact, confirmer->key);
	confirmer->asked = ktime_get();
	return pause_ms ? steward_xact_submit_in(xact, pause_ms) : steward_xact_submit(xact);
}

static int add_to_table(const struct steward_node *node, void *context)
{
	struct steward_confirmer *confirmer = context;

	confirmer->table[confirmer->table_len++] =
		(struct steward_lid_entry){ .guid = node->guid, .lid = node->lid };
	return 0;
}

static int read_table(struct steward_confirmer *confirmer)
{
	struct steward_xact *xact = confirmer->xact;
	int err;

	drop_table(confirmer);
	confirmer->table = kvmalloc_array(steward_sa_max_nodes(xact), sizeof(*confirmer->table),
					  GFP_KERNEL);
	err = confirmer->table ? steward_sa_read_nodes(xact, add_to_table, confirmer) : -ENOMEM;
	if (err)
		return err;
	sort(confirmer->table, confirmer->table_len, sizeof(*confirmer->table), compare_lids, NULL);
	confirmer->table_asked = confirmer->asked;
	return 0;
}

static int read_one(struct steward_confirmer *confirmer, struct list_head *served)
{
	struct steward_lid_query *query = first_query(confirmer);
	struct steward_node node = {};
	int err = steward_sa_read_node(confirmer->xact, &node);

	if (err && err != -ENOENT)
		return err;
	confirmer->answered = confirmer->asked;
	if (is_recent(confirmer, query, confirmer->asked)) {
		set_answer(query, err, node.guid, confirmer->asked);
		list_move_tail(&query->node, served);
	}
	return 0;
}

/* Whether another subnet manager may yet answer. */
static bool may_pass(const struct steward_confirmer *confirmer, int err)
{
	if (err == -EREMOTEIO)
		return steward_sa_absent(confirmer->xact, NULL);
	return err != -ENODEV;
}

static void take_failure(struct steward_confirmer *confirmer, int err, bool of_table)
{
	/* steward_confirm_hurry() has called it back. */
	if (err == -ECANCELED)
		return;

	/* An SA that cannot give the table may still answer for each LID. */
	if (of_table && !confirmer->hurried && err != -ENODEV) {
		confirmer->many = false;
		confirmer->deadline = ktime_add_ms(ktime_get(), STEWARD_CONFIRM_WAIT_MS);
		return;
	}
	if (confirmer->hurried || !may_pass(confirmer, err) || ktime_get() > confirmer->deadline)
		confirmer->err = err;

	/* Silence is a sign of a new subnet manager, whose address no event need tell. */
	confirmer->doubt = ktime_get();
	steward_link_refresh(confirmer->port);
}

static void serve_waiting(struct steward_confirmer *confirmer, struct list_head *served)
{
	struct steward_lid_query *query, *next;

	list_for_each_entry_safe(query, next, &confirmer->waiting, node) {
		if (answer_at_hand(confirmer, query))
			list_move_tail(&query->node, served);
	}
}

static void got_answer(struct steward_xact *xact)
{
	bool of_table = xact->request->method != IB_MGMT_METHOD_GET;
	struct steward_confirmer *confirmer = xact->context;
	struct steward_lid_query *query, *next;
	LIST_HEAD(served);
	int err;

	err = of_table ? read_table(confirmer) : read_one(confirmer, &served);
	if (err)
		take_failure(confirmer, err, of_table);
	serve_waiting(confirmer, &served);

	/* The deadline also ends a stream of signs that leaves no answer standing. */
	if (!list_empty(&served))
		confirmer->deadline = ktime_add_ms(ktime_get(), STEWARD_CONFIRM_WAIT_MS);
	if (!list_empty(&confirmer->waiting)) {
		if (!err && ktime_get() > confirmer->deadline)
			confirmer->err = -EAGAIN;
		else
			confirmer->err = ask_for_first(confirmer, err ? RETRY_PAUSE_MS : 0);
		if (confirmer->err)
			serve_waiting(confirmer, &served);
	}

	/* The last callback may free the confirmer. */
	list_for_each_entry_safe(query, next, &served, node) {
		list_del(&query->node);
		query->done(query);
	}
}

bool steward_confirm_ask(struct steward_confirmer *confirmer, struct steward_lid_query *query)
{
	if (answer_at_hand(confirmer, query))
		return true;

	list_add_tail(&query->node, &confirmer->waiting);
	if (!list_is_singular(&confirmer->waiting))
		return false;

	confirmer->deadline = ktime_add_ms(ktime_get(), STEWARD_CONFIRM_WAIT_MS);
	confirmer->err = ask_for_first(confirmer, 0);
	if (confirmer->err) {
		list_del(&query->node);
		return answer_at_hand(confirmer, query);
	}
	return false;
}

void steward_confirm_hurry(struct steward_confirmer *confirmer)
{
	if (!list_empty(&confirmer->waiting) && !confirmer->hurried)
		steward_xact_cancel(confirmer->xact);
	confirmer->hurried = true;
}

void steward_confirm_explain(const struct steward_confirmer *confirmer, struct steward_error *why)
{
	const struct steward_xact *xact = confirmer->xact;

	if (confirmer->err == -EAGAIN)
		steward_error_set(why, "the subnet manager keeps changing");
	else if (confirmer->err == -ENETDOWN)
		steward_error_set(why, "there is none");
	else if (!xact || !steward_sa_absent(xact, why))
		steward_xact_explain(confirmer->err, xact ? xact->status : 0, why);
}
