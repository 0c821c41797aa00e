// SPDX-License-Identifier: GPL-2.0-only
/* Adding, finding, listing and removing the inform records of a port. */
#include <linux/slab.h>

#include "record.h"
#include "seen.h"

static const struct inform_kind *const kinds[] = {
	[INFORM_KIND(SUBSCRIBE)] = &steward_inform_subscription,
	[INFORM_KIND(FORWARD)] = &steward_inform_forward,
	[INFORM_KIND(COLLECT)] = &steward_inform_collection,
	[INFORM_KIND(LISTEN_CC)] = &steward_inform_cc_listener,
};

/**
 * steward_inform_new_id - name a record or a listener
 *
 * Return: a number above all earlier ones, so that a stale id removes nothing.
 */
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

static struct inform_record *find_same(struct steward_inform_port *inform,
				       const struct steward_inform_spec *spec)
{
	struct inform_record *record;

	inform_for_each(record, inform, spec->kind) {
		if (steward_filter_equal(&record->spec.filter, &spec->filter) &&
		    record->spec.guid == spec->guid && record->spec.pkey == spec->pkey &&
		    record->spec.all_ports == spec->all_ports && same_sources(&record->spec, spec))
			return record;
	}
	return NULL;
}

static struct inform_record *find_from(struct steward_port *port, u32 id)
{
	struct inform_record *record;

	lockdep_assert_held(&port->lock);
	if (!port->inform)
		return NULL;
	list_for_each_entry(record, &port->inform->records, node) {
		if (record->id >= id)
			return record;
	}
	return NULL;
}

static bool method_needed(struct steward_inform_port *inform, enum inform_method method)
{
	struct inform_record *record;
	bool needed = false;

	mutex_lock(&inform->port->lock);
	list_for_each_entry(record, &inform->records, node)
		needed |= record->kind->method == method && record->state != INFORM_STATE(LEAVING);
	mutex_unlock(&inform->port->lock);
	return needed;
}

/* Gives up the methods that no record needs any more. */
void steward_inform_release_claims(struct steward_inform_port *inform)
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
	steward_seen_clear(&inform->seen);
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
	struct inform_record *record, *leaving = NULL;
	u32 sources = spec->source_count;

	list_for_each_entry(record, &inform->records, node) {
		sources += record->spec.source_count;
		if (!leaving && record->state == INFORM_STATE(LEAVING))
			leaving = record;
	}
	if (sources > IB_STEWARD_MAX_SOURCES)
		return steward_fail(error, -E2BIG, "a port collects from at most %u sources",
				    IB_STEWARD_MAX_SOURCES);
	if (inform->record_count < IB_STEWARD_MAX_RECORDS)
		return 0;
	if (!leaving)
		return steward_fail(error, -ENOSPC, "the port has %u inform records already",
				    IB_STEWARD_MAX_RECORDS);
	steward_inform_free(leaving);
	return 0;
}

static struct inform_record *record_new(struct steward_inform_port *inform,
					const struct steward_inform_spec *spec)
{
	const struct inform_kind *kind = kinds[spec->kind];
	struct inform_record *record = kzalloc(kind->size, GFP_KERNEL);
	size_t size = array_size(spec->source_count, sizeof(*spec->sources));

	if (!record)
		return NULL;
	record->spec = *spec;
	if (size) {
		record->spec.sources = kvmalloc(size, GFP_KERNEL);
		if (!record->spec.sources) {
			kfree(record);
			return NULL;
		}
		memcpy(record->spec.sources, spec->sources, size);
	}

	record->inform = inform;
	record->kind = kind;
	record->id = steward_inform_new_id();
	record->state = INFORM_STATE(ACTIVE);
	list_add_tail(&record->node, &inform->records);
	list_add_tail(&record->sibling, &inform->of_kind[spec->kind]);
	WRITE_ONCE(inform->record_count, inform->record_count + 1);
	if (kind->start)
		kind->start(record);
	return record;
}

