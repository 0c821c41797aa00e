// SPDX-License-Identifier: GPL-2.0-only
/* A sweep's nodes and cables, from three tables of the SA and from what is remembered. */
#include "userspace/nl/job.h"
#include "subnets.h"
#include "sweep.h"

#define TRIES	3

struct link_record {
	u16 lids[STEWARD_ENDS];
	u8 ports[STEWARD_ENDS];
};

struct port_record {
	u16 lid;
	u8 port;
	u8 lmc;
	struct steward_port_info info;
};

struct port_range {
	u8 first;
	u8 last;
};

struct tables {
	struct node_table *nodes;
	struct link_record *links;
	size_t link_count;
	struct port_record *ports;
	size_t port_count;
	/* By LID: the ports that the records name. An adapter has several if it has planes. */
	struct port_range *ranges;
};

const struct port **sweep_choose_ports(size_t *count)
{
	const struct port **ports, *other = NULL;
	size_t i, all, able = 0;

	/* A host may be on both kinds of fabric. */
	ports = subnets_choose_ports(IB_STEWARD_ABILITY_SA, &all);
	for (i = 0, *count = 0; i < all; i++) {
		if (ports[i]->wire == STEWARD_WIRE_OPA) {
			other = other ?: ports[i];
			continue;
		}
		able += !ports[i]->abilities[IB_STEWARD_ABILITY_SA].error;
		ports[(*count)++] = ports[i];
	}
	if (!able && other)
		die(STATUS_FAILED,
		    "%s/%u is on Omni-Path, and only InfiniBand can be swept; opareport reads the counters there",
		    other->device, other->num);
	if (!able)
		die(STATUS_FAILED, "no InfiniBand port is on a subnet");
	return ports;
}

static void widen(struct port_range *range, u8 num)
{
	if (!num || num > SWEEP_MAX_PORT)
		return;
	range->first = min(range->first ?: num, num);
	range->last = max(range->last, num);
}

/* Thousands of records are too many for attr_u32(), which searches. Absent ones stay 0. */
static void read_numbers(struct nlattr *nest, u32 *values, unsigned int count)
{
	struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, nest, left) {
		unsigned int type = nla_type(attr);

		if (type < count && nla_len(attr) == sizeof(u32))
			values[type] = nla_get_u32(attr);
	}
}

static void take_link_record(struct tables *tables, struct nlattr *nest)
{
	u32 values[IB_STEWARD_A_LINK_RECORD_MAX + 1] = {};
	struct link_record link;

	read_numbers(nest, values, ARRAY_SIZE(values));
	link = (struct link_record){
		.lids[0] = values[IB_STEWARD_A_LINK_RECORD_FROM_LID],
		.lids[1] = values[IB_STEWARD_A_LINK_RECORD_TO_LID],
		.ports[0] = values[IB_STEWARD_A_LINK_RECORD_FROM_PORT],
		.ports[1] = values[IB_STEWARD_A_LINK_RECORD_TO_PORT],
	};
	if (link.lids[0] >= SWEEP_LIDS || link.lids[1] >= SWEEP_LIDS)
		return;
	widen(&tables->ranges[link.lids[0]], link.ports[0]);
	widen(&tables->ranges[link.lids[1]], link.ports[1]);
	tables->links = array_grow(tables->links, tables->link_count, sizeof(link));
	tables->links[tables->link_count++] = link;
}

static void take_port_record(struct tables *tables, struct nlattr *nest)
{
	u32 values[IB_STEWARD_A_PORT_RECORD_MAX + 1] = {};
	struct port_record record;

	read_numbers(nest, values, ARRAY_SIZE(values));
	record = (struct port_record){
		.lid = values[IB_STEWARD_A_PORT_RECORD_LID],
		.port = values[IB_STEWARD_A_PORT_RECORD_PORT],
		.lmc = values[IB_STEWARD_A_PORT_RECORD_LMC],
		.info.state = values[IB_STEWARD_A_PORT_RECORD_STATE],
		.info.phys_state = values[IB_STEWARD_A_PORT_RECORD_PHYSICAL_STATE],
		.info.active.widths = values[IB_STEWARD_A_PORT_RECORD_WIDTH_ACTIVE],
		.info.enabled.widths = values[IB_STEWARD_A_PORT_RECORD_WIDTH_ENABLED],
		.info.supported.widths = values[IB_STEWARD_A_PORT_RECORD_WIDTH_SUPPORTED],
		.info.active.speeds = values[IB_STEWARD_A_PORT_RECORD_SPEED_ACTIVE],
		.info.enabled.speeds = values[IB_STEWARD_A_PORT_RECORD_SPEED_ENABLED],
		.info.supported.speeds = values[IB_STEWARD_A_PORT_RECORD_SPEED_SUPPORTED],
	};
	if (record.lid >= SWEEP_LIDS)
		return;
	widen(&tables->ranges[record.lid], record.port);
	tables->ports = array_grow(tables->ports, tables->port_count, sizeof(record));
	tables->ports[tables->port_count++] = record;
}

