// SPDX-License-Identifier: GPL-2.0-only
#include <linux/xarray.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_pma.h>
#include <rdma/ib_smi.h>

#include "port.h"
#include "schema/port.h"

#define OPA_ONE_PORT	BIT(24)

/* The published ports. Its lock keeps a port's memory while a reference is being taken. */
static DEFINE_XARRAY_ALLOC(ports);

static enum ib_steward_port_kind port_kind(struct ib_device *device, u32 num)
{
	if (rdma_cap_opa_mad(device, num))
		return IB_STEWARD_PORT_KIND_OMNI_PATH;
	if (rdma_protocol_roce(device, num))
		return IB_STEWARD_PORT_KIND_ROCE;
	/* A plane of a multi-plane adapter has an SMI and no protocol. */
	if (rdma_protocol_ib(device, num) || rdma_cap_ib_smi(device, num))
		return IB_STEWARD_PORT_KIND_INFINIBAND;
	return IB_STEWARD_PORT_KIND_OTHER;
}

static int process_mad(struct steward_port *port, const struct ib_wc *sender, const void *request,
		       void *response)
{
	struct ib_device *device = port->device;
	size_t size = rdma_max_mad_size(device, port->num);
	u16 pkey_index = 0;

	if (!device->ops.process_mad)
		return -EOPNOTSUPP;
	return device->ops.process_mad(device, IB_MAD_IGNORE_MKEY, port->num, sender, NULL,
				       request, response, &size, &pkey_index);
}

/* mlx4 may return an errno, which has those bits too. */
static bool has_replied(int result)
{
	return result > 0 && (result & IB_MAD_RESULT_SUCCESS) && (result & IB_MAD_RESULT_REPLY);
}

/* Sends a Get from @mads[0] to the port's own agent, which answers in @mads[1]. */
static int get_locally(struct steward_port *port, struct ib_mad *mads, u8 class, __be16 attribute)
{
	memset(mads, 0, 2 * sizeof(*mads));
	mads[0].mad_hdr = (struct ib_mad_hdr) {
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = class,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = attribute,
	};
	if (class == IB_MGMT_CLASS_PERF_MGMT)
		((struct ib_pma_portcounters *)((struct ib_pma_mad *)mads)->data)->port_select =
			port->num;
	return process_mad(port, NULL, &mads[0], &mads[1]);
}

/*
 * A virtual function has the capability bits of a physical one, so only its
 * agents' answers give it away. They are asked once, since the hypervisor logs
 * each SMP that mlx4 refuses; mlx5 refuses without asking its firmware.
 *
 * For a virtual function mlx4 makes up PortCounters from its flow counters and
 * writes no MAD header. mlx5 never writes one, and its firmware logs an error
 * where the counters are forbidden, so only mlx4 gets that question.
 */
static int probe_virtual_function(struct steward_port *port)
{
	struct ib_mad *mads;
	int result;

	if (port->kind != IB_STEWARD_PORT_KIND_INFINIBAND || steward_port_is_plane(port) ||
	    !rdma_cap_ib_smi(port->device, port->num))
		return 0;

	mads = kmalloc_array(2, sizeof(*mads), GFP_KERNEL);
	if (!mads)
		return -ENOMEM;

	result = get_locally(port, mads, IB_MGMT_CLASS_SUBN_LID_ROUTED, IB_SMP_ATTR_NODE_INFO);
	port->smi_denied = result == IB_MAD_RESULT_FAILURE;

	if (port->device->ops.driver_id == RDMA_DRIVER_MLX4) {
		result = get_locally(port, mads, IB_MGMT_CLASS_PERF_MGMT, IB_PMA_PORT_COUNTERS);
		port->mlx4_vf = has_replied(result) && !mads[1].mad_hdr.method;
	}
	kfree(mads);
	return 0;
}

/* Comes with one reference, which steward_port_wait_unused() gives up. */
struct steward_port *steward_port_alloc(struct ib_device *device, u32 num)
{
	struct steward_port *port;

