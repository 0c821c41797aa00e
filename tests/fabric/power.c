// SPDX-License-Identifier: GPL-2.0-only
/* What a node forgets without power, and what is new about one that takes its place. */
#include "softfab.h"

#define DEFAULT_SUBNET_TIMEOUT	18
#define NEXT_GUID		BIT_ULL(40)

/* What an SM sets, as it is before one has. Omni-Path goes on from here. */
void sf_end_init(struct sf_end *end)
{
	end->gid_prefix = SF_GID_PREFIX;
	end->subnet_timeout = DEFAULT_SUBNET_TIMEOUT;
	end->mkey = (struct sf_key){};
	end->pkey_violations = 0;
	end->qkey_violations = 0;
	memset(end->pkeys, 0, sizeof(end->pkeys));
	end->pkeys[0] = IB_DEFAULT_PKEY_FULL;
}

/* Preset addresses are kept where no SM would bring them back. */
int sf_end_reset(struct sf_port *port, void *unused)
{
	if (!sf_fabric.auto_active)
		sf_end_assign(port->end, 0, 0, 0, 0);
	sf_cc_forget(port->end);
	return 0;
}

static void forget_port(struct sf_port *port)
{
	sf_port_catch_up(port);
	memset(port->counters, 0, sizeof(port->counters));
	memset(port->wide, 0, sizeof(port->wide));
	port->disabled = false;
	sf_port_info_init(port);
	if (port == port->end->port)
		sf_end_init(port->end);
}

/* The links of a local HCA wait for its driver. */
void sf_node_power(struct sf_node *node, bool on)
{
	u32 num;

	if (node->aggregation)
		sf_node_power(node->aggregation, on);
	if (node->kind != SF_LOCAL)
		node->absent = !on;
	if (!on)
		sf_node_each_end(node, sf_end_reset, NULL);
	if (!on && node->kind == SF_SWITCH) {
		memset(node->lft, 0xff, node->subnet->lft_cap);
		memset(node->switch_info, 0, sizeof(node->switch_info));
	}
	for (num = node->kind != SF_SWITCH; num <= node->nports; num++) {
		if (on) {
			sf_link_up(&node->ports[num], false);
		} else {
			sf_link_down(&node->ports[num]);
			forget_port(&node->ports[num]);
		}
	}
}

static int renumber_end(struct sf_port *port, void *unused)
{
	port->end->guid += NEXT_GUID;
	return 0;
}

void sf_node_renumber(struct sf_node *node)
{
	if (node->aggregation)
		sf_node_renumber(node->aggregation);
	node->guid += NEXT_GUID;
	node->sys_guid += NEXT_GUID;
	sf_node_each_end(node, renumber_end, NULL);
}