static void take_records(struct nlattr *records, void *tables)
{
	struct nlattr *nest;
	int left;

	nla_for_each_nested(nest, records, left) {
		if (nla_type(nest) == IB_STEWARD_A_RECORDS_LINK)
			take_link_record(tables, nest);
		else if (nla_type(nest) == IB_STEWARD_A_RECORDS_PORT)
			take_port_record(tables, nest);
	}
}

/* The SA works on the other two tables while the nodes and the record are being read. */
static int fetch_tables(struct tables *tables, struct sweep *sweep,
			const struct sweep_request *request, sweep_recall_fn *recall,
			struct steward_error *error)
{
	static const u8 commands[] = {
		IB_STEWARD_CMD_LINK_RECORD_GET, IB_STEWARD_CMD_PORT_RECORD_GET
	};
	const struct job job = {
		.id_attr = IB_STEWARD_A_SA_JOB_ID,
		.result_attr = IB_STEWARD_A_JOB_RECORDS,
		.result = take_records,
		.context = tables,
	};
	struct steward_error unheard;
	u32 ids[ARRAY_SIZE(commands)];
	size_t started;
	int err = 0;

	for (started = 0; started < ARRAY_SIZE(commands); started++) {
		struct nl_msg *msg = port_request(commands[started], request->local);

		err = job_start(sa_put_options(msg, true), &job, &ids[started], error);
		if (err)
			goto collect;
	}
	node_table_forget(request->local);
	err = node_table_of(request->local, &tables->nodes, error);
	if (!err && recall)
		err = recall(sweep, tables->nodes, request->context, error);

collect:
	for (size_t i = 0; i < started; i++) {
		if (err)
			job_collect(ids[i], &job, &unheard);
		else
			err = job_collect(ids[i], &job, error);
	}
	return err;
}

/* The SA has a record for each plane of a port. Of two ports with one GUID, the first is kept. */
static void add_present_nodes(struct sweep *sweep, struct node_table *table)
{
	const struct node_entry *first;
	const struct node *node;

	array_for_each(node, table->nodes, table->count) {
		if (!node->lid || node->lid >= SWEEP_LIDS ||
		    !node_table_find(table, BY_PORT_GUID, node->guid, &first))
			continue;
		if (first->node == node)
			sweep->nodes[sweep->node_count++] = (struct sweep_node){
				.node = *node,
				.present = true,
			};
		else if (first->node->lid != node->lid)
			sweep->twin_guid = node->guid;
	}
	sweep_arrange(sweep);
}

/* A node that is absent is remembered only for its cables' sake. Returns whether any is. */
static bool add_absent_nodes(struct sweep *sweep, const struct sweep *before)
{
	bool *cabled = sweep_cabled_nodes(before);
	const struct sweep_node *old;
	size_t added = 0;

	sweep_for_each_node(before, old) {
		struct sweep_node *node = &sweep->nodes[sweep->node_count + added];

		if (!cabled[old - before->nodes] || sweep_find_node(sweep, old->node.guid))
			continue;
		node->node = old->node;
		node->node.lid = 0;
		added++;
	}
	sweep->node_count += added;
	sweep_arrange(sweep);
	free(cabled);
	return added;
}

static struct port_range range_of(const struct sweep_node *node, const struct tables *tables,
				  const struct sweep *before)
{
	const struct sweep_node *old = sweep_find_node(before, node->node.guid);
	struct port_range range = {};

	if (node->present && sweep_is_switch(node)) {
		widen(&range, 1);
		widen(&range, min(node->node.ports, SWEEP_MAX_PORT));
	} else if (node->present) {
		range = tables->ranges[node->node.lid];
	}
	if (old && old->port_count) {
		widen(&range, old->ports[0].num);
		widen(&range, old->ports[old->port_count - 1].num);
	}
	return range;
}

