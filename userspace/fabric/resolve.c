// SPDX-License-Identifier: GPL-2.0-only
/* From names to ports, by way of the subnet administrator if there is one. */
#include "userspace/lib/array.h"
#include "match.h"

/* Up to here, a question for each name is cheaper than the whole node table. */
#define MAX_SINGLE_QUERIES	8
#define MAX_LIDS_PER_PORT	128
#define MAX_BLIND_LIDS		65536
#define NODE_TYPES		(IB_STEWARD_NODE_TYPE_ROUTER + 1)

enum { OPTION_EXCLUDE = OPTION_FIRST, OPTION_MAP };

static const struct argp_option option_rows[] = {
	{ "exclude", OPTION_EXCLUDE, "DEST", 0, "take these ports out" },
	{ "node-name-map", OPTION_MAP, "FILE", 0, "name nodes by this map, not " NAME_MAP_PATH },
	{}
};

static struct dest_names excluded;

static void take_option(int key, char *value)
{
	struct steward_error error;

	die_if_refused(key == OPTION_MAP ? name_map_load(value, &error) :
					   dest_parse(&excluded, value, &error), &error);
}

const struct option_table dest_options = { option_rows, take_option };

bool dest_excludes_any(void)
{
	return excluded.count;
}

struct node_entry {
	u64 guid;
	const struct node *node;
};

/**
 * struct node_table - the fabric's ports, ready to be searched
 * @loaded: whether the rest counts
 * @nodes: in order of LID
 * @count: how many
 * @by_guid: the same in order of port GUID, and then an entry of zeros
 * @by_node_guid: likewise by node GUID
 * @aliases: by name, once that is needed
 */
struct node_table {
	bool loaded;
	struct node *nodes;
	size_t count;
	struct node_entry *by_guid;
	struct node_entry *by_node_guid;
	struct alias_index aliases;
};

struct lid_bounds {
	u32 at_least;
	u32 at_most;
};

/**
 * struct resolver - one call of dest_resolve()
 * @port: whose fabric it is
 * @set: the result so far
 * @to_write: as in struct dest_names
 * @lenient: a GUID that cannot be looked up is missing
 * @sa_err: why the SA cannot be asked, once that is known
 * @sa_error: the same in words
 * @table: loaded if there are many names, and the SA answers
 * @lids: for each type of node, bounds on how many LIDs one port has
 */
struct resolver {
	const struct port *port;
	struct dest_set *set;
	bool to_write;
	bool lenient;
	int sa_err;
	struct steward_error sa_error;
	struct node_table table;
	struct lid_bounds lids[NODE_TYPES];
};

static int compare_entries(const void *a, const void *b)
{
	return compare_numbers(((const struct node_entry *)a)->guid,
			       ((const struct node_entry *)b)->guid);
}

static struct node_entry *make_index(const struct node_table *table, bool by_node)
{
	struct node_entry *index = allocated(calloc(table->count + 1, sizeof(*index)));
	size_t i;

	for (i = 0; i < table->count; i++) {
		index[i].node = &table->nodes[i];
		index[i].guid = by_node ? index[i].node->node_guid : index[i].node->guid;
	}
	qsort(index, table->count, sizeof(*index), compare_entries);
	return index;
}

static int node_table_load(struct node_table *table, const struct port *port,
			   struct steward_error *error)
{
	int err = nodes_discover(port, &table->nodes, &table->count, error);

	if (err)
		return err;
	table->by_guid = make_index(table, false);
	table->by_node_guid = make_index(table, true);
	table->loaded = true;
	return 0;
}

static void node_table_free(struct node_table *table)
{
	alias_index_free(&table->aliases);
	free(table->by_node_guid);
	free(table->by_guid);
	free(table->nodes);
}

/* The first entry of @index, one of the table's two, that has @guid; or NULL. */
static const struct node_entry *node_table_find(const struct node_table *table,
						const struct node_entry *index, u64 guid)
{
	const struct node_entry wanted = { .guid = guid }, *entry;

	entry = bsearch(&wanted, index, table->count, sizeof(*index), compare_entries);
	while (entry && entry > index && entry[-1].guid == guid)
		entry--;
	return entry;
}

