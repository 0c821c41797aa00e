// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking the SA about the far end of the cable: which port it is, how to reach
 * its agent, and at what rate the link runs and could run. A look-up is a chain
 * of steps, which this file has from the last to the first:
 *
 *	the LinkRecords of this port's LID, one for each plane
 *	for each plane, the far node's NodeRecord and a path to it
 *	for the first, the PortInfoRecords of the switch's port 0 and of both ends
 */
#include <rdma/ib_sa.h>

#include "core/event.h"
#include "core/sa.h"
#include "private.h"

static const struct steward_layout *node_layout(void)
{
	return &steward_node_records[STEWARD_WIRE_IB].layout;
}

static int address_sa(struct steward_watch *watch)
{
	struct steward_addr sa;
	int err;

	err = steward_addr_sa(watch->port, steward_link_last(watch->port), &sa, NULL);
	if (!err)
		steward_xact_address(watch->peer.xact, &sa);
	return err;
}

static void ask_sa(struct steward_watch *watch, steward_peer_step *then)
{
	steward_xact_set_key(watch->peer.xact, watch->peer.sa_key);
	steward_peer_send(watch, then);
}

static bool has_failed(struct steward_watch *watch)
{
	int err = steward_sa_result(watch->peer.xact);

	if (err)
		steward_peer_looked_up(watch, err);
	return err;
}

static void ask_for_port(struct steward_watch *watch, u16 lid, u8 port, steward_peer_step *then)
{
	u64 components = STEWARD_PORT_RECORD_BY_PORT | STEWARD_PORT_RECORD_BY_OPTIONS;
	struct steward_port_record *record;

	record = (void *)steward_sa_prepare_query(watch->peer.xact, IB_MGMT_METHOD_GET,
						  IB_SA_ATTR_PORT_INFO_REC, components,
						  sizeof(*record));
	record->lid = cpu_to_be16(lid);
	record->port = port;
	record->options = STEWARD_PORT_RECORD_TRUE_SPEEDS;
	ask_sa(watch, then);
}

static const struct steward_link_record *link_of(const struct steward_peer *peer)
{
	return &peer->links[peer->plane - peer->planes];
}

static void got_node(struct steward_watch *watch);

static void ask_for_node(struct steward_watch *watch)
{
	steward_sa_prepare_node(watch->peer.xact, be16_to_cpu(link_of(&watch->peer)->to_lid), 0);
	ask_sa(watch, got_node);
}

static void got_path(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	struct steward_plane *plane = peer->plane;
	struct steward_addr addr;
	int err;

	err = steward_addr_node(watch->port, steward_link_last(watch->port), STEWARD_CLASS_PERF,
				plane->id.lid, 0, &addr, NULL);
	if (!err)
		err = steward_sa_read_path(peer->xact, &addr);
	if (!err)
		plane->addr = addr;
	if (err || ++peer->plane == peer->planes + peer->link_count)
		return steward_peer_looked_up(watch, err);
	ask_for_node(watch);
}

/* On another service level than the path's, a MAD can deadlock some routings. */
static void ask_for_path(struct steward_watch *watch)
{
	steward_sa_prepare_path(watch->peer.xact, steward_link_last(watch->port), NULL,
				watch->peer.plane->id.lid, 0);
	ask_sa(watch, got_path);
}

/*
 * Returns how many planes the port should have, given each one's @lanes. It stays
 * active when one loses its link, and the SA then simply lists one fewer. Planes
 * are numbered from 1, and come in powers of two.
 */
static unsigned int count_planes(struct steward_watch *watch, unsigned int lanes)
{
	struct steward_peer *peer = &watch->peer;
	unsigned int planes = peer->links[peer->link_count - 1].from_port, i;

	if (peer->link_count > 1) {
		planes = max(planes, watch->cable.enabled.lanes / (lanes ?: 1));
		planes = roundup_pow_of_two(clamp_t(u32, planes, 2, STEWARD_MAX_PLANES));
		peer->numbers |= GENMASK(planes, 1);
	}
	peer->unlinked = peer->numbers;
	for (i = 0; i < peer->link_count; i++)
		peer->unlinked &= ~BIT(peer->links[i].from_port);
	return hweight_long(peer->numbers) ?: 1;
}

/* The driver shows the planes as the lanes of one link. */
static void got_own_port(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	const struct steward_port_record *record = (const void *)peer->xact->data;
	struct steward_recorded_rate *rate = &peer->rate;
	struct steward_port_info info;

	if (has_failed(watch))
		return;

	steward_port_record_decode(record, steward_port_record_capabilities(record), &info);
	rate->active = steward_rate_of(info.active);
	rate->driver = steward_link_rate(steward_link_last(watch->port));
	rate->active.lanes *= peer->link_count;
	rate->enabled = steward_rate_best(info.enabled, peer->far_enabled);
	rate->enabled.lanes *= count_planes(watch, rate->enabled.lanes);
	ask_for_path(watch);
}

static void got_far_port(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	const struct steward_port_record *record = (const void *)peer->xact->data;
	struct steward_port_info info;

	if (has_failed(watch))
		return;

	steward_port_record_decode(record, peer->switch_capabilities ?:
					   steward_port_record_capabilities(record), &info);
	peer->far_enabled = info.enabled;
	ask_for_port(watch, steward_link_last(watch->port)->attr.lid, peer->plane->num,
		     got_own_port);
}

