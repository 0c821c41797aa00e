// SPDX-License-Identifier: GPL-2.0-only
/*
 * Switch 0 carries the local HCAs, and each leaf the answering ones. Without
 * spines the subnet is a tree whose root is switch 0, with a tier in between
 * past 128 leaves. With spines it is a fat tree, and switch 0 one more leaf.
 * With planes, each of those switches is the first chip of several.
 */
#include <rdma/opa_port_info.h>

#include "opa.h"

#define ROOT_LOCAL_PORTS	16
#define ROOT_MIN_PORTS		64
#define ROOT_MAX_CHILDREN	128
#define FANOUT			32
#define LEAF_PORTS		36
#define MAX_LEAVES		1280
#define SMALL_SUBNET_SWITCHES	16
#define SPARE_LIDS		8192
#define GUID_BASE		0x0200000000000000ULL
#define OPA_GUID_PORT_SHIFT	30
#define QUANTUM_PORTS		40

#define CAP_MASK (IB_PORT_TRAP_SUP | IB_PORT_SL_MAP_SUP | IB_PORT_SYS_IMAGE_GUID_SUP)
#define HCA_CAP_MASK (CAP_MASK | IB_PORT_CAP_MASK_NOTICE_SUP | IB_PORT_CLIENT_REG_SUP | \
		      IB_PORT_OTHER_LOCAL_CHANGES_SUP)

const char *sf_node_prefix(const struct sf_subnet *subnet, enum sf_node_kind kind)
{
	static const char * const prefixes[2][SF_NODE_KINDS] = {
		{ "sfab", "h", "sw", "fm", "an" },
		{ "sopa", "oh", "osw", "ofm", "oan" },
	};

	return prefixes[subnet->opa][kind];
}

int sf_node_each_end(struct sf_node *node, sf_port_fn fn, void *arg)
{
	int ret = 0;
	u32 num;

	if (node->kind == SF_SWITCH)
		return fn(&node->ports[0], arg);
	for (num = 1; num <= node->nports && !ret; num++)
		ret = fn(&node->ports[num], arg);
	return ret;
}

/* In the order of preset LIDs. */
int sf_subnet_each_end(struct sf_subnet *subnet, sf_port_fn fn, void *arg)
{
	static const u8 order[] = { SF_LOCAL, SF_SWITCH, SF_HCA, SF_MANAGER, SF_AGGREGATION };
	int ret = 0;
	u32 k, i;

	for (k = 0; k < ARRAY_SIZE(order); k++)
		for (i = 0; i < subnet->count[order[k]] && !ret; i++)
			ret = sf_node_each_end(subnet->nodes[order[k]][i], fn, arg);
	return ret;
}

int sf_each_end(sf_port_fn fn, void *arg)
{
	return sf_subnet_each_end(&sf_fabric.ib, fn, arg) ?:
	       sf_subnet_each_end(&sf_fabric.opa, fn, arg);
}

/*
 * Only nodes that may manage the fabric are full members of its partition. An
 * HFI's first port has the node's GUID.
 */
static void make_omni_path(struct sf_end *end)
{
	if (end->port->num)
		end->guid = end->port->node->guid | (end->port->num - 1) << OPA_GUID_PORT_SHIFT;
	end->pkeys[0] = SF_PKEY_APPLICATION;
	end->pkeys[1] = IB_DEFAULT_PKEY_PARTIAL;
	if (end->port->node->kind != SF_HCA)
		end->pkeys[2] = IB_DEFAULT_PKEY_FULL;
	end->cap_mask = IB_PORT_AUTO_MIGR_SUP | IB_PORT_CAP_MASK_NOTICE_SUP;
	end->fw_traps |= SF_FW_TRAP_256 | SF_FW_TRAP_257;
	end->pass_repress = true;
	end->sm_change = true;
	sf_opa_trap_init(end);
}

