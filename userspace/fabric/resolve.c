// SPDX-License-Identifier: GPL-2.0-only
/* From names to ports, by way of the subnet administrator if there is one. */
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "match.h"
#include "subnets.h"

/* Up to here, a question for each name is cheaper than the whole node table. */
#define MAX_SINGLE_QUERIES	8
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

const struct dest_names *dest_exclusions(void)
{
	return &excluded;
}

bool dest_excludes_any(void)
{
	return excluded.count;
}

struct lid_bounds {
	u32 at_least;
	u32 at_most;
};

struct resolver {
	const struct port *port;
	struct dest_set *set;
	enum dest_purpose purpose;
	bool lenient;				/* a GUID that cannot be looked up is missing */
	int sa_err;				/* why the SA cannot be asked, once that is known */
	struct steward_error sa_error;
	struct node_table *table;		/* NULL for few names, or without an SA */
	struct lid_bounds lids[NODE_TYPES];	/* how many one port of each type has */
};

/* An SA that has failed once is not waited for again. */
static int ask_sa(struct resolver *resolver, u32 lid, u64 guid, struct node *node)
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
	if (resolver->table && (dest_is_plain_name(name) || name->form == DEST_GUID))
		set->missing[set->missing_count - 1].hint = dest_suggest(name, resolver->table);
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

	room = min(room, node_most_lids(node));
	while (known->at_least < min(room, known->at_most)) {
		if (!ask_sa(resolver, node->lid + known->at_least, 0, &owner) &&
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

/* The ports of @range are those of the set from @first on. */
static void count_unassigned(struct resolver *resolver, const struct dest_name *range, size_t first)
{
	u32 size = range->last - range->first + 1, assigned = 0, next, lids;
	struct dest_set *set = resolver->set;

	for (size_t i = first; i < set->count; i++) {
		const struct node *node = &set->dests[i].node;

		next = i + 1 < set->count ? set->dests[i + 1].node.lid : range->last + 1;
		/* The SA lists a port once for each of its planes. */
		if (next == node->lid)
			continue;
		lids = count_lids(resolver, node, next - node->lid);
		/* The range may begin among the LIDs of a port whose base LID lies before it. */
		assigned += max(node->lid + lids, range->first + 1) - max(node->lid, range->first);
	}
	set->unassigned += size - min(assigned, size);
}

static void add_matched(const struct node *node, void *resolver)
{
	add_dest(resolver, node);
}

static u64 guid_of(const struct dest_name *name)
{
	return name->form == DEST_GID ? dest_gid_guid(name) : name->guid;
}

/* The local port needs no SA to be found. */
static bool add_if_own(struct resolver *resolver, const struct dest_name *name)
{
	u64 guid = name->form == DEST_NODE_GUID ? 0 : guid_of(name);

	return guid && guid == link_value(resolver->port, IB_STEWARD_A_LINK_GUID) &&
	       add_self(resolver);
}

static void resolve_in_table(struct resolver *resolver, const struct dest_name *name)
{
	size_t first = resolver->set->count;
	bool found = dest_match(name, resolver->table, 0, resolver->purpose, add_matched, resolver);

	if (name->form == DEST_RANGE)
		count_unassigned(resolver, name, first);
	else if (!found && !add_if_own(resolver, name))
		add_missing(resolver, name);
}

static void resolve_lid(struct resolver *resolver, const struct dest_name *name)
{
	struct node node;
	int err = ask_sa(resolver, name->first, 0, &node);

	if (!err)
		add_dest(resolver, &node);
	else if (err == -ENOENT)
		add_missing(resolver, name);
	else
		add_blind(resolver, name->first);
}

static void load_table(struct resolver *resolver)
{
	resolver->sa_err = node_table_of(resolver->port, &resolver->table, &resolver->sa_error);
}

static void resolve_guid(struct resolver *resolver, const struct dest_name *name)
{
	struct node node;
	int err = guid_of(name) ? ask_sa(resolver, 0, guid_of(name), &node) : -ENOENT;

	if (!err) {
		add_dest(resolver, &node);
		return;
	}
	if (add_if_own(resolver, name))
		return;
	if (err != -ENOENT && !resolver->lenient)
		die_without_sa(resolver, name);

	/* No port has it, but a node may. */
	if (err == -ENOENT && name->form == DEST_GUID)
		load_table(resolver);
	(resolver->table ? resolve_in_table : add_missing)(resolver, name);
}

static void resolve_on_roce(struct resolver *resolver, const struct dest_name *name)
{
	const struct steward_record *link = &resolver->port->link;
	const u8 *own = steward_record_bytes(link, IB_STEWARD_A_LINK_GID);

	if (name->form == DEST_SELF)
		set_gid(add_self(resolver), own);
	else
		add_dest(resolver, &(struct node){});
}

static void resolve_name(struct resolver *resolver, const struct dest_name *name)
{
	struct dest_set *set = resolver->set;
	size_t first = set->count;

	if (resolver->port->kind == IB_STEWARD_PORT_KIND_ROCE)
		resolve_on_roce(resolver, name);
	else if (name->form == DEST_SELF)
		add_self(resolver);
	else if (resolver->table)
		resolve_in_table(resolver, name);
	else if (name->form == DEST_LID)
		resolve_lid(resolver, name);
	else if (name->form == DEST_RANGE)
		resolve_range_blindly(resolver, name);
	else if (name->form == DEST_GUID || name->form == DEST_GID)
		resolve_guid(resolver, name);
	else
		die_without_sa(resolver, name);

	if (name->form == DEST_GID && set->count > first)
		set_gid(&set->dests[first], name->gid);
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

static bool has_port(const struct dest_set *set, const struct dest *dest)
{
	return set->count && bsearch(dest, set->dests, set->count, sizeof(*dest), find_port);
}

/* Names are resolved in order, so what is missing is in order too. */
static bool is_missing(const struct dest_set *set, const struct dest_name *name)
{
	return set->missing_count &&
	       bsearch(name, set->missing, set->missing_count, sizeof(*name), dest_compare_names);
}

/*
 * A host that is off cannot be told from a misspelt name, which would leave in the
 * very node that was to be spared. That does no harm where it is only read.
 */
static void check_exclusions(const struct dest_set *set, const struct dest_set *out, bool to_write)
{
	const struct dest_name *name;

	array_for_each(name, out->missing, out->missing_count) {
		if (!name->text || is_missing(set, name))
			continue;
		if (to_write)
			die(STATUS_FAILED,
			    "--exclude %s: no such port%s; a host that is off needs no excluding",
			    name->text, name->hint ?: "");
		complain("warning: --exclude %s: no such port%s", name->text, name->hint ?: "");
		return;
	}
}

static void take_out(struct dest_set *set, const struct dest_set *out)
{
	size_t i, count;

	for (i = 0, count = 0; i < set->count; i++) {
		if (!has_port(out, &set->dests[i]))
			set->dests[count++] = set->dests[i];
	}
	set->count = count;

	for (i = 0, count = 0; i < set->missing_count; i++) {
		if (is_missing(out, &set->missing[i]))
			free(set->missing[i].hint);
		else
			set->missing[count++] = set->missing[i];
	}
	set->missing_count = count;
}

static void apply_exclusions(struct resolver *resolver)
{
	struct dest_names distinct = dest_names_distinct(&excluded);
	bool to_write = resolver->purpose == DEST_TO_WRITE;
	struct dest_set *set = resolver->set, out = {};

	resolver->set = &out;
	resolver->purpose = DEST_TO_SPARE;
	for (size_t i = 0; i < distinct.count; i++) {
		check_name(resolver->port, &distinct.names[i]);
		resolve_name(resolver, &distinct.names[i]);
	}
	resolver->set = set;

	check_exclusions(set, &out, to_write);
	keep_each_once(resolver->port, &out);
	take_out(set, &out);
	if (!set->count && !set->missing_count)
		die(STATUS_FAILED, "--exclude leaves no port");
	dest_set_free(&out);
	free(distinct.names);
}

/* The SA tells a port only of those that it can talk to, which two limited members cannot. */
static void check_for_hidden_ports(const struct resolver *resolver, const struct dest_names *names)
{
	const struct port *port = resolver->port;
	struct dest_set *set = resolver->set;
	bool open_ended = dest_names_have(names, DEST_RANGE);

	for (size_t i = 0; i < names->count; i++)
		open_ended |= names->names[i].form >= DEST_ALL && names->names[i].form != DEST_NAME;
	open_ended &= !!resolver->table;

	if ((!open_ended && !set->missing_count) || !port_is_limited_member(port))
		return;
	if (open_ended && names->to_write)
		die(STATUS_FAILED, PORT_SEES_PART "; send from a full member, or name each node",
		    port->device, port->num);
	if (open_ended)
		set->partial = format(PORT_SEES_PART, port->device, port->num);
	else
		complain("warning: " PORT_SEES_PART, port->device, port->num);
}

const struct port *dest_choose_port(const struct dest_names *names)
{
	bool only_gids = names->count, only_guids = names->count;

	for (size_t i = 0; i < names->count; i++) {
		enum dest_form form = names->names[i].form;

		only_gids &= form == DEST_GID;
		only_guids &= form == DEST_GID || form == DEST_GUID || form == DEST_NODE_GUID;
	}
	if (names->to_write && !only_guids)
		subnets_require_one();
	return only_gids ? port_choose_for_gid() : port_choose(IB_STEWARD_ABILITY_CC);
}

static void resolve(const struct port *port, const struct dest_names *names, bool lenient,
		    struct dest_set *set)
{
	struct resolver resolver = {
		port, set, names->to_write ? DEST_TO_WRITE : DEST_TO_READ, lenient
	};
	struct dest_names distinct = dest_names_distinct(names);
	size_t i;

	*set = (struct dest_set){};
	for (i = 0; i < NODE_TYPES; i++) {
		resolver.lids[i].at_least = 1;
		resolver.lids[i].at_most = MAX_LIDS_PER_PORT;
	}
	for (i = 0; i < distinct.count; i++)
		check_name(port, &distinct.names[i]);
	if (names->to_write && (dest_names_have_text(names) || dest_names_have_text(&excluded)))
		name_map_check();
	if (needs_table(port, &distinct) || needs_table(port, &excluded))
		load_table(&resolver);
	if (resolver.sa_err == -EPERM)
		die(STATUS_FAILED, "%s", resolver.sa_error.text);
	for (i = 0; i < distinct.count; i++)
		resolve_name(&resolver, &distinct.names[i]);
	if (!resolver.table && dest_names_have(&distinct, DEST_RANGE))
		complain("trying every LID of the range, for want of the subnet administrator: %s",
			 resolver.sa_error.text);
	check_for_hidden_ports(&resolver, &distinct);
	if (!set->count && !set->missing_count)
		die(STATUS_FAILED, "no port has any of these LIDs");
	keep_each_once(port, set);
	if (excluded.count)
		apply_exclusions(&resolver);
	set->sa_silent = resolver.sa_err == -ETIMEDOUT;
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
		die(STATUS_FAILED, "%s: no such port%s", dest_format_name(set->missing),
		    set->missing->hint ?: "");
}

void dest_set_free(struct dest_set *set)
{
	for (size_t i = 0; i < set->missing_count; i++)
		free(set->missing[i].hint);
	free(set->partial);
	free(set->dests);
	free(set->missing);
	*set = (struct dest_set){};
}