	port = kzalloc(sizeof(*port), GFP_KERNEL);
	if (!port)
		return NULL;

	port->device = device;
	port->num = num;
	port->kind = port_kind(device, num);
	port->wire = steward_wire_of(port->kind);
	refcount_set(&port->users, 1);
	init_completion(&port->unused);
	mutex_init(&port->lock);

	/* The id is reserved now, so that publishing cannot fail. */
	if (probe_virtual_function(port) ||
	    xa_alloc(&ports, &port->id, NULL, xa_limit_31b, GFP_KERNEL)) {
		kfree(port);
		return NULL;
	}
	return port;
}

void steward_port_free(struct steward_port *port)
{
	xa_erase(&ports, port->id);
	mutex_destroy(&port->lock);
	kfree(port);
}

void steward_port_publish(struct steward_port *port)
{
	xa_store(&ports, port->id, port, GFP_KERNEL);
}

void steward_port_unpublish(struct steward_port *port)
{
	/* In an allocating array this keeps the id reserved. */
	xa_store(&ports, port->id, NULL, GFP_KERNEL);
}

void steward_port_wait_unused(struct steward_port *port)
{
	steward_port_put(port);
	wait_for_completion(&port->unused);

	/* The last reference may have gone in a callback that is still running. */
	mutex_lock(&port->lock);
	mutex_unlock(&port->lock);
}

bool steward_port_try_get(struct steward_port *port)
{
	return !steward_port_dead(port) && refcount_inc_not_zero(&port->users);
}

void steward_port_put(struct steward_port *port)
{
	if (refcount_dec_and_test(&port->users))
		complete(&port->unused);
}

/* Holds the first port whose id is at least *@id, and leaves its id there. */
struct steward_port *steward_port_get_next(unsigned long *id)
{
	struct steward_port *port;

	xa_lock(&ports);
	port = xa_find(&ports, id, ULONG_MAX, XA_PRESENT);
	if (port)
		refcount_inc(&port->users);
	xa_unlock(&ports);
	return port;
}

void steward_port_name(const struct steward_port *port, char name[IB_DEVICE_NAME_MAX])
{
	/* dev_name() is freed by a rename; this copy of the name is only overwritten. */
	data_race(strscpy(name, port->device->name, IB_DEVICE_NAME_MAX));
}

/* From ib_core's cache, which lasts as long as the port. 0 on RoCE without an address. */
u64 steward_port_guid(const struct steward_port *port)
{
	union ib_gid gid;

	if (rdma_query_gid(port->device, port->num, 0, &gid))
		return 0;
	return be64_to_cpu(gid.global.interface_id);
}

bool steward_port_is_plane(const struct steward_port *port)
{
	return rdma_cap_ib_smi(port->device, port->num) && !rdma_cap_ib_cm(port->device, port->num);
}

static bool plane_is_up(struct steward_port *plane)
{
	struct ib_port_attr attr;

	return !ib_query_port(plane->device, plane->num, &attr) && attr.state > IB_PORT_DOWN;
}

/*
 * That is @port itself, except on a multi-plane adapter, whose SMIs are on a
 * device of their own. They are paired by node GUID, which needs no member
 * that older kernels lack. Only @prefer_up asks the driver.
 */
static struct steward_port *get_smi(struct steward_port *port, bool prefer_up)
{
	struct steward_port *plane, *found = NULL;
	unsigned long id;

	if (port->agents[STEWARD_CLASS_SM])
		return steward_port_try_get(port) ? port : NULL;
	if (port->kind != IB_STEWARD_PORT_KIND_INFINIBAND)
		return NULL;

	for (id = 0; (plane = steward_port_get_next(&id)); id++) {
		if (steward_port_is_plane(plane) && plane->agents[STEWARD_CLASS_SM] &&
		    plane->device->node_guid == port->device->node_guid &&
		    (!found || (prefer_up && !plane_is_up(found))))
			swap(found, plane);
		if (plane)
			steward_port_put(plane);
	}
	return found;
}