static int add_end(struct sf_port *port, void *arg)
{
	const struct sf_layout *layout = arg;
	struct sf_end *end = kzalloc(sizeof(*end), GFP_KERNEL);

	if (!end)
		return -ENOMEM;
	port->end = end;
	end->port = port;
	end->guid = port->node->guid + port->num;
	sf_end_init(end);
	end->cap_mask = sf_is_switch(port) ? CAP_MASK : HCA_CAP_MASK;
	end->fw_traps = SF_FW_TRAP_128 | SF_FW_TRAP_144 | SF_FW_TRAP_145;
	if (sf_is_opa(port))
		make_omni_path(end);
	sf_fault_heal(end);
	sf_pma_init(end);
	return sf_cc_init(end, layout->cct_blocks);
}

static int free_end(struct sf_port *port, void *unused)
{
	if (port->end)
		sf_cc_free(port->end);
	kfree(port->end);
	return 0;
}

static struct sf_node *add_node(struct sf_subnet *subnet, const struct sf_layout *layout,
				enum sf_node_kind kind, u32 nports)
{
	u32 index = subnet->count[kind], number = index + (kind == SF_HCA), num;
	struct sf_node *node = kzalloc(struct_size(node, ports, nports + 1), GFP_KERNEL);

	if (!node)
		return NULL;
	subnet->nodes[kind][subnet->count[kind]++] = node;
	node->subnet = subnet;
	node->kind = kind;
	node->nports = nports;
	node->guid = GUID_BASE | (u64)subnet->opa << 32 | (kind + 1) << 24 | number << 8;
	node->sys_guid = node->guid;
	node->absent = kind == SF_LOCAL;
	snprintf(node->name, sizeof(node->name), "%s%u", sf_node_prefix(subnet, kind), number);
	strscpy(node->desc, node->name, sizeof(node->desc));
	for (num = 0; num <= nports; num++) {
		node->ports[num].node = node;
		node->ports[num].num = num;
		sf_link_init(&node->ports[num]);
	}
	if (subnet->opa) {
		node->opa_ports = kcalloc(nports + 1, sizeof(*node->opa_ports), GFP_KERNEL);
		if (!node->opa_ports)
			return NULL;
	}
	return sf_node_each_end(node, add_end, (void *)layout) ? NULL : node;
}

static void plug(struct sf_port *port, struct sf_port *upper, const struct sf_layout *layout)
{
	port->peer = upper;
	upper->peer = port;
	if (port->node->absent)
		return;
	port->state = layout->preset ? IB_PORT_ACTIVE : IB_PORT_INIT;
	upper->state = port->state;
}

/* After the @sockets come the ports that join chips, and last the aggregation node's. */
static int add_switch(struct sf_subnet *subnet, const struct sf_layout *layout, u32 sockets,
		      struct sf_port *upper)
{
	u32 num, nports = sockets + (layout->planes ? layout->planes - 1 : 0);
	struct sf_node *node;

	if (layout->aggregation)
		nports = max_t(u32, nports, QUANTUM_PORTS) + 1;
	node = add_node(subnet, layout, SF_SWITCH, nports);
	if (!node)
		return -ENOMEM;
	node->lft = kvmalloc(subnet->lft_cap, GFP_KERNEL);
	if (!node->lft)
		return -ENOMEM;
	memset(node->lft, 0xff, subnet->lft_cap);
	for (num = 1; num <= nports; num++)
		node->ports[num].end = node->ports[0].end;
	node->ports[0].state = IB_PORT_ACTIVE;
	node->sockets = sockets;
	if (upper) {
		node->uplink = &node->ports[sockets];
		plug(node->uplink, upper, layout);
	}
	return 0;
}

/* The @slot-th downward port of the tier that starts at switch @first. */
static struct sf_port *downlink(struct sf_subnet *subnet, u32 first, u32 slot)
{
	struct sf_node **switches = subnet->nodes[SF_SWITCH];