static int insert(struct steward_inform_port *inform, const struct steward_inform_spec *spec,
		  u32 *id, bool *existed, struct steward_error *error)
{
	struct inform_record *record = find_same(inform, spec);
	int err;

	*existed = record && record->state != INFORM_STATE(LEAVING);
	if (record) {
		if (record->kind->repeat)
			record->kind->repeat(record, spec);
	} else {
		err = make_room(inform, spec, error);
		if (err)
			return err;
		record = record_new(inform, spec);
		if (!record)
			return steward_fail(error, -ENOMEM, "out of memory");
	}
	*id = record->id;
	return 0;
}

static int check_spec(struct steward_port *port, struct steward_inform_spec *spec,
		      struct steward_error *error)
{
	if (spec->kind >= ARRAY_SIZE(kinds) || !kinds[spec->kind])
		return steward_fail(error, -EINVAL, "a port has no inform records of kind %u",
				    spec->kind);
	if (spec->kind == INFORM_KIND(COLLECT))
		return steward_inform_sort_sources(spec, port->wire, error);
	if (spec->kind == INFORM_KIND(FORWARD) && !spec->guid)
		return steward_fail(error, -EINVAL, "forwarding needs the remote port's GUID");
	return steward_filter_check(&spec->filter, port->wire, error);
}

/* A port that is only down takes records, and they wait. */
static int check_port(struct steward_port *port, const struct steward_link *link,
		      const struct steward_inform_spec *spec, struct steward_error *error)
{
	int err = steward_port_able(port, kinds[spec->kind]->ability, link, error);
	struct steward_addr addr;

	if (err == -EOPNOTSUPP)
		return err;
	if (!port->inform || (spec->kind == INFORM_KIND(LISTEN_CC) &&
			      !port->agents[STEWARD_CLASS_CC]))
		return steward_fail(error, -EOPNOTSUPP, "the port lacks this management class");
	if (spec->pkey && !err)
		return steward_addr_node(port, link, STEWARD_CLASS_SA, link->attr.lid, spec->pkey,
					 &addr, error);
	return 0;
}

/**
 * steward_inform_add - add a record, unless the port has the same one
 * @port: held, not locked
 * @spec: what for
 * @id: gets the record's
 * @existed: gets whether it was there already
 * @error: why not
 *
 * Return: 0, or an error with nothing changed.
 */
int steward_inform_add(struct steward_port *port, struct steward_inform_spec *spec, u32 *id,
		       bool *existed, struct steward_error *error)
{
	struct steward_inform_port *inform = port->inform;
	struct steward_link link;
	int err;

	err = check_spec(port, spec, error) ?: steward_port_query(port, &link, error) ?:
	      check_port(port, &link, spec, error);
	if (err)
		return err;

	mutex_lock(&inform->claim_lock);
	if (inform->closing)
		err = steward_fail(error, -ENODEV, "the port is being removed");
	else
		err = claim(inform, kinds[spec->kind]->method, error);
	if (!err) {
		mutex_lock(&port->lock);
		/* With records, the timer keeps it, and tells them what has changed. */
		if (!inform->record_count)
			inform->link = link;
		err = insert(inform, spec, id, existed, error);
		mutex_unlock(&port->lock);
		steward_inform_release_claims(inform);
	}
	mutex_unlock(&inform->claim_lock);
	return err;
}

/**
 * steward_inform_find - find a record by its content
 * @port: held, not locked
 * @spec: as for steward_inform_add()
 * @id: gets the record's
 * @error: why not
 *
 * Return: 0, -ENOENT, or an error if there can be no such record.
 */
int steward_inform_find(struct steward_port *port, struct steward_inform_spec *spec, u32 *id,
			struct steward_error *error)
{
	struct inform_record *record;
	int err;

	err = check_spec(port, spec, error);
	if (err)
		return err;

