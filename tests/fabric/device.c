// SPDX-License-Identifier: GPL-2.0-only
/* A local HCA as an ib_device. */
#include "opa.h"

#define MAX_QUEUE_ENTRIES	32768
#define HFI1_UVERBS_ABI		2

static int sf_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			   struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){
		.sys_image_guid = cpu_to_be64(sf_device_of(ibdev)->node->sys_guid),
		.vendor_id = sf_device_of(ibdev)->node->vendor_id,
		.device_cap_flags = IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_BAD_QKEY_CNTR |
				    IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_SYS_IMAGE_GUID,
		.max_qp = 2 * ibdev->phys_port_cnt,
		.max_qp_wr = MAX_QUEUE_ENTRIES,
		.max_send_sge = 2,
		.max_recv_sge = 1,
		.max_cq = INT_MAX,
		.max_cqe = MAX_QUEUE_ENTRIES,
		.max_pd = INT_MAX,
		.max_ah = INT_MAX,
		.max_pkeys = SF_PKEYS,
	};
	attr->kernel_cap_flags |= IBK_LOCAL_DMA_LKEY;
	return 0;
}

/* Where the driver tells less, or something else, than the port's PortInfo does. */
static void show_as_driver(struct ib_device *ibdev, u32 num, struct ib_port_attr *attr)
{
	const struct sf_device *dev = sf_device_of(ibdev);
	const struct sf_node *node = dev->node;

	attr->active_speed = sf_device_port(ibdev, num)->end->driver_speed ?: attr->active_speed;
	if (node->planes && dev->smi_only) {
		attr->state = node->ports[num].state;
		attr->phys_state = sf_port_phys_state(&node->ports[num]);
	} else if (node->planes) {
		attr->active_width = sf_planes_width(node);
	}
	if (node->idle) {
		attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
		attr->lid = SF_LID_PERMISSIVE;
	}
}

static int sf_query_port(struct ib_device *ibdev, sf_port_num num, struct ib_port_attr *attr)
{
	struct sf_port *port = sf_device_port(ibdev, num);
	struct sf_end *end = port->end;
	unsigned long flags = sf_lock();

	*attr = (struct ib_port_attr){
		.state = port->state,
		.phys_state = sf_port_phys_state(port),
		.max_mtu = IB_MTU_4096,
		.active_mtu = IB_MTU_4096,
		.gid_tbl_len = sf_is_opa(port) ? SF_OPA_GID_TABLE_LEN : 1,
		.pkey_tbl_len = SF_PKEYS,
		.port_cap_flags = end->cap_mask,
		.max_msg_sz = sf_mad_size(port),
		.bad_pkey_cntr = end->pkey_violations,
		.qkey_viol_cntr = end->qkey_violations,
		.lid = end->lid,
		.lmc = end->lmc,
		.sm_lid = end->sm_lid,
		.sm_sl = end->sm_sl,
		.subnet_timeout = end->subnet_timeout,
		.max_vl_num = SF_VLS_0_TO_7,
		.active_width = port->width,
		.active_speed = port->speed,
	};
	show_as_driver(ibdev, num, attr);
	end->port_queries++;
	sf_unlock(flags);
	return READ_ONCE(end->query_fails) ? -EIO : 0;
}

static u32 core_caps(const struct sf_device *dev, const struct sf_port *port)
{
	u32 caps = RDMA_CORE_PORT_IBA_IB;

	if (sf_is_opa(port))
		return RDMA_CORE_PORT_INTEL_OPA | RDMA_CORE_CAP_OPA_AH;
	if (dev->smi_only)
		return RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI;
	if (dev->node->multiplane)
		caps &= ~RDMA_CORE_CAP_IB_SMI;
	if (port->end->grh_required)
		caps |= RDMA_CORE_CAP_IB_GRH_REQUIRED;
	return caps;
}

static int sf_get_port_immutable(struct ib_device *ibdev, sf_port_num num,
				 struct ib_port_immutable *immutable)
{
	struct sf_port *port = sf_device_port(ibdev, num);
	struct ib_port_attr attr;

	sf_query_port(ibdev, num, &attr);
	immutable->pkey_tbl_len = attr.pkey_tbl_len;
	immutable->gid_tbl_len = attr.gid_tbl_len;
	immutable->core_cap_flags = core_caps(sf_device_of(ibdev), port);
	immutable->max_mad_size = sf_mad_size(port);
	return 0;
}

static enum rdma_link_layer sf_get_link_layer(struct ib_device *ibdev, sf_port_num num)
{
	return IB_LINK_LAYER_INFINIBAND;
}