	if (!first)
		return &switches[0]->ports[ROOT_LOCAL_PORTS + 1 + slot];
	return &switches[first + slot / FANOUT]->ports[1 + slot % FANOUT];
}

static int add_tree(struct sf_subnet *subnet, const struct sf_layout *layout, u32 middles,
		    u32 leaves)
{
	u32 root_ports = max_t(u32, ROOT_MIN_PORTS, ROOT_LOCAL_PORTS + (middles ?: leaves));
	int ret = add_switch(subnet, layout, root_ports, NULL);
	u32 i;

	for (i = 0; i < middles && !ret; i++)
		ret = add_switch(subnet, layout, LEAF_PORTS, downlink(subnet, 0, i));
	for (i = 0; i < leaves && !ret; i++)
		ret = add_switch(subnet, layout, LEAF_PORTS, downlink(subnet, !!middles, i));
	return ret;
}

/* A pod is as many leaves as one spine has ports for. */
static u32 count_pods(const struct sf_layout *layout, u32 leaves)
{
	return DIV_ROUND_UP(1 + leaves, ROOT_MAX_CHILDREN / layout->uplinks);
}

/* Each pod has its own spines. Where there are several, a core switch joins their Nth. */
static u32 count_upper_switches(const struct sf_layout *layout, u32 leaves)
{
	u32 pods = count_pods(layout, leaves);

	return layout->spines * (pods + (pods > 1));
}

static int add_fat_tree(struct sf_subnet *subnet, const struct sf_layout *layout, u32 leaves)
{
	u32 pod_size = min(1 + leaves, ROOT_MAX_CHILDREN / layout->uplinks);
	u32 cables = layout->spines * layout->uplinks, pods = count_pods(layout, leaves);
	u32 spine_ports = max_t(u32, LEAF_PORTS, pod_size * layout->uplinks + (pods > 1));
	u32 first_spine = 1 + leaves, first_core = first_spine + pods * layout->spines, i, n;
	struct sf_node **switches = subnet->nodes[SF_SWITCH], *upper;
	int ret = add_switch(subnet, layout, ROOT_MIN_PORTS, NULL);

	for (i = 1; i < first_spine && !ret; i++)
		ret = add_switch(subnet, layout, max_t(u32, LEAF_PORTS, FANOUT + cables), NULL);
	for (; i < first_spine + count_upper_switches(layout, leaves) && !ret; i++)
		ret = add_switch(subnet, layout, spine_ports, NULL);
	if (ret)
		return ret;

	for (i = 0; i < first_spine; i++) {
		for (n = 0; n < cables; n++) {
			u32 num = 1 + i % pod_size * layout->uplinks + n % layout->uplinks;

			upper = switches[first_spine + i / pod_size * layout->spines +
					 n / layout->uplinks];
			plug(&switches[i]->ports[FANOUT + 1 + n], &upper->ports[num], layout);
		}
	}
	for (i = 0; pods > 1 && i < pods * layout->spines; i++) {
		upper = switches[first_core + i % layout->spines];
		plug(&switches[first_spine + i]->ports[spine_ports],
		     &upper->ports[1 + i / layout->spines], layout);
	}
	return 0;
}

static int add_locals(struct sf_subnet *subnet, const struct sf_layout *layout)
{
	struct sf_node *root = subnet->nodes[SF_SWITCH][0], *node;
	u32 i, num, slot = 1;

	for (i = 0; i < layout->locals; i++) {
		bool multiplane = test_bit(i, &layout->multiplane);
		u32 nports = layout->local_ports[i];

		if (!nports || nports > 2 || slot + nports > ROOT_LOCAL_PORTS)
			return -EINVAL;
		if (multiplane && nports > 1)
			return -EINVAL;
		node = add_node(subnet, layout, SF_LOCAL,
				multiplane && layout->planes ? layout->planes : nports);
		if (!node)
			return -ENOMEM;
		node->multiplane = multiplane;
		node->planes = multiplane ? layout->planes : 0;
		node->virtual = test_bit(i, &layout->vfs);
		node->idle = node->virtual;
		for (num = 1; num <= nports; num++) {
			node->ports[num].end->grh_required = node->virtual ||
							     test_bit(i, &layout->grh_required);
			sf_fault_heal(node->ports[num].end);
			plug(&node->ports[num], &root->ports[slot++], layout);
		}
	}
	return 0;
}

