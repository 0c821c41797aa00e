// SPDX-License-Identifier: GPL-2.0-only
#include <rdma/ib_cache.h>

#include "cc/plan.h"

static bool is_full_member(struct steward_port *port, u16 index)
{
	u16 pkey;

	return !ib_get_cached_pkey(port->device, port->num, index, &pkey) &&
	       pkey > STEWARD_PKEY_FULL_MEMBER;
}

/* Two limited members cannot talk to each other, not even a port to itself. */
static void find_partitions(struct steward_cc_plan *plan)
{
	u16 index;

	plan->own_pkey_index = plan->agent.pkey_index;
	plan->limited = !plan->options.pkey && !is_full_member(plan->port, plan->agent.pkey_index);

	/* SMPs stay in the management partition, and hfi1 loops them back unchecked. */
	if (plan->class == STEWARD_CLASS_SM)
		return;
	for (index = 0; plan->limited && index < plan->link.attr.pkey_tbl_len; index++) {
		if (is_full_member(plan->port, index)) {
			plan->own_pkey_index = index;
			break;
		}
	}
}

static void find_sa(struct steward_cc_plan *plan)
{
	if (plan->options.sm_lid)
		plan->link.attr.sm_lid = plan->options.sm_lid;
	plan->has_sa = !steward_port_able(plan->port, IB_STEWARD_ABILITY_SA, &plan->link, NULL) &&
		       !steward_addr_sa(plan->port, &plan->link, &plan->sa, NULL);
}

int steward_cc_plan_init(struct steward_cc_plan *plan, struct steward_port *port,
			 const struct steward_link *link, struct steward_error *error)
{
	const struct steward_cc_options *options = &plan->options;
	int err;

	plan->port = port;
	plan->link = *link;
	plan->class = port->wire == STEWARD_WIRE_OPA ? STEWARD_CLASS_SM : STEWARD_CLASS_CC;
	err = steward_port_able(port, IB_STEWARD_ABILITY_CC, &plan->link, error) ?:
	      steward_addr_node(port, &plan->link, plan->class, plan->link.attr.lid, options->pkey,
				&plan->agent, error);
	if (err)
		return err;
	find_partitions(plan);
	find_sa(plan);
	return 0;
}

static void target_self(const struct steward_cc_plan *plan, struct steward_cc_target *target)
{
	struct ib_device *device = plan->port->device;

	target->node = (struct steward_node){
		.guid = steward_link_guid(&plan->link),
		.type = rdma_cap_ib_switch(device) ? IB_STEWARD_NODE_TYPE_SWITCH :
						     IB_STEWARD_NODE_TYPE_HCA,
		.ports = min_t(u32, device->phys_port_cnt, STEWARD_CC_MAX_PORT),
	};
	if (plan->port->kind == IB_STEWARD_PORT_KIND_ROCE) {
		target->gid = plan->link.gid;
		target->has_gid = true;
	} else {
		target->node.lid = plan->link.attr.lid;
	}
}

int steward_cc_target_check(const struct steward_cc_plan *plan, struct steward_cc_target *target,
			    struct steward_error *error)
{
	struct steward_port *port = plan->port;
	struct steward_node *node = &target->node;
	struct steward_addr trial;

	if (!node->lid && !node->guid && !target->has_gid)
		target_self(plan, target);
	if (port->kind == IB_STEWARD_PORT_KIND_ROCE && (node->lid || !target->has_gid))
		return steward_fail(error, -EINVAL,
				    "RoCE has no LIDs and no subnet administrator: give a GID");
	if (node->lid > steward_wire_max_lid(port->wire))
		return steward_fail(error, -ERANGE, "lid is at most %u",
				    steward_wire_max_lid(port->wire));
	if (!target->has_gid)
		return 0;

	/* An SMP has no GRH: on Omni-Path a GID only names the port. */
	if (port->wire == STEWARD_WIRE_OPA) {
		if (target->gid.global.subnet_prefix != plan->link.gid.global.subnet_prefix ||
		    !target->gid.global.interface_id)
			return steward_fail(error, -EINVAL,
					    "on Omni-Path a GID must be a port's in the local subnet");
		node->guid = be64_to_cpu(target->gid.global.interface_id);
		target->has_gid = false;
		return 0;
	}
	trial = plan->agent;
	return steward_addr_set_gid(port, &trial, &target->gid, error);
}
