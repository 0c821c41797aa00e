// SPDX-License-Identifier: GPL-2.0-only
/*
 * Omni-Path's trap 144 carries CapabilityMask3, which the subnet manager stores
 * and which ib_query_port() does not report. The driver's own agent knows it.
 */
#include <linux/slab.h>
#include <rdma/opa_port_info.h>
#include <rdma/opa_smi.h>

#include "send.h"

int steward_trap_read_capability_mask3(struct steward_port *port, u16 *mask,
				       struct steward_error *error)
{
	struct opa_smp *smps = kcalloc(2, sizeof(*smps), GFP_KERNEL);
	int err;

	if (!smps)
		return steward_fail(error, -ENOMEM, "out of memory");

	err = steward_port_get_opa_attribute(port, OPA_ATTRIB_ID_PORT_INFO, smps);
	if (err)
		steward_error_set(error, "the driver does not tell the port's capability_mask3");
	else
		*mask = get_unaligned_be16(smps[1].route.dr.data +
					   offsetof(struct opa_port_info, opa_cap_mask));
	/* PortInfo holds the M_Key. */
	kfree_sensitive(smps);
	return err;
}
