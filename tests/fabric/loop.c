// SPDX-License-Identifier: GPL-2.0-only
/*
 * ib_softfab_loop: the least that a kernel module can do to exchange congestion
 * MADs, as a baseline. Loading it sends the Gets and waits for them; the
 * results are then in its read-only parameters.
 */
#include <linux/module.h>
#include <rdma/ib_mad.h>

#define CC_VERSION	2
#define ATTR_CA_SETTING	0x16
#define TIMEOUT_MS	1000

static char *device = "sfab0";
module_param(device, charp, 0444);
MODULE_PARM_DESC(device, "Device whose first port sends");

static unsigned int first_lid = 1;
module_param(first_lid, uint, 0444);
MODULE_PARM_DESC(first_lid, "First LID to ask");

static unsigned int lids = 1;
module_param(lids, uint, 0444);
MODULE_PARM_DESC(lids, "Number of LIDs to ask in turn");

static unsigned int count = 1;
module_param(count, uint, 0444);
MODULE_PARM_DESC(count, "Number of Gets");

static unsigned int window = 64;
module_param(window, uint, 0444);
MODULE_PARM_DESC(window, "Number of Gets in flight");

static unsigned long elapsed_us;
module_param(elapsed_us, ulong, 0444);
MODULE_PARM_DESC(elapsed_us, "Result: time from the first post to the last completion");

static unsigned int answered;
module_param(answered, uint, 0444);
MODULE_PARM_DESC(answered, "Result: number of good replies");

static atomic_t next_get, lanes;
static DECLARE_COMPLETION(finished);
static int result = -ENODEV;

static void release(struct ib_mad_send_buf *buf)
{
	rdma_destroy_ah(buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(buf);
}

static int post_get(struct ib_mad_agent *agent, u32 number)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = 1 };
	struct ib_mad_send_buf *buf;
	int ret;

	buf = ib_create_send_mad(agent, 1, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	rdma_ah_set_dlid(&attr, first_lid + number % lids);
	buf->ah = rdma_create_ah(agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
	ret = PTR_ERR_OR_ZERO(buf->ah);
	if (ret) {
		ib_free_send_mad(buf);
		return ret;
	}
	buf->timeout_ms = TIMEOUT_MS;
	*(struct ib_mad_hdr *)buf->mad = (struct ib_mad_hdr){
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_CONG_MGMT,
		.class_version = CC_VERSION,
		.method = IB_MGMT_METHOD_GET,
		.tid = cpu_to_be64((u64)agent->hi_tid << 32 | number),
		.attr_id = cpu_to_be16(ATTR_CA_SETTING),
	};
	ret = ib_post_send_mad(buf, NULL);
	if (ret)
		release(buf);
	return ret;
}

/* Each lane of the window sends its next Get when its last one completes. */
static void advance_lane(struct ib_mad_agent *agent)
{
	u32 number = atomic_fetch_inc(&next_get);

	if (number < count && !post_get(agent, number))
		return;
	if (atomic_dec_and_test(&lanes))
		complete(&finished);
}

static void sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	release(wc->send_buf);
	advance_lane(agent);
}

static void received(struct ib_mad_agent *agent, struct ib_mad_send_buf *buf,
		     struct ib_mad_recv_wc *wc)
{
	answered += !wc->recv_buf.mad->mad_hdr.status;
	ib_free_recv_mad(wc);
}

static int run(struct ib_device *ibdev)
{
	struct ib_mad_agent *agent;
	ktime_t start;
	u32 lane;

	agent = ib_register_mad_agent(ibdev, 1, IB_QPT_GSI, NULL, 0, sent, received, NULL, 0);
	if (IS_ERR(agent))
		return PTR_ERR(agent);
	atomic_set(&lanes, window);
	start = ktime_get();
	for (lane = 0; lane < window; lane++)
		advance_lane(agent);
	wait_for_completion(&finished);
	elapsed_us = ktime_us_delta(ktime_get(), start);
	ib_unregister_mad_agent(agent);
	return 0;
}

static int add_device(struct ib_device *ibdev)
{
	if (!strcmp(dev_name(&ibdev->dev), device))
		result = run(ibdev);
	return -EOPNOTSUPP;
}

static struct ib_client client = { .name = KBUILD_MODNAME, .add = add_device };

static int __init loop_init(void)
{
	int ret;

	if (!lids || !window)
		return -EINVAL;
	ret = ib_register_client(&client);
	if (ret)
		return ret;
	ib_unregister_client(&client);
	return result;
}
module_init(loop_init);

static void __exit loop_exit(void)
{
}
module_exit(loop_exit);

MODULE_DESCRIPTION("Bare loop of congestion Gets, a baseline for benchmarks");
MODULE_LICENSE("GPL");
