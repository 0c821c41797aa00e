// SPDX-License-Identifier: GPL-2.0-only
/* ib_softfab: software HCAs and switches that carry MADs, for tests only. */
#include <linux/module.h>

#include "control.h"
#include "opa.h"

#define MAX_LOCALS	8
#define MAX_HCAS	40960
#define MAX_BASE_LID	0xe00000
#define DEFAULT_SA_KEY	1

struct sf_fabric sf_fabric;

static unsigned int locals[MAX_LOCALS] = { 1, 1, 2 };
static unsigned int nr_locals = 3;
module_param_array(locals, uint, &nr_locals, 0444);
MODULE_PARM_DESC(locals, "Number of ports of each local InfiniBand HCA");

static unsigned int hcas = 4;
module_param(hcas, uint, 0444);
MODULE_PARM_DESC(hcas, "Number of InfiniBand HCAs that only answer");

static unsigned char leaf_hcas = 32;
module_param(leaf_hcas, byte, 0444);
MODULE_PARM_DESC(leaf_hcas, "Number of those HCAs on each leaf switch");

static unsigned char spines;
module_param(spines, byte, 0444);
MODULE_PARM_DESC(spines, "Number of spine switches above each InfiniBand leaf; 0 makes a tree");

static unsigned char uplinks = 1;
module_param(uplinks, byte, 0444);
MODULE_PARM_DESC(uplinks, "Number of cables from each leaf to each spine");

static unsigned char cct_blocks = 4;
module_param(cct_blocks, byte, 0444);
MODULE_PARM_DESC(cct_blocks, "Capacity of congestion tables, in blocks of 64 entries");

static bool preset;
module_param(preset, bool, 0444);
MODULE_PARM_DESC(preset, "Assign LIDs and activate links without an SM");

static unsigned long multiplane;
module_param(multiplane, ulong, 0444);
MODULE_PARM_DESC(multiplane, "Mask of local HCAs whose SMI is on a child device");

static unsigned long grh_required;
module_param(grh_required, ulong, 0444);
MODULE_PARM_DESC(grh_required, "Mask of local HCAs that need a GRH in every address");

static unsigned long vfs;
module_param(vfs, ulong, 0444);
MODULE_PARM_DESC(vfs, "Mask of local HCAs that are idle virtual functions of the first");

static unsigned char planes;
module_param(planes, byte, 0444);
MODULE_PARM_DESC(planes, "Number of cabled planes of answering and of multi-plane HCAs");

static bool aggregation;
module_param(aggregation, bool, 0444);
MODULE_PARM_DESC(aggregation, "Make each switch a Quantum with an aggregation node");

static unsigned int opa_locals[MAX_LOCALS];
static unsigned int nr_opa_locals;
module_param_array(opa_locals, uint, &nr_opa_locals, 0444);
MODULE_PARM_DESC(opa_locals, "Number of ports of each local Omni-Path HFI");

static unsigned int opa_hcas = 2;
module_param(opa_hcas, uint, 0444);
MODULE_PARM_DESC(opa_hcas, "Number of Omni-Path HFIs that only answer");

static unsigned int opa_base_lid = 1;
module_param(opa_base_lid, uint, 0444);
MODULE_PARM_DESC(opa_base_lid, "First LID of the Omni-Path subnet");

static bool opa_sm = true;
module_param(opa_sm, bool, 0444);
MODULE_PARM_DESC(opa_sm, "Run the built-in manager of the Omni-Path subnet");

static int build_subnets(void)
{
	struct sf_layout ib = {
		.local_ports = locals,
		.locals = nr_locals,
		.hcas = hcas,
		.leaf_hcas = leaf_hcas,
		.spines = spines,
		.uplinks = uplinks,
		.cct_blocks = cct_blocks,
		.first_lid = 1,
		.multiplane = multiplane,
		.grh_required = grh_required,
		.vfs = vfs,
		.planes = planes,
		.aggregation = aggregation,
		.preset = preset,
	};
	struct sf_layout opa = {
		.local_ports = opa_locals,
		.locals = nr_opa_locals,
		.hcas = opa_hcas,
		.cct_blocks = SF_OPA_CCT_BLOCKS,
	};
	int ret;

	if (hcas > MAX_HCAS || opa_hcas > MAX_HCAS || !opa_base_lid || opa_base_lid > MAX_BASE_LID)
		return -EINVAL;
	if ((vfs & 1) || (planes && planes != 2 && planes != SF_MAX_PLANES))
		return -EINVAL;
	sf_fabric.opa.opa = true;
	ret = sf_subnet_build(&sf_fabric.ib, &ib);
	return ret || !nr_opa_locals ? ret : sf_subnet_build(&sf_fabric.opa, &opa);
}

static int add_devices(struct sf_subnet *subnet)
{
	int ret = 0;
	u32 i;

	for (i = 0; i < subnet->count[SF_LOCAL] && !ret; i++)
		ret = sf_device_add(subnet->nodes[SF_LOCAL][i]);
	return ret;
}

static void remove_devices(struct sf_subnet *subnet)
{
	u32 i;

	for (i = 0; i < subnet->count[SF_LOCAL]; i++)
		sf_device_remove(subnet->nodes[SF_LOCAL][i]);
}

static void tear_down(void)
{
	remove_devices(&sf_fabric.opa);
	remove_devices(&sf_fabric.ib);
	sf_pci_exit();
	sf_timers_exit();
	sf_capture_exit();
	sf_subnet_free(&sf_fabric.opa);
	sf_subnet_free(&sf_fabric.ib);
}

static int __init sf_init(void)
{
	int ret;

	sf_fabric.auto_active = preset;
	sf_fabric.opa_sa_key = DEFAULT_SA_KEY;
	prandom_seed_state(&sf_fabric.random, sf_fabric.seed);
	sf_timers_init();
	ret = build_subnets() ?: sf_pci_init() ?: add_devices(&sf_fabric.ib) ?:
	      add_devices(&sf_fabric.opa);
	if (ret) {
		tear_down();
		return ret;
	}
	if (nr_opa_locals && opa_sm) {
		unsigned long flags = sf_lock();

		sf_opa_sm_start(opa_base_lid);
		sf_unlock(flags);
	}
	sf_control_init();
	return 0;
}
module_init(sf_init);

static void __exit sf_exit(void)
{
	sf_control_exit();
	tear_down();
}
module_exit(sf_exit);

MODULE_DESCRIPTION("Software InfiniBand and Omni-Path fabric for tests");
MODULE_LICENSE("GPL");
