// SPDX-License-Identifier: GPL-2.0-only
/*
 * Omni-Path's trap 144 carries CapabilityMask3, which the subnet manager stores
 * and which ib_query_port() does not report. The driver's own agent knows it.
 */
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/opa_port_info.h>
#include <rdma/opa_smi.h>

#include "send.h"

#define ONE_PORT	BIT(24)

/* Asks as ib_mad does for a directed SMP of no hops. */
static int get_port_info(struct steward_port *port, struct opa_smp *request, struct opa_smp *reply)
{
	struct ib_wc wc = {
		.qp = port->agents[STEWARD_CLASS_SM]->qp,
		.byte_len = sizeof(struct ib_grh) + sizeof(*request),
		.slid = be16_to_cpu(IB_LID_PERMISSIVE),
		.port_num = port->num,
	};
	int ret;

	ret = ib_find_cached_pkey(port->device, port->num, IB_DEFAULT_PKEY_FULL, &wc.pkey_index);
	if (ret)
		return ret;

	request->base_version = OPA_MGMT_BASE_VERSION;
	request->mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	request->class_version = OPA_SM_CLASS_VERSION;
	request->method = IB_MGMT_METHOD_GET;
	request->attr_id = OPA_ATTRIB_ID_PORT_INFO;
	request->attr_mod = cpu_to_be32(ONE_PORT | port->num);
	request->route.dr.dr_slid = OPA_LID_PERMISSIVE;
	request->route.dr.dr_dlid = OPA_LID_PERMISSIVE;

	if (!steward_port_ask_agent(port, &wc, request, reply) ||
	    (reply->status & ~IB_SMP_DIRECTION))
		return -EIO;
	return 0;
}

int steward_trap_read_capability_mask3(struct steward_port *port, u16 *mask,
				       struct steward_error *error)
{
	struct opa_smp *smps = kcalloc(2, sizeof(*smps), GFP_KERNEL);
	int err;

	if (!smps)
		return steward_fail(error, -ENOMEM, "out of memory");

	err = get_port_info(port, &smps[0], &smps[1]);
	if (err)
		steward_error_set(error, "the driver does not tell the port's capability_mask3");
	else
		*mask = get_unaligned_be16(smps[1].route.dr.data +
					   offsetof(struct opa_port_info, opa_cap_mask));
	/* PortInfo holds the M_Key. */
	kfree_sensitive(smps);
	return err;
}
