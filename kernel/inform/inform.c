// SPDX-License-Identifier: GPL-2.0-only
/* The table of a port's entries: adding, finding and removing them, also as the port goes. */
#include <linux/slab.h>

#include "entry.h"
#include "recent.h"

/*
 * Ports leave one after the other. Each waits a little for the SA, but all that
 * leave within LEAVE_PERIOD_MS share LEAVE_WAIT_ALL_MS.
 */
#define LEAVE_WAIT_ONE_MS	400
#define LEAVE_WAIT_ALL_MS	600
#define LEAVE_PERIOD_MS		5000

static const struct inform_kind *const kinds[] = {
	[IB_STEWARD_INFORM_KIND_SUBSCRIBE] = &steward_inform_subscription,
	[IB_STEWARD_INFORM_KIND_FORWARD] = &steward_inform_forward,
	[IB_STEWARD_INFORM_KIND_COLLECT] = &steward_inform_collection,
	[IB_STEWARD_INFORM_KIND_LISTEN_CC] = &steward_inform_cc_listener,
};

u32 steward_inform_new_id(void)
{
	static atomic_t last_id;

	return atomic_inc_return(&last_id);
}

static bool same_sources(const struct steward_inform_spec *a, const struct steward_inform_spec *b)
{
	u32 i;

	if (a->source_count != b->source_count)
		return false;
	for (i = 0; i < a->source_count; i++) {
		if (a->sources[i].guid != b->sources[i].guid)
			return false;
	}
	return true;
}

static struct inform_entry *find_same(struct steward_inform_port *inform,
				      const struct steward_inform_spec *spec)
{
	struct inform_entry *entry;

	inform_for_each(entry, inform, spec->kind) {
		if (steward_filter_equal(&entry->spec.filter, &spec->filter) &&
		    entry->spec.guid == spec->guid && entry->spec.pkey == spec->pkey &&
		    entry->spec.all_ports == spec->all_ports &&
		    entry->spec.health == spec->health && same_sources(&entry->spec, spec))
			return entry;
	}
	return NULL;
}

static struct inform_entry *find_from(struct steward_port *port, u32 id)
{
	struct inform_entry *entry;

	lockdep_assert_held(&port->lock);
	if (!port->inform)
		return NULL;
	list_for_each_entry(entry, &port->inform->entries, node) {
		if (entry->id >= id)
			return entry;
	}
	return NULL;
}

static bool method_needed(struct steward_inform_port *inform, enum inform_method method)
{
	struct inform_entry *entry;
	bool needed = false;

	mutex_lock(&inform->port->lock);
	list_for_each_entry(entry, &inform->entries, node)
		needed |= entry->kind->method == method &&
			  entry->state != IB_STEWARD_INFORM_STATE_LEAVING;
	mutex_unlock(&inform->port->lock);
	return needed;
}

/* Gives up the methods that no entry needs any more. */
static void release_claims(struct steward_inform_port *inform)
{
	enum inform_method method;
	bool claimed = false;

	lockdep_assert_held(&inform->claim_lock);
	for (method = INFORM_METHOD_REPORT; method < INFORM_METHODS; method++) {
		if (method_needed(inform, method)) {
			claimed = true;
			continue;
		}
		steward_inbound_release(inform->claims[method]);
		inform->claims[method] = NULL;
	}
	if (claimed)
		return;
	mutex_lock(&inform->port->lock);
	steward_recent_clear(&inform->recent);
	steward_recent_clear(&inform->heard);
	mutex_unlock(&inform->port->lock);
}

static int claim(struct steward_inform_port *inform, enum inform_method method,
		 struct steward_error *error)
{
	struct steward_claim *claim;

	if (method == INFORM_METHOD_NONE || inform->claims[method])
		return 0;
	claim = steward_inbound_claim(inform->port, &steward_inform_methods[method],
				      &inform->overruns, error);
	if (IS_ERR(claim))
		return PTR_ERR(claim);
	inform->claims[method] = claim;
	return 0;
}