static int add_hca(struct sf_subnet *subnet, const struct sf_layout *layout,
		   enum sf_node_kind kind, struct sf_port *upper)
{
	u32 planes = kind == SF_HCA ? layout->planes : 0;
	struct sf_node *node = add_node(subnet, layout, kind, planes ?: 1);

	if (!node)
		return -ENOMEM;
	node->planes = planes;
	plug(&node->ports[1], upper, layout);
	return 0;
}

static struct sf_node *planes_behind(const struct sf_node *chip, u32 num)
{
	const struct sf_port *far = chip->ports[num].peer;

	return far && far->node->planes ? far->node : NULL;
}

/* The chip for one more plane of @first's adapters. It shares @first's name and hangs from it. */
static int add_chip(struct sf_subnet *subnet, const struct sf_layout *layout,
		    struct sf_node *first, u32 plane)
{
	int ret = add_switch(subnet, layout, first->sockets, NULL);
	struct sf_node *chip, *hca;
	u32 num;

	if (ret)
		return ret;
	chip = subnet->nodes[SF_SWITCH][subnet->count[SF_SWITCH] - 1];
	chip->sys_guid = first->sys_guid;
	memcpy(chip->desc, first->desc, sizeof(chip->desc));
	plug(&chip->ports[chip->sockets + 1], &first->ports[first->sockets + plane - 1], layout);
	for (num = 1; num <= first->sockets; num++) {
		hca = planes_behind(first, num);
		if (!hca)
			continue;
		hca->ports[plane].end->guid |= SF_GUID_FURTHER_PLANE;
		plug(&hca->ports[plane], &chip->ports[num], layout);
		sf_node_set_model(hca, SF_CONNECTX8);
	}
	return 0;
}

static int add_planes(struct sf_subnet *subnet, const struct sf_layout *layout)
{
	u32 i, num, plane, firsts = subnet->count[SF_SWITCH];
	int ret = 0;

	subnet->has_planes = true;
	for (i = 0; i < firsts; i++) {
		struct sf_node *first = subnet->nodes[SF_SWITCH][i];

		for (num = 1; num <= first->sockets && !planes_behind(first, num); num++)
			;
		for (plane = 2; num <= first->sockets && plane <= layout->planes && !ret; plane++)
			ret = add_chip(subnet, layout, first, plane);
	}
	return ret;
}

static int add_aggregation_node(struct sf_subnet *subnet, const struct sf_layout *layout,
				struct sf_node *chip)
{
	struct sf_port *last = &chip->ports[chip->nports];
	int ret = add_hca(subnet, layout, SF_AGGREGATION, last);
	struct sf_node *node;

	if (ret)
		return ret;
	node = last->peer->node;
	chip->aggregation = node;
	node->sys_guid = chip->sys_guid;
	strscpy(node->desc, "Mellanox Technologies Aggregation Node", sizeof(node->desc));
	sf_node_set_model(node, SF_AGGREGATION_NODE);
	return 0;
}

/* Planes and aggregation nodes belong to certain products. */
static int add_extras(struct sf_subnet *subnet, const struct sf_layout *layout)
{
	int ret = layout->planes ? add_planes(subnet, layout) : 0;
	u32 i;

	for (i = 0; i < subnet->count[SF_SWITCH] && !ret; i++) {
		struct sf_node *chip = subnet->nodes[SF_SWITCH][i];

		sf_node_set_model(chip, layout->planes ? SF_QUANTUM3 : SF_QUANTUM);
		if (layout->aggregation)
			ret = add_aggregation_node(subnet, layout, chip);
	}
	return ret;
}