static void add_ports(struct sweep *sweep, const struct tables *tables, const struct sweep *before)
{
	u8 *firsts = allocated(calloc(sweep->node_count + 1, sizeof(*firsts)));
	struct sweep_node *node;
	struct sweep_port *port;

	sweep_for_each_node(sweep, node) {
		struct port_range range = range_of(node, tables, before);

		firsts[node - sweep->nodes] = range.first;
		node->port_count = range.first ? range.last - range.first + 1 : 0;
		sweep->port_count += node->port_count;
	}
	if (sweep->port_count > SWEEP_MAX_PORTS)
		die(STATUS_FAILED, "the subnet has more ports than the limit of %u",
		    SWEEP_MAX_PORTS);
	sweep->ports = allocated(calloc(sweep->port_count + 1, sizeof(*sweep->ports)));
	sweep_arrange(sweep);

	sweep->by_lid = allocated(calloc(SWEEP_LIDS, sizeof(*sweep->by_lid)));
	sweep_for_each_node(sweep, node) {
		if (node->present)
			sweep->by_lid[node->node.lid] = node;
		sweep_for_each_port(node, port)
			port->num = firsts[node - sweep->nodes] + (port - node->ports);
	}
	free(firsts);
}

static void add_cables(struct sweep *sweep, const struct tables *tables)
{
	const struct port_record *record;
	const struct link_record *link;
	struct sweep_port *from, *to;

	array_for_each(link, tables->links, tables->link_count) {
		from = sweep_port_of(sweep->by_lid[link->lids[0]], link->ports[0]);
		to = sweep_port_of(sweep->by_lid[link->lids[1]], link->ports[1]);
		if (!from || !to || from == to || from->peer || to->peer)
			continue;
		from->peer = to;
		to->peer = from;
		from->internal = node_is_aggregation(&from->owner->node) ||
				 node_is_aggregation(&to->owner->node);
		to->internal = from->internal;
	}
	array_for_each(record, tables->ports, tables->port_count) {
		to = sweep_port_of(sweep->by_lid[record->lid], record->port);
		if (!to)
			continue;
		to->info = record->info;
		if (!sweep_is_switch(to->owner))
			to->owner->lmc = record->lmc;
	}
}

static void move_node_memory(struct sweep *sweep, struct sweep_node *node, struct sweep_node *old)
{
	struct sweep_port *from, *to;

	node->has_capabilities = old->has_capabilities;
	node->capabilities = old->capabilities;
	node->sums_ms = old->sums_ms;
	node->last_sums = old->last_sums;
	old->last_sums = NULL;
	sweep_for_each_port(old, from) {
		const struct sweep_port *far = from->last_peer;

		to = sweep_port_of(node, from->num);
		if (far)
			to->last_peer = sweep_find_port(sweep, far->owner->node.guid, far->num);
		to->baseline = from->baseline;
		to->read_ms = from->read_ms;
		to->cable = from->cable;
		to->rises = from->rises;
		to->phy_memory = from->phy_memory;
		from->phy_memory = NULL;
		from->cable.history = NULL;
		from->rises = NULL;
	}
}

static void lay_over(struct sweep *sweep, const struct tables *tables, struct sweep *before)
{
	size_t most = tables->nodes->count + before->node_count;
	struct sweep_node *node, *old;

	sweep->clock_ms = sweep_clock_after(before, sweep);
	sweep->begun_ms = before->begun_ms;
	sweep->judged_ms = before->judged_ms;
	sweep->view = before->view;
	sweep->nodes = allocated(calloc(most + 1, sizeof(*sweep->nodes)));
	sweep->table = tables->nodes;
	add_present_nodes(sweep, tables->nodes);
	if (add_absent_nodes(sweep, before))
		sweep_make_table(sweep);
	add_ports(sweep, tables, before);
	add_cables(sweep, tables);
	sweep_for_each_node(before, old) {
		node = sweep_find_node(sweep, old->node.guid);
		if (node)
			move_node_memory(sweep, node, old);
	}
}

static int discover(struct sweep *sweep, const struct sweep_request *request,
		    sweep_recall_fn *recall, struct steward_error *error)
{
	struct tables tables = { .ranges = allocated(calloc(SWEEP_LIDS, sizeof(*tables.ranges))) };
	struct sweep now = { .local = request->local };
	int err;

	sweep_stamp(&now);
	err = fetch_tables(&tables, sweep, request, recall, error);
	if (!err) {
		lay_over(&now, &tables, sweep);
		sweep_free(sweep);
		*sweep = now;
	}
	free(tables.links);
	free(tables.ports);
	free(tables.ranges);
	return err;
}

int sweep_take(struct sweep *sweep, const struct sweep_request *request,
	       struct steward_error *error)
{
	int err = -ESTALE;

	for (unsigned int try = 0; try < TRIES && err == -ESTALE; try++) {
		err = discover(sweep, request, try ? NULL : request->recall, error);
		if (err)
			return err;
		sweep_select(sweep, request->selection);
		err = sweep_read(sweep, &request->query, error);
	}
	return err;
}