static int make_room(struct steward_inform_port *inform, const struct steward_inform_spec *spec,
		     struct steward_error *error)
{
	struct inform_entry *entry, *leaving = NULL;
	u32 sources = spec->source_count;

	list_for_each_entry(entry, &inform->entries, node) {
		sources += entry->spec.source_count;
		if (!leaving && entry->state == IB_STEWARD_INFORM_STATE_LEAVING)
			leaving = entry;
	}
	if (sources > IB_STEWARD_MAX_SOURCES)
		return steward_fail(error, -E2BIG, "a port collects from at most %u sources",
				    IB_STEWARD_MAX_SOURCES);
	if (inform->entry_count < IB_STEWARD_MAX_RECORDS)
		return 0;
	if (!leaving)
		return steward_fail(error, -ENOSPC, "the port has %u inform records already",
				    IB_STEWARD_MAX_RECORDS);
	steward_inform_free(leaving);
	return 0;
}

static struct inform_entry *entry_new(struct steward_inform_port *inform,
				      const struct steward_inform_spec *spec)
{
	const struct inform_kind *kind = kinds[spec->kind];
	struct inform_entry *entry = kzalloc(kind->size, GFP_KERNEL);
	size_t size = array_size(spec->source_count, sizeof(*spec->sources));

	if (!entry)
		return NULL;
	entry->spec = *spec;
	if (size) {
		entry->spec.sources = kvmalloc(size, GFP_KERNEL);
		if (!entry->spec.sources) {
			kfree(entry);
			return NULL;
		}
		memcpy(entry->spec.sources, spec->sources, size);
	}

	entry->inform = inform;
	entry->kind = kind;
	entry->id = steward_inform_new_id();
	entry->state = IB_STEWARD_INFORM_STATE_ACTIVE;
	steward_inform_insert(entry);
	return entry;
}

static int find_or_add(struct steward_inform_port *inform, const struct steward_inform_spec *spec,
		       u32 *id, bool *existed, struct steward_error *error)
{
	struct inform_entry *entry = find_same(inform, spec);
	int err;

	*existed = entry && entry->state != IB_STEWARD_INFORM_STATE_LEAVING;
	if (entry) {
		if (entry->kind->repeat)
			entry->kind->repeat(entry, spec);
	} else {
		err = make_room(inform, spec, error);
		if (err)
			return err;
		entry = entry_new(inform, spec);
		if (!entry)
			return steward_fail(error, -ENOMEM, "out of memory");
	}
	*id = entry->id;
	return 0;
}

static int check_spec(struct steward_port *port, struct steward_inform_spec *spec,
		      struct steward_error *error)
{
	if (spec->kind >= ARRAY_SIZE(kinds) || !kinds[spec->kind])
		return steward_fail(error, -EINVAL, "a port has no inform records of kind %u",
				    spec->kind);
	if (spec->kind == IB_STEWARD_INFORM_KIND_COLLECT)
		return steward_inform_sort_sources(spec, port->wire, error);
	if (spec->kind == IB_STEWARD_INFORM_KIND_FORWARD && !spec->guid)
		return steward_fail(error, -EINVAL, "forwarding needs the remote port's GUID");
	return steward_filter_check(&spec->filter, port->wire, error);
}

/* A port that is only down takes entries, and they wait. */
static int check_port(struct steward_port *port, const struct steward_link *link,
		      const struct steward_inform_spec *spec, struct steward_error *error)
{
	int err = steward_port_able(port, kinds[spec->kind]->ability, link, error);
	struct steward_addr addr;

	if (err == -EOPNOTSUPP)
		return err;
	if (!port->inform || (spec->kind == IB_STEWARD_INFORM_KIND_LISTEN_CC &&
			      !port->agents[STEWARD_CLASS_CC]))
		return steward_fail(error, -EOPNOTSUPP, "the port lacks this management class");
	if (spec->pkey && !err)
		return steward_addr_node(port, link, STEWARD_CLASS_SA, link->attr.lid, spec->pkey,
					 &addr, error);
	return 0;
}

int steward_inform_check(struct steward_port *port, struct steward_inform_spec *spec,
			 struct steward_error *error)
{
	struct steward_link link;
	int err;