static int preset_lid(struct sf_port *port, void *arg)
{
	u32 *next = arg;

	sf_end_set_lid(port->end, (*next)++, 0);
	return 0;
}

static int alloc_tables(struct sf_subnet *subnet, const struct sf_layout *layout, u32 switches)
{
	const u32 lids = layout->hcas * (layout->planes ?: 1) + SPARE_LIDS;
	const u32 chips = switches * (layout->planes ?: 1);
	const u32 sizes[SF_NODE_KINDS] = { layout->locals, layout->hcas, chips, 1, chips };
	u32 kind;

	for (kind = 0; kind < SF_NODE_KINDS; kind++) {
		subnet->nodes[kind] = kvcalloc(sizes[kind], sizeof(struct sf_node *), GFP_KERNEL);
		if (!subnet->nodes[kind])
			return -ENOMEM;
	}
	subnet->lft_cap = SF_LID_UNICAST_END;
	if (switches > SMALL_SUBNET_SWITCHES)
		subnet->lft_cap = min(subnet->lft_cap, round_up(lids, 64));
	subnet->by_lid = kvcalloc(SF_LID_SLOTS, sizeof(struct sf_end *), GFP_KERNEL);
	return subnet->by_lid ? 0 : -ENOMEM;
}

/* On failure the caller still calls sf_subnet_free(). */
int sf_subnet_build(struct sf_subnet *subnet, const struct sf_layout *layout)
{
	u32 per_leaf = layout->leaf_hcas ?: FANOUT, leaves = DIV_ROUND_UP(layout->hcas, per_leaf);
	u32 i, middles = 0, lid = layout->first_lid;
	int ret;

	if (per_leaf > FANOUT || leaves > MAX_LEAVES || layout->spines * layout->uplinks > FANOUT)
		return -EINVAL;
	if (layout->spines) {
		if (!layout->uplinks || count_pods(layout, leaves) > LEAF_PORTS)
			return -EINVAL;
		ret = alloc_tables(subnet, layout,
				   1 + leaves + count_upper_switches(layout, leaves)) ?:
		      add_fat_tree(subnet, layout, leaves);
	} else {
		middles = leaves > ROOT_MAX_CHILDREN ? DIV_ROUND_UP(leaves, FANOUT) : 0;
		ret = alloc_tables(subnet, layout, 1 + middles + leaves) ?:
		      add_tree(subnet, layout, middles, leaves);
	}
	ret = ret ?: add_locals(subnet, layout);
	for (i = 0; i < layout->hcas && !ret; i++)
		ret = add_hca(subnet, layout, SF_HCA,
			      downlink(subnet, 1 + middles, i / per_leaf * FANOUT + i % per_leaf));
	if (!ret && subnet->opa)
		ret = add_hca(subnet, layout, SF_MANAGER,
			      &subnet->nodes[SF_SWITCH][0]->ports[ROOT_LOCAL_PORTS]);
	if (!ret && (layout->planes || layout->aggregation))
		ret = add_extras(subnet, layout);
	if (!ret && layout->preset)
		sf_subnet_each_end(subnet, preset_lid, &lid);
	return ret;
}

void sf_subnet_free(struct sf_subnet *subnet)
{
	u32 kind, i, num;

	sf_subnet_each_end(subnet, free_end, NULL);
	for (kind = 0; kind < SF_NODE_KINDS; kind++) {
		for (i = 0; i < subnet->count[kind]; i++) {
			for (num = 0; num <= subnet->nodes[kind][i]->nports; num++)
				kfree(subnet->nodes[kind][i]->ports[num].phy);
			kvfree(subnet->nodes[kind][i]->lft);
			kfree(subnet->nodes[kind][i]->opa_ports);
			kfree(subnet->nodes[kind][i]);
		}
		kvfree(subnet->nodes[kind]);
	}
	kvfree(subnet->by_lid);
}