/* Holds the port whose SMI carries @port's SMPs. Returns NULL if there is none. */
struct steward_port *steward_port_get_smi(struct steward_port *port)
{
	return get_smi(port, true);
}

/* Asks the driver, since few of them tell when the SM changes. May sleep. */
int steward_port_query(struct steward_port *port, struct steward_link *link,
		       struct steward_error *error)
{
	int err;

	memset(link, 0, sizeof(*link));
	err = ib_query_port(port->device, port->num, &link->attr);
	if (err)
		return steward_fail(error, err,
				    "the driver cannot tell the port's state (error %d)", err);

	/* A RoCE port without an address has no GID; it stays zero. */
	rdma_query_gid(port->device, port->num, 0, &link->gid);
	return 0;
}

/*
 * Hands a MAD straight to the driver's own agent, which needs no LID and no link. Both
 * buffers have the port's largest MAD size, and @sender is for a driver that checks
 * it. Returns whether there is a response, of any status.
 */
bool steward_port_ask_agent(struct steward_port *port, const struct ib_wc *sender,
			    const void *request, void *response)
{
	return has_replied(process_mad(port, sender, request, response));
}

/*
 * Asks an Omni-Path port's own SMA for an attribute whose modifier is a range of
 * ports, as ib_mad does for a directed SMP of no hops. hfi1 counts one without a
 * management P_Key as a violation, so none is sent then. The port is not locked. @smps
 * are two, zeroed, and the second gets the response.
 */
int steward_port_get_opa_attribute(struct steward_port *port, __be16 attribute,
				   struct opa_smp *smps)
{
	struct ib_wc wc = {
		.byte_len = sizeof(struct ib_grh) + sizeof(*smps),
		.slid = be16_to_cpu(IB_LID_PERMISSIVE),
		.port_num = port->num,
	};
	int err;

	if (!port->agents[STEWARD_CLASS_SM])
		return -EOPNOTSUPP;
	wc.qp = port->agents[STEWARD_CLASS_SM]->qp;
	err = ib_find_cached_pkey(port->device, port->num, IB_DEFAULT_PKEY_FULL, &wc.pkey_index);
	if (err)
		return err;

	smps[0].base_version = OPA_MGMT_BASE_VERSION;
	smps[0].mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	smps[0].class_version = OPA_SM_CLASS_VERSION;
	smps[0].method = IB_MGMT_METHOD_GET;
	smps[0].attr_id = attribute;
	smps[0].attr_mod = cpu_to_be32(OPA_ONE_PORT | port->num);
	smps[0].route.dr.dr_slid = OPA_LID_PERMISSIVE;
	smps[0].route.dr.dr_dlid = OPA_LID_PERMISSIVE;

	if (!steward_port_ask_agent(port, &wc, &smps[0], &smps[1]) ||
	    (smps[1].status & ~IB_SMP_DIRECTION))
		return -EIO;
	return 0;
}

/* As the port's "rate" file has it; 0 if unknown. */
u32 steward_link_rate_mbps(const struct steward_link *link)
{
	return steward_rate_mbps(steward_link_rate(link));
}

static int check_smi(struct steward_port *port, struct steward_error *error)
{
	struct steward_port *smi = get_smi(port, false);
	char name[IB_DEVICE_NAME_MAX];
	bool denied;

	if (!smi && port->kind == IB_STEWARD_PORT_KIND_INFINIBAND &&
	    !rdma_cap_ib_smi(port->device, port->num)) {
		steward_port_name(port, name);
		return steward_fail(error, -EOPNOTSUPP,
				    "the port has no SMI (QP0): a multi-plane adapter needs 'rdma dev add smi0 type SMI parent %s'",
				    name);
	}
	if (!smi)
		return steward_fail(error, -EOPNOTSUPP, "the port has no SMI (QP0)");

	denied = READ_ONCE(smi->smi_denied);
	steward_port_put(smi);
	if (denied && port->mlx4_vf)
		return steward_fail(error, -EOPNOTSUPP,
				    "the port is an mlx4 virtual function without an SMI (QP0): the hypervisor drops its traps");
	if (denied)
		return steward_fail(error, -EOPNOTSUPP,
				    "the driver refuses to send on the SMI (QP0), as on a virtual function");
	return 0;
}