	err = check_spec(port, spec, error);
	if (err)
		return err;
	err = steward_link_query(port, &link, error);
	if (err)
		return err;
	return check_port(port, &link, spec, error);
}

/* Adds an entry, unless the port has the same one. On an error nothing has changed. */
int steward_inform_add(struct steward_port *port, struct steward_inform_spec *spec, u32 *id,
		       bool *existed, struct steward_error *error)
{
	struct steward_inform_port *inform = port->inform;
	int err;

	err = steward_inform_check(port, spec, error);
	if (err)
		return err;

	mutex_lock(&inform->claim_lock);
	if (inform->closing)
		err = steward_fail(error, -ENODEV, "the port is being removed");
	else
		err = claim(inform, kinds[spec->kind]->method, error);
	if (!err) {
		mutex_lock(&port->lock);
		err = find_or_add(inform, spec, id, existed, error);
		mutex_unlock(&port->lock);
		release_claims(inform);
	}
	mutex_unlock(&inform->claim_lock);
	return err;
}

/* Finds an entry by its content. Returns -ENOENT if there is none but there could be. */
int steward_inform_find(struct steward_port *port, struct steward_inform_spec *spec, u32 *id,
			struct steward_error *error)
{
	struct inform_entry *entry;
	int err;

	err = check_spec(port, spec, error);
	if (err)
		return err;

	mutex_lock(&port->lock);
	entry = port->inform ? find_same(port->inform, spec) : NULL;
	if (entry && entry->state != IB_STEWARD_INFORM_STATE_LEAVING)
		*id = entry->id;
	else
		err = steward_fail(error, -ENOENT, "the port has no such record");
	mutex_unlock(&port->lock);
	return err;
}

/* A subscription lingers as leaving until the SA has answered. */
int steward_inform_remove(struct steward_port *port, u32 id)
{
	struct steward_inform_port *inform = port->inform;
	struct inform_entry *entry;
	bool found;

	if (!inform)
		return -ENOENT;

	mutex_lock(&inform->claim_lock);
	mutex_lock(&port->lock);
	entry = find_from(port, id);
	found = entry && entry->id == id && entry->state != IB_STEWARD_INFORM_STATE_LEAVING;
	if (found)
		steward_inform_stop(entry);
	mutex_unlock(&port->lock);
	release_claims(inform);
	mutex_unlock(&inform->claim_lock);
	return found ? 0 : -ENOENT;
}

/* The entry with the lowest id from @id on; false if there is none. */
bool steward_inform_next(struct steward_port *port, u32 id, struct steward_inform_status *status)
{
	struct inform_entry *entry;

	mutex_lock(&port->lock);
	entry = find_from(port, id);
	if (entry) {
		status->id = entry->id;
		status->spec = entry->spec;
		status->spec.sa_key = 0;
		status->spec.sources = NULL;
		status->state = entry->state;
		status->reason = entry->reason;
		if (entry->state == IB_STEWARD_INFORM_STATE_ACTIVE)
			status->reason.text[0] = '\0';
		status->notices = entry->notices;
	}
	mutex_unlock(&port->lock);
	return entry;
}

/* Copies up to @room sources of a collection, from index @first on. Returns how many. */
u32 steward_inform_sources(struct steward_port *port, u32 id, u32 first, u32 room,
			   struct steward_source *sources)
{
	struct inform_entry *entry;
	u32 count = 0;

	mutex_lock(&port->lock);
	entry = find_from(port, id);
	if (entry && entry->id == id && first < entry->spec.source_count) {
		count = min(room, entry->spec.source_count - first);
		memcpy(sources, entry->spec.sources + first, count * sizeof(*sources));
	}
	mutex_unlock(&port->lock);
	return count;
}