/* How many nodes have a base LID up to @lid. */
static size_t node_table_up_to(const struct node_table *table, u32 lid)
{
	size_t low = 0, high = table->count, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (table->nodes[middle].lid <= lid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* An SA that has failed once is not waited for again. */
static int ask(struct resolver *resolver, u32 lid, u64 guid, struct node *node)
{
	int err = resolver->sa_err;

	if (!err)
		err = node_look_up(resolver->port, lid, guid, node, &resolver->sa_error);
	if (err != -ENOENT)
		resolver->sa_err = err;
	return err;
}

static __noreturn void die_without_sa(const struct resolver *resolver, const struct dest_name *name)
{
	die(STATUS_FAILED, "finding %s needs the subnet administrator: %s",
	    dest_format_name(name), resolver->sa_error.text);
}

static struct dest *add_dest(struct resolver *resolver, const struct node *node)
{
	struct dest_set *set = resolver->set;

	set->dests = array_grow(set->dests, set->count, sizeof(*set->dests));
	set->dests[set->count] = (struct dest){ .node = *node };
	return &set->dests[set->count++];
}

static void add_missing(struct resolver *resolver, const struct dest_name *name)
{
	struct dest_set *set = resolver->set;

	set->missing = array_grow(set->missing, set->missing_count, sizeof(*name));
	set->missing[set->missing_count++] = *name;
}

static void set_gid(struct dest *dest, const u8 *gid)
{
	dest->has_gid = true;
	memcpy(dest->gid, gid, sizeof(dest->gid));
}

static u64 link_value(const struct port *port, unsigned int id)
{
	return steward_record_get(&port->link, id);
}

static bool is_own_lid(const struct port *port, u32 lid)
{
	u32 base = link_value(port, IB_STEWARD_A_LINK_LID);

	return base && lid - base < BIT(link_value(port, IB_STEWARD_A_LINK_LMC));
}

static struct dest *add_self(struct resolver *resolver)
{
	struct node node = node_of_port(resolver->port);

	return add_dest(resolver, &node);
}

static void add_blind(struct resolver *resolver, u32 lid)
{
	if (is_own_lid(resolver->port, lid))
		add_self(resolver);
	else
		add_dest(resolver, &(struct node){ .lid = lid });
}

/* A port's LIDs are a power of two in number and begin at a multiple of that. */
static u32 most_lids(const struct node *node)
{
	return BIT(__builtin_ctz(node->lid | MAX_LIDS_PER_PORT));
}

static int find_lid(struct resolver *resolver, u32 lid, struct node *node)
{
	size_t below = node_table_up_to(&resolver->table, lid);

	if (!resolver->table.loaded)
		return ask(resolver, lid, 0, node);
	if (!below)
		return -ENOENT;
	*node = resolver->table.nodes[below - 1];
	if (node->lid == lid)
		return 0;
	return lid - node->lid < most_lids(node) ? ask(resolver, lid, 0, node) : -ENOENT;
}

static void resolve_lid(struct resolver *resolver, const struct dest_name *name)
{
	struct node node;
	int err = find_lid(resolver, name->first, &node);

	if (!err)
		add_dest(resolver, &node);
	else if (err == -ENOENT)
		add_missing(resolver, name);
	else
		add_blind(resolver, name->first);
}

/*
 * ibhosts prints node GUIDs. Some adapters give their first port the node's GUID,
 * so while a port of the node is absent, that port may be the one that is meant.
 */
static bool resolve_as_node(struct resolver *resolver, u64 guid)
{
	struct node_table *table = &resolver->table;
	const struct node_entry *entry;
	unsigned int count = 0;

	if (!table->loaded && !resolver->sa_err)
		resolver->sa_err = node_table_load(table, resolver->port, &resolver->sa_error);
	entry = table->loaded ? node_table_find(table, table->by_node_guid, guid) : NULL;
	while (entry && entry[count].guid == guid)
		count++;
	if (!entry || count < entry->node->ports)
		return false;
	while (count--)
		add_dest(resolver, entry[count].node);
	return true;
}

static struct dest *resolve_guid(struct resolver *resolver, const struct dest_name *name, u64 guid)
{
	const struct node_entry *entry;
	struct node node;
	int err = -ENOENT;

	if (resolver->table.loaded) {
		entry = node_table_find(&resolver->table, resolver->table.by_guid, guid);
		if (entry)
			return add_dest(resolver, entry->node);
	} else if (guid) {
		err = ask(resolver, 0, guid, &node);
	}
	if (!err)
		return add_dest(resolver, &node);
	if (guid && guid == link_value(resolver->port, IB_STEWARD_A_LINK_GUID))
		return add_self(resolver);
	if (err != -ENOENT && !resolver->lenient)
		die_without_sa(resolver, name);
	if (name->form != DEST_GUID || !resolve_as_node(resolver, guid))
		add_missing(resolver, name);
	return NULL;
}

static void resolve_gid(struct resolver *resolver, const struct dest_name *name)
{
	struct dest *dest = resolve_guid(resolver, name, get_unaligned_be64(name->gid + 8));

	if (dest)
		set_gid(dest, name->gid);
}

static void resolve_node_guid(struct resolver *resolver, const struct dest_name *name)
{
	const struct node_entry *entry;

	if (!resolver->table.loaded)
		die_without_sa(resolver, name);
	entry = node_table_find(&resolver->table, resolver->table.by_node_guid, name->guid);
	if (!entry)
		add_missing(resolver, name);
	for (; entry && entry->guid == name->guid; entry++)
		add_dest(resolver, entry->node);
}

/*
 * How many LIDs @node has, or @room if that is fewer. A NodeRecord has no LMC,
 * so the SA is asked whose the following LIDs are. Subnet managers give all
 * nodes of a type one LMC, so a few answers serve for the whole fabric. This
 * is only for counting: which ports are chosen does not rest on it.
 */
static u32 count_lids(struct resolver *resolver, const struct node *node, u32 room)
{
	struct lid_bounds *known = &resolver->lids[node->type % NODE_TYPES];
	struct node owner;

	room = min(room, most_lids(node));
	while (known->at_least < min(room, known->at_most)) {
		if (!ask(resolver, node->lid + known->at_least, 0, &owner) &&
		    owner.guid == node->guid)
			known->at_least *= 2;
		else
			known->at_most = known->at_least;
	}
	return min(room, known->at_least);
}

static void resolve_range_blindly(struct resolver *resolver, const struct dest_name *range)
{
	u32 lid;

	if (resolver->set->count + (range->last - range->first) >= MAX_BLIND_LIDS)
		die(STATUS_FAILED, "more than %u LIDs need the subnet administrator: %s",
		    MAX_BLIND_LIDS, resolver->sa_error.text);
	for (lid = range->first; lid <= range->last; lid++)
		add_blind(resolver, lid);
}

static void resolve_range(struct resolver *resolver, const struct dest_name *range)
{
	size_t i = node_table_up_to(&resolver->table, range->first - 1);
	size_t end = node_table_up_to(&resolver->table, range->last);
	u32 assigned = 0, next, lids;
	struct node node;

	/* The range may begin among the LIDs of a port whose base LID lies before it. */
	if (!find_lid(resolver, range->first, &node) && node.lid < range->first && i)
		i--;
	for (; i < end; i++) {
		node = resolver->table.nodes[i];
		add_dest(resolver, &node);
		next = i + 1 < end ? resolver->table.nodes[i + 1].lid : range->last + 1;
		lids = count_lids(resolver, &node, next - node.lid);
		assigned += max(node.lid + lids, range->first + 1) - max(node.lid, range->first);
	}
	resolver->set->unassigned += range->last - range->first + 1 -
				     min(assigned, range->last - range->first + 1);
}

static void add_matched(const struct node *node, void *resolver)
{
	add_dest(resolver, node);
}

static void resolve_in_table(struct resolver *resolver, const struct dest_name *name)
{
	struct node_table *table = &resolver->table;

	if (!table->loaded)
		die_without_sa(resolver, name);
	table->aliases.nodes = table->nodes;
	table->aliases.node_count = table->count;
	if (name->text && !table->aliases.count)
		alias_index_build(&table->aliases, table->nodes, table->count);
	if (!dest_match(name, &table->aliases, 0, resolver->to_write, add_matched, resolver))
		add_missing(resolver, name);
}

static void resolve_on_roce(struct resolver *resolver, const struct dest_name *name)
{
	const struct steward_record *link = &resolver->port->link;
	const u8 *own = steward_record_bytes(link, IB_STEWARD_A_LINK_GID);

	if (name->form == DEST_SELF)
		set_gid(add_self(resolver), own);
	else
		set_gid(add_dest(resolver, &(struct node){}), name->gid);
}

static void resolve_name(struct resolver *resolver, const struct dest_name *name)
{
	if (resolver->port->kind == IB_STEWARD_PORT_KIND_ROCE)
		return resolve_on_roce(resolver, name);

	switch (name->form) {
	case DEST_SELF:
		add_self(resolver);
		break;
	case DEST_LID:
		resolve_lid(resolver, name);
		break;
	case DEST_RANGE:
		if (resolver->table.loaded)
			resolve_range(resolver, name);
		else
			resolve_range_blindly(resolver, name);
		break;
	case DEST_GUID:
		resolve_guid(resolver, name, name->guid);
		break;
	case DEST_NODE_GUID:
		resolve_node_guid(resolver, name);
		break;
	case DEST_GID:
		resolve_gid(resolver, name);
		break;
	default:
		resolve_in_table(resolver, name);
	}
}

static void check_name(const struct port *port, const struct dest_name *name)
{
	u32 max_lid = steward_wire_max_lid(port->wire);

	if (port->kind == IB_STEWARD_PORT_KIND_ROCE && name->form != DEST_GID &&
	    name->form != DEST_SELF)
		die(STATUS_USAGE, "%s: RoCE has no LIDs and no subnet administrator; use gid:GID",
		    dest_format_name(name));
	if (name->last > max_lid)
		die(STATUS_USAGE, "%s: the last unicast LID on this fabric is %u",
		    dest_format_name(name), max_lid);
}

static int compare_ports(const struct dest *a, const struct dest *b)
{
	if (a->node.lid || b->node.lid)
		return compare_numbers(a->node.lid, b->node.lid);
	return memcmp(a->gid, b->gid, sizeof(a->gid));
}

/* Of the entries for one port, the one that says most comes first. */
static int compare_dests(const void *left, const void *right)
{
	const struct dest *a = left, *b = right;

	return compare_ports(a, b) ?: compare_numbers(b->has_gid, a->has_gid) ?:
	       compare_numbers(b->node.node_guid, a->node.node_guid) ?:
	       compare_numbers(b->node.guid, a->node.guid);
}

static void keep_each_once(const struct port *port, struct dest_set *set)
{
	u64 own_guid = link_value(port, IB_STEWARD_A_LINK_GUID);
	size_t i, count = 0;

	if (set->count)
		qsort(set->dests, set->count, sizeof(*set->dests), compare_dests);
	for (i = 0; i < set->count; i++) {
		if (count && !compare_ports(&set->dests[count - 1], &set->dests[i]))
			continue;
		set->dests[count] = set->dests[i];
		set->dests[count++].self = own_guid && set->dests[i].node.guid == own_guid;
	}
	set->count = count;
}

static bool needs_table(const struct port *port, const struct dest_names *names)
{
	bool needed = names->count > MAX_SINGLE_QUERIES;

	for (size_t i = 0; i < names->count; i++)
		needed |= names->names[i].form >= DEST_ALL || names->names[i].form == DEST_RANGE ||
			  names->names[i].form == DEST_NODE_GUID;
	return needed && port->kind != IB_STEWARD_PORT_KIND_ROCE;
}

static int find_port(const void *a, const void *b)
{
	return compare_ports(a, b);
}

/* Returns whether @name was among those that are missing. */
static bool drop_missing(struct dest_set *set, const struct dest_name *name)
{
	size_t i, before = set->missing_count;

	for (i = 0, set->missing_count = 0; i < before; i++) {
		if (dest_compare_names(&set->missing[i], name))
			set->missing[set->missing_count++] = set->missing[i];
	}
	return set->missing_count < before;
}

/* A misspelt name would leave in the very node that was to be spared. */
static void apply_exclusions(struct resolver *resolver)
{
	struct dest_set *set = resolver->set, out = {};
	size_t i, count = 0;

	resolver->set = &out;
	resolver->to_write = false;
	for (i = 0; i < excluded.count; i++) {
		check_name(resolver->port, &excluded.names[i]);
		resolve_name(resolver, &excluded.names[i]);
	}
	for (i = 0; i < out.missing_count; i++) {
		if (!drop_missing(set, &out.missing[i]) && out.missing[i].text)
			die(STATUS_FAILED, "--exclude %s: no such port", out.missing[i].text);
	}

	keep_each_once(resolver->port, &out);
	for (i = 0; i < set->count; i++) {
		if (!out.count ||
		    !bsearch(&set->dests[i], out.dests, out.count, sizeof(*out.dests), find_port))
			set->dests[count++] = set->dests[i];
	}
	set->count = count;
	if (!count && !set->missing_count)
		die(STATUS_FAILED, "--exclude leaves no port");
	dest_set_free(&out);
	resolver->set = set;
}

/* The SA tells a port only of those that it can talk to, which two limited members cannot. */
static void warn_of_hidden_ports(const struct resolver *resolver, const struct dest_names *names)
{
	const struct port *port = resolver->port;
	bool open_ended = dest_names_have(names, DEST_RANGE);

	for (size_t i = 0; i < names->count; i++)
		open_ended |= names->names[i].form >= DEST_ALL && names->names[i].form != DEST_NAME;

	if ((resolver->set->missing_count || (resolver->table.loaded && open_ended)) &&
	    port_is_limited_member(port))
		complain("warning: " PORT_SEES_PART, port->device, port->num);
}

const struct port *dest_choose_port(const struct dest_names *names)
{
	bool only_gids = names->count;

	for (size_t i = 0; i < names->count; i++)
		only_gids &= names->names[i].form == DEST_GID;
	return only_gids ? port_choose_for_gid() : port_choose(IB_STEWARD_ABILITY_CC);
}

static void resolve(const struct port *port, const struct dest_names *names, bool lenient,
		    struct dest_set *set)
{
	struct resolver resolver = { port, set, names->to_write, lenient };
	struct dest_names distinct = dest_names_distinct(names);
	size_t i;

	*set = (struct dest_set){};
	for (i = 0; i < NODE_TYPES; i++) {
		resolver.lids[i].at_least = 1;
		resolver.lids[i].at_most = MAX_LIDS_PER_PORT;
	}
	for (i = 0; i < distinct.count; i++)
		check_name(port, &distinct.names[i]);
	if (needs_table(port, &distinct) || needs_table(port, &excluded))
		resolver.sa_err = node_table_load(&resolver.table, port, &resolver.sa_error);
	if (resolver.sa_err == -EPERM)
		die(STATUS_FAILED, "%s", resolver.sa_error.text);
	for (i = 0; i < distinct.count; i++)
		resolve_name(&resolver, &distinct.names[i]);
	if (!resolver.table.loaded && dest_names_have(&distinct, DEST_RANGE))
		complain("trying every LID of the range, for want of the subnet administrator: %s",
			 resolver.sa_error.text);
	warn_of_hidden_ports(&resolver, &distinct);
	if (!set->count && !set->missing_count)
		die(STATUS_FAILED, "no port has any of these LIDs");
	keep_each_once(port, set);
	if (excluded.count)
		apply_exclusions(&resolver);
	set->sa_silent = resolver.sa_err == -ETIMEDOUT;

	node_table_free(&resolver.table);
	free(distinct.names);
}

void dest_resolve(const struct port *port, const struct dest_names *names, struct dest_set *set)
{
	resolve(port, names, false, set);
}

void dest_resolve_guids(const struct port *port, const struct dest_names *names,
			struct dest_set *set)
{
	resolve(port, names, true, set);
}

void dest_resolve_all(const struct port *port, const struct dest_names *names,
		      struct dest_set *set)
{
	dest_resolve(port, names, set);
	if (set->missing_count)
		die(STATUS_FAILED, "%s: no such port", dest_format_name(&set->missing[0]));
}

void dest_set_free(struct dest_set *set)
{
	free(set->dests);
	free(set->missing);
	*set = (struct dest_set){};
}