static void got_switch_port_0(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;

	if (has_failed(watch))
		return;

	peer->switch_capabilities =
		steward_port_record_capabilities((const void *)peer->xact->data);
	ask_for_port(watch, peer->plane->id.lid, peer->plane->id.port, got_far_port);
}

static noinline_for_stack void announce_move(struct steward_watch *watch)
{
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   IB_STEWARD_WATCH_EVENT_KIND_PEER_CHANGE);
	steward_peer_name_in_event(watch, &event);
	steward_event_record(watch->port, &event, NULL);
}

/* From its NodeRecord. A switch may be renamed without any sign at this port. */
static void confirm_plane(struct steward_plane *plane, const u8 *record)
{
	u16 name_at = steward_layout_find(node_layout(), IB_STEWARD_A_NODE_DESCRIPTION)->offset;

	plane->confirmed_ms = steward_now_ms();
	memcpy(plane->id.description, record + name_at / BITS_PER_BYTE,
	       sizeof(plane->id.description) - 1);
}

/* The judge hears of another far end at once, so that its name never goes with old errors. */
static void name_plane(struct steward_watch *watch, const u8 *record)
{
	u64 guid = steward_layout_get(node_layout(), record, IB_STEWARD_A_NODE_NODE_GUID);
	struct steward_peer *peer = &watch->peer;
	const struct steward_link_record *link = link_of(peer);
	struct steward_plane *plane = peer->plane;
	bool other = guid != plane->id.guid || link->to_port != plane->id.port;
	bool moved = other && plane->id.guid;

	if (other || be16_to_cpu(link->to_lid) != plane->id.lid) {
		peer->addressed = false;
		/* The discards that were last read at the old LID may be another switch's. */
		plane->counts.bits[STEWARD_DISCARDS] = 0;
		watch->cable.ends[STEWARD_FAR].counts.bits[STEWARD_DISCARDS] = 0;
	}
	if (other)
		*plane = (struct steward_plane) { .id = { .guid = guid, .port = link->to_port } };
	plane->num = link->from_port;
	plane->id.lid = be16_to_cpu(link->to_lid);
	confirm_plane(plane, record);
	if (!other || plane != peer->planes)
		return;

	peer->rate.enabled = (struct steward_rate) {};
	steward_counters_take_far(watch, &(struct steward_end_reading) {});
	steward_evidence_changed();
	if (moved)
		announce_move(watch);
}

static void got_node(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	const struct steward_peer_id *id = &peer->plane->id;
	const u8 *record = peer->xact->data;

	if (has_failed(watch))
		return;

	name_plane(watch, record);
	peer->switch_capabilities = 0;
	if (peer->plane != peer->planes)
		ask_for_path(watch);
	else if (steward_layout_get(node_layout(), record, IB_STEWARD_A_NODE_TYPE) ==
		 IB_STEWARD_NODE_TYPE_SWITCH)
		ask_for_port(watch, id->lid, 0, got_switch_port_0);
	else
		ask_for_port(watch, id->lid, id->port, got_far_port);
}

/* In order of plane, whatever the SA's. */
static int take_link(const u8 *record, void *context)
{
	const struct steward_link_record *link = (const void *)record;
	struct steward_peer *peer = context;
	unsigned int at;

	if (peer->link_count == STEWARD_MAX_PLANES || link->from_port > STEWARD_MAX_PLANES)
		return -E2BIG;
	for (at = peer->link_count++; at && peer->links[at - 1].from_port > link->from_port; at--)
		peer->links[at] = peer->links[at - 1];
	peer->links[at] = *link;
	return 0;
}

static void got_links(struct steward_watch *watch)
{
	struct steward_peer *peer = &watch->peer;
	int err;

	if (has_failed(watch))
		return;

	peer->link_count = 0;
	err = steward_sa_read_table(peer->xact, sizeof(peer->links[0]), take_link, peer);
	if (!err && !peer->link_count)
		err = -ENOENT;
	if (err)
		return steward_peer_looked_up(watch, err);
	peer->plane = peer->planes;
	ask_for_node(watch);
}

void steward_peer_look_up(struct steward_watch *watch)
{
	struct steward_link_record *record;

	if (address_sa(watch))
		return steward_peer_looked_up(watch, -ENETUNREACH);

	record = (void *)steward_sa_prepare_query(watch->peer.xact, IB_SA_METHOD_GET_TABLE,
						  IB_SA_ATTR_LINK_REC, STEWARD_LINK_RECORD_BY_LID,
						  sizeof(*record));
	record->from_lid = cpu_to_be16(steward_link_last(watch->port)->attr.lid);
	ask_sa(watch, got_links);
}

void steward_peer_ask_owner(struct steward_watch *watch, steward_peer_step *then)
{
	struct steward_xact *xact = watch->peer.xact;

	xact->result = address_sa(watch);
	if (xact->result)
		return then(watch);
	steward_sa_prepare_node(xact, watch->peer.plane->id.lid, 0);
	ask_sa(watch, then);
}

int steward_peer_check_owner(struct steward_watch *watch)
{
	struct steward_plane *plane = watch->peer.plane;
	const struct steward_xact *xact = watch->peer.xact;
	int err = steward_sa_result(xact);

	if (err)
		return err == -ENOENT ? -ESTALE : err;
	if (steward_layout_get(node_layout(), xact->data, IB_STEWARD_A_NODE_NODE_GUID) !=
	    plane->id.guid)
		return -ESTALE;
	confirm_plane(plane, xact->data);
	return 0;
}