static int sf_query_gid(struct ib_device *ibdev, sf_port_num num, int index, union ib_gid *gid)
{
	struct sf_end *end = sf_device_port(ibdev, num)->end;
	unsigned long flags = sf_lock();

	sf_end_gid(end, gid);
	if (end->port->node->idle)
		gid->global.interface_id = 0;
	if (index == OPA_GID_INDEX)
		gid->global.interface_id = end->lid ? OPA_MAKE_ID(end->lid) : 0;
	sf_unlock(flags);
	return 0;
}

static int sf_query_pkey(struct ib_device *ibdev, sf_port_num num, u16 index, u16 *pkey)
{
	if (index >= SF_PKEYS)
		return -EINVAL;
	*pkey = READ_ONCE(sf_device_port(ibdev, num)->end->pkeys[index]);
	return 0;
}

static int sf_modify_port(struct ib_device *ibdev, sf_port_num num, int mask,
			  struct ib_port_modify *modify)
{
	struct sf_end *end = sf_device_port(ibdev, num)->end;
	unsigned long flags = sf_lock();
	u32 before = end->cap_mask;

	end->cap_mask = (before | modify->set_port_cap_mask) & ~modify->clr_port_cap_mask;
	if (end->cap_mask != before)
		sf_trap_local_change(end, false);
	if (mask & IB_PORT_RESET_QKEY_CNTR)
		end->qkey_violations = 0;
	sf_unlock(flags);
	return 0;
}

static int sf_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify)
{
	unsigned long flags;

	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;
	flags = sf_lock();
	sf_node_set_description(sf_device_of(ibdev)->node, modify->node_desc);
	sf_unlock(flags);
	return 0;
}

static struct sf_device *register_device(struct sf_node *node, const char *name, bool smi_only);

static void unregister_device(struct ib_device *ibdev)
{
	ib_unregister_device(ibdev);
	ib_dealloc_device(ibdev);
}

static struct ib_device *register_child(struct ib_device *parent, const char *name)
{
	struct sf_device *dev = sf_device_of(parent);
	struct sf_device *child = register_device(dev->node, name, true);

	if (IS_ERR(child))
		return ERR_CAST(child);
	dev->child = child;
	return &child->ibdev;
}

static void unregister_child(struct ib_device *ibdev)
{
	struct sf_node *node = sf_device_of(ibdev)->node;
	unsigned long flags = sf_lock();

	node->event_devs[1] = NULL;
	node->dev->child = NULL;
	sf_unlock(flags);
	unregister_device(ibdev);
}

#ifdef SF_HAVE_SUB_DEVICES
static struct ib_device *sf_add_sub_dev(struct ib_device *parent, enum rdma_nl_dev_type type,
					const char *name)
{
	struct sf_device *dev = sf_device_of(parent);

	if (type != RDMA_DEVICE_TYPE_SMI || !dev->node->multiplane || dev->smi_only)
		return ERR_PTR(-EOPNOTSUPP);
	return dev->child ? ERR_PTR(-EEXIST) : register_child(parent, name);
}
#endif

#ifdef SF_HAVE_SUB_DEVICE_EXPORTS
static int add_child(struct sf_device *dev, const char *name)
{
	return ib_add_sub_device(&dev->ibdev, RDMA_DEVICE_TYPE_SMI, name);
}

/* Left to ib_unregister_device(), this would nest two locks of one class. */
static int remove_child(struct sf_device *child)
{
	if (!ib_device_try_get(&child->ibdev))
		return -ENODEV;
	return ib_del_sub_device_and_put(&child->ibdev);
}
#else
static int add_child(struct sf_device *dev, const char *name)
{
	return PTR_ERR_OR_ZERO(register_child(&dev->ibdev, name));
}

static int remove_child(struct sf_device *child)
{
#ifdef SF_HAVE_SUB_DEVICES
	/* ib_core lists what "rdma dev add" made, and removes it with its parent. */
	if (child->ibdev.parent)
		return -EBUSY;
#endif
	unregister_child(&child->ibdev);
	return 0;
}
#endif

/* ib_core removes or moves a device that is in use only if it can disassociate. */
static void sf_release_ucontext(struct ib_ucontext *context)
{
}

static const struct ib_device_ops sf_device_ops = {
	.owner = THIS_MODULE,

	.query_device = sf_query_device,
	.query_port = sf_query_port,
	.query_gid = sf_query_gid,
	.query_pkey = sf_query_pkey,
	.get_port_immutable = sf_get_port_immutable,
	.get_link_layer = sf_get_link_layer,
	.modify_device = sf_modify_device,
	.modify_port = sf_modify_port,
	.process_mad = sf_process_mad,
	.disassociate_ucontext = sf_release_ucontext,
#ifdef SF_HAVE_SUB_DEVICES
	.add_sub_dev = sf_add_sub_dev,
	.del_sub_dev = unregister_child,
#endif
};

struct sf_ucontext {
	struct ib_ucontext ibucontext;
};

static int sf_alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return 0;
}

