// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nearly every subnet has the default prefix, and many have their manager at
 * LID 1. So a subnet is told by its manager's GUID, which the module remembers
 * for a port that is down or gone. Managers change, so where two GUIDs differ,
 * an SA is asked whether it knows the other.
 */
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/nl/watch.h"
#include "nodes.h"
#include "subnets.h"

#define SUBNET_PREFIX_BYTES	8

struct member {
	const struct port *port;
	u64 sm_guid;	/* or 0 */
	bool doubtful;	/* it is active, and may have been moved since it knew that */
	bool can_ask;	/* its SA is not known to be out of reach */
};

static u32 sm_lid_of(const struct port *port)
{
	return steward_record_get(&port->link, IB_STEWARD_A_LINK_SM_LID);
}

static bool is_left_out(const struct port *port)
{
	const struct port_watch *watch = port_watch(port);

	return watch && watch->in_use_auto && !watch_in_use(watch);
}

static bool is_member(const struct port *port)
{
	const typeof(port->abilities[0]) *sa = &port->abilities[IB_STEWARD_ABILITY_SA];
	bool active = steward_record_get(&port->link, IB_STEWARD_A_LINK_STATE) >=
		      IB_STEWARD_PORT_STATE_ACTIVE;

	return sa->error != EOPNOTSUPP && port->kind != IB_STEWARD_PORT_KIND_ROCE &&
	       (active || port->sm_guid || (sm_lid_of(port) && !is_left_out(port)));
}

static int ask(struct member *member, u32 lid, u64 guid, struct node *node)
{
	struct steward_error error;
	int err;

	if (!member->can_ask)
		return -ENOTCONN;
	err = node_look_up(member->port, lid, guid, node, &error);
	member->can_ask = !err || err == -ENOENT;
	return err;
}

static struct member identify(const struct port *port)
{
	struct member member = {
		.port = port,
		.sm_guid = port->sm_guid,
		.can_ask = !port->abilities[IB_STEWARD_ABILITY_SA].error && sm_lid_of(port),
	};
	struct node manager;

	if (port->sm_confirmed || !member.can_ask)
		return member;
	member.doubtful = ask(&member, sm_lid_of(port), 0, &manager);
	if (!member.doubtful)
		member.sm_guid = manager.guid;
	return member;
}

/* Returns 0 if the SA of @asker knows the manager or the port of @other, and -ENOENT if not. */
static int ask_about(struct member *asker, const struct member *other)
{
	u64 guid = other->doubtful ? node_of_port(other->port).guid : other->sm_guid;
	struct node node;

	return guid ? ask(asker, 0, guid, &node) : -ENODATA;
}

/* All that is left to go by without a manager's GUID. */
static bool addresses_differ(const struct port *a, const struct port *b)
{
	if (!sm_lid_of(a) || !sm_lid_of(b))
		return false;
	return sm_lid_of(a) != sm_lid_of(b) ||
	       memcmp(steward_record_bytes(&a->link, IB_STEWARD_A_LINK_GID),
		      steward_record_bytes(&b->link, IB_STEWARD_A_LINK_GID), SUBNET_PREFIX_BYTES);
}

static bool share_a_subnet(struct member *a, struct member *b)
{
	int err;

	if (a->port->kind != b->port->kind)
		return false;
	if (a->sm_guid && a->sm_guid == b->sm_guid && !a->doubtful && !b->doubtful)
		return true;
	err = ask_about(a, b);
	if (err && err != -ENOENT)
		err = ask_about(b, a);
	if (!err || err == -ENOENT)
		return !err;
	if (a->sm_guid && b->sm_guid && a->sm_guid != b->sm_guid)
		return false;
	return !addresses_differ(a->port, b->port);
}

static void add_members(const struct port *ports, size_t count, const struct port ***members,
			size_t *member_count)
{
	const struct port *port;

	array_for_each(port, ports, count) {
		if (!is_member(port))
			continue;
		*members = array_grow(*members, *member_count, sizeof(**members));
		(*members)[(*member_count)++] = port;
	}
}

static int by_name(const void *a, const void *b)
{
	return port_compare(*(const struct port *const *)a, *(const struct port *const *)b);
}

/* Overwrites @ports with the best of each subnet, and returns how many those are. */
static size_t keep_one_of_each(const struct port **ports, size_t count,
			       enum ib_steward_ability ability)
{
	struct member *subnets = allocated(calloc(count, sizeof(*subnets))), *subnet;
	size_t i, found = 0;

	for (i = 0; i < count; i++) {
		struct member member = identify(ports[i]);

		for (subnet = subnets; subnet < subnets + found; subnet++) {
			if (share_a_subnet(subnet, &member))
				break;
		}
		if (subnet->port && (!subnet->port->abilities[ability].error ||
				     ports[i]->abilities[ability].error))
			continue;
		/* Last, since this asks the adapter's firmware. */
		if (!port_is_eligible(ports[i]))
			continue;
		found += !subnet->port;
		*subnet = member;
	}
	for (i = 0; i < found; i++)
		ports[i] = subnets[i].port;
	free(subnets);
	qsort(ports, found, sizeof(*ports), by_name);
	return found;
}

static const struct port **find_subnets(enum ib_steward_ability ability, size_t *count)
{
	const struct port **members = NULL, *ports;
	struct steward_error error;
	size_t port_count;

	*count = 0;
	ports = ports_selected(&port_count);
	add_members(ports, port_count, &members, count);
	if (ports_fetch_vanished(&ports, &port_count, &error))
		die(STATUS_FAILED, "%s", error.text);
	add_members(ports, port_count, &members, count);
	if (*count > 1)
		*count = keep_one_of_each(members, *count, ability);
	return members;
}

const struct port **subnets_choose_ports(enum ib_steward_ability ability, size_t *count)
{
	port_choose(ability);
	return find_subnets(ability, count);
}

static char *describe(const struct port *port)
{
	return format("%s/%u%s", port->device, port->num,
		      port->vanished ? " (vanished)" :
		      port->abilities[IB_STEWARD_ABILITY_CC].error ? " (not active)" : "");
}

void subnets_require_one(void)
{
	size_t count;
	const struct port **ports = find_subnets(IB_STEWARD_ABILITY_CC, &count);

	if (count > 1)
		die(STATUS_USAGE,
		    "%s and %s are on different subnets%s, so nothing was written; choose one port with -C",
		    describe(ports[0]), describe(ports[1]), count > 2 ? ", as are others" : "");
	free(ports);
}