static int check_agent(struct steward_port *port, enum steward_class class,
		       struct steward_error *error)
{
	if (port->agent_errors[class])
		return steward_fail(error, -EOPNOTSUPP, "ib_core refused a MAD agent (error %d)",
				    port->agent_errors[class]);
	if (class == STEWARD_CLASS_SM)
		return check_smi(port, error);
	if (class == STEWARD_CLASS_CC && port->mlx4_vf)
		return steward_fail(error, -EOPNOTSUPP,
				    "the port is an mlx4 virtual function: the hypervisor drops its congestion MADs");
	if (!port->agents[class])
		return steward_fail(error, -EOPNOTSUPP, "the port has no agent for this class");
	return 0;
}

static int check_equipped(struct steward_port *port, enum ib_steward_ability ability,
			  struct steward_error *error)
{
	bool roce = port->kind == IB_STEWARD_PORT_KIND_ROCE;

	if (steward_port_is_plane(port))
		return steward_fail(error, -EOPNOTSUPP,
				    "the port is one plane of a multi-plane adapter: use its main device");
	if (port->kind == IB_STEWARD_PORT_KIND_OTHER)
		return steward_fail(error, -EOPNOTSUPP,
				    "the port is not InfiniBand, Omni-Path or RoCE");

	switch (ability) {
	case IB_STEWARD_ABILITY_COUNTERS:
		if (roce)
			return steward_fail(error, -EOPNOTSUPP,
					    "RoCE has no InfiniBand error counters: only flaps and key violations are watched");
		if (!port->device->ops.process_mad)
			return steward_fail(error, -EOPNOTSUPP,
					    "the driver has no performance management agent");
		return 0;
	case IB_STEWARD_ABILITY_CC:
		return check_agent(port, port->wire == STEWARD_WIRE_OPA ? STEWARD_CLASS_SM :
									  STEWARD_CLASS_CC, error);
	default:
		if (roce)
			return steward_fail(error, -EOPNOTSUPP, "RoCE has no subnet manager");
		if (ability == IB_STEWARD_ABILITY_TRAP)
			return check_agent(port, STEWARD_CLASS_SM, error);
		return check_agent(port, STEWARD_CLASS_SA, error);
	}
}

static int check_up(struct steward_port *port, enum ib_steward_ability ability,
		    const struct steward_link *link, struct steward_error *error)
{
	const struct ib_port_attr *attr = &link->attr;

	if (attr->state <= IB_PORT_DOWN)
		return steward_fail(error, -ENETDOWN, "the port is down");
	if (attr->state < IB_PORT_ACTIVE)
		return steward_fail(error, -ENETDOWN,
				    "the port is in state %s: no subnet manager has activated it",
				    steward_name_of(steward_port_state_names, attr->state));
	if (port->kind == IB_STEWARD_PORT_KIND_ROCE)
		return 0;
	if (!attr->lid || attr->lid > steward_wire_max_lid(port->wire))
		return steward_fail(error, -ENETDOWN, "the port has no LID");
	if (ability != IB_STEWARD_ABILITY_CC &&
	    (!attr->sm_lid || attr->sm_lid > steward_wire_max_lid(port->wire)))
		return steward_fail(error, -ENETDOWN, "the port has no subnet manager");
	return 0;
}

/*
 * Returns -EOPNOTSUPP if the port never can, and -ENETDOWN if it cannot now. Without
 * @link, only the first is asked. The port may be locked or not.
 */
int steward_port_able(struct steward_port *port, enum ib_steward_ability ability,
		      const struct steward_link *link, struct steward_error *error)
{
	int err = check_equipped(port, ability, error);

	if (err || !link || ability == IB_STEWARD_ABILITY_COUNTERS)
		return err;
	return check_up(port, ability, link, error);
}