	mutex_lock(&port->lock);
	record = port->inform ? find_same(port->inform, spec) : NULL;
	if (record && record->state != INFORM_STATE(LEAVING))
		*id = record->id;
	else
		err = steward_fail(error, -ENOENT, "the port has no such record");
	mutex_unlock(&port->lock);
	return err;
}

/**
 * steward_inform_remove - remove a record
 * @port: held, not locked
 * @id: the record's
 *
 * A subscription lingers as leaving until the SA has answered.
 *
 * Return: 0 or -ENOENT.
 */
int steward_inform_remove(struct steward_port *port, u32 id)
{
	struct steward_inform_port *inform = port->inform;
	struct inform_record *record;
	bool found;

	if (!inform)
		return -ENOENT;

	mutex_lock(&inform->claim_lock);
	mutex_lock(&port->lock);
	record = find_from(port, id);
	found = record && record->id == id && record->state != INFORM_STATE(LEAVING);
	if (found)
		steward_inform_stop(record);
	mutex_unlock(&port->lock);
	steward_inform_release_claims(inform);
	mutex_unlock(&inform->claim_lock);
	return found ? 0 : -ENOENT;
}

/**
 * steward_inform_next - look at a record
 * @port: held, not locked
 * @id: the lowest id that will do
 * @status: the result
 *
 * Return: false if there is none.
 */
bool steward_inform_next(struct steward_port *port, u32 id, struct steward_inform_status *status)
{
	struct inform_record *record;

	mutex_lock(&port->lock);
	record = find_from(port, id);
	if (record) {
		status->id = record->id;
		status->spec = record->spec;
		status->spec.sa_key = 0;
		status->spec.sources = NULL;
		status->state = record->state;
		status->reason = record->reason;
		if (record->state == INFORM_STATE(ACTIVE))
			status->reason.text[0] = '\0';
		status->notices = record->notices;
	}
	mutex_unlock(&port->lock);
	return record;
}

/**
 * steward_inform_sources - copy some sources of a collect record
 * @port: held, not locked
 * @id: the record's
 * @first: the index of the first one wanted
 * @room: how many fit in @sources
 * @sources: the result
 *
 * Return: how many were copied.
 */
u32 steward_inform_sources(struct steward_port *port, u32 id, u32 first, u32 room,
			   struct steward_source *sources)
{
	struct inform_record *record;
	u32 count = 0;

	mutex_lock(&port->lock);
	record = find_from(port, id);
	if (record && record->id == id && first < record->spec.source_count) {
		count = min(room, record->spec.source_count - first);
		memcpy(sources, record->spec.sources + first, count * sizeof(*sources));
	}
	mutex_unlock(&port->lock);
	return count;
}

/**
 * steward_inform_counts - what a port has received and forwarded
 * @port: held, not locked
 * @counts: becomes a record of steward_inform_counts_schema
 *
 * Return: 0, or -ENODATA for a port that can have no records.
 */
int steward_inform_counts(struct steward_port *port, struct steward_record *counts)
{
	struct steward_inform_port *inform = port->inform;
	unsigned int id, subscriptions = 0, active = 0;
	struct inform_record *record;

	if (!inform)
		return -ENODATA;

	steward_record_init(counts, &steward_inform_counts_schema);
	mutex_lock(&port->lock);
	for (id = INFORM_COUNT(SUBSCRIPTIONS); id < ARRAY_SIZE(inform->counts); id++)
		steward_record_set(counts, id, inform->counts[id]);
	inform_for_each(record, inform, INFORM_KIND(SUBSCRIBE)) {
		subscriptions += record->state != INFORM_STATE(LEAVING);
		active += record->state == INFORM_STATE(ACTIVE);
	}
	mutex_unlock(&port->lock);

	steward_record_set(counts, INFORM_COUNT(SUBSCRIPTIONS), subscriptions);
	steward_record_set(counts, INFORM_COUNT(SUBSCRIPTIONS_ACTIVE), active);
	steward_record_set(counts, INFORM_COUNT(OVERRUNS), atomic64_read(&inform->overruns));
	return 0;
}