/* Returns -ENODATA for a port that can have no entries. */
int steward_inform_counts(struct steward_port *port, struct steward_record *counts)
{
	struct steward_inform_port *inform = port->inform;
	unsigned int id, subscriptions = 0, active = 0;
	struct inform_entry *entry;

	if (!inform)
		return -ENODATA;

	steward_record_init(counts, &steward_inform_counts_schema);
	mutex_lock(&port->lock);
	for (id = IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS; id < ARRAY_SIZE(inform->counts); id++)
		steward_record_set(counts, id, inform->counts[id]);
	inform_for_each(entry, inform, IB_STEWARD_INFORM_KIND_SUBSCRIBE) {
		subscriptions += entry->state != IB_STEWARD_INFORM_STATE_LEAVING;
		active += entry->state == IB_STEWARD_INFORM_STATE_ACTIVE;
	}
	mutex_unlock(&port->lock);

	steward_record_set(counts, IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS, subscriptions);
	steward_record_set(counts, IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS_ACTIVE, active);
	steward_record_set(counts, IB_STEWARD_A_INFORM_COUNTS_OVERRUNS,
			   atomic64_read(&inform->overruns));
	return 0;
}

static int inform_add(struct steward_port *port)
{
	struct steward_inform_port *inform;
	unsigned int kind;

	if (!port->agents[STEWARD_CLASS_SA] && !port->agents[STEWARD_CLASS_CC])
		return 0;

	inform = kzalloc(sizeof(*inform), GFP_KERNEL);
	if (!inform)
		return -ENOMEM;
	inform->port = port;
	mutex_init(&inform->claim_lock);
	INIT_LIST_HEAD(&inform->entries);
	for (kind = 0; kind < ARRAY_SIZE(inform->of_kind); kind++)
		INIT_LIST_HEAD(&inform->of_kind[kind]);
	init_waitqueue_head(&inform->emptied);
	INIT_DELAYED_WORK(&inform->timer, steward_inform_timer);
	inform->listener.changed = steward_inform_link_changed;
	port->inform = inform;
	steward_link_listen(port, &inform->listener);
	return 0;
}

static u32 leave_timeout_ms(void)
{
	static DEFINE_SPINLOCK(lock);	/* guards began_ms */
	static u64 began_ms;
	u64 now_ms, spent_ms;

	spin_lock(&lock);
	now_ms = steward_now_ms();
	if (!began_ms || now_ms - began_ms >= LEAVE_PERIOD_MS)
		began_ms = now_ms;
	spent_ms = now_ms - began_ms;
	spin_unlock(&lock);
	if (spent_ms >= LEAVE_WAIT_ALL_MS)
		return 0;
	return min_t(u32, LEAVE_WAIT_ALL_MS - spent_ms, LEAVE_WAIT_ONE_MS);
}

static void inform_leave(struct steward_port *port)
{
	struct steward_inform_port *inform = port->inform;
	struct inform_entry *entry, *next;

	if (!inform)
		return;

	mutex_lock(&inform->claim_lock);
	mutex_lock(&port->lock);
	inform->closing = true;
	list_for_each_entry_safe(entry, next, &inform->entries, node)
		steward_inform_stop(entry);
	mutex_unlock(&port->lock);

	/* Whatever time is left, each unsubscription is posted. */
	flush_delayed_work(&inform->timer);
	if (READ_ONCE(inform->entry_count)) {
		unsigned long timeout = msecs_to_jiffies(leave_timeout_ms());

		wait_event_timeout(inform->emptied, !READ_ONCE(inform->entry_count), timeout);
	}

	mutex_lock(&port->lock);
	list_for_each_entry_safe(entry, next, &inform->entries, node)
		steward_inform_free(entry);
	mutex_unlock(&port->lock);
	release_claims(inform);
	mutex_unlock(&inform->claim_lock);
}

/* No entry is left: inform_leave() freed them, or the port never became reachable. */
static void inform_remove(struct steward_port *port)
{
	struct steward_inform_port *inform = port->inform;

	if (!inform)
		return;
	cancel_delayed_work_sync(&inform->timer);
	mutex_destroy(&inform->claim_lock);
	kfree(inform);
	port->inform = NULL;
}

static void inform_exit(void)
{
	steward_inform_forward_exit();
	steward_inform_health_exit();
}

const struct steward_feature steward_inform_feature = {
	.exit = inform_exit,
	.add = inform_add,
	.leave = inform_leave,
	.remove = inform_remove,
};
