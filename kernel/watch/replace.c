// SPDX-License-Identifier: GPL-2.0-only
/* An adapter that is new to the host takes over from one that has gone, by its slot or cable. */
#include "core/event.h"
#include "private.h"

/* A name that does not fit is no address that outlasts a reboot. */
const char *steward_port_slot(const struct steward_port *port)
{
	const struct device *parent = port->device->dev.parent;

	return parent && strlen(dev_name(parent)) <= STEWARD_SLOT_LEN ? dev_name(parent) : "";
}

static bool has_item(const struct steward_evidence *evidence, enum ib_steward_evidence_kind kind)
{
	unsigned int i;

	for (i = 0; i < evidence->count; i++) {
		if (evidence->items[i].kind == kind)
			return true;
	}
	return false;
}

/* When an adapter is missing at boot, the next one gets its name, and is no replacement. */
static bool is_newer_than(const struct steward_watch *watch, const struct steward_evidence *old)
{
	return !watch->standing.had_past && !watch->standing.replacing &&
	       (!watch->first_active_ms || watch->first_active_ms > old->left_ms);
}

static bool is_in_place_of(const struct steward_watch *watch, const struct steward_evidence *old)
{
	const struct steward_peer_id *peer = steward_peer_id(watch);
	const struct steward_port *port = watch->port;
	char name[IB_DEVICE_NAME_MAX];

	if (old->kind != port->kind || old->guid == be64_to_cpu(port->device->node_guid))
		return false;
	if (peer->guid && peer->guid == old->peer.guid && peer->port == old->peer.port)
		return true;
	if (old->num != port->num)
		return false;
	if (old->slot[0])
		return !strcmp(old->slot, steward_port_slot(port));
	steward_port_name(port, name);
	return !strcmp(old->device, name);
}

static noinline_for_stack void announce_replacement(struct steward_watch *watch, u64 old_guid)
{
	struct steward_port *port = watch->port;
	struct steward_record event;

	steward_record_init(&event, &steward_watch_event_schema);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_EVENT,
			   IB_STEWARD_WATCH_EVENT_KIND_REPLACED);
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_NODE_GUID,
			   be64_to_cpu(port->device->node_guid));
	steward_record_set(&event, IB_STEWARD_A_WATCH_EVENT_PREVIOUS_NODE_GUID, old_guid);
	steward_event_record(port, &event, NULL);
}

/* What was found against the old adapter stays with it, should it come back. */
void steward_watch_succeed(struct steward_watch *watch, struct steward_evidence *old)
{
	if (!is_newer_than(watch, old) || !is_in_place_of(watch, old))
		return;
	if (has_item(old, IB_STEWARD_EVIDENCE_KIND_LEFT_OUT))
		watch->left_out = true;
	if (old->in_use && has_item(old, IB_STEWARD_EVIDENCE_KIND_CABLED)) {
		watch->cabled = true;
		watch->standing.replacing = true;
		watch->sm.guid = watch->sm.guid ?: old->sm_guid;
		announce_replacement(watch, old->guid);
	}
	old->in_use = false;
	old->sm_guid = 0;
}