/* libopamgt opens every port through libibverbs, which picks its provider by driver. */
static const struct ib_device_ops sf_hfi_ops = {
	.driver_id = RDMA_DRIVER_HFI1,
	.uverbs_abi_ver = HFI1_UVERBS_ABI,
	.alloc_ucontext = sf_alloc_ucontext,
	.dealloc_ucontext = sf_release_ucontext,
	INIT_RDMA_OBJ_SIZE(ib_ucontext, sf_ucontext, ibucontext),
};

static const struct ib_device_ops sf_mlx4_ops = {
	.driver_id = RDMA_DRIVER_MLX4,
};

static struct sf_device *register_device(struct sf_node *node, const char *name, bool smi_only)
{
	struct sf_device *dev = ib_alloc_device(sf_device, ibdev);
	struct ib_device *ibdev;
	unsigned long flags;
	int ret;

	if (!dev)
		return ERR_PTR(-ENOMEM);
	ibdev = &dev->ibdev;
	dev->node = node;
	dev->smi_only = smi_only;
	ibdev->dev.parent = sf_pci_function(node);
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = cpu_to_be64(node->idle ? 0 : node->guid);
	ibdev->phys_port_cnt = node->nports;
	if (node->multiplane)
		ibdev->phys_port_cnt = smi_only ? sf_smi_ports(node) : 1;
	ibdev->num_comp_vectors = 1;
#ifndef SF_HAVE_CREATE_USER_AH
	/* In these kernels a driver lists the commands that userspace may give. */
	ibdev->uverbs_cmd_mask = BIT_ULL(IB_USER_VERBS_CMD_GET_CONTEXT) |
				 BIT_ULL(IB_USER_VERBS_CMD_QUERY_DEVICE) |
				 BIT_ULL(IB_USER_VERBS_CMD_QUERY_PORT);
#endif
#ifdef SF_HAVE_SUB_DEVICES
	if (smi_only)
		ibdev->type = RDMA_DEVICE_TYPE_SMI;
#endif
	memcpy(ibdev->node_desc, node->desc, sizeof(node->desc));
	ib_set_device_ops(ibdev, &sf_device_ops);
	ib_set_device_ops(ibdev, &sf_verbs_ops);
	if (node->subnet->opa)
		ib_set_device_ops(ibdev, &sf_hfi_ops);
	else if (node->ports[1].end->mlx4)
		ib_set_device_ops(ibdev, &sf_mlx4_ops);
	ret = ib_register_device(ibdev, name, NULL);
	if (ret) {
		ib_dealloc_device(ibdev);
		return ERR_PTR(ret);
	}
	flags = sf_lock();
	node->event_devs[smi_only] = ibdev;
	sf_unlock(flags);
	return dev;
}

static int power_on(struct sf_port *port, void *unused)
{
	port->node->absent = false;
	sf_link_up(port, false);
	return 0;
}

static int power_off(struct sf_port *port, void *unused)
{
	struct sf_end *end = port->end;

	port->node->absent = true;
	sf_link_down(port);
	end->cap_mask &= ~IB_PORT_SM;
	end->last_plane = 0;
	return sf_end_reset(port, NULL);
}

/* What "rdma dev add NAME type SMI parent DEVICE" and "rdma dev delete NAME" do. */
int sf_device_set_smi(struct sf_node *node, bool present)
{
	char name[IB_DEVICE_NAME_MAX];

	if (!node->dev || !node->multiplane)
		return -EOPNOTSUPP;
	if (present == !!node->dev->child)
		return present ? -EEXIST : -ENODEV;
	if (!present)
		return remove_child(node->dev->child);
	snprintf(name, sizeof(name), "%s_smi", node->name);
	return add_child(node->dev, name);
}

int sf_device_add(struct sf_node *node)
{
	struct sf_device *dev = register_device(node, node->name, false);
	unsigned long flags;
	int ret;

	if (IS_ERR(dev))
		return PTR_ERR(dev);
	node->dev = dev;
	if (node->multiplane) {
		ret = sf_device_set_smi(node, true);
		if (ret) {
			sf_device_remove(node);
			return ret;
		}
	}
	flags = sf_lock();
	sf_node_each_end(node, power_on, NULL);
	sf_unlock(flags);
	return 0;
}

/* The links stay up until the clients have gone, as under a real driver. */
void sf_device_remove(struct sf_node *node)
{
	unsigned long flags;

	if (!node->dev)
		return;
	if (node->dev->child)
		remove_child(node->dev->child);
	flags = sf_lock();
	node->event_devs[0] = NULL;
	sf_unlock(flags);

	unregister_device(&node->dev->ibdev);
	node->dev = NULL;

	flags = sf_lock();
	sf_node_each_end(node, power_off, NULL);
	sf_unlock(flags);
}
